//! How calls speak of entities and values: `12v3` or a name for an entity, `[x, y, z]` for a vector, a name for a prefab.

use super::{Arguments, Face, Namer};
use crate::{Outcome, from_json, to_json};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use std::cell::OnceCell;
use tickwind_ecs::wire::{Schema, Value};
use tickwind_ecs::{Component, Descriptor, Entity, Tag};
use tickwind_math::Pose;
use tickwind_sim::{Body, Observer, Player, Simulation};

/// A longer list is cut short in an answer.
const LONGEST: usize = 32;
/// What stands for the world's resources, where an entity is asked for.
pub(super) const WORLD: &str = "world";

/// Reads a call's arguments. Give `T` serde's `deny_unknown_fields`.
pub fn arguments<T: DeserializeOwned>(given: Arguments) -> Outcome<T> {
    serde_json::from_value(given.into()).map_err(|cause| format!("in the arguments: {cause}"))
}

/// A world at one tick, with the words for what is in it.
pub struct Sight<'a> {
    /// The world.
    pub simulation: &'a Simulation,
    face: &'a dyn Face,
    namer: OnceCell<Namer>,
}

impl<'a> Sight<'a> {
    /// `face` names its entities.
    pub fn new(simulation: &'a Simulation, face: &'a dyn Face) -> Self {
        Self { simulation, face, namer: OnceCell::new() }
    }

    /// The entity that `12v3` stands for, alive or not.
    pub fn handle(text: &str) -> Option<Entity> {
        let (index, generation) = text.split_once('v')?;
        Some(Entity::from_parts(index.parse().ok()?, generation.parse().ok()?))
    }

    /// The entity with this handle, or the only one with this name.
    pub fn entity(&self, text: &str) -> Outcome<Entity> {
        let world = self.simulation.world();
        if let Some(entity) = Self::handle(text) {
            let gone = || format!("there is no entity {text} at tick {}", world.tick());
            return world.contains(entity).then_some(entity).ok_or_else(gone);
        }
        let mut all = world.query::<Entity>().entities();
        all.retain(|&entity| self.name(entity).eq_ignore_ascii_case(text));
        match all[..] {
            [only] => Ok(only),
            [] => Err(format!("no entity is called {text:?}; look for it with `find`")),
            _ => Err(format!(
                "{} entities are called {text:?}; give one's handle, such as {}",
                all.len(),
                all[0]
            )),
        }
    }

    /// What a person would call it. Failing all else, that is its first component of the game's, its shape, or any component.
    pub fn name(&self, entity: Entity) -> String {
        let game = self.simulation.observer();
        let of_face = || self.namer.get_or_init(|| self.face.name(game))(game, entity);
        let own = || self.games_components(entity).next().map(String::from);
        let any = || {
            let mut all = game.rules().registry().iter().map(|it| &it.descriptor);
            let held = all.find(|it| {
                it.id() != Pose::ID && self.simulation.world().encoded(entity, it).is_some()
            });
            held.map(|it| it.name().into())
        };
        let shape = || match Value::of(&game.get::<Body>(entity)?.collider) {
            Value::Variant(shape, _) => Some(shape),
            _ => None,
        };
        (game.get::<Player>(entity).map(|player| player.name.clone()))
            .or_else(of_face)
            .or_else(|| Some(game.get::<Tag>(entity)?.0.clone()))
            .or_else(own)
            .or_else(shape)
            .or_else(any)
            .unwrap_or_default()
    }

    /// Its name and its handle, as in `Crate 12v3`.
    pub fn label(&self, entity: Entity) -> String {
        format!("{} {entity}", self.name(entity)).trim_start().into()
    }

