//! Whether two pieces touch now or will within the step, and where.
//!
//! A contact is made before the pieces meet, and lets them close the gap but no more. On its own
//! that would deflect a fast body that merely passes near an edge. So a fast pair is first advanced
//! along its path, and gets the contact that it would have on arrival, or none if it misses.

use super::{Gap, Manifold, Search, exact_gap, gap};
use crate::geometry::{Frame, nearest};
use crate::shape::Convex;
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// Pieces nearer than this many metres have a contact, whatever their speed.
pub(crate) const CONTACT_MARGIN: f32 = 0.02;
/// A fast pair is advanced until it is about this many metres apart.
const ARRIVAL: f32 = 0.001;
/// The normal of a small round piece turns quickly. So for one, that distance is at most this
/// share of its radius, and a step of more than twice as much counts as fast.
const ARRIVAL_PER_RADIUS: f32 = 0.01;
/// Each advance is a Newton step on the distance, so a few are enough.
const MAX_ADVANCES: usize = 8;
/// A cast is finished within this many metres of its target.
const CAST_TOLERANCE: f32 = 5e-5;
/// The sine of the angle by which a neighbouring triangle may rise above a contact's plane.
const FLUSH: f32 = 1e-3;

/// How `a` moves relative to `b` during the step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Approach {
    pub travel: Vec3,
    /// The most that turning can bring the surfaces together, in metres.
    pub swing: f32,
    /// The normal of their last contact, or zero.
    pub seed: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Touch {
    /// With separations as they are now, and positions as they will be after `advance`.
    pub manifold: Manifold,
    /// How far `a` was moved along its path to find the manifold.
    pub advance: Vec3,
    /// Whether the manifold's plane keeps all of `a` from whatever lies behind it. That of a flat
    /// face on a sharp edge does not, since it tips with the face.
    pub shields: bool,
}

/// Fills an empty `touch`, or fails with no more than the gap between the pieces now. `wings` gives the
/// neighbours of `b`, and is called only if that is a triangle.
#[inline]
pub(crate) fn touch(
    a: &Convex,
    frame: &Frame,
    b: &Convex,
    approach: &Approach,
    wings: impl FnOnce() -> [Option<Vec3>; 3],
    Touch { manifold, advance, shields }: &mut Touch,
) -> Result<(), f32> {
    let (travel, near) = (approach.travel, CONTACT_MARGIN + approach.swing);
    let distance = travel.length();
    let radius = |piece: &Convex| if piece.is_curved() { piece.inner_ball().1 } else { 0.0 };
    let (arrival, slow) = match radius(a) + radius(b) {
        0.0 => (ARRIVAL, CONTACT_MARGIN),
        sum => (
            min(ARRIVAL_PER_RADIUS * sum, ARRIVAL),
            min(2.0 * ARRIVAL_PER_RADIUS * sum, CONTACT_MARGIN),
        ),
    };
    let mut search = Search { limit: near + distance, seed: approach.seed };
    let (mut time, mut advances) = (0.0, 0);
    let mut placed = *frame;
    let (found, keep) = loop {
        let found = match b {
            Convex::Triangle { corners } => over_face(a, &placed, corners, travel, near),
            _ => None,
        };
        let found = found.unwrap_or_else(|| gap(a, &placed, b, search));
        let closing = max(-travel.dot(found.normal), 0.0);
        let keep = near + closing * (1.0 - time);
        if found.distance > min(keep, search.limit) {
            // Boxes can have a contact while they are farther apart than it says.
            let are_boxes = matches!((a, b), (Convex::Cuboid { .. }, Convex::Cuboid { .. }));
            return Err(if are_boxes { 0.0 } else { found.distance - distance * time });
        }
        let arrived = found.distance <= approach.swing + 2.0 * arrival;
        let left = found.distance - closing * (1.0 - time);
        let stays_clear = found.distance <= near && (left >= 2.0 * ARRIVAL || time == 1.0);
        if arrived || stays_clear || distance <= slow || advances == MAX_ADVANCES {
            break (found, keep);
        }
        time = (time + (found.distance - arrival) / closing).clamp(0.0, 1.0);
        (search.seed, advances) = (found.normal, advances + 1);
        placed.origin = frame.origin + travel * time;
    };

    let separates = match b {
        Convex::Triangle { corners } if is_inner_edge(corners, found.normal, wings) => {
            let normal = facing(corners, placed.point(a.inner_ball().0));
            let face = Gap { normal, distance: found.distance, point: None };
            manifold.fill(a, &placed, b, &face, keep);
            manifold.points.retain(|point| point.separation >= found.distance - CONTACT_MARGIN);
            false
        }
        _ => {
            manifold.fill(a, &placed, b, &found, keep);
            true
        }
    };
    (*advance, *shields) = (travel * time, separates && (manifold.on_surface || manifold.curved));
    for point in &mut manifold.points {
        point.separation -= advance.dot(manifold.normal);
    }
    if manifold.points.is_empty() { Err(0.0) } else { Ok(()) }
}

