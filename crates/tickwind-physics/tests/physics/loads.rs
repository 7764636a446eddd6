//! Joints under loads far greater than their own bodies.

use crate::stage::*;

/// Adds a level chain along +X from body 0, with a ball on its end, and returns that.
fn add_chain(world: &mut World, top: Vec3, links: u64, ratio: f32) -> BodyId {
    let at = |x: f32| (top + Vec3::X * x).as_dvec3();
    let link = dynamic(cuboid(0.1, 0.025, 0.025), 0.0, 0.0, 0.0);
    let ball =
        dynamic(sphere(0.5), 0.0, 0.0, 0.0).with(|def| def.density = 0.5 * ratio / (PI / 6.0));
    (0..=links).fold(BodyId(0), |last, i| {
        let (def, half) = if i < links { (&link, 0.1) } else { (&ball, 0.5) };
        let next = world.add(def.clone().at(at(0.2 * i as f32 + half))).unwrap();
        world.add_joint(JointDef::ball(last, next, at(0.2 * i as f32))).unwrap();
        next
    })
}

#[test]
fn a_chain_keeps_its_length_and_its_swing_under_any_weight() {
    for (links, ratio, rate) in [(8, 50.0, 60.0), (25, 2000.0, 60.0), (15, 50_000.0, 30.0)] {
        let mut world = world_of([fixed(cube(0.01), 0.0, 0.0, 0.0)]);
        let (ball, length) =
            (add_chain(&mut world, Vec3::ZERO, links, ratio), 0.2 * links as f32 + 0.5);
        let mut farthest = 0.0;
        world.watch(5.0, rate, |world| {
            assert!(world.at(ball.0).length() < 1.02 * length, "{ratio}: {}", world.at(ball.0));
            farthest = min(farthest, world.at(ball.0).x);
        });
        assert_near(farthest / length, -1.0, 0.03, ratio);
    }
}

#[test]
fn a_chain_is_no_longer_for_touching_a_large_island() {
    let pile = (0..600).map(|i| {
        let (x, y, z) = ((i % 3) as f32, (i / 3 % 8) as f32, (i / 24) as f32);
        dynamic(cube(0.15), -0.8 - 0.3 * x, 0.15 + 0.3 * y, 0.3 * z - 3.6)
    });
    let mut world = world_of([floor()].into_iter().chain(pile));
    let ball = add_chain(&mut world, Vec3::Y * 4.5, 15, 3000.0);
    world.watch(2.0, 60.0, |world| assert!(world.at(ball.0).distance(Vec3::Y * 4.5) < 3.6));
    assert!(world.at(8).distance(vec3(-1.1, 0.75, -3.6)) < 3.0 && world.at(ball.0).x < 0.0);
}

#[test]
fn light_knuckles_hold_a_heavy_boom_level() {
    let knuckle = |x| dynamic(cube(0.05), x, 0.0, 0.0);
    let boom = dynamic(cuboid(3.0, 0.1, 0.1), 3.3, 0.0, 0.0).with(|def| def.density = 4000.0);
    let mut world = world_of([fixed(cube(0.01), 0.0, 1.0, 0.0), knuckle(0.0), knuckle(0.2), boom]);
    for (i, axis) in [Vec3::Y, Vec3::X, Vec3::X].into_iter().enumerate() {
        let (a, b, at) = (BodyId(i as u64), BodyId(i as u64 + 1), DVec3::X * 0.15 * i as f64);
        world.add_joint(JointDef::hinge(a, b, at, axis, Axis::FREE)).unwrap();
    }
    world.watch(4.0, 60.0, |world| assert_near(world.at(3).y, 0.0, 0.02, "the boom's height"));
    let first = world.joints().next().unwrap();
    assert_near(first.force().y / (962.0 * G), 1.0, 0.01, "the load");
    assert_near(first.torque().length() / (960.0 * G * 3.3), 1.0, 0.01, "the moment");
}

#[test]
fn a_branching_frame_of_welds_keeps_its_shape_and_sleeps() {
    let mut world = world_of([fixed(cube(0.01), 0.0, 0.0, 0.0)]);
    let (mut random, mut places) = (Rng::new(3), vec![Vec3::ZERO]);
    for i in 1..60 {
        let parent = random.below(i) as usize;
        let place = places[parent] + random_direction(&mut random) * 0.7;
        let def = dynamic(cube(0.1), place.x, place.y, place.z);
        let id = BodyId(i.into());
        world
            .insert(id, def.with(|def| (def.density, def.mask) = (random.range(50.0..9000.0), 0)))
            .unwrap();
        world.add_joint(JointDef::fixed(BodyId(parent as u64), id, place.as_dvec3())).unwrap();
        places.push(place);
    }
    world.run(2.0);
    for (id, place) in (0..).zip(places).skip(1) {
        assert!(world.at(id).distance(place) < 0.002 && world.get(id).is_asleep(), "{id}");
    }
}

#[test]
fn a_motor_keeps_its_island_awake_until_it_stalls() {
    let mut world = world_of([fixed(cube(0.01), 0.0, 0.0, 0.0), dynamic(cube(0.3), 0.0, 1.0, 0.0)]);
    let slide = Axis::limited(0.0, 0.02).driven(0.005, 100.0);
    world.add_joint(JointDef::slider(BodyId(0), BodyId(1), DVec3::Y, Vec3::X, slide)).unwrap();
    assert_near(world.run(3.0).at(1).x, 0.015, 1e-4, "on its way");
    assert_near(world.run(5.0).at(1).x, 0.02, 1e-4, "at its limit");
    assert!(world.get(1).is_asleep());
}

#[test]
fn a_fast_top_precesses_without_sinking() {
    for spin in [90.0, 400.0] {
        let rate = G * 0.25 / (0.4 * 0.4 / 2.0 * spin);
        let wheel = dynamic(Shape::cylinder(0.4, 0.02).unwrap(), 0.25, 0.0, 0.0).with(|def| {
            def.pose.rotation = Quat::from_rotation_z(FRAC_PI_2);
            (def.angular_velocity, def.velocity) = (vec3(spin, rate, 0.0), Vec3::Z * -0.25 * rate);
        });
        let mut world = world_of([fixed(cube(0.01), 0.0, 0.0, 0.0), wheel]);
        world.add_joint(JointDef::ball(BodyId(0), BodyId(1), DVec3::ZERO)).unwrap();
        let end = world.run(4.0).at(1);
        assert_near(end.y, 0.0, 0.025, spin);
        assert_near(atan2(-end.z, end.x) / (4.0 * rate), 1.0, 0.1, spin);
    }
}
