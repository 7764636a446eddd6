//! The state hash: a wrapping sum with a term for each record, kept up as records change.

use super::copy::ChangedSlots;
use super::{Slot, Store};
use crate::contact::Contact;
use crate::{BodyId, Event};
use tickwind_math::Digest;

#[derive(Default)]
pub(super) struct Hashes {
    /// A body's term includes the contacts of the island that is kept in its slot.
    pub bodies: Terms,
    pub joints: Terms,
    /// `None` when out of date.
    pub contacts: Option<u64>,
    pub overlaps: u64,
}

/// A term for each slot. Nothing is tracked until the sum is first asked for.
#[derive(Default)]
pub(super) struct Terms {
    tracking: bool,
    /// `None` when out of date.
    terms: Vec<Option<u64>>,
    stale: Vec<Slot>,
    /// Of the terms that are up to date.
    sum: u64,
    /// Every change is reported here, so a copy of the store that is under way listens here too.
    pub since_copy: Option<Box<ChangedSlots>>,
}

impl Terms {
    #[inline]
    pub fn changed(&mut self, slot: Slot) {
        if let Some(changed) = &mut self.since_copy {
            changed.add(slot);
        }
        self.invalidate(slot);
    }

    #[inline]
    fn invalidate(&mut self, slot: Slot) {
        if !self.tracking {
            return;
        }
        if self.terms.len() <= slot.index() {
            self.terms.resize(slot.index() + 1, Some(0));
        }
        if let Some(term) = self.terms[slot.index()].take() {
            self.sum = self.sum.wrapping_sub(term);
            self.stale.push(slot);
        }
    }

    fn sum(&mut self, all: impl Iterator<Item = Slot>, term: impl Fn(Slot) -> u64) -> u64 {
        if !std::mem::replace(&mut self.tracking, true) {
            all.for_each(|slot| self.invalidate(slot));
        }
        for slot in self.stale.drain(..) {
            self.sum = self.sum.wrapping_add(*self.terms[slot.index()].insert(term(slot)));
        }
        self.sum
    }
}

impl Store {
    pub fn hash(&mut self) -> u64 {
        let mut hashes = std::mem::take(&mut self.hashes);
        let total = sum([
            hashes.bodies.sum(self.slots(), |slot| self.body_term(slot)),
            hashes.joints.sum(self.joints.slots(), |slot| self.joint_term(slot)),
            *hashes.contacts.get_or_insert_with(|| contacts_term(&self.contacts)),
            hashes.overlaps,
            events_term(&self.pending),
        ]);
        self.hashes = hashes;
        total
    }

    /// The same value from nothing, to check the bookkeeping against.
    pub fn hash_afresh(&self) -> u64 {
        sum([
            sum(self.slots().map(|slot| self.body_term(slot))),
            sum(self.joints.slots().map(|slot| self.joint_term(slot))),
            contacts_term(&self.contacts),
            sum(self.all_overlaps().map(overlap_term)),
            events_term(&self.pending),
        ])
    }

    fn body_term(&self, slot: Slot) -> u64 {
        let Some(body) = &self.bodies.0[slot.index()] else { return 0 };
        let mut digest = Digest::new(body.id.0);
        body.motion.encode(digest.word(body.traits.digest));
        let island = self.islands[slot.index()].as_ref();
        digest.finish().wrapping_add(island.map_or(0, |island| contacts_term(&island.contacts)))
    }

    fn joint_term(&self, slot: Slot) -> u64 {
        let Some(joint) = self.joints.get(slot) else { return 0 };
        let mut digest = Digest::new(joint.digest);
        joint.state.encode(&mut digest);
        digest.finish()
    }
}

pub(super) fn overlap_term([sensor, body]: [BodyId; 2]) -> u64 {
    Digest::new(sensor.0).word(body.0).finish()
}

fn contacts_term(contacts: &[Contact]) -> u64 {
    sum(contacts.iter().map(|contact| {
        let mut digest = Digest::default();
        contact.encode(&mut digest);
        digest.finish()
    }))
}

fn events_term(events: &[Event]) -> u64 {
    sum(events.iter().map(|event| {
        let mut digest = Digest::new(1);
        event.encode(&mut digest);
        digest.finish()
    }))
}

fn sum(terms: impl IntoIterator<Item = u64>) -> u64 {
    terms.into_iter().fold(0, u64::wrapping_add)
}
