//! One room's dealings with the store.
//!
//! All that a room writes goes in one exchange, as of the end of one tick: each profile that has changed,
//! the room's save if it is kept, and the errands that the game has asked for. So whatever moves between
//! them is never in two places or in none.

mod access;
mod admission;
mod kept_room;
mod profiles;
pub(crate) mod stored;

pub use access::{Answer, Keep, read_profile, read_value};
pub use kept_room::{KeptRooms, Unopened};
pub(crate) use profiles::register;

use access::Request;
use admission::{Asked, Waiting};
use kept_room::{KeptRoom, SaveEncoder};
use profiles::{Held, Stay, StripStrays};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::wire::decode;
use tickwind_net::{Server, ServerEvent, reason};
use tickwind_sim::{Account, Message, Rules};
use tickwind_store::{Errand, Exchange, Kind, Listing, Pending, Reply, Store, Write};

/// Players are told once a write has waited this long, which with the time between writes makes 5 s.
const LATE: Duration = Duration::from_secs(3);

/// Admits a room's players with their profiles, and writes what changes. It never waits for the store
/// once it is open. Dropped unfinished, it lets go of everything and writes nothing more.
pub struct Keeper {
    store: Store,
    rules: Arc<Rules>,
    room: String,
    lease: i64,
    /// Of the last exchange that was sent.
    sequence: u64,
    in_flight: VecDeque<InFlight>,
    waiting: Vec<Waiting>,
    asked_at: Duration,
    /// How long each who was admitted in this tick had waited for their profile.
    pub(crate) waits: Vec<Duration>,
    held: BTreeMap<Account, Held>,
    /// The indices of the entities whose profiles have changed since the last write.
    changed: BTreeSet<u32>,
    /// Those who joined before the store was in use, and so hold no lease.
    unleased: Vec<Account>,
    /// The server's, when those were last checked against it.
    roster_version: u64,
    kept: Option<KeptRoom>,
    errands: Vec<Errand>,
    listing: Option<Listing>,
    /// How many writes have been sent, and how many of those answered.
    writes: (u64, u64),
    /// The number of the last write that had errands.
    last_errands: u64,
    /// When the next write is made, unless something is urgent.
    write_at: Duration,
    is_urgent: bool,
    is_late: bool,
    /// `Some` once the lease has ended, with the cause if it was lost.
    end: Option<Result<(), String>>,
}

struct InFlight {
    pending: Pending,
    sent_at: Duration,
    purpose: Purpose,
}

enum Purpose {
    Admit(Asked),
    /// With the players whose bans it looks for.
    Write(Vec<Account>),
}

impl Keeper {
    fn new(store: &Store, rules: &Arc<Rules>, room: &str) -> Self {
        let (in_flight, waiting, asked_at, held, unleased, errands, writes) = Default::default();
        Self {
            store: store.clone(),
            rules: rules.clone(),
            room: room.into(),
            lease: store.fresh_number(),
            sequence: 0,
            in_flight,
            waiting,
            asked_at,
            held,
            unleased,
            roster_version: 0,
            waits: Vec::new(),
            kept: None,
            errands,
            listing: None,
            writes,
            last_errands: 0,
            write_at: store.settings().write_every,
            changed: BTreeSet::new(),
            is_urgent: false,
            is_late: false,
            end: None,
        }
    }

    /// Why the room can write nothing more, if so. Its world then disagrees with the store, and must end.
    pub fn loss(&self) -> Option<&str> {
        self.end.as_ref()?.as_ref().err().map(String::as_str)
    }

