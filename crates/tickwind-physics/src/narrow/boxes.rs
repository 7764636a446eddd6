//! Boxes against boxes and triangles, by the separating axis test.

use super::Gap;
use crate::geometry::quad::{BASELINE, Quad, first_greatest, greatest, higher};
use crate::geometry::{Frame, nearest};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use tickwind_math::portable::{max, min};
use tickwind_math::{Mat3, Vec3};

/// How much better a later axis must be to replace an earlier one, in metres. Faces come first, so
/// that rounding never makes a resting box stand on an edge.
const PREFERENCE: f32 = 1e-4;
/// Edges are parallel, and give no axis, when the squared sine between them is below this.
const PARALLEL: f32 = 1e-5;

pub(super) fn box_box(half_a: Vec3, frame: &Frame, half_b: Vec3, limit: f32) -> Gap {
    let (centre, spread) = (frame.origin, frame.basis.abs());
    let facing = |axis: Vec3| if axis.dot(centre) < 0.0 { -axis } else { axis };

    let of_b = centre.abs() - half_b - spread * half_a;
    let side = of_b.max_position();
    let mut best = Gap { normal: facing(Vec3::AXES[side]), distance: of_b[side], point: None };
    let of_a = frame.local_vector(centre).abs() - half_a - spread.transpose() * half_b;
    let side = of_a.max_position();
    if of_a[side] > best.distance + PREFERENCE {
        best = Gap { normal: facing(frame.basis.col(side)), distance: of_a[side], point: None };
    }
    if best.distance > limit {
        return best;
    }

    let (i, j, distance) = dispatch!(BASELINE, simd => best_edges(simd, half_a, frame, half_b));
    if distance <= best.distance + PREFERENCE {
        return best;
    }
    let axis = frame.basis.col(i).cross(Vec3::AXES[j]).normalize();
    let normal = facing(axis);
    let edge_a = edge_towards(half_a, i, frame.local_vector(-normal)).map(|end| frame.point(end));
    let [_, point] = nearest::between_segments(edge_a, edge_towards(half_b, j, normal));
    Gap { normal, distance, point: Some(point) }
}

/// Of the nine pairs of an edge of `a` and an edge of `b`, the one whose axis parts them most, and by how much.
#[inline(always)]
fn best_edges<S: Simd>(simd: S, half_a: Vec3, frame: &Frame, half_b: Vec3) -> (usize, usize, f32) {
    // Each lane has an axis of `a`. The axes after it and before it give the reach of `a` along a cross product.
    let Mat3 { x_axis, y_axis, z_axis } = frame.basis;
    let [own, next, last] =
        [[x_axis, y_axis, z_axis], [y_axis, z_axis, x_axis], [z_axis, x_axis, y_axis]]
            .map(|axes| Quad::of(&axes).load(simd));
    let Vec3 { x, y, z } = half_a;
    let (of_next, of_last) =
        (f32x4::simd_from(simd, [y, z, x, x]), f32x4::simd_from(simd, [z, x, y, y]));
    let apart =
        |[p, q]: [f32x4<S>; 2], [next, last]: [f32x4<S>; 2], centre: [f32; 2], half: [f32; 2]| {
            let radii =
                p.abs() * half[1] + q.abs() * half[0] + next.abs() * of_last + last.abs() * of_next;
            let (along, length_squared) = ((q * centre[0] - p * centre[1]).abs(), p * p + q * q);
            let distance = (along - radii) / length_squared.sqrt();
            length_squared.simd_gt(PARALLEL).select(distance, f32x4::splat(simd, f32::MIN))
        };
    let (c, h) = (frame.origin, half_b);
    let distances = [
        apart([own.y, own.z], [next.x, last.x], [c.y, c.z], [h.y, h.z]),
        apart([own.z, own.x], [next.y, last.y], [c.z, c.x], [h.z, h.x]),
        apart([own.x, own.y], [next.z, last.z], [c.x, c.y], [h.x, h.y]),
    ];
    let best = first_greatest(simd, distances.into_iter());
    (best % 4, best / 4, greatest(higher(distances[0], higher(distances[1], distances[2])))[0])
}

pub(super) fn box_triangle(half: Vec3, frame: &Frame, corners: &[Vec3; 3], limit: f32) -> Gap {
    // In the box's frame, until the end.
    let local = corners.map(|corner| frame.local_point(corner));
    let along = |axis: Vec3| {
        let [p, q, r] = local.map(|corner| corner.dot(axis));
        let (ahead, behind) = (min(p, min(q, r)), -max(p, max(q, r)));
        (max(ahead, behind) - axis.abs().dot(half), if ahead > behind { -axis } else { axis })
    };
    let sides = [0, 1, 2].map(|i| local[(i + 1) % 3] - local[i]);
    let front = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
    let mut best = along(frame.local_vector(front));
    for candidate in Vec3::AXES.map(along) {
        if candidate.0 > best.0 + PREFERENCE {
            best = candidate;
        }
    }
    let mut edges = None;
    if best.0 <= limit {
        for (j, side) in sides.into_iter().enumerate() {
            for i in 0..3 {
                let axis = Vec3::AXES[i].cross(side);
                if axis.length_squared() <= PARALLEL * side.length_squared() {
                    continue;
                }
                let candidate = along(axis.normalize());
                if candidate.0 > best.0 + PREFERENCE {
                    (best, edges) = (candidate, Some((i, j)));
                }
            }
        }
    }
    let (distance, normal) = best;
    let point = edges.map(|(i, j)| {
        let side = [local[j], local[(j + 1) % 3]];
        frame.point(nearest::between_segments(edge_towards(half, i, -normal), side)[1])
    });
    Gap { normal: frame.basis * normal, distance, point }
}

/// Of the four edges along `axis`, the one that lies farthest in `direction`.
fn edge_towards(half: Vec3, axis: usize, direction: Vec3) -> [Vec3; 2] {
    let corner = Vec3::select(direction.cmplt(Vec3::ZERO), -half, half);
    let mut other = corner;
    other[axis] = -other[axis];
    [corner, other]
}
