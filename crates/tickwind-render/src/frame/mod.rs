//! One frame, pass by pass.

mod cameras;
mod world;

use crate::clusters::Clusters;
use crate::code::{Computer, DrawingPass};
use crate::draw_list;
use crate::gpu::{Gpu, OVERWRITE, TextureShape, color_pass, view_of};
use crate::passes::{
    Bloom, Compose, Cull, DecalAtlas, EnvironmentMap, Highlights, HudPass, LabelPass, LinePass,
    MeshPass, Occlusion, ParticlePass, Purpose, Sky, SpritePass,
};
use crate::readback::Readbacks;
use crate::scene::Layouts;
use crate::stopwatch::Stopwatch;
use crate::targets::Targets;
use crate::text::Typesetter;
use crate::uniforms::Uniforms;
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
    clusters: Clusters,
    environment: EnvironmentMap,
    decals: DecalAtlas,
    /// For each of the last frame's other cameras, what it drew on, and its corner if that is on the screen.
    films: Vec<(Targets, Option<[u32; 2]>)>,
    /// Made for the first outline.
    highlights: Option<Highlights>,
    output_format: wgpu::TextureFormat,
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
        self.stats.uploaded_bytes = scene.upload(&self.gpu, &self.layouts);
        self.gpu.sweep_textures();
        self.draw_other_cameras(scene, view);
        let tools = (&self.gpu, &self.layouts, &mut self.typesetter);
        self.hud.upload(tools, &view.hud, self.targets.size, self.pixel_ratio);

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let halos = self.draw_world(&mut encoder, scene, view) && self.quality.bloom;
        self.draw_highlights(&mut encoder, scene, view);
        if halos {
            self.stats.draw_calls += self.bloom.draw(&mut encoder);
            self.stopwatch.lap(&mut encoder, "bloom");
        }
        self.draw_output(&mut encoder, to, view, halos);
        self.stopwatch.lap(&mut encoder, "output");
        self.gpu.queue.submit([encoder.finish()]);
        if let Some(promise) = view.capture.clone() {
            self.capture(promise, view, halos);
        }
        std::mem::take(&mut self.stats)
    }

    /// Does a frame's work for the game's own kernels, and hands over what earlier ones read back.
    pub fn compute(&mut self, view: &View) {
        self.readbacks.deliver(&self.gpu);
        self.computer.work(&self.gpu, &view.compute.jobs, &mut self.readbacks);
    }

    fn draw_highlights(&mut self, encoder: &mut CommandEncoder, scene: &Scene, view: &View) {
        let (size, ratio) = (self.targets.size, self.pixel_ratio);
        self.highlights.take_if(|it| !it.fits(size, ratio));
        if view.highlights.is_empty() {
            return;
        }
        let made = self
            .highlights
            .get_or_insert_with(|| Highlights::new(&self.gpu, self.output_format, size, ratio));
        let pass = &mut color_pass(
            encoder,
            "highlights",
            &made.mask,
            wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
        );
        pass.set_bind_group(0, &self.uniforms.camera.group, &[]);
        for &(instance, color) in &view.highlights {
            let [r, g, b, a] =
                [color.r * color.a, color.g * color.a, color.b * color.a, color.a].map(f64::from);
            pass.set_blend_constant(wgpu::Color { r, g, b, a });
            self.meshes.draw(
                &self.gpu,
                pass,
                Purpose::Highlight,
                &draw_list::of_instance(scene, instance),
                &mut self.stats,
            );
        }
    }

    /// A window's own texture cannot be read, so the last pass is drawn once more on one that can.
    fn capture(&mut self, promise: Promise<Image>, view: &View, halos: bool) {
        let texture = self.gpu.texture(TextureShape::copied(
            "capture",
            self.targets.size,
            self.output_format,
        ));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draw_output(&mut encoder, &view_of(&texture), view, halos);
        self.gpu.queue.submit([encoder.finish()]);
        self.readbacks.picture(&self.gpu, texture, promise);
    }

    fn draw_output(
        &mut self,
        encoder: &mut CommandEncoder,
        to: &wgpu::TextureView,
        view: &View,
        halos: bool,
    ) {
        let pass = &mut color_pass(encoder, "output", to, OVERWRITE);
        self.stats.draw_calls += self.compose.draw(pass, halos);
        let highlights = self.highlights.as_ref().filter(|_| !view.highlights.is_empty());
        self.stats.draw_calls += highlights.map_or(0, |highlights| highlights.draw(pass));
        self.stats.draw_calls += self.show_other_cameras(pass);
        self.stats.draw_calls += self.hud.draw(pass);
    }
}

impl Painter {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat, size: [u32; 2], quality: Quality) -> Self {
        let targets = Targets::new(&gpu, size, quality.samples());
        let uniforms = Uniforms::new(&gpu, quality);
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
            clusters: Clusters::new(&gpu),
            environment: EnvironmentMap::default(),
            decals: DecalAtlas::default(),
            films: Vec::new(),
            highlights: None,
            output_format: format,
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
        self.uniforms = Uniforms::new(gpu, quality);
        self.films.clear();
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
        self.occlusion.retarget(&self.gpu, &self.uniforms, &self.targets);
        self.bloom.retarget(&self.gpu, &self.targets);
        self.compose.retarget(&self.gpu, &self.targets, &self.bloom);
    }
}
