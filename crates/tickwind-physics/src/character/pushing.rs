//! What a character does to the dynamic bodies that it walks into and stands on.
//!
//! The solver would let a kinematic capsule move anything at all. Impulses that are bounded by the
//! character's mass and strength make a heavy thing feel heavy.

use super::Character;
use super::mover::Outcome;
use crate::World;
use crate::store::Slot;
use tickwind_math::portable::min;
use tickwind_math::{DVec3, Vec3};

/// A body bears at most this many times its own weight, since the solver is poor at more.
const MAX_LOAD: f32 = 10.0;

impl World {
    /// `origin` is where the character's feet were when the move began.
    pub(super) fn push_around(
        &mut self,
        character: &Character,
        origin: DVec3,
        outcome: &Outcome,
        dt: f32,
    ) {
        let mut budget = character.strength * dt;
        let footing = outcome.ground.map(|ground| (ground.slot, origin + ground.point.as_dvec3()));
        for bump in &outcome.bumps {
            let body = &self.store.bodies[bump.slot];
            let (point, direction) = (origin + bump.point.as_dvec3(), -bump.normal);
            let carried =
                footing.map_or(Vec3::ZERO, |(on, _)| self.store.bodies[on].velocity_at(point));
            let closing = bump.speed + (carried - body.velocity_at(point)).dot(direction);
            if !body.is_dynamic() || closing <= 0.0 || budget <= 0.0 {
                continue;
            }
            let lever = (point - body.centre()).as_vec3().cross(direction);
            let spin = body.inverse_inertia() * lever;
            let response = direction.dot(direction * body.traits.inverse_mass) + lever.dot(spin);
            // The feet brace a push, so a shove is bounded by strength and not by momentum alone.
            let impulse = min(closing / (response + 0.1 / character.mass), budget);
            budget -= impulse;
            self.shove(bump.slot, direction * impulse, point);
            // The feet push back along the same line, so nobody moves a cart from inside it.
            if let Some((ground, _)) = footing.filter(|&(on, _)| self.store.broad[on].dynamic) {
                self.shove(ground, direction * -impulse, point);
            }
        }
        if let Some((ground, point)) = footing {
            self.weigh_on(ground, character, point, outcome.stirred);
        }
    }

    fn shove(&mut self, slot: Slot, impulse: Vec3, point: DVec3) {
        let body = &self.store.bodies[slot];
        let spin = body.inverse_inertia() * (point - body.centre()).as_vec3().cross(impulse);
        let velocity = impulse * body.traits.inverse_mass;
        self.disturb(slot, |motion| {
            motion.velocity += velocity;
            motion.angular_velocity += spin;
        });
    }

    /// A character that stands still lets what it stands on fall asleep.
    fn weigh_on(&mut self, slot: Slot, character: &Character, point: DVec3, stirred: bool) {
        if stirred && self.store.broad[slot].dynamic {
            self.rouse(slot);
        }
        let body = &self.store.bodies[slot];
        if body.is_dynamic() && body.is_active() {
            let weight: Vec3 =
                self.settings.gravity * min(character.mass, MAX_LOAD * body.traits.mass.mass);
            let torque = (point - body.centre()).as_vec3().cross(weight);
            self.store.edit_motion(slot, |motion| {
                motion.force += weight;
                motion.torque += torque;
            });
        }
    }
}
