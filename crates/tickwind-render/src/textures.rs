//! Pictures on the GPU: each kept once, however many models use it, with mip levels that the GPU makes.

use crate::gpu::{Binding, Gpu, Pipeline, TextureShape, color_pass, view_of};
use crate::shaders;
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use tickwind_assets::Image;
use tickwind_math::Vec4;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat::{self, Rgba8Unorm, Rgba8UnormSrgb};

/// What a picture's bytes are taken for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Usage {
    Color,
    Numbers,
    /// Colour, multiplied by its alpha so that the colour of clear pixels never shows at an edge.
    Premultiplied,
}

#[derive(Default)]
pub(crate) struct Textures {
    /// By the picture's address, which the weak pointer keeps any other from having.
    shared: RefCell<BTreeMap<(usize, Usage), Kept>>,
    /// By the format that is drawn on, and the entry point. Each is made when it is first needed.
    copiers: RefCell<Vec<((TextureFormat, &'static str), Copier)>>,
}

type Kept = (Weak<Image>, wgpu::TextureView);

#[derive(Clone)]
struct Copier {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl Gpu {
    /// The texture of a picture, for as long as that lives. One with a size and no pixels is a camera's film.
    pub fn texture_of(&self, image: &Arc<Image>, usage: Usage) -> wgpu::TextureView {
        let is_film = image.rgba.is_empty() && image.width > 0 && image.height > 0;
        let make = || match usage {
            _ if is_film => view_of(&self.mipped(
                [image.width, image.height].map(|it| it.min(self.texture_limit())),
                Rgba8UnormSrgb,
            )),
            usage => self.upload(image, usage),
        };
        let key = (Arc::as_ptr(image).addr(), if is_film { Usage::Color } else { usage });
        self.textures
            .shared
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| (Arc::downgrade(image), make()))
            .1
            .clone()
    }

    /// Frees the textures of pictures that are gone.
    pub fn sweep_textures(&self) {
        self.textures.shared.borrow_mut().retain(|_, (image, _)| image.strong_count() > 0);
    }

    /// A new texture of a picture, halved until it fits the device.
    pub fn upload(&self, image: &Image, usage: Usage) -> wgpu::TextureView {
        let mut image =
            if is_whole(image) { Cow::Borrowed(image) } else { Cow::Owned(Image::placeholder()) };
        if usage == Usage::Premultiplied {
            premultiply(image.to_mut());
        }
        while image.width.max(image.height) > self.texture_limit() {
            image = Cow::Owned(halved(&image, usage != Usage::Numbers));
        }
        let size = [image.width, image.height];
        let texture =
            self.mipped(size, if usage == Usage::Numbers { Rgba8Unorm } else { Rgba8UnormSrgb });
        self.write_texels(&texture, 0, [0, 0], size, &image.rgba);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.make_mips(&mut encoder, &texture);
        self.queue.submit([encoder.finish()]);
        view_of(&texture)
    }

    /// An empty texture with every mip level.
    pub fn mipped(&self, size: [u32; 2], format: TextureFormat) -> wgpu::Texture {
        let (drawn, levels) =
            (TextureShape::drawn("image", size, format), size[0].max(size[1]).ilog2() + 1);
        self.texture(TextureShape {
            levels,
            usage: drawn.usage | wgpu::TextureUsages::COPY_DST,
            ..drawn
        })
    }

    /// Fills each level from the one before.
    pub fn make_mips(&self, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) {
        for level in 1..texture.mip_level_count() {
            let pass =
                &mut color_pass(encoder, "mip", &level_of(texture, level), crate::gpu::OVERWRITE);
            self.copy(pass, &level_of(texture, level - 1), (texture.format(), "exact"));
        }
    }

    /// Fills the viewport of a pass that draws on this format, by an entry point of `shaders/copy.wgsl`.
    pub fn copy(
        &self,
        pass: &mut wgpu::RenderPass,
        from: &wgpu::TextureView,
        how: (TextureFormat, &'static str),
    ) {
        let mut copiers = self.textures.copiers.borrow_mut();
        let known = copiers.iter().find(|copier| copier.0 == how).map(|copier| copier.1.clone());
        let Copier { pipeline, layout, sampler } = known.unwrap_or_else(|| {
            let layout = self.layout("copy", &[Binding::Texture, Binding::Sampler]);
            let recipe = Pipeline {
                fragment: Some(how.1),
                groups: &[&layout],
                ..Pipeline::new("copy", shaders::COPY, how.0)
            };
            let copier =
                Copier { pipeline: self.pipeline(recipe), sampler: self.mip_sampler(), layout };
            copiers.push((how, copier.clone()));
            copier
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &self.bind(&layout, [TextureView(from), Sampler(&sampler)]), &[]);
        pass.draw(0..3, 0..1);
    }

    /// Smooth between texels and between levels.
    pub fn mip_sampler(&self) -> wgpu::Sampler {
        let (smooth, mipmap_filter) = (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear);
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: smooth,
            min_filter: smooth,
            mipmap_filter,
            ..Default::default()
        })
    }
}

pub(crate) fn level_of(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

fn is_whole(image: &Image) -> bool {
    let pixels = u64::from(image.width) * u64::from(image.height);
    pixels > 0 && image.rgba.len().is_multiple_of(4) && image.rgba.len() as u64 / 4 == pixels
}

fn premultiply(image: &mut Image) {
    // Scaling sRGB by this is close to scaling its light by the alpha.
    let factors: [f32; 256] = std::array::from_fn(|alpha| (alpha as f32 / 255.0).powf(1.0 / 2.2));
    for [color @ .., alpha] in image.rgba.as_chunks_mut::<4>().0 {
        *color = color.map(|part| (f32::from(part) * factors[usize::from(*alpha)] + 0.5) as u8);
    }
}

/// At half the size. Colours are averaged as squares, which is close to averaging their light,
/// so that a fine pattern does not darken with distance.
fn halved(image: &Image, is_color: bool) -> Image {
    let (width, height) = ((image.width / 2).max(1), (image.height / 2).max(1));
    let pixels = image.rgba.as_chunks::<4>().0;
    let pixel = |x: u32, y: u32| {
        let (x, y) = (x.min(image.width - 1) as usize, y.min(image.height - 1) as usize);
        let value = Vec4::from(pixels[y * image.width as usize + x].map(f32::from));
        if is_color { value * value.with_w(1.0) } else { value }
    };
    let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (2 * x, 2 * y))) {
        let mean = (pixel(x, y) + pixel(x + 1, y) + pixel(x, y + 1) + pixel(x + 1, y + 1)) / 4.0;
        let mean = if is_color { mean.map(f32::sqrt).with_w(mean.w) } else { mean };
        rgba.extend(mean.to_array().map(|part| (part + 0.5) as u8));
    }
    Image { name: String::new(), width, height, rgba }
}
