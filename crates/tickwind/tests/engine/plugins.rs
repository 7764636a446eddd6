//! What a feature can do from outside the engine's crates.

#[path = "../../examples/gravity_well.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod gravity_well;

use crate::yard::*;
use gravity_well::{Controls, Well};
use std::sync::{Arc, Mutex};
use tickwind::prelude::*;
use tickwind::sim::files::Replay;
use tickwind::sim::{Remote, Simulation};

fn well(world: &Observer) -> Vec3 {
    world.plugin_state::<Plain<Well>>().place
}

#[test]
fn a_plugins_state_is_rewound_hashed_and_saved() {
    let mut simulation = simulation_of(gravity_well::game());
    simulation.set_history(30);
    let step = |simulation: &mut Simulation| (simulation.step(&[]).unwrap(), simulation.hash()).1;
    (0..50).for_each(|_| _ = step(&mut simulation));
    let (tick, place, file) =
        (simulation.tick(), well(simulation.observer()), simulation.save().unwrap());
    let hashes: Vec<_> = (0..30).map(|_| step(&mut simulation)).collect();
    assert!(well(simulation.observer()).distance(place) > 0.5);

    simulation.rewind_to(tick).unwrap();
    let loaded = Simulation::load(simulation.rules().clone(), &file).unwrap();
    for mut again in [simulation, loaded] {
        assert_eq!(well(again.observer()), place);
        again.set_sync_test(true);
        assert_eq!((0..30).map(|_| step(&mut again)).collect::<Vec<_>>(), hashes);
    }

    let bare = || Game::new("gravity well");
    let refusal = Simulation::load(bare().into_rules(), &file).err().unwrap().to_string();
    assert!(refusal.contains("Well"), "{refusal}");
    assert!(Simulation::load(bare().drop_saved("Well").into_rules(), &file).is_ok());
}

#[test]
fn a_plugins_state_is_predicted_with_no_correction_and_its_replay_verifies() {
    let mut lab = Lab::new(gravity_well::game(), 1);
    lab.record();
    lab.run(3.0);
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.seat(seat).script(|frame| {
        let way = well(frame) - frame.get::<Pose>(frame.me().unwrap()).unwrap().position.as_vec3();
        Controls { walk: vec2(way.x, way.z).clamp_length_max(1.0) }
    });
    lab.run(1.0);
    assert_eq!(compare_every_tick(&mut lab, seat, 20.0), 5);

    let simulation = lab.server().last_tick().0;
    let (rules, hash) = (simulation.rules().clone(), simulation.hash());
    assert_eq!(Replay::open(lab.take_recording()).unwrap().verify(&rules).unwrap(), hash);
}

#[test]
fn a_client_whose_plugin_state_differs_is_sent_the_servers() {
    let game = void().add_state::<Plain<Well>>().on_message(|game, _, Note(_)| {
        game.plugin_state_mut::<Plain<Well>>().place = Vec3::ONE;
    });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(100, 0.0));
    lab.run(3.0);
    lab.seat(seat).frame(|frame| frame.send(Note(0)));
    lab.run(1.0);
    assert_eq!(lab.seat(seat).frame(|frame| well(frame)), Vec3::ONE);
}

#[test]
fn the_phases_lie_round_the_characters_and_the_bodies() {
    use Phase::{AfterBodies, BeforeBodies, BeforeCharacters, Early, Late, Update};
    let seen = Arc::new(Mutex::new(Vec::new()));
    let mut game = yard().on_start(|game| {
        game.spawn((Tag::new("walker"), Character::default(), Pose::at(0.0, 9.0, 0.0)));
    });
    for phase in [Late, AfterBodies, BeforeBodies, BeforeCharacters, Update, Early] {
        let seen = seen.clone();
        game = game.on_server_in(phase, move |game| {
            let walker = game.tagged("walker")[0];
            let has_chosen = game.get::<Walker>(walker).unwrap().velocity.y < 0.0;
            let has_moved = game.get::<Pose>(walker).unwrap().position.y < 9.0;
            seen.lock().unwrap().push((phase, has_chosen, has_moved));
        });
    }
    simulation_of(game).step(&[]).unwrap();
    let before = [Early, Update, BeforeCharacters].map(|phase| (phase, false, false));
    let after = [(BeforeBodies, true, false), (AfterBodies, true, true), (Late, true, true)];
    assert_eq!(*seen.lock().unwrap(), [before, after].concat());
}

#[test]
fn what_a_plugin_says_belongs_with_a_player_is_predicted_at_any_distance() {
    let game = void()
        .on_start(|game| {
            for name in ["kite", "cloud"] {
                game.spawn((Tag::new(name), Pose::at(0.0, 90.0, 0.0)));
            }
        })
        .rules(|rules| {
            rules.predict_together(|world, entity, found| {
                found.extend(
                    world.tagged("kite").into_iter().filter(|_| world.has::<Player>(entity)),
                );
            });
        });
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(50, 0.0));
    lab.run(2.0);
    let is_predicted =
        |name| lab.seat(seat).frame(|frame| !frame.has::<Remote>(frame.tagged(name)[0]));
    assert_eq!(["kite", "cloud"].map(is_predicted), [true, false]);
}
