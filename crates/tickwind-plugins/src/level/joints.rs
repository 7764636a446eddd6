//! Joints from the custom property `Joint`. The joint is at its node's origin, and holds the body that the
//! node is or is a part of.

use super::plan::{Plan, PlannedNode, WORLD};
use super::tree::Tree;
use std::f32::consts::PI;
use tickwind_ecs::Entity;
use tickwind_math::{Pose, Quat, Vec3};
use tickwind_sim::{Axis, Body, Collider, Joint};
use tickwind_wire::Data;

/// A slider that has only one end may go this many metres the other way.
pub(super) const ENDLESS: f32 = 1e4;
/// A spring's damping over its stiffness, in seconds.
const SPRING_LAG: f32 = 0.3;
/// What a motor can exert, in N or N·m, unless `Joint.force` says.
const MOTOR_FORCE: f32 = 1000.0;

#[derive(Data, Clone, Copy, Debug, PartialEq)]
enum Kind {
    Hinge,
    Slider,
    Ball,
    Fixed,
    Rope,
}

/// One of the node's own axes, by Blender's name for it.
#[derive(Data, Clone, Copy)]
enum Along {
    X,
    Y,
    Z,
}

pub(super) fn add(tree: &Tree<'_>, plan: &mut Plan) {
    for index in 0..tree.model.nodes.len() {
        let node = &plan.nodes[index];
        if node.is_spawned
            && node.mentions("Joint")
            && !tree.model.physics.nodes.contains_key(&index)
        {
            let made = add_one(plan, index);
            made.inspect_err(|_| {
                plan.nodes[index].properties.retain(|(key, _)| !key.starts_with("Joint"))
            })
            .unwrap_or_else(|cause| plan.fault(index, cause));
        }
    }
}

fn add_one(plan: &mut Plan, index: usize) -> Result<(), String> {
    let node = &mut plan.nodes[index];
    let typed = node.take("Joint").or(node.take("Joint.kind"));
    let kind = typed.and_then(|it| Kind::layout().interpret("", &it, &mut |_, _| None).to().ok());
    let kind: Kind = kind.ok_or("`Joint` must be the text Hinge, Slider, Ball, Fixed or Rope")?;
    check_settings(node, kind)?;
    let own = body_of(plan, index).ok_or("it has a `Joint`, but is no part of a body")?;
    let to = plan.take::<String>(index, "Joint.to").map(|name| plan.find(&name)).transpose()?;
    let other = to.or(plan.nodes[own].parent).and_then(|node| body_of(plan, node));

    if other == Some(own) {
        return Err("`Joint.to` is its own body; name the object at the other end".into());
    }

    let unit = if kind == Kind::Hinge { PI / 180.0 } else { 1.0 };
    let mut number = |key, unit| plan.take::<f32>(index, key).map(|number| number * unit);
    let (low, high, speed) =
        (number("Joint.min", unit), number("Joint.max", unit), number("Joint.motor", unit));
    if low.zip(high).is_some_and(|(low, high)| low > high) {
        return Err("`Joint.min` is above `Joint.max`".into());
    }
    let (spring, force) = (number("Joint.spring", 1.0), number("Joint.force", 1.0));
    let widest = if kind == Kind::Hinge { PI } else { ENDLESS };
    let axis = low
        .or(high)
        .map_or(Axis::FREE, |_| Axis::limited(low.unwrap_or(-widest), high.unwrap_or(widest)));
    let axis = spring.map_or(axis, |stiffness| axis.sprung(0.0, stiffness, stiffness * SPRING_LAG));
    let axis = speed.map_or(axis, |speed| axis.driven(speed, force.unwrap_or(MOTOR_FORCE)));
    let along = match plan.take(index, "Joint.axis").unwrap_or(Along::Z) {
        Along::X => Vec3::X,
        Along::Y => Vec3::NEG_Z,
        Along::Z => Vec3::Y,
    };

    let (here, fixed) = (plan.nodes[index].pose, blank());
    let aimed = |axis| here.turned(here.rotation * Quat::from_rotation_arc(axis, along));
    let (joint, frames) = match kind {
        Kind::Hinge => (fixed.hinge(axis), [aimed(Vec3::X); 2]),
        Kind::Slider => (fixed.slider(axis), [aimed(Vec3::Y); 2]),
        Kind::Ball => (fixed.ball(), [here; 2]),
        Kind::Fixed => (fixed, [here; 2]),
        Kind::Rope => {
            let there =
                plan.nodes[to.ok_or("a rope needs `Joint.to`, the node at its other end")?].pose;
            let length = high.unwrap_or(here.position.distance(there.position) as f32);
            (fixed.distance(Axis::limited(low.unwrap_or(0.0), length)).colliding(), [there, here])
        }
    };
    give(plan, index, joint, [(other, frames[0]), (Some(own), frames[1])]);
    Ok(())
}

