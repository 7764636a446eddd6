//! A plan read against a game's components: which of a node's custom properties are those, which are
//! misspelt, and which are some other tool's.

use super::plan::{Plan, PlannedNode};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use tickwind_ecs::{Descriptor, Entity};
use tickwind_sim::{ModelId, Observer, Registry, RegistryError};
use tickwind_wire::{Data, Value, nearest_name};

/// The properties that the level itself reads. `Body` and `Joint` are the engine's even if a game has its own.
const OWN: [&str; 6] = ["Body", "Collider", "Joint", "Play", "Prefab", "Visible"];
/// The engine's components that a designer would give. A name that is like any other, as a modeller's `Layer` is
/// like `Player`, is left alone.
const LIKELY: [&str; 13] = [
    "Propeller",
    "Breakable",
    "Fan",
    "Lamp",
    "NavAgent",
    "NavLink",
    "Obstacle",
    "Route",
    "SpawnPoint",
    "Vehicle",
    "Water",
    "Zone",
    "AlwaysVisible",
];

/// One thing to write to an entity.
pub(super) struct Setting {
    pub component: &'static str,
    pub path: String,
    /// Nodes and prefabs are still names in it.
    pub value: Value,
    pub digest: u64,
}

pub(super) struct Level {
    pub plan: Arc<Plan>,
    /// By node.
    pub settings: Vec<Vec<Setting>>,
    /// Whether a node has any component of the designer's choosing, by which the game may move it.
    pub has_components: Vec<bool>,
    /// By key, the nodes that can be spawned.
    pub places: BTreeMap<String, usize>,
    /// Of all that it would spawn.
    pub digest: u64,
    faults: Vec<String>,
}

/// Each level, as last read by any of a game's worlds.
#[derive(Default)]
struct Read(Mutex<BTreeMap<ModelId, Arc<Level>>>);

impl Level {
    /// Reports its mistakes, once in each world. `None` if it is no level, or its file has failed.
    pub fn of(game: &Observer, id: ModelId) -> Option<Arc<Self>> {
        let (plan, read) = (game.assets().plan::<Plan>(id)?, game.rules().cache::<Read>());
        let lock = || read.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&id).filter(|level| Arc::ptr_eq(&level.plan, &plan)).cloned();
        let level = known.unwrap_or_else(|| Arc::new(Self::read(game, plan)));
        lock().insert(id, level.clone());
        level.faults.iter().for_each(|fault| report(game, id, fault));
        Some(level)
    }

    fn read(game: &Observer, plan: Arc<Plan>) -> Self {
        let spawned = plan.nodes.iter().enumerate().filter(|(_, node)| node.is_spawned);
        let places = spawned.map(|(index, node)| (node.key.clone(), index)).collect();
        let (settings, has_components, faults) = (Vec::new(), Vec::new(), plan.faults.clone());
        let mut level =
            Self { plan: plan.clone(), settings, has_components, places, digest: 0, faults };
        let mut verdicts = BTreeMap::new();
        for node in &plan.nodes {
            let derived =
                node.derived.iter().map(|(id, path, value)| Setting::new(id, path, value.clone()));
            let mut settings: Vec<_> = derived.collect();
            for (key, value) in node.properties.iter().filter(|_| node.is_spawned) {
                let verdict = verdicts
                    .entry(key)
                    .or_insert_with(|| component_of(game.rules().registry(), key));
                match verdict.clone().and_then(|it| {
                    it.map(|it| level.setting(game, node, it, key, value)).transpose()
                }) {
                    Ok(setting) => settings.extend(setting.flatten()),
                    Err(cause) => {
                        level.faults.push(format!("node {:?}: `{key}`: {cause}", node.key))
                    }
                }
            }
            let all: Vec<_> = settings.iter().map(|setting| setting.digest).collect();
            let place = (
                node.parent,
                (node.pose, node.placed, node.is_spawned),
                node.velocity,
                node.clip.clone(),
            );
            level.digest = tickwind_wire::digest(&(
                (level.digest, node.key.clone(), node.is_prefab),
                place,
                all,
            ));
            level.has_components.push(
                settings[node.derived.len()..].iter().any(|it| it.component != "tickwind::Body"),
            );
            level.settings.push(settings);
        }
        level
    }

    /// `None` for a component that is switched off.
    fn setting(
        &self,
        game: &Observer,
        node: &PlannedNode,
        component: Descriptor,
        key: &str,
        value: &Value,
    ) -> Result<Option<Setting>, String> {
        let path = key.split_once('.').map_or("", |(_, path)| path);
        // A new property in Blender is the number 1.
        let switch = bool::layout().interpret("", value, &mut |_, _| None);
        let value = match switch {
            _ if !path.is_empty() || !component.layout().is_plain_struct() => value.clone(),
            Value::Bool(false) => return Ok(None),
            Value::Bool(true) => Value::record([]),
            Value::Text(text) if text.is_empty() => Value::record([]),
            other => other,
        };
        if ["tickwind::Body", "tickwind::Joint"].contains(&component.id())
            && node.derived.iter().all(|it| it.0 != component.id())
        {
            return Err(format!("the node has no {} to change", component.name().to_lowercase()));
        }
        let setting = Setting::new(component.id(), path, value);
        let entity_of = |name: &str| {
            self.places
                .get(name)
                .map(|_| Entity::blank())
                .ok_or_else(|| self.plan.find(name).unwrap_err())
        };
        let meant = setting.meaning(game, &component, entity_of)?;
        component.layout().assign(None, path, &meant).map_err(|cause| cause.to_string())?;
        Ok(Some(setting))
    }
}

