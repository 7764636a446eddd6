//! Finds the trees of joints that would stretch or bend if their joints were solved one at a time.

use crate::joint::Joint;
use crate::store::{Groups, Store};
use tickwind_math::portable::{max, min};

/// A body between two joints is weak if another in its tree is this many times as heavy.
const MASS_RATIO: f32 = 16.0;
/// The same for inertia, if both those joints pass on torque.
const INERTIA_RATIO: f32 = 64.0;
/// A tree with this many joints that allow no turning is a beam.
const WELDS: u32 = 2;

/// The most bodies in a short tree.
const SHORT: u32 = 20;

/// What matters about one body, and then about all that is joined to it.
#[derive(Clone, Copy)]
struct Census {
    /// Its joints that lock any axis, and those that lock an angle.
    joints: [u32; 2],
    /// Its joints to dynamic bodies that are yet to be ordered, and the xor of their numbers.
    left: (u32, u32),
    welds: u32,
    bodies: u32,
    /// Joints to what is not dynamic. A loop counts as two, since two of those make one.
    anchors: u32,
    /// Of mass and of inertia.
    greatest: [f32; 2],
    weakest: [f32; 2],
}

#[derive(Default)]
pub(crate) struct Survey {
    /// The joints of those trees, in the order of elimination. Each is given as its tree's first
    /// row, its turn, and its place among the awake joints.
    pub order: Vec<[u32; 3]>,
    /// For each active body, whether it is in one. It is empty if there are no joints.
    members: Vec<bool>,
    /// For each in a short tree, whether that hangs from something that is not dynamic.
    short: Vec<Option<bool>>,
    /// The joints' revision when it was taken.
    revision: Option<u64>,
    census: Vec<Census>,
    groups: Groups,
}

impl Survey {
    pub fn holds_body(&self, row: u32) -> bool {
        self.members.get(row as usize) == Some(&true)
    }

    pub fn holds_joint(&self, store: &Store, joint: &Joint) -> bool {
        !self.order.is_empty() && joint.locks[0] && self.holds_body(ends(store, joint).0)
    }

    /// Whether it locks an axis, among few bodies whose joints make no loop.
    pub fn is_short(&self, store: &Store, joint: &Joint) -> bool {
        joint.locks[0] && self.short[ends(store, joint).0 as usize].is_some()
    }

    /// Whether it is in a short tree that hangs from nothing, and so falls rather than stands.
    pub fn is_unanchored(&self, store: &Store, joint: &Joint) -> bool {
        joint.locks[0] && self.short[ends(store, joint).0 as usize] == Some(false)
    }

    /// The part of [`order`](Self::order) for the tree whose first row this is, if any.
    pub fn starting_at(&self, row: u32) -> &[[u32; 3]] {
        let rest = &self.order[self.order.partition_point(|it| it[0] < row)..];
        &rest[..rest.iter().take_while(|it| it[0] == row).count()]
    }

    pub fn take(&mut self, store: &Store) {
        if self.revision.replace(store.joints.revision) == Some(store.joints.revision) {
            return;
        }
        self.order.clear();
        self.members.clear();
        self.short.clear();
        if store.joints.awake.is_empty() {
            return;
        }
        self.count(store);
        let rows = 0..self.census.len() as u32;
        self.members.extend(rows.clone().map(|row| {
            let all = &self.census[self.groups.find(row) as usize];
            let is_uneven = |i: usize, ratio: f32| all.greatest[i] / ratio >= all.weakest[i];
            all.anchors < 2
                && (all.welds >= WELDS || is_uneven(0, MASS_RATIO) || is_uneven(1, INERTIA_RATIO))
        }));
        self.short.extend(rows.clone().map(|row| {
            let all = &self.census[self.groups.find(row) as usize];
            (all.anchors < 2 && all.bodies <= SHORT).then_some(all.anchors > 0)
        }));
        if !self.members.contains(&true) {
            return;
        }
        for (number, (row, other)) in locking(store).map(|(number, it)| (number, ends(store, it))) {
            if other.is_none() && self.members[row as usize] {
                self.order.push([self.groups.find(row), 0, number]);
            }
        }
        for mut row in rows.filter(|&row| self.members[row as usize]) {
            while let (1, number) = self.census[row as usize].left {
                self.order.push([self.groups.find(row), self.order.len() as u32 + 1, number]);
                let (a, b) = ends(store, &store.joints[store.joints.awake[number as usize]]);
                let both = [a, b.unwrap_or(a)];
                for end in both {
                    let (count, numbers) = &mut self.census[end as usize].left;
                    (*count, *numbers) = (*count - 1, *numbers ^ number);
                }
                row = both[usize::from(a == row)];
            }
        }
        self.order.sort_unstable();
    }

    /// Leaves each group's census with its first row.
    fn count(&mut self, store: &Store) {
        let active = &store.broad.active;
        let (joints, left, welds, anchors, greatest) = Default::default();
        self.census.clear();
        self.census.resize(
            active.len(),
            Census { joints, left, welds, bodies: 1, anchors, greatest, weakest: [f32::MAX; 2] },
        );
        self.groups.reset(active.len());
        for (number, joint) in locking(store) {
            let (a, b) = ends(store, joint);
            let is_loop = b.is_some_and(|b| self.groups.find(a) == self.groups.find(b));
            self.census[a as usize].welds += u32::from(joint.is_weld);
            self.census[a as usize].anchors += u32::from(b.is_none()) + 2 * u32::from(is_loop);
            self.groups.join(a, b.unwrap_or(a));
            for row in [a].into_iter().chain(b) {
                let own = &mut self.census[row as usize];
                (0..2).for_each(|i| own.joints[i] += u32::from(joint.locks[i]));
                if b.is_some() {
                    own.left = (own.left.0 + 1, own.left.1 ^ number);
                }
            }
        }
        for (row, &slot) in (0..).zip(active) {
            let own = self.census[row as usize];
            if own.joints[0] == 0 {
                continue;
            }
            let (body, group) = (&store.bodies[slot], self.groups.find(row));
            let (mass, all) = (&body.traits.mass, &mut self.census[group as usize]);
            if group != row {
                (all.welds, all.anchors) = (all.welds + own.welds, all.anchors + own.anchors);
                all.bodies += 1;
            }
            // An axis that is locked to the world closes a loop through it.
            all.anchors += 2 * u32::from(body.def().lock_translation.any());
            // A character steps up in one move, and a stiff joint would make its load jerk it off the ground.
            all.bodies += SHORT * u32::from(body.is_character());
            let inertia = mass.inertia.x_axis.x + mass.inertia.y_axis.y + mass.inertia.z_axis.z;
            for (i, size) in [mass.mass, inertia].into_iter().enumerate() {
                all.greatest[i] = max(all.greatest[i], size);
                all.weakest[i] =
                    min(all.weakest[i], if own.joints[i] > 1 { size } else { f32::MAX });
            }
        }
    }
}

/// The awake joints that lock any axis, each after its place among the awake ones.
fn locking(store: &Store) -> impl Iterator<Item = (u32, &Joint)> {
    (0..).zip(store.joints.awake.iter().map(|&slot| &store.joints[slot])).filter(|it| it.1.locks[0])
}

/// The rows of an awake joint's one or two dynamic bodies.
fn ends(store: &Store, joint: &Joint) -> (u32, Option<u32>) {
    let [a, b] = joint.slots.map(|slot| &store.broad[slot]);
    (if a.dynamic { a.row } else { b.row }, (a.dynamic && b.dynamic).then_some(b.row))
}
