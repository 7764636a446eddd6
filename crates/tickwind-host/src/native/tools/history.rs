//! The call `history`: a field, or the time that a tick took, at even steps through the timeline.

use super::past::Past;
use super::words::Probe;
use super::{Arguments, Desk, Sight, arguments};
use crate::Outcome;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::time::{Duration, Instant};
use tickwind_ecs::Tick;

/// How far back it looks unless told, and the furthest.
const SPAN: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(180));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    entity: Option<String>,
    field: Option<String>,
    from: Option<u64>,
    to: Option<u64>,
    points: Option<u64>,
}

pub(super) fn history(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let asked: Asked = arguments(given)?;
    let to = desk.tick(asked.to)?;
    let (rules, first) = {
        let state = desk.state();
        (state.timeline.rules.clone(), *state.timeline.ticks().start())
    };
    let from = asked.from.map_or(to - rules.ticks_in(SPAN.0), Tick).max(first);
    if from > to || to.since(from) > rules.ticks_in(SPAN.1) {
        return Err(format!("`from` must be at most {} ticks before `to`", rules.ticks_in(SPAN.1)));
    }
    let gaps = (asked.points.unwrap_or(10).clamp(2, 600) - 1).min(to.since(from)).max(1);
    let mut ticks: Vec<_> = (0..=gaps).map(|step| from + to.since(from) * step / gaps).collect();
    ticks.dedup();
    let probe = match (asked.entity, asked.field) {
        (Some(entity), Some(field)) => {
            Some(desk.look(asked.to, move |it| Probe::new(it, &entity, &field))?)
        }
        (None, None) => None,
        _ => {
            return Err(
                "give both `entity` and `field`, or neither for the time that ticks took".into()
            );
        }
    };
    let (mut past, mut last) = (Past::default(), from);
    let mut sample = |tick: Tick| -> Outcome<Json> {
        let since = std::mem::replace(&mut last, tick);
        let took = match &probe {
            Some(probe) => {
                let sight = Sight::new(past.seek(desk, tick)?, &*desk.face);
                return Ok(json!(
                    probe.read(sight.simulation.observer()).map(|it| sight.json(&it))
                ));
            }
            // The longest since the last point, so that a hitch shows.
            None if desk.is_live() => {
                let state = desk.state();
                (tick.min(since + 1).0..=tick.0)
                    .filter_map(|it| state.timeline.took(Tick(it)))
                    .max()
            }
            None => {
                past.seek(desk, first.max(tick - 1))?;
                let began = Instant::now();
                past.seek(desk, tick).map(|_| Some(began.elapsed()))?
            }
        };
        Ok(json!(took.map(milliseconds)))
    };
    let points = ticks
        .into_iter()
        .map(|tick| Ok(json!([tick.0, sample(tick)?])))
        .collect::<Outcome<Vec<_>>>()?;
    let key = if probe.is_some() { "by_tick" } else { "milliseconds_by_tick" };
    Ok(json!({key: points}))
}

/// To a microsecond.
pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
