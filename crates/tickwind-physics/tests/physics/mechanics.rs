//! Motion, compared with the formulas of mechanics, over several sizes, angles and tick rates.

use crate::stage::*;

const RATES: [f32; 3] = [30.0, 60.0, 144.0];

#[test]
fn a_body_falls_half_g_t_squared() {
    for rate in RATES {
        let mut world = world_of([dynamic(sphere(0.5), 0.0, 0.0, 0.0)]);
        world.watch(2.0, rate, |_| {});
        assert_near(world.at(0).y, -2.0 * G, 0.05, rate);
    }
}

#[test]
fn slow_motion_is_exact_far_from_the_origin() {
    let puck = dynamic(cube(0.5), 0.0, 0.5, 0.0)
        .with(|def| (def.velocity, def.friction) = (Vec3::X * 0.1, 0.0));
    let mut world = world_of([floor(), puck].map(|def| def.with(|def| def.pose.position.x += 1e9)));
    assert_near((world.run(5.0).get(1).pose().position.x - 1e9) as f32, 0.5, 0.001, "slide");
}

#[test]
fn a_bounce_keeps_the_square_of_restitution_of_its_height() {
    for (shape, restitution, rate) in
        [(sphere(0.5), 0.8, 60.0), (sphere(0.5), 0.5, 30.0), (cube(0.5), 0.7, 144.0)]
    {
        let mut world = world_of([
            floor(),
            dynamic(shape, 0.0, 5.5, 0.0).with(|d| d.restitution = restitution),
        ]);
        let mut apex = 0.0;
        world.watch(1.1, rate, |_| {});
        world.watch(1.2, rate, |world| apex = max(apex, world.at(1).y - 0.5));
        assert_near(apex, 5.0 * restitution * restitution, 0.08, (restitution, rate));
    }
}

#[test]
fn elastic_balls_keep_momentum_and_energy() {
    for (speed, ratio) in [(4.0, 1.0), (1.0, 3.0), (25.0, 0.2), (0.3, 1.0)] {
        let ball = |x| dynamic(sphere(0.5), x, 0.0, 0.0).with(|def| def.restitution = 1.0);
        let thrown = ball(-1.03 - 0.3 * speed).with(|def| def.velocity = Vec3::X * speed);
        let mut world = weightless([thrown, ball(0.0).with(|def| def.density *= ratio)]);
        assert_near(
            world.run(1.5).get(0).velocity().x,
            speed * (1.0 - ratio) / (1.0 + ratio),
            0.01 * speed,
            speed,
        );
        assert_near(world.get(1).velocity().x, speed * 2.0 / (1.0 + ratio), 0.01 * speed, speed);
    }
}

#[test]
fn a_box_holds_below_the_angle_of_friction_and_slides_above_it() {
    for degrees in [10.0_f32, 29.0, 33.0, 50.0] {
        let mut world = world_of(
            [floor(), dynamic(cuboid(1.0, 0.2, 0.4), 0.0, 0.2, 0.0)].map(|d| tilted(d, degrees)),
        );
        let (start, angle) = (world.at(1), degrees.to_radians());
        let expected = max(2.0 * G * (sin(angle) - 0.6 * cos(angle)), 0.0);
        assert_near(
            world.run(2.0).at(1).distance(start),
            expected,
            0.003 + 0.02 * expected,
            degrees,
        );
    }
}

#[test]
fn friction_is_the_same_in_every_direction() {
    for degrees in [0.0_f32, 20.0, 45.0, 80.0] {
        let heading = Quat::from_rotation_y(degrees.to_radians()) * Vec3::X;
        let slab = dynamic(cuboid(1.0, 0.15, 0.4), 0.0, 0.15, 0.0)
            .with(|def| def.velocity = heading * 6.0);
        let stop = world_of([floor(), slab]).run(2.0).at(1).with_y(0.0);
        assert_near(stop.distance(heading * 36.0 / (1.2 * G)), 0.0, 0.06, degrees);
    }
}

