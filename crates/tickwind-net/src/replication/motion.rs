//! The recent quantised values of all that moves, on the server.
//!
//! Every client's replication walks the same entities in the same order, so what it needs of each lies
//! side by side, in that order.

use super::record::{Ages, MAX_AGE};
use super::replicated_world::Key;
use tickwind_wire::Sink;
use tickwind_wire::delta::{Baseline, write_alone};

const RING: usize = MAX_AGE as usize + 1;
/// In quantised values, for each snapshot.
const ALWAYS_ROOM_FOR: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Motions {
    /// The rows of each recent snapshot, end to end, by the remainder of its number.
    rows: [Vec<i64>; RING],
    snapshot: u64,
    /// One of each for all that moves in this snapshot, in order of index, and the runs of the one before.
    movers: Vec<Mover>,
    runs: Vec<Run>,
    earlier_runs: Vec<Run>,
    /// For each slot, its place among those when it last moved.
    places: Vec<u32>,
}

/// Snapshots in a row in which one entity moved, with rows of one length. Every record sent during
/// the run carries that snapshot's row, so any that a client acknowledges can serve as a baseline.
#[derive(Clone, Copy)]
struct Run {
    slot: u32,
    width: u32,
    first: u64,
    /// Where each snapshot's row starts.
    starts: [u32; RING],
}

struct Mover {
    key: Key,
    /// Whether it has the slot after that of the mover before it, and the same depth.
    follows: bool,
    /// How many snapshots back a baseline may be.
    depth: u8,
    /// The last snapshot that changed anything but its quantised values.
    changed: u64,
}

/// One entity that moves in this snapshot.
#[derive(Clone, Copy)]
pub(super) struct Motion<'a> {
    all: &'a Motions,
    /// Among all that do.
    pub place: usize,
}

impl Motions {
    pub fn begin(&mut self, snapshot: u64) {
        std::mem::swap(&mut self.runs, &mut self.earlier_runs);
        if std::mem::replace(&mut self.snapshot, snapshot) + 1 != snapshot {
            self.earlier_runs.clear();
        }
        let rows = &mut self.rows[snapshot as usize % RING];
        // A level that has settled keeps no room for when all of it moved.
        if rows.capacity() > 8 * rows.len() + ALWAYS_ROOM_FOR {
            *rows = Vec::new();
        }
        rows.clear();
        self.runs.clear();
        self.movers.clear();
    }

    /// Adds the row of the entity at `key`, of which all else last `changed` in that snapshot.
    pub fn push(&mut self, key: Key, row: &[i64], changed: u64) {
        let slot = key.slot;
        self.places.resize(self.places.len().max(slot as usize + 1), 0);
        let place = std::mem::replace(&mut self.places[slot as usize], self.runs.len() as u32);
        let (width, turn) = (row.len() as u32, self.snapshot as usize % RING);
        let earlier = self.earlier_runs.get(place as usize);
        let earlier = earlier.filter(|run| (run.slot, run.width) == (slot, width)).copied();
        let fresh = Run { slot, width, first: self.snapshot, starts: [0; RING] };
        let run = self.runs.push_mut(earlier.unwrap_or(fresh));
        run.starts[turn] = self.rows[turn].len() as u32;
        self.rows[turn].extend_from_slice(row);
        let depth = (self.snapshot - run.first).min(MAX_AGE) as u8;
        let follows =
            self.movers.last().is_some_and(|it| (it.key.slot + 1, it.depth) == (slot, depth));
        self.movers.push(Mover { key, follows, depth, changed });
    }

    /// `None` unless the entity in `slot` moves in this snapshot.
    #[inline]
    pub fn of(&self, slot: u32) -> Option<Motion<'_>> {
        let place = *self.places.get(slot as usize)? as usize;
        (self.movers.get(place)?.key.slot == slot).then_some(Motion { all: self, place })
    }
}

impl Motion<'_> {
    /// Whether a client that has acknowledged this snapshot lacks nothing but quantised values.
    #[inline]
    pub fn is_all_since(&self, acked: u64) -> bool {
        self.all.movers[self.place].changed <= acked
    }

    /// The movers that come straight after this one, with their slots, for as long as `acked` would
    /// serve each as it does this.
    #[inline]
    pub fn followers(self, acked: u64) -> impl Iterator<Item = (Self, u32)> {
        let later = self.all.movers[self.place + 1..].iter().zip(self.place + 1..);
        let alike = later.take_while(move |(mover, _)| mover.follows && mover.changed <= acked);
        alike.map(move |(mover, place)| (Self { place, ..self }, mover.key.slot))
    }

    /// The indices of the mover before it and of itself, if it can be among [`followers`](Self::followers).
    #[inline]
    pub fn step(&self) -> Option<(u32, u32)> {
        let movers = &self.all.movers;
        let own = Some(&movers[self.place]).filter(|own| own.follows)?;
        Some((movers[self.place - 1].key.index, own.key.index))
    }

    /// The best baseline for a client that has acknowledged the snapshots `newer` and, unless it is
    /// 0, `apart` before that.
    #[inline]
    pub fn ages(&self, newer: u64, apart: u8) -> Ages {
        let (age, depth) =
            (self.all.snapshot - newer, u64::from(self.all.movers[self.place].depth));
        match (age <= depth, age + u64::from(apart) <= depth) {
            (false, _) => Ages::default(),
            (true, both) => Ages { age: age as u8, apart: if both { apart } else { 0 } },
        }
    }

    /// How many move.
    #[inline]
    pub fn out_of(&self) -> usize {
        self.all.movers.len()
    }

    /// Writes the row, coded against `ages`.
    #[inline]
    pub fn encode(&self, ages: Ages, out: &mut impl Sink) {
        let run = &self.all.runs[self.place];
        let row = |ago: u8| {
            let turn = (self.all.snapshot - u64::from(ago)) as usize % RING;
            &self.all.rows[turn][run.starts[turn] as usize..][..run.width as usize]
        };
        match ages {
            Ages { age: 0, .. } => write_alone(row(0), out),
            Ages { age, apart } => {
                Baseline { older: row(age + apart), newer: row(age), apart, age }.write(row(0), out)
            }
        }
    }
}
