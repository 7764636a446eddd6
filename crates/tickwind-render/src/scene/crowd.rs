//! The buffers in which the GPU lists what each pass draws of a large batch. `shaders/cull.wgsl`
//! fills them in every frame, so the CPU never learns what was in view.

use super::detail::{Level, MAX_LEVELS};
use super::{Batch, Layouts, Record};
use crate::cascades::MAX_CASCADES;
use crate::gpu::Gpu;
use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

/// The camera's point of view, and then each cascade's. There is a list for each level in each.
const SIGHTS: usize = 1 + MAX_CASCADES;
/// As in `shaders/cull.wgsl`.
const BINS: usize = 1024;
/// The sizes of `Culled` in `shaders/motion.wgsl`, of a slot or a count, and of an indirect draw.
const STANCE_BYTES: usize = 112;
const WORD: usize = size_of::<u32>();
const DRAW_BYTES: usize = size_of::<wgpu::util::DrawIndexedIndirectArgs>();

/// Mirrors `CullParams` in `shaders/cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CullParams {
    errors: [f32; MAX_LEVELS],
    count: u32,
    capacity: u32,
    levels: u32,
    parts: u32,
    radii: [f32; 2],
    padding: [u32; 2],
}

pub(crate) struct Crowd {
    /// For the kernels, and for a vertex shader.
    pub cull_group: wgpu::BindGroup,
    pub stance_group: wgpu::BindGroup,
    params: CullParams,
    params_buffer: wgpu::Buffer,
    lists: wgpu::Buffer,
    /// Each list's bins, and then each list's draw of each part.
    tally: wgpu::Buffer,
}

impl Crowd {
    /// `None` if the device cannot run the kernels, or bind so many instances.
    pub(super) fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        batch: &Batch,
        levels: &[Level],
    ) -> Option<Self> {
        let (records, [cull, stances]) = (batch.buffer()?, layouts.crowd.as_ref()?);
        let capacity = records.size() as usize / size_of::<Record>();
        let list_count = SIGHTS * levels.len();
        let largest = size_of::<Record>().max(list_count * WORD) as u64 * capacity as u64;
        if largest > gpu.device.limits().max_storage_buffer_binding_size {
            return None;
        }

        let mut tally = vec![0; list_count * BINS];
        for indices in (0..SIGHTS).flat_map(|_| levels).flat_map(|level| &level.parts) {
            tally.extend([indices.len() as u32, 0, indices.start, 0, 0]);
        }
        let storage = BufferUsages::STORAGE;
        let tally = gpu.buffer_of("tally", storage | BufferUsages::INDIRECT, &tally);
        let lists =
            gpu.buffer("lists", storage | BufferUsages::VERTEX, list_count * capacity * WORD);
        let stance_buffer = gpu.buffer("stances", storage, capacity * STANCE_BYTES);
        let params_buffer = gpu.buffer("params", BufferUsages::UNIFORM, size_of::<CullParams>());
        let params = CullParams {
            errors: std::array::from_fn(|at| levels.get(at).map_or(0.0, |level| level.error)),
            capacity: capacity as u32,
            levels: levels.len() as u32,
            parts: levels[0].parts.len() as u32,
            ..CullParams::zeroed()
        };
        let all = [&params_buffer, records, &stance_buffer, &lists, &tally];
        Some(Self {
            cull_group: gpu.bind(cull, all.map(wgpu::Buffer::as_entire_binding)),
            stance_group: gpu.bind(stances, [stance_buffer.as_entire_binding()]),
            params,
            params_buffer,
            lists,
            tally,
        })
    }

    /// Tells the kernels how many instances there are, and how far one reaches before it is scaled:
    /// at rest, and in any pose.
    pub(super) fn update(&mut self, gpu: &Gpu, count: usize, radii: [f32; 2]) {
        if (self.params.count, self.params.radii) != (count as u32, radii) {
            (self.params.count, self.params.radii) = (count as u32, radii);
            gpu.write(&self.params_buffer, 0, &[self.params]);
        }
    }

    pub fn count(&self) -> u32 {
        self.params.count
    }

    pub fn list_count(&self) -> u32 {
        SIGHTS as u32 * self.params.levels
    }

    pub fn empty_bins(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.tally, 0, Some(self.bin_bytes()));
    }

    /// Draws one part as it is listed for one sight, and returns how many draw calls that took.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, sight: usize, part: usize) -> u32 {
        let CullParams { levels, parts, capacity, .. } = self.params;
        pass.set_bind_group(3, &self.stance_group, &[]);
        for list in (0..levels).map(|level| u64::from(sight as u32 * levels + level)) {
            pass.set_vertex_buffer(1, self.lists.slice(list * u64::from(capacity) * WORD as u64..));
            let draw = list * u64::from(parts) + part as u64;
            pass.draw_indexed_indirect(&self.tally, self.bin_bytes() + draw * DRAW_BYTES as u64);
        }
        levels
    }

    fn bin_bytes(&self) -> u64 {
        u64::from(self.list_count()) * (BINS * WORD) as u64
    }
}

/// How a list is read as a vertex buffer. Mirrors `Member` in `shaders/listed.wgsl`.
pub(crate) const LIST_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: WORD as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![4 => Uint32],
};
