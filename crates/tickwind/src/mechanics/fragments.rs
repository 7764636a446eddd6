//! How the parts of a broken thing look.

use super::{Fragment, Shattered, style_of};
use crate::{Frame, Look};
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_sim::{Body, Observer, Predicted};
use tickwind_view::{Mesh, Style};

pub(super) fn dress_parts(game: &mut Predicted) {
    for Shattered { entity, parts, .. } in game.events() {
        let look =
            game.get::<Look>(entity).map(|it| Look::colored(it.color()).finish(it.surface()));
        let all = parts.into_iter().chain([entity]);
        all.zip(look.into_iter().cycle()).for_each(|(part, look)| game.insert_later(part, look));
    }
}

/// `None` if the whole was not drawn.
pub(super) fn style_of_part(
    world: &Observer,
    entity: Entity,
    fragment: &Fragment,
) -> Option<Style> {
    let model = fragment.prefab().filter(|&id| world.assets().has_model(id));
    world
        .get::<Look>(entity)
        .map(|it| *it)
        .or(model.map(|_| Look::new(0xffffff)))
        .map(|it| style_of(&it))
}

/// The meshes of each part of a model, and the set of pieces that they are of.
#[derive(Default)]
struct Parts(BTreeMap<Entity, (u64, Arc<[Mesh]>)>);

/// A part of anything but a model is drawn from its body, by its `Look`.
pub(super) fn show(frame: &mut Frame<'_>) {
    let (world, Parts(mut known), mut shown) =
        (frame.world(), std::mem::take(frame.state()), Parts::default());
    for (entity, fragment) in world.query::<(Entity, &Fragment)>().with::<Body>().iter() {
        let prefab = fragment.prefab().filter(|&id| world.assets().has_model(id));
        let Some(prefab) = prefab.filter(|_| fragment.is_broken()) else { continue };
        let set = fragment.pieces();
        let meshes = known.remove(&entity).filter(|it| it.0 == set).map(|it| it.1);
        let meshes = meshes.or_else(|| Some(fragment.meshes_of(world, set)?.1.into()));
        let place = frame.pose(entity).zip(style_of_part(world, entity, fragment));
        if let Some((meshes, (pose, style))) = meshes.zip(place) {
            frame.hide(entity);
            frame.prop_like(Some(prefab), &meshes, pose, style);
            shown.0.insert(entity, (set, meshes));
        }
    }
    *frame.state() = shown;
}
