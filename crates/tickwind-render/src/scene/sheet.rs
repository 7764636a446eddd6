//! A sprite sheet on the stage: its picture, and a table of its frames.

use super::Layouts;
use super::table::Table;
use crate::gpu::{Gpu, view_of};
use tickwind_math::{Vec2, Vec3};
use tickwind_view::{Facing, Sheet, SpriteStyle, Style};
use wgpu::BindingResource::{Sampler, TextureView};

/// As in `shaders/sprites.wgsl`: a frame's corners, its texture coordinates, and its flags.
const TEXELS_PER_FRAME: u32 = 3;
/// A ray passes through pixels that are less opaque than this.
const SOLID_ALPHA: u8 = 128;

pub(crate) struct Atlas {
    sheet: Sheet,
    /// Each frame's corners, counter-clockwise from its top left: in metres, and in the picture.
    quads: Vec<[(Vec2, Vec2); 4]>,
    pub group: Option<wgpu::BindGroup>,
}

impl Atlas {
    pub(super) fn new(sheet: &Sheet) -> Self {
        let frames = sheet.art.frames.iter().take(super::table::MAX_TEXELS / 3);
        let quad = |frame| sheet.art.quad(frame).map(|(at, uv)| (at / sheet.pixels_per_metre, uv));
        Self { quads: frames.map(quad).collect(), sheet: sheet.clone(), group: None }
    }

    /// How far any frame reaches from its pivot, in metres.
    pub(super) fn radius(&self) -> f32 {
        self.quads.iter().flatten().map(|(at, _)| at.length()).fold(0.0, f32::max)
    }

    /// A sprite as an instance's style, and the code that its record carries in place of a pose.
    pub(super) fn encode(&self, sprite: &SpriteStyle) -> (Style, u32) {
        let exists = (sprite.frame as usize) < self.quads.len();
        let color = if exists { sprite.color } else { sprite.color.with_alpha(0.0) };
        let code = sprite.frame.wrapping_mul(TEXELS_PER_FRAME) << 2 | sprite.facing as u32;
        (Style::new(color).scale(sprite.scale.extend(0.0)), code)
    }

    pub(super) fn upload(&mut self, gpu: &Gpu, layouts: &Layouts) {
        if self.group.is_some() {
            return;
        }
        let rows = self.quads.iter().zip(&self.sheet.art.frames).flat_map(|(quad, frame)| {
            let [(first, first_uv), _, (last, last_uv), _] = *quad;
            [
                [first.x, first.y, last.x, last.y],
                [first_uv.x, first_uv.y, last_uv.x, last_uv.y],
                [frame.rotated.into(), self.sheet.smooth.into(), 0.0, 0.0],
            ]
        });
        let frames = view_of(Table::new(rows.collect()).upload(gpu).0);
        let picture = gpu.upload(&self.sheet.art.image, crate::textures::Usage::Premultiplied);
        let resources = [TextureView(&frames), TextureView(&picture), Sampler(&layouts.white.1)];
        self.group = Some(gpu.bind(&layouts.sheet, resources));
    }

    /// How far along a ray, which is in the sprite's own frame, it meets a pixel that is not clear.
    pub(super) fn distance_to(&self, sprite: &SpriteStyle, ray: (Vec3, Vec3)) -> Option<f32> {
        let (origin, direction) = ray;
        let (right, up) = match sprite.facing {
            Facing::Up => (Vec3::X, Vec3::NEG_Z),
            Facing::Front | Facing::Camera => (Vec3::X, Vec3::Y),
        };
        let normal = right.cross(up);
        let distance = Some(-origin.dot(normal) / direction.dot(normal)).filter(|&it| it >= 0.0)?;
        let point = origin + direction * distance;
        let point = Vec2::new(point.dot(right), point.dot(up)) / sprite.scale;

        let [(first, uv), (_, below), (last, _), (_, beside)] =
            *self.quads.get(sprite.frame as usize)?;
        let share = (point - first) / (last - first);
        let image = &self.sheet.art.image;
        let pixel = (uv + (beside - uv) * share.x + (below - uv) * share.y)
            * Vec2::new(image.width as f32, image.height as f32);
        let inside = share.cmpge(Vec2::ZERO).all() && share.cmplt(Vec2::ONE).all();
        let pixel = Some(pixel.as_uvec2()).filter(|it| inside && it.y < image.height)?;
        let index = pixel.y as usize * image.width as usize + pixel.x as usize;
        (image.rgba.as_chunks::<4>().0.get(index)?[3] >= SOLID_ALPHA).then_some(distance)
    }
}
