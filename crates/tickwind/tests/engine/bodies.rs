//! What a game sees of bodies as it pushes, changes and despawns them.

use crate::yard::*;
use tickwind::prelude::*;
use tickwind::sim::{Order, Outgoing, Simulation};

const CUBE: Body = Body::dynamic(Collider::Box(Vec3::splat(0.5))).density(1.0);
const ZONE: Body = Body::fixed(Collider::Box(Vec3::splat(3.0))).sensor();

/// The events of the next `ticks` ticks, each of which is run twice and compared.
fn events_over<T: Component>(simulation: &mut Simulation, ticks: u32) -> Vec<T> {
    simulation.set_sync_test(true);
    let mut events = Vec::new();
    for _ in 0..ticks {
        simulation.step(&[]).unwrap();
        events.extend(simulation.world().events::<T>());
    }
    events
}

/// A bad body is reported each time that it is looked at, so its faults count the passes over it.
#[test]
fn a_change_to_a_body_is_looked_at_once_however_many_pushes_and_orders_follow() {
    let bad = Body::dynamic(Collider::Sphere(-1.0));
    let blast = move |game: &mut Authority| {
        game.spawn((bad, Pose::IDENTITY, Velocity::default()));
        for entity in game.tagged("crate") {
            let centre = game.get::<Pose>(entity).unwrap().position;
            game.apply_impulse(entity, Vec3::X, centre);
            game.apply_angular_impulse(entity, Vec3::Y);
            game.apply_force(entity, Vec3::X * 60.0, centre);
            game.settle_bodies();
        }
    };
    let game = Game::new("blast").on_server(blast).on_join(move |game, player| {
        game.insert(player, (bad, Pose::IDENTITY, Velocity::default()));
    });
    let mut simulation = simulation_of(game);
    let crates = (0..2000).map(|i| {
        simulation.world_mut().spawn((
            Tag::new("crate"),
            CUBE,
            Pose::at(f64::from(i) * 2.0, 0.0, 0.0),
        ))
    });
    let crates: Vec<_> = crates.collect();
    let joins: Vec<_> = (0..100).map(|seat| Order::Join(PlayerId(seat), "P".into())).collect();
    simulation.step(&joins).unwrap();
    let faults = simulation.drain_outgoing().filter(|it| matches!(it, Outgoing::Fault(_))).count();
    assert_eq!(faults, 1 + joins.len());
    for entity in crates {
        assert!((simulation.world().get::<Velocity>(entity).unwrap().linear.x - 2.0).abs() < 1e-4);
    }
}

#[test]
fn a_push_acts_on_what_the_system_has_just_written() {
    let mut simulation = simulation_of(Game::new("throw").on_server(|game| {
        let thrown = game.spawn((Tag::new("thrown"), CUBE));
        game.apply_impulse(thrown, Vec3::X, DVec3::ZERO);
        game.get_mut::<Velocity>(thrown).unwrap().linear.x *= 3.0;
        game.insert(thrown, CUBE.density(2.0));
        game.apply_impulse(thrown, Vec3::X, DVec3::ZERO);
    }));
    simulation.step(&[]).unwrap();
    let world = simulation.world();
    assert_eq!(world.get::<Velocity>(world.tagged("thrown")[0]).unwrap().linear.x, 3.5);
}

#[test]
fn no_touch_names_the_entity_that_takes_a_despawned_ones_index() {
    for (strip_first, heir_has_body) in [(false, false), (false, true), (true, false), (true, true)]
    {
        let is_due = |game: &Authority| game.tick() == Tick(20);
        let game = yard()
            .on_start(|game| {
                game.spawn((ZONE, Pose::at(0.0, 3.5, 0.0)));
                game.spawn((Tag::new("doomed"), CUBE, Pose::at(0.0, 0.5, 0.0)));
            })
            .on_server_in(Phase::Late, move |game| {
                if is_due(game) && strip_first {
                    let doomed = game.tagged("doomed")[0];
                    _ = (game.remove::<Body>(doomed), game.remove::<Pose>(doomed));
                }
            })
            .on_server_in(Phase::Late, move |game| {
                game.tagged("doomed")
                    .into_iter()
                    .filter(|_| is_due(game))
                    .for_each(|it| game.despawn(it));
            })
            .on_server(move |game| {
                if game.tick() == Tick(21) {
                    let heir = game.spawn((Tag::new("heir"), Pose::at(0.0, 99.0, 0.0)));
                    heir_has_body.then(|| game.insert(heir, CUBE));
                }
            });
        let mut simulation = simulation_of(game);
        let doomed = simulation.world().tagged("doomed")[0];
        let touches = events_over::<Touch>(&mut simulation, 30);
        assert_eq!(simulation.world().tagged("heir")[0].index(), doomed.index());
        let seen: Vec<_> =
            touches.iter().map(|it| (it.began, it.entities.contains(&doomed))).collect();
        assert_eq!(seen, [(true, true); 2], "{touches:?}");
    }
}

