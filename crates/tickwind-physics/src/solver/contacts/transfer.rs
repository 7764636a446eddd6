//! From contacts into a bundle's lanes before a step, and back after it.

use super::rolling::Rolling;
use super::{ContactBundle, Extras, Lever, TOUCHING, carrying};
use crate::contact::Contact;
use crate::solver::Timing;
use crate::solver::batch::ContactRef;
use crate::solver::bodies::{Table, Tables};
use crate::solver::disjoint::Disjoint;
use crate::solver::lanes::{Symmetric, Twist, Vector, inverse, min, splat, tidied};
use crate::solver::rows::{to_lanes, to_rows};
use fearless_simd::prelude::*;
use tickwind_math::Vec3;

/// Surfaces that have touched stay so until they are this far apart, which keeps events steady.
const PARTED: f32 = 0.005;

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
            load += columns[4].abs();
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
}
