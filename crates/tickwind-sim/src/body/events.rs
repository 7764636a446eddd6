//! What a step tells systems of.

use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, Vec3};

/// An event: two bodies began or ceased to touch. Systems in [`Phase::Late`](crate::Phase::Late)
/// see it in the same tick. An entity that was despawned ends its touches without one.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// Whose bodies they are. A sensor comes first.
    pub entities: [Entity; 2],
    /// Whether the touch began, rather than ended.
    pub began: bool,
    /// How hard a solid touch began, in N·s. [`Impact`] tells of later hits too.
    pub impulse: f32,
}

/// An event: one body hit another at over 0.2 m/s, whether or not they already touched elsewhere.
/// Systems in [`Phase::Late`](crate::Phase::Late) see it in the same tick. Of a pair's hits in one
/// tick, only the fastest is told.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Whose bodies they are. The first is dynamic.
    pub entities: [Entity; 2],
    /// On the first body's surface. For an edge or a face, its middle.
    pub point: DVec3,
    /// Towards the first body.
    pub normal: Vec3,
    /// How fast the surfaces were closing there, along the normal, in m/s.
    pub speed: f32,
    /// How hard the hit was, along the normal, in N·s.
    pub impulse: f32,
}
