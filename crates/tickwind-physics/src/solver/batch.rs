//! Takes one batch of islands through a step.
//!
//! Bodies are copied into [tables](super::bodies::Table), constraints are [coloured](super::colouring) and
//! packed into SIMD bundles, and [`Loaded::plan`] lists the passes that are then run over them.

use super::Timing;
use super::balls::Ball;
use super::bodies::{Solved, TABLES, Table, Tables};
use super::bounces::{self, Bounces};
use super::colouring::{Colouring, Link, OVERFLOW};
use super::contacts::class_of;
use super::disjoint::{AssertSync, Disjoint, cells};
use super::joint_lanes::LaneJoint;
use super::joints::{Anchors, JointWork};
use super::kernel::{self, Job, Kernel};
use super::lanes::MAX_LANES;
use super::legs::{Legs, Support};
use super::rows::Row;
use super::schedule::{Op, Pass, Schedule};
use super::tiers::{Batch, Tiers};
use super::trees::Tree;
use crate::contact::Contact;
use crate::joint::JointState;
use crate::sort::CompactSort;
use crate::store::{Slot, Store};
use crate::{Lanes, Settings};
use std::ops::{Deref, DerefMut};
use tickwind_math::portable::{max, min};
use tickwind_workers::Workers;

/// Below this many constraints for each thread, waiting at every stage costs more than it saves.
const CONSTRAINTS_PER_THREAD: usize = 1000;
/// The fewest bodies whose loading is worth a thread.
const BODIES_PER_BATCH: usize = 256;
/// The constraints or bodies in a task, when there are threads to share them.
const TASK_SIZE: usize = 128;

/// What all batches read. The store is without its contacts.
pub(super) struct Step<'a> {
    pub store: &'a Store,
    pub tiers: &'a Tiers,
    pub settings: &'a Settings,
    pub dt: f32,
}

/// A contact that is lent to a batch. It is empty only while they are being dealt.
#[derive(Default)]
pub(super) struct ContactRef<'c>(Option<&'c mut Contact>);

impl<'c> From<&'c mut Contact> for ContactRef<'c> {
    fn from(contact: &'c mut Contact) -> Self {
        Self(Some(contact))
    }
}

impl Deref for ContactRef<'_> {
    type Target = Contact;

    #[inline(always)]
    fn deref(&self) -> &Contact {
        self.0.as_deref().expect("it has been dealt")
    }
}

impl DerefMut for ContactRef<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Contact {
        self.0.as_deref_mut().expect("it has been dealt")
    }
}

/// What is in a batch, and the room for its results.
pub(super) struct Members<'a, 'c> {
    pub bodies: &'a [Slot],
    pub results: &'a mut [Solved],
    pub depths: &'a mut [f32],
    pub contacts: &'a mut [ContactRef<'c>],
    pub joints: &'a mut [(Slot, JointState)],
}

impl Members<'_, '_> {
    /// Takes those of the first batch from the front.
    pub fn split_off(&mut self, batch: &Batch) -> Self {
        let (bodies, counted) = (..batch.bodies as usize, "the batches have counted them");
        Self {
            bodies: self.bodies.split_off(bodies).expect(counted),
            results: self.results.split_off_mut(bodies).expect(counted),
            depths: self.depths.split_off_mut(bodies).expect(counted),
            contacts: self.contacts.split_off_mut(..batch.contacts as usize).expect(counted),
            joints: self.joints.split_off_mut(..batch.joints as usize).expect(counted),
        }
    }
}

/// How many threads it is worth sharing each pass of a batch among.
pub(super) fn threads_for(batch: &Batch, settings: &Settings) -> usize {
    ((batch.work() >> batch.level) / CONSTRAINTS_PER_THREAD).clamp(1, settings.threads)
}

#[derive(Default)]
pub(super) struct Colours {
    pub contacts: Colouring,
    pub balls: Colouring,
    pub lane_joints: Colouring,
    pub joints: Colouring,
}

impl Colours {
    /// In the order of [`Loaded::joint_slots`].
    pub fn of_joints(&self) -> [&Colouring; 3] {
        [&self.balls, &self.lane_joints, &self.joints]
    }

    fn of_joints_mut(&mut self) -> [&mut Colouring; 3] {
        [&mut self.balls, &mut self.lane_joints, &mut self.joints]
    }
}

