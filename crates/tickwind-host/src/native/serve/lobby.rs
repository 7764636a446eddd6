//! Where new links wait until they say which room they want, and where rooms open and close.

use super::pool::Pool;
use super::room::{self, Command};
use super::status::{Arrival, RoomId};
use super::supervisor::{self, Ending};
use super::{Shared, store};
use crate::Outcome;
use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use tickwind_net::{GuestKey, HelloParts, JoinRequest, MAIN_ROOM, Refusal, reason};
use tickwind_transport::{Host, Link, NetworkLink, address_group};
use tracing::{error, info};

/// How often waiting links are read, which adds to the time that joining takes.
const BUSY_POLL: Duration = Duration::from_millis(3);
/// How often the pool and signals are looked at while no link waits.
const IDLE_POLL: Duration = Duration::from_millis(50);
/// How often all rooms are looked at, for those that are unused or have stalled.
const SWEEP_EVERY: Duration = Duration::from_millis(250);
/// The most datagrams read from one link in one look, so that a flood holds up no other.
const MAX_PER_POLL: usize = 8;
/// The wait before `main` is opened again after a fault. It doubles with each, up to the maximum.
const REOPEN_DELAY: Duration = Duration::from_secs(1);
const MAX_REOPEN_DELAY: Duration = Duration::from_secs(30);

/// The lobby's side of an open room. The room closes when it is next woken without this.
struct RoomHandle {
    id: RoomId,
    commands: mpsc::Sender<Command>,
    /// When someone was last in the room, or on the way there.
    used_at: Duration,
}

impl RoomHandle {
    fn close(self, pool: &Pool) {
        drop(self.commands);
        pool.wake(self.id);
    }
}

pub(super) struct Lobby {
    shared: Arc<Shared>,
    /// Each link that has yet to say hello, when it came and what it has said, oldest first.
    waiting: Vec<(NetworkLink, Duration, HelloParts)>,
    rooms: BTreeMap<String, RoomHandle>,
    pool: Pool,
    endings: (mpsc::Sender<Ending>, mpsc::Receiver<Ending>),
    swept_at: Duration,
    /// When `main` was last seen open, or last failed to open.
    main_seen_at: Duration,
    /// How often it has sent a link to a room.
    turns: u64,
}

impl Lobby {
    /// Opens the main room, and waits to see that it can run.
    pub fn open(shared: Arc<Shared>) -> Outcome<Self> {
        let (waiting, rooms, swept_at, main_seen_at, turns) = Default::default();
        let (pool, endings) = (Pool::new(), mpsc::channel());
        let mut lobby =
            Self { shared, waiting, rooms, pool, endings, swept_at, main_seen_at, turns };
        let (ready, readied) = mpsc::channel();
        lobby.open_room(MAIN_ROOM)?;
        lobby.tell(&lobby.rooms[MAIN_ROOM], Command::Ping(ready));
        match readied.recv() {
            Ok(()) => Ok(lobby),
            Err(_) => lobby.close().and(Err("the game panicked as it started".into())),
        }
    }

    /// It fails only if the first room does, other than by a panic.
    pub fn run_until(&mut self, host: &Host, done: impl Fn() -> bool) -> Outcome {
        while !done() {
            let timeout = if self.waiting.is_empty() { IDLE_POLL } else { BUSY_POLL };
            let first = host.accept_within(timeout);
            self.pool.watch();
            if self.shared.status.now() >= self.swept_at + SWEEP_EVERY {
                self.swept_at = self.shared.status.now();
                self.close_unused_rooms();
                self.reroute_from_stalled_rooms();
                let worlds = &self.shared.worlds;
                store::notice_file(&worlds.store, &self.shared.options, &worlds.game.rules.name);
            }
            let new = first.into_iter().chain(std::iter::from_fn(|| host.accept()));
            self.waiting
                .extend(new.map(|link| (link, self.shared.status.now(), HelloParts::default())));
            self.read_hellos();
            let strays = std::mem::take(&mut *self.shared.status.strays());
            strays.into_iter().for_each(|arrival| self.route(arrival));
            self.limit_waiting();
            self.forget_ended_rooms()?;
            self.keep_main_open();
            self.shared.status.counters.refused_connections.set(host.refusals());
        }
        Ok(())
    }

