//! What the shaders know about a frame. The structs mirror those of `shaders/eye.wgsl` and
//! `shaders/light.wgsl`. Every position in them is relative to the camera.

use crate::Quality;
use crate::cascades::{self, Cascade, MAX_CASCADES};
use crate::gpu::{Binding, Gpu, Pipeline, TextureShape, view_of};
use crate::scene::split_position;
use crate::targets::{COLOR, NEARER, SHADOW_DEPTH, Targets, depth_test};
use bytemuck::{Pod, Zeroable};
use tickwind_math::{DVec3, Mat4, Vec3, Vec4, vec3};
use tickwind_view::{CLOCKS, Camera, Color, Lens, PointLight, View};
use wgpu::BindingResource::{Sampler, TextureView};

/// Every pixel loops over the lamps, so only this many of the nearest are used.
const MAX_LAMPS: usize = 16;
/// How many metres deep an orthographic camera sees. A perspective one has no far plane.
const ORTHOGRAPHIC_DEPTH: f32 = 4000.0;
/// Shadows stop here even if asked to go on, since a texel would be metres wide.
const MAX_SHADOW_DISTANCE: f32 = 10_000.0;

/// A point of view: the camera's, or the sun's for one shadow map.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Eye {
    clip_from_world: [f32; 16],
    viewer: [f32; 4],
    cell: [i32; 4],
    offset: [f32; 4],
    ticks: [u32; CLOCKS],
    tick_fractions: [f32; CLOCKS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Light {
    to_sun: [f32; 3],
    fog_density: f32,
    sun: [f32; 3],
    clouds: f32,
    zenith: [f32; 3],
    lamp_count: u32,
    horizon: [f32; 3],
    cascade_count: u32,
    sky_light: [f32; 3],
    shadow_size: f32,
    ground_light: [f32; 3],
    orthographic: u32,
    screen_right: [f32; 3],
    pixel_ratio: f32,
    screen_up: [f32; 3],
    width: f32,
    forward: [f32; 3],
    height: f32,
    depth_curve: [f32; 4],
    half_view: [f32; 2],
    occlusion_radius: f32,
    padding: f32,
    shadow_texels: [f32; MAX_CASCADES],
    shadow_from_world: [[f32; 16]; MAX_CASCADES],
    lamps: [Lamp; MAX_LAMPS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Lamp {
    position: [f32; 3],
    range: f32,
    color: [f32; 4],
}

/// The matrices of one frame, from positions relative to `origin`.
pub(crate) struct Projections {
    pub origin: DVec3,
    pub camera: Mat4,
    pub cascades: Vec<Cascade>,
}

pub(crate) struct Uniforms {
    /// All that a pass which draws colour needs: the camera, the light and the shadows.
    pub lit_layout: wgpu::BindGroupLayout,
    pub lit_group: wgpu::BindGroup,
    /// A point of view alone, for a pass which draws depth: the camera's, and each cascade's.
    pub eye_layout: wgpu::BindGroupLayout,
    pub camera: Viewpoint,
    pub suns: Vec<Viewpoint>,
    /// The cascades' maps, side by side.
    pub shadow_maps: wgpu::TextureView,
    light: wgpu::Buffer,
    quality: Quality,
}

pub(crate) struct Viewpoint {
    pub group: wgpu::BindGroup,
    buffer: wgpu::Buffer,
}

impl Uniforms {
    pub fn new(gpu: &Gpu, quality: Quality, targets: &Targets) -> Self {
        use Binding::{Bits, DepthSampler, DepthTexture, Uniform};
        let eye_layout = gpu.layout("eye", &[Uniform]);
        let viewpoint = || {
            let buffer = gpu.buffer("eye", wgpu::BufferUsages::UNIFORM, size_of::<Eye>());
            Viewpoint { group: gpu.bind(&eye_layout, [buffer.as_entire_binding()]), buffer }
        };
        let camera = viewpoint();
        let suns = (0..quality.shadow_cascades).map(|_| viewpoint()).collect();

        let light = gpu.buffer("light", wgpu::BufferUsages::UNIFORM, size_of::<Light>());
        let size = [quality.shadow_size * quality.shadow_cascades, quality.shadow_size];
        let shadow_maps = view_of(&gpu.texture(TextureShape::drawn("shadows", size, SHADOW_DEPTH)));
        let lit_layout = gpu.layout("lit", &[Uniform, Uniform, DepthTexture, DepthSampler, Bits]);
        let lit_group = bind_lit(gpu, &lit_layout, [&camera.buffer, &light], &shadow_maps, targets);
        Self { lit_layout, lit_group, eye_layout, camera, suns, shadow_maps, light, quality }
    }

    pub fn retarget(&mut self, gpu: &Gpu, targets: &Targets) {
        let buffers = [&self.camera.buffer, &self.light];
        self.lit_group = bind_lit(gpu, &self.lit_layout, buffers, &self.shadow_maps, targets);
    }

    pub fn camera_and_light(&self) -> [wgpu::BindingResource<'_>; 2] {
        [&self.camera.buffer, &self.light].map(wgpu::Buffer::as_entire_binding)
    }

    /// A pipeline that blends over the world, and is hidden by what is nearer.
    pub fn over_world<'a>(
        &self,
        label: &'a str,
        source: &'a str,
        blend: wgpu::BlendState,
    ) -> Pipeline<'a> {
        Pipeline {
            blend: Some(blend),
            depth: Some(depth_test(NEARER, false)),
            samples: self.quality.samples(),
            ..Pipeline::new(label, source, COLOR)
        }
    }

    /// In metres, or 0 if this frame has no ambient occlusion.
    pub fn occlusion_radius(&self, view: &View) -> f32 {
        if self.quality.ambient_occlusion { view.lighting.occlusion_radius.max(0.0) } else { 0.0 }
    }

    pub fn write(&self, gpu: &Gpu, view: &View, size: [u32; 2], pixel_ratio: f32) -> Projections {
        let aspect = size[0] as f32 / size[1] as f32;
        let cascades = self.cascades(view, aspect);
        let camera = clip_from_world(&view.camera, aspect);
        let viewer = match view.camera.lens {
            Lens::Perspective { .. } => Vec4::W,
            Lens::Orthographic { .. } => -view.camera.forward().extend(0.0),
        };
        gpu.write(&self.camera.buffer, 0, &[Eye::new(view, camera, viewer)]);
        for (sun, cascade) in self.suns.iter().zip(&cascades) {
            let eye = Eye::new(view, cascade.clip_from_world, to_sun(view).extend(0.0));
            gpu.write(&sun.buffer, 0, &[eye]);
        }
        let mut light = Light::new(view, size, pixel_ratio);
        light.occlusion_radius = self.occlusion_radius(view);
        light.set_shadows(&cascades, self.quality.shadow_size);
        light.set_lamps(&view.lights, view.camera.pose.position);
        gpu.write(&self.light, 0, &[light]);
        Projections { origin: view.camera.pose.position, camera, cascades }
    }

    fn cascades(&self, view: &View, aspect: f32) -> Vec<Cascade> {
        let Quality { shadow_cascades, shadow_size, .. } = self.quality;
        if view.lighting.shadow_distance > 0.0 && view.lighting.sun_strength > 0.0 {
            let distance = view.lighting.shadow_distance.min(MAX_SHADOW_DISTANCE);
            cascades::fit(
                &view.camera,
                aspect,
                to_sun(view),
                distance,
                shadow_cascades,
                shadow_size,
            )
        } else {
            Vec::new()
        }
    }
}

fn bind_lit(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    buffers: [&wgpu::Buffer; 2],
    shadow_maps: &wgpu::TextureView,
    targets: &Targets,
) -> wgpu::BindGroup {
    let [camera, light] = buffers.map(wgpu::Buffer::as_entire_binding);
    let sampler = gpu.smooth_sampler(Some(NEARER));
    let occlusion = TextureView(&targets.occlusion);
    gpu.bind(layout, [camera, light, TextureView(shadow_maps), Sampler(&sampler), occlusion])
}

impl Eye {
    fn new(view: &View, clip_from_world: Mat4, viewer: Vec4) -> Self {
        let ([x, y, z], offset) = split_position(view.camera.pose.position);
        // An f32 cannot tell one tick from the next after three days, so the whole part stays apart.
        let clocks = view.clocks.map(|clock| clock.max(0.0).min(u32::MAX.into()));
        Self {
            clip_from_world: clip_from_world.to_cols_array(),
            viewer: viewer.into(),
            cell: [x, y, z, 0],
            offset: Vec3::from(offset).extend(0.0).into(),
            ticks: clocks.map(|clock| clock as u32),
            tick_fractions: clocks.map(|clock| clock.fract() as f32),
        }
    }
}

impl Light {
    fn new(view: &View, size: [u32; 2], pixel_ratio: f32) -> Self {
        let (lighting, camera) = (&view.lighting, &view.camera);
        let linear = |color: Color, strength: f32| (color.to_linear().truncate() * strength).into();
        let [width, height] = size.map(|side| side as f32);
        let orthographic = matches!(camera.lens, Lens::Orthographic { .. });
        // Parallel rays would all meet one point of the sky, so it is given a narrow perspective.
        let spread = if orthographic { 0.3 } else { camera.half_height_at(1.0) };
        Self {
            to_sun: to_sun(view).into(),
            fog_density: 1.0 / lighting.fog_distance.max(f32::EPSILON),
            sun: linear(lighting.sun_color, lighting.sun_strength),
            clouds: lighting.clouds,
            zenith: linear(lighting.zenith, 1.0),
            horizon: linear(lighting.horizon, 1.0),
            sky_light: linear(lighting.sky_light, lighting.ambient_strength),
            ground_light: linear(lighting.ground_light, lighting.ambient_strength),
            orthographic: orthographic.into(),
            screen_right: (camera.pose.rotation * vec3(spread * width / height, 0.0, 0.0)).into(),
            screen_up: (camera.pose.rotation * vec3(0.0, spread, 0.0)).into(),
            forward: camera.forward().into(),
            depth_curve: match camera.lens {
                Lens::Perspective { .. } => [camera.near, 0.0, 0.0, 1.0],
                Lens::Orthographic { .. } => {
                    [camera.near + ORTHOGRAPHIC_DEPTH, -ORTHOGRAPHIC_DEPTH, 1.0, 0.0]
                }
            },
            half_view: [width / height, 1.0].map(|side| side * camera.half_height_at(1.0)),
            pixel_ratio,
            width,
            height,
            ..Self::zeroed()
        }
    }

    fn set_shadows(&mut self, cascades: &[Cascade], size: u32) {
        self.cascade_count = cascades.len() as u32;
        self.shadow_size = size as f32;
        for (index, cascade) in cascades.iter().enumerate() {
            self.shadow_texels[index] = cascade.texel;
            self.shadow_from_world[index] = cascade.clip_from_world.to_cols_array();
        }
    }

    fn set_lamps(&mut self, lights: &[PointLight], origin: DVec3) {
        let lamp = |light: &PointLight| {
            let position = (light.position - origin).as_vec3();
            let color = light.color.to_linear() * light.strength;
            let usable = position.is_finite() && color.is_finite() && light.range > 0.0;
            usable.then(|| Lamp {
                position: position.into(),
                range: light.range,
                color: color.into(),
            })
        };
        let mut lamps: Vec<_> = lights.iter().filter_map(lamp).collect();
        let gap = |lamp: &Lamp| Vec3::from(lamp.position).length() - lamp.range;
        lamps.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        lamps.truncate(MAX_LAMPS);
        self.lamps[..lamps.len()].copy_from_slice(&lamps);
        self.lamp_count = lamps.len() as u32;
    }
}

fn to_sun(view: &View) -> Vec3 {
    view.lighting.to_sun.normalize_or(Vec3::Y)
}

/// With depth reversed: 1 at the near plane.
fn clip_from_world(camera: &Camera, aspect: f32) -> Mat4 {
    let zoom = 1.0 / camera.half_height_at(1.0);
    let (depth, divisor) = match camera.lens {
        Lens::Perspective { .. } => (Vec4::W * camera.near, Vec4::NEG_Z),
        Lens::Orthographic { .. } => {
            (Vec3::Z.extend(camera.near + ORTHOGRAPHIC_DEPTH) / ORTHOGRAPHIC_DEPTH, Vec4::W)
        }
    };
    let rows = Mat4::from_cols(Vec4::X * zoom / aspect, Vec4::Y * zoom, depth, divisor);
    rows.transpose() * Mat4::from_quat(camera.pose.rotation.conjugate())
}
