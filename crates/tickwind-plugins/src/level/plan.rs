//! What a level's file asks for, before any game's components are known.

use tickwind_ecs::Component;
use tickwind_math::{DVec3, Pose, Quat};
use tickwind_wire::{Data, Value};

/// The key of the node that stands for the world at the end of a joint.
pub(super) const WORLD: &str = "(the world)";

#[derive(Default)]
pub(super) struct Plan {
    /// Parents come first.
    pub nodes: Vec<PlannedNode>,
    /// Each names its node.
    pub faults: Vec<String>,
}

#[derive(Default)]
pub(super) struct PlannedNode {
    /// Its name, made unique. A later export is matched by this.
    pub key: String,
    pub parent: Option<usize>,
    /// In the level's frame.
    pub pose: Pose,
    /// The position and the rotation that an [edit](super::edits) has given its entity.
    pub placed: (Option<DVec3>, Option<Quat>),
    /// Whether it is left out of the level, and only spawned as a part.
    pub is_prefab: bool,
    /// Whether an entity is made for it. None is for what another's model shows.
    pub is_spawned: bool,
    pub is_visible: bool,
    pub has_body: bool,
    /// Whether its entity follows its keyframes.
    pub is_keyed: bool,
    /// Whether it moves, and so takes its descendants along.
    pub moves: bool,
    /// Whether it has something to see: a mesh or a light.
    pub is_seen: bool,
    /// Along and about the level's axes.
    pub velocity: Option<tickwind_sim::Velocity>,
    /// The clip that it loops.
    pub clip: Option<String>,
    /// What follows from its mesh, light and physics: a component's id, a path in that, and the value.
    pub derived: Vec<(&'static str, String, Value)>,
    /// Its custom properties, less those that have been dealt with. Objects are flattened into paths.
    pub properties: Vec<(String, Value)>,
}

impl PlannedNode {
    pub fn set<C: Component>(&mut self, path: &str, value: &impl Data) {
        self.derived.push((C::ID, path.into(), Value::of(value)));
    }

    /// Sets a field to the entity of the node with this key.
    pub fn refer<C: Component>(&mut self, path: &str, key: &str) {
        self.derived.push((C::ID, path.into(), key.into()));
    }

    /// Takes out a custom property.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        let at = self.properties.iter().position(|property| property.0 == key)?;
        Some(self.properties.remove(at).1)
    }

    /// What a custom property says, if it says yes or no.
    pub fn switch(&self, key: &str) -> Option<bool> {
        let (_, typed) = self.properties.iter().find(|property| property.0 == key)?;
        bool::layout().interpret("", typed, &mut |_, _| None).to().ok()
    }

    /// Whether it has the custom property `key`, or one for a field of that.
    pub fn mentions(&self, key: &str) -> bool {
        self.properties.iter().any(|(path, _)| path.split('.').next() == Some(key))
    }
}

impl Plan {
    pub fn fault(&mut self, node: usize, cause: impl std::fmt::Display) {
        self.faults.push(format!("node {:?}: {cause}", self.nodes[node].key));
    }

    /// A node and those above it, nearest first.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    pub fn find(&self, key: &str) -> Result<usize, String> {
        let keys = self.nodes.iter().filter(|node| node.is_spawned).map(|node| node.key.as_str());
        let found = self.nodes.iter().position(|node| node.is_spawned && node.key == key);
        found.ok_or_else(|| tickwind_assets::Error::unknown("node", key, keys).to_string())
    }

    /// Takes out a custom property that is a `T`. One that is not is a fault.
    pub fn take<T: Data>(&mut self, node: usize, key: &str) -> Option<T> {
        let typed = self.nodes[node].take(key)?;
        let value = T::layout().interpret("", &typed, &mut |_, _| None).to();
        value.inspect_err(|cause| self.fault(node, format_args!("`{key}`: {cause}"))).ok()
    }
}
