//! One mesh, model or sheet on the stage, with its instances and its copy on the GPU.

use super::batch::{Batch, Look};
use super::crowd::Crowd;
use super::detail::{Detail, Refinery};
use super::geometry::Geometry;
use super::material;
use super::rig::Poses;
use super::sheet::Atlas;
use super::table::Table;
use crate::gpu::{Binding, Gpu, view_of};
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;
use tickwind_assets::Image;
use tickwind_math::Vec3;
use wgpu::BindingResource::TextureView;
use wgpu::BufferUsages;

/// A batch is a crowd from this many instances, and triangles in all of them. With fewer, the
/// kernels and the extra draw calls would cost more than they save.
const LEAST_CROWD: (usize, usize) = (32, 30_000);
/// Posed vertices are dear, so a posed model of this many triangles gets levels of detail even alone.
const LEAST_CHARACTER: usize = 2000;

/// The bind group layouts of a mesh and of a material, and what fills their unused bindings.
pub(crate) struct Layouts {
    pub mesh: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    /// A table of frames, a picture and a sampler; and the last two alone.
    pub sheet: wgpu::BindGroupLayout,
    pub picture: wgpu::BindGroupLayout,
    /// For the kernels that sort a crowd and for drawing it, if the device can run them.
    pub crowd: Option<[wgpu::BindGroupLayout; 2]>,
    pub white: (wgpu::TextureView, wgpu::Sampler),
    empty_table: wgpu::Texture,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        use Binding::{Scratch, Storage, Uniform};
        let crowd = || {
            let cull = [Uniform, Storage(None), Scratch, Scratch, Scratch];
            [gpu.kernel_layout("cull", &cull), gpu.layout("stances", &[Storage(None)])]
        };
        Self {
            crowd: gpu.has_compute().then(crowd),
            mesh: gpu.layout("mesh", &[Uniform, Binding::Table, Binding::Table]),
            material: material::layout(gpu),
            sheet: gpu.layout("sheet", &[Binding::Table, Binding::Texture, Binding::Sampler]),
            picture: gpu.layout("picture", &[Binding::Texture, Binding::Sampler]),
            white: (material::white(gpu), gpu.smooth_sampler(None)),
            empty_table: Table::new(Vec::new()).upload(gpu).0.clone(),
        }
    }
}

/// Mirrors `Shape` in `shaders/instance.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    half_extents: [f32; 3],
    pose_layout: [u32; 2],
    padding: [u32; 3],
}

pub(crate) struct Resident {
    pub vertices: wgpu::Buffer,
    pub bends: Option<wgpu::Buffer>,
    /// The indices of its lines and points.
    pub strokes: Option<wgpu::Buffer>,
    pub detail: Detail,
    pub group: wgpu::BindGroup,
    /// One for each part.
    pub materials: Vec<wgpu::BindGroup>,
    shape: wgpu::Buffer,
    /// The tables of poses and morphs that `group` names.
    tables: [wgpu::Texture; 2],
}

pub(crate) struct Drawable {
    pub geometry: Geometry,
    pub batches: Vec<Batch>,
    pub resident: Option<Resident>,
    /// In place of any geometry, if it is a sprite sheet.
    pub atlas: Option<Atlas>,
    pub(super) poses: Option<Poses>,
    /// How far it reaches from its origin at rest, in metres.
    pub(super) radius: f32,
    /// The same, in the widest pose that any instance has had.
    pub(super) reach: f32,
    images: Vec<Arc<Image>>,
    refinery: Option<Refinery>,
}

impl Drawable {
    pub(super) fn new(mut geometry: Geometry, images: Vec<Arc<Image>>) -> Self {
        let (poses, radius) = geometry.rig.take().map(Poses::new).unzip();
        let rigid_radius = || geometry.positions().map(Vec3::length).fold(0.0, f32::max);
        let radius = radius.unwrap_or_else(rigid_radius);
        Self {
            geometry,
            batches: Vec::new(),
            resident: None,
            atlas: None,
            poses,
            radius,
            reach: radius,
            images,
            refinery: None,
        }
    }

    pub(super) fn of_sheet(atlas: Atlas) -> Self {
        let empty = Self::new(Geometry::default(), Vec::new());
        Self { radius: atlas.radius(), atlas: Some(atlas), ..empty }
    }

    #[inline]
    pub(super) fn batch(&mut self, look: Look) -> &mut Batch {
        let index = self.batches.iter().position(|batch| batch.look == look).unwrap_or_else(|| {
            self.batches.push(Batch::new(look));
            self.batches.len() - 1
        });
        &mut self.batches[index]
    }

