//! Filling a closed surface with tetrahedra: those of a lattice that lie inside, with the outer corners drawn onto it.

use std::collections::{BTreeMap, BTreeSet};
use tickwind_math::portable::{atan2, cbrt, max};
use tickwind_math::{Pose, Vec3};
use tickwind_physics::{BodyDef, BodyKind, Shape, World};

/// The five of a cube, by its corners' numbers, whose bits are X, Y and Z. Every other cube is mirrored.
const FIVE: [[usize; 4]; 5] =
    [[0, 1, 2, 4], [3, 2, 1, 7], [5, 4, 7, 1], [6, 7, 4, 2], [1, 2, 4, 7]];
/// No corner is moved so far that a tetrahedron has less than this share of its volume.
const FLATTEST: f32 = 0.2;
/// The lattice is no longer than this many cells on a side.
const LONGEST: f32 = 64.0;

/// Six times the volume.
pub(super) fn volume([a, b, c, d]: [Vec3; 4]) -> f32 {
    (b - a).dot((c - a).cross(d - a))
}

/// The corners, the tetrahedra, and the side of a cell.
pub(super) type Filling = (Vec<Vec3>, Vec<[u32; 4]>, f32);

pub(super) fn fill(surface: &[[Vec3; 3]], cells: usize) -> Result<Filling, String> {
    let enclosed =
        surface.iter().map(|&[a, b, c]| volume([Vec3::ZERO, a, b, c])).sum::<f32>().abs() / 6.0;
    let (low, high) = surface
        .iter()
        .flatten()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let counts = ((high - low) / cbrt(enclosed / max(cells as f32, 1.0)))
        .round()
        .clamp(Vec3::ONE, Vec3::splat(LONGEST));
    let (cell, [nx, ny, nz]) = ((high - low) / counts, counts.to_array().map(|it| it as usize));
    let place = |at: [usize; 3]| low + cell * Vec3::from(at.map(|it| it as f32));
    let (mut numbers, mut corners, mut tetrahedra) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (x, y, z) in (0..nx)
        .flat_map(|x| (0..ny).flat_map(move |y| (0..nz).map(move |z| (x, y, z))))
        .filter(|_| enclosed > 0.0)
    {
        let mirror = (x + y + z) % 2;
        for five in FIVE {
            let mut lattice =
                five.map(|bits| [x + (bits & 1 ^ mirror), y + (bits >> 1 & 1), z + (bits >> 2)]);
            if volume(lattice.map(place)) < 0.0 {
                lattice.swap(0, 1);
            }
            if is_inside(surface, lattice.map(place).iter().sum::<Vec3>() / 4.0) {
                tetrahedra.push(lattice.map(|at| {
                    *numbers.entry(at).or_insert_with(|| {
                        corners.push(place(at));
                        corners.len() as u32 - 1
                    })
                }));
            }
        }
    }
    if tetrahedra.is_empty() {
        return Err("its shape encloses nothing; close it, or give it more cells".into());
    }
    fit(surface, &mut corners, &tetrahedra, cell.max_element())?;
    // Flat facets between points on a round surface lie inside it.
    let filled =
        tetrahedra.iter().map(|it| volume(it.map(|at| corners[at as usize]))).sum::<f32>() / 6.0;
    let (middle, scale) = (low.midpoint(high), cbrt(enclosed / filled).clamp(0.95, 1.05));
    corners.iter_mut().for_each(|it| *it = middle + (*it - middle) * scale);
    Ok((corners, tetrahedra, cell.max_element()))
}

/// By the winding number (Van Oosterom and Strackee's solid angle), which a small hole does not upset.
fn is_inside(surface: &[[Vec3; 3]], point: Vec3) -> bool {
    let half_angle = |corners: &[Vec3; 3]| {
        let [a, b, c] = corners.map(|it| it - point);
        let [la, lb, lc] = [a, b, c].map(Vec3::length);
        atan2(a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
    };
    surface.iter().map(half_angle).sum::<f32>().abs() > std::f32::consts::PI
}

fn fit(
    surface: &[[Vec3; 3]],
    corners: &mut [Vec3],
    tetrahedra: &[[u32; 4]],
    cell: f32,
) -> Result<(), String> {
    let (indices, mut world): (Vec<_>, _) = (
        (0..surface.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect(),
        World::default(),
    );
    let mesh = Shape::mesh(surface.as_flattened(), &indices).map_err(|cause| cause.to_string())?;
    world
        .add(BodyDef::new(BodyKind::Static, mesh).at(Pose::IDENTITY))
        .map_err(|cause| cause.to_string())?;
    let size = |corners: &[Vec3], it: &[u32; 4]| volume(it.map(|at| corners[at as usize]));
    let mut around = vec![Vec::new(); corners.len()];
    tetrahedra.iter().for_each(|it| {
        it.iter().for_each(|&at| around[at as usize].push((it, FLATTEST * size(corners, it))))
    });
    let outer: BTreeSet<u32> = boundary(tetrahedra).into_iter().flatten().collect();
    // In steps, so that neighbours make room for each other.
    for share in [0.3, 0.4, 0.5, 1.0, 0.5] {
        for at in outer.iter().map(|&it| it as usize) {
            let Some(hit) = world.closest_point(corners[at].as_dvec3(), 2.0 * cell).nearest()
            else {
                continue;
            };
            let before = corners[at];
            corners[at] = before.lerp(hit.point.as_vec3(), share);
            if around[at].iter().any(|&(it, least)| size(corners, it) < least) {
                corners[at] = before;
            }
        }
    }
    Ok(())
}

/// The faces that only one has.
pub(super) fn boundary(tetrahedra: &[[u32; 4]]) -> Vec<[u32; 3]> {
    let mut faces = BTreeMap::new();
    for face in
        tetrahedra.iter().flat_map(|&[a, b, c, d]| [[a, c, b], [a, b, d], [a, d, c], [b, c, d]])
    {
        let mut key = face;
        key.sort_unstable();
        if faces.remove(&key).is_none() {
            faces.insert(key, face);
        }
    }
    faces.into_values().collect()
}