    /// Whether it holds nothing and waits for nothing, so that its room may stop ticking.
    pub fn is_idle(&self) -> bool {
        !self.has_something_to_write() && self.in_flight.is_empty() && self.waiting.is_empty()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn room(&self) -> &str {
        &self.room
    }

    /// Adds to the next write, which is made at once.
    pub(crate) fn add_errand(&mut self, errand: Errand) {
        self.errands.push(errand);
        (self.is_urgent, self.last_errands) = (true, self.writes.0 + 1);
    }

    /// The number of the write by which all errands so far will be done.
    pub(crate) fn last_errands(&self) -> u64 {
        self.last_errands
    }

    pub(crate) fn has_written(&self, number: u64) -> bool {
        self.writes.1 >= number
    }

    pub(crate) fn attach(&mut self, server: &mut Server) {
        server.take_applicants();
        if server.simulation().is_loaded() && !self.rules.profile_parts().is_empty() {
            server.order(Message::new(&StripStrays));
        }
        let components = self.components();
        server.last_tick().0.world_mut().keep_remains::<Stay>(components);
    }

    /// Acts on what the store has answered, and asks for the profiles of those who have come.
    pub(crate) fn before_tick(
        &mut self,
        server: &mut Server,
        now: Duration,
        events: &mut Vec<ServerEvent>,
    ) {
        self.waits.clear();
        if self.end.is_some() {
            return;
        }
        if !self.in_flight.is_empty() {
            self.store.poll();
            self.take_replies(server, now, events);
        }
        self.ask_for_applicants(server, now);
        self.tell_of_delay(server, now);
    }

    /// Notes what the tick has done and asked for. A room that `is_closing` is not listed.
    pub(crate) fn after_tick(&mut self, server: &mut Server, now: Duration, is_closing: bool) {
        if self.end.is_none() {
            self.take_requests(server, now, is_closing);
            self.follow_profiles(server, now);
        }
    }

    pub(crate) fn write_if_due(&mut self, server: &mut Server, now: Duration) {
        if self.end.is_some() {
            return;
        }
        let is_time = now >= self.write_at;
        let is_free = self.writes.0 == self.writes.1;
        if self.is_urgent && !is_free {
            self.store.hurry(self.lease);
        }
        let is_due = is_free && (self.is_urgent || is_time) && self.has_something_to_write();
        let save = match &mut self.kept {
            Some(kept) => kept.save_if_due(server.last_tick().0, is_due),
            None => is_due.then_some(None),
        };
        save.into_iter().for_each(|save| self.write(server, now, save, false));
    }

    /// Writes all as it now is, and ends the lease. Later ticks are not kept.
    pub(crate) fn finish(&mut self, server: &mut Server, now: Duration) {
        if self.end.is_some() {
            return;
        }
        self.after_tick(server, now, true);
        if self.has_something_to_write() || self.sequence > 0 {
            let save = self.kept.as_ref().map(|kept| kept.save_at_once(server.last_tick().0));
            self.write(server, now, save, true);
        }
        self.end = Some(Ok(()));
    }

    fn has_something_to_write(&self) -> bool {
        let looks_for_bans = !self.unleased.is_empty() && self.store.is_in_use();
        !self.held.is_empty()
            || !self.errands.is_empty()
            || self.kept.is_some()
            || self.listing.is_some()
            || looks_for_bans
    }

    fn take_requests(&mut self, server: &mut Server, now: Duration, is_closing: bool) {
        for request in server.drain_host_requests().collect::<Vec<_>>() {
            match request.0.downcast_ref() {
                Some(Request::Errand(errand)) => self.add_errand(errand.clone()),
                Some(Request::Evict(account, reason)) => server.evict(account, now, reason),
                Some(Request::List(listing)) if !is_closing => {
                    let seating = |it: &Listing| (it.players, it.is_gathering);
                    self.is_urgent |= self.listing.as_ref().map(seating) != Some(seating(listing));
                    self.listing = Some(Listing { room: self.room.clone(), ..listing.clone() });
                }
                _ => {}
            }
        }
        if is_closing && self.listing.take().is_some() {
            let key = Kind::Listing.key(&self.room);
            self.add_errand(Arc::new(move |it| it.delete(key.clone()).map(|()| None)));
        }
    }

    fn write(
        &mut self,
        server: &mut Server,
        now: Duration,
        save: Option<SaveEncoder>,
        is_last: bool,
    ) {
        let mut exchange = Exchange {
            is_last,
            errands: std::mem::take(&mut self.errands),
            ..self.next_exchange()
        };
        if let Some(listing) = self.listing.clone() {
            let life = self.store.settings().lease + self.store.settings().write_every;
            exchange.errands.push(Arc::new(move |it| it.list(&listing, life).map(|()| None)));
        }
        exchange.reads = self.unleased.iter().map(|account| Kind::Ban.key(account)).collect();
        let world = server.simulation().world();
        let (profiles, room) = (self.copy_profiles(world), Kind::Room.key(&self.room));
        let is_urgent = std::mem::take(&mut self.is_urgent) || is_last;
        let pending = self.store.send(self.lease, is_urgent, move || {
            exchange.writes = profiles();
            if let Some(encode) = save {
                exchange.writes.push(Write {
                    key: room,
                    data: Some(encode()?.into()),
                    releases: false,
                });
            }
            Ok(exchange)
        });
        self.write_at = now + self.store.settings().write_every;
        self.writes.0 += 1;
        self.in_flight.push_back(InFlight {
            pending,
            sent_at: now,
            purpose: Purpose::Write(self.unleased.clone()),
        });
    }

    fn next_exchange(&mut self) -> Exchange {
        self.sequence += 1;
        let may_begin = self.held.is_empty() && self.kept.is_none() && self.in_flight.is_empty();
        Exchange { lease: self.lease, sequence: self.sequence, may_begin, ..Exchange::default() }
    }

    fn take_replies(&mut self, server: &mut Server, now: Duration, events: &mut Vec<ServerEvent>) {
        while let Some(InFlight { pending, purpose, .. }) =
            self.in_flight.pop_front_if(|it| it.pending.reply().is_some())
        {
            let reply = match pending.reply() {
                Some(Ok(reply)) => reply,
                failure => {
                    self.end = failure.and_then(|it| it.as_ref().err()).cloned().map(Err);
                    return self.let_go();
                }
            };
            for (account, ban) in &reply.wanted {
                let reason = ban.as_ref().map_or(reason::TAKEN_OVER, |ban| &ban.reason);
                let account = Account(account.clone());
                if self.held.contains_key(&account) {
                    server.evict(&account, now, reason);
                    self.hand_on(&account);
                }
            }
            match purpose {
                Purpose::Admit(asked) => self.admit(asked, reply, server, now, events),
                Purpose::Write(unleased) => {
                    self.writes.1 += 1;
                    pass_on_answers(reply, server, events);
                    admission::evict_the_banned(&unleased, reply, server, now);
                }
            }
        }
    }

    fn tell_of_delay(&mut self, server: &mut Server, now: Duration) {
        let is_late = self.in_flight.front().is_some_and(|it| now >= it.sent_at + LATE);
        let keeps_play = self.kept.is_some() || !self.rules.profile_parts().is_empty();
        if std::mem::replace(&mut self.is_late, is_late) != is_late && keeps_play {
            server.announce(if is_late {
                "Progress cannot be saved just now."
            } else {
                "Progress is being saved again."
            });
        }
    }

    /// Ends the lease, and writes nothing.
    fn let_go(&mut self) {
        let exchange = Exchange { is_last: true, ..self.next_exchange() };
        self.store.send(self.lease, true, move || Ok(exchange));
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if self.end.is_none() && self.sequence > 0 {
            self.let_go();
        }
    }
}

fn pass_on_answers(reply: &Reply, server: &mut Server, events: &mut Vec<ServerEvent>) {
    for answer in &reply.answers {
        match answer {
            Ok(answer) => {
                answer.iter().filter_map(|it| decode(it).ok()).for_each(|it| server.order(it))
            }
            Err(cause) => {
                events.push(ServerEvent::Error(format!("the store has refused a request: {cause}")))
            }
        }
    }
}
