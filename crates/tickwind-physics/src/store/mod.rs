//! The state of a world, and the only ways to change it.
//!
//! Every write passes through a method here, which tells the journal, the hash and the broad phase.
//! Contacts between awake bodies are one dense list that a step replaces whole. A sleeping island
//! takes its contacts out of that list, so nothing that runs on each tick ever sees it.

mod awake;
mod copy;
mod directory;
mod hash;
mod islands;
mod joints;
mod journal;
mod overlaps;

pub(crate) use awake::AwakeIsland;
pub(crate) use copy::StoreCopy;
pub(crate) use islands::{Groups, SleepingIsland};

use crate::body::{Body, Motion, Traits};
use crate::broad::Broad;
use crate::character::Stride;
use crate::contact::Contact;
use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::{BodyId, Event};
use awake::AwakeCache;
use directory::Directory;
use hash::Hashes;
pub(crate) use joints::Joints;
use journal::{Journal, Undo};
use std::collections::BTreeSet;
use std::sync::{Arc, Weak};
use tickwind_math::Vec3;

const RECENT_TRAITS: usize = 256;

/// Where a body is stored. Slots differ between worlds, so no result may depend on one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

impl Slot {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Makes room for `len` items. It adds a quarter where a `Vec` would double, since these are the
/// largest lists of a large world.
pub(crate) fn grow_gently<T>(list: &mut Vec<T>, len: usize) {
    if len > list.capacity() {
        list.reserve_exact(len + len / 4 + 16 - list.len());
    }
}

/// The bodies, by slot.
#[derive(Default)]
pub(crate) struct Bodies(Vec<Option<Body>>);

impl Bodies {
    pub fn slots(&self) -> &[Option<Body>] {
        &self.0
    }
}

impl std::ops::Index<Slot> for Bodies {
    type Output = Body;

    #[inline]
    fn index(&self, slot: Slot) -> &Body {
        self.0[slot.index()].as_ref().expect("nothing refers to a vacant slot")
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub bodies: Bodies,
    pub joints: Joints,
    pub broad: Broad,
    /// The characters' moves since the last step. They are outside the hash and the journal.
    pub strides: Vec<Stride>,
    directory: Directory,
    vacant: Vec<Slot>,
    /// Each sleeping island is kept under the slot of one of its bodies.
    islands: Vec<Option<Arc<SleepingIsland>>>,
    contacts: Vec<Contact>,
    contacts_unsorted: bool,
    /// Each overlap twice: a body, the other, and whether the first is the sensor.
    overlaps: BTreeSet<(BodyId, BodyId, bool)>,
    /// While a copy is under way, the overlaps that have begun or ended since it began.
    overlaps_since_copy: Option<BTreeSet<[BodyId; 2]>>,
    sensors: usize,
    /// Events that edits have caused since the last step.
    pending: Vec<Event>,
    /// Above every id that has been used.
    next_id: u64,
    journal: Journal,
    /// Scratch space for a rewind.
    rewound: Vec<Slot>,
    hashes: Hashes,
    awake: AwakeCache,
    /// Traits that bodies were lately given, by the remainder of their digest.
    recent_traits: Vec<Weak<Traits>>,
}

impl Store {
    pub fn slot(&self, id: BodyId) -> Result<Slot> {
        let held = |slot: Slot| Some(self.bodies.0.get(slot.index())?.as_ref()?.id);
        self.directory.find(id, |slot| held(slot) == Some(id)).ok_or(Error::UnknownBody(id))
    }

    /// In id order.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.directory.slots.values().copied()
    }

    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    pub fn reserve_ids_below(&mut self, next: u64) {
        if next > self.next_id {
            self.journal.record(|| Undo::NextId(self.next_id));
            self.next_id = next;
        }
    }

    pub fn insert(&mut self, body: Body) -> Slot {
        let slot = self.vacant.last().copied().unwrap_or(Slot(self.bodies.0.len() as u32));
        self.reserve_ids_below(body.id.0.saturating_add(1));
        self.set_body(slot, Some(body));
        slot
    }

    /// Fills, replaces or empties a slot. No island may still refer to the old body, nor any contact
    /// unless the new one has the same id and kind.
    pub fn set_body(&mut self, slot: Slot, mut body: Option<Body>) {
        body.iter_mut().for_each(|body| self.share_traits(&mut body.traits));
        let old = self.place_body(slot, body);
        self.journal.record(|| Undo::Body(slot, old));
    }

    pub fn edit_motion(&mut self, slot: Slot, edit: impl FnOnce(&mut Motion)) {
        edit(self.motion_mut(slot));
        self.broad.sync(slot, Some(&self.bodies[slot]));
    }

