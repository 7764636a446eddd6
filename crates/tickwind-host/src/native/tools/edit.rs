//! The call `edit`. Each edit is one order, so it is recorded, and a replay does the same.

use super::find::fields;
use super::words::{Probe, WORLD};
use super::{Arguments, Change, Desk, Sight, arguments, lock};
use crate::Outcome;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use tickwind_ecs::wire::{Bytes, Value, decode};
use tickwind_ecs::{Component, Descriptor, Entity};
use tickwind_math::{DVec3, Pose, Quat};
use tickwind_sim::{Authority, Message, Order, Player, Rules, Velocity};

/// How many edits can be undone.
const UNDOS: usize = 200;

/// The order.
#[derive(Component, Clone)]
struct Edit {
    /// `None` makes one.
    entity: Option<Entity>,
    /// By id, each whole. `None` takes one away.
    components: Vec<(String, Option<Bytes>)>,
    despawns: bool,
}

/// The entity that a world's last edit has made.
#[derive(Default)]
struct Spawned(Option<Entity>);

pub(crate) fn register(rules: &mut Rules) {
    rules.on_order(carry_out);
}

fn carry_out(game: &mut Authority, edit: Edit) {
    let entity = edit.entity.unwrap_or_else(|| game.spawn(()));
    game.cache::<Spawned>().0 = Some(entity);
    for (id, bytes) in edit.components {
        let Some(bytes) = bytes else {
            game.remove_named(entity, &id);
            continue;
        };
        let schema = game.rules().registry().find(&id).ok().map(|it| it.schema());
        match (decode::<Pose>(&bytes), schema.and_then(|schema| schema.describe(&bytes).ok())) {
            (Ok(pose), _) if id == Pose::ID && edit.entity.is_some() => game.teleport(entity, pose),
            (_, Some(value)) => game.set_named(entity, &id, value),
            _ => game.fault(format!("an edit of `{id}` was made for another build")),
        }
    }
    if edit.despawns {
        game.despawn(entity);
    }
}

/// Whether an order is an edit that makes, despawns or gives a value to what is being probed.
pub(super) fn is_edit_of(order: &Order, probe: &Probe) -> bool {
    let Order::Custom(message) = order else { return false };
    message.open::<Edit>().is_some_and(|edit| {
        let writes = edit.components.iter().any(|it| it.0 == probe.component.id());
        edit.entity.is_none_or(|it| Some(it) == probe.entity) && (writes || edit.despawns)
    })
}

/// What is to be done to one entity, by paths.
#[derive(Clone, Default)]
pub(super) struct Plan {
    entity: Option<Entity>,
    /// `None` takes a component away.
    writes: Vec<(String, Option<Value>)>,
    despawns: bool,
}

/// Each edit that can be undone, with how many changes were unsaved before it, unless it has been saved, and
/// the entity that undoing it brings back.
pub(super) type Undos = Vec<(Plan, Option<usize>, Option<Entity>)>;