#[test]
fn a_changed_body_keeps_its_touches_its_joints_and_the_ticks_force() {
    let changes: [fn(&mut Body); 9] = [
        |body| body.friction *= 0.9,
        |body| body.restitution += 0.001,
        |body| body.density *= 1.01,
        |body| body.damping += 1e-6,
        |body| body.gravity_scale *= 1.001,
        |body| body.ccd ^= true,
        |body| body.can_sleep ^= true,
        |body| body.layers ^= 2,
        |body| body.collider = Collider::Box(vec3(0.5 + body.friction * 1e-3, 0.5, 0.5)),
    ];
    for (case, change) in changes.into_iter().enumerate() {
        let game = yard()
            .on_start(|game| {
                game.spawn((ZONE, Pose::at(0.0, 3.5, 0.0)));
                game.spawn((CUBE, Pose::at(0.0, 0.5, 0.0)));
                let hook =
                    game.spawn((Body::fixed(Collider::Sphere(0.1)), Pose::at(9.0, 9.0, 0.0)));
                let load = game.spawn((Tag::new("load"), CUBE, Pose::at(9.0, 7.0, 0.0)));
                game.insert(load, Joint::fixed(hook, Vec3::NEG_Y, load, Vec3::Y));
                game.spawn((Tag::new("pushed"), CUBE, Pose::at(50.0, 99.0, 0.0)));
            })
            .on_server(move |game| {
                let pushed = game.tagged("pushed")[0];
                let (centre, mass) =
                    (game.get::<Pose>(pushed).unwrap().position, game.mass(pushed));
                game.apply_force(pushed, Vec3::X * mass.unwrap(), centre);
                if game.tick() > Tick(10) {
                    let mut bodies = game.query::<&mut Body>();
                    let is_changed = |body: &Body| case < 8 || body.kind == CUBE.kind;
                    bodies.iter().filter(|it| is_changed(it)).for_each(|mut it| change(&mut it));
                }
            });
        let mut simulation = simulation_of(game);
        let touches = events_over::<Touch>(&mut simulation, 60);
        assert_eq!(touches.iter().map(|it| it.began).collect::<Vec<_>>(), [true; 2], "case {case}");
        let world = simulation.world();
        let speed = world.get::<Velocity>(world.tagged("pushed")[0]).unwrap().linear.x;
        let height = world.get::<Pose>(world.tagged("load")[0]).unwrap().position.y;
        assert!(
            (speed - 1.0).abs() < 0.02 && (height - 7.0).abs() < 0.01,
            "case {case}: {speed}, {height}"
        );
    }
}

#[test]
fn a_landing_is_as_hard_wherever_in_a_tick_it_falls() {
    for height in [1.98, 2.0, 2.02] {
        let dropped = || {
            let drum = Body::dynamic(Collider::Cylinder(0.12, 0.3)).density(100.0);
            simulation_of(
                yard()
                    .on_start(move |game| _ = game.spawn((drum, Pose::at(0.0, height + 0.3, 0.0)))),
            )
        };
        let speed = (2.0 * 9.81 * height as f32).sqrt();
        let momentum = speed * 100.0 * std::f32::consts::PI * 0.12 * 0.12 * 0.6;
        let ([touch], [impact]) = (
            &events_over::<Touch>(&mut dropped(), 60)[..],
            &events_over::<Impact>(&mut dropped(), 60)[..],
        ) else {
            panic!("one landing from {height} m");
        };
        assert!((touch.impulse / momentum - 1.0).abs() < 0.04, "{height}: {touch:?}");
        assert!((impact.speed / speed - 1.0).abs() < 0.02, "{height}: {impact:?}");
        assert_eq!((impact.entities, impact.impulse), (touch.entities, touch.impulse));
        assert!(impact.point.length() < 0.05 && impact.normal.y > 0.999, "{height}: {impact:?}");
    }
}

