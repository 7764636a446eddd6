//! The authority: one simulation, and the sessions that feed and follow it.

mod admission;
mod applicants;
mod broadcast;
mod effects;
mod handover;
mod inputs;
mod join_request;
mod outbox;
mod rate_limit;
mod reservations;
mod rooms;
mod session;
mod settings;

pub use applicants::Applicant;
pub use handover::Handover;
pub use join_request::{JoinRequest, Refusal};
pub use outbox::Transmit;
pub use rooms::{Journey, Roster};
pub use session::PlayerStats;
pub use settings::{RoomRule, ServerSettings};

use crate::protocol::{Inputs, ToClient};
use crate::replication::ReplicatedWorld;
use admission::Peer;
use broadcast::{Broadcaster, TickContext};
use hmac::Mac;
use outbox::Outbox;
use session::{Session, Stage};
use std::collections::BTreeMap;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_sim::Seed;
use tickwind_sim::{
    Desync, HostRequest, Message, Observer, Order, Outgoing, Owner, Packed, Player, PlayerId,
    Simulation, To,
};
use tickwind_wire::Bytes;

/// One link to a server. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(u64);

/// Something that happened on a server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A player is in the game, under this name.
    Joined(PlayerId, String),
    /// A player's link was lost. The seat is being kept.
    Interrupted(PlayerId),
    /// That player is back.
    Resumed(PlayerId),
    /// A player left or was kicked, for this reason.
    Left(PlayerId, String),
    /// A link was turned away, for this reason.
    Refused(PeerId, String),
    /// The game's code asked for something impossible.
    Error(String),
}

type BotInput = Box<dyn FnMut(&Observer, Entity) -> Packed + Send>;

/// Runs a simulation for its clients. The caller owns the links and the clock: it passes in what
/// arrives, calls [`tick`](Self::tick) at the tick rate, and sends what comes out.
pub struct Server {
    simulation: Simulation,
    settings: ServerSettings,
    /// Ticks between snapshots.
    interval: u64,
    entropy: [u8; 32],
    started_at: Duration,
    peers: BTreeMap<PeerId, Peer>,
    peers_so_far: u64,
    sessions: BTreeMap<PlayerId, Session>,
    /// What those who were lately kicked or sent on may not have heard, oldest first.
    farewells: std::collections::VecDeque<admission::Farewell>,
    reservations: Vec<reservations::Reservation>,
    parties: Vec<reservations::PartySeats>,
    /// `None` unless the host [asks for them](Self::take_applicants).
    applicants: Option<Vec<Applicant>>,
    /// Counts the changes to who has a seat.
    roster_version: u64,
    host_requests: Vec<HostRequest>,
    bots: BTreeMap<PlayerId, BotInput>,
    effects: Vec<effects::PendingEffect>,
    replicated: ReplicatedWorld,
    broadcaster: Broadcaster,
    /// The number of players that clients were last told.
    players_told: usize,
    /// Orders for the next tick, and those of the last.
    pending: Vec<Order>,
    orders: Vec<Order>,
    inputs: Inputs,
    said: Vec<Outgoing>,
    outbox: Outbox,
    events: Vec<ServerEvent>,
}

impl Server {
    /// A server for `simulation`. Players in it, as in a loaded save, leave in the first tick.
    ///
    /// `entropy` must be secret and random, since the keys that resume sessions follow from it, and so
    /// do the random numbers of a loaded save.
    /// `started_at` is the time since 1970 at which the caller's clock read zero, for tokens.
    pub fn new(
        simulation: Simulation,
        settings: ServerSettings,
        entropy: [u8; 32],
        started_at: Duration,
    ) -> Self {
        let (rules, world) = (simulation.rules(), simulation.world());
        let ticks_apart = settings
            .snapshot_rate
            .map_or(1.0, |rate| f64::from(rules.tick_rate) / f64::from(rate.max(1)));
        let interval = (ticks_apart.round() as u64).clamp(1, u16::MAX.into());
        let mut pending = Vec::new();
        if simulation.is_loaded() {
            let secret = crate::identity::mac(&entropy, b"the seed").finalize().into_bytes();
            pending.push(Order::Reseed(Seed::from_bytes(std::array::from_fn(|at| secret[at]))));
        }
        for player in world.query::<&Player>().iter() {
            pending.extend(handover::forget_profile(&simulation, player.id));
            pending.push(Order::Leave(player.id));
        }
        Self {
            replicated: ReplicatedWorld::new(
                rules.clone(),
                settings.interest.clone(),
                interval,
                world,
            ),
            broadcaster: Broadcaster::new(settings.threads),
            pending,
            simulation,
            settings,
            interval,
            entropy,
            started_at,
            peers: BTreeMap::new(),
            peers_so_far: 0,
            sessions: BTreeMap::new(),
            farewells: Default::default(),
            reservations: Vec::new(),
            parties: Vec::new(),
            applicants: None,
            roster_version: 0,
            host_requests: Vec::new(),
            bots: BTreeMap::new(),
            effects: Vec::new(),
            players_told: 0,
            orders: Vec::new(),
            inputs: Inputs::default(),
            said: Vec::new(),
            outbox: Outbox::default(),
            events: Vec::new(),
        }
    }

