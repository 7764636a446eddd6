//! Joints of any kind, a bundle at a time. Those in one bundle use the same axes in the same way.
//!
//! It solves what [`joints`](super::joints) does, with the same efforts. But each line there is along or
//! about one direction, at the anchors. So here the lines' couplings form a small matrix, and an LDLᵀ
//! factoring of that takes the place of Gram–Schmidt, with the bodies touched once in each pass.

use super::bodies::Tables;
use super::colouring::Members;
use super::ends::Ends;
use super::joint_rows::{JointRows, lines};
use super::joints::{Anchors, TWIST};
use super::lanes::{Float, MAX_LANES, Rotation, Twist, Vector};
use super::lanes::{atan2, inverse, max, min, splat, tidied};
use super::pins::Pin;
use super::rows::{to_lanes, to_rows};
use super::{Softness, Timing};
use crate::body::Body;
use crate::joint::{AXES, Joint, JointState, Pattern};
use fearless_simd::prelude::*;
use std::f32::consts::TAU;
use tickwind_math::Vec3;

/// The share of each line's own response that is added to it, since locked bodies can make the matrix
/// singular.
pub(super) const FLOOR: f32 = 2e-6;
/// A joint with more [leverage](Anchors::leverage) than this would lose too many digits in lanes.
const MAX_LEVERAGE: f32 = 2000.0;
const CONE: usize = 6;
const DISTANCE: usize = 7;

/// A joint, going into the solver and coming out.
pub(super) struct LaneJoint {
    pub pattern: Pattern,
    pub rows: JointRows,
    pub anchors: Anchors,
    pub is_short: bool,
    pub state: JointState,
}

impl LaneJoint {
    #[inline]
    pub fn suits(Joint { pattern, .. }: &Joint, anchors: &Anchors, bodies: [&Body; 2]) -> bool {
        let has_distance = (pattern.locked | pattern.loose) >> DISTANCE != 0;
        !(pattern.is_pinned() && has_distance) && anchors.leverage(bodies) < MAX_LEVERAGE
    }
}

/// An axis that does something, other than a [`Pin`]'s. What each pass reads comes first.
#[derive(Clone, Copy)]
#[repr(C)]
struct Line<S: Simd> {
    axis: usize,
    /// Whether any lane has limits, a spring and a motor.
    uses: [bool; 3],
    /// What it acts along or about.
    direction: Vector<S>,
    /// The impulses of its limit or lock, its spring and its motor.
    efforts: [Float<S>; 3],
    /// For a locked axis, its error.
    value: Float<S>,
    /// With the locked lines before it taken out, and one over that.
    mass: Float<S>,
    response: Float<S>,
    /// How much was taken out for each of the pin's lines.
    pin_couplings: Vector<S>,
    /// As in [`JointRows::settings`].
    settings: [Float<S>; 8],
    /// How much was taken out for each other locked line. For each loose line before it, what a unit impulse on
    /// either adds to the other's speed.
    couplings: [Float<S>; AXES - 1],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct JointBundle<S: Simd> {
    pub members: Members<S>,
    softness: Softness,
    is_pinned: bool,
    /// How many lines are locked, which come first, and how many there are.
    locked: usize,
    count: usize,
    local_frames: [Rotation<S>; 2],
    twist: Float<S>,
    ends: Ends<S>,
    pin: Pin<S>,
    lines: [Line<S>; AXES],
}

fn is_linear(axis: usize) -> bool {
    axis < TWIST || axis == DISTANCE
}

impl<S: Simd> JointBundle<S> {
    pub fn empty(simd: S) -> Self {
        let (o, v) = (splat(simd, 0.0), Vector::zero(simd));
        let (couplings, efforts, settings, uses) = ([o; AXES - 1], [o; 3], [o; 8], [false; 3]);
        let line = Line {
            axis: 0,
            direction: v,
            value: o,
            mass: o,
            response: o,
            pin_couplings: v,
            couplings,
            efforts,
            settings,
            uses,
        };
        Self {
            members: Members::empty(simd),
            softness: Softness::RIGID,
            is_pinned: false,
            locked: 0,
            count: 0,
            local_frames: [Rotation { v, w: o }; 2],
            twist: o,
            ends: Ends::empty(simd),
            pin: Pin::empty(simd),
            lines: [line; AXES],
        }
    }

