use std::ops::Range;
use tickwind_math::Vec2;

/// What letters are set in. The typeface is the system's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// In logical pixels.
    pub size: f32,
    /// Whether it is bold.
    pub bold: bool,
}

/// What a reader takes for one letter, and where it is in a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Grapheme {
    /// Its bytes in the text.
    pub bytes: Range<usize>,
    /// Where a caret before it and one after it go, in logical pixels from the left of the line.
    /// In right-to-left text the first is the greater.
    pub edges: [f32; 2],
}

/// Measures [`Text`](crate::Text) as a renderer will draw it.
pub trait Ruler {
    /// The size of `text` in logical pixels, with its lines broken to fit in `max_width`.
    fn size(&mut self, text: &str, font: Font, max_width: f32) -> Vec2;

    /// The graphemes of one line, in the order of their bytes.
    fn graphemes(&mut self, line: &str, font: Font) -> Vec<Grapheme>;
}
