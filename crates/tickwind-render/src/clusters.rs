//! Sorts lamps and decals into cells of the view, so that a pixel looks only at those that reach its cell
//! (Olsson, Billeter and Assarsson, "Clustered Deferred and Forward Shading").
//!
//! All of it is one table, as `shaders/clusters.wgsl` reads it: a texel for each cell, the lamps, the decals, and then
//! the cells' lists. It is filled on the CPU, so WebGL2 has it too.

use crate::gpu::{Gpu, TextureShape, view_of};
use std::f32::consts::PI;
use std::ops::RangeInclusive;
use tickwind_math::{DVec3, Mat4, Vec2, Vec3};
use tickwind_view::{Camera, Decal, PointLight};

/// Across, down and away.
const CELLS: [usize; 3] = [16, 8, 24];
/// So many slices lie between one distance and twice that.
const SLICES_A_DOUBLING: f32 = 2.6;
/// Of each, the nearest this many are used.
const MOST: usize = 1024;
/// No cell lists more than this many of each, which bounds a pixel's cost.
const MOST_IN_A_CELL: usize = 128;
const TABLE_WIDTH: usize = 2048;

type Texel = [f32; 4];

/// A lamp that reaches into the view, relative to the camera.
pub(crate) struct Lamp {
    pub position: Vec3,
    pub range: f32,
    pub axis: Vec3,
    /// π for a point light.
    pub outer_angle: f32,
    pub wants_shadows: bool,
    /// Its first map, how many it has, the tangent of half their angle, and their near plane.
    pub shadow: Texel,
    light: Vec3,
    inner_angle: f32,
    cells: Cells,
}

type Cells = [RangeInclusive<usize>; 3];

/// Finds the cells that things reach.
pub(crate) struct Grid {
    origin: DVec3,
    camera: Camera,
    clip_from_world: Mat4,
}

impl Grid {
    pub fn new(camera: &Camera, clip_from_world: Mat4) -> Self {
        Self { origin: camera.pose.position, camera: *camera, clip_from_world }
    }

    /// Those that a ball touches, by the corners of the box round it. `None` if it is out of view.
    fn cells(&self, centre: Vec3, radius: f32) -> Option<Cells> {
        let (seen, turn) =
            (self.camera.pose.rotation.conjugate() * centre, self.camera.pose.rotation);
        let depths = [(-seen.z - radius).max(self.camera.near), -seen.z + radius];
        let corners = (0..8).map(|bits| {
            let [x, y] = [bits & 1, bits >> 1 & 1].map(|bit| (2 * bit) as f32 - 1.0);
            let corner = (seen + Vec3::new(x, y, 0.0) * radius).with_z(-depths[bits >> 2]);
            self.clip_from_world.project_point3(turn * corner).truncate()
        });
        let (low, high) =
            corners.fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let is_seen =
            depths[0] <= depths[1] && low.max_element() <= 1.0 && high.min_element() >= -1.0;
        let cell = |axis: usize, at: f32| (at as usize).min(CELLS[axis] - 1);
        let [across, down] = [0, 1].map(|axis| {
            [low, high].map(|it| cell(axis, (it[axis] + 1.0) / 2.0 * CELLS[axis] as f32))
        });
        let away = depths.map(|depth| cell(2, (depth + 1.0).log2() * SLICES_A_DOUBLING));
        is_seen.then(|| [across, down, away].map(|[first, last]| first..=last))
    }

    /// Those that reach into the view, nearest first.
    pub fn lamps(&self, lights: &[PointLight]) -> Vec<Lamp> {
        let lamp = |given: &PointLight| {
            let (position, light) = (
                (given.position - self.origin).as_vec3(),
                given.color.to_linear().truncate() * given.strength,
            );
            let (axis, inner, outer) = given.cone.unwrap_or((Vec3::Z, PI, PI));
            let (axis, outer_angle) = (axis.try_normalize()?, outer.clamp(1e-3, PI));
            let is_usable = position.is_finite()
                && light.is_finite()
                && given.range > 0.0
                && (inner + outer_angle).is_finite();
            let range = given.range.min(1e6);
            // A narrow cone fits in a smaller ball than its lamp's.
            let offset =
                if outer_angle < PI / 4.0 { range / (2.0 * outer_angle.cos()) } else { 0.0 };
            let cells = is_usable.then(|| {
                self.cells(position + axis * offset, if offset > 0.0 { offset } else { range })
            })??;
            let (inner_angle, wants_shadows) = (inner.clamp(0.0, outer_angle), given.shadows);
            Some(Lamp {
                position,
                range,
                axis,
                outer_angle,
                wants_shadows,
                shadow: [0.0; 4],
                light,
                inner_angle,
                cells,
            })
        };
        let mut lamps: Vec<_> = lights.iter().filter_map(lamp).collect();
        lamps.sort_by(|a, b| a.position.length_squared().total_cmp(&b.position.length_squared()));
        lamps.truncate(MOST);
        lamps
    }

