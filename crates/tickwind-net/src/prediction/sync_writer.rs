//! Writing a [`Sync`](super::sync::Sync) on the server, which in a crowd writes hundreds a second.

use super::hasher::SetHasher;
use super::search::{body_of, island_of};
use super::sync::{Halves, Member, RoughMotion, State, is_owned};
use crate::replication::Kinds;
use crate::row_table::RowTable;
use std::ops::Range;
use tickwind_ecs::{Entity, Tick};
use tickwind_math::Digest;
use tickwind_physics::{BodyId, BodyKind};
use tickwind_sim::{PlayerId, Simulation, Velocity};
use tickwind_wire::{BitWriter, Data, Sink};

/// About what a member takes apart from its blobs, in bytes.
const MEMBER_BYTES: usize = 6;

/// The digests of one sync's blobs, in order, each with its place there.
pub(super) type Contents = Vec<(u64, u32)>;

/// One blob, by its place in a [`Cache`].
#[derive(Clone, Default)]
struct Encoded {
    digest: u64,
    bytes: Range<u32>,
}

/// What has been encoded of one entity. Each part has the tick at which it was.
#[derive(Clone, Default)]
struct Entry {
    /// Its rest and its motion, as others see them. Its owner's are not shared, and so not kept.
    halves: [(Tick, Encoded); 2],
    /// The island of which it is the first body, and the indices outside it that its state tells of: its
    /// joints, and what it touches.
    island: (Tick, Encoded, Range<u32>),
}

/// The blobs encoded in one tick, so that clients who predict the same things share the work.
#[derive(Default)]
struct Cache {
    tick: Tick,
    /// By index, one more than the place in `entries`, or 0.
    places: RowTable<u32>,
    entries: Vec<Entry>,
    bytes: Vec<u8>,
    supports: Vec<u32>,
    halves: Option<[Halves; 2]>,
    components: BitWriter,
}

/// What one client is to be sent.
pub(super) struct Request<'a> {
    pub simulation: &'a Simulation,
    pub player: PlayerId,
    /// In order.
    pub set: &'a [Entity],
    /// Whether the client may know of the entity at an index.
    pub sees: &'a dyn Fn(u32) -> bool,
    /// Whether the client is known to have predicted a member rightly.
    pub is_agreed: &'a dyn Fn(Entity) -> bool,
    /// Of the last sync that it has said it holds.
    pub base: &'a [(u64, u32)],
}

#[derive(Default)]
pub(super) struct SyncWriter {
    cache: Cache,
    /// The rest is of the sync last gathered. Each blob has its place in the base, if it is there.
    blobs: Vec<(Encoded, Option<u32>)>,
    contents: Contents,
    members: Vec<Option<Member>>,
    islands: Vec<u32>,
    bytes: usize,
    group: Vec<Entity>,
}

impl SyncWriter {
    /// Gathers every bit of a set, unless that comes to more than `most` bytes. An island that touches
    /// an index which the player does not see goes without its contacts.
    pub fn gather_exact(
        &mut self,
        request: &Request<'_>,
        hasher: &mut SetHasher,
        most: usize,
    ) -> bool {
        let Request { simulation, set, .. } = *request;
        self.begin(request);
        let mut group = std::mem::take(&mut self.group);
        for (at, &entity) in set.iter().enumerate() {
            if self.members[at].is_some() || self.bytes > most {
                continue;
            }
            group.clear();
            group.extend(island_of(simulation, entity).take(set.len() + 1));
            let is_island =
                !group.is_empty() && group.iter().all(|it| set.binary_search(it).is_ok());
            let members = if is_island { &group[..] } else { std::slice::from_ref(&entity) };

            // A sleeper that the client holds stays in each sync, in case it is needed after a mistake.
            let is_held = |cache: &mut Cache| {
                is_island
                    && body_of(simulation, entity).is_some_and(|body| body.is_asleep())
                    && find(request.base, cache.island(simulation, members[0]).0.digest).is_ok()
            };
            let is_agreed =
                members.iter().all(|&it| (request.is_agreed)(it)) && !is_held(&mut self.cache);
            for &member in members {
                self.add_member(request, hasher, member, |writer, halves| match is_agreed {
                    true => State::Agreed,
                    false => State::Exact { rest: halves(writer, 0), motion: halves(writer, 1) },
                });
            }
            if is_island && !is_agreed {
                let (island, supports) = self.cache.island(simulation, members[0]);
                if supports.iter().all(|&index| (request.sees)(index)) {
                    let place = self.add_blob(island, request.base);
                    self.islands.push(place);
                }
            }
        }
        self.group = group;
        self.bytes <= most
    }

    /// Gathers a set with no contacts, and with the motion of its loose bodies rounded.
    pub fn gather_rough(&mut self, request: &Request<'_>, hasher: &mut SetHasher) {
        let Request { simulation, player, set, .. } = *request;
        self.begin(request);
        for &entity in set {
            let loose = body_of(simulation, entity).filter(|body| {
                body.kind() == BodyKind::Dynamic
                    && !body.is_character()
                    && !is_owned(simulation.world(), entity, player)
                    && simulation.observer().joints_of(entity).next().is_none()
            });
            self.add_member(request, hasher, entity, |writer, halves| {
                let rest = halves(writer, 0);
                let Some(body) = loose else {
                    return State::Exact { rest, motion: halves(writer, 1) };
                };
                let velocity =
                    Velocity { linear: body.velocity(), angular: body.angular_velocity() };
                let velocity = (!body.is_asleep()).then_some(velocity);
                State::Rough { rest, motion: RoughMotion { pose: body.pose(), velocity } }
            });
        }
    }

