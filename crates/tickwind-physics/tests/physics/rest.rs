//! What should stand still does, and falls asleep.

use crate::stage::*;

#[test]
fn towers_stand_and_sleep() {
    for (height, half, rate) in [
        (15, 0.5, 60.0),
        (20, 0.5, 30.0),
        (10, 0.1, 60.0),
        (12, 2.0, 144.0),
        (30, 0.5, 60.0),
        (15, 0.05, 60.0),
    ] {
        let crates =
            (0..height).map(|level| dynamic(cube(half), 0.0, half * (1 + 2 * level) as f32, 0.0));
        let mut world = world_of([floor()].into_iter().chain(crates));
        world.watch(10.0, rate, |_| {});
        let top = Vec3::Y * half * (2 * height - 1) as f32;
        assert_near(world.at(height).distance(top), 0.0, 0.04, (height, half));
        assert!(world.get(height).is_asleep(), "{height} of {half}");
    }
}

#[test]
fn brick_walls_stand_and_sleep() {
    for (length, height, half, gap) in [
        (20, 10, Vec3::splat(0.5), 0.05),
        (30, 20, Vec3::splat(0.5), 0.05),
        (24, 24, Vec3::splat(0.5), 0.0),
        (30, 12, Vec3::splat(0.5), 0.2),
        (30, 16, vec3(0.5, 0.25, 0.25), 0.02),
        (24, 12, vec3(0.11, 0.035, 0.055), 0.01),
    ] {
        let places = (0..height).flat_map(|row| {
            let along = move |k: u32| (k as f32 + 0.5 * row as f32) * (2.0 * half.x + gap);
            (0..length - row).map(move |k| vec3(along(k), half.y * (1 + 2 * row) as f32, 0.0))
        });
        let brick = |at: Vec3| dynamic(cuboid(half.x, half.y, half.z), at.x, at.y, at.z);
        let mut world = world_of([floor()].into_iter().chain(places.clone().map(brick)));
        world.run(4.0);
        for (id, place) in (1..).zip(places) {
            assert_near(world.at(id).distance(place), 0.0, 0.04, (length, height, gap, id));
            assert!(world.get(id).is_asleep(), "{length} by {height}, {gap} apart");
        }
    }
}

#[test]
fn a_sleeping_tower_wakes_whole() {
    let ram = kinematic(fixed(cube(0.4), -7.0, 0.5, 0.0), Vec3::X * 3.0);
    let mut world = world_of([floor()].into_iter().chain(tower(6)).chain([ram]));
    let mut sleepers = Vec::new();
    world
        .watch(2.5, 60.0, |world| sleepers.push(world.bodies().filter(BodyRef::is_asleep).count()));
    sleepers.dedup();
    assert_eq!(sleepers, [0, 6, 0]);
}

#[test]
fn sleep_is_judged_at_the_farthest_point() {
    let turning =
        |shape| dynamic(shape, 0.0, 0.0, 0.0).with(|def| def.angular_velocity = Vec3::Y * 0.04);
    assert!(!weightless([turning(cuboid(5.0, 0.05, 0.05))]).run(3.0).get(0).is_asleep());
    assert!(weightless([turning(cube(0.05))]).run(3.0).get(0).is_asleep());
}

#[test]
fn a_heavy_box_rests_on_a_light_one() {
    for ratio in [7.0, 23.0, 100.0, 700.0, 5000.0] {
        let mut world = world_of([floor()].into_iter().chain(tower(2)));
        world.edit(BodyId(2), |def| def.density *= ratio).unwrap();
        assert_near(world.run(5.0).at(2).distance(Vec3::Y * 1.5), 0.0, 0.02, ratio);
        assert!(world.get(2).is_asleep(), "{ratio}");
    }
}

#[test]
fn every_shape_comes_to_rest_on_a_mesh_at_its_own_height() {
    let shapes = [
        Shape::sphere(0.5),
        Shape::cylinder(0.6, 0.5),
        Shape::cone(0.6, 0.5),
        Shape::hull(&cube(0.5).triangles().concat()),
    ];
    for shape in shapes.map(Result::unwrap).into_iter().chain([cube(0.5)]) {
        for cell in [0.15, 0.5, 4.0] {
            let mut world = world_of([level_mesh(cell), dynamic(shape.clone(), 0.1, 4.0, 0.0)]);
            assert_near(world.run(4.0).at(1).y, 0.5, 0.003, (&shape, cell));
            assert!(world.get(1).is_asleep(), "{shape:?} on cells of {cell}");
        }
    }
}

