//! One joint with six axes, of which every familiar joint is a setting.

use crate::BodyId;
use crate::codec::{Reader, Sink};
use crate::error::{
    MAX_MAGNITUDE, MAX_SIZE, Result, check_pose, check_range, check_within, invalid,
};
use crate::solver::JointRows;
use crate::store::Slot;
use std::sync::Arc;
use tickwind_math::{DVec3, Digest, Mat3, Pose, Quat, Vec3};

/// Names a joint. The caller chooses it, and it is the only thing by which joints are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub u64);

impl std::fmt::Display for JointId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// What a joint does about one way in which its second body can move relative to its first.
///
/// For a linear axis the units are metres and newtons, and for an angular one radians and
/// newton-metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Axis {
    /// The least and the greatest value. Equal limits lock the axis.
    pub limits: Option<[f32; 2]>,
    /// Pulls towards a value.
    pub spring: Option<Spring>,
    /// Drives towards a speed. At speed zero it is friction.
    pub motor: Option<Motor>,
}

/// A damped spring on an [`Axis`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// The value at which it is relaxed.
    pub target: f32,
    /// Force for each unit away from the target.
    pub stiffness: f32,
    /// Force for each unit of speed.
    pub damping: f32,
}

/// A motor on an [`Axis`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motor {
    /// In units a second.
    pub speed: f32,
    /// The most force or torque that it uses.
    pub max_force: f32,
}

impl Axis {
    /// Moves freely.
    pub const FREE: Self = Self { limits: None, spring: None, motor: None };
    /// Held at zero.
    pub const LOCKED: Self = Self::limited(0.0, 0.0);

    /// Moves freely between two values.
    pub const fn limited(low: f32, high: f32) -> Self {
        Self { limits: Some([low, high]), ..Self::FREE }
    }

    /// The same axis with a spring.
    #[must_use]
    pub const fn sprung(self, target: f32, stiffness: f32, damping: f32) -> Self {
        Self { spring: Some(Spring { target, stiffness, damping }), ..self }
    }

    /// The same axis with a motor.
    #[must_use]
    pub const fn driven(self, speed: f32, max_force: f32) -> Self {
        Self { motor: Some(Motor { speed, max_force }), ..self }
    }

    pub(crate) fn locked_at(&self) -> Option<f32> {
        self.limits.filter(|[low, high]| low == high).map(|[value, _]| value)
    }

    fn validate(&self) -> Result {
        let (any, positive) = (-MAX_MAGNITUDE..=MAX_MAGNITUDE, 0.0..=MAX_MAGNITUDE);
        if let Some([low, high]) = self.limits {
            check_range("the lower limit", low, any.clone())?;
            check_range("the upper limit", high, low..=MAX_MAGNITUDE)?;
        }
        if let Some(spring) = self.spring {
            check_range("a spring's target", spring.target, -MAX_SIZE..=MAX_SIZE)?;
            check_range("stiffness", spring.stiffness, positive.clone())?;
            check_range("damping", spring.damping, positive.clone())?;
        }
        if let Some(motor) = self.motor {
            check_range("a motor's speed", motor.speed, any)?;
            check_range("max_force", motor.max_force, positive)?;
        }
        Ok(())
    }

    fn encode(&self, out: &mut impl Sink) {
        out.flags([self.limits.is_some(), self.spring.is_some(), self.motor.is_some()]);
        self.limits.iter().for_each(|&limits| out.floats(limits));
        self.spring.iter().for_each(|s| out.floats([s.target, s.stiffness, s.damping]));
        self.motor.iter().for_each(|motor| out.floats([motor.speed, motor.max_force]));
    }

    fn decode(input: &mut Reader) -> Result<Self> {
        let [limited, sprung, driven] = input.flags()?;
        let mut axis = Self { limits: limited.then(|| input.floats()).transpose()?, ..Self::FREE };
        if sprung {
            let [target, stiffness, damping] = input.floats()?;
            axis = axis.sprung(target, stiffness, damping);
        }
        if driven {
            let [speed, max_force] = input.floats()?;
            axis = axis.driven(speed, max_force);
        }
        Ok(axis)
    }
}

/// Where a joint is fixed to each of its two bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frames {
    /// In the world, with the bodies as they stand when the joint is inserted.
    World([Pose; 2]),
    /// In each body's own frame. A joint that is read back always has these.
    Local([Pose; 2]),
}

