//! Which slot each body is in.

use super::Slot;
use crate::BodyId;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

/// Enough for most games' awake bodies, and small enough to stay in the cache.
const FEWEST_HINTS: usize = 4096;

/// Among many sleepers the tree is deep, and the same few ids are asked for in every tick. So the
/// last answers are kept by a hash of the id. They are only hints, and no result depends on them.
pub(super) struct Directory {
    pub slots: BTreeMap<BodyId, Slot>,
    hints: Vec<AtomicU32>,
}

impl Default for Directory {
    fn default() -> Self {
        let mut directory = Self { slots: BTreeMap::new(), hints: Vec::new() };
        directory.expect(0);
        directory
    }
}

impl Directory {
    /// Makes room for hints about this many bodies.
    pub fn expect(&mut self, awake: usize) {
        let count = (2 * awake).next_power_of_two().max(FEWEST_HINTS);
        if !(count..=4 * count).contains(&self.hints.len()) {
            self.hints = (0..count).map(|_| AtomicU32::new(0)).collect();
        }
    }

    /// `holds_it` says whether the body with this id is in a slot, which may not even exist.
    #[inline]
    pub fn find(&self, id: BodyId, holds_it: impl FnOnce(Slot) -> bool) -> Option<Slot> {
        // Fibonacci hashing (Knuth), which spreads ids that are evenly spaced.
        let place = id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> (u64::BITS - self.hints.len().trailing_zeros());
        let hint = &self.hints[place as usize];
        let hinted = Some(Slot(hint.load(Ordering::Relaxed))).filter(|&slot| holds_it(slot));
        hinted.or_else(|| {
            self.slots.get(&id).copied().inspect(|slot| hint.store(slot.0, Ordering::Relaxed))
        })
    }
}
