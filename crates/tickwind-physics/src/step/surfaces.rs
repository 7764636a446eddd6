//! What the surfaces of two bodies come to where they touch.

use super::patches::Patch;
use crate::Material;
use crate::body::Body;
use crate::geometry::Frame;
use crate::shape::Convex;
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// The cosine of the steepest face (60°) with which a one-way body holds anything up.
pub(crate) const ONE_WAY_SLOPE: f32 = 0.5;
/// What is deeper than this many metres in a one-way body is still on its way through.
pub(crate) const ONE_WAY_DEPTH: f32 = 0.02;

/// The material of a patch, with its surface velocity along the world's axes.
#[inline]
pub(super) fn material([a, b]: [&Body; 2], patch: &Patch) -> Material {
    let (p, q) = (a.material_of(patch.parts[0]), b.material_of(patch.parts[1]));
    let mut belt = Vec3::ZERO;
    if p.surface_velocity != belt || q.surface_velocity != belt {
        belt = b.motion.pose.rotation * q.surface_velocity
            - a.motion.pose.rotation * p.surface_velocity;
    }
    let (a, b) = (a.def(), b.def());
    Material {
        friction: a.friction_rule.max(b.friction_rule).apply(p.friction, q.friction),
        restitution: a.restitution_rule.max(b.restitution_rule).apply(p.restitution, q.restitution),
        rolling_resistance: max(p.rolling_resistance, q.rolling_resistance),
        surface_velocity: belt,
    }
}

/// The radius of the smaller round piece in a patch, or zero if neither rolls.
pub(super) fn rolling_radius(bodies: [&Body; 2], patch: &Patch) -> f32 {
    let radii = bodies.into_iter().zip(patch.parts).filter_map(|(body, part)| {
        match body.shape().part(part, &Frame::IDENTITY).convex {
            Convex::Sphere { radius }
            | Convex::Capsule { radius, .. }
            | Convex::Cylinder { radius, .. }
            | Convex::Cone { radius, .. } => body.is_dynamic().then_some(radius),
            _ => None,
        }
    });
    // A character has no friction, and so no hold on what rolls.
    radii.reduce(min).filter(|_| !bodies.iter().any(|it| it.is_character())).unwrap_or(0.0)
}

/// Whether the bodies are solid to each other at a patch. They `were` if they had a contact.
pub(super) fn is_solid([a, b]: [&Body; 2], patch: &Patch, were: bool) -> bool {
    let holds = |body: &Body, outwards: Vec3| {
        !body.def().one_way || outwards.dot(body.motion.pose.rotation * Vec3::Y) > ONE_WAY_SLOPE
    };
    (were || patch.touch.manifold.separation() > -ONE_WAY_DEPTH)
        && holds(a, -patch.touch.manifold.normal)
        && holds(b, patch.touch.manifold.normal)
}