/// Each `Joint.` property must be one that this kind reads, or a field of [`Joint`].
fn check_settings(node: &PlannedNode, kind: Kind) -> Result<(), String> {
    const SETTINGS: [&str; 7] = ["to", "min", "max", "axis", "spring", "motor", "force"];
    const FIELDS: [&str; 8] =
        ["collide", "strength", "linear", "angular", "cone", "distance", "frames", "entities"];
    let read = match kind {
        Kind::Hinge | Kind::Slider => &SETTINGS[..],
        Kind::Rope => &SETTINGS[..3],
        Kind::Ball | Kind::Fixed => &SETTINGS[..1],
    };
    let paths = node.properties.iter().filter_map(|(key, _)| key.strip_prefix("Joint."));
    let mut names = paths.filter_map(|path| path.split('.').next());
    match names.find(|name| !read.contains(name) && !FIELDS.contains(name)) {
        None => Ok(()),
        Some(name) if SETTINGS.contains(&name) => {
            Err(format!("a {kind:?} joint has no `Joint.{name}`"))
        }
        Some(name) => {
            let known = SETTINGS.into_iter().chain(FIELDS);
            Err(tickwind_assets::Error::unknown("setting of a joint", name, known).to_string())
        }
    }
}

/// With all its axes locked, and no entities yet.
pub(super) fn blank() -> Joint {
    Joint::fixed(Entity::blank(), Vec3::ZERO, Entity::blank(), Vec3::ZERO)
}

/// The nearest node at or above this one that has a body.
pub(super) fn body_of(plan: &Plan, node: usize) -> Option<usize> {
    plan.ancestry(node).find(|&node| plan.nodes[node].has_body)
}

/// Each end is a body, or else the world, and the joint's frame on it, in the level's frame.
pub(super) fn give(
    plan: &mut Plan,
    index: usize,
    mut joint: Joint,
    ends: [(Option<usize>, Pose); 2],
) {
    let ends = ends.map(|(body, frame)| (body.unwrap_or_else(|| world(plan)), frame));
    joint.frames = ends.map(|(body, frame)| plan.nodes[body].pose.inverse() * frame);
    let keys = ends.map(|(body, _)| plan.nodes[body].key.clone());
    let node = &mut plan.nodes[index];
    node.set::<Joint>("", &joint);
    node.refer::<Joint>("entities.0", &keys[0]);
    node.refer::<Joint>("entities.1", &keys[1]);
}

/// A static body that nothing meets.
fn world(plan: &mut Plan) -> usize {
    if plan.nodes.last().is_none_or(|node| node.key != WORLD) {
        let mut node = PlannedNode {
            key: WORLD.into(),
            is_spawned: true,
            has_body: true,
            ..PlannedNode::default()
        };
        node.set::<Body>("", &Body::fixed(Collider::Sphere(0.01)).layers(0, 0));
        plan.nodes.push(node);
    }
    plan.nodes.len() - 1
}
