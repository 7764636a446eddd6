//! What the shaders know about a frame. The structs mirror those of `shaders/eye.wgsl` and
//! `shaders/light.wgsl`. Every position in them is relative to the camera.

use crate::Quality;
use crate::cascades::{self, Cascade, MAX_CASCADES};
use crate::gpu::{Binding, Gpu, Pipeline, TextureShape, view_of};
use crate::lamp_shadows::{LampMap, atlas_size};
use crate::scene::split_position;
use crate::targets::{COLOR, NEARER, SHADOW_DEPTH, depth_test};
use bytemuck::{Pod, Zeroable};
use tickwind_math::{DVec3, Mat4, Vec3, Vec4, vec3};
use tickwind_view::{CLOCKS, Camera, Color, Environment, Lens, View};
use wgpu::BindingResource::{Sampler, TextureView};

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
    has_clusters: u32,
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
    /// Its strength, which is 0 with none; its turn; its last mip level; and 1 if it is the sky.
    environment: [f32; 4],
    shadow_texels: [f32; MAX_CASCADES],
    shadow_from_world: [[f32; 16]; MAX_CASCADES],
}

/// The matrices of one frame, from positions relative to `origin`.
pub(crate) struct Projections {
    pub origin: DVec3,
    pub camera: Mat4,
    pub cascades: Vec<Cascade>,
    pub lamp_maps: Vec<LampMap>,
}

/// What lit pixels read besides the shadow maps. Each that a frame lacks is any texture of its kind.
#[derive(Clone, PartialEq)]
pub(crate) struct LitTextures {
    pub occlusion: wgpu::TextureView,
    pub clusters: wgpu::TextureView,
    pub environment: wgpu::TextureView,
    pub decals: wgpu::TextureView,
    pub scene_copy: wgpu::TextureView,
}

pub(crate) struct Uniforms {
    /// All that a pass which draws colour needs: the camera, the light and the shadows.
    pub lit_layout: wgpu::BindGroupLayout,
    /// With what is in it.
    lit: Option<(wgpu::BindGroup, wgpu::TextureView, LitTextures)>,
    /// A point of view alone, for a pass which draws depth: the camera's, and each shadow map's, the sun's first.
    pub eye_layout: wgpu::BindGroupLayout,
    pub camera: Viewpoint,
    pub casters: Vec<Viewpoint>,
    /// The cascades' maps side by side, and from the first frame that has any, the lamps' below them.
    pub shadow_maps: wgpu::TextureView,
    light: wgpu::Buffer,
    quality: Quality,
}

pub(crate) struct Viewpoint {
    pub group: wgpu::BindGroup,
    buffer: wgpu::Buffer,
}

impl Viewpoint {
    fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let buffer = gpu.buffer("eye", wgpu::BufferUsages::UNIFORM, size_of::<Eye>());
        Self { group: gpu.bind(layout, [buffer.as_entire_binding()]), buffer }
    }
}

