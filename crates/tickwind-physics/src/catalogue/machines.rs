//! Things made of joints. They use only the public API, and are meant to be read and copied.

use super::{add_ground, block, cube, dynamic};
use crate::{Axis, BodyDef, BodyId, JointDef, JointId, Result, Shape, World};
use std::f32::consts::FRAC_PI_2;
use tickwind_math::{DVec3, Pose, Quat, Vec3, dvec3, vec3};

/// Adds a figure of about 70 kg that stands at `feet` and faces +Z. Returns its eleven bodies, the
/// pelvis first.
pub fn add_ragdoll(world: &mut World, feet: DVec3) -> Result<Vec<BodyId>> {
    let mut bodies = Vec::new();
    let at = |x: f64, y: f64| feet + dvec3(x, y, 0.0);
    let mut add = |world: &mut World, shape: Shape, centre: DVec3| {
        let def = dynamic(&shape, centre.x, centre.y, centre.z);
        world.add(BodyDef { angular_damping: 0.5, ..def }).inspect(|&id| bodies.push(id))
    };
    let pelvis = add(world, Shape::cuboid(vec3(0.16, 0.1, 0.1))?, at(0.0, 1.0))?;
    let chest = add(world, Shape::cuboid(vec3(0.17, 0.17, 0.1))?, at(0.0, 1.31))?;
    let head = add(world, Shape::sphere(0.11)?, at(0.0, 1.63))?;
    let mut joints = vec![
        JointDef::socket(pelvis, chest, at(0.0, 1.12), Vec3::Y, 0.5, [-0.4, 0.4]),
        JointDef::socket(chest, head, at(0.0, 1.5), Vec3::Y, 0.6, [-1.0, 1.0]),
    ];
    for side in [-1.0, 1.0] {
        // Where a limb hangs from, its thickness and length, its swing, and how its middle bends.
        let leg = (pelvis, 0.09 * side, 0.9, 0.07, 0.45, 1.0, [0.0, 2.4]);
        let arm = (chest, 0.24 * side, 1.45, 0.045, 0.3, 2.0, [-2.4, 0.0]);
        for (root, x, y, radius, length, cone, [low, high]) in [leg, arm] {
            let bone = Shape::capsule(radius, length as f32 / 2.0 - radius)?;
            let upper = add(world, bone.clone(), at(x, y - 0.5 * length))?;
            let lower = add(world, bone, at(x, y - 1.5 * length))?;
            joints.push(JointDef::socket(root, upper, at(x, y), Vec3::NEG_Y, cone, [-0.5, 0.5]));
            joints.push(JointDef::hinge(
                upper,
                lower,
                at(x, y - length),
                Vec3::X,
                Axis::limited(low, high),
            ));
        }
    }
    for mut joint in joints {
        // A motor that wants no speed is friction, which lets the figure come to rest.
        joint.angular[0] = joint.angular[0].driven(0.0, 1.0);
        world.add_joint(joint)?;
    }
    Ok(bodies)
}

/// Adds a bridge of `planks` half-metre planks of 20 kg that runs along +X from `start`. Returns
/// its hinges, each of which breaks at `strength` newtons.
pub fn add_bridge(
    world: &mut World,
    start: DVec3,
    planks: u32,
    strength: f32,
) -> Result<Vec<JointId>> {
    let plank = Shape::cuboid(vec3(0.23, 0.04, 0.8))?;
    // It is built with a sag. A straight one would have to bear any load with unbounded tension.
    let hinge_at = |i: u32| {
        let (along, span) = (f64::from(i), f64::from(planks));
        start + dvec3(0.5 * along, -0.2 * along * (span - along) / span, 0.0)
    };
    let pier = |top: DVec3, out: f64| block([1.0, 0.5, 1.0], (top + dvec3(out, -0.5, 0.0)).into());
    let mut pieces = vec![world.add(pier(start, -1.0)?)?];
    for (from, to) in (0..planks).map(|i| (hinge_at(i), hinge_at(i + 1))) {
        let slope = Quat::from_rotation_arc(Vec3::X, (to - from).as_vec3().normalize());
        let def = BodyDef { density: 340.0, ..dynamic(&plank, 0.0, 0.0, 0.0) };
        pieces.push(world.add(def.at(Pose::new(from.midpoint(to), slope)))?);
    }
    pieces.push(world.add(pier(hinge_at(planks), 1.0)?)?);
    let hinges = (0..).zip(pieces.windows(2)).map(|(i, pair)| {
        let hinge =
            JointDef::hinge(pair[0], pair[1], hinge_at(i), Vec3::Z, Axis::FREE.driven(0.0, 2.0));
        world.add_joint(JointDef { break_force: strength, ..hinge })
    });
    hinges.collect()
}

