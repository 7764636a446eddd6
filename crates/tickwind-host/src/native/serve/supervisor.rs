//! A room as a task of the pool: opening it, giving it turns, containing its panics and ending it.

use super::pool::{Next, Pool, Task};
use super::room::{Command, Room, seats_for_guests};
use super::status::{RoomId, RoomStatus};
use super::{Shared, lobby};
use crate::{Outcome, Unopened};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;
use tickwind_net::MAIN_ROOM;
use tickwind_net::reason::ROOM_FAILED;
use tracing::{Span, error, info_span};

/// A room that takes this long to build its world, or to write its files, has stalled.
const WORK_TIMEOUT: Duration = Duration::from_secs(120);
/// Later panics leave no replay, so that a fault that anyone can set off cannot fill the disk.
const MAX_REPLAYS_OF_PANICS: u64 = 100;

/// A room that has ended and written its files. There is an error, which fails the server, only for the first
/// room and for the last tick of `main`. Others are logged.
pub(super) type Ending = (RoomId, Outcome);

struct Supervisor {
    shared: Arc<Shared>,
    id: RoomId,
    name: String,
    span: Span,
    /// `None` once the room has ended.
    commands: Option<Receiver<Command>>,
    endings: Sender<Ending>,
    /// `None` until it has opened.
    room: Option<Room>,
    is_closing: bool,
    /// The address of the server that has the room, if it has turned out to be another.
    is_on: Option<String>,
}

/// Starts a room, which runs until the sender is dropped and the room is woken.
pub(super) fn start(
    shared: &Arc<Shared>,
    name: &str,
    pool: &Pool,
    endings: Sender<Ending>,
) -> (RoomId, Sender<Command>) {
    let (id, (sender, commands)) = (shared.status.counters.rooms_opened.add(1), mpsc::channel());
    let (due, free_seats) = (shared.status.now() + WORK_TIMEOUT, seats_for_guests(shared));
    let status = RoomStatus { name: name.into(), due, free_seats, ..RoomStatus::default() };
    shared.status.rooms().insert(id, status);
    let supervisor = Supervisor {
        shared: shared.clone(),
        id,
        name: name.into(),
        span: info_span!("room", room = name),
        commands: Some(commands),
        endings,
        room: None,
        is_closing: false,
        is_on: None,
    };
    pool.add(id, Box::new(supervisor));
    (id, sender)
}

thread_local!(static IS_IN_ROOM: Cell<bool> = const { Cell::new(false) });

/// Puts a room's panic in the log, and not just on standard error.
pub(super) fn log_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_IN_ROOM.get() {
            return usual(panic);
        }
        let trace = Backtrace::capture();
        let backtrace = (trace.status() == BacktraceStatus::Captured).then(|| trace.to_string());
        error!(event = "panic", backtrace, "the game {panic}");
    }));
}

impl Task for Supervisor {
    fn run(&mut self) -> Next {
        let ran = match self.contained(Self::take_turn) {
            Some(Ok(Some(next))) => return next,
            ended => ended.map(|outcome| outcome.map(drop)),
        };
        // Making the replay of a panic runs the game again, which may panic again.
        let outcome = self.contained(|supervisor| supervisor.end(ran)).unwrap_or(Ok(()));
        _ = self.endings.send((self.id, outcome));
        Next::Never
    }
}

impl Supervisor {
    /// Does `work` where the game's functions can run. `None` if it panics.
    fn contained<R: Send>(&mut self, work: impl FnOnce(&mut Self) -> R + Send) -> Option<R> {
        self.shared.worlds.game.runner.clone().run(|| {
            let _span = self.span.clone().entered();
            IS_IN_ROOM.set(true);
            let result = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
            IS_IN_ROOM.set(false);
            result.ok()
        })
    }

    /// `None` once the room has closed.
    fn take_turn(&mut self) -> Outcome<Option<Next>> {
        let mut restored = None;
        if let Some(mut room) = self.room.take_if(|room| room.restored.is_some()) {
            room.close()?;
            restored = room.restored.take();
        }
        let room = match &mut self.room {
            Some(room) => room,
            unopened => match self.shared.worlds.keeper_of(&self.name) {
                Ok(keeper) => {
                    unopened.insert(Room::open(self.shared.clone(), self.id, keeper, restored)?)
                }
                Err(Unopened::Elsewhere(server)) if self.name != MAIN_ROOM => {
                    self.is_on = Some(server);
                    return Ok(None);
                }
                Err(cause) => return Err(format!("cannot open {}: {cause}", self.name)),
            },
        };
        let ran = loop {
            match self.commands.as_ref().map(Receiver::try_recv) {
                Some(Ok(command)) => room.handle(command),
                Some(Err(TryRecvError::Empty)) => match room.run_due_ticks() {
                    Ok(_) if room.has_lost_lease() => break Ok(None),
                    Ok(next) => return Ok(Some(next)),
                    Err(desync) => break Err(desync),
                },
                _ => break Ok(None),
            }
        };
        allow_work(&self.shared, self.id);
        self.is_closing = true;
        room.close().and(ran)
    }

    /// `ran` is `None` after a panic.
    fn end(&mut self, ran: Option<Outcome>) -> Outcome {
        let (status, is_main, mut room) =
            (&self.shared.status, self.name == MAIN_ROOM, self.room.take());
        allow_work(&self.shared, self.id);
        // The name can be opened again once this room has ended, so its save must be on disk first.
        room.iter_mut().for_each(Room::finish_saving);
        if is_main && ran != Some(Ok(())) {
            status.main_failures.add(1);
        }
        let queue = status.rooms().get_mut(&self.id).map(|room| {
            (room.ended, room.guests) = (true, Vec::new());
            std::mem::take(&mut room.queue)
        });
        for arrival in queue.into_iter().flatten() {
            match &self.is_on {
                Some(server) => lobby::redirect(&self.shared, arrival, server),
                None => lobby::refuse(&self.shared, arrival.link, ROOM_FAILED),
            }
        }
        self.commands = None;
        match ran {
            None => {
                let earlier = status.counters.panics.add(1);
                room.into_iter().for_each(|room| room.abandon(earlier < MAX_REPLAYS_OF_PANICS));
                if self.is_closing && is_main {
                    return Err(
                        "the game panicked as it closed, before its players had left".into()
                    );
                }
            }
            Some(Err(error)) if self.id > 0 => error!(event = "failed", "{error}"),
            Some(outcome) => return outcome,
        }
        Ok(())
    }
}

fn allow_work(shared: &Shared, id: RoomId) {
    let status = &shared.status;
    status.rooms().entry(id).and_modify(|room| room.due = status.now() + WORK_TIMEOUT);
}
