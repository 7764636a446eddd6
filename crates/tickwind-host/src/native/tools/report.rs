//! The calls `status`, `logs` and `performance`.

use super::history::milliseconds;
use super::past::Rerun;
use super::why::system_names;
use super::{Arguments, Desk, arguments, time};
use crate::{Outcome, log};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::Player;

/// No list of rooms, players or systems is longer.
const LONGEST: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub(super) fn status(desk: &Desk, all: &[Arc<Desk>], given: Arguments) -> Outcome<Json> {
    let (Nothing {}, mut status) = (arguments(given)?, time::position(desk));
    let facts = desk.look(None, |sight| {
        let (world, rules) = (sight.simulation.world(), sight.simulation.rules());
        let players = world.query::<&Player>().entities();
        let listed: Vec<_> = players.iter().take(LONGEST).map(|&it| sight.label(it)).collect();
        let entities = world.query::<Entity>().count();
        Ok(json!({"game": rules.name, "tick_rate": rules.tick_rate, "entities": entities, "player_count": players.len(), "players": listed}))
    });
    // A past that cannot be run again still has its place in time, from which to go elsewhere.
    let facts = facts.unwrap_or_else(|cause| json!({"trouble": cause}));
    let mut rooms: Vec<_> =
        all.iter().map(|desk| (std::cmp::Reverse(desk.state().players), &desk.name)).collect();
    rooms.sort_by_key(|room| (!room.1.starts_with('@'), room.0));
    let rooms: Vec<_> = rooms.iter().take(4 * LONGEST).map(|room| room.1).collect();
    let problems = log::recent(|entry| entry["level"] != "info", usize::MAX).len();
    let unsaved = desk.unsaved.with(&desk.name, |changes| changes.len());
    let can_undo = desk.state().undos;
    let rest = json!({"rooms": rooms, "warnings_and_errors_in_log": problems, "can_undo": can_undo, "unsaved": unsaved});
    for more in [facts, rest] {
        more.as_object().into_iter().flatten().for_each(|(key, it)| status[key] = it.clone());
    }
    Ok(status)
}

/// The number of the log's latest entry.
pub(super) fn last_logged() -> u64 {
    log::recent(|_| true, 1).first().and_then(|entry| entry["number"].as_u64()).unwrap_or(0)
}

/// The messages of the last few warnings and errors after the entry with this number.
pub(super) fn problems_since(number: u64) -> Vec<Json> {
    let is_wanted =
        |entry: &Json| entry["level"] != "info" && entry["number"].as_u64() > Some(number);
    log::recent(is_wanted, 3).iter().map(|entry| entry["message"].clone()).collect()
}

pub(super) fn logs(given: Arguments, room: Option<String>) -> Outcome<Json> {
    #[derive(Deserialize, Default)]
    #[serde(default, deny_unknown_fields)]
    struct Asked {
        problems_only: bool,
        text: String,
        before: Option<u64>,
        limit: Option<usize>,
    }

    let asked: Asked = arguments(given)?;
    let is_wanted = |entry: &Json| {
        let message = entry["message"].as_str().unwrap_or_default().to_lowercase();
        (!asked.problems_only || entry["level"] != "info")
            && message.contains(&asked.text.to_lowercase())
            && asked.before.is_none_or(|before| entry["number"].as_u64() < Some(before))
            && room.as_ref().is_none_or(|room| entry["room"] == **room)
    };
    let entries = log::recent(is_wanted, usize::MAX);
    let earlier = entries.len().saturating_sub(asked.limit.unwrap_or(20).min(200));
    Ok(json!({"earlier_entries": earlier, "entries": entries[earlier..]}))
}

/// Systems are timed on a rerun of the last second, so that a room does not read the clock for them.
pub(super) fn performance(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let (Nothing {}, to) = (arguments(given)?, desk.tick(None)?);
    let state = desk.state();
    let from = (to - state.timeline.rules.tick_rate.into()).max(*state.timeline.ticks().start());
    let whole: Vec<_> =
        (from.0 + 1..=to.0).filter_map(|it| state.timeline.took(Tick(it))).collect();
    drop(state);

    let mut rerun = Rerun::before(desk, from)?;
    let mut times: Vec<_> =
        system_names(&rerun.simulation).into_iter().map(|it| (Duration::ZERO, it)).collect();
    while rerun.simulation.tick() < to {
        let (is_timed, mut last) = (rerun.simulation.tick() >= from, Instant::now());
        rerun.step(desk, &mut |system, _| {
            let began = std::mem::replace(&mut last, Instant::now());
            times[system].0 += (last - began) * u32::from(is_timed);
        })?;
    }
    times.sort_by(|a, b| b.cmp(a));
    let mean = |sum: Duration| milliseconds(sum / to.since(from).max(1) as u32);
    let systems: Vec<_> =
        times.iter().take(LONGEST / 2).map(|(time, name)| json!([name, mean(*time)])).collect();
    let mut report = json!({"ticks": [from.0, to.0], "slowest_systems_ms": systems});
    if desk.is_live() {
        let longest = whole.iter().max().copied().map(milliseconds);
        report["whole_tick_ms"] = json!({"mean": mean(whole.iter().sum()), "longest": longest});
        report["links"] = desk.visit(|server| {
            let link = |player| {
                let (stats, game) = (server.stats(player)?, server.simulation().observer());
                Some(json!({
                    "player": game.get::<Player>(game.player(player)?)?.name,
                    "round_trip_ms": stats.round_trip.as_millis() as u64,
                    "bytes_sent": stats.bytes_sent,
                    "mispredicted_ticks": stats.mismatches,
                    "late_inputs": stats.late_inputs,
                }))
            };
            Ok(server.guests().filter_map(link).take(LONGEST).collect())
        })?;
    }
    Ok(report)
}
