//! One client's seat, which outlasts any one link.

use super::broadcast::TickContext;
use super::inputs::InputBuffer;
use super::outbox::Outbox;
use super::rate_limit::RateLimit;
use super::{PeerId, ServerSettings};
use crate::prediction::{CheckContext, PredictionChecker, SharedChecking};
use crate::protocol::{Echo, Inputs, LAG_STEPS, MAX_LEAD, Secret, ToClient, ToServer};
use crate::replication::{ClientReplication, ReplicatedWorld, Scratch};
use crate::{Connection, MAX_DATAGRAM, Violation};
use std::time::Duration;
use tickwind_ecs::{Component, Entity, Tick};
use tickwind_math::portable;
use tickwind_sim::{Account, Message, Observer, Order, PlayerId, Rules, Simulation};
use tickwind_wire::{Bytes, decode};

/// A client that has been silent for this long is sent only heartbeats until it speaks again.
const SILENCE: Duration = Duration::from_secs(1);
/// How much of a quiet spell's unspent budget can be spent at once.
const BURST: Duration = Duration::from_millis(100);
/// Fleeting messages pass over a client whose waiting ones would take this long at the whole budget.
const PROMPT: Duration = Duration::from_millis(500);
/// The bytes that each tick takes however little is said. The shares are of the rest of the budget.
const TICK_OVERHEAD: f64 = 20.0;
/// The share that syncs may take.
const SYNC_SHARE: f64 = 0.6;
/// The share that relayed writes may take, which counts towards that.
const RELAY_SHARE: f64 = 0.3;
/// One sync takes no more than that share of this long.
const LONGEST_SYNC: Duration = Duration::from_millis(600);
/// The share that messages are sure of. They also get what a snapshot leaves.
const MESSAGE_SHARE: f64 = 0.3;

/// What the server has counted of one player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PlayerStats {
    /// Smoothed.
    pub round_trip: Duration,
    /// Bytes of datagrams to the player.
    pub bytes_sent: u64,
    /// How many of those were syncs of the predicted set.
    pub sync_bytes: u64,
    /// Bytes of datagrams from the player.
    pub bytes_received: u64,
    /// Ticks whose input came after they had run.
    pub late_inputs: u64,
    /// Inputs that were malformed, not finite or too far ahead, and packets that only repeated
    /// earlier inputs, beyond four a tick.
    pub refused_inputs: u64,
    /// Messages that were malformed or had no handler.
    pub refused_messages: u64,
    /// Datagrams that were malformed or over the rate limit.
    pub refused_packets: u64,
    /// Ticks at which the player's predicted set was not the server's.
    pub mismatches: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Loading,
    /// Loaded, and to join in the next tick.
    Joining,
    /// In the game, with the first view still on its way.
    Arriving,
    Ready,
}

/// How a client that has yet to join is to enter the world.
pub(super) enum Entry {
    /// The host has yet to [admit](super::Server::admit) the applicant with this number.
    Waiting(u64),
    /// With these components.
    Admitted(u64, Vec<(String, Bytes)>),
    /// As the entity that the account's last session has left in the seat.
    TakingUp,
    Done,
}

pub(super) struct Session {
    pub player: PlayerId,
    pub name: String,
    pub account: Account,
    /// The room that the player asked for, before any journey.
    pub origin: Option<String>,
    pub entry: Entry,
    /// Whether a new client of the same account could take up this one's entity.
    pub can_be_taken_up: bool,
    pub secret: Secret,
    /// The link, or else until when the seat is kept.
    pub peer: Result<PeerId, Duration>,
    pub stage: Stage,
    pub opened_at: Duration,
    pub heard_at: Duration,
    pub connection: Connection,
    pub stats: PlayerStats,
    pub checker: PredictionChecker,
    /// The player's entity, from joining until the game removes it.
    pub entity: Option<Entity>,
    /// Whether the client knows the match's prefabs.
    is_loaded: bool,
    #[cfg(not(target_arch = "wasm32"))]
    was_sent_bundle: bool,
    replication: ClientReplication,
    inputs: InputBuffer,
    /// Of the packets since the last snapshot, the send time and arrival tick of the slowest.
    slowest: Option<(u64, Tick)>,
    /// A message that has been read and is waiting for its tick.
    waiting: Option<(Tick, u16, Message)>,
    set_changed: bool,
    /// Whether it has been told that the server is paused.
    is_paused: bool,
    messages: RateLimit,
    bytes: RateLimit,
    sync_bytes: RateLimit,
    /// What syncs have yet to be charged to `bytes`, and the most that is in one tick. All at once, a
    /// large one would stop the snapshots.
    sync_debt: (f64, f64),
    message_bytes: RateLimit,
    /// With each snapshot.
    most_relay_bytes: usize,
}

