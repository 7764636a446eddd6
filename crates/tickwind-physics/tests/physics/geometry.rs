//! Shapes, pairs and queries, compared with brute force and with formulas.

use crate::stage::*;
use tickwind_physics::math::Mat3;

/// How far a placed convex shape reaches along a direction, worked out from its description.
fn reach(shape: &Shape, pose: &Pose, direction: Vec3) -> f32 {
    let d = pose.rotation.inverse() * direction;
    let across = vec2(d.x, d.z).length();
    let local = match shape.kind() {
        ShapeKind::Sphere(r) => r,
        ShapeKind::Capsule(r, h) => r + h * d.y.abs(),
        ShapeKind::Cuboid(half) => half.dot(d.abs()),
        ShapeKind::Cylinder(r, h) => r * across + h * d.y.abs(),
        ShapeKind::Cone(r, h) => max(h * d.y, r * across - h * d.y),
        ShapeKind::Hull(points) | ShapeKind::Mesh(points, _) => {
            points.iter().map(|p| p.dot(d)).fold(f32::MIN, max)
        }
        other => panic!("{other:?} is not convex"),
    };
    local + pose.position.as_vec3().dot(direction)
}

type Placed = (Shape, Pose);

fn gap_along(a: &Placed, b: &Placed, normal: Vec3) -> f32 {
    -reach(&a.0, &a.1, -normal) - reach(&b.0, &b.1, normal)
}

/// The widest gap in any direction that a random search finds. The true gap is no narrower.
fn searched_gap(a: &Placed, b: &Placed, random: &mut Rng) -> f32 {
    let mut best = (Vec3::Y, f32::MIN);
    for round in 0..500 {
        let spread = if round < 200 { 10.0 } else { 0.3 / (round - 199) as f32 * 10.0 };
        let normal = (best.0 + random_vector(random, spread)).normalize();
        best =
            if gap_along(a, b, normal) > best.1 { (normal, gap_along(a, b, normal)) } else { best };
    }
    best.1
}

/// Each convex kind, or for kind 6 a single triangle.
fn random_placed(kind: u32, random: &mut Rng) -> Placed {
    let corners = [(); 3].map(|()| random_vector(random, 1.5));
    let shape = if kind == 6 {
        Shape::mesh(&corners, &[[0, 1, 2]]).unwrap()
    } else {
        random_convex(kind, 1.0, random)
    };
    (shape, random_pose(random, 1.0))
}

fn holding((shape, pose): &Placed) -> World {
    weightless([BodyDef::new(BodyKind::Static, shape.clone()).at(*pose)])
}

fn for_every_pair(rounds: u32, mut check: impl FnMut(Placed, Placed, &mut Rng)) {
    let mut random = Rng::new(11);
    for pair in 0..6 * 7 * rounds {
        check(
            random_placed(pair % 6, &mut random),
            random_placed(pair / 6 % 7, &mut random),
            &mut random,
        );
    }
}

#[test]
fn every_pair_reports_the_widest_gap_or_the_shallowest_overlap() {
    for_every_pair(40, |a, b, random| {
        let world = holding(&b);
        let hit = world.near(&a.0, a.1, 10.0).nearest().unwrap();
        let tolerance = 2e-4 + 0.01 * max(-hit.distance, 0.0);
        assert_near(gap_along(&a, &b, hit.normal), hit.distance, tolerance + 2e-3, (&a, &b));
        assert!(searched_gap(&a, &b, random) <= hit.distance + tolerance, "{a:?} {b:?} {hit:?}");
        let on_surface = world.closest_point(hit.point, 1.0).nearest().unwrap();
        assert_near(on_surface.distance, 0.0, tolerance + 2e-3, (&a, &b));
        assert_eq!(world.overlap(&a.0, a.1).any(), hit.distance <= 0.0);
    });
}

