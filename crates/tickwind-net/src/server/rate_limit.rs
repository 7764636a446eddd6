use std::time::Duration;
use tickwind_math::portable;

/// A token bucket: fills at a steady rate up to a limit, and may be overdrawn.
#[derive(Debug)]
pub(super) struct RateLimit {
    per_second: f64,
    most: f64,
    left: f64,
    as_of: Duration,
}

impl RateLimit {
    /// Full at `now`.
    pub fn new(per_second: f64, most: f64, now: Duration) -> Self {
        Self { per_second, most, left: most, as_of: now }
    }

    pub fn left(&mut self, now: Duration) -> f64 {
        self.left = portable::min(
            self.left + now.saturating_sub(self.as_of).as_secs_f64() * self.per_second,
            self.most,
        );
        self.as_of = self.as_of.max(now);
        self.left
    }

    pub fn spend(&mut self, amount: f64) {
        self.left -= amount;
    }

    /// Spends one, if there is one.
    pub fn take_one(&mut self, now: Duration) -> bool {
        let enough = self.left(now) >= 1.0;
        self.spend(f64::from(u8::from(enough)));
        enough
    }
}
