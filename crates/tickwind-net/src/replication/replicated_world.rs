//! The server's encoded copy of all that is replicated, shared by every client.

use super::changes::{EntityChange, SnapshotChanges};
use super::entry::{Entry, Part};
use super::grid::{Filed, Grid};
use super::interest::{Place, position_of};
use super::motion::Motions;
use super::selection::Concern;
use super::warm::warm;
use super::{AlwaysVisible, Interest, Kinds, TeamOnly, listed_rounded_kinds, moving_kinds};
use crate::row_table::RowTable;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity, Parent, Tick, World};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::BodyId;
use tickwind_sim::{Audience, Body, Character, Owner, Rate, Rules, Simulation, Velocity, Written};
use tickwind_wire::{BitWriter, Sink};

/// How many entries are brought into the cache at once, to be captured.
const WARMED: usize = 64;

/// An entity index, and where the server's tables keep it. Indices can lie far apart, as players' do,
/// and slots lie close together, which the work for each client depends on. Keys sort by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub index: u32,
    pub slot: u32,
}

pub(crate) struct ReplicatedWorld {
    pub(super) rules: Arc<Rules>,
    pub(super) interest: Interest,
    /// By slot.
    pub(super) entries: RowTable<Entry>,
    pub(super) keys: Vec<Key>,
    /// By index. A slot is never given up.
    slots: RowTable<Option<u32>>,
    /// By index, whether anything has ever named it as its [`Parent`]. Few have.
    has_had_children: RowTable<bool>,
    pub(super) grid: Grid,
    /// The tick and the number of the latest snapshot, and what was new in it.
    pub tick: Tick,
    pub(super) snapshot: u64,
    pub(super) changes: SnapshotChanges,
    pub(super) to_everyone: Kinds,
    pub(super) to_interested: Kinds,
    pub(super) to_owner: Kinds,
    pub(super) moving: Kinds,
    listed_rounded: Kinds,
    /// The components that [`Place::of`] reads, apart from the pose.
    labels: Kinds,
    every_tick: Kinds,
    interval: u64,
    /// The indices to read for the next snapshot.
    listed: Vec<Key>,
    spare_list: Vec<Key>,
    pub(super) motions: Motions,
    /// Which components of which entities held a NaN in the latest snapshot.
    pub faults: Vec<(Entity, &'static str)>,
    indices: Vec<u32>,
    row: Vec<i64>,
    exact: BitWriter,
}

impl ReplicatedWorld {
    /// One that will read all of `world` for its first snapshot. Snapshots are `interval`
    /// ticks apart.
    pub fn new(rules: Arc<Rules>, interest: Interest, interval: u64, world: &World) -> Self {
        let labels =
            [Owner::ID, Parent::ID, Body::ID, Character::ID, super::Zone::ID, super::Team::ID];
        let mut replicated = Self {
            to_everyone: Kinds::for_audience(&rules, Audience::Everyone),
            to_interested: Kinds::for_audience(&rules, Audience::Interested),
            to_owner: Kinds::for_audience(&rules, Audience::Owner),
            moving: moving_kinds(&rules),
            listed_rounded: listed_rounded_kinds(&rules),
            labels: Kinds::matching(&rules, |shared| labels.contains(&shared.id())),
            every_tick: Kinds::matching(&rules, |shared| shared.share().rate == Rate::EveryTick),
            grid: Grid::new(interest.radius.unwrap_or(f64::INFINITY)),
            rules,
            interest,
            interval,
            entries: RowTable::default(),
            keys: Vec::new(),
            slots: RowTable::default(),
            has_had_children: RowTable::default(),
            tick: Tick(0),
            snapshot: 0,
            changes: SnapshotChanges::default(),
            listed: Vec::new(),
            spare_list: Vec::new(),
            motions: Motions::default(),
            faults: Vec::new(),
            indices: Vec::new(),
            row: Vec::new(),
            exact: BitWriter::new(),
        };
        world
            .query::<Entity>()
            .iter()
            .for_each(|entity| _ = replicated.mark(entity.index(), replicated.sent(), true));
        world.query::<&Parent>().for_each(|parent| replicated.note_child_of(parent.0));
        replicated
    }

