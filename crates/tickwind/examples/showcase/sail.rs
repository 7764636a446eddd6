//! A swimmer, a boat and some crates, on waves.

use super::playground::{players, playground, wooden};
use tickwind::mechanics::{self, Helm, Propeller, Ride, Seats, Swimmer, Water};
use tickwind::prelude::*;

pub fn game() -> Game {
    playground("sail", "Space rises, E dives, F gets in and out")
        .with(mechanics::water)
        .on_start(|game| {
            let sea = Water::new(dvec3(0.0, 3.0, 0.0), Vec2::splat(300.0), 3.0);
            game.spawn(sea.waves(0.5, vec2(7.0, 3.0)));
            let hull = Body::dynamic(Collider::Box(vec3(0.9, 0.3, 2.0))).density(200.0);
            let boat =
                (Propeller::new(vec3(0.0, -0.6, 2.0), 4000.0), Seats(vec![vec3(0.0, 0.1, 1.0)]));
            game.spawn((hull, boat, Pose::at(2.5, 3.2, 0.0), Look::new(0xf4f1e8)));
            for (x, mass) in [(-2.0, 50.0), (-3.5, 300.0)] {
                game.spawn((wooden(0.4, mass), Pose::at(x, 4.0, -2.0)));
            }
        })
        .on_join(|game, player| game.insert(player, (Swimmer::default(), Pose::at(0.0, 2.0, 0.0))))
        .predict(|game| {
            for (player, controls) in players(game) {
                if controls.act && !game.get_out(player) {
                    game.get_in_nearest(player, 3.0);
                }
                let (steer, throttle) = controls.stick.into();
                game.drive(player, Helm { throttle, steer, ..Helm::default() });
                let rise = f32::from(controls.jump) - f32::from(controls.hold);
                game.edit_later(player, move |swimmer: &mut Swimmer| swimmer.rise = rise);
            }
        })
}
