//! Restitution, compared with the conservation of energy and momentum.

use crate::stage::*;

fn elastic(def: BodyDef, velocity: Vec3) -> BodyDef {
    def.with(|def| (def.restitution, def.friction, def.velocity) = (1.0, 0.0, velocity))
}

fn ball(radius: f32, x: f32, z: f32, speed: f32) -> BodyDef {
    elastic(dynamic(sphere(radius), x, 0.0, z), Vec3::X * speed)
}

/// The greatest height of a body over the next `seconds`.
fn apex(world: &mut World, id: u64, seconds: f32, rate: f32) -> f32 {
    let mut highest = f32::MIN;
    world.watch(seconds, rate, |world| highest = max(highest, world.at(id).y));
    highest
}

#[test]
fn an_elastic_ball_is_still_reaching_its_height_after_a_minute() {
    for (radius, drop, rate) in [(0.3, 3.0, 60.0), (0.02, 0.5, 30.0), (1.0, 1.0, 144.0)] {
        let ball = elastic(dynamic(sphere(radius), 0.0, drop + radius, 0.0), Vec3::ZERO);
        let mut world = world_of([floor(), ball]);
        world.watch(60.0, rate, |_| {});
        assert_near((apex(&mut world, 1, 2.0, rate) - radius) / drop, 1.0, 0.03, radius);
    }
}

#[test]
fn as_many_balls_leave_a_row_as_strike_it() {
    for (strikers, length, gap) in [(1, 6, 0.0), (2, 7, 0.0), (1, 20, 0.0004), (3, 8, 0.008)] {
        let row = (0..length).map(|i| {
            let (back, speed) = if i < strikers { (0.43, 3.0) } else { (0.0, 0.0) };
            ball(0.05, i as f32 * (0.1 + gap) - back, 0.0, speed)
        });
        let mut world = weightless(row);
        world.run(1.0);
        let speeds: Vec<f32> = world.bodies().map(|body| body.velocity().x / 3.0).collect();
        let (staying, leaving) = speeds.split_at(length - strikers);
        leaving.iter().for_each(|&speed| assert_near(speed, 1.0, 0.005, &speeds));
        assert_near(staying.iter().map(|speed| speed * speed).sum(), 0.0, 0.005, &speeds);
    }
}

#[test]
fn a_blow_to_a_cluster_keeps_its_energy_and_momentum() {
    for seed in 0..12 {
        let mut random = Rng::new(seed);
        let (speed, spacing) = (random.range(2.0..12.0), 0.2 + random.range(0.0..0.003));
        let cluster = (0..16).map(|i| {
            let (row, place) = ((i / 4) as f32, (i % 4) as f32 + (i / 4 % 2) as f32 / 2.0);
            ball(0.1, row * spacing * 0.8661, place * spacing, 0.0)
        });
        let striker = ball(0.1, -1.0, random.range(0.0..0.6), speed).with(|def| def.ccd = true);
        let mut world =
            weightless(cluster.chain([striker]).map(|it| it.with(|def| def.can_sleep = false)));
        world.run(1.0);
        let velocities = || world.bodies().map(|body| body.velocity() / speed);
        assert_near(velocities().map(Vec3::length_squared).sum(), 1.0, 0.03, seed);
        assert_near(velocities().sum::<Vec3>().distance(Vec3::X), 0.0, 1e-3, seed);
    }
}

#[test]
fn a_glancing_hit_sends_a_ball_along_the_line_of_centres() {
    for (radius, speed) in [(0.02, 0.4), (0.03, 1.1), (0.03, 9.0), (0.5, 0.8), (0.5, 20.0)] {
        for degrees in [15.0_f32, 40.0, 60.0] {
            let offset = 2.0 * radius * sin(degrees.to_radians());
            let striker = ball(radius, -2.0 * radius - 0.31 * speed, 0.0, speed);
            let mut world =
                weightless([striker.with(|def| def.ccd = true), ball(radius, 0.0, offset, 0.0)]);
            let velocity = world.run(2.0).get(1).velocity();
            assert_near(atan2(velocity.z, velocity.x).to_degrees(), degrees, 1.5, (radius, speed));
        }
    }
}

#[test]
fn what_is_held_still_returns_a_ball_as_the_ground_would() {
    let mat = |y| dynamic(cuboid(0.4, 0.02, 0.4), 0.0, y, 0.0).with(|def| def.density = 300.0);
    let ball = dynamic(sphere(0.15), 0.0, 3.23, 0.0).with(|def| def.restitution = 0.7);
    let stacked = world_of([floor(), ball.clone(), mat(0.02), mat(0.06)]);
    let springy = |y| mat(y).with(|def| def.restitution = 0.7);
    let lying = world_of([fixed(cube(1.0), 0.0, -0.96, 0.0), ball.clone(), springy(0.06)]);
    let mut welded = world_of([fixed(cube(0.1), 2.0, 0.0, 0.0), ball, mat(0.06)]);
    welded.add_joint(JointDef::fixed(BodyId(0), BodyId(2), DVec3::X)).unwrap();
    for (name, mut world) in [("stacked", stacked), ("lying", lying), ("welded", welded)] {
        assert_near(apex(world.run(0.9), 1, 1.0, 60.0) - 0.23, 3.0 * 0.49, 0.12, name);
    }
}

#[test]
fn a_ball_that_clears_an_edge_by_millimetres_flies_on() {
    for seed in 0..200 {
        let mut random = Rng::new(seed);
        let (radius, speed) = (random.range(0.02..0.6), random.range(0.5..40.0));
        let start = vec3(-0.5 - radius - speed * random.range(0.1..0.2), radius + 0.005, 0.0);
        let ball = ball(radius, 0.0, 0.0, speed).at(start.as_dvec3());
        let mut world = weightless([fixed(cube(0.5), 0.0, -0.5, 0.0), ball]);
        let change = world.run(2.0).get(1).velocity().distance(Vec3::X * speed);
        assert_near(change / speed, 0.0, 0.01, (seed, radius, speed));
    }
}