#[test]
fn every_pair_makes_a_contact_of_the_right_depth_when_barely_overlapping() {
    for_every_pair(25, |mut a, b, random| {
        a.1.position += (random_direction(random) * 6.0).as_dvec3();
        let (mut world, depth) = (holding(&b), random.range(0.0005..0.005));
        let hit = world.near(&a.0, a.1, 20.0).nearest().unwrap();
        a.1.position -= (hit.normal * (hit.distance + depth)).as_dvec3();
        world.add(BodyDef::new(BodyKind::Dynamic, a.0.clone()).at(a.1)).unwrap();
        world.step(1e-6).unwrap();
        let deepest = world
            .contacts()
            .min_by(|p, q| p.separation.total_cmp(&q.separation))
            .expect("a contact");
        let true_gap = gap_along(&a, &b, deepest.normal);
        assert!(
            true_gap > -depth - 1e-3,
            "{a:?} {b:?}: {true_gap} along the normal, at depth {depth}"
        );
        assert_near(deepest.separation, true_gap, 1e-3, (&a, &b));
        for contact in world.contacts() {
            let own = world
                .closest_point(contact.point, 1.0)
                .filter(&Filter::default().excluding(BodyId(0)))
                .nearest();
            assert_near(own.unwrap().distance, 0.0, 0.011, (&a, &b));
        }
    });
}

#[test]
fn every_cast_stops_where_the_shapes_first_touch() {
    let mut hits = 0;
    for_every_pair(10, |a, b, random| {
        let (world, direction) = (holding(&b), random_direction(random));
        let at = |distance: f32| Pose {
            position: a.1.position + (direction * (distance - 6.0)).as_dvec3(),
            ..a.1
        };
        let gap = |distance: f32| world.near(&a.0, at(distance), 20.0).nearest().unwrap().distance;
        let hit = world.cast(&a.0, at(0.0), direction, 12.0).nearest();
        let free = hit.map_or(12.0, |hit| hit.distance);
        assert!((0..=30).all(|i| gap(free * i as f32 / 30.0) > -1e-3), "{a:?} {b:?}");
        hit.inspect(|_| hits += 1)
            .into_iter()
            .for_each(|hit| assert_near(gap(hit.distance), 0.0, 1e-3, (&a, &b)));
    });
    assert!(hits > 200);
}

