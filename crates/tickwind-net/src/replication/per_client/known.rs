//! What the server remembers of one entity, for one client.

use super::warm::warm;
use crate::replication::Kinds;
use crate::replication::record::MAX_AGE;
use crate::replication::replicated_world::ReplicatedWorld;
use crate::replication::span::{PAGE, Span};
use crate::row_table::RowTable;
use std::ops::Range;

/// By slot.
pub(super) type Knowledge = RowTable<Known, PAGE>;

impl Knowledge {
    /// Brings what is known of `slots` into the cache.
    #[inline]
    pub(super) fn warm(&self, slots: impl Iterator<Item = u32>) {
        warm(slots.map(|slot| self.get(slot).map_or(0, |known| known.0)));
    }

    /// Cuts `span` where what is known differs, and calls `change` once for each piece. It passes
    /// over a page of which nothing has ever been known.
    #[inline]
    pub(super) fn change(&mut self, span: Span, mut change: impl FnMut(Range<usize>, &mut Known)) {
        let Range { mut start, end } = span.slots();
        let Some(page) = self.rest_of_page(start as u32) else { return };
        let mut rest = &mut page[..end - start];
        while let Some((first, others)) = rest.split_first_mut() {
            let before = *first;
            let count = others.iter().take_while(|&&other| other == before).count();
            change(start..start + 1 + count, first);
            let alike;
            (alike, rest) = others.split_at_mut(count);
            alike.fill(*first);
            start += 1 + count;
        }
    }
}

/// How much of an entity a client may know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Hidden,
    /// Only what is for everyone.
    Far,
    Near,
    Owned,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Hidden, Self::Far, Self::Near, Self::Owned];

    #[inline]
    pub fn kinds(self, replicated: &ReplicatedWorld) -> Kinds {
        match self {
            Self::Hidden => Kinds::NONE,
            Self::Far => replicated.to_everyone,
            Self::Near => replicated.to_everyone | replicated.to_interested,
            Self::Owned => replicated.to_everyone | replicated.to_interested | replicated.to_owner,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Flag {
    /// It is waiting to be sent.
    Queued = 1 << 2,
    /// The client may hold something at this index, so it must be told when that goes.
    Told = 1 << 3,
    /// It was in view on joining, and has yet to be acknowledged.
    Awaited = 1 << 4,
    /// The client has acknowledged a record of this entity at this level.
    Acked = 1 << 5,
}

/// There is one for each client and entity, and fetching them is much of a client's time, so each is
/// one word: from the lowest bit, a [`Level`], the [`Flag`]s, [`apart`](Self::apart) and a snapshot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Known(u64);

const LEVEL: u64 = 0b11;
const FLAGS: u64 = 0b1111 << 2;
const APART_SHIFT: u32 = 6;
/// That leaves room for any snapshot up to [`MAX_TICK`](crate::protocol::MAX_TICK).
const SNAPSHOT_SHIFT: u32 = APART_SHIFT + MAX_AGE.count_ones();

impl Known {
    #[inline]
    pub fn level(self) -> Level {
        match self.0 & LEVEL {
            0 => Level::Hidden,
            1 => Level::Far,
            2 => Level::Near,
            _ => Level::Owned,
        }
    }

    #[inline]
    pub fn is(self, flag: Flag) -> bool {
        self.0 & flag as u64 != 0
    }

    /// Sets or clears a flag, and says whether that changed it.
    #[inline]
    pub fn set(&mut self, flag: Flag, on: bool) -> bool {
        let changed = self.is(flag) != on;
        self.0 = self.0 & !(flag as u64) | if on { flag as u64 } else { 0 };
        changed
    }

    /// The snapshot of the last record that was acknowledged.
    #[inline]
    pub fn acked(self) -> Option<u64> {
        self.is(Flag::Acked).then_some(self.0 >> SNAPSHOT_SHIFT)
    }

    /// How many snapshots before that another was, or 0.
    #[inline]
    pub fn apart(self) -> u8 {
        (self.0 >> APART_SHIFT & MAX_AGE) as u8
    }

    /// Whether the fate of a record from `snapshot` still matters.
    #[inline]
    pub fn is_behind(self, snapshot: u64) -> bool {
        self.0 >> SNAPSHOT_SHIFT < snapshot
    }

    /// Starts afresh at `level`, and voids the records from before `snapshot`.
    pub fn restart(&mut self, level: Level, snapshot: u64) {
        self.0 = (snapshot - 1) << SNAPSHOT_SHIFT | self.0 & FLAGS | level as u64;
        self.set(Flag::Acked, false);
    }

    /// Notes that a record has arrived from a `snapshot` that it [is behind](Self::is_behind).
    #[inline]
    pub fn acknowledge(&mut self, snapshot: u64) {
        let apart = self.acked().map(|acked| snapshot - acked).filter(|&apart| apart <= MAX_AGE);
        let kept = self.0 & (FLAGS | LEVEL) | Flag::Acked as u64;
        self.0 = snapshot << SNAPSHOT_SHIFT | apart.unwrap_or(0) << APART_SHIFT | kept;
    }
}
