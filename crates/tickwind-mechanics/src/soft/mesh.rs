//! The particles and constraints that a soft form is made of.

use super::fours::{Four, in_fours};
use super::{SoftForm, tetrahedra};
use std::collections::BTreeSet;
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_math::portable::max;
use tickwind_math::{Vec2, Vec3, vec3};
use tickwind_sim::{Geometry, Observer};
use tickwind_wire::digest;

const MAX_PARTICLES: usize = 4096;

/// What a [`SoftBody`](super::SoftBody) is made of.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SoftMesh {
    /// Each particle's place when nothing is strained.
    pub rest: Vec<Vec3>,
    /// Its surface, counter-clockwise from outside. A rope has none, and its particles are in order along it.
    pub triangles: Vec<[u32; 3]>,
    /// Of a solid.
    pub tetrahedra: Vec<[u32; 4]>,
    /// Where each starts, which for a slack rope is not at rest.
    pub(super) start: Vec<Vec3>,
    /// The links that never stretch, and those that give by the body's stiffness.
    pub(super) firm: Vec<Four<2>>,
    pub(super) springy: Vec<Four<2>>,
    pub(super) volumes: Vec<Four<4>>,
    /// The usual distance between neighbours, and the furthest that any can be from the middle.
    pub(super) spacing: f32,
    pub(super) radius: f32,
}

/// `None` while a client waits for the prefab that it is made from.
pub(super) fn cached(
    world: &Observer,
    form: SoftForm,
    entity: Entity,
) -> Option<Result<Arc<SoftMesh>, String>> {
    let geometry = world.get::<Geometry>(entity);
    if matches!(form, SoftForm::Solid { shape, .. } if !world.has_shape(shape, geometry.as_deref()))
    {
        return None;
    }
    let make = || {
        let mut mesh = match form {
            SoftForm::Rope { end, length, segments } => rope(end, length, segments.into())?,
            SoftForm::Cloth { size, particles } => cloth(size, particles.map(usize::from))?,
            SoftForm::Solid { shape, cells } => {
                solid(&world.shape_of(shape, geometry.as_deref())?.triangles(), cells.into())?
            }
        };
        let middle = mesh.rest.iter().sum::<Vec3>() / mesh.rest.len() as f32;
        mesh.radius = mesh.rest.iter().map(|it| it.distance(middle)).fold(0.0, max);
        Ok(Arc::new(mesh))
    };
    Some(crate::memo::memo(world, digest(&(form, geometry.as_deref().map(Geometry::digest))), make))
}

impl SoftMesh {
    /// The volume that its tetrahedra have at these positions, in m³.
    pub fn volume(&self, positions: &[Vec3]) -> f32 {
        self.tetrahedra
            .iter()
            .map(|it| tetrahedra::volume(it.map(|at| positions[at as usize])))
            .sum::<f32>()
            / 6.0
    }

    fn links(&self, pairs: impl IntoIterator<Item = [usize; 2]>) -> Vec<Four<2>> {
        let measured =
            pairs.into_iter().map(|[a, b]| ([a, b], self.rest[a].distance(self.rest[b])));
        in_fours(measured, self.rest.len())
    }
}

fn check(particles: usize, size: f32) -> Result<(), String> {
    match particles {
        _ if !(size > 1e-3 && size < 200.0) => {
            Err(format!("it must be from 1 mm to 200 m across, and not {size} m"))
        }
        2..=MAX_PARTICLES => Ok(()),
        _ => Err(format!("it must have from 2 to {MAX_PARTICLES} particles, and not {particles}")),
    }
}

fn rope(end: Vec3, length: f32, segments: usize) -> Result<SoftMesh, String> {
    check(segments + 1, length)?;
    let shares = || (0..=segments).map(|at| at as f32 / segments as f32);
    // The slack hangs down from the start, as a parabola of about the right length.
    let sag =
        (3.0 / 8.0 * max(end.length(), length / 2.0) * max(length - end.length(), 0.0)).sqrt();
    let start = shares().map(|it| end * it - Vec3::Y * (4.0 * sag * it * (1.0 - it))).collect();
    let rest = shares().map(|it| Vec3::X * length * it).collect();
    let mut mesh =
        SoftMesh { rest, start, spacing: length / segments as f32, ..SoftMesh::default() };
    mesh.firm = mesh.links((0..segments).map(|at| [at, at + 1]));
    mesh.springy = mesh.links((1..segments).map(|at| [at - 1, at + 1]));
    Ok(mesh)
}

fn cloth(size: Vec2, [columns, rows]: [usize; 2]) -> Result<SoftMesh, String> {
    check(if columns.min(rows) < 2 { 0 } else { columns * rows }, size.min_element())?;
    let places = || (0..rows).flat_map(move |z| (0..columns).map(move |x| (x, z)));
    let share = |at: usize, count: usize| at as f32 / (count - 1) as f32 - 0.5;
    let rest: Vec<_> = places()
        .map(|(x, z)| vec3(size.x * share(x, columns), 0.0, size.y * share(z, rows)))
        .collect();
    let spacing = max(size.x / (columns - 1) as f32, size.y / (rows - 1) as f32);
    let mut mesh = SoftMesh { start: rest.clone(), rest, spacing, ..SoftMesh::default() };
    let pairs = |dx: usize, dz: usize| {
        places()
            .filter(move |(x, z)| x + dx < columns && z + dz < rows)
            .map(move |(x, z)| [z * columns + x, (z + dz) * columns + x + dx])
    };
    mesh.firm = mesh.links(pairs(1, 0).chain(pairs(0, 1)));
    mesh.springy = mesh.links(
        pairs(1, 1)
            .flat_map(|[a, d]| [[a, d], [a + 1, d - 1]])
            .chain(pairs(2, 0))
            .chain(pairs(0, 2)),
    );
    mesh.triangles = pairs(1, 1)
        .flat_map(|[a, d]| [[a, d - 1, d], [a, d, a + 1]])
        .map(|it| it.map(|at| at as u32))
        .collect();
    Ok(mesh)
}

fn solid(surface: &[[Vec3; 3]], cells: usize) -> Result<SoftMesh, String> {
    let (rest, tetrahedra, spacing) = tetrahedra::fill(surface, cells.min(MAX_PARTICLES))?;
    check(rest.len(), spacing)?;
    let corners = tetrahedra.iter().map(|it| it.map(|at| at as usize));
    let volumes =
        in_fours(corners.map(|it| (it, tetrahedra::volume(it.map(|at| rest[at])))), rest.len());
    let triangles = tetrahedra::boundary(&tetrahedra);
    let mut mesh = SoftMesh {
        start: rest.clone(),
        rest,
        triangles,
        tetrahedra,
        volumes,
        spacing,
        ..SoftMesh::default()
    };
    let edges = mesh
        .tetrahedra
        .iter()
        .flat_map(|&[a, b, c, d]| [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]]);
    let edges: BTreeSet<_> = edges.map(|[a, b]| [a.min(b) as usize, a.max(b) as usize]).collect();
    mesh.springy = mesh.links(edges);
    Ok(mesh)
}
