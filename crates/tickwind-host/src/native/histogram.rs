//! Percentiles in fixed memory, counted from any number of threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Each doubling is split into 2⁶ buckets, so a percentile is at most 1.6% too high.
const SPLIT_BITS: u32 = 6;
/// Values are clamped below 2⁴⁰, which in microseconds is twelve days.
const VALUE_BITS: u32 = 40;

/// Counts of values, in buckets whose width grows with them.
pub struct Histogram {
    buckets: Vec<AtomicU64>,
    sum: AtomicU64,
}

impl Default for Histogram {
    fn default() -> Self {
        let buckets = (0..=bucket_of(u64::MAX)).map(|_| AtomicU64::new(0)).collect();
        Self { buckets, sum: AtomicU64::new(0) }
    }
}

impl Histogram {
    /// Counts one value.
    pub fn add(&self, value: u64) {
        self.buckets[bucket_of(value)].fetch_add(1, Relaxed);
        self.sum.fetch_add(value, Relaxed);
    }

    /// Counts it in microseconds.
    pub fn add_time(&self, time: Duration) {
        self.add(time.as_micros() as u64);
    }

    /// The sum of the values.
    pub fn sum(&self) -> u64 {
        self.sum.load(Relaxed)
    }

    /// How many values there are.
    pub fn count(&self) -> u64 {
        self.buckets.iter().map(|count| count.load(Relaxed)).sum()
    }

    /// How many values are below `limit`, which is exact for a power of two.
    pub fn count_below(&self, limit: u64) -> u64 {
        self.buckets[..bucket_of(limit)].iter().map(|count| count.load(Relaxed)).sum()
    }

    /// A value that this share of the values do not exceed. 0 if there are none.
    pub fn percentile(&self, share: f64) -> u64 {
        let mut left = (self.count() as f64 * share).ceil() as u64;
        let bucket = self.buckets.iter().position(|count| {
            left = left.saturating_sub(count.load(Relaxed));
            left == 0
        });
        bucket.map_or(0, highest_in)
    }
}

fn bucket_of(value: u64) -> usize {
    let value = value.min((1 << VALUE_BITS) - 1);
    let shift = (value | 1).ilog2().saturating_sub(SPLIT_BITS);
    ((u64::from(shift) << SPLIT_BITS) + (value >> shift)) as usize
}

fn highest_in(bucket: usize) -> u64 {
    let shift = (bucket >> SPLIT_BITS).saturating_sub(1);
    (((bucket - (shift << SPLIT_BITS)) as u64 + 1) << shift) - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_never_below_that_of_a_sorted_list_nor_far_above() {
        let (histogram, mut rng) = (Histogram::default(), tickwind_math::Rng::new(1));
        let mut values: Vec<u64> = (0..1000).map(|_| rng.bits() >> (25 + rng.below(39))).collect();
        values.iter().for_each(|&value| histogram.add(value));
        values.sort_unstable();
        for eighths in 1..=8 {
            let (exact, found) =
                (values[eighths * 125 - 1], histogram.percentile(eighths as f64 / 8.0));
            assert!((exact..=exact + exact / 64).contains(&found), "{found} for {exact}");
        }
        assert_eq!(histogram.count_below(4096), values.partition_point(|&v| v < 4096) as u64);
    }
}
