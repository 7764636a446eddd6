//! Triangle meshes, with a tree and with each edge's neighbour.

use super::Convex;
use crate::codec::Sink;
use crate::error::{MAX_SIZE, Result, check_within, invalid};
use crate::geometry::quad::{BASELINE, Quad, Vectors, lanes};
use crate::geometry::{Aabb, Beam, Boxes, Tree, sort_into_fours};
use arrayvec::ArrayVec;
use fearless_simd::{Simd, dispatch};
use std::ops::Range;
use tickwind_math::glam::Vec3Swizzles;
use tickwind_math::portable::max;
use tickwind_math::{Digest, Vec2, Vec3, vec2};

/// The most triangles, and the most vertices, in one mesh.
pub(crate) const MAX_TRIANGLES: usize = 1 << 24;
/// A triangle lower than this fraction of its longest edge has no reliable normal.
const SLIVER: f32 = 1e-6;
/// A heightfield is searched cell by cell below this width. Beyond it the tree skips more. The tiles must fit in a
/// batch of the tree's.
const MAX_CELLS_ACROSS: u32 = 6;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub columns: usize,
    pub cell: f32,
}

/// Up to four triangles that are near each other, one to a lane.
#[derive(Debug)]
#[repr(align(64))]
pub(crate) struct Tile {
    corners: [Quad; 3],
    triangles: [u32; 4],
    /// The sine of the steepest angle at which a neighbour falls away, as seen from the front and from
    /// the back. It is 1 from a right angle on, and at an open edge.
    pub falls: [[f32; 4]; 2],
}

impl Tile {
    /// Before scaling.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S) -> [Vectors<S>; 3] {
        let [a, b, c] = &self.corners;
        [a.load(simd), b.load(simd), c.load(simd)]
    }

    /// Those of one triangle, before scaling.
    #[inline(always)]
    fn corners_of(&self, lane: usize) -> [Vec3; 3] {
        let [a, b, c] = &self.corners;
        [a.get(lane), b.get(lane), c.get(lane)]
    }

    #[inline(always)]
    pub fn piece(&self, lane: usize, scale: Vec3) -> Convex<'static> {
        let [a, b, c] = self.corners_of(lane);
        Convex::Triangle { corners: [a * scale, b * scale, c * scale] }
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> u32 {
        self.triangles[lane]
    }

    /// A bit for each lane that is in use.
    #[inline(always)]
    fn lanes(&self) -> u64 {
        (0..4).map(|lane| u64::from(self.triangles[lane] != NONE) << lane).sum()
    }
}

