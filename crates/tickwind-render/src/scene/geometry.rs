//! Flattens a model into one list of vertices, with its triangles sorted by material, so that all
//! its instances take one draw call for each material.

use super::rig::Rig;
use super::table;
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeMap;
use std::ops::Range;
use tickwind_assets::{Instance, Material, Mesh, Model};
use tickwind_math::{Mat3, Mat4, Vec2, Vec3, Vec4};

/// The most of each that fit in the largest buffer that every device allows, 256 MiB.
const MAX_VERTICES: usize = 5_000_000;
const MAX_TRIANGLES: usize = 20_000_000;

/// Mirrors `Vertex` in `shaders/instance.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub(super) position: [f32; 3],
    pub(super) normal: [f32; 3],
    /// Both sets of texture coordinates.
    pub(super) uvs: [f32; 4],
    /// Linear.
    pub(super) color: [u16; 4],
    /// Zero if the mesh has none.
    pub(super) tangent: [i8; 4],
}

impl Vertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Unorm16x4, 11 => Snorm8x4,
        ],
    };
}

/// How a vertex follows a pose. Mirrors `Bend` in `shaders/instance.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bend {
    pub(super) joints: [u16; 4],
    pub(super) weights: [f32; 4],
    /// The range of this vertex's texels in [`Geometry::morphs`].
    pub(super) morphs: [u32; 2],
}

impl Bend {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![13 => Uint16x4, 14 => Float32x4, 15 => Uint32x2],
    };
}

/// The triangles, the lines or the points of one material.
pub(crate) struct Part {
    /// How many indices make each: 3, 2 or 1.
    pub corners: u8,
    pub indices: Range<u32>,
    pub material: Material,
}

#[derive(Default)]
pub(crate) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, unless the model is rigid.
    pub bends: Vec<Bend>,
    /// Two texels for each target that moves a vertex: the position's offset with the index of the
    /// target's weight, then the normal's offset.
    pub morphs: Vec<[f32; 4]>,
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<Part>,
    /// Its lines and points, which have no levels of detail, are not lit and cast no shadows.
    pub strokes: Vec<Part>,
    pub stroke_indices: Vec<u32>,
    /// Whether it is a bare `primitives::cuboid`, whose edges the shader rounds.
    pub is_box: bool,
    pub(super) rig: Option<Rig>,
}

impl Geometry {
    /// Also returns what had to be left out.
    pub fn new(model: &Model) -> (Self, Vec<String>) {
        let mut warnings = Vec::new();
        let built = Self::build(model, &mut warnings).unwrap_or_else(|excess| {
            warnings.push(format!("a model with {excess} is not drawn; split or simplify it"));
            Self::default()
        });
        (built, warnings)
    }

