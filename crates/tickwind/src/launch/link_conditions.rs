//! Making a link worse on purpose.

use std::time::Duration;
use tickwind_transport::{Conditions, Link, Simulated};

/// A longer delay than this is no network, and a typing mistake.
const MAX_DELAY: Duration = Duration::from_secs(1);

/// A bad network to play over.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(target_arch = "wasm32"), derive(clap::Args))]
pub(super) struct LinkConditions {
    /// Add this much round trip, such as 150ms
    #[cfg_attr(not(target_arch = "wasm32"), arg(long, value_parser = delay, value_name = "TIME"))]
    pub lag: Option<Duration>,
    /// Vary each packet's delay by up to this much, such as 20ms
    #[cfg_attr(not(target_arch = "wasm32"), arg(long, value_parser = delay, value_name = "TIME"))]
    pub jitter: Option<Duration>,
    /// Lose this share of the packets each way, such as 5%
    #[cfg_attr(not(target_arch = "wasm32"), arg(long, value_parser = share, value_name = "SHARE"))]
    pub loss: Option<f32>,
}

impl LinkConditions {
    /// `None` if the link is to be left as it is.
    pub fn simulated(&self) -> Option<Conditions> {
        let conditions = Conditions::new(self.lag.unwrap_or_default(), self.loss.unwrap_or(0.0));
        let is_on = self.lag.is_some() || self.jitter.is_some() || self.loss.is_some();
        is_on.then(|| conditions.with_jitter(self.jitter.unwrap_or_default()))
    }

    pub fn wrap(&self, link: impl Link + 'static, seed: u64) -> Box<dyn Link> {
        match self.simulated() {
            Some(conditions) => Box::new(Simulated::new(link, conditions, seed)),
            None => Box::new(link),
        }
    }
}

/// Milliseconds, with or without `ms`, or seconds with `s`.
pub(super) fn delay(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let (number, per_second) = match (text.strip_suffix("ms"), text.strip_suffix('s')) {
        (None, Some(number)) => (number, 1.0),
        (number, _) => (number.unwrap_or(&text), 1000.0),
    };
    let delay = number
        .trim()
        .parse::<f64>()
        .ok()
        .and_then(|number| Duration::try_from_secs_f64(number / per_second).ok());
    delay
        .filter(|&delay| delay <= MAX_DELAY)
        .ok_or_else(|| "expected a time from 0ms to 1000ms".into())
}

/// A percentage with `%`, or a fraction below 1. A bare `5` could be meant as either, and is refused.
pub(super) fn share(text: &str) -> Result<f32, String> {
    let (number, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f32>().ok().map(|number| number / whole);
    share
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or_else(|| "expected a share below 100%, such as 5% or 0.05".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_shares_are_read_as_people_write_them() {
        for text in ["150ms", "150", "0.15s", "150 MS"] {
            assert_eq!(delay(text), Ok(Duration::from_millis(150)), "{text}");
        }
        assert_eq!([share("5%"), share("0.05"), share("0")], [Ok(0.05), Ok(0.05), Ok(0.0)]);
        assert!(["-1ms", "NaN", "150s", "fast", ""].into_iter().all(|text| delay(text).is_err()));
        assert!(["5", "100%", "-1%", "NaN%", ""].into_iter().all(|text| share(text).is_err()));
    }
}
