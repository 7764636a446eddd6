//! One joint at a time, for trees, bounces and the few that are too ill-conditioned for [lanes](super::joint_lanes).
//!
//! Each axis that does something becomes a [`Line`]. Lines are made orthogonal to the locked ones
//! under the bodies' masses (Gram–Schmidt). Solving them in turn is then the same as solving the
//! locked ones together, and a motor or limit feels the inertia that it really has to move.

use super::Timing;
use super::bodies::{Table, Tables};
use super::twelve::{Mobility, Twelve};
use crate::body::Body;
use crate::error::MAX_MAGNITUDE;
use crate::joint::{AXES, Axis, Joint, JointDef, JointState, Pattern};
use arrayvec::ArrayVec;
use std::f32::consts::TAU;
use std::sync::Arc;
use tickwind_math::portable::{atan2, max, min};
use tickwind_math::{Mat3, Quat, Vec3, vec3};

/// A line that has lost all but this share of its response to the locked ones repeats them.
const REDUNDANT: f32 = 1e-7;
pub(super) const TWIST: usize = 3;

/// Where a joint is fixed to its bodies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchors {
    /// From each centre of mass, in that body's frame.
    pub arms: [Vec3; 2],
    /// From the first centre of mass to the second, when the step began.
    pub offset: Vec3,
}

impl Anchors {
    #[inline]
    pub fn new(joint: &Joint, bodies: [&Body; 2]) -> Self {
        let arms = [0, 1].map(|side| joint.anchors[side] - bodies[side].traits.mass.centre);
        Self { arms, offset: (bodies[1].centre() - bodies[0].centre()).as_vec3() }
    }

    #[inline(always)]
    pub fn arms_in_a_row(&self) -> [f32; 8] {
        let [a, b] = self.arms;
        [a.x, a.y, a.z, b.x, b.y, b.z, 0.0, 0.0]
    }

    /// About how many times more readily the anchors move across the arms than along them.
    #[inline]
    pub fn leverage(&self, bodies: [&Body; 2]) -> f32 {
        let (mut turning, mut moving) = (0.0, f32::MIN_POSITIVE);
        for (arm, traits) in self.arms.iter().zip(bodies.map(|body| &body.traits)) {
            let Mat3 { x_axis, y_axis, z_axis } = traits.inverse_inertia;
            turning += arm.length_squared() * max(x_axis.x, max(y_axis.y, z_axis.z));
            moving += traits.inverse_mass.max_element();
        }
        turning / moving
    }
}

pub(super) struct Line {
    pub axis: usize,
    /// For a locked axis, its error.
    pub value: f32,
    /// The speed along the line is this, dotted with the velocities.
    pub gradient: Twelve,
    /// What a unit impulse adds to the velocities.
    pub effect: Twelve,
    pub mass: f32,
}

pub(super) struct JointWork {
    def: Arc<JointDef>,
    pattern: Pattern,
    anchors: Anchors,
    pub rows: [u32; 2],
    pub moves: [bool; 2],
    /// Whether its locked axes are left to a [tree](super::trees).
    pub is_in_tree: bool,
    /// Its efforts are impulses while the step runs.
    pub state: JointState,
    /// The locked ones first.
    lines: ArrayVec<Line, AXES>,
    locked: usize,
    second_arm: Vec3,
}

impl JointWork {
    pub fn new(joint: &Joint, anchors: Anchors, rows: [u32; 2], moves: [bool; 2]) -> Self {
        let (def, pattern, state) = (joint.def.clone(), joint.pattern, joint.state);
        let (is_in_tree, lines, locked, second_arm) = Default::default();
        Self { def, pattern, anchors, rows, moves, is_in_tree, state, lines, locked, second_arm }
    }

    pub fn locked(&self) -> &[Line] {
        &self.lines[..self.locked]
    }

    /// The lines that are locked, or held by a limit.
    pub fn taut(&self) -> impl Iterator<Item = &Line> {
        let loose = self.lines[self.locked..].iter();
        self.locked().iter().chain(loose.filter(|line| self.state.efforts[line.axis][0] != 0.0))
    }

    /// For each body, a bound on how much a substep's angular impulse changes as it turns a radian.
    pub fn leverage(&self, h: f32) -> [f32; 2] {
        let [.., impulse, moment] = self.total().0;
        let (impulse, twist) = match self.lines.is_empty() {
            true => (self.state.force * h, self.state.torque * h),
            false => (impulse, moment - self.second_arm.cross(impulse)),
        };
        self.anchors.arms.map(|arm| arm.length() * impulse.length() + twist.length())
    }

    fn total(&self) -> Twelve {
        let mut total = Twelve::default();
        for line in &self.lines {
            total.add(&line.gradient, self.state.efforts[line.axis].iter().sum());
        }
        total
    }

