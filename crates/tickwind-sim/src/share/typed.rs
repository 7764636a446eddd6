//! Replicating a component that has a Rust type.

use super::{Share, SharedType, StoredReader, Written};
use std::marker::PhantomData;
use tickwind_ecs::{Component, Entity, Tick, World};
use tickwind_wire::delta::{RowReader, RowWriter};
use tickwind_wire::{
    BitReader, BitWriter, Data, DecodeError, LostFields, Reader, Schema, Sink, Source, digest,
    holds_nan,
};

pub(crate) struct Shared<T>(pub Share, pub PhantomData<fn() -> T>);

/// Writes only what differs, so that an equal value marks no change.
fn put<T: Component>(world: &mut World, entity: Entity, value: Option<T>) {
    match (value, world.get_mut::<T>(entity)) {
        (Some(value), Some(mut held)) => held.set(value),
        (Some(value), None) => _ = world.insert(entity, value),
        (None, _) => _ = world.remove::<T>(entity),
    }
}

fn put_packed<T: Component>(
    world: &mut World,
    entity: Entity,
    input: &mut impl Source,
) -> Result<(), DecodeError> {
    let value = input.flag()?.then(|| T::read_packed(input)).transpose()?;
    put(world, entity, value);
    Ok(())
}

fn write_if_sound<T: Data, S: Sink>(
    value: Option<&T>,
    out: &mut S,
    write: impl FnOnce(&T, &mut S),
) -> Written {
    let sound = value.filter(|value| !holds_nan(*value));
    out.flag(sound.is_some());
    let Some(sound) = sound else {
        return if value.is_some() { Written::NotANumber } else { Written::Absence };
    };
    write(sound, out);
    Written::Value
}

impl<T: Component> SharedType for Shared<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn id(&self) -> &'static str {
        T::ID
    }

    fn former_ids(&self) -> &'static [&'static str] {
        T::FORMER_IDS
    }

    fn share(&self) -> Share {
        self.0
    }

    fn schema(&self) -> Schema {
        Option::<T>::schema()
    }

    fn rounds(&self) -> bool {
        T::ROUNDS
    }

    fn changes_since(&self, world: &World, tick: Tick, indices: &mut Vec<u32>) {
        indices.extend(world.changes_since::<T>(tick));
    }

    fn is_on(&self, world: &World, entity: Entity) -> bool {
        world.has::<T>(entity)
    }

    fn digest(&self, world: &World, entity: Entity) -> Option<u64> {
        world.get::<T>(entity).map(|value| digest(&*value))
    }

    fn write(&self, world: &World, entity: Entity, out: &mut BitWriter) -> Written {
        write_if_sound(world.get::<T>(entity).as_deref(), out, T::write)
    }

    fn read(
        &self,
        world: &mut World,
        entity: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        Option::<T>::read(input).map(|value| put(world, entity, value))
    }

    fn write_packed(&self, world: &World, entity: Entity, out: &mut BitWriter) -> Written {
        write_if_sound(world.get::<T>(entity).as_deref(), out, T::write_packed)
    }

    fn read_packed(
        &self,
        world: &mut World,
        entity: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        put_packed::<T>(world, entity, input)
    }

    fn write_quantised(&self, world: &World, entity: Entity, quantised: &mut Vec<i64>) -> Written {
        write_if_sound(
            world.get::<T>(entity).as_deref(),
            &mut RowWriter(quantised),
            T::write_packed,
        )
    }

    fn read_quantised(
        &self,
        world: &mut World,
        entity: Entity,
        quantised: &mut RowReader<'_>,
    ) -> Result<(), DecodeError> {
        put_packed::<T>(world, entity, quantised)
    }

    fn copy(&self, from: &World, to: &mut World, entity: Entity) {
        put(to, entity, from.get::<T>(entity).as_deref().cloned());
    }

    fn stored_reader(&self, schema: &Schema) -> StoredReader {
        let reader = Reader::<Option<T>>::new(schema, LostFields::Skip);
        Box::new(move |world, entity, bytes| {
            reader.decode(bytes).map(|value| put(world, entity, value))
        })
    }
}
