//! Working out a ragdoll's limbs from a model: their shapes from its skin, and their limits from its clips.

use tickwind_assets::{Model, ModelPose};
use tickwind_math::portable::{self, max, min};
use tickwind_math::{Mat3, Mat4, Pose, Quat, Vec3};
use tickwind_sim::Axis;

/// A bone whose skin is shorter than this share of the model, such as a finger, is a part of its parent's limb.
const SHORTEST: f32 = 0.11;
const MAX_LIMBS: usize = 20;
/// How many moments of each clip are looked at.
const SAMPLES: usize = 8;
/// The cone and the twist of a joint, in radians: the least, the most, and what is added to what the clips show.
const CONE: [f32; 3] = [0.6, 1.5, 0.25];
const TWIST: [f32; 3] = [0.3, 0.8, 0.15];
/// A joint is a hinge if the clips turn it by over the first of these, and by under the second about any other axis.
const HINGE: [f32; 2] = [0.4, 0.2];
/// How much further than in any clip a hinge bends, in its main way.
const FLEXION: f32 = 0.8;
/// No limb is lighter than this share of the mean, since the solver is poor at chains of unequal masses.
const LIGHTEST: f32 = 0.4;

pub(super) struct Limb {
    pub node: usize,
    /// Comes before it in the list. Only the first has none.
    pub parent: Option<usize>,
    /// Of a capsule.
    pub radius: f32,
    pub half_height: f32,
    /// The body's pose in the node's frame.
    pub in_node: Pose,
    /// Its share of the mass.
    pub share: f32,
    /// Its joint's frames, in its parent's body and in its own.
    pub frames: [Pose; 2],
    /// With `None` it is a hinge.
    pub cone: Option<f32>,
    pub twist: Axis,
    /// That of it and all beyond it about its joint, for each kilogram of the whole.
    pub inertia: f32,
}

/// Each node's pose in the frame of an entity whose figure has this scale.
pub(super) fn node_poses(model: &Model, pose: &ModelPose, scale: Vec3) -> Vec<Pose> {
    let rigid = |matrix: &Mat4| {
        let (_, rotation, position) =
            (Mat4::from_scale(scale) * *matrix).to_scale_rotation_translation();
        Some(Pose::new(position.as_dvec3(), rotation.normalize()))
            .filter(Pose::is_finite)
            .unwrap_or_default()
    };
    pose.matrices(model).iter().map(rigid).collect()
}

pub(super) fn limbs_of(model: &Model, scale: Vec3) -> Vec<Limb> {
    let (rest, mut clouds) =
        (node_poses(model, &model.rest_pose(), scale), skin_by_node(model, scale));
    let nodes = choose_nodes(model, &mut clouds);
    let mut limbs: Vec<Limb> =
        nodes.iter().map(|&node| fit(node, &clouds[node], rest[node])).collect();
    for at in 1..limbs.len() {
        let mut ancestors = ancestors(model, limbs[at].node);
        limbs[at].parent =
            ancestors.find_map(|node| nodes[..at].iter().position(|&it| it == node)).or(Some(0));
    }
    separate(&mut limbs, &rest);
    let mean = limbs.iter().map(Limb::volume).sum::<f32>() / limbs.len() as f32;
    let total: f32 = limbs.iter().map(|it| max(it.volume(), LIGHTEST * mean)).sum();
    limbs.iter_mut().for_each(|it| it.share = max(it.volume(), LIGHTEST * mean) / total);
    let moments = model.clips.iter().flat_map(|clip| {
        (0..SAMPLES).map(move |at| (clip, clip.duration * at as f32 / (SAMPLES - 1) as f32))
    });
    let seen = moments.map(|(clip, time)| {
        let mut pose = model.rest_pose();
        clip.sample(time, &mut pose);
        node_poses(model, &pose, scale)
    });
    let seen: Vec<_> = seen.chain([rest.clone()]).collect();
    (0..limbs.len()).for_each(|at| join(&mut limbs, at, &rest, &seen));
    limbs
}

fn ancestors(model: &Model, node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(model.nodes[node].parent, |&it| model.nodes[it].parent)
        .take(model.nodes.len())
}

