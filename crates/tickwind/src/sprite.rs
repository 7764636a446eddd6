use crate::Game;
use tickwind_ecs::{Component, Tick};
use tickwind_math::Vec2;
use tickwind_sim::Share;
use tickwind_view::{Color, Facing, Sheet, SpriteStyle};

/// A facing is stored and sent as its place here.
const FACINGS: [Facing; 3] = [Facing::Front, Facing::Up, Facing::Camera];

/// Draws an entity that has a [`Pose`](tickwind_math::Pose) as a frame of a
/// [sheet](Game::sprite_sheet). It is blended between ticks on the GPU, as a mesh is.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Sprite {
    pub(crate) sheet: String,
    /// Which frame it shows, unless it plays a clip.
    pub frame: u32,
    /// Stretches it about its pivot. A negative part flips it.
    pub scale: Vec2,
    /// Higher layers cover lower ones.
    pub layer: i16,
    color: [u8; 4],
    facing: u8,
    pub(crate) clip: Option<String>,
    /// When the clip began, if it is played once.
    pub(crate) once_from: Option<Tick>,
}

impl Sprite {
    /// The first frame of the sheet of this name, on layer 0 of the XY plane.
    pub fn new(sheet: &str) -> Self {
        let (sheet, scale, color) = (sheet.into(), Vec2::ONE, [u8::MAX; 4]);
        Self { sheet, frame: 0, scale, layer: 0, color, facing: 0, clip: None, once_from: None }
    }

    /// Shows this frame, and ends any clip.
    #[must_use]
    pub fn frame(self, frame: u32) -> Self {
        Self { frame, clip: None, once_from: None, ..self }
    }

    /// Plays a clip of its sheet round and round. Nothing is sent as its frames turn.
    #[must_use]
    pub fn looping(self, clip: &str) -> Self {
        Self { clip: Some(clip.into()), once_from: None, ..self }
    }

    /// Plays a clip once, from the tick `start`, and stays on its last frame.
    #[must_use]
    pub fn once(self, clip: &str, start: Tick) -> Self {
        Self { clip: Some(clip.into()), once_from: Some(start), ..self }
    }

    /// Sets its size, as a multiple of the sheet's own.
    #[must_use]
    pub fn scale(self, factor: f32) -> Self {
        Self { scale: self.scale.signum() * factor, ..self }
    }

    /// Mirrors it left to right, or not.
    #[must_use]
    pub fn flipped(self, flipped: bool) -> Self {
        let x = if flipped { -self.scale.x.abs() } else { self.scale.x.abs() };
        Self { scale: self.scale.with_x(x), ..self }
    }

    /// Sets its layer.
    #[must_use]
    pub fn layer(self, layer: i16) -> Self {
        Self { layer, ..self }
    }

    /// Multiplies its colours and its opacity.
    #[must_use]
    pub fn tint(self, color: Color) -> Self {
        Self { color: color.to_bytes(), ..self }
    }

    /// Sets which way it is turned. A game seen from above uses [`Facing::Up`].
    #[must_use]
    pub fn facing(self, facing: Facing) -> Self {
        Self { facing: facing as u8, ..self }
    }

    pub(crate) fn style(&self) -> SpriteStyle {
        let mut style = SpriteStyle::new(self.frame);
        (style.scale, style.layer) = (self.scale, self.layer);
        style.color = Color::from_bytes(self.color);
        style.facing = FACINGS.get(usize::from(self.facing)).copied().unwrap_or_default();
        style
    }
}

impl Game {
    /// Adds a sheet that a [`Sprite`] can name, in place of any of that name.
    pub fn sprite_sheet(mut self, name: &str, sheet: impl Into<Sheet>) -> Self {
        self.shell.presets.sheets.insert(name.into(), sheet.into());
        self.replicate_as::<Sprite>(Share::default())
    }
}