    fn sent(&self) -> Kinds {
        self.to_everyone | self.to_interested | self.to_owner
    }

    pub(super) fn slot_of(&self, index: u32) -> Option<u32> {
        *self.slots.get(index)?
    }

    /// Whether the latest snapshot has anything of `entity`.
    pub fn holds(&self, entity: Entity) -> bool {
        let entry = self.slot_of(entity.index()).and_then(|slot| self.entries.get(slot));
        entry.is_some_and(|entry| entry.entity == Some(entity))
    }

    pub(super) fn entry(&self, key: Key) -> &Entry {
        self.entries.get(key.slot).expect("every key has an entry")
    }

    pub(super) fn entries_at(
        &self,
        keys: impl Iterator<Item = Key>,
    ) -> impl Iterator<Item = &Entry> {
        keys.filter_map(|key| self.entries.get(key.slot))
    }

    fn mark(&mut self, index: u32, kinds: Kinds, relabelled: bool) -> Key {
        let slot = *self.slots.slot(index).get_or_insert_with(|| {
            let slot = self.keys.len() as u32;
            self.keys.push_mut(Key { index, slot }).slot
        });
        let entry = self.entries.slot(slot);
        entry.dirty |= kinds;
        entry.relabelled |= relabelled;
        if !std::mem::replace(&mut entry.listed, true) {
            self.listed.push(Key { index, slot });
        }
        Key { index, slot }
    }

    fn note_child_of(&mut self, parent: Entity) {
        *self.has_had_children.slot(parent.index()) = true;
    }

    /// Notes what the tick just committed has changed. Call it after every tick.
    pub fn note_changes(&mut self, world: &World) {
        let (before, mut indices) = (world.tick() - 1, std::mem::take(&mut self.indices));
        for kind in (self.sent() | self.labels).iter() {
            self.rules.shared()[kind].changes_since(world, before, &mut indices);
            let (kinds, relabelled) = (self.sent() & Kinds::one(kind), self.labels.has(kind));
            indices.drain(..).for_each(|index| _ = self.mark(index, kinds, relabelled));
        }
        let labels = world
            .changes_since::<AlwaysVisible>(before)
            .chain(world.changes_since::<TeamOnly>(before));
        labels.for_each(|index| _ = self.mark(index, Kinds::NONE, true));
        for child in world.changes_since::<Parent>(before).filter_map(|it| world.entity_at(it)) {
            world.get::<Parent>(child).inspect(|parent| self.note_child_of(parent.0));
        }
        self.indices = indices;
    }

    /// Reads what has changed into the snapshot of the world's tick.
    pub fn capture(&mut self, simulation: &Simulation) {
        let world = simulation.world();
        (self.tick, self.snapshot) = (world.tick(), world.tick().0 / self.interval);
        self.motions.begin(self.snapshot);
        self.changes.clear();
        self.faults.clear();
        self.list_descendants(world);
        let mut listed = std::mem::replace(&mut self.listed, std::mem::take(&mut self.spare_list));
        listed.sort_unstable();
        let mut entries = std::mem::take(&mut self.entries);
        for (at, &key) in listed.iter().enumerate() {
            if at % WARMED == 0 {
                let next = listed[at..].iter().take(WARMED);
                warm(next.filter_map(|key| entries.get(key.slot)).map(Entry::sample_of_parts));
            }
            let entry = entries.slot(key.slot);
            let was_at = entry.place.position;
            let change = self.capture_entry(world, key, entry);
            if change.relabelled {
                entry.extent = extent_of(simulation, key.index, entry.place.position);
            }
            self.publish(change, was_at, entry);
            if let Some((displaced, filed)) = self.refile(key, entry) {
                entries.slot(displaced.slot).filed = Some(filed);
            }
        }
        listed.clear();
        self.changes.selection.close();
        self.motions.steady.close();
        (self.entries, self.spare_list) = (entries, listed);
    }

