//! What a game does, apart from any one world.

use crate::blend::{BlendRule, BlendedType, OnClock};
use crate::body::{self, Teleports};
use crate::navigation::Baked;
use crate::player::Sight;
use crate::share::Shared;
use crate::{
    Audience, Authority, Message, Owner, Player, Predicted, Remote, Role, Share, SharedType,
};
use crate::{Fan, ModelId, Observer, Obstacle, Route, Sail, animation, athlete};
use std::any::type_name;
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;
use tickwind_assets::Prefab;
use tickwind_ecs::{Component, Entity, Parent, Schedule, Tag, World};
use tickwind_math::{DVec3, Digest, Pose, Vec3};
use tickwind_wire::{Data, unpack};

/// A place in the tick. Within one, systems run in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// After inputs and messages have arrived, before everything else.
    Early,
    /// Where most systems go: before characters and bodies move.
    Update,
    /// After they have moved.
    Late,
}

type Registration = fn(&mut World);
type Hook = Box<dyn Fn(&mut Authority) + Send + Sync>;
type PlayerHook = Box<dyn Fn(&mut Authority, Entity) + Send + Sync>;
pub(crate) type Centre = Box<dyn Fn(&Observer) -> DVec3 + Send + Sync>;
type MessageHook = Box<dyn Fn(&mut Authority, Entity, &Message) + Send + Sync>;

pub(crate) struct Handler {
    pub run: MessageHook,
    accepts: fn(&Message) -> bool,
}

pub(crate) struct InputType {
    pub apply: fn(&mut World, Entity, Option<&[u8]>),
    accepts: fn(&[u8]) -> bool,
}

/// A game's systems, types and constants. Any number of simulations can share one set.
#[non_exhaustive]
pub struct Rules {
    /// What the game is called. A client, save or replay of another game is refused.
    pub name: String,
    /// If set, a client is admitted when it has the same text here, whatever its source. Otherwise it
    /// must be built from the same source as the server.
    pub version: Option<String>,
    /// Ticks a second. 60 unless set.
    pub tick_rate: u32,
    /// In m/s². Earth's, downwards, unless set.
    pub gravity: Vec3,
    /// The furthest back that [`Authority::raycast_as_seen_by`] looks. Half a second unless set.
    pub max_lag_compensation: Duration,
    /// How many threads step the bodies, which changes no bit. 1 unless set.
    pub physics_threads: usize,
    pub(crate) prefabs: Arc<Vec<(String, Prefab)>>,
    pub(crate) wind: Option<(tickwind_fluid::Settings, Centre)>,
    pub(crate) baked: Baked,
    pub(crate) on_start: Vec<Hook>,
    pub(crate) on_join: Vec<PlayerHook>,
    pub(crate) on_leave: Vec<PlayerHook>,
    pub(crate) handlers: Vec<Handler>,
    pub(crate) phases: [Schedule<Authority>; 3],
    pub(crate) input: InputType,
    pub(crate) blended: Vec<Box<dyn BlendedType>>,
    pub(crate) pose_blend: BlendRule<Pose>,
    pub(crate) registered: Vec<Registration>,
    /// The ids of saved types that are meant to go.
    pub(crate) dropped: Vec<String>,
    shared: Vec<Box<dyn SharedType>>,
    /// The order-free sum of the fingerprints of the messages.
    message_layouts: u64,
    /// The source hashes of the crates that define the input, the messages and what is replicated.
    sources: BTreeSet<u64>,
}

impl Rules {
    /// The most components that can be replicated, the engine's own included.
    pub const MAX_SHARED: usize = 64;

