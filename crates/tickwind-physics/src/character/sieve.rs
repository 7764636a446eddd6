//! Four obstacles side by side, so that one pass rules out those that a probe stays clear of.

use crate::geometry::quad::{BASELINE, Quad};
use crate::geometry::{Aabb, Boxes, Facets};
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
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
    boxes: Boxes,
    facets: Facets,
    /// A bit for each lane that is in use.
    lanes: u64,
}

impl Sieve {
    /// Of the outlines of one to four `obstacles`.
    #[inline]
    pub fn of<T>(obstacles: &[T], outline: impl Fn(&T) -> &Outline) -> Self {
        let at = |lane: usize| outline(&obstacles[lane.min(obstacles.len() - 1)]);
        let (p, q, r, s) = (at(0), at(1), at(2), at(3));
        let quad = |of: fn(&Outline) -> Vec3| Quad::of(&[of(p), of(q), of(r), of(s)]);
        let boxes = Boxes { min: quad(|it| it.bounds.min), max: quad(|it| it.bounds.max) };
        let (a, b, c) =
            (quad(|it| it.corners[0]), quad(|it| it.corners[1]), quad(|it| it.corners[2]));
        let facets =
            dispatch!(BASELINE, simd => Facets::new([a.load(simd), b.load(simd), c.load(simd)]));
        Self { boxes, facets, lanes: (1 << obstacles.len()) - 1 }
    }

    /// A bit for each obstacle that the probe may meet.
    #[inline]
    pub fn passes(&self, probe: &Probe) -> u64 {
        dispatch!(BASELINE, simd => {
            let near = self.boxes.overlaps(simd, &probe.swept) & self.lanes;
            if near == 0 {
                return 0;
            }
            let gaps = self.facets.gaps_squared(simd, probe.ends);
            let is_high = self.boxes.max.load(simd).y.simd_gt(probe.level);
            near & (gaps.simd_le(probe.radius * probe.radius) | is_high).to_bitmask()
        })
    }

    /// No more than the square of each one's distance from `point`.
    #[inline]
    pub fn least_distances_squared(&self, point: Vec3) -> [f32; 4] {
        dispatch!(BASELINE, simd => self.facets.gaps_squared(simd, [point; 2]).into())
    }
}
