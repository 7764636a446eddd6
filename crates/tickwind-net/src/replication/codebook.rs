//! One snapshot's records by track, each coded once against each baseline that some client calls for.

use super::Kinds;
use super::record::{Ages, MAX_AGE};
use super::replicated_world::ReplicatedWorld;
use super::word::Words;
use std::ops::Range;
use tickwind_wire::{BitReader, BitWriter, Sink, Source};

const AGES: usize = MAX_AGE as usize + 1;
/// For how many different [`Ages`] codes are remembered. Each round trip calls for a few.
const MAX_COLUMNS: usize = 64;
/// The buffer is begun afresh for the next client once it has this many bits, so places fit in a `u32`.
const MAX_BUFFER: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Codebook {
    snapshot: u64,
    /// The codes, end to end.
    buffer: BitWriter,
    /// For each of the `Ages` that has been asked for, a column with a place for every track. Most
    /// clients ask for the same, and so read one column straight through.
    codes: Vec<Code>,
    /// By age and then by how far apart, where the column starts.
    columns: [[Option<u32>; AGES]; AGES],
}

/// Where one record is in the buffer, without its head.
#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    /// Its first 64 bits, which as a rule are all.
    first: u64,
    start: u32,
    /// 0 until the code has been worked out.
    end: u32,
    /// Whether it lists components before its row.
    pub has_parts: bool,
}

impl Code {
    #[inline]
    pub fn bits(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Codebook {
    /// Forgets the codes of any other snapshot.
    pub fn open_at(&mut self, snapshot: u64) {
        let is_stale = std::mem::replace(&mut self.snapshot, snapshot) != snapshot;
        if is_stale && self.buffer.bit_len() > 0 || self.buffer.bit_len() > MAX_BUFFER {
            self.buffer.clear();
            self.codes.clear();
            self.columns = Default::default();
        }
    }

    /// The code for a client that sees the mover, and does not own it.
    #[inline]
    pub fn shared(&mut self, replicated: &ReplicatedWorld, track: usize, ages: Ages) -> Code {
        let column = self.columns[usize::from(ages.age) % AGES][usize::from(ages.apart) % AGES];
        let known = column.map(|first| self.codes[first as usize + track]).filter(|it| it.end > 0);
        known.unwrap_or_else(|| self.remember(replicated, track, ages))
    }

    #[inline(never)]
    fn remember(&mut self, replicated: &ReplicatedWorld, track: usize, ages: Ages) -> Code {
        let kinds = replicated.to_everyone | replicated.to_interested;
        let (code, tracks) =
            (self.make(replicated, track, ages, kinds), replicated.motions.tracks());
        let column = &mut self.columns[usize::from(ages.age)][usize::from(ages.apart)];
        if column.is_none() && self.codes.len() < MAX_COLUMNS * tracks {
            *column = Some(self.codes.len() as u32);
            self.codes.resize(self.codes.len() + tracks, Code::default());
        }
        if let Some(first) = *column {
            self.codes[first as usize + track] = code;
        }
        code
    }

    /// The code for a client that may know these `kinds`.
    pub fn make(
        &mut self,
        replicated: &ReplicatedWorld,
        track: usize,
        ages: Ages,
        kinds: Kinds,
    ) -> Code {
        let (motions, start) = (&replicated.motions, self.buffer.bit_len());
        let (mover, acked) = (motions.mover(track), replicated.snapshot - u64::from(ages.age));
        let mut has_parts = false;
        if mover.changed > acked {
            let (entry, count) = (replicated.entry(mover.key), replicated.rules.shared().len());
            entry.write_changes(kinds & !replicated.moving, acked, count, &mut self.buffer);
            // An empty list is one bit.
            has_parts = self.buffer.bit_len() > start + 1;
            self.buffer.truncate(if has_parts { usize::MAX } else { start });
        }
        let mut out = Words::new(|word| self.buffer.bits(word, 64));
        motions.baseline(track, ages).write(motions.row(track, 0), &mut out);
        let (rest, rest_len) = out.finish();
        self.buffer.bits(rest, rest_len);
        let (end, mut input) =
            (self.buffer.bit_len(), BitReader::new(&self.buffer.as_bytes()[start / 8..]));
        let first =
            input.bits(start as u32 % 8).and_then(|_| input.bits((end - start).min(64) as u32));
        Code {
            first: first.expect("it was just written"),
            start: start as u32,
            end: end as u32,
            has_parts,
        }
    }

    /// Writes a code after a `head` of up to 63 bits, and as a rule both at once.
    #[inline(always)]
    pub fn write(&self, (head, head_len): (u64, u32), code: Code, out: &mut BitWriter) {
        let len = head_len + (code.end - code.start);
        if len <= 64 {
            out.bits(head | code.first << head_len, len);
        } else {
            out.bits(head, head_len);
            out.append_part(&self.buffer, code.bits());
        }
    }
}
