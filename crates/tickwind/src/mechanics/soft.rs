//! Drawing ropes, cloth and soft solids.

use super::{Particles, SoftBody, SoftMesh, SoftOutline, style_of};
use crate::{Frame, Look};
use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_math::portable::sin_cos;
use tickwind_math::{DVec3, Vec3};
use tickwind_sim::Remote;
use tickwind_view::Mesh;

/// How quickly the picture of one that is not predicted follows its outline, in 1/s.
const FOLLOWING: f32 = 20.0;
/// It is not made again for a move of less than this many metres.
const STILL: f64 = 1e-4;
const ROPE_SIDES: u32 = 6;

/// Where each one's particles were last drawn, and its mesh about the first of them.
#[derive(Default)]
struct Shown(BTreeMap<Entity, (Vec<DVec3>, Arc<Mesh>)>);

pub(super) fn show(frame: &mut Frame<'_>) {
    let (world, mut before) = (frame.world(), std::mem::take(frame.state::<Shown>()));
    for (entity, soft, look) in world.query::<(Entity, &SoftBody, &Look)>().iter() {
        // Its sensor would be drawn otherwise.
        frame.hide(entity);
        let old = before.0.remove(&entity);
        let points = points_of(frame, entity, old.as_ref().map_or(&[], |it| &it.0));
        let Some((points, form)) = points
            .zip(SoftMesh::of(world, entity))
            .filter(|(it, form)| it.len() == form.rest.len())
        else {
            continue;
        };
        let is_still = |old: &[DVec3]| {
            old.len() == points.len()
                && old.iter().zip(&points).all(|(a, b)| a.distance(*b) < STILL)
        };
        let (points, mesh) = old.filter(|it| is_still(&it.0)).unwrap_or_else(|| {
            let local = points.iter().map(|it| (it - points[0]).as_vec3()).collect();
            (
                points,
                if form.triangles.is_empty() {
                    tube(local, soft.thickness)
                } else {
                    skin(local, &form)
                }
                .into(),
            )
        });
        frame.prop(&mesh, points[0].into(), style_of(look));
        frame.state::<Shown>().0.insert(entity, (points, mesh));
    }
}

fn points_of(frame: &Frame<'_>, entity: Entity, old: &[DVec3]) -> Option<Vec<DVec3>> {
    if let Some(particles) = frame.get::<Particles>(entity).filter(|_| !frame.has::<Remote>(entity))
    {
        let back = (1.0 - frame.alpha()) * frame.world().dt();
        let places = particles.positions.iter().zip(&particles.velocities);
        return Some(
            places.map(|(at, speed)| particles.origin + (at - speed * back).as_dvec3()).collect(),
        );
    }
    let share = f64::from((FOLLOWING * frame.seconds()).min(1.0));
    let follow = |(at, to): (usize, DVec3)| old.get(at).map_or(to, |from| from.lerp(to, share));
    Some(frame.get::<SoftOutline>(entity)?.points().enumerate().map(follow).collect())
}

/// Shaded smooth. A cloth has both its sides.
fn skin(positions: Vec<Vec3>, form: &SoftMesh) -> Mesh {
    let (mut normals, count) = (vec![Vec3::ZERO; positions.len()], positions.len() as u32);
    for corners in &form.triangles {
        let [a, b, c] = corners.map(|at| positions[at as usize]);
        corners.iter().for_each(|&at| normals[at as usize] += (b - a).cross(c - a));
    }
    normals.iter_mut().for_each(|it| *it = it.normalize_or(Vec3::Y));
    let mut mesh =
        Mesh { positions, normals, triangles: form.triangles.clone(), ..Mesh::default() };
    if form.tetrahedra.is_empty() {
        mesh.positions.extend_from_within(..);
        (0..count as usize).for_each(|at| mesh.normals.push(-mesh.normals[at]));
        mesh.triangles
            .extend(form.triangles.iter().map(|&[a, b, c]| [a + count, c + count, b + count]));
    }
    mesh
}

fn tube(spine: Vec<Vec3>, radius: f32) -> Mesh {
    let (mut mesh, mut across) = (Mesh::default(), Vec3::Z);
    for (at, &point) in spine.iter().enumerate() {
        let along = (spine[(at + 1).min(spine.len() - 1)] - spine[at.saturating_sub(1)])
            .normalize_or(Vec3::X);
        across = across.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        let ring = mesh.positions.len() as u32;
        for side in 0..ROPE_SIDES {
            let (sin, cos) = sin_cos(TAU * side as f32 / ROPE_SIDES as f32);
            let normal = across * cos + along.cross(across) * sin;
            mesh.positions.push(point + normal * radius);
            mesh.normals.push(normal);
            if at > 0 {
                let [a, b] = [ring + side, ring + (side + 1) % ROPE_SIDES];
                mesh.triangles
                    .extend([[a - ROPE_SIDES, b - ROPE_SIDES, b], [a - ROPE_SIDES, b, a]]);
            }
        }
    }
    mesh
}
