use super::*;
use std::f32::consts::PI;

const LEVEL: f32 = 5.0;

fn pool() -> Water {
    Water::new(dvec3(0.0, LEVEL.into(), 0.0), Vec2::splat(200.0), LEVEL)
}

fn afloat(water: Water, body: Body) -> (Simulation, [Entity; 2]) {
    scene(plugins::water, move |game| {
        [game.spawn(water), game.spawn((body, Pose::at(0.0, 6.0, 0.0)))]
    })
}

#[test]
fn things_float_at_archimedes_draught_and_sleep_there() {
    for share in [0.05, 0.3, 0.7] {
        let (mut simulation, [_, raft]) = afloat(
            pool(),
            Body::dynamic(Collider::Box(vec3(1.0, 0.25, 1.5))).density(1000.0 * share),
        );
        run(&mut simulation, 12.0);
        assert_near(LEVEL - place(&simulation, raft).y + 0.25, 0.5 * share, 0.005);
        assert!(is_asleep(&simulation, raft));

        let (mut simulation, [_, ball]) =
            afloat(pool(), Body::dynamic(Collider::Sphere(0.5)).density(1000.0 * share));
        run(&mut simulation, 12.0);
        let depth = LEVEL - place(&simulation, ball).y + 0.5;
        assert_near(PI * depth * depth * (0.5 - depth / 3.0) / (PI / 6.0), share, 0.015);
    }
}

#[test]
fn a_stone_sinks_and_a_sleeper_falls_when_its_water_goes() {
    let (mut simulation, [_, stone]) =
        afloat(pool(), Body::dynamic(Collider::Sphere(0.3)).density(2500.0));
    run(&mut simulation, 5.0);
    assert_near(place(&simulation, stone).y, 0.3, 0.02);
    let (mut simulation, [water, raft]) = afloat(pool(), wooden(0.5, 100.0).0);
    run(&mut simulation, 12.0);
    assert!(is_asleep(&simulation, raft));
    simulation.world_mut().remove::<Water>(water);
    run(&mut simulation, 3.0);
    assert_near(place(&simulation, raft).y, 0.5, 0.02);
}

#[test]
fn a_float_drifts_with_the_current_and_rides_the_waves() {
    let water = pool().current(Vec3::X * 2.0).waves(1.0, vec2(0.0, 30.0));
    let (mut simulation, [_, float]) =
        afloat(water, Body::dynamic(Collider::Sphere(0.2)).density(500.0));
    run(&mut simulation, 8.0);
    assert_near(simulation.observer().body(float).unwrap().velocity().x, 2.0, 0.1);
    let heights = (0..40).map(|_| {
        run(&mut simulation, 0.2);
        let (at, seconds) = (pose(&simulation, float).position, simulation.tick().0 as f64 / 60.0);
        assert_near(water.depth_at(at, seconds).unwrap(), 0.0, 0.2);
        (at.y * 100.0) as i32
    });
    let heights: std::collections::BTreeSet<_> = heights.collect();
    assert!(heights.last().unwrap() - heights.first().unwrap() > 50);
}

#[test]
fn a_swimmer_floats_dives_and_climbs_out_at_a_bank() {
    let (mut simulation, swimmer) = scene(plugins::water, |game| {
        game.spawn(pool());
        game.spawn((Body::fixed(Collider::Box(vec3(20.0, 2.6, 20.0))), Pose::at(23.0, 2.6, 0.0)));
        game.spawn((Character::default(), Swimmer::default(), Pose::at(0.0, 7.0, 0.0)))
    });
    run(&mut simulation, 5.0);
    assert_near(place(&simulation, swimmer).y, LEVEL - 0.75 * Character::default().height, 0.05);
    edit(&mut simulation, swimmer, |it: &mut Swimmer| it.rise = -1.0);
    run(&mut simulation, 3.0);
    assert!(place(&simulation, swimmer).y < 0.1);
    edit(&mut simulation, swimmer, |it: &mut Swimmer| it.rise = 1.0);
    edit(&mut simulation, swimmer, |it: &mut Walker| it.walk = Vec2::X * 3.0);
    run(&mut simulation, 6.0);
    assert_near(place(&simulation, swimmer).y, 5.2, 0.05);
}

#[test]
fn a_boat_is_driven_and_turns_to_the_side_that_is_asked_without_capsizing() {
    let (mut simulation, [_, boat]) =
        afloat(pool(), Body::dynamic(Collider::Box(vec3(0.9, 0.3, 2.0))).density(200.0));
    let helm = Helm { throttle: 1.0, ..Helm::default() };
    simulation.world_mut().insert(boat, (Propeller::new(vec3(0.0, -0.6, 2.0), 4000.0), helm));
    run(&mut simulation, 6.0);
    assert!(
        speed(&simulation, boat) > 4.0 && place(&simulation, boat).x.abs() < 1.0,
        "{}",
        place(&simulation, boat)
    );
    edit(&mut simulation, boat, |it: &mut Helm| it.steer = 1.0);
    run(&mut simulation, 1.5);
    let turn = pose(&simulation, boat).rotation;
    assert!((turn * Vec3::NEG_Z).x > 0.3 && (turn * Vec3::Y).y > 0.9, "{turn}");
}

#[test]
fn swimming_and_sailing_are_never_corrected() {
    let script = |frame: &Frame, seconds: f32| {
        let (is_seated, phase) = (frame.has::<Seated>(frame.me().unwrap()), seconds % 30.0);
        let way = towards(frame, 0.0, |_: &Seats| true);
        let act = beat(seconds, 1.0) && is_seated == (phase > 22.0);
        let stick = vec2(portable::sin(seconds), f32::from(phase < 18.0));
        Controls { walk: level(way), stick, act, hold: phase > 26.0, ..Controls::default() }
    };
    play(sail::game, script, any::<Seated>);
}
