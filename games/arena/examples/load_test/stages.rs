//! The case of 200 bots, on a loop that times each stage of each tick.

use crate::Outcome;
use crate::cases::{Case, INTEREST};
use crate::process::{Copy, cpu_seconds, peak_megabytes, stolen_seconds};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use tickwind::net::{PeerId, Server, ServerSettings, Transmit};
use tickwind::physics::BodyKind::Dynamic;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Simulation};
use tickwind::transport::{Host, Link, NetworkLink};

const RATE: u32 = 30;
/// The measuring starts when all bots have had time to get their view.
const JOINING: u32 = 20 * RATE;
const MEASURED: u32 = 60 * RATE;

const STAGES: [&str; 4] = ["receive", "simulate", "replicate", "transmit"];

/// Calls `tick` at the tick rate with its number and the time, `count` times.
fn every_tick(count: u32, mut tick: impl FnMut(u32, Duration) -> Outcome) -> Outcome {
    let began = Instant::now();
    (0..count).try_for_each(|number| {
        let due = Duration::from_secs(number.into()) / RATE;
        std::thread::sleep(due.saturating_sub(began.elapsed()));
        tick(number, began.elapsed())
    })
}

/// A server with its default settings, and its sockets.
struct Service {
    server: Server,
    host: Host,
    links: BTreeMap<PeerId, NetworkLink>,
    datagram: Vec<u8>,
}

impl Service {
    fn open() -> Outcome<Self> {
        let mut settings = ServerSettings::default();
        settings.interest = Interest::within(INTEREST);
        let mut simulation =
            Simulation::start(Case::Load.game().into_rules(), Assets::default(), 1);
        (0..2 * RATE).try_for_each(|_| simulation.step(&[]))?;
        let server = Server::new(simulation, settings, [0; 32], Duration::ZERO);
        let host = Host::bind(([127, 0, 0, 1], 0).into(), None)?;
        Ok(Self { server, host, links: BTreeMap::new(), datagram: Vec::new() })
    }

    /// Runs a whole tick, from the packets that have come to those that go. Gives the milliseconds
    /// of each of its [`STAGES`].
    fn tick(&mut self, now: Duration) -> Outcome<[f64; 4]> {
        let Self { server, host, links, datagram } = self;
        let mut began = Instant::now();
        let mut lap = || {
            let ended = Instant::now();
            (ended - std::mem::replace(&mut began, ended)).as_secs_f64() * 1e3
        };
        links.extend(std::iter::from_fn(|| host.accept()).map(|link| (server.connect(now), link)));
        for (&peer, link) in links.iter_mut() {
            while let Ok(Some(waited)) = link.receive(now, datagram) {
                server.receive(peer, now.saturating_sub(waited), datagram);
            }
        }
        let received = lap();
        server.simulate(now)?;
        let simulated = lap();
        server.replicate(now);
        let replicated = lap();
        server.transmit(|peer, transmit| {
            if let (Transmit::Datagram(datagram), Some(link)) = (transmit, links.get_mut(&peer)) {
                link.send(now, datagram);
            }
        });
        server.drain_events().for_each(drop);
        Ok([received, simulated, replicated, lap()])
    }

    /// For the average bot so far: all bytes, those of syncs, and predictions found wrong. Then the
    /// seconds of CPU that all the server's threads have had, and that the machine has been denied.
    fn counts(&self) -> Outcome<[f64; 5]> {
        let all =
            (0..Case::Load.bots() as u16).filter_map(|seat| self.server.stats(PlayerId(seat)));
        let sums = all.fold([0; 3], |[bytes, synced, wrong], it| {
            [bytes + it.bytes_sent, synced + it.sync_bytes, wrong + it.mismatches]
        });
        let [bytes, synced, wrong] = sums.map(|sum| sum as f64 / Case::Load.bots() as f64);
        Ok([bytes, synced, wrong, cpu_seconds(std::process::id())?, stolen_seconds()?])
    }

    fn check(&self) -> Outcome {
        let bodies =
            || self.server.simulation().physics().bodies().filter(|it| it.kind() == Dynamic);
        let (players, asleep) =
            (self.server.players(), bodies().filter(|it| it.is_asleep()).count());
        let awake = bodies().count() - asleep;
        if players != Case::Load.bots() || asleep < 20_000 || awake < 1000 {
            return Err(
                format!("it ended with {players} players, {awake} awake, {asleep} asleep").into()
            );
        }
        Ok(())
    }
}

pub fn measure() -> Outcome<Vec<(&'static str, f64)>> {
    let mut service = Service::open()?;
    let bots = Copy::bots(Case::Load, &service.host.url())?;

    let (mut ticks, mut before) = (Vec::new(), [0.0; 5]);
    every_tick(JOINING + MEASURED, |number, now| {
        if number == JOINING {
            before = service.counts()?;
        }
        let stages = service.tick(now)?;
        ticks.extend((number >= JOINING).then_some(stages));
        Ok(())
    })?;
    let after = service.counts()?;
    service.check().and(bots.stop())?;

    for (at, stage) in STAGES.iter().enumerate() {
        let mean = ticks.iter().map(|stages| stages[at]).sum::<f64>() / f64::from(MEASURED);
        println!("{stage:<10}{mean:>6.2} ms a tick");
    }
    let mut times: Vec<f64> = ticks.iter().map(|stages| stages.iter().sum()).collect();
    times.sort_by(f64::total_cmp);
    let [bytes, synced, wrong, cpu, stolen] =
        std::array::from_fn(|at| (after[at] - before[at]) / f64::from(MEASURED));
    Ok(vec![
        ("net.load_p50_ms", times[times.len() / 2]),
        ("net.load_p99_ms", times[times.len() * 99 / 100]),
        ("net.load_worst_ms", times[times.len() - 1]),
        ("net.load_cpu_ms", cpu * 1e3),
        ("net.load_stolen_ms", stolen * 1e3),
        ("net.load_kb_per_s", bytes * f64::from(RATE) / 1e3),
        ("net.load_sync_kb_per_s", synced * f64::from(RATE) / 1e3),
        ("net.load_mispredicted_share", wrong),
        ("net.load_rss_mb", peak_megabytes(std::process::id())?),
    ])
}