#[test]
fn round_shapes_roll_at_the_rate_that_their_inertia_sets() {
    for (radius, degrees) in [(0.5, 20.0_f32), (0.1, 10.0), (2.0, 30.0)] {
        for (shape, share) in
            [(sphere(radius), 5.0 / 7.0), (Shape::cylinder(radius, radius).unwrap(), 2.0 / 3.0)]
        {
            let lying = dynamic(shape, 0.0, radius, 0.0)
                .with(|d| d.pose.rotation = Quat::from_rotation_x(FRAC_PI_2));
            let mut world = world_of([floor(), lying].map(|def| tilted(def, degrees)));
            let expected = 2.0 * share * G * sin(degrees.to_radians());
            assert_near(
                world.run(2.0).get(1).velocity().length(),
                expected,
                0.02 * expected,
                (radius, share),
            );
        }
    }
}

#[test]
fn a_tumbling_box_flips_and_keeps_its_angular_momentum() {
    for spin in [3.0, 15.0] {
        let spun = |def: &mut BodyDef| def.angular_velocity = vec3(0.05, spin, 0.05);
        let mut world = weightless([dynamic(cuboid(1.0, 0.5, 0.1), 0.0, 0.0, 0.0).with(spun)]);
        let momentum = |body: BodyRef| {
            let rotation = body.pose().rotation;
            rotation
                * (body.mass_properties().inertia * (rotation.inverse() * body.angular_velocity()))
        };
        let (start, mut lowest) = (momentum(world.get(0)), 1.0);
        world.watch(5.0, 60.0, |world| {
            lowest = min(lowest, (world.get(0).pose().rotation * Vec3::Y).y)
        });
        assert_near(momentum(world.get(0)).distance(start) / start.length(), 0.0, 0.05, spin);
        assert!(lowest < -0.5, "the middle axis is unstable");
    }
}

#[test]
fn bodies_that_start_inside_each_other_part_gently() {
    for shape in [cube(0.5), sphere(0.5), Shape::cylinder(0.5, 0.5).unwrap()] {
        let mut world = world_of([
            floor(),
            dynamic(shape.clone(), 0.0, 0.5, 0.0),
            dynamic(shape.clone(), 0.1, 0.5, 0.0),
        ]);
        world
            .watch(3.0, 60.0, |world| assert!(world.get(2).velocity().length() < 3.0, "{shape:?}"));
        assert!(world.at(1).distance(world.at(2)) > 0.98, "{shape:?}");
    }
}

#[test]
fn seams_are_not_felt() {
    let tiles =
        || (0..120).map(|i| fixed(cube(0.5), (i / 3 - 18) as f32, -0.5, (i % 3 - 1) as f32));
    let joined = Shape::compound(tiles().map(|tile| (tile.shape, tile.pose))).unwrap();
    let grounds = [vec![level_mesh(0.7)], tiles().collect(), vec![fixed(joined, 0.0, 0.0, 0.0)]];
    let corners = cube(0.3).triangles().concat();
    let round = [Shape::capsule(0.3, 0.4), Shape::cylinder(0.3, 0.3), Shape::hull(&corners)]
        .map(Result::unwrap);
    for (kind, ground) in grounds.iter().enumerate() {
        for shape in round.iter().chain(&[cube(0.3), sphere(0.3)]) {
            for (speed, rate) in [(10.0, 60.0), (1.5, 60.0), (15.0, 30.0)] {
                let slider = dynamic(shape.clone(), -15.0, 0.3, -0.6).with(|def| {
                    (def.velocity, def.friction) = (vec3(speed, 0.0, 0.4), 0.0);
                    def.pose.rotation = Quat::from_rotation_x(FRAC_PI_2);
                });
                world_of([slider].into_iter().chain(ground.iter().cloned())).watch(
                    2.0,
                    rate,
                    |world| {
                        let error = world.get(0).velocity().distance(vec3(speed, 0.0, 0.4));
                        assert_near(error, 0.0, 0.05, (kind, shape, speed, world.at(0)));
                    },
                );
            }
        }
    }
}

#[test]
fn a_compound_tips_when_its_centre_of_mass_overhangs() {
    for (overhang, tips) in [(0.08, false), (0.5, true)] {
        let parts = [
            (cuboid(0.1, 1.0, 0.3), Pose::at(0.0, 1.0, 0.0)),
            (cube(0.4), Pose::at(overhang, 1.6, 0.0)),
        ];
        let mut world =
            world_of([floor(), dynamic(Shape::compound(parts).unwrap(), 0.0, 0.0, 0.0)]);
        assert_eq!((world.run(4.0).get(1).pose().rotation * Vec3::Y).y < 0.7, tips);
    }
}

