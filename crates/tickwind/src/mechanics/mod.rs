//! Carrying, vehicles, ragdolls, water, breaking and soft bodies. Each is a plugin, for [`Game::with`], and costs
//! nothing in a game that does not add it. See `docs/mechanics.md`.

#![allow(clippy::disallowed_methods, reason = "only what is drawn uses these")]

mod debris;
mod fragments;
mod soft;
mod wheels;

pub use tickwind_mechanics::{
    Break, Breakable, Carrier, Carry, Cut, Dashboard, Engine, Explosion, Fragment, Helm, Holding,
    Limbs, Particles, Pin, Propeller, Ragdoll, Ride, Seated, Seats, Shattered, SoftBody, SoftForm,
    SoftMesh, SoftOutline, Stance, Swimmer, Vehicle, Water, Waves, Wheel, catalogue, glue,
};

use crate::{Frame, Game, Look};
use tickwind_ecs::Entity;
use tickwind_sim::Phase;
use tickwind_view::{Drawing, Style};

/// Adds [`Carrier`].
pub fn carrying(game: Game) -> Game {
    game.rules(tickwind_mechanics::carrying)
}

/// Adds [`Vehicle`] and [`Seats`]. One with a [`Look`] and no model is drawn with wheels.
pub fn vehicles(game: Game) -> Game {
    game.rules(tickwind_mechanics::vehicles).on_frame(wheels::show).on_frame(wheels::show_riders)
}

/// Adds [`Ragdoll`].
pub fn ragdolls(game: Game) -> Game {
    game.rules(tickwind_mechanics::ragdolls)
}

/// Adds [`Water`], [`Swimmer`], [`Propeller`] and [`Seats`]. A water's [`Look`] gives its colour.
pub fn water(game: Game) -> Game {
    game.rules(tickwind_mechanics::water).on_frame(show_water).on_frame(wheels::show_riders)
}

/// Adds [`Breakable`]. The parts of a thing look as it did.
pub fn breaking(game: Game) -> Game {
    game.rules(tickwind_mechanics::breaking)
        .predict_in(Phase::Late, fragments::dress_parts)
        .on_frame(fragments::show)
        .on_frame(debris::show)
}

/// Adds [`SoftBody`]. One with a [`Look`] is drawn.
pub fn soft_bodies(game: Game) -> Game {
    game.rules(tickwind_mechanics::soft_bodies).on_frame(soft::show)
}

fn style_of(look: &Look) -> Style {
    Style::new(look.color()).finish(look.surface())
}

/// At the time of what is predicted, since that is what the player floats among.
fn show_water(frame: &mut Frame<'_>) {
    let world = frame.world();
    for (entity, water) in world.query::<(Entity, &Water)>().iter() {
        let waves = water.waves.at(frame.match_seconds());
        let sheet = Drawing::waves(water.surface, water.half_size, waves);
        let color = world.get::<Look>(entity).map_or(sheet.color, |it| it.color());
        frame.view.drawings.push(sheet.color(color));
    }
}