impl Session {
    pub fn new(
        player: PlayerId,
        (name, account): (String, Account),
        secret: Secret,
        peer: PeerId,
        now: Duration,
        settings: &ServerSettings,
        (tick_rate, interval): (u32, u64),
    ) -> Self {
        let (rate, messages) =
            (settings.bytes_per_second as f64, f64::from(settings.max_message_rate));
        let snapshot_gap = Duration::from_secs(interval) / tick_rate;
        let shared = portable::max(rate - TICK_OVERHEAD * f64::from(tick_rate), rate / 4.0);
        let burst = rate * BURST.max(snapshot_gap).as_secs_f64() + MAX_DATAGRAM as f64;
        Self {
            player,
            name,
            account,
            origin: None,
            entry: Entry::Done,
            can_be_taken_up: false,
            is_loaded: false,
            #[cfg(not(target_arch = "wasm32"))]
            was_sent_bundle: false,
            secret,
            peer: Ok(peer),
            stage: Stage::Loading,
            opened_at: now,
            heard_at: now,
            connection: Connection::new(settings.sizes),
            stats: PlayerStats::default(),
            checker: PredictionChecker::new(player),
            entity: None,
            replication: ClientReplication::new(player),
            inputs: InputBuffer::default(),
            slowest: None,
            waiting: None,
            set_changed: false,
            is_paused: false,
            messages: RateLimit::new(messages, messages, now),
            bytes: RateLimit::new(rate, burst, now),
            sync_bytes: RateLimit::new(shared * SYNC_SHARE, burst * SYNC_SHARE, now),
            sync_debt: (0.0, shared * SYNC_SHARE / f64::from(tick_rate)),
            message_bytes: RateLimit::new(shared * MESSAGE_SHARE, burst * MESSAGE_SHARE, now),
            most_relay_bytes: (rate * RELAY_SHARE * snapshot_gap.as_secs_f64()) as usize,
        }
    }

