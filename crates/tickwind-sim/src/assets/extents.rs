//! Where a prefab can be hit.

use super::{Assets, ModelId};
use tickwind_assets::Part;
use tickwind_math::Vec3;
use tickwind_physics::Shape;

impl Assets {
    /// A prefab's named parts, each with the node that it follows. A client has them with its model.
    pub fn parts(&self, id: ModelId) -> &[(Part, Option<usize>)] {
        self.entry(id).parts.get().map_or(&[], Vec::as_slice)
    }

    /// How far from the origin any clip can take any of those parts.
    pub fn reach_of_parts(&self, id: ModelId) -> f32 {
        self.entry(id).reach()
    }

    /// A prefab's hitbox, if it was given one. A client has those of what it draws or collides with.
    pub fn hitbox(&self, id: ModelId) -> Option<&Shape> {
        self.entry(id).hitbox.get()?.as_ref()
    }

    /// The corners of the box around a prefab's model at rest.
    pub fn bounds(&self, id: ModelId) -> Option<(Vec3, Vec3)> {
        self.entry(id).bounds()
    }

    /// The same, around its [`collider`](Self::collider). Neither has to have arrived.
    pub fn collider_bounds(&self, id: ModelId) -> Option<(Vec3, Vec3)> {
        let listed = self.entry(id).listing.as_ref().and_then(|it| it.hitbox).map(|it| it.1);
        listed.or_else(|| self.hitbox(id).map(Shape::extent)).or_else(|| self.bounds(id))
    }
}
