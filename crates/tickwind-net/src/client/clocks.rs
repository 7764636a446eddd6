//! A client's two clocks, both in the server's ticks.
//!
//! Each is the local time plus an offset. The offset follows the worst delay seen lately, with room
//! for some losses in a row, and gets there by running the clock a little fast or slow.

use crate::protocol::Echo;
use std::collections::VecDeque;
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_math::portable::{self, max, min};

/// How long a slow packet, and a long frame, are allowed for.
const DELAY_MEMORY: Duration = Duration::from_millis(1500);
const FRAME_MEMORY: Duration = Duration::from_millis(700);
/// The longest frame that the lead covers.
const LONGEST_FRAME: Duration = Duration::from_millis(400);
/// A client whose frames are usually longer than this should be spared what work it can.
const SLOW_FRAME: Duration = Duration::from_millis(40);
/// A gap this long was no frame but a pause, and says nothing of the next.
const STALL: Duration = Duration::from_secs(2);
/// The natural logarithms of the accepted odds that an input is late, and that a snapshot is.
const LATE_INPUT_ODDS: f32 = -16.0;
const LATE_SNAPSHOT_ODDS: f32 = -12.0;
/// An input has this many ticks to spare on any link: one since its tick is run as the clock passes the one
/// before, and one since the delay is measured up to a whole tick. Tries after a loss can use those.
const SPARE_ANYWAY: f64 = 2.0;
/// Below this share of losses a link counts as clean.
const CLEAN: f32 = 0.002;

/// The greatest of recent samples.
#[derive(Default)]
struct Peak(VecDeque<(Duration, f64)>);

impl Peak {
    fn add(&mut self, now: Duration, sample: f64, memory: Duration) {
        while self.0.pop_back_if(|older| older.1 <= sample).is_some() {}
        while self.0.pop_front_if(|oldest| oldest.0 + memory < now).is_some() {}
        self.0.push_back((now, sample));
    }

    fn get(&self) -> Option<f64> {
        self.0.front().map(|peak| peak.1)
    }
}

/// How a clock closes on its target: by how much it may run slow or fast, and how many seconds
/// behind or ahead it must be to jump instead.
struct Steering {
    slow: f64,
    fast: f64,
    jump_behind: f64,
    jump_ahead: f64,
}

/// Being behind makes inputs late, so it is mended at once. Being ahead only adds lag.
const PREDICTION: Steering =
    Steering { slow: 0.12, fast: 0.25, jump_behind: 0.05, jump_ahead: 1.0 };
/// Remote things are seen to change speed with this clock, so it does so by little.
const PLAYOUT: Steering = Steering { slow: 0.05, fast: 0.05, jump_behind: 0.25, jump_ahead: 0.5 };

impl Steering {
    /// The next offset, in ticks, after `elapsed` more of them.
    fn follow(&self, offset: Option<f64>, target: f64, elapsed: f64, rate: f64) -> f64 {
        match offset {
            Some(offset)
                if (-self.jump_ahead..=self.jump_behind).contains(&((target - offset) / rate)) =>
            {
                offset + (target - offset).clamp(-self.slow * elapsed, self.fast * elapsed)
            }
            _ => target,
        }
    }
}

pub(super) struct Clocks {
    rate: f64,
    interval: f64,
    /// The tick for which a packet was first in time, less the local time at which it was sent.
    uplink: Peak,
    /// The local time at which a snapshot came, less its tick.
    downlink: Peak,
    frames: Peak,
    /// The mean of about the last second's, in seconds.
    usual_frame: f64,
    /// Ticks of lead that are there for inputs to be sent again in.
    spare: f64,
    /// Whether others' writes are relayed to the client. Each tick of lead then makes every correction larger, and a late input
    /// costs no more than another's turn does, so one is given up.
    pub is_in_company: bool,
    now: Duration,
    predicted: Option<f64>,
    playout: Option<f64>,
}

/// How many tries after the first it takes to bring the odds that all are lost down to `odds`.
fn spare_tries(loss: f32, odds: f32) -> f64 {
    if loss < CLEAN {
        0.0
    } else {
        (odds / portable::ln(min(loss, 0.5)) - 1.0).clamp(0.0, 6.0).into()
    }
}

