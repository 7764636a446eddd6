//! Starting clips, and what they do in each tick.

use super::animator::Layer;
use super::{Animation, Animator, Figure, OnBone};
use crate::{Body, BodyKind, Outgoing, Predicted, Role, Velocity, Walker};
use std::borrow::Cow;
use std::sync::Arc;
use tickwind_assets::{Error, Model};
use tickwind_ecs::{Component, Entity, Parent, Tick};
use tickwind_math::{Pose, vec2};

/// On a server, each [`Animator`] that an entity has had within the reach of lag compensation,
/// and the tick from whose end it held. Oldest first.
#[derive(Component, Clone, Default)]
pub(crate) struct PastAnimators(Vec<(Tick, Animator)>);

impl PastAnimators {
    pub fn at(&self, time: f64) -> Option<&Animator> {
        Some(&self.0.iter().rfind(|held| held.0.0 as f64 <= time).or(self.0.first())?.1)
    }
}

impl Predicted {
    /// Plays a clip of the [`Figure`] of `entity`, if the entity is simulated here. If that is what
    /// already plays, it carries on, so this may be called on every tick. It takes effect when the
    /// system ends, so it can be called inside a query.
    pub fn play<'a>(&self, entity: Entity, animation: impl Into<Animation<'a>>) {
        let (animation, now, rate) = (animation.into(), self.now(), self.rules.tick_rate);
        self.edit_animator(entity, |model| {
            let node = |name| model.node(name).map(|node| node as u32);
            let (play, restart) = (animation.resolve(model)?, animation.restart);
            let root = animation.root.map(node).transpose()?;
            let mask = animation.layer.map(|(bone, weight)| node(bone).map(|bone| (bone, weight)));
            let (fresh, model) =
                (Layer { mask: mask.transpose()?, ..Layer::default() }, model.clone());
            Ok(move |animator: &mut Cow<'_, Animator>| {
                let place = animator.layers.binary_search_by_key(&fresh.bone(), Layer::bone);
                let held = place.ok().map(|place| animator.layers[place]);
                let mut layer = Layer { mask: fresh.mask, ..held.unwrap_or(fresh) };
                let before = layer.at(&model, now.0 as f64, rate);
                let mut cursor = before;
                if restart {
                    cursor.restart(play)
                } else {
                    cursor.play(play)
                }
                if cursor != before {
                    (layer.cursor, layer.since) = (cursor, now);
                }
                let root = if fresh.mask.is_none() { root } else { animator.root };
                if (held, animator.root) == (Some(layer), root) {
                    return;
                }
                let animator = animator.to_mut();
                animator.root = root;
                match place {
                    Ok(place) => animator.layers[place] = layer,
                    Err(place) => animator.layers.insert(place, layer),
                }
            })
        });
    }

    /// Sets the weight of each morph target called `target`, whatever the clips say, or with
    /// `None` leaves it to them again. It takes effect as [`play`](Self::play) does.
    pub fn morph(&self, entity: Entity, target: &str, weight: Option<f32>) {
        self.edit_animator(entity, |model| {
            let all = (0..).zip(&model.nodes).flat_map(|(index, node)| {
                let targets = node
                    .meshes
                    .first()
                    .into_iter()
                    .flat_map(|&mesh| &model.meshes[mesh].morph_targets);
                (0..).zip(targets).map(move |(lane, target)| ((index, lane), target.name.as_str()))
            });
            let found: Vec<_> = all.clone().filter(|it| it.1 == target).map(|it| it.0).collect();
            if found.is_empty() {
                return Err(Error::unknown("morph target", target, all.map(|it| it.1)));
            }
            Ok(move |animator: &mut Cow<'_, Animator>| {
                let animator = animator.to_mut();
                animator.morphs.retain(|&(node, lane, _)| !found.contains(&(node, lane)));
                animator
                    .morphs
                    .extend(found.iter().filter_map(|&(node, lane)| Some((node, lane, weight?))));
                animator.morphs.sort_by_key(|&(node, lane, _)| (node, lane));
            })
        });
    }

    /// Makes `thing` a child of `holder` that follows a bone of its [`Figure`]. The thing's
    /// [`Pose`] is then its offset from the bone, in metres. It must have no body.
    pub fn attach(&mut self, thing: Entity, holder: Entity, bone: &str) {
        let pose = self.get::<Pose>(thing).map(|pose| *pose).unwrap_or_default();
        self.insert(thing, (Parent(holder), pose));
        if let Some(node) = self.with_model(holder, |model| model.node(bone)) {
            self.insert(thing, OnBone(node as u32));
        }
    }

    /// Most edits ask for what already plays, so the animator is copied only if one writes to it.
    fn edit_animator<Edit: FnOnce(&mut Cow<'_, Animator>) + Send + 'static>(
        &self,
        entity: Entity,
        prepare: impl FnOnce(&Arc<Model>) -> Result<Edit, Error>,
    ) {
        let Some(edit) = self.simulates(entity).then(|| self.with_model(entity, prepare)).flatten()
        else {
            return;
        };
        self.world.later().run(move |world| {
            let held = world.get::<Animator>(entity);
            let mut animator = held.as_deref().map(Cow::Borrowed).unwrap_or_default();
            edit(&mut animator);
            let Cow::Owned(animator) = animator else { return };
            drop(held);
            match world.get_mut::<Animator>(entity) {
                Some(mut held) => held.set(animator),
                None => _ = world.insert(entity, animator),
            }
        });
    }

    /// Reports what goes wrong, unless the model is a placeholder, which has been reported.
    fn with_model<T>(
        &self,
        entity: Entity,
        look: impl FnOnce(&Arc<Model>) -> Result<T, Error>,
    ) -> Option<T> {
        let entry = self.get::<Figure>(entity).map(|figure| self.assets.entry(figure.prefab));
        let cause = match entry.and_then(|entry| entry.model.as_ref()).map(look) {
            Some(Ok(found)) => return Some(found),
            _ if entry.is_some_and(|entry| entry.error.is_some()) => return None,
            Some(Err(error)) => error.to_string(),
            None => "it has no `Figure` with a model".into(),
        };
        self.emit(Outgoing::Fault(format!("entity {entity} cannot be animated: {cause}")));
        None
    }
}

