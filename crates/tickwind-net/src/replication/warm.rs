//! Fetching memory ahead of need.
//!
//! What is known of a client, and much of the server's encoded world, have left the cache since the last
//! tick. A loop that decides something by each item waits for them one at a time. A loop that only
//! reads them waits for many at once, so it pays to run that first.

/// Makes the reads that give these `values`.
#[inline]
pub(super) fn warm(values: impl Iterator<Item = u64>) {
    std::hint::black_box(values.fold(0, |all, value| all ^ value));
}
