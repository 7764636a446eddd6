//! The triangles that the GPU draws of a mesh: no more of them than show, over no more vertices
//! than a pass can tell apart.

use super::geometry::{Geometry, Part};
use super::rig::Poses;
use super::simplify::{Point, Simplifier};
use super::textures_of;
use crate::gpu::Gpu;
use std::collections::BTreeMap;
use std::ops::Range;
use tickwind_assets::AlphaMode;
use tickwind_math::{Vec3, Vec4};

/// As in `shaders/muster.wgsl`.
pub(super) const MAX_LEVELS: usize = 8;
/// A larger mesh is drawn as it is, since refining it would hold up a frame for too long.
const MOST_REFINED: usize = 50_000;
/// The errors that are tried, as the number of times that the mesh's radius is halved. At the last,
/// it is a few pixels across.
const HALVINGS: [i32; 9] = [10, 9, 8, 7, 6, 5, 4, 3, 2];
/// A level is worth its draw calls if it has at most this share of the last one's triangles.
const WORTHWHILE: f32 = 0.7;
/// Vertices are taken to be the same if they agree to about one part in this many.
const WELD_STEPS: f32 = 65_536.0;

/// One level of detail.
#[derive(Clone)]
pub(crate) struct Level {
    /// How far it strays from the mesh, as a share of the mesh's radius.
    pub error: f32,
    /// Where each part is, in either buffer.
    pub parts: Vec<Range<u32>>,
}

pub(crate) struct Detail {
    pub indices: wgpu::Buffer,
    /// The same triangles for a pass that draws only depth, where a crease or a seam is no reason
    /// to place a vertex twice.
    pub depth_indices: wgpu::Buffer,
    /// The finest first, which has no error.
    pub levels: Vec<Level>,
    /// Whether there is no more to be gained from [`Self::refined`].
    pub is_refined: bool,
}

impl Detail {
    pub(super) fn plain(gpu: &Gpu, geometry: &Geometry) -> Self {
        let Triangles { all, levels } = Triangles::of(geometry);
        let indices = gpu.buffer_of("indices", wgpu::BufferUsages::INDEX, &all);
        let is_refined = all.len() > MOST_REFINED;
        Self { depth_indices: indices.clone(), indices, levels, is_refined }
    }

    /// Worth its time only for a mesh that is posed, or has many instances.
    pub(super) fn refined(
        gpu: &Gpu,
        geometry: &Geometry,
        poses: Option<&Poses>,
        radius: f32,
    ) -> Self {
        let mut triangles = Triangles::of(geometry);
        let points = points(geometry, poses);
        if !geometry.is_box {
            triangles.add_coarser_levels(geometry, &points, radius);
        }
        let upload = |all: &[_]| gpu.buffer_of("indices", wgpu::BufferUsages::INDEX, all);
        let indices = upload(&triangles.all);
        triangles.weld(geometry, |part, vertex| {
            // A masked part's holes show in its depth.
            let Point { position, joints, weights, pinned, .. } = points[vertex];
            let pinned = pinned || matches!(part.material.alpha, AlphaMode::Mask(_));
            key(
                &Point { position, joints, weights, pinned, ..Point::default() },
                vertex,
                geometry,
                radius,
            )
        });
        let depth_indices = upload(&triangles.all);
        Self { indices, depth_indices, levels: triangles.levels, is_refined: true }
    }
}

#[derive(Clone)]
struct Triangles {
    all: Vec<[u32; 3]>,
    levels: Vec<Level>,
}

impl Triangles {
    /// Of a box, only the three faces round one corner. See `turn_box` in `shaders/instance.wgsl`.
    fn of(geometry: &Geometry) -> Self {
        let mut all = geometry.triangles.clone();
        let mut parts: Vec<_> = geometry.parts.iter().map(|part| part.indices.clone()).collect();
        if geometry.is_box {
            all.retain(|&[first, ..]| geometry.vertices[first as usize].normal.contains(&1.0));
            parts[0].end = all.len() as u32 * 3;
        }
        Self { all, levels: vec![Level { error: 0.0, parts }] }
    }