    /// Puts what has just been captured where each client's replication will find it.
    fn publish(&mut self, change: EntityChange, was_at: Option<DVec3>, entry: &mut Entry) {
        let is_private = !change.relabelled && !change.kinds.overlaps(self.to_everyone);
        let concern = if is_private && self.interest.is_local(was_at, &entry.place) {
            Concern::Local(change.position, entry.place.owner)
        } else {
            Concern::Anyone
        };
        let mut track = None;
        if entry.moves {
            let who = (change.key, change.reborn);
            track = Some(self.motions.push(who, change.position, &self.row, entry.changed));
        }
        let listed = if entry.moves { !self.moving } else { Kinds::ALL };
        if !entry.moves || change.reborn {
            let kinds = (self.to_everyone | self.to_interested) & listed;
            entry.prepare(kinds, self.rules.shared().len());
        }
        match track.filter(|_| is_private && change.kinds.overlaps(self.moving)) {
            Some(track) => self.motions.steady.add(track, concern),
            None => self.changes.push(change, concern),
        }
        entry.dirty |= entry.present & self.every_tick;
        entry.listed = !(entry.dirty | entry.rounded).is_empty() || entry.moves;
        self.listed.extend(entry.listed.then_some(change.key));
    }

    /// Whether anything has changed, and no rule of the game's has a say in who gets it.
    pub fn can_inform_without_world(&self) -> bool {
        self.has_news() && self.interest.rule.is_none()
    }

    /// Whether anything has changed in the latest snapshot.
    pub(super) fn has_news(&self) -> bool {
        !self.changes.list.is_empty() || !self.motions.steady.is_empty()
    }

    /// A child is seen where and by whom its parent is, so it is looked at whenever its parent is.
    fn list_descendants(&mut self, world: &World) {
        let mut parents = std::mem::take(&mut self.spare_list);
        let is_parent = |key: &&Key| self.has_had_children.get(key.index) == Some(&true);
        parents.extend(self.listed.iter().filter(is_parent));
        while let Some(key) = parents.pop() {
            let (relabelled, parent) =
                (self.entries.slot(key.slot).relabelled, world.entity_at(key.index));
            for child in parent.into_iter().flat_map(|parent| world.each_with(Parent(parent))) {
                let entry = self.slot_of(child.index()).and_then(|slot| self.entries.get(slot));
                if !entry.is_some_and(|entry| entry.listed && entry.relabelled >= relabelled) {
                    parents.push(self.mark(child.index(), Kinds::NONE, relabelled));
                }
            }
        }
        self.spare_list = parents;
    }

    fn capture_entry(&mut self, world: &World, key: Key, entry: &mut Entry) -> EntityChange {
        let (before, alive) = (entry.entity, world.entity_at(key.index));
        let mut change = EntityChange {
            key,
            kinds: Kinds::NONE,
            position: DVec3::ZERO,
            reborn: false,
            relabelled: std::mem::take(&mut entry.relabelled),
        };
        if before != alive {
            entry.reset(self.sent());
        }
        if let Some(entity) = alive {
            let present = entry.present;
            change.kinds = self.capture_parts(world, entity, entry, before != alive);
            change.relabelled |= entry.present != present;
            entry.entity = alive.filter(|_| !entry.present.is_empty());
            if change.relabelled || before != alive {
                entry.place = Place::of(world, entity);
            } else {
                let was = std::mem::replace(&mut entry.place.position, position_of(world, entity));
                change.relabelled = was.is_some() != entry.place.position.is_some();
            }
        } else {
            (entry.dirty, entry.rounded, entry.moves) = (Kinds::NONE, Kinds::NONE, false);
        }
        change.position = entry.place.position.unwrap_or_default();
        change.reborn = entry.entity != before;
        change.relabelled |= change.reborn;
        change
    }

    /// Returns the kinds that have changed.
    fn capture_parts(
        &mut self,
        world: &World,
        entity: Entity,
        entry: &mut Entry,
        newborn: bool,
    ) -> Kinds {
        let due: Kinds = entry.dirty.iter().filter(|&kind| self.is_due(entry, kind)).collect();
        let is_thrown = || world.get::<Velocity>(entity).is_some_and(|it| it.linear != Vec3::ZERO);
        let moving = if newborn && !is_thrown() { Kinds::NONE } else { entry.dirty & self.moving };
        let rested = entry.rounded & !entry.dirty;
        entry.rounded =
            entry.rounded & !rested | if newborn { Kinds::NONE } else { due & self.listed_rounded };
        entry.dirty &= !due;
        let mut change = Kinds::NONE;
        if !moving.is_empty() {
            change = self.capture_quantised(world, entity, entry, due & moving);
        } else if std::mem::take(&mut entry.moves) {
            // At rest: what the clients hold is rounded, so all of it is sent once more, exactly.
            self.moving
                .iter()
                .for_each(|kind| change |= self.capture_exact(world, entity, entry, kind, true));
        }
        for kind in (due & !moving | rested).iter() {
            change |= self.capture_exact(world, entity, entry, kind, self.every_tick.has(kind));
        }
        change
    }

