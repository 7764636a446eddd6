//! Columns of a type that the world has not met.
//!
//! A load puts such rows in a `Column<Untyped>`, which is despawned from, rewound, hashed and saved
//! like any other, and with the same results. The first use of the type adopts it.

use super::{AnyColumn, Column, ColumnImage, Label};
use crate::{Component, Tick};
use std::sync::Arc;
use tickwind_wire::{
    BitWriter, Bytes, Data, DecodeError, LostFields, MigrationError, Reader, Schema, Sink, Source,
};

/// A value's encoding, which follows the schema. Both are empty in an unused slot.
#[derive(Clone)]
pub(crate) struct Untyped(Bytes, Option<Arc<Schema>>);

impl Component for Untyped {
    const NAME: &'static str = "Untyped";
}

impl Data for Untyped {
    fn blank() -> Self {
        Self(Bytes::default(), None)
    }

    fn write(&self, out: &mut impl Sink) {
        if let Some(schema) = &self.1 {
            schema.rewrite(&self.0, out).expect("the bytes were checked when they were loaded");
        }
    }

    fn read(_: &mut impl Source) -> Result<Self, DecodeError> {
        Err(DecodeError::Invalid("a value with no schema"))
    }

    fn schema() -> Schema {
        Schema::Bytes
    }
}

impl Column<Untyped> {
    /// Holds `image` as committed at `tick`.
    pub(crate) fn untyped(image: &ColumnImage, tick: Tick) -> Result<Self, MigrationError> {
        let (schema, mut scratch) = (Arc::new(image.schema.clone()), BitWriter::new());
        let mut column = Self::from_image(image, tick, &mut |bytes| {
            scratch.clear();
            schema.rewrite(bytes, &mut scratch)?;
            Ok(Untyped(bytes.clone(), Some(schema.clone())))
        })?;
        column.label = Some(Label { id: image.name.clone(), schema });
        Ok(column)
    }

    /// The same rows, changes and history, as `T`s.
    ///
    /// # Panics
    /// If they do not fit `T`. A load rules that out, unless it cannot tell which type is meant.
    pub(crate) fn adopt<T: Component>(&self) -> Column<T> {
        let reader = Reader::<T>::new(&self.schema(), LostFields::Refuse);
        let typed = |value: &Untyped| {
            let read = reader.decode(&value.0);
            read.unwrap_or_else(|cause| panic!("the saved {:?} cannot be read: {cause}", T::ID))
        };
        let (mut column, values) = (Column::<T>::new(false), self.values());
        for row in self.present.iter() {
            column.put(row, values.get(row).map(typed));
        }
        column.fresh = self.fresh.clone();
        column.log = self.log.clone();
        column.journal = self.journal.as_ref().map(|journal| journal.map(typed));
        column
    }
}