/// A four-wheel-drive car of about 900 kg.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Car {
    /// Its nose is towards +Z.
    pub chassis: BodyId,
    /// The wheels' joints, the front two first.
    pub axles: [JointId; 4],
}

impl Car {
    const WHEEL_RADIUS: f32 = 0.4;

    /// Adds a car that stands on the point `ground`.
    pub fn add(world: &mut World, ground: DVec3) -> Result<Self> {
        let at = |x, y, z| ground + dvec3(x, y, z);
        let body = BodyDef {
            density: 270.0,
            ..dynamic(&Shape::cuboid(vec3(0.8, 0.25, 1.8))?, 0.0, 0.0, 0.0)
        };
        let chassis = world.add(body.at(at(0.0, 0.7, 0.0)))?;
        let tyre = Shape::cylinder(Self::WHEEL_RADIUS, 0.12)?;
        let tyre = BodyDef { density: 250.0, friction: 2.0, ..dynamic(&tyre, 0.0, 0.0, 0.0) };
        let suspension = Axis::limited(-0.2, 0.2).sprung(0.0, 25_000.0, 2_500.0);
        let mut axles = [JointId(0); 4];
        for (axle, (x, z)) in
            axles.iter_mut().zip([(-0.95, 1.3), (0.95, 1.3), (-0.95, -1.3), (0.95, -1.3)])
        {
            let hub = at(x, Self::WHEEL_RADIUS.into(), z);
            let wheel =
                world.add(tyre.clone().at(Pose::new(hub, Quat::from_rotation_z(FRAC_PI_2))))?;
            *axle = world.add_joint(JointDef::wheel(
                chassis,
                wheel,
                hub,
                Vec3::X,
                Vec3::Y,
                suspension,
            ))?;
        }
        Ok(Self { chassis, axles })
    }

    /// Sets the speed to aim for, in m/s, and the front wheels' angle towards +X, in radians.
    pub fn drive(&self, world: &mut World, speed: f32, steering: f32) -> Result {
        for (&axle, angle) in self.axles.iter().zip([steering, steering, 0.0, 0.0]) {
            world.edit_joint(axle, |joint| {
                joint.angular[0] = Axis::FREE.driven(speed / Self::WHEEL_RADIUS, 400.0);
                joint.angular[1] = Axis::limited(angle, angle);
            })?;
        }
        Ok(())
    }
}

pub(super) fn ragdolls(world: &mut World) -> Result {
    add_ground(world)?;
    for step in (0..6).map(f64::from) {
        world.add(block([3.0, 0.15, 1.0], [0.0, 0.15 + 0.3 * step, -0.4 * step])?)?;
    }
    for (x, shove) in [(-1.5, 60.0), (0.0, 100.0), (1.5, 140.0)] {
        let chest = add_ragdoll(world, dvec3(x, 1.85, -1.2))?[1];
        world.apply_impulse(chest, Vec3::Z * shove, dvec3(x + 0.05, 3.2, -1.2))?;
    }
    Ok(())
}

