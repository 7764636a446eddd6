//! One player's inputs, from their arrival to their tick.

use super::PlayerStats;
use crate::protocol::{INPUT_HOLD, Inputs, LAG_STEPS, MAX_LEAD, TickInput};
use crate::tick_map::TickMap;
use tickwind_ecs::Tick;
use tickwind_sim::{Order, PlayerId, Rules};

/// How many packets with nothing new a client may send for each tick. An honest one sends one.
const REPEATS_A_TICK: u32 = 4;
/// How many may come together, as an honest client's do after its link has stalled.
const REPEATS_AT_ONCE: u32 = 300;

/// At most one input for each coming tick, so sending more gains a player nothing.
#[derive(Default)]
pub(super) struct InputBuffer {
    coming: TickMap<TickInput>,
    /// The latest tick for which an input has come, in time or not.
    newest: Tick,
    /// The last tick that had an input of its own, or at which a late one stood in.
    fed_at: Tick,
    /// What the simulation was last told.
    current: TickInput,
    /// Packets with nothing new that have yet to be forgiven. At most [`REPEATS_AT_ONCE`].
    repeats: u32,
}

impl InputBuffer {
    /// Takes in a packet's inputs, when `next` is the next tick to run. False if the packet names a
    /// tick too far ahead.
    pub fn take(
        &mut self,
        inputs: &Inputs,
        next: Tick,
        rules: &Rules,
        stats: &mut PlayerStats,
    ) -> bool {
        if inputs.newest > next + rules.ticks_in(MAX_LEAD) {
            stats.refused_inputs += 1;
            return false;
        }
        let known = self.newest;
        for (ago, input) in (0..).zip(&inputs.ticks) {
            let tick = inputs.newest - ago;
            let (late, stands_in) = (tick < next, ago == 0 && tick > known);
            stats.late_inputs += u64::from(late && tick > known);
            if (late && !stands_in) || (!late && tick <= known && self.coming.get(tick).is_some()) {
                continue;
            }
            if input.input.as_ref().is_some_and(|bytes| !rules.accepts_input(bytes)) {
                stats.refused_inputs += 1;
                continue;
            }
            // With nothing newer to go by, a late input is the best guess at the next.
            self.coming.insert(tick.max(next), input.clone());
            self.newest = self.newest.max(tick);
        }
        if inputs.newest <= known {
            stats.refused_inputs += u64::from(self.repeats == REPEATS_AT_ONCE);
            self.repeats = (self.repeats + 1).min(REPEATS_AT_ONCE);
        }
        true
    }

    /// How many ticks of input are waiting after `tick`.
    pub fn lead(&self, tick: Tick) -> u64 {
        self.newest.since(tick)
    }

    /// Adds the orders for `tick`. Without an input the last one holds briefly, then the default.
    pub fn orders(&mut self, player: PlayerId, tick: Tick, rules: &Rules, orders: &mut Vec<Order>) {
        self.repeats = self.repeats.saturating_sub(REPEATS_A_TICK);
        let next = match self.coming.pop_through(tick) {
            Some((_, input)) => {
                self.fed_at = tick;
                input
            }
            None if tick.since(self.fed_at) > rules.ticks_in(INPUT_HOLD) => TickInput::default(),
            None => self.current.clone(),
        };
        // In every tick, as on the client, since a system may have written to the last.
        orders.push(Order::Input(player, next.input.clone()));
        if next.lag != self.current.lag {
            orders.push(Order::Lag(player, f32::from(next.lag) / LAG_STEPS));
        }
        self.current = next;
    }
}