    fn add_coarser_levels(&mut self, geometry: &Geometry, points: &[Point], radius: f32) {
        let mut welded = self.clone();
        welded.weld(geometry, |_, vertex| key(&points[vertex], vertex, geometry, radius));
        let mut simplifier = Simplifier::new(points, &welded.all);
        let mut last_count = self.all.len();
        for error in HALVINGS.map(|times| 0.5_f32.powi(times)) {
            simplifier.simplify(error * radius);
            let count = simplifier.triangles().iter().flatten().count();
            if count as f32 <= WORTHWHILE * last_count as f32 && self.levels.len() < MAX_LEVELS {
                let parts = geometry.parts.iter().map(|part| {
                    let start = self.all.len() as u32 * 3;
                    self.all.extend(
                        simplifier.triangles()[triangles_in(&part.indices)].iter().flatten(),
                    );
                    start..self.all.len() as u32 * 3
                });
                self.levels.push(Level { error, parts: parts.collect() });
                last_count = count;
            }
        }
    }

    /// Within each part, makes the first vertex with each key stand for all that have it.
    fn weld(&mut self, geometry: &Geometry, key: impl Fn(&Part, usize) -> Key) {
        for (index, part) in geometry.parts.iter().enumerate() {
            let mut firsts = BTreeMap::new();
            for level in &self.levels {
                for corner in self.all[triangles_in(&level.parts[index])].as_flattened_mut() {
                    *corner = *firsts.entry(key(part, *corner as usize)).or_insert(*corner);
                }
            }
        }
    }
}

fn triangles_in(indices: &Range<u32>) -> Range<usize> {
    indices.start as usize / 3..indices.end as usize / 3
}

type Key = ([[i32; 4]; 6], [u16; 4], Option<usize>);

/// It has the position both at rest and as stored, since a joint may be scaled to nothing at rest.
fn key(point: &Point, vertex: usize, geometry: &Geometry, radius: f32) -> Key {
    let Point { position, normal, uvs, color, joints, weights, pinned } = *point;
    let [at_rest, stored] = [position, geometry.position(vertex)].map(|it| it.extend(0.0) / radius);
    let numbers = [at_rest, stored, normal.extend(0.0), uvs, color, weights.into()];
    let steps = numbers.map(|it| (it * WELD_STEPS).round().as_ivec4().into());
    (steps, joints, pinned.then_some(vertex))
}

fn points(geometry: &Geometry, poses: Option<&Poses>) -> Vec<Point> {
    let point = |(index, vertex): (usize, &super::Vertex)| {
        let bend = geometry.bends.get(index);
        Point {
            position: poses.map_or(vertex.position.into(), |it| it.bend(geometry, index, 0, 0.0)),
            normal: Vec3::from(vertex.normal),
            uvs: Vec4::ZERO,
            color: Vec4::from(vertex.color.map(f32::from)) / f32::from(u16::MAX),
            joints: bend.map_or([0; 4], |bend| bend.joints),
            weights: bend.map_or([0.0; 4], |bend| bend.weights),
            pinned: bend.is_some_and(|bend| bend.morphs[0] < bend.morphs[1]),
        }
    };
    let mut points: Vec<_> = geometry.vertices.iter().enumerate().map(point).collect();
    // Where no texture shows them, coordinates would only make seams.
    let is_textured = |part: &&Part| textures_of(&part.material).iter().any(Option::is_some);
    for part in geometry.parts.iter().filter(is_textured) {
        for &corner in geometry.triangles[triangles_in(&part.indices)].as_flattened() {
            points[corner as usize].uvs = geometry.vertices[corner as usize].uvs.into();
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_view::{Model, primitives};

    #[test]
    fn each_level_of_a_ball_is_closed_and_within_its_error() {
        let (geometry, _) = Geometry::new(&Model::from(primitives::sphere(1.0)));
        let mut triangles = Triangles::of(&geometry);
        triangles.add_coarser_levels(&geometry, &points(&geometry, None), 1.0);
        let coarsest = &triangles.levels[triangles.levels.len() - 1];
        assert!(triangles.levels.len() > 3 && coarsest.parts[0].len() < 3 * 60);
        for Level { error, parts } in &triangles.levels[1..] {
            let mut opening = Vec3::ZERO;
            for triangle in &triangles.all[triangles_in(&parts[0])] {
                let [a, b, c] = triangle.map(|corner| geometry.position(corner as usize));
                opening += (b - a).cross(c - a);
                // The finest level is itself a hundredth short of a true ball.
                assert!(1.0 - (a + b + c).length() / 3.0 < error + 0.015, "{error}");
            }
            assert!(opening.length() < 1e-4, "{error}");
        }
    }
}
