//! Draws geometry in a game's own materials.

use super::compute::refuse;
use super::{Computer, Pipelines};
use crate::draw_list::Frustum;
use crate::gpu::{Binding, Gpu, Pipeline};
use crate::scene::{Bounds, Geometry, Layouts, Vertex};
use crate::shaders;
use crate::targets::{NEARER, SEE_THROUGH, Targets, depth_test};
use crate::uniforms::Uniforms;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::{Arc, Weak};
use tickwind_math::{Vec3, vec2};
use tickwind_view::{Drawing, Mesh, Model, Motion, Outline, View, primitives};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

/// A shader's clock starts again after this many seconds, before an f32 grows too coarse for it.
const CLOCK_PERIOD: f64 = 4096.0;
/// The most times that one frame copies the scene.
const MAX_COPIES: u32 = 3;
/// The most vertices in one drawing, all copies together. Far more would hang the device.
const MAX_VERTICES: u64 = 1 << 28;

/// Mirrors `Drawing` in `shaders/drawing.wgsl`.
type Settings = [[f32; 4]; 5];

#[derive(Clone)]
struct Solid {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
    radius: f32,
}

/// One draw call.
struct Run {
    pipeline: wgpu::RenderPipeline,
    solid: Solid,
    count: u32,
    settings: wgpu::Buffer,
    storage: Option<wgpu::BindGroup>,
    see_through: bool,
    refracts: bool,
    distance: f64,
    /// How many times the scene has been copied before it.
    copies: u32,
}

pub(crate) struct DrawingPass {
    /// By whether it is see-through, and by the size of its buffer.
    pipelines:
        Pipelines<(bool, Option<u64>), (wgpu::RenderPipeline, Option<wgpu::BindGroupLayout>)>,
    layout: wgpu::BindGroupLayout,
    /// By a mesh's address, or a small number for one that is built in. `None` has nothing to draw.
    solids: BTreeMap<usize, (Option<Weak<Mesh>>, Option<Solid>)>,
    settings: Vec<wgpu::Buffer>,
    runs: Vec<Run>,
}

