//! The load test of `cargo xtask bench net`: the arena's rules at 30 Hz, on a field with 1,000 awake
//! and 20,000 sleeping bodies, for 200 bots on loopback WebSockets.
//!
//! This process is the server. It starts a copy of itself for the bots, so that its memory is its own.

#![allow(clippy::disallowed_types, reason = "a benchmark reads the clock")]

#[path = "../../../crates/tickwind/examples/figures/mod.rs"]
mod figures;

use arena::Controls;
use std::collections::BTreeMap;
use std::error::Error;
use std::process::Command;
use std::time::{Duration, Instant};
use tickwind::net::{Client, ClientSettings, PeerId, Server, ServerSettings, Status, Transmit};
use tickwind::physics::BodyKind::Dynamic;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Packed, Simulation};
use tickwind::transport::{ConnectOptions, Host, Link, NetworkLink, Transport, connect_with};

const RATE: u32 = 30;
const BOTS: usize = 200;
/// The bots join one a tick, and the measuring starts when all have had time to get their view.
const JOINING: u32 = 20 * RATE;
const MEASURED: u32 = 60 * RATE;
/// The field is a walled square beside the stadium. In metres.
const CENTRE: DVec3 = dvec3(400.0, 0.0, 0.0);
const HALF: f32 = 100.0;
const INTEREST: f64 = 40.0;

const STAGES: [&str; 4] = ["receive", "simulate", "replicate", "transmit"];
const LINUX_ONLY: &str = "the load test reads its costs from Linux's /proc";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Component, Clone)]
struct Roller;

fn game() -> Game {
    let scatter = |game: &mut Authority, player| {
        let spot = anywhere(&mut game.rng(player, "scatter"), 3.0);
        game.teleport(player, spot);
    };
    arena::game().tick_rate(RATE).on_start(lay_out_field).on_join(scatter).on_server(kick_rollers)
}

fn anywhere(rng: &mut Rng, height: f32) -> Pose {
    let [x, z] = [(); 2].map(|()| rng.range(2.0 - HALF..HALF - 2.0));
    Pose::from(CENTRE + vec3(x, height, z).as_dvec3())
}

/// 500 balls are kept rolling, and 500 crates stand in fives and never sleep. The sleepers are
/// stacked in twos on a deck overhead: in view, and out of reach.
fn lay_out_field(game: &mut Authority) {
    let mut rng = game.world_rng("field");
    let mut place = |at: Pose, offset: Vec3, body: Body| {
        game.spawn((Pose::from(at.position + offset.as_dvec3()), body, Look::new(0x808080)))
    };
    let (centre, slab) = (Pose::from(CENTRE), |half| Body::fixed(Collider::Box(half)));
    for height in [-1.0, 9.0] {
        place(centre, Vec3::Y * height, slab(vec3(HALF, 1.0, HALF)));
    }
    for side in [-HALF, HALF] {
        place(centre, vec3(side, 4.0, 0.0), slab(vec3(1.0, 5.0, HALF)));
        place(centre, vec3(0.0, 4.0, side), slab(vec3(HALF, 5.0, 1.0)));
    }
    let cube = Body::dynamic(Collider::Box(Vec3::splat(0.4))).density(20.0);
    for k in 0..20_000_u16 {
        let [x, z] = [k / 200, k / 2 % 100].map(|step| (f32::from(step) - 49.5) * HALF / 51.0);
        place(centre, vec3(x, 10.4 + 0.8 * f32::from(k % 2), z), cube);
    }
    let restless = |body: Body| body.with(|body| body.can_sleep = false);
    for _ in 0..100 {
        let foot = anywhere(&mut rng, 0.4);
        (0..5_u8)
            .for_each(|level| _ = place(foot, Vec3::Y * 0.8 * f32::from(level), restless(cube)));
    }
    for _ in 0..500 {
        let ball = restless(Body::dynamic(Collider::Sphere(0.4)).density(20.0));
        game.spawn((anywhere(&mut rng, 5.0), ball, Look::new(0xf0403c), Roller));
    }
}

fn kick_rollers(game: &mut Authority) {
    let mut rng = game.world_rng("kick");
    for mut velocity in game.query::<&mut Velocity>().with::<Roller>().iter() {
        if rng.chance(0.02) {
            velocity.linear = vec3(rng.range(-5.0..5.0), 0.0, rng.range(-5.0..5.0));
        }
    }
}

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
        let mut simulation = Simulation::start(game().into_rules(), Assets::default(), 1);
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
        let all = (0..BOTS as u16).filter_map(|seat| self.server.stats(PlayerId(seat)));
        let sums = all.fold([0; 3], |[bytes, synced, wrong], it| {
            [bytes + it.bytes_sent, synced + it.sync_bytes, wrong + it.mismatches]
        });
        let [bytes, synced, wrong] = sums.map(|sum| sum as f64 / BOTS as f64);
        let (cpu, stolen) = cpu_seconds().zip(stolen_seconds()).ok_or(LINUX_ONLY)?;
        Ok([bytes, synced, wrong, cpu, stolen])
    }

    fn check(&self) -> Outcome {
        let bodies =
            || self.server.simulation().physics().bodies().filter(|it| it.kind() == Dynamic);
        let (players, asleep) =
            (self.server.players(), bodies().filter(|it| it.is_asleep()).count());
        let awake = bodies().count() - asleep;
        if players != BOTS || asleep < 20_000 || awake < 1000 {
            return Err(
                format!("it ended with {players} players, {awake} awake, {asleep} asleep").into()
            );
        }
        Ok(())
    }
}

