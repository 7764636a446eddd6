//! Lights and cameras as entities. Each points along its pose's −Z.

use tickwind_ecs::Component;
use tickwind_math::Vec3;
use tickwind_sim::{Rules, Share};
use tickwind_wire::Data;

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Lamp>(Share::default());
    rules.share::<Viewfinder>(Share::default());
}

/// Makes an entity with a [`Pose`](tickwind_math::Pose) give light.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lamp {
    /// Where its light goes.
    pub beam: Beam,
    /// Linear RGB. White unless set.
    pub color: Vec3,
    /// At 1, a surface one metre away shows about half its own colour, and one in the sun all of it.
    pub strength: f32,
    /// Its light has faded to nothing at this many metres.
    pub range: f32,
    /// Whether things cast shadows in its light, when it is among the nearest that do. True unless set.
    pub shadows: bool,
}

/// Where a [`Lamp`]'s light goes.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Beam {
    /// Every way.
    Point,
    /// In a cone.
    Spot {
        /// Radians from the axis at which it starts to fade.
        #[data(default = 0.4)]
        inner: f32,
        /// Radians from the axis at which it is gone.
        #[data(default = 0.6)]
        outer: f32,
    },
    /// Everywhere, as the picture's sun.
    Sun,
}

impl Default for Lamp {
    fn default() -> Self {
        Self::new(10.0, 15.0)
    }
}

impl Lamp {
    /// A white one that shines every way.
    pub const fn new(strength: f32, range: f32) -> Self {
        Self { beam: Beam::Point, color: Vec3::ONE, strength, range, shadows: true }
    }

    /// Makes it a spot light, which fades between these angles from its axis, in radians.
    #[must_use]
    pub const fn spot(self, inner: f32, outer: f32) -> Self {
        Self { beam: Beam::Spot { inner, outer }, ..self }
    }
}

/// Makes an entity a camera that a frame can look through.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Viewfinder {
    /// With this many radians from the top of the picture to its bottom.
    Perspective(f32),
    /// With this many metres from the top of the picture to its bottom.
    Orthographic(f32),
}
