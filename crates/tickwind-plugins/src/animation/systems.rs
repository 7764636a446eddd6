//! What clips do in each tick.

use super::{Animator, Figure};
use tickwind_ecs::{Component, Entity, Tick};
use tickwind_math::{Pose, vec2};
use tickwind_sim::{Authority, Body, BodyKind, Predicted, Remote, Velocity, Walker};

/// On a server, each [`Animator`] that an entity has had within the reach of lag compensation,
/// and the tick from whose end it held. Oldest first.
#[derive(Component, Clone, Default)]
pub(crate) struct PastAnimators(Vec<(Tick, Animator)>);

impl PastAnimators {
    pub fn at(&self, time: f64) -> Option<&Animator> {
        Some(&self.0.iter().rfind(|held| held.0.0 as f64 <= time).or(self.0.first())?.1)
    }
}

/// Raises this tick's events, and turns root motion into movement.
pub(super) fn animate(game: &mut Predicted) {
    let (time, rate, mut strides) = (game.now().0 as f64, game.rules().tick_rate, Vec::new());
    let mut playing = game.query::<(Entity, &Figure, &Animator)>().without::<Remote>();
    for (entity, figure, animator) in playing.iter() {
        let Some(model) = game.assets().model(figure.prefab) else { continue };
        let events = animator.events(entity, model, [time, time + 1.0], rate);
        events.into_iter().for_each(|event| game.send_event(event));
        if let Some(root) = animator.root_bone(model) {
            let step = animator.cursor(model, time, rate).root_motion(model, &root, game.dt());
            strides.push((
                entity,
                Pose::new((step.translation * figure.scale).as_dvec3(), step.rotation),
            ));
        }
    }
    drop(playing);
    strides.into_iter().for_each(|(entity, step)| stride(game, entity, step));
}

fn stride(game: &mut Predicted, entity: Entity, step: Pose) {
    let Some(from) = game.get::<Pose>(entity).map(|pose| *pose) else { return };
    let (to, dt) = (from * step, game.dt());
    let mut to = to.turned(to.rotation.normalize());
    let mut velocity = Velocity::between(from, to, dt);
    if let Some(mut walker) = game.get_mut::<Walker>(entity) {
        (walker.walk, to.position) = (vec2(velocity.linear.x, velocity.linear.z), from.position);
    } else if let Some(kind) =
        game.get::<Body>(entity).map(|body| body.kind).filter(|&kind| kind != BodyKind::Static)
    {
        let falling = game.get::<Velocity>(entity).filter(|_| kind == BodyKind::Dynamic);
        velocity.linear.y += falling.map_or(0.0, |held| held.linear.y);
        return game.insert(entity, velocity);
    }
    game.insert(entity, to);
}

pub(super) fn record_past_animators(game: &mut Authority) {
    let (tick, reach) = (game.tick(), game.rules().ticks_in(game.rules().max_lag_compensation));
    let is_news = |&entity: &Entity| {
        let past = game.get::<PastAnimators>(entity);
        let known = past.as_ref().and_then(|past| Some(&past.0.last()?.1));
        game.get::<Animator>(entity).is_some_and(|animator| known != Some(&*animator))
    };
    let changed = game.query::<Entity>().changed::<Animator>().entities();
    for entity in changed.into_iter().filter(is_news).collect::<Vec<_>>() {
        let mut past = game.remove::<PastAnimators>(entity).unwrap_or_default();
        let expired = past.0.partition_point(|held| held.0 + reach < tick);
        past.0.drain(..expired.saturating_sub(1));
        past.0.extend(game.get::<Animator>(entity).map(|animator| (tick, animator.clone())));
        game.insert(entity, past);
    }
}