    /// A game with no systems of its own, in which poses and bodies are replicated.
    pub fn new(name: &str) -> Self {
        let mut rules = Self {
            name: name.into(),
            version: None,
            tick_rate: 60,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            max_lag_compensation: Duration::from_millis(500),
            physics_threads: 1,
            prefabs: Arc::default(),
            wind: None,
            baked: Baked::default(),
            on_start: Vec::new(),
            on_join: Vec::new(),
            on_leave: Vec::new(),
            handlers: Vec::new(),
            phases: Default::default(),
            input: InputType { apply: |_, _, _| {}, accepts: <[u8]>::is_empty },
            blended: Vec::new(),
            pose_blend: BlendRule::smooth(),
            registered: Vec::new(),
            dropped: Vec::new(),
            shared: Vec::new(),
            message_layouts: 0,
            sources: BTreeSet::new(),
        };
        rules.share::<Pose>(Share::default());
        rules.share::<Teleports>(Share::default());
        rules.share::<Player>(Share::default());
        rules.share::<Owner>(Share::default());
        rules.share::<Parent>(Share::default());
        rules.share::<Tag>(Share::default());
        rules.share::<OnClock>(Share::default());
        rules.register_component::<Sight>();
        rules.register_component::<Remote>();
        rules.share::<Route>(Share::to(Audience::Predictors));
        rules.share::<Obstacle>(Share::default());
        rules.share::<Fan>(Share::default());
        rules.share::<Sail>(Share::to(Audience::Predictors));
        body::declare(&mut rules);
        athlete::declare(&mut rules);
        animation::declare(&mut rules);
        rules
    }

