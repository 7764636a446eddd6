//! Where finished frames go: a window's surface, or a texture that can be read back.

use crate::error::{Error, one_line};
use crate::gpu::Gpu;
use wgpu::{CurrentSurfaceTexture, TextureFormat};

/// The last pass encodes sRGB itself, so that the HUD blends as it would in a web page and every
/// back end gives the same colours.
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8Unorm];

pub(crate) enum Output {
    Window(Window),
    #[cfg(not(target_family = "wasm"))]
    Offscreen(wgpu::Texture),
}

/// A texture to draw one frame on.
pub(crate) struct Canvas {
    pub view: wgpu::TextureView,
    surface_texture: Option<wgpu::SurfaceTexture>,
}

impl Canvas {
    pub fn present(self, gpu: &Gpu) {
        if let Some(texture) = self.surface_texture {
            gpu.queue.present(texture);
        }
    }
}

impl Output {
    pub fn format(&self) -> TextureFormat {
        match self {
            Self::Window(window) => window.config.format,
            #[cfg(not(target_family = "wasm"))]
            Self::Offscreen(texture) => texture.format(),
        }
    }

    pub fn resize(&mut self, gpu: &Gpu, size: [u32; 2]) {
        match self {
            Self::Window(window) => {
                [window.config.width, window.config.height] = size;
                window.surface.configure(&gpu.device, &window.config);
            }
            #[cfg(not(target_family = "wasm"))]
            Self::Offscreen(_) => *self = Self::offscreen(gpu, size),
        }
    }

    /// `None` when this frame has to be skipped, as while the window is hidden.
    pub fn next_canvas(&mut self, gpu: &Gpu) -> Result<Option<Canvas>, Error> {
        match self {
            Self::Window(window) => Ok(window.next_texture(gpu)?.map(|texture| Canvas {
                view: crate::gpu::view_of(&texture.texture),
                surface_texture: Some(texture),
            })),
            #[cfg(not(target_family = "wasm"))]
            Self::Offscreen(texture) => {
                Ok(Some(Canvas { view: crate::gpu::view_of(texture), surface_texture: None }))
            }
        }
    }
}

type MakeSurface = Box<dyn Fn() -> Result<wgpu::Surface<'static>, Error>>;

pub(crate) struct Window {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    make_surface: MakeSurface,
    /// Set when the last frame found the surface a poor fit for the window.
    stale: bool,
}

impl Window {
    /// Opens a device that can draw on `target`. The surface is unusable until it has been resized.
    pub async fn open(
        target: impl Into<wgpu::SurfaceTarget<'static>> + Clone + 'static,
    ) -> Result<(Gpu, Self), Error> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        // A canvas keeps the first kind of context that is asked of it, so WebGPU has to give a device
        // before a surface is made. An old one refuses the limits that it does not know.
        #[cfg(all(target_family = "wasm", feature = "webgl"))]
        let instance = if wgpu::util::is_browser_webgpu_supported().await
            && Gpu::open(&instance, None).await.map(|trial| trial.device.destroy()).is_err()
        {
            let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            wgpu::Instance::new(wgpu::InstanceDescriptor {
                backends: wgpu::Backends::GL,
                ..descriptor
            })
        } else {
            instance
        };
        let owner = instance.clone();
        let make_surface: MakeSurface = Box::new(move || {
            owner.create_surface(target.clone()).map_err(|cause| Error::Surface(one_line(cause)))
        });
        // A surface needs a back end, so the usual reason for having none is having no driver.
        let surface = make_surface().map_err(|_| Error::NoAdapter)?;
        let gpu = Gpu::open(&instance, Some(&surface)).await?;

        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let format = offered.into_iter().find(|format| FORMATS.contains(format));
        let (Some(format), Some(config)) = (format, surface.get_default_config(&gpu.adapter, 1, 1))
        else {
            return Err(Error::Surface("it offers no format with 8 bits a colour".into()));
        };
        let present_mode = wgpu::PresentMode::AutoVsync;
        let config = wgpu::SurfaceConfiguration { format, present_mode, ..config };
        Ok((gpu, Self { surface, config, make_surface, stale: false }))
    }

    fn next_texture(&mut self, gpu: &Gpu) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        if std::mem::take(&mut self.stale) {
            self.surface.configure(&gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.stale = true;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Outdated => self.stale = true,
            CurrentSurfaceTexture::Lost => {
                gpu.check()?;
                self.surface = (self.make_surface)()?;
                self.stale = true;
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Validation => gpu.check()?,
        }
        Ok(None)
    }
}

#[cfg(not(target_family = "wasm"))]
impl Output {
    pub fn offscreen(gpu: &Gpu, size: [u32; 2]) -> Self {
        let shape = crate::gpu::TextureShape::copied("picture", size, TextureFormat::Rgba8Unorm);
        Self::Offscreen(gpu.texture(shape))
    }

    /// Waits for the GPU, and copies the last frame out of it.
    pub fn read(&self, gpu: &Gpu) -> Result<tickwind_assets::Image, Error> {
        let Self::Offscreen(texture) = self else { return Err(Error::NotOffscreen) };
        let bytes = crate::readback::Staging::of_texture(gpu, texture).wait(gpu)?;
        Ok(crate::readback::picture(texture, &bytes))
    }
}
