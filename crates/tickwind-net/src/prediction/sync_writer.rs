//! Writing a [`Sync`](super::sync::Sync) on the server, which in a crowd writes hundreds of groups a tick.

use super::hasher::SetHasher;
use super::reach::island_of;
use super::sync::{is_owned, visible_kinds};
use crate::replication::Kinds;
use std::collections::BTreeMap;
use std::ops::Range;
use tickwind_ecs::{Entity, Tick};
use tickwind_math::Digest;
use tickwind_physics::BodyId;
use tickwind_sim::{PlayerId, Simulation};
use tickwind_wire::{BitWriter, Data, Sink};

/// A group's lowest entity, its size, whether its island's own state is included, and the receiver
/// if that owns some of it.
type GroupKey = (Entity, usize, bool, Option<PlayerId>);

/// One [`Group`](super::sync::Group), by its places in a [`GroupCache`].
#[derive(Clone)]
struct Encoded {
    digest: u64,
    bytes: Range<usize>,
    supports: Range<usize>,
}

/// The groups encoded in one tick, so that clients who predict the same island share the work.
#[derive(Default)]
struct GroupCache {
    tick: Tick,
    groups: BTreeMap<GroupKey, Encoded>,
    bytes: Vec<u8>,
    /// The indices outside each group that its island's state tells of: its joints, and what it touches.
    supports: Vec<u32>,
    /// The components sent of what the receiver does not own, and of what it does.
    kinds: [Kinds; 2],
    group: BitWriter,
    components: BitWriter,
}

#[derive(Default)]
pub(super) struct SyncWriter {
    cache: GroupCache,
    /// The groups of the set last [gathered](Self::gather).
    parts: Vec<Encoded>,
    group: Vec<Entity>,
    /// For each member of that set, whether an earlier one's island has brought it.
    is_gathered: Vec<bool>,
}

impl SyncWriter {
    /// Encodes every group of the sorted `set`. An island that touches an index which the player
    /// does not `see` goes without its contacts.
    pub fn gather(
        &mut self,
        simulation: &Simulation,
        player: PlayerId,
        set: &[Entity],
        hasher: &mut SetHasher,
        sees: impl Fn(u32) -> bool,
    ) {
        let Self { cache, parts, group, is_gathered } = self;
        cache.open_at(simulation);
        parts.clear();
        is_gathered.clear();
        is_gathered.resize(set.len(), false);
        for (at, &entity) in set.iter().enumerate() {
            if is_gathered[at] {
                continue;
            }
            group.clear();
            group.extend(island_of(simulation, entity, set.len()).into_iter().flatten());
            let places = group.iter().map(|member| set.binary_search(member));
            let is_island = !group.is_empty() && places.clone().all(|place| place.is_ok());
            places.flatten().filter(|_| is_island).for_each(|place| is_gathered[place] = true);
            let group = if is_island { &group[..] } else { std::slice::from_ref(&entity) };

            let mut encoded = cache.get(simulation, player, group, is_island, hasher);
            if !cache.supports[encoded.supports.clone()].iter().all(|&index| sees(index)) {
                encoded = cache.get(simulation, player, group, false, hasher);
            }
            parts.push(encoded);
        }
    }

    /// The digest of each group that was gathered.
    pub fn digests(&self) -> impl Iterator<Item = u64> {
        self.parts.iter().map(|part| part.digest)
    }

    /// Writes those groups as a list of [`Part`](super::sync::Part)s, for a client that has `held`
    /// the ones with these sorted digests.
    pub fn write_parts(&self, held: &[u64], out: &mut BitWriter) {
        for part in &self.parts {
            let is_held = held.binary_search(&part.digest).is_ok();
            out.flag(true);
            out.choice(is_held.into(), 2);
            if is_held {
                part.digest.write(out);
            } else {
                out.blob(&self.cache.bytes[part.bytes.clone()]);
            }
        }
        out.flag(false);
    }
}

impl GroupCache {
    fn open_at(&mut self, simulation: &Simulation) {
        if std::mem::replace(&mut self.tick, simulation.tick()) != simulation.tick() {
            self.groups.clear();
            self.bytes.clear();
            self.supports.clear();
            self.kinds = [false, true].map(|owned| visible_kinds(simulation.rules(), owned));
        }
    }

    fn get(
        &mut self,
        simulation: &Simulation,
        player: PlayerId,
        group: &[Entity],
        is_island: bool,
        hasher: &mut SetHasher,
    ) -> Encoded {
        let owns_any = group.iter().any(|&member| is_owned(simulation.world(), member, player));
        let key = (group[0], group.len(), is_island, owns_any.then_some(player));
        if let Some(encoded) = self.groups.get(&key) {
            return encoded.clone();
        }
        self.group.clear();
        for &entity in group {
            let owned = owns_any && is_owned(simulation.world(), entity, player);
            self.add_entity(simulation, entity, owned, hasher.kinds_on(simulation, entity));
        }
        self.group.flag(false);
        let first = BodyId(group[0].index().into());
        let island = is_island.then(|| simulation.physics().island(first)).flatten();
        self.group.flag(island.is_some());
        let (bytes, supports) = (self.bytes.len(), self.supports.len());
        if let Some(island) = island {
            self.group.blob(&island.to_bytes());
            self.supports.extend(island.supports().map(|body| body.0 as u32));
            self.supports.extend(island.joints().map(|joint| joint.0 as u32));
        }
        self.bytes.extend_from_slice(self.group.as_bytes());
        let mut digest = Digest::default();
        digest.blob(self.group.as_bytes());
        let (bytes, supports) = (bytes..self.bytes.len(), supports..self.supports.len());
        self.groups
            .entry(key)
            .or_insert(Encoded { digest: digest.finish(), bytes, supports })
            .clone()
    }

    fn add_entity(&mut self, simulation: &Simulation, entity: Entity, owned: bool, present: Kinds) {
        let (world, shared) = (simulation.world(), simulation.rules().shared());
        self.components.clear();
        for kind in self.kinds[usize::from(owned)].iter() {
            if present.has(kind) {
                // One with a NaN goes as absent, or it would keep the client from ever predicting again.
                _ = shared[kind].write(world, entity, &mut self.components);
            } else {
                self.components.flag(false);
            }
        }
        self.group.flag(true);
        (entity, owned).write(&mut self.group);
        self.group.blob(self.components.as_bytes());
    }
}
