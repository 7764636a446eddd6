//! The same bits everywhere, and an island stands alone.

use crate::stage::*;

fn settings(threads: usize, lanes: Lanes) -> Settings {
    let mut settings = Settings::default();
    (settings.threads, settings.lanes) = (threads, lanes);
    settings
}

fn small_scenes() -> impl Iterator<Item = &'static catalogue::Scene> {
    catalogue::SCENES.iter().filter(|scene| !scene.is_benchmark)
}

#[test]
fn scenes_reach_their_pinned_hashes() {
    let hashes: Vec<u64> =
        catalogue::SCENES.iter().map(|s| s.run(Settings::default()).unwrap()).collect();
    let rows = catalogue::SCENES.iter().zip(&hashes);
    let table: String =
        rows.clone().map(|(s, hash)| format!("    ({:?}, {hash:#018x}),\n", s.name)).collect();
    assert!(rows.clone().all(|(scene, &hash)| scene.hash == hash), "the hashes are now:\n{table}");
}

#[test]
fn no_benchmark_is_pinned_before_its_bodies_meet() {
    for scene in catalogue::SCENES.iter().filter(|scene| scene.is_benchmark) {
        let mut world = scene.build(Settings::default()).unwrap();
        world.run(scene.ticks as f32 * DT);
        let loads = world.contacts().filter(|contact| contact.force > 0.0).count();
        assert!(loads + world.joints().len() > 20, "{}: {loads}", scene.name);
    }
}

#[test]
fn threads_and_simd_width_change_no_bit() {
    for scene in catalogue::SCENES.iter().filter(|scene| scene.name != "sleepy") {
        for (threads, lanes) in [(1, Lanes::Four), (2, Lanes::Eight), (4, Lanes::Sixteen)] {
            let hash = scene.run(settings(threads, lanes)).unwrap();
            assert_eq!(hash, scene.hash, "{} on {threads} threads and {lanes:?} lanes", scene.name);
        }
    }
}

#[test]
fn the_width_setting_is_obeyed() {
    assert_eq!(World::new(settings(1, Lanes::Four)).lanes(), 4);
    assert!(World::new(settings(1, Lanes::Eight)).lanes() <= 8);
}

