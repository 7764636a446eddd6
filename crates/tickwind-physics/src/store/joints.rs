//! Where joints are kept. They stay in place while their bodies sleep; a step sees only a list of
//! the awake ones.

use super::journal::Undo;
use super::{Slot, Store};
use crate::error::{Error, Result};
use crate::joint::{Joint, JointId, JointState};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Joints {
    all: Vec<Option<Joint>>,
    slots: BTreeMap<JointId, Slot>,
    vacant: Vec<Slot>,
    /// By a body's slot, as far as any has had a joint: the other body and the slot of each, in order.
    ends: Vec<Vec<(Slot, Slot)>>,
    /// During a step, the joints that have an awake dynamic body, in id order.
    pub awake: Vec<Slot>,
    changed: bool,
    /// Grows with each change to that list, to a joint's definition or to a jointed body's.
    pub revision: u64,
}

impl std::ops::Index<Slot> for Joints {
    type Output = Joint;

    #[inline]
    fn index(&self, slot: Slot) -> &Joint {
        self.get(slot).expect("nothing refers to a vacant slot")
    }
}

impl Joints {
    pub fn get(&self, slot: Slot) -> Option<&Joint> {
        self.all[slot.index()].as_ref()
    }

    /// How many slots there are, vacant ones included.
    pub fn slot_count(&self) -> usize {
        self.all.len()
    }

    pub fn slot(&self, id: JointId) -> Result<Slot> {
        self.slots.get(&id).copied().ok_or(Error::UnknownJoint(id))
    }

    /// In id order.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.slots.values().copied()
    }

    /// A body's joints, each after the body at its other end, in no useful order.
    pub fn of_body(&self, body: Slot) -> impl Iterator<Item = (Slot, Slot)> {
        self.ends_of(body).iter().copied()
    }

    #[inline]
    fn ends_of(&self, body: Slot) -> &[(Slot, Slot)] {
        self.ends.get(body.index()).map_or(&[], Vec::as_slice)
    }

    /// Lists a joint with both of its bodies, or takes it off their lists if it is there.
    fn toggle_ends(&mut self, [a, b]: [Slot; 2], joint: Slot) {
        self.ends.resize_with(self.ends.len().max(a.max(b).index() + 1), Vec::new);
        for (body, end) in [(a, (b, joint)), (b, (a, joint))] {
            let ends = &mut self.ends[body.index()];
            match ends.binary_search(&end) {
                Ok(at) => _ = ends.remove(at),
                Err(at) => ends.insert(at, end),
            }
        }
    }

    /// Whether a joint keeps these bodies from colliding.
    #[inline]
    pub fn part(&self, a: Slot, b: Slot) -> bool {
        let ends = self.ends_of(a);
        let from_b = ends[ends.partition_point(|end| end.0 < b)..].iter();
        from_b.take_while(|end| end.0 == b).any(|end| !self[end.1].def.collide)
    }
}

impl Store {
    pub fn insert_joint(&mut self, joint: Joint) {
        let slot = self.joints.vacant.last().copied().unwrap_or(Slot(self.joints.all.len() as u32));
        self.reserve_ids_below(joint.id.0.saturating_add(1));
        self.set_joint(slot, Some(joint));
    }

    pub fn set_joint(&mut self, slot: Slot, joint: Option<Joint>) {
        let old = self.place_joint(slot, joint);
        self.journal.record(|| Undo::Joint(slot, old.map(Box::new)));
    }

    #[inline]
    pub fn set_joint_state(&mut self, slot: Slot, state: &JointState) {
        let old = self.place_joint_state(slot, state);
        self.journal.record(|| Undo::JointState(slot, old));
    }

    /// Lists the awake joints, after waking any sleeper that is joined to an active body. Returns
    /// whether one woke. The active bodies must have been listed.
    pub fn list_awake_joints(&mut self, bodies_changed: bool) -> bool {
        if !(std::mem::take(&mut self.joints.changed) || bodies_changed) {
            return false;
        }
        let (mut awake, mut sleepers) = (std::mem::take(&mut self.joints.awake), Vec::new());
        awake.clear();
        for &body in self.broad.active.iter().filter(|_| !self.joints.slots.is_empty()) {
            for (other, joint) in self.joints.of_body(body) {
                if self.broad[other].dynamic && !self.broad[other].active {
                    sleepers.push(other);
                } else if self.broad[body].dynamic && (!self.broad[other].dynamic || body < other) {
                    awake.push(joint);
                }
            }
        }
        awake.sort_unstable_by_key(|&slot| self.joints[slot].id);
        (self.joints.awake, self.joints.revision) = (awake, self.joints.revision + 1);
        sleepers.iter().for_each(|&slot| self.wake(slot));
        !sleepers.is_empty()
    }

    /// Has the awake list made again, as is needed when a body changes kind.
    pub(super) fn forget_awake_joints(&mut self) {
        self.joints.changed = true;
    }

    #[inline]
    pub(super) fn place_joint_state(&mut self, slot: Slot, state: &JointState) -> JointState {
        self.hashes.joints.changed(slot);
        let joint =
            self.joints.all[slot.index()].as_mut().expect("nothing refers to a vacant slot");
        std::mem::replace(&mut joint.state, *state)
    }

    pub(super) fn place_joint(&mut self, slot: Slot, joint: Option<Joint>) -> Option<Joint> {
        let joints = &mut self.joints;
        if slot.index() == joints.all.len() {
            joints.all.push(None);
            joints.vacant.push(slot);
        }
        let old = std::mem::replace(&mut joints.all[slot.index()], joint);
        let new = joints.all[slot.index()].as_ref();
        self.hashes.joints.changed(slot);
        joints.revision += 1;
        let links = |joint: &Joint| (joint.id, joint.slots, joint.def.collide);
        let new = new.map(links);
        if old.as_ref().map(links) == new {
            return old;
        }
        if let Some(&Joint { id, slots: [a, b], .. }) = old.as_ref() {
            joints.slots.remove(&id);
            joints.toggle_ends([a, b], slot);
            self.broad.forget_pairs(b);
        } else if let Some(index) = joints.vacant.iter().rposition(|&vacant| vacant == slot) {
            joints.vacant.remove(index);
        }
        if let Some((id, [a, b], _)) = new {
            joints.slots.insert(id, slot);
            joints.toggle_ends([a, b], slot);
            self.broad.forget_pairs(b);
        } else {
            joints.vacant.push(slot);
        }
        joints.changed = true;
        self.awake.forget();
        old
    }
}
