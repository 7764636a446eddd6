//! Hiding a sudden change of mind about where something is.

use tickwind_ecs::Entity;
use tickwind_math::{Pose, Quat, Vec3, portable};

/// The fastest that a fade moves a thing, in m/s: 5 cm a frame at 60 Hz.
const TOP_SPEED: f32 = 3.0;

/// The gap between where an entity was drawn and where it now turns out to be, closing steadily.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fade {
    pub entity: Entity,
    offset: Vec3,
    turn: Quat,
    seconds_left: f32,
}

impl Fade {
    /// A fade that shows `actual` at `drawn`, and lasts at least `seconds`.
    pub fn between(entity: Entity, drawn: Pose, actual: Pose, seconds: f32) -> Self {
        let offset = (drawn.position - actual.position).as_vec3();
        let turn = (drawn.rotation * actual.rotation.conjugate()).normalize();
        Self {
            entity,
            offset,
            turn,
            seconds_left: portable::max(seconds, offset.length() / TOP_SPEED),
        }
    }

    pub fn seconds_left(&self) -> f32 {
        self.seconds_left
    }

    pub fn apply(&self, pose: Pose) -> Pose {
        Pose::new(pose.position + self.offset.as_dvec3(), self.turn * pose.rotation)
    }

    /// False once nothing is left.
    pub fn advance(&mut self, seconds: f32) -> bool {
        let kept = portable::max(1.0 - seconds / self.seconds_left, 0.0);
        self.offset *= kept;
        self.turn = Quat::IDENTITY.slerp(self.turn, kept);
        self.seconds_left -= seconds;
        self.seconds_left > 0.0
    }
}
