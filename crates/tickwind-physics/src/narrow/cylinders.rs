//! A cylinder against a triangle, with each of the triangle's edges in a lane.
//!
//! The distance from a convex solid is convex along a line, so an edge's nearest point is found by
//! halving. That is several times quicker than [`gjk`](super::gjk), which gains a bit a round on a rim.

use super::Gap;
use crate::geometry::Frame;
use crate::geometry::quad::{BASELINE, Quad, Vectors, higher, lower};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use tickwind_math::portable::min;
use tickwind_math::{Vec3, vec2};

/// The normal is interpolated within what is left, so its error is of the second order.
const HALVINGS: usize = 12;
/// An edge is nearer than the face unless it loses by more than this many metres.
const PREFERENCE: f32 = 1e-6;
/// Beyond this share of the cylinder's inner radius, an overlap's shortest way out may be another.
const SHALLOW: f32 = 0.1;

/// `size` is the radius and the half height. `None` if they overlap deeply.
pub(super) fn cylinder_triangle(size: [f32; 2], frame: &Frame, corners: &[Vec3; 3]) -> Option<Gap> {
    // In the cylinder's frame and with normals that point out of it, until the end.
    let [a, b, c] = corners.map(|corner| frame.local_point(corner));
    let front = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
    let front = frame.local_vector(front);
    let front = if front.dot(a) < 0.0 { -front } else { front };
    let (points, normals, distances, scores) = dispatch!(BASELINE, simd => {
        let (from, to) = (Quad::of(&[a, b, c]).load(simd), Quad::of(&[b, c, a]).load(simd));
        let (points, normals) = nearest_on_edges(size, from, to - from);
        // The spare lane is the face's.
        let is_face = f32x4::simd_from(simd, [0.0, 0.0, 0.0, 1.0]).simd_gt(0.0);
        let n = Vectors::select(is_face, Vectors::splat(simd, front), normals);
        let extent = (n.x * n.x + n.z * n.z).sqrt() * size[0] + n.y.abs() * size[1];
        let nearest = lower(n.along(a), lower(n.along(b), n.along(c)));
        // Under a cap every edge has the same normal, but only one may be as near as the triangle is.
        let excess = is_face.select(f32x4::splat(simd, PREFERENCE), n.dot(points) - nearest);
        let scores = n.dot(n).simd_gt(0.5).select(nearest - extent - excess, f32x4::splat(simd, f32::MIN));
        (points.store(), n.store(), <[f32; 4]>::from(nearest - extent), <[f32; 4]>::from(scores))
    });
    let lane = (1..4).fold(0, |best, it| if scores[it] > scores[best] { it } else { best });
    let (normal, distance) = (normals.get(lane), distances[lane]);
    let point = if lane < 3 {
        points.get(lane)
    } else {
        let rim = vec2(normal.x, normal.z).normalize_or_zero() * size[0];
        Vec3::new(rim.x, size[1].copysign(normal.y), rim.y) + normal * distance
    };
    (distance > -SHALLOW * min(size[0], size[1])).then(|| Gap {
        normal: -(frame.basis * normal),
        distance,
        point: Some(frame.point(point)),
    })
}

/// The point of each edge that is nearest the cylinder, and the direction in which it is.
#[inline(always)]
fn nearest_on_edges<S: Simd>(
    size @ [radius, half_height]: [f32; 2],
    from: Vectors<S>,
    along: Vectors<S>,
) -> (Vectors<S>, Vectors<S>) {
    let splat = |value: f32| f32x4::splat(from.x.simd, value);
    let (zero, one, scale) = (splat(0.0), splat(1.0), splat(1.0) / along.dot(along));
    let (middle, reach) =
        (-from.dot(along) * scale, scale.sqrt() * vec2(radius, half_height).length());
    let within = |share: f32x4<S>| lower(higher(share, zero), one);
    let (mut low, mut high) = (within(middle - reach), within(middle + reach));
    for _ in 0..HALVINGS {
        let share = (low + high) * 0.5;
        let is_past = outward(size, from + along * share).dot(along).simd_gt(0.0);
        (low, high) = (is_past.select(low, share), is_past.select(share, high));
    }
    let before = outward(size, from + along * low).normalized();
    let after = outward(size, from + along * high).normalized();
    let (falling, rising) = (before.dot(along), after.dot(along));
    // At a corner of the triangle the slope has one sign throughout.
    let mix = rising.simd_gt(0.0).select(falling / (falling - rising), one);
    let mix = falling.simd_lt(0.0).select(mix, zero);
    (from + along * (low + (high - low) * mix), (before + (after - before) * mix).normalized())
}

/// The direction in which the signed distance from the cylinder grows, at any length.
#[inline(always)]
fn outward<S: Simd>([radius, half_height]: [f32; 2], point: Vectors<S>) -> Vectors<S> {
    let (zero, one) = (f32x4::splat(point.x.simd, 0.0), f32x4::splat(point.x.simd, 1.0));
    let across = (point.x * point.x + point.z * point.z).sqrt();
    let (side, cap) = (across - radius, point.y.abs() - half_height);
    let (is_at_rim, is_at_side) = (side.simd_gt(0.0) & cap.simd_gt(0.0), side.simd_gt(cap));
    let radial = is_at_rim.select(side, is_at_side.select(one, zero));
    let axial = is_at_rim.select(cap * across, is_at_side.select(zero, one));
    Vectors {
        x: point.x * radial,
        y: point.y.simd_lt(0.0).select(-axial, axial),
        z: point.z * radial,
    }
}