fn serve() -> Outcome {
    let mut service = Service::open()?;
    // The bots stand for other machines, so they take only the time that the server leaves idle.
    let (program, url) = (std::env::current_exe()?, service.host.url());
    let bots =
        Command::new("chrt").args(["--idle", "0"]).arg(program).args(["--bots", &url]).spawn();
    let mut bots = bots.map_err(|error| format!("cannot run `chrt`, of util-linux: {error}"))?;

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
    if !bots.wait()?.success() {
        return Err("the bots have failed".into());
    }
    service.check()?;

    for (at, stage) in STAGES.iter().enumerate() {
        let mean = ticks.iter().map(|stages| stages[at]).sum::<f64>() / f64::from(MEASURED);
        println!("{stage:<10}{mean:>6.2} ms a tick");
    }
    let mut times: Vec<f64> = ticks.iter().map(|stages| stages.iter().sum()).collect();
    times.sort_by(f64::total_cmp);
    let [bytes, synced, wrong, cpu, stolen] =
        std::array::from_fn(|at| (after[at] - before[at]) / f64::from(MEASURED));
    figures::report(&[
        ("net.load_p50_ms", times[times.len() / 2]),
        ("net.load_p99_ms", times[times.len() * 99 / 100]),
        ("net.load_worst_ms", times[times.len() - 1]),
        ("net.load_cpu_ms", cpu * 1e3),
        ("net.load_stolen_ms", stolen * 1e3),
        ("net.load_kb_per_s", bytes * f64::from(RATE) / 1e3),
        ("net.load_sync_kb_per_s", synced * f64::from(RATE) / 1e3),
        ("net.load_mispredicted_share", wrong),
        ("net.load_rss_mb", peak_megabytes().ok_or(LINUX_ONLY)?),
    ]);
    Ok(())
}

fn cpu_seconds() -> Option<f64> {
    // In user and in system mode, in hundredths of a second.
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let times = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    times.map(|time| Some(time.parse::<f64>().ok()? / 100.0)).sum()
}

/// How long a virtual machine's cores have waited for its host, which lengthens ticks at random.
fn stolen_seconds() -> Option<f64> {
    let totals = std::fs::read_to_string("/proc/stat").ok()?;
    Some(totals.split_whitespace().nth(8)?.parse::<f64>().ok()? / 100.0)
}

fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// Each runs in curves, and jumps and fires now and then. Only the first simulates, and checks its
/// view, since one core could not predict for 200. The server sees the rest mispredict in every tick.
fn run_bots(url: &str) -> Outcome {
    let (rules, mut settings) = (game().into_rules(), ClientSettings::default());
    let mut options = ConnectOptions::default();
    options.transport = Transport::WebSocket;
    let (mut bots, mut datagram, mut rng) = (Vec::new(), Vec::new(), Rng::new(1));
    every_tick(JOINING + MEASURED - RATE / 2, |number, now| {
        if bots.len() < BOTS {
            settings.simulates = bots.is_empty();
            let client = Client::new(rules.clone(), settings.clone(), now);
            bots.push((client, connect_with(url, &options)?, rng.range(-3.0..3.0)));
        }
        for (client, link, yaw) in &mut bots {
            while let Some(waited) = link.receive(now, &mut datagram)? {
                client.receive(now.saturating_sub(waited), &datagram);
            }
            *yaw = (*yaw + rng.range(-0.2..0.2) + 3.1_f32).rem_euclid(6.2) - 3.1;
            let (jump, fire) = (rng.chance(0.02), rng.chance(0.03));
            let input = Controls { walk: Vec2::Y, yaw: *yaw, jump, fire, ..Controls::default() };
            client.update(now, |_, _, _| Some(Packed::of(&input)), |bytes| link.send(now, bytes));
            client.drain_events().for_each(drop);
            if number >= JOINING && client.status() != Status::Playing {
                return Err(format!("a bot is {:?}", client.status()).into());
            }
        }
        let in_view = bots[0].0.received().map_or(0, |world| world.query::<&Body>().count());
        if number >= JOINING && in_view < 500 {
            return Err(format!("the first bot sees only {in_view} bodies").into());
        }
        Ok(())
    })
}

fn main() -> Outcome {
    match &std::env::args().collect::<Vec<_>>()[..] {
        [_, flag, url] if flag == "--bots" => run_bots(url),
        _ => serve(),
    }
}
