use tickwind_ecs::Component;
use tickwind_sim::Collider;
use tickwind_view::{Color, Finish};

/// A finish is stored and sent as its place here, so the list only ever grows at its end.
const FINISHES: [Finish; 7] = [
    Finish::Plain,
    Finish::Glossy,
    Finish::Metal,
    Finish::Tiles,
    Finish::Crate,
    Finish::Ball,
    Finish::Glow,
];

/// Makes an entity with a [`Pose`](tickwind_math::Pose) visible, in the shape of its body or
/// character unless it is given another. On a [`Figure`](tickwind_plugins::Figure) it tints the model.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Look {
    color: [u8; 4],
    finish: u8,
    pub(crate) shape: Option<Collider>,
}

/// Matt white.
impl Default for Look {
    fn default() -> Self {
        Self::new(0xffffff)
    }
}

impl Look {
    /// Matt, in a colour such as `0xff8800`.
    pub fn new(rgb: u32) -> Self {
        Self::colored(Color::hex(rgb))
    }

    /// Matt, in any colour. One that is not opaque is see-through.
    pub fn colored(color: Color) -> Self {
        Self { color: color.to_bytes(), finish: 0, shape: None }
    }

    /// Sets the pattern and shine of the surface.
    #[must_use]
    pub fn finish(self, finish: Finish) -> Self {
        Self {
            finish: FINISHES.iter().position(|&known| known == finish).unwrap_or(0) as u8,
            ..self
        }
    }

    /// Sets a shape of its own, as an entity with no body needs.
    #[must_use]
    pub fn shape(self, shape: Collider) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Its colour.
    pub fn color(&self) -> Color {
        let [r, g, b, a] = self.color.map(|part| f32::from(part) / 255.0);
        Color::rgba(r, g, b, a)
    }

    pub(crate) fn surface(&self) -> Finish {
        FINISHES.get(usize::from(self.finish)).copied().unwrap_or_default()
    }
}