#[test]
fn what_is_dropped_level_lands_level() {
    for (shape, height) in [
        (cube(0.5), 0.5),
        (cuboid(1.0, 0.05, 0.6), 0.05),
        (cuboid(0.2, 1.0, 0.2), 1.0),
        (Shape::cylinder(0.3, 0.5).unwrap(), 0.5),
        (Shape::cone(0.5, 0.5).unwrap(), 0.5),
    ] {
        for drop in 1..20 {
            let ground = if drop % 2 == 0 { floor() } else { level_mesh(0.5) };
            let start = dynamic(shape.clone(), 0.0, height + 0.51 * drop as f32, 0.0);
            let mut world = world_of([ground, start]);
            assert_near(world.run(3.0).at(1).distance(Vec3::Y * height), 0.0, 0.01, (&shape, drop));
            assert!(world.get(1).is_asleep(), "{shape:?} from height {drop}");
        }
    }
}

#[test]
fn boxes_and_rocks_stop_rocking_on_level_ground() {
    let mut random = Rng::new(1);
    for case in 0..400 {
        let shape = random_convex([2, 5][case % 2], 0.7, &mut random);
        let ground = if case % 5 == 0 { floor() } else { level_mesh(0.25 * (case % 5) as f32) };
        let mut pose = random_pose(&mut random, 0.5);
        pose.position.y += 2.0;
        let mut world = world_of([ground, dynamic(shape, 0.0, 0.0, 0.0).at(pose)]);
        assert!(world.run(12.0).get(1).is_asleep(), "case {case}");
    }
}

#[test]
fn boxes_come_to_rest_on_bumpy_ground() {
    let height = |x: f32, z: f32| 0.05 * sin(3.0 * x) * cos(2.0 * z);
    let heights: Vec<f32> =
        (0..41 * 41).map(|k| height((k % 41) as f32 / 2.0, (k / 41) as f32 / 2.0)).collect();
    let (ground, mut random) =
        (fixed(Shape::heightfield(&heights, 41, 0.5).unwrap(), 0.0, 0.0, 0.0), Rng::new(4));
    let shapes = [cube(0.4), Shape::hull(&cube(0.4).triangles().concat()).unwrap()];
    let boxes = (0..36).map(|i| {
        let def = dynamic(
            shapes[i % 2].clone(),
            (i % 6) as f32 * 2.9 - 7.0,
            1.0,
            (i / 6) as f32 * 2.9 - 7.0,
        );
        def.with(|def| def.pose.rotation = random_pose(&mut random, 0.0).rotation)
    });
    let mut world = world_of([ground].into_iter().chain(boxes));
    assert_eq!(world.run(10.0).moved().collect::<Vec<_>>(), []);
}

#[test]
fn a_mesh_holds_a_ball_with_two_normals_at_once() {
    let groove = Shape::heightfield(&[2.0, 0.0, 2.0, 2.0, 0.0, 2.0], 3, 2.0).unwrap();
    let mut world = world_of([fixed(groove, 0.0, 0.0, 0.0), dynamic(sphere(0.5), 0.1, 2.0, 0.0)]);
    assert_near(
        world.run(4.0).at(1).distance(Vec3::Y * 0.5 * 2.0_f32.sqrt()),
        0.0,
        0.003,
        "in the groove",
    );
}

#[test]
fn nothing_sleeps_at_the_top_of_a_gentle_slope() {
    for (shape, friction, share) in [(sphere(0.2), 0.6, 5.0 / 7.0), (cube(0.2), 0.0, 1.0)] {
        for degrees in [0.15_f32, 0.6] {
            let body = dynamic(shape.clone(), 0.0, 0.2, 0.0).with(|def| def.friction = friction);
            let mut world = world_of([floor(), body].map(|def| tilted(def, degrees)));
            let speed = 8.0 * share * G * sin(degrees.to_radians());
            assert_near(world.run(8.0).get(1).velocity().x / speed, -1.0, 0.03, (&shape, degrees));
        }
    }
}

