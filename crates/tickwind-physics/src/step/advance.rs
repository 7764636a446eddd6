//! Writes the solver's results back to the bodies.

use super::sweep;
use crate::World;
use crate::body::{Body, Motion};
use crate::error::MAX_POSITION;
use crate::geometry::Aabb;
use crate::solver::Solver;
use crate::store::{Slot, Store};
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Vec3};

/// A body may sleep while its farthest point moves slower than this, in m/s.
const SLEEP_SPEED: f32 = 0.03;
/// A slow body's wait for sleep pauses while it is accelerated by more than this many m/s², the
/// same from one step to the next. It is then at the turn of a roll or a swing, and not shivering.
const STEADY_ACCELERATION: f32 = 0.005;
/// Seconds for which all of an island must be that slow before it sleeps.
pub(super) const SLEEP_DELAY: f32 = 0.5;
/// The fewest bodies that are worth a thread.
const BODIES_PER_BATCH: usize = 192;

#[derive(Clone)]
pub(super) struct Outcome {
    motion: Motion,
    bounds: Aabb,
}

impl World {
    /// All outcomes are found before any is written, so a sweep sees every body where it started.
    #[inline(never)]
    pub(super) fn advance(&mut self, dt: f32) {
        let mut outcomes = std::mem::take(&mut self.scratch.outcomes);
        let (store, solver) = (&self.store, &self.scratch.solver);
        let active = &store.broad.active;
        outcomes.resize(active.len(), Outcome { motion: Motion::default(), bounds: Aabb::EMPTY });
        let size = self.workers.batch_size(active.len(), BODIES_PER_BATCH);
        let rules = self.rules();
        self.workers.for_each(
            active.chunks(size).zip(outcomes.chunks_mut(size)),
            |(slots, out)| {
                for (&slot, outcome) in slots.iter().zip(out) {
                    let mut motion = solved_motion(store, solver, slot, dt);
                    if store.broad[slot].character {
                        motion.pose = store.bodies[slot].motion.pose;
                    } else if store.broad[slot].dynamic {
                        sweep::hold_back(store, solver, rules, slot, &mut motion);
                    }
                    *outcome =
                        Outcome { motion, bounds: store.bodies[slot].bounds_at(&motion.pose) };
                }
            },
        );

        for stride in store.strides.iter().filter(|stride| store.broad[stride.slot].active) {
            let row = store.broad[stride.slot].row;
            let Outcome { motion, bounds } = &mut outcomes[row as usize];
            let solved = Some(solver.result(row)).filter(|solved| solved.is_sane());
            let shift = solved.map_or(stride.travel * dt, |solved| solved.shift);
            motion.pose.position = self.end_of(stride, shift, dt);
            *bounds = store.bodies[stride.slot].bounds_at(&motion.pose);
            if shift == Vec3::ZERO
                && stride.wanted == Vec3::ZERO
                && !stride.has_moved
                && stride.ground.is_some()
            {
                // Its legs hold it still, so there is nothing to wait for.
                motion.rest = SLEEP_DELAY;
            }
        }

        self.moved.clear();
        for (row, outcome) in outcomes.iter().enumerate() {
            let slot = self.store.broad.active[row];
            let Body { id, motion: old, .. } = &self.store.bodies[slot];
            let state = |motion: &Motion| (motion.pose, motion.velocity, motion.angular_velocity);
            let has_walked = self.store.broad[slot].character
                && self.store.stride_of(*id).is_some_and(|stride| stride.has_moved);
            if old.stops || has_walked || state(old) != state(&outcome.motion) {
                self.moved.push(*id);
            }
            if old.stops {
                self.store.edit_motion(slot, |motion| *motion = outcome.motion);
            } else {
                self.store.advance(slot, &outcome.motion, &outcome.bounds);
            }
        }
        self.scratch.outcomes = outcomes;
    }
}

fn solved_motion(store: &Store, solver: &Solver, slot: Slot, dt: f32) -> Motion {
    let body = &store.bodies[slot];
    let (old, solved) = (&body.motion, solver.result(store.broad[slot].row));
    let mut new = Motion { pose: old.pose, ..Motion::default() };
    // Absurd masses or forces can overflow. Such a body stops, so that no NaN spreads from it.
    if !solved.is_sane() {
        return new;
    }
    if solved.turned {
        new.pose.rotation = solved.rotation;
    }
    if body.is_dynamic() {
        let centre = body.traits.mass.centre;
        let swing = if centre == Vec3::ZERO {
            centre
        } else {
            body.centre_offset() - new.pose.rotation * centre
        };
        new.pose.position += solved.shift.as_dvec3() + swing.as_dvec3();
        (new.velocity, new.angular_velocity) = (solved.velocity, solved.angular_velocity);
        let speed = new.velocity.length() + new.angular_velocity.length() * body.traits.reach;
        // Being pushed out of an overlap moves a body without giving it any velocity.
        let creep = (solved.shift.length() + solved.swing) / dt;
        if body.def().can_sleep && max(speed, 0.5 * creep) < SLEEP_SPEED {
            let turning = new.angular_velocity.distance(old.angular_velocity) * body.traits.reach;
            let acceleration = (new.velocity.distance(old.velocity) + turning) / dt;
            new.acceleration = if acceleration > STEADY_ACCELERATION { acceleration } else { 0.0 };
            let is_steady = (new.acceleration - old.acceleration).abs() < 0.05 * new.acceleration;
            new.rest = if is_steady { old.rest } else { min(old.rest + dt, SLEEP_DELAY) };
        }
    } else {
        if old.velocity != Vec3::ZERO {
            new.pose.position += old.velocity.as_dvec3() * f64::from(dt);
        }
        if !old.stops {
            (new.velocity, new.angular_velocity) = (old.velocity, old.angular_velocity);
        }
    }
    let limit = DVec3::splat(MAX_POSITION);
    new.pose.position = new.pose.position.clamp(-limit, limit);
    new
}
