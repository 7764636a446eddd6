//! One frame, pass by pass.

use crate::code::{Computer, DrawingPass};
use crate::draw_list::{self, Draw, Frustum, Gauge, List};
use crate::gpu::{Gpu, OVERWRITE, TextureShape, color_pass, view_of};
use crate::passes::{
    Bloom, Compose, Cull, HudPass, LabelPass, LinePass, MeshPass, Occlusion, ParticlePass, Purpose,
    Sky, SpritePass,
};
use crate::readback::Readbacks;
use crate::scene::Layouts;
use crate::stopwatch::Stopwatch;
use crate::targets::{Start, Targets, depth_pass};
use crate::text::Typesetter;
use crate::uniforms::{Projections, Uniforms};
use crate::{Quality, Scene};
use tickwind_assets::Image;
use tickwind_view::{Promise, View};
use wgpu::CommandEncoder;

/// What one frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// In all passes, shadows included.
    pub draw_calls: u32,
    /// Triangles of meshes that the CPU's culling left, in all passes. Of a crowd, the GPU draws fewer.
    pub triangles: u64,
    /// Bytes of instances and model poses sent to the GPU. Between two ticks this is 0.
    pub uploaded_bytes: usize,
    /// Copies of the scene for the materials in view that refract it. With none of those it is 0.
    pub scene_copies: u32,
}

/// A device, with the passes and textures that turn a scene into a picture on it.
pub(crate) struct Painter {
    pub gpu: Gpu,
    pub quality: Quality,
    /// Physical pixels in a logical one.
    pub pixel_ratio: f32,
    targets: Targets,
    uniforms: Uniforms,
    layouts: Layouts,
    /// Made for the first crowd.
    cull: Option<Cull>,
    meshes: MeshPass,
    occlusion: Occlusion,
    sky: Sky,
    sprites: SpritePass,
    drawings: DrawingPass,
    particles: ParticlePass,
    /// Made for the first label.
    labels: Option<LabelPass>,
    lines: LinePass,
    bloom: Bloom,
    compose: Compose,
    hud: HudPass,
    pub typesetter: Typesetter,
    computer: Computer,
    pub readbacks: Readbacks,
    pub stopwatch: Stopwatch,
    stats: FrameStats,
}

impl Painter {
    pub fn frame(&mut self, scene: &mut Scene, view: &View, to: &wgpu::TextureView) -> FrameStats {
        let projections = self.upload(scene, view);
        let gauge = Gauge { camera: view.camera, height: self.targets.size[1] };
        let list = List::new(scene, Frustum::new(projections.origin, projections.camera), gauge);
        self.drawings.upload(&self.gpu, &self.uniforms, &mut self.computer, view, &list.frustum);
        let glows = self.particles.glows() || list.opaque.iter().any(Draw::glows);
        let halos = self.quality.bloom && glows;

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.stopwatch.lap(&mut encoder, "upload");
        self.cull_crowds(&mut encoder, scene);
        if !projections.cascades.is_empty() {
            self.draw_shadows(&mut encoder, scene, &projections, &list.gauge);
            self.stopwatch.lap(&mut encoder, "shadows");
        }
        if self.uniforms.occlusion_radius(view) > 0.0 {
            self.draw_occlusion(&mut encoder, &list.opaque);
            self.stopwatch.lap(&mut encoder, "occlusion");
        }
        self.draw_world(&mut encoder, scene, view, &list);
        self.stopwatch.lap(&mut encoder, "world");
        if halos {
            self.stats.draw_calls += self.bloom.draw(&mut encoder);
            self.stopwatch.lap(&mut encoder, "bloom");
        }
        self.draw_output(&mut encoder, to, halos);
        self.stopwatch.lap(&mut encoder, "output");
        self.gpu.queue.submit([encoder.finish()]);
        if let Some(promise) = view.capture.clone() {
            self.capture(promise, to.texture().format(), halos);
        }
        std::mem::take(&mut self.stats)
    }

    /// Does a frame's work for the game's own kernels, and hands over what earlier ones read back.
    pub fn compute(&mut self, view: &View) {
        self.readbacks.deliver(&self.gpu);
        self.computer.work(&self.gpu, &view.compute.jobs, &mut self.readbacks);
    }