impl DrawingPass {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = gpu.layout("drawing", &[Binding::Uniform, Binding::Texture, Binding::Sampler]);
        let (pipelines, solids, settings, runs) = Default::default();
        Self { pipelines, layout, solids, settings, runs }
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        uniforms: &Uniforms,
        computer: &mut Computer,
        view: &View,
        frustum: &Frustum,
    ) {
        self.solids.retain(|_, (owner, _)| owner.as_ref().is_none_or(|it| it.strong_count() > 0));
        self.pipelines.sweep();
        self.runs.clear();
        for drawing in &view.drawings {
            match self.prepare((gpu, uniforms, computer), drawing, view, frustum) {
                Ok(run) => self.runs.extend(run),
                Err(cause) => gpu.warn(refuse(&drawing.material.shader, &cause)),
            }
        }
        self.runs.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        // Each material gets a fresh copy, so that a shockwave bends the water behind it.
        let (mut copies, mut last) = (0, None);
        for run in &mut self.runs {
            if run.refracts && last.replace(&run.pipeline) != Some(&run.pipeline) {
                copies = MAX_COPIES.min(copies + 1);
            }
            run.copies = copies;
        }
    }

    /// How many copies of the scene this frame needs.
    pub fn copies(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.copies)
    }

    /// Draws the solid ones, or the see-through ones that come after this many copies.
    pub fn draw(
        &self,
        (gpu, layouts, targets): (&Gpu, &Layouts, &Targets),
        pass: &mut wgpu::RenderPass,
        copies: Option<u32>,
    ) -> u32 {
        let mut calls = 0;
        for run in self.runs.iter().filter(|run| run.see_through.then_some(run.copies) == copies) {
            let (white, sampler) = &layouts.white;
            let copy = TextureView(targets.copy().unwrap_or(white));
            let group =
                gpu.bind(&self.layout, [run.settings.as_entire_binding(), copy, Sampler(sampler)]);
            pass.set_pipeline(&run.pipeline);
            pass.set_bind_group(1, &group, &[]);
            run.storage.iter().for_each(|storage| pass.set_bind_group(2, storage, &[]));
            pass.set_vertex_buffer(0, run.solid.vertices.slice(..));
            pass.set_index_buffer(run.solid.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..run.solid.index_count, 0, 0..run.count);
            calls += 1;
        }
        calls
    }

    fn prepare(
        &mut self,
        (gpu, uniforms, computer): (&Gpu, &Uniforms, &mut Computer),
        drawing: &Drawing,
        view: &View,
        frustum: &Frustum,
    ) -> Result<Option<Run>, String> {
        let Drawing { material, pose, scale, count, .. } = drawing;
        let Some(solid) = self.solid(gpu, &drawing.outline) else { return Ok(None) };
        if u64::from(*count) * u64::from(solid.index_count) > MAX_VERTICES {
            return Err(format!("{count} copies have more than {MAX_VERTICES} vertices"));
        }
        let buffer = drawing.buffer.as_ref().map(|it| computer.resident(gpu, it)).transpose()?;
        let see_through = material.see_through || material.refracts;
        let key = (see_through, buffer.as_ref().map(wgpu::Buffer::size));
        let rest = || shaders::drawing(see_through, material.places);
        let built = self.pipelines.get(gpu, (&material.shader, key), rest, |module| {
            let storage =
                key.1.map(|size| gpu.layout("storage", &[Binding::Storage(NonZero::new(size))]));
            let groups: Vec<_> =
                [&uniforms.lit_layout, &self.layout].into_iter().chain(&storage).collect();
            let recipe = Pipeline {
                vertex: "drawn_vertex",
                fragment: Some("drawn_fragment"),
                groups: &groups,
                buffers: &[Vertex::LAYOUT],
                primitive: Default::default(),
                blend: see_through.then_some(SEE_THROUGH),
                depth: Some(depth_test(NEARER, !see_through)),
                ..uniforms.over_world(material.shader.name(), "", SEE_THROUGH)
            };
            (gpu.pipeline_of(module, recipe), storage)
        });
        // One pipeline that is not good would spoil the whole frame.
        let Some(((pipeline, storage), true)) = built else { return Ok(None) };
        let bounds = Bounds::swept(&Motion::still(*pose), solid.radius * scale.abs().max_element());
        if *count == 0 || !pose.is_finite() || !(material.places || frustum.touches(&bounds)) {
            return Ok(None);
        }

        if self.settings.len() == self.runs.len() {
            self.settings.push(gpu.buffer("drawing", BufferUsages::UNIFORM, size_of::<Settings>()));
        }
        let (settings, offset) =
            (self.settings[self.runs.len()].clone(), pose.position - view.camera.pose.position);
        let seconds = view.seconds.rem_euclid(CLOCK_PERIOD) as f32;
        let numbers: Settings = [
            pose.rotation.into(),
            offset.as_vec3().extend(seconds).into(),
            scale.extend(0.0).into(),
            drawing.color.to_linear().into(),
            drawing.values,
        ];
        gpu.write(&settings, 0, &numbers);
        let storage =
            storage.zip(buffer).map(|(layout, it)| gpu.bind(&layout, [it.as_entire_binding()]));
        // Of two that overlap, a small one is mostly before a large one, such as a lake.
        let (refracts, distance) =
            (material.refracts, offset.length() + (bounds.max - bounds.min).x / 2.0);
        Ok(Some(Run {
            pipeline,
            solid,
            count: *count,
            settings,
            storage,
            see_through,
            refracts,
            distance,
            copies: 0,
        }))
    }

    fn solid(&mut self, gpu: &Gpu, outline: &Outline) -> Option<Solid> {
        let (key, owner, make): (_, _, &dyn Fn() -> Mesh) = match outline {
            Outline::Mesh(mesh) => {
                (Arc::as_ptr(mesh).addr(), Some(Arc::downgrade(mesh)), &|| Mesh::clone(mesh))
            }
            Outline::Cube => (0, None, &|| primitives::cuboid(Vec3::ONE)),
            Outline::Sphere => (1, None, &|| primitives::sphere(1.0)),
            _ => (2, None, &square),
        };
        self.solids.entry(key).or_insert_with(|| (owner, Solid::new(gpu, make()))).1.clone()
    }
}

impl Solid {
    fn new(gpu: &Gpu, mesh: Mesh) -> Option<Self> {
        let rigid = Mesh { joints: Vec::new(), morph_targets: Vec::new(), material: None, ..mesh };
        let (geometry, warnings) = Geometry::new(&Model::from(rigid));
        warnings.into_iter().for_each(|warning| gpu.warn(warning));
        (!geometry.triangles.is_empty()).then(|| Self {
            vertices: gpu.buffer_of("vertices", BufferUsages::VERTEX, &geometry.vertices),
            indices: gpu.buffer_of("indices", BufferUsages::INDEX, &geometry.triangles),
            index_count: 3 * geometry.triangles.len() as u32,
            radius: geometry.positions().map(Vec3::length).fold(0.0, f32::max),
        })
    }
}

fn square() -> Mesh {
    let uvs = [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)];
    Mesh {
        positions: uvs.map(|uv| Vec3::new(uv.x * 2.0 - 1.0, 0.0, uv.y * 2.0 - 1.0)).into(),
        normals: vec![Vec3::Y; 4],
        uvs: uvs.into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Mesh::default()
    }
}
