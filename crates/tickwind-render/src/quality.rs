use crate::lamp_shadows::LAMP_MAPS_ACROSS;

/// What the picture may cost. A renderer given none takes [`Quality::HIGH`], or [`Quality::LOW`]
/// where the CPU does the drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quality {
    /// Whether edges are smoothed, with four samples a pixel.
    pub msaa: bool,
    /// Texels along a side of each shadow map, from 64 to what the device allows. Typically 2048.
    pub shadow_size: u32,
    /// How many shadow maps share the shadows' reach, from 1 to 4. Each draws the scene once more.
    pub shadow_cascades: u32,
    /// How many shadow maps the nearest lamps share, each a quarter as wide as the sun's. A spot light takes one, and
    /// a point light six. Each that is used draws what is near its lamp once more.
    pub lamp_shadows: u32,
    /// Whether corners and the ground under things are darkened. It draws the scene once more.
    pub ambient_occlusion: bool,
    /// Whether glowing things have a halo. A frame with none in view pays nothing.
    pub bloom: bool,
}

impl Quality {
    /// For any GPU.
    pub const HIGH: Self = Self {
        msaa: true,
        shadow_size: 2048,
        shadow_cascades: 3,
        lamp_shadows: 24,
        ambient_occlusion: true,
        bloom: true,
    };

    /// For a software rasteriser.
    pub const LOW: Self = Self {
        msaa: false,
        shadow_size: 768,
        shadow_cascades: 2,
        lamp_shadows: 8,
        ambient_occlusion: false,
        bloom: false,
    };

    pub(crate) fn suited_to(gpu: &crate::gpu::Gpu) -> Self {
        if gpu.is_software() { Self::LOW } else { Self::HIGH }
    }

    /// The nearest quality that a device with this longest texture side can give.
    pub(crate) fn within(self, texture_limit: u32) -> Self {
        let shadow_cascades = self.shadow_cascades.clamp(1, crate::cascades::MAX_CASCADES as u32);
        let shadow_size = self.shadow_size.clamp(64, texture_limit / shadow_cascades);
        let rows = (texture_limit - shadow_size) / (shadow_size / LAMP_MAPS_ACROSS);
        let lamp_shadows = self.lamp_shadows.min(rows * shadow_cascades * LAMP_MAPS_ACROSS);
        Self { shadow_size, shadow_cascades, lamp_shadows, ..self }
    }

    pub(crate) fn samples(self) -> u32 {
        if self.msaa { 4 } else { 1 }
    }
}
