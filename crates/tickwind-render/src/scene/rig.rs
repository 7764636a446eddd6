//! Turns a model's poses into the joint matrices and morph weights that the vertex shader reads.

use super::geometry::Geometry;
use super::table::{self, Table};
use std::collections::BTreeMap;
use tickwind_assets::{Instance, Model, ModelPose};
use tickwind_math::{Mat3, Mat4, Vec3, Vec4};

/// A joint's matrix is stored as its top three rows.
const TEXELS_PER_JOINT: usize = 3;
/// A vertex names its joints in 16 bits. Morph weights are held to the same number.
const MAX_JOINTS: usize = u16::MAX as usize;

struct Joint {
    node: usize,
    inverse_bind: Mat4,
    /// The box round the vertices that follow it, if any do.
    covered: Option<(Vec3, Vec3)>,
    /// How far morphs at full weight can move any of them, in metres.
    morph_reach: f32,
}

/// What moves a set of vertices: a skin, or one node that carries them rigidly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mover {
    Skin(usize),
    Node(usize),
}

pub(super) struct Rig {
    /// The model's nodes, and nothing else of it.
    skeleton: Model,
    joints: Vec<Joint>,
    first_joints: BTreeMap<Mover, u16>,
    /// The node and target of each morph weight.
    weights: Vec<(usize, usize)>,
}

impl Rig {
    /// `None` for a model that nothing can move.
    pub fn of(model: &Model) -> Option<Self> {
        let morphs = model.meshes.iter().any(|mesh| !mesh.morph_targets.is_empty());
        (morphs || !model.skins.is_empty() || !model.clips.is_empty()).then(|| Self {
            skeleton: Model { nodes: model.nodes.clone(), ..Model::default() },
            joints: Vec::new(),
            first_joints: BTreeMap::new(),
            weights: Vec::new(),
        })
    }

    /// The first of the joints that move `instance`, which are added if they are new.
    pub fn joints_for(&mut self, model: &Model, instance: Instance) -> Result<u16, String> {
        let mover = instance.skin.map_or(Mover::Node(instance.node), Mover::Skin);
        if let Some(&first) = self.first_joints.get(&mover) {
            return Ok(first);
        }
        let first = self.joints.len() as u16;
        let joint =
            |(&node, &inverse_bind)| Joint { node, inverse_bind, covered: None, morph_reach: 0.0 };
        match instance.skin.map(|skin| &model.skins[skin]) {
            Some(skin) => {
                self.joints.extend(skin.joints.iter().zip(&skin.inverse_binds).map(joint))
            }
            None => self.joints.push(joint((&instance.node, &Mat4::IDENTITY))),
        }
        if self.joints.len() > MAX_JOINTS {
            return Err(format!("more than {MAX_JOINTS} joints"));
        }
        self.first_joints.insert(mover, first);
        Ok(first)
    }

    /// Adds the weights of a node's first `targets` morph targets, and returns the first.
    pub fn weights_for(&mut self, node: usize, targets: usize) -> Result<usize, String> {
        let first = self.weights.len();
        if first + targets > MAX_JOINTS {
            return Err(format!("more than {MAX_JOINTS} morph weights"));
        }
        self.weights.extend((0..targets).map(|target| (node, target)));
        Ok(first)
    }

    /// Notes that a vertex follows `joint`, so that a pose's radius takes it in.
    pub fn cover(&mut self, joint: u16, position: Vec3, morph_reach: f32) {
        if let Some(joint) = self.joints.get_mut(usize::from(joint)) {
            let (min, max) = joint.covered.unwrap_or((position, position));
            joint.covered = Some((min.min(position), max.max(position)));
            joint.morph_reach = joint.morph_reach.max(morph_reach);
        }
    }

    /// Appends a pose's texels, and returns how far the posed model reaches from its origin.
    fn encode(&self, pose: &ModelPose, texels: &mut Vec<[f32; 4]>) -> f32 {
        let weights = self.weights.iter().map(|&(node, target)| {
            pose.morph_weights.get(node).and_then(|all| all.get(target)).copied().unwrap_or(0.0)
        });
        let heaviest = weights.clone().map(f32::abs).fold(0.0, f32::max);
        let nodes = pose.matrices(&self.skeleton);
        let mut radius = 0.0_f32;
        for joint in &self.joints {
            let matrix = nodes[joint.node] * joint.inverse_bind;
            texels.extend([0, 1, 2].map(|row| matrix.row(row).to_array()));
            if let Some((min, max)) = joint.covered {
                let half = (max - min) / 2.0 + joint.morph_reach * heaviest;
                let centre = matrix.transform_point3((min + max) / 2.0);
                radius = radius.max((centre.abs() + Mat3::from_mat4(matrix).abs() * half).length());
            }
        }
        texels.extend(weights.map(|weight| [weight, 0.0, 0.0, 0.0]));
        radius
    }
}