/// One thread's working memory.
pub(super) struct BatchSolver {
    kernel: Box<dyn Kernel>,
    loaded: Loaded,
    bounces: Bounces,
}

/// The bodies and constraints of one batch.
#[derive(Default)]
pub(super) struct Loaded {
    /// The body in each row of the tables. The row after the last stands for all that do not move.
    bodies: Vec<Slot>,
    /// How many of those are the batch's own. The rest are the kinematic ones that they meet, sorted.
    own: usize,
    rows: Vec<Row>,
    /// The length of each table in `rows`.
    stride: usize,
    pub colours: Colours,
    balls: Vec<Ball>,
    lane_joints: Vec<LaneJoint>,
    joints: Vec<JointWork>,
    /// Where those three kinds of joint are stored.
    joint_slots: [Vec<Slot>; 3],
    legs: Vec<Legs>,
    /// Those after the first `tree_count` are kept for their memory.
    trees: Vec<Tree>,
    tree_count: usize,
    /// The joints of trees, sorted, each with its place among `joints`.
    tree_joints: Vec<(Slot, usize)>,
    node_of_row: Vec<usize>,
    schedule: Schedule,
}

impl BatchSolver {
    pub fn new(most: Lanes) -> Self {
        Self {
            kernel: kernel::select(most),
            loaded: Loaded::default(),
            bounces: Bounces::default(),
        }
    }

    pub fn lanes(&self) -> usize {
        self.kernel.lanes()
    }

    /// With `workers`, each pass is shared among them.
    pub fn solve(
        &mut self,
        step: &Step,
        batch: &Batch,
        mut members: Members,
        workers: Option<&Workers>,
    ) {
        let (timing, lanes) = (Timing::new(step.settings, step.dt, batch.level), self.lanes());
        let threads = workers.map_or(1, |_| threads_for(batch, step.settings));
        let (alone, loaded) = (Workers::new(1), &mut self.loaded);
        let workers = workers.unwrap_or(&alone);
        loaded.list_bodies(step, &members);
        loaded.load_bodies(step, workers, timing.h);
        loaded.load_contacts(step, &mut members, lanes, &mut self.bounces);
        loaded.load_joints(step, members.joints, lanes);
        loaded.load_trees(step);
        loaded.load_legs(step, timing.h);
        loaded.plan(timing.substeps, lanes, threads);
        let job = Job {
            tables: Tables { rows: cells(&mut loaded.rows), stride: loaded.stride },
            contacts: Disjoint::new(members.contacts),
            balls: cells(&mut loaded.balls),
            lane_joints: Disjoint::new(&mut loaded.lane_joints),
            joints: Disjoint::new(&mut loaded.joints),
            trees: Disjoint::new(&mut loaded.trees),
            legs: loaded.legs.as_mut_slice().into(),
            colours: &loaded.colours,
            timing,
        };
        self.bounces.begin(job.tables);
        self.kernel.run(&job, &loaded.schedule, workers, threads);
        loaded.unload_joints(members.joints);
        let mut rows = std::mem::take(&mut loaded.rows);
        let (store, tables) =
            (step.store, Tables { rows: cells(&mut rows), stride: loaded.stride });
        let (contacts, joints) = (&*members.contacts, &*members.joints);
        let solved = bounces::Solved { store, contacts, joints, loaded, tables, timing: &timing };
        self.bounces.apply(&solved, &step.tiers.islands);
        self.bounces.report(members.contacts);
        for (row, result) in members.results.iter_mut().enumerate() {
            *result = Solved::read(&rows, loaded.stride, row);
        }
        loaded.rows = rows;
    }
}