impl Desk {
    /// Gives `save` all that has been edited since it last succeeded.
    pub fn save_edits<T>(&self, save: impl FnOnce(Vec<Change>) -> Outcome<T>) -> Outcome<T> {
        let mut undos = lock(&self.undos);
        let saved = save(self.unsaved.with(&self.name, |changes| changes.clone()))?;
        self.unsaved.with(&self.name, Vec::clear);
        undos.iter_mut().for_each(|undo| undo.1 = None);
        Ok(saved)
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Asked {
    entity: Option<String>,
    spawn: bool,
    copy: Option<String>,
    set: Map<String, Json>,
    remove: Vec<String>,
    move_to: Option<[f64; 3]>,
    turn_to: Option<[f32; 4]>,
    despawn: bool,
    undo: bool,
    /// For the inspector: whether this goes on with the last edit, as a drag does, and is undone with it.
    merge: bool,
}

impl Asked {
    fn plan(&self, sight: &Sight<'_>) -> Outcome<Plan> {
        let entity = match (self.entity.as_deref(), self.spawn || self.copy.is_some()) {
            _ if self.undo => return Err("`undo` goes alone, and only to a running room".into()),
            (Some(WORLD), _) => return Err("resources can only be read".into()),
            (Some(entity), false) => Some(sight.entity(entity)?),
            (None, true) if !self.despawn => None,
            _ => return Err("give either `entity`, or `spawn` or `copy` to make one".into()),
        };
        let game = sight.simulation.observer();
        let copied = self.copy.as_ref().map(|it| sight.entity(it)).transpose()?;
        let is_player =
            entity.filter(|_| self.despawn).or(copied).is_some_and(|it| game.has::<Player>(it));
        let mut named = self.set.keys().chain(&self.remove);
        let is_of_seat =
            named.any(|path| split(sight, path).is_ok_and(|it| it.0.id() == Player::ID));
        if is_of_seat || is_player {
            return Err("a player comes and goes only by joining and leaving".into());
        }
        let mut writes = copied.map(|it| everything(sight, it)).unwrap_or_default();
        for (path, json) in &self.set {
            let (component, field) = split(sight, path)?;
            let value =
                sight.value(component, field, json).map_err(|it| format!("in `{path}`, {it}"))?;
            writes.push((path.clone(), Some(value)));
        }
        let source = entity.or(copied);
        let back = source.map_or(Pose::IDENTITY, |it| sight.frame(it)).inverse();
        let mut write = |path: &str, value| writes.push((format!("tickwind::{path}"), Some(value)));
        if let Some(point) = self.move_to {
            write("Pose.position", Value::of(&(back * Pose::from(DVec3::from(point))).position));
        }
        if let Some(rotation) = self.turn_to.map(|it| Quat::from_array(it).normalize()) {
            rotation
                .is_finite()
                .then_some(())
                .ok_or("`turn_to` must be a quaternion, [x, y, z, w]")?;
            write("Pose.rotation", Value::of(&(back.rotation * rotation)));
        }
        let is_moved = self.move_to.is_some() || self.turn_to.is_some();
        let sets_velocity = self.set.keys().any(|path| path.starts_with("Velocity"));
        if is_moved && !sets_velocity && source.is_some_and(|it| game.has::<Velocity>(it)) {
            write("Velocity", Value::of(&Velocity::default()));
        }
        writes.extend(self.remove.iter().map(|name| (name.clone(), None)));
        match entity.is_some() && writes.is_empty() && !self.despawn {
            true => Err("give `set`, `remove`, `move_to`, `turn_to` or `despawn`".into()),
            false => Ok(Plan { entity, writes, despawns: self.despawn }),
        }
    }
}

fn split<'a, 'b>(sight: &Sight<'a>, path: &'b str) -> Outcome<(&'a Descriptor, &'b str)> {
    let (name, field) = path.split_once('.').unwrap_or((path, ""));
    let info = sight.simulation.rules().registry().find(name).map_err(|cause| cause.to_string())?;
    Ok((&info.descriptor, field))
}

fn everything(sight: &Sight<'_>, entity: Entity) -> Vec<(String, Option<Value>)> {
    let game = sight.simulation.observer();
    let ids = game.rules().registry().iter().map(|it| it.descriptor.id());
    ids.map(|id| (id.into(), game.get_named(entity, id))).filter(|it| it.1.is_some()).collect()
}

impl Plan {
    /// Its order, the plan that would undo it, and what it changes of an entity that is already there.
    fn prepare(&self, sight: &Sight<'_>) -> Outcome<(Message, Self, Vec<Change>)> {
        let (game, world) = (sight.simulation.observer(), sight.simulation.world());
        if let Some(gone) = self.entity.filter(|&it| !world.contains(it)) {
            return Err(format!("the entity {gone} has gone"));
        }
        let (mut components, mut changes) = (BTreeMap::<&str, Option<Bytes>>::new(), Vec::new());
        let mut undo =
            Self { entity: self.entity, writes: Vec::new(), despawns: self.entity.is_none() };
        for (path, value) in &self.writes {
            let (component, field) = split(sight, path)?;
            let (id, name) = (component.id(), sight.name_of(component));
            let held =
                components.entry(id).or_insert_with(|| world.encoded(self.entity?, component));
            if value.is_none() && (held.is_none() || !field.is_empty()) {
                return Err(format!("the entity has no component `{path}` to remove"));
            }
            let assign = |value| component.layout().assign(held.as_deref(), field, value);
            let written = value.as_ref().map(assign).transpose();
            *held = written.map_err(|cause| format!("`{name}` cannot take that value: {cause}"))?;
            let Some(entity) = self.entity else { continue };
            // A field that was not there, as in another variant, is taken back with its whole component.
            let (before, path) = (game.get_named(entity, id), format!("{name}.{field}"));
            let path = path.trim_end_matches('.').to_owned();
            let part = before.as_ref().and_then(|whole| whole.get(field)).cloned();
            undo.writes
                .insert(0, if part.is_some() { (path.clone(), part) } else { (id.into(), before) });
            let after = held.as_ref().and_then(|bytes| component.schema().describe(bytes).ok());
            changes.extend(record(sight, entity, (component, field), after));
        }
        undo.writes.dedup();
        if let Some(entity) = self.entity.filter(|_| self.despawns) {
            undo = Self { entity: None, writes: everything(sight, entity), despawns: false };
            let (mut left, mut gone) = (vec![entity], BTreeSet::new());
            while let Some(next) = left.pop() {
                left.extend(gone.insert(next).then(|| world.children(next)).into_iter().flatten());
            }
            changes.extend(gone.into_iter().map(|it| change(sight, it, String::new(), Json::Null)));
        }
        let components = components.into_iter().map(|(id, bytes)| (id.into(), bytes)).collect();
        Ok((
            Message::new(&Edit { entity: self.entity, components, despawns: self.despawns }),
            undo,
            changes,
        ))
    }
}

fn change(sight: &Sight<'_>, entity: Entity, path: String, value: Json) -> Change {
    Change {
        tick: sight.simulation.tick().0 + 1,
        entity: (entity.index(), entity.generation()),
        path,
        value,
    }
}

/// What a write to a field is saved as, given the whole component `after` it.
fn record(
    sight: &Sight<'_>,
    entity: Entity,
    (component, field): (&Descriptor, &str),
    after: Option<Value>,
) -> Vec<Change> {
    let name = sight.name_of(component);
    let Some(after) = after else { return vec![change(sight, entity, name.into(), Json::Null)] };
    let fields = match field {
        _ if component.id() == Pose::ID => ["position", "rotation"]
            .into_iter()
            .filter(|it| field.is_empty() || field.starts_with(it))
            .collect(),
        // Alone, the name with `null` would take the component away.
        "" if sight.json(&after).is_null() => vec!["0"],
        _ => vec![field],
    };
    let saved = |field: &str| {
        let path = format!("{name}.{field}").trim_end_matches('.').into();
        Some(change(sight, entity, path, sight.whole_json(after.get(field)?)))
    };
    fields.into_iter().filter_map(saved).collect()
}

/// The order that does what these arguments of `edit` ask, for a server that has no desk.
pub fn edit_order(sight: &Sight<'_>, given: Arguments) -> Outcome<Message> {
    Ok(arguments::<Asked>(given)?.plan(sight)?.prepare(sight)?.0)
}

pub(super) fn edit(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let is_undo = given.len() == 1 && given.get("undo") == Some(&true.into());
    let (asked, mut undos): (Asked, _) = (arguments(given)?, lock(&desk.undos));
    if desk.is_live() && !desk.is_in_present() {
        return Err(
            "the past cannot be changed; make it the present with `restore`, or `resume`".into()
        );
    }
    let undone = is_undo.then(|| undos.pop().ok_or("there is nothing to undo")).transpose()?;
    desk.state().undos = undos.len();
    let (face, merges, planned) = (desk.face.clone(), asked.merge, undone.clone().map(|it| it.0));
    let (tick, target, mut undo, changes) = desk.visit(move |server| {
        let sight = Sight::new(server.simulation(), &*face);
        let plan = planned.map_or_else(|| asked.plan(&sight), Ok)?;
        let ((order, undo, changes), tick) = (plan.prepare(&sight)?, sight.simulation.tick() + 1);
        drop(sight);
        server.order(order);
        Ok((tick, plan.entity, undo, changes))
    })?;
    desk.run_until(tick)?;
    let spawned = || desk.visit(|server| Ok(server.simulation().observer().cache::<Spawned>().0));
    let entity = if target.is_some() { target } else { spawned()? };

    let paths: Vec<_> =
        changes.iter().map(|it| it.path.clone()).filter(|it| !it.is_empty()).collect();
    desk.unsaved.with(&desk.name, |unsaved| match (undone, undos.last()) {
        (Some((_, mark, old)), _) => {
            unsaved.extend(changes);
            mark.inspect(|&length| unsaved.truncate(length));
            // What is brought back has a new handle.
            let earlier = undos.iter_mut().filter(|it| old.is_some() && it.0.entity == old);
            earlier.for_each(|it| it.0.entity = entity);
        }
        (None, Some((last, mark, _))) if merges && last.entity == target => {
            mark.inspect(|&length| unsaved.truncate(length));
            unsaved.extend(changes);
        }
        (None, _) => {
            let brings_back = target.filter(|_| undo.entity.is_none());
            undo.entity = if undo.despawns { entity } else { undo.entity };
            undos.push((undo, Some(unsaved.len()), brings_back));
            unsaved.extend(changes);
        }
    });
    let excess = undos.len().saturating_sub(UNDOS);
    undos.drain(..excess);
    desk.state().undos = undos.len();
    // As they are after the tick, so that it shows if a system has written over them.
    let handle = entity.map(|it| it.to_string()).unwrap_or_default();
    let read = handle.clone();
    let now = desk.look(None, move |sight| fields(sight, &read, &paths))?;
    Ok(json!({"tick": tick.0, "entity": handle, "now": now}))
}
