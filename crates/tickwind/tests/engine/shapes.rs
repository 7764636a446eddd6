//! The physics library's joints, shapes and settings, as a game reaches them.

use crate::yard::*;
use tickwind::prelude::*;
use tickwind::sim::Simulation;

const BALL: Body = Body::dynamic(Collider::Sphere(0.25));

fn run(game: Game, seconds: u32) -> Simulation {
    let mut simulation = simulation_of(game);
    (0..60 * seconds).for_each(|_| simulation.step(&[]).unwrap());
    assert_eq!(simulation.drain_outgoing().collect::<Vec<_>>(), []);
    simulation
}

/// A ball of 2 kg that starts a metre along X from a hook at the origin, and where it comes to rest.
fn hung(join: fn(Entity, Entity) -> Joint) -> (DVec3, Vec3) {
    let game = Game::new("hook").on_start(move |game| {
        let hook = game.spawn(Body::fixed(Collider::Sphere(0.1)));
        let ball =
            game.spawn((BALL.mass(2.0).damping(2.0), Pose::at(1.0, 0.0, 0.0), Tag::new("ball")));
        game.insert(ball, join(hook, ball));
    });
    let simulation = run(game, 8);
    let ball = simulation.world().tagged("ball")[0];
    (position(simulation.world(), ball), simulation.observer().joint_load(ball).unwrap().0)
}

#[test]
fn a_rope_a_spring_and_a_socket_hold_where_their_numbers_say() {
    let (at, load) =
        hung(|a, b| Joint::fixed(a, Vec3::ZERO, b, Vec3::ZERO).distance(Axis::limited(0.0, 3.0)));
    assert!(
        at.distance(dvec3(0.0, -3.0, 0.0)) < 0.05 && (load.y - 2.0 * 9.81).abs() < 0.2,
        "{at} {load}"
    );
    let (at, _) = hung(|a, b| {
        Joint::fixed(a, Vec3::ZERO, b, Vec3::ZERO).distance(Axis::FREE.sprung(1.0, 19.62, 4.0))
    });
    assert!(at.distance(dvec3(0.0, -2.0, 0.0)) < 0.05, "{at}");
    let (at, _) =
        hung(|a, b| Joint::fixed(a, Vec3::ZERO, b, Vec3::NEG_X).socket(0.5, Axis::LOCKED));
    assert!((at.y + f64::from(portable::sin(0.5))).abs() < 0.02, "{at}");
}

#[test]
fn angular_damping_slows_only_the_spin_and_the_solvers_settings_arrive() {
    let game = Game::new("top")
        .rules(|rules| (rules.gravity, rules.substeps, rules.sleep) = (Vec3::ZERO, 16, false))
        .on_start(|game| {
            _ = game
                .spawn((BALL.angular_damping(1.0), Velocity { linear: Vec3::X, angular: Vec3::Y }))
        });
    let simulation = run(game, 1);
    let velocity = *simulation.world().query::<&Velocity>().iter().next().unwrap();
    assert!(
        velocity.linear == Vec3::X && (velocity.angular.y - portable::exp(-1.0)).abs() < 0.01,
        "{velocity:?}"
    );
    let settings = simulation.physics().settings();
    assert_eq!((settings.substeps, settings.sleep), (16, false));
}

#[test]
fn a_body_rests_on_each_kind_of_geometry_and_on_a_new_one_when_that_changes() {
    let square = |y| {
        [[-2.0, -2.0], [-2.0, 2.0], [2.0, 2.0], [2.0, -2.0]].map(|[x, z]| vec3(x, y, z)).to_vec()
    };
    let cube = tickwind::physics::Shape::cuboid(Vec3::ONE).unwrap().triangles();
    let numbered = (0..12).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    for ground in [
        Geometry::mesh(square(1.0), vec![[0, 1, 2], [0, 2, 3]]),
        Geometry::hull([square(1.0), square(0.0)].concat()),
        Geometry::heightfield(vec![1.0; 9], 3, 2.0),
        Geometry::compound(vec![(Collider::Box(Vec3::splat(0.5)), Pose::at(0.0, 0.5, 0.0))]),
        Geometry::solid(cube.concat(), numbered, 0.01, 4),
    ] {
        let game = Game::new("ground").on_start(move |game| {
            game.spawn((Body::fixed(Collider::Custom), ground.clone(), Tag::new("ground")));
            game.spawn((BALL, Pose::at(0.1, 2.0, 0.2), Tag::new("ball")));
        });
        let saved = run(game, 2);
        let mut simulation =
            Simulation::load(saved.rules().clone(), &saved.save().unwrap()).unwrap();
        let [ground, ball] = ["ground", "ball"].map(|name| simulation.world().tagged(name)[0]);
        assert!((position(simulation.world(), ball).y - 1.25).abs() < 0.01);
        simulation.world_mut().insert(ground, Geometry::heightfield(vec![-1.0; 4], 2, 9.0));
        (0..120).for_each(|_| simulation.step(&[]).unwrap());
        assert!((position(simulation.world(), ball).y + 0.75).abs() < 0.01);
    }
}

#[test]
fn terrain_that_is_made_in_the_game_is_sent_drawn_and_walked_on_exactly() {
    let game = yard().on_start(|game| {
        let mut rng = Rng::new(1);
        let hills =
            Geometry::heightfield((0..128 * 128).map(|_| rng.range(0.0..0.2)).collect(), 128, 1.0);
        game.spawn((
            Body::fixed(Collider::Custom),
            hills,
            Pose::at(0.0, 1.0, 0.0),
            Look::new(0x008000),
        ));
    });
    let mut lab =
        Lab::new(game.on_join(|game, player| game.insert(player, Pose::at(0.0, 1.5, 0.0))), 1);
    let seat = lab.join(link(100, 0.05));
    lab.run_until_playing();
    lab.run(1.0);
    let before = lab.seat(seat).client().stats().corrections;
    lab.seat(seat).script(|_| walking(2.0, 1.0));
    lab.run(4.0);
    let me = lab.seat(seat).me();
    assert!(position(lab.world(), me).y > 0.99 && position(lab.world(), me).x > 5.0);
    assert_eq!(
        (lab.seat(seat).client().stats().corrections, lab.seat(seat).picture().count()),
        (before, 2)
    );
}
