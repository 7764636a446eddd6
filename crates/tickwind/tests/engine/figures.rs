//! Prefabs, animation and picking in a game.

use crate::yard::{Number, Stick, link, void, yard};
use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;
use tickwind::assets::{Channel, Clip, Interpolation, Model, MorphTarget, Node, Property};
use tickwind::net::ServerEvent;
use tickwind::physics::Shape;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Simulation};
use tickwind::view::primitives::cuboid;

/// A cube with a hand. `Reach` takes the hand from x = 0 to 4 in 2 s, with a marker at 0.5 s.
fn puppet() -> Prefab {
    let mut mesh = cuboid(Vec3::splat(0.5));
    let positions = vec![Vec3::Y; mesh.positions.len()];
    mesh.morph_targets.push(MorphTarget { name: "Smile".into(), positions, normals: Vec::new() });
    let mut model = Model::from(mesh);
    model.nodes[0].morph_weights = vec![0.0];
    model.nodes.push(Node { name: "Hand".into(), ..Node::default() });
    let (property, interpolation) = (Property::Translation, Interpolation::Linear);
    let values = vec![0.0, 0.0, 0.0, 4.0, 0.0, 0.0];
    let channels =
        vec![Channel { node: 1, property, interpolation, times: vec![0.0, 2.0], values }];
    model.clips.push(Clip { name: "Reach".into(), duration: 2.0, channels, markers: Vec::new() });
    model.clips[0].mark("grab", 0.5);
    Prefab::built(model).part(Part::new("hand", Volume::Sphere(0.05)).on_bone("Hand"))
}

fn with_puppet(game: Game, animation: Animation<'static>) -> Game {
    game.prefab("puppet", puppet()).on_start(move |game| {
        let figure = Figure::new(game.prefab("puppet"));
        let puppet = game.spawn((Tag::new("puppet"), Pose::at(0.0, 5.0, -30.0), figure));
        game.play(puppet, animation);
    })
}

fn errors(lab: &mut Lab) -> Vec<String> {
    let events = lab.take_events().into_iter();
    events
        .filter_map(|event| if let ServerEvent::Error(text) = event { Some(text) } else { None })
        .collect()
}

#[test]
fn a_playing_clip_costs_no_bytes_and_its_bones_are_drawn_between_ticks() {
    let received = [Animation::none(), Animation::new("Reach")].map(|animation| {
        let game = with_puppet(void(), animation).on_start(|game| {
            let torch =
                game.spawn((Tag::new("torch"), Look::new(0xff).shape(Collider::Sphere(0.1))));
            let puppet = game.tagged("puppet")[0];
            game.attach(torch, puppet, "Hand");
        });
        let mut lab = Lab::new(game, 1);
        let seat = lab.join(link(100, 0.0));
        lab.seat(seat).set_frame_rate(144);
        lab.run(4.5);
        let (before, mut places) = (lab.seat(seat).client().stats().bytes_received, Vec::new());
        lab.run_watching(1.0, |lab, drawn| {
            let torch = lab.seat(seat).picture().find(|(style, _)| style.scale.x == 0.1);
            places.extend(drawn.and(torch).map(|(_, pose)| pose.position.x));
        });
        let steps: Vec<_> = places.windows(2).map(|pair| (pair[1] - pair[0]) * 144.0).collect();
        (lab.seat(seat).client().stats().bytes_received - before, steps)
    });
    assert_eq!(received[0].0, received[1].0);
    assert!(
        received[1].1.len() > 100 && received[1].1.iter().all(|speed| (speed - 2.0).abs() < 0.2),
        "{:?}",
        received[1].1
    );
}