/// The triangle's normal on the side where `point` is.
#[inline]
fn facing(&[a, b, c]: &[Vec3; 3], point: Vec3) -> Vec3 {
    let front = (b - a).cross(c - a).normalize_or(Vec3::Y);
    if front.dot(point - a) < 0.0 { -front } else { front }
}

/// The gap to a triangle's plane, where that settles the matter: the piece stays clear of the
/// plane, or its lowest point is over the face.
#[inline]
fn over_face(
    a: &Convex,
    frame: &Frame,
    corners: &[Vec3; 3],
    travel: Vec3,
    near: f32,
) -> Option<Gap> {
    let (centre, inner) = a.inner_ball();
    let centre = frame.point(centre);
    let normal = facing(corners, centre);
    let lowest = a.extreme(frame, -normal);
    let distance = normal.dot(lowest - corners[0]);
    let clear = distance > near + max(-travel.dot(normal), 0.0);
    let front = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let is_over = |point: Vec3| nearest::is_over_triangle(corners, front, point);
    // A piece can hook round an edge, and reach behind the face without passing through it.
    let crossing = || lowest.lerp(centre, distance / normal.dot(lowest - centre));
    let over = || distance > -inner && is_over(lowest) && (distance >= 0.0 || is_over(crossing()));
    (clear || over()).then_some(Gap { normal, distance, point: Some(lowest - normal * distance) })
}

/// Whether `normal` comes from an edge or corner that the surface as a whole does not expose in
/// that direction, because a neighbouring triangle stands in front of it.
fn is_inner_edge(
    corners: &[Vec3; 3],
    normal: Vec3,
    wings: impl FnOnce() -> [Option<Vec3>; 3],
) -> bool {
    let top = Convex::Triangle { corners: *corners }.support(normal);
    let leads = corners.map(|corner| normal.dot(top - corner) <= FLUSH * top.distance(corner));
    let leading = leads.iter().filter(|&&leads| leads).count();
    leading < 3
        && wings().into_iter().enumerate().any(|(edge, wing)| {
            let ends = usize::from(leads[edge]) + usize::from(leads[(edge + 1) % 3]);
            let rises = |wing: Vec3| normal.dot(wing - top) > FLUSH * wing.distance(top);
            ends == leading && wing.is_some_and(rises)
        })
}

/// Moves `a` along a unit `direction` until it is `clearance` from `b`. Returns the distance, if
/// within `reach`, and the gap there. A piece that starts that near stops at once, unless it is
/// moving along or away.
pub(crate) fn cast(
    a: &Convex,
    frame: &Frame,
    b: &Convex,
    direction: Vec3,
    reach: f32,
    clearance: f32,
) -> Option<(f32, Gap)> {
    let mut travelled = 0.0;
    for advances in 1.. {
        let found = exact_gap(a, &frame.shifted(direction * travelled), b, f32::MAX);
        let (room, closing) = (found.distance - clearance, -direction.dot(found.normal));
        // The distance is convex in time, so a path that does not close now never will.
        if closing <= 1e-4 || room > closing * (reach - travelled) {
            break;
        }
        if room <= CAST_TOLERANCE * closing || advances == 4 * MAX_ADVANCES {
            return Some((travelled, found));
        }
        travelled += room / closing;
    }
    None
}
