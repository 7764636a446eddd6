//! Letting the caller change or drop contacts before they are solved.

use crate::contact::Contact;
use crate::{BodyId, Material, World};
use tickwind_math::portable::min;
use tickwind_math::{DVec3, Vec3};

/// A contact that is about to be solved. See [`World::step_editing`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEdit {
    bodies: [BodyId; 2],
    point: DVec3,
    normal: Vec3,
    separation: f32,
    /// What the two bodies' coefficients of friction come to.
    pub friction: f32,
    /// The same for restitution, from 0 to 1.
    pub restitution: f32,
    /// How fast friction carries the first body past the second, in m/s along the world's axes.
    pub surface_velocity: Vec3,
    /// Set it to let the bodies pass through each other here, for this step.
    pub is_dropped: bool,
}

impl ContactEdit {
    /// A dynamic body, and the other; if both are dynamic, the lower id first.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.bodies
    }

    /// The middle of its points, on the first body's surface.
    pub fn point(&self) -> DVec3 {
        self.point
    }

    /// Towards the first body.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// In metres. Negative when they overlap, and positive when they are about to touch.
    pub fn separation(&self) -> f32 {
        self.separation
    }
}

impl World {
    /// Shows `edit` each contact of a body that has `custom_contacts`, and returns the first fault
    /// in what it made of them. Those contacts are measured afresh in each step, so no edit lasts.
    pub(super) fn edit_contacts(
        &mut self,
        edit: &mut dyn FnMut(&mut ContactEdit),
    ) -> crate::Result {
        let (mut dropped, mut outcome) = (Vec::new(), Ok(()));
        for index in 0..self.store.contacts().len() {
            let contact @ &Contact { pair, normal, .. } = &self.store.contacts()[index];
            if !pair.slots.iter().any(|&slot| self.store.broad[slot].custom) {
                continue;
            }
            let points = contact.points();
            let arm = points.iter().map(|it| it.arm).sum::<Vec3>() / points.len() as f32;
            let mut shown = ContactEdit {
                bodies: pair.ids.into(),
                point: self.store.bodies[pair.slots[0]].centre() + arm.as_dvec3(),
                normal,
                separation: points.iter().map(|it| it.separation).fold(f32::MAX, min),
                friction: contact.friction,
                restitution: contact.restitution,
                surface_velocity: contact.belt,
                is_dropped: false,
            };
            edit(&mut shown);
            dropped.extend(shown.is_dropped.then_some(index));
            let ContactEdit { friction, restitution, surface_velocity, .. } = shown;
            match (Material { friction, restitution, surface_velocity, ..Material::default() })
                .validate()
            {
                Ok(()) => {
                    let contact = &mut self.store.contacts_mut().0[index];
                    (contact.friction, contact.restitution) = (friction, restitution);
                    contact.belt = surface_velocity;
                }
                fault => outcome = outcome.and(fault),
            }
        }
        if !dropped.is_empty() {
            let mut indices = 0..;
            let is_kept =
                |_: &Contact| dropped.binary_search(&indices.next().unwrap_or(0)).is_err();
            self.store.contacts_mut().0.retain(is_kept);
            self.scratch.impacts.forget_contacts(&dropped);
        }
        outcome
    }
}
