use super::*;

fn points(simulation: &Simulation, entity: Entity) -> Vec<Vec3> {
    let particles = simulation.world().get::<Particles>(entity).unwrap();
    particles.positions.iter().map(|it| particles.origin.as_vec3() + it).collect()
}

fn sleeps(simulation: &Simulation, entity: Entity) -> bool {
    simulation.world().get::<Particles>(entity).unwrap().is_asleep()
}

fn volume(simulation: &Simulation, entity: Entity) -> f32 {
    SoftMesh::of(simulation.observer(), entity).unwrap().volume(&points(simulation, entity))
}

#[test]
fn a_rope_hangs_in_a_catenary_and_sleeps() {
    // y = a·cosh(x / a), with a = 2 and ends at x = ±2.
    let cosh = |x: f32| (portable::exp(x) + portable::exp(-x)) / 2.0;
    let (length, end) = (2.0 * (portable::exp(1.0_f32) - portable::exp(-1.0_f32)), Vec3::X * 4.0);
    let (mut simulation, rope) = scene(plugins::soft_bodies, move |game| {
        game.spawn((
            SoftBody::rope(end, length).pinned(Vec3::ZERO).pinned(end),
            Pose::at(-2.0, 5.0, 0.0),
        ))
    });
    run(&mut simulation, 15.0);
    for point in points(&simulation, rope) {
        assert_near(point.y, 5.0 + 2.0 * (cosh(point.x / 2.0) - cosh(1.0)), 0.03);
    }
    assert!(sleeps(&simulation, rope));
}

#[test]
fn a_rope_holds_a_hundred_times_its_weight_without_stretching_and_drops_it_when_untied() {
    let (mut simulation, [rope, load]) = scene(plugins::soft_bodies, |game| {
        let (load, end) =
            (game.spawn((wooden(0.2, 100.0), Pose::at(2.0, 4.8, 0.0))), Vec3::X * 2.0);
        [
            game.spawn((
                SoftBody::rope(end, 2.0).pinned(Vec3::ZERO).tied(end, load, Vec3::Y * 0.2),
                Pose::at(0.0, 5.0, 0.0),
            )),
            load,
        ]
    });
    for _ in 0..300 {
        run(&mut simulation, 1.0 / 60.0);
        let knot = pose(&simulation, load).to_world(Vec3::Y * 0.2);
        assert!(
            knot.distance(DVec3::Y * 5.0) < 2.06 && place(&simulation, load).y < 4.82,
            "{knot}"
        );
    }
    edit(&mut simulation, rope, |it: &mut SoftBody| _ = it.pins.pop());
    run(&mut simulation, 3.0);
    assert!(place(&simulation, load).y < 0.4);
}

#[test]
fn a_crane_lifts_a_load_that_has_fallen_asleep() {
    let (mut simulation, [crane, rope, load]) = scene(plugins::soft_bodies, |game| {
        let crane = game.spawn((Body::kinematic(Collider::Sphere(0.1)), Pose::at(0.0, 2.4, 0.0)));
        let (load, end) =
            (game.spawn((wooden(0.2, 20.0), Pose::at(0.0, 0.2, 0.0))), Vec3::NEG_Y * 2.0);
        let rope = SoftBody::rope(end, 2.0).tied(Vec3::ZERO, crane, Vec3::ZERO).tied(
            end,
            load,
            Vec3::Y * 0.2,
        );
        [crane, game.spawn((rope, Pose::at(0.0, 2.4, 0.0))), load]
    });
    run(&mut simulation, 5.0);
    assert!(sleeps(&simulation, rope) && is_asleep(&simulation, load));
    simulation.world_mut().insert(crane, Velocity::linear(Vec3::Y));
    run(&mut simulation, 2.0);
    assert_near(place(&simulation, load).y, 2.2, 0.1);
}

#[test]
fn a_sleeping_cloth_notices_only_its_own_ground_going_and_restarts_where_it_began() {
    let (mut simulation, [cloth, table, far]) = scene(plugins::soft_bodies, |game| {
        let [table, far] = [0.0, 50.0]
            .map(|x| game.spawn((Body::fixed(Collider::Box(Vec3::ONE)), Pose::at(x, 1.0, 0.0))));
        [game.spawn((SoftBody::cloth(Vec2::ONE, [6, 6]), Pose::at(0.0, 2.5, 0.0))), table, far]
    });
    run(&mut simulation, 3.0);
    let before = simulation.world().get::<Particles>(cloth).unwrap().clone();
    simulation.world_mut().despawn(far);
    run(&mut simulation, 0.1);
    assert!(before.is_asleep() && *simulation.world().get::<Particles>(cloth).unwrap() == before);
    simulation.world_mut().despawn(table);
    run(&mut simulation, 3.0);
    assert!(points(&simulation, cloth)[0].y < 0.1);
    simulation.world_mut().remove::<Particles>(cloth);
    run(&mut simulation, 1.0 / 60.0);
    assert_near(points(&simulation, cloth)[0].y, 2.5, 0.01);
}

