//! Players coming in, and coming back.

pub mod figure;
mod robot;
mod robot_clips;

use crate::level::Layout;
use crate::movement;
use crate::zapper::Zapper;
use tickwind::prelude::*;

/// A player's size, in metres.
pub const RADIUS: f32 = 0.42;
pub const HEIGHT: f32 = 1.7;

const COLORS: [u32; 8] =
    [0xff5a5f, 0xffc233, 0x3ddc84, 0xb06cff, 0x2f9bff, 0xff8a3d, 0x20d8d8, 0xff6fb5];

/// A player's points for zapping others.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score(pub u32);

/// Which way a player first faced.
#[derive(Component, Clone, Copy)]
pub struct Spawned {
    pub yaw: f32,
}

pub fn plugin(game: Game) -> Game {
    game.scoreboard(|score: &Score| score.0.into())
        .replicate_as::<Spawned>(Share::to(Audience::Owner))
        .on_join(equip)
        .on_server(rescue_the_fallen)
}

pub fn color_of(player: PlayerId) -> Color {
    Color::hex(COLORS[usize::from(player.0) % COLORS.len()])
}

fn equip(game: &mut Authority, player: Entity) {
    let color = game.get::<Player>(player).map_or(Color::WHITE, |player| color_of(player.id));
    let (pose, yaw) = free_spawn(game, player);
    game.insert(
        player,
        (Character::new(RADIUS, HEIGHT), Athlete::default(), movement::abilities()),
    );
    game.insert(player, (pose, Spawned { yaw }, Score(0), Zapper::default()));
    figure::dress(game, player, color);
}

/// The first spawn that nobody stands on or, failing that, a place in the air above one.
fn free_spawn(game: &Authority, player: Entity) -> (Pose, f32) {
    let spawns = game.resource::<Layout>().map(|layout| layout.spawns.clone()).unwrap_or_default();
    let is_free = |spot: DVec3| {
        game.query::<&Pose>()
            .with::<Character>()
            .iter()
            .all(|other| other.position.distance(spot) > 1.5)
    };
    let (at, yaw) = spawns.iter().copied().find(|spawn| is_free(spawn.0)).unwrap_or_else(|| {
        let mut rng = game.rng(player, "spawn");
        let (at, yaw) =
            spawns.get(rng.below(spawns.len() as u32) as usize).copied().unwrap_or_default();
        (at + vec3(rng.range(-0.3..0.3), 2.0, rng.range(-0.3..0.3)).as_dvec3(), yaw)
    });
    (Pose::new(at + DVec3::Y * 0.05, Quat::from_rotation_y(yaw)), yaw)
}

fn rescue_the_fallen(game: &mut Authority) {
    let abyss = game.resource::<Layout>().map_or(f64::MIN, |layout| layout.abyss);
    for player in game.query::<Entity>().with::<Player>().entities() {
        if game.get::<Pose>(player).is_some_and(|pose| pose.position.y < abyss) {
            let (pose, _) = free_spawn(game, player);
            game.teleport(player, pose);
            game.insert(player, Walker::default());
        }
    }
}
