//! Sets of rows, as two levels of bits.

/// Up to 64 rows: those of `word * 64 + bit` for each set bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rows {
    pub word: u32,
    pub bits: u64,
}

impl Iterator for Rows {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let bit = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
        self.bits &= self.bits - 1;
        Some(self.word * 64 + bit)
    }
}

impl Rows {
    #[inline]
    pub fn one(row: u32) -> Self {
        Self { word: row / 64, bits: 1 << (row % 64) }
    }
}

/// Up to 4,096 rows, which are worked on together as vectors.
pub struct Block {
    /// The words that may hold any of them.
    pub(crate) words: Rows,
    pub(crate) rows: [u64; 64],
}

/// A set of rows whose empty stretches cost little to skip.
#[derive(Clone, Debug, Default)]
pub struct RowSet {
    words: Vec<u64>,
    /// One bit for each of `words`, set when that word is not zero.
    summary: Vec<u64>,
}

impl RowSet {
    pub(crate) const EMPTY: &Self = &Self { words: Vec::new(), summary: Vec::new() };

    #[inline]
    pub(crate) fn word(&self, word: u32) -> u64 {
        self.words.get(word as usize).copied().unwrap_or(0)
    }

    /// The words that one word of the summary stands for.
    #[inline]
    pub(crate) fn block(&self, number: usize) -> &[u64; 64] {
        self.words.as_chunks().0.get(number).unwrap_or(&[0; 64])
    }

    #[inline]
    pub(crate) fn summary(&self) -> &[u64] {
        &self.summary
    }

    #[inline]
    pub(crate) fn contains(&self, row: u32) -> bool {
        self.word(row / 64) >> (row % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn add(&mut self, rows: Rows) {
        let word = rows.word as usize;
        if word >= self.words.len() {
            self.summary.resize(word / 64 + 1, 0);
            self.words.resize(self.summary.len() * 64, 0);
        }
        self.words[word] |= rows.bits;
        self.summary[word / 64] |= u64::from(rows.bits != 0) << (word % 64);
    }

    #[inline]
    pub(crate) fn set(&mut self, row: u32, present: bool) {
        let word = row as usize / 64;
        if present {
            self.add(Rows::one(row));
        } else if let Some(bits) = self.words.get_mut(word) {
            *bits &= !(1 << (row % 64));
            self.summary[word / 64] &= !(u64::from(*bits == 0) << (word % 64));
        }
    }

    /// The rows, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.words().flatten()
    }

    /// The rows from `start` on, in order.
    pub(crate) fn iter_from(&self, start: u32) -> impl Iterator<Item = u32> + '_ {
        let blocks = (0..).zip(&self.summary).skip(start as usize / 64 / 64);
        let words = blocks.flat_map(|(word, &bits)| Rows { word, bits });
        let words = words.skip_while(move |&word| word < start / 64);
        let rows = words.flat_map(|word| Rows { word, bits: self.word(word) });
        rows.skip_while(move |&row| row < start)
    }

    /// The words that hold any row, in order.
    pub(crate) fn words(&self) -> impl Iterator<Item = Rows> + '_ {
        let words = (0..).zip(&self.summary).flat_map(|(word, &bits)| Rows { word, bits });
        words.map(|word| Rows { word, bits: self.word(word) })
    }

    /// The lowest row from `start` on that is not in the set.
    pub(crate) fn first_absent(&self, start: u32) -> u32 {
        let mut rows =
            Rows { word: start / 64, bits: !self.word(start / 64) & (!0 << (start % 64)) };
        loop {
            if let Some(row) = rows.next() {
                return row;
            }
            rows = Rows { word: rows.word + 1, bits: !self.word(rows.word + 1) };
        }
    }
}
