//! Every component by name.

mod access;
mod declaration;
mod encoded;

pub use declaration::{Declaration, intern};

use crate::{Rules, Share};
use std::collections::{BTreeMap, BTreeSet};
use tickwind_ecs::{Descriptor, Entity, Linked, World};
use tickwind_wire::{Schema, Value, ValueError};

/// Begins the ids of the engine's components, so that a game's names never collide with them.
pub(crate) const ENGINE_PREFIX: &str = "tickwind::";

/// Why a component cannot be read or written by name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// Nothing has that name. The text offers the nearest.
    #[error("{0}")]
    Unknown(String),
    /// The program has several types of that name.
    #[error("several types are named `{0}`; say which is meant with `Game::register`")]
    Ambiguous(String),
    /// The component has nothing at that path.
    #[error("`{0}` has no field {1:?}")]
    NoField(&'static str, String),
    /// The value does not fit the component.
    #[error("`{0}` cannot take that value: {1}")]
    BadValue(&'static str, ValueError),
}

/// What is known of one component.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentInfo {
    /// Its name and its layout, and the key to its values in a world.
    pub descriptor: Descriptor,
    /// How it is replicated, if it is.
    pub share: Option<Share>,
    /// Whether it is blended between ticks.
    pub is_blended: bool,
}

impl ComponentInfo {
    /// Its fields.
    pub fn schema(&self) -> &Schema {
        self.descriptor.schema()
    }

    /// What it holds when it is added by name.
    pub fn default_value(&self) -> Value {
        let bytes = self.descriptor.layout().default_bytes();
        self.schema().describe(&bytes).expect("a layout's default follows its schema")
    }
}

/// Every component that the program derives or the rules [declare](Rules::declare), but for the
/// engine's private ones.
///
/// A *path* is a component's name, and perhaps a way into it: `Body`, `Pose.position.y`. Where a game
/// has a type with the name of one of the engine's, that is the game's, and the engine's is `tickwind::Body`.
pub struct Registry {
    /// By id.
    components: BTreeMap<&'static str, ComponentInfo>,
    ambiguous: BTreeSet<&'static str>,
}

impl Registry {
    /// A type that is `named` by the rules wins over any other with its id.
    pub(crate) fn new(named: impl Iterator<Item = Descriptor>, rules: &Rules) -> Self {
        let (mut found, mut ambiguous) = (BTreeMap::new(), BTreeSet::new());
        for component in Linked::all().filter_map(Linked::descriptor) {
            ambiguous.extend(found.insert(component.id(), component).map(|other| other.id()));
        }
        for component in named {
            ambiguous.remove(component.id());
            found.insert(component.id(), component);
        }
        found.retain(|id, _| !ambiguous.contains(id));
        let components = found.into_iter().map(|(id, descriptor)| {
            let share = rules.shared().iter().find(|it| it.id() == id).map(|it| it.share());
            let is_blended = id == <tickwind_math::Pose as tickwind_ecs::Component>::ID
                || rules.blended.iter().any(|it| it.id() == id);
            (id, ComponentInfo { descriptor, share, is_blended })
        });
        Self { components: components.collect(), ambiguous }
    }

    /// All, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = &ComponentInfo> + Clone {
        self.components.values()
    }

    /// The component with this name or id.
    pub fn find(&self, name: &str) -> Result<&ComponentInfo, RegistryError> {
        if self.ambiguous.contains(name) {
            return Err(RegistryError::Ambiguous(name.into()));
        }
        let engines = || self.components.get(&*format!("{ENGINE_PREFIX}{name}"));
        self.components.get(name).or_else(engines).ok_or_else(|| {
            let known = self.iter().map(|it| it.descriptor.name());
            RegistryError::Unknown(
                tickwind_assets::Error::unknown("component", name, known).to_string(),
            )
        })
    }

    /// What `entity` has at `path`. `None` if it lacks the component.
    pub fn read(
        &self,
        world: &World,
        entity: Entity,
        path: &str,
    ) -> Result<Option<Value>, RegistryError> {
        let (component, field) = self.split(path)?;
        let Some(bytes) = world.encoded(entity, component) else { return Ok(None) };
        let whole =
            component.schema().describe(&bytes).map_err(|error| bad_value(component, error))?;
        let missing = || RegistryError::NoField(component.name(), field.into());
        whole.get(field).cloned().ok_or_else(missing).map(Some)
    }

    /// Writes `value` at `path`, as [`Layout::assign`](tickwind_wire::Layout::assign) does. An entity
    /// that lacks the component is given its default first. On an error nothing changes.
    pub fn write(
        &self,
        world: &mut World,
        entity: Entity,
        path: &str,
        value: &Value,
    ) -> Result<(), RegistryError> {
        let (component, field) = self.split(path)?;
        let bytes =
            component.layout().assign(world.encoded(entity, component).as_deref(), field, value);
        let bytes = bytes.map_err(|error| bad_value(component, error))?;
        world
            .set_encoded(entity, component, Some(&bytes))
            .map_err(|error| bad_value(component, error))
    }

    /// Takes the component with this name from `entity`.
    pub fn remove(
        &self,
        world: &mut World,
        entity: Entity,
        name: &str,
    ) -> Result<(), RegistryError> {
        let component = &self.find(name)?.descriptor;
        world.set_encoded(entity, component, None).map_err(|error| bad_value(component, error))
    }

    fn split<'a>(&self, path: &'a str) -> Result<(&Descriptor, &'a str), RegistryError> {
        let (name, field) = path.split_once('.').unwrap_or((path, ""));
        Ok((&self.find(name)?.descriptor, field))
    }
}

fn bad_value(component: &Descriptor, error: impl Into<ValueError>) -> RegistryError {
    RegistryError::BadValue(component.name(), error.into())
}
