//! The arena: topple towers, shove a big ball and zap your friends.
//!
//! It uses nothing but Tickwind's public API, and each module is one part of the game.

mod bots;
mod bumps;
mod camera;
mod controls;
mod hud;
mod level;
mod movement;
mod players;
mod scenery;
mod shots;
mod sounds;
mod towers;
mod zapper;

pub use movement::Controls;
pub use players::Score;
pub use towers::Crate;

use tickwind::prelude::*;

/// The whole game.
pub fn game() -> Game {
    Game::new("arena")
        .title_screen("Arena")
        .settings_page()
        .with(level::plugin)
        .with(towers::plugin)
        .with(scenery::plugin)
        .with(players::plugin)
        .with(controls::plugin)
        .with(movement::plugin)
        .with(players::figure::plugin)
        .with(camera::plugin)
        .with(zapper::plugin)
        .with(shots::plugin)
        .with(bumps::plugin)
        .with(sounds::plugin)
        .with(hud::plugin)
        .bots_with_memory(4, bots::think)
}
