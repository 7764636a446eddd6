//! Components by name, and those that have no Rust type.

use crate::yard::*;
use tickwind::prelude::*;
use tickwind::sim::files::{Playback, Replay};
use tickwind::sim::{RegistryError, Simulation};

fn stamina() -> Declaration {
    Declaration::new("Stamina").field("left", 1.0_f32).field("jumps", 0_u32)
}

fn number(world: &Observer, entity: Entity, path: &str) -> f64 {
    world.get_named(entity, path).unwrap().number().unwrap()
}

/// Walking spends stamina, which sets the pace, so that a wrong value shows in the pose.
fn tiring(stamina: Declaration) -> Game {
    yard()
        .declare(stamina.replicated(Share::default()))
        .on_join(|game, player| game.set_named(player, "Stamina", Value::record([])))
        .predict(|game| {
            for runner in game.query_named("Stamina") {
                let Some(walk) = game.get::<Walker>(runner).map(|it| it.walk) else { continue };
                let left =
                    number(game, runner, "Stamina.left") * (1.0 - 1e-4 * f64::from(walk.length()));
                game.set_named(runner, "Stamina.left", left);
                game.get_mut::<Walker>(runner)
                    .into_iter()
                    .for_each(|mut it| it.walk *= left as f32);
            }
        })
}

#[test]
fn a_declared_component_is_replicated_predicted_saved_and_replayed() {
    let mut lab = Lab::new(tiring(stamina()), 1);
    lab.record();
    lab.server().last_tick().0.set_sync_test(true);
    let [runner, watcher] = [(); 2].map(|()| lab.join(link(150, 0.02)));
    lab.run_until_playing();
    lab.run(1.0);
    lab.seat(runner).script(restless);
    compare_every_tick(&mut lab, runner, 5.0);
    lab.seat(runner).script(|_| Stick::default());
    lab.run(2.0);
    assert_eq!(faults(&mut lab), [""; 0]);

    let me = lab.seat(runner).me();
    let left = number(lab.server().simulation().observer(), me, "Stamina.left");
    assert!(left < 0.95, "{left}");
    for seat in [runner, watcher] {
        assert_eq!(lab.seat(seat).frame(|frame| number(frame, me, "Stamina.left")), left);
    }

    let simulation = lab.server().last_tick().0;
    let (rules, hash, file) =
        (simulation.rules().clone(), simulation.hash(), simulation.save().unwrap());
    assert_eq!(Simulation::load(rules.clone(), &file).unwrap().hash(), hash);
    let replay = Replay::open(lab.take_recording()).unwrap();
    assert_eq!(replay.verify(&rules).unwrap(), hash);

    let later = || {
        Declaration::new("Breath")
            .was("Stamina")
            .renamed_field("now", &["left"], 0.0_f64)
            .field("most", 7_u8)
    };
    let rules =
        |declared: Declaration| yard().declare(declared.replicated(Share::default())).into_rules();
    let refusal = Simulation::load(rules(later()), &file).err().unwrap().to_string();
    assert!(refusal.contains("jumps"), "{refusal}");
    let loaded = Simulation::load(rules(later().dropped("jumps")), &file).unwrap();
    let mut playback = Playback::new(replay, rules(later())).unwrap();
    playback.seek(f64::MAX).unwrap();
    for world in [loaded.observer(), playback.simulation().observer()] {
        assert_eq!(["Breath.now", "Breath.most"].map(|path| number(world, me, path)), [left, 7.0]);
    }
}

#[test]
fn a_rust_type_is_read_and_written_by_name_even_before_its_first_use() {
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Trapdoor {
        #[data(default = 2.5)]
        delay: f32,
        leads_to: Option<String>,
    }

    let game = void().on_start(|game| {
        let thing = game.spawn(Tag::new("thing"));
        game.set_named(thing, "Trapdoor.leads_to", "cellar");
        game.set_named(thing, "Pose.position", vec![1.into(), 2.5.into(), 3.into()]);
        game.set_named(
            thing,
            "Body",
            Value::record([("kind", "Static".into()), ("friction", 1.into())]),
        );
        game.set_named(thing, "Body.collider.Sphere", 2.0);
        game.set_named(thing, "Zone", 4);
        game.remove_named(thing, "Zone");
    });
    let simulation = simulation_of(game);
    let (world, thing) = (simulation.observer(), simulation.world().tagged("thing")[0]);
    assert_eq!(
        *world.get::<Trapdoor>(thing).unwrap(),
        Trapdoor { delay: 2.5, leads_to: Some("cellar".into()) }
    );
    assert_eq!(*world.get::<Pose>(thing).unwrap(), Pose::at(1.0, 2.5, 3.0));
    assert_eq!(
        *world.get::<Body>(thing).unwrap(),
        Body::fixed(Collider::Sphere(2.0)).friction(1.0)
    );
    assert_eq!(world.raycast(dvec3(1.0, 9.0, 3.0), Vec3::NEG_Y, 99.0, None).unwrap().distance, 4.5);
    assert_eq!(
        (world.query_named("Trapdoor"), world.get_named(thing, "Zone")),
        (vec![thing], None)
    );

    let registry = simulation.rules().registry();
    let (pose, trapdoor) = (registry.find("Pose").unwrap(), registry.find("Trapdoor").unwrap());
    assert_eq!((pose.share, pose.is_blended, trapdoor.share), (Some(Share::default()), true, None));
    assert_eq!(trapdoor.default_value().get("delay"), Some(&2.5.into()));
}

