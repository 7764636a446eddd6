//! Friction, which acts once for each contact, at the centre of its points: a drag and a twist.

use super::{ContactBundle, Lever, share_within};
use crate::solver::lanes::{Float, Symmetric, Twist, Vector, inverse, max, min, splat};
use fearless_simd::prelude::*;

/// A point this many metres above a contact's lowest has no say in where friction acts.
const FRICTION_FADE: f32 = 0.01;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Friction<S: Simd> {
    pub coefficient: Float<S>,
    pub tangents: [Vector<S>; 2],
    levers: [Lever<S>; 2],
    /// The 2×2 mass across the normal: first, mixed and second.
    mass: [Float<S>; 3],
    /// One mass that is safe in every direction.
    sliding_mass: Float<S>,
    pub impulse: [Float<S>; 2],
    twist_spin: [Vector<S>; 2],
    twist_mass: Float<S>,
    pub twist_impulse: Float<S>,
}

impl<S: Simd> Friction<S> {
    pub fn none(simd: S) -> Self {
        let (o, v) = (splat(simd, 0.0), Vector::zero(simd));
        Self {
            coefficient: o,
            tangents: [v; 2],
            levers: [Lever { torque: [v; 2], spin: [v; 2] }; 2],
            mass: [o; 3],
            sliding_mass: o,
            impulse: [o; 2],
            twist_spin: [v; 2],
            twist_mass: o,
            twist_impulse: o,
        }
    }
}

impl<S: Simd> ContactBundle<S> {
    /// Where friction acts, and so how far each point is from there.
    #[inline(always)]
    pub(super) fn find_centre(
        &mut self,
        simd: S,
        arms: &[Vector<S>; 4],
        exists: &[Float<S>; 4],
        lowest: Float<S>,
    ) -> Vector<S> {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        if let [point] = &mut self.points {
            point.radius = zero;
            return arms[0];
        }
        let (mut centre, mut weights) = (Vector::zero(simd), zero);
        for (i, point) in self.points.iter().enumerate() {
            let height = point.separation - max::<S>(lowest, zero);
            let weight =
                max::<S>(one - max::<S>(height, zero) * (1.0 / FRICTION_FADE), zero) * exists[i];
            (centre, weights) = (centre + arms[i] * weight, weights + weight);
        }
        centre = centre * (one / weights);
        for (point, &arm) in self.points.iter_mut().zip(arms) {
            point.radius = (arm - centre).cross(self.normal).length();
        }
        centre
    }

    #[inline(always)]
    pub(super) fn prepare_friction(
        &mut self,
        simd: S,
        centre: Vector<S>,
        offset: Vector<S>,
        inertia: &[Symmetric<S>; 2],
    ) {
        let (friction, both) = (&mut self.friction, self.inverse_mass[0] + self.inverse_mass[1]);
        let [t, u] = self.normal.tangents(simd);
        let levers = [Lever::at(centre, offset, t, inertia), Lever::at(centre, offset, u, inertia)];
        let first = t.dot(t.times(both)) + levers[0].coupling(&levers[0]);
        let mixed = t.dot(u.times(both)) + levers[0].coupling(&levers[1]);
        let second = u.dot(u.times(both)) + levers[1].coupling(&levers[1]);
        // A little is added to the diagonal, since locked axes can make the matrix singular.
        let (trace, floor) = (first + second, (first + second) * 1e-4);
        let scale = inverse(simd, trace);
        let (p, q, r) = ((first + floor) * scale, mixed * scale, (second + floor) * scale);
        let factor = inverse(simd, p * r - q * q) * scale;
        (friction.tangents, friction.levers) = ([t, u], levers);
        friction.mass = [r * factor, -q * factor, p * factor];
        friction.sliding_mass = inverse(simd, max::<S>(first, second) + mixed.abs());
        if self.twists {
            let twist = Lever::new([self.normal; 2], inertia);
            (friction.twist_spin, friction.twist_mass) =
                (twist.spin, inverse(simd, twist.coupling(&twist)));
        }
    }

