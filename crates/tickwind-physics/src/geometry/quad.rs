//! Four vectors stored by axis, so that one sum measures them all along a direction.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4};
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// Every target has four lanes without asking at run time.
pub(crate) const BASELINE: Level = Level::baseline();

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quad([[f32; 4]; 3]);

impl Quad {
    /// Of one to four vectors. The last is repeated.
    #[inline(always)]
    pub fn of(vectors: &[Vec3]) -> Self {
        let at = |index: usize| vectors[index.min(vectors.len() - 1)];
        let (a, b, c, d) = (at(0), at(1), at(2), at(3));
        Self([[a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y], [a.z, b.z, c.z, d.z]])
    }

    #[inline(always)]
    pub fn from_axes<S: Simd>([x, y, z]: [f32x4<S>; 3]) -> Self {
        Self([x.into(), y.into(), z.into()])
    }

    #[inline(always)]
    pub fn first(&self) -> Vec3 {
        Vec3::new(self.0[0][0], self.0[1][0], self.0[2][0])
    }

    #[inline(always)]
    pub fn axes<S: Simd>(&self, simd: S) -> [f32x4<S>; 3] {
        let [x, y, z] = self.0;
        [f32x4::simd_from(simd, x), f32x4::simd_from(simd, y), f32x4::simd_from(simd, z)]
    }

    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, direction: Vec3) -> f32x4<S> {
        let [x, y, z] = self.axes(simd);
        x * direction.x + y * direction.y + z * direction.z
    }
}

#[inline(always)]
pub(crate) fn greatest<S: Simd>(lanes: f32x4<S>) -> f32 {
    let [a, b, c, d]: [f32; 4] = lanes.into();
    max(max(a, b), max(c, d))
}

#[inline(always)]
pub(crate) fn least<S: Simd>(lanes: f32x4<S>) -> f32 {
    let [a, b, c, d]: [f32; 4] = lanes.into();
    min(min(a, b), min(c, d))
}
