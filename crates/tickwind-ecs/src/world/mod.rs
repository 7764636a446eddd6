//! The world: its entities and their components.

mod by_descriptor;
mod copy;
mod history;
mod image;
mod later;
mod load;
mod lookup;
mod remains;
mod resources;
mod store;

pub use by_descriptor::Term;
pub use copy::{WorldCopy, WorldSnapshot};
pub use history::RewindError;
pub use image::{Difference, Image};
pub use later::Later;
pub use load::LoadError;
pub use remains::EntityCopy;
pub(crate) use store::key_of;

use crate::column::{Column, RowList};
use crate::ids::{ID_RANGE_SIZE, ID_RANGES, Ids};
use crate::row_set::RowSet;
use crate::tick::Stamp;
use crate::{Bundle, Component, Entity, Fetch, Mut, Query, Tick, View};
use later::Commands;
use std::cell::{Ref, RefCell};
use std::collections::VecDeque;
use store::Store;

/// The column whose rows are the live entities.
#[derive(tickwind_wire::Data, Clone, Debug)]
pub struct Generation(pub u32);

impl Component for Generation {
    const NAME: &'static str = "Generation";
    const ID: &'static str = "tickwind::Generation";
}

/// Entities, components, resources and events, with a history to rewind through.
///
/// Edits belong to the *open* tick until [`commit`](Self::commit) closes it.
pub struct World {
    pub(crate) generations: Column<Generation>,
    pub(crate) now: Stamp,
    components: Store,
    /// Resources, each in row 0 of a column of its own.
    resources: Store,
    /// Event queues, held as resources are.
    events: Store,
    ids: RefCell<Ids>,
    deferred: RefCell<Commands>,
    /// Oldest first, as far back as the change logs go.
    despawned: VecDeque<(Stamp, Entity)>,
    remains: remains::Remains,
    /// How many ticks can be undone once there have been that many.
    history: u64,
    /// The earliest tick that can be returned to.
    oldest: Tick,
}

impl Default for World {
    fn default() -> Self {
        Self::starting_after(Tick(0))
    }
}

impl World {
    /// How many id ranges [`spawn_in_range`](Self::spawn_in_range) has.
    pub const ID_RANGES: u32 = ID_RANGES;
    /// How many entities an id range holds.
    pub const ID_RANGE_SIZE: u32 = ID_RANGE_SIZE;

    /// An empty world with no history, whose open tick is 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty world with no history, whose open tick follows `tick`.
    pub fn starting_after(tick: Tick) -> Self {
        Self {
            generations: Column::new(false),
            now: Stamp::start_of(tick + 1),
            components: Store::default(),
            resources: Store::default(),
            events: Store::default(),
            ids: RefCell::default(),
            deferred: RefCell::default(),
            despawned: VecDeque::new(),
            remains: remains::Remains::default(),
            history: 0,
            oldest: tick,
        }
    }

