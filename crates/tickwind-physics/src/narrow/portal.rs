//! The gap between two pieces that rest on each other, when its normal is nearly known.
//!
//! The origin then lies just off a facet of their [difference](Difference), inside or outside. A ray along
//! the old normal finds that facet in a few steps, as in portal refinement (Snethen, 2008). A search from
//! nothing would wander round the whole difference, and then need [`epa`](super::epa) if they overlap at all.

use super::gjk::{Difference, Vertex};
use tickwind_math::DVec3;
use tickwind_math::portable::min;

/// The first tilt from the old normal at which corners are looked for, in radians. It grows when none is found.
const FIRST_TILT: f64 = 0.03;
const MAX_TILT: f64 = 0.5;
/// The most corners that are tried in each of the two stages.
const MAX_ROUNDS: usize = 10;
/// A facet is found once nothing stands out from it by more than this many metres.
const FLAT: f64 = 5e-7;
/// The old normal is of no use if the pieces are more than this many metres apart or through each other along it.
const NEAR: f64 = 0.04;
/// An overlap of more than this share of the thinner piece's radius, or than [`TOUCHING`], is left to the
/// general search. Behind a sharp edge, it may be no overlap at all.
const SHALLOW: f64 = 0.1;
/// Between pieces nearer than [`TOUCHING`] metres, a normal within this cosine (1°) of the old one is taken
/// even if the origin is not quite over its facet.
const UNCHANGED: f64 = 0.99985;
const TOUCHING: f64 = 0.002;
/// One beyond this cosine (25°) is never taken.
const RELATED: f64 = 0.9;

/// The normal, the distance, and the nearest point of `b`. `first` is the corner that is lowest along `up`.
#[inline(never)]
pub(super) fn resting_gap(
    difference: &Difference,
    up: DVec3,
    first: Vertex,
) -> Option<(DVec3, f64, DVec3)> {
    let shallow = min(SHALLOW * difference.thickness(), TOUCHING);
    if first.at.dot(up).abs() > NEAR {
        return None;
    }
    let [mut a, mut b, mut c] = surround(difference, up, first)?;
    for _ in 0..MAX_ROUNDS {
        let normal = (b.at - a.at).cross(c.at - a.at).try_normalize()?;
        if normal.dot(up) < RELATED {
            return None;
        }
        let next = difference.support(-normal);
        let distance = normal.dot(next.at);
        if normal.dot(a.at) - distance <= FLAT {
            let areas = [b.at.cross(c.at), c.at.cross(a.at), a.at.cross(b.at)];
            let shares = |along: DVec3| {
                DVec3::new(areas[0].dot(along), areas[1].dot(along), areas[2].dot(along))
            };
            let is_over = shares(normal).min_element() >= 0.0;
            let DVec3 { x, y, z } = shares(if is_over { normal } else { up });
            let on_b = a.on_b.as_dvec3() * x + b.on_b.as_dvec3() * y + c.on_b.as_dvec3() * z;
            let is_sure = (is_over || (normal.dot(up) > UNCHANGED && distance < TOUCHING))
                && distance > -shallow;
            return (is_sure && x + y + z > 0.0).then(|| (normal, distance, on_b / (x + y + z)));
        }
        // Of the three triangles that the new corner makes, the ray passes through one.
        let left = up.cross(next.at);
        let is_left = |corner: &Vertex| left.dot(corner.at) >= 0.0;
        *match (is_left(&a), is_left(&b), is_left(&c)) {
            (true, false, _) => &mut c,
            (_, true, false) => &mut a,
            _ => &mut b,
        } = next;
    }
    None
}

/// Three low corners around the line through the origin, anticlockwise as seen from `up`.
#[inline]
fn surround(difference: &Difference, up: DVec3, first: Vertex) -> Option<[Vertex; 3]> {
    let (mut tilt, mut a, mut second) = (FIRST_TILT, first, None::<Vertex>);
    for _ in 0..MAX_ROUNDS {
        let towards = match second {
            Some(b) => up.cross(b.at - a.at),
            None => up * up.dot(a.at) - a.at,
        };
        let next = difference.support(towards.try_normalize()? * tilt - up);
        let turn = |from: &Vertex, to: &Vertex| from.at.cross(to.at).dot(up);
        match second {
            _ if next.at.dot(towards) <= 0.0 => {
                tilt = Some(4.0 * tilt).filter(|&it| it < MAX_TILT)?
            }
            None if turn(&a, &next) >= 0.0 => second = Some(next),
            None => (a, second) = (next, Some(a)),
            Some(b) if turn(&b, &next) < 0.0 => a = next,
            Some(_) if turn(&next, &a) < 0.0 => second = Some(next),
            Some(b) => return Some([a, b, next]),
        }
    }
    None
}
