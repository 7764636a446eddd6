//! A concave mesh as a compound of convex hulls.
//!
//! The piece with the deepest hollow is cut in two by whichever of a few planes leaves the smallest
//! hulls, until every hollow is shallow enough or there are enough pieces.

use super::hull::Hull;
use super::{Geometry, MassProperties, Shape};
use crate::error::{MAX_SIZE, Result, check_range, invalid};
use crate::geometry::Aabb;
use std::sync::Arc;
use tickwind_math::portable::{max, min};
use tickwind_math::{Mat3, Pose, Vec3, vec3};

/// The most pieces that can be asked for.
const MAX_PIECES: usize = 1024;
/// Corners within this fraction of a piece's size from a cutting plane lie on it.
const ON_PLANE: f32 = 1e-4;

/// The most triangles from which rays are cast, to find a mesh's inside.
const SAMPLES: usize = 256;
/// The share of those that may escape from it.
const LEAK: f32 = 0.03;

struct Piece {
    triangles: Vec<[Vec3; 3]>,
    /// The cuts that bound it, each as an outward normal and an offset.
    cuts: Vec<(Vec3, f32)>,
    hull: Hull,
    volume: f32,
    /// How far its surface lies inside its hull at worst, and the triangle where it does.
    hollow: (f32, [Vec3; 3]),
}

impl Shape {
    /// A solid that a dynamic body can have, from a mesh. Hollows up to `tolerance` metres deep are
    /// filled in, and deeper ones too once there are `max_pieces` hulls. A mesh that encloses nothing,
    /// such as a bowl of one sheet, becomes a thin shell. A compound's meshes are each decomposed;
    /// solids stay as they are.
    pub fn decompose(&self, tolerance: f32, max_pieces: usize) -> Result<Self> {
        check_range("tolerance", tolerance, 0.0..=MAX_SIZE)?;
        if !(1..=MAX_PIECES).contains(&max_pieces) {
            return Err(invalid("max_pieces", max_pieces, format_args!("from 1 to {MAX_PIECES}")));
        }
        match self.geometry() {
            Geometry::Mesh(..) => {
                let pieces = split(self, tolerance, max_pieces).into_iter();
                let hulls = pieces.map(|piece| Hull::new(&piece.hull.vertices));
                Self::compound(
                    hulls.map(|hull| (Self::of_hull(Arc::new(hull), Vec3::ONE), Pose::IDENTITY)),
                )
            }
            Geometry::Compound(children, _) if self.has_mesh() => {
                let parts = children.iter().map(|child| {
                    let pose = Pose::new(child.frame.origin.as_dvec3(), child.rotation);
                    Ok((child.shape.decompose(tolerance, max_pieces)?, pose))
                });
                Self::compound(parts.collect::<Result<Vec<_>>>()?)
            }
            _ => Ok(self.clone()),
        }
    }
}

/// A mesh, and which side of its triangles is outside: 1 for the front, −1 for the back, 0 for both.
struct Surface<'a> {
    shape: &'a Shape,
    outside: f32,
}

impl<'a> Surface<'a> {
    /// A side is inside if hardly any rays that leave it escape, which forgives cracks.
    fn new(shape: &'a Shape, triangles: &[[Vec3; 3]]) -> Self {
        let (low, high) = shape.extent();
        let [front, back] = [1.0, -1.0].map(|side: f32| {
            let (mut escaped, mut all) = (0.0, 0.0);
            for &[a, b, c] in triangles.iter().step_by(triangles.len().div_ceil(SAMPLES)) {
                let (normal, area) = ((b - a).cross(c - a) * side).normalize_and_length();
                let start = (a + b + c) / 3.0 + normal * ON_PLANE * low.distance(high);
                let (u, v) = normal.any_orthonormal_pair();
                for slant in [Vec3::ZERO, u, v, -u, -v] {
                    let hit = shape.raycast(
                        Pose::IDENTITY,
                        start.as_dvec3(),
                        normal + slant * 1.3,
                        f32::INFINITY,
                    );
                    (escaped, all) = (escaped + f32::from(hit.is_none()) * area, all + area);
                }
            }
            escaped > LEAK * all
        });
        Self { shape, outside: if back { f32::from(front) - 1.0 } else { 1.0 } }
    }
}

fn split(shape: &Shape, tolerance: f32, max_pieces: usize) -> Vec<Piece> {
    let mut triangles = shape.triangles();
    let mesh = &Surface::new(shape, &triangles);
    if mesh.outside < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    let mut pieces = vec![Piece::new(mesh, triangles, Vec::new())];
    while pieces.len() < max_pieces {
        let deep = pieces.iter_mut().filter(|piece| piece.hollow.0 > tolerance);
        let Some(worst) = deep.max_by(|a, b| a.hollow.0.total_cmp(&b.hollow.0)) else { break };
        match worst.best_cut(mesh) {
            Some([first, second]) => {
                *worst = first;
                pieces.push(second);
            }
            None => worst.hollow.0 = 0.0,
        }
    }
    pieces
}