/// Everything about a joint that its owner chooses. Axes are those of the first body's frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointDef {
    /// Two different bodies.
    pub bodies: [BodyId; 2],
    /// Every axis reads zero when the two frames coincide.
    pub frames: Frames,
    /// Movement along X, Y and Z.
    pub linear: [Axis; 3],
    /// Twist about X, then swing about Y and about Z. Limits on twist may span several turns.
    pub angular: [Axis; 3],
    /// The angle between the two frames' X axes.
    pub cone: Axis,
    /// The distance between the two frames' origins.
    pub distance: Axis,
    /// Whether the two bodies still collide with each other. The default is false.
    pub collide: bool,
    /// It breaks when it bears more than this many newtons. The default is infinity.
    pub break_force: f32,
    /// The same in newton-metres.
    pub break_torque: f32,
}

/// The number of axes of a joint, `cone` and `distance` included.
pub(crate) const AXES: usize = 8;

impl JointDef {
    /// Holds two bodies together as they stand. Free some axes to make any other joint.
    pub fn fixed(a: BodyId, b: BodyId, frame: impl Into<Pose>) -> Self {
        Self {
            bodies: [a, b],
            frames: Frames::World([frame.into(); 2]),
            linear: [Axis::LOCKED; 3],
            angular: [Axis::LOCKED; 3],
            cone: Axis::FREE,
            distance: Axis::FREE,
            collide: false,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
        }
    }

    /// Turns freely about a point.
    pub fn ball(a: BodyId, b: BodyId, anchor: DVec3) -> Self {
        Self { angular: [Axis::FREE; 3], ..Self::fixed(a, b, anchor) }
    }

    /// A ball joint that swings up to `cone` radians from `axis`, and twists about it within limits.
    pub fn socket(
        a: BodyId,
        b: BodyId,
        anchor: DVec3,
        axis: Vec3,
        cone: f32,
        twist: [f32; 2],
    ) -> Self {
        let angular = [Axis::limited(twist[0], twist[1]), Axis::FREE, Axis::FREE];
        Self { angular, cone: Axis::limited(-cone, cone), ..Self::fixed(a, b, along(anchor, axis)) }
    }

    /// Turns about `axis`, as `turn` allows. That becomes `angular[0]`.
    pub fn hinge(a: BodyId, b: BodyId, anchor: DVec3, axis: Vec3, turn: Axis) -> Self {
        Self {
            angular: [turn, Axis::LOCKED, Axis::LOCKED],
            ..Self::fixed(a, b, along(anchor, axis))
        }
    }

    /// Slides along `axis`, as `slide` allows. That becomes `linear[0]`.
    pub fn slider(a: BodyId, b: BodyId, anchor: DVec3, axis: Vec3, slide: Axis) -> Self {
        Self {
            linear: [slide, Axis::LOCKED, Axis::LOCKED],
            ..Self::fixed(a, b, along(anchor, axis))
        }
    }

    /// A rod, rope or spring between a point of each body, as `length` says.
    pub fn distance(a: BodyId, b: BodyId, anchors: [DVec3; 2], length: Axis) -> Self {
        let (frames, linear) = (Frames::World(anchors.map(Pose::from)), [Axis::FREE; 3]);
        Self { frames, linear, distance: length, ..Self::ball(a, b, anchors[0]) }
    }

