//! Inverse kinematics: bending a pose so that a bone reaches a point, or faces it. Points are in the model's frame.

use crate::{Model, ModelPose};
use tickwind_math::{Mat3, Quat, Vec3, portable};

/// A limb is stretched to no more than this share of its length, so that its joint does not snap straight.
const STRAIGHTEST: f32 = 0.9995;

impl ModelPose {
    /// Turns the two bones above `end`, such as a thigh and a shin, so that it lies at `target`, or as near as they
    /// reach. It keeps facing as it did, and the joint between them stays on the side that it was on, or on that of
    /// `bend` if it was straight. Nothing changes if `end` has fewer than two above it.
    pub fn reach(&mut self, model: &Model, end: usize, target: Vec3, bend: Vec3) {
        let parent = |node: usize| model.nodes.get(node)?.parent;
        let Some((middle, top)) = parent(end).and_then(|middle| Some((middle, parent(middle)?)))
        else {
            return;
        };
        let [root, joint, tip] = [top, middle, end].map(|node| self.place_of(model, node));
        let (upper, lower) = (root.distance(joint), joint.distance(tip));
        let Some(ahead) = (target - root).try_normalize().filter(|_| upper * lower > 0.0) else {
            return;
        };
        let longest = portable::max((upper + lower) * STRAIGHTEST, root.distance(tip));
        let span = portable::min(
            portable::max(root.distance(target), (upper - lower).abs() + 1e-3 * upper),
            longest,
        );

        let was_ahead = (tip - root).normalize_or(ahead);
        let sideways = |way: Vec3| way.reject_from_normalized(was_ahead);
        let side = Some(sideways(joint - root))
            .filter(|it| it.length() > 0.01 * upper)
            .unwrap_or(sideways(bend));
        let side = Quat::from_rotation_arc(was_ahead, ahead)
            * side.normalize_or(was_ahead.any_orthonormal_vector());
        // The law of cosines.
        let along = (upper * upper - lower * lower + span * span) / (2.0 * span);
        let new_joint =
            root + ahead * along + side * portable::max(upper * upper - along * along, 0.0).sqrt();

        let first = turn_between(joint - root, new_joint - root);
        let second = turn_between(first * (tip - joint), root + ahead * span - new_joint);
        self.turn(model, top, first);
        self.turn(model, middle, second);
        self.turn(model, end, (second * first).conjugate());
    }

    /// Turns `node`, on top of what it is doing, by what would take `facing` to the direction of `target`, and by no more than
    /// `limit` radians. `facing` is the way that the model faces.
    pub fn look_at(&mut self, model: &Model, node: usize, target: Vec3, facing: Vec3, limit: f32) {
        let (axis, angle) =
            turn_between(facing, target - self.place_of(model, node)).to_axis_angle();
        self.turn(model, node, Quat::from_axis_angle(axis, portable::min(angle, limit)));
    }

    /// Where a node's origin is.
    pub fn place_of(&self, model: &Model, node: usize) -> Vec3 {
        self.matrix(model, node).w_axis.truncate()
    }

    /// Turns a node about its origin, by a rotation in the model's frame.
    fn turn(&mut self, model: &Model, node: usize, rotation: Quat) {
        let above = model.nodes[node]
            .parent
            .map_or(Mat3::IDENTITY, |it| Mat3::from_mat4(self.matrix(model, it)));
        // In a mirror, the same turn is about the opposite axis.
        let axis =
            (above.inverse() * rotation.xyz()).normalize_or_zero() * above.determinant().signum();
        let own = Quat::from_vec4((axis * rotation.xyz().length()).extend(rotation.w))
            * self.locals[node].rotation;
        if own.is_finite() {
            self.locals[node].rotation = own.normalize();
        }
    }
}

fn turn_between(from: Vec3, to: Vec3) -> Quat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to))
}
