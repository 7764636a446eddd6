//! Four boxes or four triangles side by side, so that one pass rules out those that are clear.

use super::quad::{Quad, Vectors, greatest, higher, least, lower};
use super::{Aabb, Beam};
use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use tickwind_math::Vec3;

/// Rounding may show an item needlessly but must never hide one, or a result would depend on the
/// shape of a tree. So distances along a beam are compared with this much to spare.
pub(super) const SLACK: f32 = 1.0001;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Boxes {
    pub min: Quad,
    pub max: Quad,
}

impl Boxes {
    #[inline(always)]
    pub fn around<S: Simd>([a, b, c]: [Vectors<S>; 3]) -> Self {
        let (min, max) = (a.zip(b, lower).zip(c, lower), a.zip(b, higher).zip(c, higher));
        Self { min: min.store(), max: max.store() }
    }

    #[inline(always)]
    pub fn union<S: Simd>(&self, simd: S) -> Aabb {
        let (low, high) = (self.min.load(simd), self.max.load(simd));
        Aabb {
            min: Vec3::new(least(low.x)[0], least(low.y)[0], least(low.z)[0]),
            max: Vec3::new(greatest(high.x)[0], greatest(high.y)[0], greatest(high.z)[0]),
        }
    }

    /// A bit for each that overlaps `bounds`.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, &Aabb { min, max }: &Aabb) -> u64 {
        let (low, high) = (self.min.load(simd), self.max.load(simd));
        let below = low.x.simd_le(max.x) & low.y.simd_le(max.y) & low.z.simd_le(max.z);
        (below & high.x.simd_ge(min.x) & high.y.simd_ge(min.y) & high.z.simd_ge(min.z)).to_bitmask()
    }

    /// Where a line enters each, and a bit for those that it enters within `reach`.
    #[inline(always)]
    pub fn crossings<S: Simd>(&self, simd: S, line: &Line, reach: f32) -> ([f32; 4], u64) {
        let (mut enter, mut leave) = (f32x4::splat(simd, 0.0), f32x4::splat(simd, reach));
        for axis in 0..3 {
            let (low, high, rate) = (&self.min.0[axis], &self.max.0[axis], line.inverse[axis]);
            let (near, far) = std::hint::select_unpredictable(rate < 0.0, (high, low), (low, high));
            enter = higher(enter, (f32x4::simd_from(simd, *near) - line.front[axis]) * rate);
            leave = lower(leave, (f32x4::simd_from(simd, *far) - line.back[axis]) * rate);
        }
        (enter.into(), enter.simd_le(leave * SLACK).to_bitmask())
    }
}

/// A beam's leading and trailing corners, and one over its direction.
pub(crate) struct Line {
    front: Vec3,
    back: Vec3,
    inverse: Vec3,
}

impl Beam {
    /// With room for rounding.
    #[inline]
    fn padded_half(&self) -> Vec3 {
        self.half + self.origin.abs() * (4.0 * f32::EPSILON) + 1e-4
    }

    #[inline]
    pub fn line(&self) -> Line {
        let inverse = self.direction.recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20));
        let lead = self.padded_half() * inverse.signum();
        Line { front: self.origin + lead, back: self.origin - lead, inverse }
    }

    /// All that it covers within `reach`.
    #[inline]
    pub fn bounds(&self, reach: f32) -> Aabb {
        Aabb::around(self.origin, self.padded_half()).swept(self.direction * (reach * SLACK))
    }
}

/// For each triangle, its own plane and those that stand on its three sides, facing out.
#[derive(Clone, Copy)]
pub(crate) struct Facets {
    pub normals: [Quad; 4],
    offsets: [[f32; 4]; 4],
}

impl Facets {
    #[inline(always)]
    pub fn new<S: Simd>([a, b, c]: [Vectors<S>; 3]) -> Self {
        let front = (b - a).cross(c - a).normalized();
        let side = |from: Vectors<S>, to: Vectors<S>| (to - from).cross(front).normalized();
        let (p, q, r) = (side(a, b), side(b, c), side(c, a));
        Self {
            normals: [front.store(), p.store(), q.store(), r.store()],
            offsets: [front.dot(a).into(), p.dot(a).into(), q.dot(b).into(), r.dot(c).into()],
        }
    }

    /// Turns each triangle's own plane to face `point`. Returns the lanes in which it did not.
    #[inline(always)]
    pub fn face<S: Simd>(&mut self, simd: S, point: Vec3) -> fearless_simd::mask32x4<S> {
        let is_behind = self.beyond(0, Vectors::splat(simd, point)).simd_lt(0.0);
        let sign = is_behind.select(f32x4::splat(simd, -1.0), f32x4::splat(simd, 1.0));
        self.normals[0] = (self.normals[0].load(simd) * sign).store();
        self.offsets[0] = (f32x4::simd_from(simd, self.offsets[0]) * sign).into();
        is_behind
    }

    /// How far each of `points` lies beyond one plane of its triangle.
    #[inline(always)]
    pub fn beyond<S: Simd>(&self, plane: usize, points: Vectors<S>) -> f32x4<S> {
        let simd = points.x.simd;
        self.normals[plane].load(simd).dot(points) - f32x4::simd_from(simd, self.offsets[plane])
    }

    /// No more than the square of each one's distance from the segment between two points.
    #[inline(always)]
    pub fn gaps_squared<S: Simd>(&self, simd: S, [from, to]: [Vec3; 2]) -> f32x4<S> {
        let (from, to) = (Vectors::splat(simd, from), Vectors::splat(simd, to));
        let outside = |plane: usize| lower(self.beyond(plane, from), self.beyond(plane, to));
        let behind = -higher(self.beyond(0, from), self.beyond(0, to));
        let zero = f32x4::splat(simd, 0.0);
        let height = higher(higher(outside(0), behind), zero);
        let aside = higher(higher(outside(1), outside(2)), higher(outside(3), zero));
        height * height + aside * aside
    }
}
