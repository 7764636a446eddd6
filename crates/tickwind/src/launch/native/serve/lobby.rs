//! Where new links wait until they say which room they want, and where rooms open and close.

use super::House;
use super::board::RoomId;
use super::room::{self, Call};
use crate::launch::native::{Outcome, hosting, log};
use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;
use tickwind_net::{Knock, MAIN_ROOM, Refusal};
use tickwind_transport::{Host, Link, NetworkLink};

/// How often waiting links are read, which adds to the time that joining takes.
const BUSY_POLL: Duration = Duration::from_millis(3);
/// How often rooms and signals are looked at while no link waits.
const IDLE_POLL: Duration = Duration::from_millis(50);
/// The most datagrams read from one link in one look, so that a flood holds up no other.
const MAX_PER_POLL: usize = 8;

/// The lobby's side of an open room. Dropping it tells the room to close.
struct Door {
    id: RoomId,
    calls: mpsc::Sender<Call>,
    /// How many links have been sent through it.
    sent: u64,
    /// When someone was last in the room, or on the way there.
    used_at: Duration,
}

pub(super) struct Lobby {
    house: Arc<House>,
    /// Each link that has yet to say hello, and when it came.
    waiting: Vec<(NetworkLink, Duration)>,
    doors: BTreeMap<String, Door>,
    /// Those of closed rooms too, until they have written their files.
    threads: BTreeMap<RoomId, JoinHandle<Outcome>>,
}

impl Lobby {
    /// Opens the main room, and waits to see that it can run.
    pub fn open(house: Arc<House>) -> Outcome<Self> {
        let (waiting, doors, threads) = Default::default();
        let mut lobby = Self { house, waiting, doors, threads };
        let (ready, readied) = mpsc::channel();
        _ = lobby.door(MAIN_ROOM)?.calls.send(Call::Answer(ready));
        match readied.recv() {
            Ok(()) => Ok(lobby),
            Err(_) => lobby.close().and(Err("the game panicked as it started".into())),
        }
    }

    /// It fails only if the first room does, other than by a panic.
    pub fn run_until(&mut self, host: &Host, done: impl Fn() -> bool) -> Outcome {
        while !done() {
            let patience = if self.waiting.is_empty() { IDLE_POLL } else { BUSY_POLL };
            let first = host.accept_within(patience);
            first
                .into_iter()
                .chain(std::iter::from_fn(|| host.accept()))
                .for_each(|link| self.take(link));
            self.close_unused_rooms();
            self.hear_hellos();
            self.reap()?;
        }
        Ok(())
    }

    fn take(&mut self, link: NetworkLink) {
        if self.waiting.len() < self.house.game.shell.server.max_handshakes {
            self.waiting.push((link, self.house.board.now()));
        } else {
            self.refuse(link, &Refusal("the server is busy; try again shortly".into()));
        }
    }