    #[inline(always)]
    pub fn prepare<'j>(
        &mut self,
        simd: S,
        tables: Tables,
        joint_at: impl Fn(usize) -> &'j LaneJoint,
        timing: &Timing,
    ) {
        let mut joints = [joint_at(self.members.items[0] as usize); MAX_LANES];
        for (joint, &item) in joints.iter_mut().zip(self.members.items.as_slice()) {
            *joint = joint_at(item as usize);
        }
        let joint = |lane: usize| joints[lane];
        let (first, pattern, h) = (joint(0), joint(0).pattern, timing.h);
        let arms = to_lanes(
            simd,
            #[inline(always)]
            |lane| joint(lane).anchors.arms_in_a_row(),
        );
        self.ends.local_arms = [Vector::of(&arms), Vector::of(&arms[3..])];
        let frames = to_lanes(
            simd,
            #[inline(always)]
            |lane| joint(lane).rows.frames(),
        );
        (self.local_frames[0], self.local_frames[1]) =
            (Rotation::of(&frames), Rotation::of(&frames[4..]));
        let rest = to_lanes(
            simd,
            #[inline(always)]
            |lane| {
                let LaneJoint { anchors: Anchors { offset: o, .. }, state, .. } = joint(lane);
                let [[x, ..], [y, ..], [z, ..], ..] = state.efforts;
                [o.x, o.y, o.z, state.twist, x, y, z, 0.0]
            },
        );
        (self.ends.offset, self.twist) = (Vector::of(&rest), rest[3]);
        let held = to_lanes(
            simd,
            #[inline(always)]
            |lane| joint(lane).rows.held(),
        );
        (self.pin.held, self.pin.efforts) =
            (Vector::of(&held), Vector::of(&rest[4..]) * splat(simd, h));
        self.softness = if first.is_short { timing.short_joint } else { timing.joint };
        let in_pin = if pattern.is_pinned() { TWIST } else { 0 };
        (self.is_pinned, self.count) = (pattern.is_pinned(), 0);
        self.locked = pattern.locked.count_ones() as usize - in_pin;

        for (line, index) in self.lines.iter_mut().zip(lines(pattern)) {
            let efforts = to_lanes(
                simd,
                #[inline(always)]
                |lane| {
                    let [held, sprung, driven] = joint(lane).state.efforts[index];
                    [held, sprung, driven, 0.0, 0.0, 0.0, 0.0, 0.0]
                },
            );
            line.settings = to_lanes(
                simd,
                #[inline(always)]
                |lane| joint(lane).rows.settings(self.count),
            );
            let [_, _, is_limited, _, stiffness, damping, _, force] = line.settings;
            let is_loose = f32::from(self.count >= self.locked);
            let strengths = [is_limited, (stiffness + damping) * is_loose, force * is_loose];
            for i in 0..3 {
                let is_used = strengths[i].simd_gt(0.0);
                line.efforts[i] = is_used.select(efforts[i] * h, splat(simd, 0.0));
                line.uses[i] = is_used.any_true();
            }
            (line.axis, self.count) = (index, self.count + 1);
        }
        self.measure(simd, tables);
    }

    /// Finds each line's value and direction, and factors their couplings.
    #[inline(always)]
    fn measure(&mut self, simd: S, tables: Tables) {
        let ([a, b], apart) = self.ends.measure(simd, &self.members, tables);
        let frames = [a.after(self.local_frames[0]), b.after(self.local_frames[1])];
        self.aim_lines(simd, frames, apart);
        self.factor(simd);
    }

