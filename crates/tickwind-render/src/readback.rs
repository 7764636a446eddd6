//! Brings buffers and pictures back from the GPU, without waiting for them.

use crate::error::one_line;
use crate::gpu::Gpu;
use std::sync::{Arc, OnceLock};
use tickwind_assets::Image;
use tickwind_view::Promise;

/// A copy that the CPU can read once the GPU has got to it.
pub(crate) struct Staging {
    buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<Result<(), String>>>,
}

impl Staging {
    pub fn of_buffer(gpu: &Gpu, from: &wgpu::Buffer) -> Self {
        Self::new(gpu, from.size() as usize, |encoder, to| {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size())
        })
    }

    pub fn of_texture(gpu: &Gpu, from: &wgpu::Texture) -> Self {
        let row = (from.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        Self::new(gpu, row as usize * from.height() as usize, |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
        })
    }

    fn new(
        gpu: &Gpu,
        size: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let buffer = gpu.buffer("read-back", wgpu::BufferUsages::MAP_READ, size);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        gpu.queue.submit([encoder.finish()]);
        let mapped = Arc::new(OnceLock::new());
        let report = mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
            _ = report.set(outcome.map_err(one_line))
        });
        Self { buffer, mapped }
    }

    /// Blocks until the bytes have come.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&self, gpu: &Gpu) -> Result<Vec<u8>, crate::Error> {
        gpu.check()?;
        gpu.wait()?;
        let bytes = self.bytes().unwrap_or_else(|| Err("a read-back never came".into()));
        bytes.map_err(crate::Error::Device)
    }

    /// The bytes, if they have come.
    pub fn bytes(&self) -> Option<Result<Vec<u8>, String>> {
        let read =
            |()| self.buffer.get_mapped_range(..).map(|bytes| bytes.to_vec()).map_err(one_line);
        Some(self.mapped.get()?.clone().and_then(read))
    }
}

/// The picture in the bytes that were read back from a texture.
pub(crate) fn picture(texture: &wgpu::Texture, bytes: &[u8]) -> Image {
    let (width, height) = (texture.width(), texture.height());
    let rows = bytes.chunks(bytes.len() / height as usize).map(|row| &row[..width as usize * 4]);
    let mut rgba = rows.collect::<Vec<_>>().concat();
    if texture.format() == wgpu::TextureFormat::Bgra8Unorm {
        rgba.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
    }
    Image { name: String::new(), width, height, rgba }
}

type Deliver = Box<dyn Fn(Result<Vec<u8>, String>)>;

/// The copies that somebody is waiting for.
#[derive(Default)]
pub(crate) struct Readbacks(Vec<(Staging, Deliver)>);

impl Readbacks {
    pub fn bytes(&mut self, staging: Staging, promise: Promise<Vec<u8>>) {
        self.0.push((staging, Box::new(move |bytes| promise.keep(bytes))));
    }

    pub fn picture(&mut self, gpu: &Gpu, texture: wgpu::Texture, promise: Promise<Image>) {
        let staging = Staging::of_texture(gpu, &texture);
        self.0.push((
            staging,
            Box::new(move |bytes| promise.keep(bytes.map(|it| picture(&texture, &it)))),
        ));
    }

    pub fn deliver(&mut self, gpu: &Gpu) {
        if !self.0.is_empty() {
            // A device that fails here also reports that through its callbacks.
            _ = gpu.device.poll(wgpu::PollType::Poll);
            self.0.retain(|(staging, deliver)| staging.bytes().map(deliver).is_none());
        }
    }
}
