//! Prediction among other players and with more than can be exact. The `predict` benchmark reports
//! what these scenes measure.

use crate::gauge::{Errors, Jumps, gauged};
use crate::yard::*;
use std::f32::consts::{FRAC_PI_2, TAU};
use tickwind::net::ClientStats;
use tickwind::prelude::*;

/// What one scene came to.
#[derive(Debug, Default)]
pub struct Outcome {
    pub errors: Vec<f64>,
    pub jump: f64,
    /// The most that any client received, and what the first counted at the start and the end.
    pub kb_per_s: f64,
    pub stats: [ClientStats; 2],
}

/// Runs the lab, with `watch` called as by `run_watching`.
fn measure(
    lab: &mut Lab,
    seats: usize,
    seconds: f64,
    watch: impl FnMut(&mut Lab, Option<usize>),
) -> Outcome {
    let stats =
        |lab: &mut Lab| (0..seats).map(|seat| lab.seat(seat).client().stats()).collect::<Vec<_>>();
    let before = stats(lab);
    lab.run_watching(seconds, watch);
    let after = stats(lab);
    let most =
        before.iter().zip(&after).map(|(from, to)| to.bytes_received - from.bytes_received).max();
    let kb_per_s = most.unwrap() as f64 / seconds / 1000.0;
    Outcome { kb_per_s, stats: [before[0].clone(), after[0].clone()], ..Outcome::default() }
}

