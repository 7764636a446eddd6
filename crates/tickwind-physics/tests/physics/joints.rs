//! Joints, compared with the formulas of mechanics.

use crate::stage::*;
use tickwind_physics::catalogue::machines::{Car, add_ragdoll};

const POST: BodyId = BodyId(0);
const LOAD: BodyId = BodyId(1);

fn hung(load: BodyDef, joint: JointDef) -> (World, JointId) {
    let mut world = world_of([fixed(cube(0.02), 0.0, 0.0, 0.0), load]);
    let joint = world.add_joint(joint).unwrap();
    (world, joint)
}

#[test]
fn a_pendulum_keeps_its_period_and_its_swing() {
    let joints = [
        JointDef::ball(POST, LOAD, DVec3::ZERO),
        JointDef::hinge(POST, LOAD, DVec3::ZERO, Vec3::Z, Axis::FREE),
    ];
    for joint in joints {
        for (length, angle, rate) in [(2.0, 0.35, 60.0), (0.5, 0.2, 60.0), (5.0, 0.5, 30.0)] {
            let bob = dynamic(sphere(0.1), length * sin(angle), -length * cos(angle), 0.0);
            let mut xs = Vec::new();
            hung(bob, joint.clone()).0.watch(12.0, rate, |world| xs.push(world.at(1).x));
            let crossings: Vec<usize> =
                (1..xs.len()).filter(|&i| xs[i - 1] > 0.0 && xs[i] <= 0.0).collect();
            let period = (crossings[crossings.len() - 1] - crossings[0]) as f32
                / (crossings.len() - 1) as f32
                / rate;
            let expected =
                2.0 * PI * ((length + 0.004 / length) / G).sqrt() * (1.0 + angle * angle / 16.0);
            assert_near(period, expected, 0.02, length);
            assert_near(
                xs[xs.len() / 2..].iter().copied().fold(0.0, max) / xs[0],
                1.0,
                0.05,
                length,
            );
        }
    }
}

#[test]
fn a_chain_holds_a_weight() {
    for (links, weight_ratio) in [(20, 10.0), (10, 100.0), (40, 3.0)] {
        let end = 0.5 * links as f32 + 0.25;
        let chain =
            (0..links).map(|i| dynamic(cuboid(0.25, 0.05, 0.05), 0.25 + 0.5 * i as f32, 0.0, 0.0));
        let weight =
            dynamic(cube(0.25), end, 0.0, 0.0).with(|def| def.density = 40.0 * weight_ratio);
        let mut world =
            world_of([fixed(cube(0.02), 0.0, 0.0, 0.0)].into_iter().chain(chain).chain([weight]));
        for i in 0..=links {
            world
                .add_joint(JointDef::ball(BodyId(i), BodyId(i + 1), DVec3::X * 0.5 * i as f64))
                .unwrap();
        }
        world.watch(8.0, 60.0, |world| {
            assert!(world.at(links + 1).length() < 1.02 * end, "{links} links")
        });
    }
}

#[test]
fn rows_of_welds_and_of_light_hinges_do_not_flutter() {
    for (links, welded) in [(2, true), (5, true), (10, true), (20, false)] {
        let (half, thick) = if welded { (0.25, 0.1) } else { (0.1, 0.01) };
        let row = (0..links)
            .map(|i| dynamic(cuboid(half, thick, thick), half * (1 + 2 * i) as f32, 0.0, 0.0));
        let mut world = world_of([fixed(cube(0.002), 0.0, 0.0, 0.0)].into_iter().chain(row));
        for i in 0..links {
            let (a, b, at) =
                (BodyId(i), BodyId(i + 1), DVec3::X * f64::from(2.0 * half * i as f32));
            let joint = if welded {
                JointDef::fixed(a, b, at)
            } else {
                JointDef::hinge(a, b, at, Vec3::Z, Axis::FREE)
            };
            world.add_joint(joint).unwrap();
        }
        let tip = world.at(links);
        world.watch(5.0, 60.0, |world| {
            assert!(world.at(links).length() < 1.02 * tip.x, "{links} links")
        });
        assert!(!welded || world.at(links).distance(tip) < 0.02 * tip.x, "{links} links");
    }
}

