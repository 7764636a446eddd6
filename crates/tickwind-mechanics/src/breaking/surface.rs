//! What pieces look like: their share of a model's surface, and the faces that were inside it.

use super::pattern::{Face, Pattern, Piece};
use tickwind_assets::Mesh;
use tickwind_math::{Vec2, Vec3, Vec4};

/// Where a whole has several convex parts, each takes what is within this share of the whole's size.
const MARGIN: f32 = 0.02;
/// An inner face has the colour of the surface beside it, times this.
const INNER_SHADE: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uvs: [Vec2; 2],
    color: Vec4,
}

/// Keeps the points whose product with `normal` is at most `offset`.
#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    offset: f32,
}

impl Pattern {
    /// The meshes of a set of pieces, each with the material of the one of `outside` that it is cut from. With no
    /// `outside`, they have the pieces' own faces.
    pub fn meshes(&self, set: u64, outside: &[Mesh]) -> Vec<Mesh> {
        let boxes = self.0.iter().map(Piece::bounds);
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let margin = MARGIN * low.distance(high);
        let is_convex = self.0.iter().all(|it| it.part == 0);
        let mut meshes: Vec<_> =
            outside.iter().map(|it| Mesh { material: it.material, ..Mesh::default() }).collect();
        meshes.resize_with(outside.len().max(1), Mesh::default);
        for (_, piece) in self.each(set) {
            // A convex whole's pieces share out all of the surface, however far that sticks out of them.
            let bounds = piece.faces.iter().filter(|it| it.neighbour.is_some() || !is_convex);
            let planes: Vec<_> = bounds
                .filter_map(|it| Plane::of(it, if it.neighbour.is_some() { 0.0 } else { margin }))
                .collect();
            // The widest patch of its surface: the area, the mesh and the middle.
            let mut widest = (0.0, 0, Vertex::PLAIN);
            for (at, source) in outside.iter().enumerate() {
                for triangle in &source.triangles {
                    let corners = triangle.map(|index| Vertex::of(source, index as usize));
                    let patch = planes.iter().fold(corners.to_vec(), |it, plane| plane.clip(it));
                    let area = area_of(patch.iter().map(|it| it.position)).length();
                    if area > widest.0 {
                        widest = (area, at, patch[0].towards(patch[1], 0.5).towards(patch[2], 0.3));
                    }
                    add_fan(&mut meshes[at], &patch);
                }
            }
            for face in &piece.faces {
                let is_shown = match face.neighbour {
                    Some(other) => set >> other & 1 == 0,
                    None => outside.is_empty() || self.is_against(!set, piece, face, margin),
                };
                let (normal, like) = (area_of(face.corners.iter().copied()), widest.2);
                let color = if outside.is_empty() { like.color } else { like.color * INNER_SHADE };
                let corner = |&position| Vertex {
                    position,
                    normal: normal.normalize_or(Vec3::Y),
                    color,
                    ..like
                };
                if is_shown {
                    add_fan(
                        &mut meshes[widest.1],
                        &face.corners.iter().map(corner).collect::<Vec<_>>(),
                    );
                }
            }
        }
        meshes.retain(|it| !it.triangles.is_empty());
        meshes
    }

    /// Whether an outer face of one convex part lies against a piece of another, among `set`.
    fn is_against(&self, set: u64, piece: &Piece, face: &Face, margin: f32) -> bool {
        let middle = face.corners.iter().sum::<Vec3>() / face.corners.len() as f32;
        let beyond = middle + area_of(face.corners.iter().copied()).normalize_or_zero() * margin;
        self.each(set).any(|(_, other)| {
            let mut planes = other.faces.iter().filter_map(|it| Plane::of(it, 0.0));
            other.part != piece.part && planes.all(|it| it.height(beyond) <= 0.0)
        })
    }
}

impl Plane {
    /// `None` for a face with no area.
    fn of(face: &Face, margin: f32) -> Option<Self> {
        let normal = area_of(face.corners.iter().copied()).try_normalize()?;
        Some(Self { normal, offset: normal.dot(face.corners[0]) + margin })
    }

    fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    fn clip(&self, polygon: Vec<Vertex>) -> Vec<Vertex> {
        if polygon.iter().all(|it| self.height(it.position) <= 0.0) {
            return polygon;
        }
        let mut kept = Vec::new();
        for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [from, to] = [a, b].map(|it| self.height(it.position));
            kept.extend((from <= 0.0).then_some(a));
            kept.extend(((from <= 0.0) != (to <= 0.0)).then(|| a.towards(b, from / (from - to))));
        }
        kept
    }
}

impl Vertex {
    const PLAIN: Self =
        Self { position: Vec3::ZERO, normal: Vec3::Y, uvs: [Vec2::ZERO; 2], color: Vec4::ONE };

    fn of(mesh: &Mesh, index: usize) -> Self {
        Self {
            position: mesh.positions[index],
            normal: mesh.normals.get(index).copied().unwrap_or(Vec3::Y),
            uvs: [&mesh.uvs, &mesh.second_uvs].map(|it| it.get(index).copied().unwrap_or_default()),
            color: mesh.colors.get(index).copied().unwrap_or(Vec4::ONE),
        }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            normal: self.normal.lerp(other.normal, share).normalize_or(self.normal),
            uvs: [0, 1].map(|set| self.uvs[set].lerp(other.uvs[set], share)),
            color: self.color.lerp(other.color, share),
        }
    }
}

/// A flat polygon's normal, times its area.
fn area_of(mut corners: impl Iterator<Item = Vec3>) -> Vec3 {
    let first = corners.next().unwrap_or_default();
    let add = |(sum, last): (Vec3, Vec3), it: Vec3| (sum + last.cross(it - first), it - first);
    corners.fold((Vec3::ZERO, Vec3::ZERO), add).0 / 2.0
}

fn add_fan(mesh: &mut Mesh, polygon: &[Vertex]) {
    let first = mesh.positions.len() as u32;
    mesh.triangles.extend((2..polygon.len() as u32).map(|at| [first, first + at - 1, first + at]));
    for vertex in polygon {
        mesh.positions.push(vertex.position);
        mesh.normals.push(vertex.normal);
        mesh.uvs.push(vertex.uvs[0]);
        mesh.second_uvs.push(vertex.uvs[1]);
        mesh.colors.push(vertex.color);
    }
}
