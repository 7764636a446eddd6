//! Asking where bodies are.

use super::{Collider, body_id};
use crate::Observer;
use tickwind_ecs::{Entity, World};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_physics::{self as physics, BodyId, BodyRef, JointId, Query, Shape};

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose body it is.
    pub entity: Entity,
    /// The point on its surface.
    pub point: DVec3,
    /// The surface's outward direction there.
    pub normal: Vec3,
    /// From the ray's origin, in metres.
    pub distance: f32,
}

impl Hit {
    pub(crate) fn of(hit: &physics::Hit, world: &World) -> Option<Self> {
        let entity = world.entity_at(hit.body.0 as u32)?;
        Some(Self { entity, point: hit.point, normal: hit.normal, distance: hit.distance })
    }
}

/// Which entities a query may find. The default is all but sensors.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Filter<'a> {
    ignored: Option<Entity>,
    layers: Option<u32>,
    sensors: bool,
    predicate: Option<&'a dyn Fn(Entity) -> bool>,
}

impl<'a> Filter<'a> {
    /// All but one entity, typically the one that is asking.
    pub fn ignoring(entity: impl Into<Option<Entity>>) -> Self {
        Self { ignored: entity.into(), ..Self::default() }
    }

    /// Only those on one of these layers. An entity with no body is on the first.
    pub fn layers(self, mask: u32) -> Self {
        Self { layers: Some(mask), ..self }
    }

    /// Finds sensors too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Only those that `predicate` accepts. It is asked in no particular order.
    pub fn such_that(self, predicate: &'a dyn Fn(Entity) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// Whether it lets through `entity`, which has this [`body`](Observer::body).
    pub fn allows(&self, entity: Entity, body: Option<BodyRef<'_>>) -> bool {
        let (layers, sensor) =
            body.map(|it| it.def()).map_or((1, false), |it| (it.layers, it.sensor));
        self.ignored != Some(entity)
            && self.layers.is_none_or(|mask| mask & layers != 0)
            && (self.sensors || !sensor)
            && self.predicate.is_none_or(|accepts| accepts(entity))
    }

    /// A physics filter that leaves the whole choice to `accepts`.
    pub(crate) fn only(accepts: &'a dyn Fn(BodyRef<'_>) -> bool) -> physics::Filter<'a> {
        physics::Filter::default().with_sensors().such_that(accepts)
    }
}

impl Observer {
    /// The body or the character's capsule of `entity`, as of the end of the last system: its mass,
    /// its bounds, the velocity of a point on it, and whether it sleeps.
    pub fn body(&self, entity: Entity) -> Option<BodyRef<'_>> {
        self.physics.body(body_id(entity)).filter(|_| self.contains(entity))
    }

    /// The force in N, and the torque in N·m, that the [`Joint`](super::Joint) of `entity` put on its
    /// second body in the last step.
    pub fn joint_load(&self, entity: Entity) -> Option<(Vec3, Vec3)> {
        let joint =
            self.physics.joint(JointId(entity.index().into())).filter(|_| self.contains(entity))?;
        Some((joint.force(), joint.torque()))
    }

    /// The whole physics world, to read: its contacts, and what is inside a sensor.
    pub fn physics(&self) -> &physics::World {
        &self.physics
    }

    /// Whose body that world calls `id`.
    pub fn entity_of(&self, id: BodyId) -> Option<Entity> {
        self.world.entity_at(id.0.try_into().ok()?)
    }

    /// The nearest point of any body within `reach` metres of `point`.
    pub fn closest_point(&self, point: DVec3, reach: f32, filter: &Filter<'_>) -> Option<Hit> {
        let query = self.physics.closest_point(point, reach);
        Hit::of(&self.filtered(query, filter, |query| query.nearest())?, &self.world)
    }

    /// The first body that a shape meets when moved from `from` for up to `reach` metres, without
    /// turning. What it overlaps at the start is met at 0, unless the shape is leaving it.
    pub fn cast(
        &self,
        shape: Collider,
        from: Pose,
        direction: Vec3,
        reach: f32,
        filter: &Filter<'_>,
    ) -> Option<Hit> {
        let shape = self.probe(shape)?;
        let query = self.physics.cast(&shape, from, direction, reach);
        Hit::of(&self.filtered(query, filter, |query| query.nearest())?, &self.world)
    }

    /// The bodies that a shape overlaps, deepest first. Each hit's distance is minus its depth.
    pub fn overlaps(&self, shape: Collider, pose: Pose, filter: &Filter<'_>) -> Vec<Hit> {
        let Some(shape) = self.probe(shape) else { return Vec::new() };
        let (mut hits, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
        self.filtered(self.physics.overlap(&shape, pose), filter, |query| query.all(&mut hits));
        let firsts = hits.iter().filter(|hit| seen.insert(hit.body));
        firsts.filter_map(|hit| Hit::of(hit, &self.world)).collect()
    }

    fn filtered<T>(
        &self,
        query: Query<'_>,
        filter: &Filter<'_>,
        ask: impl FnOnce(Query<'_>) -> T,
    ) -> T {
        let accepts = |body: BodyRef<'_>| {
            self.world.entity_at(body.id().0 as u32).is_some_and(|it| filter.allows(it, Some(body)))
        };
        ask(query.filter(&Filter::only(&accepts)))
    }

    fn probe(&self, shape: Collider) -> Option<Shape> {
        let fault = |cause: &String| self.fault(format!("a query has a bad shape: {cause}"));
        self.has_shape(shape, None).then(|| shape.shape(&self.assets).inspect_err(fault).ok())?
    }
}
