//! Shaping and rasterising by the browser, on a 2D canvas. `native.rs` has the same interface.
//!
//! A canvas does not tell of glyphs, so here a "glyph" is a slice of a whole row, in its own colour.

use super::{Bitmap, Face, Row};
use std::sync::Arc;
use tickwind_math::{Vec2, vec2};
use wasm_bindgen::prelude::*;

/// In pixels. Narrow enough for an atlas to pack well.
const SLICE_WIDTH: u32 = 512;
/// How far ink may reach beyond a row's ends, above its baseline and below it, in font sizes.
const OVERHANG: f32 = 0.25;
const ASCENT: f32 = 1.25;
const DESCENT: f32 = 0.5;

#[wasm_bindgen(module = "/src/text/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = setFont)]
    fn set_font(size: u32, bold: bool);
    #[wasm_bindgen(js_name = breakIntoRows)]
    fn break_into_rows(line: &str, limit: f32) -> Vec<String>;
    #[wasm_bindgen(js_name = widthOf)]
    fn width_of(row: &str) -> f32;
    #[wasm_bindgen(js_name = readsFromRight)]
    fn reads_from_right(line: &str) -> bool;
    #[wasm_bindgen(js_name = drawRow)]
    fn draw_row(row: &str, is_rtl: bool, rgb: &[u8], pen: &[f32], size: &[u32]) -> Vec<u8>;
}

/// A slice of a row.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Glyph {
    face: Face,
    /// Where it starts in the row, and how wide it is.
    span: (i32, u32),
    rgb: [u8; 3],
    is_rtl: bool,
    row: Arc<str>,
}

impl Glyph {
    /// How far to either side of its place it may have ink, in pixels.
    pub fn reach(&self) -> f32 {
        self.span.1 as f32
    }

    /// As it is drawn in a colour. Emoji in the row keep their own, so it cannot be tinted later.
    pub fn variant(&self, _fraction: f32, rgb: [u8; 3]) -> Self {
        Self { rgb, ..self.clone() }
    }
}

pub(crate) struct Fonts;

impl Fonts {
    pub fn new() -> Self {
        Self
    }

    pub fn shape(&mut self, line: &str, face: Face, limit: Option<f32>) -> Vec<Row> {
        set_font(face.size, face.bold);
        let (is_rtl, margin) = (reads_from_right(line), (face.size as f32 * OVERHANG) as i32 + 1);
        let row = |text: String| {
            let (width, row) = (width_of(&text), Arc::<str>::from(text));
            let end = width.ceil() as i32 + margin;
            let slice = |left: i32| {
                let span = (left, SLICE_WIDTH.min(end.abs_diff(left)));
                let glyph = Glyph { face, span, rgb: [0; 3], is_rtl, row: row.clone() };
                (glyph, Vec2::X * left as f32)
            };
            let glyphs = (-margin..end).step_by(SLICE_WIDTH as usize).map(slice).collect();
            Row { glyphs, width, is_rtl }
        };
        let rows = limit.map_or_else(|| vec![line.into()], |limit| break_into_rows(line, limit));
        rows.into_iter().map(row).collect()
    }

    /// `None` for a glyph with no ink.
    pub fn rasterise(&mut self, glyph: &Glyph) -> Option<Bitmap> {
        let Glyph { face, span: (left, width), rgb, is_rtl, row } = glyph;
        let [above, below] = [ASCENT, DESCENT].map(|share| (share * face.size as f32).ceil());
        let size = [*width, (above + below) as u32];
        set_font(face.size, face.bold);
        let rgba = draw_row(row, *is_rtl, rgb, &[-*left as f32, above], &size);
        (!rgba.is_empty()).then(|| Bitmap { offset: vec2(0.0, -above), size, rgba, is_mask: false })
    }
}