/// Raises this tick's events, and turns root motion into movement.
pub(crate) fn animate(game: &mut Predicted) {
    let (time, rate, mut strides) = (game.now().0 as f64, game.rules.tick_rate, Vec::new());
    let mut playing = game.query::<(Entity, &Figure, &Animator)>().without::<crate::Remote>();
    for (entity, figure, animator) in playing.iter() {
        let Some(model) = game.assets.model(figure.prefab) else { continue };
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
    if game.role == Role::Server {
        remember(game);
    }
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

fn remember(game: &mut Predicted) {
    let (tick, reach) = (game.tick(), game.rules.ticks_in(game.rules.max_lag_compensation));
    let is_news = |&entity: &Entity| {
        let past = game.get::<PastAnimators>(entity);
        let known = past.as_ref().and_then(|past| Some(&past.0.last()?.1));
        game.get::<Animator>(entity).is_some_and(|animator| known != Some(&*animator))
    };
    let written = game.world.changes_since::<Animator>(game.world.tick() - 1);
    let changed: Vec<_> =
        written.filter_map(|it| game.world.entity_at(it)).filter(is_news).collect();
    for entity in changed {
        let mut past = game.remove::<PastAnimators>(entity).unwrap_or_default();
        let expired = past.0.partition_point(|held| held.0 + reach < tick);
        past.0.drain(..expired.saturating_sub(1));
        past.0.extend(game.get::<Animator>(entity).map(|animator| (tick, animator.clone())));
        game.insert(entity, past);
    }
}