#[test]
fn a_players_clips_and_root_motion_are_predicted_exactly_and_report_each_event_once() {
    let game = || {
        let join = |game: &mut Authority, player| {
            let figure = Figure::new(game.prefab("puppet"));
            game.insert(player, (figure, Number(0)));
        };
        let act = |game: &mut Predicted| {
            for (player, stick) in game.query::<(Entity, &Stick)>().iter() {
                let reach = Animation::new("Reach").once().root_motion("Hand");
                game.play(player, if stick.button { reach } else { Animation::none() });
                game.morph(player, "Smile", stick.button.then_some(0.5));
            }
        };
        let count = |game: &mut Predicted| {
            for event in game.events::<Animated>().collect::<Vec<_>>() {
                let worth = if event.moment == Moment::Marker("grab".into()) { 1 } else { 100 };
                game.get_mut::<Number>(event.entity).unwrap().0 += worth;
            }
        };
        yard().prefab("puppet", puppet()).on_join(join).predict(act).predict_in(Phase::Late, count)
    };
    let mut lab = Lab::new(game(), 2);
    lab.server().last_tick().0.set_sync_test(true);
    let seat = lab.join(link(150, 0.02));
    lab.run(3.0);
    lab.seat(seat).script(|_| Stick { button: true, ..Stick::default() });
    lab.run(4.0);
    let me = lab.seat(seat).me();
    assert_eq!(*lab.world().get::<Number>(me).unwrap(), Number(101));
    assert_eq!(lab.seat(seat).client().stats().corrections, 0);
    lab.seat(seat).frame(|frame| {
        let scene = frame.scene();
        assert!((scene.pose(me).unwrap().position.x - 4.0).abs() < 0.01);
        assert_eq!(scene.bone(me, "Hand"), scene.pose(me));
        assert_eq!(
            (scene.playing(me), &scene.model_pose(me).unwrap().morph_weights[0][..]),
            (Some(("Reach", 2.0)), &[0.5][..])
        );
    });
}

#[test]
fn a_part_on_a_moving_bone_is_hit_where_the_shooter_saw_it_even_after_the_clip_has_stopped() {
    #[derive(Component, Clone)]
    struct Shot(DVec3);
    let game = with_puppet(void(), "Reach".into()).on_message(|game, player, Shot(at)| {
        let ray = Ray::new(at + DVec3::Z * 9.0, Vec3::NEG_Z);
        let seen = game.scene_as_seen_by(player).pick(ray, 20.0, &Filter::default()).unwrap();
        assert_eq!(seen.part.as_deref(), Some("hand"));
        assert!((seen.distance - 8.95).abs() < 0.005);
        assert_eq!(game.scene().pick(ray, 20.0, &Filter::default()), None);
        let hits = game.get::<Number>(player).map_or(0, |hits| hits.0);
        game.insert(player, Number(hits + 1));
    });
    let stop = |game: &mut Authority| {
        (game.tick().0 == 205).then(|| game.play(game.tagged("puppet")[0], Animation::none()));
    };
    let mut lab = Lab::new(game.on_server(stop), 3);
    let seat = lab.join(link(150, 0.0));
    lab.run(2.6);
    for _ in 0..3 {
        lab.seat(seat).frame(|frame| {
            frame
                .send(Shot(frame.scene().bone(frame.tagged("puppet")[0], "Hand").unwrap().position))
        });
        lab.run(0.4);
    }
    let me = lab.seat(seat).me();
    assert_eq!(*lab.world().get::<Number>(me).unwrap(), Number(3));
}

#[test]
fn picking_takes_parts_then_bodies_then_hitboxes_then_bounds_with_pose_and_scale() {
    let cube = || Prefab::built(cuboid(Vec3::ONE).into());
    let parts = Prefab::empty()
        .part(Part::new("rim", Volume::Cylinder(0.25, 2.0)))
        .part(Part::new("nose", Volume::Capsule(0.25, 1.0)).at(Pose::at(0.0, 0.0, 1.0)));
    let game = Game::new("shelf")
        .prefab("parts", parts)
        .prefab("shifted", Prefab::composite([("parts", Pose::at(0.0, 0.0, 1.0))]))
        .prefab("ball", cube().hitbox(Hitbox::Shape(Shape::sphere(0.5).unwrap())))
        .prefab("cube", cube())
        .prefab("coin", Prefab::empty().part(Part::new("face", Volume::Circle(1.0))))
        .on_start(|game| {
            let turn = Quat::from_rotation_y(FRAC_PI_2);
            for (x, name) in [(10.0, "shifted"), (20.0, "ball"), (30.0, "cube")] {
                game.spawn((
                    Pose::at(x, 0.0, 0.0).turned(turn),
                    Figure::new(game.prefab(name)).scaled(2.0),
                ));
            }
            game.spawn((
                Pose::at(40.0, 0.0, 0.0),
                Body::fixed(Collider::Sphere(3.0)).layers(2, 0),
                Figure::new(game.prefab("cube")),
            ));
            game.spawn((Pose::at(50.0, 0.0, 0.0), Figure::new(game.prefab("coin"))));
        });
    let simulation = Simulation::start(game.into_rules(), Assets::default(), 0);
    let (scene, along) = (simulation.observer().scene(), Ray::new(DVec3::ZERO, Vec3::X));
    let all = scene.pick_all(along, 99.0, &Filter::default());
    let found: Vec<_> = all
        .iter()
        .map(|hit| (hit.part.as_deref(), (hit.distance * 100.0).round() / 100.0))
        .collect();
    let (rim, nose, face) = (Some("rim"), Some("nose"), Some("face"));
    assert_eq!(
        found,
        [(rim, 11.5), (nose, 13.5), (None, 19.0), (None, 28.0), (None, 37.0), (face, 49.0)]
    );
    assert_eq!(scene.pick(along, 99.0, &Filter::ignoring(all[0].entity)).as_ref(), Some(&all[2]));
    assert_eq!(scene.pick(along, 99.0, &Filter::default().layers(2)).as_ref(), Some(&all[4]));
    assert_eq!(scene.pick(along, 11.0, &Filter::default()), None);
    let from_above =
        |x| scene.pick(Ray::new(dvec3(x, 0.0, 7.0), Vec3::NEG_Z), 99.0, &Filter::default());
    assert_eq!((from_above(50.9).map(|hit| hit.distance), from_above(51.1)), (Some(7.0), None));
}