#[test]
fn a_hinge_motor_runs_at_its_speed_and_stops_at_its_limit() {
    for (speed, limit) in [(1.0, 1.5), (-2.0, 3.0), (4.0, 9.0)] {
        let turn = Axis::limited(-limit, limit).driven(speed, 2000.0);
        let door = dynamic(cuboid(0.5, 1.0, 0.03), 0.5, 0.0, 0.0);
        let (mut world, _) = hung(door, JointDef::hinge(POST, LOAD, DVec3::ZERO, Vec3::Y, turn));
        assert_near(world.run(0.5).get(1).angular_velocity().y, speed, 0.01, speed);
        let expected = Quat::from_rotation_y(limit * speed.signum()) * Vec3::X * 0.5;
        assert_near(world.run(3.0).at(1).distance(expected), 0.0, 0.005, speed);
    }
}

#[test]
fn a_motor_uses_no_more_than_its_force() {
    let slide = Axis::FREE.driven(100.0, 500.0);
    let (mut world, _) = hung(
        dynamic(cube(0.5), 0.0, 0.0, 0.0),
        JointDef::slider(POST, LOAD, DVec3::ZERO, Vec3::X, slide),
    );
    assert_near(world.run(2.0).get(1).velocity().x, 1.0, 0.005, "F t / m");
}

#[test]
fn a_slider_falls_along_its_axis_to_its_limit() {
    for axis in [vec3(0.6, -0.8, 0.0), Vec3::NEG_Y, vec3(-0.48, -0.6, 0.64)] {
        let rail = JointDef::slider(POST, LOAD, DVec3::ZERO, axis, Axis::limited(0.0, 3.0));
        let (mut world, _) = hung(dynamic(cube(0.5), 0.0, 0.0, 0.0), rail);
        assert_near(world.run(0.5).at(1).dot(axis), -axis.y * G / 8.0, 0.02, axis);
        assert_near(world.run(2.5).at(1).distance(axis * 3.0), 0.0, 0.005, axis);
    }
}

#[test]
fn a_fixed_joint_reports_the_load_that_it_bears() {
    let (mut world, joint) =
        hung(dynamic(cube(0.25), 1.0, 0.0, 0.0), JointDef::fixed(POST, LOAD, DVec3::ZERO));
    assert_near(world.run(1.0).at(1).distance(Vec3::X), 0.0, 0.002, "sag");
    let (joint, weight) = (world.joint(joint).unwrap(), 125.0 * G);
    assert_near(joint.force().distance(Vec3::Y * weight), 0.0, 0.01 * weight, "force");
    assert_near(joint.torque().distance(Vec3::Z * weight), 0.0, 0.01 * weight, "torque");
}

#[test]
fn a_joint_breaks_only_above_its_strength() {
    for (share, breaks) in [(0.9, true), (1.2, false)] {
        let def = JointDef::ball(POST, LOAD, DVec3::ZERO)
            .with(|def| def.break_force = share * 1000.0 * G);
        let ((mut world, joint), mut events) =
            (hung(dynamic(cube(0.5), 0.0, -1.0, 0.0), def), Vec::new());
        world.watch(1.0, 60.0, |world| events.extend_from_slice(world.events()));
        assert_eq!(events == [Event::JointBroke { joint, bodies: [POST, LOAD] }], breaks);
        assert_eq!((world.joint(joint).is_none(), world.at(1).y < -2.0), (breaks, breaks));
    }
}

#[test]
fn a_spring_sags_by_weight_over_stiffness_and_a_rope_only_pulls() {
    let tether = |length| JointDef::distance(POST, LOAD, [DVec3::ZERO, DVec3::NEG_Y], length);
    let weight = dynamic(cube(0.25), 0.0, -1.0, 0.0);
    let (mut spring, _) = hung(weight.clone(), tether(Axis::FREE.sprung(1.0, 5000.0, 1200.0)));
    assert_near(spring.run(3.0).at(1).y, -1.0 - 125.0 * G / 5000.0, 0.003, "spring");
    let (mut rope, _) = hung(weight, tether(Axis::limited(0.0, 3.0)));
    assert_near(rope.run(0.5).get(1).velocity().y, -0.5 * G, 0.001, "slack");
    assert_near(rope.run(1.0).at(1).y, -3.0, 0.003, "taut");
}