    fn upload(&mut self, scene: &mut Scene, view: &View) -> Projections {
        self.stats.uploaded_bytes = scene.upload(&self.gpu, &self.layouts);
        scene.camera = view.camera.pose.rotation;
        if self.labels.is_none() && !view.labels.is_empty() {
            self.labels = Some(LabelPass::new(&self.gpu, &self.uniforms, &self.layouts));
        }
        if let Some(labels) = &mut self.labels {
            labels.upload(&self.gpu, &mut self.typesetter, view, self.targets.size[1]);
        }
        self.particles.upload(&self.gpu, &self.layouts, view);
        self.lines.upload(&self.gpu, view);
        let tools = (&self.gpu, &self.layouts, &mut self.typesetter);
        self.hud.upload(tools, &view.hud, self.targets.size, self.pixel_ratio);
        self.uniforms.write(&self.gpu, view, self.targets.size, self.pixel_ratio)
    }

    fn cull_crowds(&mut self, encoder: &mut CommandEncoder, scene: &Scene) {
        let crowds = scene.batches().filter_map(|(_, batch)| batch.crowd.as_ref());
        let crowds: Vec<_> = crowds.filter(|crowd| crowd.count() > 0).collect();
        if let Some([layout, _]) = self.layouts.crowd.as_ref().filter(|_| !crowds.is_empty()) {
            let make = || Cull::new(&self.gpu, &self.uniforms, layout);
            self.cull.get_or_insert_with(make).run(encoder, &crowds);
            self.stopwatch.lap(encoder, "cull");
        }
    }

    fn draw_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        from: &Projections,
        gauge: &Gauge,
    ) {
        let pass = &mut depth_pass(encoder, "shadows", &self.uniforms.shadow_maps);
        let side = self.quality.shadow_size as f32;
        for (index, cascade) in from.cascades.iter().enumerate() {
            let frustum = Frustum::of_cascade(from.origin, cascade, from.cascades[..index].last());
            let casters = draw_list::opaque(scene, &frustum, gauge);
            pass.set_viewport(index as f32 * side, 0.0, side, side, 0.0, 1.0);
            pass.set_bind_group(0, &self.uniforms.suns[index].group, &[]);
            self.meshes.draw(&self.gpu, pass, Purpose::Shadow(index), &casters, &mut self.stats);
        }
    }

    fn draw_occlusion(&mut self, encoder: &mut CommandEncoder, opaque: &[Draw]) {
        let mut pass = depth_pass(encoder, "early depth", &self.targets.early_depth);
        pass.set_bind_group(0, &self.uniforms.camera.group, &[]);
        self.meshes.draw(&self.gpu, &mut pass, Purpose::Depth, opaque, &mut self.stats);
        drop(pass);
        self.stopwatch.lap(encoder, "depth");
        self.stats.draw_calls += self.occlusion.draw(encoder, &self.targets);
    }

    fn draw_world(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        view: &View,
        list: &List,
    ) {
        let Self { gpu, uniforms, layouts, targets, meshes, stats, .. } = self;
        let (backdrop, copies) = (view.lighting.backdrop, self.drawings.copies());
        let mut pass =
            targets.begin(encoder, backdrop.map_or(Start::UnderSky, Start::Backdrop), copies > 0);
        pass.set_bind_group(0, &uniforms.lit_group, &[]);
        meshes.draw(gpu, &mut pass, Purpose::Color, &list.opaque, stats);
        stats.draw_calls += self.drawings.draw((gpu, layouts, targets), &mut pass, None);
        if backdrop.is_none() {
            stats.draw_calls += self.sky.draw(&mut pass);
        }
        stats.draw_calls +=
            self.sprites.draw((gpu, uniforms, layouts), &mut pass, scene, &list.frustum);
        meshes.draw(gpu, &mut pass, Purpose::Color, &list.see_through, stats);
        stats.draw_calls += self.drawings.draw((gpu, layouts, targets), &mut pass, Some(0));
        for copy in 1..=copies {
            drop(pass);
            targets.keep_copy(gpu, encoder);
            pass = targets.begin(encoder, Start::Resume, copy < copies);
            pass.set_bind_group(0, &uniforms.lit_group, &[]);
            stats.draw_calls += self.drawings.draw((gpu, layouts, targets), &mut pass, Some(copy));
        }
        stats.scene_copies = copies;
        stats.draw_calls += self.particles.draw((gpu, uniforms, layouts), &mut pass);
        stats.draw_calls += self.labels.as_ref().map_or(0, |labels| labels.draw(&mut pass));
        stats.draw_calls += self.lines.draw(&mut pass);
    }

    /// A window's own texture cannot be read, so the last pass is drawn once more on one that can.
    fn capture(&mut self, promise: Promise<Image>, format: wgpu::TextureFormat, halos: bool) {
        let texture = self.gpu.texture(TextureShape::copied("capture", self.targets.size, format));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draw_output(&mut encoder, &view_of(&texture), halos);
        self.gpu.queue.submit([encoder.finish()]);
        self.readbacks.picture(&self.gpu, texture, promise);
    }

    fn draw_output(&mut self, encoder: &mut CommandEncoder, to: &wgpu::TextureView, halos: bool) {
        let pass = &mut color_pass(encoder, "output", to, OVERWRITE);
        self.stats.draw_calls += self.compose.draw(pass, halos);
        self.stats.draw_calls += self.hud.draw(pass);
    }
}

