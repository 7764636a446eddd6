//! A car with two seats, and a ramp.

use super::playground::{players, playground};
use tickwind::mechanics::{self, Helm, Ride, Seats, Vehicle};
use tickwind::prelude::*;

pub fn game() -> Game {
    playground("drive", "F gets in and out, space is the handbrake")
        .with(mechanics::vehicles)
        .on_start(|game| {
            let car = (Vehicle::car_body(), Vehicle::default(), Pose::at(2.5, 0.7, 0.0));
            let seats = Seats(vec![vec3(-0.4, 0.0, 0.0), vec3(0.4, 0.0, 0.0)]);
            game.spawn((car, seats, Look::new(0x2f80ed).finish(Finish::Glossy)));
            let slope = Pose::at(2.5, 0.0, -30.0).turned(Quat::from_rotation_x(0.2));
            game.spawn((
                Body::fixed(Collider::Box(vec3(3.0, 0.2, 6.0))),
                slope,
                Look::new(0xf2c94c),
            ));
        })
        .predict(|game| {
            for (player, controls) in players(game) {
                if controls.act && !game.get_out(player) {
                    game.get_in_nearest(player, 3.0);
                }
                let (steer, throttle) = controls.stick.into();
                game.drive(player, Helm { throttle, steer, handbrake: controls.jump, brake: 0.0 });
            }
        })
}
