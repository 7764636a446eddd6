//! Reading and writing components as encodings, for callers that have no Rust type for them.

use crate::column::{Column, Untyped};
use crate::query::Selection;
use crate::row_set::{RowSet, Rows};
use crate::tick::Stamp;
use crate::{Descriptor, Entity, Selected, Tick, World};
use std::any::Any;
use tickwind_wire::{BitReader, Bytes, DecodeError};

/// What a [selection](World::select) asks of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// The entity has it.
    With,
    /// It lacks it.
    Without,
    /// It has it, as [`Query::changed`](crate::Query::changed) asks.
    Changed,
}

impl World {
    /// Makes known a component that has no Rust type. It lives in a column like any other, and a
    /// [load](Self::load) migrates stored values to its layout.
    pub fn declare(&mut self, component: &Descriptor) {
        if self.components.with_key(component.key).is_none() {
            self.components.add(match component.floats {
                Some(floats) => (floats.new)(component, self.history > 0),
                None => Box::new(Column::<Untyped>::declared(component, self.history > 0)),
            });
        }
    }

    /// Whether `entity` has a component.
    pub fn holds(&self, entity: Entity, component: &Descriptor) -> bool {
        let column = self.components.with_key(component.key);
        column.zip(self.row_of(entity)).is_some_and(|(column, row)| column.present().contains(row))
    }

    /// The exact encoding of a component of `entity`.
    pub fn encoded(&self, entity: Entity, component: &Descriptor) -> Option<Bytes> {
        self.components.with_key(component.key)?.encoded(self.row_of(entity)?)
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
        let column = self.components.with_key_mut(component.key).expect("it has been declared");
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
        let rows = self.components.with_key(component.key).map(|column| column.present().iter());
        rows.into_iter().flatten().filter_map(|row| self.entity_at(row)).collect()
    }

    /// The indices of the entities that meet every term.
    pub fn select<'a>(&self, terms: impl IntoIterator<Item = (Term, &'a Descriptor)>) -> Selected {
        let (mut selection, mut words) = (Selection::default(), Vec::new());
        selection.with.push(&self.generations.present);
        for (term, component) in terms {
            let column = self.components.with_key(component.key);
            let rows = column.map_or(RowSet::EMPTY, |column| column.present());
            if term == Term::Without {
                selection.without.push(rows)
            } else {
                selection.with.push(rows)
            }
            if let Some(column) = column.filter(|_| term == Term::Changed) {
                selection.keep_only(column.rows_after(self.now.a_tick_ago(), self.now));
            }
        }
        selection.for_each_block(|block| {
            let all = block.words.map(|word| Rows { word, bits: block.rows[word as usize % 64] });
            words.extend(all.filter(|rows| rows.bits != 0));
        });
        Selected::new(words)
    }

    /// As [`encoded`](Self::encoded), by index, for many entities.
    pub fn encodings_of(&self, component: &Descriptor) -> impl Fn(u32) -> Option<Bytes> + use<'_> {
        let column = self.components.with_key(component.key);
        move |index| column?.encoded(index)
    }

    /// Copies the numbers of a component that is [kept as floats](Descriptor::in_floats), row after row.
    ///
    /// # Panics
    /// Unless it is so kept, all that are [`selected`](Self::select) have it, and `out` has room.
    pub fn read_floats(&self, component: &Descriptor, selected: &Selected, out: &mut [f32]) {
        let floats = component.floats.expect("the component is kept as floats");
        self.components
            .with_key(component.key)
            .inspect(|column| (floats.read)(*column, selected, out));
    }

    /// Writes those back, and marks the rows that differ. False if any held a NaN, and so was left as it was.
    ///
    /// # Panics
    /// As [`read_floats`](Self::read_floats).
    pub fn write_floats(
        &mut self,
        component: &Descriptor,
        selected: &Selected,
        new: &[f32],
    ) -> bool {
        let floats = component.floats.expect("the component is kept as floats");
        self.components
            .with_key_mut(component.key)
            .is_none_or(|column| (floats.write)(column, selected, new))
    }

    /// As [`changes_since`](Self::changes_since).
    pub fn changes_of(
        &self,
        component: &Descriptor,
        tick: Tick,
    ) -> impl Iterator<Item = u32> + use<> {
        let column = self.components.with_key(component.key);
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