pub(super) fn loaded_bridge(world: &mut World) -> Result {
    add_ground(world)?;
    add_bridge(world, dvec3(-5.0, 4.0, 0.0), 20, 60_000.0)?;
    world.add(BodyDef { density: 100.0, ..dynamic(&cube(0.4)?, -2.0, 4.5, 0.0) })?;
    world
        .add(BodyDef { density: 3000.0, ..dynamic(&Shape::sphere(0.5)?, 1.0, 20.0, 0.0) })
        .map(drop)
}

pub(super) fn driving_car(world: &mut World) -> Result {
    add_ground(world)?;
    for bump in (1..6).map(f64::from) {
        world.add(block([4.0, 0.05, 0.2], [0.0, 0.02, 3.0 * bump])?)?;
    }
    Car::add(world, DVec3::ZERO)?.drive(world, 8.0, 0.1)
}

pub(super) fn linkages(world: &mut World) -> Result {
    add_ground(world)?;
    let frame = world.add(block([7.0, 0.1, 0.1], [0.0, 4.0, -1.0])?)?;
    let (weight, rod) = (cube(0.25)?, Shape::cuboid(vec3(0.5, 0.05, 0.05))?);
    let at = |x: f64| dvec3(x, 3.0, 0.0);

    // A crank drives a piston through a connecting rod.
    let crank = world.add(dynamic(&Shape::cuboid(vec3(0.2, 0.1, 0.1))?, -5.8, 3.0, 0.0))?;
    let link = world.add(dynamic(&rod, -5.1, 3.0, 0.0))?;
    let piston = world.add(dynamic(&cube(0.15)?, -4.6, 3.0, 0.0))?;
    world.add_joint(JointDef::hinge(
        frame,
        crank,
        at(-6.0),
        Vec3::Z,
        Axis::FREE.driven(4.0, 2000.0),
    ))?;
    world.add_joint(JointDef::hinge(crank, link, at(-5.6), Vec3::Z, Axis::FREE))?;
    world.add_joint(JointDef::ball(link, piston, at(-4.6)))?;
    world.add_joint(JointDef::slider(frame, piston, at(-4.6), Vec3::X, Axis::FREE))?;

    for (x, length) in
        [(-2.0, Axis::limited(0.0, 2.0)), (0.0, Axis::FREE.sprung(1.0, 2000.0, 50.0))]
    {
        let bob = world.add(dynamic(&weight, x + 0.7, 3.0, 0.0))?;
        world.add_joint(JointDef::distance(
            frame,
            bob,
            [dvec3(x, 4.0, 0.0), at(x + 0.7)],
            length,
        ))?;
    }
    let mut previous = frame;
    for x in [2.5, 3.5, 4.5] {
        let next = world.add(dynamic(&rod, x, 3.0, 0.0))?;
        world.add_joint(JointDef::ball(previous, next, at(x - 0.5)))?;
        previous = next;
    }
    let tip = world.add(dynamic(&weight, 5.25, 3.0, 0.0))?;
    world.add_joint(JointDef::fixed(previous, tip, at(5.0))).map(drop)
}

pub(super) fn wrecking_ball(world: &mut World) -> Result {
    add_ground(world)?;
    let mut previous = world.add(block([0.1; 3], [0.0, 4.6, 0.0])?)?;
    let link = Shape::cuboid(vec3(0.2, 0.03, 0.03))?;
    let links = (0..8).map(|i| dynamic(&link, -0.2 - 0.4 * f64::from(i), 4.6, 0.0));
    let ball = BodyDef { density: 7800.0, ..dynamic(&Shape::sphere(0.5)?, -3.7, 4.6, 0.0) };
    for (i, def) in (0..).zip(links.chain([ball])) {
        let next = world.add(def)?;
        world.add_joint(JointDef::ball(previous, next, dvec3(-0.4 * f64::from(i), 4.6, 0.0)))?;
        previous = next;
    }
    let skittle = Shape::sphere(0.6)?;
    for i in 0..5 {
        let def = dynamic(&skittle, 1.5 + 1.2 * f64::from(i), 0.6, 0.0);
        world.add(BodyDef { restitution: 0.9, ..def })?;
    }
    Ok(())
}
