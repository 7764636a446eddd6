//! Reading syncs on a client, and laying one over its world.

use super::sync::{Blob, Halves, Member, RoughMotion, State, Sync};
use crate::protocol::MAX_TICK;
use crate::replication::Kinds;
use std::collections::BTreeMap;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_math::Pose;
use tickwind_physics::{BodyId, IslandState};
use tickwind_sim::{Rules, Simulation, Velocity};
use tickwind_wire::{BitReader, Bytes, DecodeError, decode};

/// The most syncs whose blobs are kept for the server to refer to.
const MAX_HELD: usize = 128;

#[derive(Default)]
pub(super) struct SyncReader {
    pub newest: Tick,
    /// The blobs of recent syncs.
    held: BTreeMap<Tick, Vec<Bytes>>,
}

/// A sync whose blobs have all been found.
pub(crate) struct Opened {
    pub(super) sync: Sync,
    blobs: Vec<Bytes>,
    halves: [Halves; 2],
    /// In order.
    pub(super) set: Vec<Entity>,
}

impl SyncReader {
    /// Decodes a sync and keeps its blobs. `None` if a later one has already come.
    pub fn open(&mut self, rules: &Rules, payload: &[u8]) -> Result<Option<Opened>, DecodeError> {
        let mut sync: Sync = decode(payload)?;
        if sync.tick <= self.newest || sync.tick >= MAX_TICK {
            return Ok(None);
        }
        let base = self.held.get(&sync.base).map_or(&[][..], |base| base);
        let blobs = std::mem::take(&mut sync.blobs).into_iter().map(|blob| match blob {
            Blob::Sent(bytes) => Some(bytes),
            Blob::Held(place) => base.get(place as usize).cloned(),
        });
        let blobs: Vec<Bytes> =
            blobs.collect::<Option<_>>().ok_or(DecodeError::Invalid("a blob that is not held"))?;
        let places = sync.members.iter().flat_map(|member| match member.state {
            State::Agreed => [None; 2],
            State::Exact { rest, motion } => [Some(rest), Some(motion)],
            State::Rough { rest, .. } => [Some(rest), None],
        });
        if places.flatten().chain(sync.islands.iter().copied()).any(|it| it as usize >= blobs.len())
        {
            return Err(DecodeError::Invalid("a blob that is not listed"));
        }
        let set: Vec<Entity> = sync.members.iter().map(|member| member.entity).collect();
        if !set.is_sorted_by(|a, b| a.index() < b.index())
            || set.last().is_some_and(|last| last.index() >= Entity::INDEX_LIMIT)
        {
            return Err(DecodeError::Invalid("an entity out of order or out of range"));
        }
        self.held.retain(|&tick, _| tick >= sync.base);
        if let Some(&second) = self.held.keys().nth(1).filter(|_| self.held.len() >= MAX_HELD) {
            self.held.remove(&second);
        }
        self.held.insert(sync.tick, blobs.clone());
        self.newest = sync.tick;
        Ok(Some(Opened { sync, blobs, halves: Halves::both(rules), set }))
    }
}

impl Opened {
    pub fn tick(&self) -> Tick {
        self.sync.tick
    }

    /// Gives `member` its components in `world`, and says which those are. A rough motion is left out
    /// where the one that the entity has is as likely to be right.
    pub(super) fn read(
        &self,
        rules: &Rules,
        member: &Member,
        world: &mut World,
    ) -> Result<Kinds, DecodeError> {
        let (entity, halves) = (member.entity, self.halves[usize::from(member.is_owned)]);
        let mut read = |kinds: Kinds, blob: u32| {
            let input = &mut BitReader::new(&self.blobs[blob as usize]);
            kinds.iter().try_for_each(|kind| rules.shared()[kind].read(world, entity, input))
        };
        match member.state {
            State::Agreed => return Ok(Kinds::NONE),
            State::Exact { rest, motion } => {
                read(halves.rest, rest).and(read(halves.motion, motion))?
            }
            State::Rough { rest, motion } => {
                read(halves.rest, rest)?;
                if !is_like(&motion, world, entity) {
                    world.insert(entity, (motion.pose, motion.velocity.unwrap_or_default()));
                }
            }
        }
        Ok(halves.rest | halves.motion)
    }

    /// Gives the members' bodies their contacts and their sleep.
    pub(super) fn restore_islands(&self, simulation: &mut Simulation) {
        // If what one rests on has yet to arrive, it goes without its contacts until the next sync.
        for &blob in &self.sync.islands {
            _ = IslandState::from_bytes(&self.blobs[blob as usize])
                .and_then(|island| simulation.restore_island(&island));
        }
        simulation.settle_bodies();
        for &Member { entity, state, .. } in &self.sync.members {
            let id = BodyId(entity.index().into());
            if let State::Rough { motion: RoughMotion { velocity: None, .. }, .. } = state
                && let Some(body) = simulation.physics().body(id).filter(|body| !body.is_asleep())
            {
                _ = simulation.restore_island(&IslandState::at_rest(id, body.pose()));
                simulation.world_mut().insert(entity, Velocity::default());
            }
        }
    }
}

pub(super) fn is_like(motion: &RoughMotion, world: &World, entity: Entity) -> bool {
    let held = world.get::<Pose>(entity).zip(world.get::<Velocity>(entity));
    held.is_some_and(|(pose, velocity)| motion.is_like(&pose, &velocity))
}