    /// As `Geometry::axis` does for one joint.
    #[inline(always)]
    fn aim_lines(&mut self, simd: S, frames: [Rotation<S>; 2], apart: Vector<S>) {
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let (basis, turn) = (frames[0].axes(simd), frames[0].inverse().after(frames[1]));
        let x = turn.axes(simd)[0];
        let ahead = max::<S>(x.x + 1.0, splat(simd, 1e-3));
        if self.is_pinned {
            let held = self.pin.held.in_basis(&basis);
            (self.pin.error, self.ends.arms[0]) = (apart - held, self.ends.arms[0] + held);
        } else {
            self.ends.arms[0] += apart;
        }
        for (place, line) in self.lines[..self.count].iter_mut().enumerate() {
            let (value, local) = match line.axis {
                axis @ 0..TWIST => (basis[axis].dot(apart), Err(basis[axis])),
                TWIST => {
                    let [low, high, is_limited, target, ..] = line.settings;
                    let near = is_limited
                        .simd_gt(0.0)
                        .select(min::<S>(max::<S>(self.twist, low), high), target);
                    // The inverse of the first frame came out negated, which is the same rotation.
                    let angle = atan2(simd, -turn.v.x, -turn.w) * 2.0;
                    self.twist = angle + ((near - angle) * (1.0 / TAU) + 0.5).floor() * TAU;
                    (self.twist, Ok(Vector { x: x.x + 1.0, ..x } * (one / ahead)))
                }
                axis @ 4..CONE => {
                    let (across, slope) = match axis {
                        4 => (-x.z, Vector { x: x.z, y: zero, z: -ahead }),
                        _ => (x.y, Vector { x: -x.y, y: ahead, z: zero }),
                    };
                    let rate = splat(simd, 2.0) / (ahead * ahead + across * across);
                    (atan2(simd, across, ahead) * 2.0, Ok(x.cross(slope) * rate))
                }
                CONE => {
                    let hinge = Vector { x: zero, y: -x.z, z: x.y };
                    let fallback = Vector { x: zero, y: one, z: zero };
                    (atan2(simd, hinge.length(), x.x), Ok(hinge.normalized_or(simd, fallback)))
                }
                _ => (apart.length(), Err(apart.normalized_or(simd, basis[0]))),
            };
            line.direction = match local {
                Ok(local) => local.in_basis(&basis),
                Err(world) => world,
            };
            line.value = if place < self.locked { value - line.settings[0] } else { value };
        }
    }

    #[inline(always)]
    fn factor(&mut self, simd: S) {
        let (both, inertia) =
            (self.ends.inverse_mass[0] + self.ends.inverse_mass[1], &self.ends.inverse_inertia);
        let (zero, either) = (Vector::zero(simd), inertia[0].plus(&inertia[1]));
        let turns = match self.is_pinned {
            true => self.pin.factor(simd, both, &self.ends.arms, inertia),
            false => [zero; 3],
        };
        for i in 0..self.count {
            let (earlier, [line, ..]) = self.lines.split_at_mut(i) else { break };
            // What a unit impulse does to the anchors' relative spin and velocity.
            let d = line.direction;
            let (mut spin, mut slip) = (either.times(d), zero);
            if !self.is_pinned {
                let (push, torques) = match is_linear(line.axis) {
                    true => {
                        (d.times(both), [self.ends.arms[0].cross(d), self.ends.arms[1].cross(d)])
                    }
                    false => (zero, [d; 2]),
                };
                let spins = [inertia[0].times(torques[0]), inertia[1].times(torques[1])];
                spin = spins[0] + spins[1];
                slip = push + spins[0].cross(self.ends.arms[0]) + spins[1].cross(self.ends.arms[1]);
            }
            let mut left = d.dot(if is_linear(line.axis) { slip } else { spin }) * (1.0 + FLOOR);
            if self.is_pinned {
                let raw = Vector { x: turns[0].dot(d), y: turns[1].dot(d), z: turns[2].dot(d) };
                line.pin_couplings = raw.times(self.pin.mass);
                spin -= line.pin_couplings.in_basis(&turns);
                left -= raw.dot(line.pin_couplings);
                if i < self.locked {
                    line.value -= line.pin_couplings.dot(self.pin.error);
                }
            }
            let mut raw = [left; AXES - 1];
            for (j, other) in earlier.iter().enumerate() {
                let mut coupling =
                    other.direction.dot(if is_linear(other.axis) { slip } else { spin });
                for (&raw, &theirs) in raw[..j.min(self.locked)].iter().zip(&other.couplings) {
                    coupling -= raw * theirs;
                }
                (raw[j], line.couplings[j]) = (coupling, coupling);
                if j < self.locked {
                    line.couplings[j] = coupling * other.mass;
                    left -= coupling * line.couplings[j];
                    if i < self.locked {
                        line.value -= line.couplings[j] * other.value;
                    }
                }
            }
            line.mass = inverse(simd, left);
            line.response = left.simd_gt(1e-30).select(left, splat(simd, 0.0));
        }
    }