    fn is_due(&self, entry: &Entry, kind: usize) -> bool {
        let Rate::EveryNth(ticks) = self.rules.shared()[kind].share().rate else { return true };
        let waited = |part: &Part| (self.snapshot - part.sampled) * self.interval;
        entry.held(kind).is_none_or(|part| waited(part) >= u64::from(ticks))
    }

    fn capture_exact(
        &mut self,
        world: &World,
        entity: Entity,
        entry: &mut Entry,
        kind: usize,
        always: bool,
    ) -> Kinds {
        let shared = &self.rules.shared()[kind];
        self.exact.clear();
        let is_rounded = entry.rounded.has(kind);
        if self.listed_rounded.has(kind) {
            self.exact.flag(is_rounded);
        }
        let written = if is_rounded {
            shared.write_packed(world, entity, &mut self.exact)
        } else {
            shared.write(world, entity, &mut self.exact)
        };
        if written == Written::NotANumber {
            self.faults.push((entity, shared.name()));
            return Kinds::NONE;
        }
        let Some(part) = entry.part(kind, written == Written::Value) else { return Kinds::NONE };
        if self.exact == part.exact && !always {
            return Kinds::NONE;
        }
        part.exact.clear();
        part.exact.append(&self.exact);
        (part.changed, part.sampled) = (self.snapshot, self.snapshot);
        entry.changed = self.snapshot;
        Kinds::one(kind)
    }

    /// Makes this snapshot's `row`, in which the `due` kinds are read afresh.
    fn capture_quantised(
        &mut self,
        world: &World,
        entity: Entity,
        entry: &mut Entry,
        due: Kinds,
    ) -> Kinds {
        self.row.clear();
        for kind in self.moving.iter() {
            let (shared, start) = (&self.rules.shared()[kind], self.row.len());
            let is_due = due.has(kind);
            let written = (is_due || !entry.moves)
                .then(|| shared.write_quantised(world, entity, &mut self.row));
            let present = written.map_or(entry.present.has(kind), |it| it != Written::Absence);
            if written == Some(Written::NotANumber) {
                self.faults.push((entity, shared.name()));
            }
            let mut part = entry.part(kind, present);
            if let Some(part) = part.as_mut() {
                if matches!(written, Some(Written::Value | Written::Absence)) {
                    part.quantised.clear();
                    part.quantised.extend_from_slice(&self.row[start..]);
                }
                part.sampled = if is_due { self.snapshot } else { part.sampled };
            }
            self.row.truncate(start);
            let quantised =
                part.map(|part| &part.quantised[..]).filter(|quantised| !quantised.is_empty());
            self.row.extend_from_slice(quantised.unwrap_or(&[0]));
        }
        entry.moves = true;
        due
    }

    /// Returns another entity that this has moved within the grid, and its new place.
    fn refile(&mut self, key: Key, entry: &mut Entry) -> Option<(Key, Filed)> {
        let spot = self.interest.spot_of(&entry.place);
        if entry.entity.is_some() && entry.filed.is_some_and(|filed| self.grid.nudge(filed, spot)) {
            return None;
        }
        let displaced = entry.filed.and_then(|filed| Some((self.grid.remove(filed)?, filed)));
        entry.filed = entry.entity.map(|_| self.grid.insert(key, spot));
        displaced
    }
}

/// How far the body at `index`, if there is one, reaches from `position`.
fn extent_of(simulation: &Simulation, index: u32, position: Option<DVec3>) -> f32 {
    let bounds = simulation.physics().body(BodyId(index.into())).map(|body| body.bounds());
    let reach = |((low, high), at): ((DVec3, DVec3), DVec3)| (at - low).max(high - at).length();
    bounds.zip(position).map_or(0.0, reach) as f32
}
