//! Extra substeps for the islands that need them.
//!
//! An iterative solver passes a load through a light body slowly, so a heavy thing on a light one
//! wobbles, a slender tower buckles and a welded frame sags. Such an island takes 2 to 32 times the
//! substeps, as does one that spins too fast for a substep to follow. It decides that from its own bodies alone, and the extra work is bounded.
//!
//! Islands of one tier are solved together, in *batches* that are small enough to go through all their
//! substeps while they are in the cache, each on any thread. No bit depends on that.

use super::trees::Survey;
use crate::Settings;
use crate::broad::Broad;
use crate::store::{Groups, Slot, Store};
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// The ratios of an island's heaviest body to its lightest bearing one at which substeps double.
const MASS_RATIOS: [f32; 5] = [8.0, 24.0, 64.0, 192.0, 768.0];
/// The same for a tower's levels, cubed, over its width in metres, which is what buckling follows.
const SLENDERNESS: [f32; 4] = [2.5e3, 7e3, 2e4, 6e4];
/// An island with more bodies than this to a level is a heap, which props itself up.
const TOWER_WIDTH: f32 = 3.0;
/// The same for the number of joints that allow no turning.
const WELDS: [u32; 4] = [2, 3, 5, 8];
/// The same for the radians that a ball turns in a substep, and twice those of anything else.
const TURNS: [f32; 5] = [0.7, 1.4, 2.8, 5.6, 11.2];
/// The highest tier that is spent on a tree's contacts, motors and limits.
const TREE_TIER: usize = 2;
/// The joints of a shallow span, such as a rope bridge, carry this many times the weight on it.
const SPAN_TENSION: f32 = 4.0;
/// No more joints than this are trusted to bear alike.
const MAX_SHARERS: u32 = 4;
/// An island's bodies, times its multiple of substeps, stay within this.
const BUDGET: u32 = 1024;

/// A batch takes no more islands once it has this many bodies and constraints for each lane, which take about 50 kB.
const BATCH_WORK: u32 = 100;

/// What holds two bodies together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    Contact,
    Joint,
    Weld,
    /// A joint such as a ragdoll's, which makes no tower however tall that stands.
    Limb,
}

/// What matters about a body, or about a whole island.
#[derive(Clone, Copy)]
struct Census {
    bodies: u32,
    contacts: u32,
    joints: u32,
    welds: u32,
    /// Of the one body. If it hangs by one joint, how many share its load, as wheels do a chassis.
    sharers: u32,
    /// Of the one body. It is not kept up for an island.
    mass: f32,
    heaviest: f32,
    /// Of those that bear load, times the number that share it.
    lightest_bearing: f32,
    /// How many bear load. Those that share one count as one.
    bearers: f32,
    /// Of those in a tree that have a contact, a motor, a spring or a limit, times the number that share it.
    lightest_in_tree: f32,
    turn: f32,
    thinnest: f32,
    /// Of the lowest and the highest origin.
    heights: [f64; 2],
}

impl Census {
    fn absorb(&mut self, other: &Self) {
        self.bodies += other.bodies;
        self.contacts += other.contacts;
        self.joints += other.joints;
        self.welds += other.welds;
        self.bearers += other.bearers;
        self.heaviest = max(self.heaviest, other.heaviest);
        self.lightest_bearing = min(self.lightest_bearing, other.lightest_bearing);
        self.lightest_in_tree = min(self.lightest_in_tree, other.lightest_in_tree);
        self.turn = max(self.turn, other.turn);
        self.thinnest = min(self.thinnest, other.thinnest);
        self.heights =
            [min(self.heights[0], other.heights[0]), max(self.heights[1], other.heights[1])];
    }

    fn tier(&self) -> u8 {
        let levels = 1.0 + (self.heights[1] - self.heights[0]) as f32 / self.thinnest;
        let levels = min(levels, min(self.bodies as f32, 1.0 + self.bearers));
        let is_tower =
            self.lightest_bearing < f32::MAX && self.bodies as f32 <= TOWER_WIDTH * levels;
        let slenderness = if is_tower { levels * levels * levels / self.thinnest } else { 0.0 };
        let under =
            |lightest: f32| MASS_RATIOS.partition_point(|&step| step <= self.heaviest / lightest);
        let wanted = under(self.lightest_bearing)
            .max(under(self.lightest_in_tree).min(TREE_TIER))
            .max(TURNS.partition_point(|&step| step <= self.turn))
            .max(SLENDERNESS.partition_point(|&step| step <= slenderness))
            .max(WELDS.partition_point(|&step| step <= self.welds));
        (wanted as u32).min((BUDGET / self.bodies).max(1).ilog2()) as u8
    }
}