impl Clocks {
    pub fn new(rate: u32, interval: u16, now: Duration) -> Self {
        let (uplink, downlink, frames) = Default::default();
        Self {
            rate: rate.into(),
            interval: interval.into(),
            uplink,
            downlink,
            frames,
            usual_frame: 0.0,
            spare: 0.0,
            is_in_company: false,
            now,
            predicted: None,
            playout: None,
        }
    }

    /// How many times each input packet is sent. They are small, and a copy costs less than the
    /// lead that would otherwise be needed.
    pub fn copies(loss_out: f32) -> usize {
        if loss_out < CLEAN { 1 } else { 2 }
    }

    fn ticks(&self, time: Duration) -> f64 {
        time.as_secs_f64() * self.rate
    }

    pub fn take_snapshot(&mut self, arrived: Duration, tick: Tick, echo: Option<Echo>) {
        self.downlink.add(arrived, self.ticks(arrived) - tick.0 as f64, DELAY_MEMORY);
        if let Some(echo) = echo {
            let in_time_for = (tick - echo.ticks_ago.into()).0 as f64;
            self.uplink.add(
                arrived,
                in_time_for - self.ticks(Duration::from_millis(echo.sent_ms)),
                DELAY_MEMORY,
            );
        }
    }

    pub fn advance(&mut self, now: Duration, loss_out: f32, loss_in: f32) {
        let frame = now.saturating_sub(std::mem::replace(&mut self.now, now));
        let elapsed = self.ticks(frame);
        if frame < STALL {
            self.frames.add(now, self.ticks(frame.min(LONGEST_FRAME)), FRAME_MEMORY);
            let seconds = frame.min(2 * SLOW_FRAME).as_secs_f64();
            self.usual_frame += (seconds - self.usual_frame) * seconds;
        }
        if let Some(uplink) = self.uplink.get() {
            let frame = self.frames.get().unwrap_or(self.ticks(LONGEST_FRAME));
            // A tick is run as the clock passes the one before it, up to a frame late.
            let tries =
                spare_tries(loss_out, LATE_INPUT_ODDS / Self::copies(loss_out) as f32).ceil();
            self.spare = min(tries * max(frame, 1.0), max(tries, self.ticks(LONGEST_FRAME)));
            self.predicted = Some(PREDICTION.follow(
                self.predicted,
                uplink + frame + max(self.spare - SPARE_ANYWAY, 0.0)
                    - f64::from(self.is_in_company),
                elapsed,
                self.rate,
            ));
        }
        if let Some(downlink) = self.downlink.get() {
            let delay = self.interval * (1.0 + spare_tries(loss_in, LATE_SNAPSHOT_ODDS)) + 0.25;
            self.playout =
                Some(PLAYOUT.follow(self.playout, -downlink - delay, elapsed, self.rate));
        }
    }

    pub fn are_frames_slow(&self) -> bool {
        self.usual_frame > SLOW_FRAME.as_secs_f64()
    }

    /// Lets the time up to `now` pass with the clocks stopped.
    pub fn stand_still(&mut self, now: Duration) {
        let stood = now.saturating_sub(self.now);
        let ticks = self.ticks(stood);
        self.now += stood;
        self.predicted.iter_mut().chain(&mut self.playout).for_each(|offset| *offset -= ticks);
        for (peak, change) in [(&mut self.uplink, -ticks), (&mut self.downlink, ticks)] {
            peak.0.iter_mut().for_each(|sample| *sample = (sample.0 + stood, sample.1 + change));
        }
    }

    /// The time that the player's own things are drawn at.
    pub fn predicted(&self) -> Option<f64> {
        Some(self.ticks(self.now) + self.predicted?)
    }

    /// The time that remote things are drawn at.
    pub fn playout(&self) -> Option<f64> {
        Some(self.ticks(self.now) + self.playout?)
    }

    /// The first tick for which an input sent now is in time or, if it is to be `sure`, is in time
    /// even if some packets are lost.
    pub fn first_open_tick(&self, sure: bool) -> Tick {
        let margin = if sure { self.spare + 1.0 } else { -0.5 };
        Tick((self.ticks(self.now) + self.uplink.get().unwrap_or(0.0) + margin).ceil() as u64)
    }
}
