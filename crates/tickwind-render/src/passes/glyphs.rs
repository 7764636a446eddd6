//! Keeps rasterised glyphs in one texture.

use crate::gpu::{Gpu, TextureShape};
use crate::text::{Bitmap, Glyph, Typesetter};
use std::collections::BTreeMap;
use tickwind_math::{Vec2, vec2};
use tickwind_view::Color;

/// Texels along a side of the atlas: room for some ten thousand glyphs of ordinary size.
const ATLAS_SIDE: u32 = 2048;

/// A rasterised glyph, in pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Sprite {
    /// Its top left corner, from the glyph's place.
    pub offset: Vec2,
    pub size: Vec2,
    in_atlas: Vec2,
    is_mask: bool,
}

impl Sprite {
    /// The texture coordinates of its top left and bottom right corners.
    pub fn uvs(&self) -> [Vec2; 2] {
        [self.in_atlas, self.in_atlas + self.size].map(|texel| texel / ATLAS_SIDE as f32)
    }

    /// What to multiply it by, in text of this colour.
    pub fn tint(&self, color: Color) -> Color {
        if self.is_mask { color } else { Color::WHITE.with_alpha(color.a) }
    }
}

/// The atlas has no room for another glyph.
pub(super) struct Full;

pub(super) struct Glyphs {
    /// In sRGB with straight alpha, though its format does not say so.
    pub atlas: wgpu::Texture,
    sprites: BTreeMap<Glyph, Sprite>,
    /// The atlas fills in rows. This is the next free corner, and the bottom of its row so far.
    corner: [u32; 2],
    row_bottom: u32,
}

impl Glyphs {
    pub fn new(gpu: &Gpu) -> Self {
        let shape =
            TextureShape::uploaded("glyphs", [ATLAS_SIDE; 2], wgpu::TextureFormat::Rgba8Unorm);
        Self { atlas: gpu.texture(shape), sprites: BTreeMap::new(), corner: [0, 0], row_bottom: 0 }
    }

    /// A glyph of text in `color`, that starts `fraction` of the way into a pixel.
    pub fn sprite(
        &mut self,
        (gpu, typesetter): (&Gpu, &mut Typesetter),
        glyph: &Glyph,
        fraction: f32,
        color: Color,
    ) -> Result<Sprite, Full> {
        let [rgb @ .., _] = color.to_bytes();
        let glyph = glyph.variant(fraction, rgb);
        if let Some(&sprite) = self.sprites.get(&glyph) {
            return Ok(sprite);
        }
        let bitmap = typesetter.fonts().rasterise(&glyph);
        let sprite = bitmap.map_or(Ok(Sprite::default()), |bitmap| self.add(gpu, &bitmap))?;
        self.sprites.insert(glyph, sprite);
        Ok(sprite)
    }

    /// Forgets every glyph, to make room.
    pub fn clear(&mut self) {
        self.sprites.clear();
        (self.corner, self.row_bottom) = ([0, 0], 0);
    }

    fn add(&mut self, gpu: &Gpu, bitmap: &Bitmap) -> Result<Sprite, Full> {
        // With a clear border, so that a filtered glyph meets none of its neighbours.
        let [width, height] = bitmap.size.map(|side| side + 2);
        if self.corner[0] + width > ATLAS_SIDE {
            self.corner = [0, self.row_bottom];
        }
        let [left, top] = self.corner;
        if left + width > ATLAS_SIDE || top + height > ATLAS_SIDE {
            return Err(Full);
        }
        self.corner[0] += width;
        self.row_bottom = self.row_bottom.max(top + height);

        let mut texels = [255, 255, 255, 0].repeat((width * height) as usize);
        let rows = texels.chunks_exact_mut(4 * width as usize).skip(1);
        for (to, from) in rows.zip(bitmap.rgba.chunks_exact(4 * bitmap.size[0] as usize)) {
            to[4..][..from.len()].copy_from_slice(from);
        }
        gpu.write_texels(&self.atlas, 0, [left, top], [width, height], &texels);
        Ok(Sprite {
            offset: bitmap.offset - 1.0,
            size: vec2(width as f32, height as f32),
            in_atlas: vec2(left as f32, top as f32),
            is_mask: bitmap.is_mask,
        })
    }
}
