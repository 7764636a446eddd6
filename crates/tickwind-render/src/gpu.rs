//! The device, and short forms of the wgpu calls that every pass makes.

use crate::error::{Error, one_line};
use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

/// Only this many different warnings are given, so that a mistake in every frame stays small.
const MAX_WARNINGS: usize = 256;

/// What a shader finds at one binding. A layout numbers its bindings from 0.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Uniform,
    Texture,
    /// Floats that are read by index and not filtered: WebGL2's stand-in for a storage buffer.
    Table,
    /// The same, of integers.
    Bits,
    DepthTexture,
    Sampler,
    DepthSampler,
    /// A buffer to read. With its size given here, a shader that wants more fails to build
    /// and never fails a frame.
    Storage(Option<wgpu::BufferSize>),
    /// A buffer that a kernel reads and writes.
    Scratch,
}

pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub textures: crate::textures::Textures,
    /// The first thing that went wrong. wgpu reports through callbacks, and by default panics.
    failure: Arc<Mutex<Option<Error>>>,
    /// Every warning so far, and how many of them have been taken.
    warnings: RefCell<(Vec<String>, usize)>,
}

impl Gpu {
    pub async fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?;
        // Held to WebGL2's limits on every platform, so that native tests speak for the browser. The
        // next set up adds only compute shaders and storage.
        let with_compute = wgpu::Limits::downlevel_defaults();
        let has_compute = with_compute.check_limits(&adapter.limits());
        let least =
            if has_compute { with_compute } else { wgpu::Limits::downlevel_webgl2_defaults() };
        let required_limits = least.using_resolution(adapter.limits());
        let required_features = adapter.features() & crate::stopwatch::FEATURES;
        let descriptor =
            wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) = opened.map_err(|cause| Error::Device(one_line(cause)))?;

        let failure = Arc::new(Mutex::new(None));
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |cause: wgpu::Error| {
            let mut failure = on_error.lock().unwrap_or_else(PoisonError::into_inner);
            failure.get_or_insert_with(|| Error::Device(one_line(cause)));
        }));
        device.set_device_lost_callback(move |_, _| {
            *on_loss.lock().unwrap_or_else(PoisonError::into_inner) = Some(Error::DeviceLost);
        });
        let (textures, warnings) = Default::default();
        Ok(Self { adapter, device, queue, textures, failure, warnings })
    }

    pub fn has_compute(&self) -> bool {
        self.device.limits().max_compute_workgroups_per_dimension > 0
    }

    /// Notes something that was left out, unless that has been said before.
    pub fn warn(&self, warning: String) {
        let (all, _) = &mut *self.warnings.borrow_mut();
        if all.len() < MAX_WARNINGS && !all.contains(&warning) {
            all.push(warning);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        let (all, taken) = &mut *self.warnings.borrow_mut();
        all[std::mem::replace(taken, all.len())..].to_vec()
    }

    pub fn check(&self) -> Result<(), Error> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone().map_or(Ok(()), Err)
    }

    /// Blocks until everything that was submitted is done.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&self) -> Result<(), Error> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check().and(waited.map(drop).map_err(|cause| Error::Device(one_line(cause))))
    }

    pub fn is_software(&self) -> bool {
        let info = self.adapter.get_info();
        let name = info.name.to_lowercase();
        info.device_type == wgpu::DeviceType::Cpu
            || ["swiftshader", "llvmpipe"].iter().any(|known| name.contains(known))
    }

    /// The longest side that a texture may have.
    pub fn texture_limit(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub fn buffer(&self, label: &str, usage: wgpu::BufferUsages, size: usize) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: size as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of<T: bytemuck::Pod>(
        &self,
        label: &str,
        usage: wgpu::BufferUsages,
        items: &[T],
    ) -> wgpu::Buffer {
        let buffer = self.buffer(label, usage, size_of_val(items));
        self.write(&buffer, 0, items);
        buffer
    }

    /// Writes `items` from index `first` on, and returns how many bytes that was.
    pub fn write<T: bytemuck::Pod>(&self, to: &wgpu::Buffer, first: usize, items: &[T]) -> usize {
        self.queue.write_buffer(to, (first * size_of::<T>()) as u64, bytemuck::cast_slice(items));
        size_of_val(items)
    }

    pub fn texture(&self, shape: TextureShape) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(shape.label),
            size: extent(shape.size),
            mip_level_count: shape.levels,
            sample_count: shape.samples,
            dimension: wgpu::TextureDimension::D2,
            format: shape.format,
            usage: shape.usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// Fills the rectangle of `size` at `[x, y]` of one mip level with tightly packed rows.
    pub fn write_texels(
        &self,
        texture: &wgpu::Texture,
        mip_level: u32,
        [x, y]: [u32; 2],
        size: [u32; 2],
        bytes: &[u8],
    ) {
        let origin = wgpu::Origin3d { x, y, z: 0 };
        let to = wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
        let bytes_per_row = Some(bytes.len() as u32 / size[1]);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.queue.write_texture(to, bytes, layout, extent(size));
    }

    pub fn smooth_sampler(&self, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare,
            ..Default::default()
        })
    }

    pub fn layout(&self, label: &str, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        self.layout_for(label, bindings.iter().map(|binding| binding.describe()))
    }

    pub fn kernel_layout(&self, label: &str, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        let in_kernel = |binding: &Binding| (wgpu::ShaderStages::COMPUTE, binding.describe().1);
        self.layout_for(label, bindings.iter().map(in_kernel))
    }

    fn layout_for(
        &self,
        label: &str,
        bindings: impl Iterator<Item = (wgpu::ShaderStages, wgpu::BindingType)>,
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        };
        let entries = &(0..).zip(bindings).map(entry).collect::<Vec<_>>();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries };
        self.device.create_bind_group_layout(&descriptor)
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &(0..).zip(resources).map(entry).collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    pub fn pipeline(&self, recipe: Pipeline) -> wgpu::RenderPipeline {
        self.pipeline_of(&self.module(recipe.label, recipe.source), recipe)
    }

    /// The same from a module that is already made, in place of the recipe's source.
    pub fn pipeline_of(
        &self,
        module: &wgpu::ShaderModule,
        recipe: Pipeline,
    ) -> wgpu::RenderPipeline {
        let label = Some(recipe.label);
        let layout = self.pipeline_layout(recipe.groups);
        let targets = recipe.color.map(|format| {
            let target = wgpu::ColorTargetState { blend: recipe.blend, ..format.into() };
            Some(target)
        });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(recipe.vertex),
                compilation_options: Default::default(),
                buffers: &recipe.buffers.iter().cloned().map(Some).collect::<Vec<_>>(),
            },
            fragment: recipe.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: targets.as_slice(),
            }),
            primitive: recipe.primitive,
            depth_stencil: recipe.depth,
            multisample: wgpu::MultisampleState { count: recipe.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }

    /// A compute pipeline for each of these entry points.
    pub fn kernels<const N: usize>(
        &self,
        label: &str,
        source: &str,
        groups: &[&wgpu::BindGroupLayout],
        entry_points: [&str; N],
    ) -> [wgpu::ComputePipeline; N] {
        let (module, layout) = (&self.module(label, source), self.pipeline_layout(groups));
        entry_points.map(|entry_point| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: Some(&layout),
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    fn module(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let (label, source) = (Some(label), wgpu::ShaderSource::Wgsl(source.into()));
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
    }

    fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups.iter().copied().map(Some).collect::<Vec<_>>(),
            immediate_size: 0,
        })
    }
}