    /// Declares a prefab, after any that it is made of.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn prefab(&mut self, name: &str, prefab: Prefab) {
        let taken = self.prefabs.iter().find(|known| ModelId::of(&known.0) == ModelId::of(name));
        taken.inspect(|known| panic!("the prefab {name:?} needs another name than {:?}", known.0));
        Arc::make_mut(&mut self.prefabs).push((name.into(), prefab));
    }

    /// The files that the prefabs are read from.
    pub fn asset_paths(&self) -> impl Iterator<Item = &str> {
        self.prefabs.iter().filter_map(|(_, prefab)| prefab.path())
    }

    /// Gives the server a field of wind about `centre`, which pushes each [`Sail`].
    ///
    /// # Panics
    /// If the settings are out of range.
    pub fn server_wind(
        &mut self,
        settings: tickwind_fluid::Settings,
        centre: impl Fn(&Observer) -> DVec3 + Send + Sync + 'static,
    ) {
        settings.check().unwrap_or_else(|error| panic!("{error}"));
        self.wind = Some((settings, Box::new(centre)));
    }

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
        self.phases[phase as usize].push(type_name::<F>(), move |game| {
            system(game);
            game.settle_bodies();
        });
    }

    /// Adds a system that only the server runs.
    pub fn on_server<F: Fn(&mut Authority) + Send + Sync + 'static>(
        &mut self,
        phase: Phase,
        system: F,
    ) {
        self.phases[phase as usize].push(type_name::<F>(), move |game| {
            if game.role() == Role::Server {
                game.run_server_code(&system);
                game.settle_bodies();
            }
        });
    }

    /// Makes `T` the input: a component of each player's entity, set by that player every tick.
    /// No other client is told of it, unless it is [shared](Self::share) with a wider audience.
    pub fn input<T: Component + Default>(&mut self) {
        if !self.shared.iter().any(|shared| shared.id() == T::ID) {
            self.share::<T>(Share::to(Audience::PredictingOwner));
        }
        self.input = InputType {
            accepts: |bytes| unpack::<T>(bytes).is_ok(),
            apply: |world, player, bytes| {
                let input = bytes.and_then(|bytes| unpack::<T>(bytes).ok()).unwrap_or_default();
                match world.get_mut::<T>(player) {
                    Some(mut held) => held.set(input),
                    None => _ = world.insert(player, input),
                }
            },
        };
    }

    /// Replicates `T`, or changes how it is replicated.
    ///
    /// # Panics
    /// If that makes more than [`MAX_SHARED`](Self::MAX_SHARED), or if `share` sets a rate for
    /// [predictors](crate::Audience::Predictors).
    pub fn share<T: Component>(&mut self, share: Share) {
        assert!(
            !share.audience.is_for_prediction() || share.rate == crate::Rate::OnChange,
            "`{}` cannot have a rate: predictors are sent it whenever they need correcting",
            T::NAME
        );
        self.register_component::<T>();
        self.sources.insert(T::SOURCE_HASH);
        self.shared.retain(|shared| shared.id() != T::ID);
        assert!(
            self.shared.len() < Self::MAX_SHARED,
            "at most {} components can be shared",
            Self::MAX_SHARED
        );
        let at =
            self.shared.partition_point(|shared| (shared.name(), shared.id()) < (T::NAME, T::ID));
        self.shared.insert(at, Box::new(Shared::<T>(share, PhantomData)));
    }

    /// Blends `T` between ticks by `rule`. For [`Pose`], this changes the rule.
    pub fn blend<T: Component>(&mut self, rule: BlendRule<T>) {
        if let Some(rule) = (&rule as &dyn std::any::Any).downcast_ref::<BlendRule<Pose>>() {
            self.pose_blend = *rule;
        } else {
            self.blended.retain(|blended| blended.id() != T::ID);
            self.blended.push(Box::new(rule));
        }
    }

    /// Declares that the server sends `T`, so that a client with another idea of it is refused.
    pub fn message<T: Component>(&mut self) {
        let layout = Digest::new(T::schema().fingerprint()).bytes(T::ID.as_bytes()).finish();
        self.sources.insert(T::SOURCE_HASH);
        self.message_layouts = self.message_layouts.wrapping_add(layout);
    }

    /// Lets a save open although it holds a type with this name, which the game no longer has. Its
    /// values are left out.
    pub fn drop_saved(&mut self, name: &str) {
        self.dropped.push(name.into());
    }

    /// Says that saved values under `T`'s name are `T`s. That is needed only if the program has
    /// several types of that name, or implements [`Component`] for it by hand.
    pub fn register<T: Component>(&mut self) {
        self.registered.push(World::register::<T>);
    }

    /// The same for what is only ever a component, which is quicker to compile.
    pub fn register_component<T: Component>(&mut self) {
        self.registered.push(World::register_component::<T>);
    }

    /// The replicated components, in order of name.
    pub fn shared(&self) -> &[Box<dyn SharedType>] {
        &self.shared
    }

    /// The length of a tick, in seconds.
    pub fn dt(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// How many ticks it takes to cover `duration`.
    #[inline]
    pub fn ticks_in(&self, duration: Duration) -> u64 {
        let (rate, nanos) = (u64::from(self.tick_rate), u64::from(duration.subsec_nanos()));
        duration
            .as_secs()
            .saturating_mul(rate)
            .saturating_add((nanos * rate).div_ceil(1_000_000_000))
    }

    /// Whether `bytes` are a packed input.
    pub fn accepts_input(&self, bytes: &[u8]) -> bool {
        (self.input.accepts)(bytes)
    }

    /// Whether `message` is well formed and has a handler.
    pub fn accepts_message(&self, message: &Message) -> bool {
        self.handlers.iter().any(|handler| (handler.accepts)(message))
    }

    /// All that a server and a client must agree on, as named hashes.
    pub fn fingerprints(&self) -> Vec<(String, u64)> {
        let constants = tickwind_wire::digest(&(self.tick_rate, self.gravity));
        let mut parts = vec![
            ("the tick rate or gravity".into(), constants),
            ("the messages".into(), self.message_layouts),
        ];
        for shared in &self.shared {
            let mut digest = Digest::new(shared.schema().fingerprint());
            (shared.share().audience as u8).write(&mut digest);
            parts.push((format!("the component `{}`", shared.name()), digest.finish()));
        }
        parts.push(match &self.version {
            Some(version) => ("the game's version".into(), tickwind_wire::digest(version)),
            None => ("the game's code".into(), hash_of_sources(&self.sources)),
        });
        parts
    }

    /// What tells this build from another: a hash of the source of each crate that defines a
    /// component, and of the engine's version.
    pub fn build(&self) -> u64 {
        let all = self.sources.iter().copied().chain(tickwind_ecs::source_hashes());
        hash_of_sources(&all.collect())
    }
}

fn hash_of_sources(sources: &BTreeSet<u64>) -> u64 {
    let mut digest = Digest::default();
    sources.iter().for_each(|&source| _ = digest.word(source));
    digest.bytes(env!("CARGO_PKG_VERSION").as_bytes()).finish()
}