impl Piece {
    fn new(mesh: &Surface, triangles: Vec<[Vec3; 3]>, cuts: Vec<(Vec3, f32)>) -> Self {
        let hull = Hull::new(&[triangles.as_flattened(), &buried_corners(mesh, &cuts)].concat());
        let volume = MassProperties::of_surface(hull.triangles(Vec3::ONE)).mass;
        let depths = triangles.iter().map(|&triangle @ [a, b, c]| {
            let (centre, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero());
            let depth = |normal: Vec3| {
                let ahead = hull.polygons.iter().filter(|side| side.normal.dot(normal) > 0.01);
                let exits = ahead
                    .map(|side| (side.offset - side.normal.dot(centre)) / side.normal.dot(normal));
                exits.reduce(min).unwrap_or(0.0)
            };
            (max(depth(normal), if mesh.outside == 0.0 { depth(-normal) } else { 0.0 }), triangle)
        });
        let hollow = depths.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        Self { triangles, cuts, hull, volume, hollow }
    }

    fn best_cut(&self, mesh: &Surface) -> Option<[Self; 2]> {
        let (bounds, [a, b, c]) =
            (Aabb::of_points(self.hull.vertices.iter().copied()), self.hollow.1);
        let through = [bounds.centre(), a, b, c];
        let upright = Vec3::AXES.into_iter().flat_map(|axis| through.map(|point| (axis, point)));
        let own = ((b - a).cross(c - a).normalize_or_zero(), a);
        // A sheet encloses neither side, so what lies on a cut may go with either.
        let planes = upright.chain([own]).map(|plane| (plane, 1.0));
        let planes = planes.chain((mesh.outside == 0.0).then_some((own, -1.0)));
        let cuts = planes.filter_map(|((normal, point), facing)| {
            let side = |normal: Vec3| {
                let kept = keep_behind(
                    &self.triangles,
                    normal,
                    point,
                    ON_PLANE * bounds.half().length(),
                    facing,
                );
                let cuts = [&self.cuts[..], &[(normal, normal.dot(point))]].concat();
                (!kept.is_empty()).then(|| Self::new(mesh, kept, cuts))
            };
            Some([side(normal)?, side(-normal)?])
        });
        // Where no cut saves volume, as on a cup, an even one gets there soonest.
        let cost = |[p, q]: &[Self; 2]| p.volume + q.volume + 0.1 * max(p.volume, q.volume);
        cuts.min_by(|p, q| cost(p).total_cmp(&cost(q)))
    }
}

/// The corners where three cuts meet inside the solid, which no triangle reaches.
fn buried_corners(&Surface { shape: mesh, outside }: &Surface, cuts: &[(Vec3, f32)]) -> Vec<Vec3> {
    let Geometry::Mesh(data, scale) = mesh.geometry() else { return Vec::new() };
    let (low, high) = mesh.extent();
    let (slack, outwards) = (ON_PLANE * low.distance(high), vec3(0.53, 0.71, 0.46));
    let is_inside = |point: Vec3| {
        mesh.raycast(Pose::IDENTITY, point.as_dvec3(), outwards, f32::INFINITY).is_some_and(|hit| {
            let [a, b, c] = data.corners(hit.part, *scale);
            (b - a).cross(c - a).dot(outwards) * outside > 0.0
        })
    };
    let triples =
        (0..cuts.len()).flat_map(|i| (0..i).flat_map(move |j| (0..j).map(move |k| [i, j, k])));
    let corners = triples.filter_map(|triple| {
        let [p, q, r] = triple.map(|index| cuts[index]);
        let planes = Mat3::from_cols(p.0, q.0, r.0).transpose();
        let solve = (planes.determinant().abs() > 0.01).then(|| planes.inverse())?;
        let corner = solve * vec3(p.1, q.1, r.1);
        let bounded = cuts.iter().all(|(normal, offset)| normal.dot(corner) <= offset + slack);
        (bounded && is_inside(corner - solve * Vec3::splat(slack))).then_some(corner)
    });
    corners.collect()
}

/// The surface behind a plane. A triangle on the plane belongs to the side that it encloses,
/// or to the other if `facing` is negative.
fn keep_behind(
    triangles: &[[Vec3; 3]],
    normal: Vec3,
    point: Vec3,
    thickness: f32,
    facing: f32,
) -> Vec<[Vec3; 3]> {
    let mut kept = Vec::new();
    for corners @ &[a, b, c] in triangles {
        let heights = corners
            .map(|p| normal.dot(p - point))
            .map(|h| if h.abs() <= thickness { 0.0 } else { h });
        let lies_on = heights == [0.0; 3] && (b - a).cross(c - a).dot(normal) * facing > 0.0;
        if !lies_on && heights.iter().all(|&height| height >= 0.0) {
            continue;
        }
        let mut outline = arrayvec::ArrayVec::<Vec3, 4>::new();
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            if heights[from] <= 0.0 {
                outline.push(corners[from]);
            }
            if heights[from] * heights[to] < 0.0 {
                outline.push(
                    corners[from].lerp(corners[to], heights[from] / (heights[from] - heights[to])),
                );
            }
        }
        kept.extend((2..outline.len()).map(|i| [outline[0], outline[i - 1], outline[i]]));
    }
    kept
}
