use crate::yard::*;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Message, Order, Outgoing, Packed, Simulation};

/// Makes every kind of edit to the world, at random.
pub fn churning() -> Game {
    yard().on_start(|game| spawn_stack(game, 0.0, 6.0, 3)).on_server(churn).on_message(
        |game, player, Note(_)| {
            let hit = game.raycast_as_seen_by(player, dvec3(-9.0, 0.3, 0.0), Vec3::X, 20.0);
            game.send(To::All, Number(hit.map_or(0, |hit| hit.distance.to_bits().into())));
        },
    )
}

fn churn(game: &mut Authority) {
    let mut rng = game.world_rng("churn");
    let things = game.query::<Entity>().with::<Tag>().entities();
    let mut any = || {
        things
            .get(rng.below(things.len() as u32) as usize)
            .copied()
            .unwrap_or(Entity::from_parts(9, 0))
    };
    let (thing, other) = (any(), any());
    let place = Pose::from(
        vec3(rng.range(-2.0..2.0), rng.range(0.5..2.5), rng.range(-2.0..2.0)).as_dvec3(),
    );
    let shapes = [
        Collider::Sphere(0.4),
        Collider::Box(vec3(0.5, 0.3, 0.4)),
        Collider::Capsule(0.3, 0.3),
        Collider::Cylinder(0.4, 0.3),
    ];
    let shape = shapes[rng.below(4) as usize];
    match rng.below(36) {
        0..5 if things.len() < 25 => {
            _ = game.spawn((Tag::new("thing"), place, Body::dynamic(shape)))
        }
        5 => game.despawn(thing),
        6 => _ = game.remove::<Body>(thing),
        7 => game
            .insert(thing, Body::dynamic(shape).friction(rng.unit()).restitution(rng.unit() * 0.5)),
        8 => {
            game.insert(thing, [Body::fixed(shape), Body::kinematic(shape)][rng.below(2) as usize])
        }
        9 => game.teleport(thing, place),
        10 => game.apply_impulse(thing, Vec3::Y * 500.0, place.position),
        11 => game.insert(thing, Velocity::linear(Vec3::X)),
        12 => game.insert_resource(Number(rng.bits())),
        13 => game.send_event(Note(rng.below(9))),
        14 => _ = game.spawn((Parent(other), Tag::new("child"), place)),
        15 if thing != other => {
            game.insert(thing, Joint::fixed(thing, Vec3::Y * 0.6, other, Vec3::Y * -0.6).ball())
        }
        16 | 17 => _ = game.remove::<Joint>(thing),
        _ => {}
    }
    let heard: u64 = game.events::<Note>().map(|note| u64::from(note.0)).sum();
    let heard = heard + game.events::<Touch>().count() as u64;
    if heard > 0 {
        game.send(To::All, Number(heard + thing.generation() as u64));
    }
}

/// Players come, walk, shoot and go.
pub fn orders(tick: Tick) -> Vec<Order> {
    let mut rng = Rng::new(tick.0);
    let player = PlayerId(rng.below(2) as u16);
    match rng.below(30) {
        0 | 1 => vec![Order::Join(player, "P".into()), Order::Lag(player, 5.5)],
        2 if tick.0.is_multiple_of(4) => vec![Order::Leave(player)],
        3..9 => vec![Order::Input(
            player,
            Some(Packed::of(&walking(rng.range(-3.0..3.0), rng.range(-3.0..3.0)))),
        )],
        9..14 => vec![Order::Message(player, Message::new(&Note(0)), 5.5)],
        _ => Vec::new(),
    }
}

/// The hash and all that is said.
pub fn step(simulation: &mut Simulation) -> (u64, Vec<Outgoing>) {
    simulation.step(&orders(simulation.tick() + 1)).unwrap();
    (simulation.hash(), simulation.drain_outgoing().collect())
}

