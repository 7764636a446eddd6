//! A piece that rests on gently curved triangles, as most ground is.
//!
//! Such a triangle has no edge that could be the first thing touched, so no search is needed: the
//! piece's lowest feature is clipped to the triangle, and measured against its plane. The points of
//! triangles that face nearly the same way make one manifold, however fine the mesh is.

use super::manifold::{Points, project};
use super::{Approach, CONTACT_MARGIN, Manifold, ManifoldPoint, Touch, reduce};
use crate::geometry::{Facet, Frame};
use crate::shape::{Convex, Face};
use arrayvec::ArrayVec;
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// A triangle is gentle if no neighbour falls away from it by more than this many radians.
const MAX_FALL: f32 = 0.14;
/// A fall of no more than this is none.
const FLAT: f32 = 1e-4;
/// Triangles share a manifold if their normals are within this many radians…
const MAX_SPREAD: f32 = 0.07;
/// …and a step's travel along one takes the piece no more than this many metres into the other.
const MAX_DRIFT: f32 = 0.001;
/// A polyhedron's lowest face is found afresh once the ground tilts by this many metres across it.
const MAX_TILT: f32 = 0.02;
/// A triangle this many metres from touching has a quarter of the say in a shared normal.
const QUARTER_SAY: f32 = 0.001;
/// A curved piece's feature for a normal within this cosine (14°) is good enough to rule one out.
const NEARLY_FACED: f32 = 0.97;
/// How far a disc reaches beyond the octagon that stands for it, as a share of its radius.
const RIM_GAP: f32 = 0.08;
/// The most manifolds. Triangles that fit none are left to the general search.
const MAX_GROUPS: usize = 4;

/// Triangles that face nearly the same way.
struct Group {
    /// That of the first.
    normal: Vec3,
    weighted_normals: Vec3,
    /// The least separation, and the triangle that has it.
    nearest: (f32, u32),
    /// Whether all of the piece is that far from that triangle's plane.
    shields: bool,
    points: Points,
}

/// One piece against the triangles of one mesh, in the mesh's frame.
pub(crate) struct Sheet<'a> {
    piece: &'a Convex<'a>,
    frame: Frame,
    approach: Approach,
    inner_ball: (Vec3, f32),
    /// How far a curved piece's lowest point moves for each radian that the ground tilts.
    roundness: f32,
    /// The piece's lowest feature over ground with the normal `faced`, which stands for any normal
    /// within the cosine `same_face`.
    face: Face,
    faced: Vec3,
    same_face: f32,
    same_group: f32,
    groups: ArrayVec<Group, MAX_GROUPS>,
}

impl<'a> Sheet<'a> {
    /// Unless `merges`, each triangle keeps its own manifold. `None` for spheres and capsules,
    /// whose closed forms are as quick.
    #[inline]
    pub fn new(
        piece: &'a Convex<'a>,
        frame: Frame,
        approach: Approach,
        merges: bool,
    ) -> Option<Self> {
        let roundness = match *piece {
            Convex::Sphere { .. } | Convex::Capsule { .. } => return None,
            Convex::Cylinder { radius, .. } | Convex::Cone { radius, .. } => radius,
            _ => 0.0,
        };
        let cosine = |angle: f32| 1.0 - 0.5 * angle * angle;
        let tilt = if roundness > 0.0 { 0.0 } else { MAX_TILT / piece.outer_radius() };
        let spread = min(MAX_SPREAD, MAX_DRIFT / approach.travel.length());
        let (centre, inner) = piece.inner_ball();
        Some(Self {
            piece,
            frame,
            approach,
            inner_ball: (frame.point(centre), inner),
            roundness,
            face: Face::default(),
            faced: Vec3::ZERO,
            same_face: cosine(min(tilt, MAX_SPREAD)),
            same_group: if merges { cosine(max(spread, 0.01)) } else { f32::MAX },
            groups: ArrayVec::new(),
        })
    }

