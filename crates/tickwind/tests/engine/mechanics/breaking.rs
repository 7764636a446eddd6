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