    /// The names of those of its components that are not the engine's.
    pub(super) fn games_components(&self, entity: Entity) -> impl Iterator<Item = &'static str> {
        let all = self.simulation.rules().registry().iter().map(|it| &it.descriptor);
        let own = all.filter(|it| it.id() == it.name());
        own.filter(move |it| self.simulation.world().encoded(entity, it).is_some())
            .map(Descriptor::name)
    }

    /// The name by which the registry finds a component.
    pub(super) fn name_of(&self, component: &Descriptor) -> &'static str {
        let found = self.simulation.rules().registry().find(component.name());
        if found.is_ok_and(|it| it.descriptor.id() == component.id()) {
            component.name()
        } else {
            component.id()
        }
    }

    /// The frame that its `Pose` is in.
    pub(super) fn frame(&self, entity: Entity) -> Pose {
        let game = self.simulation.observer();
        let poses = game.carriers(entity).filter_map(|it| game.get::<Pose>(it));
        poses.fold(Pose::IDENTITY, |below, above| *above * below)
    }

    /// Where it is in the world.
    pub fn pose(&self, entity: Entity) -> Option<Pose> {
        Some(self.frame(entity) * *self.simulation.world().get::<Pose>(entity)?)
    }

    /// The same to a millimetre, as JSON.
    pub fn place(&self, entity: Entity) -> Json {
        json!(self.pose(entity).map(|pose| ((pose.position * 1e3).round() / 1e3 + 0.0).to_array()))
    }

    /// As an answer gives it, with a long list cut short.
    pub fn json(&self, value: &Value) -> Json {
        to_json(&self.plain(value, LONGEST))
    }

    /// The same, whole, and with each entity left as a record.
    pub(super) fn whole_json(&self, value: &Value) -> Json {
        to_json(&self.plain(value, usize::MAX))
    }

    fn plain(&self, value: &Value, longest: usize) -> Value {
        let plain = |value: &Value| self.plain(value, longest);
        match value {
            // With the digits of an `f32` if it is one, and otherwise to a billionth.
            &Value::Float(number) if !number.is_finite() => number.to_string().into(),
            &Value::Float(number) => {
                let is_short = f64::from(number as f32) == number;
                let digits =
                    if is_short { (number as f32).to_string() } else { format!("{number:.9}") };
                Value::Float(digits.parse().unwrap_or(number))
            }
            Value::Bytes(bytes) => format!("{} bytes", bytes.len()).into(),
            Value::List(items) => {
                let more = items.len().checked_sub(longest).filter(|&more| more > 0);
                let more =
                    more.map(|more| format!("and {more} more, each read by its index").into());
                Value::List(items.iter().take(longest).map(plain).chain(more).collect())
            }
            Value::Variant(name, inside) => Value::Variant(name.clone(), plain(inside).into()),
            Value::Record(fields) => match Kind::of(fields) {
                Kind::Entity
                    if longest == LONGEST
                        && let Ok(entity) = value.to::<Entity>() =>
                {
                    entity.to_string().into()
                }
                Kind::Vector => Value::List(fields.iter().map(|it| plain(&it.1)).collect()),
                _ => {
                    let may_be_prefab = matches!(&fields[..], [(_, Value::Integer(_))]);
                    let mut prefabs =
                        self.simulation.observer().assets().ids().take_while(|_| may_be_prefab);
                    let prefab = prefabs.find(|(_, id)| Value::of(id) == *value);
                    let fields = fields.iter().map(|(name, it)| (&**name, plain(it)));
                    prefab.map_or_else(|| Value::record(fields), |(name, _)| name.into())
                }
            },
            other => other.clone(),
        }
    }

    /// What `json` means at a path within a component.
    pub(super) fn value(&self, component: &Descriptor, path: &str, json: &Json) -> Outcome<Value> {
        let mut failure = None;
        let mut look_up = |kind: &str, text: &str| {
            let assets = self.simulation.observer().assets();
            let found = match kind {
                "Entity" => self.entity(text).map(|entity| Value::of(&entity)),
                "ModelId" => assets.id(text).map(|id| Value::of(&id)).map_err(|it| it.to_string()),
                _ => return None,
            };
            found.map_err(|cause| failure = Some(cause)).ok()
        };
        let meant = component.layout().interpret(path, &untold(from_json(json)), &mut look_up);
        failure.map_or(Ok(meant), Err)
    }
}

