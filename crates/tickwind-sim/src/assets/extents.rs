//! Where a prefab can be hit.

use super::{Assets, ModelId};
use tickwind_assets::Part;
use tickwind_math::Vec3;
use tickwind_physics::Shape;

impl Assets {
    /// A prefab's named parts, each with the node that it follows.
    pub fn parts(&self, id: ModelId) -> &[(Part, Option<usize>)] {
        &self.entry(id).parts
    }

    /// How far from the origin any clip can take any of those parts.
    pub fn reach_of_parts(&self, id: ModelId) -> f32 {
        self.entry(id).reach()
    }

    /// A prefab's hitbox, if it was given one.
    pub fn hitbox(&self, id: ModelId) -> Option<&Shape> {
        self.entry(id).hitbox.as_ref()
    }

    /// The corners of the box around a prefab's model at rest.
    pub fn bounds(&self, id: ModelId) -> Option<(Vec3, Vec3)> {
        self.entry(id).bounds()
    }
}
