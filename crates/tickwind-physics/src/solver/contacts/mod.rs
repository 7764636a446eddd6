//! Contacts, a bundle at a time, with one contact in each lane.
//!
//! Lever arms are fixed for the step, and separations follow the bodies to first order. Unlike
//! turning the anchors with the bodies, that is exact for anything that rolls.

mod carrying;
mod friction;
mod rolling;
mod shelves;

pub(super) use shelves::{Lent, Shelves, class_of};

use super::batch::ContactRef;
use super::bodies::{Table, Tables};
use super::colouring::Members;
use super::disjoint::Disjoint;
use super::lanes::{Float, Symmetric, Twist, Vector};
use super::lanes::{inverse, max, min, splat, tidied};
use super::rows::{to_lanes, to_rows};
use super::{Softness, Timing};
use crate::contact::Contact;
use fearless_simd::prelude::*;
use friction::Friction;
use rolling::Rolling;
use tickwind_math::Vec3;

/// Overlapping bodies are parted no faster than this, in m/s.
const MAX_PUSH_SPEED: f32 = 3.0;
/// Surfaces nearer than this many metres are touching, even if they do not press.
pub(super) const TOUCHING: f32 = 0.001;
/// Surfaces that have touched stay so until they are this far apart, which keeps events steady.
const PARTED: f32 = 0.005;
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
    /// Unless every lane [is plain](Contact::is_plain).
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
    /// As in [`Contact::offset`], and how far the first body reaches from its centre.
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
    /// Also adds the impulses of the last step to what the bodies have [borne](Table::Borne), as a first
    /// guess at this one's.
    #[inline(always)]
    pub fn prepare<'c>(
        &mut self,
        simd: S,
        tables: Tables,
        contact_at: impl Fn(usize) -> &'c Contact,
        h: f32,
    ) {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let members = &self.members;
        let contact = |lane: usize| contact_at(members.items[lane] as usize);
        let is_plain = (0..members.len).fold(true, |all, lane| all & contact(lane).is_plain());
        let shape = to_lanes(
            simd,
            #[inline(always)]
            |lane| {
                let &Contact { normal: n, offset: o, friction, .. } = contact(lane);
                [n.x, n.y, n.z, o.x, o.y, o.z, friction, 0.0]
            },
        );
        let carried = to_lanes(
            simd,
            #[inline(always)]
            |lane| {
                let &Contact { drag: d, twist, count, .. } = contact(lane);
                let grounded = members.moves[1] >> lane & 1 == 0;
                [d.x, d.y, d.z, twist, count.into(), grounded.into(), 0.0, 0.0]
            },
        );
        let (normal, offset) = (Vector::<S>::of(&shape), Vector::<S>::of(&shape[3..]));
        let [a, b] = self.members.gather(simd, tables, Table::Rotation);
        self.inverse_mass = [Vector::of(&a[4..]), Vector::of(&b[4..])];
        (self.offset, self.reach) = (offset, a[7]);
        let [a, b] = self.members.gather(simd, tables, Table::InverseInertia);
        let inertia = [Symmetric::of(&a), Symmetric::of(&b)];
        self.linear_response =
            normal.dot(normal.times(self.inverse_mass[0] + self.inverse_mass[1]));
        (self.normal, self.grounded, self.total_impulse) = (normal, carried[5], zero);
        self.point_count = carried[4];

        let (mut arms, mut exists, mut lowest) = ([normal; 4], [zero; 4], splat(simd, f32::MAX));
        let mut load = carried[0].abs() + carried[1].abs() + carried[2].abs() + carried[3].abs();
        for (i, point) in self.points.iter_mut().enumerate() {
            let columns = to_lanes(
                simd,
                #[inline(always)]
                |lane| {
                    let p = &contact(lane).points[i];
                    [p.arm.x, p.arm.y, p.arm.z, p.separation, p.force, 0.0, 0.0, 0.0]
                },
            );
            let present = self.point_count.simd_gt(i as f32);
            (arms[i], exists[i]) = (Vector::of(&columns), present.select(one, zero));
            point.lever = Lever::at(arms[i], offset, normal, &inertia);
            point.mass = inverse(simd, self.linear_response + point.lever.coupling(&point.lever))
                * exists[i];
            (point.separation, point.first_separation, point.impulse) =
                (columns[3], columns[3], columns[4] * h);
            load += columns[4];
            lowest = present.select(min::<S>(lowest, columns[3]), lowest);
        }

        self.twists =
            self.points.len() > 1 || !is_plain || carried[3].abs().simd_gt(0.0).any_true();
        self.is_idle = is_plain && !load.simd_gt(0.0).any_true();
        let centre = self.find_centre(simd, &arms, &exists, lowest);
        self.prepare_friction(simd, centre, offset, &inertia);
        let (friction, drag) = (&mut self.friction, Vector::<S>::of(&carried) * splat(simd, h));
        friction.impulse = [drag.dot(friction.tangents[0]), drag.dot(friction.tangents[1])];
        (friction.coefficient, friction.twist_impulse) = (shape[6], carried[3] * h);
        if self.extras.is_some() {
            self.spare = self.extras.take();
        }
        if !is_plain {
            let columns = to_lanes(
                simd,
                #[inline(always)]
                |lane| {
                    let &Contact { rolling, roll: r, belt: b, .. } =
                        contact_at(self.members.items[lane] as usize);
                    [r.x, r.y, r.z, rolling, b.x, b.y, b.z, 0.0]
                },
            );
            let roll = Vector::<S>::of(&columns) * splat(simd, h);
            let rolling = Rolling::new(simd, columns[3], roll, friction.tangents, &inertia);
            let extras = Extras { rolling, belt: Vector::of(&columns[4..]) };
            self.extras = self.spare.take();
            match &mut self.extras {
                Some(old) => **old = extras,
                None => self.extras = Some(Box::new(extras)),
            }
        }
        if !self.is_idle {
            self.bear(simd, tables);
        }
    }

    #[inline(always)]
    fn bear(&self, simd: S, tables: Tables) {
        let (mut borne, mut pressure) =
            (self.members.twists(simd, tables, Table::Borne), splat(simd, 0.0));
        for point in &self.points {
            point.lever.apply(&mut borne, point.impulse);
            pressure += point.impulse;
        }
        self.apply_linear(&mut borne, self.normal * pressure);
        self.apply_drag(&mut borne, self.friction.impulse);
        if self.twists {
            self.apply_twist(&mut borne, self.friction.twist_impulse);
        }
        if let Some(extras) = &self.extras {
            extras.rolling.apply(&mut borne, extras.rolling.impulse);
        }
        self.members.set_twists(simd, tables, Table::Borne, borne);
    }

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

    /// Writes forces and separations back for the next step.
    ///
    /// # Safety
    /// Nothing else may be using this bundle's `contacts`.
    #[inline(always)]
    #[allow(unsafe_code, reason = "bundles write their own contacts side by side")]
    pub unsafe fn finish(
        &mut self,
        simd: S,
        tables: Tables,
        contacts: &Disjoint<ContactRef>,
        timing: &Timing,
    ) {
        let [a, b] = self.members.gather(simd, tables, Table::Shift);
        let drift = (Vector::<S>::of(&a) - Vector::of(&b)).length() + a[3] + b[3];
        let (drift, carried) = self.carry(simd, [Twist::of(&a), Twist::of(&b)], drift);
        let f = &self.friction;
        let rate = splat(simd, timing.inverse_h);
        let drag = (f.tangents[0] * f.impulse[0] + f.tangents[1] * f.impulse[1]) * rate;
        let (twist, total) = (f.twist_impulse * rate, self.total_impulse);
        let whole = [drag.x, drag.y, drag.z, twist, total, drift, drift, drift];
        let mut each = [rate; 8];
        for (i, point) in self.points.iter().enumerate() {
            (each[i], each[i + 4]) = (point.separation, point.impulse * rate);
        }
        let items = self.members.present();
        let contact = |lane: usize| {
            // SAFETY: the caller says that nothing else uses them, and each borrow ends before the next.
            items.get(lane).map(|&it| unsafe { &mut **contacts.get_mut(it as usize) })
        };
        to_rows(simd, tidied(simd, whole), |lane, [x, y, z, twist, total, drift, ..]| {
            let Some(contact) = contact(lane) else { return };
            (contact.drag, contact.twist) = (Vec3::new(x, y, z), twist);
            (contact.total_impulse, contact.slack) = (total, contact.slack - drift);
        });
        to_rows(simd, tidied(simd, each), |lane, each| {
            let Some(contact) = contact(lane) else { return };
            let near = if contact.touching { PARTED } else { TOUCHING };
            contact.touching = contact.total_impulse > 0.0;
            for (i, point) in contact.points.iter_mut().enumerate().take(contact.count.into()) {
                (point.separation, point.force) = (each[i], each[i + 4]);
                contact.touching |= point.separation < near;
            }
        });
        if let Some(extras) = &self.extras {
            let [p, q] = extras.rolling.impulse;
            let Vector { x, y, z } = (f.tangents[0] * p + f.tangents[1] * q) * rate;
            to_rows(simd, tidied(simd, [x, y, z, z, z, z, z, z]), |lane, roll| {
                contact(lane).into_iter().for_each(|it| it.roll = Vec3::from_slice(&roll));
            });
        }
        for lane in (0..items.len()).filter(|lane| carried >> lane & 1 != 0) {
            let turn = Vec3::new(b[4][lane], b[5][lane], b[6][lane]);
            contact(lane).into_iter().for_each(|it| carrying::turn(it, turn));
        }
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
