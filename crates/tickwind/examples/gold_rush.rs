//! The server's side of the tutorial's game, with bots that walk in circles. `cargo xtask bench script`
//! compares its ticks with those of the same game in TypeScript.

use tickwind::prelude::*;

#[derive(Component, Clone, Default)]
struct Controls {
    #[data(range = -1.0..=1.0, precision = 0.01)]
    walk: Vec2,
    jump: bool,
}

#[derive(Component, Clone)]
struct Coin;

#[derive(Component, Clone)]
struct Score(u32);

fn main() -> ExitCode {
    Game::new("gold-rush")
        .replicate::<Score>()
        .on_start(build_level)
        .on_join(|game, player| {
            let seat = game.get::<Player>(player).map_or(0, |player| player.id.0);
            let place = Pose::at(f64::from(seat % 8) * 2.0, 0.0, f64::from(seat / 8) * 1.5);
            game.insert(player, (Character::default(), place, Look::new(0x3c8cf0), Score(0)));
        })
        .bots(0, |world, bot| {
            let seat = world.get::<Player>(bot).map_or(0, |player| player.id.0);
            let (sin, cos) = portable::sin_cos(world.tick().0 as f32 / 60.0 + f32::from(seat));
            Controls { walk: vec2(cos, sin), jump: world.tick().0.is_multiple_of(120) }
        })
        .on_server(collect_coins)
        .predict(|game| {
            for (controls, mut walker) in game.query::<(&Controls, &mut Walker)>().iter() {
                walker.walk = controls.walk.clamp_length_max(1.0) * 6.0;
                if controls.jump && walker.is_grounded() {
                    walker.jump(6.0);
                }
            }
        })
        .chat()
        .run()
}

fn build_level(game: &mut Authority) {
    game.spawn((
        Body::fixed(Collider::Box(vec3(100.0, 0.5, 100.0))),
        Pose::at(0.0, -0.5, 0.0),
        Look::new(0xa9b4bf),
    ));
    game.spawn((
        Body::dynamic(Collider::Sphere(1.0)).density(10.0),
        Pose::at(0.0, 3.0, -4.0),
        Look::new(0xf0403c),
    ));
    for step in 1..=5 {
        game.spawn((
            Coin,
            Pose::at(0.0, 0.6, f64::from(step) * 3.0),
            Look::new(0xffd23f).shape(Collider::Sphere(0.3)),
        ));
    }
}

fn collect_coins(game: &mut Authority) {
    for coin in game.query::<&Coin>().entities() {
        let Some(place) = game.get::<Pose>(coin).map(|pose| pose.position) else { continue };
        let mut players = game.query::<(&Pose, &mut Score)>();
        let near = players.iter().find(|(at, _)| at.position.distance(place) < 1.2);
        if near.map(|(_, mut score)| score.0 += 1).is_some() {
            drop(players);
            let mut rng = game.rng(coin, "next place");
            let (x, z) = (rng.range(-15.0..15.0), rng.range(-15.0..0.0));
            game.teleport(coin, Pose::at(x.into(), 0.6, z.into()));
        }
    }
}