/// Islands that are solved together.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    /// How many times their substeps are doubled.
    pub level: u8,
    pub bodies: u32,
    pub contacts: u32,
    pub joints: u32,
}

impl Batch {
    fn size(&self) -> u32 {
        self.bodies + self.contacts + self.joints
    }

    /// Its constraints, times its multiple of substeps.
    pub fn work(&self) -> usize {
        (self.contacts as usize + 2 * self.joints as usize) << self.level
    }
}

#[derive(Default)]
pub(super) struct Tiers {
    pub batches: Vec<Batch>,
    /// For each active body: its batch, its place among that batch's bodies, and its island's first row.
    pub of_row: Vec<u32>,
    pub places: Vec<u32>,
    pub islands: Vec<u32>,
    /// Whether any is kinematic.
    pub has_kinematic: bool,
    pub trees: Survey,
    groups: Groups,
    census: Vec<Census>,
    /// For each active body, how many joints it has.
    joint_counts: Vec<u32>,
}

impl Tiers {
    /// Sorts the islands into batches. A kinematic body is an island at tier 0, whose substeps are of `h` seconds.
    #[inline(never)]
    pub fn assign(&mut self, store: &Store, settings: &Settings, h: f32, lanes: usize) {
        self.trees.take(store);
        self.survey(store, -settings.gravity.normalize_or_zero(), h);
        self.islands.clear();
        for row in 0..self.census.len() {
            let (own, group) = (self.census[row], self.groups.find(row as u32));
            if group as usize != row {
                self.census[group as usize].absorb(&own);
            }
            self.islands.push(group);
        }
        let (size, mut open) = (BATCH_WORK * lanes as u32, [None; MASS_RATIOS.len() + 1]);
        self.batches.clear();
        self.of_row.clear();
        self.places.clear();
        for (island, &first) in self.census.iter().zip(&self.islands) {
            // An island is named by its first row, so that row's batch is known before its others ask.
            let number = self.of_row.get(first as usize).copied().unwrap_or_else(|| {
                let (level, next) = (island.tier(), self.batches.len() as u32);
                let open = &mut open[usize::from(level)];
                let is_small = island.bodies + island.contacts + island.joints < size;
                let roomy =
                    open.filter(|&it: &u32| is_small && self.batches[it as usize].size() < size);
                if roomy.is_none() {
                    self.batches.push(Batch { level, ..Batch::default() });
                    *open = if is_small { Some(next) } else { *open };
                }
                let batch = &mut self.batches[roomy.unwrap_or(next) as usize];
                batch.contacts += island.contacts;
                batch.joints += island.joints;
                roomy.unwrap_or(next)
            });
            let batch = &mut self.batches[number as usize];
            self.of_row.push(number);
            self.places.push(batch.bodies);
            batch.bodies += 1;
        }
    }

    /// The batch of a contact or a joint.
    #[inline]
    pub fn of_pair(&self, broad: &Broad, [a, b]: [Slot; 2]) -> usize {
        self.of_row[broad[if broad[a].dynamic { a } else { b }].row as usize] as usize
    }

    fn count_joints(&mut self, store: &Store) {
        self.joint_counts.clear();
        self.joint_counts.resize(self.census.len(), 0);
        let row_of = |slot: Slot| store.broad[slot].dynamic.then(|| store.broad[slot].row as usize);
        let ends = store.joints.awake.iter().map(|&joint| store.joints[joint].slots.map(row_of));
        ends.clone().flatten().flatten().for_each(|row| self.joint_counts[row] += 1);
        for (a, b) in ends.filter_map(|[a, b]| a.zip(b)) {
            for (own, hub) in [(a, b), (b, a)] {
                if self.joint_counts[own] == 1 {
                    self.census[own].sharers = self.joint_counts[hub].min(MAX_SHARERS);
                }
            }
        }
    }

