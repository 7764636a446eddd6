//! A ragdoll's bodies and joints, from when it lets go until it stands again.

use super::skeleton::{Limb, limbs_of, node_poses};
use super::{Limbs, Ragdoll, Stance};
use crate::Ride;
use std::sync::Arc;
use tickwind_ecs::{Entity, Parent};
use tickwind_math::portable::{atan2, max, min};
use tickwind_math::{Pose, Quat, Vec3, vec3};
use tickwind_plugins::{Figure, PresentScene, Puppet, PuppetBone};
use tickwind_sim::{
    Axis, Body, Character, Collider, Joint, JointTargets, Observer, Predicted, Remote, Velocity,
    Walker,
};

/// The layer of a wobbly ragdoll's limbs, which its own character does not collide with.
const WOBBLY_LAYER: u32 = 1 << 31;
/// The natural frequencies, in rad/s, of a muscle of 1 and of the springs that hold up the hips; and their damping.
const MUSCLE: f32 = 18.0;
const HIPS: f32 = 14.0;
const DAMPING: f32 = 0.7;
/// The share of its spin that a limb loses each second, which stands for the friction of flesh.
const FLESH: f32 = 1.5;
/// For one that is no character, in kilograms.
const USUAL_MASS: f32 = 70.0;
/// In rad/s, so that one who turns about at once is swung round and not spun.
const MAX_GUIDE_SPIN: f32 = 12.0;
/// For how many ticks a fade that has ended is kept, since remote players draw the past.
const FADE_KEPT: u64 = 60;

fn skeleton_of(world: &Observer, entity: Entity) -> Option<Arc<[Limb]>> {
    let Figure { prefab, scale, .. } = *world.get(entity)?;
    let (model, key) = (world.assets().model(prefab)?, tickwind_wire::digest(&(prefab, scale)));
    let limbs: Arc<[Limb]> = crate::memo::memo(world, key, || limbs_of(model, scale).into());
    Some(limbs).filter(|it| !it.is_empty())
}

/// Where the clips would have each limb's body, in the entity's frame.
fn clip_poses(world: &Observer, entity: Entity, skeleton: &[Limb]) -> Option<Vec<Pose>> {
    let figure = *world.get::<Figure>(entity)?;
    let nodes = node_poses(
        world.assets().model(figure.prefab)?,
        &world.scene().clip_pose(entity)?,
        figure.scale,
    );
    Some(skeleton.iter().map(|limb| nodes[limb.node] * limb.in_node).collect())
}

/// One for each limb and one for the guide, unless it has them.
pub(super) fn entities_needed(world: &Observer, entity: Entity) -> usize {
    skeleton_of(world, entity)
        .filter(|_| !world.has::<Limbs>(entity) && world.has::<Pose>(entity))
        .map_or(0, |it| it.len() + 1)
}

pub(super) fn change_stance(
    game: &mut Predicted,
    entity: Entity,
    ragdoll: Ragdoll,
    spawned: Vec<Entity>,
) {
    // A rider's pose is in the vehicle's frame, and limbs need the world's.
    game.get_out(entity);
    let (skeleton, old) =
        (skeleton_of(game, entity), game.get::<Limbs>(entity).as_deref().cloned());
    let limbs = old.or_else(|| make(game, entity, skeleton.as_ref()?, spawned));
    match (limbs, skeleton.filter(|_| ragdoll.stance != Stance::Standing)) {
        (Some(limbs), Some(skeleton)) => {
            set_up(game, entity, Limbs { set_up: ragdoll, ..limbs }, &skeleton)
        }
        (Some(limbs), None) => stand_up(game, entity, &limbs, ragdoll.rise_time),
        (None, _) => game
            .fault_once("a `Ragdoll` needs a `Pose`, and a `Figure` whose model has meshes".into()),
    }
}