    /// Seats a player whose input comes from `think`, given the world and the player's entity.
    /// `None` if the server is full.
    pub fn add_bot(
        &mut self,
        name: &str,
        think: impl FnMut(&Observer, Entity) -> Packed + Send + 'static,
    ) -> Option<PlayerId> {
        let player = self.seat_kept_for_a_bot().or_else(|| self.free_seat(0))?;
        self.bots.insert(player, Box::new(think));
        self.pending.push(Order::Join(player, name.into()));
        Some(player)
    }

    /// Runs one tick and tells the clients of it.
    ///
    /// # Errors
    /// Only if the simulation's sync test is on.
    pub fn tick(&mut self, now: Duration) -> Result<(), Desync> {
        self.simulate(now)?;
        self.replicate(now);
        Ok(())
    }

    /// The first half of [`tick`](Self::tick), for those who time them apart.
    pub fn simulate(&mut self, now: Duration) -> Result<(), Desync> {
        self.host_requests.clear();
        self.expire_reservations(now);
        self.expire_sessions(now);
        self.gather_orders(now);
        let mut recorder = std::mem::take(&mut self.broadcaster.checking.recorder);
        let step = || {
            self.simulation.step_visiting(&self.orders, &mut |moment, world, rules| {
                recorder.note(moment, world, rules);
                false
            })
        };
        self.broadcaster.prepare_beside(self.sessions.values_mut(), &self.replicated, step)?;
        self.broadcaster.checking.recorder = recorder;
        self.said.extend(self.simulation.drain_outgoing());
        self.admit_joiners();
        self.pass_on_outgoing(now);
        Ok(())
    }

    /// The second half of [`tick`](Self::tick). Call it once after each [`simulate`](Self::simulate).
    pub fn replicate(&mut self, now: Duration) {
        let Self { simulation, settings, replicated, broadcaster, outbox, .. } = self;
        let is_snapshot = simulation.tick().0.is_multiple_of(self.interval);
        broadcaster.prepare(self.sessions.values_mut(), replicated);
        replicated.note_changes(simulation.world());
        broadcaster.checking.follow(simulation, settings.prediction_effort);
        if is_snapshot {
            replicated.capture(simulation);
            let faults = replicated.faults.iter().map(|(entity, name)| {
                format!("`{name}` of entity {entity} holds a NaN and was not sent")
            });
            self.events.extend(faults.map(ServerEvent::Error));
        }
        let context = TickContext { now, replicated, is_snapshot };
        broadcaster.run(self.sessions.values_mut(), context, simulation, settings, outbox);
        if is_snapshot {
            self.send_effects(now);
        }
    }

    /// Call it often in place of [`tick`](Self::tick), to pause. Clients stop their clocks and keep their
    /// links until [`release`](Self::release), through any single ticks that are run meanwhile.
    pub fn hold(&mut self, now: Duration) {
        self.sessions.values_mut().for_each(|session| session.hold(now, &mut self.outbox));
        // Nobody can take up a seat or finish joining meanwhile, so that time does not count against them.
        let later = now + self.settings.resume_timeout;
        let kept = self.reservations.iter_mut().filter(|it| it.account.is_some());
        kept.for_each(|seat| seat.until = seat.until.max(later));
    }

    /// Ends a pause, if there is one.
    pub fn release(&mut self) {
        self.sessions.values_mut().for_each(|session| session.set_paused(false));
    }

    fn gather_orders(&mut self, now: Duration) {
        self.orders.clear();
        self.orders.append(&mut self.pending);
        self.orders.extend(self.simulation.plugin_orders());
        let world = self.simulation.observer();
        let mut offenders = Vec::new();
        for session in self.sessions.values_mut() {
            if let Err(violation) = session.orders(now, world, &mut self.orders) {
                offenders.push((session.player, violation));
            }
        }
        for (&player, think) in &mut self.bots {
            self.orders.extend(
                world.player(player).map(|entity| Order::Input(player, Some(think(world, entity)))),
            );
        }
        offenders
            .into_iter()
            .for_each(|(player, violation)| self.end_session(player, now, &violation.to_string()));
    }

