//! The exact state of a predicted set: its encoding.

use super::hasher::SetHasher;
use crate::replication::{Kinds, each_bit, kinds_where};
use std::collections::{BTreeMap, BTreeSet};
use tickwind_ecs::{Entity, Tick, World};
use tickwind_math::Pose;
use tickwind_physics::BodyId;
use tickwind_sim::{Audience, Message, Owner, PlayerId, Rules, Simulation};
use tickwind_wire::{BitWriter, Bytes, Data, Sink, digest};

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
    kinds_where(rules, |shared| owned || shared.share().audience != Audience::Owner)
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

struct Encoded {
    digest: u64,
    bytes: Bytes,
    /// The indices of the bodies outside the group that its contacts and joints tell of.
    supports: Vec<u32>,
}

/// The groups encoded in one tick, so that clients who predict the same island share the work.
#[derive(Default)]
pub(super) struct Groups {
    tick: Tick,
    /// By lowest entity, size, whether the island's own state is included, and the receiver if it
    /// owns some of the group.
    encoded: BTreeMap<(Entity, usize, bool, Option<PlayerId>), Encoded>,
    group: Vec<Entity>,
}

impl Groups {
    /// Calls `each` with the digest and bytes of every group of the sorted `set`. An island that
    /// touches an index which the player does not `see` goes without its contacts.
    pub(super) fn of_set(
        &mut self,
        simulation: &Simulation,
        player: PlayerId,
        set: &[Entity],
        hasher: &mut SetHasher,
        sees: impl Fn(u32) -> bool,
        mut each: impl FnMut(u64, &Bytes),
    ) {
        if std::mem::replace(&mut self.tick, simulation.tick()) != simulation.tick() {
            self.encoded.clear();
        }
        let mut in_earlier_island = BTreeSet::<Entity>::new();
        for &entity in set {
            // An island goes whole, when the set comes to its first member.
            if in_earlier_island.remove(&entity) {
                continue;
            }
            self.group.clear();
            let island = super::reach::island_of(simulation, entity, set.len());
            self.group.extend(island.into_iter().flatten());
            let is_island = !self.group.is_empty()
                && self.group.iter().all(|member| set.binary_search(member).is_ok());
            let group = if is_island { &self.group[..] } else { std::slice::from_ref(&entity) };
            in_earlier_island.extend(&group[1..]);
            let owner = group
                .iter()
                .any(|&member| is_owned(simulation.world(), member, player))
                .then_some(player);
            for whole in [is_island, false] {
                let encoded = self
                    .encoded
                    .entry((entity, group.len(), whole, owner))
                    .or_insert_with(|| capture(simulation, player, group, whole, hasher));
                if encoded.supports.iter().all(|&index| sees(index)) {
                    each(encoded.digest, &encoded.bytes);
                    break;
                }
            }
        }
    }
}

fn capture(
    simulation: &Simulation,
    player: PlayerId,
    group: &[Entity],
    is_island: bool,
    hasher: &mut SetHasher,
) -> Encoded {
    let (world, rules) = (simulation.world(), simulation.rules());
    let mut out = BitWriter::new();
    let entities = group.iter().map(|&entity| {
        let owned = is_owned(world, entity, player);
        out.clear();
        let present = hasher.kinds_on(simulation, entity);
        for kind in each_bit(visible_kinds(rules, owned)) {
            let shared = &rules.shared()[kind];
            // A NaN could not be read, and would keep the client from ever predicting again.
            if present >> kind & 1 == 1 && !shared.holds_nan(world, entity) {
                shared.write(world, entity, &mut out);
            } else {
                out.flag(false);
            }
        }
        (entity, owned, out.as_bytes().into())
    });
    let island =
        is_island.then(|| simulation.physics().island(BodyId(group[0].index().into()))).flatten();
    let supports =
        island.iter().flat_map(|island| island.supports()).map(|body| body.0 as u32).collect();
    let group = Group {
        entities: entities.collect(),
        island: island.map(|island| island.to_bytes().into()),
    };
    let bytes = Bytes::encoded(&group);
    Encoded { digest: digest(&bytes), bytes, supports }
}
