//! Vectors with one value in each SIMD lane.
//!
//! Only operations that round alike on every processor appear here: no fused multiply-add, no
//! approximate reciprocal, and `min` and `max` by comparison. Everything is inlined, so that it is
//! compiled for the instruction set of its caller.

use crate::geometry::quad::{higher, lower};
use fearless_simd::prelude::*;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

/// The most lanes of any instruction set.
pub(super) const MAX_LANES: usize = 16;

pub(super) type Float<S> = <S as Simd>::f32s;
pub(super) type Mask<S> = <S as Simd>::mask32s;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f32) -> Float<S> {
    Float::<S>::splat(simd, value)
}

#[inline(always)]
pub(super) fn max<S: Simd>(a: Float<S>, b: Float<S>) -> Float<S> {
    higher(a, b)
}

#[inline(always)]
pub(super) fn min<S: Simd>(a: Float<S>, b: Float<S>) -> Float<S> {
    lower(a, b)
}

/// One over `value`, or zero where that is not positive.
#[inline(always)]
pub(super) fn inverse<S: Simd>(simd: S, value: Float<S>) -> Float<S> {
    value.simd_gt(1e-30).select(splat(simd, 1.0) / value, splat(simd, 0.0))
}

/// Fit to be stored: −0 becomes +0, and so does anything that has overflowed.
#[inline(always)]
pub(super) fn tidied<S: Simd>(simd: S, mut columns: [Float<S>; 8]) -> [Float<S>; 8] {
    for column in &mut columns {
        let sane = column.abs().simd_lt(crate::error::MAX_MAGNITUDE);
        *column = sane.select(*column + 0.0, splat(simd, 0.0));
    }
    columns
}

/// The angle of the point (`x`, `y`), to about 2e-7, by the polynomial of Cephes's `atanf`.
#[inline(always)]
pub(super) fn atan2<S: Simd>(simd: S, y: Float<S>, x: Float<S>) -> Float<S> {
    let (across, along) = (y.abs(), x.abs());
    let (small, large) = (min::<S>(across, along), max::<S>(across, along));
    // Beyond tan(π/8) the angle is measured from the diagonal.
    let is_wide = small.simd_gt(large * 0.414_213_57);
    let t =
        is_wide.select(small - large, small) * inverse(simd, is_wide.select(small + large, large));
    let z = t * t;
    let angle =
        (((z * 0.080_537_446 - 0.138_776_85) * z + 0.199_777_1) * z - 0.333_329_5) * z * t + t;
    let angle = is_wide.select(angle + FRAC_PI_4, angle);
    let angle = across.simd_gt(along).select(-angle + FRAC_PI_2, angle);
    let angle = x.simd_lt(0.0).select(-angle + PI, angle);
    y.simd_lt(0.0).select(-angle, angle)
}

#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd> {
    pub x: Float<S>,
    pub y: Float<S>,
    pub z: Float<S>,
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::of(&[splat(simd, 0.0); 3])
    }

    /// From the first three of `columns`.
    #[inline(always)]
    pub fn of(columns: &[Float<S>]) -> Self {
        Self { x: columns[0], y: columns[1], z: columns[2] }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Float<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn length(self) -> Float<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalized_or(self, simd: S, fallback: Self) -> Self {
        let length = self.length();
        Self::select(length.simd_gt(1e-15), self * inverse(simd, length), fallback)
    }

    /// The vector that has these parts along three `axes`.
    #[inline(always)]
    pub fn in_basis(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.x + axes[1] * self.y + axes[2] * self.z
    }

    /// Axis by axis.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            x: mask.select(yes.x, no.x),
            y: mask.select(yes.y, no.y),
            z: mask.select(yes.z, no.z),
        }
    }

    /// Two unit vectors at right angles to this unit vector and each other (Duff et al., 2017).
    #[inline(always)]
    pub fn tangents(self, simd: S) -> [Self; 2] {
        let sign = self.z.simd_lt(0.0).select(splat(simd, -1.0), splat(simd, 1.0));
        let a = splat(simd, -1.0) / (sign + self.z);
        let b = self.x * self.y * a;
        [
            Self { x: sign * self.x * self.x * a + 1.0, y: sign * b, z: -sign * self.x },
            Self { x: b, y: sign + self.y * self.y * a, z: -self.y },
        ]
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Float<S>> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Float<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<S: Simd> AddAssign for Vector<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> SubAssign for Vector<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A symmetric 3×3 matrix: xx, yy, zz, xy, xz, yz.
#[derive(Clone, Copy)]
pub(super) struct Symmetric<S: Simd>(pub [Float<S>; 6]);

impl<S: Simd> Symmetric<S> {
    /// From the first six of `columns`.
    #[inline(always)]
    pub fn of(c: &[Float<S>]) -> Self {
        Self([c[0], c[1], c[2], c[3], c[4], c[5]])
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        Self([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]])
    }

    #[inline(always)]
    pub fn times(&self, v: Vector<S>) -> Vector<S> {
        let [xx, yy, zz, xy, xz, yz] = self.0;
        Vector {
            x: xx * v.x + xy * v.y + xz * v.z,
            y: xy * v.x + yy * v.y + yz * v.z,
            z: xz * v.x + yz * v.y + zz * v.z,
        }
    }
}

/// A quaternion.
#[derive(Clone, Copy)]
pub(super) struct Rotation<S: Simd> {
    pub v: Vector<S>,
    pub w: Float<S>,
}

impl<S: Simd> Rotation<S> {
    /// From the first four of `columns`.
    #[inline(always)]
    pub fn of(columns: &[Float<S>]) -> Self {
        Self { v: Vector::of(columns), w: columns[3] }
    }

    #[inline(always)]
    pub fn apply(self, point: Vector<S>) -> Vector<S> {
        let half = self.v.cross(point);
        let twice = half + half;
        point + twice * self.w + self.v.cross(twice)
    }

    /// Where it takes X, Y and Z.
    #[inline(always)]
    pub fn axes(self, simd: S) -> [Vector<S>; 3] {
        let (Vector { x, y, z }, twice, one) = (self.v, self.v + self.v, splat(simd, 1.0));
        let (xx, yy, zz, w) = (x * twice.x, y * twice.y, z * twice.z, twice * self.w);
        let (xy, xz, yz) = (x * twice.y, x * twice.z, y * twice.z);
        [
            Vector { x: one - (yy + zz), y: xy + w.z, z: xz - w.y },
            Vector { x: xy - w.z, y: one - (xx + zz), z: yz + w.x },
            Vector { x: xz + w.y, y: yz - w.x, z: one - (xx + yy) },
        ]
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { v: self.v, w: -self.w }
    }

    /// `first`, then this.
    #[inline(always)]
    pub fn after(self, first: Self) -> Self {
        let v = first.v * self.w + self.v * first.w + self.v.cross(first.v);
        Self { v, w: self.w * first.w - self.v.dot(first.v) }
    }
}

/// A linear and an angular part: a velocity, or how far a body has moved in the step.
#[derive(Clone, Copy)]
pub(super) struct Twist<S: Simd> {
    pub linear: Vector<S>,
    pub angular: Vector<S>,
}

impl<S: Simd> Twist<S> {
    #[inline(always)]
    pub fn of(columns: &[Float<S>; 8]) -> Self {
        Self { linear: Vector::of(columns), angular: Vector::of(&columns[4..]) }
    }

    #[inline(always)]
    pub fn columns(self, spare: Float<S>) -> [Float<S>; 8] {
        let Self { linear: v, angular: w } = self;
        [v.x, v.y, v.z, spare, w.x, w.y, w.z, spare]
    }
}
