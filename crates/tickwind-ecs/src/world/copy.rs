//! Taking an [`Image`] of a running world, with no long pause.
//!
//! This is the pre-copy of live migration (Clark et al., 2005). Each tick clones a slice of the
//! entities while the columns note what is written, and the last step clones only those rows again.

use super::Image;
use crate::column::{AnyColumn, ColumnCopy, Piece};
use crate::row_set::Rows;
use crate::{Entity, Tick, World};

/// The most slices that a copy is cut into.
const MAX_SLICES: usize = 256;
/// The least in a slice, in words of 64 entities.
const MIN_SLICE: usize = 4;

/// A copy that is under way. Made by [`World::begin_copy`].
pub struct WorldCopy {
    /// The words of entities that are still to be copied.
    left: Vec<u32>,
    slice: usize,
    /// What has been copied of the generations, and then of each component.
    pieces: Vec<Vec<Piece>>,
}

/// A world's values as of one tick, not yet encoded.
pub struct WorldSnapshot {
    tick: Tick,
    generations: ColumnCopy,
    stores: [Vec<ColumnCopy>; 3],
    despawned: Vec<(u32, Entity)>,
}

impl World {
    /// A copy of the whole world. Take it between ticks.
    pub fn image(&self) -> Image {
        let whole = |column| ColumnCopy::whole(column, self.tick());
        self.snapshot(self.entity_columns().map(whole).collect()).into_image()
    }

    /// Starts a copy that is spread over up to 256 ticks. A world makes one at a time, so an earlier
    /// one must not be used again.
    pub fn begin_copy(&mut self) -> WorldCopy {
        self.entity_columns().for_each(AnyColumn::note_writes);
        let left: Vec<_> = self.generations.present.words().map(|rows| rows.word).collect();
        WorldCopy {
            slice: left.len().div_ceil(MAX_SLICES).max(MIN_SLICE),
            left,
            pieces: Vec::new(),
        }
    }

    /// The generations, and then the components, which keep their places.
    fn entity_columns(&self) -> impl Iterator<Item = &dyn AnyColumn> {
        [&self.generations as &dyn AnyColumn].into_iter().chain(self.components.columns())
    }

    fn snapshot(&self, mut of_entities: Vec<ColumnCopy>) -> WorldSnapshot {
        let (tick, generations) = (self.tick(), of_entities.remove(0));
        let [resources, events] = [&self.resources, &self.events]
            .map(|store| store.columns().map(|column| ColumnCopy::whole(column, tick)).collect());
        let despawned = self.despawned.iter().filter(|entry| entry.0.tick == tick);
        let despawned = despawned.map(|&(stamp, entity)| (stamp.step, entity)).collect();
        WorldSnapshot { tick, generations, stores: [of_entities, resources, events], despawned }
    }
}

impl WorldCopy {
    /// Copies the next slice of `world`, between ticks. True once there is none left.
    pub fn advance(&mut self, world: &World) -> bool {
        let words = self.left.split_off(self.left.len().saturating_sub(self.slice));
        self.pieces.resize_with(world.entity_columns().count(), Vec::new);
        for (column, pieces) in world.entity_columns().zip(&mut self.pieces) {
            let rows = words.iter().map(|&word| Rows { word, bits: column.present().word(word) });
            let rows: Vec<_> = rows.filter(|rows| rows.bits != 0).collect();
            pieces.extend((!rows.is_empty()).then(|| column.copy_rows(&rows)));
        }
        self.left.is_empty()
    }

    /// The world as it now is, between ticks. It costs the slices that are left, the resources, and
    /// what has been written since the copy began.
    pub fn finish(mut self, world: &World) -> WorldSnapshot {
        while !self.advance(world) {}
        let copies = world.entity_columns().zip(self.pieces).map(|(column, mut pieces)| {
            // A column that was made, loaded or adopted since has noted nothing.
            let Some(written) = column.take_noted_writes(world.now) else {
                return ColumnCopy::whole(column, world.tick());
            };
            pieces.push(column.copy_rows(&written.words().collect::<Vec<_>>()));
            ColumnCopy::of(column, world.tick(), pieces)
        });
        world.snapshot(copies.collect())
    }
}

impl WorldSnapshot {
    /// Encodes it, which costs the whole world and can be done on any thread.
    pub fn into_image(self) -> Image {
        let stores = self.stores.map(|store| {
            let mut images: Vec<_> = store.into_iter().filter_map(ColumnCopy::into_image).collect();
            images.sort_by(|a, b| a.name.cmp(&b.name));
            images
        });
        let (tick, despawned) = (self.tick, self.despawned);
        Image { tick, generations: self.generations.into_image(), stores, despawned }
    }
}