    fn read_hellos(&mut self) {
        let (shared, mut datagram) = (self.shared.clone(), Vec::new());
        let (game, now) = (&shared.worlds.game, shared.status.now());
        'links: for (mut link, since, mut parts) in std::mem::take(&mut self.waiting) {
            for _ in 0..MAX_PER_POLL {
                match link.receive(now, &mut datagram) {
                    Ok(Some(_)) => {}
                    Ok(None) => break,
                    Err(_) => continue 'links,
                }
                let Some(hello) = parts.add(&datagram) else { continue };
                let date = shared.status.started_at + now;
                match JoinRequest::read(&hello, &game.rules, &game.settings, date) {
                    Some(Ok(request)) => {
                        self.route(Arrival { link, hello, request, is_returning: false, turn: 0 })
                    }
                    Some(Err(refusal)) => refuse(&shared, link, &refusal.0),
                    None => continue,
                }
                continue 'links;
            }
            if now - since < game.settings.handshake_timeout {
                self.waiting.push((link, since, parts));
            } else {
                report_refusal(&shared, &link, "it sent no hello in time");
            }
        }
    }

    /// Over the limit, the address with the most silent links loses its oldest, so that it cannot
    /// keep others out.
    fn limit_waiting(&mut self) {
        while self.waiting.len() > self.shared.worlds.game.settings.max_handshakes {
            let mut groups = BTreeMap::new();
            for (index, (link, ..)) in self.waiting.iter().enumerate() {
                groups.entry(address_group(link.peer().ip())).or_insert((0, index)).0 += 1;
            }
            let largest = groups.into_values().max_by_key(|&(count, at)| (count, usize::MAX - at));
            let (link, ..) = self.waiting.remove(largest.map_or(0, |(_, oldest)| oldest));
            refuse(&self.shared, link, reason::BUSY);
        }
    }

    fn route(&mut self, mut arrival: Arrival) {
        let (shared, seat) = (self.shared.clone(), self.room_of_seat(&arrival.request));
        self.turns += 1;
        (arrival.is_returning, arrival.turn) = (seat.is_some(), self.turns);
        let id = match self.choose_room(&arrival.request, seat) {
            Ok(handle) => {
                handle.used_at = shared.status.now();
                handle.id
            }
            Err(reason) => return refuse(&shared, arrival.link, &reason),
        };
        let (now, mut rooms) = (shared.status.now(), shared.status.rooms());
        match rooms.get_mut(&id).filter(|room| !room.ended) {
            // One who resumes has a seat there, and waits like the players who are still linked.
            Some(room) if room.is_stalled(now) && !arrival.request.is_resuming() => {
                refuse(&shared, arrival.link, reason::ROOM_STALLED);
            }
            Some(room) => {
                let account = room.queue.push_mut(arrival).request.account.clone();
                for handle in self.rooms.values() {
                    let may_have = |account: &_| {
                        rooms
                            .get(&handle.id)
                            .is_some_and(|it| it.roster.contains(account) || it.entering() > 0)
                    };
                    if handle.id == id {
                        self.tell(handle, Command::Admit(self.turns));
                    } else if let Some(account) = account.clone().filter(may_have) {
                        self.tell(handle, Command::Evict(account));
                    }
                }
            }
            None => refuse(&shared, arrival.link, reason::ROOM_FAILED),
        }
    }

    fn tell(&self, room: &RoomHandle, command: Command) {
        _ = room.commands.send(command);
        self.pool.wake(room.id);
    }

    /// A room is known to have stalled only after some seconds, in which it may be sent newcomers.
    fn reroute_from_stalled_rooms(&mut self) {
        let (now, mut stranded) = (self.shared.status.now(), Vec::new());
        for room in self.shared.status.rooms().values_mut().filter(|room| room.is_stalled(now)) {
            stranded.extend(room.queue.extract_if(.., |arrival| !arrival.request.is_resuming()));
        }
        stranded.into_iter().for_each(|arrival| self.route(arrival));
    }

    /// The room in which this player is seated, if they come again as they first did.
    fn room_of_seat(&self, request: &JoinRequest) -> Option<String> {
        let (now, rooms) = (self.shared.status.now(), self.shared.status.rooms());
        let mut running = rooms.values().filter(|room| !room.ended && !room.is_stalled(now));
        running.find(|room| room.roster.has(request)).map(|room| room.name.clone())
    }

    fn choose_room(
        &mut self,
        request: &JoinRequest,
        seat: Option<String>,
    ) -> Outcome<&mut RoomHandle> {
        if request.is_resuming() {
            let handle = request.room.as_ref().and_then(|room| self.rooms.get_mut(room));
            return handle.ok_or_else(|| reason::SESSION_ENDED.into());
        } else if self.shared.status.is_draining() {
            return Err(reason::STOPPING.into());
        }
        let room = seat.or(request.room.clone()).map_or_else(|| self.room_with_a_seat(), Ok)?;
        self.open_room(&room)
    }

    /// The fullest of `main`, `main-2` and so on that runs and has a seat, so that players meet, or
    /// else the first of them that is not open. Nobody is put in a room of any other name unasked.
    fn room_with_a_seat(&self) -> Outcome<String> {
        let name =
            |number| if number == 1 { MAIN_ROOM.into() } else { format!("{MAIN_ROOM}-{number}") };
        let names: Vec<String> = (1..=self.shared.options.rooms).map(name).collect();
        let (now, statuses) = (self.shared.status.now(), self.shared.status.rooms());
        let seats = names.iter().filter_map(|name| {
            let room = statuses.get(&self.rooms.get(name)?.id)?;
            let free = room.free_seats.saturating_sub(room.entering());
            (free > 0 && !room.ended && !room.is_stalled(now)).then_some((free, name))
        });
        let has_seats = room::seats_for_guests(&self.shared) > 0;
        let is_unopened = |name: &&String| !self.rooms.contains_key(*name) && self.may_open(name);
        let unopened = || names.iter().find(is_unopened).filter(|_| has_seats);
        let chosen = seats.min_by_key(|room| room.0).map(|room| room.1).or_else(unopened);
        chosen.cloned().ok_or_else(|| reason::FULL.into())
    }

    /// One place among the rooms is always kept for `main`.
    fn may_open(&self, name: &str) -> bool {
        let others = self.rooms.len() - usize::from(self.rooms.contains_key(MAIN_ROOM));
        name == MAIN_ROOM || others + 1 < usize::from(self.shared.options.rooms)
    }

    /// The room of that name, which is opened if need be.
    fn open_room(&mut self, name: &str) -> Outcome<&mut RoomHandle> {
        let has_ended = |handle: &RoomHandle| {
            self.shared.status.rooms().get(&handle.id).is_none_or(|it| it.ended)
        };
        if self.rooms.get(name).is_none_or(has_ended) {
            self.rooms.remove(name);
            if !self.may_open(name) {
                return Err(reason::NO_MORE_ROOMS.into());
            }
            let (id, commands) =
                supervisor::start(&self.shared, name, &self.pool, self.endings.0.clone());
            let used_at = self.shared.status.now();
            self.rooms.insert(name.into(), RoomHandle { id, commands, used_at });
        }
        Ok(self.rooms.get_mut(name).expect("it is open by now"))
    }

    /// An unhealthy server is sent no players, so `main` cannot wait for one to open it again.
    fn keep_main_open(&mut self) {
        let shared = self.shared.clone();
        let (status, now) = (&shared.status, shared.status.now());
        let doublings = status.main_failures.get().saturating_sub(1).min(16);
        let delay = MAX_REOPEN_DELAY.min(REOPEN_DELAY * (1 << doublings));
        if self.rooms.contains_key(MAIN_ROOM) {
            self.main_seen_at = now;
        } else if now >= self.main_seen_at + delay && !status.is_draining() {
            self.main_seen_at = now;
            if let Err(cause) = self.open_room(MAIN_ROOM) {
                status.main_failures.add(1);
                error!(event = "failed", room = MAIN_ROOM, "{cause}");
            }
        }
    }

    /// Only the lobby sends players to a room, so only it can tell that one is unused.
    fn close_unused_rooms(&mut self) {
        let (now, statuses) = (self.shared.status.now(), self.shared.status.rooms());
        let close_after = Duration::from_secs(self.shared.options.close_after.into());
        let unused = self.rooms.extract_if(.., |name, handle| {
            let Some(room) = statuses.get(&handle.id).filter(|room| !room.ended) else {
                return true;
            };
            if name == MAIN_ROOM || !room.guests.is_empty() || room.entering() > 0 {
                handle.used_at = now;
            }
            now - handle.used_at > close_after
        });
        unused.for_each(|(_, handle)| handle.close(&self.pool));
    }

    fn forget_ended_rooms(&mut self) -> Outcome {
        for (id, outcome) in self.endings.1.try_iter() {
            self.rooms.retain(|_, handle| handle.id != id);
            self.shared.status.rooms().remove(&id);
            outcome?;
        }
        Ok(())
    }

    pub fn announce(&self, text: &str) {
        self.rooms.values().for_each(|room| self.tell(room, Command::Announce(text.into())));
    }

    /// Closes every room, and waits for each that has not stalled to write its files.
    pub fn close(mut self) -> Outcome {
        std::mem::take(&mut self.rooms).into_values().for_each(|room| room.close(&self.pool));
        let (shared, mut outcome) = (self.shared.clone(), Ok(()));
        while shared.status.rooms().values().any(|room| room.due > shared.status.now()) {
            std::thread::sleep(BUSY_POLL);
            self.pool.watch();
            outcome = outcome.and(self.forget_ended_rooms());
        }
        outcome.and(self.forget_ended_rooms())?;
        match shared.status.rooms().values().next() {
            Some(room) => Err(format!("the room {} is stuck, and was not closed", room.name)),
            None => Ok(()),
        }
    }
}

/// Tells a client why it is turned away, and closes its link.
pub(super) fn refuse(shared: &Shared, mut link: NetworkLink, reason: &str) {
    link.send(shared.status.now(), &Refusal(reason.into()).datagram());
    report_refusal(shared, &link, reason);
}

/// Sends a client to the server that has its room, and closes its link.
pub(super) fn redirect(shared: &Shared, Arrival { mut link, request, .. }: Arrival, server: &str) {
    let (now, key) =
        (shared.status.now(), shared.worlds.game.settings.travel_key.unwrap_or_default());
    let Ok(stranger) = crate::random().map(GuestKey::from_bytes) else { return };
    link.send(now, &request.redirect(server, &key, stranger, shared.status.started_at + now));
    info!(event = "redirected", server, "sent a client to {server}, which has the room");
}

fn report_refusal(shared: &Shared, link: &NetworkLink, reason: &str) {
    let address = link.peer().ip();
    shared.status.counters.refused_clients.add(1);
    info!(event = "refused", %address, reason, "refused {address}: {reason}");
}
