//! The two bodies of each joint in a bundle, as seen from its anchors.

use super::bodies::{Table, Tables};
use super::colouring::Members;
use super::lanes::{Rotation, Symmetric, Twist, Vector, splat};
use fearless_simd::Simd;

#[derive(Clone, Copy)]
pub(super) struct Ends<S: Simd> {
    /// As in [`Anchors`](super::joints::Anchors).
    pub local_arms: [Vector<S>; 2],
    pub offset: Vector<S>,
    /// The rest follows from the bodies' poses, and is measured again after each substep.
    pub arms: [Vector<S>; 2],
    pub inverse_mass: [Vector<S>; 2],
    pub inverse_inertia: [Symmetric<S>; 2],
}

impl<S: Simd> Ends<S> {
    pub fn empty(simd: S) -> Self {
        let (v, m) = (Vector::zero(simd), Symmetric([splat(simd, 0.0); 6]));
        Self {
            local_arms: [v; 2],
            offset: v,
            arms: [v; 2],
            inverse_mass: [v; 2],
            inverse_inertia: [m; 2],
        }
    }

    /// Returns the bodies' rotations, and the way from the first anchor to the second.
    #[inline(always)]
    pub fn measure(
        &mut self,
        simd: S,
        members: &Members<S>,
        tables: Tables,
    ) -> ([Rotation<S>; 2], Vector<S>) {
        let [a, b] = members.gather(simd, tables, Table::InverseInertia);
        self.inverse_inertia[0] = Symmetric::of(&a);
        self.inverse_inertia[1] = Symmetric::of(&b);
        let [a, b] = members.gather(simd, tables, Table::Rotation);
        (self.inverse_mass[0], self.inverse_mass[1]) = (Vector::of(&a[4..]), Vector::of(&b[4..]));
        let (first, second) = (Rotation::<S>::of(&a), Rotation::<S>::of(&b));
        self.arms[0] = first.apply(self.local_arms[0]);
        self.arms[1] = second.apply(self.local_arms[1]);
        let [a, b] = members.gather(simd, tables, Table::Shift);
        let moved = Vector::of(&b) - Vector::of(&a);
        ([first, second], self.offset + moved + (self.arms[1] - self.arms[0]))
    }

    /// How fast the second anchor leaves the first.
    #[inline(always)]
    pub fn slip(&self, [a, b]: &[Twist<S>; 2]) -> Vector<S> {
        (b.linear + b.angular.cross(self.arms[1])) - (a.linear + a.angular.cross(self.arms[0]))
    }

    /// The velocities after an impulse on the second anchor, and its opposite on the first.
    #[inline(always)]
    pub fn pushed(
        &self,
        [mut a, mut b]: [Twist<S>; 2],
        linear: Vector<S>,
        angular: Option<Vector<S>>,
    ) -> [Twist<S>; 2] {
        let (mut on_a, mut on_b) = (self.arms[0].cross(linear), self.arms[1].cross(linear));
        if let Some(angular) = angular {
            (on_a, on_b) = (on_a + angular, on_b + angular);
        }
        a.linear -= linear.times(self.inverse_mass[0]);
        a.angular -= self.inverse_inertia[0].times(on_a);
        b.linear += linear.times(self.inverse_mass[1]);
        b.angular += self.inverse_inertia[1].times(on_b);
        [a, b]
    }
}

/// How the end of an arm moves under a unit impulse there, from the turning alone, and the spin that one
/// along each axis gives.
#[inline(always)]
pub(super) fn lever<S: Simd>(
    r: Vector<S>,
    inverse_inertia: &Symmetric<S>,
) -> (Symmetric<S>, [Vector<S>; 3]) {
    let [xx, yy, zz, xy, xz, yz] = inverse_inertia.0;
    let (x, y, z) =
        (Vector::of(&[xx, xy, xz]), Vector::of(&[xy, yy, yz]), Vector::of(&[xz, yz, zz]));
    let spins @ [p, q, s] = [y * r.z - z * r.y, z * r.x - x * r.z, x * r.y - y * r.x];
    let (of_x, of_y, of_z) = (p.cross(r), q.cross(r), s.cross(r));
    (Symmetric([of_x.x, of_y.y, of_z.z, of_x.y, of_x.z, of_y.z]), spins)
}
