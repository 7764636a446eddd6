//! A piece that rests on gently curved triangles, as most ground is, taken four at a time.
//!
//! Such a triangle has no edge that could be the first thing touched, so no search is needed: the
//! piece's lowest feature is clipped to the triangle, and measured against its plane. The points of
//! triangles that face nearly the same way make one manifold, however fine the mesh is.

use super::footprint::{Footprint, Mark};
use super::manifold::Points;
use super::{Approach, CONTACT_MARGIN, Manifold, Touch, reduce};
use crate::geometry::quad::{BASELINE, Vectors, higher, lanes, lower};
use crate::geometry::{Facets, Frame};
use crate::shape::{Convex, Face, Tile};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4};
use std::f32::consts::FRAC_1_SQRT_2;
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
/// The most manifolds. Triangles that fit none are left to the general search.
const MAX_GROUPS: usize = 4;

/// Triangles that face nearly the same way.
#[derive(Default)]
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
    /// Of the mesh.
    scale: Vec3,
    merges: bool,
    /// The piece's lowest face over ground whose normal is near `faced`.
    face: Face,
    faced: Vec3,
    /// The first `group_count` are in use.
    groups: [Group; MAX_GROUPS],
    group_count: usize,
}

/// Four triangles, each turned to face the piece.
struct Ground<'a, S: Simd> {
    tile: &'a Tile,
    corners: [Vectors<S>; 3],
    facets: Facets,
    normals: Vectors<S>,
    falls: f32x4<S>,
}

impl<'a> Sheet<'a> {
    /// Unless `merges`, each triangle keeps its own manifold.
    #[inline(always)]
    pub fn new(
        piece: &'a Convex<'a>,
        frame: Frame,
        approach: Approach,
        scale: Vec3,
        merges: bool,
    ) -> Self {
        let (face, faced, group_count) = Default::default();
        Self {
            piece,
            frame,
            approach,
            scale,
            merges,
            face,
            faced,
            groups: Default::default(),
            group_count,
        }
    }

    /// Deals with the triangles that have a bit in `near`. Returns those that take the general search.
    #[inline(never)]
    pub fn take(&mut self, tile: &Tile, near: u64) -> u64 {
        dispatch!(BASELINE, simd => self.take_in_lanes(simd, tile, near))
    }

    #[inline(always)]
    fn take_in_lanes<S: Simd>(&mut self, simd: S, tile: &Tile, mut near: u64) -> u64 {
        let ([a, b, c], scale) = (tile.corners(simd), self.scale);
        let corners = [a.scaled(scale), b.scaled(scale), c.scaled(scale)];
        let (mut facets, origin) = (Facets::new(corners), self.frame.origin);
        let reach = self.piece.outer_radius() + CONTACT_MARGIN + self.approach.swing;
        let gaps = facets.gaps_squared(simd, [origin, origin + self.approach.travel]);
        near &= gaps.simd_le(reach * reach).to_bitmask();
        if near == 0 {
            return 0;
        }
        let is_behind = facets.face(simd, self.frame.point(self.piece.inner_ball().0));
        let [front, back] = [tile.falls[0].simd_into(simd), tile.falls[1].simd_into(simd)];
        let falls: f32x4<S> = is_behind.select(back, front);
        let falls = falls * (scale.max_element() / scale.min_element());
        let ground = Ground { tile, corners, facets, normals: facets.normals[0].load(simd), falls };

        let mut gentle = near & falls.simd_le(MAX_FALL).to_bitmask();
        let (mut left, mut footprint) = (near & !gentle, Footprint::default());
        while let Some(first) = lanes(gentle).next() {
            footprint.clear();
            let alike = gentle & (self.outline(&ground, first, &mut footprint) | 1 << first);
            left |= self.rest_on(&ground, &footprint, alike);
            gentle &= !alike;
        }
        left
    }

