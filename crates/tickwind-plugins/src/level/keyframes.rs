//! An object whose keyframes move more than a picture, as a lift's do. Its entity follows them, and takes its
//! body, its light and its children along.

use super::plan::Plan;
use super::tree::{Tree, rigid_part};
use crate::route::lead;
use tickwind_assets::{Channel, Clip, Property};
use tickwind_ecs::Component;
use tickwind_math::{Pose, Quat, Vec3, portable};
use tickwind_sim::{Body, BodyKind, Predicted, Remote};

/// Samples in a second, as Blender has frames. A clip that would need more than `MOST` has them further apart.
const RATE: f32 = 24.0;
const MOST: usize = 720;

/// A loop of poses. Where the entity is follows from the tick, so it is predicted exactly.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Keyframes {
    /// Its pose at rest, which the offsets are from.
    pub base: Pose,
    seconds: f32,
    /// At even times, from the start to the end.
    offsets: Vec<(Vec3, Quat)>,
}

/// Whether `top` moves as one rigid thing, and there is more at or below it than meshes.
pub(super) fn suits(tree: &Tree<'_>, plan: &Plan, top: usize) -> bool {
    let (model, nodes) = (tree.model, tree.below(top));
    let deforms = |channel: &Channel| match channel.property {
        Property::Translation | Property::Rotation => false,
        Property::Scale => channel.values.chunks(3).any(|scale| {
            !Vec3::from_slice(scale).abs_diff_eq(model.nodes[top].transform.scale, 1e-4)
        }),
        Property::MorphWeights => true,
    };
    let mut channels = model.clips.iter().flat_map(|clip| &clip.channels);
    !channels.any(|channel| channel.node == top && deforms(channel))
        && nodes.iter().all(|&node| model.nodes[node].skin.is_none())
        && nodes.iter().any(|&node| is_more_than_seen(tree, plan, node))
        && plan.ancestry(top).all(|node| !plan.nodes[node].is_keyed)
}

/// Whether a node has a light, physics or what may be a component.
pub(super) fn is_more_than_seen(tree: &Tree<'_>, plan: &Plan, node: usize) -> bool {
    let is_ours = |key: &str| key.starts_with(char::is_uppercase) && key != "Play";
    plan.nodes[node].properties.iter().any(|(key, _)| is_ours(key))
        || tree.model.nodes[node].light.is_some()
        || tree.model.physics.nodes.contains_key(&node)
}

/// `clip` is of a model that has only that node.
pub(super) fn add(tree: &Tree<'_>, plan: &mut Plan, index: usize, clip: &Clip) {
    let (node, bearer) = (&mut plan.nodes[index], tree.bearer(index));
    let above = tree.model.nodes[index].parent.map(|it| tree.matrices[it]).unwrap_or_default();
    let below = (bearer != index).then(|| tree.model.nodes[bearer].transform.matrix());
    let steps = ((clip.duration * RATE).round() as usize).clamp(1, MOST);
    let mut pose = tree.model.subset(&[index]).rest_pose();
    let offsets = (0..=steps).map(|step| {
        clip.sample(clip.duration * step as f32 / steps as f32, &mut pose);
        let matrix = above * pose.locals[0].matrix() * below.unwrap_or_default();
        let offset = node.pose.inverse() * rigid_part(matrix);
        (offset.position.as_vec3(), offset.rotation)
    });
    let offsets: Vec<_> = offsets.collect();
    node.set::<Keyframes>("seconds", &clip.duration);
    node.set::<Keyframes>("offsets", &offsets);
    (node.is_keyed, node.moves) = (true, true);
}

impl Keyframes {
    /// How many times it has gone round by then, and the share of another.
    fn rounds(&self, seconds: f64) -> f64 {
        seconds / portable::max(f64::from(self.seconds), 1e-3)
    }

    /// `share` is from 0 to 1.
    fn pose(&self, share: f64) -> Pose {
        let place = share * self.offsets.len().saturating_sub(1) as f64;
        let key = |at: usize| self.offsets.get(at).or(self.offsets.last()).copied();
        let [(from, turn), (to, next)] =
            [0, 1].map(|later| key(place as usize + later).unwrap_or_default());
        let amount = place.fract() as f32;
        self.base * Pose::new(from.lerp(to, amount).as_dvec3(), turn.lerp(next, amount))
    }
}

/// A body that the game has made dynamic is let go.
pub(super) fn follow(game: &mut Predicted) {
    let rate = f64::from(game.rules().tick_rate);
    let is_near = |a: Pose, b: Pose| {
        a.position.distance(b.position) < 0.01 && a.rotation.dot(b.rotation).abs() > 0.9999
    };
    for entity in game.query::<&Keyframes>().without::<Remote>().entities() {
        let is_loose = game.get::<Body>(entity).is_some_and(|it| it.kind == BodyKind::Dynamic);
        let from = game.get::<Pose>(entity).map(|pose| *pose).unwrap_or_default();
        let Some(keys) = game.get::<Keyframes>(entity).filter(|_| !is_loose) else { continue };
        let [before, now] =
            [1, 0].map(|ago| keys.rounds(game.tick().0.saturating_sub(ago) as f64 / rate));
        // One that is off its course, or whose clip starts again somewhere else, jumps there.
        let restarts = before.floor() != now.floor() && !is_near(keys.pose(0.0), keys.pose(1.0));
        let jumps = restarts || !is_near(from, keys.pose(before.fract()));
        let to = keys.pose(now.fract());
        drop(keys);
        lead(game, entity, [from, to], jumps);
    }
}
