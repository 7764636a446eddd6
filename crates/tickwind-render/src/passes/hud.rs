//! Lays the HUD out as quads on whole physical pixels, and draws them all in one call.

use super::glyphs::{BASELINE, Full, Glyphs, MAX_SIZE};
use crate::gpu::{Binding, Gpu, Pipeline, Stream, view_of};
use crate::shaders;
use bytemuck::{Pod, Zeroable};
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Color, Hud, HudItem, Placement, Text};

/// These are in font sizes.
const BACKDROP_PADDING: Vec2 = vec2(0.7, 0.35);
const BACKDROP_RADIUS: f32 = 0.5;
const SHADOW_DROP: f32 = 0.06;

const SHADOW_OPACITY: f32 = 0.55;
/// The radius that marks a quad as a glyph.
const GLYPH: f32 = -1.0;

/// Mirrors `Quad` in `shaders/hud.wgsl`. Sizes are in physical pixels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Quad {
    /// The top left corner and the bottom right.
    clip: [[f32; 2]; 2],
    size: [f32; 2],
    in_atlas: [f32; 2],
    radius: f32,
    color: [u8; 4],
}

const LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Quad>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![
        0 => Float32x4, 1 => Float32x2, 2 => Float32x2, 3 => Float32, 4 => Unorm8x4,
    ],
};

pub(crate) struct HudPass {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    glyphs: Glyphs,
    quads: Stream,
}

impl HudPass {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let glyphs = Glyphs::new(gpu);
        let layout = gpu.layout("hud", &[Binding::Texture]);
        let group =
            gpu.bind(&layout, [wgpu::BindingResource::TextureView(&view_of(&glyphs.atlas))]);
        let pipeline = gpu.pipeline(Pipeline {
            groups: &[&layout],
            buffers: &[LAYOUT],
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..Pipeline::new("hud", shaders::HUD, format)
        });
        Self { pipeline, group, glyphs, quads: Stream::default() }
    }

    pub fn upload(&mut self, gpu: &Gpu, hud: &Hud, size: [u32; 2], pixel_ratio: f32) {
        let screen = vec2(size[0] as f32, size[1] as f32);
        let mut page =
            Page { gpu, glyphs: &mut self.glyphs, screen, pixel_ratio, quads: Vec::new() };
        if page.add_all(hud).is_err() {
            // Earlier frames filled the atlas. If this one fills it alone, its last items are lost.
            page.glyphs.clear();
            page.quads.clear();
            let _ = page.add_all(hud);
        }
        self.quads.fill(gpu, &page.quads);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) -> u32 {
        pass.set_bind_group(0, &self.group, &[]);
        self.quads.draw_quads(pass, &self.pipeline)
    }
}

/// One frame's layout, in physical pixels.
struct Page<'a> {
    gpu: &'a Gpu,
    glyphs: &'a mut Glyphs,
    screen: Vec2,
    pixel_ratio: f32,
    quads: Vec<Quad>,
}

impl Page<'_> {
    fn add_all(&mut self, hud: &Hud) -> Result<(), Full> {
        for item in hud.items() {
            match item {
                HudItem::Text(text) => self.add_text(text)?,
                HudItem::Panel(panel) => {
                    let size = (panel.size * self.pixel_ratio).round();
                    let corner = self.top_left(&panel.placement, size);
                    let radius = (panel.radius * self.pixel_ratio).max(0.0);
                    self.add_quad(corner, size, Vec2::ZERO, radius, panel.color);
                }
            }
        }
        Ok(())
    }

    fn add_text(&mut self, text: &Text) -> Result<(), Full> {
        let size = ((text.size * self.pixel_ratio).round() as u32).min(MAX_SIZE);
        let em = size as f32;
        let padding = text.backdrop.map_or(Vec2::ZERO, |_| (BACKDROP_PADDING * em).round());
        let limit = text.max_width * self.pixel_ratio - 2.0 * padding.x;
        let lines: Vec<_> = text
            .text
            .lines()
            .flat_map(|line| self.glyphs.lay_out_within(line, size, limit))
            .collect();
        let width = lines.iter().map(|&(_, width)| width).fold(0.0, f32::max);
        let line_height = (em * Text::LINE_HEIGHT).round();
        let block = vec2(width.ceil(), line_height * lines.len() as f32) + 2.0 * padding;
        let corner = self.top_left(&text.placement, block);

        let mut sprites = Vec::new();
        for (row, (glyphs, line_width)) in lines.iter().enumerate() {
            let indent = (width - line_width) * text.placement.pivot.fraction().x;
            let start = corner + padding + vec2(indent, row as f32 * line_height + em * BASELINE);
            for &(glyph, along) in glyphs {
                let pen = start + Vec2::X * along;
                if pen.cmpgt(Vec2::splat(-2.0 * em)).all()
                    && pen.cmplt(self.screen + 2.0 * em).all()
                {
                    let sprite = self.glyphs.sprite(self.gpu, glyph, size, pen.fract_gl().x)?;
                    sprites.push((pen.floor() + sprite.offset, sprite));
                }
            }
        }
        match text.backdrop {
            Some(color) => self.add_quad(corner, block, Vec2::ZERO, em * BACKDROP_RADIUS, color),
            None => {
                let drop = Vec2::splat((em * SHADOW_DROP).round().max(1.0));
                let shade = Color::BLACK.with_alpha(SHADOW_OPACITY * text.color.a);
                for (at, sprite) in &sprites {
                    self.add_quad(at + drop, sprite.size, sprite.in_atlas, GLYPH, shade);
                }
            }
        }
        for (at, sprite) in sprites {
            self.add_quad(at, sprite.size, sprite.in_atlas, GLYPH, text.color);
        }
        Ok(())
    }

    fn top_left(&self, placement: &Placement, size: Vec2) -> Vec2 {
        let physical = Placement { offset: placement.offset * self.pixel_ratio, ..*placement };
        physical.top_left(size, self.screen).round()
    }

    fn add_quad(&mut self, corner: Vec2, size: Vec2, in_atlas: Vec2, radius: f32, color: Color) {
        if size.cmpgt(Vec2::ZERO).all() && (corner + size).is_finite() {
            let clip = |at: Vec2| ((at / self.screen * 2.0 - 1.0) * vec2(1.0, -1.0)).into();
            self.quads.push(Quad {
                clip: [clip(corner), clip(corner + size)],
                size: size.into(),
                in_atlas: in_atlas.into(),
                radius: radius.min(size.min_element() / 2.0),
                color: color.to_bytes(),
            });
        }
    }
}
