//! Finds what a ray meets, on the CPU, as the scene is drawn at one moment.

use super::{Bounds, Drawable, Instance, Scene};
use tickwind_math::{DVec3, Vec3};
use tickwind_view::{CLOCKS, Facing, InstanceId, Pick};

impl Scene {
    pub(super) fn nearest_along(
        &self,
        origin: DVec3,
        direction: Vec3,
        clocks: &[f64; CLOCKS],
    ) -> Option<Pick> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite())?;
        let in_line = |bounds: &Bounds| meets_box(origin, direction.as_dvec3(), bounds);
        let mut hits: Vec<(InstanceId, f32)> = Vec::new();
        let mut sprites = Vec::new();
        for (drawable, batch) in self.batches() {
            for (id, motion) in batch.owners_within(in_line) {
                let instance = self.instances.get(id.0)?;
                let mut pose = motion.pose_at(clocks);
                if instance.sprite.is_some_and(|sprite| sprite.facing == Facing::Camera) {
                    pose.rotation = self.camera;
                }
                let ray = (pose.to_local(origin), pose.rotation.conjugate() * direction);
                if let (Some(atlas), Some(sprite)) = (&drawable.atlas, &instance.sprite) {
                    let found = atlas.distance_to(sprite, ray);
                    sprites.extend(found.map(|metres| (sprite.layer, (id, metres))));
                }
                let progress = motion.progress(clocks) as f32;
                hits.extend(
                    distance_to(drawable, instance, progress, ray).map(|metres| (id, metres)),
                );
            }
        }
        let solid = hits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
        sprites.retain(|(_, (_, metres))| solid.is_none_or(|solid| *metres <= solid.1));
        // They were found in the order in which they are drawn, and the last of equals wins.
        let top = sprites.into_iter().max_by_key(|sprite| sprite.0).map(|sprite| sprite.1);
        let (instance, distance) = top.or(solid)?;
        Some(Pick { instance, distance, point: origin + (direction * distance).as_dvec3() })
    }
}

/// `ray` is in the instance's own frame.
fn distance_to(
    drawable: &Drawable,
    instance: &Instance,
    progress: f32,
    ray: (Vec3, Vec3),
) -> Option<f32> {
    let (geometry, scale) = (&drawable.geometry, instance.style.scale);
    let place = |vertex| match &drawable.poses {
        Some(poses) => poses.bend(geometry, vertex, instance.poses.unwrap_or(0), progress) * scale,
        None => geometry.position(vertex) * scale,
    };
    let points: Vec<_> = (0..geometry.vertices.len()).map(place).collect();
    let mirrored = instance.place.is_some_and(|(look, _)| look.mirrored);
    let hits = geometry.parts.iter().flat_map(|part| {
        let [start, end] = [part.indices.start, part.indices.end].map(|index| index as usize / 3);
        geometry.triangles[start..end].iter().filter_map(|triangle| {
            let (distance, from_front) =
                meets_triangle(ray, triangle.map(|at| points[at as usize]))?;
            (part.material.double_sided || from_front != mirrored).then_some(distance)
        })
    });
    hits.min_by(f32::total_cmp)
}

/// How far along the ray, and whether on the front (Möller and Trumbore).
fn meets_triangle((origin, direction): (Vec3, Vec3), [a, b, c]: [Vec3; 3]) -> Option<(f32, bool)> {
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), from_a.cross(ab));
    let determinant = ab.dot(p);
    let [u, v, distance] = [from_a.dot(p), direction.dot(q), ac.dot(q)].map(|it| it / determinant);
    let inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
    (inside && distance >= 0.0).then_some((distance, determinant > 0.0))
}

fn meets_box(origin: DVec3, direction: DVec3, bounds: &Bounds) -> bool {
    let [a, b] = [bounds.min, bounds.max].map(|corner| (corner - origin) / direction);
    a.min(b).max_element().max(0.0) <= a.max(b).min_element()
}
