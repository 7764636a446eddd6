//! Which index a new entity gets.
//!
//! The answer depends only on what is alive and on what died in this tick, never on older history,
//! so there is no free list to rewind or save.
//!
//! The lowest indices are cut into *id ranges*. Only spawns made for one player use that player's id range,
//! so a client can tell the index that the server will choose without seeing the rest of the world.

use crate::row_set::RowSet;
use crate::{Entity, Tick};

pub(crate) const ID_RANGES: u32 = 512;
pub(crate) const ID_RANGE_SIZE: u32 = 512;
pub(crate) const FIRST_SHARED: u32 = ID_RANGES * ID_RANGE_SIZE;
/// Each tick starts this far along its id range, so a spawn that the server refuses does not shift
/// those of later ticks.
const ID_RANGE_STRIDE: u64 = 4;

#[derive(Debug)]
pub(crate) struct Ids {
    /// Alive, promised to a deferred spawn, or despawned in the open tick.
    taken: RowSet,
    /// No shared index below this is free.
    lowest_free: u32,
}

impl Default for Ids {
    fn default() -> Self {
        Self { taken: RowSet::default(), lowest_free: FIRST_SHARED }
    }
}

impl Ids {
    pub fn take_shared(&mut self, tick: Tick) -> Entity {
        let index = self.taken.first_absent(self.lowest_free);
        assert!(
            index < Entity::INDEX_LIMIT,
            "a world holds at most {} entities",
            index - FIRST_SHARED
        );
        self.lowest_free = index + 1;
        self.take(index, tick)
    }

    pub fn take_in_range(&mut self, id_range: u32, tick: Tick) -> Option<Entity> {
        let first = (id_range < ID_RANGES).then(|| id_range * ID_RANGE_SIZE)?;
        let start = (tick.0.wrapping_mul(ID_RANGE_STRIDE) % u64::from(ID_RANGE_SIZE)) as u32;
        let mut indices = (0..ID_RANGE_SIZE).map(|probe| first + (start + probe) % ID_RANGE_SIZE);
        let index = indices.find(|&index| !self.taken.contains(index))?;
        Some(self.take(index, tick))
    }

    fn take(&mut self, index: u32, tick: Tick) -> Entity {
        self.set_taken(index, true);
        Entity::from_parts(index, tick.0 as u32)
    }

    pub fn set_taken(&mut self, index: u32, taken: bool) {
        self.taken.set(index, taken);
        if !taken && index >= FIRST_SHARED {
            self.lowest_free = self.lowest_free.min(index);
        }
    }
}
