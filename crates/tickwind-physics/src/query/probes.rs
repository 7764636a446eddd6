//! How each kind of query walks the trees and tests a convex piece.

use super::{Hit, Query};
use crate::body::Body;
use crate::error::{Result, check_direction, check_point, check_pose, check_range, invalid};
use crate::geometry::{Aabb, Beam, Frame};
use crate::narrow::{self, Gap};
use crate::shape::{Convex, Part, PartId};
use crate::{BodyId, Shape};
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Pose, Vec3};

/// No query looks farther than this many metres, so "infinity" is a usable distance.
const MAX_REACH: f32 = 1e9;

#[derive(Clone, Copy)]
pub(super) enum Probe<'a> {
    Ray { origin: DVec3, direction: Vec3 },
    Cast { shape: &'a Shape, from: Pose, direction: Vec3 },
    Near { shape: &'a Shape, pose: Pose },
    Point(DVec3),
}

/// Takes a hit, and returns the greatest distance that is still of interest, or `None` to stop.
type Found<'a> = &'a mut dyn FnMut(Hit) -> Option<f32>;

impl Query<'_> {
    /// Says what is wrong with the query's arguments, if anything.
    pub fn check(&self) -> Result {
        let solid = |shape: &Shape| match shape.has_mesh() {
            true => Err(invalid("a query's shape", "a mesh", "solid")),
            false => Ok(()),
        };
        check_range("max_distance", self.reach, 0.0..=f32::INFINITY)?;
        match self.probe {
            Probe::Ray { origin, direction } => {
                check_point("origin", origin).and(check_direction("direction", direction).map(drop))
            }
            Probe::Cast { shape, from, direction } => solid(shape)
                .and(check_pose(&from))
                .and(check_direction("direction", direction).map(drop)),
            Probe::Near { shape, pose } => solid(shape).and(check_pose(&pose)),
            Probe::Point(point) => check_point("point", point),
        }
    }

    pub(super) fn visit(&self, found: Found) {
        if self.check().is_err() {
            return;
        }
        // Each test is made with the full reach, so that no hit's bits depend on earlier hits.
        let full = min(self.reach, MAX_REACH);
        match self.probe {
            Probe::Ray { origin, direction } => {
                let direction = direction.normalize();
                let beam = Beam { origin: Vec3::ZERO, direction, half: Vec3::ZERO };
                self.along(origin, &beam, found, |part| ray_to(part, direction, full));
            }
            Probe::Cast { shape, from, direction } => {
                let (frame, direction) =
                    (Frame::new(Vec3::ZERO, from.rotation), direction.normalize());
                let bounds = shape.bounds(&frame).grown(1e-3);
                let beam = Beam { origin: bounds.centre(), direction, half: bounds.half() };
                self.along(from.position, &beam, found, |part| {
                    let heading = part.frame.local_vector(direction);
                    least(shape.solid_parts(&frame).filter_map(|own| {
                        let local = part.frame.local_frame(&own.frame);
                        let (distance, gap) =
                            narrow::cast(&own.convex, &local, &part.convex, heading, full, 0.0)?;
                        Some(located(part, distance, &gap))
                    }))
                });
            }
            Probe::Near { shape, pose } => {
                let frame = Frame::new(Vec3::ZERO, pose.rotation);
                self.around(pose.position, &shape.bounds(&frame).grown(full), found, |part| {
                    least(
                        shape
                            .solid_parts(&frame)
                            .filter_map(|own| gap_to(part, &own.convex, &own.frame, full)),
                    )
                });
            }
            Probe::Point(point) => {
                let bounds = Aabb::around(Vec3::ZERO, Vec3::splat(full));
                let dot = Convex::Sphere { radius: 0.0 };
                self.around(point, &bounds, found, |part| {
                    gap_to(part, &dot, &Frame::IDENTITY, full)
                });
            }
        }
    }

    /// Tests the pieces along a beam that is given relative to `origin`.
    #[inline]
    fn along(
        &self,
        origin: DVec3,
        beam: &Beam,
        found: Found,
        test: impl Fn(&Part) -> Option<Located>,
    ) {
        let (store, mut reach) = (&self.world.store, min(self.reach, MAX_REACH));
        let in_world = Beam { origin: (origin + beam.origin.as_dvec3()).as_vec3(), ..*beam };
        store.broad.along(&in_world, reach, store.bodies.slots(), |slot| {
            let body = &store.bodies[slot];
            if !self.filter.allows(body) {
                return reach;
            }
            let (frame, before) = (Frame::seen_from(&body.motion.pose, origin), reach);
            let mut visit = |part: Part| {
                if let Some(at) = test(&part).filter(|at| at.0 <= reach) {
                    reach = found(hit(body, part.id, origin, at))
                        .map_or(-1.0, |wanted| min(wanted, reach));
                }
                reach
            };
            match body.shape().convex() {
                Some(convex) => visit(Part { id: PartId::default(), convex, frame }),
                None => {
                    body.shape().parts_along(&beam.seen_from(&frame), before, &frame, &mut visit)
                }
            }
        });
    }

    /// Tests the pieces in a box that is given relative to `origin`.
    fn around(
        &self,
        origin: DVec3,
        bounds: &Aabb,
        found: Found,
        test: impl Fn(&Part) -> Option<Located>,
    ) {
        let (store, mut wanted) = (&self.world.store, true);
        store.broad.overlapping(&bounds.placed(origin), |slot| {
            let body = &store.bodies[slot];
            if !wanted || !self.filter.allows(body) {
                return;
            }
            let frame = Frame::seen_from(&body.motion.pose, origin);
            body.shape().parts_near(&bounds.transformed(&frame.inverse()), &frame, &mut |part| {
                if wanted && let Some(at) = test(&part) {
                    wanted = found(hit(body, part.id, origin, at)).is_some();
                }
            });
        });
    }
}