impl Binding {
    fn describe(self) -> (wgpu::ShaderStages, wgpu::BindingType) {
        use wgpu::{
            BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType,
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let buffer = |ty, min_binding_size| BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size,
        };
        let ty = match self {
            Self::Uniform => buffer(BufferBindingType::Uniform, None),
            Self::Storage(size) => buffer(BufferBindingType::Storage { read_only: true }, size),
            Self::Scratch => buffer(BufferBindingType::Storage { read_only: false }, None),
            Self::Texture => texture(TextureSampleType::Float { filterable: true }),
            Self::Table => texture(TextureSampleType::Float { filterable: false }),
            Self::Bits => texture(TextureSampleType::Uint),
            Self::DepthTexture => texture(TextureSampleType::Depth),
            Self::Sampler => BindingType::Sampler(SamplerBindingType::Filtering),
            Self::DepthSampler => BindingType::Sampler(SamplerBindingType::Comparison),
        };
        let stages = match self {
            Self::Uniform | Self::Table | Self::Storage(_) => ShaderStages::VERTEX_FRAGMENT,
            _ => ShaderStages::FRAGMENT,
        };
        (stages, ty)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TextureShape {
    pub label: &'static str,
    pub size: [u32; 2],
    pub format: wgpu::TextureFormat,
    pub usage: wgpu::TextureUsages,
    pub levels: u32,
    pub samples: u32,
}

impl TextureShape {
    /// A texture that the CPU writes and shaders read.
    pub fn uploaded(label: &'static str, size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        Self { label, size, format, usage, levels: 1, samples: 1 }
    }

    /// A texture that a pass draws and that is then copied.
    pub fn copied(label: &'static str, size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let drawn = Self::drawn(label, size, format);
        Self { usage: drawn.usage | wgpu::TextureUsages::COPY_SRC, ..drawn }
    }

    /// A texture that one pass draws and a later one reads.
    pub fn drawn(label: &'static str, size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
        Self { label, size, format, usage, levels: 1, samples: 1 }
    }
}

/// The parts of a render pipeline that differ from one pass to another.
#[derive(Clone)]
pub(crate) struct Pipeline<'a> {
    pub label: &'a str,
    pub source: &'a str,
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub buffers: &'a [wgpu::VertexBufferLayout<'a>],
    pub primitive: wgpu::PrimitiveState,
    pub color: Option<wgpu::TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub samples: u32,
}

