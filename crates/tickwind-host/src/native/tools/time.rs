//! The calls `time`, which pauses a room and chooses the tick to look at, and `still`, by which a page draws that.

use super::{Arguments, Desk, Pace, arguments, lock};
use crate::Outcome;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwind_ecs::Tick;
use tickwind_sim::blend::Still;

/// The most ticks that one call steps a room by.
const MOST_STEPS: u64 = 3600;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Pause,
    Resume,
    Step,
    Rewind,
    GoTo,
    Restore,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    action: Action,
    ticks: Option<u64>,
    tick: Option<u64>,
}

pub(super) fn time(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let asked: Asked = arguments(given)?;
    if let Action::Resume = asked.action {
        desk.resume()?;
        return Ok(position(desk));
    }
    desk.pause()?;
    let (first, last) = desk.state().timeline.ticks().into_inner();
    let at = desk.tick(None)?;
    let to = match (asked.action, asked.ticks, asked.tick) {
        (Action::Pause, None, None) => at,
        (Action::Step, Some(ticks), None) if ticks > MOST_STEPS => {
            return Err(format!("a step is at most {MOST_STEPS} ticks"));
        }
        (Action::Step, ticks, None) => at + ticks.unwrap_or(1),
        (Action::Rewind, ticks, None) => first.max(at - ticks.unwrap_or(1)),
        (Action::GoTo, None, Some(tick)) => desk.tick(Some(tick))?,
        (Action::Restore, None, None) => return restore(desk, at),
        _ => return Err("`step` and `rewind` take `ticks`, and `go_to` needs `tick`".into()),
    };
    if to > last && desk.is_live() {
        desk.state().pace = Pace::Paused { steps: to.since(last) };
        desk.wait(|state| *state.timeline.ticks().end() >= to)?;
    }
    desk.state().cursor = Some(to).filter(|&to| to < last);
    Ok(position(desk))
}

impl Desk {
    /// Stops a room's time, and returns once no tick is under way.
    pub fn pause(&self) -> Outcome {
        if !self.is_paused() {
            self.state().pace = Pace::Paused { steps: 0 };
            self.visit(|_| Ok(()))?;
        }
        Ok(())
    }

    /// Looks at the present again, and lets its time run.
    pub fn resume(&self) -> Outcome {
        self.is_live().then_some(()).ok_or("a replay does not run by itself; `step` through it")?;
        let mut state = self.state();
        (state.pace, state.cursor) = (Pace::Running, None);
        Ok(())
    }
}

/// The room opens again, as it does for a new build, and its players come back to their seats.
fn restore(desk: &Desk, tick: Tick) -> Outcome<Json> {
    if !desk.is_live() || desk.is_stored {
        let cause = if desk.is_live() {
            "it would undo or double what has been stored"
        } else {
            "it is a replay"
        };
        return Err(format!(
            "this cannot be restored, since {cause}; a `scenario` can start from here"
        ));
    }
    let save = desk.save()?;
    desk.state().pace = Pace::Restoring(save);
    desk.wait(|state| state.has_closed)?;
    Ok(json!({"tick": tick.0, "is_paused": true, "timeline": [tick.0, tick.0]}))
}

/// Where a desk stands in time.
pub(super) fn position(desk: &Desk) -> Json {
    let (is_paused, state) = (desk.is_paused(), desk.state());
    let (first, last) = state.timeline.ticks().into_inner();
    json!({"tick": state.cursor.unwrap_or(last).0, "is_paused": is_paused, "timeline": [first.0, last.0]})
}

/// A [patch](Still::patch) to the tick that is being looked at, from the still that has the number `after`.
pub(super) fn still(desk: &Desk, given: Arguments) -> Outcome<Json> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Since {
        after: Option<u64>,
    }

    let (Since { after }, tick, mut past) = (arguments(given)?, desk.tick(None)?, lock(&desk.past));
    past.seek(desk, tick)?;
    let touched = past.touched.replace(Default::default()).filter(|_| after == Some(past.number));
    let patch = Still::patch(past.seek(desk, tick)?, touched.map(Vec::from_iter));
    // It is random, so that a still of another desk or server is not taken for this one's.
    past.number = u32::from_le_bytes(crate::random()?).into();
    Ok(json!({"tick": tick.0, "number": past.number, "patch": BASE64_STANDARD.encode(patch)}))
}
