//! Replicating a component that has no Rust type. None of its fields round, so all its forms are exact.

use super::{Share, SharedType, StoredReader, Written};
use tickwind_ecs::{Descriptor, Entity, Tick, World};
use tickwind_wire::delta::{RowReader, RowWriter};
use tickwind_wire::{
    BitReader, BitWriter, Bytes, Data, DecodeError, LostFields, Migration, Schema, Sink, Source,
    digest,
};

pub(crate) struct SharedDeclared(pub Share, pub Descriptor);

fn read_onto(
    component: &Descriptor,
    world: &mut World,
    entity: Entity,
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let value = input.flag()?.then(|| component.schema().read_one(input)).transpose()?;
    world.set_encoded(entity, component, value.as_deref())
}

impl SharedType for SharedDeclared {
    fn name(&self) -> &'static str {
        self.1.name()
    }

    fn id(&self) -> &'static str {
        self.1.id()
    }

    fn former_ids(&self) -> &'static [&'static str] {
        self.1.former_ids()
    }

    fn share(&self) -> Share {
        self.0
    }

    fn schema(&self) -> Schema {
        self.1.layout().clone().optional().schema()
    }

    fn rounds(&self) -> bool {
        false
    }

    fn changes_since(&self, world: &World, tick: Tick, indices: &mut Vec<u32>) {
        indices.extend(world.changes_of(&self.1, tick));
    }

    fn is_on(&self, world: &World, entity: Entity) -> bool {
        world.holds(entity, &self.1)
    }

    fn digest(&self, world: &World, entity: Entity) -> Option<u64> {
        world.encoded(entity, &self.1).map(|bytes| digest(&bytes))
    }

    fn write(&self, world: &World, entity: Entity, out: &mut BitWriter) -> Written {
        let (schema, held) = (self.1.schema(), world.encoded(entity, &self.1));
        // Only a save, or a Rust type of the same name, can have put a NaN there.
        let sound = held.as_ref().filter(|it| schema.read_one(&mut BitReader::new(it)).is_ok());
        out.flag(sound.is_some());
        match sound.map(|bytes| schema.rewrite(bytes, out)) {
            Some(_) => Written::Value,
            None if held.is_some() => Written::NotANumber,
            None => Written::Absence,
        }
    }

    fn read(
        &self,
        world: &mut World,
        entity: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        read_onto(&self.1, world, entity, input)
    }

    fn write_packed(&self, world: &World, entity: Entity, out: &mut BitWriter) -> Written {
        self.write(world, entity, out)
    }

    fn read_packed(
        &self,
        world: &mut World,
        entity: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        self.read(world, entity, input)
    }

    fn write_quantised(&self, world: &World, entity: Entity, quantised: &mut Vec<i64>) -> Written {
        let mut exact = BitWriter::new();
        let written = self.write(world, entity, &mut exact);
        RowWriter(quantised).blob(exact.as_bytes());
        written
    }

    fn read_quantised(
        &self,
        world: &mut World,
        entity: Entity,
        quantised: &mut RowReader<'_>,
    ) -> Result<(), DecodeError> {
        self.read(world, entity, &mut BitReader::new(&Bytes::read(quantised)?))
    }

    fn copy(&self, from: &World, to: &mut World, entity: Entity) {
        _ = to.set_encoded(entity, &self.1, from.encoded(entity, &self.1).as_deref());
    }

    fn stored_reader(&self, schema: &Schema) -> StoredReader {
        let component = self.1.clone();
        let migration =
            Migration::new(schema, &component.layout().clone().optional(), LostFields::Skip);
        Box::new(move |world, entity, bytes| {
            Ok(read_onto(&component, world, entity, &mut BitReader::new(&migration.apply(bytes)?))?)
        })
    }
}
