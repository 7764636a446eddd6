//! Rasterises glyphs at the size they are shown, and keeps them in one texture.

use crate::gpu::{Gpu, TextureShape};
use ab_glyph::{
    Font, FontRef, GlyphId, Outline, OutlineCurve, OutlinedGlyph, PxScaleFactor, point,
};
use std::collections::BTreeMap;
use tickwind_math::{Vec2, vec2};

/// Texels along a side of the atlas: room for some ten thousand glyphs of ordinary size.
pub(super) const ATLAS_SIDE: u32 = 2048;
/// How far below the top of its line a glyph stands, in font sizes.
pub(super) const BASELINE: f32 = 1.0;
/// The largest font size, in physical pixels, at which an alphabet still fits in the atlas.
pub(super) const MAX_SIZE: u32 = 320;
/// Places within a pixel at which a glyph can start, so that small text is evenly spaced.
const PHASES: f32 = 3.0;
/// The font is a light one, too thin to read over a busy picture. Its outlines are pushed out by
/// this share of the font's size.
const EMBOLDEN: f32 = 0.021;

/// Each glyph of a row with where it starts, and the row's width, in pixels.
type Row = (Vec<(GlyphId, f32)>, f32);

/// A rasterised glyph, in pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Sprite {
    /// Its top left corner, from the start of its baseline.
    pub offset: Vec2,
    pub size: Vec2,
    pub in_atlas: Vec2,
}

/// The atlas has no room for another glyph.
pub(super) struct Full;

pub(super) struct Glyphs {
    pub atlas: wgpu::Texture,
    font: FontRef<'static>,
    units_per_em: f32,
    /// By glyph, font size and phase.
    sprites: BTreeMap<(GlyphId, u32, u8), Sprite>,
    /// The atlas fills in rows. This is the next free corner, and the bottom of its row so far.
    corner: [u32; 2],
    row_bottom: u32,
}

