//! The entities that changed in one snapshot, other than by simply moving on.

use super::Kinds;
use super::replicated_world::Key;
use super::selection::{Concern, Selection};
use tickwind_math::DVec3;

/// What happened to one index in one snapshot.
#[derive(Clone, Copy)]
pub(super) struct EntityChange {
    pub key: Key,
    pub kinds: Kinds,
    pub position: DVec3,
    /// Whether this index now belongs to another entity.
    pub reborn: bool,
    /// Whether anything but its position changed that bears on who sees it.
    pub relabelled: bool,
}

#[derive(Default)]
pub(super) struct SnapshotChanges {
    /// In order of index.
    pub list: Vec<EntityChange>,
    /// Of places in the list.
    pub selection: Selection,
}

impl SnapshotChanges {
    pub fn clear(&mut self) {
        self.list.clear();
        self.selection.clear();
    }

    pub fn push(&mut self, change: EntityChange, concern: Concern) {
        self.selection.add(self.list.len(), concern);
        self.list.push(change);
    }
}