#[test]
fn threads_change_no_bit_in_a_churning_pile() {
    let hashes = [1, 3].map(|threads| {
        let mut world =
            catalogue::find("busy").unwrap().build(settings(threads, Lanes::Sixteen)).unwrap();
        world.run(2.0).hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// Copies bodies and joints in reverse, with gaps between their ids, so that no slot is the same.
fn copy_into(world: &mut World, source: &World, rename: impl Fn(BodyId) -> BodyId, shift: DVec3) {
    for body in source.bodies().collect::<Vec<_>>().into_iter().rev() {
        let def = body.def().with(|def| def.pose.position -= shift);
        world.insert(rename(body.id()), def).unwrap();
    }
    for joint in source.joints().collect::<Vec<_>>().into_iter().rev() {
        let def = joint.def().clone().with(|def| def.bodies = def.bodies.map(&rename));
        world.insert_joint(JointId(rename(BodyId(joint.id().0)).0), def).unwrap();
    }
}

#[test]
fn other_islands_and_the_order_of_creation_change_no_bit() {
    let scenes: Vec<_> = small_scenes().collect();
    for (scene, neighbour) in scenes.iter().zip(scenes.iter().cycle().skip(4)) {
        let mut alone = scene.build(Settings::default()).unwrap();
        let mut crowded = World::default();
        let neighbours = neighbour.build(Settings::default()).unwrap();
        copy_into(&mut crowded, &neighbours, |id| BodyId(2 * id.0), dvec3(0.0, 0.0, 2000.0));
        copy_into(&mut crowded, &alone, |id| BodyId(2 * id.0 + 1), DVec3::ZERO);
        alone.run(3.0);
        crowded.run(3.0);
        for body in alone.bodies() {
            let state = |b: BodyRef| (b.pose(), b.velocity(), b.angular_velocity(), b.is_asleep());
            assert_eq!(state(body), state(crowded.get(2 * body.id().0 + 1)), "{}", scene.name);
        }
    }
}

#[test]
fn an_island_taken_mid_topple_stays_bit_equal_in_a_fresh_world() {
    let mut server = catalogue::find("tower").unwrap().build(Settings::default()).unwrap();
    server.add(dynamic(cube(0.5), 0.0, 40.0, 90.0)).unwrap();
    server.run(0.7);
    let island = server.island(BodyId(1)).unwrap();
    assert_eq!(island.bodies().len(), 11, "the ball is touching the tower");

    let mut client = World::default();
    for id in island.bodies().chain([BodyId(0)]) {
        let misplaced = |def: &mut BodyDef| def.pose.position.x += id.0 as f64;
        client.insert(id, server.body(id).unwrap().def().with(misplaced)).unwrap();
    }
    client.run(0.5).restore_island(&IslandState::from_bytes(&island.to_bytes()).unwrap()).unwrap();
    for tick in 0..600 {
        server.step(DT).unwrap();
        client.step(DT).unwrap();
        for id in island.bodies() {
            let bytes = |world: &World| world.island(id).unwrap().to_bytes();
            assert_eq!(bytes(&server), bytes(&client), "body {id} at tick {tick}");
        }
    }
    assert!(client.at(10).y < 3.0 && client.get(10).is_asleep(), "the tower fell and came to rest");
}

#[test]
fn every_scene_continues_exactly_from_its_islands_and_from_a_save() {
    for scene in small_scenes() {
        let mut original = scene.build(Settings::default()).unwrap();
        original.run(1.2);
        let mut loaded = World::load(&original.save(), Settings::default()).unwrap();
        assert_eq!(loaded.save(), original.save(), "{}", scene.name);

        let mut rebuilt = World::default();
        copy_into(&mut rebuilt, &original, |id| id, DVec3::ZERO);
        for &lowest in original.island_ids().values() {
            rebuilt.restore_island(&original.island(lowest).unwrap()).unwrap();
        }
        let hashes = [&mut original, &mut loaded, &mut rebuilt].map(|world| world.run(1.5).hash());
        assert_eq!(hashes, [hashes[0]; 3], "{}", scene.name);
    }
}

/// The broad phase remembers which pairs there are and how far apart they stay. A loaded world knows neither.
#[test]
fn what_is_remembered_of_pairs_changes_no_bit() {
    let busy = ["busy", "ragdolls150"].map(|name| catalogue::find(name).unwrap());
    for scene in small_scenes().chain(busy) {
        let (mut world, mut rng) = (scene.build(Settings::default()).unwrap(), Rng::new(1));
        let ids: Vec<_> = world.bodies().filter(|it| it.mass() > 0.0).map(|it| it.id()).collect();
        world.set_history(4);
        for tick in 0..120 {
            let id = ids[rng.below(ids.len() as u32) as usize];
            let Pose { position, rotation } = world.body(id).unwrap().pose();
            match rng.below(8) {
                0 => world.set_pose(id, Pose::new(position - DVec3::Y * 0.03, rotation)).unwrap(),
                1 => world.rewind(world.history_len().min(3)).unwrap(),
                _ => {}
            }
            let mut fresh = World::load(&world.save(), Settings::default()).unwrap();
            world.run(DT).commit();
            assert_eq!(world.hash(), fresh.run(DT).hash(), "{} at tick {tick}", scene.name);
        }
    }
}

#[test]
fn a_slow_approach_from_afar_ends_as_it_does_for_a_world_that_missed_it() {
    for speed in [0.17, 0.19, 0.23, 0.29, 0.31, 0.37] {
        let ball = dynamic(sphere(0.1), 95.0, 95.0, 95.0)
            .with(|def| (def.velocity, def.gravity_scale) = (Vec3::splat(-speed), 0.0));
        let mut world = world_of([BodyDef::new(BodyKind::Static, sphere(100.0)), ball]);
        while world.at(1).length() > 100.2 {
            world.run(DT);
        }
        let mut fresh = World::load(&world.save(), Settings::default()).unwrap();
        for _ in 0..30 {
            assert_eq!(world.run(DT).hash(), fresh.run(DT).hash(), "at {speed} m/s");
        }
        assert_eq!(world.contacts().count(), 1);
    }
}

#[test]
fn an_islands_bodies_are_listed_alike_awake_and_asleep() {
    let mut world =
        world_of([floor()].into_iter().chain(tower(3)).chain([dynamic(cube(0.5), 5.0, 0.5, 0.0)]));
    for asleep in [false, true] {
        world.run(if asleep { 2.0 } else { 0.1 });
        assert!(world.island_bodies(BodyId(2)).eq([1, 2, 3].map(BodyId)));
        assert_eq!(world.island(BodyId(2)).unwrap().is_asleep(), asleep);
    }
}

#[test]
fn a_stack_keeps_its_bits_in_a_world_so_large_that_it_is_solved_in_batches() {
    let stack = |k: u32| {
        let (x, z) = ((k % 70) as f32 * 0.5 - 17.0, (k / 70) as f32 * 0.5 - 17.0);
        [dynamic(cube(0.1), x, 0.1, z), dynamic(cube(0.1), x + 0.08, 0.31, z)]
    };
    let mut crowd = world_of([floor()].into_iter().chain((0..4500).flat_map(stack)));
    crowd.run(0.1);
    for k in [0, 2048, 4499] {
        let mut alone = world_of([floor()].into_iter().chain(stack(k)));
        let top = crowd.body(BodyId(2 * u64::from(k) + 2)).unwrap();
        assert_eq!(alone.run(0.1).body(BodyId(2)).unwrap().pose(), top.pose());
        assert!(top.pose().position.y < 0.305);
    }
}
