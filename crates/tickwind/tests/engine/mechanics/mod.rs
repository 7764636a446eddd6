//! The mechanics: each against what physics says of it, and each example over a bad link.

mod breaking;
mod carrying;
mod ragdolls;
mod soft;
mod vehicles;
mod water;

use crate::showcase::playground::{Controls, wooden};
use crate::showcase::{bend, carry, drive, sail, smash, tumble};
use crate::yard::{compare_every_tick, faults, ground, link, simulation_of, void};
use tickwind::mechanics::{self as plugins, *};
use tickwind::prelude::*;
use tickwind::sim::files::Replay;
use tickwind::sim::{Outgoing, Simulation};

/// A floor, a plugin, and what `build` spawns. It gives what `build` does too.
fn scene<T: Send + Clone + 'static>(
    plugin: impl FnOnce(Game) -> Game,
    build: impl Fn(&mut Authority) -> T + Send + Sync + 'static,
) -> (Simulation, T) {
    let (tell, told) = std::sync::mpsc::channel();
    let game = ground(void()).with(plugin).on_start(move |game| tell.send(build(game)).unwrap());
    (simulation_of(game), told.recv().unwrap())
}

fn run(simulation: &mut Simulation, seconds: f32) {
    for _ in 0..(seconds * 60.0).round() as u32 {
        simulation.step(&[]).unwrap();
        for outgoing in simulation.drain_outgoing() {
            assert!(!matches!(outgoing, Outgoing::Fault(_)), "{outgoing:?}");
        }
    }
}

fn edit<T: Component>(simulation: &mut Simulation, entity: Entity, change: impl FnOnce(&mut T)) {
    change(&mut simulation.world_mut().get_mut::<T>(entity).unwrap());
}

fn pose(simulation: &Simulation, entity: Entity) -> Pose {
    simulation.observer().scene().pose(entity).unwrap()
}

fn place(simulation: &Simulation, entity: Entity) -> Vec3 {
    pose(simulation, entity).position.as_vec3()
}

fn speed(simulation: &Simulation, entity: Entity) -> f32 {
    simulation.observer().body(entity).unwrap().velocity().length()
}

fn is_asleep(simulation: &Simulation, entity: Entity) -> bool {
    simulation.observer().body(entity).unwrap().is_asleep()
}

#[track_caller]
fn assert_near(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "{found} is not within {within} of {wanted}");
}

/// One player uses an example for a minute at 150 ms and 2% loss. `script` is given the seconds since they began,
/// and `has_used` must hold at some time.
fn play(game: fn() -> Game, script: fn(&Frame, f32) -> Controls, has_used: fn(&Observer) -> bool) {
    let mut lab = Lab::new(game(), 3);
    lab.record();
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.run(1.0);
    let (began, was_used) =
        (lab.seat(seat).frame(|it| it.tick()), std::rc::Rc::new(std::cell::Cell::new(false)));
    let witness = was_used.clone();
    lab.seat(seat).script(move |frame| {
        witness.set(witness.get() || has_used(frame));
        script(frame, frame.tick().since(began) as f32 / 60.0)
    });
    compare_every_tick(&mut lab, seat, 60.0);
    assert!(was_used.get());
    assert_eq!(faults(&mut lab), [""; 0]);
    Replay::open(lab.take_recording()).unwrap().verify(&game().into_rules()).unwrap();
}

/// Whether this is the tick in which a beat of `period` seconds falls.
fn beat(seconds: f32, period: f32) -> bool {
    (seconds * 60.0).round() as u32 % (period * 60.0) as u32 == 10
}

/// From the player to the one of the entities with a `T` whose turn it is, along the ground.
fn towards<T: Component>(frame: &Frame, turn: f32, is_wanted: impl Fn(&T) -> bool) -> Vec3 {
    let mut all = frame.query::<(&T, &Pose)>();
    let places: Vec<_> = all.iter().filter(|it| is_wanted(it.0)).map(|it| it.1.position).collect();
    let own = frame.world().scene().pose(frame.me().unwrap()).unwrap().position;
    places.get(turn as usize % places.len().max(1)).map_or(Vec3::ZERO, |it| (it - own).as_vec3())
}

fn level(way: Vec3) -> Vec2 {
    vec2(way.x, way.z)
}

fn any<T: Component>(world: &Observer) -> bool {
    world.query::<&T>().count() > 0
}

#[test]
fn every_scene_gives_its_bits_again_after_each_tick_is_undone_and_after_a_save() {
    for scene in &catalogue::SCENES {
        let mut simulation = scene.start();
        simulation.set_sync_test(true);
        for _ in 0..4 {
            run(&mut simulation, catalogue::TICKS as f32 / 240.0);
            simulation =
                Simulation::load(scene.rules().into(), &simulation.save().unwrap()).unwrap();
        }
        assert_eq!(simulation.hash(), scene.run(), "{}", scene.name);
    }
}

#[test]
fn a_component_whose_plugin_is_missing_is_reported() {
    let mut lab = Lab::new(void().on_start(|game| _ = game.spawn(Vehicle::default())), 1);
    lab.run(2.0);
    assert_eq!(
        faults(&mut lab),
        ["a `Vehicle` does nothing until the game has `.with(mechanics::vehicles)`"]
    );
}
