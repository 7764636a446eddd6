//! The shadow maps of spot and point lights, which lie in rows below the sun's.

use crate::Quality;
use crate::clusters::Lamp;
use tickwind_math::{Mat4, Vec3, Vec4};

/// As many lamps' maps lie side by side as this, under each of the sun's.
pub(crate) const LAMP_MAPS_ACROSS: u32 = 4;
/// A cone that is wider than this many radians from its axis has six maps, as a point light does.
const WIDEST_CONE: f32 = 1.1;
/// Each map sees this much further out than it has to, for the filter's sake.
const MARGIN: f32 = 1.04;

/// One map to draw.
pub(crate) struct LampMap {
    /// From positions relative to the camera, with depth reversed.
    pub clip_from_world: Mat4,
    pub lamp: Vec3,
    pub range: f32,
    /// Its corner in the texture, and its side, in texels.
    pub corner: [u32; 2],
    pub side: u32,
}

/// The size of the texture that holds the sun's maps and, if `for_lamps`, theirs.
pub(crate) fn atlas_size(quality: Quality, for_lamps: bool) -> [u32; 2] {
    let Quality { shadow_size, shadow_cascades, lamp_shadows, .. } = quality;
    let rows =
        if for_lamps { lamp_shadows.div_ceil(shadow_cascades * LAMP_MAPS_ACROSS) } else { 0 };
    [shadow_size * shadow_cascades, shadow_size + rows * (shadow_size / LAMP_MAPS_ACROSS)]
}

/// Gives maps to the lamps that ask, in order, while there are any.
pub(crate) fn assign(lamps: &mut [Lamp], quality: Quality) -> Vec<LampMap> {
    let (side, across) =
        (quality.shadow_size / LAMP_MAPS_ACROSS, quality.shadow_cascades * LAMP_MAPS_ACROSS);
    let mut maps = Vec::new();
    for lamp in lamps.iter_mut().filter(|lamp| lamp.wants_shadows) {
        let (axes, spread) = match lamp.outer_angle <= WIDEST_CONE {
            true => (vec![lamp.axis], lamp.outer_angle.tan() * MARGIN),
            false => (Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect(), MARGIN),
        };
        if maps.len() + axes.len() > quality.lamp_shadows as usize {
            continue;
        }
        // With 16 bits of depth, the steps at its range stay about as small as its texels.
        let near = (lamp.range / 150.0).clamp(0.05, 0.3);
        lamp.shadow = [maps.len() as f32, axes.len() as f32, spread, near];
        for ahead in axes {
            let number = maps.len() as u32;
            let corner = [number % across * side, quality.shadow_size + number / across * side];
            let clip_from_world = projection(lamp.position, ahead, spread, near);
            maps.push(LampMap {
                clip_from_world,
                lamp: lamp.position,
                range: lamp.range,
                corner,
                side,
            });
        }
    }
    maps
}

/// `lamp_shadow` in `shaders/shadows.wgsl` has the same axes.
fn projection(lamp: Vec3, ahead: Vec3, spread: f32, near: f32) -> Mat4 {
    let right = ahead.cross(if ahead.y.abs() > 0.9 { Vec3::X } else { Vec3::Y }).normalize();
    let row = |axis: Vec3| axis.extend(-axis.dot(lamp));
    Mat4::from_cols(
        row(right) / spread,
        row(right.cross(ahead)) / spread,
        Vec4::W * near,
        row(ahead),
    )
    .transpose()
}
