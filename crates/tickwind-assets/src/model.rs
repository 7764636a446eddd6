use crate::{Clip, ClipId, Error, Image, Material, Mesh, ModelPose, Transform};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use tickwind_math::{Mat4, Vec3, portable};
use tickwind_wire::{Bytes, Data};

/// A tree of nodes, with the meshes that hang on it and the clips that move it.
///
/// Every index in a model that was read from a file is in range, and every number is finite. The
/// methods rely on that, so keep to it when building a model in code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// Each is stored once, however many nodes show it.
    pub meshes: Vec<Mesh>,
    /// What the meshes refer to.
    pub materials: Vec<Material>,
    /// What the materials refer to.
    pub images: Vec<Image>,
    /// By their index, the files of the images that have not been decoded, and so have no pixels.
    /// A match keeps its models so, since only what draws them needs the pixels.
    pub picture_files: BTreeMap<usize, Bytes>,
    /// What skinned nodes refer to.
    pub skins: Vec<Skin>,
    /// What lit nodes refer to.
    pub lights: Vec<Light>,
    /// In file order.
    pub clips: Vec<Clip>,
    /// How a B3D file counts its frames.
    pub timeline: Option<Timeline>,
    /// By node, the custom properties that a glTF file gives it or its mesh.
    pub extras: BTreeMap<usize, Map<String, Value>>,
    /// What a glTF file says of bodies, colliders and joints.
    pub physics: GltfPhysics,
    /// What was wrong with the file but did not stop it loading, such as a missing texture.
    pub warnings: Vec<String>,
}

/// A frame in a model's tree: a bone, a holder of meshes, or only a named place.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The name in the file, or nothing. Names may repeat.
    pub name: String,
    /// An index into [`Model::nodes`], lower than this node's own.
    pub parent: Option<usize>,
    /// Its place in its parent when no clip plays.
    pub transform: Transform,
    /// Indices into [`Model::meshes`].
    pub meshes: Vec<usize>,
    /// An index into [`Model::skins`]. It bends those of the meshes that have joints.
    pub skin: Option<usize>,
    /// One weight for each morph target of its meshes, when no clip plays.
    pub morph_weights: Vec<f32>,
    /// An index into [`Model::lights`].
    pub light: Option<usize>,
    /// A camera, which looks along its −Z.
    pub camera: Option<Projection>,
    /// Whether its meshes and light are left out, as they are outside a file's default scene.
    pub hidden: bool,
    /// Whether the file made it a joint of a skin.
    pub bone: bool,
}

/// What a camera sees.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// With this many radians from the top of the picture to its bottom.
    Perspective(f32),
    /// With this many metres from the top of the picture to its bottom.
    Orthographic(f32),
}

/// The objects of `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`, as the file has them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GltfPhysics {
    /// Each node's own, by its index in [`Model::nodes`].
    pub nodes: BTreeMap<usize, Value>,
    /// The materials, filters and joints that those refer to.
    pub shared: Value,
    /// The shapes that they refer to.
    pub shapes: Value,
    /// The index in [`Model::nodes`] of each node that they can name.
    pub places: Vec<usize>,
}

/// A B3D file's one run of frames. If it has keys, they are the model's first clip, and each
/// sequence is a further one.
#[derive(Data, Clone, Debug, PartialEq)]
pub struct Timeline {
    /// Its length.
    pub frames: u32,
    /// Frames a second: the file's own figure, or 30 where it has none.
    pub fps: f32,
    /// The ranges that the file names.
    pub sequences: Vec<Sequence>,
}

/// A named range of a [`Timeline`], both ends included.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// What the file calls it.
    pub name: String,
    /// A frame number.
    pub first: i32,
    /// A frame number.
    pub last: i32,
}

/// The nodes that bend a mesh.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// Indices into [`Model::nodes`].
    pub joints: Vec<usize>,
    /// For each joint, from the mesh's frame to the joint's, as they stood when bound.
    pub inverse_binds: Vec<Mat4>,
}

impl Skin {
    /// For each joint, the matrix that takes a vertex to the model's frame, given the nodes'
    /// [`ModelPose::matrices`]. The matrix of the node that holds the mesh plays no part.
    pub fn joint_matrices<'a>(&'a self, nodes: &'a [Mat4]) -> impl Iterator<Item = Mat4> + 'a {
        self.joints.iter().zip(&self.inverse_binds).map(|(&joint, bind)| nodes[joint] * *bind)
    }
}

