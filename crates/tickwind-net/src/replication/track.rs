//! The recent quantised values of one track, on a client.

use super::record::MAX_AGE;

/// How many snapshots' quantised values are kept: what the server may refer to, and room for reordering.
pub(super) const KEPT: u64 = MAX_AGE + 17;

/// A row for each recent snapshot that has come, by the remainder of its number.
pub(super) struct Track {
    /// The snapshot, the entity index and the length of each row. No snapshot is number 0.
    heads: [(u64, u32, u32); KEPT as usize],
    /// The rows, each padded to the length of the longest so far.
    quantised: Vec<i64>,
    pub newest: u64,
}

impl Default for Track {
    fn default() -> Self {
        Self { heads: [(0, 0, 0); KEPT as usize], quantised: Vec::new(), newest: 0 }
    }
}

impl Track {
    /// Its memory, for another track.
    pub fn cleared(mut self: Box<Self>) -> Box<Self> {
        (self.heads, self.newest) = ([(0, 0, 0); KEPT as usize], 0);
        self
    }

    /// The index that had the track in a snapshot, and its row.
    #[inline]
    pub fn row(&self, snapshot: u64) -> Option<(u32, &[i64])> {
        let at = (snapshot % KEPT) as usize;
        let (held, index, len) = self.heads[at];
        let row = || (index, &self.quantised[at * self.stride()..][..len as usize]);
        (held == snapshot && held != 0).then(row)
    }

    #[inline]
    pub fn keep(&mut self, snapshot: u64, index: u32, row: &[i64]) {
        let at = (snapshot % KEPT) as usize;
        if self.heads[at].0 > snapshot {
            return;
        }
        if row.len() > self.stride() {
            self.widen(row.len());
        }
        let stride = self.stride();
        self.quantised[at * stride..][..row.len()].copy_from_slice(row);
        self.heads[at] = (snapshot, index, row.len() as u32);
        self.newest = self.newest.max(snapshot);
    }

    #[inline]
    fn stride(&self) -> usize {
        self.quantised.len() / KEPT as usize
    }

    #[cold]
    fn widen(&mut self, stride: usize) {
        let old = self.stride();
        self.quantised.resize(stride * KEPT as usize, 0);
        for at in (0..KEPT as usize).rev() {
            self.quantised.copy_within(at * old..(at + 1) * old, at * stride);
        }
    }
}
