//! How deep two cores overlap, by the expanding polytope algorithm (van den Bergen, 2001).

use super::gjk::{Difference, Simplex, Vertex};
use arrayvec::ArrayVec;
use tickwind_math::DVec3;

const MAX_VERTICES: usize = 96;
const MAX_FACETS: usize = 2 * MAX_VERTICES;
/// The search ends when the depth is known to within this fraction of itself. An absolute
/// tolerance would leave the normal of a shallow overlap on a round piece far off.
const TOLERANCE: f64 = 1e-3;
/// Support points are `f32`, so nothing finer than this many metres can be told.
const RESOLUTION: f64 = 2e-7;

type Vertices = ArrayVec<Vertex, MAX_VERTICES>;

#[derive(Clone, Copy)]
struct Facet {
    corners: [u8; 3],
    normal: DVec3,
    /// Of its plane from the origin.
    distance: f64,
}

impl Facet {
    #[inline]
    fn new(vertices: &Vertices, corners: [u8; 3]) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| vertices[corner as usize].at);
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Self { corners, normal, distance: normal.dot(a) })
    }

    /// The point of `b` that corresponds to the origin's projection onto this facet.
    fn witness(&self, vertices: &Vertices) -> (DVec3, bool) {
        let [a, b, c] = self.corners.map(|corner| vertices[corner as usize]);
        let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| p.at.cross(q.at).dot(self.normal));
        let total: f64 = weights.iter().sum();
        if total <= 0.0 {
            return (a.on_b.as_dvec3(), false);
        }
        let parts = [a, b, c].into_iter().zip(weights).map(|(v, w)| v.on_b.as_dvec3() * w);
        (parts.sum::<DVec3>() / total, weights.iter().all(|&weight| weight >= -1e-9 * total))
    }
}

/// The normal, the depth and the deepest point of `b`, given a simplex that holds the origin.
#[inline(never)]
pub(super) fn penetration(difference: &Difference, simplex: Simplex) -> (DVec3, f64, DVec3) {
    let mut vertices: Vertices = simplex.into_iter().collect();
    let grazing = vertices[0].on_b.as_dvec3();
    if let Err(flat) = inflate(difference, &mut vertices) {
        return (flat, 0.0, grazing);
    }
    let sides = [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
    let mut facets = ArrayVec::<Facet, MAX_FACETS>::new();
    facets.extend(sides.into_iter().filter_map(|side| Facet::new(&vertices, side)));

    // Each direction tried gives a depth that would surely part the pieces. The least is kept.
    let mut best: Option<(Facet, f64)> = None;
    while let Some(&nearest) = facets.iter().min_by(|a, b| a.distance.total_cmp(&b.distance)) {
        let vertex = difference.support(nearest.normal);
        let depth = vertex.at.dot(nearest.normal);
        let converged = depth - nearest.distance <= TOLERANCE * depth.abs() + RESOLUTION;
        if converged || best.is_none_or(|(_, least)| depth < least) {
            best = Some((nearest, depth));
        }
        if converged || expand(&mut vertices, &mut facets, vertex).is_none() {
            break;
        }
    }
    let Some((facet, depth)) = best else { return (DVec3::Y, 0.0, grazing) };
    // A flat side is several facets, of which only one lies under the origin.
    let coplanar = facets.iter().filter(|other| other.normal.dot(facet.normal) > 1.0 - 1e-9);
    let under = coplanar.map(|other| other.witness(&vertices)).find(|(_, inside)| *inside);
    (-facet.normal, depth, under.unwrap_or_else(|| facet.witness(&vertices)).0)
}

/// Grows a simplex to a tetrahedron wound outwards, or finds a direction in which the whole
/// difference is flat.
fn inflate(difference: &Difference, vertices: &mut Vertices) -> Result<(), DVec3> {
    while vertices.len() < 4 {
        let first = vertices[0].at;
        let direction = match vertices[1..] {
            [] => DVec3::Y,
            [b] => (b.at - first).normalize_or(DVec3::X).any_orthonormal_vector(),
            [b, c, ..] => (b.at - first).cross(c.at - first).normalize_or(DVec3::Y),
        };
        let [ahead, behind] = [direction, -direction].map(|side| difference.support(side));
        let heights = [ahead, behind].map(|vertex| (vertex.at - first).dot(direction).abs());
        if heights[0] + heights[1] <= RESOLUTION {
            return Err(direction);
        }
        vertices.push(if heights[0] >= heights[1] { ahead } else { behind });
    }
    let [a, b, c, d] = [0, 1, 2, 3].map(|i| vertices[i].at);
    if (b - a).cross(c - a).dot(d - a) > 0.0 {
        vertices.swap(1, 2);
    }
    Ok(())
}

/// Replaces the facets that `apex` sees with a fan from their horizon. Fails when out of room.
#[inline]
fn expand(
    vertices: &mut Vertices,
    facets: &mut ArrayVec<Facet, MAX_FACETS>,
    apex: Vertex,
) -> Option<()> {
    vertices.try_push(apex).ok()?;
    let mut horizon = ArrayVec::<[u8; 2], MAX_FACETS>::new();
    for index in (0..facets.len()).rev() {
        if facets[index].normal.dot(apex.at) - facets[index].distance <= 1e-12 {
            continue;
        }
        let [a, b, c] = facets.swap_remove(index).corners;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            match horizon.iter().position(|&edge| edge == [to, from]) {
                Some(shared) => drop(horizon.swap_remove(shared)),
                None => horizon.try_push([from, to]).ok()?,
            }
        }
    }
    for [from, to] in horizon {
        facets.try_push(Facet::new(vertices, [from, to, vertices.len() as u8 - 1])?).ok()?;
    }
    Some(())
}
