//! Copying a running store a slice at a time, so that saving it makes no long pause.
//!
//! While a copy is under way the store notes what changes, and the last step copies only that again.

use super::{SleepingIsland, Slot, Store};
use crate::body::Body;
use crate::contact::Contact;
use crate::joint::Joint;
use crate::{BodyId, Event};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Range};
use std::sync::Arc;

/// The most slices that a copy is cut into.
const MAX_SLICES: usize = 256;
/// The least in a slice: this many bodies, joints and overlaps.
const MIN_SLICE: usize = 256;

type BodySlot = (Slot, Option<Body>, Option<Arc<SleepingIsland>>);

/// The slots that have changed since a copy began.
#[derive(Default)]
pub(super) struct ChangedSlots {
    is_listed: Vec<bool>,
    list: Vec<Slot>,
}

impl ChangedSlots {
    pub fn add(&mut self, slot: Slot) {
        if self.is_listed.len() <= slot.index() {
            self.is_listed.resize(slot.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_listed[slot.index()], true) {
            self.list.push(slot);
        }
    }
}

/// Each list holds one piece for each slice. Where pieces overlap, the later one holds.
#[derive(Default)]
pub(crate) struct StoreCopy {
    slice: usize,
    bodies_left: Range<u32>,
    joints_left: Range<u32>,
    /// The last overlap that was copied. Those after it are left.
    last_overlap: Option<(BodyId, BodyId, bool)>,
    bodies: Vec<Vec<BodySlot>>,
    joints: Vec<Vec<(Slot, Option<Joint>)>>,
    /// Each with whether it exists.
    overlaps: Vec<Vec<([BodyId; 2], bool)>>,
    contacts: Vec<Contact>,
    pending: Vec<Event>,
    next_id: u64,
}

impl Store {
    pub fn begin_copy(&mut self) -> StoreCopy {
        self.hashes.bodies.since_copy = Some(Box::default());
        self.hashes.joints.since_copy = Some(Box::default());
        self.overlaps_since_copy = Some(BTreeSet::new());
        let (bodies, joints) = (self.bodies.0.len(), self.joints.slot_count());
        let most = bodies.max(joints).max(self.overlaps.len());
        StoreCopy {
            slice: most.div_ceil(MAX_SLICES).max(MIN_SLICE),
            bodies_left: 0..bodies as u32,
            joints_left: 0..joints as u32,
            ..StoreCopy::default()
        }
    }

    /// Copies the next slice. True once there is none left.
    pub fn advance_copy(&self, copy: &mut StoreCopy) -> bool {
        let bodies = copy.bodies_left.by_ref().take(copy.slice).map(Slot);
        copy.bodies.push(self.copy_bodies(bodies));
        let joints = copy.joints_left.by_ref().take(copy.slice).map(Slot);
        copy.joints.push(self.copy_joints(joints));

        let start = copy.last_overlap.map_or(Bound::Unbounded, Bound::Excluded);
        let (mut left, mut overlaps) = (self.overlaps.range((start, Bound::Unbounded)), Vec::new());
        for &entry @ (sensor, body, is_first) in left.by_ref().take(copy.slice) {
            overlaps.extend(is_first.then_some(([sensor, body], true)));
            copy.last_overlap = Some(entry);
        }
        copy.overlaps.push(overlaps);
        copy.bodies_left.is_empty() && copy.joints_left.is_empty() && left.next().is_none()
    }

    /// Brings `copy` up to date. It costs the slices that are left, and what has changed.
    pub fn finish_copy(&mut self, copy: &mut StoreCopy) {
        const NOT_BEGUN: &str = "the copy is the last that this world began";
        while !self.advance_copy(copy) {}
        let bodies = self.hashes.bodies.since_copy.take().expect(NOT_BEGUN);
        copy.bodies.push(self.copy_bodies(bodies.list.into_iter()));
        let joints = self.hashes.joints.since_copy.take().expect(NOT_BEGUN);
        copy.joints.push(self.copy_joints(joints.list.into_iter()));
        let overlaps = self.overlaps_since_copy.take().expect(NOT_BEGUN).into_iter();
        let exists = |[sensor, body]: [BodyId; 2]| self.overlaps.contains(&(sensor, body, true));
        copy.overlaps.push(overlaps.map(|pair| (pair, exists(pair))).collect());
        (copy.contacts, copy.pending) = (self.contacts.clone(), self.pending.clone());
        copy.next_id = self.next_id;
    }

    fn copy_bodies(&self, slots: impl Iterator<Item = Slot>) -> Vec<BodySlot> {
        let copy = |slot: Slot| {
            (slot, self.bodies.0[slot.index()].clone(), self.islands[slot.index()].clone())
        };
        slots.map(copy).collect()
    }

    fn copy_joints(&self, slots: impl Iterator<Item = Slot>) -> Vec<(Slot, Option<Joint>)> {
        slots.map(|slot| (slot, self.joints.get(slot).cloned())).collect()
    }
}

impl StoreCopy {
    /// A store equal to the one that was copied, as it was when the copy finished.
    pub fn into_store(self) -> Store {
        let mut store = Store { pending: self.pending, next_id: self.next_id, ..Store::default() };
        let bodies = self.bodies.into_iter().flatten();
        for (slot, (body, island)) in latest(bodies.map(|(slot, body, it)| (slot, (body, it)))) {
            store.place_body(slot, body);
            store.place_island(slot, island);
        }
        for (slot, joint) in latest(self.joints.into_iter().flatten()) {
            store.place_joint(slot, joint);
        }
        let overlaps = latest(self.overlaps.into_iter().flatten()).into_iter();
        overlaps.filter(|overlap| overlap.1).for_each(|(pair, _)| store.flip_overlap(pair));
        store.add_contacts(&self.contacts);
        store
    }
}

/// The last value of each key.
fn latest<K: Ord, V>(entries: impl Iterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(entries);
    map
}
