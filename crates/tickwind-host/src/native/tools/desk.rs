//! One room or replay, as the tools have it.

use super::edit::Undos;
use super::past::Past;
use super::timeline::{Keyframe, Timeline};
use super::unsaved::Unsaved;
use super::{Arguments, Face, Pace, Sight, catching, edit, find, history, lock, report, time, why};
use crate::Outcome;
use serde_json::Value as Json;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use tickwind_ecs::Tick;
use tickwind_ecs::wire::Bytes;
use tickwind_net::Server;
use tickwind_sim::files::Replay;
use tickwind_sim::{Assets, Rules};

/// How long a call waits for a room, or runs the past, before it gives up.
pub(super) const PATIENCE: Duration = Duration::from_secs(40);

/// Something for a room to do between two ticks.
pub(super) type Errand = Box<dyn FnOnce(&mut Server) + Send>;

/// What the room and the calls share. It is never held for long.
pub(super) struct State {
    pub timeline: Timeline,
    pub pace: Pace,
    /// The tick that is being looked at, unless that is the latest.
    pub cursor: Option<Tick>,
    pub players: usize,
    /// How many edits can be undone.
    pub undos: usize,
    pub has_closed: bool,
}

/// A room or a replay that calls can be about.
pub struct Desk {
    pub(super) name: String,
    pub(super) face: Arc<dyn Face>,
    /// Whether taking its world back would undo or double what has been stored.
    pub(super) is_stored: bool,
    pub(super) past: Mutex<Past>,
    /// It is held through any call that changes the room or its time, so that those go one by one.
    pub(super) undos: Mutex<Undos>,
    pub(super) unsaved: Arc<Unsaved>,
    state: Mutex<State>,
    /// `None` for a replay.
    errands: Option<Sender<Errand>>,
}

impl Desk {
    pub(super) fn new(
        name: String,
        timeline: Timeline,
        face: Arc<dyn Face>,
        errands: Option<Sender<Errand>>,
        is_stored: bool,
    ) -> Self {
        let (pace, cursor, players, has_closed, past, undos, unsaved) = Default::default();
        let state = Mutex::new(State { timeline, pace, cursor, players, undos: 0, has_closed });
        Self { name, face, is_stored, past, undos, unsaved, state, errands }
    }

    pub(super) fn of_replay(
        name: &str,
        replay: Replay,
        rules: &Arc<Rules>,
        face: Arc<dyn Face>,
    ) -> Outcome<Self> {
        let mut simulation = catching(|| replay.begin(rules).map_err(|cause| cause.to_string()))?;
        Ok(Self::new(
            name.into(),
            Timeline::begin(&mut simulation, Some(replay)),
            face,
            None,
            false,
        ))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// That of its room, or one that begins with `@`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a room, and no replay.
    pub fn is_live(&self) -> bool {
        self.errands.is_some()
    }

    /// Whether its time stands still, as a replay's always does.
    pub fn is_paused(&self) -> bool {
        !self.is_live() || !matches!(self.state().pace, Pace::Running)
    }

    /// Whether a call that names no tick means a room as it now is.
    pub fn is_in_present(&self) -> bool {
        self.is_live() && self.state().cursor.is_none()
    }

    /// The files of its match.
    pub fn assets(&self) -> Assets {
        self.state().timeline.assets.clone()
    }

    /// The tick that is asked for, or else the one that is being looked at.
    pub(super) fn tick(&self, asked: Option<u64>) -> Outcome<Tick> {
        let state = self.state();
        state
            .timeline
            .check(asked.map(Tick).or(state.cursor).unwrap_or(*state.timeline.ticks().end()))
    }

    /// Shows `read` the world at a tick, or else at the one that is being looked at.
    pub fn look<T: Send + 'static>(
        &self,
        tick: Option<u64>,
        read: impl FnOnce(&Sight<'_>) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let face = self.face.clone();
        if tick.is_none() && self.is_in_present() {
            return self.visit(move |server| read(&Sight::new(server.simulation(), &*face)));
        }
        let mut past = lock(&self.past);
        read(&Sight::new(past.seek(self, self.tick(tick)?)?, &*face))
    }

    /// A save, with no files, of the tick that is being looked at.
    pub fn save(&self) -> Outcome<Bytes> {
        Keyframe::of(lock(&self.past).seek(self, self.tick(None)?)?).bytes()
    }

    /// Has the room's own thread do something between two ticks.
    pub(super) fn visit<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Server) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let errands = self.errands.as_ref().ok_or("a replay cannot be changed or played")?;
        let (answer, answered) = mpsc::channel();
        _ = errands.send(Box::new(move |server| _ = answer.send(catching(|| errand(server)))));
        answered.recv_timeout(PATIENCE).map_err(|_| self.silence())?
    }

    /// Waits until the room is as `is_done` wants it.
    pub(super) fn wait(&self, is_done: impl Fn(&mut State) -> bool) -> Outcome {
        let began = Instant::now();
        while !is_done(&mut self.state()) {
            if self.state().has_closed || began.elapsed() > PATIENCE {
                return Err(self.silence());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    fn silence(&self) -> String {
        format!("the room {} has closed or is stuck; see the logs", self.name)
    }

    /// Answers the calls that need no [`Face`].
    pub fn call(&self, name: &str, arguments: Arguments) -> Outcome<Json> {
        let answer = match name {
            "components" => find::components,
            "edit" => edit::edit,
            "find" => find::find,
            "history" => history::history,
            "performance" => report::performance,
            "read" => find::read,
            "still" => time::still,
            "time" => time::time,
            "why" => why::why,
            _ => return Err(format!("there is no call {name:?}")),
        };
        answer(self, arguments)
    }
}
