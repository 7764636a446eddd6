//! Flat maps of the obstacles. Each is a cache, checked against the world whenever it is asked for.

use super::MOST_KEPT;
use crate::PresentScene;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Pose, Vec2, Vec3, portable, vec2};
use tickwind_nav::{Area, Error, Map, Outline};
use tickwind_sim::Observer;

/// Puts an entity with a [`Pose`] in the way of the paths of a [`Map`]. Sizes are in metres.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// A disc of this radius.
    Circle(f32),
    /// A rectangle with these half extents.
    Rectangle(Vec2),
    /// A polygon, convex or not. Two corners make a thin wall.
    Polygon(Vec<Vec2>),
}

/// Which of the world's axes are a map's X and Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// X and Y, as in a 2D game.
    Xy,
    /// X and Z, the ground of a 3D one.
    Xz,
}

/// One world's maps, the latest first.
#[derive(Default)]
struct Maps(Vec<(Plane, Arc<Map>)>);

pub(super) fn map(game: &Observer, area: Area, plane: Plane) -> Result<Arc<Map>, Error> {
    let maps = &mut game.cache::<Maps>().0;
    let known = maps.iter().position(|held| (held.0, held.1.area()) == (plane, &area));
    let mut kept = match known {
        Some(place) => maps.remove(place).1,
        None => Arc::new(Map::new(area)?),
    };
    let (map, mut present) = (Arc::make_mut(&mut kept), Vec::new());
    let flatten = |at: Vec3| if plane == Plane::Xy { at.truncate() } else { vec2(at.x, at.z) };
    for (entity, obstacle) in game.query::<(Entity, &Obstacle)>().iter() {
        let Some(Pose { position, rotation }) = game.scene().pose(entity) else { continue };
        let outline = match obstacle {
            Obstacle::Circle(radius) => Outline::Circle(*radius),
            Obstacle::Rectangle(half) => Outline::Rectangle(*half),
            Obstacle::Polygon(corners) => Outline::Polygon(corners.clone()),
        };
        let across = flatten(rotation * Vec3::X);
        let angle = portable::atan2(across.y, across.x);
        match map.set(entity.index(), &outline, flatten(position.as_vec3()), angle) {
            Ok(()) => present.push(entity.index()),
            Err(error) => game.fault(format!("entity {entity} is a bad obstacle: {error}")),
        }
    }
    let gone: Vec<_> = map.ids().filter(|id| present.binary_search(id).is_err()).collect();
    gone.into_iter().for_each(|id| _ = map.remove(id));
    maps.insert(0, (plane, kept.clone()));
    maps.truncate(MOST_KEPT);
    Ok(kept)
}
