//! The weapon. A client predicts the shot and its beam; the server decides what it hit, against
//! the world as the shooter saw it.

use crate::camera::line_of_sight;
use crate::{Controls, Score, players};
use tickwind::prelude::*;

const RELOAD_SECONDS: f32 = 0.5;
/// In metres.
pub const RANGE: f32 = 80.0;
/// What a hit gives a body, in N·s, and a player, in m/s.
const PUNCH: f32 = 130.0;
const KNOCK_BACK: Vec2 = vec2(6.0, 5.0);
/// What a hit in the head scores. Any other scores 1.
const HEAD_POINTS: u32 = 2;

/// When a player last fired.
#[derive(Component, Clone, Copy, Default)]
pub struct Zapper {
    fired_at: Tick,
}

/// The shooter's own word of a shot, at once.
#[derive(Component, Clone)]
pub struct Fired;

/// The server's word of it.
#[derive(Component, Clone)]
pub struct Zapped {
    pub shooter: Entity,
    #[data(precision = 0.01)]
    pub end: DVec3,
    pub hit_a_player: bool,
}

pub fn plugin(game: Game) -> Game {
    game.replicate_as::<Zapper>(Share::to(Audience::Predictors))
        .message::<Zapped>()
        .predict(pull_triggers)
        .on_server(resolve_shots)
}

fn pull_triggers(game: &mut Predicted) {
    for (player, controls, mut zapper) in game.query::<(Entity, &Controls, &mut Zapper)>().iter() {
        if controls.fire && game.tick().since(zapper.fired_at) as f32 * game.dt() >= RELOAD_SECONDS
        {
            zapper.fired_at = game.tick();
            game.effect(player, Fired);
            players::figure::gesture(game, player, "Shoot");
        }
    }
}

fn resolve_shots(game: &mut Authority) {
    let mut shooters = game.query::<(Entity, &Zapper, &Controls, &Pose)>().changed::<Zapper>();
    let shots = shooters.iter().filter(|(_, zapper, ..)| zapper.fired_at == game.tick());
    let shots: Vec<_> = shots
        .map(|(shooter, _, aim, pose)| (shooter, line_of_sight(pose.position, aim.yaw, aim.pitch)))
        .collect();
    drop(shooters);
    for (shooter, (origin, direction)) in shots {
        let is_solid = |it| game.has::<Body>(it) || game.has::<Character>(it);
        let filter = Filter::ignoring(shooter).such_that(&is_solid);
        let hit = game.scene_as_seen_by(shooter).pick(Ray::new(origin, direction), RANGE, &filter);
        let hit_a_player = hit.as_ref().is_some_and(|hit| game.has::<Player>(hit.entity));
        if let Some(hit) = hit.as_ref().filter(|_| hit_a_player) {
            let in_the_head =
                hit.part.as_ref().is_some_and(|bone| bone.to_lowercase().contains("head"));
            let points = if in_the_head { HEAD_POINTS } else { 1 };
            players::figure::gesture(game, hit.entity, "Hit");
            let away =
                direction.with_y(0.0).normalize_or_zero() * KNOCK_BACK.x + Vec3::Y * KNOCK_BACK.y;
            game.get_mut::<Walker>(hit.entity)
                .into_iter()
                .for_each(|mut walker| walker.velocity = away);
            game.get_mut::<Score>(shooter).into_iter().for_each(|mut score| score.0 += points);
        } else if let Some(hit) = &hit {
            // The same spot on the body, wherever that has got to since.
            let (seen, live) = (
                game.pose_as_seen_by(shooter, hit.entity),
                game.get::<Pose>(hit.entity).map(|pose| *pose),
            );
            let point = seen
                .zip(live)
                .map_or(hit.point, |(seen, live)| live.to_world(seen.to_local(hit.point)));
            game.apply_impulse(hit.entity, direction * PUNCH, point);
        }
        let end = hit.map_or(origin + (direction * RANGE).as_dvec3(), |hit| hit.point);
        game.send_fleeting(To::All, Zapped { shooter, end, hit_a_player });
    }
}