impl Loaded {
    /// Lists the passes of a step.
    fn plan(&mut self, substeps: u32, lanes: usize, threads: usize) {
        let Colours { contacts, balls, lane_joints, joints } = &self.colours;
        let has_joints = self.joint_slots.iter().any(|slots| !slots.is_empty());
        let (schedule, blocks) = (&mut self.schedule, 0..self.stride / lanes);
        let kinds = |op| {
            [
                (joints, Pass::Joints(op)),
                (lane_joints, Pass::JointLanes(op)),
                (balls, Pass::Balls(op)),
            ]
        };
        let at_once = |schedule: &mut Schedule, op| {
            for (kind, pass) in kinds(op) {
                schedule.stage(pass, 0..kind.bundle_count());
            }
        };
        let (trees, legs) = (0..self.tree_count, 0..self.legs.len().min(1));
        let on_joints = |schedule: &mut Schedule, op| {
            for (kind, pass) in kinds(op) {
                kind.stages.iter().for_each(|bundles| schedule.stage(pass, bundles.clone()));
            }
            if !matches!(op, Op::WarmStart) {
                schedule.stage(Pass::Trees(op), trees.clone());
            }
            schedule.stage(Pass::Legs(op), legs.clone());
        };
        let by_colour = |schedule: &mut Schedule, op| {
            contacts.stages.iter().for_each(|it| schedule.stage(Pass::Contacts(op), it.clone()));
        };
        // A contact's levers are fixed for the step. So the sum of what contacts have done to a body is
        // their warm start in the next substep, and they need not be visited for that.
        let on_contacts = |schedule: &mut Schedule, op, has_next| {
            let blocks = if has_next { blocks.clone() } else { 0..0 };
            schedule.stage(Pass::Add([Table::Borne, Table::Velocity], -1.0), blocks.clone());
            by_colour(schedule, op);
            schedule.stage(Pass::Add([Table::Borne, Table::Velocity], 1.0), blocks);
        };
        schedule.reset(if threads == 1 { usize::MAX } else { TASK_SIZE / lanes });
        schedule.stage(Pass::Stiffen, trees.clone());
        at_once(schedule, Op::Prepare);
        by_colour(schedule, Op::Prepare);
        schedule.stage(Pass::Trees(Op::Prepare), trees.clone());
        for substep in 1..=substeps {
            schedule.stage(Pass::Accelerate, blocks.clone());
            on_joints(schedule, Op::WarmStart);
            schedule.stage(Pass::Add([Table::Velocity, Table::Borne], 1.0), blocks.clone());
            // Contacts come last, so that they have the last word.
            on_joints(schedule, Op::Push);
            on_contacts(schedule, Op::Push, substep < substeps);
            schedule.stage(Pass::Integrate, blocks.clone());
            if has_joints {
                schedule.stage(Pass::TurnInertia, blocks.clone());
                schedule.stage(Pass::Stiffen, trees.clone());
            }
            let relax = Op::Relax { is_last: substep == substeps };
            on_joints(schedule, relax);
            on_contacts(schedule, relax, substep < substeps);
        }
        at_once(schedule, Op::Finish);
        schedule.stage(Pass::Contacts(Op::Finish), 0..contacts.bundle_count());
    }

    fn list_bodies(&mut self, &Step { store, tiers, .. }: &Step, members: &Members) {
        self.bodies.clear();
        if tiers.has_kinematic {
            let touched = members.contacts.iter().map(|it| it.pair.slots[1]);
            let met = touched.chain(members.joints.iter().flat_map(|it| store.joints[it.0].slots));
            self.bodies
                .extend(met.filter(|&it| store.broad[it].active && !store.broad[it].dynamic));
            self.bodies.sort_unstable();
            self.bodies.dedup();
        }
        self.bodies.extend_from_slice(members.bodies);
        self.own = members.bodies.len();
        self.bodies.rotate_right(self.own);
    }

