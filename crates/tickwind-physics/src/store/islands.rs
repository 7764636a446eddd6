//! Islands: dynamic bodies that are linked by contacts and joints, and so sleep and wake together.
//!
//! An awake island is not stored. It is a connected component of the present contacts, found when
//! needed, so it has no history that two worlds could disagree on and never has to be split.

use super::journal::Undo;
use super::{Slot, Store};
use crate::contact::{self, Contact};
use crate::geometry::Aabb;
use std::sync::Arc;

/// Metres by which a body may have moved from a support between their contact and its sleep.
const CREEP: f32 = 0.1;

#[derive(Debug)]
pub(crate) struct SleepingIsland {
    /// In id order.
    pub bodies: Box<[Slot]>,
    /// Sorted.
    pub contacts: Box<[Contact]>,
}

impl Store {
    /// The island that a body sleeps in.
    pub fn sleeping_island(&self, slot: Slot) -> Option<&SleepingIsland> {
        self.islands[self.bodies[slot].motion.island?.index()].as_deref()
    }

    pub fn sleeping_islands(&self) -> impl Iterator<Item = &SleepingIsland> {
        self.islands.iter().flatten().map(|island| &**island)
    }

    /// The island's contacts must have left the awake list.
    pub fn put_to_sleep(&mut self, island: SleepingIsland) {
        let home = island.bodies[0];
        for &slot in &island.bodies {
            self.edit_motion(slot, |motion| motion.island = Some(home));
        }
        self.set_island(home, Some(Arc::new(island)));
    }

    /// Wakes the body's whole island, if it sleeps.
    pub fn wake(&mut self, slot: Slot) {
        let Some(home) = self.bodies[slot].motion.island else { return };
        let island = self.set_island(home, None).expect("a sleeper's island is stored");
        for &slot in &island.bodies {
            self.edit_motion(slot, |motion| (motion.island, motion.rest) = (None, 0.0));
        }
        self.add_contacts(&island.contacts);
    }

    /// Wakes the islands that have a contact with a static or kinematic body.
    pub fn wake_resting_on(&mut self, support: Slot) {
        let id = self.bodies[support].id;
        let mut resting = Vec::new();
        self.broad.still_overlapping(&self.broad[support].bounds.grown(CREEP), |slot| {
            if let Some(island) = self.sleeping_island(slot)
                && !contact::of_pair(&island.contacts, (self.bodies[slot].id, id)).is_empty()
            {
                resting.push(slot);
            }
        });
        resting.into_iter().for_each(|slot| self.wake(slot));
    }

    /// Has the next step measure afresh the contacts with a static or kinematic body, and wakes the
    /// islands that have one.
    pub fn remeasure_contacts_with(&mut self, support: Slot) {
        self.wake_resting_on(support);
        // A kinematic body's contacts are never reused.
        if self.broad[support].remeasure {
            return;
        }
        let mut near = Vec::new();
        self.broad.overlapping(&self.broad[support].bounds.grown(CREEP), |slot| {
            near.extend((self.broad[slot].dynamic && self.broad[slot].active).then_some(slot));
        });
        near.into_iter().for_each(|slot| self.edit_motion(slot, |motion| motion.disturbed = true));
    }

    /// Whether [`Self::wake_resting_on`] would find a sleeper with these bounds. A contact for which
    /// it would not must never be put to sleep.
    pub fn can_rest_on(&self, sleeper: &Aabb, support: Slot) -> bool {
        self.broad[support].bounds.grown(CREEP).overlaps(sleeper)
    }

    fn set_island(
        &mut self,
        home: Slot,
        island: Option<Arc<SleepingIsland>>,
    ) -> Option<Arc<SleepingIsland>> {
        let old = self.place_island(home, island);
        self.journal.record(|| Undo::Island(home, old.clone()));
        old
    }

    pub(super) fn place_island(
        &mut self,
        home: Slot,
        island: Option<Arc<SleepingIsland>>,
    ) -> Option<Arc<SleepingIsland>> {
        self.hashes.bodies.changed(home);
        self.awake.forget();
        std::mem::replace(&mut self.islands[home.index()], island)
    }
}

/// Disjoint sets of small integers. Each set is named by its least member.
#[derive(Default)]
pub(crate) struct Groups(Vec<u32>);

impl Groups {
    pub fn reset(&mut self, count: usize) {
        self.0.clear();
        self.0.extend(0..count as u32);
    }

    #[inline]
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
