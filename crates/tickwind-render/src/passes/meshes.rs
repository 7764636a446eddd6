//! Draws instanced meshes, in colour or as depth alone.

use crate::draw_list::Draw;
use crate::gpu::{Gpu, Pipeline};
use crate::scene::{Bend, LIST_LAYOUT, Layouts, Record, Vertex, finish_code, textures_of};
use crate::shaders::{self, MeshFeatures};
use crate::targets::{COLOR, NEARER, SEE_THROUGH, SHADOW_DEPTH, depth_test};
use crate::uniforms::Uniforms;
use crate::{FrameStats, Quality};
use std::collections::BTreeMap;
use tickwind_assets::AlphaMode;

/// Pushes a caster away from the sun, by one step of the map's depth and two texels of its own slope,
/// so that a surface does not shadow itself under the filter. Negative, since depth is reversed.
const SHADOW_BIAS: wgpu::DepthBiasState =
    wgpu::DepthBiasState { constant: -1, slope_scale: -2.0, clamp: 0.0 };

/// What a pass draws meshes for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The map of this cascade.
    Shadow(usize),
    Depth,
    Color,
}

/// All that can make one draw need another pipeline than the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Variant {
    features: MeshFeatures,
    lit: bool,
    shadow: bool,
    posed: bool,
    double_sided: bool,
    mirrored: bool,
}

impl Variant {
    fn of(draw: &Draw, purpose: Purpose) -> Self {
        let (geometry, material) = (&draw.drawable.geometry, &draw.part().material);
        let (lit, shadow) = (purpose == Purpose::Color, matches!(purpose, Purpose::Shadow(_)));
        let masked = matches!(material.alpha, AlphaMode::Mask(_));
        let features = MeshFeatures {
            textured: (lit || masked) && textures_of(material).iter().any(Option::is_some),
            masked,
            see_through: draw.see_through,
            pattern: draw.batch.look.pattern.filter(|_| lit).map_or(0, finish_code),
            is_box: geometry.is_box,
            listed: draw.crowd().is_some(),
        };
        Self {
            features,
            lit,
            shadow,
            posed: !geometry.bends.is_empty(),
            // A level's walls often face inwards only, and must still keep the sun out.
            double_sided: material.double_sided || shadow,
            mirrored: draw.batch.look.mirrored,
        }
    }
}

pub(crate) struct MeshPass {
    /// Each is built when it is first needed: most games use three or four.
    pipelines: BTreeMap<Variant, wgpu::RenderPipeline>,
    recipe: Recipe,
}

struct Recipe {
    quality: Quality,
    lit: wgpu::BindGroupLayout,
    eye: wgpu::BindGroupLayout,
    mesh: wgpu::BindGroupLayout,
    material: wgpu::BindGroupLayout,
    stances: Option<wgpu::BindGroupLayout>,
}

impl MeshPass {
    pub fn new(quality: Quality, uniforms: &Uniforms, layouts: &Layouts) -> Self {
        let (lit, eye) = (uniforms.lit_layout.clone(), uniforms.eye_layout.clone());
        let (mesh, material) = (layouts.mesh.clone(), layouts.material.clone());
        let stances = layouts.crowd.as_ref().map(|[_, stances]| stances.clone());
        let recipe = Recipe { quality, lit, eye, mesh, material, stances };
        Self { pipelines: BTreeMap::new(), recipe }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        purpose: Purpose,
        draws: &[Draw],
        stats: &mut FrameStats,
    ) {
        for draw in draws {
            let variant = Variant::of(draw, purpose);
            let build = || self.recipe.build(gpu, variant);
            pass.set_pipeline(self.pipelines.entry(variant).or_insert_with(build));
            submit(pass, purpose, draw, stats);
        }
    }
}

fn submit(pass: &mut wgpu::RenderPass, purpose: Purpose, draw: &Draw, stats: &mut FrameStats) {
    let (Some(mesh), Some(instances)) = (&draw.drawable.resident, draw.batch.buffer()) else {
        return;
    };
    pass.set_bind_group(1, &mesh.group, &[]);
    pass.set_bind_group(2, &mesh.materials[draw.part], &[]);
    pass.set_vertex_buffer(0, mesh.vertices.slice(..));
    if let Some(bends) = &mesh.bends {
        pass.set_vertex_buffer(2, bends.slice(..));
    }
    let (buffer, sight) = match purpose {
        Purpose::Color => (&mesh.detail.indices, 0),
        Purpose::Depth => (&mesh.detail.depth_indices, 0),
        Purpose::Shadow(cascade) => (&mesh.detail.depth_indices, 1 + cascade),
    };
    pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
    let indices = mesh.detail.levels[draw.level].parts[draw.part].clone();
    stats.triangles += indices.len() as u64 / 3 * draw.slots.len() as u64;
    if let Some(crowd) = draw.crowd() {
        stats.draw_calls += crowd.draw(pass, sight, draw.part);
    } else {
        pass.set_vertex_buffer(1, instances.slice(..));
        pass.draw_indexed(indices, 0, draw.slots.clone());
        stats.draw_calls += 1;
    }
}

impl Recipe {
    fn build(&self, gpu: &Gpu, variant: Variant) -> wgpu::RenderPipeline {
        let Variant { features, lit, .. } = variant;
        let source = if lit { shaders::lit(features) } else { shaders::depth(features) };
        let mut groups = vec![if lit { &self.lit } else { &self.eye }, &self.mesh, &self.material];
        groups.extend(self.stances.as_ref().filter(|_| features.listed));
        let members = if features.listed { LIST_LAYOUT } else { Record::LAYOUT };
        let buffers = [Vertex::LAYOUT, members, Bend::LAYOUT];
        let shared = Pipeline {
            vertex: if variant.posed { "posed_vertex" } else { "rigid_vertex" },
            groups: &groups,
            buffers: if variant.posed { &buffers } else { &buffers[..2] },
            primitive: wgpu::PrimitiveState {
                cull_mode: (!variant.double_sided).then_some(wgpu::Face::Back),
                front_face: if variant.mirrored {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                ..Default::default()
            },
            ..Pipeline::new("meshes", &source, COLOR)
        };
        let mut depth = depth_test(NEARER, !features.see_through);
        gpu.pipeline(if lit {
            let blend = features.see_through.then_some(SEE_THROUGH);
            Pipeline { blend, depth: Some(depth), samples: self.quality.samples(), ..shared }
        } else {
            if variant.shadow {
                (depth.format, depth.bias) = (SHADOW_DEPTH, SHADOW_BIAS);
            }
            let fragment = features.masked.then_some("fragment");
            Pipeline { fragment, color: None, depth: Some(depth), ..shared }
        })
    }
}
