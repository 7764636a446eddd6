//! Hashes that every platform must agree on.

#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../../crates/tickwind/tests/engine/yard.rs"]
mod yard;

use std::cell::Cell;
use std::rc::Rc;
use tickwind::ecs::wire::digest;
use tickwind::fluid::{self, Source, Wind};
use tickwind::math::Digest;
use tickwind::nav::{Map, Outline};
use tickwind::physics::{Settings, catalogue};
use tickwind::prelude::*;
use tickwind::sim::files::Replay;
use tickwind_mechanics::catalogue::SCENES as MECHANICS;

/// The state at the end of [`recorded_match`]. It changes with the arena's rules or the solver.
const MATCH_HASH: u64 = 0x1cc5_c67e_f6d9_1b7f;

/// A check's name, the hash that it gave, and the one that it is pinned to, if any.
pub type Outcome = (&'static str, u64, Option<u64>);

/// Runs the check with this number.
pub fn run(number: usize, threads: usize) -> Option<Outcome> {
    let mut settings = Settings::default();
    settings.threads = threads;
    Some(match number {
        0 => ("match", recorded_match(threads), Some(MATCH_HASH)),
        1 => ("traffic", traffic(), None),
        2 => ("paths and wind", paths_and_wind(), None),
        _ if number < 3 + MECHANICS.len() => {
            let scene = &MECHANICS[number - 3];
            (scene.name, scene.run(), Some(scene.hash))
        }
        _ => {
            let scene = catalogue::SCENES.get(number - 3 - MECHANICS.len())?;
            (scene.name, scene.run(settings).expect("the catalogue is valid"), Some(scene.hash))
        }
    })
}

/// Records half a minute of bots playing, and runs the recording again.
fn recorded_match(threads: usize) -> u64 {
    let game = || arena::game().rules(|rules| rules.physics_threads = threads);
    let mut lab = Lab::new(game(), 1);
    lab.record();
    lab.add_bots(8);
    lab.run(35.0);
    let replay = Replay::open(lab.take_recording()).expect("it was just recorded");
    replay.verify(&game().into_rules()).expect("the arena is deterministic")
}

/// A hash of paths on both kinds of map, and of the wind among the same obstacles. The match covers
/// navigation meshes, which its bots follow.
fn paths_and_wind() -> u64 {
    let (mut rng, mut hash) = (Rng::new(1), Digest::new(0));
    let mut point = || vec2(rng.range(-12.0..12.0), rng.range(-12.0..12.0));
    let area = Area::new(Vec2::splat(-12.0), Vec2::splat(12.0)).agent_radius(0.3);
    for area in [area, area.grid(0.25)] {
        let mut map = Map::new(area).expect("the area is valid");
        for id in 0..20 {
            let outline = Outline::Rectangle(point().abs() / 6.0);
            map.set(id, &outline, point(), point().x).expect("the obstacle is valid");
        }
        for _ in 0..20 {
            hash.word(digest(&map.path(point(), point()).map(|path| path.points).ok()));
        }
        let mut wind = Wind::new(fluid::Settings::new([24, 24, 5], 1.0)).expect("it is valid");
        wind.set_solids(|at| !map.is_free(at.as_vec3().truncate()));
        for _ in 0..10 {
            let at = point().extend(0.0).as_dvec3();
            wind.step(0.1, &[Source::new(at, 4.0, point().extend(1.0))]);
            hash.word(digest(&wind.sample(at + 0.7)));
        }
    }
    hash.finish()
}

/// A hash of every datagram, both ways, while a player pushes ten crates about for a minute over a
/// bad link and is never corrected. Where two platforms agree on it, a client on one is as exact
/// against a server on the other, since each says the same bytes in answer to the same bytes.
fn traffic() -> u64 {
    // Each platform's program has a `main` of its own, so a hash of the source would differ.
    let game = yard::yard().version("1");
    let mut lab = Lab::new(game.on_start(|game| yard::spawn_stack(game, 0.1, -12.0, 10)), 2);
    let (seat, heard) = (lab.join(yard::link(150, 0.02)), Rc::new(Cell::new(0)));
    let listener = heard.clone();
    lab.seat(seat)
        .tamper(move |datagram| listener.set(Digest::new(listener.get()).bytes(datagram).finish()));
    lab.run_until_playing();
    lab.seat(seat).script(yard::bully);
    assert_eq!(yard::compare_every_tick(&mut lab, seat, 60.0), 11);
    heard.get()
}
