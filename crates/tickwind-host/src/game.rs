//! What a host needs to know of a game.

use crate::KeptRooms;
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_net::{Server, ServerEvent, ServerSettings};
use tickwind_sim::{Observer, Packed, Rules};

/// Makes a bot's input, from the world and the bot's entity.
pub type BotInput = Arc<dyn Fn(&Observer, Entity) -> Packed + Send + Sync>;

/// Is told of each event of a room's server, between ticks.
pub type ServerHook = Arc<dyn Fn(&mut Server, &ServerEvent) + Send + Sync>;

type Lender = dyn Fn(&mut (dyn FnMut() + Send)) + Send + Sync;

/// Where work that may call a game's functions is done. By default that is the thread which has the work.
/// A script can run only on a thread of its own engine.
#[derive(Clone, Default)]
pub struct Runner(Option<Arc<Lender>>);

impl Runner {
    /// One that has `run` call the work once, on any thread, and wait for it.
    pub fn new(run: impl Fn(&mut (dyn FnMut() + Send)) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(run)))
    }

    /// Whether it is for scripts, whose engine has the process's first thread.
    pub fn is_for_scripts(&self) -> bool {
        self.0.is_some()
    }

    /// Does `work`, and waits for it.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        let Some(run) = &self.0 else { return work() };
        let (mut work, mut result) = (Some(work), None);
        run(&mut || result = work.take().map(|work| work()));
        result.expect("a runner calls its work once")
    }
}

/// The server's side of a game. Cheap to clone.
#[derive(Clone)]
#[non_exhaustive]
pub struct HostedGame {
    /// What each room simulates.
    pub rules: Arc<Rules>,
    /// How each room treats its clients.
    pub settings: ServerSettings,
    /// `None` if the game has no bots.
    pub bot_input: Option<BotInput>,
    /// How many bots each room seats, unless told otherwise.
    pub bots: usize,
    /// Each is told of every event, in this order.
    pub hooks: Vec<ServerHook>,
    /// The rooms whose worlds are in the store, if any are.
    pub kept_rooms: Option<KeptRooms>,
    /// Whether a server opens its store as it starts, even if the game has no profile and keeps no room.
    pub needs_store: bool,
    /// Where rooms and tools run.
    pub runner: Runner,
}

impl HostedGame {
    /// A game with no bots and no hooks.
    pub fn new(rules: Arc<Rules>, settings: ServerSettings) -> Self {
        Self {
            rules,
            settings,
            bot_input: None,
            bots: 0,
            hooks: Vec::new(),
            kept_rooms: None,
            needs_store: false,
            runner: Runner::default(),
        }
    }
}