#[test]
fn a_socket_keeps_within_its_cone_and_twist() {
    let limb = dynamic(cuboid(0.5, 0.1, 0.1), 0.6, 0.0, 0.0)
        .with(|def| def.angular_velocity = vec3(6.0, 9.0, 0.0));
    let (mut world, _) =
        hung(limb, JointDef::socket(POST, LOAD, DVec3::ZERO, Vec3::X, 0.6, [-0.3, 0.3]));
    world.watch(3.0, 60.0, |world| {
        let rotation = world.get(1).pose().rotation;
        assert!(
            (rotation * Vec3::X).x > cos(0.62) && 2.0 * atan2(rotation.x, rotation.w).abs() < 0.32
        );
    });
    assert_near(world.at(1).angle_between(Vec3::X), 0.6, 0.01, "it hangs on the cone");
}

#[test]
fn joined_bodies_collide_only_if_asked_to() {
    for collide in [false, true] {
        let mut world = world_of([floor(), dynamic(cube(0.5), 0.0, 0.5, 0.0)]);
        let rail = JointDef::slider(POST, LOAD, DVec3::ZERO, Vec3::Y, Axis::FREE);
        world.add_joint(rail.with(|def| def.collide = collide)).unwrap();
        assert_eq!(world.run(1.0).at(1).y > 0.0, collide);
    }
}

#[test]
fn a_sleeper_follows_the_kinematic_body_that_it_hangs_from() {
    let (mut world, joint) =
        hung(dynamic(cube(0.2), 0.0, -1.0, 0.0), JointDef::ball(POST, LOAD, DVec3::ZERO));
    world.edit(POST, |def| def.kind = BodyKind::Kinematic).unwrap();
    assert!(world.run(1.0).get(1).is_asleep());
    world.set_velocity(POST, Vec3::Y * 0.01, Vec3::ZERO).unwrap();
    assert_near(world.run(5.0).at(1).y, -0.95, 0.002, "lifted");
    world.remove(POST).unwrap();
    assert!(world.joint(joint).is_none() && world.run(1.0).at(1).y < -5.0);
}

#[test]
fn a_car_reaches_its_speed_and_turns_on_the_radius_of_its_steering() {
    let mut world = world_of([floor()]);
    let car = Car::add(&mut world, DVec3::ZERO).unwrap();
    car.drive(&mut world, 6.0, 0.0).unwrap();
    assert_near(
        world.run(3.0).get(car.chassis.0).velocity().distance(Vec3::Z * 6.0),
        0.0,
        0.1,
        "speed",
    );
    car.drive(&mut world, 6.0, 0.2).unwrap();
    let chassis = world.run(3.0).get(car.chassis.0);
    assert_near(
        chassis.velocity().length() / chassis.angular_velocity().y,
        2.6 / 0.2,
        3.0,
        "radius",
    );
}

#[test]
fn a_ragdoll_falls_in_one_piece_and_sleeps() {
    let mut world = world_of([floor()]);
    let bodies = add_ragdoll(&mut world, DVec3::Y).unwrap();
    world.apply_impulse(bodies[1], vec3(20.0, 0.0, 60.0), dvec3(0.0, 2.3, 0.0)).unwrap();
    let widest_gap = |world: &World| {
        let gaps = world.joints().map(|joint| joint.def()).map(|def| {
            let Frames::Local(frames) = def.frames else { panic!("frames are read back as local") };
            let [a, b] =
                [0, 1].map(|side| (world.get(def.bodies[side].0).pose() * frames[side]).position);
            a.distance(b)
        });
        gaps.fold(0.0, max)
    };
    // Joints open for a tick or two when a limb slams into the ground.
    world.watch(10.0, 60.0, |world| assert!(widest_gap(world) < 0.04));
    assert!(widest_gap(&world) < 0.001);
    assert!(world.get(bodies[2].0).is_asleep() && world.at(bodies[2].0).y < 0.8);
}

#[test]
fn a_heap_of_ragdolls_keeps_its_joints_within_a_centimetre() {
    let scene = tickwind_physics::catalogue::find("ragdolls150").unwrap();
    let mut world = scene.build(Settings::default()).unwrap();
    world.run(3.0);
    for joint in world.joints() {
        let (def, Frames::Local(frames) | Frames::World(frames)) =
            (joint.def(), joint.def().frames);
        let [a, b] = [0, 1].map(|side| world.body(def.bodies[side]).unwrap().pose() * frames[side]);
        assert_near(a.position.distance(b.position) as f32, 0.0, 0.01, joint.id());
    }
}
