//! What the parts of a body are made of, and a game's own say in its contacts.

use tickwind_ecs::{Component, Entity, World};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::{self as physics, ContactEdit, Shape};
use tickwind_wire::Data;

/// What one part of a body is made of. Each field stands in for the [`Body`](crate::Body)'s own.
/// All but the friction are zero unless set.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// How it grips.
    pub friction: f32,
    /// How much of its speed a bounce keeps.
    pub restitution: f32,
    /// How it slows what rolls on it.
    pub rolling_resistance: f32,
    /// How fast it moves as a belt does, in m/s along the body's axes.
    pub velocity: Vec3,
}

impl Default for Surface {
    fn default() -> Self {
        Self::friction(0.6)
    }
}

impl Surface {
    /// A surface with this friction.
    pub const fn friction(friction: f32) -> Self {
        Self { friction, restitution: 0.0, rolling_resistance: 0.0, velocity: Vec3::ZERO }
    }

    /// Changes any other field.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

/// Gives a surface to each triangle of the entity's mesh or heightfield, or to each part of its compound.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Surfaces {
    /// The kinds that there are.
    pub palette: Vec<Surface>,
    /// For each triangle or part in order, its place in the palette.
    pub of_parts: Vec<u8>,
}

impl Surfaces {
    pub(super) fn cover(&self, shape: &Shape) -> Result<Shape, String> {
        let materials = self.palette.iter().map(|surface| {
            physics::Material::default().with(|material| {
                (material.friction, material.restitution) = (surface.friction, surface.restitution);
                material.rolling_resistance = surface.rolling_resistance;
                material.surface_velocity = surface.velocity;
            })
        });
        let palette: Vec<_> = materials.collect();
        shape.with_materials(&palette, &self.of_parts).map_err(|error| error.to_string())
    }
}

/// A contact that is about to be solved, for [`Rules::on_contact`](crate::Rules::on_contact) to change.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    entities: [Entity; 2],
    point: DVec3,
    normal: Vec3,
    separation: f32,
    /// What the two bodies' friction comes to.
    pub friction: f32,
    /// The same for restitution, from 0 to 1.
    pub restitution: f32,
    /// How fast friction carries the second body past the first, in m/s along the world's axes.
    pub surface_velocity: Vec3,
    /// Set it to let the two pass through each other here, in this tick.
    pub is_dropped: bool,
}

impl Contact {
    /// Whose bodies touch. The first has [`custom_contacts`](crate::Body::custom_contacts).
    pub fn entities(&self) -> [Entity; 2] {
        self.entities
    }

    /// The middle of where they touch.
    pub fn point(&self) -> DVec3 {
        self.point
    }

    /// From the first body towards the second.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// In metres. Negative when they overlap, and positive when they are about to touch.
    pub fn separation(&self) -> f32 {
        self.separation
    }
}

pub(crate) type ContactHook = Box<dyn Fn(&World, &mut Contact) + Send + Sync>;

/// Shows a contact to the `hooks`, once from the side of each of its bodies that has asked for that.
pub(super) fn edit(world: &World, hooks: &[ContactHook], edit: &mut ContactEdit) {
    let [Some(a), Some(b)] = edit.bodies().map(|id| world.entity_at(id.0 as u32)) else { return };
    for (entities, sign) in [([a, b], -1.0), ([b, a], 1.0)] {
        if !world.get::<super::Body>(entities[0]).is_some_and(|body| body.custom_contacts) {
            continue;
        }
        let mut contact = Contact {
            entities,
            point: edit.point(),
            normal: edit.normal() * sign,
            separation: edit.separation(),
            friction: edit.friction,
            restitution: edit.restitution,
            surface_velocity: edit.surface_velocity * sign,
            is_dropped: edit.is_dropped,
        };
        hooks.iter().for_each(|hook| hook(world, &mut contact));
        (edit.friction, edit.restitution) = (contact.friction, contact.restitution);
        edit.surface_velocity = contact.surface_velocity * sign;
        edit.is_dropped = contact.is_dropped;
    }
}
