//! Lays the HUD out as quads on whole physical pixels, and draws them with a call for each texture.

use super::glyphs::{Full, Glyphs};
use crate::gpu::{Gpu, Pipeline, Stream, view_of};
use crate::scene::Layouts;
use crate::shaders;
use crate::text::{BASELINE, Face, Typesetter, block_size};
use crate::textures::Usage;
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeMap;
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Color, Hud, HudItem, Picture, Placement, Rect, Text};
use wgpu::BindingResource::{Sampler, TextureView};

/// These are in font sizes.
const BACKDROP_PADDING: Vec2 = vec2(0.7, 0.35);
const BACKDROP_RADIUS: f32 = 0.5;
const SHADOW_DROP: f32 = 0.06;

const SHADOW_OPACITY: f32 = 0.55;
/// The radii that mark a quad as a glyph, and as a picture.
const GLYPH: f32 = -1.0;
const PICTURE: f32 = -2.0;

/// Mirrors `Quad` in `shaders/hud.wgsl`. Sizes are in physical pixels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Quad {
    /// These three are of the top left corner and the bottom right, after clipping.
    clip: [[f32; 2]; 2],
    /// From the middle of the whole shape.
    at: [[f32; 2]; 2],
    uvs: [[f32; 2]; 2],
    /// Half the width and height, the radius of the corners, and the thickness of an outline.
    shape: [f32; 4],
    color: [u8; 4],
}

const LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Quad>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Unorm8x4,
    ],
};

/// What fills a quad.
#[derive(Clone, Copy)]
enum Fill {
    Panel { radius: f32, outline: f32 },
    Glyph([Vec2; 2]),
    Picture,
}

pub(crate) struct HudPass {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    atlas: wgpu::BindGroup,
    glyphs: Glyphs,
    /// Those of the last frame, by id. Each is held so that its id stays its own.
    textures: BTreeMap<usize, (Picture, wgpu::BindGroup)>,
    quads: Stream,
    /// The quads that are pictures, each with its texture.
    pictures: Vec<(u32, wgpu::BindGroup)>,
    quad_count: u32,
}

impl HudPass {
    pub fn new(gpu: &Gpu, layouts: &Layouts, format: wgpu::TextureFormat) -> Self {
        let (glyphs, sampler) = (Glyphs::new(gpu), gpu.smooth_sampler(None));
        let atlas =
            gpu.bind(&layouts.picture, [TextureView(&view_of(&glyphs.atlas)), Sampler(&sampler)]);
        let pipeline = gpu.pipeline(Pipeline {
            groups: &[&layouts.picture],
            buffers: &[LAYOUT],
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..Pipeline::new("hud", shaders::HUD, format)
        });
        let (textures, quads, pictures, quad_count) = Default::default();
        Self { pipeline, sampler, atlas, glyphs, textures, quads, pictures, quad_count }
    }

    pub fn upload(
        &mut self,
        (gpu, layouts, typesetter): (&Gpu, &Layouts, &mut Typesetter),
        hud: &Hud,
        size: [u32; 2],
        pixel_ratio: f32,
    ) {
        let (glyphs, screen) = (&mut self.glyphs, vec2(size[0] as f32, size[1] as f32));
        let (clip, quads, pictures) = Default::default();
        let mut page = Page { gpu, typesetter, glyphs, screen, pixel_ratio, clip, quads, pictures };
        if page.add_all(hud).is_err() {
            // Earlier frames filled the atlas. If this one fills it alone, its last items are lost.
            page.glyphs.clear();
            let _ = page.add_all(hud);
        }
        self.quads.fill(gpu, &page.quads);
        self.quad_count = page.quads.len() as u32;

        let mut earlier = std::mem::take(&mut self.textures);
        self.pictures.clear();
        for (quad, picture) in page.pictures {
            let upload = || {
                let view = gpu.texture_of(picture.shared(), Usage::Premultiplied);
                let group =
                    gpu.bind(&layouts.picture, [TextureView(&view), Sampler(&self.sampler)]);
                (picture.clone(), group)
            };
            let kept = || earlier.remove(&picture.id()).unwrap_or_else(upload);
            self.pictures
                .push((quad, self.textures.entry(picture.id()).or_insert_with(kept).1.clone()));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) -> u32 {
        let (mut next, mut calls) = (0, 0);
        let mut draw_up_to = |end: u32, group: &wgpu::BindGroup| {
            if end > next {
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, group, &[]);
                self.quads.draw(pass, 4, std::mem::replace(&mut next, end)..end);
                calls += 1;
            }
        };
        for (quad, texture) in &self.pictures {
            draw_up_to(*quad, &self.atlas);
            draw_up_to(quad + 1, texture);
        }
        draw_up_to(self.quad_count, &self.atlas);
        calls
    }
}

/// One frame's layout, in physical pixels.
struct Page<'a> {
    gpu: &'a Gpu,
    typesetter: &'a mut Typesetter,
    glyphs: &'a mut Glyphs,
    screen: Vec2,
    pixel_ratio: f32,
    clip: Rect,
    quads: Vec<Quad>,
    pictures: Vec<(u32, Picture)>,
}

