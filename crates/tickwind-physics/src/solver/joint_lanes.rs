//! Joints of any kind, a bundle at a time. Those in one bundle use the same axes in the same way.
//!
//! It solves what [`joints`](super::joints) does, with the same efforts. But each line there is along or
//! about one direction, at the anchors. So here the lines' couplings form a small matrix, and an LDLᵀ
//! factoring of that takes the place of Gram–Schmidt, with the bodies touched once in each pass.

use super::Timing;
use super::bodies::{Table, Tables};
use super::colouring::Members;
use super::joints::{Anchors, TWIST};
use super::lanes::{Float, MAX_LANES, Rotation, Symmetric, Twist, Vector};
use super::lanes::{atan2, inverse, max, min, splat, tidied, to_lanes, to_rows};
use crate::joint::{AXES, Axis, JointDef, JointState, Pattern};
use fearless_simd::prelude::*;
use std::f32::consts::TAU;
use std::sync::Arc;
use tickwind_math::Vec3;

/// The share of each line's own response that is added to it, since locked bodies can make the matrix
/// singular.
const FLOOR: f32 = 2e-6;
const CONE: usize = 6;
const DISTANCE: usize = 7;

/// A joint, going into the solver and coming out.
pub(super) struct LaneJoint {
    pub def: Arc<JointDef>,
    pub pattern: Pattern,
    pub anchors: Anchors,
    pub state: JointState,
}

/// An axis that does something.
#[derive(Clone, Copy)]
struct Line<S: Simd> {
    axis: usize,
    /// What it acts along or about.
    direction: Vector<S>,
    /// For a locked axis, its error.
    value: Float<S>,
    /// With the locked lines before it taken out.
    mass: Float<S>,
    /// For each of those, how much was taken out. For each loose line before it, what a unit impulse on
    /// either adds to the other's speed.
    couplings: [Float<S>; AXES - 1],
    /// The impulses of its limit or lock, its spring and its motor.
    efforts: [Float<S>; 3],
    /// Its limits; its spring's target, stiffness and damping; its motor's speed and force; and 1 if it has limits.
    settings: [Float<S>; 8],
    /// Whether any lane has limits, a spring and a motor.
    uses: [bool; 3],
}

#[derive(Clone, Copy)]
pub(super) struct JointBundle<S: Simd> {
    members: Members,
    pattern: Pattern,
    /// How many lines are locked, which come first, and how many there are.
    locked: usize,
    count: usize,
    local_arms: [Vector<S>; 2],
    local_frames: [Rotation<S>; 2],
    offset: Vector<S>,
    twist: Float<S>,
    /// The rest follows from the bodies' poses, and is measured again after each substep.
    arms: [Vector<S>; 2],
    inverse_mass: [Vector<S>; 2],
    inverse_inertia: [Symmetric<S>; 2],
    lines: [Line<S>; AXES],
}

fn is_linear(axis: usize) -> bool {
    axis < TWIST || axis == DISTANCE
}

fn settings_of(axis: &Axis) -> [f32; 8] {
    let [low, high] = axis.limits.unwrap_or([-1e30, 1e30]);
    let spring = axis.spring.map_or([0.0; 3], |it| [it.target, it.stiffness, it.damping]);
    let motor = axis.motor.map_or([0.0; 2], |it| [it.speed, it.max_force]);
    [low, high, spring[0], spring[1], spring[2], motor[0], motor[1], axis.limits.is_some().into()]
}

impl<S: Simd> JointBundle<S> {
    pub fn empty(simd: S) -> Self {
        let (o, v) = (splat(simd, 0.0), Vector::zero(simd));
        let (couplings, efforts, settings, uses) = ([o; AXES - 1], [o; 3], [o; 8], [false; 3]);
        let line =
            Line { axis: 0, direction: v, value: o, mass: o, couplings, efforts, settings, uses };
        Self {
            members: Members::default(),
            pattern: Pattern::default(),
            locked: 0,
            count: 0,
            local_arms: [v; 2],
            local_frames: [Rotation { v, w: o }; 2],
            offset: v,
            twist: o,
            arms: [v; 2],
            inverse_mass: [v; 2],
            inverse_inertia: [Symmetric([o; 6]); 2],
            lines: [line; AXES],
        }
    }