    pub fn prepare(&mut self, tables: Tables, h: f32) {
        for (axis, efforts) in self.def.axes().into_iter().zip(&mut self.state.efforts) {
            let free = axis.locked_at().is_none();
            let used = [
                axis.limits.is_some(),
                free && axis.spring.is_some(),
                free && axis.motor.is_some(),
            ];
            *efforts = [0, 1, 2].map(|i| if used[i] { efforts[i] * h } else { 0.0 });
        }
        self.measure(tables);
    }

    pub fn warm_start(&self, tables: Tables) {
        let mut velocity = self.velocities(tables);
        for line in &self.lines {
            velocity.add(&line.effect, self.state.efforts[line.axis].iter().sum());
        }
        self.set_velocities(tables, &velocity);
    }

    /// With `pushing`, errors are corrected; without, that speed is taken back.
    pub fn solve(&mut self, tables: Tables, timing: &Timing, pushing: bool) {
        if !pushing {
            self.measure(tables);
        }
        let (mut velocity, axes) = (self.velocities(tables), self.def.axes());
        for line in self.lines[if self.is_in_tree { self.locked } else { 0 }..].iter().rev() {
            let (efforts, speed) =
                (&mut self.state.efforts[line.axis], line.gradient.dot(&velocity));
            velocity.add(
                &line.effect,
                solve_line(line, axes[line.axis], efforts, speed, timing, pushing),
            );
        }
        self.set_velocities(tables, &velocity);
    }

    pub fn finish(&mut self, timing: &Timing) {
        let tidy = |value: f32| if value.abs() < MAX_MAGNITUDE { value + 0.0 } else { 0.0 };
        self.state.efforts = self
            .state
            .efforts
            .map(|efforts| efforts.map(|impulse| tidy(impulse * timing.inverse_h)));
        let ([.., force, moment], state) = (self.total().0, &mut self.state);
        (state.force, state.torque) =
            (force.map(tidy), (moment - self.second_arm.cross(force)).map(tidy));
        state.twist = tidy(state.twist);
    }

    pub fn measure(&mut self, tables: Tables) {
        let read = |table| self.rows.map(|row| tables.of(table)[row as usize].get().0);
        let (frames, shifts) = (read(Table::Rotation), read(Table::Shift));
        let mobility = self.rows.map(|row| Mobility::read(tables, row));
        let rotations = frames.map(|row| Quat::from_slice(&row));
        let arms = [0, 1].map(|side| rotations[side] * self.anchors.arms[side]);
        let [a, b] = [0, 1].map(|side| rotations[side] * self.def.poses()[side].rotation);
        let moved = Vec3::from_slice(&shifts[1]) - Vec3::from_slice(&shifts[0]);
        let apart = self.anchors.offset + moved + (arms[1] - arms[0]);
        let [x, y, z] = self.def.linear.each_ref().map(Axis::locked_at);
        let pinned = x.zip(y).zip(z).map(|((x, y), z)| vec3(x, y, z));
        let geometry =
            Geometry { basis: Mat3::from_quat(a), turn: a.conjugate() * b, arms, apart, pinned };

        self.second_arm = arms[1];
        self.lines.clear();
        let (axes, mut locked) = (self.def.axes(), 0);
        for index in self.pattern.axes() {
            let (mut value, gradient) = geometry.axis(index);
            if index == TWIST {
                value = unwrapped(value, axes[TWIST], &mut self.state.twist);
            }
            let effect = Mobility::effect(&mobility, &gradient);
            let target = axes[index].locked_at();
            let mut line = Line {
                axis: index,
                value: value - target.unwrap_or(0.0),
                gradient,
                effect,
                mass: 0.0,
            };
            for earlier in &self.lines[..locked] {
                let share = line.gradient.dot(&earlier.effect) * earlier.mass;
                line.gradient.add(&earlier.gradient, -share);
                line.effect.add(&earlier.effect, -share);
                line.value -= if target.is_some() { share * earlier.value } else { 0.0 };
            }
            let response = line.gradient.dot(&line.effect);
            if response > max(REDUNDANT * gradient.dot(&effect), 1e-30) {
                line.mass = 1.0 / response;
                locked += usize::from(target.is_some());
                self.lines.push(line);
            } else {
                self.state.efforts[index] = [0.0; 3];
            }
        }
        self.locked = locked;
    }

    pub fn velocities(&self, tables: Tables) -> Twelve {
        let [a, b] = self.rows.map(|row| tables.of(Table::Velocity)[row as usize].get().0);
        Twelve([&a[..], &a[4..], &b[..], &b[4..]].map(Vec3::from_slice))
    }

    fn set_velocities(&self, tables: Tables, velocity: &Twelve) {
        for side in (0..2).filter(|&side| self.moves[side]) {
            let (v, w) = (velocity.0[2 * side], velocity.0[2 * side + 1]);
            let row = &tables.of(Table::Velocity)[self.rows[side] as usize];
            row.set(super::rows::Row([v.x, v.y, v.z, 0.0, w.x, w.y, w.z, 0.0]));
        }
    }
}