    fn admit_joiners(&mut self) {
        let players = self.players();
        let changed = std::mem::replace(&mut self.players_told, players) != players;
        let world = self.simulation.world();
        let before = world.tick() - 1;
        let is_seat = |index| world.entity_at(index).is_some_and(|it| world.has::<Player>(it));
        let reseated = world.changes_since::<Player>(before).next().is_some()
            || world.changes_since::<Owner>(before).any(is_seat);
        for session in self.sessions.values_mut() {
            let joining = session.stage == Stage::Joining;
            if joining || reseated {
                session.entity = self.simulation.observer().player(session.player);
            }
            if joining {
                session.stage = Stage::Arriving;
                // A new client would miss what `on_join` has told this one, so it must join afresh.
                session.can_be_taken_up &=
                    !self.said.iter().any(|it| is_personal(it, session.player));
                let kept =
                    self.reservations.extract_if(.., |it| it.player == session.player).next();
                self.events.push(match kept.is_some_and(|it| it.admitted_as.is_some()) {
                    true => ServerEvent::Resumed(session.player),
                    false => ServerEvent::Joined(session.player, session.name.clone()),
                });
            }
            if joining || (changed && session.is_playing()) {
                session.tell(&ToClient::Players(players as u16));
            }
        }
    }

    fn pass_on_outgoing(&mut self, now: Duration) {
        let mut said = std::mem::take(&mut self.said);
        for outgoing in said.drain(..) {
            let is_fleeting = matches!(outgoing, Outgoing::Fleeting(..));
            let playing = self.sessions.values_mut().filter(|session| session.is_playing());
            match outgoing {
                Outgoing::Send(to, message) | Outgoing::Fleeting(to, message) => {
                    let bytes = Bytes::encoded(&ToClient::Message(message));
                    playing
                        .filter(|session| to.includes(session.player))
                        .filter(|session| !is_fleeting || session.keeps_up(now, &self.settings))
                        .for_each(|session| session.connection.send_message(bytes.clone()));
                }
                Outgoing::Effect(source, effect) => {
                    playing.for_each(|session| {
                        session.checker.note_effect(&self.simulation, source, &effect)
                    });
                }
                Outgoing::ServerEffect(source, effect) => self.queue_effect(source, effect),
                Outgoing::Kick(player, reason) => self.kick(player, now, &reason),
                Outgoing::Host(request) => self.host_requests.push(request),
                Outgoing::Fault(fault) => self.events.push(ServerEvent::Error(fault)),
            }
        }
        self.said = said;
    }

    /// Gives the next tick an order for the game's [handler](tickwind_sim::Rules::on_order).
    pub fn order(&mut self, order: Message) {
        self.pending.push(Order::Custom(order));
    }

    /// Takes what the last tick has [asked of its host](tickwind_sim::Authority::ask_host).
    pub fn drain_host_requests(&mut self) -> impl Iterator<Item = HostRequest> + '_ {
        self.host_requests.drain(..)
    }

    /// Hands over what is to be done with the links, in order for each link.
    pub fn transmit(&mut self, each: impl FnMut(PeerId, Transmit<'_>)) {
        self.outbox.drain(each);
    }

    /// Takes what has happened since the last call.
    pub fn drain_events(&mut self) -> impl Iterator<Item = ServerEvent> + '_ {
        self.events.drain(..)
    }

    /// How many players are in the game, bots included.
    pub fn players(&self) -> usize {
        self.simulation.world().query::<&Player>().count()
    }

    /// What has been counted of a player who has a session.
    pub fn stats(&self, player: PlayerId) -> Option<PlayerStats> {
        self.sessions.get(&player).map(Session::stats)
    }

    /// The world.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The world, and the orders of its last tick: what a recorder needs.
    pub fn last_tick(&mut self) -> (&mut Simulation, &[Order]) {
        (&mut self.simulation, &self.orders)
    }
}

/// Whether it is a message for this player, and not for all.
fn is_personal(outgoing: &Outgoing, player: PlayerId) -> bool {
    matches!(outgoing, Outgoing::Send(to @ (To::One(_) | To::Some(_)), _) if to.includes(player))
}
