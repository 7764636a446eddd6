//! One snapshot's rows of lanes, each coded once against each baseline that some client calls for.

use super::motion::Motion;
use super::record::{Ages, MAX_AGE};
use super::word::Words;
use tickwind_wire::Sink;

const AGES: usize = MAX_AGE as usize + 1;
/// For how many different [`Ages`] codes are remembered. Each round trip calls for a few.
const MAX_COLUMNS: usize = 64;

#[derive(Default)]
pub(super) struct Codebook {
    snapshot: u64,
    /// For each of the `Ages` that has been asked for, a column with a place for every mover. Most
    /// clients ask for the same, and so read one column straight through.
    codes: Vec<Code>,
    /// By age and then by how far apart, the number of the column.
    columns: [[Option<u8>; AGES]; AGES],
    /// The words of the codes that take more than one.
    long_codes: Vec<u64>,
}

/// One row, coded against one baseline.
#[derive(Clone, Copy, Default)]
pub(super) struct Code {
    /// In bits, and 0 until it has been worked out.
    pub len: u32,
    /// The bits if they fit, as most do, or else where they start in [`Codebook::long_codes`].
    word: u64,
}

impl Codebook {
    /// Forgets the codes of any other snapshot.
    pub fn open_at(&mut self, snapshot: u64) {
        if std::mem::replace(&mut self.snapshot, snapshot) != snapshot && !self.codes.is_empty() {
            self.codes.clear();
            self.long_codes.clear();
            self.columns = Default::default();
        }
    }

    #[inline]
    pub fn code(&mut self, motion: Motion<'_>, ages: Ages) -> Code {
        let known = self.place_of(motion, ages).map(|at| self.codes[at]).filter(|it| it.len > 0);
        known.unwrap_or_else(|| self.add(motion, ages))
    }

    /// Writes the bits of `head`, as many as it says, and then `code`.
    #[inline(always)]
    pub fn write(&self, head: (u64, u32), Code { len, word }: Code, out: &mut impl Sink) {
        if head.1 + len <= 64 {
            return out.bits(head.0 | word << head.1, head.1 + len);
        }
        out.bits(head.0, head.1);
        if len <= 64 {
            return out.bits(word, len);
        }
        let words = self.long_codes[word as usize..].iter().zip((0..len).step_by(64));
        words.for_each(|(&word, done)| out.bits(word, (len - done).min(64)));
    }

    #[inline]
    fn place_of(&self, motion: Motion<'_>, ages: Ages) -> Option<usize> {
        let column = self.columns[usize::from(ages.age)][usize::from(ages.apart)]?;
        Some(usize::from(column) * motion.out_of() + motion.place)
    }

    #[inline(never)]
    fn add(&mut self, motion: Motion<'_>, ages: Ages) -> Code {
        let start = self.long_codes.len();
        let mut out = Words::new(|word| self.long_codes.push(word));
        motion.encode(ages, &mut out);
        let (rest, rest_len) = out.finish();
        let len = (self.long_codes.len() - start) as u32 * 64 + rest_len;
        self.long_codes.extend((rest_len > 0).then_some(rest));
        let word = if len <= 64 { self.long_codes.drain(start..).sum() } else { start as u64 };

        let column = &mut self.columns[usize::from(ages.age)][usize::from(ages.apart)];
        if column.is_none() && self.codes.len() < MAX_COLUMNS * motion.out_of() {
            *column = Some((self.codes.len() / motion.out_of()) as u8);
            self.codes.resize(self.codes.len() + motion.out_of(), Code::default());
        }
        if let Some(at) = self.place_of(motion, ages) {
            self.codes[at] = Code { len, word };
        }
        Code { len, word }
    }
}
