//! Convex polyhedra, built from points by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).

use super::extents::Extents;
use super::mass::MassProperties;
use super::ray::Planes;
use crate::codec::Sink;
use crate::geometry::Aabb;
use crate::sort::CompactSort;
use tickwind_math::glam::DVec2;
use tickwind_math::portable::{max, min};
use tickwind_math::{DVec3, Digest, Vec3};

/// A hull keeps at most this many points, those that stand out most.
pub(crate) const MAX_HULL_VERTICES: usize = 128;
/// Points within this fraction of the hull's size from a plane count as lying on it.
const FLATNESS: f64 = 1e-5;
/// Half the thickness given to points that span no volume, as a fraction of their extent.
const THICKENING: f64 = 1e-3;
/// The least such half thickness, in metres.
const MIN_THICKENING: f64 = 5e-4;

/// What every contact reads comes first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Hull {
    /// The distance from the origin to the farthest vertex.
    pub outer: f32,
    pub centre: Vec3,
    /// The distance from `centre` to the nearest face.
    pub inner: f32,
    pub(super) extents: Extents,
    pub vertices: Vec<Vec3>,
    pub polygons: Vec<Polygon>,
    /// Theirs, four at a time.
    pub(super) planes: Vec<Planes>,
    /// The points that it was built from, which are what is saved.
    pub source: Vec<Vec3>,
    pub digest: u64,
}

#[derive(Debug)]
pub(crate) struct Polygon {
    pub normal: Vec3,
    /// The plane's distance from the origin.
    pub offset: f32,
    /// Counter-clockwise seen from outside.
    pub corners: Vec<u8>,
}

impl Hull {
    /// `source` is finite and not empty.
    pub fn new(source: &[Vec3]) -> Self {
        let mut points: Vec<DVec3> = source.iter().map(|point| point.as_dvec3()).collect();
        let size = f64::from(Aabb::of_points(source.iter().copied()).half().length()) * 2.0;
        let tolerance = max(size * FLATNESS, 1e-7);
        let seed = loop {
            match tetrahedron(&points, 4.0 * tolerance) {
                Ok(seed) => break seed,
                Err(missing) => {
                    let offset = missing * max(size * THICKENING, MIN_THICKENING);
                    points = points.iter().flat_map(|&p| [p - offset, p + offset]).collect();
                }
            }
        };
        let facets = quickhull(&points, seed, tolerance);

        let (mut used, mut polygons) = (Vec::new(), Vec::new());
        for (normal, outline) in merge_coplanar(&points, facets, tolerance) {
            let offset = outline.iter().map(|&i| normal.dot(points[i])).fold(f64::MIN, max);
            let corners = outline.iter().map(|point| {
                used.iter().position(|known| known == point).unwrap_or_else(|| {
                    used.push(*point);
                    used.len() - 1
                }) as u8
            });
            let corners = corners.collect();
            polygons.push(Polygon { normal: normal.as_vec3(), offset: offset as f32, corners });
        }
        let vertices: Vec<Vec3> = used.iter().map(|&i| points[i].as_vec3()).collect();
        let outer = vertices.iter().map(|vertex| vertex.length()).fold(0.0, max);
        let mut digest = Digest::new(0);
        digest.list(source.iter().copied(), Sink::vec3);
        let (centre, source, digest) = (Vec3::ZERO, source.to_vec(), digest.finish());
        let extents = Extents::new(&vertices, &polygons);
        let planes: Vec<_> = polygons.iter().map(|it| (it.normal, it.offset)).collect();
        let planes = planes.chunks(4).map(Planes::of).collect();
        let mut hull =
            Self { vertices, extents, polygons, planes, centre, inner: 0.0, outer, source, digest };
        hull.centre = MassProperties::of_surface(hull.triangles(Vec3::ONE)).centre;
        let depths = hull.polygons.iter().map(|p| p.offset - p.normal.dot(hull.centre));
        hull.inner = max(depths.fold(f32::MAX, min), 0.0);
        hull
    }

    pub fn triangles(&self, scale: Vec3) -> impl Iterator<Item = [Vec3; 3]> {
        self.polygons.iter().flat_map(move |Polygon { corners, .. }| {
            let vertex = move |corner: u8| self.vertices[corner as usize] * scale;
            corners[1..].windows(2).map(move |edge| [corners[0], edge[0], edge[1]].map(vertex))
        })
    }
}