/// Puts the limbs where the entity is drawn, and has it drawn from them.
fn make(
    game: &mut Predicted,
    entity: Entity,
    skeleton: &[Limb],
    mut bodies: Vec<Entity>,
) -> Option<Limbs> {
    let (guide, pose, figure) =
        (bodies.pop()?, *game.get::<Pose>(entity)?, *game.get::<Figure>(entity)?);
    let nodes = node_poses(
        game.assets().model(figure.prefab)?,
        &game.scene().model_pose(entity)?,
        figure.scale,
    );
    // An impulse that it was given in this tick is in its velocity, and has yet to move it.
    let velocity = game.get::<Walker>(entity).map_or(Vec3::ZERO, |it| it.velocity + it.walking());
    for (limb, &body) in skeleton.iter().zip(&bodies) {
        let place = pose * nodes[limb.node] * limb.in_node;
        game.insert(
            body,
            (place.turned(place.rotation.normalize()), Velocity::linear(velocity), Parent(entity)),
        );
    }
    let bones = skeleton
        .iter()
        .zip(&bodies)
        .map(|(limb, &body)| PuppetBone::on_body(limb.node, body, limb.in_node.inverse()));
    game.insert(entity, Puppet::new(bones.collect()));
    game.insert(guide, Parent(entity));
    let character = game.get::<Character>(entity).map(|it| *it);
    Some(Limbs { bodies, guide, set_up: Ragdoll::default(), character })
}

fn set_up(game: &mut Predicted, entity: Entity, limbs: Limbs, skeleton: &[Limb]) {
    let (Ragdoll { stance, muscle, .. }, own) = (limbs.set_up, limbs.character);
    let (mass, is_wobbly) = (own.map_or(USUAL_MASS, |it| it.mass), stance == Stance::Wobbly);
    let (layers, mask) = own.map_or((1, u32::MAX), |it| (it.layers, it.mask));
    let rate = if stance == Stance::Limp { 0.0 } else { MUSCLE * max(muscle, 0.0).sqrt() };
    for (limb, &body) in skeleton.iter().zip(&limbs.bodies) {
        let solid = Body::dynamic(Collider::Capsule(limb.radius, limb.half_height))
            .mass(mass * limb.share)
            .angular_damping(FLESH);
        game.insert(
            body,
            solid
                .layers(if is_wobbly { WOBBLY_LAYER } else { layers }, mask)
                .rolling_resistance(0.1),
        );
        if let Some(&parent) = limb.parent.and_then(|it| limbs.bodies.get(it)) {
            game.insert(body, joint_of(limb, [parent, body], mass * limb.inertia, rate));
        }
    }
    let (hips, guide) = (limbs.bodies[0], limbs.guide);
    if let Some(place) = game.get::<Pose>(hips).map(|it| *it).filter(|_| is_wobbly) {
        let mut tie = Joint::fixed(guide, Vec3::ZERO, hips, Vec3::ZERO);
        (tie.linear, tie.angular) = (
            [sprung(Axis::FREE, mass, HIPS); 3],
            [sprung(Axis::FREE, mass * skeleton[0].inertia, HIPS); 3],
        );
        game.insert(guide, (Body::kinematic(Collider::Sphere(0.05)).layers(0, 0).sensor(), place));
        game.insert(hips, tie);
        own.into_iter().for_each(|it| game.insert(entity, it.with(|it| it.mask &= !WOBBLY_LAYER)));
    } else {
        game.remove::<Joint>(hips);
        game.remove::<Body>(guide);
        game.remove::<Character>(entity);
        game.remove::<Walker>(entity);
    }
    game.insert(entity, limbs);
}

fn sprung(axis: Axis, inertia: f32, rate: f32) -> Axis {
    if rate > 0.0 {
        axis.sprung(0.0, inertia * rate * rate, 2.0 * DAMPING * inertia * rate)
    } else {
        axis
    }
}

fn joint_of(limb: &Limb, [parent, own]: [Entity; 2], inertia: f32, rate: f32) -> Joint {
    let (mut joint, twist) =
        (Joint::fixed(parent, Vec3::ZERO, own, Vec3::ZERO), sprung(limb.twist, inertia, rate));
    joint.frames = limb.frames;
    let Some(cone) = limb.cone else { return joint.hinge(twist) };
    joint = joint.socket(cone, twist);
    joint.angular[1..].fill(sprung(Axis::FREE, inertia, rate));
    joint
}