    #[inline(always)]
    pub fn prepare<'j>(
        &mut self,
        simd: S,
        members: Members,
        tables: Tables,
        joint_at: impl Fn(usize) -> &'j LaneJoint,
        h: f32,
    ) {
        let items = &members.items[..Float::<S>::LEN];
        let mut rows = [[[0.0; 8]; MAX_LANES]; 3];
        for (lane, joint) in items.iter().map(|&item| joint_at(item as usize)).enumerate() {
            let (Anchors { arms: [a, b], offset: o }, [p, q]) =
                (joint.anchors, joint.def.poses().map(|it| it.rotation));
            rows[0][lane] = [a.x, a.y, a.z, b.x, b.y, b.z, 0.0, 0.0];
            rows[1][lane] = [p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w];
            rows[2][lane] = [o.x, o.y, o.z, joint.state.twist, 0.0, 0.0, 0.0, 0.0];
        }
        let (arms, frames, rest) =
            (to_lanes(simd, &rows[0]), to_lanes(simd, &rows[1]), to_lanes(simd, &rows[2]));
        self.local_arms = [Vector::of(&arms), Vector::of(&arms[3..])];
        self.local_frames = [Rotation::of(&frames), Rotation::of(&frames[4..])];
        (self.members, self.offset, self.twist) = (members, Vector::of(&rest), rest[3]);
        self.pattern = joint_at(items[0] as usize).pattern;
        (self.locked, self.count) = (self.pattern.locked.count_ones() as usize, 0);

        for (line, index) in self.lines.iter_mut().zip(self.pattern.axes()) {
            let is_loose = self.count >= self.locked;
            (line.axis, line.uses, self.count) = (index, [false; 3], self.count + 1);
            for (lane, joint) in items.iter().map(|&item| joint_at(item as usize)).enumerate() {
                let (axis, efforts) = (joint.def.axes()[index], joint.state.efforts[index]);
                let uses = [
                    axis.limits.is_some(),
                    is_loose && axis.spring.is_some(),
                    is_loose && axis.motor.is_some(),
                ];
                rows[0][lane] = settings_of(axis);
                for i in 0..3 {
                    rows[1][lane][i] = if uses[i] { efforts[i] * h } else { 0.0 };
                    line.uses[i] |= uses[i];
                }
            }
            let efforts = to_lanes(simd, &rows[1]);
            (line.settings, line.efforts) =
                (to_lanes(simd, &rows[0]), [efforts[0], efforts[1], efforts[2]]);
        }
        self.measure(simd, tables);
    }

    /// Finds each line's value and direction, and factors their couplings.
    #[inline(always)]
    fn measure(&mut self, simd: S, tables: Tables) {
        let poses = self.members.gather(simd, tables, Table::Rotation);
        let inertias = self.members.gather(simd, tables, Table::InverseInertia);
        let [a, b] = self.members.gather(simd, tables, Table::Shift);
        let mut frames = self.local_frames;
        for side in 0..2 {
            let rotation = Rotation::<S>::of(&poses[side]);
            (self.arms[side], frames[side]) =
                (rotation.apply(self.local_arms[side]), rotation.after(frames[side]));
            self.inverse_mass[side] = Vector::of(&poses[side][4..]);
            self.inverse_inertia[side] = Symmetric::of(&inertias[side]);
        }
        let apart = self.offset + (Vector::of(&b) - Vector::of(&a)) + (self.arms[1] - self.arms[0]);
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
        let is_pinned = self.pattern.is_pinned();
        let mut pin = [zero; 3];
        if is_pinned {
            let held = Vector {
                x: self.lines[0].settings[0],
                y: self.lines[1].settings[0],
                z: self.lines[2].settings[0],
            }
            .in_basis(&basis);
            let error = apart - held;
            (pin, self.arms[0]) = ([error.x, error.y, error.z], self.arms[0] + held);
        } else {
            self.arms[0] += apart;
        }
        for (place, line) in self.lines[..self.count].iter_mut().enumerate() {
            let (value, local) = match line.axis {
                axis @ 0..TWIST if is_pinned => {
                    let mut along = [zero; 3];
                    along[axis] = one;
                    (line.value, line.direction) = (pin[axis], Vector::of(&along));
                    continue;
                }
                axis @ 0..TWIST => (basis[axis].dot(apart), Err(basis[axis])),
                TWIST => {
                    let [low, high, target, .., is_limited] = line.settings;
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
        let (both, inertia) = (self.inverse_mass[0] + self.inverse_mass[1], &self.inverse_inertia);
        for i in 0..self.count {
            let (earlier, [line, ..]) = self.lines.split_at_mut(i) else { break };
            // What a unit impulse does to the anchors' relative velocity and spin.
            let d = line.direction;
            let (push, torques) = match is_linear(line.axis) {
                true => (d.times(both), [self.arms[0].cross(d), self.arms[1].cross(d)]),
                false => (Vector::zero(simd), [d; 2]),
            };
            let spins = [inertia[0].times(torques[0]), inertia[1].times(torques[1])];
            let slip = push + spins[0].cross(self.arms[0]) + spins[1].cross(self.arms[1]);
            let effect = [spins[0] + spins[1], slip];

            let mut left = d.dot(effect[usize::from(is_linear(line.axis))]) * (1.0 + FLOOR);
            let mut raw = line.couplings;
            for (j, other) in earlier.iter().enumerate() {
                raw[j] = other.direction.dot(effect[usize::from(is_linear(other.axis))]);
                for k in 0..j.min(self.locked) {
                    let shared = raw[k] * other.couplings[k];
                    raw[j] -= shared;
                }
                line.couplings[j] = raw[j];
                if j < self.locked {
                    line.couplings[j] = raw[j] * other.mass;
                    left -= raw[j] * line.couplings[j];
                    if i < self.locked {
                        line.value -= line.couplings[j] * other.value;
                    }
                }
            }
            line.mass = inverse(simd, left);
        }
    }

    #[inline(always)]
    pub fn warm_start(&self, simd: S, tables: Tables) {
        self.apply(simd, tables, self.members.velocities(simd, tables), self.totals(simd));
    }

    /// With `pushing`, errors are corrected; without, that speed is taken back.
    #[inline(always)]
    pub fn solve(&mut self, simd: S, tables: Tables, timing: &Timing, pushing: bool) {
        if !pushing {
            self.measure(simd, tables);
        }
        let velocity @ [a, b] = self.members.velocities(simd, tables);
        let slip =
            (b.linear + b.angular.cross(self.arms[1])) - (a.linear + a.angular.cross(self.arms[0]));
        let (relative, mut speeds) = ([b.angular - a.angular, slip], [splat(simd, 0.0); AXES]);
        for (i, line) in self.lines[..self.count].iter().enumerate() {
            let mut speed = line.direction.dot(relative[usize::from(is_linear(line.axis))]);
            for (&earlier, &coupling) in speeds[..i.min(self.locked)].iter().zip(&line.couplings) {
                speed -= coupling * earlier;
            }
            speeds[i] = speed;
        }
        let mut changes = speeds;
        for (i, line) in self.lines[..self.count].iter_mut().enumerate().rev() {
            if i < self.locked {
                let held = line.holding(speeds[i], line.value, timing, pushing);
                changes[i] = held - std::mem::replace(&mut line.efforts[0], held);
            } else {
                changes[i] = line.solve_loose(simd, speeds[i], timing, pushing);
                for (speed, &coupling) in
                    speeds[..i].iter_mut().zip(&line.couplings).skip(self.locked)
                {
                    *speed += coupling * changes[i];
                }
            }
        }
        self.apply(simd, tables, velocity, changes);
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
        let (rate, items) =
            (splat(simd, timing.inverse_h), &self.members.items[..self.members.len]);
        // SAFETY: the caller says that nothing else uses them, and each borrow ends before the next.
        let state = |item: u32| unsafe { &mut joints.get_mut(item as usize).state };
        let [t, f] = self.resultant(simd, self.totals(simd));
        let (t, f) = (t * rate, f * rate);
        let rows = to_rows::<S>(tidied(simd, [f.x, f.y, f.z, t.x, t.y, t.z, self.twist, rate]));
        for (&item, row) in items.iter().zip(&rows) {
            let (force, torque) = (Vec3::from_slice(row), Vec3::from_slice(&row[3..]));
            *state(item) = JointState { force, torque, twist: row[6], ..JointState::default() };
        }
        for line in &self.lines[..self.count] {
            let [a, b, c] =
                [line.efforts[0] * rate, line.efforts[1] * rate, line.efforts[2] * rate];
            let rows = to_rows::<S>(tidied(simd, [a, b, c, c, c, c, c, c]));
            for (&item, &[a, b, c, ..]) in items.iter().zip(&rows) {
                state(item).efforts[line.axis] = [a, b, c];
            }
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
    fn resultant(&self, simd: S, mut impulses: [Float<S>; AXES]) -> [Vector<S>; 2] {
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
            }
        }
        [angular, linear]
    }

    #[inline(always)]
    fn apply(
        &self,
        simd: S,
        tables: Tables,
        [mut a, mut b]: [Twist<S>; 2],
        impulses: [Float<S>; AXES],
    ) {
        let [angular, linear] = self.resultant(simd, impulses);
        a.linear -= linear.times(self.inverse_mass[0]);
        a.angular -= self.inverse_inertia[0].times(self.arms[0].cross(linear) + angular);
        b.linear += linear.times(self.inverse_mass[1]);
        b.angular += self.inverse_inertia[1].times(self.arms[1].cross(linear) + angular);
        self.members.set_velocities(simd, tables, [a, b]);
    }
}

impl<S: Simd> Line<S> {
    /// The impulse of its lock or limit that undoes `error`, softly when pushing.
    #[inline(always)]
    fn holding(
        &self,
        speed: Float<S>,
        error: Float<S>,
        timing: &Timing,
        pushing: bool,
    ) -> Float<S> {
        let (held, soft) = (self.efforts[0], timing.joint);
        match pushing {
            true => held - self.mass * (speed + error * soft.rate) * soft.keep - held * soft.leak,
            false => held - self.mass * speed,
        }
    }

    /// Updates the impulses of its spring, motor and limits, and returns their change. A lane that
    /// lacks one of those has settings with which that does nothing.
    #[inline(always)]
    fn solve_loose(
        &mut self,
        simd: S,
        speed: Float<S>,
        timing: &Timing,
        pushing: bool,
    ) -> Float<S> {
        let [low, high, target, stiffness, damping, wanted, most, is_limited] = self.settings;
        let ([held, sprung, driven], mass, h) = (self.efforts, self.mass, timing.h);
        let (zero, response) = (splat(simd, 0.0), inverse(simd, mass));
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
            let lower =
                above.simd_gt(0.0).select(lower, self.holding(speed, above, timing, pushing));
            let upper =
                below.simd_lt(0.0).select(upper, self.holding(speed, below, timing, pushing));
            self.efforts[0] =
                is_limited.simd_gt(0.0).select(max::<S>(lower, zero) + min::<S>(upper, zero), zero);
            change += self.efforts[0] - held;
        }
        change
    }
}
