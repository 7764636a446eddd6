//! One snapshot's rows of quantised values, each coded once against each baseline that some client calls for.
//!
//! The codes lie end to end in a buffer, each behind the head that it has after the mover before it.
//! Clients ask for them in order, so the records of a span are as a rule one stretch of the buffer.

use super::motion::Motion;
use super::record::{Ages, Cursor, MAX_AGE};
use super::word::Words;
use std::ops::Range;
use tickwind_wire::{BitWriter, Sink};

const AGES: usize = MAX_AGE as usize + 1;
/// For how many different [`Ages`] codes are remembered. Each round trip calls for a few.
const MAX_COLUMNS: usize = 64;
/// The buffer is begun afresh for the next client once it has this many bits, so places fit in a `u32`.
const MAX_BUFFER: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Codebook {
    snapshot: u64,
    buffer: BitWriter,
    /// For each of the `Ages` that has been asked for, a column with a place for every mover. Most
    /// clients ask for the same, and so read one column straight through.
    codes: Vec<Code>,
    /// By age and then by how far apart, the number of the column.
    columns: [[Option<u8>; AGES]; AGES],
}

/// Where one row is in the buffer, coded against one baseline.
#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    head: u32,
    start: u32,
    /// 0 until the code has been worked out.
    end: u32,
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
        if is_stale && !self.codes.is_empty() || self.buffer.bit_len() > MAX_BUFFER {
            self.buffer.clear();
            self.codes.clear();
            self.columns = Default::default();
        }
    }

    #[inline]
    pub fn code(&mut self, motion: Motion<'_>, ages: Ages) -> Code {
        let known = self.place_of(motion, ages).map(|at| self.codes[at]).filter(|it| it.end > 0);
        known.unwrap_or_else(|| self.add(motion, ages))
    }

    #[inline]
    pub fn write(&self, code: Code, out: &mut BitWriter) {
        out.append_part(&self.buffer, code.bits());
    }

    /// Writes whole records of `followers`, which are the movers after `leader`, for as long as `out`
    /// stays within `limit` bits. Returns how many.
    pub fn write_followers<'a>(
        &mut self,
        (leader, ages): (Motion<'_>, Ages),
        followers: impl Iterator<Item = Motion<'a>>,
        limit: usize,
        out: &mut BitWriter,
    ) -> usize {
        let Some(first) = self.place_of(leader, ages) else { return 0 };
        let (mut stretch, mut len, mut count) = (0..0, out.bit_len(), 0);
        for follower in followers {
            let known = Some(self.codes[first + 1 + count]).filter(|it| it.end > 0);
            let code = known.unwrap_or_else(|| self.add(follower, ages));
            let (start, end) = (code.head as usize, code.end as usize);
            len += end - start;
            if len > limit {
                break;
            }
            if start != stretch.end {
                out.append_part(&self.buffer, stretch.clone());
                stretch.start = start;
            }
            (stretch.end, count) = (end, count + 1);
        }
        out.append_part(&self.buffer, stretch);
        count
    }

    #[inline]
    fn place_of(&self, motion: Motion<'_>, ages: Ages) -> Option<usize> {
        let column = self.columns[usize::from(ages.age)][usize::from(ages.apart)]?;
        Some(usize::from(column) * motion.out_of() + motion.place)
    }

    #[inline(never)]
    fn add(&mut self, motion: Motion<'_>, ages: Ages) -> Code {
        let head_of = |(before, index)| Cursor::after(before, ages).motion_head(index, ages);
        let (head_bits, head_len) = motion.step().and_then(head_of).unwrap_or_default();
        let head = self.buffer.bit_len() as u32;
        let mut out = Words::new(|word| self.buffer.bits(word, 64));
        out.bits(head_bits, head_len);
        motion.encode(ages, &mut out);
        let (rest, rest_len) = out.finish();
        self.buffer.bits(rest, rest_len);
        let code = Code { head, start: head + head_len, end: self.buffer.bit_len() as u32 };

        let column = &mut self.columns[usize::from(ages.age)][usize::from(ages.apart)];
        if column.is_none() && self.codes.len() < MAX_COLUMNS * motion.out_of() {
            *column = Some((self.codes.len() / motion.out_of()) as u8);
            self.codes.resize(self.codes.len() + motion.out_of(), Code::default());
        }
        if let Some(at) = self.place_of(motion, ages) {
            self.codes[at] = code;
        }
        code
    }
}