#[test]
fn a_query_can_change_strike_and_add_to_other_entities() {
    #[derive(Component, Clone)]
    struct Aims(Entity);

    let game = yard()
        .on_start(|game| {
            let target = game.spawn((CUBE, Pose::at(0.0, 9.0, 0.0), Number(0), Note(0)));
            (0..3).for_each(|_| _ = game.spawn((Aims(target), Number(2), Pose::IDENTITY)));
        })
        .on_server(|game| {
            for (aims, power, _) in game.query::<(&Aims, &mut Number, &mut Pose)>().iter() {
                let power = power.0;
                game.edit_later(aims.0, move |hurt: &mut Number| hurt.0 += power);
                game.insert_later(aims.0, Tag::new("hit"));
                game.remove_later::<Note>(aims.0);
                game.apply_impulse_later(aims.0, Vec3::X, dvec3(0.0, 9.0, 0.0));
            }
        });
    let mut simulation = simulation_of(game);
    events_over::<Touch>(&mut simulation, 1);
    let (world, target) = (simulation.world(), simulation.world().tagged("hit")[0]);
    assert_eq!(
        (*world.get::<Number>(target).unwrap(), world.has::<Note>(target)),
        (Number(6), false)
    );
    assert!((world.get::<Velocity>(target).unwrap().linear.x - 3.0).abs() < 1e-4);
}

#[test]
fn a_ball_comes_to_rest_unless_told_otherwise() {
    let ball = Body::dynamic(Collider::Sphere(0.3));
    let mut simulation = simulation_of(yard());
    let balls = [(ball, 0.0), (ball.rolling_resistance(0.0), 5.0)].map(|(body, z)| {
        simulation.world_mut().spawn((body, Pose::at(0.0, 0.3, z), Velocity::linear(Vec3::X)))
    });
    (0..600).for_each(|_| simulation.step(&[]).unwrap());
    assert_eq!(
        balls.map(|ball| simulation.observer().body(ball).unwrap().is_asleep()),
        [true, false]
    );
}

#[test]
fn surfaces_belts_one_way_platforms_and_edited_contacts_are_predicted() {
    let game = yard()
        .on_start(|game| {
            let slab = |z| (Collider::Box(vec3(2.0, 0.05, 2.0)), Pose::at(0.0, 0.0, z));
            let belt = Surface::default().with(|it| it.velocity.x = 2.0);
            let surfaces =
                Surfaces { palette: vec![Surface::default(), belt], of_parts: vec![0, 1] };
            let parts = Geometry::compound(vec![slab(0.0), slab(-4.0)]);
            game.spawn((
                Body::fixed(Collider::Custom).one_way(),
                parts,
                surfaces,
                Pose::at(0.0, 0.5, 0.0),
            ));
            let sieve = Body::fixed(Collider::Box(vec3(2.0, 0.05, 0.5))).custom_contacts();
            game.spawn((sieve, Pose::at(0.0, 3.0, 3.0)));
            for (x, size) in [(-1, 1), (1, 2)] {
                let parcel =
                    Body::dynamic(Collider::Box(Vec3::splat(0.2))).with(|it| it.can_sleep = false);
                game.spawn((
                    parcel,
                    Pose::at(x.into(), 3.3, 3.0),
                    Number(size),
                    Tag::new("parcel"),
                ));
            }
        })
        .on_contact(|world, contact| {
            assert!(
                contact.normal().y != 0.0
                    && world.get::<Body>(contact.entities()[0]).unwrap().custom_contacts
            );
            let is_small =
                world.get::<Number>(contact.entities()[1]).is_some_and(|size| size.0 == 1);
            contact.is_dropped = is_small && world.tick() > Tick(150);
        });
    let mut lab = Lab::new(game, 3);
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    let start = lab.world().tick();
    lab.seat(seat).script(move |frame| match frame.tick().since(start) {
        ..100 => Stick { button: true, ..Stick::default() },
        100..160 => walking(0.0, -4.0),
        _ => Stick::default(),
    });
    compare_every_tick(&mut lab, seat, 5.0);
    let (me, parcels) = (lab.seat(seat).me(), lab.world().tagged("parcel"));
    assert!(position(lab.world(), me).x > 2.0, "the belt carried the player off");
    let heights: Vec<_> =
        parcels.iter().map(|&it| (position(lab.world(), it).y * 100.0).round()).collect();
    assert_eq!((heights, faults(&mut lab)), (vec![20.0, 325.0], vec![]));
}
