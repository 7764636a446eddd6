//! Looking into a running game and changing it: the one interface behind the inspector and `tickwind mcp`.
//!
//! A call is a name and JSON, and so is its answer. It is about one [`Desk`]: a room, or a replay. The present is
//! read on the room's own thread, between two ticks. The past is run again from a timeline of keyframes and orders,
//! which is also how a value is traced to the system that wrote it. `docs/inspector.md` lists the calls.

mod desk;
mod edit;
mod endpoint;
mod find;
mod history;
mod past;
mod report;
mod time;
mod timeline;
mod unsaved;
mod watch;
mod why;
mod words;

pub use desk::Desk;
pub use edit::edit_order;
pub(crate) use edit::register;
pub use unsaved::Change;
pub(crate) use watch::{Pace, Watch};
pub use words::{Sight, arguments};

use super::{Outcome, ServeOptions};
use crate::HostedGame;
use serde_json::{Map, Value as Json};
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::files::{FileError, Replay};
use tickwind_sim::{Observer, Rules, Simulation};
use timeline::Timeline;
use unsaved::Unsaved;

/// What a replay's desk is called. No room's name has an `@`.
const REPLAY: &str = "@replay";

/// What a call is given, less its `room`.
pub type Arguments = Map<String, Json>;

/// Says what an entity is called, if it knows.
pub type Namer = Box<dyn Fn(&Observer, Entity) -> Option<String>>;

/// The part of the tools that needs a game's plugins or its screens, of which a host knows nothing.
pub trait Face: Send + Sync {
    /// What to call an entity, before its tag and its components are tried.
    fn name(&self, _world: &Observer) -> Namer {
        Box::new(|_, _| None)
    }

    /// Answers a call. It leaves those that are not its own to [`Desk::call`].
    fn call(
        &self,
        _tools: &Tools,
        desk: &Arc<Desk>,
        name: &str,
        given: Arguments,
    ) -> Outcome<Json> {
        desk.call(name, given)
    }

    /// The room that a call means if it names none, when that is not the fullest.
    fn room(&self) -> Option<String> {
        None
    }
}

/// For a game that is only rules.
impl Face for () {}

/// What a room's world is, as it opens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    Afresh,
    /// That of the last server.
    HandedOver,
    /// One from its own past.
    Restored,
}

/// A server's tools.
pub struct Tools {
    rules: Arc<Rules>,
    runner: crate::Runner,
    face: Arc<dyn Face>,
    desks: Mutex<BTreeMap<String, Arc<Desk>>>,
    /// Whether calls mean the replay, unless they name a room.
    is_on_replay: bool,
    /// Only under `tickwind dev`: where to leave word for it.
    dev: Option<PathBuf>,
    unsaved: Arc<Unsaved>,
    url: OnceLock<String>,
    key: u128,
}

impl Tools {
    pub(crate) fn new(
        game: &HostedGame,
        options: &ServeOptions,
        face: impl Face + 'static,
    ) -> Outcome<Arc<Self>> {
        let half = |number: u8| tickwind_ecs::wire::digest(&(number, game.settings.travel_key));
        let tools = Self {
            rules: game.rules.clone(),
            runner: game.runner.clone(),
            face: Arc::new(face),
            desks: Mutex::default(),
            is_on_replay: options.inspect_replay.is_some(),
            dev: options.handover.clone().filter(|_| options.dev),
            unsaved: Arc::new(Unsaved::open(
                options.handover.as_ref().map(|it| it.join("unsaved")),
            )),
            url: OnceLock::new(),
            key: u128::from(half(0)) << 64 | u128::from(half(1)),
        };
        options.inspect_replay.iter().try_for_each(|file| tools.open_file(file))?;
        Ok(Arc::new(tools))
    }

    /// Starts to follow a room that has just opened. One that `is_stored` has a save or is kept.
    pub(crate) fn watch(
        &self,
        simulation: &mut Simulation,
        is_stored: bool,
        opening: Opening,
    ) -> Watch {
        let ((sender, errands), name) = (mpsc::channel(), simulation.observer().room().to_owned());
        let is_in_world =
            |it: &Change| opening != Opening::Afresh && it.tick <= simulation.tick().0;
        self.unsaved.with(&name, |changes| changes.retain(is_in_world));
        let is_stored = is_stored || (self.dev.is_none() && !self.rules.profile_parts().is_empty());
        let timeline = Timeline::begin(simulation, None);
        let mut desk =
            Desk::new(name.clone(), timeline, self.face.clone(), Some(sender), is_stored);
        desk.unsaved = self.unsaved.clone();
        if opening == Opening::Restored {
            desk.state().pace = Pace::Paused { until: Tick(0) };
        }
        let desk = Arc::new(desk);
        let watch = Watch::new(simulation, desk.clone(), errands);
        lock(&self.desks).insert(name, desk);
        watch
    }

