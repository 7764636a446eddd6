//! Contacts between bodies that turn together, as a crate does with the truck that it is on.
//!
//! As seen from the world such a contact is out of date after a step, but as seen from the second body it has
//! hardly changed. So it is turned with that body, and need not be measured again.

use super::ContactBundle;
use crate::contact::Contact;
use crate::solver::lanes::{Float, Twist, splat};
use fearless_simd::prelude::*;
use tickwind_math::Vec3;

/// Turning a contact is exact only to the second order. This share of the drift that it spares is still counted.
const DOUBT: f32 = 0.02;
/// A contact is turned if that leaves no more than this share of its drift…
const WORTH: f32 = 0.5;
/// …which is at least this many metres…
const LEAST_DRIFT: f32 = 5e-4;
/// …and if the turn is of less than this many radians.
const MAX_TURN: f32 = 0.1;

impl<S: Simd> ContactBundle<S> {
    /// Takes how far the bodies have drifted as seen from the world. Returns the drift that counts, and a bit
    /// for each lane whose contact must then be [turned](turn). Their separations are made exact.
    #[inline(always)]
    pub(super) fn carry(
        &mut self,
        simd: S,
        [a, b]: [Twist<S>; 2],
        drift: Float<S>,
    ) -> (Float<S>, u64) {
        let across = b.angular.cross(self.offset);
        let swung = across + b.angular.cross(across) * splat(simd, 0.5);
        let (slid, turned) = (a.linear - b.linear - swung, a.angular - b.angular);
        let left = slid.length() + turned.length() * self.reach + drift * DOUBT;
        let is_carried = left.simd_lt(drift * WORTH)
            & drift.simd_gt(LEAST_DRIFT)
            & b.angular.dot(b.angular).simd_lt(MAX_TURN * MAX_TURN);
        if !is_carried.any_true() {
            return (drift, 0);
        }
        let parted = (self.normal + b.angular.cross(self.normal)).dot(slid);
        for point in &mut self.points {
            let exact = point.first_separation + parted + point.lever.torque[0].dot(turned);
            point.separation = is_carried.select(exact, point.separation);
        }
        (is_carried.select(left, drift), is_carried.to_bitmask())
    }
}

/// By a small rotation vector.
#[inline]
pub(super) fn turn(contact: &mut Contact, by: Vec3) {
    let turned = |it: Vec3| it + by.cross(it + by.cross(it) * 0.5) + 0.0;
    (contact.normal, contact.offset) = (turned(contact.normal).normalize(), turned(contact.offset));
    (contact.drag, contact.roll, contact.belt) =
        (turned(contact.drag), turned(contact.roll), turned(contact.belt));
    for point in &mut contact.points[..contact.count.into()] {
        point.arm = turned(point.arm);
    }
}
