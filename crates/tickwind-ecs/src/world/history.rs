//! Ticks: closing them, hashing them and taking them back.

use crate::column::AnyColumn;
use crate::tick::Stamp;
use crate::{Component, Tick, World};

/// A rewind to a tick that the history does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RewindError {
    /// History has not been switched on.
    #[error("cannot rewind: history is off; call `set_history` first")]
    HistoryOff,
    /// The tick is too old, or has not happened.
    #[error("cannot rewind to tick {wanted}: the history holds ticks {oldest} to {newest}")]
    OutOfRange {
        /// The tick asked for.
        wanted: Tick,
        /// The earliest tick held.
        oldest: Tick,
        /// The latest tick held.
        newest: Tick,
    },
}

impl World {
    /// The last tick that was committed. The open tick is the one after it.
    pub fn tick(&self) -> Tick {
        self.now.tick - 1
    }

    /// The earliest tick that [`rewind_to`](Self::rewind_to) can reach.
    pub fn oldest_tick(&self) -> Tick {
        self.oldest
    }

    /// Keeps the means to undo up to `ticks` ticks. With 0, the default, nothing is copied.
    ///
    /// If the open tick already has edits, the history starts once it is committed.
    pub fn set_history(&mut self, ticks: usize) {
        if (ticks > 0) != (self.history > 0) {
            let edited = self.has_open_edits();
            self.oldest = if edited && ticks > 0 { self.now.tick } else { self.tick() };
            self.columns_mut().for_each(|column| column.keep_history(ticks > 0));
        }
        self.history = ticks as u64;
    }

    /// Whether anything has been written, or queued, since the last commit.
    pub fn has_open_edits(&self) -> bool {
        !self.deferred.borrow().is_empty()
            || self.columns().any(|column| column.written_in(self.now))
    }

    /// The memory held for undoing ticks, leaving out what components own on the heap.
    pub fn history_bytes(&self) -> usize {
        self.columns().map(AnyColumn::history_bytes).sum()
    }

    /// Ends one system and begins the next. [`Schedule`](crate::Schedule) calls it.
    pub fn begin_system(&mut self) {
        self.flush();
        self.columns().for_each(|column| column.settle(self.now));
        self.now.step += 1;
    }

    /// Closes the open tick, and returns its number.
    pub fn commit(&mut self) -> Tick {
        self.flush();
        let now = self.now;
        let oldest = self.oldest.max(now.tick - self.history);
        self.columns_mut().for_each(|column| column.commit(now, oldest));
        for (_, entity) in self.despawned.iter().rev().take_while(|entry| entry.0.tick == now.tick)
        {
            let reused = self.generations.present.contains(entity.index());
            self.ids.get_mut().set_taken(entity.index(), reused);
        }
        self.despawned.drain(..self.despawned.partition_point(|entry| entry.0.tick < oldest));
        (self.now, self.oldest) = (Stamp::start_of(now.tick + 1), oldest);
        now.tick
    }

    /// Undoes everything after the commit of `tick`, the open tick's edits included.
    pub fn rewind_to(&mut self, tick: Tick) -> Result<(), RewindError> {
        if self.history == 0 {
            return Err(RewindError::HistoryOff);
        }
        if tick < self.oldest || tick > self.tick() {
            return Err(RewindError::OutOfRange {
                wanted: tick,
                oldest: self.oldest,
                newest: self.tick(),
            });
        }
        self.flush();
        let (now, reborn) = (self.now, self.spawns_and_despawns_since(tick));
        self.columns_mut().for_each(|column| column.rewind_to(tick, now));
        for index in reborn {
            self.ids.get_mut().set_taken(index, self.generations.present.contains(index));
        }
        self.despawned.truncate(self.despawned.partition_point(|entry| entry.0.tick <= tick));
        self.now = Stamp::start_of(tick + 1);
        Ok(())
    }

    /// Commits the open tick, then carries on as if that had been `tick`, with no history and no
    /// memory of what changed.
    pub fn jump_to(&mut self, tick: Tick) {
        self.commit();
        self.columns_mut().for_each(|column| column.forget_past());
        self.despawned.clear();
        (self.now, self.oldest) = (Stamp::start_of(tick + 1), tick);
    }

    /// The indices whose `T` was inserted, written or removed since the running system last
    /// ended, in order. Unlike [`Query::changed`](crate::Query::changed), it shows removals.
    pub fn changes<T: Component>(&self) -> impl Iterator<Item = u32> + use<T> {
        self.changed_after::<T>(self.now.a_tick_ago()).into_rows()
    }

    /// The indices whose `T` the running system has inserted, written or removed since the last
    /// call for `T`, in order. Between ticks, it looks back no further than the last commit.
    pub fn take_own_changes<T: Component>(&mut self) -> impl Iterator<Item = u32> + use<T> {
        self.column::<T>().map(|it| it.take_changes(self.now)).unwrap_or_default().into_rows()
    }

    /// The indices whose `T` was inserted, written or removed after `tick`, in order. It sees back
    /// over the history, and always over the last committed tick.
    pub fn changes_since<T: Component>(&self, tick: Tick) -> impl Iterator<Item = u32> + use<T> {
        self.changed_after::<T>(Stamp::end_of(tick)).into_rows()
    }

    /// The indices at which an entity was spawned or despawned after `tick`, in order. It sees as
    /// far back as [`changes_since`](Self::changes_since).
    pub fn spawns_and_despawns_since(&self, tick: Tick) -> impl Iterator<Item = u32> + use<> {
        self.generations.changed_after(Stamp::end_of(tick), self.now).into_rows()
    }

    /// A hash of every entity, component, resource and event, equal on all platforms. It costs
    /// what has changed since the last call.
    ///
    /// # Panics
    /// If a query that writes is open.
    pub fn hash(&self) -> u64 {
        // A rotation for each store keeps a component apart from a resource of the same type.
        let stores = (1..).zip(self.stores());
        let hashes = stores.flat_map(|(turn, store)| {
            store.columns().map(move |column| column.hash(self.now).rotate_left(turn))
        });
        hashes.fold(self.generations.hash(self.now), u64::wrapping_add)
    }

    pub(super) fn stores(&self) -> [&super::Store; 3] {
        [&self.components, &self.resources, &self.events]
    }

    fn columns(&self) -> impl Iterator<Item = &dyn AnyColumn> {
        let stored = self.stores().into_iter().flat_map(super::Store::columns);
        stored.chain([&self.generations as &dyn AnyColumn])
    }

    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut dyn AnyColumn> {
        let stores = [&mut self.components, &mut self.resources, &mut self.events];
        let stored = stores.into_iter().flat_map(super::Store::columns_mut);
        stored.chain([&mut self.generations as &mut dyn AnyColumn])
    }
}
