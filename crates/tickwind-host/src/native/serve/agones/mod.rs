//! Keeping Agones told of this server, and shutting down when its matches are over.

mod allocations;
mod sidecar;

pub(super) use sidecar::Sidecar;

use super::Shared;
use crate::Outcome;
use allocations::Allocations;
use serde_json::{Value, json};
use sidecar::Failure;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tracing::info;

/// How often the sidecar is told and asked. It wants a sign of health every 5 s.
const ROUND: Duration = Duration::from_millis(500);
/// How often the last call is tried, since nothing will come after it.
const SHUTDOWN_ATTEMPTS: usize = 3;
/// How long a server that has finished waits for its label `closing` to take effect.
const LABEL_TIME: Duration = Duration::from_secs(10);
const ROOMS_COUNTER: &str = "/v1beta1/counters/rooms";

/// The thread that talks to the sidecar. Dropping it says that the server has shut down.
pub(super) struct Agones(Option<(Sender<()>, JoinHandle<()>)>);

impl Agones {
    pub fn start(sidecar: Sidecar, shared: Arc<Shared>) -> Outcome<Self> {
        let (running, stopped) = mpsc::channel();
        let (known, allocations, occupied_at, finished_at) = Default::default();
        let reporter = Reporter { sidecar, shared, known, allocations, occupied_at, finished_at };
        let thread = thread::Builder::new().name("agones".into());
        let thread = thread.spawn(move || reporter.run(&stopped));
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Self(Some((running, thread))))
    }

    /// Whether it has shut the server down, since Agones said to or the players have all gone.
    pub fn is_finished(&self) -> bool {
        self.0.as_ref().is_some_and(|(_, thread)| thread.is_finished())
    }
}

impl Drop for Agones {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.0.take() {
            drop(running);
            _ = thread.join();
        }
    }
}

/// What the sidecar is known to hold. Whatever differs is sent again in the next round.
#[derive(Default)]
struct Known {
    ready: bool,
    state: String,
    players: BTreeSet<String>,
    rooms: u64,
    closing: bool,
}

/// The counter `rooms`.
#[derive(Clone, Copy, PartialEq)]
struct RoomCounter {
    count: u64,
    capacity: u64,
}

struct Reporter {
    sidecar: Sidecar,
    shared: Arc<Shared>,
    known: Known,
    allocations: Allocations,
    /// When the server last had a player.
    occupied_at: Option<Duration>,
    /// Since when it has had nothing left to do.
    finished_at: Option<Duration>,
}

impl Reporter {
    fn run(mut self, stopped: &Receiver<()>) {
        while self.round() && stopped.recv_timeout(ROUND) == Err(RecvTimeoutError::Timeout) {}
        for _ in 0..SHUTDOWN_ATTEMPTS {
            if self.sidecar.post("/shutdown") {
                return;
            }
            thread::sleep(ROUND);
        }
    }

    /// False once the server's work is done.
    fn round(&mut self) -> bool {
        let shared = self.shared.clone();
        let (status, now) = (&shared.status, shared.status.now());
        self.known.ready = self.known.ready || self.sidecar.post("/ready");
        if !self.known.ready {
            return true;
        }
        // A failing save is left out: Agones would delete the only copy of the world.
        if status.liveness().is_ok() {
            self.sidecar.post("/health");
        }
        let Some((server, counter)) = self.read() else { return true };
        self.note_state(&server, counter, now);

        let guests = status.guests();
        self.allocations.fulfil(guests.iter().map(|(room, _)| room.clone()).collect());
        if !guests.is_empty() {
            self.occupied_at = Some(now);
            // A server that is only ready may be scaled away, players and all.
            if !self.allocations.is_allocated() {
                self.allocations.awaits_own = self.sidecar.post("/allocate");
            }
        }
        self.send_players(&guests.iter().map(|(room, seat)| format!("{room}/{seat}")).collect());
        if let Some(counter) = counter {
            self.send_rooms(counter, status.open_rooms() + self.allocations.pending());
        }
        !self.may_shut_down(&server, guests.is_empty(), now) && self.known.state != "Shutdown"
    }

