//! Reading and writing components as encodings, for callers that have no Rust type for them.

use crate::column::{Column, Untyped};
use crate::tick::Stamp;
use crate::{Descriptor, Entity, Tick, World};
use std::any::Any;
use tickwind_wire::{BitReader, Bytes, DecodeError};

impl World {
    /// Makes known a component that has no Rust type. It lives in a column like any other, and a
    /// [load](Self::load) migrates stored values to its layout.
    pub fn declare(&mut self, component: &Descriptor) {
        if self.components.with_id(component.id()).is_none() {
            self.components.add(Box::new(Column::declared(component, self.history > 0)));
        }
    }

    /// The exact encoding of a component of `entity`.
    pub fn encoded(&self, entity: Entity, component: &Descriptor) -> Option<Bytes> {
        self.components.with_id(component.id())?.encoded(self.row_of(entity)?)
    }

    /// Gives `entity` the component that `bytes` encode, or with `None` takes it away. A value that
    /// equals the one held marks no change. It does nothing if the entity is not alive.
    pub fn set_encoded(
        &mut self,
        entity: Entity,
        component: &Descriptor,
        bytes: Option<&[u8]>,
    ) -> Result<(), DecodeError> {
        self.put_encoded(entity, component, bytes, BitReader::new)
    }

    /// The same for a value that a world once held, which may therefore hold a NaN.
    pub fn restore_encoded(
        &mut self,
        entity: Entity,
        component: &Descriptor,
        bytes: &[u8],
    ) -> Result<(), DecodeError> {
        self.put_encoded(entity, component, Some(bytes), |it| BitReader::new(it).allowing_nan())
    }

    fn put_encoded<'a>(
        &mut self,
        entity: Entity,
        component: &Descriptor,
        bytes: Option<&'a [u8]>,
        reader: fn(&'a [u8]) -> BitReader<'a>,
    ) -> Result<(), DecodeError> {
        let Some(row) = self.row_of(entity) else { return Ok(()) };
        if self.encoded(entity, component).as_deref() == bytes {
            return Ok(());
        }
        self.declare(component);
        let column = self.components.with_id_mut(component.id()).expect("it has been declared");
        match (bytes.map(reader), (&mut *column as &mut dyn Any).downcast_mut::<Column<Untyped>>())
        {
            (Some(input), Some(untyped)) => untyped.insert_untyped(row, input)?,
            (Some(input), None) => column.insert_encoded(row, input)?,
            (None, _) => column.clear_row(row),
        }
        Ok(())
    }

    /// The entities that have a component, in order.
    pub fn holders_of(&self, component: &Descriptor) -> Vec<Entity> {
        let rows = self.components.with_id(component.id()).map(|column| column.present().iter());
        rows.into_iter().flatten().filter_map(|row| self.entity_at(row)).collect()
    }

    /// As [`changes_since`](Self::changes_since).
    pub fn changes_of(
        &self,
        component: &Descriptor,
        tick: Tick,
    ) -> impl Iterator<Item = u32> + use<> {
        let column = self.components.with_id(component.id());
        column
            .map(|it| it.rows_after(Stamp::end_of(tick), self.now))
            .unwrap_or_default()
            .into_rows()
    }

    /// Gives `each` the id of every component that has been asked for since the last call, by its
    /// type or its descriptor.
    pub fn take_accessed(&self, each: impl FnMut(&str)) {
        self.components.take_accessed(each);
    }
}
