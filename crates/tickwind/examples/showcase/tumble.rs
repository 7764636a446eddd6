//! A skinned figure that goes limp or staggers, and gets up again.

use super::playground::{Controls, playground};
use tickwind::mechanics::{self, Ragdoll, Stance, catalogue};
use tickwind::prelude::*;

pub fn game() -> Game {
    playground("tumble", "E goes limp, F starts and stops wobbling")
        .with(mechanics::ragdolls)
        .prefab("figure", Prefab::built(catalogue::mannequin()))
        .on_join(|game, player| {
            let figure = Figure::new(game.prefab("figure"));
            game.insert(player, (figure, Ragdoll::default()));
        })
        .predict(|game| {
            let mut players = game.query::<(Entity, &Controls, &mut Ragdoll, &mut Pose)>();
            for (player, controls, mut ragdoll, mut pose) in players.iter() {
                ragdoll.stance = match (ragdoll.stance, controls.act) {
                    _ if controls.hold => Stance::Limp,
                    (Stance::Standing, true) | (Stance::Wobbly, false) => Stance::Wobbly,
                    _ => Stance::Standing,
                };
                let is_walking = controls.walk != Vec2::ZERO && !controls.hold;
                if is_walking {
                    let heading = portable::atan2(-controls.walk.x, -controls.walk.y);
                    pose.rotation = Quat::from_rotation_y(heading);
                }
                game.play(player, if is_walking { "walk" } else { "idle" });
            }
        })
}