    /// Deals with a triangle, or returns `false` if that takes the general search. `falls` is how
    /// steeply its neighbours fall away, as seen from its front and from its back.
    #[inline]
    pub fn take(&mut self, triangle: u32, [a, b, c]: [Vec3; 3], falls: [f32; 2]) -> bool {
        let is_behind = (b - a).cross(c - a).dot(self.inner_ball.0 - a) < 0.0;
        let (corners, fall) = if is_behind { ([a, c, b], falls[1]) } else { ([a, b, c], falls[0]) };
        if fall > MAX_FALL {
            return false;
        }
        let (facet, travel) = (Facet::new(&corners), self.approach.travel);
        let (normal, [rise, outward @ ..]) = (facet.normal(), facet.rates(travel));
        let near = CONTACT_MARGIN + self.approach.swing;
        let keep = near + max(-rise, 0.0);
        // The feature's height over the plane, and how far it stays outside the sides.
        let place = |face: &Face| {
            let [height, p, q, r] =
                facet.distances(face.corners.iter().chain(&face.beside).copied());
            let nearest = |side: f32, outward: f32| side + min(outward, 0.0);
            (
                height,
                max(nearest(p, outward[0]), max(nearest(q, outward[1]), nearest(r, outward[2]))),
            )
        };
        // Rounding an edge, a curved piece's lowest point is over neither triangle.
        let (slack, cosine) = (1.25 * self.roundness * fall, normal.dot(self.faced));
        if self.roundness > 0.0 && cosine > NEARLY_FACED {
            let (height, aside) = place(&self.face);
            let rim = if self.face.normal == Vec3::ZERO { 0.0 } else { RIM_GAP };
            let doubt = self.roundness * (rim + 1.5 * normal.distance(self.faced));
            if aside > slack + doubt && height - doubt > -self.inner_ball.1 {
                return true;
            }
        }
        if cosine < self.same_face && normal != self.faced {
            self.piece.face(self.frame.local_vector(-normal), &mut self.face);
            self.face.transform(&self.frame);
            self.faced = normal;
        }
        let (height, aside) = place(&self.face);
        if height < -self.inner_ball.1 {
            return false;
        }
        height > keep
            || aside > slack
            || (self.face.beside.is_empty() && self.is_beside(&corners, normal, slack))
            || (height <= near && self.clip(triangle, &corners, normal, [height, keep], fall))
    }

    /// Whether a triangle stays more than `slack` outside one side of the feature.
    #[inline]
    fn is_beside(&self, &[a, b, c]: &[Vec3; 3], normal: Vec3, slack: f32) -> bool {
        let outline = &self.face.corners;
        let mut from = outline[outline.len() - 1];
        for &to in outline {
            let inward = (to - from).cross(normal);
            let deepest = max(inward.dot(a), max(inward.dot(b), inward.dot(c)))
                - inward.dot(from)
                - min(inward.dot(self.approach.travel), 0.0);
            if deepest < 0.0 && deepest * deepest > slack * slack * inward.length_squared() {
                return true;
            }
            from = to;
        }
        false
    }

    /// Adds the points that are over a triangle. Returns whether any of the feature is. Its lowest
    /// point is `height` over the plane, and points above `keep` are dropped.
    fn clip(
        &mut self,
        triangle: u32,
        corners: &[Vec3; 3],
        normal: Vec3,
        [height, keep]: [f32; 2],
        fall: f32,
    ) -> bool {
        let known = self.groups.iter().position(|it| it.normal.dot(normal) >= self.same_group);
        if known.is_none() {
            let (weighted_normals, shields, points) = Default::default();
            let group = Group { normal, weighted_normals, nearest: (f32::MAX, 0), shields, points };
            if self.groups.try_push(group).is_err() {
                return false;
            }
        }
        let index = known.unwrap_or(self.groups.len() - 1);
        let (group, mut least, mut is_over) = (&mut self.groups[index], f32::MAX, false);
        // Where the ground is flat or hollow, the feature's own corners are the first to touch.
        // Points between them could crowd one out, and leave the piece rocking.
        let own = || self.face.corners.iter().chain(&self.face.beside);
        let matters =
            |point: Vec3| fall > FLAT || own().any(|it| it.distance_squared(point) < 1e-8);
        project(&self.face, corners, normal, normal, |position, separation| {
            is_over = true;
            if separation <= keep && matters(position) {
                least = min(least, separation);
                if group.points.is_full() {
                    group.points = reduce(&group.points, normal).into_iter().collect();
                }
                group.points.push(ManifoldPoint { position, separation });
            }
        });
        if least <= keep {
            let say = QUARTER_SAY / (QUARTER_SAY + max(least, 0.0));
            group.weighted_normals += normal * (say * say);
            if least < group.nearest.0 {
                (group.nearest, group.shields) = ((least, triangle), least <= height + 1e-5);
            }
        } else if known.is_none() {
            self.groups.pop();
        }
        is_over
    }

    /// Each place where the piece touches, with its nearest triangle.
    #[inline]
    pub fn touches(&self) -> impl Iterator<Item = (u32, Touch)> {
        self.groups.iter().map(|group| {
            let normal = group.weighted_normals.normalize_or(group.normal);
            let points = reduce(&group.points, normal);
            let manifold = Manifold { normal, points, on_surface: true, curved: false };
            (group.nearest.1, Touch { manifold, advance: Vec3::ZERO, shields: group.shields })
        })
    }
}
