//! All that moves, by track, with its recent quantised values. This is the server's side.

use super::record::{Ages, MAX_AGE};
use super::replicated_world::Key;
use super::selection::Selection;
use tickwind_math::DVec3;
use tickwind_wire::delta::Baseline;

const RING: usize = MAX_AGE as usize + 1;
/// In quantised values, for each snapshot.
const ALWAYS_ROOM_FOR: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Motions {
    /// The rows of each recent snapshot, end to end, by the remainder of its number.
    rows: [Vec<i64>; RING],
    snapshot: u64,
    /// By track. Those that are not of this snapshot are left over.
    movers: Vec<Mover>,
    /// For each of those snapshots, where each track's row starts.
    starts: [Vec<u32>; RING],
    /// By slot, the track that it last had.
    tracks: Vec<u32>,
    /// How many move in this snapshot.
    count: usize,
    /// No track below this is free.
    lowest_free: usize,
    /// Tracks from this one on are to be left for lower ones, by this many more movers in this snapshot.
    packing: (usize, usize),
    /// The tracks of those that have only moved on, and so are not among the snapshot's changes.
    pub steady: Selection,
}

/// A *run* of snapshots in which one entity has had one track, with rows of one length. Every record
/// sent during the run carries that snapshot's row, so any that is acknowledged can serve as a baseline.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    pub key: Key,
    pub position: DVec3,
    /// The last snapshot that changed anything but its quantised values.
    pub changed: u64,
    /// The latest snapshot of the run.
    last: u64,
    width: u32,
    /// How many snapshots back a baseline may be.
    depth: u8,
}

impl Motions {
    pub fn begin(&mut self, snapshot: u64) {
        self.snapshot = snapshot;
        let rows = &mut self.rows[snapshot as usize % RING];
        // A level that has settled keeps no room for when all of it moved.
        if rows.capacity() > 8 * rows.len() + ALWAYS_ROOM_FOR {
            (*rows, self.starts[snapshot as usize % RING]) = Default::default();
        }
        rows.clear();
        while self.movers.pop_if(|mover| mover.last + 1 < snapshot).is_some() {}
        // A change of track costs each client a round trip of rows with no baseline, so few do it at once.
        let count = std::mem::take(&mut self.count);
        (self.lowest_free, self.packing) = (0, (count + count / 4 + 64, 2 + count / 256));
        self.steady.clear();
    }

    /// Adds the row of the entity at `key`, of which all else last `changed` in that snapshot, and gives
    /// its track. With `is_new`, the index has just come to belong to it.
    pub fn push(
        &mut self,
        (key, is_new): (Key, bool),
        position: DVec3,
        row: &[i64],
        changed: u64,
    ) -> usize {
        let (slot, width, last) = (key.slot as usize, row.len() as u32, self.snapshot);
        self.tracks.resize(self.tracks.len().max(slot + 1), 0);
        let mut track = self.tracks[slot] as usize;
        let mut earlier = self.movers.get(track).filter(|it| (it.key, it.last + 1) == (key, last));
        if earlier.is_some() && track >= self.packing.0 && self.packing.1 > 0 {
            (earlier, self.packing.1) = (None, self.packing.1 - 1);
        }
        let run = earlier.filter(|it| it.width == width && !is_new);
        let depth = run.map_or(0, |it| (it.depth + 1).min(MAX_AGE as u8));
        let mover = Mover { key, position, changed, last, width, depth };
        if earlier.is_none() {
            let is_free = |it: &Mover| it.last + 1 < last;
            let held = self.movers[self.lowest_free..].iter().take_while(|it| !is_free(it));
            track = self.lowest_free + held.count();
            (self.lowest_free, self.tracks[slot]) = (track + 1, track as u32);
            self.movers.resize(self.movers.len().max(track + 1), mover);
        }
        let turn = last as usize % RING;
        self.starts[turn].resize(self.movers.len(), 0);
        (self.movers[track], self.starts[turn][track]) = (mover, self.rows[turn].len() as u32);
        self.rows[turn].extend_from_slice(row);
        self.count += 1;
        track
    }

    /// One more than the highest track.
    pub fn tracks(&self) -> usize {
        self.movers.len()
    }

    /// The track of the entity in `slot`, if it moves in this snapshot.
    #[inline]
    pub fn track_of(&self, slot: u32) -> Option<usize> {
        let track = self.last_track_of(slot);
        let mover = self.movers.get(track)?;
        (mover.key.slot == slot && mover.last == self.snapshot).then_some(track)
    }

    /// The track that it last had, or else any.
    #[inline]
    pub fn last_track_of(&self, slot: u32) -> usize {
        self.tracks.get(slot as usize).map_or(0, |&track| track as usize)
    }

    #[inline]
    pub fn mover(&self, track: usize) -> &Mover {
        &self.movers[track]
    }

    /// The best baseline for a client that has acknowledged the snapshots `newer` and, unless it is
    /// 0, `apart` before that.
    #[inline]
    pub fn ages(&self, track: usize, newer: u64, apart: u8) -> Option<Ages> {
        let (age, depth) = (self.snapshot - newer, u64::from(self.movers[track].depth));
        let apart = if age + u64::from(apart) <= depth { apart } else { 0 };
        (age <= depth).then_some(Ages { age: age as u8, apart })
    }

    /// The row of a track, this many snapshots `ago`.
    #[inline]
    pub fn row(&self, track: usize, ago: u8) -> &[i64] {
        let turn = (self.snapshot - u64::from(ago)) as usize % RING;
        &self.rows[turn][self.starts[turn][track] as usize..][..self.movers[track].width as usize]
    }

    #[inline]
    pub fn baseline(&self, track: usize, Ages { age, apart }: Ages) -> Baseline<'_> {
        Baseline { older: self.row(track, age + apart), newer: self.row(track, age), apart, age }
    }
}
