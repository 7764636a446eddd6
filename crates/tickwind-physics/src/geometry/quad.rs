//! Four vectors stored by axis, so that one sum measures them all along a direction.

pub(crate) use super::extremes::{first_greatest, greatest, higher, least, lower};
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, mask32x4};
use std::ops::{Add, Mul, Sub};
use tickwind_math::Vec3;

/// Every target has four lanes without asking at run time.
pub(crate) const BASELINE: Level = Level::baseline();

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quad(pub(super) [[f32; 4]; 3]);

impl Quad {
    /// Of one to four vectors. The last is repeated.
    #[inline(always)]
    pub fn of(vectors: &[Vec3]) -> Self {
        let at = |index: usize| vectors[index.min(vectors.len() - 1)];
        let (a, b, c, d) = (at(0), at(1), at(2), at(3));
        Self([[a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y], [a.z, b.z, c.z, d.z]])
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        (0..3).for_each(|axis| self.0[axis][lane] = vector[axis]);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        let [x, y, z] = self.0;
        Vectors { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }
    }

    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, direction: Vec3) -> f32x4<S> {
        self.load(simd).along(direction)
    }
}

/// A [`Quad`] in registers.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: f32x4<S>,
    pub y: f32x4<S>,
    pub z: f32x4<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: f32x4::splat(simd, x), y: f32x4::splat(simd, y), z: f32x4::splat(simd, z) }
    }

    #[inline(always)]
    pub fn store(self) -> Quad {
        Quad([self.x.into(), self.y.into(), self.z.into()])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x4<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn along(self, direction: Vec3) -> f32x4<S> {
        self.x * direction.x + self.y * direction.y + self.z * direction.z
    }

    #[inline(always)]
    pub fn cross(self, Self { x, y, z }: Self) -> Self {
        Self { x: self.y * z - self.z * y, y: self.z * x - self.x * z, z: self.x * y - self.y * x }
    }

    #[inline(always)]
    pub fn scaled(self, scale: Vec3) -> Self {
        Self { x: self.x * scale.x, y: self.y * scale.y, z: self.z * scale.z }
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (f32x4::splat(self.x.simd, 1.0) / (self.dot(self).sqrt() + 1e-30))
    }

    #[inline(always)]
    pub fn select(mask: mask32x4<S>, yes: Self, no: Self) -> Self {
        yes.zip(no, |yes, no| mask.select(yes, no))
    }

    /// Axis by axis.
    #[inline(always)]
    pub fn zip(self, other: Self, join: impl Fn(f32x4<S>, f32x4<S>) -> f32x4<S>) -> Self {
        Self { x: join(self.x, other.x), y: join(self.y, other.y), z: join(self.z, other.z) }
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, Add::add)
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Sub::sub)
    }
}

impl<S: Simd> Mul<f32x4<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x4<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// The places of the bits that are set, lowest first.
#[inline]
pub(crate) fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 4)?;
        bits &= bits - 1;
        Some(lane)
    })
}
