//! A client that is in the game: what it has been told, what it predicts, and what it sends.

use super::clocks::Clocks;
use super::{ClientEvent, ClientSettings};
use crate::prediction::{Opened, Predictor};
use crate::protocol::{
    INPUT_HOLD, Inputs, MAX_INPUTS, RELAY, SNAPSHOT, SYNC, TickInput, lag_between, read_tick,
};
use crate::replication::{Mirror, Snapshot};
use crate::{Connection, Correction, Fate, PayloadId};
use std::collections::VecDeque;
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::blend::{Blender, Timeline};
use tickwind_sim::{Owner, Packed, Player, PlayerId, Simulation};
use tickwind_wire::{BitReader, BitWriter, DecodeError};

/// Called once for each new tick, with the world, what is drawn of it and the player's entity.
pub(super) type Sampler<'a> = dyn FnMut(&Simulation, &Blender, Entity) -> Option<Packed> + 'a;

pub(super) struct Playing {
    pub player: PlayerId,
    pub mirror: Mirror,
    pub predictor: Predictor,
    pub clocks: Clocks,
    pub sync_bytes: u64,
    interval: u64,
    simulates: bool,
    /// The newest sync that has yet to be acted on. One replay a frame serves however many came.
    sync: Option<Opened>,
    /// The inputs that the server is not known to have, newest first, ending at `inputs.newest`.
    inputs: Inputs,
    /// The last input that was sampled, and its tick.
    sampled: (Tick, Option<Packed>),
    /// The newest tick of each packet in flight.
    in_flight: VecDeque<(PayloadId, Tick)>,
    sent_at: Option<Duration>,
    unsent: bool,
    payload: BitWriter,
}

impl Playing {
    pub fn new(
        simulation: Simulation,
        player: PlayerId,
        interval: u16,
        simulates: bool,
        now: Duration,
    ) -> Self {
        let (rules, interval) = (simulation.rules().clone(), interval.max(1));
        Self {
            player,
            clocks: Clocks::new(rules.tick_rate, interval, now),
            mirror: Mirror::new(rules, interval.into()),
            predictor: Predictor::new(simulation, player),
            sync_bytes: 0,
            interval: interval.into(),
            simulates,
            sync: None,
            inputs: Inputs::default(),
            sampled: (Tick(0), None),
            in_flight: VecDeque::new(),
            sent_at: None,
            unsent: false,
            payload: BitWriter::new(),
        }
    }

    pub fn take_payload(
        &mut self,
        arrived: Duration,
        payload: &[u8],
        events: &mut Vec<ClientEvent>,
    ) -> Result<(), DecodeError> {
        match payload.split_first() {
            Some((&SNAPSHOT, rest)) => self.take_snapshot(arrived, Snapshot::open(rest)?, events),
            Some((&SYNC, rest)) if !self.simulates => {
                read_tick(&mut BitReader::new(rest)).map(|tick| self.predictor.pretend(tick))
            }
            Some((&SYNC, rest)) => {
                self.sync_bytes += payload.len() as u64;
                self.sync = self.predictor.open(rest)?.or(self.sync.take());
                Ok(())
            }
            Some((&RELAY, _)) if !self.simulates => Ok(()),
            Some((&RELAY, rest)) => {
                self.sync_bytes += payload.len() as u64;
                self.predictor.take_relay(rest)
            }
            _ => Err(DecodeError::Invalid("an unknown kind of payload")),
        }
    }

    fn take_snapshot(
        &mut self,
        arrived: Duration,
        snapshot: Snapshot<'_>,
        events: &mut Vec<ClientEvent>,
    ) -> Result<(), DecodeError> {
        let tick = snapshot.tick;
        self.clocks.take_snapshot(arrived, tick, snapshot.echo);
        if !self.simulates {
            return if self.me().is_some() { Ok(()) } else { self.mirror.apply(snapshot, events) };
        }
        let result = self.mirror.apply(snapshot, events);
        // What has been drawn standing still cannot have started to move before now.
        let blender = &mut self.predictor.blender;
        let start = Tick(blender.clocks()[1].ceil() as u64).min(tick - self.interval);
        blender.record(Timeline::Remote, &self.mirror.world, tick, start);
        result
    }