impl Page<'_> {
    fn add_all(&mut self, hud: &Hud) -> Result<(), Full> {
        let whole = Rect::new(Vec2::ZERO, self.screen);
        (self.clip, self.quads, self.pictures) = (whole, Vec::new(), Vec::new());
        for item in hud.items() {
            match item {
                HudItem::Text(text) => self.add_text(text)?,
                HudItem::Panel(panel) => {
                    let size = (panel.size * self.pixel_ratio).round();
                    let rect = Rect::new(self.top_left(&panel.placement, size), size);
                    let [radius, outline] =
                        [panel.radius, panel.outline].map(|it| (it * self.pixel_ratio).max(0.0));
                    self.add_quad(rect, Fill::Panel { radius, outline }, panel.color);
                }
                HudItem::Picture(picture, rect) => {
                    let quad = self.quads.len();
                    self.add_quad(self.physical(*rect), Fill::Picture, Color::WHITE);
                    if self.quads.len() > quad {
                        self.pictures.push((quad as u32, picture.clone()));
                    }
                }
                HudItem::Clip(rect) => {
                    self.clip = rect.map_or(whole, |rect| self.physical(rect).within(whole));
                }
            }
        }
        Ok(())
    }

    fn add_text(&mut self, text: &Text) -> Result<(), Full> {
        let face = Face::new(text.size * self.pixel_ratio, text.bold);
        let em = face.size as f32;
        let padding = text.backdrop.map_or(Vec2::ZERO, |_| (BACKDROP_PADDING * em).round());
        let limit = text.max_width * self.pixel_ratio - 2.0 * padding.x;
        let rows = self.typesetter.rows(&text.text, face, limit);
        let letters = block_size(&rows, face);
        let size = letters + 2.0 * padding;
        let block = Rect::new(self.top_left(&text.placement, size), size);

        let mut sprites = Vec::new();
        for (number, row) in rows.iter().enumerate() {
            let side = text.placement.pivot.fraction().x;
            let indent =
                (letters.x - row.width) * if row.is_rtl && side == 0.0 { 1.0 } else { side };
            let down = number as f32 * face.line_height() + em * BASELINE;
            for (glyph, along) in &row.glyphs {
                let pen = block.min + padding + vec2(indent, down) + along;
                if self.clip.grown(vec2(glyph.reach(), 2.0 * em)).contains(pen) {
                    let (tools, fraction) = ((self.gpu, &mut *self.typesetter), pen.fract_gl().x);
                    let sprite = self.glyphs.sprite(tools, glyph, fraction, text.color)?;
                    sprites.push((pen.floor() + sprite.offset, sprite));
                }
            }
        }
        if let Some(color) = text.backdrop {
            self.add_quad(block, Fill::Panel { radius: em * BACKDROP_RADIUS, outline: 0.0 }, color);
        } else if text.shadow {
            let drop = Vec2::splat((em * SHADOW_DROP).round().max(1.0));
            let shade = Color::BLACK.with_alpha(SHADOW_OPACITY * text.color.a);
            for (at, sprite) in &sprites {
                self.add_quad(Rect::new(at + drop, sprite.size), Fill::Glyph(sprite.uvs()), shade);
            }
        }
        for (at, sprite) in sprites {
            let color = sprite.tint(text.color);
            self.add_quad(Rect::new(at, sprite.size), Fill::Glyph(sprite.uvs()), color);
        }
        Ok(())
    }

    fn top_left(&self, placement: &Placement, size: Vec2) -> Vec2 {
        let physical = Placement { offset: placement.offset * self.pixel_ratio, ..*placement };
        physical.top_left(size, self.screen).round()
    }

    fn physical(&self, rect: Rect) -> Rect {
        let [min, max] = [rect.min, rect.max].map(|corner| (corner * self.pixel_ratio).round());
        Rect { min, max }
    }

    fn add_quad(&mut self, rect: Rect, fill: Fill, color: Color) {
        let (shown, half) = (rect.within(self.clip), rect.size() / 2.0);
        if shown.is_empty() || !half.is_finite() {
            return;
        }
        let whole = [Vec2::ZERO, Vec2::ONE];
        let (radius, outline, [first, last]) = match fill {
            Fill::Panel { radius, outline } => (radius.min(half.min_element()), outline, whole),
            Fill::Glyph(uvs) => (GLYPH, 0.0, uvs),
            Fill::Picture => (PICTURE, 0.0, whole),
        };
        let corners = [shown.min, shown.max];
        self.quads.push(Quad {
            clip: corners.map(|at| ((at / self.screen * 2.0 - 1.0) * vec2(1.0, -1.0)).into()),
            at: corners.map(|at| (at - rect.center()).into()),
            uvs: corners.map(|at| (first + (last - first) * (at - rect.min) / rect.size()).into()),
            shape: [half.x, half.y, radius, outline],
            color: color.to_bytes(),
        });
    }
}
