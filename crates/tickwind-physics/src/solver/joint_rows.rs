//! What the [lanes](super::joint_lanes) need of a joint's definition, packed once so that each step reads little.

use super::joints::TWIST;
use crate::joint::{Axis, JointDef, Pattern};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct JointRows(Arc<[[f32; 8]]>);

impl JointRows {
    pub fn new(def: &JointDef, pattern: Pattern) -> Self {
        let [p, q] = def.poses().map(|pose| pose.rotation);
        let [x, y, z] = def.linear.map(|axis| axis.limits.map_or(0.0, |it| it[0]));
        let fixed = [[p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w], [x, y, z, 0.0, 0.0, 0.0, 0.0, 0.0]];
        Self(fixed.into_iter().chain(lines(pattern).map(|it| settings(def.axis(it)))).collect())
    }

    /// The rotations of its two frames.
    #[inline(always)]
    pub(super) fn frames(&self) -> [f32; 8] {
        self.0[0]
    }

    /// Where its linear axes are held, if they are locked.
    #[inline(always)]
    pub(super) fn held(&self) -> [f32; 8] {
        self.0[1]
    }

    /// Of one of its [`lines`]: the limits; 1 if it has them; the spring's target, stiffness and damping;
    /// and the motor's speed and force.
    #[inline(always)]
    pub(super) fn settings(&self, line: usize) -> [f32; 8] {
        self.0[2 + line]
    }
}

/// The axes that do something, other than a [`Pin`](super::pins::Pin)'s.
#[inline(always)]
pub(super) fn lines(pattern: Pattern) -> impl Iterator<Item = usize> {
    pattern.axes().skip(if pattern.is_pinned() { TWIST } else { 0 })
}

fn settings(axis: &Axis) -> [f32; 8] {
    let [low, high] = axis.limits.unwrap_or([-1e30, 1e30]);
    let spring = axis.spring.map_or([0.0; 3], |it| [it.target, it.stiffness, it.damping]);
    let motor = axis.motor.map_or([0.0; 2], |it| [it.speed, it.max_force]);
    [low, high, axis.limits.is_some().into(), spring[0], spring[1], spring[2], motor[0], motor[1]]
}
