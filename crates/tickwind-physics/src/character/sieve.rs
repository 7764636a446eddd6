//! Four obstacles side by side, so that one pass rules out those that a probe stays clear of.

use crate::geometry::Aabb;
use crate::geometry::quad::{BASELINE, Quad};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use tickwind_math::Vec3;

/// What a [`Sieve`] knows of one obstacle.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub bounds: Aabb,
    /// Those of a triangle. For any other piece they are zero, and only its bounds count.
    pub corners: [Vec3; 3],
}

/// A ball on its way between two points, and the box that its capsule sweeps.
pub(super) struct Probe {
    pub swept: Aabb,
    pub ends: [Vec3; 2],
    pub radius: f32,
    /// The ball speaks for the capsule only against what is wholly below this height.
    pub level: f32,
}

pub(super) struct Sieve {
    min: Quad,
    max: Quad,
    /// Of each triangle's own plane, and of those that stand on its three sides, facing out.
    normals: [Quad; 4],
    offsets: [[f32; 4]; 4],
    /// A bit for each lane that is in use.
    lanes: u64,
}

/// The places of the bits that are set, lowest first.
#[inline]
pub(super) fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 4)?;
        bits &= bits - 1;
        Some(lane)
    })
}

type Vectors<S> = [f32x4<S>; 3];

#[inline(always)]
fn minus<S: Simd>([x, y, z]: Vectors<S>, [p, q, r]: Vectors<S>) -> Vectors<S> {
    [x - p, y - q, z - r]
}

#[inline(always)]
fn cross<S: Simd>([x, y, z]: Vectors<S>, [p, q, r]: Vectors<S>) -> Vectors<S> {
    [y * r - z * q, z * p - x * r, x * q - y * p]
}

#[inline(always)]
fn dot<S: Simd>([x, y, z]: Vectors<S>, [p, q, r]: Vectors<S>) -> f32x4<S> {
    x * p + y * q + z * r
}

impl Sieve {
    /// Of the outlines of one to four `obstacles`.
    #[inline]
    pub fn of<T>(obstacles: &[T], outline: impl Fn(&T) -> &Outline) -> Self {
        let at = |lane: usize| outline(&obstacles[lane.min(obstacles.len() - 1)]);
        let (p, q, r, s) = (at(0), at(1), at(2), at(3));
        let quad = |of: fn(&Outline) -> Vec3| Quad::of(&[of(p), of(q), of(r), of(s)]);
        let (min, max) = (quad(|it| it.bounds.min), quad(|it| it.bounds.max));
        let (mut normals, mut offsets) = ([min; 4], [[0.0; 4]; 4]);
        dispatch!(BASELINE, simd => {
            let a = quad(|it| it.corners[0]).axes(simd);
            let b = quad(|it| it.corners[1]).axes(simd);
            let c = quad(|it| it.corners[2]).axes(simd);
            let front = cross(minus(b, a), minus(c, a));
            let side = |from, to| (cross(minus(to, from), front), from);
            let planes = [(front, a), side(a, b), side(b, c), side(c, a)];
            for (plane, &(normal @ [x, y, z], point)) in planes.iter().enumerate() {
                let scale = f32x4::splat(simd, 1.0) / (dot(normal, normal).sqrt() + 1e-30);
                let unit = [x * scale, y * scale, z * scale];
                (normals[plane], offsets[plane]) = (Quad::from_axes(unit), dot(unit, point).into());
            }
        });
        Self { min, max, normals, offsets, lanes: (1 << obstacles.len()) - 1 }
    }

    /// A bit for each obstacle that the probe may meet.
    #[inline]
    pub fn passes(&self, probe: &Probe) -> u64 {
        dispatch!(BASELINE, simd => {
            let (low, high) = (self.min.axes(simd), self.max.axes(simd));
            let is_near = |axis: usize| {
                low[axis].simd_le(probe.swept.max[axis]) & high[axis].simd_ge(probe.swept.min[axis])
            };
            let near = (is_near(0) & is_near(1) & is_near(2)).to_bitmask() & self.lanes;
            if near == 0 {
                return 0;
            }
            let is_reached = self.gaps(simd, probe.ends).simd_le(probe.radius * probe.radius);
            near & (is_reached | high[1].simd_gt(probe.level)).to_bitmask()
        })
    }

    /// No more than the square of each one's distance from `point`.
    #[inline]
    pub fn least_distances_squared(&self, point: Vec3) -> [f32; 4] {
        dispatch!(BASELINE, simd => self.gaps(simd, [point; 2]).into())
    }

    /// No more than the square of each one's distance from the segment between two points.
    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, [from, to]: [Vec3; 2]) -> f32x4<S> {
        // Unlike `min` and `max`, these give the same bits on every machine.
        let least = |a: f32x4<S>, b: f32x4<S>| a.simd_lt(b).select(a, b);
        let greatest = |a: f32x4<S>, b: f32x4<S>| a.simd_gt(b).select(a, b);
        let beyond = |plane: usize, end: Vec3| {
            self.normals[plane].dot(simd, end) - f32x4::simd_from(simd, self.offsets[plane])
        };
        let outside = |plane: usize| least(beyond(plane, from), beyond(plane, to));
        let (zero, behind) = (f32x4::splat(simd, 0.0), -greatest(beyond(0, from), beyond(0, to)));
        let height = greatest(greatest(outside(0), behind), zero);
        let aside = greatest(greatest(outside(1), outside(2)), greatest(outside(3), zero));
        height * height + aside * aside
    }
}
