//! Chooses how costly a picture to draw, from how long frames take.

use std::time::Duration;

/// Frames are judged by their median, over at least this long and this many.
const PERIOD: (Duration, usize) = (Duration::from_secs(1), 5);
/// A longer gap is a hidden window or a load, and says nothing of the drawing.
const PAUSE: Duration = Duration::from_secs(2);
/// Frames are smooth up to the first of these, and slow from the second.
const SMOOTH: Duration = Duration::from_micros(18_500);
const SLOW: Duration = Duration::from_millis(24);
/// The smooth periods before it tries a rung higher. Each try that fails makes it four times as many.
const PATIENCE: u32 = 4;
/// The lowest rung must take less than this share of the time, or the picture is not what is slow.
const WORTHWHILE: f32 = 0.85;

/// One cost of picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rung {
    /// Whether it has the best quality that suits the device, and not the lowest.
    pub is_high: bool,
    /// The most physical pixels for a logical one.
    pub pixel_ratio: f32,
}

/// From the cheapest up.
pub(crate) const LADDER: [Rung; 5] = [
    Rung { is_high: false, pixel_ratio: 1.0 },
    Rung { is_high: false, pixel_ratio: 1.5 },
    Rung { is_high: false, pixel_ratio: 2.0 },
    Rung { is_high: true, pixel_ratio: 2.0 },
    Rung { is_high: true, pixel_ratio: f32::INFINITY },
];
/// Where a phone starts, and what a player who asks for the least gets.
pub(crate) const MODEST: usize = 1;

pub(crate) struct Governor {
    rung: usize,
    gaps: Vec<Duration>,
    smooth_periods: u32,
    patience: u32,
    has_just_climbed: bool,
    /// The rung and the frame time at which the present descent began.
    descent: Option<(usize, Duration)>,
    /// Frames up to this long are put up with, since a cheaper picture did not shorten them: the
    /// screen is held to 30 Hz, or the game's own code takes the time.
    tolerated: Duration,
}

impl Governor {
    pub fn new(is_phone: bool) -> Self {
        let rung = if is_phone { MODEST } else { LADDER.len() - 1 };
        let (gaps, smooth_periods, has_just_climbed, descent) = Default::default();
        Self {
            rung,
            gaps,
            smooth_periods,
            patience: PATIENCE,
            has_just_climbed,
            descent,
            tolerated: SLOW,
        }
    }

    pub fn rung(&self) -> Rung {
        LADDER[self.rung]
    }

    /// Takes in the time from one frame to the next.
    pub fn observe(&mut self, gap: Duration) {
        if gap > PAUSE {
            return self.gaps.clear();
        }
        self.gaps.push(gap);
        if self.gaps.len() >= PERIOD.1 && self.gaps.iter().sum::<Duration>() >= PERIOD.0 {
            let middle = self.gaps.len() / 2;
            let median = *self.gaps.select_nth_unstable(middle).1;
            self.gaps.clear();
            self.judge(median);
        }
    }

    fn judge(&mut self, median: Duration) {
        let was_a_try = std::mem::take(&mut self.has_just_climbed);
        self.smooth_periods = if median <= SMOOTH { self.smooth_periods + 1 } else { 0 };
        if median > self.tolerated {
            self.patience = self.patience.saturating_mul(if was_a_try { 4 } else { 1 });
            let (top, time_there) = *self.descent.get_or_insert((self.rung, median));
            if self.rung > 0 {
                self.rung -= 1;
            } else if median > time_there.mul_f32(WORTHWHILE) {
                (self.rung, self.tolerated, self.descent) = (top, median.div_f32(WORTHWHILE), None);
            }
            return;
        }
        self.descent = None;
        if median <= SMOOTH {
            self.tolerated = SLOW;
        }
        if self.smooth_periods >= self.patience && self.rung + 1 < LADDER.len() {
            (self.rung, self.smooth_periods, self.has_just_climbed) = (self.rung + 1, 0, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rung in each of some minutes' seconds, on a device whose rungs take these milliseconds.
    fn rungs(is_phone: bool, milliseconds: [u64; 5]) -> Vec<usize> {
        let mut governor = Governor::new(is_phone);
        let second = |_| {
            let mut spent = Duration::ZERO;
            while spent < Duration::from_secs(1) {
                let gap = Duration::from_millis(milliseconds[governor.rung]);
                governor.observe(gap);
                spent += gap;
            }
            governor.rung
        };
        (0..300).map(second).collect()
    }

    #[test]
    fn a_phone_starts_low_and_settles_on_the_best_picture_that_is_smooth() {
        let seen = rungs(true, [17, 17, 17, 33, 50]);
        assert_eq!((seen[0], seen[299]), (MODEST, 2));
        assert!(seen.iter().filter(|&&rung| rung > 2).count() <= 4, "it keeps trying: {seen:?}");
        assert_eq!(rungs(true, [17; 5])[20], 4);
    }

    #[test]
    fn a_slow_machine_comes_down_within_seconds_and_stays_down() {
        assert!(rungs(false, [33, 50, 67, 100, 100])[5..].iter().all(|&rung| rung == 0));
    }

    #[test]
    fn a_screen_that_is_held_to_30_hz_keeps_its_picture() {
        assert!(rungs(false, [33; 5])[6..].iter().all(|&rung| rung == 4));
    }
}