    /// Sets `footprint` to the piece's lowest feature over the triangle in lane `first`. Returns the
    /// lanes for which it holds too.
    #[inline(always)]
    fn outline<S: Simd>(
        &mut self,
        ground: &Ground<S>,
        first: usize,
        footprint: &mut Footprint<S>,
    ) -> u64 {
        let (simd, normals, axis) = (ground.falls.simd, ground.normals, self.frame.basis.y_axis);
        let (splat, normal) = (|it| Vectors::splat(simd, it), ground.facets.normals[0].get(first));
        let mut add = |point: Vectors<S>| footprint.add_corner(&ground.facets, point);
        let ends = |half: f32| [self.frame.origin - axis * half, self.frame.origin + axis * half];
        let same_face = match *self.piece {
            Convex::Sphere { radius } => {
                add(splat(self.frame.origin) - normals * f32x4::splat(simd, radius));
                return u64::MAX;
            }
            Convex::Capsule { radius, half_height } => {
                let down = normals * f32x4::splat(simd, -radius);
                ends(half_height).into_iter().for_each(|end| add(splat(end) + down));
                return u64::MAX;
            }
            Convex::Cylinder { radius, half_height } => {
                let rise = normals.along(axis);
                let (up, radius) = (normals - splat(axis) * rise, f32x4::splat(simd, -radius));
                if rise[first].abs() <= FRAC_1_SQRT_2 {
                    let down = up.normalized() * radius;
                    ends(half_height).into_iter().for_each(|end| add(splat(end) + down));
                    return rise.abs().simd_le(FRAC_1_SQRT_2).to_bitmask();
                }
                // As in `Convex::face`, a disc is an octagon with a corner at its lowest point.
                let sign = if rise[first] < 0.0 { 1.0 } else { -1.0 };
                let is_tilted = up.dot(up).simd_gt(Face::LEVEL * Face::LEVEL);
                let level = splat(-self.frame.basis.x_axis);
                let u = Vectors::select(is_tilted, up.normalized(), level) * radius;
                let (v, half) = (splat(axis * sign).cross(u), f32x4::splat(simd, FRAC_1_SQRT_2));
                let centre = splat(self.frame.origin + axis * (sign * half_height));
                let spokes = [u, (u + v) * half, v, (v - u) * half];
                spokes.into_iter().for_each(|spoke| add(centre + spoke));
                spokes.into_iter().for_each(|spoke| add(centre - spoke));
                footprint.normal = axis * sign;
                return (rise * -sign).simd_gt(FRAC_1_SQRT_2).to_bitmask();
            }
            Convex::Cuboid { .. } => FRAC_1_SQRT_2,
            Convex::Cone { .. } => f32::MAX,
            _ => cosine(min(MAX_TILT / self.piece.outer_radius(), MAX_SPREAD)),
        };
        if normal.dot(self.faced) < same_face && normal != self.faced {
            self.piece.face(self.frame.local_vector(-normal), &mut self.face);
            self.face.transform(&self.frame);
            let is_box = matches!(self.piece, Convex::Cuboid { .. });
            self.faced = if is_box { -self.face.normal } else { normal };
        }
        self.face.corners.iter().for_each(|&corner| add(splat(corner)));
        self.face.beside.iter().for_each(|&it| footprint.add_beside(&ground.facets, splat(it)));
        footprint.normal = self.face.normal;
        normals.along(self.faced).simd_ge(same_face).to_bitmask()
    }

