//! The three lines that hold a joint's anchors together. Most joints have them, and since they lie along
//! the world's axes, their part of a [bundle's](super::joint_lanes) factoring is far shorter written out.

use super::Softness;
use super::ends::lever;
use super::joint_lanes::FLOOR;
use super::lanes::{Symmetric, Vector, inverse, splat};
use fearless_simd::Simd;

/// Each vector but the first has a number for each line, with the lines before that taken out.
#[derive(Clone, Copy)]
pub(super) struct Pin<S: Simd> {
    /// Where the second anchor is held, in the first frame.
    pub held: Vector<S>,
    pub error: Vector<S>,
    pub mass: Vector<S>,
    pub efforts: Vector<S>,
    /// How much of X was taken out of Y, of X out of Z, and of Y out of Z.
    couplings: Vector<S>,
}

impl<S: Simd> Pin<S> {
    pub fn empty(simd: S) -> Self {
        let zero = Vector::zero(simd);
        Self { held: zero, error: zero, mass: zero, efforts: zero, couplings: zero }
    }

    /// Takes `error` along the world's axes. Returns the relative spin that a unit impulse on each line gives.
    #[inline(always)]
    pub fn factor(
        &mut self,
        simd: S,
        inverse_mass: Vector<S>,
        arms: &[Vector<S>; 2],
        inverse_inertia: &[Symmetric<S>; 2],
    ) -> [Vector<S>; 3] {
        let ((first, spins), (second, more)) =
            (lever(arms[0], &inverse_inertia[0]), lever(arms[1], &inverse_inertia[1]));
        let [xx, yy, zz, xy, xz, yz] = first.plus(&second).0;
        let own = (Vector { x: xx, y: yy, z: zz } + inverse_mass) * splat(simd, 1.0 + FLOOR);
        let x = inverse(simd, own.x);
        let (y_of_x, z_of_x) = (xy * x, xz * x);
        let (y, yz) = (inverse(simd, own.y - xy * y_of_x), yz - xz * y_of_x);
        let z_of_y = yz * y;
        self.mass = Vector { x, y, z: inverse(simd, own.z - xz * z_of_x - yz * z_of_y) };
        self.couplings = Vector { x: y_of_x, y: z_of_x, z: z_of_y };
        self.error = self.along_lines(self.error);
        let of_x = spins[0] + more[0];
        let of_y = spins[1] + more[1] - of_x * y_of_x;
        [of_x, of_y, spins[2] + more[2] - of_x * z_of_x - of_y * z_of_y]
    }

    #[inline(always)]
    fn along_lines(&self, Vector { x, y, z }: Vector<S>) -> Vector<S> {
        let y = y - self.couplings.x * x;
        Vector { x, y, z: z - self.couplings.y * x - self.couplings.z * y }
    }

    /// Returns the speed along each line when the anchors move apart at `slip`, and the change in its impulse.
    #[inline(always)]
    pub fn solve(&mut self, simd: S, slip: Vector<S>, soft: Softness) -> (Vector<S>, Vector<S>) {
        let speeds = self.along_lines(slip);
        let excess = self.mass.times(speeds + self.error * splat(simd, soft.rate));
        let held = (self.efforts - excess) * splat(simd, soft.keep);
        (speeds, held - std::mem::replace(&mut self.efforts, held))
    }

    /// The impulse along the world's axes, from one on each line.
    #[inline(always)]
    pub fn resultant(&self, Vector { x, y, z }: Vector<S>) -> Vector<S> {
        let y = y - self.couplings.z * z;
        Vector { x: x - self.couplings.y * z - self.couplings.x * y, y, z }
    }
}
