//! The shapes of a level's bodies. Bodies that are alike share one.

use super::plan::{Plan, PlannedNode};
use super::tree::Tree;
use std::collections::BTreeMap;
use tickwind_assets::{Hitbox, Mesh, Model};
use tickwind_math::portable::max;
use tickwind_math::{Mat4, Pose, Quat, Vec3};
use tickwind_physics::Shape;
use tickwind_sim::{Body, Collider, ModelId, Piece, Pieces};
use tickwind_wire::{Data, digest};

/// The most hulls that one mesh is cut into.
const PIECES: u8 = 16;
/// Placings that agree to within one part in this many, or that share of a metre, count as the same.
const STEPS: f32 = 4096.0;
/// Half the thickness in metres that a flat thing's box is given.
const THINNEST: f32 = 0.005;

/// How a node collides: the values of the property `Collider`. All but the first three go round its bounding box.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Mesh,
    Hull,
    Pieces,
    Box,
    Sphere,
    Capsule,
    Cylinder,
    None,
}

/// One of the things that a body's shape is made of.
#[derive(Clone)]
pub(super) enum Source {
    /// The meshes of nodes, each with what takes it into the body's frame. With no mesh, a node is a cube 2 m wide,
    /// as Blender draws an empty.
    Nodes(Fit, Vec<(usize, Mat4)>),
    /// One that is already in the body's frame.
    Shape(Shape, Pose),
}

pub(super) struct Shapes<'a, 'b> {
    tree: &'a Tree<'a>,
    pub pieces: &'a mut Pieces<'b>,
    known: BTreeMap<u64, Result<ModelId, String>>,
}

impl<'a, 'b> Shapes<'a, 'b> {
    pub fn new(tree: &'a Tree<'a>, pieces: &'a mut Pieces<'b>) -> Self {
        Self { tree, pieces, known: BTreeMap::new() }
    }

    /// Gives a node a body of this kind, whose shape is all of `sources`.
    pub fn give(&mut self, plan: &mut Plan, index: usize, body: Body, sources: &[Source]) {
        let node = &mut plan.nodes[index];
        match self.prefab_of(node, sources) {
            Ok(prefab) => {
                (node.has_body, node.moves) = (true, body.kind != tickwind_sim::BodyKind::Static);
                node.set::<Body>("kind", &body.kind);
                node.set::<Body>("collider", &Collider::Model(prefab));
            }
            Err(cause) => {
                node.properties.retain(|(key, _)| !key.starts_with("Body."));
                plan.fault(index, format_args!("it cannot be made solid: {cause}"));
            }
        }
    }

    fn prefab_of(&mut self, node: &PlannedNode, sources: &[Source]) -> Result<ModelId, String> {
        let key = digest(&sources.iter().map(|source| self.key_of(source)).collect::<Vec<_>>());
        if !self.known.contains_key(&key) {
            let parts: Result<Vec<_>, _> =
                sources.iter().map(|source| self.shape_of(source)).collect();
            let shape = parts.and_then(|parts| match &parts[..] {
                [(only, pose)] if *pose == Pose::IDENTITY => Ok(only.clone()),
                _ => Shape::compound(parts).map_err(|cause| cause.to_string()),
            });
            let (name, place) = (format!("{}'s shape", node.key), node.pose.position.as_vec3());
            self.known.insert(
                key,
                shape.map(|shape| self.pieces.add(&name, Piece::Hitbox(shape), place)),
            );
        }
        self.known[&key].clone()
    }

    fn key_of(&self, source: &Source) -> u64 {
        let coarse =
            |matrix: &Mat4| matrix.to_cols_array().map(|number| (number * STEPS).round() as i64);
        match source {
            Source::Shape(shape, pose) => digest(&(shape.digest(), *pose)),
            Source::Nodes(fit, nodes) => {
                let each = nodes
                    .iter()
                    .map(|(node, at)| (self.tree.model.nodes[*node].meshes.clone(), coarse(at)));
                digest(&(*fit, each.collect::<Vec<_>>()))
            }
        }
    }

    fn shape_of(&self, source: &Source) -> Result<(Shape, Pose), String> {
        let (fit, nodes) = match source {
            Source::Shape(shape, pose) => return Ok((shape.clone(), *pose)),
            Source::Nodes(fit, nodes) => (*fit, nodes),
        };
        let hitbox = match fit {
            Fit::Mesh => Hitbox::Mesh,
            Fit::Hull => Hitbox::Hull,
            Fit::Pieces => Hitbox::Decomposition { pieces: PIECES },
            _ => return self.round_bounds(fit, nodes[0]).map_err(|cause| cause.to_string()),
        };
        let mut all = Mesh::default();
        for &(node, matrix) in nodes {
            for mesh in
                self.tree.model.nodes[node].meshes.iter().map(|&mesh| &self.tree.model.meshes[mesh])
            {
                let (first, order) = (
                    all.positions.len() as u32,
                    if matrix.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] },
                );
                all.positions
                    .extend(mesh.positions.iter().map(|&point| matrix.transform_point3(point)));
                all.triangles.extend(
                    mesh.triangles.iter().map(|corners| order.map(|at| first + corners[at])),
                );
            }
        }
        let shape = hitbox.cook(&Model::from(all)).map_err(|cause| cause.to_string())?;
        Ok((shape.expect("each of those hitboxes has a shape"), Pose::IDENTITY))
    }

    /// A round one stands along the node's Y, which is Blender's Z.
    fn round_bounds(
        &self,
        fit: Fit,
        (node, matrix): (usize, Mat4),
    ) -> tickwind_physics::Result<(Shape, Pose)> {
        let meshes = self.tree.model.nodes[node].meshes.iter();
        let points =
            meshes.flat_map(|&mesh| &self.tree.model.meshes[mesh].positions).map(|&it| (it, it));
        let (low, high) =
            points.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((-Vec3::ONE, Vec3::ONE));
        let (scale, rotation) = scale_and_rotation(matrix);
        let half = ((high - low) / 2.0 * scale).map(|half| max(half, THINNEST));
        let radius = max(half.x, half.z);
        let shape = match fit {
            Fit::Sphere => Shape::sphere(max(radius, half.y)),
            Fit::Capsule => Shape::capsule(radius, max(half.y - radius, THINNEST)),
            Fit::Cylinder => Shape::cylinder(radius, half.y),
            _ => Shape::cuboid(half),
        };
        Ok((shape?, Pose::new(matrix.transform_point3(low.midpoint(high)).as_dvec3(), rotation)))
    }
}

/// For a shape that is its own mirror image, so the scale is never negative.
pub(super) fn scale_and_rotation(matrix: Mat4) -> (Vec3, Quat) {
    let (scale, rotation, _) = matrix.to_scale_rotation_translation();
    (scale.abs(), Some(rotation.normalize()).filter(|it| it.is_finite()).unwrap_or(Quat::IDENTITY))
}
