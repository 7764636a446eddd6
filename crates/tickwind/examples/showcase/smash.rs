//! A wall that comes apart, and an arch of glued blocks.

use super::playground::{players, playground, wooden};
use tickwind::mechanics::{self, Break, Breakable, Explosion};
use tickwind::prelude::*;

pub fn game() -> Game {
    playground("smash", "F sets off a blast ahead")
        .with(mechanics::breaking)
        .on_start(|game| {
            let wall = (Body::fixed(Collider::Box(vec3(2.0, 1.5, 0.1))), Pose::at(0.0, 1.5, -4.0));
            game.spawn((wall, Breakable::new(40, 3.0).debris(0.04), Look::new(0xc8704a)));
            let arch = [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)].map(|(x, y)| {
                let place = Pose::at(3.0 + f64::from(x), 0.5 + f64::from(y), -4.0);
                game.spawn((wooden(0.5, 60.0), place))
            });
            mechanics::glue(game, &arch, 8000.0, 3000.0);
        })
        .predict(|game| {
            for (player, controls) in players(game).into_iter().filter(|it| it.1.act) {
                let Some(feet) = game.get::<Pose>(player).map(|it| it.position) else { continue };
                let (from, way) =
                    (feet + DVec3::Y * 1.5, controls.look.with_y(0.0).normalize_or(Vec3::NEG_Z));
                let reach =
                    game.raycast(from, way, 4.0, Some(player)).map_or(4.0, |it| it.distance - 0.2);
                game.explode(Explosion::new(from + (way * reach).as_dvec3(), 2.0));
            }
        })
}