impl<'a> Pipeline<'a> {
    /// Triangle strips, through the entry points `vertex` and `fragment`, with no depth test.
    pub fn new(label: &'a str, source: &'a str, color: wgpu::TextureFormat) -> Self {
        let topology = wgpu::PrimitiveTopology::TriangleStrip;
        Self {
            label,
            source,
            vertex: "vertex",
            fragment: Some("fragment"),
            groups: &[],
            buffers: &[],
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            color: Some(color),
            blend: None,
            depth: None,
            samples: 1,
        }
    }
}

/// Vertex data that is written afresh each frame, in a buffer that grows as it needs to.
#[derive(Default)]
pub(crate) struct Stream {
    buffer: Option<wgpu::Buffer>,
    len: u32,
}

impl Stream {
    /// Replaces the contents. What would not fit in the device's largest buffer is left out.
    pub fn fill<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let most = gpu.device.limits().max_buffer_size as usize / size_of::<T>();
        let items = &items[..items.len().min(most)];
        let size = size_of_val(items);
        self.len = items.len() as u32;
        self.buffer.take_if(|buffer| buffer.size() < size as u64);
        if size > 0 {
            let grown =
                || gpu.buffer("stream", wgpu::BufferUsages::VERTEX, size.next_power_of_two());
            gpu.write(self.buffer.get_or_insert_with(grown), 0, items);
        }
    }

    /// Draws a quad for each item, and returns how many draw calls that took.
    pub fn draw_quads(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) -> u32 {
        if self.len > 0 {
            pass.set_pipeline(pipeline);
            self.draw(pass, 4, 0..self.len);
        }
        u32::from(self.len > 0)
    }

    /// Draws this many vertices for each of a run of items, with the pipeline that is set.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, vertices: u32, items: std::ops::Range<u32>) {
        if let Some(buffer) = self.buffer.as_ref().filter(|_| items.start < self.len) {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..vertices, items.start..items.end.min(self.len));
        }
    }
}

pub(crate) fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

pub(crate) fn view_of(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

/// Begins a pass that draws on one colour texture, with no depth.
pub(crate) fn color_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(color)],
        ..Default::default()
    })
}

/// Saves clearing a texture, which on some devices costs as much as drawing on all of it. It is only
/// for a pass that covers every sample, without blending, before it does anything else to one.
#[allow(unsafe_code, reason = "wgpu cannot check that a pass covers its texture")]
// SAFETY: each use begins with a triangle over the whole texture, or has the sky fill all that its
// opaque draws have left.
pub(crate) const OVERWRITE: wgpu::LoadOp<wgpu::Color> =
    wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() });