#[test]
fn nothing_tunnels_through_thin_static_ground() {
    let mut random = Rng::new(3);
    for ground in [fixed(cuboid(500.0, 0.005, 500.0), 0.0, 0.0, 0.0), level_mesh(16.0)] {
        let rain = (0..300).map(|i| {
            let shape = random_convex(i, random.range(0.03..0.4), &mut random);
            dynamic(shape, (i % 5) as f32 * 0.9, 3.0 + (i / 25) as f32, (i / 5 % 5) as f32 * 0.9)
                .with(|def| {
                    def.velocity = Vec3::NEG_Y * random.range(5.0..150.0);
                    def.angular_velocity = random_vector(&mut random, 20.0);
                })
        });
        world_of([ground].into_iter().chain(rain)).watch(1.5, 60.0, |world| {
            for body in world.bodies().skip(1) {
                assert!(
                    body.centre_of_mass().y > 0.0,
                    "{:?} is at {}",
                    body.shape(),
                    body.centre_of_mass()
                );
            }
        });
    }
}

#[test]
fn bullets_hit_moving_bodies_and_each_other() {
    let shot = |shape, x: f32, speed: f32| {
        dynamic(shape, x, 0.0, 0.0).with(|def| (def.velocity, def.ccd) = (Vec3::X * speed, true))
    };
    for speed in [40.0, 300.0, 1500.0] {
        let wall = dynamic(cuboid(0.005, 2.0, 2.0), 10.0, 0.0, 0.0);
        for target in [wall.clone(), kinematic(wall, Vec3::NEG_X), shot(sphere(0.1), 10.0, -speed)]
        {
            for shape in [sphere(0.02), cube(0.05)] {
                let mut world = weightless([shot(shape, 0.3, speed), target.clone()]);
                world.watch(0.5, 60.0, |world| {
                    assert!(world.at(0).x < world.at(1).x, "{speed} at {:?}", target.shape)
                });
            }
        }
    }
}

#[test]
fn a_fast_body_that_misses_an_edge_is_not_deflected() {
    for shape in [sphere(0.1), cube(0.1)] {
        let shot = dynamic(shape, -10.3, 0.63, 0.0).with(|def| def.velocity = Vec3::X * 120.0);
        assert_eq!(
            weightless([shot, fixed(cube(0.5), 0.0, 0.0, 0.0)]).run(0.3).get(0).velocity(),
            Vec3::X * 120.0
        );
    }
}

#[test]
fn a_crate_keeps_its_place_on_a_turntable() {
    for (spin, radius) in [(0.5, 4.0), (1.0, 2.0), (-1.5, 1.0)] {
        let table = kinematic(fixed(cuboid(6.0, 0.5, 6.0), 0.0, -0.5, 0.0), Vec3::ZERO)
            .with(|def| def.angular_velocity = Vec3::Y * spin);
        let mut world = world_of([table, dynamic(cube(0.3), radius, 0.3, 0.0)]);
        let on_table = |world: &World| world.get(0).pose().rotation.inverse() * world.at(1);
        let gripped = on_table(world.run(2.0));
        assert_near(on_table(world.run(60.0)).distance(gripped), 0.0, 0.05, (spin, radius));
    }
}

#[test]
fn a_rod_that_bounces_end_on_comes_straight_back() {
    let rod = dynamic(cuboid(0.2, 1.0, 0.2), 0.0, 4.0, 0.0).with(|def| def.restitution = 0.8);
    let mut world = world_of([floor().with(|def| def.restitution = 0.8), rod]);
    assert!(world.run(1.0).get(1).velocity().y > 3.0);
    assert_near(world.get(1).angular_velocity().length(), 0.0, 0.02, "spin");
}

#[test]
fn a_small_ball_rolls_on_at_any_speed() {
    for (radius, speed) in [(0.1, 25.0), (0.02, 30.0), (0.008, 5.0)] {
        let ball = dynamic(sphere(radius), -90.0, radius, 0.0).with(|def| def.velocity.x = speed);
        let mut world = world_of([floor(), ball]);
        assert_near(world.run(4.0).get(1).velocity().x / speed, 5.0 / 7.0, 0.01, radius);
    }
}
