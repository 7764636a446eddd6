//! The solver: substeps of soft constraints with relaxation, after Erin Catto's "soft step".
//!
//! Islands are sorted into [batches](tiers), and a [`BatchSolver`] takes each through the step.

mod balls;
mod batch;
mod bodies;
mod bounces;
mod colouring;
mod contacts;
mod disjoint;
mod ends;
mod joint_lanes;
mod joint_rows;
mod joints;
mod kernel;
mod lanes;
mod legs;
mod pins;
mod rows;
mod schedule;
mod tiers;
mod trees;
mod twelve;

pub(crate) use joint_rows::JointRows;

use crate::joint::JointState;
use crate::store::{Slot, Store};
use crate::{Lanes, Settings};
use batch::{BatchSolver, ContactRef, Members, Step};
use bodies::Solved;
use std::f32::consts::{FRAC_PI_4, TAU};
use std::sync::{Mutex, PoisonError};
use tickwind_math::portable::{max, min};
use tickwind_workers::Workers;
use tiers::{Batch, Tiers};

/// No body moves faster than this, in m/s.
pub(crate) const MAX_SPEED: f32 = 10_000.0;
/// No body turns more than this many radians in a substep.
const MAX_TURN: f32 = FRAC_PI_4;
/// The natural frequency of a contact between dynamic bodies, in Hz.
///
/// Motions that converge slowly, such as the sway of a tall stack, are damped only while the angular
/// frequency times the substep is below √2, which is 54 Hz here. Above that they grow.
const CONTACT_HERTZ: f32 = 46.0;
/// Contacts with what cannot move are stiffer, so that nothing is pressed through a floor.
const GROUND_HERTZ: f32 = 65.0;
/// The damping ratio of a contact.
///
/// More would damp less. Those slow motions die away only as fast as old impulses
/// [leak](Softness::leak), and a stiffer damper leaks less: at 10, a brick wall shivers for ever.
const CONTACT_DAMPING: f32 = 1.5;
/// The natural frequency of a joint's locked axes and limits, in Hz. Joints are solved whole and
/// converge faster than contacts, which lets them be a little stiffer.
const JOINT_HERTZ: f32 = 60.0;
/// The same in a [short](trees::Survey::is_short) tree, such as a ragdoll or a car, which has no such slow motions.
const SHORT_JOINT_HERTZ: f32 = 100.0;
const JOINT_DAMPING: f32 = 2.0;
/// The substep at which those frequencies apply, in seconds.
const STABLE_SUBSTEP: f32 = 1.0 / 240.0;
/// Below this much [work](Batch::work), waking a thread to take whole batches costs more than it saves.
const WORK_PER_THREAD: usize = 200;

/// A spring and damper, in the form in which an implicit step applies it.
#[derive(Clone, Copy, Debug)]
struct Softness {
    /// The speed wanted for each metre of error, in 1/s.
    rate: f32,
    /// The share of a rigid constraint's correction that is applied.
    keep: f32,
    /// The share of the impulse so far that is let go.
    leak: f32,
}

impl Softness {
    const RIGID: Self = Self { rate: 0.0, keep: 1.0, leak: 0.0 };

    fn new(hertz: f32, damping_ratio: f32, h: f32) -> Self {
        let omega = TAU * hertz;
        let lag = 2.0 * damping_ratio + h * omega;
        let leak = 1.0 / (1.0 + h * omega * lag);
        Self { rate: omega / lag, keep: 1.0 - leak, leak }
    }
}

/// The constants of one step.
#[derive(Clone, Copy, Debug)]
struct Timing {
    substeps: u32,
    /// The length of a substep, in seconds.
    h: f32,
    inverse_h: f32,
    /// Between dynamic bodies, and against others.
    contact: [Softness; 2],
    joint: Softness,
    short_joint: Softness,
    bounce_threshold: f32,
}

impl Timing {
    fn new(settings: &Settings, dt: f32, tier: u8) -> Self {
        let substeps =
            ((settings.substeps as f32 * max(dt * 60.0, 1.0) - 0.01).ceil() as u32) << tier;
        let h = dt / substeps as f32;
        // Shorter substeps allow stiffer constraints. Three quarters of the gain goes to that, and
        // the rest to damping.
        let gain = min(STABLE_SUBSTEP / h, 32.0);
        let soft = |hertz, damping| Softness::new(hertz * (gain * gain.sqrt()).sqrt(), damping, h);
        Self {
            substeps,
            h,
            inverse_h: 1.0 / h,
            contact: [CONTACT_HERTZ, GROUND_HERTZ].map(|hertz| soft(hertz, CONTACT_DAMPING)),
            joint: soft(JOINT_HERTZ, JOINT_DAMPING),
            short_joint: soft(SHORT_JOINT_HERTZ, JOINT_DAMPING),
            bounce_threshold: settings.bounce_threshold,
        }
    }
}

pub(crate) struct Solver {
    most_lanes: Lanes,
    lanes: usize,
    tiers: Tiers,
    /// For each batch, where its bodies start in the lists below.
    starts: Vec<u32>,
    /// Where each batch's next contact and joint go.
    cursors: Vec<[u32; 2]>,
    /// These are in the order of the batches.
    bodies: Vec<Slot>,
    results: Vec<Solved>,
    depths: Vec<f32>,
    joints: Vec<(Slot, JointState)>,
    /// It is empty between steps, and kept for its memory.
    contacts: Vec<ContactRef<'static>>,
    /// One for each thread that has needed one.
    idle: Mutex<Vec<BatchSolver>>,
}

