//! Every hit is reported once, wherever in a step it falls.

use crate::stage::*;

fn impacts_over(world: &mut World, seconds: f32, rate: f32) -> Vec<Impact> {
    let mut impacts = Vec::new();
    world.watch(seconds, rate, |world| impacts.extend_from_slice(world.impacts()));
    impacts
}

#[test]
fn a_drop_is_one_hit_with_the_speed_and_momentum_of_its_height() {
    let shapes = [Shape::cylinder(0.12, 0.3).unwrap(), cube(0.3), sphere(0.3)];
    for (kind, rate) in (0..3).flat_map(|kind| [20.0, 60.0, 144.0].map(|rate| (kind, rate))) {
        for height in (0..40).map(|step| 1.8 + 0.01 * step as f32) {
            let body =
                dynamic(shapes[kind].clone(), 0.0, 0.3 + height, 0.0).with(|d| d.density = 100.0);
            let (mut world, case) = (world_of([floor(), body]), (kind, rate, height));
            let (mut hits, mut began) = (Vec::new(), Vec::new());
            world.watch(1.0, rate, |world| {
                hits.extend_from_slice(world.impacts());
                began.extend(world.events().iter().filter_map(|event| match event {
                    Event::ContactBegan { impulse, .. } => Some(*impulse),
                    _ => None,
                }));
            });
            let [hit] = hits[..] else { panic!("{case:?}: {hits:?}") };
            let speed = (2.0 * G * height).sqrt();
            assert_near(hit.speed, speed, 0.02 * speed, case);
            assert_near(hit.impulse / world.get(1).mass(), speed, 0.02 * speed + G / rate, case);
            assert!(hit.normal.abs_diff_eq(Vec3::Y, 1e-3), "{case:?}: {hit:?}");
            assert!(hit.point.length() < 0.1, "{case:?}: {hit:?}");
            assert_eq!(began[0], hit.impulse, "{case:?}");
        }
    }
}

#[test]
fn a_toppling_slab_hits_with_its_far_edge_while_the_near_one_touches() {
    for lean in (0..20).map(|step| 0.1 + 0.013 * step as f32) {
        let turn = Quat::from_rotation_z(-lean);
        let centre = turn * vec3(-0.05, 1.0, 0.0);
        let slab = dynamic(cuboid(0.05, 1.0, 0.5), 0.0, 0.0, 0.0)
            .at(Pose::new(centre.as_dvec3(), turn))
            .with(|def| def.friction = 5.0);
        let (mut world, mut tip_speed, mut hits) = (world_of([floor(), slab]), 0.0, Vec::new());
        world.watch(3.0, 60.0, |world| {
            let slab = world.get(1);
            let tip = slab.pose().to_world(vec3(0.05, 1.0, 0.0));
            tip_speed = max(tip_speed, -slab.velocity_at(tip).y);
            let hard = world.impacts().iter().filter(|hit| hit.speed > 3.0);
            hits.extend(hard.map(|hit| (*hit, tip)));
        });
        let [(hit, tip)] = hits[..] else { panic!("{lean}: {hits:?}") };
        assert!(tip_speed > 6.0, "{lean}: {tip_speed}");
        assert_near(hit.speed, tip_speed, 0.3, lean);
        assert!(hit.point.distance(tip) < 0.1 && hit.normal.y > 0.99, "{lean}: {hit:?}, {tip}");
    }
}

#[test]
fn each_bounce_is_a_hit_that_is_slower_by_the_restitution() {
    let ball = dynamic(sphere(0.2), 0.0, 3.2, 0.0).with(|def| def.restitution = 0.5);
    let hits = impacts_over(&mut world_of([floor(), ball]), 3.0, 60.0);
    assert!(hits.len() >= 4, "{hits:?}");
    for (hit, share) in hits.iter().zip([1.0, 0.5, 0.25, 0.125]) {
        assert_near(hit.speed, share * (6.0 * G).sqrt(), 0.15, share);
    }
}

#[test]
fn resting_sliding_rolling_and_being_pressed_down_are_not_hits() {
    for ground in [floor(), level_mesh(1.0)] {
        let moving = |def: BodyDef| def.with(|def| def.velocity = Vec3::X * 6.0);
        let wheel = dynamic(Shape::cylinder(0.5, 0.2).unwrap(), 0.0, 0.0, 0.0)
            .at(Pose::at(0.0, 0.5, 9.0).turned(Quat::from_rotation_x(FRAC_PI_2)));
        let movers =
            [dynamic(cube(0.5), 0.0, 0.5, 3.0), dynamic(sphere(0.5), 0.0, 0.5, 6.0), wheel];
        let mut world = world_of([ground].into_iter().chain(tower(5)).chain(movers.map(moving)));
        assert_eq!(impacts_over(&mut world, 2.0, 60.0), []);
        world.set_velocity(BodyId(1), Vec3::NEG_Y * 3.0, Vec3::ZERO).unwrap();
        assert_eq!(impacts_over(&mut world, DT, 60.0), []);
    }
}

#[test]
fn a_body_that_is_struck_into_another_within_a_step_hits_that_too() {
    for start in (0..20).map(|step| -2.0 - 0.005 * step as f32) {
        let cue = dynamic(sphere(0.5), start, 0.0, 0.0).with(|def| def.velocity = Vec3::X * 6.0);
        let row = [0.0, 1.01, 2.02].map(|x| dynamic(sphere(0.5), x, 0.0, 0.0));
        let hits = impacts_over(&mut weightless([cue].into_iter().chain(row)), 0.5, 60.0);
        let speeds = [[0, 1], [1, 2], [2, 3]].map(|ids| {
            hits.iter().find(|hit| hit.bodies == ids.map(BodyId)).map_or(0.0, |hit| hit.speed)
        });
        assert_near(speeds[0], 6.0, 0.01, start);
        assert!(speeds[1..].iter().all(|it| (0.2..=4.0).contains(it)), "{start}: {speeds:?}");
    }
}

#[test]
fn hits_are_the_same_on_any_number_of_threads() {
    let hits = [1, 3].map(|threads| {
        let mut settings = Settings::default();
        settings.threads = threads;
        let (mut world, mut random) = (World::new(settings), Rng::new(1));
        world.add(floor()).unwrap();
        for i in 0..900_u16 {
            let (x, z) = (f32::from(i % 30), f32::from(i / 30));
            world.add(dynamic(cube(0.3), x, random.range(0.35..0.5), z)).unwrap();
        }
        impacts_over(&mut world, 0.3, 60.0)
    });
    assert_eq!(hits[0].len(), 900);
    assert!(hits[0] == hits[1]);
}