    fn hear_hellos(&mut self) {
        let (house, mut hello) = (self.house.clone(), Vec::new());
        let (game, now) = (&house.game, house.board.now());
        'links: for (mut link, since) in std::mem::take(&mut self.waiting) {
            for _ in 0..MAX_PER_POLL {
                match link.receive(now, &mut hello) {
                    Ok(Some(_)) => {}
                    Ok(None) => break,
                    Err(_) => continue 'links,
                }
                let date = house.board.started_at + now;
                if let Some(knock) = Knock::read(&hello, &game.rules, &game.shell.server, date) {
                    match knock.and_then(|knock| self.choose(knock).map_err(Refusal)) {
                        Ok(door) => {
                            (door.sent, door.used_at) = (door.sent + 1, now);
                            _ = door.calls.send(Call::Admit(link, hello.clone()));
                        }
                        Err(refusal) => self.refuse(link, &refusal),
                    }
                    continue 'links;
                }
            }
            if now - since < game.shell.server.handshake_timeout {
                self.waiting.push((link, since));
            }
        }
    }

    fn refuse(&self, mut link: NetworkLink, refusal: &Refusal) {
        link.send(self.house.board.now(), &refusal.datagram());
        self.house.board.counts.refused_clients.add(1);
        hosting::log_refusal(log::info("refused"), &refusal.0);
    }

    fn choose(&mut self, knock: Knock) -> Outcome<&mut Door> {
        if knock.resuming {
            let door = knock.room.and_then(|room| self.doors.get_mut(&room));
            return door.ok_or_else(|| "the session has ended; join again".into());
        } else if self.house.board.is_draining() {
            return Err("the server is stopping".into());
        }
        let room = knock.room.map_or_else(|| self.room_with_a_seat(), Ok)?;
        self.door(&room)
    }

    /// The fullest of `main`, `main-2` and so on that has a seat, so that players meet, or else the
    /// first of them that is not open. Nobody is put in a room of any other name unasked.
    fn room_with_a_seat(&self) -> Outcome<String> {
        let name =
            |number| if number == 1 { MAIN_ROOM.into() } else { format!("{MAIN_ROOM}-{number}") };
        let names: Vec<String> = (1..=usize::from(self.house.flags.rooms)).map(name).collect();
        let reports = self.house.board.rooms();
        let seats = names.iter().filter_map(|name| {
            let (door, report) = self.doors.get(name).map(|door| (door, &reports[&door.id]))?;
            let on_the_way = (door.sent - report.arrivals) as usize;
            Some((report.free_seats.saturating_sub(on_the_way), name)).filter(|room| room.0 > 0)
        });
        let may_open = self.doors.len() < names.len() && room::seats_for_guests(&self.house) > 0;
        let unopened = || names.iter().find(|name| may_open && !self.doors.contains_key(*name));
        let chosen = seats.min_by_key(|room| room.0).map(|room| room.1).or_else(unopened);
        chosen.cloned().ok_or_else(|| "the server is full".into())
    }

    /// The door of a room, which is opened if need be.
    fn door(&mut self, name: &str) -> Outcome<&mut Door> {
        if !self.doors.contains_key(name) {
            if self.doors.len() >= usize::from(self.house.flags.rooms) {
                return Err("the server can open no more rooms".into());
            }
            let (id, calls, thread) = room::open(&self.house, name)?;
            self.threads.insert(id, thread);
            self.doors
                .insert(name.into(), Door { id, calls, sent: 0, used_at: self.house.board.now() });
        }
        Ok(self.doors.get_mut(name).expect("it is open by now"))
    }

    /// Only the lobby knows who is on the way to a room, so only it can tell that one is unused.
    fn close_unused_rooms(&mut self) {
        let (reports, now) = (self.house.board.rooms(), self.house.board.now());
        let patience = Duration::from_secs(self.house.flags.close_after.into());
        self.doors.retain(|name, door| {
            let Some(report) = reports.get(&door.id).filter(|report| !report.ended) else {
                return false;
            };
            if name == MAIN_ROOM || !report.guests.is_empty() || report.arrivals < door.sent {
                door.used_at = now;
            }
            now - door.used_at <= patience
        });
    }

    fn reap(&mut self) -> Outcome {
        for (id, thread) in self.threads.extract_if(.., |_, thread| thread.is_finished()) {
            self.doors.retain(|_, door| door.id != id);
            self.house.board.rooms().remove(&id);
            thread.join().unwrap_or(Ok(()))?;
        }
        Ok(())
    }

    pub fn announce(&self, text: &str) {
        self.doors.values().for_each(|door| _ = door.calls.send(Call::Announce(text.into())));
    }

    /// Closes every room, and waits for each that has not stalled to write its files.
    pub fn close(mut self) -> Outcome {
        self.doors.clear();
        let (house, mut outcome) = (self.house.clone(), Ok(()));
        while house.board.rooms().values().any(|room| room.due > house.board.now()) {
            std::thread::sleep(BUSY_POLL);
            outcome = outcome.and(self.reap());
        }
        outcome.and(self.reap()).and_then(|()| match house.board.rooms().values().next() {
            Some(room) => Err(format!("the room {} is stuck, and was not closed", room.name)),
            None => Ok(()),
        })
    }
}
