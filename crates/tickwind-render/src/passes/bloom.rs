//! Spreads the light of glowing pixels, by halving the picture a few times and doubling it again
//! (Bjørge, "Bandwidth-Efficient Rendering", SIGGRAPH 2015).

use crate::gpu::{Binding, Gpu, OVERWRITE, Pipeline, TextureShape, color_pass, view_of};
use crate::shaders;
use crate::targets::{COLOR, Targets};
use wgpu::BindingResource::{Sampler, TextureView};

/// Halving stops at about this many rows, so that a halo is the same share of any screen.
const SMALLEST_HEIGHT: u32 = 24;

/// A texture, and the bind group through which the next step reads it.
struct Level {
    view: wgpu::TextureView,
    group: wgpu::BindGroup,
}

pub(crate) struct Bloom {
    shrink: wgpu::RenderPipeline,
    grow: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    /// The world, and then each level at half the size of the one before.
    levels: Vec<Level>,
}

impl Bloom {
    pub fn new(gpu: &Gpu, targets: &Targets) -> Self {
        let layout = gpu.layout("bloom", &[Binding::Texture, Binding::Sampler]);
        let pipeline = |fragment, blend| {
            let recipe = Pipeline::new("bloom", shaders::BLOOM, COLOR);
            gpu.pipeline(Pipeline { fragment: Some(fragment), groups: &[&layout], blend, ..recipe })
        };
        let mut bloom = Self {
            shrink: pipeline("shrink", None),
            grow: pipeline("grow", Some(wgpu::BlendState::ALPHA_BLENDING)),
            layout,
            levels: Vec::new(),
        };
        bloom.retarget(gpu, targets);
        bloom
    }

    pub fn retarget(&mut self, gpu: &Gpu, targets: &Targets) {
        let halvings = (targets.size[1] / SMALLEST_HEIGHT).max(2).ilog2();
        let smaller = (1..=halvings).map(|times| {
            let size = targets.size.map(|side| (side >> times).max(1));
            view_of(&gpu.texture(TextureShape::drawn("bloom", size, COLOR)))
        });
        let sampler = gpu.smooth_sampler(None);
        let level = |view| {
            let group = gpu.bind(&self.layout, [TextureView(&view), Sampler(&sampler)]);
            Level { view, group }
        };
        self.levels = [targets.color.clone()].into_iter().chain(smaller).map(level).collect();
    }

    /// Where [`Self::draw`] leaves the halos.
    pub fn halos(&self) -> &wgpu::TextureView {
        &self.levels[1].view
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder) -> u32 {
        let mut calls = 0;
        let mut step = |pipeline, from: &Level, to: &Level, load| {
            let mut pass = color_pass(encoder, "bloom", &to.view, load);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &from.group, &[]);
            pass.draw(0..3, 0..1);
            calls += 1;
        };
        for [larger, smaller] in self.levels.array_windows() {
            step(&self.shrink, larger, smaller, OVERWRITE);
        }
        for [larger, smaller] in self.levels[1..].array_windows().rev() {
            step(&self.grow, smaller, larger, wgpu::LoadOp::Load);
        }
        calls
    }
}