impl Glyphs {
    pub fn new(gpu: &Gpu) -> Self {
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT)
            .expect("the built-in font is a valid one");
        let shape = TextureShape::uploaded("glyphs", [ATLAS_SIDE; 2], wgpu::TextureFormat::R8Unorm);
        Self {
            atlas: gpu.texture(shape),
            units_per_em: font.units_per_em().unwrap_or(1000.0),
            font,
            sprites: BTreeMap::new(),
            corner: [0, 0],
            row_bottom: 0,
        }
    }

    /// One line, unbroken.
    pub fn lay_out(&self, line: &str, size: u32) -> Row {
        let scale = size as f32 / self.units_per_em;
        let (mut placed, mut pen) = (Vec::new(), 0.0);
        for letter in line.chars() {
            let glyph = self.font.glyph_id(if letter.is_control() { ' ' } else { letter });
            pen += placed
                .last()
                .map_or(0.0, |&(last, _)| self.font.kern_unscaled(last, glyph) * scale);
            placed.push((glyph, pen));
            pen += self.font.h_advance_unscaled(glyph) * scale + EMBOLDEN * size as f32;
        }
        (placed, pen)
    }

    /// The same for each row, when the line is broken to fit within `limit` pixels.
    pub fn lay_out_within(&self, line: &str, size: u32, limit: f32) -> Vec<Row> {
        let (placed, width) = self.lay_out(line, size);
        if width <= limit {
            return vec![(placed, width)];
        }
        let is_space: Vec<_> = line.chars().map(|it| it == ' ' || it.is_control()).collect();
        let edges: Vec<_> = placed.iter().map(|glyph| glyph.1).chain([width]).collect();
        let rows = super::wrap::rows(&is_space, &edges, limit).into_iter().map(|row| {
            let (left, right) = (edges[row.start], edges[row.end]);
            (placed[row].iter().map(|&(glyph, at)| (glyph, at - left)).collect(), right - left)
        });
        rows.collect()
    }

    /// A glyph that starts `fraction` of the way into a pixel.
    pub fn sprite(
        &mut self,
        gpu: &Gpu,
        glyph: GlyphId,
        size: u32,
        fraction: f32,
    ) -> Result<Sprite, Full> {
        let phase = (fraction * PHASES) as u8;
        if let Some(&sprite) = self.sprites.get(&(glyph, size, phase)) {
            return Ok(sprite);
        }
        let sprite = match self.font.outline(glyph) {
            Some(outline) => {
                let scale = size as f32 / self.units_per_em;
                let start =
                    glyph.with_scale_and_position(1.0, point(f32::from(phase) / PHASES, 0.0));
                let bold = emboldened(outline, EMBOLDEN * self.units_per_em);
                let scale = PxScaleFactor { horizontal: scale, vertical: scale };
                self.rasterise(gpu, &OutlinedGlyph::new(start, bold, scale))?
            }
            None => Sprite::default(),
        };
        self.sprites.insert((glyph, size, phase), sprite);
        Ok(sprite)
    }

    /// Forgets every glyph, to make room.
    pub fn clear(&mut self) {
        self.sprites.clear();
        (self.corner, self.row_bottom) = ([0, 0], 0);
    }

    fn rasterise(&mut self, gpu: &Gpu, glyph: &OutlinedGlyph) -> Result<Sprite, Full> {
        let bounds = glyph.px_bounds();
        // With a clear border, so that a filtered glyph meets none of its neighbours.
        let [width, height] = [bounds.width(), bounds.height()].map(|side| side as u32 + 2);
        if self.corner[0] + width > ATLAS_SIDE {
            self.corner = [0, self.row_bottom];
        }
        let [left, top] = self.corner;
        if left + width > ATLAS_SIDE || top + height > ATLAS_SIDE {
            return Err(Full);
        }
        self.corner[0] += width;
        self.row_bottom = self.row_bottom.max(top + height);

        let mut coverage = vec![0; (width * height) as usize];
        glyph.draw(|x, y, covered| {
            coverage[((y + 1) * width + x + 1) as usize] = (covered * 255.0) as u8
        });
        gpu.write_texels(&self.atlas, 0, [left, top], [width, height], &coverage);
        Ok(Sprite {
            offset: vec2(bounds.min.x, bounds.min.y) - 1.0,
            size: vec2(width as f32, height as f32),
            in_atlas: vec2(left as f32, top as f32),
        })
    }
}

/// Moves every side of an outline's control polygon outwards by `amount`.
fn emboldened(mut outline: Outline, amount: f32) -> Outline {
    let mut contour = Vec::new();
    for curve in &mut outline.curves {
        match curve {
            OutlineCurve::Line(a, b) => contour.extend([a, b]),
            OutlineCurve::Quad(a, b, c) => contour.extend([a, b, c]),
            OutlineCurve::Cubic(a, b, c, d) => contour.extend([a, b, c, d]),
        }
        if contour.first() == contour.last() {
            let points: Vec<_> = contour.iter().map(|at| vec2(at.x, at.y)).collect();
            for (index, at) in contour.drain(..).enumerate() {
                let moved = points[index] + mitre(&points, index) * amount;
                *at = point(moved.x, moved.y);
            }
        }
    }
    // Sharp corners move up to twice as far. The bounds' `min.y` is their top, and Y points up.
    let margin = 2.0 * amount;
    outline.bounds.min += point(-margin, margin);
    outline.bounds.max += point(margin, -margin);
    outline
}

/// The step that moves both sides at a corner of a clockwise polygon out by one.
fn mitre(polygon: &[Vec2], index: usize) -> Vec2 {
    let corner = polygon[index];
    let mut others = polygon[index..].iter().chain(&polygon[..index]).filter(|&&at| at != corner);
    let (Some(&after), Some(&before)) = (others.next(), others.next_back()) else {
        return Vec2::ZERO;
    };
    let [a, b] = [corner - before, after - corner].map(|side| side.normalize().perp());
    (a + b) / (1.0 + a.dot(b)).max(0.5)
}