#[test]
fn flat_and_long_things_come_to_rest_on_a_large_ball() {
    let disc = Shape::cylinder(0.5, 0.04).unwrap();
    for (shape, radius) in [(cuboid(0.9, 0.04, 0.3), 500.0), (disc, 60.0), (cube(0.3), 8.0)] {
        let body = dynamic(shape, 0.05, 0.5, 0.0)
            .with(|def| def.pose.rotation = Quat::from_rotation_x(0.1));
        let mut world = world_of([fixed(sphere(radius), 0.0, -radius, 0.0), body]);
        assert!(world.run(5.0).get(1).is_asleep() && world.at(1).length() < 0.4, "{radius}");
    }
}

#[test]
fn what_starts_partly_in_a_heightfield_comes_up_and_what_is_under_it_falls() {
    let heights: Vec<f32> = (0..81).map(|i| 0.05 * sin(i as f32)).collect();
    let field = Shape::heightfield(&heights, 9, 0.7).unwrap();
    let wrapped = Shape::compound([(field.scaled(vec3(2.0, 1.0, 3.0)).unwrap(), Pose::IDENTITY)]);
    for ground in [field, wrapped.unwrap()] {
        for (kind, y) in (0..6).flat_map(|kind| [(kind, -0.1), (kind, -2.0)]) {
            let body = dynamic(random_convex(kind, 0.8, &mut Rng::new(1)), 0.2, y, 0.3);
            let world = world_of([fixed(ground.clone(), 0.0, 0.0, 0.0), body]);
            let mut world = World::load(&world.save(), Settings::default()).unwrap();
            assert_eq!(world.run(1.0).at(1).y > 0.1, y > -1.0, "{kind}: {}", world.at(1));
        }
    }
}

#[test]
fn a_tray_of_one_sheet_keeps_its_hollow_and_a_closed_box_its_mass() {
    let closed = cuboid(0.5, 0.3, 0.5).triangles();
    let solid = |triangles: Vec<[Vec3; 3]>| {
        let indices: Vec<_> =
            (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        Shape::mesh(&triangles.concat(), &indices).unwrap().decompose(0.02, 32).unwrap()
    };
    for wind in [|[a, b, c]: [Vec3; 3]| [a, b, c], |[a, b, c]: [Vec3; 3]| [c, b, a]] {
        let mass = solid(closed.iter().copied().map(wind).collect()).mass_properties(1.0).mass;
        assert_near(mass, 0.6, 0.001, "closed");
        let open = closed.iter().filter(|corners| corners.iter().any(|corner| corner.y < 0.0));
        let tray = dynamic(solid(open.copied().map(wind).collect()), 0.0, 0.3, 0.0);
        let mut world = world_of([floor(), tray, dynamic(sphere(0.1), 0.1, 0.9, 0.0)]);
        assert_near(world.run(2.0).at(2).y, 0.1, 0.01, "open");
    }
}

#[test]
fn things_rest_on_fine_hills_and_not_in_them() {
    let height = |at: usize| {
        let (x, z) = ((at % 61) as f32 * 0.25, (at / 61) as f32 * 0.25);
        0.5 * sin(x / 2.5) * cos(z / 2.0)
    };
    let hills = Shape::heightfield(&Vec::from_iter((0..61 * 61).map(height)), 61, 0.25).unwrap();
    let (mut random, ground) = (Rng::new(5), Filter::default().without(BodyKind::Dynamic));
    for case in 0..40 {
        let shape = random_convex(2 + case % 4, 0.7, &mut random);
        let mut pose = random_pose(&mut random, 2.0);
        pose.position.y = 1.8;
        let body = dynamic(shape.clone(), 0.0, 0.0, 0.0).at(pose);
        let mut world = world_of([BodyDef::new(BodyKind::Static, hills.clone()), body]);
        world.run(2.0);
        for _ in 0..4 {
            let pose = world.run(0.25).get(1).pose();
            let nearest = world.overlap(&shape, pose).filter(&ground).nearest();
            let depth = nearest.map_or(0.0, |hit| -hit.distance);
            assert!(depth < 0.005, "case {case} is {depth} m deep");
        }
    }
}