/// A distance, a point relative to the query's origin, and a normal.
type Located = (f32, Vec3, Vec3);

fn located(part: &Part, distance: f32, gap: &Gap) -> Located {
    (distance, part.frame.point(gap.point.unwrap_or_default()), part.frame.basis * gap.normal)
}

fn gap_to(part: &Part, own: &Convex, frame: &Frame, reach: f32) -> Option<Located> {
    let gap =
        narrow::exact_gap(own, &part.frame.local_frame(frame), &part.convex, max(reach, 1e-3));
    (gap.distance <= reach).then(|| located(part, gap.distance, &gap))
}

fn least(found: impl Iterator<Item = Located>) -> Option<Located> {
    found.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn hit(body: &Body, id: PartId, origin: DVec3, (distance, point, normal): Located) -> Hit {
    let (part, point) = (body.shape().part_number(id), origin + point.as_dvec3());
    Hit { body: body.id, part, point, normal, distance }
}

impl Shape {
    /// Where a ray first meets this shape, placed at `pose` in no world. The hit's `body` is 0.
    pub fn raycast(
        &self,
        pose: Pose,
        origin: DVec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<Hit> {
        let valid = check_pose(&pose).is_ok()
            && check_point("origin", origin).is_ok()
            && max_distance >= 0.0;
        let direction = direction.try_normalize().filter(|_| valid)?;
        let (frame, full) = (Frame::seen_from(&pose, origin), min(max_distance, MAX_REACH));
        let (beam, mut best) =
            (Beam { origin: Vec3::ZERO, direction, half: Vec3::ZERO }, None::<Hit>);
        self.parts_along(&beam.seen_from(&frame), full, &frame, &mut |part| {
            if let Some((distance, point, normal)) = ray_to(&part, direction, full) {
                let (part, point) = (self.part_number(part.id), origin + point.as_dvec3());
                let hit = Hit { body: BodyId(0), part, point, normal, distance };
                best = Some(best.filter(|best| !hit.comes_before(best)).unwrap_or(hit));
            }
            best.map_or(full, |best| best.distance)
        });
        best
    }
}

/// A ray from the query's origin.
#[inline]
fn ray_to(part: &Part, direction: Vec3, reach: f32) -> Option<Located> {
    let (origin, heading) =
        (part.frame.local_point(Vec3::ZERO), part.frame.local_vector(direction));
    let (distance, normal) = part.convex.raycast(origin, heading, reach)?;
    Some((distance, direction * distance, part.frame.basis * normal))
}
