//! Components by name, for systems and frames. A bad name or value is reported once, as a fault.

use super::RegistryError;
use crate::{Observer, Predicted};
use tickwind_ecs::Entity;
use tickwind_wire::Value;

impl Observer {
    /// What `entity` has at a [path](super::Registry), such as `Health` or `Pose.position.y`.
    pub fn get_named(&self, entity: Entity, path: &str) -> Option<Value> {
        self.or_fault(self.rules.registry().read(&self.world, entity, path))?
    }

    /// The resource with this name, on the server.
    pub fn resource_named(&self, name: &str) -> Option<Value> {
        self.world.resource_of(&self.or_fault(self.rules.registry().find(name))?.descriptor)
    }

    /// The entities that have the component with this name, in order.
    pub fn query_named(&self, name: &str) -> Vec<Entity> {
        let component = self.or_fault(self.rules.registry().find(name));
        component.map(|it| self.world.holders_of(&it.descriptor)).unwrap_or_default()
    }

    fn or_fault<T>(&self, result: Result<T, RegistryError>) -> Option<T> {
        result.inspect_err(|error| self.fault_once(error.to_string())).ok()
    }
}

impl Predicted {
    /// Writes `value` at a [path](super::Registry) of `entity`, if it is simulated here. If it lacks
    /// the component, it is first given the default.
    pub fn set_named(&mut self, entity: Entity, path: &str, value: impl Into<Value>) {
        if self.simulates(entity) {
            let written =
                self.0.rules.registry().write(&mut self.0.world, entity, path, &value.into());
            self.or_fault(written);
        }
    }

    /// Takes the component with this name from `entity`, if it is simulated here.
    pub fn remove_named(&mut self, entity: Entity, name: &str) {
        if self.simulates(entity) {
            let removed = self.0.rules.registry().remove(&mut self.0.world, entity, name);
            self.or_fault(removed);
        }
    }
}