#[test]
fn files_reach_clients_and_saves_and_a_missing_one_fails_once_and_shows_a_placeholder() {
    let gltf = br#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":72}],
        "buffers":[{"byteLength":72,"uri":"Rock.bin"}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":6,"type":"VEC3"}]}"#;
    let corners = [Vec3::X, Vec3::Z, Vec3::Y, -Vec3::X, -Vec3::Z, Vec3::Y];
    let bytes = corners.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let files = BTreeMap::from([
        ("things/rock.gltf".to_owned(), gltf.to_vec()),
        ("things/rock.bin".into(), bytes),
    ]);
    let game = || {
        let game = yard().prefab(
            "rock",
            Prefab::model("things/rock.gltf").hitbox(Hitbox::Hull).with("worth", 5),
        );
        game.prefab("lost", Prefab::model("things/lost.glb")).on_start(|game| {
            for (x, name) in [(5.0, "rock"), (10.0, "lost"), (15.0, "rokc")] {
                let prefab = game.prefab(name);
                game.spawn((
                    Pose::at(x, 2.0, 0.0),
                    Figure::new(prefab),
                    Body::dynamic(Collider::Model(prefab)),
                ));
            }
        })
    };
    let mut lab = Lab::with(game(), |rules| {
        Simulation::start(rules.clone(), Assets::gather(&rules, &files), 4)
    });
    let seat = lab.join(link(50, 0.0));
    lab.run(4.0);
    let errors = errors(&mut lab);
    assert!(
        errors.len() == 2
            && errors[0].starts_with("things/lost.glb: ")
            && errors[1].ends_with("mean \"rock\"?"),
        "{errors:?}"
    );
    assert_eq!(lab.seat(seat).picture().count(), 4);
    let describe = |world: &Observer| {
        let (assets, rock) = (world.assets(), world.prefab("rock"));
        assert_eq!(assets.metadata(rock, "worth"), Some("5"));
        let (lost, cube) = (world.prefab("lost"), Model::placeholder());
        let mut shown = assets.model(lost).unwrap().clone();
        if let Some(file) = assets.picture_file(lost, 0) {
            shown.images[0] = tickwind::assets::Image::from_bytes("", file).unwrap();
        }
        assert_eq!(shown, cube);
        let heights = world
            .query::<&Pose>()
            .with::<Figure>()
            .iter()
            .map(|it| (it.position.y * 10.0).round())
            .collect::<Vec<_>>();
        (assets.collider(rock).unwrap().digest(), heights)
    };
    let on_server = describe(lab.server().simulation().observer());
    assert_eq!(on_server.1, [0.0, 5.0, 5.0]);
    assert_eq!(lab.seat(seat).frame(|frame| describe(frame)), on_server);
    let save = lab.server().simulation().save().unwrap();
    assert_eq!(
        describe(Simulation::load(game().into_rules(), &save).unwrap().observer()),
        on_server
    );
}

#[test]
fn a_distant_figure_is_posed_once_in_eight_ticks_at_any_frame_rate() {
    for rate in [30, 144] {
        let mut lab = Lab::new(with_puppet(void(), Animation::new("Reach")), 1);
        lab.join(link(0, 0.0));
        lab.seat(0).set_frame_rate(rate);
        let [near, far] = [3.0, 5000.0].map(|metres| {
            lab.run(1.0);
            lab.seat(0)
                .frame(|frame| frame.view.camera = Camera::new(Pose::at(0.0, 5.0, metres - 30.0)));
            let before = lab.seat(0).uploads();
            lab.run(4.0);
            lab.seat(0).uploads() - before
        });
        assert!(near >= 119 && far.abs_diff(4 * 60 / 8) <= 1, "{near} and {far} at {rate} Hz");
    }
}