    /// The quick form of [`Self::edit_motion`], for a body that stays active.
    #[inline]
    pub fn advance(&mut self, slot: Slot, motion: &Motion, bounds: &Aabb) {
        self.broad.moved(slot, &self.bodies[slot], &motion.pose, bounds);
        *self.motion_mut(slot) = *motion;
    }

    /// The same, for a change to a dynamic body's velocity alone.
    pub fn set_active_velocity(&mut self, slot: Slot, velocity: Vec3) {
        self.motion_mut(slot).velocity = velocity;
    }

    /// The contacts of awake bodies. They are sorted during a step.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// For changes that keep the contacts in order.
    pub fn contacts_mut(&mut self) -> (&mut Vec<Contact>, &Broad) {
        self.journal.keep_contacts(|copy| copy.extend_from_slice(&self.contacts));
        self.contacts_changed();
        (&mut self.contacts, &self.broad)
    }

    pub fn add_contacts(&mut self, contacts: &[Contact]) {
        self.contacts_mut().0.extend_from_slice(contacts);
        self.contacts_unsorted |= !contacts.is_empty();
    }

    /// The sort is stable, since the order of a pair's own contacts is part of the state.
    pub fn sort_contacts(&mut self) {
        let in_order = |contacts: &[Contact]| contacts.is_sorted_by_key(|contact| contact.pair.ids);
        if std::mem::take(&mut self.contacts_unsorted) && !in_order(&self.contacts) {
            self.contacts.sort_by_key(|contact| contact.pair.ids);
            self.awake.forget();
        }
    }

    /// Takes the sorted list in `new`, and leaves there a spent one to reuse. The old list moves
    /// into the journal, so a step's contacts are recorded without a copy.
    pub fn replace_contacts(&mut self, new: &mut Vec<Contact>) {
        std::mem::swap(&mut self.contacts, new);
        self.journal.keep_contacts(|kept| std::mem::swap(kept, new));
        self.contacts_changed();
    }

    /// Has the ids of the active bodies found quickly, however many there are.
    pub fn expect_lookups(&mut self) {
        self.directory.expect(self.broad.active.len());
    }

    /// Lets go of the room that a far larger number of awake bodies needed.
    pub fn shrink(&mut self) {
        self.contacts.shrink_to_fit();
        self.broad.shrink();
        self.journal.shrink();
        self.awake = AwakeCache::default();
    }

    /// Like bodies share one copy of their traits, which saves memory and stays in the cache.
    fn share_traits(&mut self, traits: &mut Arc<Traits>) {
        self.recent_traits.resize_with(RECENT_TRAITS, Weak::new);
        let recent = &mut self.recent_traits[traits.digest as usize % RECENT_TRAITS];
        match recent.upgrade().filter(|recent| recent.digest == traits.digest) {
            Some(same) => *traits = same,
            None => *recent = Arc::downgrade(traits),
        }
    }

    #[inline]
    fn motion_mut(&mut self, slot: Slot) -> &mut Motion {
        let body = self.bodies.0[slot.index()].as_mut().expect("nothing refers to a vacant slot");
        self.journal.keep_motion(slot, &body.motion);
        self.hashes.bodies.changed(slot);
        &mut body.motion
    }

    fn place_body(&mut self, slot: Slot, body: Option<Body>) -> Option<Body> {
        if slot.index() == self.bodies.0.len() {
            grow_gently(&mut self.bodies.0, slot.index() + 1);
            self.bodies.0.push(None);
            self.islands.push(None);
            self.vacant.push(slot);
        }
        let old = std::mem::replace(&mut self.bodies.0[slot.index()], body);
        let new = self.bodies.0[slot.index()].as_ref();
        if let Some(old) = &old {
            self.directory.slots.remove(&old.id);
        } else if let Some(index) = self.vacant.iter().rposition(|&vacant| vacant == slot) {
            self.vacant.remove(index);
        }
        if let Some(new) = new {
            self.directory.slots.insert(new.id, slot);
        } else {
            self.vacant.push(slot);
        }
        self.sensors += usize::from(new.is_some_and(|body| body.def().sensor));
        self.sensors -= usize::from(old.as_ref().is_some_and(|body| body.def().sensor));
        self.broad.sync(slot, new);
        self.broad.forget_pairs(slot);
        self.awake.forget();
        if self.joints.of_body(slot).next().is_some() {
            self.forget_awake_joints();
        }
        self.hashes.bodies.changed(slot);
        old
    }
}
