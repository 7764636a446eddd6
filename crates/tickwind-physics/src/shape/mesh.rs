//! Triangle meshes, with a tree and with each edge's neighbour.

use crate::codec::Sink;
use crate::error::{MAX_SIZE, Result, check_within, invalid};
use crate::geometry::{Aabb, Tree};
use tickwind_math::glam::Vec3Swizzles;
use tickwind_math::portable::max;
use tickwind_math::{Digest, Vec2, Vec3, vec2};

/// The most triangles, and the most vertices, in one mesh.
pub(crate) const MAX_TRIANGLES: usize = 1 << 24;
/// A triangle lower than this fraction of its longest edge has no reliable normal.
const SLIVER: f32 = 1e-6;
/// A heightfield is searched cell by cell below this width. Beyond it the tree skips more.
const MAX_CELLS_ACROSS: u32 = 4;
const NO_WING: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub columns: usize,
    pub cell: f32,
}

#[derive(Debug)]
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    /// As given, so that hits can name them. Degenerate ones are left out of `solid`.
    pub triangles: Vec<[u32; 3]>,
    /// The triangle that each item of the tree stands for.
    pub solid: Vec<u32>,
    pub tree: Tree,
    /// For each edge of each triangle, the far corner of the triangle on its other side.
    wings: Vec<[u32; 3]>,
    /// For each triangle, the sine of the steepest angle at which a neighbour falls away, as seen
    /// from its front and from its back. It is 1 from a right angle on, and at an open edge.
    falls: Vec<[f32; 2]>,
    /// If it is a heightfield, and so the top of solid ground.
    pub grid: Option<Grid>,
    pub digest: u64,
}

impl Mesh {
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, grid: Option<Grid>) -> Result<Self> {
        let count = vertices.len().max(triangles.len());
        if count > MAX_TRIANGLES {
            return Err(invalid("a mesh's size", count, format_args!("at most {MAX_TRIANGLES}")));
        }
        vertices.iter().try_for_each(|&vertex| check_within("a vertex", vertex, MAX_SIZE))?;
        for (number, triangle) in triangles.iter().enumerate() {
            if let Some(index) = triangle.iter().find(|&&index| index as usize >= vertices.len()) {
                let need = format_args!("below the number of vertices, {}", vertices.len());
                return Err(invalid(
                    "an index",
                    format_args!("{index} in triangle {number}"),
                    need,
                ));
            }
        }
        let corners = |triangle: u32| triangles[triangle as usize].map(|i| vertices[i as usize]);
        let solid: Vec<u32> =
            (0..triangles.len() as u32).filter(|&t| has_area(corners(t))).collect();
        if solid.is_empty() {
            return Err(invalid("the number of triangles with an area", 0, "at least 1"));
        }
        let tree = Tree::of(solid.iter().map(|&triangle| Aabb::of_points(corners(triangle))));
        let wings = find_wings(&vertices, &triangles, &solid);
        let falls = (0..).zip(&wings).map(|(triangle, wings)| {
            falls(corners(triangle), wings.map(|wing| vertices.get(wing as usize).copied()))
        });
        let falls = falls.collect();
        let mut digest = Digest::new(if grid.is_some() { 4 } else { 1 });
        digest.list(vertices.iter().copied(), Sink::vec3);
        triangles.as_flattened().iter().for_each(|&index| digest.u32(index));
        Ok(Self { vertices, triangles, solid, tree, wings, falls, grid, digest: digest.finish() })
    }

    #[inline(always)]
    pub fn corners(&self, triangle: u32, scale: Vec3) -> [Vec3; 3] {
        let ([a, b, c], vertices) = (self.triangles[triangle as usize], &self.vertices);
        [vertices[a as usize] * scale, vertices[b as usize] * scale, vertices[c as usize] * scale]
    }

    /// The triangle of a heightfield that is over or under a point, before scaling.
    #[inline]
    pub fn triangle_at(&self, point: Vec3) -> Option<u32> {
        let Grid { columns, cell } = self.grid?;
        let cells = vec2((columns - 1) as f32, (self.vertices.len() / columns - 1) as f32);
        let place = (point - self.vertices[0]).xz() / cell;
        let (cell, within) = (place.as_uvec2(), place - place.as_uvec2().as_vec2());
        (place.cmpge(Vec2::ZERO) & place.cmplt(cells)).all().then(|| {
            2 * (cell.y * (columns as u32 - 1) + cell.x) + u32::from(within.x + within.y > 1.0)
        })
    }

    /// Visits the triangles whose boxes overlap `bounds`, before scaling.
    #[inline]
    pub fn triangles_near(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        if let Some(Grid { columns, cell }) = self.grid
            && self.solid.len() == self.triangles.len()
        {
            let last = vec2((columns - 2) as f32, (self.vertices.len() / columns - 2) as f32);
            // A little to spare, since a place is rounded otherwise than a vertex.
            let place = |corner: Vec3| (corner - self.vertices[0]).xz() / cell;
            let low = (place(bounds.min) - 0.01).clamp(Vec2::ZERO, last).as_uvec2();
            let high = (place(bounds.max) + 0.01).clamp(Vec2::ZERO, last).as_uvec2();
            if (high - low).max_element() < MAX_CELLS_ACROSS {
                for row in (low.y..=high.y).map(|z| z * (columns as u32 - 1)) {
                    for triangle in 2 * (row + low.x)..2 * (row + high.x + 1) {
                        if Aabb::of_points(self.corners(triangle, Vec3::ONE)).overlaps(bounds) {
                            visit(triangle);
                        }
                    }
                }
                return;
            }
        }
        self.tree.overlapping(bounds, |item| visit(self.solid[item as usize]));
    }

    /// The most that a triangle's neighbours can fall away once scaled, from its front and its back.
    #[inline]
    pub fn falls(&self, triangle: u32, scale: Vec3) -> [f32; 2] {
        let ([front, back], skew) =
            (self.falls[triangle as usize], scale.max_element() / scale.min_element());
        [front * skew, back * skew]
    }

    /// The far corner of the neighbour across each edge, where edge `i` starts at corner `i`.
    pub fn wings(&self, triangle: u32, scale: Vec3) -> [Option<Vec3>; 3] {
        self.wings[triangle as usize].map(|i| self.vertices.get(i as usize).map(|&v| v * scale))
    }
}

