//! The result of a query that was asked without Rust types.

use crate::row_set::Rows;
use std::ops::Range;

/// The indices of some entities, in rising order. Made by [`World::select`](crate::World::select).
///
/// They are kept as bits, so scattered ones cost no more to list or to walk than neighbours.
#[derive(Clone, Debug, Default)]
pub struct Selected {
    words: Vec<Rows>,
    /// For each of `words`, how many indices it and those before it hold.
    ends: Vec<u32>,
}

impl Selected {
    pub(crate) fn new(words: Vec<Rows>) -> Self {
        let mut count = 0;
        let ends = words.iter().map(|rows| {
            count += rows.bits.count_ones();
            count
        });
        Self { ends: ends.collect(), words }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// The one that has `place` others before it.
    pub fn get(&self, place: usize) -> Option<u32> {
        let word = self.ends.partition_point(|&end| end as usize <= place);
        let before = self.ends[..word].last().map_or(0, |&end| end as usize);
        self.words.get(word).copied()?.nth(place - before)
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.words.iter().copied().flatten()
    }

    /// Each word of them, with the places that its indices have among all.
    #[inline]
    pub(crate) fn words(&self) -> impl Iterator<Item = (Rows, Range<usize>)> + '_ {
        let mut start = 0;
        self.words.iter().zip(&self.ends).map(move |(&rows, &end)| {
            (rows, std::mem::replace(&mut start, end as usize)..end as usize)
        })
    }
}
