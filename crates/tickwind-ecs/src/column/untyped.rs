//! Columns whose rows are encodings: of a type that the world has not met, or of one that was
//! declared with no Rust type.
//!
//! A `Column<Untyped>` is despawned from, rewound, hashed and saved like any other, and with the
//! same results. The first use of a Rust type with its id adopts it.

use super::{AnyColumn, Column, ColumnImage, Label};
use crate::{Component, Descriptor, Tick};
use std::sync::Arc;
use tickwind_wire::{
    BitReader, BitWriter, Bytes, Data, DecodeError, LostFields, Migration, MigrationError, Reader,
    Schema, Sink, Source,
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
            schema.rewrite(&self.0, out).expect("the bytes were checked when they were stored");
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
        column.label = Some(Label { id: image.name.clone(), schema, declared: None });
        Ok(column)
    }

    /// Holds `image`, in the layout of `component`, as committed at `tick`.
    pub(super) fn migrated(
        image: &ColumnImage,
        tick: Tick,
        component: &Descriptor,
        lost: LostFields,
    ) -> Result<Self, MigrationError> {
        let migration = Migration::new(&image.schema, component.layout(), lost);
        let column = Self::from_image(image, tick, &mut |bytes| {
            Ok(Untyped(migration.apply(bytes)?, Some(component.schema.clone())))
        })?;
        Ok(Self { label: Self::declared(component, false).label, ..column })
    }

    pub(crate) fn insert_untyped(
        &mut self,
        row: u32,
        mut input: BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let schema = self.label.as_ref().expect("an untyped column has a label").schema.clone();
        let value = schema.read_one(&mut input)?;
        self.insert(row, Untyped(value, Some(schema)));
        Ok(())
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
        column.noted = self.noted.clone();
        column.journal = self.journal.as_ref().map(|journal| journal.map(typed));
        column
    }
}