    /// A wheel that spins about `axle` and rides along `up`, as `suspension` allows.
    ///
    /// Drive it with a motor on `angular[0]`, and steer it by locking `angular[1]` at an angle.
    pub fn wheel(
        chassis: BodyId,
        wheel: BodyId,
        hub: DVec3,
        axle: Vec3,
        up: Vec3,
        suspension: Axis,
    ) -> Self {
        let (x, z) = (axle / axle.length(), axle.cross(up) / axle.cross(up).length());
        let frame = Pose::new(hub, Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)));
        Self {
            linear: [Axis::LOCKED, suspension, Axis::LOCKED],
            angular: [Axis::FREE, Axis::LOCKED, Axis::LOCKED],
            ..Self::fixed(chassis, wheel, frame)
        }
    }

    /// The same joint after `change`, for setting fields within an expression.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub(crate) fn axes(&self) -> [&Axis; AXES] {
        let ([x, y, z], [twist, swing_y, swing_z]) = (&self.linear, &self.angular);
        [x, y, z, twist, swing_y, swing_z, &self.cone, &self.distance]
    }

    /// One of those.
    #[inline]
    pub(crate) fn axis(&self, index: usize) -> &Axis {
        match index {
            0..3 => &self.linear[index],
            3..6 => &self.angular[index - 3],
            6 => &self.cone,
            _ => &self.distance,
        }
    }

    #[inline]
    pub(crate) fn poses(&self) -> &[Pose; 2] {
        let (Frames::World(poses) | Frames::Local(poses)) = &self.frames;
        poses
    }

    pub(crate) fn validate(&self) -> Result {
        if self.bodies[0] == self.bodies[1] {
            return Err(invalid("a joint's second body", self.bodies[1], "other than its first"));
        }
        if self.poses().iter().any(|pose| pose.rotation.is_nan()) {
            return Err(invalid("a joint's axis", "zero or NaN", "a direction"));
        }
        self.poses().iter().try_for_each(check_pose)?;
        if let Frames::Local(poses) = &self.frames {
            poses
                .iter()
                .try_for_each(|p| check_within("an anchor", p.position.as_vec3(), MAX_SIZE))?;
        }
        check_range("break_force", self.break_force, 0.0..=f32::INFINITY)?;
        check_range("break_torque", self.break_torque, 0.0..=f32::INFINITY)?;
        self.axes().into_iter().try_for_each(Axis::validate)
    }

    /// The frames must be local.
    pub(crate) fn encode(&self, out: &mut impl Sink) {
        self.bodies.iter().for_each(|id| out.u64(id.0));
        self.poses().iter().for_each(|pose| out.pose(pose));
        self.axes().into_iter().for_each(|axis| axis.encode(out));
        out.flags([self.collide]);
        out.floats([self.break_force, self.break_torque]);
    }

    pub(crate) fn decode(input: &mut Reader) -> Result<Self> {
        let bodies = [BodyId(input.u64()?), BodyId(input.u64()?)];
        let frames = Frames::Local([input.pose()?, input.pose()?]);
        let mut axis = || Axis::decode(input);
        let (linear, angular) = ([axis()?, axis()?, axis()?], [axis()?, axis()?, axis()?]);
        let (cone, distance, [collide]) = (axis()?, axis()?, input.flags()?);
        let [break_force, break_torque] = input.floats_within(f32::INFINITY)?;
        Ok(Self {
            bodies,
            frames,
            linear,
            angular,
            cone,
            distance,
            collide,
            break_force,
            break_torque,
        })
    }
}

/// A frame whose X lies along `axis`. A zero axis gives NaN, which inserting the joint reports.
fn along(anchor: DVec3, axis: Vec3) -> Pose {
    let x = axis / axis.length();
    let (y, z) = x.any_orthonormal_pair();
    Pose::new(anchor, Quat::from_mat3(&Mat3::from_cols(x, y, z)))
}

/// The part of a joint that a step changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct JointState {
    /// What the limit, the spring and the motor of each axis exerted in the last substep.
    pub efforts: [[f32; 3]; AXES],
    /// Their sum on the second body, at the anchor.
    pub force: Vec3,
    pub torque: Vec3,
    /// Counts whole turns, where there are limits on twist.
    pub twist: f32,
}

impl JointState {
    /// Most efforts are zero, so a mask says which follow.
    pub fn encode(&self, out: &mut impl Sink) {
        let efforts = self.efforts.as_flattened();
        out.u32((0..).zip(efforts).fold(0, |mask, (i, &e)| mask | u32::from(e != 0.0) << i));
        efforts.iter().filter(|&&effort| effort != 0.0).for_each(|&effort| out.floats([effort]));
        let (f, t) = (self.force, self.torque);
        out.floats([f.x, f.y, f.z, t.x, t.y, t.z, self.twist]);
    }

