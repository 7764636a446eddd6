//! What a ray meets in a [`Scene`].

use crate::body::body_id;
use crate::scene::When;
use crate::{Figure, Filter, Hit, Scene};
use std::collections::BTreeSet;
use tickwind_ecs::Entity;
use tickwind_math::{DVec3, Mat4, Pose, Ray};
use tickwind_physics::BodyRef;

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

/// A ray's view of the entities that a scene has elsewhere than their bodies are.
struct Displaced<'a> {
    when: When<'a>,
    /// The indices of those that the ray may meet, in order.
    near: Vec<u32>,
}

impl<'a> Displaced<'a> {
    fn along(when: When<'a>, ray: Ray, reach: f32) -> Self {
        let near = match when {
            When::Now => Vec::new(),
            When::SeenBy(game, player) => game.moved_near(player, ray, reach),
            When::Drawn(blender) => blender.displaced().into_iter().collect(),
        };
        Self { when, near }
    }

    fn is_near(&self, index: u32) -> bool {
        self.near.binary_search(&index).is_ok()
    }

    fn is_far(&self, index: u32) -> bool {
        matches!(self.when, When::SeenBy(game, _) if game.past.has_trail(index))
            && !self.is_near(index)
    }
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
        let displaced = Displaced::along(self.when, ray, reach);
        let hits = self.bodies((ray, reach), &displaced, filter, &|_| true, false).into_iter();
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.entity.cmp(&b.entity)))
    }

    fn picks(&self, ray: Ray, reach: f32, filter: &Filter<'_>, all: bool) -> Vec<Picked> {
        let (game, ray) = (self.game, Ray::new(ray.origin, ray.direction));
        let is_whole = |entity| {
            game.get::<Figure>(entity)
                .is_none_or(|it| game.assets.entry(it.prefab).parts.is_empty())
        };
        let displaced = Displaced::along(self.when, ray, reach);
        let bodies = self.bodies((ray, reach), &displaced, filter, &is_whole, all).into_iter();
        let mut found: Vec<_> = bodies.map(|hit| (hit.entity, None, hit.distance)).collect();
        for (entity, figure) in game.query::<(Entity, &Figure)>().iter() {
            if displaced.is_far(entity.index()) {
                continue;
            }
            let body = game.physics.body(body_id(entity));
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
        let (entry, Some(pose)) = (self.game.assets.entry(figure.prefab), self.pose(entity)) else {
            return;
        };
        let ray = ray.seen_from(pose).unscaled(figure.scale);
        if entry.parts.is_empty() {
            let distance = match &entry.hitbox {
                Some(shape) => shape
                    .raycast(Pose::IDENTITY, ray.origin, ray.direction, f32::MAX)
                    .map(|hit| hit.distance / ray.direction.length()),
                None => entry.bounds().and_then(|(low, high)| {
                    ray.seen_from(low.midpoint(high).as_dvec3().into()).cuboid((high - low) / 2.0)
                }),
            };
            return distance.into_iter().for_each(|distance| met(None, distance));
        }
        if entry.reach().is_finite() && ray.sphere(entry.reach()).is_none() {
            return;
        }
        let posed = entry.model.as_ref().zip(self.model_pose(entity));
        let nodes = posed.map(|(model, pose)| pose.matrices(model)).unwrap_or_default();
        for (part, node) in &entry.parts {
            let back = node.map_or(Mat4::IDENTITY, |node| nodes[node].inverse());
            let origin = back.as_dmat4().transform_point3(ray.origin);
            let ray = Ray { origin, direction: back.transform_vector3(ray.direction) };
            part.volume.meet(&ray.seen_from(part.offset)).inspect(|&at| met(Some(&part.name), at));
        }
    }

    /// Hits on the bodies that are `wanted`, each standing where this scene has it, in no order.
    /// Without `all`, some that are not the nearest are left out.
    fn bodies(
        &self,
        (Ray { origin, direction }, reach): (Ray, f32),
        displaced: &Displaced<'_>,
        filter: &Filter<'_>,
        wanted: &dyn Fn(Entity) -> bool,
        all: bool,
    ) -> Vec<Hit> {
        let (world, physics) = (&self.game.world, &self.game.physics);
        let admit = |body: BodyRef<'_>| {
            world
                .entity_at(body.id().0 as u32)
                .filter(|&it| wanted(it) && filter.allows(it, Some(body)))
        };
        let stands = |body: BodyRef<'_>| {
            let index = body.id().0 as u32;
            !displaced.is_near(index) && !displaced.is_far(index) && admit(body).is_some()
        };
        let query = physics.ray(origin, direction, reach).filter(&Filter::only(&stands));
        let mut in_place = Vec::new();
        if all {
            query.all(&mut in_place)
        } else {
            in_place.extend(query.nearest())
        }
        let elsewhere = displaced.near.iter().filter_map(|&index| {
            let body = physics.body(body_id(world.entity_at(index)?))?;
            let entity = admit(body)?;
            let hit = body.shape().raycast(self.own_pose(entity)?, origin, direction, reach)?;
            Some(Hit { entity, point: hit.point, normal: hit.normal, distance: hit.distance })
        });
        in_place.iter().filter_map(|hit| Hit::of(hit, world)).chain(elsewhere).collect()
    }
}
