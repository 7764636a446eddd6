//! Benchmarks that are like games: joints with limits, vehicles, odd shapes on fine ground, and crowds.

use super::benchmarks::{Lcg, hills_mesh};
use super::{add_bin, add_ground, cube};
use crate::{Axis, BodyDef, BodyId, BodyKind, Character, JointDef, Result, Shape, World};
use std::f32::consts::{FRAC_PI_2, TAU};
use tickwind_math::portable::{cos, sin, sin_cos};
use tickwind_math::{Pose, Quat, Vec2, Vec3, vec2, vec3};

/// The crowd stands on a grid of this many to a side, of which every third is a character.
const CROWD_SIDE: u64 = 30;

fn hills(x: f32, z: f32) -> f32 {
    0.8 * sin(x / 5.0) * cos(z / 3.0)
}

impl Lcg {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    fn direction(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0))).normalize_or(Vec3::Y)
    }

    fn yaw(&mut self) -> Quat {
        Quat::from_rotation_y(self.between(0.0, TAU))
    }
}

/// The middle of cell `index` in a grid about the origin.
fn grid(index: u64, [columns, rows]: [u64; 2], spacing: f32) -> (f32, f32) {
    let along = |at: u64, count: u64| (at as f32 - (count - 1) as f32 / 2.0) * spacing;
    (along(index % columns, columns), along(index / columns % rows, rows))
}

fn slab(half: [f32; 3], centre: [f32; 3]) -> Result<(Shape, Pose)> {
    Ok((Shape::cuboid(half.into())?, Pose::from(Vec3::from(centre).as_dvec3())))
}

pub(super) fn ragdolls(world: &mut World) -> Result {
    add_ground(world)?;
    add_bin(world, 4.0, 30.0)?;
    let mut random = Lcg(1);
    (0..150).try_for_each(|index| {
        let ((x, z), y) = (grid(index, [5, 5], 1.5), 0.3 + 2.0 * (index / 25) as f32);
        let turn = random.yaw() * Quat::from_rotation_x(random.between(-0.25, 0.25));
        add_capsule_figure(world, Pose::new(vec3(x, y, z).as_dvec3(), turn))
    })
}

/// Twelve upright capsules, each hung from an earlier one by its nearer end.
fn add_capsule_figure(world: &mut World, feet: Pose) -> Result {
    let bone = |world: &mut World, x: f32, [from, to]: [f32; 2], radius: f32| {
        let shape = Shape::capsule(radius, ((to - from).abs() / 2.0 - radius).abs())?;
        let centre = feet.to_world(vec3(x, (from + to) / 2.0, 0.0));
        world.add(BodyDef::new(BodyKind::Dynamic, shape).at(Pose::new(centre, feet.rotation)))
    };
    let (up, right) = (feet.rotation * Vec3::Y, feet.rotation * Vec3::X);
    let at = |x: f32, y: f32| feet.to_world(vec3(x, y, 0.0));
    let mut spine = vec![bone(world, 0.0, [0.86, 1.1], 0.11)?];
    for (span, radius) in [([1.1, 1.32], 0.1), ([1.32, 1.58], 0.12), ([1.58, 1.8], 0.09)] {
        let (below, next) = (spine[spine.len() - 1], bone(world, 0.0, span, radius)?);
        world.add_joint(JointDef::socket(below, next, at(0.0, span[0]), up, 0.4, [-0.3, 0.3]))?;
        spine.push(next);
    }
    for side in [-1.0, 1.0] {
        let leg = (spine[0], 0.1 * side, 0.86, 0.43, 0.07, 1.0, [0.0, 2.4]);
        let arm = (spine[2], 0.21 * side, 1.52, 0.3, 0.05, 1.5, [-2.4, 0.0]);
        for (root, x, y, length, radius, cone, [low, high]) in [leg, arm] {
            let upper = bone(world, x, [y, y - length], radius)?;
            let lower = bone(world, x, [y - length, y - 2.0 * length], radius)?;
            world.add_joint(JointDef::socket(root, upper, at(x, y), -up, cone, [-0.5, 0.5]))?;
            let bend = Axis::limited(low, high);
            world.add_joint(JointDef::hinge(upper, lower, at(x, y - length), right, bend))?;
        }
    }
    Ok(())
}