/// With each variant as a record of one field, for the layout to tell the two apart.
fn untold(value: Value) -> Value {
    match value {
        Value::Variant(name, inside) => Value::Record(vec![(name, untold(*inside))]),
        Value::Record(fields) => {
            Value::Record(fields.into_iter().map(|it| (it.0, untold(it.1))).collect())
        }
        Value::List(items) => Value::List(items.into_iter().map(untold).collect()),
        other => other,
    }
}

/// What a record is, by the names of its fields.
enum Kind {
    Entity,
    Vector,
    Other,
}

impl Kind {
    fn of<T>(fields: &[(String, T)]) -> Self {
        match fields.iter().map(|field| &*field.0).collect::<Vec<_>>()[..] {
            ["index", "generation"] => Self::Entity,
            ["x", "y"] | ["x", "y", "z"] | ["x", "y", "z", "w"] => Self::Vector,
            _ => Self::Other,
        }
    }
}

/// What a type's JSON looks like, for an editor to be chosen by.
pub(super) fn form(schema: &Schema) -> Json {
    let each = |parts: &[(String, Schema)]| -> Json {
        parts.iter().map(|(name, part)| json!([name, form(part)])).collect()
    };
    match schema {
        Schema::Bool => "bool".into(),
        Schema::Unsigned | Schema::Signed => "integer".into(),
        Schema::F32 | Schema::F64 => "number".into(),
        Schema::Text => "text".into(),
        Schema::Rounded(_, exact) => form(exact),
        Schema::List(item) => json!({"list": form(item)}),
        Schema::Record(fields) => match Kind::of(fields) {
            Kind::Entity => "entity".into(),
            Kind::Vector => json!({"vector": fields.len()}),
            Kind::Other => json!({"fields": each(fields)}),
        },
        Schema::Choice(variants) => match &variants[..] {
            [(none, _), (some, inside)] if none == "None" && some == "Some" => {
                json!({"optional": form(inside)})
            }
            _ => json!({"one_of": each(variants)}),
        },
        _ => "bytes".into(),
    }
}

/// A field of an entity or of a resource, which can be read from any world of the game.
pub(super) struct Probe {
    /// `None` for a resource.
    pub entity: Option<Entity>,
    pub component: Descriptor,
    field: String,
}

impl Probe {
    /// An entity that is given by its handle need not be alive.
    pub fn new(sight: &Sight<'_>, entity: &str, path: &str) -> Outcome<Self> {
        let entity = (entity != WORLD)
            .then(|| Sight::handle(entity).map_or_else(|| sight.entity(entity), Ok));
        let (name, field) = path.split_once('.').unwrap_or((path, ""));
        let info = sight.simulation.rules().registry().find(name).map_err(|it| it.to_string())?;
        has_path(info.schema(), field).map_err(|cause| format!("in `{path}`, {cause}"))?;
        Ok(Self {
            entity: entity.transpose()?,
            component: info.descriptor.clone(),
            field: field.into(),
        })
    }

    /// `None` if the entity, the component or that variant is not there.
    pub fn read(&self, game: &Observer) -> Option<Value> {
        let whole = match self.entity {
            Some(entity) => game.get_named(entity, self.component.id()),
            None => game.resource_named(self.component.id()),
        };
        whole?.get(&self.field).cloned()
    }
}

fn has_path(schema: &Schema, path: &str) -> Outcome {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match schema {
        _ if path.is_empty() => Ok(()),
        Schema::Rounded(_, exact) => has_path(exact, path),
        Schema::List(item) if step.parse::<usize>().is_ok() => has_path(item, rest),
        Schema::Record(parts) | Schema::Choice(parts) => match parts.iter().find(|it| it.0 == step)
        {
            Some((_, part)) => has_path(part, rest),
            None => Err(format!(
                "there is no {step:?} among {:?}",
                parts.iter().map(|it| &it.0).collect::<Vec<_>>()
            )),
        },
        _ => Err(format!("there is no {step:?}")),
    }
}