#[test]
fn every_ray_stops_where_it_first_meets_the_surface() {
    let (mut random, mut outcomes) = (Rng::new(12), [0; 3]);
    for round in 0..2100 {
        let target = random_placed(round % 7, &mut random);
        let world = holding(&target);
        // Most start inside the shape's bounds, and some inside the shape.
        let origin = target.1.position + random_vector(&mut random, 1.1).as_dvec3();
        let direction = if round % 5 == 0 {
            target.1.rotation * Vec3::Y
        } else {
            random_direction(&mut random)
        };
        let gap = |t: f32| {
            world.closest_point(origin + (direction * t).as_dvec3(), 20.0).nearest().unwrap()
        };
        let hit = world.raycast(origin, direction * 3.0, 4.0, &Filter::default());
        assert_eq!(hit, target.0.raycast(target.1, origin, direction * 3.0, 4.0));
        let free = hit.map_or(4.0, |hit| hit.distance);
        outcomes[hit.map_or(0, |_| 1 + usize::from(free > 0.0))] += 1;
        if free == 0.0 {
            assert!(gap(0.0).distance < 1e-4, "{target:?}");
            continue;
        }
        assert!((0..=20).all(|i| gap(free * i as f32 / 20.0).distance > -1e-4), "{target:?}");
        if let Some(hit) = hit {
            assert_near(gap(free).distance, 0.0, 1e-4, &target);
            let plane = hit.point.as_vec3().dot(hit.normal);
            assert_near(reach(&target.0, &target.1, hit.normal), plane, 1e-3, &target);
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn queries_among_many_bodies_match_asking_each_alone() {
    let (mut random, mut world) = (Rng::new(13), World::default());
    let heights = [(); 64].map(|()| random.range(-0.5..0.5));
    let land = Shape::heightfield(&heights, 8, 0.5).unwrap().scaled(vec3(1.0, 2.0, 1.5)).unwrap();
    let (mut hits, mut expected, mut own, mut total) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for round in 0..900 {
        let (id, pose) = (BodyId(random.below(250).into()), random_pose(&mut random, 8.0));
        let mut piece =
            || (random_convex(random.below(6), 1.0, &mut random), random_pose(&mut random, 1.0));
        let shapes = [
            land.clone(),
            Shape::compound([piece(), piece(), (land.clone(), Pose::IDENTITY)]).unwrap(),
            piece().0,
        ];
        let def = kinematic(fixed(shapes[(round % 12).min(2)].clone(), 0.0, 0.0, 0.0), Vec3::ZERO)
            .at(pose);
        let _ = world
            .insert(id, def)
            .or_else(|_| if round % 4 == 0 { world.remove(id) } else { world.set_pose(id, pose) });
        if round % 15 != 0 {
            continue;
        }
        world.validate().unwrap();
        let alone = world.bodies().map(|body| {
            let mut world = World::default();
            world.insert(body.id(), body.def()).map(|()| world).unwrap()
        });
        let alone: Vec<World> = alone.collect();
        let ((probe, _), from, direction) =
            (piece(), random_pose(&mut random, 6.0), random_direction(&mut random));
        for kind in 0..4 {
            let ask = |world| match kind {
                0 => World::ray(world, from.position, direction, f32::INFINITY),
                1 => World::cast(world, &probe, from, direction, 8.0),
                2 => World::overlap(world, &probe, from),
                _ => World::closest_point(world, from.position, 2.0),
            };
            expected.clear();
            for world in &alone {
                ask(world).all(&mut own);
                expected.append(&mut own);
            }
            expected.sort_by(|a: &Hit, b| a.distance.total_cmp(&b.distance));
            ask(&world).all(&mut hits);
            assert_eq!(hits, expected);
            assert_eq!(
                (ask(&world).nearest(), ask(&world).any()),
                (hits.first().copied(), !hits.is_empty())
            );
            total += hits.len();
        }
    }
    assert!(total > 500);
}

#[test]
fn a_ray_finds_the_triangle_under_it_and_never_slips_through_a_seam() {
    let world = world_of([level_mesh(1.0)]);
    let part =
        |x, z| world.raycast(dvec3(x, 1.0, z), Vec3::NEG_Y, 2.0, &Filter::default()).unwrap().part;
    assert_eq!([part(-29.9, -29.9), part(-29.1, -29.1), part(-27.9, -28.9)], [0, 1, 2 * 62]);
    let mut random = Rng::new(14);
    for _ in 0..2000 {
        let (corner, from) = (
            random_vector(&mut random, 20.0).round().with_y(0.0),
            random_vector(&mut random, 9.0) + Vec3::Y * 10.0,
        );
        assert!(world.ray(from.as_dvec3(), corner - from, 100.0).any());
    }
}

#[test]
fn a_filter_narrows_what_is_found() {
    let row = [
        fixed(cube(0.4), 1.0, 0.0, 0.0).with(|def| def.sensor = true),
        fixed(cube(0.4), 2.0, 0.0, 0.0),
        dynamic(cube(0.4), 3.0, 0.0, 0.0),
        dynamic(cube(0.4), 4.0, 0.0, 0.0).with(|def| def.layers = 4),
    ];
    let (world, all) = (world_of(row), Filter::default());
    let far = |body: BodyRef| body.id().0 > 2;
    let filters = [
        all.with_sensors(),
        all,
        all.excluding(BodyId(1)),
        all.without(BodyKind::Static),
        all.layers(4),
        all.such_that(&far),
    ];
    assert_eq!(
        filters.map(|f| world.raycast(DVec3::ZERO, Vec3::X, 9.0, &f).unwrap().body.0),
        [0, 1, 2, 2, 3, 3]
    );
    let mut found = Vec::new();
    world.bodies_in_box(dvec3(0.0, -1.0, -1.0), dvec3(3.0, 1.0, 1.0), &all, |body| {
        found.push(body.id().0)
    });
    found.sort_unstable();
    assert_eq!(found, [1, 2]);
}

#[test]
fn mass_properties_match_a_sum_over_a_grid() {
    let mut random = Rng::new(15);
    let mut shapes: Vec<Shape> = (0..6).map(|kind| random_convex(kind, 0.7, &mut random)).collect();
    shapes.push(shapes[5].scaled(vec3(2.0, 1.0, 1.5)).unwrap());
    let turned = Pose::at(0.9, 0.1, 0.0).turned(Quat::from_rotation_z(0.5));
    shapes.push(
        Shape::compound([
            (cuboid(0.4, 0.2, 0.3), turned),
            (shapes[4].clone(), Pose::at(-0.5, 0.0, 0.0)),
        ])
        .unwrap(),
    );
    for shape in shapes {
        let ((low, high), exact) = (shape.extent(), shape.mass_properties(1.0));
        let (cell, mut mass, mut moment, mut inertia) =
            ((high - low) / 40.0, 0.0, Vec3::ZERO, Mat3::ZERO);
        for k in 0..64_000 {
            let point =
                low + cell * (vec3((k % 40) as f32, (k / 40 % 40) as f32, (k / 1600) as f32) + 0.5);
            if shape.raycast(Pose::IDENTITY, point.as_dvec3(), Vec3::X, 0.0).is_some() {
                let r = point - exact.centre;
                (mass, moment) = (mass + 1.0, moment + r);
                inertia += Mat3::IDENTITY * r.length_squared()
                    - Mat3::from_cols(r * r.x, r * r.y, r * r.z);
            }
        }
        assert_near(mass * cell.element_product() / exact.mass, 1.0, 0.03, &shape);
        assert_near((moment / mass).length(), 0.0, 0.015, &shape);
        let size = exact.inertia.y_axis.y + exact.inertia.x_axis.x;
        assert!(
            (inertia * cell.element_product()).abs_diff_eq(exact.inertia, 0.03 * size),
            "{shape:?}"
        );
    }
}

#[test]
fn a_hull_holds_its_points_even_when_they_are_degenerate() {
    let mut random = Rng::new(16);
    for round in 0..200 {
        let squash =
            [Vec3::ONE, vec3(1.0, 0.0, 1.0), Vec3::X, Vec3::ZERO, vec3(1.0, 1e-6, 1.0)][round % 5];
        let pose = random_pose(&mut random, 2.0);
        let points = (0..1 + random.below(60)).map(|_| {
            // On a coarse grid, many are repeated, collinear or coplanar.
            pose.to_world((random_vector(&mut random, 2.0).round() * squash) * 0.5).as_vec3()
        });
        let points: Vec<Vec3> = points.collect();
        let hull = Shape::hull(&points).unwrap();
        for direction in [(); 20].map(|()| random_direction(&mut random)) {
            let farthest = points.iter().map(|point| point.dot(direction)).fold(f32::MIN, max);
            assert_near(reach(&hull, &Pose::IDENTITY, direction), farthest, 0.005, &points);
        }
        let mut world = world_of([floor(), dynamic(hull, 0.0, 5.0, 0.0)]);
        assert!(world.run(1.5).get(1).centre_of_mass().y > 0.0, "{points:?}");
    }
}

#[test]
fn a_decomposed_cup_keeps_its_hollow_and_its_volume() {
    // A block of 3 by 2 by 3 cells without the middle top one, as the faces that are exposed.
    let solid = |c: Vec3| {
        c.abs().x < 1.5 && c.abs().z < 1.5 && (0.0..2.0).contains(&c.y) && c != Vec3::Y * 1.5
    };
    let cells = (0..18)
        .map(|k| vec3((k % 3 - 1) as f32, (k / 9) as f32 + 0.5, (k / 3 % 3 - 1) as f32))
        .filter(|&c| solid(c));
    let faces = cells.flat_map(|cell| {
        let exposed =
            move |[a, b, c]: &[Vec3; 3]| !solid(cell + (*b - *a).cross(*c - *a).normalize());
        cube(0.5).triangles().into_iter().filter(exposed).flatten().map(move |corner| corner + cell)
    });
    let corners: Vec<Vec3> = faces.collect();
    let triangles: Vec<[u32; 3]> =
        (0..corners.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let cup = Shape::mesh(&corners, &triangles).unwrap().decompose(0.01, 32).unwrap();
    assert_near(cup.mass_properties(1.0).mass, 17.0, 0.5, "volume");
    let mut world =
        world_of([floor(), dynamic(cup, 0.0, 0.5, 0.0), dynamic(sphere(0.4), 0.0, 4.0, 0.0)]);
    assert_near(world.run(3.0).at(2).y, 1.4, 0.01, "the ball lies in the cup");
}

/// From the second step on, the search starts from the last normal.
#[test]
fn every_pair_keeps_the_right_depth_as_it_turns() {
    for_every_pair(6, |mut a, b, random| {
        a.1.position += (random_direction(random) * 6.0).as_dvec3();
        let (probe, mut world) = (holding(&b), holding(&b));
        let id = world.add(BodyDef::new(BodyKind::Dynamic, a.0.clone()).at(a.1)).unwrap();
        let (turn, mut away) = (Quat::from_axis_angle(random_direction(random), 0.02), Vec3::ZERO);
        for _ in 0..8 {
            a.1 = Pose::new(a.1.position + away.as_dvec3(), (turn * a.1.rotation).normalize());
            let (hit, gap) =
                (probe.near(&a.0, a.1, 20.0).nearest().unwrap(), random.range(-0.002..0.01));
            a.1.position -= (hit.normal * (hit.distance - gap)).as_dvec3();
            away = hit.normal * 0.05;
            world.set_pose(id, a.1).unwrap();
            world.step(1e-6).unwrap();
            let found = world.contacts().min_by(|p, q| p.separation.total_cmp(&q.separation));
            let Some(found) = found else {
                // A box's corner that is beside an edge gets no contact until they meet.
                assert!(gap > 0.0 && matches!(a.0.kind(), ShapeKind::Cuboid(_)), "{a:?} {b:?}");
                continue;
            };
            assert!(gap_along(&a, &b, found.normal) > gap - 2e-3, "{a:?} {b:?} {found:?} at {gap}");
            assert_near(found.separation, gap, 2e-3, (&a, &b));
        }
    });
}

#[test]
fn a_heightfield_answers_as_a_mesh_of_the_same_triangles_does() {
    let mut random = Rng::new(5);
    for columns in [2, 7, 12] {
        let heights: Vec<f32> = (0..columns * 9).map(|_| random.range(-0.4..0.4)).collect();
        let field = Shape::heightfield(&heights, columns, 0.5).unwrap();
        let ShapeKind::Mesh(vertices, triangles) = field.kind() else { panic!("{field:?}") };
        let mesh = Shape::mesh(&vertices, &triangles).unwrap();
        let worlds = [field, mesh].map(|it| holding(&(it, Pose::IDENTITY)));
        for _ in 0..500 {
            let (from, way) =
                (random_vector(&mut random, 3.0).as_dvec3(), random_direction(&mut random));
            let (from, reach) = (from.with_y(0.3 * from.y), random.range(0.1..4.0));
            let [ours, theirs] = worlds.each_ref().map(|world| {
                let (mut met, mut near) = (Vec::new(), Vec::new());
                world.ray(from, way, reach).all(&mut met);
                world.closest_point(from, 0.3 * reach).all(&mut near);
                (met, near)
            });
            assert_eq!(ours, theirs);
        }
    }
}
