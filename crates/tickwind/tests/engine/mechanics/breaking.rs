use super::*;

const WALL: Vec3 = vec3(2.0, 1.5, 0.1);

/// The volume that is fixed, the volume that is loose, and in how many parts that is.
fn census(simulation: &Simulation) -> (f32, f32, usize) {
    let (mut fixed, mut loose, mut parts) = (0.0, 0.0, 0);
    for (_, body) in simulation.world().query::<(&Fragment, &Body)>().iter() {
        let volume =
            body.mass.unwrap_or(8.0 * WALL.element_product() * body.density) / body.density;
        match body.kind {
            tickwind::sim::BodyKind::Dynamic => (loose, parts) = (loose + volume, parts + 1),
            _ => fixed += volume,
        }
    }
    (fixed, loose, parts)
}

fn wall(game: &mut Authority) -> Entity {
    let wall = Body::fixed(Collider::Box(WALL)).density(500.0);
    game.spawn((
        wall,
        Breakable::new(40, 4.0).debris(0.0),
        Look::new(0xc8704a),
        Pose::at(0.0, 1.5, 0.0),
    ))
}

#[test]
fn a_gentle_ball_bounces_off_and_a_fast_one_makes_a_hole_that_leaves_the_rest_standing() {
    for (speed, breaks) in [(3.0, false), (25.0, true)] {
        let (mut simulation, ball) = scene(plugins::breaking, move |game| {
            wall(game);
            let ball = Body::dynamic(Collider::Sphere(0.2)).mass(40.0);
            game.spawn((ball, Pose::at(0.0, 1.8, 1.2), Velocity::linear(Vec3::NEG_Z * speed)))
        });
        run(&mut simulation, 3.0);
        let (fixed, loose, parts) = census(&simulation);
        assert_near(fixed + loose, 8.0 * WALL.element_product(), 1e-3);
        assert_eq!(
            (parts > 1, place(&simulation, ball).z < -0.3),
            (breaks, breaks),
            "{parts} {}",
            place(&simulation, ball)
        );
        assert!(
            fixed > loose && simulation.world().query::<&Fragment>().without::<Look>().count() == 0
        );
    }
}

#[test]
fn the_top_of_a_wall_falls_when_its_foot_is_broken() {
    let cut = |game: &mut Predicted| {
        for x in [-1.6, -0.8, 0.0, 0.8, 1.6]
            .into_iter()
            .filter(|_| game.tick().0 == 5)
            .collect::<Vec<_>>()
        {
            let standing = game
                .query::<(Entity, &Fragment, &Body)>()
                .iter()
                .map(|it| it.0)
                .find(|&it| game.mass(it) == Some(0.0));
            standing.into_iter().for_each(|wall| game.shatter(wall, dvec3(x, 0.2, 0.0), 0.8));
        }
    };
    let (mut simulation, _) = scene(|game| game.with(plugins::breaking).predict(cut), wall);
    run(&mut simulation, 0.2);
    let (fixed, loose, parts) = census(&simulation);
    assert!(fixed == 0.0 && loose > 2.39 && parts < 25, "{fixed} {loose} {parts}");
}

#[test]
fn a_fixed_wall_falls_when_the_one_under_it_is_broken() {
    let smash = |game: &mut Predicted| {
        if game.tick().0 == 5 {
            let lower = game.query::<&Breakable>().entities()[0];
            game.shatter(lower, DVec3::ZERO, 10.0);
        }
    };
    let (mut simulation, _) = scene(
        |game| game.with(plugins::breaking).predict(smash),
        |game| {
            let [_, upper] = [wall(game), wall(game)];
            game.insert(upper, Pose::at(0.0, 4.5, 0.0));
        },
    );
    run(&mut simulation, 0.2);
    assert_eq!(census(&simulation).0, 0.0);
}

#[test]
fn a_wall_shields_from_a_blast() {
    let blast = |game: &mut Predicted| {
        if game.tick().0 == 5 {
            game.explode(Explosion::new(dvec3(0.0, 0.5, 0.0), 6.0));
        }
    };
    let (mut simulation, [open, hidden]) = scene(
        |game| game.with(plugins::breaking).predict(blast),
        |game| {
            game.spawn((Body::fixed(Collider::Box(WALL)), Pose::at(0.0, 1.5, -1.0)));
            [2.0, -2.0].map(|z| game.spawn((wooden(0.3, 20.0), Pose::at(0.0, 0.3, z))))
        },
    );
    run(&mut simulation, 2.0);
    assert!(place(&simulation, open).z > 5.0);
    assert_near(place(&simulation, hidden).z, -2.0, 1e-3);
}

#[test]
fn a_glued_overhang_stands_until_its_support_goes() {
    let (mut simulation, blocks) = scene(plugins::breaking, |game| {
        let blocks = [(0.0, 0.5), (0.0, 1.5), (1.0, 1.5), (2.0, 1.5)]
            .map(|(x, y)| game.spawn((wooden(0.5, 60.0), Pose::at(x, y, 0.0))));
        assert_eq!(glue(game, &blocks, 8000.0, 4000.0).len(), 4);
        blocks
    });
    run(&mut simulation, 3.0);
    assert!(place(&simulation, blocks[3]).y > 1.45 && is_asleep(&simulation, blocks[3]));
    simulation.world_mut().despawn(blocks[0]);
    run(&mut simulation, 2.0);
    assert!(place(&simulation, blocks[3]).y < 0.6);
}

