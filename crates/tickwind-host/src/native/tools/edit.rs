//! The call `edit`. Each edit is one order, so it is recorded, and a replay does the same.

use super::find::fields;
use super::words::WORLD;
use super::{Arguments, Desk, Pace, Sight, arguments, lock};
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

/// Whether an order is an edit.
pub(super) fn is_edit(order: &Order) -> bool {
    matches!(order, Order::Custom(message) if message.open::<Edit>().is_some())
}

/// One thing that an edit has done, for a [`Face`](super::Face) to save.
#[derive(Clone)]
#[non_exhaustive]
pub struct Change {
    /// What it was done to.
    pub entity: Entity,
    /// The component and the field. It is empty if the entity was despawned.
    pub path: String,
    /// The whole component afterwards. `None` if it has gone.
    pub component: Option<Value>,
}

/// What is to be done to one entity, by paths.
#[derive(Clone, Default)]
struct Plan {
    entity: Option<Entity>,
    /// `None` takes a component away.
    writes: Vec<(String, Option<Value>)>,
    despawns: bool,
}

/// What can be undone at a desk, and what has yet to be saved.
#[derive(Default)]
pub(super) struct Edits {
    /// Each with how many changes were unsaved before it, unless it has been saved, and the entity that it brings back.
    undos: Vec<(Plan, Option<usize>, Option<Entity>)>,
    unsaved: Vec<Change>,
}

impl Edits {
    pub fn counts(&self) -> Json {
        json!({"can_undo": self.undos.len(), "unsaved": self.unsaved.len()})
    }
}

impl Desk {
    /// Gives `save` all that has been edited since it last succeeded.
    pub fn save_edits<T>(&self, save: impl FnOnce(&[Change]) -> Outcome<T>) -> Outcome<T> {
        let mut edits = lock(&self.edits);
        let saved = save(&edits.unsaved)?;
        edits.unsaved.clear();
        edits.undos.iter_mut().for_each(|undo| undo.1 = None);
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
            (Some(WORLD), _) => return Err("resources can only be read".into()),
            (Some(entity), false) => Some(sight.entity(entity)?),
            (None, true) if !self.despawn => None,
            _ => return Err("give either `entity`, or `spawn` or `copy` to make one".into()),
        };
        let game = sight.simulation.observer();
        let copied = self.copy.as_ref().map(|it| sight.entity(it)).transpose()?;
        if entity.filter(|_| self.despawn).or(copied).is_some_and(|it| game.has::<Player>(it)) {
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
            let component = held.as_ref().and_then(|bytes| component.schema().describe(bytes).ok());
            changes.push(Change { entity, path, component });
        }
        undo.writes.dedup();
        if let Some(entity) = self.entity.filter(|_| self.despawns) {
            undo = Self { entity: None, writes: everything(sight, entity), despawns: false };
            let (mut left, mut gone) = (vec![entity], BTreeSet::new());
            while let Some(next) = left.pop() {
                left.extend(gone.insert(next).then(|| world.children(next)).into_iter().flatten());
            }
            changes.extend(gone.into_iter().map(|entity| Change {
                entity,
                path: String::new(),
                component: None,
            }));
        }
        let components = components.into_iter().map(|(id, bytes)| (id.into(), bytes)).collect();
        Ok((
            Message::new(&Edit { entity: self.entity, components, despawns: self.despawns }),
            undo,
            changes,
        ))
    }
}

/// The order that does what these arguments of `edit` ask, for a server that has no desk.
pub fn edit_order(sight: &Sight<'_>, given: Arguments) -> Outcome<Message> {
    Ok(arguments::<Asked>(given)?.plan(sight)?.prepare(sight)?.0)
}

pub(super) fn edit(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let (asked, mut edits): (Asked, _) = (arguments(given)?, lock(&desk.edits));
    if desk.is_live() && !desk.is_in_present() {
        return Err(
            "the past cannot be changed; make it the present with `restore`, or `resume`".into()
        );
    }
    let undone =
        asked.undo.then(|| edits.undos.pop().ok_or("there is nothing to undo")).transpose()?;
    let (face, merges, planned) = (desk.face.clone(), asked.merge, undone.clone().map(|it| it.0));
    let (tick, target, mut undo, changes) = desk.visit(move |server| {
        let sight = Sight::new(server.simulation(), &*face);
        let plan = planned.map_or_else(|| asked.plan(&sight), Ok)?;
        let ((order, undo, changes), tick) = (plan.prepare(&sight)?, sight.simulation.tick() + 1);
        drop(sight);
        server.order(order);
        Ok((tick, plan.entity, undo, changes))
    })?;
    if let Pace::Paused { steps } = &mut desk.state().pace {
        *steps = (*steps).max(1);
    }
    desk.wait(|state| *state.timeline.ticks().end() >= tick)?;
    let spawned = || desk.visit(|server| Ok(server.simulation().observer().cache::<Spawned>().0));
    let entity = if target.is_some() { target } else { spawned()? };

    let (unsaved, paths) =
        (edits.unsaved.len(), changes.iter().filter(|it| it.component.is_some()));
    let paths: Vec<_> = paths.map(|it| it.path.clone()).collect();
    edits.unsaved.extend(changes);
    match undone {
        Some((_, mark, old)) => {
            mark.inspect(|&length| edits.unsaved.truncate(length));
            // What is brought back has a new handle.
            let earlier = edits.undos.iter_mut().filter(|it| old.is_some() && it.0.entity == old);
            earlier.for_each(|it| it.0.entity = entity);
        }
        None if merges && edits.undos.last().is_some_and(|last| last.0.entity == target) => {}
        None => {
            let brings_back = target.filter(|_| undo.entity.is_none());
            undo.entity = if undo.despawns { entity } else { undo.entity };
            edits.undos.push((undo, Some(unsaved), brings_back));
            let excess = edits.undos.len().saturating_sub(UNDOS);
            edits.undos.drain(..excess);
        }
    }
    // As they are after the tick, so that it shows if a system has written over them.
    let handle = entity.map(|it| it.to_string()).unwrap_or_default();
    let read = handle.clone();
    let now = desk.look(None, move |sight| fields(sight, &read, &paths))?;
    Ok(json!({"tick": tick.0, "entity": handle, "now": now}))
}