    /// The same of decals, in the order in which they were given.
    pub fn decals<'a>(&self, decals: &'a [Decal]) -> Vec<(&'a Decal, Cells)> {
        let sound =
            decals.iter().filter(|it| it.pose.is_finite() && it.half_extents.min_element() > 0.0);
        let cells = |it: &Decal| {
            self.cells((it.pose.position - self.origin).as_vec3(), it.half_extents.length())
        };
        let mut seen: Vec<_> = sound.filter_map(|decal| Some((decal, cells(decal)?))).collect();
        let distance = |it: &(&Decal, Cells)| it.0.pose.position.distance_squared(self.origin);
        if seen.len() > MOST {
            let mut all: Vec<_> = seen.iter().map(distance).collect();
            let furthest = *all.select_nth_unstable_by(MOST - 1, f64::total_cmp).1;
            seen.retain(|decal| distance(decal) <= furthest);
            seen.truncate(MOST);
        }
        seen
    }
}

impl Lamp {
    fn texels(&self) -> [Texel; 4] {
        // The cone's light is this times the cosine from its axis, plus the offset.
        let scale = 1.0 / (self.inner_angle.cos() - self.outer_angle.cos()).max(1e-3);
        let (scale, offset) = if self.outer_angle < PI {
            (scale, -self.outer_angle.cos() * scale)
        } else {
            (0.0, 1.0)
        };
        [
            self.position.extend(self.range).into(),
            self.light.extend(offset).into(),
            self.axis.extend(scale).into(),
            self.shadow,
        ]
    }
}

/// `cell` is where its picture is in the atlas: a corner, and a side.
fn decal_texels(decal: &Decal, origin: DVec3, cell: Vec3) -> [Texel; 5] {
    let centre = (decal.pose.position - origin).as_vec3();
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let row = decal.pose.rotation * Vec3::AXES[axis] / decal.half_extents[axis];
        row.extend(-row.dot(centre)).into()
    });
    [x, y, z, decal.color.to_linear().into(), cell.extend(decal.glows.into()).into()]
}

pub(crate) struct Clusters {
    pub table: wgpu::TextureView,
    texels: Vec<Texel>,
}

impl Clusters {
    pub fn new(gpu: &Gpu) -> Self {
        Self { table: table(gpu, 1), texels: Vec::new() }
    }

    /// Says whether there is anything in it.
    pub fn fill(
        &mut self,
        gpu: &Gpu,
        grid: &Grid,
        lamps: &[Lamp],
        decals: &[(&Decal, Cells)],
        cell_of: impl Fn(&Decal) -> Vec3,
    ) -> bool {
        if lamps.is_empty() && decals.is_empty() {
            return false;
        }
        let (texels, count) = (&mut self.texels, CELLS.iter().product());
        texels.clear();
        texels.resize(count, [0.0; 4]);
        // A cell's texel is where its list starts, and how many lamps and then decals are in that.
        let mut items = Vec::new();
        for lamp in lamps {
            items.push((1, texels.len(), &lamp.cells));
            texels.extend(lamp.texels());
        }
        for (decal, cells) in decals {
            items.push((2, texels.len(), cells));
            texels.extend(decal_texels(decal, grid.origin, cell_of(decal)));
        }
        let mut listed = Vec::new();
        for (lane, item, [across, down, away]) in items {
            for row in
                away.clone().flat_map(|z| down.clone().map(move |y| (z * CELLS[1] + y) * CELLS[0]))
            {
                for cell in across.clone().map(|x| row + x) {
                    let [_, lamps, decals, _] = texels[cell];
                    if texels[cell][lane] < MOST_IN_A_CELL as f32 {
                        listed.push((cell, (lamps + decals) as usize, item));
                        texels[cell][lane] += 1.0;
                    }
                }
            }
        }
        let mut next = 4.0 * texels.len() as f32;
        texels[..count]
            .iter_mut()
            .for_each(|cell| (cell[0], next) = (next, next + cell[1] + cell[2]));
        texels.resize((next as usize).div_ceil(4).next_multiple_of(TABLE_WIDTH), [0.0; 4]);
        for (cell, place, item) in listed {
            let start = texels[cell][0] as usize;
            texels.as_flattened_mut()[start + place] = item as f32;
        }
        let rows = (texels.len() / TABLE_WIDTH) as u32;
        if self.table.texture().height() < rows {
            self.table = table(gpu, rows.next_power_of_two());
        }
        gpu.write_texels(
            self.table.texture(),
            0,
            [0, 0],
            [TABLE_WIDTH as u32, rows],
            bytemuck::cast_slice(texels),
        );
        true
    }
}

fn table(gpu: &Gpu, rows: u32) -> wgpu::TextureView {
    view_of(&gpu.texture(TextureShape::uploaded(
        "clusters",
        [TABLE_WIDTH as u32, rows],
        wgpu::TextureFormat::Rgba32Float,
    )))
}