#[test]
fn every_kind_of_edit_with_random_rewinds_matches_an_unbroken_run() {
    let rules = churning().into_rules();
    for seed in 0..4 {
        let [mut unbroken, mut rewound] =
            [(); 2].map(|()| Simulation::start(rules.clone(), Assets::default(), seed));
        let expected: Vec<_> = (0..700).map(|_| step(&mut unbroken)).collect();
        assert!(
            expected
                .iter()
                .all(|tick| !tick.1.iter().any(|said| matches!(said, Outgoing::Fault(_))))
        );
        rewound.set_history(12);
        let mut rng = Rng::new(seed);
        while let Some(expected) = expected.get(rewound.tick().0 as usize - 1) {
            assert_eq!(&step(&mut rewound), expected, "seed {seed}, tick {}", rewound.tick());
            if rng.chance(0.1) {
                rewound.world_mut().spawn((Pose::IDENTITY, Body::dynamic(Collider::Sphere(3.0))));
                rewound.step(&[]).unwrap();
                rewound.drain_outgoing().count();
                rewound
                    .rewind_to(
                        (rewound.tick() - 1 - rng.below(10).into())
                            .max(rewound.world().oldest_tick()),
                    )
                    .unwrap();
            }
        }
        assert!(rewound.rewind_to(rewound.tick() - 13).is_err());
    }
}

#[test]
fn a_deterministic_game_passes_the_sync_test_and_is_not_changed_by_it() {
    let rules = churning().into_rules();
    let [mut plain, mut tested] =
        [(); 2].map(|()| Simulation::start(rules.clone(), Assets::default(), 9));
    tested.set_sync_test(true);
    (0..300).for_each(|_| assert_eq!(step(&mut tested), step(&mut plain)));
}

#[test]
fn the_sync_test_names_the_tick_entity_field_and_system_of_a_wall_clock_read() {
    #[derive(Component, Clone)]
    struct Fuse {
        length: u32,
        lit_at: u64,
    }

    #[allow(clippy::disallowed_types, reason = "this is the fault that the test plants")]
    fn light_fuses(game: &mut Predicted) {
        for mut fuse in
            game.query::<&mut Fuse>().iter().filter(|fuse| game.tick().0 == u64::from(fuse.length))
        {
            fuse.lit_at = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64;
        }
    }

    let mut simulation =
        Simulation::start(churning().predict(light_fuses).into_rules(), Assets::default(), 1);
    let bomb = simulation.world_mut().spawn(Fuse { length: 40, lit_at: 0 });
    simulation.set_sync_test(true);
    let desync = (0..99).find_map(|_| simulation.step(&[]).err()).unwrap();
    let (text, [first, second]) = (desync.to_string(), &desync.difference.unwrap().values);
    assert!(
        text.starts_with(&format!(
            "desync at tick 40: entity {bomb}, Fuse.lit_at: {first} against {second}, written by `"
        )),
        "{text}"
    );
    assert!(text.ends_with("light_fuses`") && first != second, "{text}");
}

#[test]
fn a_bad_body_is_reported_and_leaves_the_world_running() {
    let mut simulation = Simulation::start(
        yard().on_start(|game| spawn_stack(game, 0.0, 0.0, 1)).into_rules(),
        Assets::default(),
        1,
    );
    let good = simulation.world().tagged("crate")[0];
    let bad = simulation.world_mut().spawn(Body::dynamic(Collider::Sphere(-1.0)));
    simulation.world_mut().insert(good, Pose::at(f64::NAN, 0.0, 0.0));
    simulation.step(&[]).unwrap();
    let faults: Vec<_> = simulation.drain_outgoing().map(|fault| format!("{fault:?}")).collect();
    assert!(
        faults.len() == 2
            && faults[0].contains(&good.to_string())
            && faults[1].contains(&bad.to_string()),
        "{faults:?}"
    );
    assert!(position(simulation.world(), good).is_finite());
}