    /// Makes an entity with the lowest free index.
    ///
    /// # Panics
    /// If nearly [`Entity::INDEX_LIMIT`] entities are alive.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.ids.get_mut().take_shared(self.now.tick);
        self.fill(entity, bundle);
        entity
    }

    /// Makes an entity whose handle depends only on the tick and on what else is in `id_range`, so
    /// that two worlds which agree on the id range agree on the handle. `None` if the id range is full.
    pub fn spawn_in_range(&mut self, id_range: u32, bundle: impl Bundle) -> Option<Entity> {
        let entity = self.ids.get_mut().take_in_range(id_range, self.now.tick)?;
        self.spawn_as(entity, bundle);
        Some(entity)
    }

    /// Makes an entity with a handle chosen by another world, in place of any that has its index.
    ///
    /// # Panics
    /// If the index is not below [`Entity::INDEX_LIMIT`].
    pub fn spawn_as(&mut self, entity: Entity, bundle: impl Bundle) {
        assert!(entity.index() < Entity::INDEX_LIMIT, "entity {entity} is out of range");
        if let Some(former) = self.entity_at(entity.index()) {
            self.despawn_alone(former);
        }
        self.ids.get_mut().set_taken(entity.index(), true);
        self.fill(entity, bundle);
    }

    /// Brings to life an entity whose index is taken for it, and free of any other.
    fn fill(&mut self, entity: Entity, bundle: impl Bundle) {
        self.generations.insert(entity.index(), Generation(entity.generation()));
        bundle.insert_into(self, entity);
    }

    /// Removes an entity and all its descendants. False if it was not alive.
    pub fn despawn(&mut self, entity: Entity) -> bool {
        if !self.despawn_alone(entity) {
            return false;
        }
        let mut orphans = self.children(entity);
        while let Some(orphan) = orphans.pop() {
            if self.despawn_alone(orphan) {
                orphans.append(&mut self.children(orphan));
            }
        }
        true
    }

    /// Removes an entity and leaves its children. False if it was not alive.
    pub fn despawn_alone(&mut self, entity: Entity) -> bool {
        if !self.contains(entity) {
            return false;
        }
        self.note_remains(entity);
        self.generations.remove(entity.index());
        for column in self.components.columns_mut() {
            column.clear_row(entity.index());
        }
        self.despawned.push_back((self.now, entity));
        true
    }

    /// The entities despawned since the running system last ended: a tick's worth, each seen once.
    pub fn despawned(&self) -> impl Iterator<Item = Entity> + '_ {
        let start = self.despawned.partition_point(|entry| entry.0 <= self.now.a_tick_ago());
        self.despawned.range(start..).map(|entry| entry.1)
    }

    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.entity_at(entity.index()) == Some(entity)
    }

    /// The live entity with this index.
    #[inline]
    pub fn entity_at(&self, index: u32) -> Option<Entity> {
        Some(Entity::from_parts(index, self.generations.get(index)?.0))
    }

    /// The live entities whose index is at least `start`, in order.
    pub fn entities_from(&self, start: u32) -> impl Iterator<Item = Entity> + '_ {
        self.generations.present.iter_from(start).filter_map(|index| self.entity_at(index))
    }

    /// Gives components to `entity`, in place of any of the same types. False if it is not alive.
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> bool {
        let alive = self.contains(entity);
        bundle.insert_into(self, entity);
        alive
    }

    #[inline]
    pub(crate) fn insert_one<T: Component>(&mut self, entity: Entity, component: T) {
        if self.contains(entity) {
            self.components.get_or_add(self.history > 0).insert(entity.index(), component);
        }
    }

    /// Takes a component from `entity`.
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let row = self.row_of(entity)?;
        self.components.get_mut()?.remove(row)
    }

    /// Whether `entity` is alive and has a `T`.
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.row_of(entity).is_some_and(|row| self.rows_of::<T>().contains(row))
    }

    /// A component of `entity`.
    ///
    /// # Panics
    /// If an open query writes `T`.
    #[track_caller]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<Ref<'_, T>> {
        self.column()?.get(self.row_of(entity)?)
    }

    /// A component of `entity`, to write.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        let row = self.row_of(entity)?;
        self.components.get_mut()?.get_mut(row)
    }

    /// The entities that have what `Q` asks for.
    pub fn query<Q: Fetch>(&self) -> Query<'_, Q> {
        Query::new(self)
    }

    /// Borrows one component, for many lookups by handle.
    ///
    /// # Panics
    /// If an open query writes `T`.
    #[track_caller]
    pub fn view<T: Component>(&self) -> View<'_, T> {
        View::new(self)
    }

    #[inline]
    fn row_of(&self, entity: Entity) -> Option<u32> {
        self.contains(entity).then_some(entity.index())
    }

    #[inline]
    pub(crate) fn column<T: Component>(&self) -> Option<&Column<T>> {
        self.components.get()
    }

    pub(crate) fn rows_of<T: Component>(&self) -> &RowSet {
        self.column::<T>().map_or(RowSet::EMPTY, |column| &column.present)
    }

    pub(crate) fn changed_after<T: Component>(&self, stamp: Stamp) -> RowList {
        self.column::<T>().map(|column| column.changed_after(stamp, self.now)).unwrap_or_default()
    }
}
