//! The `store` benchmark. A server of 50 rooms has 200 players, who each change a profile of 4 kB in every
//! tick. Ten times a second one leaves, and another of the million in the store takes their place.
//!
//! A round runs that with SQLite, with no store, and with the PostgreSQL in `TEST_POSTGRES`. Each figure is
//! the median of several rounds, since a machine drifts from one minute to the next by more than a store costs.

#![allow(clippy::disallowed_types, reason = "a benchmark reads the clock")]

mod figures;

use serde_json::Value as Json;
use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tickwind::net::{Client, ClientSettings, Status, sign_token};
use tickwind::prelude::*;
use tickwind::store::{Kind, Settings, Store};
use tickwind::transport::{Link, NetworkLink, connect};

const PLAYERS: usize = 200;
const ROOMS: usize = 50;
const PROFILE_BYTES: usize = 4096;
const STORED: u32 = 1_000_000;
const LENGTH: Duration = Duration::from_secs(60);
const ROUNDS: usize = 5;
const SWAP_EVERY: Duration = Duration::from_millis(100);
const FRAME: Duration = Duration::from_micros(16_667);
const KEY: &[u8] = b"the key of a benchmark";
/// Makes a copy of this program the server. Its value says whether the inventory is a profile.
const SERVER: &str = "STORE_BENCH_SERVER";

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Component, Clone)]
struct Inventory(Vec<u8>);

impl Default for Inventory {
    /// Random, so that no database can compress it.
    fn default() -> Self {
        let mut rng = Rng::new(1);
        Self((0..PROFILE_BYTES).map(|_| rng.bits() as u8).collect())
    }
}

fn game(is_kept: bool) -> Game {
    let game = Game::new("store bench")
        .open_rooms(|_| true)
        .server(|server| server.token_key = Some(KEY.into()))
        .on_start(|game| {
            _ = game.spawn((
                Body::fixed(Collider::Box(vec3(50.0, 0.5, 50.0))),
                Pose::at(0.0, -0.5, 0.0),
            ))
        })
        .on_join(move |game, player| {
            let seat = game.get::<Player>(player).map_or(0, |it| it.id.0);
            game.insert(player, (Character::default(), Pose::at(2.0 * f64::from(seat), 0.0, 0.0)));
            if !is_kept {
                game.insert(player, Inventory::default());
            }
        })
        .on_server(|game| {
            let slot = game.tick().0 as usize % PROFILE_BYTES;
            game.query::<&mut Inventory>()
                .iter()
                .for_each(|mut it| it.0[slot] = it.0[slot].wrapping_add(1));
        });
    if is_kept { game.profile::<Inventory>() } else { game }
}

fn main() -> Outcome<ExitCode> {
    if let Ok(is_kept) = std::env::var(SERVER) {
        return Ok(game(is_kept == "true").run());
    }
    let postgres =
        std::env::var("TEST_POSTGRES").or(Err("give a PostgreSQL URL in TEST_POSTGRES"))?;
    let folder = std::env::temp_dir().join(format!("store-bench-{}", std::process::id()));
    let sqlite = folder.join("bench.sqlite").display().to_string();
    [&sqlite, &postgres].into_iter().try_for_each(|store| fill(store))?;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let round = [measure(Some(&sqlite))?, measure(None)?, measure(Some(&postgres))?];
        eprintln!("with SQLite, no store and PostgreSQL: {round:.3?}");
        rounds.push(round);
    }
    std::fs::remove_dir_all(folder)?;
    let middle = |figure: &dyn Fn(&[Percentiles; 3]) -> f64| {
        let mut values: Vec<_> = rounds.iter().map(figure).collect();
        *values.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    };
    let [sqlite, postgres] = [0, 2].map(|at| {
        [
            middle(&|it| it[at].tick / it[1].tick),
            middle(&|it| it[at].tick),
            middle(&|it| it[at].join),
        ]
    });
    figures::report(&[
        ("store.tick_ratio", portable::max(sqlite[0], postgres[0])),
        ("store.join_ms", portable::max(sqlite[2], postgres[2])),
        ("store.baseline_ms", middle(&|it| it[1].tick)),
        ("store.sqlite.tick_ratio", sqlite[0]),
        ("store.sqlite.tick_ms", sqlite[1]),
        ("store.sqlite.join_ms", sqlite[2]),
        ("store.postgres.tick_ratio", postgres[0]),
        ("store.postgres.tick_ms", postgres[1]),
        ("store.postgres.join_ms", postgres[2]),
    ]);
    Ok(ExitCode::SUCCESS)
}