    /// Makes a desk of a replay, under a name that begins with `@`.
    pub fn open_replay(&self, name: &str, replay: Replay) -> Outcome<Arc<Desk>> {
        let desk = Arc::new(Desk::of_replay(name, replay, &self.rules, self.face.clone())?);
        lock(&self.desks).insert(name.into(), desk.clone());
        Ok(desk)
    }

    fn open_file(&self, file: &Path) -> Outcome {
        let replay = std::fs::File::open(file).map_err(FileError::from).and_then(Replay::read_from);
        let desk =
            replay.map_err(|cause| cause.to_string()).and_then(|it| self.open_replay(REPLAY, it));
        let desk =
            desk.map_err(|cause| format!("cannot open the replay {}: {cause}", file.display()))?;
        let mut state = desk.state();
        state.cursor = Some(*state.timeline.ticks().start());
        Ok(())
    }

    /// The address at which players join.
    pub fn url(&self) -> &str {
        self.url.get().map_or("", |url| url)
    }

    /// A secret for the tools' own player, which lasts through the restarts of `tickwind dev`.
    pub fn guest_key(&self) -> [u8; 16] {
        self.key.to_le_bytes()
    }

    /// Has `tickwind dev` build the server again with a renderer. False if that does not run it.
    pub fn ask_for_renderer(&self) -> bool {
        self.dev.as_ref().is_some_and(|folder| std::fs::write(folder.join("renderer"), []).is_ok())
    }

    fn open_desks(&self) -> Vec<Arc<Desk>> {
        let mut desks = lock(&self.desks);
        desks.retain(|_, desk| !desk.state().has_closed);
        desks.values().cloned().collect()
    }

    /// The open one of that name, or else the one that a call means if it names none.
    pub fn desk(&self, room: Option<&str>) -> Outcome<Arc<Desk>> {
        let desks = self.open_desks();
        let named = |name: &str| desks.iter().find(|desk| desk.name == name);
        let found = match room.or(self.is_on_replay.then_some(REPLAY)) {
            Some(room) => named(room),
            None => self.face.room().and_then(|room| named(&room)).or_else(|| {
                let rooms = desks.iter().filter(|desk| desk.is_live());
                rooms.max_by_key(|it| (it.state().players, it.name == tickwind_net::MAIN_ROOM))
            }),
        };
        let names = || desks.iter().map(|desk| &desk.name).collect::<Vec<_>>();
        found.cloned().ok_or_else(|| format!("no such room is open; there are {:?}", names()))
    }

    /// `body` is a JSON object, or nothing.
    fn call(&self, name: &str, body: &[u8]) -> Outcome<Json> {
        let body = if body.is_empty() { b"{}" } else { body };
        let mut given: Arguments = serde_json::from_slice(body)
            .map_err(|cause| format!("the arguments are no JSON object: {cause}"))?;
        let mut text = |key| match given.remove(key) {
            None | Some(Json::Null) => Ok(None),
            Some(Json::String(text)) => Ok(Some(text)),
            Some(_) => Err(format!("`{key}` must be text")),
        };
        let mut room = text("room")?;
        if name == "logs" {
            return report::logs(given, room);
        } else if name == "play" && room.is_some() {
            return Err("`play` takes no `room`; its player goes where any other would".into());
        } else if name == "status"
            && let Some(file) = text("replay")?
        {
            self.open_file(Path::new(&file))?;
            room = Some(REPLAY.into());
        }
        let desk = self.desk(room.as_deref())?;
        let logged = report::last_logged();
        let answer = || match name {
            "status" => report::status(&desk, &self.open_desks(), given),
            _ => self.face.call(self, &desk, name, given),
        };
        let (mut answer, began) = (catching(answer)?, Instant::now());
        // A room that has been restored is waited for, so that the next call finds it.
        let is_restoring = matches!(desk.state().pace, Pace::Restoring(_));
        while is_restoring
            && self.desk(Some(&desk.name)).is_err()
            && began.elapsed() < desk::PATIENCE
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        // The cause of a correction is often a fault that was logged once, some time ago.
        let since = if answer.get("corrections").is_some() { 0 } else { logged };
        let problems = report::problems_since(since);
        if !problems.is_empty() && ["edit", "play", "time"].contains(&name) {
            answer["server_warnings"] = problems.into();
        }
        answer.as_object_mut().map(|it| it.entry("room").or_insert(desk.name.as_str().into()));
        Ok(answer)
    }
}

/// Runs the game's code, whose panic is then only an error.
pub fn catching<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(format!(
            "the game panicked: {}",
            text.or(panic.downcast_ref().copied()).unwrap_or_default()
        ))
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
