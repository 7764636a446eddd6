use super::files::*;
use crate::yard::{Number, faults, link, position, void};
use serde_json::{Value, json};
use tickwind::prelude::*;
use tickwind::sim::Simulation;
use tickwind::sim::files::Replay;

fn count<T: Component>(lab: &mut Lab) -> usize {
    lab.world().query::<&T>().entities().len()
}

#[test]
fn a_part_is_spawned_many_times_with_its_own_joints_and_a_level_goes_with_its_entity() {
    let hinged = json!({"Joint": "Hinge", "Joint.axis": "X"});
    let files = level(json!([
        floor(),
        {"name": "Cart", "mesh": 0, "translation": [90, 0, 0], "children": [2], "extras": {"Prefab": 1, "Body": "Dynamic"}},
        {"name": "Wheel", "mesh": 0, "translation": [1.1, 0, 0], "extras": hinged},
    ]));
    let game = || {
        with_level(void()).on_server(|game| match game.tick().0 {
            60 => (0..3).for_each(|at| {
                _ = game.spawn_part("level", "Cart", Pose::at(0.0, 0.5, 3.0 * f64::from(at)))
            }),
            180 => game.query::<&Spawned>().iter().for_each(|level| game.despawn(level.0)),
            _ => {}
        })
    };
    let mut lab = lab(game(), &files);
    lab.record();
    let seat = lab.join(link(50, 0.0));
    lab.run(0.9);
    assert_eq!((count::<Body>(&mut lab), count::<Joint>(&mut lab)), (1, 0));
    lab.run(2.0);
    assert_eq!((count::<Joint>(&mut lab), lab.seat(seat).picture().count()), (3, 7));
    let world = &*lab.world();
    for joint in world.query::<&Joint>().iter() {
        let [cart, wheel] = joint.entities.map(|it| position(world, it));
        let apart = wheel - cart;
        assert!(apart.distance(dvec3(1.1, 0.0, 0.0)) < 0.01, "{apart}");
    }
    lab.run(0.5);
    assert_eq!((count::<Body>(&mut lab), lab.seat(seat).picture().count()), (6, 6));
    assert_eq!(faults(&mut lab), [""; 0]);
    Replay::open(lab.take_recording()).unwrap().verify(&game().into_rules()).unwrap();
}

#[test]
fn players_start_on_the_spawn_points_in_turn() {
    let point = |x| json!({"translation": [x, 0, 0], "extras": {"SpawnPoint": 1}});
    let mut lab = lab(with_level(void()), &level(json!([point(3), point(8)])));
    let seats = [(); 3].map(|()| lab.join(link(20, 0.0)));
    lab.run_until_playing();
    let mut places = seats.map(|seat| {
        let me = lab.seat(seat).me();
        position(lab.world(), me).x
    });
    places.sort_by(f64::total_cmp);
    assert_eq!(places, [3.0, 3.0, 8.0]);
}

#[test]
fn a_new_export_changes_what_the_designer_changed_and_leaves_what_play_did() {
    let prop = |name: &str, at: [i32; 3], number: u64| json!({"name": name, "mesh": 0, "translation": at, "extras": {"Body": "Dynamic", "Number.0": number}});
    let state = |world: &tickwind::ecs::World| {
        let mut props = world.query::<(&Number, &Pose)>();
        let mut all: Vec<_> = props
            .iter()
            .map(|(it, pose)| (it.0, pose.position.round().as_ivec3().to_array()))
            .collect();
        all.sort_unstable();
        all
    };
    let export = |props: Vec<Value>| level([vec![floor()], props].concat().into());
    let game = || {
        with_level(void()).on_server(|game| {
            let level = game.query::<&Spawned>().iter().next().unwrap().0;
            if game.tick().0 == 5 {
                let [pushed, taken] =
                    ["Pushed", "Taken"].map(|name| game.level_node(level, name).unwrap());
                game.teleport(pushed, Pose::at(-5.0, 0.5, 0.0));
                game.despawn(taken);
            }
        })
    };
    let first = vec![
        prop("Pushed", [0, 1, 0], 1),
        prop("Taken", [2, 1, 0], 2),
        prop("Moved", [4, 1, 0], 3),
        prop("Cut", [6, 1, 0], 4),
    ];
    let mut lab = lab(game(), &export(first));
    lab.run(1.0);
    let save = lab.server().simulation().save().unwrap();

    let second = vec![
        prop("Added", [8, 0, 0], 5),
        prop("Pushed", [0, 1, 0], 6),
        prop("Taken", [2, 1, 0], 2),
        prop("Moved", [4, 9, 0], 3),
    ];
    let rules = game().into_rules();
    let mut later =
        Simulation::reload(rules.clone(), &save, assets(&rules, &export(second))).unwrap();
    later.step(&[]).unwrap();
    assert_eq!(state(later.world()), [(3, [4, 9, 0]), (5, [8, 0, 0]), (6, [-5, 0, 0])]);

    // As when the file is read while it is half written.
    let cut = [("level.gltf".into(), b"{\"asset\":".to_vec())].into();
    let mut later = Simulation::reload(rules.clone(), &save, assets(&rules, &cut)).unwrap();
    later.step(&[]).unwrap();
    assert_eq!(state(later.world()).len(), 3);
}
