//! When a client is sent a sync, and whether an exact one is worth its bytes.

use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_sim::Rules;

/// An exact sync of at most this many bytes is cheap enough to be repeated whenever it is wrong.
pub(super) const SMALL_SYNC: usize = 2000;
/// The least time between two syncs, so that a crowd costs a bounded share of the tick.
const URGENT: Duration = Duration::from_millis(33);
/// The same while the player's own things are where they should be, and only their surroundings are not.
const RELAXED: Duration = Duration::from_millis(120);
/// The same when nothing in those surroundings moves.
const IDLE: Duration = Duration::from_secs(1);
/// The bytes a second that rough syncs take at most.
const ROUGH_RATE: f32 = 20_000.0;
/// A large exact sync has failed if it goes wrong sooner than this.
const WORTHWHILE: Duration = Duration::from_secs(1);
/// The least and the most time for which a client is sent rough syncs before an exact one is tried.
const BACK_OFF: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(8)];

/// Relaying has failed if it ends sooner than this. It is then not tried again for up to this long.
const RELAY_WORTHWHILE: Duration = Duration::from_secs(3);
const RELAY_BACK_OFF: Duration = Duration::from_secs(30);

/// How much a client needs a sync.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Urgent,
    Relaxed,
    Idle,
}

impl Need {
    /// The ticks to let pass since the last sync. If that was rough, it had `rough_bytes`.
    pub fn spacing(self, rules: &Rules, rough_bytes: Option<usize>) -> u64 {
        let least = [URGENT, RELAXED, IDLE][self as usize];
        rules.ticks_in(
            least.max(Duration::from_secs_f32(rough_bytes.unwrap_or(0) as f32 / ROUGH_RATE)),
        )
    }
}

/// Keeps a client whose exact syncs do not last from being sent one large one after another.
#[derive(Default)]
pub(super) struct BackOff {
    /// When the last large exact sync was sent, until it has lasted or failed.
    on_trial: Option<Tick>,
    failures: u32,
    /// Until when no large one is sent, and until when none at all is tried.
    wary_until: Tick,
    rough_until: Tick,
}

impl BackOff {
    pub fn allows_exact(&self, tick: Tick) -> bool {
        tick >= self.rough_until
    }

    pub fn allows_large(&self, tick: Tick) -> bool {
        tick >= self.wary_until
    }

    pub fn note_sent(&mut self, tick: Tick, bytes: usize) {
        self.on_trial = self.on_trial.or((bytes > SMALL_SYNC).then_some(tick));
    }

    /// Notes that an exact set was too large, or could not be found.
    pub fn note_refusal(&mut self, tick: Tick, rules: &Rules) {
        self.rough_until = self.wary_until.max(tick + rules.ticks_in(BACK_OFF[0]));
    }

    /// Notes whether the prediction that the client made from the sync at `based_on` was right.
    pub fn note_check(&mut self, tick: Tick, based_on: Tick, is_right: bool, rules: &Rules) {
        let Some(sent) = self.on_trial.filter(|&sent| based_on >= sent) else { return };
        if !is_right {
            self.failures += 1;
            let wait = (BACK_OFF[0] * (1 << self.failures.min(8))).min(BACK_OFF[1]);
            (self.on_trial, self.wary_until) = (None, tick + rules.ticks_in(wait));
        } else if tick.since(sent) > rules.ticks_in(WORTHWHILE) {
            (self.on_trial, self.failures) = (None, 0);
        }
    }
}

/// Keeps a client that does not stay exact by relayed writes from being sent the whole of its area again and again.
#[derive(Default)]
pub(super) struct RelayBackOff {
    began: Tick,
    failures: u32,
    barred_until: Tick,
}

impl RelayBackOff {
    pub fn allows(&self, tick: Tick) -> bool {
        tick >= self.barred_until
    }

    pub fn note_start(&mut self, tick: Tick) {
        self.began = tick;
    }

    /// Notes that there was no area to send. One that `was_too_large` costs most to look for, and will stay so longest.
    pub fn note_refusal(&mut self, tick: Tick, was_too_large: bool, rules: &Rules) {
        self.barred_until =
            tick + rules.ticks_in(if was_too_large { 2 * BACK_OFF[0] } else { RELAXED });
    }

    /// Notes that relaying has ended, for whatever reason.
    pub fn note_end(&mut self, tick: Tick, rules: &Rules) {
        if tick.since(self.began) > rules.ticks_in(RELAY_WORTHWHILE) {
            self.failures = 0;
        } else {
            let wait = (BACK_OFF[0] * (1 << self.failures.min(8))).min(RELAY_BACK_OFF);
            (self.failures, self.barred_until) = (self.failures + 1, tick + rules.ticks_in(wait));
        }
    }
}
