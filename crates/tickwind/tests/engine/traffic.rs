//! Scenes that are measured in bytes and made-up seconds, for tests and for `traffic_bench`.

use crate::yard::{ground, link, void, yard};
use std::collections::BTreeSet;
use tickwind::prelude::*;

/// The kB/s that a client receives while ten falling bodies are spawned in each tick, and live for a second.
///
/// # Panics
/// If it misses one.
pub fn churn(seconds: f64) -> f64 {
    let game = ground(void()).on_server(|game| {
        let (now, mut rng) = (game.tick().0 as u32, game.world_rng("rain"));
        for drop in game.query::<&Look>().entities() {
            if now - drop.generation() >= 60 {
                game.despawn(drop);
            }
        }
        for _ in 0..10 {
            let [x, z] = [(); 2].map(|()| f64::from(rng.range(-40.0..40.0)));
            let body = Body::dynamic(Collider::Box(Vec3::splat(0.2)));
            game.spawn((Pose::at(x, 20.0, z), body, Look::new(0x3c8cf0)));
        }
    });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(100, 0.02));
    lab.run_until_playing();
    lab.run(2.0);
    let (before, mut spawned) = (lab.seat(seat).client().stats().bytes_received, BTreeSet::new());
    lab.run_watching(seconds, |lab, _| spawned.extend(lab.world().query::<&Look>().entities()));
    let received = lab.seat(seat).client().stats().bytes_received - before;
    lab.run(1.0);
    for event in lab.seat(seat).take_events() {
        if let ClientEvent::Spawned(entity) = event {
            spawned.remove(&entity);
        }
    }
    assert!(spawned.is_empty(), "{} were never seen", spawned.len());
    received as f64 / seconds / 1e3
}

/// The seconds until a newcomer plays among this many boxes, of which one in twenty bounces, and until it has all.
///
/// # Panics
/// If it begins to play without those that are near.
pub fn join(boxes: u32) -> [f64; 2] {
    let game = yard().on_start(move |game| {
        let (mut rng, half) = (game.world_rng("boxes"), boxes.isqrt() / 2);
        for k in 0..boxes {
            let [x, z] =
                [k % (2 * half), k / (2 * half)].map(|it| 2.0 * (f64::from(it) - f64::from(half)));
            let body = Body::dynamic(Collider::Box(Vec3::splat(0.4)));
            let (body, height) = match rng.below(20) {
                0 => (
                    body.restitution(1.0).upright().with(|it| it.can_sleep = false),
                    rng.range(1.0..4.0),
                ),
                _ => (body, 0.4),
            };
            game.spawn((
                Pose::at(x + 1.0, height.into(), z + 1.0),
                body,
                Look::new(rng.below(1 << 24)),
            ));
        }
    });
    let mut lab = Lab::new(game, 1);
    lab.run(2.0);
    let (began, seat) = (lab.now(), lab.join(link(150, 0.02)));
    lab.run_until_playing();
    let playing = lab.now() - began;
    let mut all = lab.world().query::<(Entity, &Pose)>();
    let near: Vec<_> =
        all.iter().filter(|it| it.1.position.length() < 20.0).map(|it| it.0).collect();
    drop(all);
    let held = lab.seat(seat).client().received().unwrap();
    assert!(near.len() > 300 && near.iter().all(|&it| held.contains(it)));
    while lab.seat(seat).client().received().unwrap().query::<&Body>().count() <= boxes as usize {
        assert!(lab.now().as_secs() < 60, "the rest never came");
        lab.run(0.1);
    }
    [playing, lab.now() - began].map(|it| it.as_secs_f64())
}

/// A recording of a hundred balls that never stop bouncing about a room.
pub fn bouncing(seconds: f64) -> Vec<u8> {
    let game = ground(void()).on_start(|game| {
        let (mut rng, wall) = (game.world_rng("balls"), |half| Body::fixed(Collider::Box(half)));
        for side in [-10.0, 10.0] {
            game.spawn((Pose::at(side, 0.0, 0.0), wall(vec3(1.0, 50.0, 10.0))));
            game.spawn((Pose::at(0.0, 0.0, side), wall(vec3(10.0, 50.0, 1.0))));
        }
        for k in 0..100 {
            let [x, z] = [k % 10, k / 10].map(|it| 1.6 * (f64::from(it) - 4.5));
            let ball =
                Body::dynamic(Collider::Sphere(0.3)).restitution(1.0).rolling_resistance(0.0);
            let velocity = Velocity::linear(vec3(rng.range(-3.0..3.0), 0.0, rng.range(-3.0..3.0)));
            game.spawn((
                Pose::at(x, rng.range(1.0..5.0).into(), z),
                ball,
                velocity,
                Look::new(0xf0403c),
            ));
        }
    });
    // Friction takes a little from each bounce, so the weary are kicked.
    let game = game.on_server(|game| {
        for (pose, mut velocity) in game.query::<(&Pose, &mut Velocity)>().iter() {
            if pose.position.y < 0.5 && velocity.linear.y.abs() < 2.0 {
                velocity.linear.y = 8.0;
            }
        }
    });
    let mut lab = Lab::new(game, 1);
    lab.record();
    lab.run(seconds);
    let lively =
        lab.world().query::<&Velocity>().iter().filter(|it| it.linear.length() > 0.3).count();
    assert!(lively > 90, "only {lively} still move");
    lab.take_recording()
}
