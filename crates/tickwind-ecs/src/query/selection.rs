//! Which rows a query visits, worked out 64 at a time and without regard to types.

use crate::column::RowList;
use crate::ids::{FIRST_SHARED, ID_RANGE_SIZE};
use crate::row_set::{Block, RowSet, Rows};
use smallvec::SmallVec;

#[derive(Default)]
pub struct Selection<'w> {
    /// Never empty by the time it is walked: there is always the set of live entities.
    pub(crate) with: SmallVec<[&'w RowSet; 8]>,
    pub(crate) without: SmallVec<[&'w RowSet; 4]>,
    /// When set, only these rows are tried, so the cost follows the change and not the world.
    changed: Option<RowList>,
}

impl Selection<'_> {
    pub(crate) fn keep_only(&mut self, mut changed: RowList) {
        if let Some(earlier) = &self.changed {
            for rows in changed.iter_mut() {
                let found = earlier.binary_search_by_key(&rows.word, |rows| rows.word);
                rows.bits &= found.map_or(0, |at| earlier[at].bits);
            }
        }
        self.changed = Some(changed);
    }

    pub(crate) fn words(&self) -> Words<'_> {
        let (with, without, changed) = (&self.with, &self.without, self.changed.as_deref());
        Words { with, without, changed, next: 0, candidates: Rows::default() }
    }

    /// Calls `each` with every block that may hold a selected row.
    #[inline]
    pub(crate) fn for_each_block(&self, mut each: impl FnMut(&Block)) {
        let mut changed = self.changed.as_deref();
        for number in 0..self.with.iter().map(|set| set.summary().len()).min().unwrap_or(0) {
            let mut words = self.with.iter().fold(!0, |words, set| words & set.summary()[number]);
            let listed = changed.as_mut().and_then(|rest| {
                rest.split_off(..rest.partition_point(|rows| rows.word as usize / 64 <= number))
            });
            if let Some(listed) = listed {
                words &= listed.iter().fold(0, |words, rows| words | 1 << (rows.word % 64));
            }
            if words == 0 {
                continue;
            }
            let mut rows = [if listed.is_some() { 0 } else { !0 }; 64];
            listed.into_iter().flatten().for_each(|it| rows[it.word as usize % 64] = it.bits);
            for (sets, flip) in [(&self.with[..], 0), (&self.without[..], !0)] {
                for set in sets {
                    rows.iter_mut()
                        .zip(set.block(number))
                        .for_each(|(rows, of)| *rows &= of ^ flip);
                }
            }
            each(&Block { words: Rows { word: number as u32, bits: words }, rows });
        }
    }
}

impl Block {
    /// The first row and the length of each unbroken run.
    #[inline]
    pub(crate) fn runs(&self) -> impl Iterator<Item = (u32, usize)> {
        // A page holds a whole number of blocks, or a block a whole number of pages.
        let first = self.words.word * 4096;
        let page = if first < FIRST_SHARED { ID_RANGE_SIZE as usize / 64 } else { 64 };
        let (mut words, mut at, mut bits) = (self.words.bits, 0, 0);
        std::iter::from_fn(move || {
            while bits == 0 {
                at = Rows { word: 0, bits: words }.next()? as usize;
                (words, bits) = (words & (words - 1), self.rows[at]);
            }
            let start = at * 64 + bits.trailing_zeros() as usize;
            // Adding the lowest bit carries through the lowest run, to the first gap after it.
            let mut after = bits.wrapping_add(bits & bits.wrapping_neg());
            while after == 0 && (at + 1) & (page - 1) != 0 {
                at += 1;
                (words, bits) = (words & !(1 << at), self.rows[at % 64]);
                after = bits.wrapping_add(1);
            }
            bits &= after;
            Some((first + start as u32, at * 64 + after.trailing_zeros() as usize - start))
        })
    }
}

/// The selected rows, a word at a time, skipping words with none.
pub(crate) struct Words<'s> {
    with: &'s [&'s RowSet],
    without: &'s [&'s RowSet],
    changed: Option<&'s [Rows]>,
    /// The next entry of the changed list, or else the next summary word.
    next: usize,
    /// Words that every required set has something in.
    candidates: Rows,
}

impl Words<'_> {
    #[inline]
    fn narrow(&self, Rows { word, bits }: Rows) -> Rows {
        let bits = self.with.iter().fold(bits, |bits, set| bits & set.word(word));
        Rows { word, bits: self.without.iter().fold(bits, |bits, set| bits & !set.word(word)) }
    }

    /// The next word of the changed list, or else of a later summary word.
    fn look_further(&mut self) -> Option<Rows> {
        if let Some(changed) = self.changed {
            self.next += 1;
            return changed.get(self.next - 1).copied();
        }
        loop {
            let mut sets = self.with.iter();
            let bits =
                sets.try_fold(u64::MAX, |bits, set| Some(bits & set.summary().get(self.next)?))?;
            self.candidates = Rows { word: self.next as u32, bits };
            self.next += 1;
            if let Some(word) = self.candidates.next() {
                return Some(Rows { word, bits: u64::MAX });
            }
        }
    }
}

impl Iterator for Words<'_> {
    type Item = Rows;

    #[inline]
    fn next(&mut self) -> Option<Rows> {
        loop {
            let candidate = match self.candidates.next() {
                Some(word) => Rows { word, bits: u64::MAX },
                None => self.look_further()?,
            };
            let rows = self.narrow(candidate);
            if rows.bits != 0 {
                return Some(rows);
            }
        }
    }
}