/// Four points that span a volume, or a direction in which the points have no extent.
fn tetrahedron(points: &[DVec3], tolerance: f64) -> Result<[usize; 4], DVec3> {
    let first = farthest(points, |point| point.distance_squared(points[0])).0;
    let (mut seed, mut axes) = ([first; 4], Vec::<DVec3>::new());
    for corner in &mut seed[1..] {
        let beyond = |point: DVec3| {
            axes.iter().fold(point - points[first], |rest, &axis| rest - axis * rest.dot(axis))
        };
        let (index, distance) = farthest(points, |point| beyond(point).length());
        if distance <= tolerance {
            return Err(match axes[..] {
                [] => DVec3::X,
                [line] => line.any_orthonormal_vector(),
                [u, v, ..] => u.cross(v),
            });
        }
        *corner = index;
        axes.push(beyond(points[index]) / distance);
    }
    if axes[0].cross(axes[1]).dot(axes[2]) > 0.0 {
        seed.swap(1, 2);
    }
    Ok(seed)
}

fn farthest(points: &[DVec3], measure: impl Fn(DVec3) -> f64) -> (usize, f64) {
    let measured = points.iter().map(|&point| measure(point)).enumerate();
    measured.fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best })
}

struct Facet {
    corners: [usize; 3],
    normal: DVec3,
    area: f64,
    /// The points in front of it that no other facet has claimed, with their heights.
    outside: Vec<(usize, f64)>,
}

impl Facet {
    /// Takes from `loose` the points that lie in front of the new facet.
    fn new(points: &[DVec3], corners: [usize; 3], loose: &mut Vec<usize>, tolerance: f64) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner]);
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        let height = |point: usize| normal.dot(points[point] - a);
        let claimed = loose.extract_if(.., |point| height(*point) > tolerance);
        Self { corners, normal, area, outside: claimed.map(|p| (p, height(p))).collect() }
    }

    fn height(&self, points: &[DVec3], point: usize) -> f64 {
        self.normal.dot(points[point] - points[self.corners[0]])
    }
}

fn quickhull(points: &[DVec3], [a, b, c, d]: [usize; 4], tolerance: f64) -> Vec<Facet> {
    let mut loose: Vec<usize> = (0..points.len()).collect();
    let sides = [[a, b, c], [b, a, d], [c, b, d], [a, c, d]];
    let mut facets = Vec::from(sides.map(|side| Facet::new(points, side, &mut loose, tolerance)));
    for _ in 4..MAX_HULL_VERTICES {
        let outside = facets.iter().flat_map(|facet| &facet.outside);
        let Some(&(apex, _)) = outside.max_by(|p, q| p.1.total_cmp(&q.1)) else { break };
        let mut horizon: Vec<[usize; 2]> = Vec::new();
        loose.clear();
        for facet in facets.extract_if(.., |facet| facet.height(points, apex) > tolerance * 1e-6) {
            loose.extend(facet.outside.iter().map(|&(point, _)| point));
            let [a, b, c] = facet.corners;
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match horizon.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => drop(horizon.swap_remove(shared)),
                    None => horizon.push([from, to]),
                }
            }
        }
        for [from, to] in horizon {
            facets.push(Facet::new(points, [from, to, apex], &mut loose, tolerance));
        }
    }
    facets
}

/// Joins facets that share a plane into polygons. Large facets go first: their planes are surest.
fn merge_coplanar(
    points: &[DVec3],
    mut facets: Vec<Facet>,
    tolerance: f64,
) -> Vec<(DVec3, Vec<usize>)> {
    facets.compact_sort_by(|a, b| a.area.total_cmp(&b.area));
    let mut polygons = Vec::new();
    while let Some(largest) = facets.pop() {
        let coplanar = |facet: &mut Facet| {
            let on_plane = |&corner: &usize| largest.height(points, corner).abs() <= tolerance;
            facet.normal.dot(largest.normal) > 0.0 && facet.corners.iter().all(on_plane)
        };
        let mut corners = largest.corners.to_vec();
        corners.extend(facets.extract_if(.., coplanar).flat_map(|facet| facet.corners));
        let corners = outline(points, corners, largest.normal);
        if corners.len() >= 3 {
            polygons.push((largest.normal, corners));
        }
    }
    polygons
}

/// The convex outline of coplanar points, by Andrew's monotone chain.
fn outline(points: &[DVec3], mut corners: Vec<usize>, normal: DVec3) -> Vec<usize> {
    let u = normal.any_orthonormal_vector();
    let flat = |i: usize| DVec2::new(points[i].dot(u), points[i].dot(normal.cross(u)));
    corners.compact_sort_by(|&i, &j| {
        flat(i).x.total_cmp(&flat(j).x).then(flat(i).y.total_cmp(&flat(j).y))
    });
    corners.dedup();
    let mut outline: Vec<usize> = Vec::new();
    for _ in 0..2 {
        let start = outline.len();
        for &next in &corners {
            while let [.., p, q] = outline[start..]
                && (flat(q) - flat(p)).perp_dot(flat(next) - flat(q)) <= 0.0
            {
                outline.pop();
            }
            outline.push(next);
        }
        outline.pop();
        corners.reverse();
    }
    outline
}
