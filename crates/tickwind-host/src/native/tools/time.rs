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
    let (Asked { action, ticks, tick }, _turn) = (arguments(given)?, lock(&desk.undos));
    // All is checked first, so that a call which is refused has paused nothing.
    match (&action, ticks, tick) {
        (Action::Resume, None, None) => return desk.resume().map(|()| position(desk)),
        (Action::Restore, None, None) if !desk.is_live() || desk.is_stored => {
            let cause = if desk.is_live() {
                "it would undo or double what has been stored"
            } else {
                "it is a replay"
            };
            return Err(format!(
                "this cannot be restored, since {cause}; a `scenario` can start from here"
            ));
        }
        (Action::Step, Some(ticks), None) if ticks > MOST_STEPS => {
            return Err(format!("a step is at most {MOST_STEPS} ticks"));
        }
        (Action::GoTo, None, Some(_)) => _ = desk.tick(tick)?,
        (Action::Step | Action::Rewind, _, None)
        | (Action::Pause | Action::Restore, None, None) => {}
        _ => return Err(
            "only `step` and `rewind` take `ticks`, and only `go_to` takes `tick`, which it needs"
                .into(),
        ),
    }
    desk.pause()?;
    let (first, last) = desk.state().timeline.ticks().into_inner();
    let (at, ticks) = (desk.tick(tick)?, ticks.unwrap_or(1));
    let to = match action {
        Action::Step => at + ticks,
        Action::Rewind => first.max(at - ticks),
        Action::Restore => return restore(desk, at),
        _ => at,
    };
    if desk.is_live() {
        desk.run_until(to)?;
    }
    desk.state().cursor = Some(to).filter(|&to| to < last);
    Ok(position(desk))
}

impl Desk {
    /// Stops a room's time, and returns once no tick is under way.
    pub fn pause(&self) -> Outcome {
        if !self.is_paused() {
            self.state().pace = Pace::Paused { until: Tick(0) };
            self.visit(|_| Ok(()))?;
        }
        Ok(())
    }

    /// Looks at the present again, and lets its time run.
    pub fn resume(&self) -> Outcome {
        self.is_live().then_some(()).ok_or("a replay does not run by itself; `step` through it")?;
        let mut state = self.state();
        if let Pace::Paused { .. } = state.pace {
            (state.pace, state.cursor) = (Pace::Running, None);
        }
        Ok(())
    }

    /// Waits until a room has run `tick`, which it does even if it is paused meanwhile.
    pub(super) fn run_until(&self, tick: Tick) -> Outcome {
        self.wait(|state| {
            if let Pace::Paused { until } = &mut state.pace {
                *until = tick.max(*until);
            }
            *state.timeline.ticks().end() >= tick
        })
    }
}

/// The room opens again, as it does for a new build, and its players come back to their seats.
fn restore(desk: &Desk, tick: Tick) -> Outcome<Json> {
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
