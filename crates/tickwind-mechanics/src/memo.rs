//! Keeping what is slow to work out, for as long as it is in use.

use std::collections::BTreeMap;
use tickwind_ecs::Tick;
use tickwind_sim::Observer;

/// Nothing is forgotten while there are fewer than this.
const FEWEST: usize = 64;
/// Nor is what has been used within this many ticks.
const RECENT: u64 = 120;

struct Memo<V> {
    values: BTreeMap<u64, (V, Tick)>,
    /// How many were left by the last sweep.
    kept: usize,
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self { values: BTreeMap::new(), kept: 0 }
    }
}

/// The `V` of which `key` is a digest of all that `make` depends on.
pub(crate) fn memo<V: Clone + Send + 'static>(
    world: &Observer,
    key: u64,
    make: impl FnOnce() -> V,
) -> V {
    let (mut memo, now) = (world.cache::<Memo<V>>(), world.tick());
    if memo.values.len() > FEWEST.max(2 * memo.kept) {
        memo.values.retain(|_, it| it.1.0.abs_diff(now.0) < RECENT);
        memo.kept = memo.values.len();
    }
    let entry = memo.values.entry(key).or_insert_with(|| (make(), now));
    entry.1 = now;
    entry.0.clone()
}
