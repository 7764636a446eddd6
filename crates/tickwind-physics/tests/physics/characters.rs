//! The character mover, on boxes and on meshes.

use crate::stage::*;
use crate::walker::Walker;

fn as_mesh(def: BodyDef) -> BodyDef {
    let corners = def.shape.triangles().concat();
    let triangles: Vec<[u32; 3]> =
        (0..corners.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    def.with(|def| def.shape = Shape::mesh(&corners, &triangles).unwrap())
}

const BUILDS: [fn(BodyDef) -> BodyDef; 2] = [|def| def, as_mesh];

#[test]
fn standing_still_changes_no_bit() {
    for ground in [floor(), level_mesh(0.7)] {
        for degrees in [0.0, 20.0, 44.0] {
            let mut walker = Walker::on_slope(ground.clone(), degrees);
            walker.walk(1.3, 0.7, 0.3);
            walker.walk(0.0, 0.0, DT);
            let before = (walker.world.hash(), walker.state);
            walker.walk(0.0, 0.0, 1.0);
            assert_eq!((walker.world.hash(), walker.state), before);
            assert!(walker.state.grounded && walker.world.moved().len() == 0);
        }
    }
}

#[test]
fn it_keeps_its_level_speed_and_its_footing_on_walkable_slopes() {
    for ground in [floor(), level_mesh(0.7)] {
        for degrees in [0.0, 15.0, 35.0, 44.0] {
            for (x, z) in [(2.0, 0.0), (-7.0, 0.0), (0.0, 4.0), (0.12, 0.16)] {
                let path = Walker::on_slope(ground.clone(), degrees).walk(x, z, 1.0);
                for pair in path.windows(2) {
                    let velocity = (pair[1].0 - pair[0].0).with_y(0.0) * 60.0;
                    assert_near(velocity.distance(vec3(x, 0.0, z)), 0.0, 0.005, (degrees, x, z));
                    assert!(pair[1].1);
                }
            }
        }
    }
}

#[test]
fn it_slides_down_what_is_steeper_than_either_angle() {
    for (degrees, min_slide, max_climb) in
        [(50.0_f32, 45.0_f32, 45.0_f32), (30.0, 20.0, 45.0), (40.0, 60.0, 30.0)]
    {
        let mut walker = Walker::new(
            [tilted(floor(), degrees)],
            Vec3::Y * (0.31 / cos(degrees.to_radians()) - 0.3),
        );
        (walker.character.min_slide, walker.character.max_climb) =
            (min_slide.to_radians(), max_climb.to_radians());
        walker.walk(0.0, 0.0, 1.0);
        assert_near(walker.feet().length(), 0.5 * G * sin(degrees.to_radians()), 0.25, degrees);
    }
}

#[test]
fn it_cannot_climb_a_steep_slope() {
    for build in BUILDS {
        for (degrees, z) in [(47.0, 0.0), (55.0, 3.0), (80.0, 1.0)] {
            let path =
                Walker::new([floor(), build(tilted(floor(), degrees))], vec3(-2.0, 0.0, 0.0))
                    .walk(5.0, z, 2.0);
            assert!(path.iter().all(|(feet, grounded)| feet.y < 0.02 && *grounded), "{degrees}");
        }
    }
}

#[test]
fn it_walks_stairs_at_any_speed_and_angle_without_gaining_speed() {
    for build in BUILDS {
        for (rise, run) in [(0.25, 0.35), (0.34, 0.4), (0.1, 0.15)] {
            for (x, z, rate) in [(0.3, 0.0, 144.0), (8.0, 0.0, 30.0), (2.0, 4.0, 60.0)] {
                let step = |i: f32| {
                    build(fixed(
                        cuboid(10.0, rise / 2.0, 40.0),
                        11.0 + run * i,
                        rise * (i + 0.5),
                        0.0,
                    ))
                };
                let mut walker = Walker::new(
                    [floor()].into_iter().chain((0..6).map(|i| step(i as f32))),
                    Vec3::ZERO,
                );
                walker.rate = rate;
                for (direction, height) in [(1.0, 6.0 * rise), (-1.0, 0.0)] {
                    let path = walker.walk(direction * x, direction * z, 5.0 / x);
                    assert_near(walker.feet().y, height, 0.01, (rise, x, direction));
                    let fastest = path
                        .windows(2)
                        .map(|p| (p[1].0 - p[0].0).with_y(0.0).length() * rate)
                        .fold(0.0, max);
                    assert!(
                        fastest < 1.005 * vec2(x, z).length() && path.iter().all(|p| p.1),
                        "{:?}",
                        (rise, x, direction)
                    );
                }
            }
        }
    }
}

#[test]
fn a_step_above_its_step_height_stops_it() {
    for build in BUILDS {
        for (step_height, rise) in [(0.35, 0.37), (0.35, 1.0), (0.1, 0.15), (0.6, 0.65)] {
            let mut walker = Walker::new(
                [floor(), build(fixed(cuboid(5.0, rise / 2.0, 5.0), 7.0, rise / 2.0, 0.0))],
                Vec3::ZERO,
            );
            walker.character.step_height = step_height;
            walker.walk(5.0, 0.0, 1.5);
            assert!(walker.feet().x < 1.8 && walker.feet().y < 0.02, "{rise}: {}", walker.feet());
        }
    }
}

#[test]
fn it_slides_along_a_tiled_wall_at_full_speed() {
    for build in BUILDS {
        let wall = (-2..20).map(|x| build(fixed(cuboid(0.5, 2.0, 0.5), x as f32, 2.0, 0.85)));
        let mut walker = Walker::new(wall.chain([level_mesh(0.7)]), Vec3::ZERO);
        walker.walk(4.0, 2.0, 3.0);
        assert_near(walker.feet().x, 12.0, 0.02, "distance");
    }
}

#[test]
fn it_rests_in_a_sharp_corner() {
    for degrees in [5.0_f32, 15.0, 40.0] {
        let wall = |sign: f32| {
            fixed(cuboid(20.0, 2.0, 0.1), 0.0, 2.0, 0.0)
                .with(|d| d.pose.rotation = Quat::from_rotation_y(sign * degrees.to_radians()))
        };
        let mut walker = Walker::new([floor(), wall(1.0), wall(-1.0)], vec3(-8.0, 0.0, 0.2));
        let path = walker.walk(5.0, 0.0, 3.0);
        assert!(
            path[120..].iter().all(|(feet, _)| feet.distance(walker.feet()) < 1e-4),
            "{degrees}"
        );
        assert_near(walker.feet().x * sin(degrees.to_radians()), -0.405, 0.003, degrees);
    }
}

#[test]
fn it_rides_platforms_that_move_and_turn() {
    for (velocity, spin) in
        [(Vec3::X * 2.0, 0.0), (Vec3::Y * 5.0, 0.0), (Vec3::Y * -5.0, 0.0), (Vec3::Z, 1.5)]
    {
        let lift = kinematic(fixed(cuboid(2.0, 0.25, 2.0), 0.0, -0.25, 0.0), velocity);
        let mut walker = Walker::new(
            [lift.with(|def| def.angular_velocity = Vec3::Y * spin)],
            vec3(1.0, 0.02, 0.0),
        );
        assert!(walker.walk(0.0, 0.0, 3.0).iter().all(|(_, grounded)| *grounded));
        let local = walker.world.get(0).pose().to_local(walker.feet().as_dvec3());
        assert_near(local.distance(vec3(1.0, 0.255, 0.0)), 0.0, 0.003, velocity);
    }
}

#[test]
fn a_jump_reaches_its_height_unless_a_ceiling_ends_it() {
    for (ceiling, apex) in [(10.0, 25.0 / (2.0 * G)), (2.3, 0.5)] {
        let mut walker = Walker::new(
            [floor(), fixed(cuboid(9.0, 0.5, 9.0), 0.0, ceiling + 0.5, 0.0)],
            Vec3::ZERO,
        );
        walker.state.velocity.y = 5.0;
        assert_near(
            walker.walk(1.0, 0.0, 1.2).iter().map(|(feet, _)| feet.y).fold(0.0, max),
            apex,
            0.01,
            ceiling,
        );
        assert!(walker.state.grounded && walker.state.velocity == Vec3::ZERO);
    }
}

#[test]
fn it_pushes_light_things_and_is_stopped_by_heavy_ones() {
    for (density, moves) in [(10.0, true), (200.0, true), (2000.0, false)] {
        let mut walker = Walker::new(
            [floor(), dynamic(cube(0.5), 2.0, 0.5, 0.0).with(|d| d.density = density)],
            Vec3::ZERO,
        );
        walker.walk(2.0, 0.0, 3.0);
        assert!(
            if moves { walker.world.at(1).x > 5.0 } else { walker.world.at(1).x < 2.05 },
            "{density}: {}",
            walker.world.at(1)
        );
        assert!(walker.feet().x < walker.world.at(1).x - 0.7);
    }
}

#[test]
fn walking_into_a_tower_topples_it() {
    for (height, density) in [(5, 20.0), (10, 50.0), (6, 35.0)] {
        let crates = tower(height).map(|def| def.with(|def| def.density = density));
        let mut walker = Walker::new([floor()].into_iter().chain(crates), vec3(-5.0, 0.0, 0.1));
        walker.walk(5.0, 0.0, 2.0);
        walker.walk(0.0, 0.0, 3.0);
        assert!(walker.world.at(height.into()).y < 2.0, "{height} crates of {density} kg");
    }
}

#[test]
fn it_stands_on_a_crate_and_lets_it_sleep() {
    let mut walker = Walker::new(
        [floor(), dynamic(cube(0.5), 0.0, 0.5, 0.0).with(|d| d.density = 20.0)],
        vec3(0.2, 2.0, 0.0),
    );
    walker.walk(0.0, 0.0, 3.0);
    assert_near(walker.feet().distance(vec3(0.2, 1.005, 0.0)), 0.0, 0.005, "on top");
    assert!(walker.state.grounded && walker.world.get(1).is_asleep());
}

#[test]
fn it_is_stopped_by_another_character_and_shoved_by_a_moving_wall() {
    let mut walker = Walker::new(
        [floor(), Character::default().body(dvec3(2.0, 0.005, 0.0)).unwrap()],
        Vec3::ZERO,
    );
    walker.walk(3.0, 0.0, 1.0);
    assert_near(walker.feet().x, 1.395, 0.002, "two radii apart");
    let mut walker = Walker::new(
        [floor(), kinematic(fixed(cuboid(0.1, 2.0, 2.0), -1.0, 2.0, 0.0), Vec3::X * 3.0)],
        Vec3::ZERO,
    );
    walker.walk(0.0, 0.0, 1.0);
    assert_near(walker.feet().x, 2.405, 0.01, "ahead of the wall");
}

#[test]
fn a_pose_and_a_state_are_all_that_a_client_needs() {
    let level = || {
        let heights: Vec<f32> =
            (0..41 * 41).map(|k| sin((k % 41) as f32 * 0.7) * cos((k / 41) as f32 * 0.5)).collect();
        [
            fixed(Shape::heightfield(&heights, 41, 1.0).unwrap(), 0.0, 0.0, 0.0),
            fixed(cube(1.0), 3.0, 0.0, 1.0),
        ]
    };
    let (mut server, mut client) =
        (Walker::new(level(), Vec3::Y * 2.0), Walker::new(level(), vec3(9.0, 5.0, 9.0)));
    let mut random = Rng::new(5);
    for _ in 0..40 {
        client.walk(1.0, 1.0, 0.1);
        client.world.set_pose(client.id, server.world.get(server.id.0).pose()).unwrap();
        server.state.velocity.y += if random.chance(0.3) { 4.0 } else { 0.0 };
        client.state = server.state;
        let walk = random_vector(&mut random, 4.0) - server.feet() * 0.3;
        assert_eq!(client.walk(walk.x, walk.z, 0.5), server.walk(walk.x, walk.z, 0.5));
        assert_eq!(client.state, server.state);
        let inside = server
            .world
            .overlap(server.world.get(server.id.0).shape(), server.world.get(server.id.0).pose());
        assert!(
            !inside.filter(&Filter::default().excluding(server.id)).any() && server.feet().y > -1.1
        );
    }
}

/// A character of any size, angles and rate, with its feet at `feet(radius)`.
fn any_walker(level: Vec<BodyDef>, random: &mut Rng, feet: impl Fn(f32) -> Vec3) -> Walker {
    let mut character = Character::default();
    character.radius = random.range(0.15..0.8);
    character.height = 2.0 * character.radius + random.range(0.2..2.0);
    character.step_height = random.range(0.1..0.5);
    character.max_climb = random.range(25.0..65.0f32).to_radians();
    character.min_slide = character.max_climb;
    let mut world = world_of(level);
    let id = world.add(character.body(feet(character.radius).as_dvec3()).unwrap()).unwrap();
    let rate = [20.0, 30.0, 60.0, 128.0, 240.0][random.below(5) as usize];
    Walker { world, id, character, state: CharacterState::default(), rate }
}

#[test]
fn the_slope_rules_hold_for_any_size_angle_and_rate() {
    for seed in 0..400 {
        let mut random = Rng::new(seed);
        let (degrees, ground) =
            (random.range(3.0..70.0), [floor(), level_mesh(1.5)][seed as usize % 2].clone());
        let feet = |radius: f32| Vec3::Y * ((radius + 0.02) / cos(degrees.to_radians()) - radius);
        let mut walker = any_walker(vec![tilted(ground, degrees)], &mut random, feet);
        let spare = walker.character.max_climb.to_degrees() - degrees;
        let (start, (x, z)) = (
            walker.walk(0.0, 0.0, 0.2).pop().unwrap().0,
            (random.range(-6.0..6.0), random.range(-6.0..6.0)),
        );
        let rested = walker.walk(0.0, 0.0, 1.0).pop().unwrap().0;
        let path = walker.walk(x, z, 1.0);
        if spare > 0.5 {
            assert!(rested == start && path.iter().all(|step| step.1), "seed {seed}");
            assert_near(
                (walker.feet() - start).with_y(0.0).distance(vec3(x, 0.0, z)),
                0.0,
                0.02,
                seed,
            );
        } else if spare < -0.5 {
            assert!(rested.y < start.y - 0.5 && walker.feet().y < rested.y, "seed {seed}");
        }
    }
}

#[test]
fn the_step_rule_holds_for_any_size_angle_and_rate() {
    for seed in 0..120 {
        let mut random = Rng::new(seed);
        let mut walker = any_walker(vec![floor()], &mut random, |_| Vec3::Y * 0.01);
        let (share, x, z) =
            (random.range(0.2..1.6), random.range(0.5..9.0), random.range(-9.0..9.0));
        // Its round foot rolls over an edge that it meets at no more than the climbing angle.
        let Character { radius, step_height, max_climb, .. } = walker.character;
        let rise = max(step_height, radius * (1.0 - cos(max_climb))) * share;
        walker
            .world
            .add(BUILDS[seed as usize % 2](fixed(cuboid(20.0, 1.0, 99.0), 21.0, rise - 1.0, 0.0)))
            .unwrap();
        let path = walker.walk(x, z, 0.3 + 2.5 / x);
        let speeds =
            path.windows(2).map(|pair| (pair[1].0 - pair[0].0).with_y(0.0).length() * walker.rate);
        assert!(speeds.fold(0.0, max) < 1.01 * vec2(x, z).length(), "seed {seed}");
        if (share - 1.0).abs() > 0.05 {
            assert_near(
                walker.feet().y,
                if share < 1.0 { rise } else { 0.0 },
                0.02,
                (seed, walker.character, share, x, z),
            );
        }
    }
}

#[test]
fn it_gets_out_of_what_it_starts_in_and_never_gets_into_clutter() {
    for seed in 0..40 {
        let mut random = Rng::new(seed);
        let mut level = vec![floor(), fixed(cube(0.6), 0.4, 0.6, 0.1)];
        for piece in 0..30 {
            let pose = random_pose(&mut random, 8.0);
            let position = pose.position.with_y(pose.position.y.abs() / 4.0);
            let shape = fixed(random_convex(piece % 6, 1.5, &mut random), 0.0, 0.0, 0.0);
            level.extend((position.length() > 5.0).then(|| shape.at(Pose { position, ..pose })));
        }
        let mut walker = any_walker(level, &mut random, |_| Vec3::NEG_Y * 0.1);
        let (shape, others) = (
            walker.world.body(walker.id).unwrap().shape().clone(),
            Filter::default().excluding(walker.id),
        );
        walker.walk(0.0, 0.0, 0.2);
        for _ in 0..30 {
            let way = random_vector(&mut random, 8.0) - walker.feet() / 2.0;
            walker.state.velocity.y += if walker.state.grounded { max(way.y, 0.0) } else { 0.0 };
            for (feet, _) in walker.walk(way.x, way.z, 0.5) {
                let deepest =
                    walker.world.overlap(&shape, feet.as_dvec3().into()).filter(&others).nearest();
                assert!(deepest.is_none_or(|hit| hit.distance > -0.01), "seed {seed}: {deepest:?}");
            }
        }
    }
}

#[test]
fn nothing_that_overlaps_it_presses_it_through_a_thin_wall() {
    for (build, speed) in
        BUILDS.into_iter().flat_map(|build| [(build, 0.0), (build, 1.0), (build, 8.0)])
    {
        let ram = kinematic(fixed(cuboid(0.5, 2.0, 2.0), -0.55, 2.0, 0.0), Vec3::X * speed);
        let wall = build(fixed(cuboid(0.01, 2.0, 9.0), 0.32, 2.0, 0.0));
        let path = Walker::new([floor(), ram, wall], Vec3::Y * 0.01).walk(0.0, 0.0, 1.5);
        assert!(
            path.iter().all(|(feet, _)| feet.x < 0.1 && feet.y > -0.01),
            "{speed}: {:?}",
            path.last()
        );
    }
}

#[test]
fn its_weight_tips_a_plank() {
    for (x, tips) in [(0.0, false), (1.8, true)] {
        let plank = dynamic(cuboid(2.0, 0.05, 0.5), 0.0, 0.55, 0.0).with(|def| def.density = 200.0);
        let mut walker = Walker::new(
            [floor(), fixed(cuboid(0.3, 0.25, 1.0), 0.0, 0.25, 0.0), plank],
            vec3(x, 0.62, 0.0),
        );
        walker.walk(0.0, 0.0, 3.0);
        assert!(walker.state.grounded && (walker.feet().y < 0.3) == tips, "{}", walker.feet());
    }
}

#[test]
fn it_stands_in_a_steep_gully_and_can_jump_out() {
    for (build, left, right) in [(BUILDS[0], 55.0, 70.0), (BUILDS[1], 50.0, 90.0)] {
        let sides = [-left, right].map(|degrees| build(tilted(floor(), degrees)));
        let mut walker = Walker::new(sides, vec3(-0.4, 2.0, 0.0));
        walker.walk(0.0, 0.0, 2.0);
        assert!(walker.walk(0.0, 2.0, 1.0).iter().all(|(_, grounded)| *grounded), "{right}");
        assert_near(walker.feet().z, 2.0, 0.01, right);
    }
}

#[test]
fn it_comes_straight_up_out_of_ground_that_cuts_through_it() {
    for (ground, deepest) in [(level_mesh(0.7), 17), (as_mesh(level_mesh(2.0)), 14)] {
        for depth in 1..=deepest {
            let mut walker = Walker::new([ground.clone()], vec3(0.2, -0.1 * depth as f32, 0.1));
            walker.walk(0.0, 0.0, 0.2);
            assert_near(walker.feet().distance(vec3(0.2, 0.005, 0.1)), 0.0, 0.01, depth);
        }
    }
}

#[test]
fn no_wall_is_so_thin_and_fast_that_it_passes_through() {
    for (build, speed) in BUILDS.into_iter().flat_map(|build| [(build, 15.0), (build, 90.0)]) {
        let wall = build(fixed(cuboid(0.01, 2.0, 2.0), -3.1, 2.0, 0.0));
        let mut walker = Walker::new([floor(), kinematic(wall, Vec3::X * speed)], Vec3::Y * 0.005);
        walker.walk(0.0, 0.0, 0.7);
        assert_near(walker.feet().x - walker.world.at(1).x, 0.315, 0.01, speed);
    }
}
