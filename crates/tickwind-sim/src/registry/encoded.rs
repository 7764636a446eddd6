//! Components as encodings, for a binding to another language. Each method is its namesake of
//! [`World`](tickwind_ecs::World), within what the context may do.

use crate::{Observer, Predicted};
use tickwind_ecs::{Descriptor, Entity, Selected, Term};
use tickwind_wire::{Bytes, DecodeError};

impl Observer {
    /// The indices of the entities that meet every term.
    pub fn select<'a>(&self, terms: impl IntoIterator<Item = (Term, &'a Descriptor)>) -> Selected {
        self.world.select(terms)
    }

    /// The live entity with this index.
    pub fn entity_at(&self, index: u32) -> Option<Entity> {
        self.world.entity_at(index)
    }

    /// Whether `entity` has a component.
    pub fn holds(&self, entity: Entity, component: &Descriptor) -> bool {
        self.world.holds(entity, component)
    }

    /// The exact encoding of a component of `entity`.
    pub fn encoded(&self, entity: Entity, component: &Descriptor) -> Option<Bytes> {
        self.world.encoded(entity, component)
    }

    /// The same by index, for many entities.
    pub fn encodings_of(&self, component: &Descriptor) -> impl Fn(u32) -> Option<Bytes> + use<'_> {
        self.world.encodings_of(component)
    }

    /// Copies the numbers of a [selection](Self::select).
    pub fn read_floats(&self, component: &Descriptor, selected: &Selected, out: &mut [f32]) {
        self.world.read_floats(component, selected, out);
    }
}

impl Predicted {
    /// Gives `entity` the component that `bytes` encode, or with `None` takes it away, if the entity is simulated here.
    pub fn set_encoded(
        &mut self,
        entity: Entity,
        component: &Descriptor,
        bytes: Option<&[u8]>,
    ) -> Result<(), DecodeError> {
        if self.simulates(entity) {
            self.0.world.set_encoded(entity, component, bytes)
        } else {
            Ok(())
        }
    }

    /// The same, if it has that component.
    pub fn update_encoded(
        &mut self,
        entity: Entity,
        component: &Descriptor,
        bytes: &[u8],
    ) -> Result<(), DecodeError> {
        if self.world.holds(entity, component) {
            self.set_encoded(entity, component, Some(bytes))
        } else {
            Ok(())
        }
    }

    /// Writes the numbers of a selection, which must leave out what is [`Remote`](crate::Remote). False if any is a NaN.
    pub fn write_floats(
        &mut self,
        component: &Descriptor,
        selected: &Selected,
        new: &[f32],
    ) -> bool {
        self.0.world.write_floats(component, selected, new)
    }
}