/// The vertices that each node moves most, at rest.
fn skin_by_node(model: &Model, scale: Vec3) -> Vec<Vec<Vec3>> {
    let (matrices, mut clouds) =
        (model.rest_pose().matrices(model), vec![Vec::new(); model.nodes.len()]);
    for instance in model.instances() {
        let (mesh, skin) = (&model.meshes[instance.mesh], instance.skin.map(|it| &model.skins[it]));
        let joints: Vec<Mat4> = skin.iter().flat_map(|it| it.joint_matrices(&matrices)).collect();
        for (at, &position) in mesh.positions.iter().enumerate() {
            let heaviest = skin.zip(mesh.joints.get(at)).and_then(|(skin, it)| {
                Some((*skin.joints.get(usize::from(it[0]))?, *joints.get(usize::from(it[0]))?))
            });
            let (node, matrix) = heaviest.unwrap_or((instance.node, matrices[instance.node]));
            clouds[node].push(matrix.transform_point3(position) * scale);
        }
    }
    clouds
}

fn size_of(points: impl Iterator<Item = Vec3>) -> f32 {
    let bounds = points.fold(None, |all: Option<(Vec3, Vec3)>, it| {
        Some(all.map_or((it, it), |(low, high)| (low.min(it), high.max(it))))
    });
    bounds.map_or(0.0, |(low, high)| (high - low).max_element())
}

/// The nodes that get a limb, parents first. The skin of each other goes to its parent.
fn choose_nodes(model: &Model, clouds: &mut [Vec<Vec3>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..model.nodes.len()).collect();
    order.sort_by_key(|&node| ancestors(model, node).count());
    let has_skins = !model.skins.is_empty();
    let is_bone = |node| !has_skins || model.skins.iter().any(|skin| skin.joints.contains(&node));
    let mut shortest = SHORTEST * size_of(clouds.iter().flatten().copied());
    loop {
        for &node in order.iter().rev() {
            if let Some(parent) = model.nodes[node]
                .parent
                .filter(|_| !is_bone(node) || size_of(clouds[node].iter().copied()) < shortest)
            {
                let points = std::mem::take(&mut clouds[node]);
                clouds[parent].extend(points);
            }
        }
        let chosen: Vec<_> = order
            .iter()
            .copied()
            .filter(|&node| size_of(clouds[node].iter().copied()) >= max(shortest, 1e-3))
            .collect();
        if chosen.len() <= MAX_LIMBS {
            return chosen;
        }
        shortest *= 1.2;
    }
}

/// The direction along which these vectors reach furthest, by power iteration.
fn main_axis(vectors: impl Iterator<Item = Vec3>) -> Vec3 {
    let spread =
        vectors.fold(Mat3::ZERO, |sum, it| sum + Mat3::from_cols(it * it.x, it * it.y, it * it.z));
    (0..24)
        .fold(Vec3::new(0.4, 0.8, 0.45), |axis, _| (spread * axis).normalize_or(axis))
        .normalize()
}

fn fit(node: usize, points: &[Vec3], rest: Pose) -> Limb {
    let mean = points.iter().sum::<Vec3>() / points.len() as f32;
    let axis = main_axis(points.iter().map(|it| it - mean));
    let along = || points.iter().map(|it| (it - mean).dot(axis));
    let (low, high) = (along().fold(f32::MAX, min), along().fold(f32::MIN, max));
    let radius =
        points.iter().map(|it| (it - mean).reject_from_normalized(axis).length()).sum::<f32>()
            / points.len() as f32;
    let radius = radius.clamp(0.1 * (high - low), 0.5 * (high - low));
    let body = Pose::new(
        (mean + axis * (low + high) / 2.0).as_dvec3(),
        Quat::from_rotation_arc(Vec3::Y, axis),
    );
    let (half_height, in_node) =
        (max((high - low) / 2.0 - radius, 0.1 * radius), rest.inverse() * body);
    Limb {
        node,
        parent: None,
        radius,
        half_height,
        in_node,
        share: 0.0,
        frames: [Pose::IDENTITY; 2],
        cone: None,
        twist: Axis::FREE,
        inertia: 0.0,
    }
}

impl Limb {
    fn volume(&self) -> f32 {
        self.radius * self.radius * (self.half_height + self.radius)
    }
}

