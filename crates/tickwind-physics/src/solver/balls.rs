//! Ball joints, a bundle at a time. Chains, cloth and bridges are made of these by the thousand.

use super::Timing;
use super::bodies::Tables;
use super::colouring::Members;
use super::ends::{Ends, lever};
use super::joints::Anchors;
use super::lanes::{Float, Symmetric, Twist, Vector};
use super::lanes::{inverse, splat, tidied};
use super::rows::{to_lanes, to_rows};
use fearless_simd::prelude::*;
use std::cell::Cell;
use tickwind_math::Vec3;

/// A ball joint, going into the solver and coming out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub anchors: Anchors,
    /// On the second body.
    pub force: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct BallBundle<S: Simd> {
    pub members: Members<S>,
    ends: Ends<S>,
    impulse: Vector<S>,
    /// The rest is measured again after each substep.
    mass: Symmetric<S>,
    error: Vector<S>,
}

impl<S: Simd> BallBundle<S> {
    pub fn empty(simd: S) -> Self {
        let (v, m) = (Vector::zero(simd), Symmetric([splat(simd, 0.0); 6]));
        Self {
            members: Members::empty(simd),
            ends: Ends::empty(simd),
            impulse: v,
            mass: m,
            error: v,
        }
    }

    #[inline(always)]
    pub fn prepare(&mut self, simd: S, tables: Tables, balls: &[Cell<Ball>], h: f32) {
        let ball = |lane: usize| balls[self.members.items[lane] as usize].get();
        let arms = to_lanes(
            simd,
            #[inline(always)]
            |lane| ball(lane).anchors.arms_in_a_row(),
        );
        let rest = to_lanes(
            simd,
            #[inline(always)]
            |lane| {
                let Ball { anchors: Anchors { offset: o, .. }, force: f } = ball(lane);
                [o.x, o.y, o.z, f.x, f.y, f.z, 0.0, 0.0]
            },
        );
        self.ends.local_arms = [Vector::of(&arms), Vector::of(&arms[3..])];
        (self.ends.offset, self.impulse) =
            (Vector::of(&rest), Vector::of(&rest[3..]) * splat(simd, h));
        self.measure(simd, tables);
    }

    #[inline(always)]
    fn measure(&mut self, simd: S, tables: Tables) {
        let (_, apart) = self.ends.measure(simd, &self.members, tables);
        let Ends { arms, inverse_mass, inverse_inertia, .. } = &self.ends;
        let (first, second) =
            (lever(arms[0], &inverse_inertia[0]), lever(arms[1], &inverse_inertia[1]));
        let ([xx, yy, zz, xy, xz, yz], m) =
            (first.0.plus(&second.0).0, inverse_mass[0] + inverse_mass[1]);
        (self.mass, self.error) = (invert(simd, [xx + m.x, yy + m.y, zz + m.z, xy, xz, yz]), apart);
    }

    #[inline(always)]
    pub fn warm_start(&self, simd: S, tables: Tables) {
        self.apply(simd, tables, self.members.velocities(simd, tables), self.impulse);
    }

    #[inline(always)]
    pub fn push(&mut self, simd: S, tables: Tables, timing: &Timing) {
        let (velocity, soft) = (self.members.velocities(simd, tables), timing.joint);
        let excess = self.ends.slip(&velocity) + self.error * splat(simd, soft.rate);
        let change = self.mass.times(excess) * splat(simd, -soft.keep)
            - self.impulse * splat(simd, soft.leak);
        self.impulse += change;
        self.apply(simd, tables, velocity, change);
    }

    #[inline(always)]
    pub fn relax(&mut self, simd: S, tables: Tables) {
        self.measure(simd, tables);
        let velocity = self.members.velocities(simd, tables);
        let change = Vector::zero(simd) - self.mass.times(self.ends.slip(&velocity));
        self.impulse += change;
        self.apply(simd, tables, velocity, change);
    }

    #[inline(always)]
    pub fn finish(&self, simd: S, balls: &[Cell<Ball>], timing: &Timing) {
        let Vector { x, y, z } = self.impulse * splat(simd, timing.inverse_h);
        to_rows(simd, tidied(simd, [x, y, z, z, z, z, z, z]), |lane, row| {
            if let Some(&index) = self.members.present().get(lane) {
                balls[index as usize].update(|ball| Ball { force: Vec3::from_slice(&row), ..ball });
            }
        });
    }

    #[inline(always)]
    fn apply(&self, simd: S, tables: Tables, velocity: [Twist<S>; 2], impulse: Vector<S>) {
        self.members.set_velocities(simd, tables, self.ends.pushed(velocity, impulse, None));
    }
}

/// Scaled to unit trace so that no mass overflows, and with a little added to the diagonal, since
/// locked axes can make the matrix singular.
#[inline(always)]
fn invert<S: Simd>(simd: S, k: [Float<S>; 6]) -> Symmetric<S> {
    let scale = inverse(simd, k[0] + k[1] + k[2]);
    let (xx, yy, zz) = (k[0] * scale + 2e-6, k[1] * scale + 2e-6, k[2] * scale + 2e-6);
    let (xy, xz, yz) = (k[3] * scale, k[4] * scale, k[5] * scale);
    let (a, b, c) = (yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy);
    let f = inverse(simd, xx * a + xy * b + xz * c) * scale;
    Symmetric([
        a * f,
        (xx * zz - xz * xz) * f,
        (xx * yy - xy * xy) * f,
        b * f,
        c * f,
        (xy * xz - xx * yz) * f,
    ])
}