    #[inline(always)]
    pub fn warm_start(&self, simd: S, tables: Tables) {
        let impulses = self.resultant(simd, self.pin.efforts, &mut self.totals(simd));
        self.apply(simd, tables, self.members.velocities(simd, tables), impulses);
    }

    /// With `pushing`, errors are corrected; without, that speed is taken back.
    #[inline(always)]
    pub fn solve(&mut self, simd: S, tables: Tables, timing: &Timing, pushing: bool) {
        if !pushing {
            self.measure(simd, tables);
        }
        let soft = if pushing { self.softness } else { Softness::RIGID };
        let velocity @ [a, b] = self.members.velocities(simd, tables);
        let slip = self.ends.slip(&velocity);
        let (spin, mut speeds) = (b.angular - a.angular, [splat(simd, 0.0); AXES]);
        let (pin_speeds, on_pin) =
            if self.is_pinned { self.pin.solve(simd, slip, soft) } else { (slip, slip) };
        for (i, line) in self.lines[..self.count].iter().enumerate() {
            let mut speed = line.direction.dot(if is_linear(line.axis) { slip } else { spin });
            if self.is_pinned {
                speed -= line.pin_couplings.dot(pin_speeds);
            }
            for (&earlier, &coupling) in speeds[..i.min(self.locked)].iter().zip(&line.couplings) {
                speed -= coupling * earlier;
            }
            speeds[i] = speed;
        }
        // Each line's speed gives way to the change in its impulse.
        for (i, line) in self.lines[..self.count].iter_mut().enumerate().rev() {
            if i < self.locked {
                let held = line.holding(speeds[i], line.value, soft);
                speeds[i] = held - std::mem::replace(&mut line.efforts[0], held);
            } else {
                let change = line.solve_loose(simd, speeds[i], timing, soft, pushing);
                for (speed, &coupling) in
                    speeds[self.locked..i].iter_mut().zip(&line.couplings[self.locked..])
                {
                    *speed += coupling * change;
                }
                speeds[i] = change;
            }
        }
        let impulses = self.resultant(simd, on_pin, &mut speeds);
        self.apply(simd, tables, velocity, impulses);
    }

    /// # Safety
    /// Nothing else may be using this bundle's `joints`.
    #[inline(always)]
    #[allow(unsafe_code, reason = "bundles write their own joints side by side")]
    pub unsafe fn finish(
        &self,
        simd: S,
        joints: &super::disjoint::Disjoint<LaneJoint>,
        timing: &Timing,
    ) {
        let (rate, items) = (splat(simd, timing.inverse_h), self.members.present());
        let state = |lane: usize| {
            // SAFETY: the caller says that nothing else uses them, and each borrow ends before the next.
            items.get(lane).map(|&it| unsafe { &mut joints.get_mut(it as usize).state })
        };
        let [t, f] = self.resultant(simd, self.pin.efforts, &mut self.totals(simd));
        let (t, f) = (t * rate, f * rate);
        to_rows(
            simd,
            tidied(simd, [f.x, f.y, f.z, t.x, t.y, t.z, self.twist, rate]),
            |lane, row| {
                let (force, torque) = (Vec3::from_slice(&row), Vec3::from_slice(&row[3..]));
                let fresh = JointState { force, torque, twist: row[6], ..JointState::default() };
                state(lane).into_iter().for_each(|state| *state = fresh);
            },
        );
        if self.is_pinned {
            let Vector { x, y, z } = self.pin.efforts * rate;
            to_rows(simd, tidied(simd, [x, y, z, z, z, z, z, z]), |lane, row| {
                let Some(state) = state(lane) else { return };
                (0..3).for_each(|axis| state.efforts[axis][0] = row[axis]);
            });
        }
        for line in &self.lines[..self.count] {
            let [a, b, c] =
                [line.efforts[0] * rate, line.efforts[1] * rate, line.efforts[2] * rate];
            to_rows(simd, tidied(simd, [a, b, c, c, c, c, c, c]), |lane, [a, b, c, ..]| {
                state(lane).into_iter().for_each(|it| it.efforts[line.axis] = [a, b, c]);
            });
        }
    }

