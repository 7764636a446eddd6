//! The exact state of a predicted set, as a client reads it. The server's
//! [`SyncWriter`](super::sync_writer::SyncWriter) writes the same without building it.

use crate::replication::Kinds;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_math::Pose;
use tickwind_sim::{Message, Owner, PlayerId, Rules, Simulation};
use tickwind_wire::{Bytes, Data};

/// The state of one client's predicted set at the end of one tick.
#[derive(Data, Clone, Debug)]
pub(crate) struct Sync {
    pub tick: Tick,
    /// The sync whose groups [`Part::Held`] refers to. The client may forget those before it.
    pub base: Tick,
    pub hash: u32,
    pub parts: Vec<Part>,
    /// The effects that the player's own entities have lately raised.
    pub effects: Vec<(Tick, Entity, Message)>,
    /// From [`state_syncs`].
    pub states: Vec<Bytes>,
}

#[derive(Data, Clone, Debug)]
pub(crate) enum Part {
    /// An encoded [`Group`].
    Sent(Bytes),
    /// The digest of one that has not changed since the base, as a sleeping island has not.
    Held(u64),
}

/// An island of bodies, or one entity that is in none.
#[derive(Data, Clone, Debug)]
pub(crate) struct Group {
    /// Each with its components, which [`visible_kinds`] lists.
    pub entities: Vec<(Entity, bool, Bytes)>,
    /// The island's contacts, impulses and sleep.
    pub island: Option<Bytes>,
}

/// The components that a predicting client holds of an entity, which it may or may not own.
pub(super) fn visible_kinds(rules: &Rules, owned: bool) -> Kinds {
    Kinds::matching(rules, |shared| owned || !shared.share().audience.is_private())
}

/// What each plugin's state says for a set: the player's `owned` entities that are alive, and the
/// other `members`.
pub(super) fn state_syncs(
    simulation: &Simulation,
    owned: &[Entity],
    members: &[Entity],
) -> Vec<Bytes> {
    if !simulation.has_plugin_state() {
        return Vec::new();
    }
    let mut set = [owned, members].concat();
    set.retain(|&entity| simulation.world().contains(entity));
    set.sort_unstable();
    set.dedup();
    simulation.write_state_syncs(&set)
}

pub(super) fn is_owned(world: &World, entity: Entity, player: PlayerId) -> bool {
    world.get::<Owner>(entity).is_some_and(|owner| owner.0 == player)
}

/// The position of a player's entity in steps of 1/32 m, wrapping every 8 m.
pub(super) fn rough_place(simulation: &Simulation, player: PlayerId) -> [i8; 3] {
    let pose = simulation
        .observer()
        .player(player)
        .and_then(|entity| simulation.world().get::<Pose>(entity));
    pose.map_or([0; 3], |pose| {
        (pose.position * 32.0).round().to_array().map(|steps| steps as i64 as i8)
    })
}
