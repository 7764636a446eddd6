//! Players in one heap, each of whom stays exact by being relayed what the others' inputs have set.

use crate::gauge::{Errors, percentile};
use crate::yard::*;
use std::f32::consts::TAU;
use tickwind::prelude::*;
use tickwind::sim::Remote;

const PLAYERS: usize = 3;
const CRATES: usize = 32;

#[derive(Component, Clone, Debug, PartialEq)]
struct Purse(u64);

fn heap() -> Game {
    yard()
        .on_start(|game| {
            for i in 0..CRATES as u32 / 2 {
                spawn_stack(game, f64::from(i % 4) - 1.5, f64::from(i / 4) - 1.5, 2);
            }
        })
        .on_join(|game, player| {
            let seat = game.get::<Player>(player).unwrap().id.0;
            game.insert(player, Pose::at(2.0 * f64::from(seat) - 2.0, 0.005, 3.0));
        })
}

/// Each turns three times a second, and keeps near the middle. They have been at it for 2 s.
fn shoving(game: Game) -> Lab {
    let mut lab = Lab::new(game, 3);
    (0..PLAYERS).for_each(|_| _ = lab.join(link(150, 0.05)));
    lab.run_until_playing();
    for seat in 0..PLAYERS {
        let (mut rng, mut walk) = (Rng::new(seat as u64), Vec2::ZERO);
        lab.seat(seat).script(move |frame| {
            if frame.tick().0 % 20 == 7 * seat as u64 {
                let at = frame.get::<Pose>(frame.me().unwrap()).unwrap().position.as_vec3();
                let (sin, cos) = portable::sin_cos(rng.range(0.0..TAU));
                walk = (vec2(cos, sin) - vec2(at.x, at.z) / 2.0).normalize_or_zero() * 4.0;
            }
            walking(walk.x, walk.y)
        });
    }
    lab.run(2.0);
    lab
}

fn predicted(lab: &mut Lab, seat: usize) -> usize {
    let world = lab.seat(seat).client().simulation().unwrap().world();
    world.query::<&Pose>().without::<Remote>().iter().count()
}

/// Of the first player: the bytes of syncs and of relayed writes, and how often its hash was wrong.
fn costs(lab: &mut Lab) -> (u64, u64) {
    let stats = lab.server().stats(PlayerId(0)).unwrap();
    (stats.sync_bytes, stats.mismatches)
}

/// With every input held, nothing is left to guess, though crates are still being shoved.
fn assert_exact_once_inputs_hold(lab: &mut Lab) {
    for seat in 0..PLAYERS {
        lab.seat(seat).script(|_| walking(0.3, -0.2));
    }
    lab.run(1.0);
    assert!(compare_poses(lab, 0, 1.0) > CRATES / 2);
}

#[test]
fn a_shared_heap_is_predicted_whole_for_few_bytes_and_mostly_to_the_bit() {
    let (mut lab, mut errors) = (shoving(heap()), Errors::default());
    let before = costs(&mut lab);
    lab.run_watching(5.0, |lab, who| errors.watch(lab, who, |lab, seat| lab.seat(seat).me()));
    let after = costs(&mut lab);
    assert!(predicted(&mut lab, 0) > CRATES);
    assert!(after.0 - before.0 < 5 * 5000 && after.1 == before.1, "{before:?}, {after:?}");
    assert_eq!(percentile(&errors.metres, 0.5), 0.0);
    assert!(percentile(&errors.metres, 1.0) > 0.01, "they did meet");
    assert_exact_once_inputs_hold(&mut lab);
}

#[test]
fn what_the_server_writes_to_players_is_relayed_and_what_is_private_stays_so() {
    let game = heap().replicate_as::<Purse>(Share::to(Audience::Owner)).on_server(|game| {
        let tick = game.tick().0;
        for player in game.query::<&Player>().entities().into_iter().filter(|_| tick % 10 == 0) {
            game.insert(player, (Number(tick), Purse(tick)));
        }
    });
    let mut lab = shoving(game);
    let (before, other) = (costs(&mut lab).1, lab.seat(1).me());
    lab.run_watching(3.0, |lab, _| {
        let world = lab.seat(0).client().simulation().unwrap().world();
        assert!(world.has::<Number>(other) && !world.has::<Remote>(other));
        assert!(!world.has::<Stick>(other) && !world.has::<Purse>(other));
    });
    assert_eq!(costs(&mut lab).1, before);
}

#[test]
fn a_client_that_has_gone_astray_in_a_heap_says_so_and_is_made_exact_again() {
    let mut lab = shoving(heap());
    lab.run(3.0);
    let (before, thrown) = (costs(&mut lab).1, lab.world().tagged("crate")[5]);
    lab.world().insert(thrown, Velocity::linear(Vec3::Y * 5.0));
    lab.run(1.0);
    assert_eq!(costs(&mut lab).1, before + 1);
    assert_exact_once_inputs_hold(&mut lab);
}

#[test]
fn a_client_whose_frames_are_slow_is_spared_the_whole_heap() {
    let mut lab = shoving(heap());
    lab.seat(0).set_frame_rate(15);
    lab.run(3.0);
    let (mut least, mut others) = (usize::MAX, usize::MAX);
    lab.run_watching(2.0, |lab, _| {
        (least, others) = (least.min(predicted(lab, 0)), others.min(predicted(lab, 1)));
    });
    assert!(least < CRATES && others > CRATES, "{least}, {others}");
}

#[test]
fn writes_are_relayed_with_snapshots_that_are_several_ticks_apart() {
    let mut lab = shoving(heap().server(|server| server.snapshot_rate = Some(20)));
    let before = costs(&mut lab).1;
    lab.run(2.0);
    assert_eq!(costs(&mut lab).1, before);
    assert_exact_once_inputs_hold(&mut lab);
}
