//! Outlines. The chosen instances are drawn as flat shapes on a mask, and the output gets a line round each shape.

use crate::gpu::{Binding, Gpu, Pipeline, TextureShape, view_of};
use crate::shaders;
use wgpu::BindingResource::{Sampler, TextureView};

pub(crate) const MASK: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// In logical pixels.
const WIDTH: f32 = 3.0;

pub(crate) struct Highlights {
    pub mask: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    made_for: ([u32; 2], f32),
}

impl Highlights {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, size: [u32; 2], pixel_ratio: f32) -> Self {
        let layout =
            gpu.layout("highlights", &[Binding::Texture, Binding::Sampler, Binding::Uniform]);
        let mask = view_of(&gpu.texture(TextureShape::drawn("highlights", size, MASK)));
        let [across, down] = size.map(|side| WIDTH * pixel_ratio / side as f32);
        let reach = gpu.buffer_of("reach", wgpu::BufferUsages::UNIFORM, &[across, down, 0.0, 0.0]);
        let group = gpu.bind(
            &layout,
            [TextureView(&mask), Sampler(&gpu.smooth_sampler(None)), reach.as_entire_binding()],
        );
        let recipe = Pipeline::new("highlights", shaders::HIGHLIGHTS, format);
        let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
        Self {
            pipeline: gpu.pipeline(Pipeline { groups: &[&layout], blend, ..recipe }),
            mask,
            group,
            made_for: (size, pixel_ratio),
        }
    }

    pub fn fits(&self, size: [u32; 2], pixel_ratio: f32) -> bool {
        self.made_for == (size, pixel_ratio)
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) -> u32 {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
        1
    }
}