/// The bones start from where the bodies lie, and fade to the clip.
fn stand_up(game: &mut Predicted, entity: Entity, limbs: &Limbs, seconds: f32) {
    let ticks = (max(seconds, 0.0) * game.rules().tick_rate as f32) as u64;
    let fading = game.get::<Puppet>(entity).map(|it| it.fading(game.scene(), entity, ticks));
    fading.into_iter().for_each(|it| game.insert(entity, it));
    limbs.bodies.iter().chain([&limbs.guide]).for_each(|&it| game.despawn(it));
    limbs.character.into_iter().for_each(|it| game.insert(entity, it));
    game.remove::<Limbs>(entity);
}

/// Gives each muscle the angles that the clip has, and moves the guide to where the clip has the hips.
pub(super) fn follow_clips(game: &mut Predicted) {
    for entity in game.query::<&Limbs>().without::<Remote>().entities() {
        let limbs = game
            .get::<Limbs>(entity)
            .filter(|it| it.set_up.stance != Stance::Limp)
            .as_deref()
            .cloned();
        let Some((limbs, skeleton)) = limbs.zip(skeleton_of(game, entity)) else { continue };
        let Some(poses) = clip_poses(game, entity, &skeleton) else { continue };
        for ((limb, &body), pose) in skeleton.iter().zip(&limbs.bodies).zip(&poses) {
            let Some(parent) = limb.parent else { continue };
            let turn = (poses[parent].rotation * limb.frames[0].rotation).conjugate()
                * pose.rotation
                * limb.frames[1].rotation;
            match game.has::<JointTargets>(body) {
                true => game.set(body, JointTargets(angles_of(turn))),
                false => game.insert(body, JointTargets(angles_of(turn))),
            }
        }
        if let Some((from, place)) =
            game.body(limbs.guide).map(|it| it.pose()).zip(game.body(entity).map(|it| it.pose()))
        {
            // It hangs this much low on its springs.
            let sag = -game.rules().gravity / (HIPS * HIPS);
            let to = place
                .turned(game.get::<Pose>(entity).map_or(place.rotation, |it| it.rotation))
                * poses[0];
            let mut velocity = Velocity::between(
                from,
                Pose::new(to.position + sag.as_dvec3(), to.rotation.normalize()),
                game.dt(),
            );
            velocity.angular = velocity.angular.clamp_length_max(MAX_GUIDE_SPIN);
            game.set(limbs.guide, velocity);
        }
    }
}

/// The twist about X and the swings about Y and Z, as a [`Joint`] measures them.
fn angles_of(turn: Quat) -> Vec3 {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    let x = turn * Vec3::X;
    2.0 * vec3(
        atan2(turn.x, turn.w),
        atan2(-x.z, max(1.0 + x.x, 1e-3)),
        atan2(x.y, max(1.0 + x.x, 1e-3)),
    )
}

/// Keeps a fallen ragdoll's own pose under its hips, for cameras and for getting up, and ends each fade.
pub(super) fn follow_bodies(game: &mut Predicted) {
    for (limbs, mut pose) in game.query::<(&Limbs, &mut Pose)>().without::<Character>().iter() {
        let lowest = limbs
            .bodies
            .iter()
            .filter_map(|&it| game.body(it))
            .map(|it| it.bounds().0.y)
            .fold(f64::MAX, min);
        let hips = game
            .body(limbs.bodies[0])
            .filter(|it| !it.is_asleep() && limbs.set_up.stance != Stance::Wobbly);
        hips.inspect(|it| pose.set(Pose::new(it.pose().position.with_y(lowest), pose.rotation)));
    }
    for (entity, puppet) in game.query::<(Entity, &Puppet)>().without::<Limbs>().iter() {
        if puppet.faded_at().is_some_and(|end| game.tick() > end + FADE_KEPT) {
            game.remove_later::<Puppet>(entity);
        }
    }
}
