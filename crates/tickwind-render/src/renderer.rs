use crate::frame::{FrameStats, Painter};
use crate::gpu::Gpu;
use crate::output::{Output, Window};
use crate::{Error, Quality, Scene};
use tickwind_math::{DVec3, Vec2, Vec3, vec2};
use tickwind_view::{
    CLOCKS, InstanceId, Mesh, MeshId, Model, ModelPose, Motion, Pick, Sheet, SpriteStyle, Stage,
    Style, View,
};

/// Draws a [`Scene`], which it changes as a [`Stage`].
pub struct Renderer {
    scene: Scene,
    output: Output,
    painter: Painter,
}

impl Renderer {
    /// A renderer for a window or canvas, such as an `Arc<winit::window::Window>`. Call
    /// [`resize`](Self::resize) before the first frame. In a browser it takes WebGPU if it can, and
    /// otherwise WebGL2.
    pub async fn for_window(
        window: impl Into<wgpu::SurfaceTarget<'static>> + Clone + 'static,
        quality: Option<Quality>,
    ) -> Result<Self, Error> {
        let (gpu, window) = Window::open(window).await?;
        let mut output = Output::Window(window);
        output.resize(&gpu, [1, 1]);
        Self::new(gpu, output, [1, 1], quality)
    }

    /// A renderer that needs no window, for pictures of this many pixels.
    #[cfg(not(target_family = "wasm"))]
    pub fn offscreen(width: u32, height: u32, quality: Option<Quality>) -> Result<Self, Error> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let gpu = pollster::block_on(Gpu::open(&wgpu::Instance::new(descriptor), None))?;
        let limit = gpu.texture_limit();
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(Error::Size { width, height, limit });
        }
        let output = Output::offscreen(&gpu, [width, height]);
        Self::new(gpu, output, [width, height], quality)
    }

    fn new(
        gpu: Gpu,
        output: Output,
        size: [u32; 2],
        quality: Option<Quality>,
    ) -> Result<Self, Error> {
        let quality = quality.unwrap_or(Quality::suited_to(&gpu)).within(gpu.texture_limit());
        let painter = Painter::new(gpu, output.format(), size, quality);
        painter.gpu.check()?;
        Ok(Self { scene: Scene::default(), output, painter })
    }

    /// Draws one frame, and shows it if there is a window. A hidden window's frame is skipped, and
    /// takes no draw calls.
    pub fn draw(&mut self, view: &View) -> Result<FrameStats, Error> {
        self.painter.gpu.check()?;
        self.painter.compute(view);
        let Some(canvas) = self.output.next_canvas(&self.painter.gpu)? else {
            return Ok(FrameStats::default());
        };
        let stats = self.painter.frame(&mut self.scene, view, &canvas.view);
        canvas.present(&self.painter.gpu);
        self.painter.gpu.check().map(|()| stats)
    }

    /// Draws one frame off-screen, waits for it, and returns its sRGB pixels.
    #[cfg(not(target_family = "wasm"))]
    pub fn capture(&mut self, view: &View) -> Result<tickwind_assets::Image, Error> {
        self.scene.has_time = true;
        self.draw(view)?;
        self.wait()?;
        self.output.read(&self.painter.gpu)
    }

    /// Draws one frame, waits for it, and returns how long the GPU spent on each pass that ran. The
    /// list is empty if the device has no clock to tell that by.
    #[cfg(not(target_family = "wasm"))]
    pub fn time_passes(
        &mut self,
        view: &View,
    ) -> Result<Vec<(&'static str, std::time::Duration)>, Error> {
        self.painter.stopwatch = crate::stopwatch::Stopwatch::started(&self.painter.gpu);
        let drawn = self.draw(view);
        let stopwatch = std::mem::take(&mut self.painter.stopwatch);
        drawn.and_then(|_| stopwatch.read(&self.painter.gpu))
    }

    /// Blocks until the GPU has finished every frame so far, as for timing one, and hands over all
    /// that they read back.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&mut self) -> Result<(), Error> {
        self.painter.gpu.wait().map(|()| self.painter.readbacks.deliver(&self.painter.gpu))
    }

    /// Sets the picture's size in physical pixels, within what the device allows, and how many of
    /// them make one logical pixel.
    pub fn resize(&mut self, width: u32, height: u32, pixel_ratio: f32) {
        let shrink = (self.painter.gpu.texture_limit() as f32 / width.max(height) as f32).min(1.0);
        let size = [width, height].map(|side| ((side as f32 * shrink) as u32).max(1));
        self.painter.pixel_ratio =
            shrink * if pixel_ratio.is_normal() { pixel_ratio.abs() } else { 1.0 };
        if size != self.painter.size() {
            self.output.resize(&self.painter.gpu, size);
            self.painter.resize(size);
        }
    }

    /// The picture's size in logical pixels.
    pub fn viewport(&self) -> Vec2 {
        let [width, height] = self.painter.size();
        vec2(width as f32, height as f32) / self.painter.pixel_ratio
    }

    /// `"vulkan"`, `"metal"`, `"dx12"`, `"webgpu"` or `"webgl2"`.
    pub fn backend(&self) -> &'static str {
        match self.painter.gpu.adapter.get_info().backend {
            wgpu::Backend::Gl => "webgl2",
            other => other.to_str(),
        }
    }

    /// Whether it can run a game's kernels and read their buffers. On WebGL2 it cannot.
    pub fn has_compute(&self) -> bool {
        self.painter.gpu.has_compute()
    }

    /// The quality in use, after the device's limits.
    pub fn quality(&self) -> Quality {
        self.painter.quality
    }

    /// The quality that it takes when it is given none.
    pub fn default_quality(&self) -> Quality {
        Quality::suited_to(&self.painter.gpu)
    }

    /// Changes the quality. The next frame compiles its shaders again, unless it is the same.
    pub fn set_quality(&mut self, quality: Quality) {
        let quality = quality.within(self.painter.gpu.texture_limit());
        if quality != self.painter.quality {
            self.painter.set_quality(quality);
        }
    }

    /// What was wrong with the meshes, poses, shaders and buffers given since the last call, a line each.
    pub fn take_warnings(&mut self) -> Vec<String> {
        [self.scene.take_warnings(), self.painter.gpu.take_warnings()].concat()
    }

    /// Closes the device and keeps what was on the stage, as after [`Error::DeviceLost`].
    pub fn into_scene(mut self) -> Scene {
        self.scene.forget_device();
        self.scene
    }

    /// Takes over another renderer's scene in place of its own. Its ids stay good.
    #[must_use]
    pub fn with_scene(self, scene: Scene) -> Self {
        Self { scene, ..self }
    }
}

