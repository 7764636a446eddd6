//! From a separating plane to the few points that hold two pieces apart.
//!
//! Each piece offers the feature that faces the other. One is clipped to the other's outline, and
//! what remains is reduced to four points.

use super::{Gap, reduce};
use crate::geometry::{Frame, nearest};
use crate::shape::{Convex, Face, MAX_FACE_CORNERS};
use arrayvec::ArrayVec;
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// A normal within this cosine of a face's (0.25°) is that face's. On a cylinder or a cone,
/// iteration leaves it blurred by about that much.
const SAME_AS_FACE: f32 = 0.99999;
/// A contact within this cosine (0.8°) of a face lies on that face.
const ON_FACE: f32 = 0.9999;
/// A face at a smaller cosine to the normal is seen too nearly edge-on to clip against.
const MIN_FACING: f32 = 0.3;
/// Segments are side by side, and touch along a line, below this squared sine (6°).
const SIDE_BY_SIDE: f32 = 0.01;
/// Depths within this many metres count as equal, so that rounding does not reshuffle points.
pub(super) const EQUAL_DEPTH: f32 = 2e-4;
/// A piece on a ball that is this many times its size rests on a patch, and not on one point.
const PLANET: f32 = 2.0;
/// That patch is as wide as if the piece had sunk in by this many metres.
const PATCH_DEPTH: f32 = 3e-4;
/// A face that the ball bulges into by less than this many metres rests on its corners.
const FLAT_BULGE: f32 = 0.004;
/// Points nearer than this many metres add no leverage.
pub(super) const SAME_POINT: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ManifoldPoint {
    /// On the surface of `a`.
    pub position: Vec3,
    /// From the surface of `b`, along the normal.
    pub separation: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Manifold {
    pub normal: Vec3,
    pub points: ArrayVec<ManifoldPoint, 4>,
    /// Whether the normal is that of the surface of `b`, rather than of one of its sharp edges.
    pub on_surface: bool,
    /// Whether it is a curved part of `a` that touches, rather than a flat face or a corner.
    pub curved: bool,
}

type Outline = ArrayVec<Vec3, { 2 * MAX_FACE_CORNERS }>;
pub(super) const MAX_POINTS: usize = 3 * MAX_FACE_CORNERS + 1;
pub(super) type Points = ArrayVec<ManifoldPoint, MAX_POINTS>;

impl Manifold {
    /// Fills an empty one with the points whose separation is at most `keep`.
    pub fn fill(&mut self, a: &Convex, frame: &Frame, b: &Convex, gap: &Gap, keep: f32) {
        let nearest = gap.point.map(|point| ManifoldPoint {
            position: point + gap.normal * gap.distance,
            separation: gap.distance,
        });
        let is_ball = |piece: &Convex| matches!(piece, Convex::Sphere { .. });
        if let Some(nearest) = nearest.filter(|_| is_ball(a) || is_ball(b)) {
            (self.normal, self.on_surface, self.curved) = (gap.normal, true, a.is_curved());
            return match !is_ball(a) && b.radius() > PLANET * a.outer_radius() {
                true => {
                    let points = on_planet(a, frame, b.radius(), gap.normal, nearest);
                    reduce(&points, gap.normal, &mut self.points);
                }
                false => self.points.push(nearest),
            };
        }
        let (mut face_a, mut face_b) = (Face::default(), Face::default());
        a.face(frame.local_vector(-gap.normal), &mut face_a);
        face_a.transform(frame);
        b.face(gap.normal, &mut face_b);

        let (facing_a, facing_b) = (-face_a.normal.dot(gap.normal), face_b.normal.dot(gap.normal));
        let is_inexact =
            |piece: &Convex| matches!(piece, Convex::Cylinder { .. } | Convex::Cone { .. });
        let snaps = |facing: f32| facing > SAME_AS_FACE && (is_inexact(a) || is_inexact(b));
        let (mut normal, mut points) = (gap.normal, Points::new());
        let mut add = |position: Vec3, separation: f32| {
            if separation <= keep {
                points.push(ManifoldPoint { position, separation });
            }
        };
        if facing_b > MIN_FACING && (facing_b >= facing_a || facing_b > SAME_AS_FACE) {
            normal = if snaps(facing_b) { face_b.normal } else { normal };
            project(&face_a, &face_b.corners, face_b.normal, normal, |corner, height| {
                let position = corner - normal * a.radius();
                add(position, height - a.radius());
            });
        } else if facing_a > MIN_FACING {
            normal = if snaps(facing_a) { -face_a.normal } else { normal };
            project(&face_b, &face_a.corners, face_a.normal, -normal, |corner, height| {
                let position = corner + normal * height;
                add(position, height - b.radius());
            });
        } else if let (&[p, q], &[r, s]) = (&face_a.corners[..], &face_b.corners[..]) {
            side_by_side([p, q], [r, s], normal, [a.radius(), b.radius()], add);
        }
        if points.iter().all(|point| point.separation > gap.distance + EQUAL_DEPTH) {
            points.extend(nearest);
        }
        reduce(&points, normal, &mut self.points);
        (self.normal, self.on_surface) = (normal, b.is_curved() || facing_b > ON_FACE);
        self.curved = a.is_curved() && facing_a <= ON_FACE;
    }

    pub fn separation(&self) -> f32 {
        self.points.iter().map(|point| point.separation).fold(f32::MAX, min)
    }
}

/// The points with which a piece rests on a far larger ball. The nearest point alone would run from
/// one side of a face to the other with the least tilt, and keep it rocking.
fn on_planet(
    a: &Convex,
    frame: &Frame,
    radius: f32,
    normal: Vec3,
    nearest: ManifoldPoint,
) -> Points {
    let mut face = Face::default();
    a.face(frame.local_vector(-normal), &mut face);
    face.transform(frame);
    let offsets =
        face.corners.iter().map(|&corner| corner - normal * a.radius() - nearest.position);
    let width = offsets.clone().flat_map(|p| offsets.clone().map(move |q| p.distance_squared(q)));
    let is_flat = width.fold(0.0, max) < 8.0 * radius * FLAT_BULGE;
    let reach = if is_flat { f32::MAX } else { (2.0 * radius * PATCH_DEPTH).sqrt() };
    // The face is cut down to a square around the nearest point, which keeps a narrow one's width.
    let along = (face.corners[1] - face.corners[0]).normalize_or_zero();
    let cut = |offset: Vec3| {
        let kept = |axis: Vec3| axis * offset.dot(axis).clamp(-reach, reach);
        kept(along) + kept(face.normal.cross(along))
    };
    let points = offsets.map(cut).map(|offset| {
        let sag = offset.reject_from_normalized(normal).length_squared() / (2.0 * radius);
        let separation = nearest.separation + offset.dot(normal) + sag;
        ManifoldPoint { position: nearest.position + offset, separation }
    });
    points.collect()
}

/// Clips `incident` to the prism that `reference` casts along `direction`, and reports each
/// corner that remains with its height above `reference` along that direction.
fn project(
    incident: &Face,
    reference: &[Vec3],
    its_normal: Vec3,
    direction: Vec3,
    mut report: impl FnMut(Vec3, f32),
) {
    let (mut first, mut second) = (Outline::new(), Outline::new());
    let (mut outline, mut spare) = (&mut first, &mut second);
    outline.extend(incident.corners.iter().copied());
    let mut from = reference[reference.len() - 1];
    for &to in reference {
        let inward = direction.cross(to - from);
        if outline.iter().any(|&corner| inward.dot(corner - from) < 0.0) {
            clip(outline, from, inward, spare);
            std::mem::swap(&mut outline, &mut spare);
        }
        from = to;
    }
    let slant = 1.0 / its_normal.dot(direction);
    let sides = || reference.iter().zip(reference.iter().cycle().skip(1));
    let beside = incident.beside.iter().filter(|&&corner| {
        sides().all(|(&from, &to)| direction.cross(to - from).dot(corner - from) >= 0.0)
    });
    for &corner in outline.iter().chain(beside) {
        report(corner, its_normal.dot(corner - from) * slant);
    }
}

/// Keeps the part of a polygon or segment on the `inward` side of a plane (Sutherland–Hodgman).
#[inline]
fn clip(outline: &Outline, on_plane: Vec3, inward: Vec3, kept: &mut Outline) {
    kept.clear();
    let mut previous = outline[outline.len() - 1];
    let mut previous_height = inward.dot(previous - on_plane);
    for (index, &corner) in outline.iter().enumerate() {
        let height = inward.dot(corner - on_plane);
        let is_edge = outline.len() > 2 || index == 1;
        if is_edge && (height < 0.0) != (previous_height < 0.0) && !kept.is_full() {
            kept.push(
                previous + (corner - previous) * (previous_height / (previous_height - height)),
            );
        }
        if height >= 0.0 && !kept.is_full() {
            kept.push(corner);
        }
        (previous, previous_height) = (corner, height);
    }
}

/// The two ends of the stretch along which nearly parallel segments face each other.
fn side_by_side(
    a: [Vec3; 2],
    b: [Vec3; 2],
    normal: Vec3,
    radii: [f32; 2],
    mut add: impl FnMut(Vec3, f32),
) {
    let (u, v) = (a[1] - a[0], b[1] - b[0]);
    if u.cross(v).length_squared() >= SIDE_BY_SIDE * u.length_squared() * v.length_squared() {
        return;
    }
    let ends = b.map(|end| nearest::on_segment(a, end));
    if ends[0].distance_squared(ends[1]) > SAME_POINT * SAME_POINT {
        for end in ends {
            let separation = normal.dot(end - nearest::on_segment(b, end)) - radii[0] - radii[1];
            add(end - normal * radii[0], separation);
        }
    }
}
