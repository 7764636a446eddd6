//! Contacts, a bundle at a time, with one contact in each lane.
//!
//! Lever arms are fixed for the step, and separations follow the bodies to first order. Unlike
//! turning the anchors with the bodies, that is exact for anything that rolls.

mod carrying;
mod friction;
mod rolling;
mod shelves;
mod transfer;

pub(super) use shelves::{Lent, Shelves, class_of};

use super::bodies::{Table, Tables};
use super::colouring::Members;
use super::lanes::{Float, Symmetric, Twist, Vector};
use super::lanes::{max, min, splat};
use super::{Softness, Timing};
use fearless_simd::prelude::*;
use friction::Friction;
use rolling::Rolling;

/// Overlapping bodies are parted no faster than this, in m/s.
const MAX_PUSH_SPEED: f32 = 3.0;
/// Surfaces nearer than this many metres are touching, even if they do not press.
pub(super) const TOUCHING: f32 = 0.001;
/// A contact's points are passed over again while a pass changes a speed by more than this many m/s.
const SETTLED_SPEED: f32 = 0.05;
/// The most passes in a row. With one, a crate that lands level is kicked aside by its first corner.
const MAX_PASSES: usize = 8;

/// The angular part of a constraint along one direction at one point, for both bodies.
#[derive(Clone, Copy)]
struct Lever<S: Simd> {
    /// The arm crossed with the direction.
    torque: [Vector<S>; 2],
    /// The spin that a unit impulse gives.
    spin: [Vector<S>; 2],
}

impl<S: Simd> Lever<S> {
    #[inline(always)]
    fn new(torque: [Vector<S>; 2], inertia: &[Symmetric<S>; 2]) -> Self {
        Self { torque, spin: [inertia[0].times(torque[0]), inertia[1].times(torque[1])] }
    }

    #[inline(always)]
    fn at(
        arm: Vector<S>,
        offset: Vector<S>,
        along: Vector<S>,
        inertia: &[Symmetric<S>; 2],
    ) -> Self {
        Self::new([arm.cross(along), (arm + offset).cross(along)], inertia)
    }

    /// How much a unit impulse on `other` changes the speed along this.
    #[inline(always)]
    fn coupling(&self, other: &Self) -> Float<S> {
        self.torque[0].dot(other.spin[0]) + self.torque[1].dot(other.spin[1])
    }

    #[inline(always)]
    fn speed(&self, [a, b]: &[Twist<S>; 2]) -> Float<S> {
        self.torque[0].dot(a.angular) - self.torque[1].dot(b.angular)
    }

