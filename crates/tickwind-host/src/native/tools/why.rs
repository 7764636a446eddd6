//! The call `why`. It runs the past again, reads one field after every system, and tells who changed it.

use super::edit::is_edit_of;
use super::past::Rerun;
use super::words::Probe;
use super::{Arguments, Desk, Sight, arguments};
use crate::Outcome;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use tickwind_ecs::wire::{Value, digest};
use tickwind_ecs::{Component, Entity, Tick};
use tickwind_math::Pose;
use tickwind_sim::{Body, BodyKind, Observer, Simulation, Velocity, Walker};

/// It goes back to no further keyframe once it has taken this long.
const EFFORT: Duration = Duration::from_secs(4);
/// Changes by the same systems are told as one, unless they are more ticks apart than this.
const GAP: u64 = 10;
/// The engine's own two systems that move things.
const MOVERS: [&str; 2] = ["characters", "physics"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    entity: String,
    field: Option<String>,
    limit: Option<usize>,
    tick: Option<u64>,
}

/// Ticks in which the same systems changed the field.
struct Run {
    ticks: [Tick; 2],
    before: Option<Value>,
    /// In the last of them: each system, and what it left.
    writes: Vec<(String, Option<Value>)>,
    /// For a body that moved: what was in touch with it, by whether that is scenery and when it first was.
    touched: BTreeMap<Entity, (bool, Tick)>,
    /// And the systems of the game or its plugins that changed its speed, or that at which it walks.
    pushers: BTreeSet<String>,
}

impl Run {
    /// Adds a later one to a list.
    fn follow(self, runs: &mut Vec<Self>) {
        let writers = |run: &Self| run.writes.iter().map(|it| it.0.clone()).collect::<Vec<_>>();
        match runs
            .last_mut()
            .filter(|it| self.ticks[0].since(it.ticks[1]) <= GAP && writers(it) == writers(&self))
        {
            None => runs.push(self),
            Some(last) => {
                (last.ticks[1], last.writes) = (self.ticks[1], self.writes);
                last.pushers.extend(self.pushers);
                self.touched
                    .into_iter()
                    .for_each(|(it, when)| _ = last.touched.entry(it).or_insert(when));
            }
        }
    }

    /// Of a struct, it gives only the fields that have changed.
    fn describe(&self, sight: &Sight<'_>) -> Json {
        let has_changed = |name: &str| {
            let before = self.before.as_ref().and_then(|it| it.get(name));
            self.writes.iter().any(|write| write.1.as_ref().and_then(|it| it.get(name)) != before)
        };
        let value = |value: &Option<Value>| {
            let mut json = value.as_ref().map_or("(not there)".into(), |it| sight.json(it));
            json.as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|name, _| has_changed(name)));
            json
        };
        let by = self.writes.iter().map(|it| &*it.0).collect::<Vec<_>>().join(", then ");
        let (_, after) = self.writes.last().expect("a run has a change");
        let mut told = json!({"ticks": self.ticks.map(|it| it.0), "by": by, "from": value(&self.before), "to": value(after)});
        if self.writes.len() > 1 {
            let each = self
                .writes
                .iter()
                .map(|(system, left)| json!({"system": system, "left": value(left)}));
            told["writers_in_each_tick"] = each.collect();
        }
        let mut touched: Vec<_> = self.touched.iter().collect();
        touched.sort_by_key(|it| it.1);
        let touched = touched
            .iter()
            .take(5)
            .map(|&(&it, when)| format!("{}, from tick {}", sight.label(it), when.1));
        for (key, list) in
            [("touched_by", touched.collect()), ("pushed_by", Vec::from_iter(self.pushers.clone()))]
        {
            if !list.is_empty() {
                told[key] = list.into();
            }
        }
        told
    }
}

