//! Lays text out in the world, from glyphs of about the size at which they are seen.

use super::cards::Card;
use super::glyphs::{Full, Glyphs};
use crate::gpu::{Gpu, Pipeline, Stream, view_of};
use crate::scene::Layouts;
use crate::shaders;
use crate::targets::PREMULTIPLIED;
use crate::text::{BASELINE, Face, Typesetter};
use crate::uniforms::Uniforms;
use tickwind_math::{Vec2, Vec3, vec2};
use tickwind_view::{Camera, Color, Label, Text, View};
use wgpu::BindingResource::{Sampler, TextureView};

/// Glyphs are rasterised at the first of these sizes that is no smaller than they appear.
const SIZES: [u32; 8] = [8, 12, 17, 24, 34, 48, 80, 128];
/// How far a label's shadow falls, in font sizes, and how dark it is.
const SHADOW_DROP: f32 = 0.05;
const SHADOW_OPACITY: f32 = 0.8;

pub(crate) struct LabelPass {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    glyphs: Glyphs,
    cards: Stream,
}

impl LabelPass {
    pub fn new(gpu: &Gpu, uniforms: &Uniforms, layouts: &Layouts) -> Self {
        let (glyphs, sampler) = (Glyphs::new(gpu), gpu.smooth_sampler(None));
        let atlas = view_of(&glyphs.atlas);
        let group = gpu.bind(&layouts.picture, [TextureView(&atlas), Sampler(&sampler)]);
        let pipeline = gpu.pipeline(Pipeline {
            fragment: Some("glyph"),
            groups: &[&uniforms.lit_layout, &layouts.picture],
            buffers: &[Card::LAYOUT],
            ..uniforms.over_world("labels", shaders::CARDS, PREMULTIPLIED)
        });
        Self { pipeline, group, glyphs, cards: Stream::default() }
    }

    /// `height` is the picture's, in physical pixels.
    pub fn upload(&mut self, gpu: &Gpu, typesetter: &mut Typesetter, view: &View, height: u32) {
        let ahead = |label: &Label| -view.camera.pose.to_local(label.pose.position).z;
        let mut labels: Vec<_> = view.labels.iter().filter(|it| it.pose.is_finite()).collect();
        labels.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
        let mut cards = Vec::new();
        // Earlier frames may have filled the atlas. If this one fills it alone, it tries smaller glyphs.
        for largest in SIZES.last().into_iter().chain(SIZES.iter().rev()) {
            cards.clear();
            let laid = labels.iter().try_for_each(|label| {
                let metres = 2.0 * view.camera.half_height_at(ahead(label).abs());
                let pixels = label.size / metres * height as f32;
                let size = SIZES.iter().find(|&&size| size as f32 >= pixels).unwrap_or(largest);
                let face = Face { size: *size.min(largest), bold: false };
                self.lay_out((gpu, typesetter), &view.camera, label, face, &mut cards)
            });
            if laid.is_ok() || *largest == SIZES[0] {
                break;
            }
            self.glyphs.clear();
        }
        self.cards.fill(gpu, &cards);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) -> u32 {
        pass.set_bind_group(1, &self.group, &[]);
        self.cards.draw_quads(pass, &self.pipeline)
    }

    fn lay_out(
        &mut self,
        (gpu, typesetter): (&Gpu, &mut Typesetter),
        camera: &Camera,
        label: &Label,
        face: Face,
        cards: &mut Vec<Card>,
    ) -> Result<(), Full> {
        let (em, rows) = (face.size as f32, typesetter.rows(&label.text, face, f32::INFINITY));
        let mut letters = Vec::new();
        for (number, row) in rows.iter().enumerate() {
            let block = vec2(row.width, rows.len() as f32 * Text::LINE_HEIGHT * em);
            let baseline = (number as f32 * Text::LINE_HEIGHT + BASELINE) * em;
            for (glyph, along) in &row.glyphs {
                let sprite = self.glyphs.sprite((gpu, typesetter), glyph, 0.0, label.color)?;
                let pen = along + Vec2::Y * baseline - block * label.pivot.fraction();
                letters.push((pen + sprite.offset, sprite));
            }
        }
        let origin = (label.pose.position - camera.pose.position).as_vec3();
        let rotation = label.facing.rotation(label.pose.rotation, camera.pose.rotation);
        let [right, down] = [Vec3::X, Vec3::NEG_Y].map(|axis| rotation * axis * label.size / em);
        let shade = Color::BLACK.with_alpha(SHADOW_OPACITY * label.color.a);
        for (drop, shade) in [(SHADOW_DROP * em, Some(shade)), (0.0, None)] {
            cards.extend(letters.iter().map(|(corner, sprite)| {
                let color = shade.unwrap_or(sprite.tint(label.color));
                Card {
                    corners: [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|share| {
                        let at = corner + drop + share * sprite.size;
                        (origin + right * at.x + down * at.y).into()
                    }),
                    uvs: sprite.uvs().map(Into::into),
                    colors: [color.to_bytes(); 2],
                }
            }));
        }
        Ok(())
    }
}
