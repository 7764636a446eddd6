//! Joints from `KHR_physics_rigid_bodies`.

use super::gltf_physics::{listed, node_at, number};
use super::joints::{self, ENDLESS};
use super::plan::Plan;
use super::tree::Tree;
use serde_json::Value as Json;
use std::f32::consts::PI;
use tickwind_math::portable::{max, min};
use tickwind_math::{Mat3, Quat, Vec3};
use tickwind_sim::{Axis, Joint};

/// A range narrower than this, in metres or radians, is a lock.
const LOCKED: f32 = 1e-4;

pub(super) fn add(tree: &Tree<'_>, plan: &mut Plan) {
    for (&index, own) in &tree.model.physics.nodes {
        if let Some(joint) = own.get("joint").filter(|_| plan.nodes[index].is_spawned) {
            add_one(tree, plan, index, joint).unwrap_or_else(|cause| plan.fault(index, cause));
        }
    }
}

fn add_one(tree: &Tree<'_>, plan: &mut Plan, index: usize, json: &Json) -> Result<(), String> {
    let physics = &tree.model.physics;
    let described = listed(&physics.shared["physicsJoints"], &json["joint"])
        .ok_or("its joint is not in the file")?;
    let nodes = [index, node_at(tree, &json["connectedNode"])?];
    let moving = |node| plan.ancestry(node).find(|&it| plan.nodes[it].moves);
    let bodies = nodes.map(|node| moving(node).or(joints::body_of(plan, node)));
    let masses = bodies
        .iter()
        .flatten()
        .filter_map(|body| number(&physics.nodes.get(body)?["motion"]["mass"]));
    let mass = masses.reduce(min).unwrap_or(1.0);

    let [limits, drives] =
        ["limits", "drives"].map(|key| described[key].as_array().map_or(&[][..], Vec::as_slice));
    let main = main_axis(limits);
    // Our X is the file's `main`, and the other two follow in their order.
    let ours = |axis: usize| (axis + 3 - main) % 3;
    let mut joint = joints::blank().distance(Axis::FREE);
    limits.iter().for_each(|limit| add_limit(&mut joint, limit, ours));
    for drive in drives {
        let axes = if drive["type"] == "linear" { &mut joint.linear } else { &mut joint.angular };
        let axis =
            &mut axes[ours(axis_of(&drive["axis"]).ok_or("a drive of its joint has no axis")?)];
        *axis = driven(*axis, drive, if drive["mode"] == "acceleration" { mass } else { 1.0 });
    }
    joint.collide = json["enableCollision"] == true;
    let turn = Quat::from_mat3(&Mat3::from_cols(
        Vec3::AXES[main],
        Vec3::AXES[(main + 1) % 3],
        Vec3::AXES[(main + 2) % 3],
    ));
    let frames =
        nodes.map(|node| plan.nodes[node].pose).map(|pose| pose.turned(pose.rotation * turn));
    joints::give(plan, index, joint, [(bodies[0], frames[0]), (bodies[1], frames[1])]);
    Ok(())
}

fn axis_of(json: &Json) -> Option<usize> {
    json.as_u64().filter(|&axis| axis < 3).map(|axis| axis as usize)
}

fn axes_of(limit: &Json, key: &str) -> Vec<usize> {
    limit[key].as_array().into_iter().flatten().filter_map(axis_of).collect()
}

fn is_lock(limit: &Json) -> bool {
    number(&limit["max"])
        .is_some_and(|high| high - number(&limit["min"]).unwrap_or(0.0) < LOCKED && high < LOCKED)
}

/// The axis of a cone or of a hinge. Ours can have those only about X.
fn main_axis(limits: &[Json]) -> usize {
    let angular = || limits.iter().map(|limit| (axes_of(limit, "angularAxes"), is_lock(limit)));
    let cone = angular()
        .find(|(axes, _)| axes.len() == 2)
        .and_then(|(axes, _)| (0..3).find(|it| !axes.contains(it)));
    cone.or_else(|| {
        (0..3).find(|axis| !angular().any(|(axes, is_lock)| is_lock && axes.contains(axis)))
    })
    .unwrap_or(0)
}

fn add_limit(joint: &mut Joint, limit: &Json, ours: impl Fn(usize) -> usize) {
    let (linear, angular) = (axes_of(limit, "linearAxes"), axes_of(limit, "angularAxes"));
    let (low, high) = (number(&limit["min"]), number(&limit["max"]));
    let range = |widest: f32| match (low, high, number(&limit["stiffness"])) {
        // A soft limit of no width is how exporters write a spring.
        (Some(low), Some(high), Some(stiffness)) if high - low < LOCKED => {
            Axis::FREE.sprung(low, stiffness, number(&limit["damping"]).unwrap_or(0.0))
        }
        _ => {
            Axis::limited(max(low.unwrap_or(-widest), -widest), min(high.unwrap_or(widest), widest))
        }
    };
    let either_way = |widest: f32| {
        if is_lock(limit) {
            Axis::LOCKED
        } else {
            Axis::limited(-min(high.unwrap_or(widest), widest), min(high.unwrap_or(widest), widest))
        }
    };
    match linear[..] {
        [axis] => joint.linear[ours(axis)] = range(ENDLESS),
        [_, _, _] if !is_lock(limit) => {
            joint.distance = Axis::limited(max(low.unwrap_or(0.0), 0.0), high.unwrap_or(ENDLESS))
        }
        _ => linear.iter().for_each(|&axis| joint.linear[ours(axis)] = either_way(ENDLESS)),
    }
    match angular[..] {
        [axis] => joint.angular[ours(axis)] = range(PI),
        [_, _] if !is_lock(limit) => joint.cone = either_way(PI),
        _ => angular.iter().for_each(|&axis| joint.angular[ours(axis)] = either_way(PI)),
    }
}

/// The file's drive is one spring and damper. Ours is a spring, or a motor that stands in for a damper with a speed.
fn driven(axis: Axis, drive: &Json, scale: f32) -> Axis {
    let of = |key: &str| number(&drive[key]).unwrap_or(0.0);
    let (stiffness, damping, speed) =
        (of("stiffness") * scale, of("damping") * scale, of("velocityTarget"));
    if stiffness > 0.0 || speed == 0.0 {
        return axis.sprung(of("positionTarget"), stiffness, damping);
    }
    axis.driven(speed, min(number(&drive["maxForce"]).unwrap_or(f32::MAX), damping * speed.abs()))
}