pub(super) fn why(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let (began, asked): (_, Asked) = (Instant::now(), arguments(given)?);
    let (limit, path) =
        (asked.limit.unwrap_or(3).clamp(1, 20), asked.field.unwrap_or("Pose".into()));
    let (probe, value, now) = desk.look(asked.tick, move |sight| {
        let probe = Probe::new(sight, &asked.entity, &path)?;
        let value = probe.read(sight.simulation.observer()).map(|it| sight.json(&it));
        Ok((probe, value, sight.simulation.tick()))
    })?;
    let (mut runs, mut until) = (Vec::new(), now);
    while runs.len() <= limit
        && until > *desk.state().timeline.ticks().start()
        && (until == now || began.elapsed() < EFFORT)
    {
        let mut rerun = Rerun::before(desk, until - 1)?;
        let (start, mut earlier) = (rerun.simulation.tick(), Vec::new());
        while rerun.simulation.tick() < until {
            trace_tick(desk, &mut rerun, &probe)?
                .into_iter()
                .for_each(|run| run.follow(&mut earlier));
        }
        runs.into_iter().for_each(|run: Run| run.follow(&mut earlier));
        (runs, until) = (earlier, start);
    }
    if runs.is_empty() && value.is_none() {
        return Err(format!(
            "the entity, or that field of it, has not been there since tick {until}"
        ));
    }
    desk.look(asked.tick, move |sight| {
        let changes: Vec<_> = runs.iter().rev().take(limit).map(|run| run.describe(sight)).collect();
        Ok(json!({"tick": now.0, "value": value, "latest_changes": changes, "looked_back_to_tick": until.0}))
    })
}

/// A closure has no name of its own, so it is told by its place in the tick.
pub(super) fn system_names(simulation: &Simulation) -> Vec<String> {
    let name = |(number, name): (usize, &str)| match name.strip_suffix("::{{closure}}") {
        Some(outer) => format!("a closure in {outer} (system {number})"),
        None => name.into(),
    };
    simulation.systems().into_iter().enumerate().map(name).collect()
}

/// Runs one tick. `None` if that leaves the field alone.
fn trace_tick(desk: &Desk, rerun: &mut Rerun, probe: &Probe) -> Outcome<Option<Run>> {
    let is_motion = [Pose::ID, Velocity::ID].contains(&probe.component.id());
    let body = probe.entity.filter(|_| is_motion);
    let speed = |game: &Observer| {
        let (solid, walker) = (game.body(body?)?, game.get::<Walker>(body?));
        let wish = walker.map(|it| (it.walk, it.velocity));
        Some(digest(&(solid.velocity(), solid.angular_velocity(), wish)))
    };
    let game = rerun.simulation.observer();
    let (before, mut held_speed) = (probe.read(game), speed(game));
    let (mut writes, mut pushers) = (Vec::<(usize, Option<Value>)>::new(), Vec::new());
    let orders = rerun.step(desk, &mut |system, game| {
        let (value, held) = (probe.read(game), writes.last().map_or(&before, |it| &it.1));
        // A NaN is unequal to itself, and its text is not.
        if value != *held && format!("{value:?}") != format!("{held:?}") {
            writes.push((system, value));
        }
        pushers.extend(
            (std::mem::replace(&mut held_speed, speed(game)) != held_speed).then_some(system),
        );
    })?;
    if writes.is_empty() {
        return Ok(None);
    }
    let (mut names, tick) = (system_names(&rerun.simulation), rerun.simulation.tick());
    if orders.iter().any(|order| is_edit_of(order, probe)) {
        names[0] = "an edit from the tools".into();
    }
    let is_moved = writes.iter().any(|it| MOVERS.contains(&&*names[it.0]));
    let pushers = pushers
        .into_iter()
        .map(|it| names[it].clone())
        .filter(|it| is_moved && !MOVERS.contains(&&**it));
    let game = rerun.simulation.observer();
    let is_scenery = |it| game.get::<Body>(it).is_some_and(|body| body.kind == BodyKind::Static);
    let touched = body.filter(|_| is_moved).map(|it| in_touch(game, it)).unwrap_or_default();
    Ok(Some(Run {
        ticks: [tick; 2],
        before,
        pushers: pushers.collect(),
        touched: touched.into_iter().map(|it| (it, (is_scenery(it), tick))).collect(),
        writes: writes.into_iter().map(|(system, value)| (names[system].clone(), value)).collect(),
    }))
}

/// What presses on a body, walks into it or holds it by a joint.
fn in_touch(game: &Observer, entity: Entity) -> Vec<Entity> {
    let contacts = game.physics().contacts().filter(|contact| contact.force > 0.0);
    let mut pairs: Vec<_> = contacts.map(|it| it.bodies.map(|id| game.entity_of(id))).collect();
    for (walker, state) in game.query::<(Entity, &Walker)>().iter() {
        pairs.extend(
            [state.hit().map(|it| it.0), state.ground()].map(|other| [Some(walker), other]),
        );
    }
    let joints = game.joints_of(entity).filter_map(|it| game.get::<tickwind_sim::Joint>(it));
    pairs.extend(joints.map(|joint| joint.entities.map(Some)));
    let pairs = pairs.into_iter().filter(|pair| pair.contains(&Some(entity)));
    pairs.flatten().flatten().filter(|&other| other != entity).collect()
}