pub(super) fn report(game: &Observer, level: ModelId, fault: &str) {
    let name = game.assets().ids().find(|known| known.1 == level).map_or("", |known| known.0);
    game.fault_once(format!("level {name:?}: {fault}"));
}

impl Setting {
    pub fn new(component: &'static str, path: &str, value: Value) -> Self {
        let text = format!("{component}.{path}={value:?}");
        Self { component, path: path.into(), value, digest: tickwind_wire::digest(&text) }
    }

    /// Its value, with entities and prefabs in place of their names.
    pub fn meaning(
        &self,
        game: &Observer,
        component: &Descriptor,
        entity_of: impl Fn(&str) -> Result<Entity, String>,
    ) -> Result<Value, String> {
        let mut failure = None;
        let meant = component.layout().interpret(&self.path, &self.value, &mut |kind, name| {
            let found = match kind {
                "Entity" => entity_of(name).map(|entity| Value::of(&entity)),
                "ModelId" => game
                    .assets()
                    .id(name)
                    .map(|id| Value::of(&id))
                    .map_err(|cause| cause.to_string()),
                _ => return None,
            };
            found.map_err(|cause| failure = Some(cause)).ok()
        });
        failure.map_or(Ok(meant), Err)
    }
}

/// The component that a property is for. `None` if it is some other tool's.
fn component_of(registry: &Registry, key: &str) -> Result<Option<Descriptor>, String> {
    let (name, has_field) = key.split_once('.').map_or((key, false), |(name, _)| (name, true));
    let id = if OWN.contains(&name) { format!("tickwind::{name}") } else { name.into() };
    match registry.find(&id) {
        Ok(component) => return Ok(Some(component.descriptor.clone())),
        Err(RegistryError::Unknown(_)) if name == "Play" => {
            return Err("no clip moves this node".into());
        }
        Err(RegistryError::Unknown(_)) if OWN.contains(&name) => {
            return Err("it has no fields".into());
        }
        Err(RegistryError::Unknown(_)) => {}
        Err(other) => return Err(other.to_string()),
    }
    let games = registry
        .iter()
        .map(|it| &it.descriptor)
        .filter(|it| !it.id().starts_with("tickwind::") || LIKELY.contains(&it.name()));
    let joined = name.replace(['_', ' '], "");
    let Some((nearest, slips)) = nearest_name(&joined, games.map(Descriptor::name).chain(OWN))
    else {
        return Ok(None);
    };
    // Components are capitalised, and most tools' properties are not. Those may well be `visible` or `body`.
    let is_capitalised = name.starts_with(char::is_uppercase);
    let is_close = slips <= if name.len() <= 5 { 1 } else { 2 };
    match (is_capitalised && is_close) || (slips == 0 && (has_field || !OWN.contains(&nearest))) {
        true => Err(format!("no component is named {name:?}; did you mean {nearest:?}?")),
        false => Ok(None),
    }
}