    /// The GameServer, and the counter if the fleet declares one. Only the counter's own path shows
    /// changes that the sidecar has yet to pass on. It is read twice, and `None` is returned if an
    /// allocation came between, so that none is seen in one and not the other.
    fn read(&mut self) -> Option<(Value, Option<RoomCounter>)> {
        let counter = self.read_counter()?;
        let server = self.sidecar.call("GET", "/gameserver", None).ok()?;
        (self.read_counter()? == counter).then_some((server, counter))
    }

    fn read_counter(&mut self) -> Option<Option<RoomCounter>> {
        let answer = match self.sidecar.call("GET", ROOMS_COUNTER, None) {
            Ok(answer) => answer,
            Err(Failure::Refused) => return Some(None),
            Err(Failure::Unreachable) => return None,
        };
        // A 64-bit number is a string in this JSON.
        let number = |key: &str| answer[key].as_str()?.parse().ok();
        let numbers = number("count").zip(number("capacity"));
        Some(numbers.map(|(count, capacity)| RoomCounter { count, capacity }))
    }

    fn note_state(&mut self, server: &Value, counter: Option<RoomCounter>, now: Duration) {
        let status = &server["status"];
        if let Some(state) = status["state"].as_str().filter(|state| *state != self.known.state) {
            self.known.state = state.into();
            let address = status["address"].as_str().unwrap_or("?");
            let port = status["ports"][0]["port"].as_u64().unwrap_or(0);
            info!(event = "agones", state, address, port, "Agones: {state}, at {address}:{port}");
        }
        // The SDK server for local runs allocates without the annotation.
        let stamp = server["object_meta"]["annotations"]["agones.dev/last-allocated"].as_str();
        let stamp = (self.known.state == "Allocated").then(|| stamp.unwrap_or_default());
        let count = counter.map_or(self.known.rooms, |counter| counter.count);
        let counted = count.saturating_sub(std::mem::replace(&mut self.known.rooms, count));
        self.allocations.observe(
            stamp,
            counted.min(self.shared.options.rooms.into()) as usize,
            now,
        );
    }

    /// A change that the sidecar refuses is not sent again: it refuses a player whom it already
    /// has, and all if the fleet declares no such list.
    fn send_players(&mut self, players: &BTreeSet<String>) {
        let gone: Vec<_> = self.known.players.difference(players).cloned().collect();
        let new: Vec<_> = players.difference(&self.known.players).cloned().collect();
        let removals =
            gone.into_iter().map(|player| ("/v1beta1/lists/players:removeValue", player));
        let additions = new.into_iter().map(|player| ("/v1beta1/lists/players:addValue", player));
        for (path, player) in removals.chain(additions) {
            let sent = self.sidecar.call("POST", path, Some(json!({ "value": player })));
            if sent == Err(Failure::Unreachable) {
                return;
            } else if !self.known.players.remove(&player) {
                self.known.players.insert(player);
            }
        }
    }

    /// Sends a difference, since setting the count would undo an allocation made meanwhile.
    fn send_rooms(&mut self, counter: RoomCounter, rooms: usize) {
        let wanted = counter.capacity.min(rooms as u64);
        let body =
            json!({ "countDiff": (i128::from(wanted) - i128::from(counter.count)).to_string() });
        if wanted != counter.count && self.sidecar.call("PATCH", ROOMS_COUNTER, Some(body)).is_ok()
        {
            self.known.rooms = wanted;
        }
    }

    /// A server that has finished, or is draining, labels itself so that allocations pass it over.
    /// It shuts down only after seeing that label, so an allocation cannot come too late to be seen.
    fn may_shut_down(&mut self, server: &Value, is_empty: bool, now: Duration) -> bool {
        let close_after = Duration::from_secs(self.shared.options.close_after.into());
        let is_finished = is_empty
            && self.allocations.is_allocated()
            && self.allocations.pending() == 0
            && self.occupied_at.is_none_or(|at| now >= at + close_after);
        self.finished_at = is_finished.then(|| self.finished_at.unwrap_or(now));

        let closing = is_finished || self.shared.status.is_draining();
        if closing != self.known.closing {
            let label = json!({ "key": "closing", "value": closing.to_string() });
            self.known.closing ^= self.sidecar.call("PUT", "/metadata/label", Some(label)).is_ok();
        }
        let is_labelled = server["object_meta"]["labels"]["agones.dev/sdk-closing"] == "true";
        self.finished_at.is_some_and(|at| is_labelled || now >= at + LABEL_TIME)
    }
}
