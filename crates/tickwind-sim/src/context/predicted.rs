use crate::body;
use crate::{Message, Observer, Outgoing, Owner, PlayerId, Remote, Role, Teleports};
use std::cell::RefCell;
use std::ops::Deref;
use tickwind_ecs::{Bundle, Component, Entity, Fetch, Mut, Query};
use tickwind_math::Pose;

/// A tick as both the server and its clients run it.
///
/// It writes only what this machine simulates: on the server everything, and on a client the
/// entities that it predicts. So a system need not ask where it is running. What a client cannot
/// know is out of its reach:
///
/// ```compile_fail
/// fn shout(game: &mut tickwind_sim::Predicted) {
///     game.kick(tickwind_sim::PlayerId(0), "only the server may");
/// }
/// ```
pub struct Predicted(pub(crate) Observer, pub(crate) RefCell<Vec<body::Push>>);

impl Deref for Predicted {
    type Target = Observer;

    fn deref(&self) -> &Observer {
        &self.0
    }
}

impl Predicted {
    /// The entities that have what `Q` asks for. If it asks to write, only those simulated here.
    pub fn query<Q: Fetch>(&self) -> Query<'_, Q> {
        let query = self.world.query();
        if Q::WRITES { query.without::<Remote>() } else { query }
    }

    /// A component of `entity` to write, if the entity is simulated here.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.simulates(entity).then(|| self.0.world.get_mut(entity))?
    }

    /// Gives components to `entity`, if it is simulated here.
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        if self.simulates(entity) {
            self.0.world.insert(entity, bundle);
        }
    }

    /// Takes a component from `entity`, if it is simulated here.
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        self.simulates(entity).then(|| self.0.world.remove(entity))?
    }

    /// As [`insert`](Self::insert), when this system ends, so that it can be called inside a query.
    pub fn insert_later(&self, entity: Entity, bundle: impl Bundle) {
        if self.simulates(entity) {
            self.world.later().insert(entity, bundle);
        }
    }

    /// As [`remove`](Self::remove), when this system ends.
    pub fn remove_later<T: Component>(&self, entity: Entity) {
        if self.simulates(entity) {
            self.world.later().remove::<T>(entity);
        }
    }

    /// Changes the `T` of `entity` when this system ends, if it then has one and is simulated here.
    /// Several edits are made in order, so each sees those before it.
    pub fn edit_later<T: Component>(
        &self,
        entity: Entity,
        edit: impl FnOnce(&mut T) + Send + 'static,
    ) {
        if self.simulates(entity) {
            self.world
                .later()
                .run(move |world| _ = world.get_mut(entity).map(|mut it| edit(&mut it)));
        }
    }

    /// As [`edit_later`](Self::edit_later), for a `T` that the entity may lack. `update` gives the
    /// new value, or `None` to leave things as they are, which marks no change.
    pub fn update_later<T: Component>(
        &self,
        entity: Entity,
        update: impl FnOnce(Option<&T>) -> Option<T> + Send + 'static,
    ) {
        if self.simulates(entity) {
            self.world.later().run(move |world| {
                let Some(value) = update(world.get::<T>(entity).as_deref()) else { return };
                match world.get_mut::<T>(entity) {
                    Some(mut held) => held.set(value),
                    None => _ = world.insert(entity, value),
                }
            });
        }
    }

    /// Makes an entity owned by `player`, which appears on that player's client at once and keeps
    /// its handle when the server confirms it. It exists from the end of this system, so this can
    /// be called inside a query.
    ///
    /// `None` on other clients, and when the player already has 512 such entities. In a room
    /// of over 512 seats, two players share that allowance.
    pub fn spawn_later_for(&self, player: PlayerId, bundle: impl Bundle) -> Option<Entity> {
        let ours = self.role == Role::Server || self.role == Role::Client(player);
        ours.then(|| self.world.later().spawn_in_range(player.id_range(), (Owner(player), bundle)))?
    }

    /// As [`spawn_later_for`](Self::spawn_later_for), but the entity exists at once.
    pub fn spawn_for(&mut self, player: PlayerId, bundle: impl Bundle) -> Option<Entity> {
        let entity = self.spawn_later_for(player, bundle);
        self.0.world.flush();
        entity
    }

    /// Removes `entity` and its descendants when this system ends, if it is simulated here. A player
    /// among those descendants is put down where they are.
    pub fn despawn(&self, entity: Entity) {
        if self.simulates(entity) {
            self.world
                .later()
                .run(move |world| crate::player::despawn_sparing_riders(world, entity));
        }
    }

    /// The entities despawned since this system last ran.
    pub fn despawned(&self) -> impl Iterator<Item = Entity> + '_ {
        self.world.despawned()
    }

    /// Puts `entity` somewhere without passing through the places between, on screen or under fire.
    pub fn teleport(&mut self, entity: Entity, pose: Pose) {
        let count = self.get::<Teleports>(entity).map_or(0, |count| count.0);
        self.insert(entity, (pose, Teleports(count.wrapping_add(1))));
    }

    /// Makes this system's changes to bodies so far visible to its own raycasts. Later systems see
    /// them in any case.
    pub fn settle_bodies(&mut self) {
        body::push_changes(&mut self.0);
        self.apply_queued_pushes();
    }

    /// Sends an event to the systems of this world, each of which sees it once.
    pub fn send_event<T: Component>(&self, event: T) {
        self.world.send(event);
    }

    /// The events sent since this system last began.
    pub fn events<T: Component>(&self) -> impl Iterator<Item = T> + '_ {
        self.world.events()
    }

    /// Tells this machine's frames of something that `source` did, to show or play. They hear of it
    /// once, however often the tick is replayed, and hear again if it turns out never to have happened.
    ///
    /// From code that only the server runs, it goes to every player who can see `source`.
    pub fn effect<T: Component>(&self, source: Entity, effect: T) {
        let kind = if self.in_server_code { Outgoing::ServerEffect } else { Outgoing::Effect };
        self.emit(kind(source, Message::new(&effect)));
    }

    /// Writes a component that `entity` has, and marks it only if that changes it.
    pub fn set<T: Component>(&mut self, entity: Entity, value: T) {
        if let Some(mut held) = self.get_mut::<T>(entity) {
            held.set(value);
        }
    }

    /// Whether `entity` is alive and simulated here, so that it can be written.
    pub fn simulates(&self, entity: Entity) -> bool {
        self.contains(entity) && !self.has::<Remote>(entity)
    }

    /// Runs a predicted system. The server also checks that it reads only what clients have.
    pub(crate) fn run_predicted(&mut self, name: &str, system: &dyn Fn(&mut Self)) {
        if self.role != Role::Server {
            return system(self);
        }
        self.world.take_accessed(|_| {});
        system(self);
        self.world.take_accessed(|id| {
            if !id.starts_with(crate::registry::ENGINE_PREFIX) && !self.rules.is_shared(id) {
                self.fault_once(format!(
                    "the predicted system `{name}` uses `{id}`, which no client has; add \
                     `.replicate::<{id}>()`, or give the system to `on_server`"
                ));
            }
        });
    }
}