impl Uniforms {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        use Binding::{Bits, DepthSampler, DepthTexture, Table, Texture, Uniform};
        let eye_layout = gpu.layout("eye", &[Uniform]);
        let lit = [
            Uniform,
            Uniform,
            DepthTexture,
            DepthSampler,
            Bits,
            Table,
            Texture,
            Texture,
            Texture,
            Binding::Sampler,
        ];
        Self {
            lit_layout: gpu.layout("lit", &lit),
            lit: None,
            camera: Viewpoint::new(gpu, &eye_layout),
            eye_layout,
            casters: Vec::new(),
            shadow_maps: shadow_maps(gpu, atlas_size(quality, false)),
            light: gpu.buffer("light", wgpu::BufferUsages::UNIFORM, size_of::<Light>()),
            quality,
        }
    }

    /// The group of [`lit_layout`](Self::lit_layout), which is made again when a texture has been replaced.
    pub fn lit_group(&mut self, gpu: &Gpu, textures: LitTextures) -> wgpu::BindGroup {
        let held =
            self.lit.take().filter(|held| (&held.1, &held.2) == (&self.shadow_maps, &textures));
        let group = held.map_or_else(|| self.bind_lit(gpu, &textures), |held| held.0);
        self.lit.insert((group, self.shadow_maps.clone(), textures)).0.clone()
    }

    fn bind_lit(&self, gpu: &Gpu, textures: &LitTextures) -> wgpu::BindGroup {
        let LitTextures { occlusion, clusters, environment, decals, scene_copy } = textures;
        let (comparing, smooth) = (gpu.smooth_sampler(Some(NEARER)), gpu.mip_sampler());
        let shadows = [TextureView(&self.shadow_maps), Sampler(&comparing)];
        let rest = [occlusion, clusters, environment, decals, scene_copy].map(TextureView);
        gpu.bind(
            &self.lit_layout,
            self.camera_and_light()
                .into_iter()
                .chain(shadows)
                .chain(rest)
                .chain([Sampler(&smooth)]),
        )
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

    /// The matrices of a picture of this size, with no lamps' maps yet.
    pub fn projections(&self, view: &View, size: [u32; 2]) -> Projections {
        let aspect = size[0] as f32 / size[1] as f32;
        let (camera, cascades) =
            (clip_from_world(&view.camera, aspect), self.cascades(view, aspect));
        Projections { origin: view.camera.pose.position, camera, cascades, lamp_maps: Vec::new() }
    }

    pub fn write(
        &mut self,
        gpu: &Gpu,
        view: &View,
        from: &Projections,
        (size, pixel_ratio): ([u32; 2], f32),
        has_clusters: bool,
    ) {
        let viewer = match view.camera.lens {
            Lens::Perspective { .. } => Vec4::W,
            Lens::Orthographic { .. } => -view.camera.forward().extend(0.0),
        };
        gpu.write(&self.camera.buffer, 0, &[Eye::new(view, from.camera, viewer)]);
        let suns =
            from.cascades.iter().map(|cascade| (cascade.clip_from_world, to_sun(view).extend(0.0)));
        let lamps = from.lamp_maps.iter().map(|map| (map.clip_from_world, map.lamp.extend(1.0)));
        for (index, (matrix, viewer)) in suns.chain(lamps).enumerate() {
            if index == self.casters.len() {
                self.casters.push(Viewpoint::new(gpu, &self.eye_layout));
            }
            gpu.write(&self.casters[index].buffer, 0, &[Eye::new(view, matrix, viewer)]);
        }
        let needed = atlas_size(self.quality, !from.lamp_maps.is_empty());
        if self.shadow_maps.texture().height() < needed[1] {
            self.shadow_maps = shadow_maps(gpu, needed);
        }
        let mut light = Light::new(view, size, pixel_ratio);
        (light.occlusion_radius, light.has_clusters) =
            (self.occlusion_radius(view), has_clusters.into());
        light.set_shadows(&from.cascades, self.quality.shadow_size);
        view.environment
            .iter()
            .for_each(|environment| light.set_environment(environment, gpu.texture_limit()));
        gpu.write(&self.light, 0, &[light]);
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

fn shadow_maps(gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
    view_of(&gpu.texture(TextureShape::drawn("shadows", size, SHADOW_DEPTH)))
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

    /// Particles, sprites and fog go by its averages.
    fn set_environment(&mut self, environment: &Environment, texture_limit: u32) {
        let levels = environment.levels().iter().filter(|level| level.0 <= texture_limit).count();
        let Environment { strength, yaw, is_sky, .. } = *environment;
        self.environment =
            [strength.max(1e-9), yaw / std::f32::consts::TAU, levels as f32 - 1.0, is_sky.into()];
        let [above, around, below] = environment.averages().map(Vec3::into);
        (self.sky_light, self.ground_light) = (above, below);
        if is_sky {
            (self.zenith, self.horizon) = (above, around);
        }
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