impl Painter {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat, size: [u32; 2], quality: Quality) -> Self {
        let targets = Targets::new(&gpu, size, quality.samples());
        let uniforms = Uniforms::new(&gpu, quality, &targets);
        let layouts = Layouts::new(&gpu);
        let bloom = Bloom::new(&gpu, &targets);
        Self {
            meshes: MeshPass::new(quality, &uniforms, &layouts),
            occlusion: Occlusion::new(&gpu, &uniforms, &targets),
            sky: Sky::new(&gpu, quality, &uniforms),
            sprites: SpritePass::default(),
            drawings: DrawingPass::new(&gpu),
            particles: ParticlePass::new(&gpu),
            computer: Computer::default(),
            readbacks: Readbacks::default(),
            stopwatch: Stopwatch::default(),
            cull: None,
            labels: None,
            lines: LinePass::new(&gpu, quality, &uniforms),
            compose: Compose::new(&gpu, format, &targets, &bloom),
            hud: HudPass::new(&gpu, &layouts, format),
            typesetter: Typesetter::default(),
            stats: FrameStats::default(),
            pixel_ratio: 1.0,
            bloom,
            uniforms,
            layouts,
            targets,
            quality,
            gpu,
        }
    }

    /// Makes each pass that depends on the quality again. What a game's kernels keep stays.
    pub fn set_quality(&mut self, quality: Quality) {
        let gpu = &self.gpu;
        self.targets = Targets::new(gpu, self.targets.size, quality.samples());
        self.uniforms = Uniforms::new(gpu, quality, &self.targets);
        self.meshes = MeshPass::new(quality, &self.uniforms, &self.layouts);
        self.occlusion = Occlusion::new(gpu, &self.uniforms, &self.targets);
        self.sky = Sky::new(gpu, quality, &self.uniforms);
        self.lines = LinePass::new(gpu, quality, &self.uniforms);
        (self.drawings, self.particles) = (DrawingPass::new(gpu), ParticlePass::new(gpu));
        (self.sprites, self.cull, self.labels) = Default::default();
        self.bloom.retarget(gpu, &self.targets);
        self.compose.retarget(gpu, &self.targets, &self.bloom);
        self.quality = quality;
    }

    /// In physical pixels.
    pub fn size(&self) -> [u32; 2] {
        self.targets.size
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.targets = Targets::new(&self.gpu, size, self.quality.samples());
        self.uniforms.retarget(&self.gpu, &self.targets);
        self.occlusion.retarget(&self.gpu, &self.uniforms, &self.targets);
        self.bloom.retarget(&self.gpu, &self.targets);
        self.compose.retarget(&self.gpu, &self.targets, &self.bloom);
    }
}