#[test]
fn smashing_is_never_corrected() {
    let script = |frame: &Frame, seconds: f32| {
        let own = frame.get::<Pose>(frame.me().unwrap()).unwrap().position;
        let way = (dvec3((f64::from(seconds) / 8.0) % 7.0 - 1.5, 0.0, -4.0) - own).as_vec3();
        Controls {
            walk: level(way) * f32::from(way.length() > 2.5),
            look: way,
            act: beat(seconds, 4.0) && seconds > 1.0,
            ..Controls::default()
        }
    };
    play(smash::game, script, |world| world.query::<&Fragment>().count() > 3);
}

/// A glTF file of a closed tetrahedron, and its buffer.
fn rock_files() -> std::collections::BTreeMap<String, Vec<u8>> {
    let gltf = br#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":144}],
        "buffers":[{"byteLength":144,"uri":"rock.bin"}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":12,"type":"VEC3"}]}"#;
    let [o, x, y, z] = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let corners = [o, y, x, o, x, z, o, z, y, x, y, z];
    let bytes = corners.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    [("rock.gltf".into(), gltf.to_vec()), ("rock.bin".into(), bytes)].into()
}

#[test]
fn a_model_that_is_cut_when_cooked_reaches_clients_with_its_pieces_and_breaks_into_them() {
    for (hitbox, asked, pieces) in
        [(Hitbox::Hull, 0, 20), (Hitbox::None, 0, 20), (Hitbox::Hull, 5, 5)]
    {
        let game = crate::yard::yard()
            .with(plugins::breaking)
            .prefab("rock", Prefab::model("rock.gltf").hitbox(hitbox).cut(20))
            .on_start(move |game| {
                let rock = Body::fixed(Collider::Model(game.prefab("rock")));
                let figure = Figure::new(game.prefab("rock"));
                game.spawn((
                    rock,
                    figure,
                    Breakable::new(asked, 50.0).debris(0.0),
                    Pose::at(1.5, 0.0, 0.0),
                ));
            })
            .predict(|game| {
                let rock = game.query::<&Fragment>().entities().pop();
                rock.filter(|_| game.tick().0 == 200)
                    .inspect(|&it| game.shatter(it, DVec3::ZERO, 9.0));
            });
        let mut lab = Lab::with(game, |rules| {
            let assets = tickwind::sim::Assets::gather(&rules, &rock_files());
            Simulation::start(rules, assets, 1)
        });
        let seat = lab.join(link(150, 0.0));
        lab.run(2.5);
        let cooked =
            |world: &Observer| world.assets().derived(world.prefab("rock")).map(<[u8]>::to_vec);
        let servers = cooked(lab.server().simulation().observer());
        assert!(servers.is_some() && lab.seat(seat).frame(|it| cooked(it)) == servers);
        lab.run(1.5);
        assert_eq!(lab.world().query::<(&Fragment, &Body)>().count(), pieces);
        assert_eq!(
            lab.seat(seat).picture().count(),
            1 + pieces,
            "the player and each piece are drawn"
        );
        assert_eq!(faults(&mut lab), [""; 0]);
    }
}

#[test]
fn the_pieces_of_a_model_share_out_its_surface_with_its_texture_and_are_closed() {
    let cube = tickwind::assets::Model::placeholder();
    let (mut simulation, whole) = scene(
        |game| {
            game.with(plugins::breaking)
                .prefab("crate", Prefab::built(cube).hitbox(Hitbox::Hull).cut(9))
        },
        |game| {
            game.spawn((
                Body::fixed(Collider::Model(game.prefab("crate"))),
                Breakable::default(),
                Pose::IDENTITY,
            ))
        },
    );
    run(&mut simulation, 0.1);
    let (world, mut outer_area, mut volume) = (simulation.observer(), 0.0, 0.0);
    let fragment = world.get::<Fragment>(whole).unwrap();
    for piece in 0..9 {
        let (centre, meshes) = fragment.meshes_of(world, 1 << piece).unwrap();
        let [mesh] = &meshes[..] else { panic!("it has {} meshes", meshes.len()) };
        assert_eq!(mesh.material, Some(0));
        for triangle in mesh.triangles.iter().map(|it| it.map(|at| at as usize)) {
            let [a, b, c] = triangle.map(|at| mesh.positions[at] - centre);
            volume += a.dot(b.cross(c)) / 6.0;
            if mesh.colors[triangle[0]].x < 1.0 {
                continue;
            }
            outer_area += (b - a).cross(c - a).length() / 2.0;
            for at in triangle {
                let (point, axis) = (mesh.positions[at], mesh.normals[at].abs().max_position());
                let laid = vec2(point[(axis + 1) % 3], point[(axis + 2) % 3]) + 0.5;
                assert!(mesh.uvs[at].abs_diff_eq(laid, 1e-4), "{} at {point}", mesh.uvs[at]);
            }
        }
    }
    assert_near(outer_area, 6.0, 1e-3);
    assert_near(volume, 1.0, 1e-3);
}
