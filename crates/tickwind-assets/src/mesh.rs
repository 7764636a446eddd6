use tickwind_math::{Vec2, Vec3, Vec4};
use tickwind_wire::Data;

/// Triangles, lines or points that share one material. Each vertex list is as long as `positions`, or is empty
/// where its description allows.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Metres, in the mesh's own frame.
    pub positions: Vec<Vec3>,
    /// Unit vectors. The readers make them where a file has none, but leave zeros for lines and points.
    pub normals: Vec<Vec3>,
    /// Unit vectors along U, with 1 or −1 in W for the side that V is on. May be empty.
    pub tangents: Vec<Vec4>,
    /// Texture coordinates, from the top left. May be empty.
    pub uvs: Vec<Vec2>,
    /// A second set of texture coordinates, often for a light map. May be empty.
    pub second_uvs: Vec<Vec2>,
    /// Linear RGBA, which multiplies the material's colour. May be empty.
    pub colors: Vec<Vec4>,
    /// Vertex indices, counter-clockwise seen from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Pairs of vertex indices, drawn one pixel wide. They collide with nothing.
    pub lines: Vec<[u32; 2]>,
    /// Vertex indices, each drawn as one pixel.
    pub points: Vec<u32>,
    /// Each vertex's four heaviest joints, as indices into [`Skin::joints`](crate::Skin::joints).
    /// Empty when the mesh is rigid.
    pub joints: Vec<[u16; 4]>,
    /// The weights of `joints`, heaviest first and summing to 1.
    pub weights: Vec<Vec4>,
    /// Shapes that a node's morph weights mix in.
    pub morph_targets: Vec<MorphTarget>,
    /// An index into [`Model::materials`](crate::Model::materials); `None` is the default one.
    pub material: Option<usize>,
}

/// Offsets that are added to a mesh's vertices in proportion to a weight.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// The name that the exporter gave it, or nothing.
    pub name: String,
    /// One offset for each vertex, in metres.
    pub positions: Vec<Vec3>,
    /// One offset for each normal. May be empty.
    pub normals: Vec<Vec3>,
}

impl Mesh {
    /// The surface of all triangles, in square metres.
    pub fn area(&self) -> f64 {
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize].as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        self.triangles.iter().map(area).fold(0.0, |sum, area| sum + area)
    }

    /// Gives each triangle three vertices of its own, which carry the triangle's normal.
    pub fn shade_flat(&mut self) {
        fn spread<T: Copy>(values: &mut Vec<T>, corners: &[u32]) {
            if !values.is_empty() {
                *values = corners.iter().map(|&index| values[index as usize]).collect();
            }
        }
        let corners = self.triangles.as_flattened();
        spread(&mut self.positions, corners);
        self.tangents.clear();
        spread(&mut self.uvs, corners);
        spread(&mut self.second_uvs, corners);
        spread(&mut self.colors, corners);
        spread(&mut self.joints, corners);
        spread(&mut self.weights, corners);
        for target in &mut self.morph_targets {
            spread(&mut target.positions, corners);
            target.normals.clear();
        }
        let normal = |[a, b, c]: &[Vec3; 3]| [(*b - *a).cross(*c - *a).normalize_or(Vec3::Y); 3];
        self.normals = self.positions.as_chunks().0.iter().flat_map(normal).collect();
        for (first, triangle) in (0..).step_by(3).zip(&mut self.triangles) {
            *triangle = [first, first + 1, first + 2];
        }
    }
}
