//! Which rows of a column were written, and when.

use super::RowList;
use crate::row_set::{Block, Rows};
use crate::tick::Stamp;
use crate::{Entity, Tick};
use std::cell::Cell;
use std::collections::VecDeque;

/// How many words of [`Fresh::summary`] each bit of [`Fresh::top`] stands for.
const GROUP: usize = Entity::INDEX_LIMIT as usize / 64 / 64 / 64;

/// Rows written by the running system, as three levels of bits. Marking one needs no `&mut`.
#[derive(Clone, Debug, Default)]
pub struct Fresh {
    words: Vec<Cell<u64>>,
    /// One bit for each of `words` that may not be zero.
    summary: Vec<Cell<u64>>,
    top: Cell<u64>,
}

impl Fresh {
    /// Makes room for marks up to `row`.
    #[inline]
    pub(crate) fn reach(&mut self, row: u32) {
        let word = row as usize / 64;
        if word >= self.words.len() {
            self.words.resize((word + 1).next_multiple_of(64), Cell::new(0));
            self.summary.resize((word / 64 + 1).next_multiple_of(GROUP), Cell::new(0));
        }
    }

    /// The marks of 64 rows, to be set as they are written.
    #[inline]
    pub(crate) fn marks(&self, word: u32) -> &Cell<u64> {
        let word = word as usize;
        self.top.update(|bits| bits | 1 << (word / 64 / GROUP));
        self.summary[word / 64].update(|bits| bits | 1 << (word % 64));
        &self.words[word]
    }

    #[inline]
    pub(crate) fn mark(&self, rows: Rows) {
        self.marks(rows.word).update(|bits| bits | rows.bits);
    }

    #[inline]
    pub(crate) fn mark_block(&self, block: &Block) {
        let number = block.words.word as usize;
        self.top.update(|bits| bits | 1 << (number / GROUP));
        self.summary[number].update(|bits| bits | block.words.bits);
        let words = self.words[number * 64..][..64].iter().zip(block.rows);
        words.for_each(|(marks, rows)| marks.update(|bits| bits | rows));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.top.get() == 0
    }

    /// Takes the marks, in rising order. While some are `on_loan` to a query, more may follow at
    /// any time, so the words stay listed.
    #[inline]
    pub(crate) fn drain(&self, on_loan: bool, log: &mut VecDeque<Rows>) {
        let take = |listed: &Cell<u64>| if on_loan { listed.get() } else { listed.take() };
        for group in (Rows { word: 0, bits: take(&self.top) }) {
            let first = group as usize * GROUP;
            for (block, summary) in (first..).zip(&self.summary[first..][..GROUP]) {
                let listed = take(summary);
                if listed == 0 {
                    continue;
                }
                let words = &self.words[block * 64..][..64];
                let marks = |at: u32| Rows {
                    word: block as u32 * 64 + at,
                    bits: words[at as usize].take(),
                };
                if listed == u64::MAX
                    && words.iter().fold(true, |all, word| all & (word.get() != 0))
                {
                    log.extend((0..64).map(marks));
                } else {
                    log.extend(Rows { word: 0, bits: listed }.map(marks).filter(|it| it.bits != 0));
                }
            }
        }
    }
}

/// Rows written by earlier systems, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChangeLog {
    rows: VecDeque<Rows>,
    /// When each stretch of those was written, and its length.
    stretches: VecDeque<(Stamp, usize)>,
    /// How many of the newest `rows` share the newest stamp and have not been taken.
    untaken: usize,
}

impl ChangeLog {
    /// Files what `write` adds under `stamp`.
    #[inline]
    pub fn add(&mut self, stamp: Stamp, write: impl FnOnce(&mut VecDeque<Rows>)) {
        let before = self.rows.len();
        write(&mut self.rows);
        if self.rows.len() > before {
            let is_same = self.stretches.back().is_some_and(|newest| newest.0 == stamp);
            self.untaken = self.rows.len() - before + if is_same { self.untaken } else { 0 };
            self.stretches.push_back((stamp, self.rows.len() - before));
        }
    }

    /// The rows filed under `stamp`, which is the present, since the last call.
    pub fn take_rows_at(&mut self, stamp: Stamp) -> RowList {
        let is_current = self.stretches.back().is_some_and(|newest| newest.0 == stamp);
        let count = if is_current { std::mem::take(&mut self.untaken) } else { 0 };
        RowList::union(self.rows.range(self.rows.len() - count..).copied())
    }

    /// The entries after `stamp`, newest first.
    pub fn entries_after(&self, stamp: Stamp) -> impl Iterator<Item = (Stamp, Rows)> + '_ {
        let stamps = self.after(stamp).flat_map(|(stamp, len)| std::iter::repeat_n(stamp, len));
        stamps.zip(self.rows.iter().rev().copied())
    }

    pub fn rows_after(&self, stamp: Stamp) -> RowList {
        let count: usize = self.after(stamp).map(|stretch| stretch.1).sum();
        RowList::union(self.rows.range(self.rows.len() - count..).copied())
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while let Some((_, len)) = self.stretches.pop_front_if(|oldest| oldest.0.tick < tick) {
            self.rows.drain(..len);
        }
    }

    pub fn forget_after(&mut self, tick: Tick) {
        while let Some((_, len)) = self.stretches.pop_back_if(|newest| newest.0.tick > tick) {
            self.rows.truncate(self.rows.len() - len);
        }
    }

    fn after(&self, stamp: Stamp) -> impl Iterator<Item = (Stamp, usize)> + '_ {
        self.stretches.iter().rev().copied().take_while(move |stretch| stretch.0 > stamp)
    }
}