    #[inline(always)]
    fn totals(&self, simd: S) -> [Float<S>; AXES] {
        let mut totals = [splat(simd, 0.0); AXES];
        for (total, line) in totals.iter_mut().zip(&self.lines[..self.count]) {
            *total = line.efforts[0] + line.efforts[1] + line.efforts[2];
        }
        totals
    }

    /// The angular and the linear impulse at the second anchor, from one on each line.
    #[inline(always)]
    fn resultant(
        &self,
        simd: S,
        mut on_pin: Vector<S>,
        impulses: &mut [Float<S>; AXES],
    ) -> [Vector<S>; 2] {
        let (mut angular, mut linear) = (Vector::zero(simd), Vector::zero(simd));
        for (i, line) in self.lines[..self.count].iter().enumerate().rev() {
            let impulse = impulses[i];
            for (earlier, &coupling) in
                impulses[..i.min(self.locked)].iter_mut().zip(&line.couplings)
            {
                *earlier -= coupling * impulse;
            }
            if is_linear(line.axis) {
                linear += line.direction * impulse;
            } else {
                angular += line.direction * impulse;
                on_pin -= line.pin_couplings * impulse;
            }
        }
        [angular, if self.is_pinned { self.pin.resultant(on_pin) } else { linear }]
    }

    #[inline(always)]
    fn apply(
        &self,
        simd: S,
        tables: Tables,
        velocity: [Twist<S>; 2],
        [angular, linear]: [Vector<S>; 2],
    ) {
        self.members.set_velocities(
            simd,
            tables,
            self.ends.pushed(velocity, linear, Some(angular)),
        );
    }
}

impl<S: Simd> Line<S> {
    /// The impulse of its lock or limit that undoes `error`.
    #[inline(always)]
    fn holding(&self, speed: Float<S>, error: Float<S>, soft: Softness) -> Float<S> {
        (self.efforts[0] - self.mass * (speed + error * soft.rate)) * soft.keep
    }

    /// Updates the impulses of its spring, motor and limits, and returns their change. A lane that
    /// lacks one of those has settings with which that does nothing.
    #[inline(always)]
    fn solve_loose(
        &mut self,
        simd: S,
        speed: Float<S>,
        timing: &Timing,
        soft: Softness,
        pushing: bool,
    ) -> Float<S> {
        let [low, high, is_limited, target, stiffness, damping, wanted, most] = self.settings;
        let ([held, sprung, driven], mass, h) = (self.efforts, self.mass, timing.h);
        let (zero, response) = (splat(simd, 0.0), self.response);
        let mut change = zero;
        if self.uses[1] {
            let viscosity = if pushing { damping + stiffness * h } else { damping } * h;
            let stretch = stiffness * h * (self.value - target);
            change -= (sprung + stretch + viscosity * speed) / (viscosity * response + 1.0);
            self.efforts[1] = sprung + change;
        }
        if self.uses[2] {
            let wanted = driven + mass * (wanted - speed) - change;
            self.efforts[2] = min::<S>(max::<S>(wanted, -most * h), most * h);
            change += self.efforts[2] - driven;
        }
        if self.uses[0] {
            let (speed, above, below) =
                (speed + change * response, self.value - low, self.value - high);
            let lower = held - mass * (speed + above * timing.inverse_h);
            let upper = held - mass * (speed + below * timing.inverse_h);
            let lower = above.simd_gt(0.0).select(lower, self.holding(speed, above, soft));
            let upper = below.simd_lt(0.0).select(upper, self.holding(speed, below, soft));
            self.efforts[0] =
                is_limited.simd_gt(0.0).select(max::<S>(lower, zero) + min::<S>(upper, zero), zero);
            change += self.efforts[0] - held;
        }
        change
    }
}