    pub fn tell(&mut self, message: &ToClient) {
        self.connection.send_message(Bytes::encoded(message));
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Arriving | Stage::Ready)
    }

    /// Whether `entity` was in the player's view in the latest snapshot.
    pub fn sees(&self, replicated: &ReplicatedWorld, entity: Entity) -> bool {
        replicated.holds(entity) && self.replication.sees(replicated, entity.index())
    }

    /// Takes in a datagram, when `next` is the next tick to run. `inputs` is only scratch space.
    pub fn receive(
        &mut self,
        now: Duration,
        datagram: &[u8],
        next: Tick,
        rules: &Rules,
        inputs: &mut Inputs,
    ) -> Result<(), Violation> {
        let (mut read, playing) = (None, self.is_playing());
        self.connection
            .receive(now, datagram, |payload| read.insert(inputs.read(payload)).is_ok())?;
        self.heard_at = self.heard_at.max(now);
        if read.transpose()?.is_none() || !playing {
            return Ok(());
        }
        if self.inputs.take(inputs, next, rules, &mut self.stats) {
            self.checker.take_claim(
                if inputs.claim.is_some() { inputs.newest.max(next - 1) } else { next },
                inputs.claim,
            );
        }
        let delay = |(sent_ms, tick): (u64, Tick)| {
            tick.0 as f64 / f64::from(rules.tick_rate) - sent_ms as f64 / 1000.0
        };
        if self.slowest.is_none_or(|slowest| delay((inputs.sent_ms, next)) > delay(slowest)) {
            self.slowest = Some((inputs.sent_ms, next));
        }
        Ok(())
    }

    /// Adds this player's orders for the next tick of `world`.
    pub fn orders(
        &mut self,
        now: Duration,
        world: &Observer,
        orders: &mut Vec<Order>,
    ) -> Result<(), Violation> {
        let (tick, rules) = (world.tick(), world.rules());
        self.enter_if_ready(orders);
        if self.is_playing() {
            self.inputs.orders(self.player, tick, rules, orders);
        }
        if std::mem::take(&mut self.set_changed) {
            orders.push(Order::Predicts(self.player, self.checker.set().into()));
        }
        loop {
            if let Some((due, lag, message)) = self.waiting.take_if(|waiting| waiting.0 <= tick) {
                let lag = f32::from(lag) / LAG_STEPS + tick.since(due) as f32;
                orders.push(Order::Message(self.player, message, lag));
            }
            if self.waiting.is_some() || self.messages.left(now) < 1.0 {
                return Ok(());
            }
            let Some(bytes) = self.connection.poll_message()? else { return Ok(()) };
            self.messages.spend(1.0);
            match decode(&bytes) {
                Ok(ToServer::Loaded) if self.stage == Stage::Loading => {
                    self.is_loaded = true;
                    self.enter_if_ready(orders);
                }
                // A page serves only its own player, who shares its assets.
                #[cfg(not(target_arch = "wasm32"))]
                Ok(ToServer::NeedsBundle) if !self.is_loaded && !self.was_sent_bundle => {
                    let bundle = world.assets().packs().bundle();
                    self.tell(&ToClient::BundleFollows(bundle.len() as u64));
                    self.connection.send_message(bundle);
                    self.was_sent_bundle = true;
                }
                Ok(ToServer::Message(due, lag, message))
                    if self.stage != Stage::Loading && rules.accepts_message(&message) =>
                {
                    self.waiting = Some((due.min(tick + rules.ticks_in(MAX_LEAD)), lag, message));
                }
                _ => self.stats.refused_messages += 1,
            }
        }
    }

    fn enter_if_ready(&mut self, orders: &mut Vec<Order>) {
        if !self.is_loaded || matches!(self.entry, Entry::Waiting(_) | Entry::Done) {
            return;
        }
        if let Entry::Admitted(_, mut components) = std::mem::replace(&mut self.entry, Entry::Done)
        {
            components.push((Account::ID.into(), Bytes::encoded(&self.account)));
            orders.push(Order::arrival(self.player, &self.name, components));
        }
        self.stage = Stage::Joining;
    }

    /// Does what needs nothing of the tick being run. It must come before the replicated world takes that in.
    pub fn prepare(&mut self, replicated: &ReplicatedWorld, scratch: &mut Scratch) {
        while let Some((id, fate)) = self.connection.poll_fate() {
            self.replication.settle(replicated, id, fate);
            self.checker.settle(id, fate);
        }
        self.replication.look_ahead(replicated, scratch);
    }

    /// Sends the snapshot, if there is one, and messages. The `world` is as for [`ClientReplication::review`].
    pub fn inform(
        &mut self,
        TickContext { now, replicated, is_snapshot }: TickContext<'_>,
        world: Option<&Simulation>,
        scratch: &mut Scratch,
        outbox: &mut Outbox,
    ) {
        let (transmit, sent_before) = (&mut self.link_in(outbox), self.connection.bytes_sent());
        if let Some(entity) = self.entity.filter(|_| self.is_playing() && is_snapshot) {
            self.replication.review(replicated, world, entity, scratch);
            if self.is_listening(now) {
                let (echo, budget) =
                    (self.take_echo(replicated.tick), self.bytes.left(now) as usize);
                self.replication.send(replicated, scratch, echo, budget, &mut |payload| {
                    self.connection.send_payload(now, payload, transmit)
                });
            }
        }
        if self.stage == Stage::Arriving && self.replication.is_ready() {
            self.stage = Stage::Ready;
            self.tell(&ToClient::Ready);
        }
        self.bytes.spend((self.connection.bytes_sent() - sent_before) as f64);
        self.send_messages(now, is_snapshot, transmit);
    }

    fn send_messages(
        &mut self,
        now: Duration,
        after_snapshot: bool,
        transmit: &mut impl FnMut(&[u8]),
    ) {
        if !self.is_playing() {
            let budget = if self.is_listening(now) { u64::MAX } else { 0 };
            return self.connection.flush_within(budget, now, transmit);
        }
        let (mut spare, mut budget, sent_before) = (0, 0, self.connection.bytes_sent());
        if self.connection.queued_bytes() > 0 && self.is_listening(now) {
            spare = if after_snapshot { self.bytes.left(now) as u64 } else { 0 };
            budget = (spare as f64 + self.message_bytes.left(now)) as u64;
        }
        self.connection.flush_within(budget, now, transmit);
        let spent = self.connection.bytes_sent() - sent_before;
        self.bytes.spend(spent as f64);
        if budget > 0 {
            self.message_bytes.spend(spent.saturating_sub(spare) as f64);
        }
    }

    /// Tells a client that plays, unless it knows.
    pub fn set_paused(&mut self, is_paused: bool) {
        if self.is_playing() && std::mem::replace(&mut self.is_paused, is_paused) != is_paused {
            self.tell(&ToClient::Paused(is_paused));
            // How late that packet was says nothing of the time after a pause.
            self.slowest = None;
        }
    }

    /// Keeps the link alive while no tick runs.
    pub fn hold(&mut self, now: Duration, outbox: &mut Outbox) {
        self.set_paused(true);
        self.slowest = None;
        if self.stage == Stage::Loading {
            self.opened_at = now;
        }
        let transmit = &mut self.link_in(outbox);
        self.send_messages(now, false, transmit);
    }

    /// Whether a message sent now would soon arrive.
    pub fn keeps_up(&self, now: Duration, settings: &ServerSettings) -> bool {
        let backlog = (settings.bytes_per_second as f64 * PROMPT.as_secs_f64()) as usize;
        self.is_listening(now)
            && self.connection.queued_bytes() <= backlog.min(settings.max_queued_bytes / 4)
    }

    /// Checks the client's prediction of the tick just run, and sends a sync if it needs one.
    pub fn correct(
        &mut self,
        TickContext { now, replicated, is_snapshot }: TickContext<'_>,
        simulation: &Simulation,
        settings: &ServerSettings,
        checking: &mut SharedChecking,
        outbox: &mut Outbox,
    ) {
        if self.entity.is_none() || !self.is_playing() || !self.is_listening(now) {
            return;
        }
        let (transmit, sent_before) = (&mut self.link_in(outbox), self.connection.bytes_sent());
        let sync_rate = settings.bytes_per_second as f64 * SYNC_SHARE;
        let game = &mut CheckContext {
            simulation,
            sees: &|index| self.replication.sees(replicated, index),
            checking,
            round_trip: self.connection.round_trip(),
            lead: self.inputs.lead(simulation.tick()),
            most: settings.max_predicted,
            most_bytes: (sync_rate * LONGEST_SYNC.as_secs_f64()) as usize,
            most_relay_bytes: self.most_relay_bytes,
            is_snapshot,
        };
        let send = &mut |payload: &[u8]| self.connection.send_payload(now, payload, transmit);
        self.set_changed |= self.checker.review(game);
        if is_snapshot && self.sync_bytes.left(now) > 0.0 {
            self.set_changed |= self.checker.correct(game, send);
        }
        self.checker.relay(game, send);
        let spent = (self.connection.bytes_sent() - sent_before) as f64;
        self.sync_bytes.spend(spent);
        self.sync_debt.0 += spent;
        let instalment = portable::min(self.sync_debt.0, self.sync_debt.1);
        self.sync_debt.0 -= instalment;
        self.bytes.spend(instalment);
    }

    fn is_listening(&self, now: Duration) -> bool {
        self.peer.is_ok() && now.saturating_sub(self.heard_at) < SILENCE
    }

    /// Sends a datagram on the present link, if there is one.
    fn link_in<'a>(&self, outbox: &'a mut Outbox) -> impl FnMut(&[u8]) + use<'a> {
        let peer = self.peer;
        move |datagram| peer.into_iter().for_each(|peer| outbox.send(peer, datagram))
    }

    fn take_echo(&mut self, tick: Tick) -> Option<Echo> {
        let (sent_ms, arrived) = self.slowest.take()?;
        Some(Echo { sent_ms, ticks_ago: tick.since(arrived).try_into().ok()? })
    }

    pub fn stats(&self) -> PlayerStats {
        PlayerStats {
            round_trip: self.connection.round_trip(),
            bytes_sent: self.connection.bytes_sent(),
            bytes_received: self.connection.bytes_received(),
            sync_bytes: self.checker.bytes,
            mismatches: self.checker.mismatches,
            ..self.stats
        }
    }
}