#[test]
fn a_cloth_drapes_over_a_ball_and_another_catches_one() {
    let (mut simulation, [draped, ball]) = scene(plugins::soft_bodies, |game| {
        game.spawn((Body::fixed(Collider::Sphere(0.5)), Pose::at(0.0, 1.0, 0.0)));
        let cloth = SoftBody::cloth(Vec2::splat(2.0), [16, 16]);
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        game.spawn((
            corners.iter().fold(cloth.clone(), |it, &(x, z)| it.pinned(vec3(x, 0.0, z))),
            Pose::at(9.0, 2.0, 0.0),
        ));
        [
            game.spawn((cloth, Pose::at(0.0, 1.8, 0.0))),
            game.spawn((Body::dynamic(Collider::Sphere(0.25)).mass(3.0), Pose::at(9.0, 3.0, 0.0))),
        ]
    });
    run(&mut simulation, 8.0);
    let points = points(&simulation, draped);
    assert!(
        points.iter().all(|it| it.distance(Vec3::Y) > 0.5)
            && points.iter().any(|it| it.y > 1.5)
            && points.iter().any(|it| it.y < 0.8)
    );
    assert_near(place(&simulation, ball).y, 2.0, 0.35);
}

#[test]
fn tetrahedra_fill_the_volume_of_any_closed_mesh() {
    // An L, which is not convex.
    let outline = [(0.0, 0.0), (2.0, 0.0), (2.0, 0.7), (0.7, 0.7), (0.7, 2.0), (0.0, 2.0)];
    let corners: Vec<_> =
        [0.0, 0.8].iter().flat_map(|&z| outline.map(|(x, y)| vec3(x, y, z))).collect();
    let caps = (1..5).flat_map(|at| [[0, at + 1, at], [6, at + 6, at + 7]]);
    let sides = (0..6)
        .flat_map(|at| [[at, (at + 1) % 6, (at + 1) % 6 + 6], [at, (at + 1) % 6 + 6, at + 6]]);
    let bent = Geometry::mesh(corners, caps.chain(sides).collect());
    for shape in [
        Collider::Box(vec3(0.3, 0.5, 0.9)),
        Collider::Sphere(0.5),
        Collider::Cone(0.5, 0.5),
        Collider::Custom,
    ] {
        let geometry = bent.clone();
        let (simulation, solid) = scene(plugins::soft_bodies, move |game| {
            game.spawn((SoftBody::solid(shape, 10.0), geometry.clone()))
        });
        let surface = simulation.observer().shape_of(shape, Some(&bent)).unwrap().triangles();
        let (wanted, mesh) = (
            surface.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum(),
            SoftMesh::of(simulation.observer(), solid).unwrap(),
        );
        assert_near(mesh.volume(&mesh.rest), wanted, 0.02 * wanted);
    }
}

#[test]
fn a_jelly_keeps_its_volume_under_a_load_that_it_holds_up_and_both_sleep() {
    let (mut simulation, [jelly, load]) = scene(plugins::soft_bodies, |game| {
        let jelly = SoftBody::solid(Collider::Box(vec3(0.7, 0.35, 0.7)), 40.0);
        [
            game.spawn((jelly, Pose::at(0.0, 0.4, 0.0))),
            game.spawn((wooden(0.35, 80.0), Pose::at(0.0, 1.6, 0.0))),
        ]
    });
    run(&mut simulation, 10.0);
    assert_near(volume(&simulation, jelly), 1.372, 0.03);
    assert!((0.8..1.1).contains(&place(&simulation, load).y), "{}", place(&simulation, load));
    assert!(sleeps(&simulation, jelly) && is_asleep(&simulation, load));
    simulation.world_mut().despawn(jelly);
    run(&mut simulation, 2.0);
    assert_near(place(&simulation, load).y, 0.35, 0.02);
}

#[test]
fn walking_into_soft_things_is_never_corrected() {
    let script = |frame: &Frame, seconds: f32| Controls {
        walk: level(towards(frame, seconds / 3.0, |_: &SoftBody| true))
            + Vec2::from_angle(2.0 * seconds),
        ..Controls::default()
    };
    play(bend::game, script, |world| {
        world.query::<&Particles>().iter().filter(|it| !it.is_asleep()).count() == 3
    });
}