    /// Its parts, and then its strokes.
    pub fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().chain(&self.strokes)
    }

    pub fn position(&self, vertex: usize) -> Vec3 {
        self.vertices[vertex].position.into()
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.vertices.iter().map(|vertex| vertex.position.into()).filter(|at: &Vec3| at.is_finite())
    }

    /// The corner of the least box that is centred on the origin and holds every vertex.
    pub fn half_extents(&self) -> Vec3 {
        self.positions().map(Vec3::abs).fold(Vec3::ZERO, Vec3::max)
    }

    fn build(model: &Model, warnings: &mut Vec<String>) -> Result<Self, String> {
        check_size(model)?;
        let mut geometry = Self { rig: Rig::of(model), ..Self::default() };
        let nodes = model.rest_pose().matrices(model);
        let mut by_material = BTreeMap::<_, Vec<[u32; 3]>>::new();
        let mut strokes = BTreeMap::<_, Vec<u32>>::new();
        for instance in model.instances() {
            let mesh = &model.meshes[instance.mesh];
            let first = geometry.vertices.len() as u32;
            // A rigid model's nodes are baked in. In any other, each node acts as a joint.
            let baked = if geometry.rig.is_some() { Mat4::IDENTITY } else { nodes[instance.node] };
            geometry.add_vertices(mesh, baked);
            geometry.add_bends(model, instance)?;

            let order = if is_mirrored(model, instance, &nodes) { [0, 2, 1] } else { [0, 1, 2] };
            let triangles = whole_triangles(mesh, warnings);
            let placed = triangles.map(|triangle| order.map(|corner| first + triangle[corner]));
            by_material.entry(mesh.material).or_default().extend(placed);
            for (corners, indices) in [(2, mesh.lines.as_flattened()), (1, &mesh.points)] {
                let whole = indices
                    .chunks(corners)
                    .filter(|it| it.iter().all(|&at| (at as usize) < mesh.positions.len()));
                strokes
                    .entry((corners as u8, mesh.material))
                    .or_default()
                    .extend(whole.flatten().map(|at| first + at));
            }
        }
        let material_of = |index: Option<usize>| {
            index.and_then(|at| model.materials.get(at).cloned()).unwrap_or_default()
        };
        for ((corners, material), indices) in strokes.into_iter().filter(|(_, all)| !all.is_empty())
        {
            let (start, mut material) =
                (geometry.stroke_indices.len() as u32, material_of(material));
            material.unlit = true;
            geometry.stroke_indices.extend(indices);
            geometry.strokes.push(Part {
                corners,
                indices: start..geometry.stroke_indices.len() as u32,
                material,
            });
        }
        for (material, triangles) in by_material.into_iter().filter(|(_, all)| !all.is_empty()) {
            let start = geometry.triangles.len() as u32 * 3;
            geometry.triangles.extend(triangles);
            let indices = start..geometry.triangles.len() as u32 * 3;
            geometry.parts.push(Part { corners: 3, indices, material: material_of(material) });
        }
        Ok(geometry)
    }

    fn add_vertices(&mut self, mesh: &Mesh, matrix: Mat4) {
        let normal_matrix = Mat3::from_mat4(matrix).inverse().transpose();
        let side = matrix.determinant().signum();
        self.vertices.extend(mesh.positions.iter().enumerate().map(|(index, &position)| {
            // The shader gives a vertex with no normal the normal of its triangle.
            let normal = normal_matrix * mesh.normals.get(index).copied().unwrap_or(Vec3::ZERO);
            let first = mesh.uvs.get(index).copied().unwrap_or(Vec2::ZERO);
            let second = mesh.second_uvs.get(index).copied().unwrap_or(first);
            let color = mesh.colors.get(index).copied().unwrap_or(Vec4::ONE);
            let tangent = mesh.tangents.get(index).map_or(Vec4::ZERO, |it| {
                matrix
                    .transform_vector3(it.truncate())
                    .normalize_or_zero()
                    .extend(it.w.signum() * side)
            });
            Vertex {
                tangent: (tangent * 127.0).round().to_array().map(|part| part as i8),
                position: matrix.transform_point3(position).into(),
                normal: normal.normalize_or_zero().into(),
                uvs: [first.x, first.y, second.x, second.y],
                color: (color * f32::from(u16::MAX)).to_array().map(|part| part as u16),
            }
        }));
    }

    fn add_bends(&mut self, model: &Model, instance: Instance) -> Result<(), String> {
        let Some(rig) = &mut self.rig else { return Ok(()) };
        let mesh = &model.meshes[instance.mesh];
        let first_joint = rig.joints_for(model, instance)?;
        let first_weight = rig.weights_for(instance.node, mesh.morph_targets.len())?;
        for (index, &position) in mesh.positions.iter().enumerate() {
            let (start, mut morph_reach) = (self.morphs.len() as u32, 0.0);
            for (weight, target) in (first_weight..).zip(&mesh.morph_targets) {
                let [offset, turn] = [&target.positions, &target.normals]
                    .map(|offsets| offsets.get(index).copied().unwrap_or(Vec3::ZERO));
                if offset != Vec3::ZERO || turn != Vec3::ZERO {
                    self.morphs.push(offset.extend(weight as f32).into());
                    self.morphs.push(turn.extend(0.0).into());
                    morph_reach += offset.length();
                }
            }
            if self.morphs.len() > table::MAX_TEXELS {
                return Err(format!("more than {} morph offsets", table::MAX_TEXELS / 2));
            }
            let (joints, weights) = match instance.skin {
                Some(_) => (mesh.joints[index], mesh.weights[index].to_array()),
                None => ([0; 4], [1.0, 0.0, 0.0, 0.0]),
            };
            let joints = joints.map(|joint| first_joint.saturating_add(joint));
            for (joint, _) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                rig.cover(joint, position, morph_reach);
            }
            self.bends.push(Bend { joints, weights, morphs: [start, self.morphs.len() as u32] });
        }
        Ok(())
    }
}

/// A small file can show one large mesh from many nodes, so the sum is checked before it is made.
fn check_size(model: &Model) -> Result<(), String> {
    let total = |count: fn(&Mesh) -> usize| {
        let counts = model.instances().map(|instance| count(&model.meshes[instance.mesh]));
        counts.fold(0, usize::saturating_add)
    };
    if total(|mesh| mesh.positions.len()) > MAX_VERTICES {
        Err(format!("more than {MAX_VERTICES} vertices"))
    } else if total(|mesh| mesh.triangles.len() + mesh.lines.len() + mesh.points.len())
        > MAX_TRIANGLES
    {
        Err(format!("more than {MAX_TRIANGLES} triangles"))
    } else {
        Ok(())
    }
}

fn whole_triangles<'a>(
    mesh: &'a Mesh,
    warnings: &mut Vec<String>,
) -> impl Iterator<Item = &'a [u32; 3]> + use<'a> {
    let vertices = mesh.positions.len();
    let whole = move |triangle: &[u32; 3]| triangle.iter().all(|&at| (at as usize) < vertices);
    if let Some(broken) = mesh.triangles.iter().position(|triangle| !whole(triangle)) {
        warnings.push(format!(
            "triangle {broken} of a mesh names a vertex beyond its {vertices}, and is not drawn"
        ));
    }
    mesh.triangles.iter().filter(move |triangle| whole(triangle))
}

/// Whether the mesh is turned inside out as it stands at rest.
fn is_mirrored(model: &Model, instance: Instance, nodes: &[Mat4]) -> bool {
    let leading_joint = instance.skin.and_then(|skin| {
        let joint = model.meshes[instance.mesh].joints.first()?[0];
        model.skins[skin].joint_matrices(nodes).nth(joint.into())
    });
    leading_joint.unwrap_or(nodes[instance.node]).determinant() < 0.0
}
