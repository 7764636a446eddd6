//! Shaping and rasterising with cosmic-text. `browser.rs` has the same interface.

use super::{Bitmap, Face, Row};
use cosmic_text::{
    Attrs, Buffer, CacheKey, Family, FontSystem, LayoutGlyph, LayoutRun, Metrics, Shaping,
    SubpixelBin, SwashCache, SwashContent, Weight, fontdb,
};
use std::sync::Arc;
use tickwind_math::vec2;
use tickwind_view::Grapheme;
use unicode_segmentation::UnicodeSegmentation;

/// Asked for by name, since some text fonts have plain drawings of emoji and would be found first.
const EMOJI_FAMILY: &str = if cfg!(target_os = "macos") {
    "Apple Color Emoji"
} else if cfg!(windows) {
    "Segoe UI Emoji"
} else {
    "Noto Color Emoji"
};

/// A glyph of one font at one size.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Glyph(CacheKey);

impl Glyph {
    /// How far to either side of its place it may have ink, in pixels.
    pub fn reach(&self) -> f32 {
        2.0 * f32::from_bits(self.0.font_size_bits)
    }

    /// As it is drawn `fraction` of the way into a pixel, so that small text is evenly spaced.
    pub fn variant(&self, fraction: f32, _rgb: [u8; 3]) -> Self {
        use SubpixelBin::{One, Three, Two, Zero};
        let x_bin = [Zero, One, Two, Three][((fraction * 4.0) as usize).min(3)];
        Self(CacheKey { x_bin, ..self.0 })
    }
}

pub(crate) struct Fonts {
    system: FontSystem,
    rasteriser: SwashCache,
}

impl Fonts {
    /// The system's, and one that is built in for a machine that has none.
    pub fn new() -> Self {
        let built_in = fontdb::Source::Binary(Arc::new(epaint_default_fonts::UBUNTU_LIGHT));
        Self { system: FontSystem::new_with_fonts([built_in]), rasteriser: SwashCache::new() }
    }

    pub fn shape(&mut self, line: &str, face: Face, limit: Option<f32>) -> Vec<Row> {
        let row = |run: LayoutRun<'_>| {
            let left = left_end(&run);
            let place = |glyph: &LayoutGlyph| {
                let offset = vec2(glyph.x_offset, -glyph.y_offset) * glyph.font_size;
                let key = glyph.physical((0.0, 0.0), 1.0).cache_key;
                (Glyph(key), vec2(glyph.x - left, glyph.y) + offset)
            };
            let glyphs = run.glyphs.iter().map(place).collect();
            Row { glyphs, width: run.line_w, is_rtl: run.rtl }
        };
        self.buffer(line, face, limit).layout_runs().map(row).collect()
    }

    /// In physical pixels. The graphemes of a ligature share its width evenly.
    pub fn graphemes(&mut self, line: &str, face: Face) -> Vec<Grapheme> {
        let buffer = self.buffer(line, face, None);
        let Some(run) = buffer.layout_runs().next() else { return Vec::new() };
        let left = left_end(&run);
        let grapheme = |(start, letter): (usize, &str)| {
            let bytes = start..start + letter.len();
            let overlaps = |it: &&LayoutGlyph| it.start < bytes.end && bytes.start < it.end;
            let (mut from, mut to, mut is_rtl) = (f32::MAX, f32::MIN, false);
            for glyph in run.glyphs.iter().filter(overlaps) {
                is_rtl = glyph.level.is_rtl();
                for byte in [bytes.start.max(glyph.start), bytes.end.min(glyph.end)] {
                    let share = (byte - glyph.start) as f32 / (glyph.end - glyph.start) as f32;
                    let x = glyph.x - left + glyph.w * if is_rtl { 1.0 - share } else { share };
                    (from, to) = (from.min(x), to.max(x));
                }
            }
            (from <= to)
                .then_some(Grapheme { bytes, edges: if is_rtl { [to, from] } else { [from, to] } })
        };
        line.grapheme_indices(true).filter_map(grapheme).collect()
    }

    fn buffer(&mut self, line: &str, face: Face, limit: Option<f32>) -> Buffer {
        let mut buffer = Buffer::new_empty(Metrics::new(face.size as f32, face.line_height()));
        let letters = Attrs::new().weight(if face.bold { Weight::BOLD } else { Weight::NORMAL });
        let emoji = Attrs::new().family(Family::Name(EMOJI_FAMILY));
        let spans = line.graphemes(true).map(|grapheme| {
            (grapheme, if is_emoji(grapheme) { emoji.clone() } else { letters.clone() })
        });
        buffer.set_size(limit, None);
        buffer.set_rich_text(spans, &letters, Shaping::Advanced, None);
        buffer.shape_until_scroll(&mut self.system, false);
        buffer
    }

    /// `None` for a glyph with no ink.
    pub fn rasterise(&mut self, glyph: &Glyph) -> Option<Bitmap> {
        let image = self.rasteriser.get_image_uncached(&mut self.system, glyph.0)?;
        let (place, is_mask) = (image.placement, image.content == SwashContent::Mask);
        let white = |&alpha: &u8| [255, 255, 255, alpha];
        let rgba = if is_mask { image.data.iter().flat_map(white).collect() } else { image.data };
        let (offset, size) =
            (vec2(place.left as f32, -place.top as f32), [place.width, place.height]);
        (!rgba.is_empty()).then_some(Bitmap { offset, size, rgba, is_mask })
    }
}

fn left_end(run: &LayoutRun<'_>) -> f32 {
    run.glyphs.iter().map(|glyph| glyph.x).reduce(f32::min).unwrap_or(0.0)
}

/// Whether it is in the pictographs' blocks, or has the selector that asks for an emoji's form.
fn is_emoji(grapheme: &str) -> bool {
    grapheme.chars().any(|it| matches!(it, '\u{1f1e6}'..='\u{1faff}' | '\u{fe0f}'))
}