impl Stage for Renderer {
    fn add_mesh(&mut self, mesh: &Mesh) -> MeshId {
        self.scene.add_mesh(mesh)
    }

    fn add_model(&mut self, model: &Model) -> MeshId {
        self.scene.add_model(model)
    }

    fn add_model_with(
        &mut self,
        model: &Model,
        pictures: &[std::sync::Arc<tickwind_assets::Image>],
    ) -> MeshId {
        self.scene.add_model_with(model, pictures)
    }

    fn add_sheet(&mut self, sheet: &Sheet) -> MeshId {
        self.scene.add_sheet(sheet)
    }

    fn set_sprite(&mut self, sprite: InstanceId, style: SpriteStyle) {
        self.scene.set_sprite(sprite, style);
    }

    fn remove_mesh(&mut self, mesh: MeshId) {
        self.scene.remove_mesh(mesh);
    }

    fn add_instance(&mut self, mesh: MeshId, style: Style) -> InstanceId {
        self.scene.add_instance(mesh, style)
    }

    fn set_style(&mut self, instance: InstanceId, style: Style) {
        self.scene.set_style(instance, style);
    }

    fn set_motion(&mut self, instance: InstanceId, motion: Motion) {
        self.scene.set_motion(instance, motion);
    }

    fn set_model_poses(&mut self, instance: InstanceId, from: &ModelPose, to: &ModelPose) {
        self.scene.set_model_poses(instance, from, to);
    }

    fn remove_instance(&mut self, instance: InstanceId) {
        self.scene.remove_instance(instance);
    }

    fn pick(&self, origin: DVec3, direction: Vec3, clocks: &[f64; CLOCKS]) -> Option<Pick> {
        self.scene.pick(origin, direction, clocks)
    }
}

#[cfg(not(target_family = "wasm"))]
impl tickwind_view::Ruler for Renderer {
    fn size(&mut self, text: &str, font: tickwind_view::Font, max_width: f32) -> Vec2 {
        let ratio = self.painter.pixel_ratio;
        let face = crate::text::Face::new(font.size * ratio, font.bold);
        let rows = self.painter.typesetter.rows(text, face, max_width * ratio);
        crate::text::block_size(&rows, face) / ratio
    }

    fn graphemes(&mut self, line: &str, font: tickwind_view::Font) -> Vec<tickwind_view::Grapheme> {
        let ratio = self.painter.pixel_ratio;
        let face = crate::text::Face::new((font.size * ratio).max(1.0), font.bold);
        let mut graphemes = self.painter.typesetter.fonts().graphemes(line, face);
        graphemes.iter_mut().flat_map(|it| &mut it.edges).for_each(|edge| *edge /= ratio);
        graphemes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_view::primitives;

    #[test]
    fn a_lost_device_is_an_error_and_its_scene_draws_on_a_new_one() {
        let mut renderer = Renderer::offscreen(32, 32, None).unwrap();
        let empty = renderer.capture(&View::default()).unwrap();
        let ball = renderer.add_mesh(&primitives::sphere(3.0));
        renderer.add_instance(ball, Style::default());
        let before = renderer.capture(&View::default()).unwrap();

        renderer.painter.gpu.device.destroy();
        assert_eq!(renderer.wait(), Err(Error::DeviceLost));
        assert_eq!(renderer.draw(&View::default()), Err(Error::DeviceLost));

        let mut next = Renderer::offscreen(32, 32, None).unwrap().with_scene(renderer.into_scene());
        assert!(before != empty && next.capture(&View::default()).unwrap() == before);
    }
}