#[derive(Debug)]
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    /// As given, so that hits can name them. Degenerate ones are left out of `solid`.
    pub triangles: Vec<[u32; 3]>,
    pub solid: Vec<u32>,
    /// Those of a heightfield are two cells each, row by row.
    tiles: Vec<Tile>,
    /// The height of each of a heightfield's tiles. These stay in the cache, and rule out most of what is above it.
    tops: Vec<f32>,
    /// Of the tiles.
    tree: Tree,
    /// For each edge of each triangle, the far corner of the triangle on its other side.
    wings: Vec<[u32; 3]>,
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
        let wings = find_wings(&vertices, &triangles, &solid);
        let tile = |members: &[u32]| {
            let (corners_of_first, triangles) = (corners(members[0]), [NONE; 4]);
            let quads = corners_of_first.map(|corner| Quad::of(&[corner]));
            let mut tile = Tile { corners: quads, triangles, falls: [[1.0; 4]; 2] };
            for (lane, &triangle) in members.iter().enumerate() {
                let (own, wings) = (corners(triangle), wings[triangle as usize]);
                tile.corners.iter_mut().zip(own).for_each(|(quad, corner)| quad.set(lane, corner));
                tile.triangles[lane] = if has_area(own) { triangle } else { NONE };
                [tile.falls[0][lane], tile.falls[1][lane]] =
                    falls(own, wings.map(|wing| vertices.get(wing as usize).copied()));
            }
            tile
        };
        let (order, row) = match grid {
            Some(Grid { columns, .. }) => {
                ((0..triangles.len() as u32).collect(), 2 * (columns - 1))
            }
            None => (in_fours(&solid, corners), solid.len()),
        };
        let fours = || order.chunks(row).flat_map(|row| row.chunks(4));
        let tiles = fours().map(tile).collect();
        let boxes = || fours().map(|it| Aabb::of_points(it.iter().flat_map(|&t| corners(t))));
        let tops = grid.iter().flat_map(|_| boxes()).map(|it| it.max.y).collect();
        let tree = Tree::of(boxes());
        let mut digest = Digest::new(if grid.is_some() { 4 } else { 1 });
        digest.list(vertices.iter().copied(), Sink::vec3);
        triangles.as_flattened().iter().for_each(|&index| digest.u32(index));
        Ok(Self {
            vertices,
            triangles,
            solid,
            tiles,
            tops,
            tree,
            wings,
            grid,
            digest: digest.finish(),
        })
    }

    #[inline(always)]
    pub fn corners(&self, triangle: u32, scale: Vec3) -> [Vec3; 3] {
        let ([a, b, c], vertices) = (self.triangles[triangle as usize], &self.vertices);
        [vertices[a as usize] * scale, vertices[b as usize] * scale, vertices[c as usize] * scale]
    }

    /// The triangle of a heightfield that may be over a point, and its corners, before scaling.
    #[inline]
    pub fn triangle_above(&self, point: Vec3) -> Option<(u32, [Vec3; 3])> {
        let Grid { columns, cell } = self.grid?;
        let place = (point - self.vertices[0]).xz() / cell;
        let (cell, within) = (place.as_uvec2(), place - place.as_uvec2().as_vec2());
        let is_inside = place.cmpge(Vec2::ZERO).all() && (cell.x as usize) < columns - 1;
        let index = u64::from(cell.y) * (columns as u64 / 2) + u64::from(cell.x / 2);
        let index = usize::try_from(index).ok().filter(|_| is_inside)?;
        let tile =
            self.tops.get(index).filter(|&&top| top >= point.y).map(|_| &self.tiles[index])?;
        let half = u32::from(within.x + within.y > 1.0);
        let lane = (cell.x % 2 * 2 + half) as usize;
        let triangle = 2 * (cell.y * (columns as u32 - 1) + cell.x) + half;
        Some((triangle, tile.corners_of(lane)))
    }

    /// Visits the tiles that have triangles whose boxes overlap `bounds`, before scaling, with a bit for each of those.
    #[inline]
    pub fn tiles_near(&self, bounds: &Aabb, mut visit: impl FnMut(&Tile, u64)) {
        // All of a batch are tested before any is visited, so that their fetches overlap.
        let mut visit = |indices: &[u32]| {
            let (mut found, mut count) = ([(0, 0); Tree::BATCH], 0);
            for &index in indices {
                let tile = &self.tiles[index as usize];
                let near = tile.lanes()
                    & dispatch!(BASELINE, simd => {
                        Boxes::around(tile.corners(simd)).overlaps(simd, bounds)
                    });
                found[count % Tree::BATCH] = (index, near as u32);
                count += usize::from(near != 0);
            }
            found[..count]
                .iter()
                .for_each(|&(index, near)| visit(&self.tiles[index as usize], near.into()));
        };
        match self.tiles_by_cell(bounds) {
            Some(indices) => visit(&indices),
            None => self.tree.overlapping_in_batches(bounds, &mut visit),
        }
    }

    /// Whether it is a heightfield that is plainly lower than `bounds`, before scaling.
    #[inline]
    pub fn is_under(&self, bounds: &Aabb) -> bool {
        self.rows_by_cell(bounds).is_some_and(|mut rows| {
            rows.all(|row| self.tops[row].iter().all(|&top| top < bounds.min.y))
        })
    }

    /// The tiles of a heightfield that reach as high as `bounds`, over or under it, if they are few.
    #[inline]
    fn tiles_by_cell(&self, bounds: &Aabb) -> Option<ArrayVec<u32, { Tree::BATCH }>> {
        let mut indices = ArrayVec::new();
        for row in self.rows_by_cell(bounds)? {
            indices.extend(row.filter(|&it| self.tops[it] >= bounds.min.y).map(|it| it as u32));
        }
        Some(indices)
    }

    #[inline(always)]
    fn rows_by_cell(&self, bounds: &Aabb) -> Option<impl Iterator<Item = Range<usize>>> {
        let Grid { columns, cell } = self.grid?;
        let per_row = columns as u32 / 2;
        let last = vec2((columns - 2) as f32, (self.tiles.len() as u32 / per_row - 1) as f32);
        // A little to spare, since a place is rounded otherwise than a vertex.
        let place = |corner: Vec3| (corner - self.vertices[0]).xz() / cell;
        let low = (place(bounds.min) - 0.01).clamp(Vec2::ZERO, last).as_uvec2();
        let high = (place(bounds.max) + 0.01).clamp(Vec2::ZERO, last).as_uvec2();
        let tile = move |x: u32, z: u32| (z * per_row + x / 2) as usize;
        let rows = (low.y..high.y + 1).map(move |z| tile(low.x, z)..tile(high.x, z) + 1);
        (high.saturating_sub(low).max_element() < MAX_CELLS_ACROSS).then_some(rows)
    }

    /// Visits the triangles that a beam may meet, before scaling, by tile and lane, as [`Tree::along`] does.
    #[inline]
    pub fn along(&self, beam: &Beam, full: f32, mut visit: impl FnMut(&Tile, usize) -> f32) -> f32 {
        let (line, mut reach) = (beam.line(), full);
        let mut visit = |index: u32| {
            let tile = &self.tiles[index as usize];
            let (_, met) = dispatch!(BASELINE, simd => {
                Boxes::around(tile.corners(simd)).crossings(simd, &line, reach)
            });
            for lane in lanes(met & tile.lanes()) {
                if reach >= 0.0 {
                    reach = visit(tile, lane);
                }
            }
            reach
        };
        match self.tiles_by_cell(&beam.bounds(full)) {
            Some(indices) => indices.iter().fold(full, |_, &index| visit(index)),
            None => self.tree.along(beam, full, &self.tiles, visit),
        }
    }

    /// The far corner of the neighbour across each edge, where edge `i` starts at corner `i`.
    pub fn wings(&self, triangle: u32, scale: Vec3) -> [Option<Vec3>; 3] {
        self.wings[triangle as usize].map(|i| self.vertices.get(i as usize).map(|&v| v * scale))
    }
}

fn in_fours(triangles: &[u32], corners: impl Fn(u32) -> [Vec3; 3]) -> Vec<u32> {
    let mut items: Vec<_> =
        triangles.iter().map(|&it| (Aabb::of_points(corners(it)), it)).collect();
    sort_into_fours(&mut items);
    items.into_iter().map(|(_, triangle)| triangle).collect()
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
    let mut wings = vec![[NONE; 3]; triangles.len()];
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