    fn load_bodies(&mut self, &Step { store, settings, .. }: &Step, workers: &Workers, h: f32) {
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

    #[inline]
    fn row_of(&self, step: &Step, slot: Slot) -> u32 {
        let proxy = &step.store.broad[slot];
        match (proxy.active, proxy.dynamic) {
            (true, true) => step.tiers.places[proxy.row as usize],
            (true, false) => {
                (self.own + self.bodies[self.own..].partition_point(|&it| it < slot)) as u32
            }
            (false, _) => self.bodies.len() as u32,
        }
    }

    /// An uncoloured link between two bodies.
    #[inline]
    fn link(&self, step: &Step, [a, b]: [Slot; 2], item: usize) -> Link {
        let rows = [self.row_of(step, a), self.row_of(step, b)];
        let moves = [step.store.broad[a].dynamic, step.store.broad[b].dynamic];
        Link { item: item as u32, rows, moves, colour: OVERFLOW, class: 0 }
    }

    #[inline(never)]
    fn load_contacts(
        &mut self,
        step: &Step,
        Members { contacts, depths, .. }: &mut Members,
        lanes: usize,
        bounces: &mut Bounces,
    ) {
        bounces.clear();
        depths.fill(0.0);
        self.colours.contacts.links.clear();
        for (index, contact) in contacts.iter().enumerate() {
            let link = self.link(step, contact.pair.slots, index);
            if !link.moves[1] {
                let depth = &mut depths[link.rows[0] as usize];
                *depth = contact.points().iter().fold(*depth, |most, p| max(most, -p.separation));
            }
            if contact.restitution > 0.0 {
                bounces.note(index, contact);
            }
            let (colour, class) = (contact.colour, class_of(contact));
            self.colours.contacts.links.push(Link { colour, class, ..link });
        }
        self.colours
            .contacts
            .arrange(self.stride, lanes, |link| contacts[link.item as usize].colour = link.colour);
    }

    /// Joints seldom come and go, so they are coloured afresh and have no colour to remember.
    #[inline(never)]
    fn load_joints(&mut self, step: &Step, joints: &[(Slot, JointState)], lanes: usize) {
        self.balls.clear();
        self.lane_joints.clear();
        self.joints.clear();
        self.joint_slots.iter_mut().for_each(Vec::clear);
        self.colours.of_joints_mut().into_iter().for_each(|kind| kind.links.clear());
        self.tree_joints.clear();
        let &Step { store, tiers, .. } = step;
        for &(slot, _) in joints {
            let joint = &store.joints[slot];
            let mut link = self.link(step, joint.slots, 0);
            let bodies = joint.slots.map(|slot| &store.bodies[slot]);
            let (anchors, is_in_tree) =
                (Anchors::new(joint, bodies), tiers.trees.holds_joint(store, joint));
            let kind = if joint.is_ball && !is_in_tree {
                self.balls.push(Ball { anchors, force: joint.state.force });
                0
            } else if !is_in_tree && LaneJoint::suits(joint, &anchors, bodies) {
                let is_short = tiers.trees.is_short(store, joint);
                let (pattern, rows, state) = (joint.pattern, joint.rows.clone(), joint.state);
                self.lane_joints.push(LaneJoint { pattern, rows, anchors, is_short, state });
                link.class = u32::from_le_bytes([
                    joint.pattern.locked,
                    joint.pattern.loose,
                    is_short.into(),
                    0,
                ]);
                1
            } else {
                self.tree_joints.extend(is_in_tree.then_some((slot, self.joints.len())));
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

    fn load_trees(&mut self, &Step { store, tiers, .. }: &Step) {
        self.tree_count = 0;
        if self.tree_joints.is_empty() {
            return;
        }
        self.tree_joints.compact_sort();
        self.node_of_row.resize(self.stride, 0);
        let tables = Tables { rows: cells(&mut self.rows), stride: self.stride };
        let rows = self.bodies[..self.own].iter().map(|&slot| store.broad[slot].row);
        for order in rows.map(|row| tiers.trees.starting_at(row)).filter(|it| !it.is_empty()) {
            self.tree_count += 1;
            self.trees.resize_with(self.trees.len().max(self.tree_count), Tree::default);
            let tree = &mut self.trees[self.tree_count - 1];
            tree.clear();
            for slot in order.iter().map(|&[.., awake]| store.joints.awake[awake as usize]) {
                let (_, place) =
                    self.tree_joints[self.tree_joints.partition_point(|it| it.0 < slot)];
                tree.add(place, &self.joints[place], tables, &mut self.node_of_row);
            }
        }
    }

    fn load_legs(&mut self, &Step { store, tiers, settings, .. }: &Step, h: f32) {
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
                other.dynamic
                    && other.active
                    && tiers.islands[own.row as usize] == tiers.islands[other.row as usize]
            });
            let support = ground.map(|ground| Support {
                row: tiers.places[store.broad[ground].row as usize],
                arm: (body.centre() - store.bodies[ground].centre()).as_vec3(),
                mass: min(body.traits.mass.mass, store.bodies[ground].traits.mass.mass),
            });
            self.legs.push(Legs::new(row, stride, support, settings.gravity.length(), h));
        }
    }

    /// Leaves the joints in the order of [`Colours::of_joints`].
    fn unload_joints(&self, joints: &mut [(Slot, JointState)]) {
        let balls =
            self.balls.iter().map(|it| JointState { force: it.force, ..JointState::default() });
        let others =
            self.lane_joints.iter().map(|it| it.state).chain(self.joints.iter().map(|it| it.state));
        let solved = self.joint_slots.iter().flatten().copied().zip(balls.chain(others));
        joints.iter_mut().zip(solved).for_each(|(place, joint)| *place = joint);
    }
}
