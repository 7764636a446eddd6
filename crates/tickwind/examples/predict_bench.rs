//! The `predict` benchmark: `cargo xtask bench predict`. It runs on a made-up clock, so only
//! `friend_cost_ratio` depends on the machine.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/company.rs"]
mod company;
#[path = "../tests/engine/duel.rs"]
mod duel;
mod figures;
#[path = "../tests/engine/gauge.rs"]
mod gauge;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/yard.rs"]
mod yard;

use gauge::percentile;
use std::time::Duration;
use tickwind::prelude::*;
use yard::{bully, link, spawn_stack, yard};

const SECONDS: f64 = 60.0;
const HEAP_SEEDS: u64 = 20;
const HEAP_SECONDS: f64 = 20.0;

/// The corrections and the kB/s of one player who topples a stack, while a crowd moves far away.
fn solo() -> (u64, f64) {
    let game = yard().interest(Interest::within(100.0)).on_start(|game| {
        spawn_stack(game, 0.1, -12.0, 10);
        let ball = Body::dynamic(Collider::Sphere(0.4))
            .restitution(1.0)
            .with(|body| body.can_sleep = false);
        for i in 0..1000 {
            game.spawn((
                Pose::at(500.0 + f64::from(i % 40), 2.0 + f64::from(i % 7), f64::from(i / 40)),
                ball,
            ));
        }
    });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.seat(seat).script(bully);
    let before = lab.seat(seat).client().stats().bytes_received;
    assert_eq!(
        yard::compare_every_tick(&mut lab, seat, SECONDS),
        11,
        "the player and the whole stack were predicted"
    );
    let stats = lab.seat(seat).client().stats();
    (stats.corrections, (stats.bytes_received - before) as f64 / SECONDS / 1000.0)
}

/// What the first player's frames take in the `friend` scene, at best, and the kB/s that it receives.
#[allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "it is timed from outside")]
fn walk(apart: Option<f64>) -> (Duration, f64) {
    let runs = (0..5).map(|_| {
        let (mut spent, mut last) = (Duration::ZERO, std::time::Instant::now());
        let outcome = company::friend(apart, SECONDS, |who| {
            spent += if who == Some(0) { last.elapsed() } else { Duration::ZERO };
            last = std::time::Instant::now();
        });
        (spent, outcome.kb_per_s)
    });
    runs.min_by_key(|run| run.0).expect("there are runs")
}

fn main() {
    let ((corrections, rate), duel) = (solo(), duel::play(1, SECONDS));
    assert!(duel.corrections > 0, "they did fight");
    let (van, alone, beside) = (company::van(150, true, SECONDS), walk(None), walk(Some(2.0)));
    let heaps: Vec<_> =
        (1..=HEAP_SEEDS).map(|seed| company::heap(8, 200, seed, HEAP_SECONDS)).collect();
    let worst = |of: fn(&company::Outcome) -> f64| heaps.iter().map(of).fold(0.0, portable::max);
    let own_errors: Vec<f64> = heaps.iter().flat_map(|heap| &heap.errors).copied().collect();
    figures::report(&[
        ("predict.solo_corrections", corrections as f64),
        ("predict.solo_kb_per_s", rate),
        ("predict.duel_jump_cm", duel.jump_cm),
        ("predict.duel_settle_s", duel.settle_s),
        ("predict.van_error_cm", 100.0 * percentile(&van.errors, 0.99)),
        ("predict.van_kb_per_s", van.kb_per_s),
        ("predict.friend_kb_per_s", beside.1),
        ("predict.friend_cost_ratio", beside.0.div_duration_f64(alone.0)),
        ("predict.heap_jump_cm", 100.0 * worst(|heap| heap.jump)),
        ("predict.heap_own_error_cm", 100.0 * percentile(&own_errors, 0.99)),
        ("predict.heap_kb_per_s", worst(|heap| heap.kb_per_s)),
    ]);
}
