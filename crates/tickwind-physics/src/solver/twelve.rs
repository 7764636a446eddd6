//! What a constraint between two bodies is made of, for those that are solved one at a time.

use super::bodies::{Table, Tables};
use crate::body::Body;
use tickwind_math::{Mat3, Vec3};

/// The linear and angular velocity of the first body and of the second, or weights on them.
#[derive(Clone, Copy, Default)]
pub(super) struct Twelve(pub [Vec3; 4]);

impl Twelve {
    #[inline]
    pub fn dot(&self, other: &Self) -> f32 {
        let (p, q) = (&self.0, &other.0);
        ((p[0] * q[0] + p[1] * q[1]) + (p[2] * q[2] + p[3] * q[3])).element_sum()
    }

    #[inline]
    pub fn add(&mut self, other: &Self, factor: f32) {
        (0..4).for_each(|i| self.0[i] += other.0[i] * factor);
    }
}

/// How readily one body moves, along and about the world's axes.
#[derive(Clone, Copy)]
pub(super) struct Mobility {
    pub inverse_mass: Vec3,
    pub inverse_inertia: Mat3,
}

impl Mobility {
    /// As the step began.
    pub fn of(body: &Body) -> Self {
        Self { inverse_mass: body.traits.inverse_mass, inverse_inertia: body.inverse_inertia() }
    }

    /// In the present substep.
    #[inline]
    pub fn read(tables: Tables, row: u32) -> Self {
        let read = |table| tables.of(table)[row as usize].get().0;
        let [xx, yy, zz, xy, xz, yz, ..] = read(Table::InverseInertia);
        Self {
            inverse_mass: Vec3::from_slice(&read(Table::Rotation)[4..]),
            inverse_inertia: Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]),
        }
    }

    /// What a unit impulse along `gradient` adds to the velocities of two bodies.
    #[inline]
    pub fn effect([a, b]: &[Self; 2], &Twelve([p, q, r, s]): &Twelve) -> Twelve {
        Twelve([
            p * a.inverse_mass,
            a.inverse_inertia * q,
            r * b.inverse_mass,
            b.inverse_inertia * s,
        ])
    }
}
