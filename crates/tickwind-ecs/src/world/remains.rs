//! Copies of single components, and of those that an entity had as it was despawned.

use super::store::key_of;
use crate::column::Piece;
use crate::row_set::Rows;
use crate::{Descriptor, Entity, World};
use tickwind_wire::Bytes;

/// A clone of some of an entity's components, which can be encoded later and on another thread.
pub struct EntityCopy(Vec<Option<Piece>>);

impl EntityCopy {
    /// The exact encoding of each, in the order asked for, with `None` for one that it lacked.
    pub fn encode(self) -> Vec<Option<Bytes>> {
        self.0.into_iter().map(|piece| piece?().pop()?.1).collect()
    }
}

/// What is to be copied of despawned entities, and the copies so far. It is no part of the state.
#[derive(Default)]
pub(super) struct Remains {
    /// With the id of the component that marks such an entity.
    wanted: Option<(&'static str, Vec<Descriptor>)>,
    copies: Vec<(Bytes, EntityCopy)>,
}

impl World {
    /// Clones these components of `entity`.
    pub fn copy_of(&self, entity: Entity, components: &[Descriptor]) -> EntityCopy {
        let rows = self.row_of(entity).map(|row| [Rows::one(row)]);
        let copy = |it: &Descriptor| Some(self.components.with_id(it.id())?.copy_rows(&rows?));
        EntityCopy(components.iter().map(copy).collect())
    }

    /// From now on, keeps `components` of each entity that is despawned while it has a `Marker`.
    pub fn keep_remains<Marker: crate::Component>(&mut self, components: Vec<Descriptor>) {
        self.remains.wanted = Some((Marker::ID, components));
    }

    /// Takes those copies, oldest first, each with the encoding of its marker.
    pub fn take_remains(&mut self) -> Vec<(Bytes, EntityCopy)> {
        std::mem::take(&mut self.remains.copies)
    }

    pub(super) fn note_remains(&mut self, entity: Entity) {
        let Some((marker, components)) = &self.remains.wanted else { return };
        let marker = self.components.with_id(marker).and_then(|it| it.encoded(entity.index()));
        let Some(marker) = marker else { return };
        let take = |it: &Descriptor| {
            Some(self.components.with_key_mut(key_of(it.id()))?.take_row(entity.index()))
        };
        self.remains.copies.push((marker, EntityCopy(components.iter().map(take).collect())));
    }
}
