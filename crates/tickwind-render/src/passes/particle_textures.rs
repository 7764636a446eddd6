//! The pictures on particles. The built-in ones are worked out here.

use crate::gpu::Gpu;
use crate::scene::Layouts;
use crate::textures::Usage;
use std::sync::Arc;
use tickwind_assets::Image;
use tickwind_math::{Vec2, vec2};
use tickwind_view::ParticleTexture;
use wgpu::BindingResource::{Sampler, TextureView};

/// Texels along a side of a built-in picture.
const SIDE: u32 = 128;

#[derive(Default)]
pub(super) struct Textures(Vec<(ParticleTexture, wgpu::BindGroup)>);

impl Textures {
    pub fn get(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        texture: &ParticleTexture,
    ) -> wgpu::BindGroup {
        let known = self.0.iter().find(|(known, _)| match (known, texture) {
            (ParticleTexture::Image(a), ParticleTexture::Image(b)) => Arc::ptr_eq(a, b),
            (a, b) => a == b,
        });
        if let Some((_, group)) = known {
            return group.clone();
        }
        let view = match texture {
            ParticleTexture::Image(image) => gpu.upload(image, Usage::Premultiplied),
            built_in => gpu.upload(&paint(built_in), Usage::Premultiplied),
        };
        let sampler = gpu.smooth_sampler(None);
        let group = gpu.bind(&layouts.picture, [TextureView(&view), Sampler(&sampler)]);
        self.0.push((texture.clone(), group.clone()));
        group
    }

    /// Frees the pictures that nobody else holds.
    pub fn sweep(&mut self) {
        self.0.retain(
            |it| !matches!(&it.0, ParticleTexture::Image(it) if Arc::strong_count(it) == 1),
        );
    }
}

fn paint(texture: &ParticleTexture) -> Image {
    let opacity = |at: Vec2| match texture {
        ParticleTexture::Disc => (1.0 - at.length()) * 24.0,
        ParticleTexture::Ring => 1.5 - (at.length() - 0.88).abs() * 14.0,
        ParticleTexture::Star => (1.0 - at.abs().map(f32::sqrt).element_sum()) * 3.0,
        ParticleTexture::Square => 1.0,
        _ => (1.0 - at.length_squared()).max(0.0).powi(3),
    };
    let rgba = (0..SIDE * SIDE).flat_map(|index| {
        let at =
            (vec2((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) * 2.0 / SIDE as f32 - 1.0;
        [u8::MAX, u8::MAX, u8::MAX, (opacity(at) * 255.0) as u8]
    });
    Image { name: String::new(), width: SIDE, height: SIDE, rgba: rgba.collect() }
}
