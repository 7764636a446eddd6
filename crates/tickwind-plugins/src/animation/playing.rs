//! Starting clips.

use super::animator::Layer;
use super::{Animation, Animator, Figure, OnBone};
use std::borrow::Cow;
use std::sync::Arc;
use tickwind_assets::{Error, Model};
use tickwind_ecs::{Entity, Parent};
use tickwind_math::Pose;
use tickwind_sim::Predicted;

/// Gives systems the means to animate.
pub trait Animate {
    /// Plays a clip of the [`Figure`] of `entity`, if the entity is simulated here. If that is what
    /// already plays, it carries on, so this may be called on every tick. It takes effect when the
    /// system ends, so it can be called inside a query.
    fn play<'a>(&self, entity: Entity, animation: impl Into<Animation<'a>>);

    /// Sets the weight of each morph target called `target`, whatever the clips say, or with
    /// `None` leaves it to them again. It takes effect as [`play`](Self::play) does.
    fn morph(&self, entity: Entity, target: &str, weight: Option<f32>);

    /// Makes `thing` a child of `holder` that follows a bone of its [`Figure`]. The thing's
    /// [`Pose`] is then its offset from the bone, in metres. It must have no body.
    fn attach(&mut self, thing: Entity, holder: Entity, bone: &str);
}

impl Animate for Predicted {
    fn play<'a>(&self, entity: Entity, animation: impl Into<Animation<'a>>) {
        let (animation, now, rate) = (animation.into(), self.now(), self.rules().tick_rate);
        edit_animator(self, entity, |model| {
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

    fn morph(&self, entity: Entity, target: &str, weight: Option<f32>) {
        edit_animator(self, entity, |model| {
            let all = (0..).zip(&model.nodes).flat_map(|(index, node)| {
                let targets = node
                    .meshes
                    .first()
                    .into_iter()
                    .flat_map(|&mesh| &model.meshes[mesh].morph_targets);
                (0..)
                    .zip(targets)
                    .map(move |(morph, target)| ((index, morph), target.name.as_str()))
            });
            let found: Vec<_> = all.clone().filter(|it| it.1 == target).map(|it| it.0).collect();
            if found.is_empty() {
                return Err(Error::unknown("morph target", target, all.map(|it| it.1)));
            }
            Ok(move |animator: &mut Cow<'_, Animator>| {
                let animator = animator.to_mut();
                animator.morphs.retain(|&(node, morph, _)| !found.contains(&(node, morph)));
                animator
                    .morphs
                    .extend(found.iter().filter_map(|&(node, morph)| Some((node, morph, weight?))));
                animator.morphs.sort_by_key(|&(node, morph, _)| (node, morph));
            })
        });
    }

    fn attach(&mut self, thing: Entity, holder: Entity, bone: &str) {
        let pose = self.get::<Pose>(thing).map(|pose| *pose).unwrap_or_default();
        self.insert(thing, (Parent(holder), pose));
        if let Some(node) = with_model(self, holder, |model| model.node(bone)) {
            self.insert(thing, OnBone(node as u32));
        }
    }
}

/// Most edits ask for what already plays, so the animator is copied only if one writes to it.
fn edit_animator<Edit: FnOnce(&mut Cow<'_, Animator>) + Send + 'static>(
    game: &Predicted,
    entity: Entity,
    prepare: impl FnOnce(&Arc<Model>) -> Result<Edit, Error>,
) {
    let Some(edit) = game.simulates(entity).then(|| with_model(game, entity, prepare)).flatten()
    else {
        return;
    };
    game.update_later(entity, move |held: Option<&Animator>| {
        let mut animator = held.map(Cow::Borrowed).unwrap_or_default();
        edit(&mut animator);
        if let Cow::Owned(animator) = animator { Some(animator) } else { None }
    });
}

/// Reports what goes wrong, unless the model is a placeholder, which has been reported.
fn with_model<T>(
    game: &Predicted,
    entity: Entity,
    look: impl FnOnce(&Arc<Model>) -> Result<T, Error>,
) -> Option<T> {
    let prefab = game.get::<Figure>(entity).map(|figure| figure.prefab);
    let cause = match prefab.and_then(|prefab| game.assets().shared_model(prefab)).map(look) {
        Some(Ok(found)) => return Some(found),
        _ if prefab.is_some_and(|prefab| game.assets().has_failed(prefab)) => return None,
        Some(Err(error)) => error.to_string(),
        // It has yet to reach this client.
        None if prefab.is_some_and(|prefab| game.assets().has_model(prefab)) => return None,
        None => "it has no `Figure` with a model".into(),
    };
    game.fault(format!("entity {entity} cannot be animated: {cause}"));
    None
}
