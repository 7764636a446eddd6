//! Rolling resistance: a torque across the normal, bounded by the pressure as friction is.

use super::{ContactBundle, Lever};
use crate::solver::lanes::{Float, Symmetric, Twist, Vector, inverse, max, splat};
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Rolling<S: Simd> {
    /// The coefficient times the radius of what rolls, in metres.
    pub arm: Float<S>,
    /// About each of friction's tangents.
    levers: [Lever<S>; 2],
    /// One inertia that is safe in every direction.
    mass: Float<S>,
    pub impulse: [Float<S>; 2],
}

impl<S: Simd> Rolling<S> {
    pub fn none(simd: S) -> Self {
        let (o, v) = (splat(simd, 0.0), Vector::zero(simd));
        Self {
            arm: o,
            levers: [Lever { torque: [v; 2], spin: [v; 2] }; 2],
            mass: o,
            impulse: [o; 2],
        }
    }

    /// `carried` is the angular impulse of the last substep.
    #[inline(always)]
    pub fn new(
        simd: S,
        arm: Float<S>,
        carried: Vector<S>,
        [t, u]: [Vector<S>; 2],
        inertia: &[Symmetric<S>; 2],
    ) -> Self {
        let [p, q] = [Lever::new([t; 2], inertia), Lever::new([u; 2], inertia)];
        let response = max::<S>(p.coupling(&p), q.coupling(&q)) + p.coupling(&q).abs();
        let impulse = [carried.dot(t), carried.dot(u)];
        Self { arm, levers: [p, q], mass: inverse(simd, response), impulse }
    }

    #[inline(always)]
    pub fn apply(&self, velocity: &mut [Twist<S>; 2], [p, q]: [Float<S>; 2]) {
        self.levers[0].apply(velocity, p);
        self.levers[1].apply(velocity, q);
    }
}

impl<S: Simd> ContactBundle<S> {
    #[inline(always)]
    pub(super) fn resist_rolling(
        &mut self,
        simd: S,
        velocity: &mut [Twist<S>; 2],
        pressure: Float<S>,
    ) {
        let Rolling { arm, levers, mass, impulse: old } = &self.rolling;
        let p = old[0] - *mass * levers[0].speed(velocity);
        let q = old[1] - *mass * levers[1].speed(velocity);
        let (size, limit) = ((p * p + q * q).sqrt(), *arm * pressure);
        let scale = size.simd_gt(limit).select(limit / size, splat(simd, 1.0));
        let new = [p * scale, q * scale];
        self.rolling.apply(velocity, [new[0] - old[0], new[1] - old[1]]);
        self.rolling.impulse = new;
    }
}