    /// Of the sync that was last gathered.
    pub fn contents(&self) -> Contents {
        self.contents.clone()
    }

    /// Writes its blobs, members and islands.
    pub fn write(&self, out: &mut BitWriter) {
        for (blob, held) in &self.blobs {
            out.flag(true);
            out.choice(held.is_some().into(), 2);
            match held {
                Some(place) => place.write(out),
                None => {
                    out.blob(&self.cache.bytes[blob.bytes.start as usize..blob.bytes.end as usize])
                }
            }
        }
        out.flag(false);
        for member in self.members.iter().flatten() {
            out.flag(true);
            member.write(out);
        }
        out.flag(false);
        self.islands.write(out);
    }

    fn begin(&mut self, request: &Request<'_>) {
        self.cache.open_at(request.simulation.tick());
        self.blobs.clear();
        self.contents.clear();
        self.islands.clear();
        self.members.clear();
        self.members.resize(request.set.len(), None);
        self.bytes = MEMBER_BYTES * request.set.len();
    }

    /// `state` is given a way to add the blob of the member's rest (0) or motion (1).
    fn add_member(
        &mut self,
        request: &Request<'_>,
        hasher: &mut SetHasher,
        entity: Entity,
        state: impl FnOnce(&mut Self, &mut dyn FnMut(&mut Self, usize) -> u32) -> State,
    ) {
        let is_owned = is_owned(request.simulation.world(), entity, request.player);
        let state = state(self, &mut |writer, half| {
            let blob = writer.cache.half(request.simulation, hasher, (entity, is_owned), half);
            writer.add_blob(blob, request.base)
        });
        if let Ok(at) = request.set.binary_search(&entity) {
            self.members[at] = Some(Member { entity, is_owned, state });
        }
    }

    /// Gives its place in this sync.
    fn add_blob(&mut self, blob: Encoded, base: &[(u64, u32)]) -> u32 {
        find(&self.contents, blob.digest).unwrap_or_else(|at| {
            let (place, held) = (self.blobs.len() as u32, find(base, blob.digest).ok());
            self.contents.insert(at, (blob.digest, place));
            self.bytes += if held.is_some() { 0 } else { blob.bytes.len() };
            self.blobs.push((blob, held));
            place
        })
    }
}

/// A blob's place in a sync, or else where it belongs among the `contents`.
fn find(contents: &[(u64, u32)], digest: u64) -> Result<u32, usize> {
    contents.binary_search_by_key(&digest, |blob| blob.0).map(|at| contents[at].1)
}

impl Cache {
    fn open_at(&mut self, tick: Tick) {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.bytes.clear();
            self.supports.clear();
        }
    }

    fn entry(&mut self, entity: Entity) -> &mut Entry {
        let place = self.places.slot(entity.index());
        if *place == 0 {
            self.entries.push(Entry::default());
            *place = self.entries.len() as u32;
        }
        &mut self.entries[*place as usize - 1]
    }

    fn half(
        &mut self,
        simulation: &Simulation,
        hasher: &mut SetHasher,
        (entity, is_owned): (Entity, bool),
        half: usize,
    ) -> Encoded {
        let (tick, (made, kept)) = (self.tick, &self.entry(entity).halves[half]);
        if *made == tick && !is_owned {
            return kept.clone();
        }
        let (world, rules) = (simulation.world(), simulation.rules());
        let halves = self.halves.get_or_insert_with(|| Halves::both(rules))[usize::from(is_owned)];
        let (kinds, present): (Kinds, _) =
            ([halves.rest, halves.motion][half], hasher.kinds_on(simulation, entity));
        self.components.clear();
        for kind in kinds.iter() {
            if present.has(kind) {
                // One with a NaN goes as absent, or it would keep the client from ever predicting again.
                _ = rules.shared()[kind].write(world, entity, &mut self.components);
            } else {
                self.components.flag(false);
            }
        }
        let blob = keep(&mut self.bytes, self.components.as_bytes());
        if !is_owned {
            self.entry(entity).halves[half] = (tick, blob.clone());
        }
        blob
    }

    /// The island whose `first` body this is, and its supports.
    fn island(&mut self, simulation: &Simulation, first: Entity) -> (Encoded, &[u32]) {
        if self.entry(first).island.0 != simulation.tick() {
            let island = simulation.physics().island(BodyId(first.index().into()));
            let (island, start) =
                (island.expect("the body is dynamic"), self.supports.len() as u32);
            self.supports.extend(island.supports().map(|body| body.0 as u32));
            self.supports.extend(island.joints().map(|joint| joint.0 as u32));
            let (blob, end) =
                (keep(&mut self.bytes, &island.to_bytes()), self.supports.len() as u32);
            self.entry(first).island = (self.tick, blob, start..end);
        }
        let (_, blob, supports) = self.entry(first).island.clone();
        (blob, &self.supports[supports.start as usize..supports.end as usize])
    }
}

fn keep(all: &mut Vec<u8>, blob: &[u8]) -> Encoded {
    let (start, mut digest) = (all.len() as u32, Digest::default());
    all.extend_from_slice(blob);
    digest.blob(blob);
    Encoded { digest: digest.finish(), bytes: start..all.len() as u32 }
}
