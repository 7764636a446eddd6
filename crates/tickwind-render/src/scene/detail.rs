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

/// As in `shaders/cull.wgsl`.
pub(super) const MAX_LEVELS: usize = 8;
/// A larger mesh is drawn as it is, since even setting out to refine it would hold up a frame.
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
    /// Whether there is no more to be gained from a [`Refinery`].
    pub is_refined: bool,
}

impl Detail {
    pub(super) fn plain(gpu: &Gpu, geometry: &Geometry) -> Self {
        let Triangles { all, levels } = Triangles::of(geometry);
        let indices = gpu.buffer_of("indices", wgpu::BufferUsages::INDEX, &all);
        let is_refined = all.len() > MOST_REFINED;
        Self { depth_indices: indices.clone(), indices, levels, is_refined }
    }
}

/// Makes a mesh's levels, a little in each frame. It is worth its time only for a mesh that is
/// posed, or has many instances.
pub(super) struct Refinery {
    triangles: Triangles,
    simplifier: Simplifier,
    /// Those of [`HALVINGS`] that are yet to be tried.
    halvings: &'static [i32],
    radius: f32,
}

impl Refinery {
    pub fn new(geometry: &Geometry, poses: Option<&Poses>, radius: f32) -> Self {
        let (triangles, points) = (Triangles::of(geometry), points(geometry, poses));
        let mut welded = triangles.clone();
        welded.weld(geometry, |_, vertex| key(&points[vertex], vertex, geometry, radius));
        let halvings = if geometry.is_box { &[][..] } else { &HALVINGS };
        Self { triangles, simplifier: Simplifier::new(points, &welded.all), halvings, radius }
    }

    /// Adds coarser levels until `effort` is spent, and says whether it has them all.
    pub fn work(&mut self, geometry: &Geometry, effort: &mut usize) -> bool {
        let Self { triangles: Triangles { all, levels }, simplifier, halvings, radius } = self;
        while let [times, rest @ ..] = *halvings {
            let error = 0.5_f32.powi(*times);
            if !simplifier.simplify(error * *radius, effort) {
                return false;
            }
            *halvings = rest;
            let before: usize = levels[levels.len() - 1].parts.iter().map(|it| it.len() / 3).sum();
            let count = simplifier.triangles().iter().flatten().count();
            if count as f32 <= WORTHWHILE * before as f32 && levels.len() < MAX_LEVELS {
                let parts = geometry.parts.iter().map(|part| {
                    let start = all.len() as u32 * 3;
                    all.extend(
                        simplifier.triangles()[triangles_in(&part.indices)].iter().flatten(),
                    );
                    start..all.len() as u32 * 3
                });
                levels.push(Level { error, parts: parts.collect() });
            }
        }
        true
    }

    pub fn finish(self, gpu: &Gpu, geometry: &Geometry) -> Detail {
        let Self { mut triangles, simplifier, radius, .. } = self;
        let upload = |all: &[_]| gpu.buffer_of("indices", wgpu::BufferUsages::INDEX, all);
        let indices = upload(&triangles.all);
        triangles.weld(geometry, |part, vertex| {
            // A masked part's holes show in its depth.
            let Point { position, joints, weights, pinned, .. } = simplifier.points[vertex];
            let pinned = pinned || matches!(part.material.alpha, AlphaMode::Mask(_));
            let bare = Point { position, joints, weights, pinned, ..Point::default() };
            key(&bare, vertex, geometry, radius)
        });
        let depth_indices = upload(&triangles.all);
        Detail { indices, depth_indices, levels: triangles.levels, is_refined: true }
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

    /// Within each part, makes the first vertex with each key stand for all that have it.
    fn weld(&mut self, geometry: &Geometry, key: impl Fn(&Part, usize) -> Key) {
        // For each vertex, the part in which it was last looked up, and what stands for it there.
        let mut found = vec![(usize::MAX, 0); geometry.vertices.len()];
        for (index, part) in geometry.parts.iter().enumerate() {
            let mut firsts = BTreeMap::new();
            for level in &self.levels {
                for corner in self.all[triangles_in(&level.parts[index])].as_flattened_mut() {
                    let vertex = *corner as usize;
                    if found[vertex].0 != index {
                        found[vertex] =
                            (index, *firsts.entry(key(part, vertex)).or_insert(*corner));
                    }
                    *corner = found[vertex].1;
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
            pinned: false,
        }
    };
    let mut points: Vec<_> = geometry.vertices.iter().enumerate().map(point).collect();
    // The still neighbours of what morphs stay too, or it would drag wider triangles with it.
    let morphs =
        |&at: &u32| geometry.bends.get(at as usize).is_some_and(|it| it.morphs[0] < it.morphs[1]);
    for triangle in geometry.triangles.iter().filter(|triangle| triangle.iter().any(morphs)) {
        triangle.iter().for_each(|&corner| points[corner as usize].pinned = true);
    }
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

    fn refined(geometry: &Geometry, effort_a_frame: usize) -> Triangles {
        let mut refinery = Refinery::new(geometry, None, 1.0);
        while !refinery.work(geometry, &mut { effort_a_frame }) {}
        refinery.triangles
    }

    #[test]
    fn levels_are_the_same_however_many_frames_they_take() {
        let (geometry, _) = Geometry::new(&Model::from(primitives::sphere(1.0)));
        assert_eq!(refined(&geometry, 7).all, refined(&geometry, usize::MAX).all);
    }

    #[test]
    fn a_morph_moves_the_same_triangles_at_every_level() {
        let mut ball = primitives::sphere(1.0);
        let (mut bump, raised) =
            (vec![Vec3::ZERO; ball.positions.len()], ball.positions.len() / 3 + 5);
        bump[raised] = Vec3::Y;
        ball.morph_targets
            .push(tickwind_assets::MorphTarget { positions: bump, ..Default::default() });
        let Triangles { all, levels } = refined(&Geometry::new(&Model::from(ball)).0, usize::MAX);
        let fan = |level: &Level| -> Vec<_> {
            all[triangles_in(&level.parts[0])]
                .iter()
                .filter(|it| it.contains(&(raised as u32)))
                .collect()
        };
        assert!(levels.len() > 2 && fan(&levels[0]).len() > 3);
        assert!(levels.iter().all(|level| fan(level) == fan(&levels[0])));
    }

    #[test]
    fn each_level_of_a_ball_is_closed_and_within_its_error() {
        let (geometry, _) = Geometry::new(&Model::from(primitives::sphere(1.0)));
        let triangles = refined(&geometry, usize::MAX);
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
