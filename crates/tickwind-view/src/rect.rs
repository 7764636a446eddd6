use tickwind_math::Vec2;

/// A part of the screen, in logical pixels from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// From its top left corner and its size.
    pub fn new(min: Vec2, size: Vec2) -> Self {
        Self { min, max: min + size }
    }

    /// Its width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Its middle.
    pub fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Whether `point` is inside. The right and bottom edges are not.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// Whether it has no area.
    pub fn is_empty(self) -> bool {
        !self.max.cmpgt(self.min).all()
    }

    /// What it shares with `other`, which may be [empty](Self::is_empty).
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The same with each side moved outwards, or inwards for less than zero.
    #[must_use]
    pub fn grown(self, by: Vec2) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }
}
