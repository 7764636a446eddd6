//! Questions about the world's geometry. None allocates, and all see every edit at once.

mod probes;

use crate::body::Body;
use crate::geometry::Aabb;
use crate::sort::CompactSort;
use crate::{BodyId, BodyKind, BodyRef, Shape, World};
use probes::Probe;
use tickwind_math::{DVec3, Pose, Vec3};

/// Which bodies a query may find. The default is all but sensors.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    mask: u32,
    kinds: [bool; 3],
    sensors: bool,
    excluded: Option<BodyId>,
    predicate: Option<&'a dyn Fn(BodyRef) -> bool>,
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self { mask: u32::MAX, kinds: [true; 3], sensors: false, excluded: None, predicate: None }
    }
}

impl<'a> Filter<'a> {
    /// Leaves out one body, typically the one that is asking. For more, use [`Self::such_that`].
    #[must_use]
    pub fn excluding(self, id: BodyId) -> Self {
        Self { excluded: Some(id), ..self }
    }

    /// Only bodies on one of these layers.
    #[must_use]
    pub fn layers(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Leaves out a kind of body.
    #[must_use]
    pub fn without(mut self, kind: BodyKind) -> Self {
        self.kinds[kind as usize] = false;
        self
    }

    /// Finds sensors too.
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Only bodies that `predicate` accepts. It is asked in no particular order.
    #[must_use]
    pub fn such_that(self, predicate: &'a dyn Fn(BodyRef) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    #[inline]
    fn allows(&self, body: &Body) -> bool {
        let def = body.def();
        (def.layers & self.mask != 0 || self.mask == u32::MAX)
            && self.kinds[def.kind as usize]
            && (self.sensors || !def.sensor)
            && self.excluded != Some(body.id)
            && self.predicate.is_none_or(|accepts| accepts(BodyRef(body)))
    }
}

/// What a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// Which part of a compound or triangle of a mesh; 0 for other shapes.
    pub part: u32,
    /// On the body's surface.
    pub point: DVec3,
    /// Out of the body, at that point.
    pub normal: Vec3,
    /// In metres: how far a ray or a cast went, or else the gap, which is negative for an overlap.
    pub distance: f32,
}

impl Hit {
    fn comes_before(&self, other: &Self) -> bool {
        let key = |hit: &Self| (hit.distance, hit.body, hit.part);
        // Triangles of a mesh within a compound share a part number, so the rest breaks ties.
        let rest = |hit: &Self| (hit.normal.to_array(), hit.point.to_array());
        key(self) < key(other) || (key(self) == key(other) && rest(self) < rest(other))
    }
}

/// A question that has not yet been asked. Finish it with [`nearest`](Self::nearest),
/// [`any`](Self::any) or [`all`](Self::all).
///
/// A query that holds a NaN, a zero direction or a mesh as its own shape finds nothing;
/// [`check`](Self::check) says why.
#[derive(Clone, Copy)]
#[must_use]
pub struct Query<'a> {
    world: &'a World,
    probe: Probe<'a>,
    reach: f32,
    filter: Filter<'a>,
}

impl<'a> Query<'a> {
    /// Restricts what may be found.
    pub fn filter(self, filter: &Filter<'a>) -> Self {
        Self { filter: *filter, ..self }
    }

    /// The hit with the least distance; among equals, the lowest id and then the lowest part.
    pub fn nearest(&self) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.visit(&mut |hit| {
            best = Some(best.filter(|best| !hit.comes_before(best)).unwrap_or(hit));
            best.map(|best| best.distance)
        });
        best
    }

    /// Whether there is any hit.
    pub fn any(&self) -> bool {
        let mut found = false;
        self.visit(&mut |_| {
            found = true;
            None
        });
        found
    }

    /// Replaces the contents of `hits` with one hit for each part that is found, nearest first.
    pub fn all(&self, hits: &mut Vec<Hit>) {
        hits.clear();
        self.visit(&mut |hit| {
            hits.push(hit);
            Some(self.reach)
        });
        hits.compact_sort_by(|a, b| b.comes_before(a).cmp(&a.comes_before(b)));
    }
}

impl World {
    /// The first thing along a ray; short for `ray(..).filter(..).nearest()`.
    pub fn raycast(
        &self,
        origin: DVec3,
        direction: Vec3,
        max_distance: f32,
        filter: &Filter,
    ) -> Option<Hit> {
        self.ray(origin, direction, max_distance).filter(filter).nearest()
    }

    /// What a ray meets within `max_distance` metres. `direction` may have any length. A ray that
    /// starts inside a solid hits it at distance 0.
    pub fn ray(&self, origin: DVec3, direction: Vec3, max_distance: f32) -> Query<'_> {
        self.query(Probe::Ray { origin, direction }, max_distance)
    }

    /// What a shape meets when moved without turning. What it overlaps at the start is hit at
    /// distance 0, unless the shape is moving out of it or along it.
    pub fn cast<'a>(
        &'a self,
        shape: &'a Shape,
        from: Pose,
        direction: Vec3,
        max_distance: f32,
    ) -> Query<'a> {
        self.query(Probe::Cast { shape, from, direction }, max_distance)
    }

    /// What a shape overlaps. Each hit's distance is minus the depth, and moving the shape that far
    /// along the normal frees it, so the nearest hit is the deepest penetration.
    pub fn overlap<'a>(&'a self, shape: &'a Shape, pose: Pose) -> Query<'a> {
        self.near(shape, pose, 0.0)
    }

    /// What lies within `max_distance` metres of a shape, overlaps included.
    pub fn near<'a>(&'a self, shape: &'a Shape, pose: Pose, max_distance: f32) -> Query<'a> {
        self.query(Probe::Near { shape, pose }, max_distance)
    }

    /// The closest points of surfaces within `max_distance` metres. The distance is negative from
    /// inside a solid.
    pub fn closest_point(&self, point: DVec3, max_distance: f32) -> Query<'_> {
        self.query(Probe::Point(point), max_distance)
    }

    /// Visits the bodies whose bounding boxes overlap the box from `min` to `max`, give or take a
    /// centimetre. The set follows from the state, but the order does not: sort before acting on it.
    pub fn bodies_in_box(
        &self,
        min: DVec3,
        max: DVec3,
        filter: &Filter,
        mut visit: impl FnMut(BodyRef),
    ) {
        let corner = |at: DVec3| {
            Aabb::around(Vec3::ZERO, Vec3::ZERO)
                .placed(at.clamp(DVec3::splat(-1e30), DVec3::splat(1e30)))
        };
        self.store.broad.overlapping(
            &Aabb { min: corner(min).min, max: corner(max).max },
            |slot| {
                if filter.allows(&self.store.bodies[slot]) {
                    visit(BodyRef(&self.store.bodies[slot]));
                }
            },
        );
    }

    fn query<'a>(&'a self, probe: Probe<'a>, reach: f32) -> Query<'a> {
        Query { world: self, probe, reach, filter: Filter::default() }
    }
}
