//! A component's type as a value.

use crate::column::FloatStorage;
use std::sync::Arc;
use tickwind_wire::{Layout, Schema};

/// All that it takes to read and write a component without its Rust type, if it has one. Cheap to
/// clone.
#[derive(Clone, Debug)]
pub struct Descriptor {
    name: &'static str,
    id: &'static str,
    former_ids: &'static [&'static str],
    layout: Arc<Layout>,
    pub(crate) schema: Arc<Schema>,
    /// What a world finds its column by.
    pub(crate) key: u64,
    pub(crate) floats: Option<FloatStorage>,
}

impl Descriptor {
    /// The first three are as in [`Component`](crate::Component).
    pub fn new(
        name: &'static str,
        id: &'static str,
        former_ids: &'static [&'static str],
        layout: Layout,
    ) -> Self {
        Self {
            name,
            id,
            former_ids,
            schema: layout.schema().into(),
            layout: layout.into(),
            floats: None,
            key: crate::world::key_of(id),
        }
    }

    /// The same. If it has no Rust type and holds only one to eight `f32`s, its rows are kept as bare numbers,
    /// for [`World::read_floats`](crate::World::read_floats).
    #[must_use]
    #[inline]
    pub fn in_floats(self) -> Self {
        Self { floats: FloatStorage::of(&self.schema), ..self }
    }

    /// How many numbers a row has, if it is [kept so](Self::in_floats).
    pub fn float_count(&self) -> Option<usize> {
        self.floats.map(|floats| floats.width)
    }

    /// What people call it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What files and packets call it.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The ids under which earlier builds stored it.
    pub fn former_ids(&self) -> &'static [&'static str] {
        self.former_ids
    }

    /// Its fields, with their defaults.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The layout of its encoding.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}
