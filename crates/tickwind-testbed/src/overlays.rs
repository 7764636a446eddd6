//! Debug lines for what a solid picture hides.

use crate::grab::Grab;
use tickwind_ecs::Entity;
use tickwind_math::{DVec3, Pose, Quat};
use tickwind_mechanics::{Particles, SoftMesh, Vehicle, Water};
use tickwind_physics::{BodyKind, Frames, World};
use tickwind_sim::Observer;
use tickwind_view::{Color, Drawing, Hud, Lines, View};

/// Metres.
const MARK: f32 = 0.04;
const NORMAL_LENGTH: f32 = 0.25;
/// An overlap deeper than this is drawn as a fault.
const DEEP: f32 = 0.02;

const PUSHING: Color = Color::hex(0x19c84b);
const IDLE: Color = Color::hex(0xf5d90a);
const FAULT: Color = Color::hex(0xff2020);
const JOINT: Color = Color::hex(0x14d8ff);
const BOUNDS: Color = Color::hex(0xff5fd2);

pub fn contacts(world: &World, lines: &mut Lines) {
    for contact in world.contacts() {
        let color = match contact {
            _ if contact.separation < -DEEP => FAULT,
            _ if contact.force > 0.0 => PUSHING,
            _ => IDLE,
        };
        lines.cross(contact.point, MARK, color);
        lines.line(
            contact.point,
            contact.point + DVec3::from(contact.normal * NORMAL_LENGTH),
            color,
        );
    }
}

/// From each body's centre to its anchor, and across any gap between the two anchors.
pub fn joints(world: &World, lines: &mut Lines) {
    for joint in world.joints() {
        let Frames::Local(frames) = joint.def().frames else { continue };
        let [Some(a), Some(b)] = joint.def().bodies.map(|id| world.body(id)) else { continue };
        let anchors = [(a, frames[0]), (b, frames[1])].map(|(body, frame)| {
            let anchor = (body.pose() * frame).position;
            lines.cross(anchor, MARK, JOINT);
            if body.kind() != BodyKind::Static {
                lines.line(body.centre_of_mass(), anchor, JOINT);
            }
            anchor
        });
        lines.line(anchors[0], anchors[1], Color::WHITE);
    }
}

/// The boxes of the bodies that a step has work for.
pub fn bounds(world: &World, lines: &mut Lines) {
    for body in world.bodies().filter(|body| body.kind() != BodyKind::Static && !body.is_asleep()) {
        let (min, max) = body.bounds();
        lines.cuboid(Pose::from((min + max) / 2.0), (max - min).as_vec3() / 2.0, BOUNDS);
    }
}

pub fn grab(world: &World, grab: &Grab, lines: &mut Lines) {
    if let Some(body) = world.body(grab.body) {
        lines.line(body.pose().to_world(grab.point), grab.target, Hud::ACCENT);
        lines.cross(grab.target, 3.0 * MARK, Hud::ACCENT);
    }
}

/// What has no body: wheels, water, and the particles of soft bodies.
pub fn mechanics(world: &Observer, view: &mut View) {
    let axle = Pose::IDENTITY.turned(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    for (entity, vehicle, &pose) in world.query::<(Entity, &Vehicle, &Pose)>().iter() {
        for (hub, wheel) in vehicle.hubs(world, entity, pose).zip(&vehicle.wheels) {
            view.lines.barrel(hub * axle, [wheel.radius; 2], 0.12, Color::hex(0x101010));
        }
    }
    for water in world.query::<&Water>().iter() {
        let waves = water.waves.at(world.tick().0 as f64 * f64::from(world.dt()));
        view.drawings.push(Drawing::waves(water.surface, water.half_size, waves));
    }
    for (entity, particles) in world.query::<(Entity, &Particles)>().iter() {
        let Some(mesh) = SoftMesh::of(world, entity) else { continue };
        let rope = (1..mesh.rest.len() as u32)
            .map(|at| [at - 1, at])
            .filter(|_| mesh.triangles.is_empty());
        for ends in
            mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).chain(rope)
        {
            let [from, to] =
                ends.map(|at| particles.origin + particles.positions[at as usize].as_dvec3());
            view.lines.line(from, to, Color::hex(0x7b2fd0));
        }
    }
}