fn has_area([a, b, c]: [Vec3; 3]) -> bool {
    let longest = max(a.distance_squared(b), max(b.distance_squared(c), c.distance_squared(a)));
    (b - a).cross(c - a).length() > max(SLIVER * longest, 1e-12)
}

fn falls(corners @ [a, b, c]: [Vec3; 3], wings: [Option<Vec3>; 3]) -> [f32; 2] {
    let front = (b - a).cross(c - a).normalize_or_zero();
    (0..3).fold([0.0; 2], |[in_front, behind], edge| {
        let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        let out = wings[edge].and_then(|wing| (wing - from).reject_from(along).try_normalize());
        let Some(out) = out else { return [1.0; 2] };
        let is_folded = out.dot(along.cross(front)) <= 0.0;
        let fall = |sine: f32| if is_folded && sine > -SLIVER { 1.0 } else { sine };
        [max(in_front, fall(-out.dot(front))), max(behind, fall(out.dot(front)))]
    })
}

/// Edges are matched by position, since exporters split vertices wherever normals or UVs differ.
fn find_wings(vertices: &[Vec3], triangles: &[[u32; 3]], solid: &[u32]) -> Vec<[u32; 3]> {
    let position = |index: u32| (vertices[index as usize] + 0.0).to_array().map(f32::to_bits);
    let mut edges = Vec::with_capacity(solid.len() * 3);
    for &triangle in solid {
        let corners = triangles[triangle as usize].map(position);
        for side in 0..3 {
            let (from, to) = (corners[side], corners[(side + 1) % 3]);
            edges.push(([from.min(to), from.max(to)], triangle, side as u8));
        }
    }
    edges.sort_unstable();
    let mut wings = vec![[NO_WING; 3]; triangles.len()];
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        if let [first, second] = shared {
            for (&(_, near, side), &(_, far, far_side)) in [(first, second), (second, first)] {
                wings[near as usize][side as usize] =
                    triangles[far as usize][(far_side as usize + 2) % 3];
            }
        }
    }
    wings
}
