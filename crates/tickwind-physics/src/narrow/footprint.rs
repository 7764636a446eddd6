//! A piece's lowest feature over four triangles, and the corners of what it covers of each.

use super::ManifoldPoint;
use crate::geometry::Facets;
use crate::geometry::quad::{Quad, Vectors, higher, lower};
use crate::shape::MAX_FACE_CORNERS;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4};
use tickwind_math::Vec3;

/// A face at a smaller cosine to a triangle covers none of that triangle's corners.
const EDGE_ON: f32 = 1e-3;

/// A point of the feature over each of the triangles that have a bit in `lanes`.
pub(super) struct Mark {
    pub positions: Quad,
    pub heights: [f32; 4],
    pub lanes: u64,
}

impl Mark {
    /// Two on each edge, one for each point beside the face, and a triangle's corners.
    pub const MOST: usize = 3 * MAX_FACE_CORNERS + 3;

    #[inline]
    pub fn point(&self, lane: usize) -> ManifoldPoint {
        ManifoldPoint { position: self.positions.get(lane), separation: self.heights[lane] }
    }
}

#[derive(Clone, Copy)]
struct Corner<S: Simd> {
    at: Vectors<S>,
    /// Its height over each triangle's plane, and how far it is outside each side.
    beyond: [f32x4<S>; 4],
}

/// A [`Face`](crate::shape::Face) whose corners may differ from lane to lane, as a curved piece's do.
pub(super) struct Footprint<S: Simd> {
    /// Those of the outline, and then those beside it.
    corners: ArrayVec<Corner<S>, { 2 * MAX_FACE_CORNERS }>,
    outline: usize,
    pub normal: Vec3,
}

impl<S: Simd> Default for Footprint<S> {
    #[inline(always)]
    fn default() -> Self {
        Self { corners: ArrayVec::new(), outline: 0, normal: Vec3::ZERO }
    }
}

impl<S: Simd> Footprint<S> {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.corners.clear();
        self.outline = 0;
    }

    #[inline(always)]
    pub fn add_corner(&mut self, facets: &Facets, at: Vectors<S>) {
        self.add_beside(facets, at);
        self.outline += 1;
    }

    #[inline(always)]
    pub fn add_beside(&mut self, facets: &Facets, at: Vectors<S>) {
        let of = |plane: usize| facets.beyond(plane, at);
        self.corners.push(Corner { at, beyond: [of(0), of(1), of(2), of(3)] });
    }

    /// How far the nearest corner lies beyond each plane.
    #[inline(always)]
    pub fn nearest(&self) -> [f32x4<S>; 4] {
        let mut nearest = self.corners[0].beyond;
        for corner in &self.corners[1..] {
            (0..4).for_each(|plane| nearest[plane] = lower(nearest[plane], corner.beyond[plane]));
        }
        nearest
    }

    #[inline(always)]
    fn edges(&self) -> impl Iterator<Item = (&Corner<S>, &Corner<S>)> {
        let outline = &self.corners[..self.outline];
        outline
            .iter()
            .scan(&outline[outline.len() - 1], |from, to| Some((std::mem::replace(from, to), to)))
    }

    /// A bit for each triangle that stays more than `slack` outside one side of the feature.
    #[inline(always)]
    pub fn is_beside(
        &self,
        &[a, b, c]: &[Vectors<S>; 3],
        normals: Vectors<S>,
        travel: Vec3,
        slack: f32x4<S>,
    ) -> u64 {
        if self.corners.len() > self.outline {
            return 0;
        }
        let zero = f32x4::splat(slack.simd, 0.0);
        let mut is_beside = zero.simd_lt(0.0);
        for (from, to) in self.edges() {
            let inward = (to.at - from.at).cross(normals);
            let deepest = higher(inward.dot(a), higher(inward.dot(b), inward.dot(c)))
                - inward.dot(from.at)
                - lower(inward.along(travel), zero);
            is_beside |= (deepest * -deepest.abs()).simd_gt(slack * slack * inward.dot(inward));
        }
        is_beside.to_bitmask()
    }

    /// Reports the corners of the part that is over each triangle: their places, their heights, the lanes
    /// that have one, and those in which it is the feature's own. Returns a bit for each that has any.
    #[inline(always)]
    pub fn clip(
        &self,
        triangles: &[Vectors<S>; 3],
        normals: Vectors<S>,
        mut report: impl FnMut(Vectors<S>, f32x4<S>, mask32x4<S>, mask32x4<S>),
    ) -> u64 {
        let simd = normals.x.simd;
        let (zero, one) = (f32x4::splat(simd, 0.0), f32x4::splat(simd, 1.0));
        let (never, is_segment) = (zero.simd_lt(0.0), self.outline == 2);
        let (mut is_over, mut covers) = (never, [!never; 3]);
        for (from, to) in self.edges().skip(is_segment.into()) {
            // The edge is cut down to the stretch that is inside all three sides (Liang and Barsky).
            let (mut enter, mut leave, mut misses) = (zero, one, never);
            for side in 1..4 {
                let (start, end) = (from.beyond[side], to.beyond[side]);
                let (starts_out, ends_out) = (start.simd_gt(0.0), end.simd_gt(0.0));
                let crossing = start / (start - end);
                enter = starts_out.select(higher(enter, crossing), enter);
                leave = ends_out.select(lower(leave, crossing), leave);
                misses |= starts_out & ends_out;
            }
            let (meets, along) = (!misses & enter.simd_le(leave), to.at - from.at);
            if meets.any_true() {
                let (rise, ends_in) = (to.beyond[0] - from.beyond[0], leave.simd_eq(1.0));
                report(
                    from.at + along * enter,
                    from.beyond[0] + rise * enter,
                    meets,
                    enter.simd_eq(0.0),
                );
                // The next edge begins where this one ends.
                let is_new = if is_segment { meets } else { meets & !ends_in };
                report(from.at + along * leave, from.beyond[0] + rise * leave, is_new, ends_in);
                is_over |= meets;
            }
            let inward = along.cross(normals);
            for (covers, &corner) in covers.iter_mut().zip(triangles) {
                *covers &= inward.dot(corner - from.at).simd_ge(0.0);
            }
        }
        if !is_segment {
            let (facing, lowest) = (normals.along(self.normal), self.nearest()[0]);
            for (&covers, &corner) in covers.iter().zip(triangles) {
                let covers = covers & facing.simd_lt(-EDGE_ON);
                if covers.any_true() {
                    let height = (self.corners[0].at - corner).along(self.normal) / facing;
                    let height = higher(height, lowest);
                    report(corner + normals * height, height, covers, never);
                    is_over |= covers;
                }
            }
        }
        for &Corner { at, beyond: [height, p, q, r] } in &self.corners[self.outline..] {
            let is_inside = higher(p, higher(q, r)).simd_le(0.0);
            report(at, height, is_inside, is_inside);
            is_over |= is_inside;
        }
        is_over.to_bitmask()
    }
}