    pub fn decode(input: &mut Reader) -> Result<Self> {
        let (mask, mut efforts) = (input.u32()?, [[0.0; 3]; AXES]);
        input.require(mask >> (3 * AXES) == 0, "a joint has unknown axes")?;
        for (_, effort) in
            efforts.as_flattened_mut().iter_mut().enumerate().filter(|(i, _)| mask >> i & 1 != 0)
        {
            [*effort] = input.floats()?;
            input.require(*effort != 0.0, "a joint's effort is zero")?;
        }
        Ok(Self {
            efforts,
            force: input.vec3()?,
            torque: input.vec3()?,
            twist: input.floats::<1>()?[0],
        })
    }
}

/// Which of a joint's axes are locked, and which have limits, a spring or a motor. One bit to each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pattern {
    pub locked: u8,
    pub loose: u8,
}

impl Pattern {
    /// The locked ones first.
    pub fn axes(self) -> impl Iterator<Item = usize> {
        let of = |bits: u8| (0..AXES).filter(move |axis| bits >> axis & 1 != 0);
        of(self.locked).chain(of(self.loose))
    }

    /// Whether all three linear axes are locked.
    pub fn is_pinned(self) -> bool {
        self.locked & 7 == 7
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub id: JointId,
    pub slots: [Slot; 2],
    /// With local frames.
    pub def: Arc<JointDef>,
    pub digest: u64,
    /// The frames' origins. These and the rest spare each step a look into `def`.
    pub anchors: [Vec3; 2],
    pub rows: JointRows,
    pub can_break: bool,
    /// Whether it only holds two points together, which the solver does in SIMD lanes.
    pub is_ball: bool,
    /// Whether it allows no turning.
    pub is_weld: bool,
    /// Whether it locks any axis, and whether it locks an angle.
    pub locks: [bool; 2],
    /// Whether it has a motor, a spring or a limit.
    pub is_loose: bool,
    pub pattern: Pattern,
    pub state: JointState,
}

impl Joint {
    pub fn new(id: JointId, slots: [Slot; 2], def: JointDef) -> Self {
        let mut digest = Digest::new(id.0);
        def.encode(&mut digest);
        let axes = def.axes();
        let is_ball = axes[..3].iter().all(|axis| **axis == Axis::LOCKED)
            && axes[3..].iter().all(|axis| **axis == Axis::FREE);
        let is_weld = def.angular.iter().all(|axis| axis.locked_at().is_some());
        let locks =
            [&axes[..], &axes[3..6]].map(|axes| axes.iter().any(|it| it.locked_at().is_some()));
        let bits = |has: fn(&Axis) -> bool| {
            (0..AXES).fold(0, |bits, i| bits | u8::from(has(axes[i])) << i)
        };
        let locked = bits(|axis| axis.locked_at().is_some());
        let pattern = Pattern { locked, loose: bits(|axis| *axis != Axis::FREE) & !locked };
        let is_loose = pattern.loose != 0;
        let anchors = def.poses().map(|pose| pose.position.as_vec3());
        let rows = if is_ball { JointRows::default() } else { JointRows::new(&def, pattern) };
        let can_break = def.break_force < f32::MAX || def.break_torque < f32::MAX;
        let (def, digest, state) = (Arc::new(def), digest.finish(), JointState::default());
        Self {
            id,
            slots,
            def,
            digest,
            anchors,
            rows,
            can_break,
            is_ball,
            is_weld,
            locks,
            is_loose,
            pattern,
            state,
        }
    }

    /// Whether a motor is moving it, however slowly, and has not stalled.
    pub fn is_driven(&self) -> bool {
        self.is_loose
            && self.def.axes().into_iter().zip(self.state.efforts).any(|(axis, [.., effort])| {
                let runs =
                    |motor: Motor| motor.speed != 0.0 && effort.abs() < 0.999 * motor.max_force;
                axis.locked_at().is_none() && axis.motor.is_some_and(runs)
            })
    }
}

/// A view of one joint in a world.
#[derive(Clone, Copy, Debug)]
pub struct JointRef<'a>(pub(crate) &'a Joint);

impl<'a> JointRef<'a> {
    /// The id that it was inserted under.
    pub fn id(&self) -> JointId {
        self.0.id
    }

    /// Its definition, with local frames.
    pub fn def(&self) -> &'a JointDef {
        &self.0.def
    }

    /// What it exerted on its second body at the end of the last step, in N.
    pub fn force(&self) -> Vec3 {
        self.0.state.force
    }

    /// The same about the anchor, in N·m.
    pub fn torque(&self) -> Vec3 {
        self.0.state.torque
    }
}
