//! Turns text of any script into rows of glyphs, and glyphs into pixels, with the system's fonts.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod fonts;

pub(crate) use fonts::Glyph;

use fonts::Fonts;
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_math::Vec2;

/// How far below the top of its line a glyph stands, in font sizes.
pub(crate) const BASELINE: f32 = 1.0;
/// The largest font size, in physical pixels, at which an alphabet still fits in an atlas.
const MAX_SIZE: u32 = 320;
/// A shaped line is forgotten once between this many and twice as many others have been used.
const LINES_KEPT: usize = 8192;

/// A font at a whole number of physical pixels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Face {
    pub size: u32,
    pub bold: bool,
}

impl Face {
    pub fn new(size: f32, bold: bool) -> Self {
        Self { size: (size.round() as u32).min(MAX_SIZE), bold }
    }

    pub fn line_height(self) -> f32 {
        (self.size as f32 * tickwind_view::Text::LINE_HEIGHT).round()
    }
}

/// One row of shaped text, in physical pixels.
#[derive(Default)]
pub(crate) struct Row {
    /// Each with its place, from the left end of the baseline.
    pub glyphs: Vec<(Glyph, Vec2)>,
    pub width: f32,
    /// Whether its paragraph reads from right to left.
    pub is_rtl: bool,
}

/// A glyph's pixels, in sRGB with straight alpha.
pub(crate) struct Bitmap {
    /// Its top left corner, from the glyph's place.
    pub offset: Vec2,
    pub size: [u32; 2],
    pub rgba: Vec<u8>,
    /// Whether it is white, to be given the text's colour. If not, it is shown as it is.
    pub is_mask: bool,
}

type Lines = BTreeMap<(Face, u32, String), Vec<Arc<Row>>>;

/// Shapes text, and remembers what it has shaped.
#[derive(Default)]
pub(crate) struct Typesetter {
    /// Found when they are first needed.
    fonts: Option<Fonts>,
    recent: Lines,
    older: Lines,
}

impl Typesetter {
    /// The rows of `text`, which breaks at each `\n` and to fit within `limit` pixels.
    pub fn rows(&mut self, text: &str, face: Face, limit: f32) -> Vec<Arc<Row>> {
        let mut rows = Vec::new();
        for line in text.lines().filter(|_| face.size > 0) {
            let whole = self.line(line, face, None);
            let fits = whole.iter().all(|row| row.width <= limit);
            rows.extend(if fits { whole } else { self.line(line, face, Some(limit as u32)) });
        }
        rows
    }

    fn line(&mut self, line: &str, face: Face, limit: Option<u32>) -> Vec<Arc<Row>> {
        let key = (face, limit.unwrap_or(u32::MAX), line.to_owned());
        if let Some(rows) = self.recent.get(&key) {
            return rows.clone();
        }
        let rows = self.older.remove(&key).unwrap_or_else(|| {
            let (line, limit) = (line.replace(char::is_control, " "), limit.map(|it| it as f32));
            self.fonts().shape(&line, face, limit).into_iter().map(Arc::new).collect()
        });
        if self.recent.len() == LINES_KEPT {
            self.older = std::mem::take(&mut self.recent);
        }
        self.recent.insert(key, rows.clone());
        rows
    }

    pub fn fonts(&mut self) -> &mut Fonts {
        self.fonts.get_or_insert_with(Fonts::new)
    }
}

/// The size of some rows as a block, in physical pixels.
pub(crate) fn block_size(rows: &[Arc<Row>], face: Face) -> Vec2 {
    let width = rows.iter().map(|row| row.width).fold(0.0, f32::max);
    Vec2::new(width.ceil(), face.line_height() * rows.len() as f32)
}
