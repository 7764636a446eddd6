//! Runs the kernels that blend, cull and sort each crowd. `shaders/cull.wgsl` says how.

use crate::gpu::{Binding, Gpu};
use crate::scene::Crowd;
use crate::shaders;
use crate::uniforms::Uniforms;

/// Instances in a workgroup, as in the shader.
const GROUP: u32 = 64;

pub(crate) struct Cull {
    kernels: [wgpu::ComputePipeline; 3],
    frame_group: wgpu::BindGroup,
}

impl Cull {
    pub fn new(gpu: &Gpu, uniforms: &Uniforms, crowd_layout: &wgpu::BindGroupLayout) -> Self {
        let frame_layout = gpu.kernel_layout("frame", &[Binding::Uniform; 2]);
        let groups = [&frame_layout, crowd_layout];
        Self {
            kernels: gpu.kernels("cull", shaders::CULL, &groups, ["count", "sum", "list"]),
            frame_group: gpu.bind(&frame_layout, uniforms.camera_and_light()),
        }
    }

    pub fn run(&self, encoder: &mut wgpu::CommandEncoder, crowds: &[&Crowd]) {
        crowds.iter().for_each(|crowd| crowd.empty_bins(encoder));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.frame_group, &[]);
        for crowd in crowds {
            pass.set_bind_group(1, &crowd.cull_group, &[]);
            let members = crowd.count().div_ceil(GROUP);
            for (kernel, groups) in self.kernels.iter().zip([members, crowd.list_count(), members])
            {
                pass.set_pipeline(kernel);
                pass.dispatch_workgroups(groups, 1, 1);
            }
        }
    }
}
