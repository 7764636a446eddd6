//! Fits the sun's shadow maps to the camera: small and sharp nearby, wide and coarse far off.
//!
//! Each map covers a sphere round one slice of the view and moves by whole texels, so that edges
//! stay still as the camera turns and walks (Valient, "Stable Rendering of Cascaded Shadow Maps").

use tickwind_math::{Mat4, Vec3, Vec4};
use tickwind_view::{Camera, Lens};

pub(crate) const MAX_CASCADES: usize = 4;

/// Each slice of a perspective view ends this many times as far away as the one before.
const SLICE_RATIO: f32 = 2.8;
/// Things this many shadow distances towards the sun still cast a shadow into view. With more, 16 bits
/// of depth would not part a small thing from the ground.
const CASTER_REACH: f32 = 6.0;
/// The outer part of a map fades into the next, so each is this much wider than its slice.
const OVERLAP: f32 = 1.05;
/// As in `shaders/light.wgsl` and `shaders/cull.wgsl`: the share of the way to a map's edge at which
/// it starts to fade into the next, and the texels within which a shadow is looked up.
const FADE_START: f32 = 0.85;
const FILTER_REACH: f32 = 4.0;

pub(crate) struct Cascade {
    /// From positions relative to the camera, with depth reversed.
    pub clip_from_world: Mat4,
    /// The side of one texel, in metres.
    pub texel: f32,
}

impl Cascade {
    /// The sides, facing inwards, of the column in which no shadow is read from the `next` map.
    pub fn core(&self, next: &Self) -> [Vec4; 4] {
        let [x, y] = [0, 1].map(|row| self.clip_from_world.row(row));
        let edge = Vec4::W * (FADE_START - FILTER_REACH * next.texel * x.truncate().length());
        [edge + x, edge - x, edge + y, edge - y]
    }
}

pub(crate) fn fit(
    camera: &Camera,
    aspect: f32,
    to_sun: Vec3,
    distance: f32,
    count: u32,
    texels: u32,
) -> Vec<Cascade> {
    let slice_end = |slices: u32| match camera.lens {
        _ if slices == 0 => 0.0,
        Lens::Perspective { .. } => distance / SLICE_RATIO.powi((count - slices) as i32),
        Lens::Orthographic { .. } => distance * slices as f32 / count as f32,
    };
    let sphere = |index| {
        let (depth, radius) = sphere_round(camera, aspect, slice_end(index), slice_end(index + 1));
        (camera.forward() * depth, radius * OVERLAP)
    };
    // Every map is as deep as all of them need, so only where a point lies across the sun's rays
    // decides which map it is read from.
    let heights = (0..count).map(sphere).map(|(centre, radius)| (centre.dot(to_sun), radius));
    let bottom = heights.clone().map(|(middle, radius)| middle - radius).fold(0.0, f32::min);
    let top = heights.map(|(middle, radius)| middle + radius).fold(0.0, f32::max)
        + CASTER_REACH * distance;
    let depth = to_sun.extend(-bottom) / (top - bottom);
    let cascade = |index| cover(camera, sphere(index), to_sun, depth, texels);
    (0..count).map(cascade).collect()
}

/// The depth of the centre, and the radius, of the least sphere round a slice of the view.
fn sphere_round(camera: &Camera, aspect: f32, near: f32, far: f32) -> (f32, f32) {
    let corner = |depth| camera.half_height_at(depth) * aspect.hypot(1.0);
    let reach_squared = |depth: f32| depth * depth + corner(depth) * corner(depth);
    let depth = ((reach_squared(far) - reach_squared(near)) / (2.0 * (far - near))).min(far);
    (depth, (far - depth).hypot(corner(far)))
}

fn cover(
    camera: &Camera,
    (centre, radius): (Vec3, f32),
    to_sun: Vec3,
    depth: Vec4,
    texels: u32,
) -> Cascade {
    let texel = 2.0 * radius / texels as f32;
    let (right, up) = to_sun.any_orthonormal_pair();
    let row = |axis: Vec3| {
        // Snapped in the world, in f64, and only then made relative to the camera.
        let eye = camera.pose.position.dot(axis.as_dvec3());
        let step = f64::from(texel);
        let snapped = ((eye + f64::from(centre.dot(axis))) / step).round() * step;
        axis.extend((eye - snapped) as f32) / radius
    };
    let clip_from_world = Mat4::from_cols(row(right), row(up), depth, Vec4::W).transpose();
    Cascade { clip_from_world, texel }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::{DVec3, dvec3, vec2, vec3};

    #[test]
    fn a_fixed_point_keeps_its_place_within_a_texel_as_the_camera_moves() {
        let point = dvec3(1e7, 0.3, -4.0);
        let within_texel = |eye: DVec3| {
            let camera = Camera::looking_at(point + eye, point);
            let cascade = &fit(&camera, 1.5, vec3(0.6, 0.8, 0.0), 90.0, 3, 1024)[0];
            (cascade.clip_from_world.transform_point3(-eye.as_vec3()).truncate() * 512.0).fract_gl()
        };
        let (before, after) =
            (within_texel(dvec3(1.0, 2.0, 3.0)), within_texel(DVec3::splat(-1.37)));
        assert!(before.distance(after) < 0.01, "{before} became {after}");
    }

    #[test]
    fn the_last_map_holds_the_far_corners_of_the_view() {
        let viewport = vec2(200.0, 100.0);
        for camera in [Camera::default(), Camera::default().orthographic(30.0)] {
            let cascade = fit(&camera, 2.0, vec3(0.0, 0.6, 0.8), 50.0, 3, 1024).pop().unwrap();
            for corner in [vec2(0.0, 0.0), vec2(200.0, 0.0), vec2(0.0, 100.0), viewport] {
                let (origin, ray) = camera.screen_to_ray(corner, viewport);
                let start = (origin - camera.pose.position).as_vec3();
                let far = start + ray * 50.0 / ray.dot(camera.forward());
                let clip = cascade.clip_from_world.transform_point3(far);
                assert!(clip.abs().max_element() < 1.0 && clip.z > 0.0, "{clip}");
            }
        }
    }
}
