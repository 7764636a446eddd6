//! Colliders and hitboxes as debug lines.

use crate::Frame;
use tickwind_assets::Volume;
use tickwind_ecs::Entity;
use tickwind_math::{Mat4, Pose, Vec3};
use tickwind_physics::BodyRef;
use tickwind_plugins::Figure;
use tickwind_sim::{Body, Character, Collider};
use tickwind_view::{Color, Lines};

const COLLIDER: Color = Color::hex(0x40ff80);
const HITBOX: Color = Color::hex(0xff4060);
/// Of a mesh or a heightfield, this many triangles are drawn: those nearest the camera.
const MAX_TRIANGLES: usize = 5000;

impl Frame<'_> {
    /// Outlines an entity where it is drawn: its body or character in green, and in red the parts of
    /// its figure that picking tells apart, as they are posed. F2 does this for every entity.
    pub fn outline(&mut self, entity: Entity) {
        let (world, Some(pose)) = (self.world(), self.pose(entity)) else { return };
        let (model_pose, eye) = (self.scene().model_pose(entity), self.view.camera.pose.position);
        let lines = &mut self.view.lines;
        if let Some(character) = world.get::<Character>(entity) {
            character_lines(lines, &character, pose, COLLIDER);
        } else if let Some(body) = world.get::<Body>(entity) {
            collider_lines(
                lines,
                (body.collider, world.body(entity)),
                pose,
                pose.to_local(eye),
                COLLIDER,
            );
        }
        let Some(figure) = world.get::<Figure>(entity) else { return };
        let posed = world.assets().model(figure.prefab).zip(model_pose);
        let nodes = posed.map(|(model, pose)| pose.matrices(model)).unwrap_or_default();
        for (part, node) in world.assets().parts(figure.prefab) {
            let mut own = Lines::default();
            match part.volume {
                Volume::Sphere(radius) | Volume::Circle(radius) => {
                    own.sphere(part.offset, radius, HITBOX)
                }
                Volume::Box(half) => own.cuboid(part.offset, half, HITBOX),
                Volume::Rectangle(half) => own.cuboid(part.offset, half.extend(0.0), HITBOX),
                Volume::Cylinder(radius, half) => {
                    own.barrel(part.offset, [radius; 2], half, HITBOX)
                }
                Volume::Capsule(radius, half) | Volume::FlatCapsule(radius, half) => {
                    own.capsule(part.offset, radius, half, HITBOX);
                }
                _ => own.cross(part.offset.position, 0.1, HITBOX),
            }
            let bone = node.and_then(|node| nodes.get(node).copied()).unwrap_or(Mat4::IDENTITY);
            for line in own.as_slice() {
                let [from, to] = line
                    .ends
                    .map(|end| pose.to_world(bone.transform_point3(end.as_vec3()) * figure.scale));
                lines.line(from, to, HITBOX);
            }
        }
    }
}

pub(super) fn character_lines(lines: &mut Lines, character: &Character, feet: Pose, color: Color) {
    let (radius, half) = (character.radius, character.height / 2.0);
    lines.capsule(feet * Pose::at(0.0, half.into(), 0.0), radius, half - radius, color);
}

/// `eye` is in the collider's own frame.
pub(super) fn collider_lines(
    lines: &mut Lines,
    (collider, body): (Collider, Option<BodyRef<'_>>),
    pose: Pose,
    eye: Vec3,
    color: Color,
) {
    match collider {
        Collider::Sphere(radius) => lines.sphere(pose, radius, color),
        Collider::Box(half) => lines.cuboid(pose, half, color),
        Collider::Capsule(radius, half) => lines.capsule(pose, radius, half, color),
        Collider::Cylinder(radius, half) => lines.barrel(pose, [radius; 2], half, color),
        Collider::Cone(radius, half) => lines.barrel(pose, [radius, 0.0], half, color),
        Collider::Model(_) | Collider::Custom => {
            let mut triangles = body.map(|body| body.shape().triangles()).unwrap_or_default();
            if triangles.len() > MAX_TRIANGLES {
                let gap = |corners: &[Vec3; 3]| corners[0].distance_squared(eye);
                triangles.select_nth_unstable_by(MAX_TRIANGLES, |a, b| gap(a).total_cmp(&gap(b)));
            }
            for [a, b, c] in
                triangles.iter().take(MAX_TRIANGLES).map(|it| it.map(|at| pose.to_world(at)))
            {
                [(a, b), (b, c), (c, a)]
                    .into_iter()
                    .for_each(|(from, to)| lines.line(from, to, color));
            }
        }
        _ => lines.cross(pose.position, 0.5, color),
    }
}