/// Updates the impulses of one axis's spring, motor and limits, and returns their change.
fn solve_line(
    line: &Line,
    axis: &Axis,
    efforts: &mut [f32; 3],
    speed: f32,
    timing: &Timing,
    pushing: bool,
) -> f32 {
    let ([held, sprung, driven], soft, h) = (*efforts, timing.joint, timing.h);
    // The impulse that undoes `error`, softly when pushing.
    let holding = |speed: f32, error: f32| match pushing {
        true => held - line.mass * soft.keep * (speed + soft.rate * error) - soft.leak * held,
        false => held - line.mass * speed,
    };
    if axis.locked_at().is_some() {
        efforts[0] = holding(speed, line.value);
        return efforts[0] - held;
    }
    let mut change = 0.0;
    if let Some(spring) = axis.spring {
        // An implicit step, solved for the impulse. After integration the stretch is already known.
        let viscosity = h * (spring.damping + if pushing { h * spring.stiffness } else { 0.0 });
        let stretch = h * spring.stiffness * (line.value - spring.target);
        efforts[1] -= (sprung + stretch + viscosity * speed) / (1.0 + viscosity / line.mass);
        change += efforts[1] - sprung;
    }
    if let Some(motor) = axis.motor {
        let wanted = driven + line.mass * (motor.speed - speed) - change;
        efforts[2] = wanted.clamp(-motor.max_force * h, motor.max_force * h);
        change += efforts[2] - driven;
    }
    if let Some([low, high]) = axis.limits {
        let speed = speed + change / line.mass;
        let arriving = |room: f32| held - line.mass * (speed + room * timing.inverse_h);
        let (above, below) = (line.value - low, line.value - high);
        let lower = if above > 0.0 { arriving(above) } else { holding(speed, above) };
        let upper = if below < 0.0 { arriving(below) } else { holding(speed, below) };
        efforts[0] = max(lower, 0.0) + min(upper, 0.0);
        change += efforts[0] - held;
    }
    change
}

/// The twist that is nearest to its lock, to its last value if it has limits, or to its spring's
/// target, among those that differ by whole turns.
fn unwrapped(angle: f32, axis: &Axis, last: &mut f32) -> f32 {
    let limited = axis.limits.map(|[low, high]| last.clamp(low, high));
    let near = limited.or(axis.spring.map(|spring| spring.target)).unwrap_or(0.0);
    *last = angle + TAU * ((near - angle) / TAU).round();
    *last
}

/// How a joint's two frames lie to each other.
struct Geometry {
    /// The first frame's axes.
    basis: Mat3,
    /// The second frame, seen from the first.
    turn: Quat,
    arms: [Vec3; 2],
    /// From the first anchor to the second.
    apart: Vec3,
    /// Where the second anchor is held in the first frame, if all three linear axes are locked.
    pinned: Option<Vec3>,
}

impl Geometry {
    /// An axis's value, and the gradient of that.
    fn axis(&self, index: usize) -> (f32, Twelve) {
        let linear = |along: Vec3, first_arm: Vec3| {
            let gradient = [-along, along.cross(first_arm), along, self.arms[1].cross(along)];
            (along.dot(self.apart), Twelve(gradient))
        };
        let angular = |angle: f32, local: Vec3| {
            (angle, Twelve([Vec3::ZERO, -(self.basis * local), Vec3::ZERO, self.basis * local]))
        };
        // Swing is where the second frame's X points, in stereographic coordinates.
        let x = self.turn * Vec3::X;
        let ahead = max(1.0 + x.x, 1e-3);
        let swing = |across: f32, slope: Vec3| {
            angular(
                2.0 * atan2(across, ahead),
                x.cross(slope) * (2.0 / (ahead * ahead + across * across)),
            )
        };
        match index {
            0..3 => match self.pinned {
                // A pin is held along the world's axes. Along the first body's, the force that is
                // carried between substeps would turn with that body, and make a light one flutter.
                Some(pin) => {
                    let held = self.basis * pin;
                    let (value, gradient) = linear(Vec3::AXES[index], self.arms[0] + held);
                    (value - held[index] + pin[index], gradient)
                }
                None => linear(self.basis.col(index), self.arms[0] + self.apart),
            },
            TWIST => angular(2.0 * atan2(self.turn.x, self.turn.w), (Vec3::X + x) / ahead),
            4 => swing(-x.z, vec3(x.z, 0.0, -ahead)),
            5 => swing(x.y, vec3(-x.y, ahead, 0.0)),
            6 => {
                let hinge = Vec3::X.cross(x);
                angular(atan2(hinge.length(), x.x), hinge.normalize_or(Vec3::Y))
            }
            _ => linear(self.apart.normalize_or(self.basis.x_axis), self.arms[0]),
        }
    }
}
