//! What a surface is made of.

use crate::codec::{Reader, Sink};
use crate::error::{Result, check_range, check_within};
use crate::solver::MAX_SPEED;
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// The surface of one part of a shape, in place of its body's. See
/// [`Shape::with_materials`](crate::Shape::with_materials).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// As [`BodyDef::friction`](crate::BodyDef::friction), and with the same default.
    pub friction: f32,
    /// As [`BodyDef::restitution`](crate::BodyDef::restitution).
    pub restitution: f32,
    /// As [`BodyDef::rolling_resistance`](crate::BodyDef::rolling_resistance).
    pub rolling_resistance: f32,
    /// As [`BodyDef::surface_velocity`](crate::BodyDef::surface_velocity).
    pub surface_velocity: Vec3,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            friction: 0.6,
            restitution: 0.0,
            rolling_resistance: 0.0,
            surface_velocity: Vec3::ZERO,
        }
    }
}

impl Material {
    /// The same material after `change`, for setting fields within an expression.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub(crate) fn validate(&self) -> Result {
        check_range("friction", self.friction, 0.0..=1e3)?;
        check_range("restitution", self.restitution, 0.0..=1.0)?;
        check_range("rolling_resistance", self.rolling_resistance, 0.0..=1e3)?;
        check_within("surface_velocity", self.surface_velocity, MAX_SPEED)
    }

    pub(crate) fn encode(&self, out: &mut impl Sink) {
        out.floats([self.friction, self.restitution, self.rolling_resistance]);
        out.vec3(self.surface_velocity);
    }

    pub(crate) fn decode(input: &mut Reader) -> Result<Self> {
        let [friction, restitution, rolling_resistance] = input.floats()?;
        Ok(Self { friction, restitution, rolling_resistance, surface_velocity: input.vec3()? })
    }
}

/// How two bodies' coefficients become one. Where their rules differ, the later in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Combine {
    /// √(a·b).
    GeometricMean,
    /// The greater.
    Max,
    /// (a + b) / 2.
    Average,
    /// The lesser.
    Min,
    /// a·b.
    Multiply,
}

impl Combine {
    pub(crate) fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::GeometricMean => (a * b).sqrt(),
            Self::Max => max(a, b),
            Self::Average => (a + b) / 2.0,
            Self::Min => min(a, b),
            Self::Multiply => a * b,
        }
    }
}
