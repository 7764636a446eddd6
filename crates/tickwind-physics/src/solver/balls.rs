//! Ball joints, a bundle at a time. Chains, cloth and bridges are made of these by the thousand.

use super::Timing;
use super::bodies::{Table, Tables};
use super::colouring::Members;
use super::joints::Anchors;
use super::lanes::{Float, MAX_LANES, Rotation, Symmetric, Twist, Vector};
use super::lanes::{inverse, splat, tidied, to_lanes, to_rows};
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
    members: Members,
    local_arms: [Vector<S>; 2],
    offset: Vector<S>,
    impulse: Vector<S>,
    /// The rest follows from the bodies' poses, and is measured again after each substep.
    arms: [Vector<S>; 2],
    inverse_mass: [Vector<S>; 2],
    inverse_inertia: [Symmetric<S>; 2],
    mass: Symmetric<S>,
    error: Vector<S>,
}

impl<S: Simd> BallBundle<S> {
    pub fn empty(simd: S) -> Self {
        let (v, m) = (Vector::zero(simd), Symmetric([splat(simd, 0.0); 6]));
        Self {
            members: Members::default(),
            local_arms: [v; 2],
            offset: v,
            impulse: v,
            arms: [v; 2],
            inverse_mass: [v; 2],
            inverse_inertia: [m; 2],
            mass: m,
            error: v,
        }
    }

    #[inline(always)]
    pub fn prepare(
        &mut self,
        simd: S,
        members: Members,
        tables: Tables,
        balls: &[Cell<Ball>],
        h: f32,
    ) {
        let mut rows = [[[0.0; 8]; MAX_LANES]; 2];
        for (lane, &index) in members.items[..Float::<S>::LEN].iter().enumerate() {
            let Ball { anchors: Anchors { arms: [a, b], offset: o }, force: f } =
                balls[index as usize].get();
            rows[0][lane] = [a.x, a.y, a.z, b.x, b.y, b.z, 0.0, 0.0];
            rows[1][lane] = [o.x, o.y, o.z, f.x, f.y, f.z, 0.0, 0.0];
        }
        let (arms, rest) = (to_lanes(simd, &rows[0]), to_lanes(simd, &rows[1]));
        (self.members, self.local_arms) = (members, [Vector::of(&arms), Vector::of(&arms[3..])]);
        (self.offset, self.impulse) = (Vector::of(&rest), Vector::of(&rest[3..]) * splat(simd, h));
        self.measure(simd, tables);
    }

    #[inline(always)]
    fn measure(&mut self, simd: S, tables: Tables) {
        let frames = self.members.gather(simd, tables, Table::Rotation);
        let inertias = self.members.gather(simd, tables, Table::InverseInertia);
        let [a, b] = self.members.gather(simd, tables, Table::Shift);
        let mut k = [splat(simd, 0.0); 6];
        for side in 0..2 {
            let r = Rotation::<S>::of(&frames[side]).apply(self.local_arms[side]);
            let (m, inertia) =
                (Vector::<S>::of(&frames[side][4..]), Symmetric::<S>::of(&inertias[side]));
            let zero = splat(simd, 0.0);
            // The arm crossed with each axis.
            let x = Vector { x: zero, y: r.z, z: -r.y };
            let y = Vector { x: -r.z, y: zero, z: r.x };
            let z = Vector { x: r.y, y: -r.x, z: zero };
            let (spin_x, spin_y, spin_z) = (inertia.times(x), inertia.times(y), inertia.times(z));
            let diagonal = [m.x + x.dot(spin_x), m.y + y.dot(spin_y), m.z + z.dot(spin_z)];
            let mixed = [x.dot(spin_y), x.dot(spin_z), y.dot(spin_z)];
            for i in 0..3 {
                (k[i], k[i + 3]) = (k[i] + diagonal[i], k[i + 3] + mixed[i]);
            }
            (self.arms[side], self.inverse_mass[side], self.inverse_inertia[side]) =
                (r, m, inertia);
        }
        self.mass = invert(simd, k);
        self.error =
            self.offset + (Vector::of(&b) - Vector::of(&a)) + (self.arms[1] - self.arms[0]);
    }

    #[inline(always)]
    pub fn warm_start(&self, simd: S, tables: Tables) {
        self.apply(simd, tables, self.members.velocities(simd, tables), self.impulse);
    }

    #[inline(always)]
    pub fn push(&mut self, simd: S, tables: Tables, timing: &Timing) {
        let (velocity, soft) = (self.members.velocities(simd, tables), timing.joint);
        let excess = self.slip(&velocity) + self.error * splat(simd, soft.rate);
        let change = self.mass.times(excess) * splat(simd, -soft.keep)
            - self.impulse * splat(simd, soft.leak);
        self.impulse += change;
        self.apply(simd, tables, velocity, change);
    }

    #[inline(always)]
    pub fn relax(&mut self, simd: S, tables: Tables) {
        self.measure(simd, tables);
        let velocity = self.members.velocities(simd, tables);
        let change = Vector::zero(simd) - self.mass.times(self.slip(&velocity));
        self.impulse += change;
        self.apply(simd, tables, velocity, change);
    }

    #[inline(always)]
    pub fn finish(&self, simd: S, balls: &[Cell<Ball>], timing: &Timing) {
        let Vector { x, y, z } = self.impulse * splat(simd, timing.inverse_h);
        let rows = to_rows::<S>(tidied(simd, [x, y, z, z, z, z, z, z]));
        for (&index, row) in self.members.items[..self.members.len].iter().zip(&rows) {
            balls[index as usize].update(|ball| Ball { force: Vec3::from_slice(row), ..ball });
        }
    }

    #[inline(always)]
    fn slip(&self, [a, b]: &[Twist<S>; 2]) -> Vector<S> {
        (b.linear + b.angular.cross(self.arms[1])) - (a.linear + a.angular.cross(self.arms[0]))
    }

    #[inline(always)]
    fn apply(&self, simd: S, tables: Tables, [mut a, mut b]: [Twist<S>; 2], impulse: Vector<S>) {
        a.linear -= impulse.times(self.inverse_mass[0]);
        a.angular -= self.inverse_inertia[0].times(self.arms[0].cross(impulse));
        b.linear += impulse.times(self.inverse_mass[1]);
        b.angular += self.inverse_inertia[1].times(self.arms[1].cross(impulse));
        self.members.set_velocities(simd, tables, [a, b]);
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