/// A direction that holds for half a second.
fn whim(frame: &mut Frame, seed: u64) -> Vec2 {
    let seat = u64::from(frame.get::<Player>(frame.me().unwrap()).unwrap().id.0);
    let turn = (frame.tick().0 + seat * 11) / 30;
    let (sin, cos) = portable::sin_cos(Rng::new(seed << 32 | seat << 24 | turn).range(0.0..TAU));
    vec2(cos, sin)
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Wheel {
    van: Entity,
    steers: bool,
}

fn spawn_van(game: &mut Authority, boxes: u32) {
    let slab = |half: Vec3, x, y, z| (Collider::Box(half), Pose::at(x, y, z));
    let sides = [-1.0, 1.0].map(|side| slab(vec3(0.05, 0.7, 2.1), side, 0.85, 0.0));
    let ends = [-2.05, 2.05].map(|end| slab(vec3(0.95, 0.7, 0.05), 0.0, 0.85, end));
    let parts = [&[slab(vec3(1.05, 0.15, 2.1), 0.0, 0.0, 0.0)][..], &sides, &ends].concat();
    let body = Body::dynamic(Collider::Custom)
        .mass(1400.0)
        .with(|it| it.centre_of_mass = Some(Vec3::ZERO));
    let van =
        game.spawn((Tag::new("van"), body, Geometry::compound(parts), Pose::at(0.0, 0.7, 0.0)));
    for (x, z) in [(-1.25, -1.5), (1.25, -1.5), (-1.25, 1.5), (1.25, 1.5)] {
        let (hub, on_side) = (vec3(x, -0.3, z), Quat::from_rotation_z(FRAC_PI_2));
        let tyre = Body::dynamic(Collider::Cylinder(0.4, 0.12)).mass(37.0).friction(1.2);
        let wheel =
            game.spawn((tyre, Pose::from((hub + Vec3::Y * 0.7).as_dvec3()).turned(on_side)));
        let joint =
            Joint::fixed(van, hub, wheel, Vec3::ZERO).turned(Quat::IDENTITY, on_side.inverse());
        let joint = joint.hinge(Axis::FREE).slider(Axis::limited(-0.2, 0.2).sprung(0.0, 60e3, 5e3));
        game.insert(wheel, (joint, Wheel { van, steers: z < 0.0 }));
    }
    for i in 0..boxes {
        let [x, z, y] = [i % 5, i / 5 % 10, i / 50].map(f64::from);
        let pose = Pose::at(0.34 * (x - 2.0), 0.98 + 0.25 * y, 0.36 * (z - 4.5));
        game.spawn((
            Tag::new("box"),
            Body::dynamic(Collider::Box(Vec3::splat(0.12))).mass(3.0),
            pose,
        ));
    }
}

/// One player, seated by `Parent`, weaves about in a van with loose boxes in it.
pub fn van(boxes: u32, hides_one: bool, seconds: f64) -> Outcome {
    let game = ground(void())
        .replicate::<Wheel>()
        .on_start(move |game| spawn_van(game, boxes))
        .on_start(move |game| {
            game.tagged("box")
                .iter()
                .skip(27)
                .take(hides_one.into())
                .for_each(|&it| game.insert(it, Zone(1)));
        })
        .on_join(|game, player| {
            let van = game.tagged("van")[0];
            game.insert(player, (Parent(van), Zone(0)));
        })
        .predict(|game| {
            for (stick, seat) in game.query::<(&Stick, &Parent)>().iter() {
                for (wheel, mut joint) in
                    game.query::<(&Wheel, &mut Joint)>().iter().filter(|it| it.0.van == seat.0)
                {
                    let steering = if wheel.steers { 0.25 * stick.walk.x } else { 0.0 };
                    joint.angular[0] = Axis::FREE.driven(-30.0 * stick.walk.y, 500.0);
                    joint.angular[1] = Axis::limited(steering, steering);
                }
            }
        });
    let mut lab = Lab::new(game, 1);
    lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.run(2.0);
    lab.seat(0).script(|frame| {
        let (sin, cos) = portable::sin_cos(frame.tick().0 as f32 / 70.0);
        walking(sin, 0.7 + 0.3 * cos * whim(frame, 0).x)
    });
    let (van, mut errors, mut fastest) = (lab.world().tagged("van")[0], Errors::default(), 0.0);
    let outcome = measure(&mut lab, 1, seconds, |lab, who| {
        errors.watch(lab, who, |_, _| van);
        fastest = portable::max(fastest, lab.world().get::<Velocity>(van).unwrap().linear.length());
    });
    let aboard = lab
        .world()
        .tagged("box")
        .into_iter()
        .filter(|&it| position(lab.world(), it).y > 0.6)
        .count();
    assert!(fastest > 6.0 && aboard as u32 >= boxes * 9 / 10, "{aboard} boxes at {fastest} m/s");
    Outcome { errors: errors.metres, ..outcome }
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct Gaze {
    walk: Vec2,
    yaw: f32,
}

/// A player walks `apart` metres from another, if there is one, who holds a crate and turns all the time.
/// `watch` is called as by `run_watching`.
pub fn friend(apart: Option<f64>, seconds: f64, mut watch: impl FnMut(Option<usize>)) -> Outcome {
    const HAND: Vec3 = vec3(0.0, 1.2, -0.9);
    let game = ground(Game::new("friends"))
        .input(|_| Gaze::default())
        .on_join(move |game, player| {
            let seat = game.get::<Player>(player).unwrap().id.0;
            let feet = Pose::at(f64::from(seat) * apart.unwrap_or(0.0), 0.005, 0.0);
            game.insert(player, (feet, Character::default(), Look::new(0xff0000)));
            if seat == 1 {
                let load = Body::dynamic(Collider::Box(Vec3::splat(0.3))).mass(15.0);
                let load = game.spawn((load, Pose::from(feet.to_world(HAND)), Look::new(0x00ff00)));
                game.insert(load, Joint::fixed(player, HAND, load, Vec3::ZERO));
            }
        })
        .predict(|game| {
            for (gaze, mut pose, mut walker) in
                game.query::<(&Gaze, &mut Pose, &mut Walker)>().iter()
            {
                (pose.rotation, walker.walk) = (Quat::from_rotation_y(gaze.yaw), gaze.walk);
            }
        });
    let mut lab = Lab::new(game, 1);
    for _ in 0..=usize::from(apart.is_some()) {
        lab.join(link(150, 0.02));
        lab.run_until_playing();
    }
    for seat in 0..=usize::from(apart.is_some()) {
        lab.seat(seat).script(move |frame| {
            let (time, me) = (frame.tick().0 as f32 / 60.0, frame.me().unwrap());
            let at = frame.get::<Pose>(me).unwrap().position;
            let line = dvec3(seat as f64 * apart.unwrap_or(0.0), 0.0, -3.0 * f64::from(time));
            let yaw =
                seat as f32 * (1.2 * portable::sin(1.7 * time) + 0.3 * portable::sin(5.3 * time));
            Gaze {
                yaw,
                walk: vec2((line - at).x as f32, -3.0 + portable::max((line - at).z as f32, -2.0)),
            }
        });
    }
    lab.run(3.0);
    let mut errors = Errors::default();
    let outcome = measure(&mut lab, 1, seconds, |lab, who| {
        watch(who);
        if who != Some(1) {
            errors.watch(lab, who, |lab, seat| lab.seat(seat).me());
        }
        watch(None);
    });
    Outcome { errors: errors.metres, ..outcome }
}

/// Players shove their way about in a heap of crates, two deep, at 5% loss.
pub fn heap(players: usize, crates: u32, seed: u64, seconds: f64) -> Outcome {
    let side = (f64::from(crates) / 2.0).sqrt().ceil() as u32;
    let radius = 0.5 * side as f32;
    let game = yard()
        .on_start(move |game| {
            for i in 0..crates.div_ceil(2) {
                let [x, z] =
                    [i % side, i / side].map(|at| f64::from(at) - f64::from(side - 1) / 2.0);
                spawn_stack(game, x, z, (crates - 2 * i).min(2));
            }
        })
        .on_join(move |game, player| {
            let seat = f32::from(game.get::<Player>(player).unwrap().id.0);
            let (sin, cos) = portable::sin_cos(seat * TAU / players as f32);
            game.insert(
                player,
                Pose::from(
                    (vec3(cos, 0.0, sin) * (1.5 * radius + 1.0)).as_dvec3() + DVec3::Y * 0.005,
                ),
            );
        });
    let mut lab = Lab::new(gauged(game), seed);
    (0..players).for_each(|_| _ = lab.join(link(150, 0.05)));
    lab.run_until_playing();
    lab.run(1.0);
    for seat in 0..players {
        let mut held = (Vec2::ZERO, Vec2::ZERO);
        lab.seat(seat).script(move |frame| {
            let (whim, at) =
                (whim(frame, seed), frame.get::<Pose>(frame.me().unwrap()).unwrap().position);
            if whim != held.0 {
                held = (
                    whim,
                    (whim - vec2(at.x as f32, at.z as f32) / radius).normalize_or_zero() * 4.0,
                );
            }
            walking(held.1.x, held.1.y)
        });
    }
    let things = lab.world().query::<Entity>().with::<Look>().entities();
    let (mut errors, mut jumps) = (Errors::default(), Jumps::new(things, 60));
    let outcome = measure(&mut lab, players, seconds, |lab, who| {
        errors.watch(lab, who, |lab, seat| lab.seat(seat).me());
        jumps.watch(lab, who);
    });
    Outcome { errors: errors.metres, jump: jumps.metres, ..outcome }
}
