//! Draws instanced meshes, in colour or as depth alone.

use super::highlights::MASK;
use crate::draw_list::Draw;
use crate::gpu::{Gpu, Pipeline};
use crate::scene::{
    Bend, Crowd, Glass, LIST_LAYOUT, Layouts, Record, Vertex, finish_code, textures_of,
};
use crate::shaders::{self, MeshFeatures};
use crate::targets::{COLOR, GLOW, NEARER, SEE_THROUGH, SHADOW_DEPTH, depth_test};
use crate::uniforms::Uniforms;
use crate::{FrameStats, Quality};
use std::collections::BTreeMap;
use tickwind_assets::AlphaMode;
use wgpu::PrimitiveTopology::{LineList, PointList, TriangleList};

/// Pushes a caster away from the sun, by one step of the map's depth and two texels of its own slope,
/// so that a surface does not shadow itself under the filter. Negative, since depth is reversed.
const SHADOW_BIAS: wgpu::DepthBiasState =
    wgpu::DepthBiasState { constant: -1, slope_scale: -2.0, clamp: 0.0 };

/// As in `shaders/glass.wgsl`, after the numbers of [`Glass`].
const PANE_TINT: u32 = 3;

/// What a pass draws meshes for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The map of this cascade.
    Shadow(usize),
    LampShadow,
    Depth,
    Color,
    /// The mask of outlines, in the pass's blend constant.
    Highlight,
}

/// Multiplies what lies behind by the source, and leaves its glow.
const TINT: wgpu::BlendState = {
    use wgpu::{BlendComponent, BlendFactor};
    let keep = BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::One,
        ..BlendComponent::OVER
    };
    wgpu::BlendState { color: BlendComponent { dst_factor: BlendFactor::Src, ..keep }, alpha: keep }
};

/// All that can make one draw need another pipeline than the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Variant {
    features: MeshFeatures,
    lit: bool,
    shadow: bool,
    posed: bool,
    double_sided: bool,
    mirrored: bool,
    highlight: bool,
    corners: u8,
}

impl Variant {
    fn of(draw: &Draw, purpose: Purpose) -> Self {
        let (geometry, material) = (&draw.drawable.geometry, &draw.part().material);
        let (lit, shadow) = (
            purpose == Purpose::Color,
            matches!(purpose, Purpose::Shadow(_) | Purpose::LampShadow),
        );
        let masked = matches!(material.alpha, AlphaMode::Mask(_));
        let features = MeshFeatures {
            textured: (lit || masked) && textures_of(material).iter().any(Option::is_some),
            masked,
            see_through: draw.see_through,
            pattern: draw.batch.look.pattern.filter(|_| lit).map_or(0, finish_code),
            is_box: geometry.is_box,
            listed: crowd_of(draw, purpose).is_some(),
            layered: lit && (material.clear_coat > 0.0 || material.sheen.max_element() > 0.0),
            glass: if lit { Glass::of(material) as u32 } else { 0 },
        };
        Self {
            features,
            lit,
            shadow,
            posed: !geometry.bends.is_empty(),
            // A level's walls often face inwards only, and must still keep the sun out.
            double_sided: material.double_sided || shadow,
            mirrored: draw.batch.look.mirrored,
            highlight: purpose == Purpose::Highlight,
            corners: draw.part().corners,
        }
    }
}

/// A crowd has lists only for the camera and the sun.
fn crowd_of<'a>(draw: &'a Draw, purpose: Purpose) -> Option<&'a Crowd> {
    draw.crowd().filter(|_| !matches!(purpose, Purpose::LampShadow | Purpose::Highlight))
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
        for draw in
            draws.iter().filter(|draw| draw.part().corners == 3 || purpose == Purpose::Color)
        {
            let variant = Variant::of(draw, purpose);
            // A pane first tints what is behind it, and then adds what it reflects.
            let tint = Variant {
                features: MeshFeatures { glass: PANE_TINT, ..variant.features },
                ..variant
            };
            for variant in (variant.features.glass == Glass::Pane as u32)
                .then_some(tint)
                .into_iter()
                .chain([variant])
            {
                let build = || self.recipe.build(gpu, variant);
                pass.set_pipeline(self.pipelines.entry(variant).or_insert_with(build));
                submit(pass, purpose, draw, stats);
            }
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
    let (buffer, indices) = match (&mesh.strokes, purpose) {
        (Some(strokes), _) if draw.part().corners < 3 => (strokes, &draw.part().indices),
        (_, Purpose::Color) => {
            (&mesh.detail.indices, &mesh.detail.levels[draw.level].parts[draw.part])
        }
        _ => (&mesh.detail.depth_indices, &mesh.detail.levels[draw.level].parts[draw.part]),
    };
    pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
    stats.triangles += indices.len() as u64 / 3 * draw.slots.len() as u64;
    if let Some(crowd) = crowd_of(draw, purpose) {
        let sight = if let Purpose::Shadow(cascade) = purpose { 1 + cascade } else { 0 };
        stats.draw_calls += crowd.draw(pass, sight, draw.part);
    } else {
        pass.set_vertex_buffer(1, instances.slice(..));
        pass.draw_indexed(indices.clone(), 0, draw.slots.clone());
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
                topology: [PointList, LineList, TriangleList][usize::from(variant.corners) - 1],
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
        let mut depth =
            depth_test(NEARER, !features.see_through || features.glass == Glass::Lens as u32);
        gpu.pipeline(if variant.highlight {
            let constant = wgpu::BlendComponent {
                src_factor: wgpu::BlendFactor::Constant,
                ..wgpu::BlendComponent::REPLACE
            };
            let blend = Some(wgpu::BlendState { color: constant, alpha: constant });
            Pipeline { fragment: Some("silhouette"), color: Some(MASK), blend, ..shared }
        } else if lit {
            let blend = match features.glass {
                PANE_TINT => Some(TINT),
                glass if glass == Glass::Pane as u32 => Some(GLOW),
                _ => features.see_through.then_some(SEE_THROUGH),
            };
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
