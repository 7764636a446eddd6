//! One tick of a server's world, to be drawn somewhere else while time stands still.

use super::{Blender, CLOCKS};
use crate::{Assets, PlayerId, Remote, Role, Rules, Simulation, Written};
use std::sync::Arc;
use tickwind_ecs::{Entity, Tick};
use tickwind_wire::{BitReader, BitWriter, Bytes, Data, DecodeError, decode, encode};

/// What is at an index: an entity, and each of its replicated components by its place among those.
type Row = Option<(Entity, Vec<(usize, Bytes)>)>;

#[derive(Data, Clone)]
struct Patch {
    tick: Tick,
    /// Whether any index that it leaves out is empty.
    is_whole: bool,
    rows: Vec<(u32, Row)>,
}

/// The replicated part of a world, all [`Remote`], which frames can read as they do a client's.
pub struct Still {
    simulation: Simulation,
    blender: Blender,
}

impl Still {
    /// With nothing in it.
    pub fn new(rules: Arc<Rules>, assets: Assets) -> Self {
        let nobody = Role::Client(PlayerId(u16::MAX));
        let blender = Blender::new(rules.clone());
        Self { simulation: Simulation::empty(rules, assets, 0, nobody), blender }
    }

    /// What makes a still the same as `simulation` at these indices, or with `None` at all of them.
    pub fn patch(simulation: &Simulation, indices: Option<Vec<u32>>) -> Vec<u8> {
        let (world, shared) = (simulation.world(), simulation.rules().shared());
        let all = || world.query::<Entity>().iter().map(Entity::index).collect();
        let (is_whole, mut out) = (indices.is_none(), BitWriter::new());
        let mut row = |entity| {
            let held = shared.iter().enumerate().filter(|it| it.1.is_on(world, entity));
            let written = held.filter_map(|(kind, shared)| {
                out.clear();
                let is_value = shared.write(world, entity, &mut out) == Written::Value;
                is_value.then(|| (kind, out.as_bytes().into()))
            });
            (entity, written.collect())
        };
        let rows = indices.unwrap_or_else(all).into_iter();
        let rows = rows.map(|index| (index, world.entity_at(index).map(&mut row))).collect();
        encode(&Patch { tick: world.tick(), is_whole, rows })
    }

    /// Takes in a [`patch`](Self::patch) that the same build has made.
    pub fn apply(&mut self, patch: &[u8]) -> Result<(), DecodeError> {
        let Patch { tick, is_whole, rows } = decode(patch)?;
        let rules = self.simulation.rules().clone();
        let world = self.simulation.world_mut();
        let mut gone = if is_whole { world.query::<Entity>().entities() } else { Vec::new() };
        gone.retain(|it| rows.binary_search_by_key(&it.index(), |row| row.0).is_err());
        self.blender.touch(gone.iter().map(|it| it.index()).chain(rows.iter().map(|row| row.0)));
        gone.into_iter().for_each(|entity| _ = world.despawn_alone(entity));
        // Each is read apart and then copied, which also takes away what it no longer has.
        let mut read = tickwind_ecs::World::new();
        for (index, row) in rows {
            let held =
                world.entity_at(index).filter(|&it| row.as_ref().is_none_or(|row| row.0 != it));
            held.inspect(|&gone| _ = world.despawn_alone(gone));
            let Some((entity, components)) = row else { continue };
            if !world.contains(entity) {
                world.spawn_as(entity, Remote);
            }
            read.spawn_as(entity, ());
            for (kind, bytes) in components {
                let shared =
                    rules.shared().get(kind).ok_or(DecodeError::Invalid("another build"))?;
                shared.read(&mut read, entity, &mut BitReader::new(&bytes))?;
            }
            rules.shared().iter().for_each(|shared| shared.copy(&read, world, entity));
        }
        self.simulation.jump_to(tick);
        self.simulation.drain_outgoing().for_each(drop);
        // With nothing in its logs, the blender gives each value as the world has it.
        (0..CLOCKS).for_each(|clock| self.blender.set_clock(clock, tick.0 as f64));
        Ok(())
    }

    /// The world, and its values as they are drawn.
    pub fn scene(&mut self) -> (&Simulation, &mut Blender) {
        (&self.simulation, &mut self.blender)
    }
}
