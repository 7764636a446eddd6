//! How two convex pieces lie to each other: their [`Gap`], when they meet, and where they touch.
//!
//! Throughout, piece `a` is placed by a frame within piece `b`'s own frame, results are in `b`'s
//! frame, and normals point from `b` to `a`.

mod boxes;
mod cylinders;
mod epa;
mod footprint;
mod gjk;
mod manifold;
mod portal;
mod reduction;
mod rounds;
mod sheet;
mod touch;

pub(crate) use manifold::{Manifold, ManifoldPoint};
pub(crate) use reduction::reduce;
pub(crate) use sheet::Sheet;
pub(crate) use touch::{Approach, CONTACT_MARGIN, Touch, cast, touch};

use crate::geometry::Frame;
use crate::shape::Convex;
use tickwind_math::Vec3;

/// The plane that best separates two pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    pub normal: Vec3,
    /// Negative when they overlap, by the depth.
    pub distance: f32,
    /// The nearest or deepest point of `b`'s surface, where the method finds one.
    pub point: Option<Vec3>,
}

impl Gap {
    /// From the nearest points of two cores. `fallback` is the normal where those coincide.
    #[inline]
    fn between(on_a: Vec3, on_b: Vec3, radii: [f32; 2], fallback: impl FnOnce() -> Vec3) -> Self {
        let length = on_a.distance(on_b);
        let normal = if length > 1e-6 { (on_a - on_b) / length } else { fallback() };
        Self {
            normal,
            distance: length - radii[0] - radii[1],
            point: Some(on_b + normal * radii[1]),
        }
    }

    /// The same gap with the roles exchanged, for a result found in the frame of `a`.
    fn exchanged(self, a: &Frame) -> Self {
        let point = self.point.map(|point| a.point(point + self.normal * self.distance));
        Self { normal: -(a.basis * self.normal), distance: self.distance, point }
    }
}

/// What a search for a gap may assume.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    /// Gaps wider than this are of no interest, and may come back as any distance above it.
    pub limit: f32,
    /// The normal found last time, or zero.
    pub seed: Vec3,
}

impl Search {
    pub fn within(limit: f32) -> Self {
        Self { limit, seed: Vec3::ZERO }
    }
}

/// The table of pairs. Each is written once, with the simpler piece first.
///
/// For boxes that are apart, the distance is a lower bound, exact unless corners are nearest.
#[inline]
pub(crate) fn gap(a: &Convex, frame: &Frame, b: &Convex, search: Search) -> Gap {
    use Convex::{Capsule, Cuboid, Sphere, Triangle};
    if rank(a) > rank(b) {
        let search = Search { seed: -frame.local_vector(search.seed), ..search };
        return gap(b, &frame.inverse(), a, search).exchanged(frame);
    }
    let (centre, radius) = (frame.origin, a.radius());
    let axis = |half: f32| [centre - frame.basis.y_axis * half, centre + frame.basis.y_axis * half];
    match (*a, *b) {
        (Sphere { .. }, Sphere { radius: other }) => {
            rounds::sphere_capsule(centre, radius, other, 0.0)
        }
        (Sphere { .. }, Capsule { radius: other, half_height }) => {
            rounds::sphere_capsule(centre, radius, other, half_height)
        }
        (Sphere { .. }, Cuboid { half }) => rounds::sphere_box(centre, radius, half),
        (Sphere { .. }, Triangle { corners }) => rounds::sphere_triangle(centre, radius, &corners),
        (Capsule { half_height: own, .. }, Capsule { radius: other, half_height }) => {
            rounds::capsule_capsule(axis(own), radius, other, half_height)
        }
        (Capsule { half_height, .. }, Triangle { corners }) => {
            rounds::capsule_triangle(axis(half_height), radius, &corners)
        }
        (Capsule { half_height, .. }, Cuboid { half }) => {
            rounds::capsule_box(axis(half_height), radius, half, search.limit)
                .unwrap_or_else(|| gjk::gap(a, frame, b, search))
        }
        (Cuboid { half }, Cuboid { half: other }) => {
            boxes::box_box(half, frame, other, search.limit)
        }
        (Cuboid { half }, Triangle { corners }) => {
            boxes::box_triangle(half, frame, &corners, search.limit)
        }
        (Convex::Cylinder { radius, half_height }, Triangle { corners }) => {
            cylinders::cylinder_triangle([radius, half_height], frame, &corners)
                .unwrap_or_else(|| gjk::gap(a, frame, b, search))
        }
        _ => gjk::gap(a, frame, b, search),
    }
}

/// As [`gap`], but always with the true distance and a point.
pub(crate) fn exact_gap(a: &Convex, frame: &Frame, b: &Convex, limit: f32) -> Gap {
    match (a, b) {
        (
            Convex::Cuboid { .. } | Convex::Triangle { .. },
            Convex::Cuboid { .. } | Convex::Triangle { .. },
        ) => gjk::gap(a, frame, b, Search::within(limit)),
        _ => gap(a, frame, b, Search::within(limit)),
    }
}

#[inline]
fn rank(convex: &Convex) -> u8 {
    match convex {
        Convex::Sphere { .. } => 0,
        Convex::Capsule { .. } => 1,
        Convex::Cuboid { .. } | Convex::Cylinder { .. } | Convex::Cone { .. } => 2,
        Convex::Hull { .. } => 2,
        Convex::Triangle { .. } => 3,
    }
}
