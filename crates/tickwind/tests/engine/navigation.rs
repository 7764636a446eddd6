//! Navigation meshes of a running game, and characters that find their own way.

use crate::yard::{faults, ground, position, void};
use std::sync::{Arc, Mutex};
use tickwind::nav::{Agent, AtLink, Crossing, NavMesh, Progress};
use tickwind::prelude::*;
use tickwind::sim::files::Replay;

fn block(game: &mut Authority, at: DVec3, half: Vec3) -> Entity {
    game.spawn((Pose::from(at), Body::fixed(Collider::Box(half))))
}

fn court() -> Game {
    void().on_start(|game| _ = block(game, dvec3(0.0, -1.0, 0.0), vec3(12.0, 1.0, 12.0)))
}

fn walker(game: &mut Authority, from: Vec3, agent: NavAgent) {
    game.spawn((Pose::from(from.as_dvec3()), Character::default(), agent));
}

fn progress(lab: &mut Lab) -> Vec<Progress> {
    lab.world().query::<&NavAgent>().iter().map(NavAgent::progress).collect()
}

/// Each mesh that a game has had, with the tick at which it came.
type Meshes = Arc<Mutex<Vec<(u64, Arc<NavMesh>)>>>;

/// A level 500 m wide in which a wall is moved at tick 10, from across the path to beside it.
fn town(meshes: Meshes) -> Game {
    let build = |game: &mut Authority| {
        block(game, dvec3(0.0, -1.0, 0.0), vec3(250.0, 1.0, 250.0));
        let wall = block(game, dvec3(0.0, 1.0, 0.0), vec3(0.2, 1.0, 4.0));
        game.insert(wall, Tag::new("wall"));
        game.nav_mesh(&Agent::new(0.4, 1.8)).unwrap();
    };
    void().on_start(build).on_server(move |game| {
        let wall = game.tagged("wall")[0];
        if game.tick().0 == 10 {
            game.teleport(wall, Pose::at(0.0, 1.0, 9.0));
        }
        let (mesh, mut meshes) =
            (game.nav_mesh(&Agent::new(0.4, 1.8)).unwrap(), meshes.lock().unwrap());
        // The path is state, so that a replay must get the same mesh at the same tick.
        let length = mesh.path(Vec3::NEG_X * 3.0, Vec3::X * 3.0).unwrap().length();
        game.insert(wall, crate::yard::Number(length.to_bits().into()));
        if meshes.last().is_none_or(|last| !Arc::ptr_eq(&last.1, &mesh)) {
            meshes.push((game.tick().0, mesh));
        }
    })
}

#[test]
fn moving_a_wall_in_a_wide_level_rebakes_only_its_tiles_and_no_tick_waits_for_them() {
    let meshes = Meshes::default();
    let mut lab = Lab::new(town(meshes.clone()), 1);
    lab.record();
    lab.run(1.0);
    let [(_, before), (tick, after)] = &meshes.lock().unwrap().clone()[..] else {
        panic!("two meshes")
    };
    assert!(after.tiles() > 600 && (1..=4).contains(&after.tiles_baked_since(before)));
    assert!(*tick > 12, "ticks went on with the old mesh");
    let length = |mesh: &NavMesh| mesh.path(Vec3::NEG_X * 3.0, Vec3::X * 3.0).unwrap().length();
    assert!(length(before) > 10.0 && length(after) < 6.01);
    Replay::open(lab.take_recording())
        .unwrap()
        .verify(&town(Meshes::default()).into_rules())
        .unwrap();
}

