//! What the server remembers of one entity, for one client.

use crate::replication::Kinds;
use crate::replication::record::MAX_AGE;
use crate::replication::replicated_world::ReplicatedWorld;
use crate::replication::warm::warm;
use crate::row_table::RowTable;

/// All that is known, for one client. What is known of a mover is kept by its track, so that a snapshot
/// reads one short table straight through. It stays there until another needs the place.
#[derive(Default)]
pub(super) struct Knowledge {
    by_slot: RowTable<Known, 512>,
    /// Each with the slot that it is of.
    by_track: RowTable<(Option<u32>, Known)>,
}

impl Knowledge {
    /// Brings what is known of `slots` into the cache.
    #[inline]
    pub fn warm(&self, slots: impl Iterator<Item = u32>) {
        warm(slots.map(|slot| self.by_slot.get(slot).map_or(0, |known| known.0)));
    }

    /// The same, for what is kept at `tracks`.
    #[inline]
    pub fn warm_tracks(&self, tracks: impl Iterator<Item = usize>) {
        warm(tracks.map(|track| self.by_track.get(track as u32).map_or(0, |it| it.1.0)));
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Known {
        let known = self.by_slot.get(slot).copied().unwrap_or_default();
        known.filed_at().and_then(|track| self.by_track.get(track)).map_or(known, |it| it.1)
    }

    #[inline]
    pub fn slot(&mut self, slot: u32) -> &mut Known {
        let known = self.by_slot.slot(slot);
        match known.filed_at() {
            Some(track) => &mut self.by_track.slot(track).1,
            None => known,
        }
    }

    /// As [`slot`](Self::slot), but sooner if it is kept at `track`.
    #[inline]
    pub fn perhaps_at(&mut self, track: usize, slot: u32) -> &mut Known {
        if self.is_at(track, slot) {
            &mut self.by_track.slot(track as u32).1
        } else {
            self.slot(slot)
        }
    }

    /// As [`slot`](Self::slot), for the mover that now has `track`.
    #[inline]
    pub fn of_mover(&mut self, track: usize, slot: u32) -> &mut Known {
        if !self.is_at(track, slot) {
            self.refile(track as u32, slot);
        }
        &mut self.by_track.slot(track as u32).1
    }

    #[inline]
    fn is_at(&self, track: usize, slot: u32) -> bool {
        self.by_track.get(track as u32).is_some_and(|it| it.0 == Some(slot))
    }

    #[inline(never)]
    fn refile(&mut self, track: u32, slot: u32) {
        let pointer = Known(u64::from(track) << SNAPSHOT_SHIFT | Flag::ByTrack as u64);
        let mut known = std::mem::replace(self.by_slot.slot(slot), pointer);
        if let Some(earlier) = known.filed_at() {
            known = std::mem::take(self.by_track.slot(earlier)).1;
        }
        if let (Some(other), its) =
            std::mem::replace(self.by_track.slot(track), (Some(slot), known))
        {
            *self.by_slot.slot(other) = its;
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
    /// All else is kept by track, and this holds only which.
    ByTrack = 1 << 6,
}

/// There is one for each client and entity, and fetching them is much of a client's time, so each is
/// one word: from the lowest bit, a [`Level`], the [`Flag`]s, [`apart`](Self::apart) and a snapshot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Known(u64);

const LEVEL: u64 = 0b11;
const FLAGS: u64 = 0b1_1111 << 2;
const APART_SHIFT: u32 = 7;
/// That leaves room for any snapshot up to [`MAX_TICK`](crate::protocol::MAX_TICK).
const SNAPSHOT_SHIFT: u32 = APART_SHIFT + MAX_AGE.count_ones();

/// A mover's full record is sent this often before it is trusted to arrive, so that one loss delays nothing.
const INTRODUCTIONS: u8 = 2;

impl Known {
    #[inline]
    fn filed_at(self) -> Option<u32> {
        self.is(Flag::ByTrack).then_some((self.0 >> SNAPSHOT_SHIFT) as u32)
    }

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

    /// How many snapshots before that another was, or 0. Until there is one, these bits count the
    /// full records that are on their way.
    #[inline]
    pub fn apart(self) -> u8 {
        (self.0 >> APART_SHIFT & MAX_AGE) as u8
    }

    /// Whether full records are on their way that have all but the row of a mover which last `changed` then.
    pub fn is_introduced(self, changed: u64) -> bool {
        !self.is(Flag::Acked)
            && self.apart() >= INTRODUCTIONS
            && changed <= (self.0 >> SNAPSHOT_SHIFT) + 1
    }

    /// Counts a full record that has been sent, or else one that has been lost.
    pub fn count_introduction(&mut self, is_sent: bool) {
        let count = if is_sent { self.apart() + 1 } else { self.apart().saturating_sub(1) };
        if !self.is(Flag::Acked) {
            let count = u64::from(count.min(INTRODUCTIONS));
            self.0 = self.0 & !(MAX_AGE << APART_SHIFT) | count << APART_SHIFT;
        }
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