/// Two poses for each posed instance of one model, after a pair of rest poses for all the others.
pub(crate) struct Poses {
    rig: Rig,
    pub(super) table: Table,
    /// The first texels of pairs that no instance uses.
    free: Vec<u32>,
    /// By a pair's first texel: its later pose, and the radius of that. The next pair as a rule begins with it.
    ends: BTreeMap<u32, (ModelPose, f32)>,
}

impl Poses {
    /// Also returns the radius at rest.
    pub(super) fn new(rig: Rig) -> (Self, f32) {
        let mut rest = Vec::new();
        let radius = rig.encode(&rig.skeleton.rest_pose(), &mut rest);
        (
            Self {
                rig,
                table: Table::new(rest.repeat(2)),
                free: Vec::new(),
                ends: BTreeMap::new(),
            },
            radius,
        )
    }

    /// Where a pose's morph weights start, and how long a pose is, in texels.
    pub fn layout(&self) -> [u32; 2] {
        let joints = self.rig.joints.len() * TEXELS_PER_JOINT;
        [joints as u32, (joints + self.rig.weights.len()) as u32]
    }

    /// Stores a pair of poses at `first`, which is found if it is `None`. Returns their radius.
    pub fn set(
        &mut self,
        first: &mut Option<u32>,
        from: &ModelPose,
        to: &ModelPose,
    ) -> Result<f32, String> {
        let nodes = self.rig.skeleton.nodes.len();
        if let Some(other) = [from, to].iter().map(|pose| pose.locals.len()).find(|&n| n != nodes) {
            return Err(format!("a pose of {other} nodes was ignored, as its model has {nodes}"));
        }
        let (length, is_still) = (self.layout()[1] as usize, std::ptr::eq(from, to));
        let mut texels = Vec::with_capacity(2 * length);
        let from_radius = match first.and_then(|at| Some((at as usize, self.ends.get(&at)?))) {
            Some((at, (end, radius))) if end == from => {
                texels.extend((at + length..at + 2 * length).map(|at| self.table.get(at)));
                *radius
            }
            _ => self.rig.encode(from, &mut texels),
        };
        let to_radius = if is_still {
            texels.extend_from_within(..);
            from_radius
        } else {
            self.rig.encode(to, &mut texels)
        };
        if !texels.as_flattened().iter().fold(true, |all, number| all & number.is_finite()) {
            return Err("a model's pose that is not finite was ignored".into());
        }
        let at = first.or_else(|| self.free.pop()).unwrap_or(self.table.len() as u32);
        if at as usize + texels.len() > table::MAX_TEXELS {
            return Err("too many instances of one model are posed; the rest stand still".into());
        }
        self.table.write(*first.insert(at) as usize, &texels);
        if is_still {
            self.ends.remove(&at);
        } else {
            let (end, radius) = self.ends.entry(at).or_default();
            end.locals.clone_from(&to.locals);
            end.morph_weights.clone_from(&to.morph_weights);
            *radius = to_radius;
        }
        Ok(from_radius.max(to_radius))
    }

    /// Where a vertex is, `progress` of the way through the pair of poses at `first`. This is
    /// `posed` of `shaders/instance.wgsl`, for picking.
    pub fn bend(&self, geometry: &Geometry, vertex: usize, first: u32, progress: f32) -> Vec3 {
        let [first_weight, length] = self.layout().map(|texels| texels as usize);
        let texel = |index: usize| {
            let [from, to] = [0, length].map(|pose| self.table.get(first as usize + pose + index));
            Vec4::from(from).lerp(to.into(), progress)
        };
        let bend = &geometry.bends[vertex];
        let morphs = &geometry.morphs[bend.morphs[0] as usize..bend.morphs[1] as usize];
        let offsets = morphs
            .iter()
            .step_by(2)
            .map(|&[x, y, z, weight]| Vec3::new(x, y, z) * texel(first_weight + weight as usize).x);
        let point = (geometry.position(vertex) + offsets.sum::<Vec3>()).extend(1.0);
        let pulls = bend.joints.iter().zip(bend.weights).map(|(&joint, weight)| {
            let rows = usize::from(joint) * TEXELS_PER_JOINT;
            Vec3::from([0, 1, 2].map(|row| texel(rows + row).dot(point))) * weight
        });
        pulls.sum()
    }

    pub fn free(&mut self, first: u32) {
        self.free.push(first);
        self.ends.remove(&first);
    }
}
