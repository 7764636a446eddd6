//! Describing a game.

use crate::{Frame, Look};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::{Component, Entity};
use tickwind_host::{BotInput, HostedGame, KeptRooms, ServerHook};
use tickwind_net::{ClientSettings, Interest, Server, ServerEvent, ServerSettings};
use tickwind_sim::blend::{BlendRule, CLOCKS};
use tickwind_sim::{
    Authority, Declaration, Observer, Packed, Phase, PluginState, Predicted, Rules, Share,
};

type FrameSystem = Box<dyn Fn(&mut Frame<'_>) + Send + Sync>;
type InputReader = Box<dyn Fn(&mut Frame<'_>) -> Packed + Send + Sync>;
type ClockRule = Box<dyn Fn(f64) -> f64 + Send + Sync>;

/// A game: its systems, its types and its settings. Describe it, then [`run`](Self::run) it.
///
/// | a function given to | runs on | and gets |
/// | --- | --- | --- |
/// | [`predict`](Self::predict) | the server and clients, every tick | [`Predicted`] |
/// | [`on_server`](Self::on_server), [`on_start`](Self::on_start), [`on_join`](Self::on_join), [`on_message`](Self::on_message) | the server | [`Authority`] |
/// | [`input`](Self::input), [`on_frame`](Self::on_frame), [`on_title`](Self::on_title), [`on_screen`](Self::on_screen) | a player's machine | [`Frame`] |
#[must_use = "a game does nothing until it is run"]
pub struct Game {
    pub(crate) rules: Rules,
    pub(crate) shell: Shell,
}

/// All of a game that is not simulation.
#[derive(Default)]
pub(crate) struct Shell {
    pub server: ServerSettings,
    pub client: ClientSettings,
    pub input: Option<InputReader>,
    pub frame_systems: Vec<FrameSystem>,
    pub title_systems: Vec<FrameSystem>,
    pub screen_systems: Vec<FrameSystem>,
    pub connection_screen: Option<FrameSystem>,
    pub clocks: Vec<ClockRule>,
    pub server_hooks: Vec<ServerHook>,
    pub bot_input: Option<BotInput>,
    pub bots: usize,
    pub kept_rooms: Option<KeptRooms>,
    pub needs_store: bool,
    /// The ids of the types that `input` and `bots` were given.
    pub input_types: [Option<&'static str>; 2],
    /// The name and help of each flag that gives a model.
    pub model_options: Vec<(&'static str, &'static str)>,
    pub capture_mouse: bool,
    pub presets: crate::screen::Presets,
    pub runner: tickwind_host::Runner,
    /// In place of the program's own.
    pub command_line: Option<Vec<std::ffi::OsString>>,
    pub next_build: Option<fn() -> Option<Game>>,
}

/// A game that is fully described. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Definition {
    pub rules: Arc<Rules>,
    pub shell: Arc<Shell>,
}

impl Definition {
    /// The part that a server needs.
    pub fn hosted(&self) -> HostedGame {
        let shell = &self.shell;
        let mut game = HostedGame::new(self.rules.clone(), shell.server.clone());
        (game.bot_input, game.bots) = (shell.bot_input.clone(), shell.bots);
        (game.kept_rooms, game.needs_store) = (shell.kept_rooms.clone(), shell.needs_store);
        game.hooks.clone_from(&shell.server_hooks);
        game.runner = shell.runner.clone();
        game
    }

    /// The same for a server of the player's own, which keeps nobody out.
    pub fn hosted_alone(&self) -> HostedGame {
        let mut game = self.hosted();
        game.settings.open_rooms = Arc::new(|_| true);
        (game.settings.token_key, game.settings.token_keys) = (None, None);
        game
    }
}

impl Game {
    /// A game of 60 ticks a second, with Earth's gravity and nothing in it.
    pub fn new(name: &str) -> Self {
        let mut rules = Rules::new(name);
        tickwind_net::register(&mut rules);
        tickwind_plugins::defaults(&mut rules);
        rules.share::<Look>(Share::default());
        tickwind_host::register(&mut rules);
        #[cfg(feature = "mechanics")]
        tickwind_mechanics::report_missing_plugins(&mut rules);
        Self { rules, shell: Shell::default() }.on_frame(crate::rooms::show_notices)
    }

    /// Adds a function that builds the world, once, on the server.
    pub fn on_start(self, build: impl Fn(&mut Authority) + Send + Sync + 'static) -> Self {
        self.rules(|rules| rules.on_start(build))
    }

    /// Adds a function that equips each new player's entity, on the server.
    pub fn on_join(self, welcome: impl Fn(&mut Authority, Entity) + Send + Sync + 'static) -> Self {
        self.rules(|rules| rules.on_join(welcome))
    }

    /// Adds a function that is given each leaving player's entity before it goes, on the server.
    pub fn on_leave(
        self,
        farewell: impl Fn(&mut Authority, Entity) + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| rules.on_leave(farewell))
    }

    /// Adds a function that may change or drop each contact of a body that has
    /// [`custom_contacts`](tickwind_sim::Body::custom_contacts). See [`Rules::on_contact`].
    pub fn on_contact(
        self,
        edit: impl Fn(&tickwind_ecs::World, &mut tickwind_sim::Contact) + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| rules.on_contact(edit))
    }

    /// Adds a function that is given each `T` from [`Frame::send`] and its sender's entity, on the
    /// server: once each, in order.
    pub fn on_message<T: Component>(
        self,
        handle: impl Fn(&mut Authority, Entity, T) + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| rules.on_message(handle))
    }

    /// Adds a function that is given each `T` that the [store](crate::Keep) answers with, on the server, at the
    /// start of a tick. No player can send one.
    pub fn on_order<T: Component>(
        self,
        handle: impl Fn(&mut Authority, T) + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| rules.on_order(handle))
    }

    /// Makes `T` part of each player's profile. Their entity has it in [`on_join`](Self::on_join), as they
    /// last had it in any room, or else its default. To show it to them, also [replicate](Self::replicate_as) it.
    pub fn profile<T: Component + Default>(self) -> Self {
        self.rules(Rules::profile::<T>)
    }

    /// Keeps the world of each room for whose name `is_kept` is true, with its players' profiles. Such a room
    /// carries on when someone returns, and [`on_start`](Self::on_start) runs only the first time.
    pub fn keep_rooms(mut self, is_kept: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.shell.kept_rooms = Some(KeptRooms::new(Arc::new(is_kept)));
        self
    }

    /// Adds a system that the server runs for everything, and each client for what it predicts.
    /// Systems run in the order in which they are added, before bodies move.
    pub fn predict(self, system: impl Fn(&mut Predicted) + Send + Sync + 'static) -> Self {
        self.predict_in(Phase::Update, system)
    }

    /// As [`predict`](Self::predict), in another phase of the tick.
    pub fn predict_in(
        self,
        phase: Phase,
        system: impl Fn(&mut Predicted) + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| rules.predict(phase, system))
    }

    /// Adds a system that only the server runs, in order with the predicted ones.
    pub fn on_server(self, system: impl Fn(&mut Authority) + Send + Sync + 'static) -> Self {
        self.on_server_in(Phase::Update, system)
    }

    /// As [`on_server`](Self::on_server), in another phase of the tick.
    pub fn on_server_in(
        self,
        phase: Phase,
        system: impl Fn(&mut Authority) + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| rules.on_server(phase, system))
    }

    /// Sets the function that makes a player's input, once for each tick. The input is a component
    /// of the player's entity on every machine that simulates it, and is its default while the
    /// player sends none. Give its numbers a [`range`](tickwind_ecs::wire::Data), since a player
    /// can send any value that it can hold.
    ///
    /// Other players are not sent it. If it holds no secret, they predict this player better with
    /// `.replicate_as::<T>(Share::to(Audience::Predictors))`.
    pub fn input<T: Component + Default>(
        mut self,
        read: impl Fn(&mut Frame<'_>) -> T + Send + Sync + 'static,
    ) -> Self {
        self.shell.input = Some(Box::new(move |frame| Packed::of(&read(frame))));
        self.input_type::<T>(0)
    }

    /// Sets the function that makes a bot's input, from the world and the bot's entity, and how
    /// many bots a server seats unless told otherwise. `T` must be the type of the
    /// [`input`](Self::input), or the game panics as it starts.
    pub fn bots<T: Component + Default>(
        mut self,
        count: usize,
        think: impl Fn(&Observer, Entity) -> T + Send + Sync + 'static,
    ) -> Self {
        self.shell.bot_input = Some(Arc::new(move |world, bot| Packed::of(&think(world, bot))));
        self.shell.bots = count;
        self.input_type::<T>(1)
    }

    fn input_type<T: Component + Default>(mut self, given_to: usize) -> Self {
        self.shell.input_types[given_to] = Some(T::ID);
        self.rules(Rules::input::<T>)
    }

    /// Adds a function that runs for each frame of a match, to place the camera, show widgets and react
    /// to [events](Frame::events).
    pub fn on_frame(mut self, system: impl Fn(&mut Frame<'_>) + Send + Sync + 'static) -> Self {
        self.shell.frame_systems.push(Box::new(system));
        self
    }

    /// Adds a function that runs for each frame while the player is in no match, with an empty world.
    /// The game then starts there, and plays once that calls [`Frame::join`]. See also
    /// [`title_screen`](Self::title_screen).
    pub fn on_title(mut self, system: impl Fn(&mut Frame<'_>) + Send + Sync + 'static) -> Self {
        self.shell.title_systems.push(Box::new(system));
        self
    }

    /// Adds a function that runs for every frame, in a match or not, before those of
    /// [`on_frame`](Self::on_frame) and [`on_title`](Self::on_title). Outside a match the world is empty.
    pub fn on_screen(mut self, system: impl Fn(&mut Frame<'_>) + Send + Sync + 'static) -> Self {
        self.shell.screen_systems.push(Box::new(system));
        self
    }

    /// Replaces what is shown while the [connection](Frame::connection) is being made, is interrupted,
    /// or has been refused or dropped.
    pub fn connection_screen(
        mut self,
        show: impl Fn(&mut Frame<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.shell.connection_screen = Some(Box::new(show));
        self
    }

    /// Changes how all widgets look.
    pub fn theme(mut self, change: impl FnOnce(&mut tickwind_ui::Theme)) -> Self {
        change(&mut self.shell.presets.theme);
        self
    }

    /// Adds a function that is told of each thing that happens to the server's sessions. It runs
    /// outside the tick, so it may do I/O.
    pub fn on_server_event(
        mut self,
        hook: impl Fn(&mut Server, &ServerEvent) + Send + Sync + 'static,
    ) -> Self {
        self.shell.server_hooks.push(Arc::new(hook));
        self
    }

    /// Sends `T` to the clients that can see its entity, whenever it changes. A predicted system
    /// may only rely on components that are replicated.
    pub fn replicate<T: Component>(self) -> Self {
        self.replicate_as::<T>(Share::default())
    }

    /// As [`replicate`](Self::replicate), to another audience or at another rate.
    pub fn replicate_as<T: Component>(self, share: Share) -> Self {
        self.rules(|rules| rules.share::<T>(share))
    }

    /// Declares a level: a glTF file whose nodes become entities, at each [`spawn_level`](tickwind_plugins::Levels).
    ///
    /// # Panics
    /// If a prefab or another level has that name.
    pub fn level(self, name: &str, path: &str) -> Self {
        self.rules(|rules| tickwind_plugins::level(rules, name, path))
    }

    /// Declares a [level](Self::level) that is named by its path, and spawns it as each room starts.
    pub fn starts_in(self, path: &'static str) -> Self {
        self.level(path, path)
            .on_start(move |game| _ = tickwind_plugins::Levels::spawn_level(game, path))
    }

    /// Adds a component that has no Rust type. Systems reach it [by name](Observer::get_named).
    pub fn declare(self, component: Declaration) -> Self {
        self.rules(|rules| rules.declare(component))
    }

    /// Gives each world an `S`, which is rewound, saved and predicted along with its entities.
    pub fn add_state<S: PluginState + Default>(self) -> Self {
        self.rules(Rules::add_state::<S>)
    }

    /// Blends `T` between ticks for [`Frame::blended`], as poses always are.
    pub fn blend<T: Component>(self, rule: BlendRule<T>) -> Self {
        self.rules(|rules| rules.blend(rule))
    }

    /// Adds a clock for [`OnClock`](tickwind_sim::blend::OnClock): the first is number 2. Its
    /// `time` follows from the remote clock's, both in ticks, and lags by at most `reach`.
    ///
    /// # Panics
    /// If there are already two.
    pub fn clock(
        mut self,
        reach: Duration,
        time: impl Fn(f64) -> f64 + Send + Sync + 'static,
    ) -> Self {
        assert!(
            self.shell.clocks.len() + 2 < CLOCKS,
            "a game can add at most {} clocks",
            CLOCKS - 2
        );
        self.shell.clocks.push(Box::new(time));
        self.shell.client.clock_reach = self.shell.client.clock_reach.max(reach);
        self
    }

    /// Declares a message that the server sends, so that a client with another idea of it is refused.
    pub fn message<T: Component>(self) -> Self {
        self.rules(Rules::message::<T>)
    }

    /// Admits any client that gives the same `version`, and whose replicated types agree. Without
    /// this, a client must be built from the same source as the server. Change it whenever a predicted
    /// system changes.
    pub fn version(self, version: &str) -> Self {
        self.rules(|rules| rules.version = Some(version.into()))
    }

    /// Lets a save or a profile open although it holds a component, resource or event with this name, which the
    /// game no longer has. Its values are left out.
    pub fn drop_saved(self, name: &str) -> Self {
        self.rules(|rules| rules.drop_saved(name))
    }

    /// Says that saved values under `T`'s name are `T`s. That is needed only if the program has
    /// several types of that name, or implements [`Component`] for it by hand.
    pub fn register<T: Component>(self) -> Self {
        self.rules(Rules::register::<T>)
    }

    /// Sets the ticks a second, from 1 to 1,000.
    ///
    /// # Panics
    /// If it is not in that range.
    pub fn tick_rate(self, rate: u32) -> Self {
        assert!((1..=1000).contains(&rate), "the tick rate must be from 1 to 1000, not {rate}");
        self.rules(|rules| rules.tick_rate = rate)
    }

    /// Sets what each player is told of.
    pub fn interest(self, interest: Interest) -> Self {
        self.server(|server| server.interest = interest)
    }

    /// Lets a player enter by name, as with `?room=desert`, each room for which `is_open` is true.
    /// Any other is reached only by [`Travel`](crate::Travel) or with a token for it, and those who
    /// ask for it by name share a copy of `main`.
    pub fn open_rooms(self, is_open: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.server(|server| server.open_rooms = Arc::new(is_open))
    }

    /// Has a click take the mouse for looking around, until Esc.
    pub fn capture_mouse(mut self) -> Self {
        self.shell.capture_mouse = true;
        self
    }

    /// Changes the rules directly: gravity, substeps, threads, the reach of lag compensation.
    pub fn rules(mut self, change: impl FnOnce(&mut Rules)) -> Self {
        change(&mut self.rules);
        self
    }

    /// Changes the server's rates, budgets and limits.
    pub fn server(mut self, change: impl FnOnce(&mut ServerSettings)) -> Self {
        change(&mut self.shell.server);
        self
    }

    /// Changes the client's settings.
    pub fn client(mut self, change: impl FnOnce(&mut ClientSettings)) -> Self {
        change(&mut self.shell.client);
        self
    }

    /// Adds a plugin, which is any function that adds to a game.
    pub fn with(self, plugin: impl FnOnce(Self) -> Self) -> Self {
        plugin(self)
    }

    /// The part of the game that is simulation, for running it with no server.
    pub fn into_rules(self) -> Arc<Rules> {
        Arc::new(self.rules)
    }

    /// Runs the game as the command line says: `solo`, `serve`, `connect`, `bots` or `replay`. In
    /// a browser it joins the server that the page came from.
    pub fn run(self) -> ExitCode {
        crate::launch::run(self)
    }

    pub(crate) fn define(self) -> Definition {
        if let [Some(players), Some(bots)] = self.shell.input_types {
            let mend = "make `bots` give the same type as `input`";
            assert!(
                players == bots,
                "the input is `{players}`, but the bots give `{bots}`; {mend}"
            );
        }
        Definition { rules: Arc::new(self.rules), shell: Arc::new(self.shell) }
    }
}
