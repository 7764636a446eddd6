//! Crates to lift and throw. The largest can only be dragged, unless two take hold of it.

use super::playground::{Controls, playground, wooden};
use tickwind::mechanics::{self, Carrier};
use tickwind::prelude::*;

pub fn game() -> Game {
    playground("carry", "E holds, F throws")
        .with(mechanics::carrying)
        .on_start(|game| {
            for (x, half, mass) in [(0.0, 0.3, 10.0), (-1.5, 0.4, 40.0), (1.5, 0.5, 100.0)] {
                game.spawn((wooden(half, mass), Pose::at(x, half.into(), -1.5)));
            }
        })
        .on_join(|game, player| game.insert(player, Carrier::default()))
        .predict(|game| {
            for (controls, mut carrier) in game.query::<(&Controls, &mut Carrier)>().iter() {
                carrier.look = controls.look;
                (carrier.grabs, carrier.throws) = (controls.hold, controls.act);
            }
        })
}
