use crate::{Color, Picture, Rect};
use tickwind_math::{Vec2, vec2};

/// Text and panels over the picture, for one frame. Sizes are in logical pixels, and later items
/// cover earlier ones.
///
/// ```
/// # use tickwind_view::{Anchor, Color, Hud, Panel, Text};
/// # let mut hud = Hud::default();
/// let shade = Color::BLACK.with_alpha(0.5);
/// hud.add(Text::new("3 players").at(Anchor::TopRight, 16.0, 16.0).size(20.0).backdrop(shade));
/// hud.add(Panel::new(6.0, 6.0).at(Anchor::Center, 0.0, 0.0).color(Color::WHITE)); // a dot
/// ```
#[derive(Clone, Debug, Default)]
pub struct Hud(Vec<HudItem>);

impl Hud {
    /// A see-through dark blue, for behind text.
    pub const SHADE: Color = Color::hex(0x101826).with_alpha(0.65);
    /// A warm orange, for what is chosen.
    pub const ACCENT: Color = Color::hex(0xffb347);

    /// Adds a [`Text`], a [`Panel`] or another [item](HudItem).
    pub fn add(&mut self, item: impl Into<HudItem>) {
        self.0.push(item.into());
    }

    /// The items so far, from back to front.
    pub fn items(&self) -> &[HudItem] {
        &self.0
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// One thing in a [`Hud`].
#[derive(Clone, Debug, PartialEq)]
pub enum HudItem {
    /// Lines of text.
    Text(Text),
    /// A rounded rectangle.
    Panel(Panel),
    /// A picture, stretched over a rectangle.
    Picture(Picture, Rect),
    /// Keeps the items that follow within a rectangle, until the next of these.
    Clip(Option<Rect>),
}

impl From<Text> for HudItem {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

impl From<Panel> for HudItem {
    fn from(panel: Panel) -> Self {
        Self::Panel(panel)
    }
}

/// A corner of a rectangle, the middle of one of its sides, or its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Anchor {
    #[default]
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    /// How far across and down the rectangle it is: 0, ½ or 1 each way.
    pub fn fraction(self) -> Vec2 {
        vec2(f32::from(self as u8 % 3), f32::from(self as u8 / 3)) / 2.0
    }
}

/// Where an item of a [`Hud`] goes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// The point of the screen that the item is measured from.
    pub anchor: Anchor,
    /// From there: inwards from an edge, and right or down from a middle.
    pub offset: Vec2,
    /// The point of the item that goes there. Lines of text are aligned to the same side.
    pub pivot: Anchor,
}

impl Placement {
    /// The top left corner of an item of this `size`, on a screen of size `viewport`.
    pub fn top_left(&self, size: Vec2, viewport: Vec2) -> Vec2 {
        let anchor = self.anchor.fraction();
        let inwards = Vec2::select(anchor.cmpeq(Vec2::ONE), -self.offset, self.offset);
        anchor * viewport + inwards - self.pivot.fraction() * size
    }
}

/// Text in a [`Hud`], in any script. A `\n` starts a new line, and nothing else in it has a meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Text {
    /// What it says.
    pub text: String,
    /// Where it goes, backdrop included.
    pub placement: Placement,
    /// The font's size in logical pixels, 16 unless set. Lines are [`Text::LINE_HEIGHT`] times this.
    pub size: f32,
    /// White unless set.
    pub color: Color,
    /// The colour of a panel that fits behind it.
    pub backdrop: Option<Color>,
    /// Whether it has a faint shadow where it has no backdrop. True unless set.
    pub shadow: bool,
    /// False unless set.
    pub bold: bool,
    /// A line that would make it wider than this many logical pixels, backdrop included, is broken
    /// between words. Infinite unless set.
    pub max_width: f32,
}

impl Text {
    /// The distance between lines, in font sizes.
    pub const LINE_HEIGHT: f32 = 1.3;

    /// White text at the top left.
    pub fn new(text: impl Into<String>) -> Self {
        let (placement, color, max_width) = (Placement::default(), Color::WHITE, f32::INFINITY);
        let (backdrop, shadow, bold) = (None, true, false);
        Self { text: text.into(), placement, size: 16.0, color, backdrop, shadow, bold, max_width }
    }

    /// Puts its own `anchor` `x` and `y` pixels in from the screen's.
    #[must_use]
    pub fn at(self, anchor: Anchor, x: f32, y: f32) -> Self {
        Self { placement: Placement { anchor, offset: vec2(x, y), pivot: anchor }, ..self }
    }

    /// Puts its own `pivot` on a point of the screen, as for a name over a head.
    #[must_use]
    pub fn pinned(self, pivot: Anchor, point: Vec2) -> Self {
        Self { placement: Placement { anchor: Anchor::TopLeft, offset: point, pivot }, ..self }
    }

    /// Sets the font's size, in logical pixels.
    #[must_use]
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets the colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Puts a rounded panel of this colour behind it.
    #[must_use]
    pub fn backdrop(self, color: Color) -> Self {
        Self { backdrop: Some(color), ..self }
    }

    /// Breaks its lines to keep it within this many logical pixels.
    #[must_use]
    pub fn max_width(self, max_width: f32) -> Self {
        Self { max_width, ..self }
    }
}

/// A rounded rectangle in a [`Hud`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Panel {
    /// Width and height, in logical pixels.
    pub size: Vec2,
    /// Where it goes.
    pub placement: Placement,
    /// [`Hud::SHADE`] unless set.
    pub color: Color,
    /// The radius of its corners, 8 unless set, and never more than half its shorter side.
    pub radius: f32,
    /// If this is above zero, only a border of this thickness is drawn.
    pub outline: f32,
}

impl Panel {
    /// A dark, see-through panel at the top left.
    pub fn new(width: f32, height: f32) -> Self {
        let (placement, color) = (Placement::default(), Hud::SHADE);
        Self { size: vec2(width, height), placement, color, radius: 8.0, outline: 0.0 }
    }

    /// Puts its own `anchor` `x` and `y` pixels in from the screen's.
    #[must_use]
    pub fn at(self, anchor: Anchor, x: f32, y: f32) -> Self {
        Self { placement: Placement { anchor, offset: vec2(x, y), pivot: anchor }, ..self }
    }

    /// Puts its own `pivot` on a point of the screen.
    #[must_use]
    pub fn pinned(self, pivot: Anchor, point: Vec2) -> Self {
        Self { placement: Placement { anchor: Anchor::TopLeft, offset: point, pivot }, ..self }
    }

    /// Sets the colour.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the radius of the corners.
    #[must_use]
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_point_inwards_from_every_corner() {
        let place = |anchor| {
            let panel = Panel::new(20.0, 10.0).at(anchor, 3.0, 4.0);
            panel.placement.top_left(panel.size, vec2(200.0, 100.0))
        };
        assert_eq!(place(Anchor::TopLeft), vec2(3.0, 4.0));
        assert_eq!(place(Anchor::TopRight), vec2(177.0, 4.0));
        assert_eq!(place(Anchor::BottomRight), vec2(177.0, 86.0));
        assert_eq!(place(Anchor::Center), vec2(93.0, 49.0));
    }
}
