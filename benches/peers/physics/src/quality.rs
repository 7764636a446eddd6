//! A scene's error in metres, from the scene at its start and an engine's poses at its end.

use std::collections::BTreeMap;
use tickwind_physics::math::portable::max;
use tickwind_physics::math::{DVec3, Pose, Vec3};
use tickwind_physics::{BodyKind, Filter, Frames, Settings, ShapeKind, World};

/// The farthest that any of the topmost bodies has dropped.
pub fn top_sinks(start: &World, poses: &[Pose]) -> f64 {
    let heights = || start.bodies().map(|body| body.pose().position.y);
    let top = heights().fold(f64::MIN, max);
    let tops = heights().zip(poses).filter(|(height, _)| *height == top);
    tops.map(|(_, pose)| (top - pose.position.y).abs()).fold(0.0, max)
}

pub fn spheres_overlap(start: &World, poses: &[Pose]) -> f64 {
    let spheres = start.bodies().zip(poses).filter_map(|(body, pose)| match body.shape().kind() {
        ShapeKind::Sphere(radius) => Some((pose.position, f64::from(radius))),
        _ => None,
    });
    let spheres: Vec<(DVec3, f64)> = spheres.collect();
    let pairs =
        spheres.iter().enumerate().flat_map(|(i, a)| spheres[..i].iter().map(move |b| (a, b)));
    pairs.map(|(a, b)| a.1 + b.1 - a.0.distance(b.0)).fold(0.0, max)
}

pub fn joints_gape(start: &World, poses: &[Pose]) -> f64 {
    let places: BTreeMap<_, _> = start.bodies().map(|body| body.id()).zip(0..).collect();
    let gaps = start.joints().map(|joint| {
        let (Frames::Local(frames) | Frames::World(frames)) = joint.def().frames;
        let [a, b] =
            [0, 1].map(|side| (poses[places[&joint.def().bodies[side]]] * frames[side]).position);
        a.distance(b)
    });
    gaps.fold(0.0, max)
}

pub fn deepest_in_ground(start: &World, poses: &[Pose]) -> f64 {
    let ground = Filter::default().without(BodyKind::Dynamic);
    let dynamic = start.bodies().zip(poses).filter(|(body, _)| body.kind() == BodyKind::Dynamic);
    let depths = dynamic.filter_map(|(body, pose)| {
        // One that has gone right through is as deep as the surface is above it.
        let under = start.raycast(pose.position, Vec3::Y, 1e3, &ground).map(|hit| hit.distance);
        under.or_else(|| {
            Some(-start.overlap(body.shape(), *pose).filter(&ground).nearest()?.distance)
        })
    });
    depths.fold(0.0, max).into()
}

pub fn deepest_foot(start: &World, poses: &[Pose]) -> f64 {
    // A character's origin is at its feet, and may be under a slope that its capsule is clear of.
    let ground = Filter::default().without(BodyKind::Dynamic);
    let characters = start.bodies().zip(poses).filter(|(body, _)| body.is_character());
    let depths = characters.filter_map(|(body, pose)| {
        let buried =
            start.raycast(pose.to_world(Vec3::Y), Vec3::Y, 1e3, &ground).map(|hit| hit.distance);
        buried.or_else(|| {
            Some(-start.overlap(body.shape(), *pose).filter(&ground).nearest()?.distance)
        })
    });
    depths.fold(0.0, max).into()
}

/// Between any two bodies. One that has left the ground's edge or gone through it is not counted.
pub fn deepest_overlap(start: &World, poses: &[Pose]) -> f64 {
    let mut end = World::load(&start.save(), Settings::default()).expect("it was just saved");
    for (body, pose) in start.bodies().zip(poses) {
        end.set_pose(body.id(), Pose::new(pose.position, pose.rotation.normalize()))
            .expect("it is finite");
    }
    let depths = end.bodies().filter(|body| body.kind() == BodyKind::Dynamic).filter_map(|body| {
        let others = Filter::default().excluding(body.id());
        Some(-end.overlap(body.shape(), body.pose()).filter(&others).nearest()?.distance)
    });
    depths.fold(0.0, max).into()
}