    /// Takes each body's own census, and groups the bodies into islands.
    fn survey(&mut self, store: &Store, up: Vec3, h: f32) {
        let broad = &store.broad;
        self.has_kinematic = false;
        self.census.clear();
        self.census.extend(broad.active.iter().map(|&slot| {
            self.has_kinematic |= !broad[slot].dynamic;
            let body = &store.bodies[slot];
            // A character's weight reaches other bodies through its legs, unless it hangs from them.
            let is_borne = broad[slot].character && store.joints.of_body(slot).next().is_none();
            let is_cornered = broad[slot].character
                && store.stride_of(body.id).is_some_and(|stride| !stride.walls.is_empty());
            let spin = if body.is_dynamic() { body.motion.angular_velocity.length() } else { 0.0 };
            Census {
                bodies: 1,
                contacts: 0,
                joints: 0,
                welds: 0,
                sharers: 1,
                bearers: 0.0,
                mass: body.traits.mass.mass,
                heaviest: if is_borne { 0.0 } else { body.traits.mass.mass },
                lightest_bearing: if is_cornered { body.traits.mass.mass } else { f32::MAX },
                lightest_in_tree: f32::MAX,
                turn: spin * h * if body.traits.lever > 0.0 { 2.0 } else { 1.0 },
                thinnest: 2.0 * body.shape().inner_radius(),
                heights: [body.motion.pose.position.dot(up.as_dvec3()); 2],
            }
        }));
        self.count_joints(store);
        // A plank between two joints must hold up whoever stands on it.
        for stride in &store.strides {
            let ground = stride.ground.and_then(|(id, _)| store.slot(id).ok());
            let is_spanning = |&slot: &Slot| self.joint_counts[broad[slot].row as usize] > 1;
            if let Some(slot) =
                ground.filter(|&it| broad[it].dynamic && broad[it].active).filter(is_spanning)
            {
                let own = &mut self.census[broad[slot].row as usize];
                own.heaviest = max(own.heaviest, SPAN_TENSION * stride.character.mass);
            }
        }
        self.groups.reset(self.census.len());
        // A body bears load if it is under another, or joined to one.
        let contacts = store.contacts().iter().map(|contact| {
            let rise = contact.normal.dot(up);
            (contact.pair.slots, [rise < -0.3, rise > 0.3], Tie::Contact)
        });
        let joints = store.joints.awake.iter().map(|&slot| &store.joints[slot]);
        if !self.trees.order.is_empty() {
            let loose = joints.clone().filter(|joint| joint.is_loose).map(|joint| joint.slots);
            for slot in store.contacts().iter().map(|it| it.pair.slots).chain(loose).flatten() {
                if broad[slot].dynamic && self.trees.holds_body(broad[slot].row) {
                    let own = &mut self.census[broad[slot].row as usize];
                    own.lightest_in_tree = own.mass * own.sharers as f32;
                }
            }
        }
        let joints = joints.map(|joint| {
            let is_iterated = !self.trees.holds_joint(store, joint);
            let tie = match joint.is_weld && is_iterated {
                true => Tie::Weld,
                false if !joint.is_ball && self.trees.is_unanchored(store, joint) => Tie::Limb,
                false => Tie::Joint,
            };
            (joint.slots, [is_iterated; 2], tie)
        });
        contacts.chain(joints).for_each(|([a, b], bears, tie)| {
            let is_joint = tie != Tie::Contact;
            let owner = &mut self.census[broad[if broad[a].dynamic { a } else { b }].row as usize];
            *(if is_joint { &mut owner.joints } else { &mut owner.contacts }) += 1;
            if broad[a].dynamic && broad[b].dynamic {
                let rows = [broad[a].row, broad[b].row];
                self.groups.join(rows[0], rows[1]);
                self.census[rows[0] as usize].welds += u32::from(tie == Tie::Weld);
                for (row, _) in rows.into_iter().zip(bears).filter(|(_, bears)| *bears) {
                    let own = &mut self.census[row as usize];
                    let among = if is_joint { own.sharers } else { 1 };
                    own.lightest_bearing = min(own.lightest_bearing, own.mass * among as f32);
                    if tie != Tie::Limb {
                        own.bearers = max(own.bearers, 1.0 / among as f32);
                    }
                }
            }
        });
    }
}
