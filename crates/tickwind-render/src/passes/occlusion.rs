//! Works out ambient occlusion from the world's depths, which darkens corners and grounds things
//! where no sun reaches.

use crate::gpu::{Binding, Gpu, OVERWRITE, Pipeline, color_pass};
use crate::shaders;
use crate::targets::{OCCLUSION, Targets};
use crate::uniforms::Uniforms;

pub(crate) struct Occlusion {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

impl Occlusion {
    pub fn new(gpu: &Gpu, uniforms: &Uniforms, targets: &Targets) -> Self {
        let layout = gpu.layout("occlusion", &[Binding::Uniform, Binding::Uniform, Binding::Table]);
        let recipe = Pipeline::new("occlusion", shaders::OCCLUSION, OCCLUSION);
        let pipeline = gpu.pipeline(Pipeline { groups: &[&layout], ..recipe });
        Self { pipeline, group: bind(gpu, &layout, uniforms, targets), layout }
    }

    pub fn retarget(&mut self, gpu: &Gpu, uniforms: &Uniforms, targets: &Targets) {
        self.group = bind(gpu, &self.layout, uniforms, targets);
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, targets: &Targets) -> u32 {
        let mut pass = color_pass(encoder, "occlusion", &targets.occlusion, OVERWRITE);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
        1
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    uniforms: &Uniforms,
    targets: &Targets,
) -> wgpu::BindGroup {
    let [camera, light] = uniforms.camera_and_light();
    gpu.bind(layout, [camera, light, wgpu::BindingResource::TextureView(&targets.early_depth)])
}
