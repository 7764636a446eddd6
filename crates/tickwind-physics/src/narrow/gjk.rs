//! The distance between any two convex pieces (Gilbert, Johnson and Keerthi, 1988).
//!
//! It runs in `f64`, which costs no more than scalar `f32` and keeps the normal true when a small
//! piece lies a hair's breadth from a large one.

use super::{Gap, Search, epa, portal};
use crate::geometry::Frame;
use crate::shape::Convex;
use arrayvec::ArrayVec;
use tickwind_math::portable::max;
use tickwind_math::{DVec3, Vec3};

/// Polyhedra finish in a few rounds. Curved pieces gain about a bit in each.
const MAX_ROUNDS: usize = 48;
/// The search ends when the distance is known to within this fraction of itself.
const TOLERANCE: f64 = 1e-5;
/// Cores nearer than this, in metres, are treated as overlapping.
const TOUCHING: f64 = 1e-6;

/// The set of all points of core `a` minus all points of core `b`.
pub(super) struct Difference<'a> {
    a: &'a Convex<'a>,
    frame: &'a Frame,
    b: &'a Convex<'a>,
}

/// A point of the difference, with the point of `b` that it came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    pub at: DVec3,
    pub on_b: Vec3,
}

pub(super) type Simplex = ArrayVec<Vertex, 4>;

/// The point of a simplex that is nearest the origin, and its vertices' weights there.
type Nearest = (DVec3, [f64; 3]);

impl Difference<'_> {
    /// The radius of a ball that fits in the smaller piece, unless that is a triangle.
    #[inline]
    pub fn thickness(&self) -> f64 {
        let (a, b) = (self.a.inner_ball().1, self.b.inner_ball().1);
        f64::from(if b > 0.0 && b < a { b } else { a })
    }

    #[inline]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let direction = direction.as_vec3();
        let on_a = self.frame.basis * self.a.support(self.frame.local_vector(direction));
        let on_b = self.b.support(-direction);
        Vertex { at: on_a.as_dvec3() + (self.frame.origin.as_dvec3() - on_b.as_dvec3()), on_b }
    }
}

pub(super) fn gap(a: &Convex, frame: &Frame, b: &Convex, search: Search) -> Gap {
    let difference = Difference { a, frame, b };
    let radii = a.radius() + b.radius();
    let finish = |normal: DVec3, distance: f64, on_b: DVec3| {
        let normal = normal.as_vec3();
        let point = Some(on_b.as_vec3() + normal * b.radius());
        Gap { normal, distance: distance as f32 - radii, point }
    };
    let seed = if search.seed == Vec3::ZERO { frame.origin } else { search.seed };
    let mut nearest = seed.normalize_or(Vec3::Y).as_dvec3();
    let (mut simplex, mut weights) = (Simplex::new(), [1.0, 0.0, 0.0]);
    let (mut length_squared, limit) = (1.0, f64::from(search.limit + radii));

    for _ in 0..MAX_ROUNDS {
        let vertex = difference.support(-nearest);
        let bound = vertex.at.dot(nearest);
        if bound > 0.0 && bound * bound > limit * limit * length_squared {
            let length = length_squared.sqrt();
            let far = finish(nearest / length, bound / length, vertex.on_b.as_dvec3());
            return Gap { distance: max(far.distance, search.limit.next_up()), ..far };
        }
        if simplex.is_empty()
            && radii == 0.0
            && search.seed != Vec3::ZERO
            && let Some((normal, distance, on_b)) =
                portal::resting_gap(&difference, nearest, vertex)
        {
            return finish(normal, distance, on_b);
        }
        if !simplex.is_empty() && length_squared - bound <= TOLERANCE * length_squared {
            break;
        }
        let mut grown = simplex.clone();
        grown.push(vertex);
        let closer = shrink(&mut grown).filter(|(at, _)| at.length_squared() > TOUCHING * TOUCHING);
        let Some(closer) = closer else {
            let (normal, depth, on_b) = epa::penetration(&difference, grown);
            return finish(normal, -depth, on_b);
        };
        if !simplex.is_empty() && closer.0.length_squared() >= length_squared {
            break;
        }
        (simplex, (nearest, weights)) = (grown, closer);
        length_squared = nearest.length_squared();
    }
    let on_b = simplex.iter().zip(weights).map(|(vertex, weight)| vertex.on_b.as_dvec3() * weight);
    let length = length_squared.sqrt();
    finish(nearest / length, length, on_b.sum())
}

/// Keeps only the vertices that carry the simplex's point nearest the origin. Returns that point
/// and their weights, or `None` when the simplex holds the origin. The last vertex is the newest,
/// and is known to be among them.
#[inline]
fn shrink(simplex: &mut Simplex) -> Option<Nearest> {
    let (corners, (point, weights)) = match simplex[..] {
        [a] => return Some((a.at, [1.0, 0.0, 0.0])),
        [a, b] => {
            let (point, share) = on_edge(b.at, a.at);
            ([b, a, a], (point, [1.0 - share, share, 0.0]))
        }
        [a, b, c] => ([c, a, b], on_triangle(c.at, a.at, b.at)),
        [a, b, c, d] => {
            let mut best: Option<([Vertex; 3], Nearest)> = None;
            for [p, q, opposite] in [[a, b, c], [b, c, a], [c, a, b]] {
                let normal = (p.at - d.at).cross(q.at - d.at);
                if normal.dot(d.at) * normal.dot(opposite.at - d.at) < 0.0 {
                    continue;
                }
                let found = on_triangle(d.at, p.at, q.at);
                if best.is_none_or(|(_, old)| found.0.length_squared() < old.0.length_squared()) {
                    best = Some(([d, p, q], found));
                }
            }
            best?
        }
        _ => unreachable!("a simplex has one to four vertices"),
    };
    simplex.clear();
    let mut kept = [0.0; 3];
    for (corner, weight) in corners.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
        kept[simplex.len()] = weight;
        simplex.push(corner);
    }
    Some((point, kept))
}

/// The point of an edge nearest the origin, and how far along it lies.
#[inline]
fn on_edge(from: DVec3, to: DVec3) -> (DVec3, f64) {
    let along = to - from;
    let (ahead, length_squared) = (-from.dot(along), along.length_squared());
    let share = if ahead <= 0.0 { 0.0 } else { (ahead / length_squared).clamp(0.0, 1.0) };
    (from + along * share, share)
}

/// The point nearest the origin on a triangle's face or on the two edges at `newest`.
#[inline]
fn on_triangle(newest: DVec3, p: DVec3, q: DVec3) -> Nearest {
    let (u, v) = (p - newest, q - newest);
    let normal = u.cross(v);
    let area = normal.length_squared();
    let (of_p, of_q) = (v.cross(newest).dot(normal), newest.cross(u).dot(normal));
    if of_p > 0.0 && of_q > 0.0 && of_p + of_q < area {
        let scale = 1.0 / area;
        let (of_p, of_q) = (of_p * scale, of_q * scale);
        return (normal * (normal.dot(newest) * scale), [1.0 - of_p - of_q, of_p, of_q]);
    }
    let ((to_p, of_p), (to_q, of_q)) = (on_edge(newest, p), on_edge(newest, q));
    if to_p.length_squared() <= to_q.length_squared() {
        (to_p, [1.0 - of_p, of_p, 0.0])
    } else {
        (to_q, [1.0 - of_q, 0.0, of_q])
    }
}
