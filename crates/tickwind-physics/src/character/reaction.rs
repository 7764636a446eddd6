//! What a character does to the dynamic body that it stands on.

use super::balance::NEGLIGIBLE_SPEED;
use super::mover::level;
use super::{Character, CharacterState};
use crate::World;
use crate::store::Slot;
use tickwind_math::portable::min;
use tickwind_math::{DVec3, Vec3};

/// A body bears at most this many times its own weight, since the solver is poor at more.
const MAX_LOAD: f32 = 10.0;
/// A character starts and stops at once, and the reaction to that would kick a crate from under
/// it. So the reaction is spread out, at this share of the weight borne, which friction can hold.
const TRACTION: f32 = 0.4;
/// The most change of velocity whose reaction may be outstanding, in m/s.
const MAX_OWED: f32 = 20.0;

/// Where a character has its feet on a dynamic body.
pub(super) struct Footing {
    pub slot: Slot,
    pub point: DVec3,
    /// False if it has just jumped or walked off.
    pub stays: bool,
}

impl World {
    /// Gives a footing the character's weight, and the reaction to its change from the first of two
    /// `velocities` to the second.
    pub(super) fn bear(
        &mut self,
        Footing { slot, point, stays }: Footing,
        character: &Character,
        state: &mut CharacterState,
        velocities: [Vec3; 2],
        dt: f32,
    ) {
        let [before, owed] = state.balance.aboard.unwrap_or([velocities[0], Vec3::ZERO]);
        let owed = (owed + velocities[1] - before).clamp_length_max(MAX_OWED);
        let is_owed = owed.length() > 10.0 * NEGLIGIBLE_SPEED;
        if is_owed {
            self.rouse(slot);
        }
        let body = &self.store.bodies[slot];
        let (arm, inertia) = ((point - body.centre()).as_vec3(), body.inverse_inertia());
        let load = min(character.mass, MAX_LOAD * body.traits.mass.mass);
        // The character will follow its footing, so the two share each change as if they had collided.
        let shared = |change: Vec3, arm: Vec3| {
            let along = change.normalize_or_zero();
            let lever = arm.cross(along);
            let response = along.dot(along * body.traits.inverse_mass) + lever.dot(inertia * lever);
            change / (1.0 / character.mass + response)
        };
        let grip = TRACTION * load * self.settings.gravity.length() * dt;
        // The level part acts at the height of the centre of mass, so that it tips nothing over.
        let across = shared(level(owed), level(arm)).clamp_length_max(grip);
        let up = shared(Vec3::Y * owed.y, arm);
        let left = if is_owed { owed - (across + up) / character.mass } else { Vec3::ZERO };
        state.balance.aboard = stays.then_some([velocities[1], left]);

        // A character that stands still lets what it stands on sleep.
        if !body.is_active() {
            return;
        }
        let weight = if stays { self.settings.gravity * load } else { Vec3::ZERO };
        let impulse = if is_owed { -(across + up) } else { Vec3::ZERO };
        let (velocity, spin) =
            (impulse * body.traits.inverse_mass, inertia * level(arm).cross(impulse));
        self.store.edit_motion(slot, |motion| {
            motion.velocity += velocity;
            motion.angular_velocity += spin;
            motion.force += weight;
            motion.torque += arm.cross(weight);
        });
    }
}
