//! Presses that reach the rules exactly once, whatever becomes of the inputs that carry them.

use super::Frame;
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_ecs::wire::Data;

/// A press is repeated in every input for this long, which outlasts any hitch that a player would sit through.
const REPEATED_FOR: Duration = Duration::from_secs(2);

/// The latest press of an action, as a field of an input. The default is none.
///
/// A `bool` that is true for one tick is lost if that input comes late, and repeated if the next does. That is
/// no matter for a jump, but is for what toggles, such as picking up and putting down.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Press(u16);

impl Press {
    /// One that is made in this tick, as by a bot.
    pub fn at(tick: Tick) -> Self {
        Self((tick.0 % u64::from(u16::MAX)) as u16 + 1)
    }

    /// True once for each press. Keep `seen` in a replicated component of the player's.
    pub fn take(self, seen: &mut Self) -> bool {
        self != Self::default() && std::mem::replace(seen, self) != self
    }
}

impl Frame<'_> {
    /// The latest press of an action, for an [`input`](crate::Game::input) function to put in each tick's input.
    ///
    /// # Panics
    /// If nothing was ever [bound](crate::Game::bind) to that name.
    #[track_caller]
    pub fn press(&mut self, action: &str) -> Press {
        let (now, span) = (self.tick(), self.rules().ticks_in(REPEATED_FOR));
        if self.is_for_input && self.action(action).pressed {
            self.data.presses.insert(action.into(), now);
        }
        self.data.presses.retain(|_, tick| tick.0.abs_diff(now.0) < span);
        self.data.presses.get(action).map(|&tick| Press::at(tick)).unwrap_or_default()
    }
}
