//! The solver: substeps of soft constraints with relaxation, after Erin Catto's "soft step".
//!
//! Bodies are copied into [tables](bodies::Table), constraints are [coloured](colouring) and packed
//! into SIMD bundles, and [`Tier::plan`] lists the passes that are then run over them.

mod balls;
mod bodies;
mod bounces;
mod colouring;
mod contacts;
mod disjoint;
mod joint_lanes;
mod joints;
mod kernel;
mod lanes;
mod legs;
mod schedule;
mod tiers;
mod trees;
mod twelve;

use crate::broad::{Broad, Proxy};
use crate::joint::JointState;
use crate::store::{Groups, Slot, Store};
use crate::{Lanes, Settings};
use balls::Ball;
use bodies::{Solved, TABLES, Tables};
use bounces::Bounces;
use colouring::{Colouring, Link, OVERFLOW};
use disjoint::{AssertSync, Disjoint, cells};
use joint_lanes::LaneJoint;
use joints::{Anchors, JointWork};
use kernel::{Job, Kernel};
use lanes::{MAX_LANES, Row};
use legs::{Legs, Support};
use schedule::{Op, Pass, Schedule};
use std::f32::consts::{FRAC_PI_4, TAU};
use tickwind_math::portable::{max, min};
use tickwind_workers::Workers;
use tiers::Tiers;
use trees::Tree;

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
const JOINT_DAMPING: f32 = 2.0;
/// The substep at which those frequencies apply, in seconds.
const STABLE_SUBSTEP: f32 = 1.0 / 240.0;
/// A joint with more [leverage](Anchors::leverage) than this would lose too many digits in lanes.
const MAX_LANE_LEVERAGE: f32 = 2000.0;
/// Below this many constraints for each thread, waiting at every stage costs more than it saves.
const CONSTRAINTS_PER_THREAD: usize = 1000;
/// The fewest bodies whose loading is worth a thread.
const BODIES_PER_BATCH: usize = 256;
/// The constraints or bodies in a task, when there are threads to share them.
const TASK_SIZE: usize = 128;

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
            bounce_threshold: settings.bounce_threshold,
        }
    }
}

#[derive(Default)]
struct Colours {
    contacts: Colouring,
    balls: Colouring,
    lane_joints: Colouring,
    joints: Colouring,
}

impl Colours {
    /// In the order of [`Tier::joint_slots`].
    fn of_joints(&self) -> [&Colouring; 3] {
        [&self.balls, &self.lane_joints, &self.joints]
    }

    fn of_joints_mut(&mut self) -> [&mut Colouring; 3] {
        [&mut self.balls, &mut self.lane_joints, &mut self.joints]
    }
}

pub(crate) struct Solver {
    kernel: Box<dyn Kernel>,
    tiers: Tiers,
    /// For each active body.
    results: Vec<Solved>,
    depths: Vec<f32>,
    tier: Tier,
    bounces: Bounces,
}

/// The bodies and constraints of one batch, which take one number of substeps.
#[derive(Default)]
struct Tier {
    batch: u32,
    /// The body in each row of the tables. The row after the last stands for all that do not move.
    bodies: Vec<Slot>,
    /// For each active body that is among those, its row.
    rows_of_active: Vec<u32>,
    rows: Vec<Row>,
    /// The length of each table in `rows`.
    stride: usize,
    colours: Colours,
    balls: Vec<Ball>,
    lane_joints: Vec<LaneJoint>,
    joints: Vec<JointWork>,
    /// Where those three kinds of joint are stored.
    joint_slots: [Vec<Slot>; 3],
    legs: Vec<Legs>,
    /// Those after the first `tree_count` are kept for their memory.
    trees: Vec<Tree>,
    tree_count: usize,
    /// For each awake joint of this batch, its place among `joints`.
    places: Vec<usize>,
    node_of_row: Vec<usize>,
    schedule: Schedule,
}

impl Solver {
    pub fn new(most: Lanes) -> Self {
        let (tiers, results, depths, tier, bounces) = Default::default();
        Self { kernel: kernel::select(most), tiers, results, depths, tier, bounces }
    }

    pub fn lanes(&self) -> usize {
        self.kernel.lanes()
    }

