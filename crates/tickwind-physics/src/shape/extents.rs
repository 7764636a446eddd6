//! What lies farthest along a direction on a hull: a vertex, a face or a side of a box.
//!
//! Each of a thousand rocks may have a hull of its own, and then these wait mostly for memory. So they
//! follow few links, to data that is packed in whole lines.

use super::convex::{Face, MAX_FACE_CORNERS};
use super::hull::{MAX_HULL_VERTICES, Polygon};
use crate::geometry::quad::{BASELINE, Quad, Vectors, first_greatest, higher, lanes, lower};
use crate::geometry::{Aabb, Boxes, Frame};
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use tickwind_math::Vec3;

/// A vertex within this many metres of the lowest may be the next to bear the hull.
const NEARLY_LOWEST: f32 = 0.01;

#[derive(Debug)]
pub(super) struct Extents {
    vertices: Box<[Vertices]>,
    count: usize,
    fans: Box<[Fan]>,
    /// The corners of every polygon, end to end.
    corners: Box<[u8]>,
}

/// Four vertices, and where their fans begin and end. The last vertex of a hull is repeated.
#[derive(Debug)]
#[repr(align(64))]
struct Vertices {
    at: Quad,
    fans: [[u16; 2]; 4],
}

/// Four of the polygons that meet at a vertex, and where their corners begin and end.
#[derive(Debug)]
#[repr(align(64))]
struct Fan {
    normals: Quad,
    corners: [[u16; 2]; 4],
}

/// The last of `items` fills the lanes that are left.
fn in_lanes(items: &[(Vec3, [u16; 2])]) -> (Quad, [[u16; 2]; 4]) {
    let four = [0, 1, 2, 3].map(|lane| items[lane.min(items.len() - 1)]);
    (Quad::of(&four.map(|it| it.0)), four.map(|it| it.1))
}

impl Extents {
    pub fn new(vertices: &[Vec3], polygons: &[Polygon]) -> Self {
        let (mut corners, mut around) = (Vec::new(), vec![Vec::new(); vertices.len()]);
        for polygon in polygons {
            let (start, all) = (corners.len() as u16, &polygon.corners);
            corners.extend(all);
            let entry = (polygon.normal, [start, corners.len() as u16]);
            all.iter().for_each(|&corner| around[usize::from(corner)].push(entry));
        }
        let (mut fans, mut entries) = (Vec::new(), Vec::new());
        for (&vertex, around) in vertices.iter().zip(&around) {
            let (start, fours) = (fans.len() as u16, around.chunks(4).map(in_lanes));
            fans.extend(fours.map(|(normals, corners)| Fan { normals, corners }));
            entries.push((vertex, [start, fans.len() as u16]));
        }
        let fours = entries.chunks(4).map(in_lanes).map(|(at, fans)| Vertices { at, fans });
        Self {
            vertices: fours.collect(),
            count: vertices.len(),
            fans: fans.into(),
            corners: corners.into(),
        }
    }

    #[inline(always)]
    fn vertex(&self, index: usize) -> Vec3 {
        self.vertices[index / 4].at.get(index % 4)
    }

    /// The vertex that lies farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.vertex(dispatch!(BASELINE, simd => self.farthest(simd, direction)))
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, direction: Vec3) -> usize {
        first_greatest(simd, self.vertices.iter().map(|it| it.at.dot(simd, direction)))
    }

    /// Of the polygons at the farthest vertex, the one that best faces `direction`.
    pub fn face(&self, direction: Vec3, scale: Vec3, face: &mut Face) {
        dispatch!(BASELINE, simd => self.face_in_lanes(simd, direction, scale, face));
    }

    #[inline(always)]
    fn face_in_lanes<S: Simd>(&self, simd: S, direction: Vec3, scale: Vec3, face: &mut Face) {
        let unscaled = direction * scale;
        let farthest = self.farthest(simd, unscaled);
        let [start, end] = self.vertices[farthest / 4].fans[farthest % 4].map(usize::from);
        let (fans, is_uniform) = (&self.fans[start..end], scale.x == scale.y && scale.y == scale.z);
        let normals = |fan: &Fan| match fan.normals.load(simd) {
            normals if is_uniform => normals,
            normals => normals.scaled(scale.recip()).normalized(),
        };
        let best = first_greatest(simd, fans.iter().map(|fan| normals(fan).along(direction)));
        face.normal = normals(&fans[best / 4]).store().get(best % 4);
        let [start, end] = fans[best / 4].corners[best % 4].map(usize::from);
        let mut taken = [0_u8; MAX_HULL_VERTICES / 4];
        let corners = self.corners[start..end].iter().map(|&it| usize::from(it));
        corners.clone().for_each(|corner| taken[corner / 4] |= 1 << (corner % 4));
        let kept = corners.step_by((end - start).div_ceil(MAX_FACE_CORNERS));
        face.corners.extend(kept.map(|corner| self.vertex(corner) * scale));
        let level = self.vertex(farthest).dot(unscaled) - NEARLY_LOWEST;
        for ((first, four), &taken) in (0..).step_by(4).zip(&self.vertices).zip(&taken) {
            let low = four.at.dot(simd, unscaled).simd_gt(level).to_bitmask();
            for lane in lanes(low & !u64::from(taken)).filter(|lane| first + lane < self.count) {
                _ = face.beside.try_push(four.at.get(lane) * scale);
            }
        }
    }

    /// The tightest box around it when scaled and then placed by `frame`.
    pub fn bounds(&self, scale: Vec3, frame: &Frame) -> Aabb {
        let rows = frame.basis.transpose();
        let (x, y, z) = (rows.x_axis * scale, rows.y_axis * scale, rows.z_axis * scale);
        let bounds = dispatch!(BASELINE, simd => {
            let (mut low, mut high) = (Vectors::splat(simd, Vec3::MAX), Vectors::splat(simd, Vec3::MIN));
            for four in &self.vertices {
                let at = four.at.load(simd);
                let turned = Vectors { x: at.along(x), y: at.along(y), z: at.along(z) };
                (low, high) = (turned.zip(low, lower), turned.zip(high, higher));
            }
            Boxes { min: low.store(), max: high.store() }.union(simd)
        });
        Aabb { min: bounds.min + frame.origin, max: bounds.max + frame.origin }
    }
}
