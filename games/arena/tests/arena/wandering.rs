//! Bots, left to themselves in a level of triangles.

use std::collections::BTreeMap;
use tickwind::assets::{Folder, Model, Transform};
use tickwind::prelude::*;
use tickwind::sim::{Assets, Simulation, Teleports};
use tickwind::view::primitives::cuboid;

/// A bot that stays within this many metres of one spot for this many seconds is stuck.
const STUCK: (f64, f64) = (3.0, 30.0);

/// A walled yard with thin walls at odd angles, a pit, and a deck that has a ramp and stairs.
fn fort() -> Model {
    let (mut level, mut rng) = (Model::default(), Rng::new(3));
    let mut add = |centre: Vec3, half: Vec3, rotation: Quat| {
        level.graft("", &cuboid(half).into(), Transform { rotation, ..Transform::at(centre) });
    };
    add(vec3(0.0, -0.5, -2.0), vec3(20.0, 0.5, 18.0), Quat::IDENTITY);
    add(vec3(0.0, -2.5, 18.0), vec3(20.0, 0.5, 2.0), Quat::IDENTITY);
    add(vec3(0.0, -1.5, 15.9), vec3(20.0, 0.5, 0.1), Quat::IDENTITY);
    for side in 0..4 {
        let turn = Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2);
        add(turn * vec3(0.0, 6.0, 20.0), vec3(20.0, 9.0, 0.05), turn);
    }
    add(vec3(0.0, 2.9, -15.0), vec3(20.0, 0.1, 5.0), Quat::IDENTITY);
    add(vec3(-15.0, 1.45, -7.45), vec3(1.5, 0.05, 3.0), Quat::from_rotation_x(0.52));
    for step in 0..12 {
        add(
            vec3(15.0, 2.625 - 0.25 * step as f32, -9.8 + 0.4 * step as f32),
            vec3(1.5, 0.125, 0.2),
            Quat::IDENTITY,
        );
    }
    for _ in 0..14 {
        let centre = vec3(rng.range(-11.0..11.0), 1.4, rng.range(-16.0..13.0));
        add(
            centre,
            vec3(rng.range(1.0..4.0), 1.4, 0.03),
            Quat::from_rotation_y(rng.range(0.0..3.0)),
        );
    }
    level
}

fn wander(mut lab: Lab, bots: usize, seconds: f64) {
    lab.add_bots(bots);
    lab.run(0.1);
    // Each bot's last place and count of teleports, and where and when it was last seen to get away.
    let mut trails = BTreeMap::new();
    let (mut longest, mut walked, mut falls) = (0.0, 0.0, 0);
    lab.run_watching(seconds, |lab, _| {
        let now = lab.now().as_secs_f64();
        let world = lab.server().simulation().observer();
        let is_level = |it| {
            world.get::<Body>(it).is_some_and(|body| matches!(body.collider, Collider::Model(_)))
        };
        for (bot, pose, character) in world.query::<(Entity, &Pose, &Character)>().iter() {
            let (at, jumps) = (pose.position, world.get::<Teleports>(bot).map(|count| *count));
            let (last, last_jumps, spot, since) = trails.entry(bot).or_insert((at, jumps, at, now));
            if std::mem::replace(last_jumps, jumps) != jumps {
                (*last, falls) = (at, falls + 1);
            }
            for height in [character.radius, character.height - character.radius] {
                let (from, way) = (*last + DVec3::Y * f64::from(height), (at - *last).as_vec3());
                let crossed = world.scene().raycast(
                    Ray::new(from, way),
                    way.length(),
                    &Filter::default().such_that(&is_level),
                );
                assert_eq!(crossed, None, "{bot} passes through the level, from {last} to {at}");
            }
            walked += std::mem::replace(last, at).distance(at);
            if at.distance(*spot) > STUCK.0 {
                (*spot, *since) = (at, now);
            }
            longest = portable::max(longest, now - *since);
            assert!(longest < STUCK.1, "{bot} is stuck at {at}, at {now} s");
        }
    });
    let speed = walked / seconds / bots as f64;
    println!("mean speed {speed:.1} m/s, longest stay {longest:.1} s, {falls} falls off the level");
    assert!(trails.len() == bots && speed > 2.0);
}

#[test]
fn bots_wander_a_level_and_none_passes_through_it_or_stays_stuck() {
    wander(Lab::new(arena::game().prefab("level", Prefab::built(fort())), 1), 16, 90.0);
}

#[test]
#[ignore = "it needs WANDER_LEVEL to name a level's file"]
fn fifty_bots_do_the_same_for_ten_minutes_in_a_level_from_a_file() {
    let path = std::path::PathBuf::from(std::env::var_os("WANDER_LEVEL").expect("it is not set"));
    let (mut assets, name) = (Assets::default(), path.file_name().unwrap().to_str().unwrap());
    assets.set_model("level", &Folder::new(path.parent().unwrap()), name).unwrap();
    wander(Lab::with(arena::game(), |rules| Simulation::start(rules, assets, 1)), 50, 600.0);
}