    /// Takes in any writes and the latest sync, then runs the ticks that the clock has reached.
    pub fn advance(
        &mut self,
        settings: &ClientSettings,
        sample: &mut Sampler<'_>,
        events: &mut Vec<ClientEvent>,
    ) -> [Option<Correction>; 2] {
        let Some((predicted, playout)) = self.clocks.predicted().zip(self.clocks.playout()) else {
            return [None, None];
        };
        let (target, history) = (Tick(predicted as u64) + 1, self.predictor.history());
        if !self.simulates {
            self.pretend(target, Tick(playout as u64), sample);
            return [None, None];
        }
        if self.predictor.simulation.tick().since(target) > history / 2 {
            self.predictor.lose_track();
        }
        let first_open = self.clocks.first_open_tick(!self.predictor.is_running()).min(target);
        let fade = (settings.fade.as_secs_f32(), settings.snap_distance);
        let sync = self.sync.take().filter(|sync| sync.tick() <= target);
        let most_ticks = if sync.is_some() { history } else { history / 2 };
        // First, since a sync leaves out what follows from them.
        let relayed = self.predictor.replay_writes(&mut self.mirror, fade, events);
        let synced =
            sync.and_then(|sync| self.predictor.reconcile(sync, &mut self.mirror, fade, events));
        // Catching up after a very long frame would make the next as long.
        if self.predictor.is_running()
            && target.since(self.predictor.simulation.tick()) > most_ticks
        {
            self.predictor.skip_to(first_open.max(target - history / 2) - 1);
        }
        while self.predictor.is_running() && self.predictor.simulation.tick() < target {
            let input = self.next_input(first_open, sample);
            self.predictor.advance(input, &mut self.mirror, events);
        }
        self.predictor.tidy(&mut self.mirror);
        self.clocks.is_in_company = self.predictor.is_relayed_to();

        // Only now, since inputs are made from the picture that was already on the screen.
        let Predictor { simulation, blender, .. } = &mut self.predictor;
        blender.set_clock(0, predicted);
        blender.set_clock(1, playout);
        blender.forget_before(
            Timeline::Remote,
            Tick(playout as u64) - simulation.rules().ticks_in(settings.clock_reach),
        );
        [relayed, synced]
    }

    /// Stops predicting, until a sync that comes after the last call.
    pub fn hold(&mut self) {
        self.sync = None;
        self.predictor.lose_track();
    }

    /// The player's own entity, once it has arrived.
    pub fn me(&self) -> Option<Entity> {
        let world =
            if self.simulates { self.predictor.simulation.world() } else { &self.mirror.world };
        world.each_with(Owner(self.player)).find(|&entity| world.has::<Player>(entity))
    }

    /// Makes the inputs up to `target`, and simulates nothing.
    fn pretend(&mut self, target: Tick, drawn: Tick, sample: &mut Sampler<'_>) {
        self.predictor.blender.set_clock(1, drawn.0 as f64);
        let Some(me) = self.me().filter(|_| self.predictor.is_running()) else { return };
        for tick in (self.inputs.newest + 1).max(target - MAX_INPUTS as u64).0..=target.0 {
            let input = sample(&self.predictor.simulation, &self.predictor.blender, me);
            self.queue_input(Tick(tick), input);
        }
    }

    /// The input for the predictor's next tick.
    fn next_input(&mut self, first_open: Tick, sample: &mut Sampler<'_>) -> Option<Packed> {
        let simulation = &self.predictor.simulation;
        let tick = simulation.tick() + 1;
        if tick <= self.inputs.newest {
            let sent = self.inputs.ticks.get(self.inputs.newest.since(tick) as usize);
            return sent.and_then(|sent| sent.input.clone());
        }
        let blender = &self.predictor.blender;
        let input = if tick < first_open {
            // The server may have to run this tick without it. So do what the server would then do,
            // and keep the player's keys for a tick that is sure to count.
            let held = tick.since(self.sampled.0) <= simulation.rules().ticks_in(INPUT_HOLD);
            self.sampled.1.clone().filter(|_| held)
        } else {
            let me = simulation.observer().player(self.player);
            self.sampled = (tick, me.and_then(|me| sample(simulation, blender, me)));
            self.sampled.1.clone()
        };
        self.queue_input(tick, input.clone());
        input
    }

    fn queue_input(&mut self, tick: Tick, input: Option<Packed>) {
        let lag = lag_between(tick, self.predictor.blender.clocks()[1]);
        self.inputs.ticks.truncate(if tick == self.inputs.newest + 1 { MAX_INPUTS - 1 } else { 0 });
        self.inputs.ticks.insert(0, TickInput { input, lag });
        (self.inputs.newest, self.unsent) = (tick, true);
    }

    /// Sends the inputs that the server may lack: whenever there is a new one, and otherwise at the
    /// tick rate, which keeps the clocks measured.
    pub fn send_inputs(
        &mut self,
        now: Duration,
        connection: &mut Connection,
        transmit: &mut impl FnMut(&[u8]),
    ) {
        while let Some((id, fate)) = connection.poll_fate() {
            let packet = self
                .in_flight
                .iter()
                .position(|packet| packet.0 == id)
                .and_then(|at| self.in_flight.remove(at));
            if let Some((_, newest)) = packet.filter(|_| fate == Fate::Delivered) {
                self.inputs.ticks.truncate(self.inputs.newest.since(newest) as usize);
            }
        }
        let simulation = &self.predictor.simulation;
        let patience = Duration::from_secs(2) / simulation.rules().tick_rate;
        if !std::mem::take(&mut self.unsent)
            && self.sent_at.is_some_and(|at| now.saturating_sub(at) < patience)
        {
            return;
        }
        if !self.predictor.is_running() {
            self.inputs = Inputs::default();
        }
        self.inputs.claim = self.predictor.claim(!self.simulates || self.clocks.are_frames_slow());
        self.inputs.sent_ms = now.as_millis() as u64;
        self.payload.clear();
        self.inputs.write(&mut self.payload);
        for _ in 0..Clocks::copies(connection.loss_out()) {
            self.in_flight.push_back((
                connection.send_payload(now, self.payload.as_bytes(), transmit),
                self.inputs.newest,
            ));
        }
        self.sent_at = Some(now);
    }
}
