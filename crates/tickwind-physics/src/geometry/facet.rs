//! A triangle laid out so that points can be ruled out against it in a few sums.

use super::quad::{BASELINE, Quad};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use tickwind_math::Vec3;

/// Four planes: the triangle's own, and those that stand on its three sides, facing out.
#[derive(Clone, Copy)]
pub(crate) struct Facet {
    normals: Quad,
    offsets: [f32; 4],
    /// One over the length of each normal.
    scales: [f32; 4],
}

impl Facet {
    #[inline(always)]
    pub fn new(&[a, b, c]: &[Vec3; 3]) -> Self {
        let front = (b - a).cross(c - a);
        let normals =
            Quad::of(&[front, (b - a).cross(front), (c - b).cross(front), (a - c).cross(front)]);
        dispatch!(BASELINE, simd => {
            let ([x, y, z], [p, q, r]) = (normals.axes(simd), Quad::of(&[a, a, b, c]).axes(simd));
            let scales = f32x4::splat(simd, 1.0) / ((x * x + y * y + z * z).sqrt() + 1e-30);
            Self { normals, offsets: (x * p + y * q + z * r).into(), scales: scales.into() }
        })
    }

    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        self.normals.first() * self.scales[0]
    }

    /// How far the nearest of the points lies beyond each plane.
    #[inline(always)]
    pub fn distances(&self, points: impl IntoIterator<Item = Vec3>) -> [f32; 4] {
        dispatch!(BASELINE, simd => {
            let mut low = f32x4::splat(simd, f32::MAX);
            for point in points {
                let along = self.normals.dot(simd, point);
                low = along.simd_lt(low).select(along, low);
            }
            let offsets = f32x4::simd_from(simd, self.offsets);
            ((low - offsets) * f32x4::simd_from(simd, self.scales)).into()
        })
    }

    /// How far `travel` leads out through each plane.
    #[inline(always)]
    pub fn rates(&self, travel: Vec3) -> [f32; 4] {
        dispatch!(BASELINE, simd => {
            (self.normals.dot(simd, travel) * f32x4::simd_from(simd, self.scales)).into()
        })
    }
}
