//! The small game that these tests play.

use std::collections::BTreeMap;
use std::time::Duration;
use tickwind::ecs::World;
use tickwind::ecs::wire::digest;
use tickwind::net::ServerEvent;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Remote, Simulation};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Stick {
    pub walk: Vec2,
    pub button: bool,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Number(pub u64);

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Note(pub u32);

pub fn link(millis: u64, loss: f32) -> Conditions {
    Conditions::new(Duration::from_millis(millis), loss)
}

pub fn walking(x: f32, z: f32) -> Stick {
    Stick { walk: vec2(x, z), button: false }
}

/// Players stand this far apart along X, out of each other's reach.
pub const SPACING: f64 = 100.0;

/// Players with a pose and an input, and nothing else.
pub fn void() -> Game {
    Game::new("yard")
        .replicate::<Number>()
        .on_join(|game, player| game.insert(player, Pose::IDENTITY))
        .input(|frame| Stick {
            walk: vec2(frame.devices().axis(Key::A, Key::D), 0.0),
            button: frame.devices().pressed(Key::Space),
        })
}

/// Adds a wide floor.
pub fn ground(game: Game) -> Game {
    let floor = Body::fixed(Collider::Box(vec3(1000.0, 1.0, 1000.0)));
    game.on_start(move |game| _ = game.spawn((Pose::at(0.0, -1.0, 0.0), floor)))
}

/// Characters on that floor.
pub fn yard() -> Game {
    ground(void())
        .on_join(|game, player| {
            let seat = game.get::<Player>(player).unwrap().id.0;
            game.insert(
                player,
                (
                    Character::default(),
                    Pose::at(f64::from(seat) * SPACING, 0.02, 0.0),
                    Look::new(0xff0000),
                ),
            );
        })
        .predict(|game| {
            for (stick, mut walker) in game.query::<(&Stick, &mut Walker)>().iter() {
                walker.walk = stick.walk.clamp_length_max(8.0);
                if stick.button {
                    walker.jump(4.0);
                }
            }
        })
}

pub fn spawn_stack(game: &mut Authority, x: f64, z: f64, count: u32) {
    for level in 0..count {
        let body = Body::dynamic(Collider::Box(Vec3::splat(0.4))).density(15.0);
        game.spawn((
            Pose::at(x, 0.4 + 0.8 * f64::from(level), z),
            body,
            Tag::new("crate"),
            Look::new(0x00ff00),
        ));
    }
}

/// A new direction and perhaps a jump in every tick, so that no lost input could go unnoticed.
pub fn restless(frame: &mut Frame) -> Stick {
    let mut rng = frame.rng(frame.me().unwrap(), "restless");
    Stick { walk: vec2(rng.range(-6.0..6.0), rng.range(-6.0..6.0)), button: rng.chance(0.02) }
}

/// Every bit of each entity's `T`.
pub fn bits_of<T: Component>(world: &World) -> Vec<(Entity, u64)> {
    world.query::<(Entity, &T)>().iter().map(|(entity, value)| (entity, digest(value))).collect()
}

pub fn position(world: &World, entity: Entity) -> DVec3 {
    world.get::<Pose>(entity).unwrap().position
}

/// Both what the client has received and what it simulates.
pub fn assert_client_has_the_servers<T: Component>(lab: &mut Lab, seat: usize) {
    let (server, client) = (bits_of::<T>(lab.world()), lab.seat(seat).client());
    assert!(
        bits_of::<T>(client.received().unwrap()) == server,
        "seat {seat} received another {}",
        T::NAME
    );
    assert!(
        bits_of::<T>(client.simulation().unwrap().world()) == server,
        "seat {seat} simulates another {}",
        T::NAME
    );
}

/// The notes that have reached a seat since its events were last taken.
pub fn notes(lab: &mut Lab, seat: usize) -> Vec<u32> {
    let open = |event| {
        if let ClientEvent::Message(message) = event { message.open::<Note>() } else { None }
    };
    lab.seat(seat).take_events().into_iter().filter_map(open).map(|note| note.0).collect()
}

/// As [`compare_poses`], for a seat that has never been corrected.
pub fn compare_every_tick(lab: &mut Lab, seat: usize, seconds: f64) -> usize {
    let most = compare_poses(lab, seat, seconds);
    let stats = lab.seat(seat).client().stats();
    assert_eq!(stats.corrections, 0, "{:?}", stats.last_correction);
    most
}

/// Runs the lab, and checks that each pose that `seat` predicts is the server's at the same tick.
/// Returns the most entities that it predicted at once.
pub fn compare_poses(lab: &mut Lab, seat: usize, seconds: f64) -> usize {
    let (mut predicted, mut most, mut checked) = (BTreeMap::new(), 0, 0);
    lab.run_watching(seconds, |lab, who| {
        if who == Some(seat) {
            let world = lab.seat(seat).client().simulation().unwrap().world();
            let poses =
                bits_of::<Pose>(world).into_iter().filter(|pose| !world.has::<Remote>(pose.0));
            predicted.entry(world.tick()).or_insert_with(|| poses.collect::<Vec<_>>());
        } else if let Some(poses) = predicted.remove(&lab.world().tick()) {
            let world = lab.world();
            for &(entity, bits) in &poses {
                let actual =
                    world.get::<Pose>(entity).map(|pose| tickwind::ecs::wire::digest(&*pose));
                assert_eq!(actual, Some(bits), "entity {entity} at tick {}", world.tick());
            }
            (most, checked) = (most.max(poses.len()), checked + 1);
        }
    });
    assert!(f64::from(checked) > seconds * 50.0, "only {checked} ticks were compared");
    most
}

/// Walks at each crate in turn.
pub fn bully(frame: &mut Frame) -> Stick {
    let crates = frame.tagged("crate");
    let Some(&target) = crates.get((frame.tick().0 / 150) as usize % crates.len().max(1)) else {
        return Stick::default();
    };
    let towards = (frame.get::<Pose>(target).unwrap().position
        - frame.get::<Pose>(frame.me().unwrap()).unwrap().position)
        .as_vec3();
    Stick { walk: vec2(towards.x, towards.z).normalize_or_zero() * 4.0, button: false }
}

pub fn simulation_of(game: Game) -> Simulation {
    Simulation::start(game.into_rules(), Assets::default(), 1)
}

/// The faults that the server has reported since its events were last taken.
pub fn faults(lab: &mut Lab) -> Vec<String> {
    let text = |event| if let ServerEvent::Error(text) = event { Some(text) } else { None };
    lab.take_events().into_iter().filter_map(text).collect()
}
