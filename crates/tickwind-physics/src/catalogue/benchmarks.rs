//! The scenes that are timed beside other engines.

use super::{add_bin, add_ground, cube, dynamic};
use crate::{BodyDef, BodyId, BodyKind, JointDef, Result, Shape, World};
use tickwind_math::portable::{cos, sin};
use tickwind_math::{Vec3, dvec3, vec3};

/// The benchmarks' random numbers, from a generator that is easy to repeat in any language.
#[derive(Clone, Debug)]
pub struct Lcg(pub u32);

impl Lcg {
    /// The next number, in `0.0..1.0`.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }
}

pub(super) fn pyramid(world: &mut World) -> Result {
    add_ground(world)?;
    add_pyramid(world, 100, 0.0, 0.0)
}

pub(super) fn pyramids(world: &mut World) -> Result {
    add_ground(world)?;
    (0..100).try_for_each(|k| {
        add_pyramid(world, 10, f64::from(12 * (k / 10) - 54), f64::from(4 * (k % 10) - 18))
    })
}

pub(super) fn pile(world: &mut World) -> Result {
    add_ground(world)?;
    add_bin(world, 13.0, 30.0)?;
    add_all(world, mixed_block([20, 13, 20], 1.25, 1.0)?)
}

pub(super) fn joints(world: &mut World) -> Result {
    let ball = Shape::sphere(0.25)?;
    let id = |row: u32, column: u32| BodyId(u64::from(row * 64 + column));
    for (row, column) in (0..64 * 64).map(|k| (k / 64, k % 64)) {
        let (x, z) = (f64::from(column) - 31.5, f64::from(row));
        let kind = if row == 0 { BodyKind::Static } else { BodyKind::Dynamic };
        world.insert(id(row, column), BodyDef { kind, ..dynamic(&ball, x, 0.0, z) })?;
    }
    for (row, column) in (64..64 * 64).map(|k| (k / 64, k % 64)) {
        let (x, z, this) = (f64::from(column) - 31.5, f64::from(row), id(row, column));
        world.add_joint(JointDef::ball(id(row - 1, column), this, dvec3(x, 0.0, z - 0.5)))?;
        if column > 0 {
            world.add_joint(JointDef::ball(id(row, column - 1), this, dvec3(x - 0.5, 0.0, z)))?;
        }
    }
    Ok(())
}

pub(super) fn terrain(world: &mut World) -> Result {
    let ground = hills_mesh(129, 1.0, |x, z| 1.5 * sin(x / 4.0) * cos(z / 4.0))?;
    world.add(BodyDef::new(BodyKind::Static, ground))?;
    add_all(world, mixed_block([32, 2, 32], 2.5, 3.0)?)
}

/// A square mesh about the origin, with `side` vertices each way that are `cell` metres apart.
pub(super) fn hills_mesh(side: u32, cell: f32, height: fn(f32, f32) -> f32) -> Result<Shape> {
    let along = |at: u32| (at as f32 - (side - 1) as f32 / 2.0) * cell;
    let places = (0..side * side).map(|at| (along(at % side), along(at / side)));
    let vertices: Vec<Vec3> = places.map(|(x, z)| vec3(x, height(x, z), z)).collect();
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let triangles =
        cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]);
    Shape::mesh(&vertices, &triangles.collect::<Vec<_>>())
}

pub(super) fn rays(world: &mut World) -> Result {
    add_ground(world)?;
    add_all(world, mixed_block([100, 1, 100], 2.0, 0.6)?)
}

/// The restless bodies' ids are spread evenly among the sleepers'.
pub(super) fn sleepy(world: &mut World) -> Result {
    add_ground(world)?;
    add_bin(world, 3.5, 30.0)?;
    let (cube, mut restless) = (cube(0.5)?, restless_block()?.into_iter());
    for stack in 0..25_000 {
        let (x, z) = (f64::from(2 * (stack / 125) - 199), f64::from(2 * (stack % 125) + 20));
        add_all(world, [0.5, 1.5].map(|y| dynamic(&cube, x, y, z)))?;
        if stack % 125 == 0 {
            add_all(world, restless.next())?;
        }
    }
    Ok(())
}

pub(super) fn small(world: &mut World) -> Result {
    add_ground(world)?;
    add_bin(world, 3.5, 30.0)?;
    add_all(world, restless_block()?)
}

pub(super) fn busy(world: &mut World) -> Result {
    add_ground(world)?;
    add_bin(world, 6.75, 30.0)?;
    add_all(world, mixed_block([10, 10, 10], 1.25, 1.0)?)
}

fn restless_block() -> Result<Vec<BodyDef>> {
    let block = mixed_block([5, 8, 5], 1.25, 1.0)?;
    Ok(block.into_iter().map(|def| BodyDef { can_sleep: false, ..def }).collect())
}

fn add_all(world: &mut World, defs: impl IntoIterator<Item = BodyDef>) -> Result {
    defs.into_iter().try_for_each(|def| world.add(def).map(drop))
}

fn add_pyramid(world: &mut World, base: u32, x: f64, z: f64) -> Result {
    let cube = cube(0.5)?;
    for row in 0..base {
        let (first, y) =
            (x + f64::from(row) / 2.0 - f64::from(base - 1) / 2.0, f64::from(row) + 0.5);
        add_all(world, (0..base - row).map(|i| dynamic(&cube, first + f64::from(i), y, z)))?;
    }
    Ok(())
}

/// A jittered grid of boxes, spheres, capsules and icosahedra.
fn mixed_block([nx, ny, nz]: [u32; 3], spacing: f64, bottom: f64) -> Result<Vec<BodyDef>> {
    let shapes = [cube(0.4)?, Shape::sphere(0.5)?, Shape::capsule(0.25, 0.3)?, icosahedron(0.5)?];
    let mut random = Lcg(1);
    let mut along = |i: u32, count: u32| {
        (f64::from(i) - f64::from(count - 1) / 2.0) * spacing + 0.2 * f64::from(random.unit()) - 0.1
    };
    let cells = (0..nx * ny * nz).map(|k| (k / nz % nx, k / (nx * nz), k % nz));
    let defs = cells.map(|(x, y, z)| {
        dynamic(
            &shapes[(x + y + z) as usize % 4],
            along(x, nx),
            bottom + 1.25 * f64::from(y),
            along(z, nz),
        )
    });
    Ok(defs.collect())
}

pub(super) fn icosahedron(radius: f32) -> Result<Shape> {
    let golden = (1.0 + 5.0_f32.sqrt()) / 2.0;
    let rectangle = [(1.0, golden), (-1.0, golden), (1.0, -golden), (-1.0, -golden)];
    let corners = rectangle
        .into_iter()
        .flat_map(|(a, b)| [vec3(0.0, a, b), vec3(a, b, 0.0), vec3(b, 0.0, a)]);
    Shape::hull(&corners.map(|corner| corner.normalize() * radius).collect::<Vec<Vec3>>())
}