    #[inline(always)]
    fn apply(&self, [a, b]: &mut [Twist<S>; 2], impulse: Float<S>) {
        a.angular += self.spin[0] * impulse;
        b.angular -= self.spin[1] * impulse;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Point<S: Simd> {
    lever: Lever<S>,
    /// Zero in lanes whose contact has no such point, which makes it inert.
    mass: Float<S>,
    impulse: Float<S>,
    separation: Float<S>,
    first_separation: Float<S>,
    /// From the centre of friction.
    radius: Float<S>,
}

/// It has as many points as the lane with the most.
#[repr(C)]
pub(super) struct ContactBundle<S: Simd, Points: ?Sized = [Point<S>]> {
    pub members: Members<S>,
    /// Whether no lane has had any impulse yet in this step. Many contacts are only about to touch.
    is_idle: bool,
    /// Whether any lane can resist a twist, or has yet to stop doing so.
    twists: bool,
    /// Unless every lane [is plain](crate::contact::Contact::is_plain).
    extras: Option<Box<Extras<S>>>,
    /// The last of those, for its memory.
    spare: Option<Box<Extras<S>>>,
    /// How many points each lane has.
    point_count: Float<S>,
    normal: Vector<S>,
    inverse_mass: [Vector<S>; 2],
    /// Both bodies' inverse masses along the normal.
    linear_response: Float<S>,
    /// 1 where the other body is not dynamic.
    grounded: Float<S>,
    total_impulse: Float<S>,
    /// As in a contact, and how far the first body reaches from its centre.
    offset: Vector<S>,
    reach: Float<S>,
    friction: Friction<S>,
    points: Points,
}

struct Extras<S: Simd> {
    rolling: Rolling<S>,
    belt: Vector<S>,
}

impl<S: Simd, const N: usize> ContactBundle<S, [Point<S>; N]> {
    fn empty(simd: S) -> Self {
        let (o, v) = (splat(simd, 0.0), Vector::zero(simd));
        let lever = Lever { torque: [v; 2], spin: [v; 2] };
        let point =
            Point { lever, mass: o, impulse: o, separation: o, first_separation: o, radius: o };
        Self {
            members: Members::empty(simd),
            is_idle: true,
            twists: false,
            extras: None,
            spare: None,
            point_count: o,
            normal: v,
            inverse_mass: [v; 2],
            linear_response: o,
            grounded: o,
            total_impulse: o,
            offset: v,
            reach: o,
            friction: Friction::none(simd),
            points: [point; N],
        }
    }
}

impl<S: Simd> ContactBundle<S> {
    /// Stops approach, and pushes overlapping bodies apart as a stiff, well-damped spring would.
    #[inline(always)]
    pub fn push(&mut self, simd: S, tables: Tables, timing: &Timing) {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let (grounded, [loose, firm]) = (self.grounded.simd_gt(0.0), timing.contact);
        let Softness { rate, keep, leak } = loose;
        let rate = grounded.select(splat(simd, firm.rate * firm.keep), splat(simd, rate * keep));
        let keep = grounded.select(splat(simd, firm.keep), splat(simd, keep));
        let leak = grounded.select(splat(simd, firm.leak), splat(simd, leak));

        let mut velocity = self.members.velocities(simd, tables);
        self.press(
            simd,
            &mut velocity,
            #[inline(always)]
            |point, speed| {
                let apart = point.separation.simd_gt(0.0);
                let spring = max::<S>(rate * point.separation, splat(simd, -MAX_PUSH_SPEED));
                let bias = apart.select(point.separation * timing.inverse_h, spring);
                let kept = point.impulse - apart.select(zero, leak) * point.impulse;
                kept - point.mass * (apart.select(one, keep) * speed + bias)
            },
        );
        if !self.is_idle {
            self.members.set_velocities(simd, tables, velocity);
        }
    }

    /// Takes back the speed that pushing apart gave, so that it adds no energy, and applies
    /// friction. The separations found here also serve the next substep's push.
    ///
    /// The last of a step brakes no point that is still apart. Its normal holds only for the path of
    /// this step, and in the next the bodies may pass each other.
    #[inline(always)]
    pub fn relax(&mut self, simd: S, tables: Tables, timing: &Timing, is_last: bool) {
        let (zero, horizon) = (splat(simd, 0.0), if is_last { TOUCHING } else { f32::MAX });
        let shift = self.members.twists(simd, tables, Table::Shift);
        let moved = shift[0].linear - shift[1].linear;
        let parted = self.normal.dot(moved);
        for point in &mut self.points {
            point.separation = point.first_separation + parted + point.lever.speed(&shift);
        }
        let mut velocity = self.members.velocities(simd, tables);
        self.press(
            simd,
            &mut velocity,
            #[inline(always)]
            |point, speed| {
                let bias = max::<S>(point.separation, zero) * timing.inverse_h;
                let excess = point.mass * (speed + bias);
                point.impulse
                    - point.separation.simd_gt(horizon).select(max::<S>(excess, zero), excess)
            },
        );
        if !self.is_idle {
            self.rub(simd, &mut velocity, moved, timing.h);
            self.members.set_velocities(simd, tables, velocity);
        }
    }

    /// Gives each point in turn the impulse that is `wanted` at its speed, unless that would pull.
    ///
    /// One pass is enough at rest. In an impact, each lane goes on until it has settled, and is then
    /// left alone, so that its result owes nothing to the other lanes.
    #[inline(always)]
    fn press(
        &mut self,
        simd: S,
        velocity: &mut [Twist<S>; 2],
        wanted: impl Fn(&Point<S>, Float<S>) -> Float<S>,
    ) {
        let zero = splat(simd, 0.0);
        let (linear, mut added) = (self.normal.dot(velocity[0].linear - velocity[1].linear), zero);
        if self.is_idle {
            let mut most = zero;
            for point in &self.points {
                most = max::<S>(wanted(point, linear + point.lever.speed(velocity)), most);
            }
            self.is_idle = !most.simd_gt(0.0).any_true();
            if self.is_idle {
                return;
            }
        }
        if let [point] = &mut self.points {
            let impulse = max::<S>(wanted(point, linear + point.lever.speed(velocity)), zero);
            let change = impulse - std::mem::replace(&mut point.impulse, impulse);
            point.lever.apply(velocity, change);
            return self.apply_linear(velocity, self.normal * change);
        }
        let mut unsettled = zero.simd_eq(zero);
        for _ in 0..MAX_PASSES {
            let mut excess = zero;
            for point in &mut self.points {
                let speed = linear + added * self.linear_response + point.lever.speed(velocity);
                let impulse = unsettled.select(max::<S>(wanted(point, speed), zero), point.impulse);
                let change = impulse - std::mem::replace(&mut point.impulse, impulse);
                point.lever.apply(velocity, change);
                added += change;
                excess = max::<S>(excess, change.abs() - point.mass * SETTLED_SPEED);
            }
            unsettled = excess.simd_gt(0.0) & self.point_count.simd_gt(1.0);
            if !unsettled.any_true() {
                break;
            }
        }
        self.apply_linear(velocity, self.normal * added);
    }

    #[inline(always)]
    fn apply_linear(&self, [a, b]: &mut [Twist<S>; 2], impulse: Vector<S>) {
        a.linear += impulse.times(self.inverse_mass[0]);
        b.linear -= impulse.times(self.inverse_mass[1]);
    }
}

/// What scales an impulse of this `size` to be within `limit`. Under no limit, it leaves exactly nothing.
#[inline(always)]
fn share_within<S: Simd>(simd: S, size: Float<S>, limit: Float<S>) -> Float<S> {
    min::<S>(limit / max::<S>(size, splat(simd, 1e-30)), splat(simd, 1.0))
}