    /// Returns the bytes of instances and poses that were sent. Making levels of detail uses up `effort`.
    pub(super) fn upload(&mut self, gpu: &Gpu, layouts: &Layouts, effort: &mut usize) -> usize {
        if let Some(atlas) = &mut self.atlas {
            atlas.upload(gpu, layouts);
            // Layers that come and go, as when they follow depth, leave nothing behind.
            self.batches.retain(|batch| !batch.is_empty());
            return self.batches.iter_mut().map(|batch| batch.upload(gpu)).sum();
        }
        if self.geometry.all_parts().next().is_none() {
            return 0;
        }
        let mut resident = self.resident.take().unwrap_or_else(|| self.make_resident(gpu, layouts));
        let mut bytes = self.batches.iter_mut().map(|batch| batch.upload(gpu)).sum();
        if let Some(poses) = &mut self.poses {
            let (texture, sent) = poses.table.upload(gpu);
            bytes += sent;
            if *texture != resident.tables[0] {
                resident.tables[0] = texture.clone();
                resident.group = bind(gpu, layouts, &resident.shape, &resident.tables);
            }
        }
        if !resident.detail.is_refined && *effort > 0 && self.is_worth_refining() {
            self.refine(gpu, &mut resident.detail, effort);
        }
        self.update_crowds(gpu, layouts, &resident.detail);
        self.resident = Some(resident);
        bytes
    }

    fn refine(&mut self, gpu: &Gpu, detail: &mut Detail, effort: &mut usize) {
        let start = || Refinery::new(&self.geometry, self.poses.as_ref(), self.radius);
        let mut refinery = self.refinery.take().unwrap_or_else(start);
        if refinery.work(&self.geometry, effort) {
            *detail = refinery.finish(gpu, &self.geometry);
            // A crowd has a list for each level.
            self.batches.iter_mut().for_each(|batch| batch.crowd = None);
        } else {
            self.refinery = Some(refinery);
        }
    }

    fn is_worth_refining(&self) -> bool {
        let is_character = self.poses.is_some() && self.geometry.triangles.len() >= LEAST_CHARACTER;
        self.batches.iter().any(|batch| is_character || is_crowded(batch, &self.geometry))
    }

    /// A crowd stays one if it shrinks, so that a count that wavers does not make and free buffers.
    fn update_crowds(&mut self, gpu: &Gpu, layouts: &Layouts, detail: &Detail) {
        for batch in &mut self.batches {
            let count = batch.len();
            if batch.crowd.is_none() && is_crowded(batch, &self.geometry) {
                batch.crowd = Crowd::new(gpu, layouts, batch, &detail.levels);
            }
            if let Some(crowd) = &mut batch.crowd {
                crowd.update(gpu, count, [self.radius, self.reach]);
            }
        }
    }

    pub(super) fn forget_device(&mut self) {
        self.resident = None;
        self.atlas.iter_mut().for_each(|atlas| atlas.group = None);
        self.batches.iter_mut().for_each(Batch::forget_device);
        self.poses.iter_mut().for_each(|poses| poses.table.forget_device());
    }

    fn make_resident(&self, gpu: &Gpu, layouts: &Layouts) -> Resident {
        let geometry = &self.geometry;
        let shape = Shape {
            half_extents: geometry.half_extents().into(),
            pose_layout: self.poses.as_ref().map_or([0; 2], Poses::layout),
            padding: [0; 3],
        };
        let shape = gpu.buffer_of("shape", BufferUsages::UNIFORM, &[shape]);
        let mut tables = [layouts.empty_table.clone(), layouts.empty_table.clone()];
        if !geometry.morphs.is_empty() {
            tables[1] = Table::new(geometry.morphs.clone()).upload(gpu).0.clone();
        }
        let materials = geometry.all_parts().map(|part| &part.material);
        let strokes = || gpu.buffer_of("strokes", BufferUsages::INDEX, &geometry.stroke_indices);
        let bends = || gpu.buffer_of("bends", BufferUsages::VERTEX, &geometry.bends);
        Resident {
            vertices: gpu.buffer_of("vertices", BufferUsages::VERTEX, &geometry.vertices),
            bends: self.poses.is_some().then(bends),
            strokes: (!geometry.strokes.is_empty()).then(strokes),
            detail: Detail::plain(gpu, geometry),
            group: bind(gpu, layouts, &shape, &tables),
            materials: materials.map(|it| material::bind(gpu, layouts, it, &self.images)).collect(),
            shape,
            tables,
        }
    }
}

fn is_crowded(batch: &Batch, geometry: &Geometry) -> bool {
    let count = batch.len();
    let triangles = count.saturating_mul(geometry.triangles.len());
    !batch.look.see_through && count >= LEAST_CROWD.0 && triangles >= LEAST_CROWD.1
}

fn bind(
    gpu: &Gpu,
    layouts: &Layouts,
    shape: &wgpu::Buffer,
    tables: &[wgpu::Texture; 2],
) -> wgpu::BindGroup {
    let [poses, morphs] = tables.each_ref().map(view_of);
    gpu.bind(&layouts.mesh, [shape.as_entire_binding(), TextureView(&poses), TextureView(&morphs)])
}
