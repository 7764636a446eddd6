//! One step of the simulation.
//!
//! Its larger parts are never inlined. V8 compiles one huge function worse than many small ones.

mod advance;
mod collide;
mod editing;
mod impacts;
mod patches;
mod report;
mod seams;
mod sleep;
mod surfaces;
mod sweep;

pub use editing::ContactEdit;
pub(crate) use patches::are_near;
pub(crate) use surfaces::{ONE_WAY_DEPTH, ONE_WAY_SLOPE};

use crate::body::Body;
use crate::contact::Contact;
use crate::error::{Result, check_time_step};
use crate::solver::{MAX_SPEED, Solver};
use crate::store::{Bodies, Joints, Slot, Store};
use crate::world::PairFilter;
use crate::{Settings, World};
use tickwind_math::Vec3;

/// Working memory is given up once it is this many times too large, and this many bodies more.
const SHRINK_BY: usize = 8;
const ALWAYS_ROOM_FOR: usize = 8192;

/// A part of a step, for [`World::step_observed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// Finding the pairs that are near each other, and waking the sleepers that are touched.
    Pairs,
    /// Making contacts.
    Collide,
    /// Solving contacts and joints, and integrating.
    Solve,
    /// Sweeping fast bodies and writing poses.
    Advance,
    /// Raising events.
    Report,
    /// Putting islands to sleep.
    Sleep,
}

/// Memory that is reused from step to step. No result depends on what it held before.
pub(crate) struct Scratch {
    batches: Vec<collide::Batch>,
    contacts: Vec<Contact>,
    impacts: impacts::Scratch,
    solver: Solver,
    outcomes: Vec<advance::Outcome>,
    report: report::Scratch,
    sleep: sleep::Scratch,
    /// The most active bodies that it has served.
    peak: usize,
}

impl Scratch {
    pub fn new(settings: &Settings) -> Self {
        Self {
            batches: Vec::new(),
            contacts: Vec::new(),
            impacts: impacts::Scratch::default(),
            solver: Solver::new(settings.lanes),
            outcomes: Vec::new(),
            report: report::Scratch::default(),
            sleep: sleep::Scratch::default(),
            peak: 0,
        }
    }

    pub fn lanes(&self) -> usize {
        self.solver.lanes()
    }
}

impl World {
    /// Advances the world by `dt` seconds. Use the same `dt` every time; 1/60 is typical.
    pub fn step(&mut self, dt: f32) -> Result {
        self.step_observed(dt, |_| {})
    }

    /// As [`step`](Self::step), letting `edit` change or drop each contact of a body that has
    /// [`custom_contacts`](crate::BodyDef::custom_contacts), in id order. It is not asked about
    /// sleepers. If it sets something impossible, that edit is left out and the finished step reports it.
    pub fn step_editing(&mut self, dt: f32, mut edit: impl FnMut(&mut ContactEdit)) -> Result {
        self.run_step(dt, Some(&mut edit), &mut |_| {})
    }

    /// As [`step`](Self::step), calling `finished` after each phase so that the caller can time it.
    pub fn step_observed(&mut self, dt: f32, mut finished: impl FnMut(Phase)) -> Result {
        self.run_step(dt, None, &mut finished)
    }

    fn run_step(
        &mut self,
        dt: f32,
        edit: Option<&mut dyn FnMut(&mut ContactEdit)>,
        finished: &mut dyn FnMut(Phase),
    ) -> Result {
        check_time_step(dt)?;
        self.settings.validate()?;
        self.begin_strides(dt);
        self.find_pairs(dt);
        finished(Phase::Pairs);
        self.collide(dt);
        let edited = edit.map_or(Ok(()), |edit| self.edit_contacts(edit));
        finished(Phase::Collide);
        self.scratch.solver.solve(&mut self.store, &self.settings, &self.workers, dt);
        finished(Phase::Solve);
        self.advance(dt);
        finished(Phase::Advance);
        self.report();
        self.end_strides();
        finished(Phase::Report);
        self.sleep();
        self.release_memory();
        self.store.expect_lookups();
        finished(Phase::Sleep);
        edited
    }

    /// A woken island may touch another sleeper, so this repeats until nothing more wakes.
    #[inline(never)]
    fn find_pairs(&mut self, dt: f32) {
        loop {
            let bodies_changed = self.store.broad.list_active();
            if self.store.list_awake_joints(bodies_changed) {
                continue;
            }
            self.expect_motion(dt);
            let Store { bodies, joints, broad, .. } = &mut self.store;
            let rules = Rules { bodies, joints, filter: self.pair_filter.as_deref() };
            broad.find_pairs(&self.workers, &|pair| rules.allow_contact(pair.slots));
            if !self.wake_touched() {
                return self.store.sort_contacts();
            }
        }
    }

    /// A world that has been loaded and has gone to sleep keeps no room for being all awake.
    fn release_memory(&mut self) {
        let active = self.store.broad.active.len();
        self.scratch.peak = self.scratch.peak.max(active);
        if self.scratch.peak > SHRINK_BY * active + ALWAYS_ROOM_FOR {
            self.scratch = Scratch::new(&self.settings);
            self.store.shrink();
        }
    }

    pub(crate) fn rules(&self) -> Rules<'_> {
        let Store { bodies, joints, .. } = &self.store;
        Rules { bodies, joints, filter: self.pair_filter.as_deref() }
    }

    /// Tells the broad phase how far each active body would go if nothing were in its way.
    #[inline(never)]
    fn expect_motion(&mut self, dt: f32) {
        let (bodies, broad) = (&self.store.bodies, &mut self.store.broad);
        for row in 0..broad.active.len() {
            let body @ Body { motion, .. } = &bodies[broad.active[row]];
            let velocity = motion.velocity + self.settings.acceleration_of(body) * (0.5 * dt);
            let travel = velocity.clamp_length_max(MAX_SPEED) * dt;

            broad.expect(row, travel, body.swing(dt), motion.disturbed || !body.is_dynamic());
        }
    }
}

impl Settings {
    /// From gravity and applied force.
    #[inline]
    pub(crate) fn acceleration_of(&self, body: &Body) -> Vec3 {
        let weight = self.gravity * (body.def().gravity_scale * body.traits.mass.mass);
        (weight + body.motion.force) * body.traits.inverse_mass
    }
}

/// What decides whether two bodies may collide.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    bodies: &'a Bodies,
    joints: &'a Joints,
    filter: Option<&'a PairFilter>,
}

impl Rules<'_> {
    /// The first is dynamic. A character meets what is not dynamic in its move, and not in the step.
    #[inline]
    pub fn allow_contact(&self, slots: [Slot; 2]) -> bool {
        self.allow(slots)
            && (self.bodies[slots[1]].is_dynamic() || !self.bodies[slots[0]].is_character())
    }

    #[inline]
    pub fn allow(&self, slots: [Slot; 2]) -> bool {
        let [first, second] = slots.map(|slot| &self.bodies[slot]);
        let (a, b) = (first.def(), second.def());
        (a.layers & b.mask != 0 && b.layers & a.mask != 0)
            && !(a.sensor || b.sensor || self.joints.part(slots[0], slots[1]))
            && self
                .filter
                .is_none_or(|allow| allow(first.id.min(second.id), first.id.max(second.id)))
    }
}
