//! What a ray meets in a [`Scene`].

use crate::{Figure, Scene};
use std::collections::BTreeSet;
use tickwind_ecs::{Entity, Parent};
use tickwind_math::{DVec3, Mat4, Pose, Ray, Vec3};
use tickwind_sim::{Filter, Hit, Observer, Rules};

pub(crate) fn plugin(rules: &mut Rules) {
    rules.hit_radius::<Figure>(hit_radius);
}

/// How far from its own pose a ray can meet `figure`.
fn hit_radius(game: &Observer, entity: Entity, figure: &Figure) -> f32 {
    let (assets, prefab) = (game.assets(), figure.prefab);
    let corner = |(low, high): (Vec3, Vec3)| low.abs().max(high.abs()).length();
    let radius = match assets.hitbox(prefab) {
        _ if game.has::<Parent>(entity) => f32::INFINITY,
        _ if !assets.parts(prefab).is_empty() => assets.reach_of_parts(prefab),
        Some(hitbox) => corner(hitbox.extent()),
        None => assets.bounds(prefab).map_or(0.0, corner),
    };
    radius * figure.scale.abs().max_element()
}

/// Where a ray met an entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picked {
    /// What it met.
    pub entity: Entity,
    /// The name of the part, if the entity's prefab has parts.
    pub part: Option<String>,
    /// Where.
    pub point: DVec3,
    /// From the ray's origin, in metres.
    pub distance: f32,
}

impl Scene<'_> {
    /// The nearest entity within `reach` metres along a ray.
    ///
    /// An entity is met by the first of these that it has: the named parts of its [`Figure`], its
    /// body, its prefab's hitbox, or the box around its model at rest.
    pub fn pick(&self, ray: Ray, reach: f32, filter: &Filter<'_>) -> Option<Picked> {
        self.picks(ray, reach, filter, false).into_iter().next()
    }

    /// As [`pick`](Self::pick), for every entity and each of its named parts, nearest first.
    pub fn pick_all(&self, ray: Ray, reach: f32, filter: &Filter<'_>) -> Vec<Picked> {
        self.picks(ray, reach, filter, true)
    }

    /// The nearest body within `reach` metres along a ray, whatever parts it has.
    pub fn raycast(&self, ray: Ray, reach: f32, filter: &Filter<'_>) -> Option<Hit> {
        self.viewpoint.raycast(ray, reach, filter)
    }

    fn picks(&self, ray: Ray, reach: f32, filter: &Filter<'_>, all: bool) -> Vec<Picked> {
        let (game, ray) = (self.game, Ray::new(ray.origin, ray.direction));
        let is_whole = |entity| {
            game.get::<Figure>(entity).is_none_or(|it| game.assets().parts(it.prefab).is_empty())
        };
        let search = self.viewpoint.along(ray, reach);
        let bodies = search.bodies(filter, &is_whole, all).into_iter();
        let mut found: Vec<_> = bodies.map(|hit| (hit.entity, None, hit.distance)).collect();
        for (entity, figure) in game.query::<(Entity, &Figure)>().iter() {
            if search.rules_out(entity) {
                continue;
            }
            let body = game.body(entity);
            if (body.is_none() || !is_whole(entity)) && filter.allows(entity, body) {
                self.meet(entity, figure, &ray, |part, distance| {
                    found.push((entity, part, distance))
                });
            }
        }
        found.retain(|hit| hit.2 <= reach);
        found.sort_by(|a, b| a.2.total_cmp(&b.2).then((a.0, a.1).cmp(&(b.0, b.1))));
        let mut seen = BTreeSet::new();
        found.retain(|hit| seen.insert((hit.0, hit.1)));
        let describe = |(entity, part, distance): (Entity, Option<&str>, f32)| Picked {
            entity,
            part: part.map(str::to_owned),
            point: ray.at(distance),
            distance,
        };
        found.into_iter().map(describe).collect()
    }

    /// Reports the distance to each part of a figure that the ray meets, or to the whole.
    fn meet<'s>(
        &'s self,
        entity: Entity,
        figure: &Figure,
        ray: &Ray,
        mut met: impl FnMut(Option<&'s str>, f32),
    ) {
        let (assets, prefab) = (self.game.assets(), figure.prefab);
        let (parts, Some(pose)) = (assets.parts(prefab), self.pose(entity)) else { return };
        let ray = ray.seen_from(pose).unscaled(figure.scale);
        if parts.is_empty() {
            let distance = match assets.hitbox(prefab) {
                Some(shape) => shape
                    .raycast(Pose::IDENTITY, ray.origin, ray.direction, f32::MAX)
                    .map(|hit| hit.distance / ray.direction.length()),
                None => assets.bounds(prefab).and_then(|(low, high)| {
                    ray.seen_from(low.midpoint(high).as_dvec3().into()).cuboid((high - low) / 2.0)
                }),
            };
            return distance.into_iter().for_each(|distance| met(None, distance));
        }
        let reach = assets.reach_of_parts(prefab);
        if reach.is_finite() && ray.sphere(reach).is_none() {
            return;
        }
        let posed = assets.model(prefab).zip(self.model_pose(entity));
        let nodes = posed.map(|(model, pose)| pose.matrices(model)).unwrap_or_default();
        for (part, node) in parts {
            let back = node.map_or(Mat4::IDENTITY, |node| nodes[node].inverse());
            let origin = back.as_dmat4().transform_point3(ray.origin);
            let ray = Ray { origin, direction: back.transform_vector3(ray.direction) };
            part.volume.meet(&ray.seen_from(part.offset)).inspect(|&at| met(Some(&part.name), at));
        }
    }
}
