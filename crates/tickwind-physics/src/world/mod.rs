//! The world: what it holds, how it is edited, and its history.

mod edits;
mod inspect;
mod islands;
mod joints;
mod save;

pub use inspect::ContactInfo;
pub use islands::IslandState;
pub use save::{WorldCopy, WorldSnapshot};

use crate::step::Scratch;
use crate::store::Store;
use crate::{BodyId, BodyRef, Event, Impact, Result, Settings};
use tickwind_workers::Workers;

pub(crate) type PairFilter = dyn Fn(BodyId, BodyId) -> bool + Send + Sync;

/// Bodies, and the joints and contacts between them. Any number can live in one process.
pub struct World {
    pub(crate) settings: Settings,
    pub(crate) store: Store,
    pub(crate) pair_filter: Option<Box<PairFilter>>,
    pub(crate) workers: Workers,
    pub(crate) scratch: Scratch,
    pub(crate) moved: Vec<BodyId>,
    pub(crate) events: Vec<Event>,
    pub(crate) impacts: Vec<Impact>,
}

impl Default for World {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("bodies", &self.bodies().len()).finish_non_exhaustive()
    }
}

impl World {
    /// An empty world. Impossible settings are reported by the first [`step`](Self::step).
    pub fn new(settings: Settings) -> Self {
        Self {
            store: Store::default(),
            pair_filter: None,
            workers: Workers::new(settings.threads),
            scratch: Scratch::new(&settings),
            moved: Vec::new(),
            events: Vec::new(),
            impacts: Vec::new(),
            settings,
        }
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Lets `allow` forbid contacts between two bodies, which it is given lower id first.
    ///
    /// Answers are remembered, and the filter is outside the history and the hash, so it must
    /// depend on nothing but the ids.
    pub fn set_pair_filter(
        &mut self,
        allow: impl Fn(BodyId, BodyId) -> bool + Send + Sync + 'static,
    ) {
        self.pair_filter = Some(Box::new(allow));
        let slots: Vec<_> = self.store.slots().collect();
        slots.into_iter().for_each(|slot| self.store.broad.forget_pairs(slot));
    }

    /// The body with this id, if there is one.
    pub fn body(&self, id: BodyId) -> Option<BodyRef<'_>> {
        self.store.slot(id).ok().map(|slot| BodyRef(&self.store.bodies[slot]))
    }

    /// Every body, in id order.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyRef<'_>> {
        self.store.slots().map(|slot| BodyRef(&self.store.bodies[slot]))
    }

    /// The dynamic bodies that are awake and the kinematic ones that move, in no set order.
    pub fn awake_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        let awake = self.store.broad.active.iter().filter(|&&slot| self.store.broad[slot].active);
        awake.map(|&slot| BodyRef(&self.store.bodies[slot]))
    }

    /// The bodies whose pose or velocity the last step changed, in id order, with those that it
    /// put to sleep and the characters that had walked before it. Empty after a rewind.
    pub fn moved(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.moved.iter().copied()
    }

    /// What began and ended in the last step and in the edits before it. Those of edits come first,
    /// as they happened; then contacts, sensors and joints, each in id order. Empty after a rewind.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The hits of the last step that were faster than 0.2 m/s, whether or not the bodies already
    /// touched elsewhere: the fastest for each pair, in id order. Empty after a rewind.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts
    }

    /// Keeps the next step from reporting those of the events caused by edits that are `unwanted`,
    /// such as the ones about an id that is to be used again.
    pub fn discard_pending_events(&mut self, unwanted: impl Fn(&Event) -> bool) {
        if self.store.pending_events().iter().any(&unwanted) {
            let mut events = Vec::new();
            self.store.take_pending_events(&mut events);
            events.into_iter().filter(|it| !unwanted(it)).for_each(|it| self.store.raise(it));
        }
    }

    /// The bodies that are inside a sensor, in id order.
    pub fn inside(&self, sensor: BodyId) -> impl Iterator<Item = BodyId> {
        self.store.overlaps_of(sensor).filter(move |pair| pair[0] == sensor).map(|pair| pair[1])
    }

    /// Keeps the last `ticks` commits for [`rewind`](Self::rewind). At 0, the default, nothing is
    /// recorded. Turning history on counts as a commit.
    pub fn set_history(&mut self, ticks: usize) {
        self.store.set_history(ticks);
    }

    /// Closes a tick: all the edits and steps since the last commit.
    pub fn commit(&mut self) {
        self.store.commit();
    }

    /// Drops whatever has not been committed, then undoes `ticks` commits. It costs what those
    /// ticks changed.
    pub fn rewind(&mut self, ticks: usize) -> Result {
        self.store.rewind(ticks)?;
        self.store.strides.clear();
        self.moved.clear();
        self.events.clear();
        self.impacts.clear();
        Ok(())
    }

    /// How many commits can be undone.
    pub fn history_len(&self) -> usize {
        self.store.history_len()
    }

    /// The size of the records for those commits.
    pub fn history_bytes(&self) -> usize {
        self.store.history_bytes()
    }

    /// A hash of every body, contact and joint, whatever the order in which they came. It costs
    /// what has changed since the last call.
    pub fn hash(&mut self) -> u64 {
        self.store.hash()
    }
}
