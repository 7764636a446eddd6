//! The state of the rooms and the server's counters, which every thread reads and writes.

use crate::{Histogram, since_1970};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tickwind_net::{JoinRequest, Roster};
use tickwind_sim::PlayerId;
use tickwind_transport::NetworkLink;

/// The server is unhealthy once `main` has ended in a fault this many times in a row.
const MAX_MAIN_FAILURES: u64 = 3;

/// Names one opening of a room. A name comes back when its room is opened again, and this does not.
pub(super) type RoomId = u64;

/// A link, and the hello that has been read from it.
pub(super) struct Arrival {
    pub link: NetworkLink,
    pub hello: Vec<u8>,
    pub request: JoinRequest,
    /// Whether it is sent to this room only because its player has a seat there.
    pub is_returning: bool,
    /// Its place among all that the lobby has sent to rooms.
    pub turn: u64,
}

/// What a room last reported, and who has been sent to it since.
#[derive(Default)]
pub(super) struct RoomStatus {
    pub name: String,
    /// The players who are not bots.
    pub guests: Vec<PlayerId>,
    pub roster: Roster,
    pub free_seats: usize,
    /// Links that the room has yet to take. The lobby takes them back if it stalls.
    pub queue: Vec<Arrival>,
    /// How many links it has taken since its last report.
    pub unreported: usize,
    /// If it has not reported again by this time, it has stalled.
    pub due: Duration,
    /// Whether it has stopped ticking for good. It may still be writing a replay.
    pub ended: bool,
}

impl RoomStatus {
    /// How many links are bound for it that `guests` and `free_seats` do not count.
    pub fn entering(&self) -> usize {
        self.queue.len() + self.unreported
    }

    pub fn is_stalled(&self, now: Duration) -> bool {
        !self.ended && self.due < now
    }
}

#[derive(Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    /// Gives the count as it was before.
    pub fn add(&self, count: u64) -> u64 {
        self.0.fetch_add(count, Relaxed)
    }

    pub fn set(&self, count: u64) {
        self.0.store(count, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// Sums over all rooms, since the start.
#[derive(Default)]
pub(super) struct Counters {
    pub tick_time: Histogram,
    pub profile_wait: Histogram,
    pub skipped_ticks: Counter,
    pub bytes_sent: Counter,
    pub bytes_received: Counter,
    pub joins: Counter,
    pub resumes: Counter,
    pub late_inputs: Counter,
    pub refused_connections: Counter,
    pub refused_clients: Counter,
    pub refused_inputs: Counter,
    pub refused_messages: Counter,
    pub refused_packets: Counter,
    pub rooms_opened: Counter,
    pub panics: Counter,
    pub faults: Counter,
    pub stopped_recordings: Counter,
}

pub(super) struct Status {
    pub counters: Counters,
    /// How often `main` has ended in a fault since it last ran well for a while.
    pub main_failures: Counter,
    /// The time since 1970 at which [`now`](Self::now) was zero.
    pub started_at: Duration,
    began: Instant,
    draining: AtomicBool,
    rooms: Mutex<BTreeMap<RoomId, RoomStatus>>,
    /// Those whom a room has handed back to the lobby, to be sent elsewhere.
    strays: Mutex<Vec<Arrival>>,
}

impl Status {
    pub fn new() -> Self {
        let (counters, main_failures, draining, rooms, strays) = Default::default();
        let (started_at, began) = (since_1970(), Instant::now());
        Self { counters, main_failures, started_at, began, draining, rooms, strays }
    }

    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// A time on the clock of [`now`](Self::now).
    pub fn instant(&self, time: Duration) -> Instant {
        self.began + time
    }

    pub fn rooms(&self) -> MutexGuard<'_, BTreeMap<RoomId, RoomStatus>> {
        self.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn strays(&self) -> MutexGuard<'_, Vec<Arrival>> {
        self.strays.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open_rooms(&self) -> usize {
        self.rooms().values().filter(|room| !room.ended).count()
    }

    /// Every player who is not a bot, by room and seat.
    pub fn guests(&self) -> BTreeSet<(String, PlayerId)> {
        let rooms = self.rooms();
        let seats =
            rooms.values().flat_map(|room| room.guests.iter().map(move |&seat| (room, seat)));
        seats.map(|(room, seat)| (room.name.clone(), seat)).collect()
    }

    /// Fails, with a word for why, in the states that a restart might mend.
    pub fn liveness(&self) -> Result<(), &'static str> {
        let now = self.now();
        if self.rooms().values().any(|room| room.is_stalled(now)) {
            return Err("stalled");
        }
        if self.is_main_failing() { Err("failing") } else { Ok(()) }
    }

    pub fn is_main_failing(&self) -> bool {
        self.main_failures.get() >= MAX_MAIN_FAILURES
    }

    pub fn begin_draining(&self) {
        self.draining.store(true, Relaxed);
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Relaxed)
    }
}