    /// Updates contacts and joints, and leaves the bodies' motion to be read with [`Self::result`].
    pub fn solve(&mut self, store: &mut Store, settings: &Settings, workers: &Workers, dt: f32) {
        let (active, lanes) = (store.broad.active.len(), self.lanes());
        if active == 0 {
            return;
        }
        self.results.resize(active, Solved::default());
        self.depths.clear();
        self.depths.resize(active, 0.0);
        self.tiers.assign(store, settings, Timing::new(settings, dt, 0).h);
        // Kinematic bodies are in every batch, and take their result from the last, at tier 0.
        for number in (0..self.tiers.batches.len()).rev() {
            let timing = Timing::new(settings, dt, self.tiers.batches[number].level);
            let tier = &mut self.tier;
            tier.batch = number as u32;
            tier.load_bodies(store, &self.tiers, settings, workers, timing.h);
            tier.load_contacts(store, &self.tiers, lanes, &mut self.depths, &mut self.bounces);
            tier.load_joints(store, &self.tiers, lanes);
            tier.load_trees(&self.tiers);
            tier.load_legs(store, &mut self.tiers.islands, settings, timing.h);
            let threads = tier.plan(timing.substeps, lanes, settings.threads);
            let job = Job {
                tables: Tables { rows: cells(&mut tier.rows), stride: tier.stride },
                contacts: Disjoint::new(store.contacts_mut().0),
                balls: cells(&mut tier.balls),
                lane_joints: Disjoint::new(&mut tier.lane_joints),
                joints: Disjoint::new(&mut tier.joints),
                trees: Disjoint::new(&mut tier.trees),
                legs: tier.legs.as_mut_slice().into(),
                colours: &tier.colours,
                timing,
            };
            self.bounces.begin(job.tables);
            self.kernel.run(&job, &tier.schedule, workers, threads);
            tier.unload_joints(store);
            let mut rows = std::mem::take(&mut tier.rows);
            let tables = Tables { rows: cells(&mut rows), stride: tier.stride };
            let batch = bounces::Solved { store, tier, tables, timing: &timing };
            self.bounces.apply(&batch, &mut self.tiers.islands);
            self.bounces.report(store.contacts_mut().0);
            for (row, &slot) in tier.bodies.iter().enumerate() {
                self.results[store.broad[slot].row as usize] =
                    Solved::read(&rows, tier.stride, row);
            }
            tier.rows = rows;
        }
    }

    #[inline]
    pub fn result(&self, row: u32) -> &Solved {
        &self.results[row as usize]
    }

    /// How deep the body was in anything static or kinematic when the step began.
    pub fn depth_in_fixed(&self, row: u32) -> f32 {
        self.depths[row as usize]
    }
}

impl Tier {
    /// Lists the passes of a step, and returns how many threads they are worth.
    fn plan(&mut self, substeps: u32, lanes: usize, threads: usize) -> usize {
        let Colours { contacts, balls, lane_joints, joints } = &self.colours;
        let work = contacts.links.len()
            + balls.links.len()
            + 2 * lane_joints.links.len()
            + 8 * joints.links.len();
        let threads = (work / CONSTRAINTS_PER_THREAD).clamp(1, threads);
        let (schedule, blocks) = (&mut self.schedule, 0..self.stride / lanes);
        // Contacts come last, so that they have the last word.
        let kinds = |op| {
            [
                (joints, Pass::Joints(op)),
                (lane_joints, Pass::JointLanes(op)),
                (balls, Pass::Balls(op)),
                (contacts, Pass::Contacts(op)),
            ]
        };
        let at_once = |schedule: &mut Schedule, op| {
            kinds(op)
                .into_iter()
                .for_each(|(kind, pass)| schedule.stage(pass, 0..kind.bundle_count()));
        };
        let (trees, legs) = (0..self.tree_count, 0..self.legs.len().min(1));
        let by_colour = |schedule: &mut Schedule, op| {
            for (kind, pass) in kinds(op) {
                if matches!(pass, Pass::Contacts(Op::Push | Op::Relax { .. })) {
                    schedule.stage(Pass::Trees(op), trees.clone());
                }
                if matches!(pass, Pass::Contacts(_)) {
                    schedule.stage(Pass::Legs(op), legs.clone());
                }
                kind.stages.iter().for_each(|bundles| schedule.stage(pass, bundles.clone()));
            }
        };
        schedule.reset(if threads == 1 { usize::MAX } else { TASK_SIZE / lanes });
        schedule.stage(Pass::Stiffen, trees.clone());
        at_once(schedule, Op::Prepare);
        schedule.stage(Pass::Trees(Op::Prepare), trees.clone());
        for substep in 1..=substeps {
            schedule.stage(Pass::Accelerate, blocks.clone());
            by_colour(schedule, Op::WarmStart);
            by_colour(schedule, Op::Push);
            schedule.stage(Pass::Integrate, blocks.clone());
            if work > contacts.links.len() {
                schedule.stage(Pass::TurnInertia, blocks.clone());
                schedule.stage(Pass::Stiffen, trees.clone());
            }
            by_colour(schedule, Op::Relax { is_last: substep == substeps });
        }
        at_once(schedule, Op::Finish);
        threads
    }

