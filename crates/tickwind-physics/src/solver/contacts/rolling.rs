//! Rolling resistance: a torque across the normal, bounded by the pressure as friction is.

use super::{Lever, share_within};
use crate::solver::lanes::{Float, Symmetric, Twist, Vector, inverse, max};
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

    #[inline(always)]
    pub fn resist(&mut self, simd: S, velocity: &mut [Twist<S>; 2], pressure: Float<S>) {
        let old = self.impulse;
        let p = old[0] - self.mass * self.levers[0].speed(velocity);
        let q = old[1] - self.mass * self.levers[1].speed(velocity);
        let scale = share_within(simd, (p * p + q * q).sqrt(), self.arm * pressure);
        self.impulse = [p * scale, q * scale];
        self.apply(velocity, [self.impulse[0] - old[0], self.impulse[1] - old[1]]);
    }
}