/// Stores a million copies of a profile that the game has written.
fn fill(location: &str) -> Outcome<()> {
    let mut lab = Lab::new(game(true), 1);
    lab.join_with(
        game(true).client(|client| client.token = Some(token(0, None))),
        Conditions::default(),
    );
    lab.run(5.0);
    let profile = lab
        .store()
        .run(|it| it.get(&Kind::Profile.key(id(0))))?
        .ok_or("no profile was written")?
        .data;
    let store = Store::at(&location.parse()?, "store bench", Settings::default(), 0)?;
    for first in (0..STORED).step_by(10_000) {
        store.run(|it| {
            (first..first + 10_000)
                .try_for_each(|at| it.put(Kind::Profile.key(id(at)), profile.clone(), None))
        })?;
    }
    // So that writing all that out is no part of what is measured.
    if location.starts_with("postgres") {
        let settle = [location, "--quiet", "-c", "VACUUM ANALYZE", "-c", "CHECKPOINT"];
        Command::new("psql").args(settle).status()?.success().then_some(()).ok_or("psql failed")?;
    }
    _ = Command::new("sync").status();
    Ok(())
}

fn id(number: u32) -> String {
    format!("player {number:07}")
}

fn token(number: u32, room: Option<&str>) -> String {
    sign_token(KEY, "store bench", &id(number), room, Duration::from_secs(u32::MAX.into()))
}

/// The 99th, in milliseconds.
#[derive(Debug)]
struct Percentiles {
    tick: f64,
    /// The wait for a profile.
    join: f64,
}

fn measure(store: Option<&str>) -> Outcome<Percentiles> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args("serve --port 0 --log json --drain 0 --stop-with-stdin".split(' '));
    command
        .args(store.iter().flat_map(|it| ["--store", it]))
        .env(SERVER, store.is_some().to_string());
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let log =
        BufReader::new(server.stderr.take().ok_or("it has no log")?).lines().map_while(Result::ok);
    let mut log = log.filter_map(|line| serde_json::from_str::<Json>(&line).ok());
    let listening = log.find(|it| it["event"] == "listening").ok_or("the server did not start")?;
    let troubles = std::thread::spawn(move || {
        log.filter(|it| it["level"] == "error" || it["event"] == "refused").collect::<Vec<_>>()
    });

    let crowd = play(listening["url"].as_str().unwrap_or_default(), store.is_some())?;
    let metrics = fetch(listening["metrics"].as_str().unwrap_or_default())?;
    drop((crowd, server.stdin.take()));
    let (status, troubles) = (server.wait()?, troubles.join().unwrap_or_default());
    if !status.success() || !troubles.is_empty() {
        return Err(format!("the server ended with {status}, after {troubles:?}").into());
    }
    let percentile = |name: &str| {
        let name = format!("tickwind_{name}_percentile_seconds{{percentile=\"99\"}} ");
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(&name)?.parse().ok())
            .map_or(f64::NAN, |it: f64| 1000.0 * it)
    };
    Ok(Percentiles { tick: percentile("tick"), join: percentile("profile_wait") })
}

/// Clients that simulate nothing, so that they leave the server its cores.
fn play(url: &str, is_kept: bool) -> Outcome<Vec<(Client, NetworkLink)>> {
    let (rules, began, mut rng) = (game(is_kept).into_rules(), Instant::now(), Rng::new(2));
    let (mut crowd, mut joins, mut datagram) = (Vec::<(Client, NetworkLink)>::new(), 0, Vec::new());
    let filling = FRAME * PLAYERS as u32;
    while began.elapsed() < filling + LENGTH {
        let now = began.elapsed();
        if joins < PLAYERS || now >= filling + SWAP_EVERY * (joins - PLAYERS) as u32 {
            let mut settings = ClientSettings::default();
            // Each is from a range of its own, so that none is the same as another who is playing.
            let range = STORED / PLAYERS as u32;
            let number = (joins % PLAYERS) as u32 * range + rng.below(range);
            (settings.token, settings.simulates) =
                (Some(token(number, Some(&format!("room-{}", joins % ROOMS)))), false);
            crowd.push((Client::new(rules.clone(), settings, now), connect(url)?));
            if crowd.len() > PLAYERS {
                let (mut client, mut link) = crowd.remove(0);
                assert!(client.stats().players > 0, "a client never joined");
                client.leave("left", |it| link.send(now, it));
            }
            joins += 1;
        }
        for (client, link) in &mut crowd {
            while link.receive(now, &mut datagram)?.is_some() {
                client.receive(now, &datagram);
            }
            client.update(now, |_, _, _| None, |it| link.send(now, it));
            client.drain_events().for_each(drop);
            assert!(!matches!(client.status(), Status::Closed(_)), "{:?}", client.status());
        }
        std::thread::sleep((now + FRAME).saturating_sub(began.elapsed()));
    }
    Ok(crowd)
}

fn fetch(url: &str) -> Outcome<String> {
    let (host, path) =
        url.trim_start_matches("http://").split_once('/').ok_or("no metrics were named")?;
    let (mut stream, mut page) = (std::net::TcpStream::connect(host)?, String::new());
    write!(stream, "GET /{path} HTTP/1.0\r\nHost: {host}\r\n\r\n")?;
    stream.read_to_string(&mut page)?;
    Ok(page)
}