    fn load_bodies(
        &mut self,
        store: &Store,
        tiers: &Tiers,
        settings: &Settings,
        workers: &Workers,
        h: f32,
    ) {
        self.bodies.clear();
        self.rows_of_active.clear();
        for (&slot, &batch) in store.broad.active.iter().zip(&tiers.of_row) {
            self.rows_of_active.push(self.bodies.len() as u32);
            if batch == self.batch || !store.broad[slot].dynamic {
                self.bodies.push(slot);
            }
        }
        self.stride = (self.bodies.len() + 1).next_multiple_of(MAX_LANES);
        self.rows.resize(self.stride * TABLES, Row::default());
        let tables = Tables { rows: cells(&mut self.rows), stride: self.stride };
        (self.bodies.len()..self.stride).for_each(|row| tables.load_still(row));
        let size = workers.batch_size(self.bodies.len(), BODIES_PER_BATCH);
        #[allow(
            unsafe_code,
            reason = "a body's rows lie in several tables, and cannot be split off"
        )]
        // SAFETY: each batch writes only the rows of its own bodies, and reads none.
        let tables = unsafe { AssertSync::new(tables) };
        workers.for_each(self.bodies.chunks(size).enumerate(), |(batch, slots)| {
            for (row, &slot) in (batch * size..).zip(slots) {
                tables.get().load(row, &store.bodies[slot], settings, h);
            }
        });
    }

    /// An uncoloured link between two bodies, if they are in this batch.
    #[inline]
    fn link(&self, broad: &Broad, tiers: &Tiers, slots: [Slot; 2], item: usize) -> Option<Link> {
        let [a, b] = slots.map(|slot| &broad[slot]);
        let row = |of: &Proxy| {
            if of.active { self.rows_of_active[of.row as usize] } else { self.bodies.len() as u32 }
        };
        let (item, moves) = (item as u32, [a.dynamic, b.dynamic]);
        let batch = tiers.of_row[if a.dynamic { a.row } else { b.row } as usize];
        (batch == self.batch).then(|| Link {
            item,
            rows: [row(a), row(b)],
            moves,
            colour: OVERFLOW,
            class: 0,
        })
    }

    fn load_contacts(
        &mut self,
        store: &mut Store,
        tiers: &Tiers,
        lanes: usize,
        depths: &mut [f32],
        bounces: &mut Bounces,
    ) {
        let id_in = |row: u32| store.bodies[store.broad.active[row as usize]].id;
        let [first, last] = tiers.batches[self.batch as usize].rows.map(id_in);
        let (contacts, broad) = store.contacts_mut();
        let start = contacts.partition_point(|contact| contact.pair.ids.0 < first);
        let end = contacts.partition_point(|contact| contact.pair.ids.0 <= last);
        bounces.clear();
        self.colours.contacts.links.clear();
        for (index, contact) in (start..).zip(&contacts[start..end]) {
            let Some(link) = self.link(broad, tiers, contact.pair.slots, index) else { continue };
            if !link.moves[1] {
                let depth = &mut depths[broad[contact.pair.slots[0]].row as usize];
                *depth = contact.points().iter().fold(*depth, |most, p| max(most, -p.separation));
            }
            if contact.restitution > 0.0 {
                bounces.note(self.colours.contacts.links.len(), contact);
            }
            self.colours.contacts.links.push(Link {
                colour: contact.colour,
                class: u16::from(contact.count - 1),
                ..link
            });
        }
        self.colours
            .contacts
            .arrange(self.stride, lanes, |link| contacts[link.item as usize].colour = link.colour);
    }

    /// Joints seldom come and go, so they are coloured afresh and have no colour to remember.
    fn load_joints(&mut self, store: &Store, tiers: &Tiers, lanes: usize) {
        self.balls.clear();
        self.lane_joints.clear();
        self.joints.clear();
        self.joint_slots.iter_mut().for_each(Vec::clear);
        self.colours.of_joints_mut().into_iter().for_each(|kind| kind.links.clear());
        self.places.clear();
        for &slot in &store.joints.awake {
            let joint = &store.joints[slot];
            self.places.push(self.joints.len());
            let Some(mut link) = self.link(&store.broad, tiers, joint.slots, 0) else { continue };
            let bodies = joint.slots.map(|slot| &store.bodies[slot]);
            let (anchors, is_in_tree) =
                (Anchors::new(&joint.def, bodies), tiers.trees.holds_joint(store, joint));
            let kind = if joint.is_ball && !is_in_tree {
                self.balls.push(Ball { anchors, force: joint.state.force });
                0
            } else if !is_in_tree && anchors.leverage(bodies) < MAX_LANE_LEVERAGE {
                let (def, pattern, state) = (joint.def.clone(), joint.pattern, joint.state);
                self.lane_joints.push(LaneJoint { def, pattern, anchors, state });
                link.class = u16::from_le_bytes([pattern.locked, pattern.loose]);
                1
            } else {
                self.joints
                    .push_mut(JointWork::new(joint, anchors, link.rows, link.moves))
                    .is_in_tree = is_in_tree;
                2
            };
            link.item = self.joint_slots[kind].len() as u32;
            self.joint_slots[kind].push(slot);
            self.colours.of_joints_mut()[kind].links.push(link);
        }
        self.colours.lane_joints.is_strict = true;
        for (kind, lanes) in self.colours.of_joints_mut().into_iter().zip([lanes, lanes, 1]) {
            kind.arrange(self.stride, lanes, |_| {});
        }
    }

    fn load_trees(&mut self, tiers: &Tiers) {
        let tables = Tables { rows: cells(&mut self.rows), stride: self.stride };
        self.node_of_row.resize(self.stride, 0);
        self.tree_count = 0;
        let trees = tiers.trees.order.chunk_by(|a, b| a[0] == b[0]);
        for order in trees.filter(|order| tiers.of_row[order[0][0] as usize] == self.batch) {
            self.tree_count += 1;
            self.trees.resize_with(self.trees.len().max(self.tree_count), Tree::default);
            let tree = &mut self.trees[self.tree_count - 1];
            tree.clear();
            for place in order.iter().map(|&[.., awake]| self.places[awake as usize]) {
                tree.add(place, &self.joints[place], tables, &mut self.node_of_row);
            }
        }
    }

    fn load_legs(&mut self, store: &Store, islands: &mut Groups, settings: &Settings, h: f32) {
        self.legs.clear();
        for (row, &slot) in
            (0..).zip(&self.bodies).filter(|(_, slot)| store.broad[**slot].character)
        {
            let body = &store.bodies[slot];
            let Some(stride) = store.stride_of(body.id) else {
                self.legs.push(Legs::planted(row));
                continue;
            };
            let ground = stride.ground.and_then(|(id, _)| store.slot(id).ok()).filter(|&ground| {
                let [own, other] = [slot, ground].map(|slot| &store.broad[slot]);
                other.dynamic && other.active && islands.find(own.row) == islands.find(other.row)
            });
            let support = ground.map(|ground| Support {
                row: self.rows_of_active[store.broad[ground].row as usize],
                arm: (body.centre() - store.bodies[ground].centre()).as_vec3(),
                mass: min(body.traits.mass.mass, store.bodies[ground].traits.mass.mass),
            });
            self.legs.push(Legs::new(row, stride, support, settings.gravity.length(), h));
        }
    }

    fn unload_joints(&self, store: &mut Store) {
        for (&slot, ball) in self.joint_slots[0].iter().zip(&self.balls) {
            store.set_joint_state(slot, &JointState { force: ball.force, ..JointState::default() });
        }
        for (&slot, joint) in self.joint_slots[1].iter().zip(&self.lane_joints) {
            store.set_joint_state(slot, &joint.state);
        }
        for (&slot, joint) in self.joint_slots[2].iter().zip(&self.joints) {
            store.set_joint_state(slot, &joint.state);
        }
    }
}
