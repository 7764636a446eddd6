//! Choosing the four points that stand for a patch.

use super::ManifoldPoint;
use super::manifold::{EQUAL_DEPTH, MAX_POINTS, Points, SAME_POINT};
use crate::geometry::quad::{
    BASELINE, Quad, Vectors, first_greatest, greatest, higher, least, lower,
};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use tickwind_math::Vec3;

/// A point this many metres from touching needs twice the leverage to be kept.
const HALF_WEIGHT: f32 = 2e-4;
/// A point whose squared distance is within this share of the greatest is as far out.
const AS_FAR: f32 = 0.99;

type Kept = ArrayVec<ManifoldPoint, 4>;

/// At most four points that keep the depth and the leverage: the deepest, the one farthest from
/// it, the one that makes the largest triangle with those, and the one that adds most to that.
pub(crate) fn reduce(points: &[ManifoldPoint], normal: Vec3, kept: &mut Kept) {
    kept.clear();
    if points.len() > MAX_POINTS {
        for more in points.chunks(MAX_POINTS - 4) {
            reduce(&kept.iter().chain(more).copied().collect::<Points>(), normal, kept);
        }
    } else if points.len() > 4 {
        dispatch!(BASELINE, simd => choose(simd, points, normal, kept));
    } else {
        for point in points {
            let apart = |other: &ManifoldPoint| {
                other.position.distance_squared(point.position) > SAME_POINT * SAME_POINT
            };
            if kept.iter().all(apart) {
                kept.push(*point);
            }
        }
    }
}

#[inline(always)]
fn choose<S: Simd>(simd: S, points: &[ManifoldPoint], normal: Vec3, kept: &mut Kept) {
    let (splat, zero) = (|it| Vectors::splat(simd, it), f32x4::splat(simd, 0.0));
    // The last point is repeated, and of equals the first is chosen.
    let mut fours = ArrayVec::<(Vectors<S>, f32x4<S>), { MAX_POINTS.div_ceil(4) }>::new();
    for four in points.chunks(4) {
        let at = |lane: usize| four[lane.min(four.len() - 1)];
        let (a, b, c, d) = (at(0), at(1), at(2), at(3));
        let positions = Quad::of(&[a.position, b.position, c.position, d.position]);
        let separations = [a.separation, b.separation, c.separation, d.separation];
        fours.push((positions.load(simd), separations.simd_into(simd)));
    }
    // Of the points that are as deep as any, the outermost, since the others are chosen from it.
    let floor = least(fours.iter().fold(fours[0].1, |all, four| lower(all, four.1))) + EQUAL_DEPTH;
    let centre = splat(points.iter().map(|it| it.position).sum::<Vec3>() / points.len() as f32);
    let spreads = fours.iter().map(|&(at, separations)| {
        separations.simd_le(floor).select((at - centre).dot(at - centre), zero - 1.0)
    });
    let enough = greatest(spreads.clone().fold(zero, higher)) * AS_FAR;
    let deepest = points[first_greatest(simd, spreads.map(|it| lower(it, enough)))];
    kept.push(deepest);

    // Leverage counts for less the farther a point is from touching.
    for (_, it) in &mut fours {
        *it = (zero + 1.0) / (higher(*it - higher(floor, zero), zero) + HALF_WEIGHT);
    }
    let a = deepest.position;
    let spans = fours.iter().map(|&(at, weight)| (at - splat(a)).dot(at - splat(a)) * weight);
    let farthest = points[first_greatest(simd, spans)];
    let (b, span) = (farthest.position, a.distance(farthest.position));
    if span <= SAME_POINT {
        return;
    }
    kept.push(farthest);

    let (across, least_area) = (normal.cross(b - a), SAME_POINT * span);
    let areas = fours.iter().map(|&(at, weight)| (at - splat(a)).along(across).abs() * weight);
    let widest = points[first_greatest(simd, areas)];
    let (c, area) = (widest.position, across.dot(widest.position - a));
    if area.abs() <= least_area {
        return;
    }
    kept.push(widest);

    let up = normal * 1_f32.copysign(area);
    let outside = |at: Vectors<S>| {
        let of = |from: Vec3, to: Vec3| (at - splat(from)).along((to - from).cross(up));
        higher(higher(of(a, b), of(b, c)), of(c, a))
    };
    let last = points[first_greatest(simd, fours.iter().map(|&(at, weight)| outside(at) * weight))];
    if outside(splat(last.position))[0] > least_area {
        kept.push(last);
    }
}
