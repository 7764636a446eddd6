//! A component's type as a value.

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
}

impl Descriptor {
    /// The first three are as in [`Component`](crate::Component).
    pub fn new(
        name: &'static str,
        id: &'static str,
        former_ids: &'static [&'static str],
        layout: Layout,
    ) -> Self {
        Self { name, id, former_ids, schema: layout.schema().into(), layout: layout.into() }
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
