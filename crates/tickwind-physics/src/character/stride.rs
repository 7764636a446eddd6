//! How a step takes in the moves that characters have made before it.
//!
//! The mover has already put each capsule where its walk ends. The step puts it back, and has it go
//! that way again as a dynamic body that meets only other dynamic bodies and its joints. Whatever
//! those add to its path is then slid along the level, and whatever they add to its velocity is left
//! on the body for the next move to take in.

use super::Character;
use super::balance::NEGLIGIBLE_SPEED;
use super::mover::{Mover, level};
use super::surroundings::Surroundings;
use crate::sort::CompactSort;
use crate::store::{Slot, Store};
use crate::{BodyId, World};
use arrayvec::ArrayVec;
use tickwind_math::{DVec3, Vec3};

/// The most walls and ceilings that hold a character within one step.
pub(crate) const MAX_WALLS: usize = 4;
/// A body that is this many times as heavy as a character, and hits it at this many m/s, would
/// carry it along on its front. So the character glances off, with this share of that speed.
const GLANCING_MASS: f32 = 4.0;
const GLANCING_SPEED: f32 = 4.0;
const GLANCE: f32 = 0.5;

/// One character's move, as the coming step needs to know it.
#[derive(Clone, Debug)]
pub(crate) struct Stride {
    pub id: BodyId,
    pub slot: Slot,
    pub character: Character,
    /// Where the move has left its feet.
    pub end: DVec3,
    pub has_moved: bool,
    /// The velocity of the move. Climbing a step and getting out of an overlap are not in it.
    pub travel: Vec3,
    /// The same with what dynamic bodies stood in the way of, which the solver is to settle.
    pub velocity: Vec3,
    /// The velocity that its legs work towards, and the most that they exert, in N.
    pub wanted: Vec3,
    pub grip: f32,
    /// What it stands on, and the normal there.
    pub ground: Option<(BodyId, Vec3)>,
    /// The normals of what else it touches and cannot move.
    pub walls: ArrayVec<Vec3, MAX_WALLS>,
}

impl Store {
    /// During a step, the move that a character made before it.
    pub fn stride_of(&self, id: BodyId) -> Option<&Stride> {
        Some(&self.strides[self.strides.binary_search_by_key(&id, |it| it.id).ok()?])
    }
}

impl World {
    /// Puts each character back where its move began, with the velocity of that move.
    pub(crate) fn begin_strides(&mut self, dt: f32) {
        let mut strides = std::mem::take(&mut self.store.strides);
        if !strides.is_sorted_by(|a, b| a.id < b.id) {
            // Of a character's several moves, the last counts.
            strides.reverse();
            strides.compact_sort_by_key(|stride| stride.id);
            strides.dedup_by_key(|stride| stride.id);
        }
        strides.retain_mut(|stride| {
            let Ok(slot) = self.store.slot(stride.id) else { return false };
            let body = &self.store.bodies[slot];
            (stride.slot, stride.end) = (slot, body.motion.pose.position);
            let is_character = body.is_character();
            if is_character && (stride.velocity != Vec3::ZERO || stride.travel != Vec3::ZERO) {
                self.store.edit_motion(slot, |motion| {
                    motion.pose.position -= (stride.travel * dt).as_dvec3();
                    motion.velocity += stride.velocity;
                });
            }
            is_character
        });
        self.store.strides = strides;
    }

    /// Where a character's feet end a step of `dt` seconds, in which the solver has shifted them.
    pub(crate) fn end_of(&self, stride: &Stride, shift: Vec3, dt: f32) -> DVec3 {
        let added = shift - stride.travel * dt;
        if added.length() < NEGLIGIBLE_SPEED * dt + 1e-6 * shift.length() {
            return stride.end;
        }
        let around = Surroundings::gather_still(self, stride, added.length());
        stride.end + Mover::new(&around, &stride.character, dt).drift(added).as_dvec3()
    }

    /// Leaves on each character only the velocity that the step has added.
    pub(crate) fn end_strides(&mut self) {
        if self.store.strides.is_empty() {
            return;
        }
        for index in 0..self.store.strides.len() {
            let Stride { slot, velocity, .. } = self.store.strides[index];
            let solved = self.store.bodies[slot].motion.velocity;
            let added = Some(solved - velocity).filter(|it| it.length() > NEGLIGIBLE_SPEED);
            if solved != added.unwrap_or_default() {
                self.store.set_active_velocity(slot, added.unwrap_or_default());
            }
        }
        self.glance_off();
        self.store.strides.clear();
    }

    /// Throws aside each character that has been run into, towards the nearer side of what hit it.
    fn glance_off(&mut self) {
        for index in 0..self.impacts.len() {
            let impact = self.impacts[index];
            let [a, b] = impact.bodies;
            for (struck, by, normal) in [(a, b, impact.normal), (b, a, -impact.normal)] {
                let stride = self.store.stride_of(struck).filter(|_| impact.speed > GLANCING_SPEED);
                let Some((stride, by)) = stride.zip(self.store.slot(by).ok()) else { continue };
                let (slot, mass, other) =
                    (stride.slot, stride.character.mass, &self.store.bodies[by]);
                let speed = other.motion.velocity.dot(level(normal)).clamp(0.0, impact.speed);
                if speed > GLANCING_SPEED && other.traits.mass.mass > GLANCING_MASS * mass {
                    let right = normal.cross(Vec3::Y).normalize_or_zero();
                    let is_left = (stride.end - other.centre()).as_vec3().dot(right) < 0.0;
                    let change = right * GLANCE * if is_left { -speed } else { speed };
                    let recoil = change * mass * other.traits.inverse_mass;
                    self.store.edit_motion(slot, |motion| motion.velocity += change);
                    self.store.edit_motion(by, |motion| motion.velocity -= recoil);
                }
            }
        }
    }
}
