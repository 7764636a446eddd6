//! Puts a glTF material and its textures on the GPU.

use super::Layouts;
use crate::gpu::{Binding, Gpu};
use crate::textures::Usage;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;
use tickwind_assets::{AlphaMode, Image, Material, Texture, Wrap};
use wgpu::BindingResource::{Sampler, TextureView};

/// WebGL2 has 16 textures in all, and the frame and the mesh take the other eight.
const MAPS: usize = 8;
/// Glass with no thickness and at most this roughness is blended, and so needs no copy of the scene.
const CLEAR_PANE: f32 = 0.12;
/// Keeps a floor's texture sharp into the distance, at a cost that any GPU can bear.
const ANISOTROPY: u16 = 8;

/// Mirrors `Material` in `shaders/material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Factors {
    color: [f32; 4],
    emissive: [f32; 3],
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    /// A bit for each texture that is present.
    maps: u32,
    unlit: u32,
    blends: u32,
    /// A bit for each texture that is the second of the two that share its place.
    alternates: u32,
    reflectance: [f32; 3],
    light_map_strength: f32,
    attenuation: [f32; 3],
    transmission: f32,
    sheen: [f32; 3],
    sheen_roughness: f32,
    thickness: f32,
    ior: f32,
    clear_coat: f32,
    clear_coat_roughness: f32,
    /// For each texture, the two rows of its transform. The first ends with its set of coordinates.
    uv_rows: [[[f32; 4]; 2]; MAPS],
}

/// The material of a bare mesh.
pub(super) fn paint() -> Material {
    let mut paint = Material::default();
    paint.roughness = 0.65;
    paint
}

/// How light comes through a material.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Glass {
    None,
    /// Straight, so what is behind is only tinted.
    Pane,
    /// Bent or blurred.
    Lens,
}

impl Glass {
    pub fn of(material: &Material) -> Self {
        let is_clear = material.roughness <= CLEAR_PANE && material.thickness <= 0.0;
        match material.transmission > 0.0 && !material.unlit {
            true if is_clear => Self::Pane,
            true => Self::Lens,
            false => Self::None,
        }
    }
}

/// In the order of their bindings. Some places are shared by two that no material has together; the second of
/// each pair holds colours.
fn places_of(material: &Material) -> [[Option<Texture>; 2]; MAPS] {
    [
        [None, material.color_texture],
        [material.metallic_roughness_texture, material.specular_glossiness_texture],
        [material.normal_texture, None],
        [material.occlusion_texture, material.light_map],
        [None, material.emissive_texture],
        [material.transmission_texture, material.sheen_texture],
        [material.clear_coat_texture, None],
        [material.clear_coat_normal_texture, None],
    ]
}

pub(crate) fn textures_of(material: &Material) -> [Option<(Texture, Usage)>; MAPS] {
    places_of(material).map(|[numbers, color]| {
        numbers.map(|it| (it, Usage::Numbers)).or(color.map(|it| (it, Usage::Color)))
    })
}

pub(super) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let maps = [[Binding::Texture, Binding::Sampler]; MAPS];
    gpu.layout("material", &[&[Binding::Uniform], maps.as_flattened()].concat())
}

pub(super) fn white(gpu: &Gpu) -> wgpu::TextureView {
    gpu.upload(
        &Image { width: 1, height: 1, rgba: vec![255; 4], ..Image::default() },
        Usage::Numbers,
    )
}

pub(super) fn bind(
    gpu: &Gpu,
    layouts: &Layouts,
    material: &Material,
    images: &[Arc<Image>],
) -> wgpu::BindGroup {
    let factors = gpu.buffer_of("material", wgpu::BufferUsages::UNIFORM, &[factors(material)]);
    let map = |(texture, usage): (Texture, Usage)| {
        let view = images.get(texture.image).map(|image| gpu.texture_of(image, usage));
        (view.unwrap_or_else(|| gpu.upload(&Image::placeholder(), usage)), sampler(gpu, &texture))
    };
    let maps = textures_of(material).map(|place| place.map_or_else(|| layouts.white.clone(), map));
    let maps = maps.iter().flat_map(|(view, sampler)| [TextureView(view), Sampler(sampler)]);
    gpu.bind(&layouts.material, [factors.as_entire_binding()].into_iter().chain(maps))
}

fn factors(material: &Material) -> Factors {
    let textures = textures_of(material);
    let uv_rows = textures.map(|place| place.map(|it| it.0).unwrap_or_default()).map(|texture| {
        let [u, v] = texture.transform.rows();
        [u.extend(texture.second_uvs.into()).into(), v.extend(0.0).into()]
    });
    Factors {
        color: material.color.into(),
        emissive: material.emissive.into(),
        alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        maps: (0..).zip(textures).map(|(bit, map)| u32::from(map.is_some()) << bit).sum(),
        unlit: material.unlit.into(),
        blends: (material.alpha == AlphaMode::Blend).into(),
        alternates: (0..)
            .zip(textures)
            .map(|(bit, map)| u32::from(matches!(map, Some((_, Usage::Color)))) << bit)
            .sum(),
        reflectance: material.reflectance.into(),
        light_map_strength: material.light_map_strength,
        attenuation: material.attenuation.into(),
        transmission: material.transmission,
        sheen: material.sheen.into(),
        sheen_roughness: material.sheen_roughness,
        thickness: material.thickness,
        ior: material.ior,
        clear_coat: material.clear_coat,
        clear_coat_roughness: material.clear_coat_roughness,
        uv_rows,
    }
}

fn sampler(gpu: &Gpu, texture: &Texture) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let smooth = !texture.nearest;
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if smooth && !gpu.is_software() { ANISOTROPY } else { 1 },
        ..Default::default()
    })
}