impl Solver {
    pub fn new(most_lanes: Lanes) -> Self {
        let (tiers, starts, cursors, bodies, results, depths, joints, contacts) =
            Default::default();
        let first = BatchSolver::new(most_lanes);
        let (lanes, idle) = (first.lanes(), Mutex::new(vec![first]));
        Self {
            most_lanes,
            lanes,
            tiers,
            starts,
            cursors,
            bodies,
            results,
            depths,
            joints,
            contacts,
            idle,
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// Updates contacts and joints, and leaves the bodies' motion to be read with [`Self::result`].
    pub fn solve(&mut self, store: &mut Store, settings: &Settings, workers: &Workers, dt: f32) {
        if store.broad.active.is_empty() {
            return;
        }
        self.tiers.assign(store, settings, Timing::new(settings, dt, 0).h, self.lanes);
        let mut all = std::mem::take(store.contacts_mut().0);
        let mut contacts = std::mem::take(&mut self.contacts);
        contacts.resize_with(all.len(), ContactRef::default);
        self.deal(store);
        for contact in &mut all {
            let [next, _] = &mut self.cursors[self.tiers.of_pair(&store.broad, contact.pair.slots)];
            contacts[*next as usize] = contact.into();
            *next += 1;
        }
        self.solve_batches(store, &mut contacts, settings, workers, dt);
        // Collecting from a `Vec` into one of the same layout reuses its memory.
        self.contacts = contacts.into_iter().map_while(|_| None).collect();
        *store.contacts_mut().0 = all;
        self.joints.iter().for_each(|(slot, state)| store.set_joint_state(*slot, state));
    }

    /// Lists the bodies and the joints batch by batch.
    fn deal(&mut self, store: &Store) {
        let (active, mut start, mut cursor) = (&store.broad.active, 0, [0; 2]);
        self.starts.clear();
        self.cursors.clear();
        for batch in &self.tiers.batches {
            self.starts.push(start);
            self.cursors.push(cursor);
            (start, cursor) =
                (start + batch.bodies, [cursor[0] + batch.contacts, cursor[1] + batch.joints]);
        }
        self.bodies.resize(active.len(), Slot(0));
        self.results.resize(active.len(), Solved::default());
        self.depths.resize(active.len(), 0.0);
        for (row, &slot) in (0..).zip(active) {
            let place = self.place_of(row);
            self.bodies[place] = slot;
        }
        self.joints.resize(store.joints.awake.len(), (Slot(0), JointState::default()));
        for &slot in &store.joints.awake {
            let batch = self.tiers.of_pair(&store.broad, store.joints[slot].slots);
            let [_, next] = &mut self.cursors[batch];
            self.joints[*next as usize].0 = slot;
            *next += 1;
        }
    }

    /// A batch that is too large to be one thread's share is solved by all together. They then take the rest whole.
    #[inline(never)]
    fn solve_batches(
        &mut self,
        store: &Store,
        contacts: &mut [ContactRef],
        settings: &Settings,
        workers: &Workers,
        dt: f32,
    ) {
        let step = Step { store, tiers: &self.tiers, settings, dt };
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let work: usize = self.tiers.batches.iter().map(Batch::work).sum();
        let is_shared = |batch: &Batch| {
            batch.work() * settings.threads > work && batch::threads_for(batch, settings) > 1
        };
        for shared in [true, false] {
            let mut rest = Members {
                bodies: &self.bodies,
                results: &mut self.results,
                depths: &mut self.depths,
                contacts,
                joints: &mut self.joints,
            };
            let batches = self.tiers.batches.iter().map(|batch| (batch, rest.split_off(batch)));
            let batches = Mutex::new(batches.filter(|(batch, _)| is_shared(batch) == shared));
            let next = || batches.lock().ok()?.next();
            let whole = self.tiers.batches.iter().filter(|batch| !shared && !is_shared(batch));
            let worth = whole.clone().map(Batch::work).sum::<usize>() / WORK_PER_THREAD;
            workers.run(worth.min(whole.count()), &|| {
                let spare = idle().pop();
                let mut solver = spare.unwrap_or_else(|| BatchSolver::new(self.most_lanes));
                while let Some((batch, members)) = next() {
                    solver.solve(&step, batch, members, shared.then_some(workers));
                }
                idle().push(solver);
            });
        }
    }

    #[inline]
    fn place_of(&self, row: u32) -> usize {
        let (batch, place) = (self.tiers.of_row[row as usize], self.tiers.places[row as usize]);
        (self.starts[batch as usize] + place) as usize
    }

    #[inline]
    pub fn result(&self, row: u32) -> &Solved {
        &self.results[self.place_of(row)]
    }

    /// For each active body, the first row of its island.
    pub fn islands(&self) -> &[u32] {
        &self.tiers.islands
    }

    /// How deep the body was in anything static or kinematic when the step began.
    pub fn depth_in_fixed(&self, row: u32) -> f32 {
        self.depths[self.place_of(row)]
    }
}