    /// Deals with the triangles in `alike`, and returns those that take the general search.
    #[inline(always)]
    fn rest_on<S: Simd>(
        &mut self,
        ground: &Ground<S>,
        footprint: &Footprint<S>,
        alike: u64,
    ) -> u64 {
        let (simd, travel) = (ground.falls.simd, self.approach.travel);
        let closing = |plane: usize| {
            lower(ground.facets.normals[plane].dot(simd, travel), f32x4::splat(simd, 0.0))
        };
        let near = CONTACT_MARGIN + self.approach.swing;
        let (keep, [height, p, q, r]) = (-closing(0) + near, footprint.nearest());
        let aside = higher(p + closing(1), higher(q + closing(2), r + closing(3)));
        // Rounding an edge, a curved piece's lowest point is over neither triangle.
        let slack = ground.falls * (1.25 * roundness(self.piece));
        let sunk = alike & height.simd_lt(-self.piece.inner_ball().1).to_bitmask();
        let mut open = alike & !sunk & (height.simd_le(keep) & aside.simd_le(slack)).to_bitmask();
        // A ball's closed form is as quick, and is exact at an edge.
        if open == 0 || matches!(self.piece, Convex::Sphere { .. }) {
            return sunk | open;
        }
        open &= !footprint.is_beside(&ground.corners, ground.normals, travel, slack);
        let close = open & height.simd_le(near).to_bitmask();
        if close == 0 {
            return sunk | open;
        }
        // Where the ground is flat or hollow, the feature's own corners are the first to touch.
        // Points between them could crowd one out, and leave the piece rocking.
        let (mut marks, mut least) = (ArrayVec::<Mark, { Mark::MOST }>::new(), keep + 1.0);
        let over = footprint.clip(&ground.corners, ground.normals, |at, heights, valid, own| {
            let valid = valid & heights.simd_le(keep) & (own | ground.falls.simd_gt(FLAT));
            let lanes = valid.to_bitmask() & close;
            if lanes != 0 {
                least = valid.select(lower(least, heights), least);
                marks.push(Mark { positions: at.store(), heights: heights.into(), lanes });
            }
        });
        let mut left = sunk | open & !(close & over);
        for lane in lanes(marks.iter().fold(0, |all, mark| all | mark.lanes)) {
            let normal = ground.facets.normals[0].get(lane);
            match self.group_for(normal) {
                Some(group) => {
                    let nearest = (least[lane], ground.tile.triangle(lane));
                    group.add(normal, nearest, height[lane], &marks, lane);
                }
                None => left |= 1 << lane,
            }
        }
        left
    }

    #[inline]
    fn group_for(&mut self, normal: Vec3) -> Option<&mut Group> {
        let is_same = |group: &Group| {
            let spread = min(MAX_SPREAD, MAX_DRIFT / self.approach.travel.length());
            self.merges && group.normal.dot(normal) >= cosine(max(spread, 0.01))
        };
        if let Some(known) = self.groups[..self.group_count].iter().position(is_same) {
            return Some(&mut self.groups[known]);
        }
        let group = self.groups.get_mut(self.group_count)?;
        (group.normal, group.nearest, self.group_count) =
            (normal, (f32::MAX, 0), self.group_count + 1);
        Some(group)
    }

    /// Each place where the piece touches, with its nearest triangle.
    #[inline]
    pub fn touches(&self) -> impl Iterator<Item = (u32, Touch)> {
        self.groups[..self.group_count].iter().map(|group| {
            let normal = group.weighted_normals.normalize_or(group.normal);
            let mut points = ArrayVec::new();
            reduce(&group.points, normal, &mut points);
            let manifold = Manifold { normal, points, on_surface: true, curved: false };
            (group.nearest.1, Touch { manifold, advance: Vec3::ZERO, shields: group.shields })
        })
    }
}

impl Group {
    /// Takes the marks in one `lane`. The piece's lowest point is `height` over that triangle's plane.
    #[inline]
    fn add(&mut self, normal: Vec3, nearest: (f32, u32), height: f32, marks: &[Mark], lane: usize) {
        for mark in marks.iter().filter(|mark| mark.lanes >> lane & 1 == 1) {
            if self.points.is_full() {
                let mut kept = ArrayVec::new();
                reduce(&self.points, normal, &mut kept);
                self.points.clear();
                self.points.extend(kept);
            }
            self.points.push(mark.point(lane));
        }
        let say = QUARTER_SAY / (QUARTER_SAY + max(nearest.0, 0.0));
        self.weighted_normals += normal * (say * say);
        if nearest.0 < self.nearest.0 {
            (self.nearest, self.shields) = (nearest, nearest.0 <= height + 1e-5);
        }
    }
}

/// How far a piece's lowest point moves for each radian that the ground tilts.
#[inline]
fn roundness(piece: &Convex) -> f32 {
    match *piece {
        Convex::Cylinder { radius, .. } | Convex::Cone { radius, .. } => radius,
        _ => piece.radius(),
    }
}

/// Of a small angle.
#[inline]
fn cosine(angle: f32) -> f32 {
    1.0 - 0.5 * angle * angle
}
