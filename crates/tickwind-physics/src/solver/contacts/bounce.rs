//! Restitution, which is applied once, after the substeps.

use super::{ContactBundle, TOUCHING};
use crate::solver::Timing;
use crate::solver::bodies::{Table, Tables};
use crate::solver::lanes::{Vector, max, min, splat};
use fearless_simd::prelude::*;

/// A bounce that would rise for fewer seconds than this may be left out.
const SHORTEST_HOP: f32 = 0.1;
/// The most passes over a contact's points when it bounces. Too few set a level box spinning.
const BOUNCE_PASSES: usize = 24;
/// They stop once one changes no speed by more than this many m/s.
const SETTLED_BOUNCE: f32 = 1e-3;

impl<S: Simd> ContactBundle<S> {
    #[inline(always)]
    pub(super) fn note_approach(&mut self, simd: S, tables: Tables) {
        if self.is_bouncy() {
            let velocity = self.members.velocities(simd, tables);
            let linear = self.normal.dot(velocity[0].linear - velocity[1].linear);
            for point in &mut self.points[..self.count] {
                point.approach = linear + point.lever.speed(&velocity);
            }
        }
    }

    /// Gives back a share of the speed with which the bodies met.
    #[inline(always)]
    pub fn bounce(&mut self, simd: S, tables: Tables, timing: &Timing) {
        if !self.is_bouncy() {
            return;
        }
        let zero = splat(simd, 0.0);
        let hit = self.restitution.simd_gt(0.0) & self.total_impulse.simd_gt(0.0);
        let [a, b] = self.members.gather(simd, tables, Table::Push);
        let pull = self.normal.dot(Vector::of(&a) - Vector::of(&b)) * timing.inverse_h;
        // The threshold is there to end the hops that gravity feeds. Level impacts need less of it.
        let most = splat(simd, timing.bounce_threshold);
        let threshold = min::<S>(max::<S>(pull.abs() * SHORTEST_HOP, most * 0.1), most);
        let mut velocity = self.members.velocities(simd, tables);
        let linear = self.normal.dot(velocity[0].linear - velocity[1].linear);
        let (mut given, mut added, mut unsettled) = ([zero; 4], zero, hit);
        for _ in 0..BOUNCE_PASSES {
            let mut excess = zero;
            for (point, given) in self.points[..self.count].iter().zip(&mut given) {
                // Gravity went on working while the gap closed.
                let gained = pull * (point.separation - point.first_separation) * 2.0;
                let impact = max::<S>(point.approach * point.approach + gained, zero).sqrt();
                let arrived = point.separation.simd_lt(impact * (2.0 * timing.h) + TOUCHING);
                let bounces = unsettled & arrived & point.approach.simd_lt(-threshold);
                let speed = linear + added * self.linear_response + point.lever.speed(&velocity);
                let wanted =
                    max::<S>(*given - point.mass * (speed - self.restitution * impact), zero);
                let change = bounces.select(wanted - *given, zero);
                point.lever.apply(&mut velocity, change);
                (*given, added) = (*given + change, added + change);
                excess = max::<S>(excess, change.abs() - point.mass * SETTLED_BOUNCE);
            }
            unsettled = excess.simd_gt(0.0);
            if !unsettled.any_true() {
                break;
            }
        }
        self.apply_linear(&mut velocity, self.normal * added);
        self.total_impulse += added;
        self.members.set_velocities(simd, tables, velocity);
    }

    #[inline(always)]
    fn is_bouncy(&self) -> bool {
        self.restitution.simd_gt(0.0).any_true()
    }
}