#[test]
fn a_bad_name_or_value_is_refused_with_the_mend_and_changes_nothing() {
    let mut simulation = simulation_of(void().declare(stamina()));
    let (rules, world) = (simulation.rules().clone(), simulation.world_mut());
    let thing = world.spawn(Pose::IDENTITY);
    let hash = world.hash();
    for (path, value, cause) in [
        ("Stamena.left", 1.into(), "Stamina"),
        ("Stamina.lift", 1.into(), "no field \"lift\" among left, jumps"),
        ("Stamina.jumps", (-1).into(), "in `jumps`, expected a whole number from 0 to 4294967295"),
        ("Stamina.jumps", 0.5.into(), "a whole number"),
        ("Stamina.left", f32::NAN.into(), "a finite number"),
        ("Stamina.left", 1e300.into(), "a finite number"),
        (
            "Pose",
            Value::record([("position", vec![1.into(); 3].into()), ("rotation", "up".into())]),
            "in `rotation`",
        ),
        ("Body.kind", "Floppy".into(), "Static, Kinematic, Dynamic"),
        ("tickwind::Solid", 1.into(), "component"),
    ] {
        let refusal = rules.registry().write(world, thing, path, &value).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{path}: {refusal}");
    }
    assert_eq!(world.hash(), hash);
    assert_eq!(
        rules.registry().read(world, thing, "Pose.size"),
        Err(RegistryError::NoField("Pose", "size".into()))
    );
}

#[test]
fn a_game_may_use_the_names_of_the_engines_types() {
    #[derive(Component, Clone, PartialEq, Debug)]
    struct Held(u8);
    #[derive(Component, Clone)]
    struct Solid;
    #[derive(Component, Clone)]
    struct Sight(bool);

    let game =
        yard().replicate::<Held>().replicate::<Solid>().declare(Declaration::new("Zone")).on_join(
            |game, player| {
                game.insert(player, (Held(3), Solid, Sight(true)));
                game.set_named(player, "Zone", Value::record([]));
                game.set_named(player, "tickwind::Zone", 2);
            },
        );
    let mut lab = Lab::new(game, 1);
    let seat = lab.join(link(50, 0.0));
    lab.run_until_playing();
    let me = lab.seat(seat).me();
    assert_client_has_the_servers::<Held>(&mut lab, seat);
    assert_eq!(*lab.world().get::<Zone>(me).unwrap(), Zone(2));
    assert_eq!(faults(&mut lab), [""; 0]);
}

#[test]
fn a_game_replicates_160_types_of_its_own_to_a_player_with_the_longest_token() {
    let names = || (0..160).map(|number| format!("Kind{number}"));
    let game = |key: Option<&[u8]>| {
        let declare = |game: Game, name: String| {
            game.declare(Declaration::new(&name).field("value", 0_u32).replicated(Share::default()))
        };
        names()
            .fold(Game::new("many"), declare)
            .server(|it| it.token_key = key.map(Into::into))
            .on_join(move |game, player| {
                names()
                    .step_by(3)
                    .for_each(|name| game.set_named(player, &name, Value::record([])));
            })
    };
    let mut lab = Lab::new(game(Some(b"key")), 1);
    let [owner, watcher] = ["a", "b"].map(|letter| {
        let token = tickwind::net::sign_token(
            b"key",
            "many",
            &letter.repeat(128),
            None,
            std::time::Duration::MAX,
        );
        lab.join_with(game(None).client(|it| it.token = Some(token)), link(50, 0.05))
    });
    lab.run_until_playing();
    let (me, rules) = (lab.seat(owner).me(), lab.server().simulation().rules().clone());
    for (value, name) in (1..).zip(names()).filter(|(value, _)| value % 2 == 0) {
        rules
            .registry()
            .write(lab.world(), me, &format!("{name}.value"), &Value::Integer(value))
            .unwrap();
    }
    lab.run(2.0);
    let all = |world: &Observer| names().map(|name| world.get_named(me, &name)).collect::<Vec<_>>();
    let expected = all(lab.server().simulation().observer());
    assert_eq!(expected.iter().flatten().count(), 107);
    for seat in [owner, watcher] {
        assert_eq!(lab.seat(seat).frame(|frame| all(frame)), expected);
    }
}