pub(super) fn cars(world: &mut World) -> Result {
    let heights: Vec<f32> =
        (0..192 * 192).map(|at| grid(at, [192; 2], 1.0)).map(|(x, z)| hills(x, z)).collect();
    world.add(BodyDef::new(BodyKind::Static, Shape::heightfield(&heights, 192, 1.0)?))?;
    let walls = [-1.0, 1.0].map(|side| {
        [
            slab([0.05, 0.25, 1.6], [0.75 * side, 0.37, 0.0]),
            slab([0.7, 0.25, 0.05], [0.0, 0.37, 1.55 * side]),
        ]
    });
    let parts = walls.into_iter().flatten().chain([slab([0.8, 0.12, 1.6], [0.0; 3])]);
    let chassis = Shape::compound(parts.collect::<Result<Vec<_>>>()?)?;
    let (tyre, parcel, mut random) = (Shape::cylinder(0.45, 0.12)?, cube(0.2)?, Lcg(1));
    for index in 0..200 {
        let (x, z) = grid(index, [20, 10], 7.5);
        let car = Pose::new(vec3(x, hills(x, z) + 1.2, z).as_dvec3(), random.yaw());
        let part = |shape: &Shape, density: f32, place: Pose| BodyDef {
            density,
            ..BodyDef::new(BodyKind::Dynamic, shape.clone()).at(car * place)
        };
        let body =
            world.add(part(&chassis, 800.0 / chassis.mass_properties(1.0).mass, Pose::IDENTITY))?;
        for (x, z) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
            let hub = Pose::at(0.97 * x, -0.15, 1.15 * z).turned(Quat::from_rotation_z(FRAC_PI_2));
            let (wheel, axle) = (world.add(part(&tyre, 200.0, hub))?, car.rotation * Vec3::X);
            let drive = Axis::FREE.driven(10.0, 500.0);
            world.add_joint(JointDef::hinge(body, wheel, (car * hub).position, axle, drive))?;
            world.add(part(&parcel, 300.0, Pose::at(0.35 * x, 0.33, 0.7 * z)))?;
        }
    }
    Ok(())
}

fn add_fine_hills(world: &mut World) -> Result {
    world.add(BodyDef::new(BodyKind::Static, hills_mesh(225, 0.25, hills)?)).map(drop)
}

pub(super) fn debris(world: &mut World) -> Result {
    add_fine_hills(world)?;
    let mut random = Lcg(1);
    for index in 0..1500 {
        let size = random.between(0.7, 1.1);
        let shape = match index % 3 {
            0 => {
                let radii = vec3(0.5, random.between(0.3, 0.5), random.between(0.3, 0.5)) * size;
                let count = random.between(16.0, 49.0) as usize;
                Shape::hull(&Vec::from_iter((0..count).map(|_| random.direction() * radii)))?
            }
            1 => Shape::cylinder(0.3 * size, random.between(0.2, 0.45))?,
            _ => {
                let legs = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                    .map(|(x, z)| slab([0.05, 0.22, 0.05], [0.4 * x, -0.07, 0.25 * z]));
                let parts = legs.into_iter().chain([slab([0.5, 0.05, 0.35], [0.0, 0.2, 0.0])]);
                Shape::compound(parts.collect::<Result<Vec<_>>>()?)?.scaled(Vec3::splat(size))?
            }
        };
        let (x, z) = grid(index, [20, 15], 1.6);
        let centre = vec3(x, hills(x, z) + 1.0 + 1.6 * (index / 300) as f32, z);
        let turn = Quat::from_axis_angle(random.direction(), random.between(0.0, TAU));
        let body = BodyDef::new(BodyKind::Dynamic, shape).at(Pose::new(centre.as_dvec3(), turn));
        world.add(BodyDef { density: random.between(100.0, 5000.0), ..body })?;
    }
    Ok(())
}

pub(super) fn crowd(world: &mut World) -> Result {
    add_fine_hills(world)?;
    let (crate_, mut random) = (cube(0.3)?, Lcg(1));
    (0..CROWD_SIDE * CROWD_SIDE).try_for_each(|index| {
        let (x, z) = grid(index, [CROWD_SIDE; 2], 1.5);
        let ground = vec3(x, hills(x, z), z);
        let body = if is_walker(index) {
            Character::default().body((ground + Vec3::Y * 0.05).as_dvec3())?
        } else {
            let pose = Pose::new((ground + Vec3::Y * 0.45).as_dvec3(), random.yaw());
            BodyDef { density: 100.0, ..BodyDef::new(BodyKind::Dynamic, crate_.clone()).at(pose) }
        };
        world.add(body).map(drop)
    })
}

fn is_walker(index: u64) -> bool {
    (index + index / CROWD_SIDE).is_multiple_of(3)
}

/// Each goes round a circle 4 m across at 3 m/s, and sets off its own way.
pub(super) fn crowd_walks(tick: u32) -> Vec<(BodyId, Vec2)> {
    let walkers = (0..CROWD_SIDE * CROWD_SIDE).filter(|&index| is_walker(index));
    let walks = walkers.map(|index| {
        let (sin, cos) = sin_cos(index as f32 * 2.4 + tick as f32 * 1.5 * super::DT);
        (BodyId(index + 1), vec2(cos, sin) * 3.0)
    });
    walks.collect()
}