/// A source of light at a node's origin, shining along the node's −Z.
#[derive(Data, Clone, Debug, PartialEq)]
pub struct Light {
    /// The name in the file, or nothing.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// Metres beyond which it lights nothing.
    pub range: Option<f32>,
}

/// The shape of a [`Light`].
#[derive(Data, Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays, like the sun's.
    Directional,
    /// Equal in all directions.
    Point,
    /// A cone.
    Spot {
        /// Radians from the axis at which it starts to fade.
        inner_angle: f32,
        /// Radians from the axis at which it is gone.
        outer_angle: f32,
    },
}

/// One showing of a mesh by a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    /// An index into [`Model::nodes`].
    pub node: usize,
    /// An index into [`Model::meshes`].
    pub mesh: usize,
    /// An index into [`Model::skins`], when the node has a skin and the mesh has joints.
    pub skin: Option<usize>,
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        let nodes = vec![Node { meshes: vec![0], ..Node::default() }];
        Self { nodes, meshes: vec![Mesh { material: None, ..mesh }], ..Self::default() }
    }
}

/// The frames a second of a model whose file does not say.
pub(crate) const DEFAULT_FPS: f32 = 30.0;

impl Model {
    /// The first clip of that name.
    ///
    /// # Errors
    /// There is none. The error offers the nearest name.
    pub fn clip(&self, name: &str) -> Result<ClipId, Error> {
        ClipId::find(name, self.clips.iter().map(|clip| clip.name.as_str()))
    }

    /// The index of the first node of that name.
    ///
    /// # Errors
    /// There is none. The error offers the nearest name.
    pub fn node(&self, name: &str) -> Result<usize, Error> {
        let names = self.nodes.iter().map(|node| node.name.as_str());
        let found = names.clone().position(|other| other == name);
        found.ok_or_else(|| Error::unknown("node", name, names))
    }

    /// Frames a second: those of the [`timeline`](Self::timeline), or else 30.
    pub fn fps(&self) -> f32 {
        self.timeline.as_ref().map_or(DEFAULT_FPS, |timeline| timeline.fps)
    }

    /// Everything that there is to draw.
    pub fn instances(&self) -> impl Iterator<Item = Instance> + '_ {
        let shown = self.nodes.iter().enumerate().filter(|(_, node)| !node.hidden);
        shown.flat_map(move |(index, node)| {
            node.meshes.iter().map(move |&mesh| {
                let skin = node.skin.filter(|_| !self.meshes[mesh].joints.is_empty());
                Instance { node: index, mesh, skin }
            })
        })
    }

    /// The pose in which no clip plays.
    pub fn rest_pose(&self) -> ModelPose {
        let mut pose = ModelPose::default();
        pose.reset(self);
        pose
    }

    /// All triangles as the model stands at rest, in the model's frame and counter-clockwise from
    /// the front, mirrored nodes included. The bits are the same on every platform.
    pub fn collision_mesh(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        self.flatten(&self.rest_pose())
    }

    /// Like [`collision_mesh`](Self::collision_mesh), in any pose: morphed, skinned and placed.
    /// The vertices are those of each of [`instances`](Self::instances) in turn.
    pub fn flatten(&self, pose: &ModelPose) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let matrices = pose.matrices(self);
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for instance in self.instances() {
            let first = positions.len() as u32;
            let placed = self.place(instance, pose, &matrices);
            positions.extend(placed.positions());
            triangles
                .extend(placed.triangles().map(|triangle| triangle.map(|index| first + index)));
        }
        (positions, triangles)
    }

    /// The least and greatest corner of the box around the model at rest; zeros if it is empty.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        bounds(&self.collision_mesh().0)
    }
}

pub(crate) fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    let pick = |a: Vec3, b: Vec3, choose: fn(f32, f32) -> f32| {
        Vec3::new(choose(a.x, b.x), choose(a.y, b.y), choose(a.z, b.z))
    };
    let boxes = points.iter().map(|&point| (point, point));
    boxes
        .reduce(|a, b| (pick(a.0, b.0, portable::min), pick(a.1, b.1, portable::max)))
        .unwrap_or_default()
}