/// Thins the limbs that overlap at rest and have no joint between them, which would spring apart.
fn separate(limbs: &mut [Limb], rest: &[Pose]) {
    let spine = |it: &Limb| {
        let (pose, half) = (rest[it.node] * it.in_node, it.half_height);
        [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share| pose.to_world(Vec3::Y * half * share))
    };
    for (a, b) in (0..limbs.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let gaps = spine(&limbs[a])
            .into_iter()
            .flat_map(|from| spine(&limbs[b]).map(|to| from.distance(to) as f32));
        let room = gaps.fold(f32::MAX, min) / (limbs[a].radius + limbs[b].radius);
        if limbs[b].parent != Some(a) && room < 1.0 {
            [a, b].into_iter().for_each(|at| limbs[at].radius *= max(room, 0.6));
        }
    }
}

/// Sets a limb's joint, about the middle of the turns in `seen`.
fn join(limbs: &mut [Limb], at: usize, rest: &[Pose], seen: &[Vec<Pose>]) {
    let (limb, origin) = (&limbs[at], rest[limbs[at].node].position);
    let is_beyond = |&other: &usize| {
        std::iter::successors(Some(other), |&it| limbs[it].parent).any(|it| it == at)
    };
    let about_joint = |it: &Limb| {
        it.share
            * ((rest[it.node] * it.in_node).position.distance_squared(origin) as f32
                + (it.half_height + it.radius) * (it.half_height + it.radius) / 3.0)
    };
    let inertia = (0..limbs.len()).filter(is_beyond).map(|it| about_joint(&limbs[it])).sum();
    let Some(parent) = limb.parent else { return limbs[at].inertia = inertia };
    let above = &limbs[parent];
    let relative =
        |poses: &[Pose]| poses[above.node].rotation.conjugate() * poses[limb.node].rotation;
    let turns = seen.iter().map(|poses| relative(rest).conjugate() * relative(poses));
    let turns: Vec<Vec3> =
        turns.map(|it| if it.w < 0.0 { -it } else { it }.normalize().to_scaled_axis()).collect();

    let axis = main_axis(turns.iter().copied());
    let (low, high) = turns
        .iter()
        .fold((0.0, 0.0), |(low, high), it| (min(low, it.dot(axis)), max(high, it.dot(axis))));
    let is_only_child =
        above.parent.is_some() && limbs.iter().filter(|it| it.parent == Some(parent)).count() == 1;
    let is_flat = turns.iter().all(|it| it.reject_from_normalized(axis).length() < HINGE[1]);
    let (middle, axis, cone, twist) = if is_only_child && is_flat && high - low > HINGE[0] {
        let (low, high) = if high > -low {
            (low - 0.05, min(high + FLEXION, 2.6))
        } else {
            (max(low - FLEXION, -2.6), high + 0.05)
        };
        (axis * (low + high) / 2.0, axis, None, (high - low) / 2.0)
    } else {
        let (middle, bone) =
            (turns.iter().sum::<Vec3>() / turns.len() as f32, limb.in_node.rotation * Vec3::Y);
        let widest = |part: &dyn Fn(Vec3) -> f32, [least, most, margin]: [f32; 3]| {
            (turns.iter().map(|it| part(it - middle)).fold(0.0, portable::max) + margin)
                .clamp(least, most)
        };
        (
            middle,
            bone,
            Some(widest(&|it| it.reject_from_normalized(bone).length(), CONE)),
            widest(&|it| it.dot(bone).abs(), TWIST),
        )
    };
    let in_node = Pose::IDENTITY.turned(Quat::from_rotation_arc(Vec3::X, axis));
    let centred = rest[limb.node] * Pose::IDENTITY.turned(Quat::from_scaled_axis(middle)) * in_node;
    let frames =
        [(rest[above.node] * above.in_node).inverse() * centred, limb.in_node.inverse() * in_node];
    let limb = &mut limbs[at];
    (limb.frames, limb.cone, limb.twist, limb.inertia) = (
        frames.map(|it| it.turned(it.rotation.normalize())),
        cone,
        Axis::limited(-twist, twist),
        inertia,
    );
}