#[test]
fn a_mesh_that_another_thread_bakes_is_adopted_by_an_order() {
    let meshes = Meshes::default();
    let mut server = crate::yard::simulation_of(town(meshes.clone()));
    let mut ticks = Vec::new();
    while meshes.lock().unwrap().len() < 2 {
        let orders: Vec<_> = server.plugin_orders().collect();
        server.step(&orders).unwrap();
        ticks.push((orders, server.hash()));
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let mut again = crate::yard::simulation_of(town(Meshes::default()));
    for (orders, hash) in ticks {
        again.step(&orders).unwrap();
        assert_eq!(again.hash(), hash);
    }
}

#[test]
fn agents_swap_sides_without_running_into_each_other() {
    let game = court().on_start(|game| {
        for at in 0..10 {
            let from =
                Quat::from_rotation_y(at as f32 * std::f32::consts::TAU / 10.0) * Vec3::X * 7.0;
            walker(game, from, NavAgent::new(3.0).to(-from));
        }
    });
    let (mut lab, mut nearest) = (Lab::new(game, 1), f64::MAX);
    lab.run_watching(15.0, |lab, _| {
        let places: Vec<_> =
            lab.world().query::<(&Pose, &NavAgent)>().iter().map(|it| it.0.position).collect();
        let gaps = (0..10)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| places[a].distance(places[b]));
        nearest = gaps.fold(nearest, portable::min);
    });
    assert_eq!(progress(&mut lab), [Progress::Arrived; 10]);
    assert!(nearest > 2.0 * f64::from(Character::default().radius) + 0.01, "{nearest}");
}

#[test]
fn an_agent_drops_from_a_ledge_jumps_a_gap_and_jumps_up() {
    let goal = vec3(19.0, 0.8, 0.0);
    let game = court().on_start(move |game| {
        block(game, dvec3(-8.0, 1.0, 0.0), vec3(2.0, 1.0, 2.0));
        block(game, dvec3(17.25, -1.0, 0.0), vec3(3.75, 1.0, 3.0));
        block(game, dvec3(19.0, 0.4, 0.0), vec3(1.5, 0.4, 1.5));
        walker(game, vec3(-8.0, 2.0, 0.0), NavAgent::new(4.0).to(goal).leaping(3.0, 2.0, 1.0));
        walker(game, vec3(0.0, 0.0, 8.0), NavAgent::new(4.0).to(goal));
    });
    let mut lab = Lab::new(game, 1);
    lab.run(12.0);
    assert_eq!(progress(&mut lab), [Progress::Arrived, Progress::Blocked]);
    let leaper = lab.world().query::<&NavAgent>().entities()[0];
    assert!(position(lab.world(), leaper).distance(goal.as_dvec3()) < 0.4);
}

#[test]
fn a_shut_door_blocks_the_way_and_an_open_one_is_announced_as_it_is_crossed() {
    let crossed = Arc::new(Mutex::new(Vec::new()));
    let noted = crossed.clone();
    let game = court()
        .on_start(|game| {
            for x in [-6.5, 6.5] {
                block(game, dvec3(x, 1.5, 0.0), vec3(5.5, 1.5, 0.1));
            }
            let mut door = NavLink::door(2.0);
            door.is_open = false;
            game.spawn((Pose::IDENTITY, door));
            walker(game, vec3(4.0, 0.0, 5.0), NavAgent::new(3.0).to(vec3(4.0, 0.0, -5.0)));
        })
        .on_server(move |game| {
            noted.lock().unwrap().extend(game.events::<AtLink>().map(|it| (it.link, it.crossing)))
        });
    let mut lab = Lab::new(game, 1);
    lab.run(2.0);
    assert_eq!(progress(&mut lab), [Progress::Blocked]);
    let door = lab.world().query::<&NavLink>().entities()[0];
    lab.world().get_mut::<NavLink>(door).unwrap().is_open = true;
    lab.run(8.0);
    assert_eq!(progress(&mut lab), [Progress::Arrived]);
    assert_eq!(*crossed.lock().unwrap(), [(Some(door), Crossing::Door)]);
}

#[test]
fn an_agent_with_no_character_is_reported() {
    let mut lab = Lab::new(ground(void()).on_start(|game| _ = game.spawn(NavAgent::new(3.0))), 1);
    lab.run(0.1);
    assert!(faults(&mut lab)[0].contains("needs a `Character`"));
}
