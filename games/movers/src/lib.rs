//! Movers: one to four friends empty a house into a van against the clock, drive it across town, and are paid
//! for what arrives whole. The scripts in `art` have Blender make all that is in `assets`.

mod bots;
pub mod cargo;
pub mod crew;
mod guide;
mod hands;
mod hoist;
pub mod job;
mod picture;
mod screens;
pub mod shop;
mod sounds;
pub mod van;

use std::time::Duration;
use tickwind::mechanics;
use tickwind::prelude::*;

/// The name of the lobbies' one mode.
pub const MODE: &str = "Removals";

/// The whole game.
pub fn game() -> Game {
    let lobbies = Lobbies::new(MODE, 1..=4)
        .results(Duration::from_secs(60))
        .details(|world| {
            job::Brief::of(world).map(|it| ("Job".into(), it.title)).into_iter().collect()
        })
        .on_round_start(job::start)
        .in_screens(screens::add_to_lobby);
    Game::new("movers")
        .title_screen("Movers")
        .settings_page()
        .with(mechanics::breaking)
        .with(mechanics::carrying)
        .with(mechanics::ragdolls)
        .with(mechanics::soft_bodies)
        .with(mechanics::vehicles)
        .with(mechanics::water)
        .with(cargo::plugin)
        .with(crew::plugin)
        .with(van::plugin)
        .with(hoist::plugin)
        .with(job::plugin)
        .with(shop::plugin)
        .with(picture::plugin)
        .lobbies(lobbies)
        .with(screens::plugin)
        .with(sounds::plugin)
        .on_frame(guide::show)
        .bots_with_memory(1, bots::think)
}

/// The first entity that has a `T`, and its value.
fn only<T: Component>(world: &Observer) -> Option<(Entity, T)> {
    world.query::<(Entity, &T)>().iter().next().map(|(entity, value)| (entity, value.clone()))
}

/// Where an entity is, even if it rides in another.
fn place(world: &Observer, entity: Entity) -> Option<Vec3> {
    Some(world.scene().pose(entity)?.position.as_vec3())
}

/// As seen from above.
fn flat(vector: Vec3) -> Vec2 {
    vec2(vector.x, vector.z)
}