    /// Resists as much as the points now press. The first body has `moved` past the other in this step.
    #[inline(always)]
    pub(super) fn rub(&mut self, simd: S, velocity: &mut [Twist<S>; 2], moved: Vector<S>, h: f32) {
        let (mut pressure, mut grip) = (splat(simd, 0.0), splat(simd, 0.0));
        for point in &self.points {
            (pressure, grip) = (pressure + point.impulse, grip + point.impulse * point.radius);
        }
        self.total_impulse += pressure;
        grip *= self.friction.coefficient;
        if let Some(extras) = &mut self.extras {
            extras.rolling.resist(simd, velocity, pressure);
            // A ball touches at a point, and only this stops it from spinning there.
            grip += pressure * extras.rolling.arm;
        }
        if self.twists {
            self.resist_twist(velocity, grip);
        }
        let mut carried = self.carried_round(simd, velocity, moved, h);
        if let Some(extras) = &self.extras {
            carried += extras.belt;
        }
        self.resist_sliding(simd, velocity, carried, pressure * self.friction.coefficient);
    }

    #[inline(always)]
    fn resist_twist(&mut self, velocity: &mut [Twist<S>; 2], limit: Float<S>) {
        let (old, speed) = (
            self.friction.twist_impulse,
            self.normal.dot(velocity[0].angular - velocity[1].angular),
        );
        let impulse = min::<S>(max::<S>(old - self.friction.twist_mass * speed, -limit), limit);
        self.friction.twist_impulse = impulse;
        self.apply_twist(velocity, impulse - old);
    }

    /// The relative velocity that is no slip, but comes of the two bodies turning together since the
    /// step began. Without it, a crate would leave along the tangent, and creep off a turntable.
    #[inline(always)]
    fn carried_round(
        &self,
        simd: S,
        [a, b]: &[Twist<S>; 2],
        moved: Vector<S>,
        h: f32,
    ) -> Vector<S> {
        let (zero, [p, q]) =
            (splat(simd, 0.0), [self.normal.dot(a.angular), self.normal.dot(b.angular)]);
        let shared_spin = max::<S>(min::<S>(p, q), zero) + min::<S>(max::<S>(p, q), zero);
        // Half a substep back, since the next warm start turns the velocity by a whole one.
        let moved = moved - (a.linear - b.linear) * splat(simd, 0.5 * h);
        self.normal.cross(moved) * shared_spin
    }

    /// Sticking is solved exactly. Sliding uses one mass for all directions, because only then does
    /// the limited impulse come to oppose the slip, whatever the body's shape.
    #[inline(always)]
    fn resist_sliding(
        &mut self,
        simd: S,
        velocity: &mut [Twist<S>; 2],
        carried: Vector<S>,
        limit: Float<S>,
    ) {
        let Friction { tangents, levers, mass, sliding_mass, impulse: old, .. } = &self.friction;
        let slip = velocity[0].linear - velocity[1].linear - carried;
        let p = tangents[0].dot(slip) + levers[0].speed(velocity);
        let q = tangents[1].dot(slip) + levers[1].speed(velocity);
        let stuck = [old[0] - (mass[0] * p + mass[1] * q), old[1] - (mass[1] * p + mass[2] * q)];
        let sticks = (stuck[0] * stuck[0] + stuck[1] * stuck[1]).simd_lt(limit * limit);
        let slid = [old[0] - *sliding_mass * p, old[1] - *sliding_mass * q];
        let size = (slid[0] * slid[0] + slid[1] * slid[1]).sqrt();
        let scale = share_within(simd, size, limit);
        let new =
            [sticks.select(stuck[0], slid[0] * scale), sticks.select(stuck[1], slid[1] * scale)];
        self.apply_drag(velocity, [new[0] - old[0], new[1] - old[1]]);
        self.friction.impulse = new;
    }

    #[inline(always)]
    pub(super) fn apply_drag(&self, velocity: &mut [Twist<S>; 2], [p, q]: [Float<S>; 2]) {
        let Friction { tangents, levers, .. } = &self.friction;
        levers[0].apply(velocity, p);
        levers[1].apply(velocity, q);
        self.apply_linear(velocity, tangents[0] * p + tangents[1] * q);
    }

    #[inline(always)]
    pub(super) fn apply_twist(&self, [a, b]: &mut [Twist<S>; 2], impulse: Float<S>) {
        a.angular += self.friction.twist_spin[0] * impulse;
        b.angular -= self.friction.twist_spin[1] * impulse;
    }
}
