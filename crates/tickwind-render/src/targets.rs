//! The textures that the world is drawn on before it reaches the output.

use crate::gpu::{Gpu, OVERWRITE, TextureShape, view_of};
use tickwind_view::Color;

/// Colour is tone-mapped as it is drawn, so 8 bits are enough and bright edges resolve smoothly.
/// Alpha holds how much the pixel glows.
pub(crate) const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
pub(crate) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Steps of about a centimetre are enough for a shadow, and half the bytes are drawn twice as fast.
pub(crate) const SHADOW_DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;
pub(crate) const OCCLUSION: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// Covers what lies behind by the source's alpha, and dims its glow as much.
pub(crate) const SEE_THROUGH: wgpu::BlendState = wgpu::BlendState {
    color: wgpu::BlendState::ALPHA_BLENDING.color,
    alpha: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Zero,
        ..wgpu::BlendComponent::OVER
    },
};

/// The same, for a colour that is already multiplied by its alpha.
pub(crate) const PREMULTIPLIED: wgpu::BlendState =
    wgpu::BlendState { color: wgpu::BlendComponent::OVER, ..SEE_THROUGH };

/// Adds the source's light, and its alpha to the glow.
pub(crate) const GLOW: wgpu::BlendState = {
    let add =
        wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::OVER };
    wgpu::BlendState { color: add, alpha: add }
};

/// Depth is reversed, 1 at the near plane and 0 far away, where floats are densest.
pub(crate) const NEARER: wgpu::CompareFunction = wgpu::CompareFunction::GreaterEqual;

pub(crate) fn depth_test(compare: wgpu::CompareFunction, write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

fn cleared_depth(
    view: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

/// Begins a pass that draws only depth.
pub(crate) fn depth_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        depth_stencil_attachment: Some(cleared_depth(view, wgpu::StoreOp::Store)),
        ..Default::default()
    })
}

/// What the world's pass starts on.
pub(crate) enum Start {
    Backdrop(Color),
    /// Nothing, since the sky will fill every gap.
    UnderSky,
    /// What was there when [`Targets::keep_copy`] broke it off.
    Resume,
}

pub(crate) struct Targets {
    pub size: [u32; 2],
    pub color: wgpu::TextureView,
    /// The world's depth at half size, drawn before its colour, and the occlusion found from it.
    pub early_depth: wgpu::TextureView,
    pub occlusion: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
    /// Made for the first frame that refracts.
    copy: Option<wgpu::TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        let attachment = |label, format| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            let shape = TextureShape { usage, samples, ..TextureShape::drawn(label, size, format) };
            view_of(&gpu.texture(shape))
        };
        let half = size.map(|side| side.div_ceil(2));
        Self {
            size,
            early_depth: view_of(&gpu.texture(TextureShape::drawn("early depth", half, DEPTH))),
            occlusion: view_of(&gpu.texture(TextureShape::drawn("occlusion", half, OCCLUSION))),
            color: view_of(&gpu.texture(TextureShape::copied("world", size, COLOR))),
            multisampled: (samples > 1).then(|| attachment("world samples", COLOR)),
            depth: attachment("world depth", DEPTH),
            copy: None,
        }
    }

    /// Begins the world's pass. If it is `to_be_continued`, its samples and depths outlast it.
    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        start: Start,
        to_be_continued: bool,
    ) -> wgpu::RenderPass<'a> {
        let store = if to_be_continued { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
        let mut depth = cleared_depth(&self.depth, store);
        let load = match start {
            Start::Backdrop(color) => {
                let [r, g, b, _] = color.to_linear().as_dvec4().to_array();
                wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 0.0 })
            }
            Start::UnderSky => OVERWRITE,
            Start::Resume => {
                depth.depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Load, store });
                wgpu::LoadOp::Load
            }
        };
        let (view, resolve_target, store) = match &self.multisampled {
            Some(samples) => (samples, Some(&self.color), store),
            None => (&self.color, None, wgpu::StoreOp::Store),
        };
        let ops = wgpu::Operations { load, store };
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("world"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        })
    }

    /// The texture for [`keep_copy`](Self::keep_copy), which is made now if need be.
    pub fn make_copy(&mut self, gpu: &Gpu) -> &wgpu::TextureView {
        self.copy.get_or_insert_with(|| view_of(&gpu.mipped(self.size, COLOR)))
    }

    /// Copies the world as drawn so far, for materials that refract it. Those that blur it need its mip levels too.
    pub fn keep_copy(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, with_mips: bool) {
        let (to, from) = (self.make_copy(gpu).texture().clone(), self.color.texture());
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
        if with_mips {
            gpu.make_mips(encoder, &to);
        }
    }

    pub fn copy(&self) -> Option<&wgpu::TextureView> {
        self.copy.as_ref()
    }
}
