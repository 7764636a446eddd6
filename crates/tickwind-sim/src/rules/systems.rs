//! The functions that a game and its plugins add, and where in the tick they run.

use super::Rules;
use crate::past::HitRadius;
use crate::{Authority, Contact, Message, Observer, PluginState, Predicted, Role};
use std::any::{TypeId, type_name};
use tickwind_ecs::{Component, Entity, World};

/// A place in the tick. Within one, systems run in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// After inputs and messages have arrived, before everything else.
    Early,
    /// Where most systems go: before characters and bodies move.
    Update,
    /// Where plugins turn what the game has asked for into speeds and forces.
    BeforeCharacters,
    /// After characters have chosen their moves, and before any body has moved.
    BeforeBodies,
    /// Where plugins react to the step, ahead of the game.
    AfterBodies,
    /// After everything has moved.
    Late,
}

impl Phase {
    pub(super) const COUNT: usize = Self::Late as usize + 1;
}

pub(super) type Hook = Box<dyn Fn(&mut Authority) + Send + Sync>;
pub(super) type PlayerHook = Box<dyn Fn(&mut Authority, Entity) + Send + Sync>;
pub(super) type OrderHook = Box<dyn Fn(&mut Authority, &Message) + Send + Sync>;
pub(super) type OrderSource = Box<dyn Fn(&Observer) -> Option<Message> + Send + Sync>;
pub(super) type Companions = Box<dyn Fn(&Observer, Entity, &mut Vec<Entity>) + Send + Sync>;
type MessageHook = Box<dyn Fn(&mut Authority, Entity, &Message) + Send + Sync>;

pub(crate) struct Handler {
    pub run: MessageHook,
    accepts: fn(&Message) -> bool,
}

impl Rules {
    /// Adds a function that runs once, on the server, before the first tick.
    pub fn on_start(&mut self, build: impl Fn(&mut Authority) + Send + Sync + 'static) {
        self.on_start.push(Box::new(build));
    }

    /// Adds a function that runs on the server with each new player's entity.
    pub fn on_join(&mut self, welcome: impl Fn(&mut Authority, Entity) + Send + Sync + 'static) {
        self.on_join.push(Box::new(welcome));
    }

    /// Adds a function that runs on the server with a leaving player's entity, before it goes.
    pub fn on_leave(&mut self, farewell: impl Fn(&mut Authority, Entity) + Send + Sync + 'static) {
        self.on_leave.push(Box::new(farewell));
    }

    /// Adds a function that runs on the server with each `T` that a player sends, and that
    /// player's entity. Each player's messages are handled once each, in order.
    pub fn on_message<T: Component>(
        &mut self,
        handle: impl Fn(&mut Authority, Entity, T) + Send + Sync + 'static,
    ) {
        self.message::<T>();
        let run = move |game: &mut Authority, player, message: &Message| {
            message.open().into_iter().for_each(|message| handle(game, player, message));
        };
        self.handlers
            .push(Handler { run: Box::new(run), accepts: |message| message.open::<T>().is_some() });
    }

    /// Adds a system that the server runs for everything, and each client for what it predicts.
    pub fn predict<F: Fn(&mut Predicted) + Send + Sync + 'static>(
        &mut self,
        phase: Phase,
        system: F,
    ) {
        self.predict_as(type_name::<F>(), phase, system);
    }

    /// The same, under the name by which errors and tools are to call it.
    pub fn predict_as(
        &mut self,
        name: &'static str,
        phase: Phase,
        system: impl Fn(&mut Predicted) + Send + Sync + 'static,
    ) {
        self.phases[phase as usize].push(name, move |game| {
            game.run_predicted(name, &system);
            game.settle_bodies();
        });
    }

    /// Adds a system that only the server runs.
    pub fn on_server<F: Fn(&mut Authority) + Send + Sync + 'static>(
        &mut self,
        phase: Phase,
        system: F,
    ) {
        self.on_server_as(type_name::<F>(), phase, system);
    }

    /// The same, under the name by which errors and tools are to call it.
    pub fn on_server_as(
        &mut self,
        name: &'static str,
        phase: Phase,
        system: impl Fn(&mut Authority) + Send + Sync + 'static,
    ) {
        self.phases[phase as usize].push(name, move |game| {
            if game.role() == Role::Server {
                game.run_server_code(&system);
                game.settle_bodies();
            }
        });
    }

    /// Adds a function that may change or drop each contact of a body that has
    /// [`custom_contacts`](crate::Body::custom_contacts), in every tick in which the two are awake. It is
    /// predicted, so it should read only what is replicated. It does not steer a character's walk.
    pub fn on_contact(&mut self, edit: impl Fn(&World, &mut Contact) + Send + Sync + 'static) {
        self.on_contact.push(Box::new(edit));
    }

    /// Whether `message` is well formed and has a handler.
    pub fn accepts_message(&self, message: &Message) -> bool {
        self.handlers.iter().any(|handler| (handler.accepts)(message))
    }

    /// Adds a function that the server calls before each tick, outside it, so it may depend on anything.
    /// What it gives is recorded, and goes to the [`on_order`](Self::on_order) function for `T`.
    pub fn before_tick<T: Component>(
        &mut self,
        ask: impl Fn(&Observer) -> Option<T> + Send + Sync + 'static,
    ) {
        self.before_tick.push(Box::new(move |world| ask(world).map(|order| Message::new(&order))));
    }

    /// Adds a function that runs on the server, at the start of a tick, with each `T` that has come
    /// as an [`Order::Custom`](crate::Order::Custom). No player can send one.
    pub fn on_order<T: Component>(
        &mut self,
        handle: impl Fn(&mut Authority, T) + Send + Sync + 'static,
    ) {
        self.on_order
            .push(Box::new(move |game, order| _ = order.open().map(|it| handle(game, it))));
    }

    /// Gives each world an `S`, which is part of its state. Adding the same twice does nothing.
    pub fn add_state<S: PluginState + Default>(&mut self) {
        if self.states.iter().all(|state| state.0 != TypeId::of::<S>()) {
            self.states.push((TypeId::of::<S>(), || Box::new(S::default())));
        }
    }

    /// Says what belongs with what. A client that predicts an entity also predicts those that `list`
    /// adds for it, if it can see them, as it should a passenger or a thing that is carried.
    pub fn predict_together(
        &mut self,
        list: impl Fn(&Observer, Entity, &mut Vec<Entity>) + Send + Sync + 'static,
    ) {
        self.companions.push(Box::new(list));
    }

    /// Adds all that [belongs with](Self::predict_together) `entity` to `found`.
    pub fn list_companions(&self, world: &Observer, entity: Entity, found: &mut Vec<Entity>) {
        self.companions.iter().for_each(|list| list(world, entity, found));
    }

    /// Says that a `T` lets rays meet its entity within `radius` metres of its pose, so that
    /// [lag compensation](crate::RaySearch::rules_out) does not rule it out by its body alone. It is asked
    /// again when the `T` or the entity's parent changes.
    pub fn hit_radius<T: Component>(&mut self, radius: fn(&Observer, Entity, &T) -> f32) {
        self.hit_radii.push(HitRadius {
            of: Box::new(move |world, entity| {
                world.get(entity).map_or(0.0, |it| radius(world, entity, &it))
            }),
            changes_since: |world, tick, indices| indices.extend(world.changes_since::<T>(tick)),
        });
    }
}
