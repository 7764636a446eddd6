//! Which packets have arrived, and how that is told to their sender.

use smallvec::SmallVec;
use std::ops::RangeInclusive;
use std::time::Duration;
use tickwind_wire::delta::{read_golomb, write_golomb};
use tickwind_wire::{DecodeError, Sink, Source};

/// How far behind the newest a packet may be and still be taken in.
const WINDOW: u64 = 1024;
/// A packet further than this ahead of the newest is not believed on its own word.
const LEAP: u64 = 256;
/// Each arrival is reported in at least this many packets, so that a report is rarely lost.
const REPEATS: usize = 8;
/// The most unbroken runs of arrivals in one report, which bounds its size.
const MAX_RUNS: usize = 40;

/// The share of recent packets that were lost.
#[derive(Debug)]
pub(super) struct LossMeter {
    lost: f32,
    total: f32,
}

impl Default for LossMeter {
    /// Assumes a poor link until it has seen otherwise.
    fn default() -> Self {
        Self { lost: 2.0, total: 40.0 }
    }
}

impl LossMeter {
    /// A memory of a few hundred packets.
    const KEPT: f32 = 1.0 - 1.0 / 256.0;

    pub fn count(&mut self, lost: bool) {
        self.lost = self.lost * Self::KEPT + f32::from(lost);
        self.total = self.total * Self::KEPT + 1.0;
    }

    pub fn share(&self) -> f32 {
        self.lost / self.total
    }
}

#[derive(Debug)]
pub(super) struct Arrivals {
    /// One bit for each of the last `WINDOW` sequence numbers, by remainder.
    seen: [u64; WINDOW as usize / 64],
    /// 0 until something arrives; sequence numbers start at 1.
    newest: u64,
    newest_at: Duration,
    /// The number of the last new packet, believed or not.
    previous: u64,
    /// The newest number in each of the last few reports that told of new arrivals.
    reported: [u64; REPEATS],
    pub loss: LossMeter,
}

/// What the other end has received.
pub(super) struct Report {
    /// How long it had held the newest packet.
    pub held: Duration,
    /// Newest first.
    pub runs: SmallVec<[RangeInclusive<u64>; 8]>,
}

impl Arrivals {
    /// A gap counts as a loss once this many later packets have come, and not as reordering.
    const SETTLED: u64 = 16;

    pub fn new() -> Self {
        let (seen, reported) = Default::default();
        Self {
            seen,
            newest: 0,
            newest_at: Duration::ZERO,
            previous: 0,
            reported,
            loss: LossMeter::default(),
        }
    }

    fn has(&self, sequence: u64) -> bool {
        self.seen[(sequence % WINDOW / 64) as usize] >> (sequence % 64) & 1 == 1
    }

    pub fn is_new(&self, sequence: u64) -> bool {
        sequence > self.newest
            || (self.newest - sequence < WINDOW && sequence > 0 && !self.has(sequence))
    }

    /// One damaged number would put all the honest ones that follow behind the window. So a leap
    /// counts only once the next packet lands near it, as in RFC 3550, appendix A.1.
    pub fn believes(&mut self, sequence: u64) -> bool {
        let before = std::mem::replace(&mut self.previous, sequence);
        self.newest == 0
            || sequence <= self.newest + LEAP
            || (1..=LEAP).contains(&before.abs_diff(sequence))
    }

    pub fn insert(&mut self, sequence: u64, now: Duration) {
        if sequence > self.newest {
            for next in (self.newest + 1).max(sequence.saturating_sub(WINDOW))..=sequence {
                self.seen[(next % WINDOW / 64) as usize] &= !(1 << (next % 64));
                if next > Self::SETTLED && next <= self.newest + 2 * Self::SETTLED {
                    self.loss.count(!self.has(next - Self::SETTLED));
                }
            }
            (self.newest, self.newest_at) = (sequence, now);
        }
        self.seen[(sequence % WINDOW / 64) as usize] |= 1 << (sequence % 64);
    }

    /// How many numbers from `top` downwards have all `arrived`, or all not, up to `most`.
    fn run_below(&self, top: u64, arrived: bool, most: u64) -> u64 {
        let mut run = 0;
        while run < most {
            let (at, flip) = (top - run, if arrived { 0 } else { u64::MAX });
            let alike =
                ((self.seen[(at % WINDOW / 64) as usize] ^ flip) << (63 - at % 64)).leading_ones();
            run += u64::from(alike);
            if u64::from(alike) <= at % 64 {
                break;
            }
        }
        run.min(most)
    }

    /// Writes the newest number, then the lengths of alternate runs of arrivals and gaps below it.
    pub fn write_report(&mut self, now: Duration, out: &mut impl Sink) {
        out.varint(self.newest);
        if self.newest == 0 {
            return;
        }
        write_golomb(now.saturating_sub(self.newest_at).as_millis() as u64, 4, out);
        if self.reported[REPEATS - 1] != self.newest {
            self.reported.rotate_left(1);
            self.reported[REPEATS - 1] = self.newest;
        }
        let floor = self.reported[0]
            .min(self.newest.saturating_sub(Self::SETTLED))
            .max(self.newest.saturating_sub(WINDOW));
        let run_below = |top: u64, arrived: bool| self.run_below(top, arrived, top - floor);
        let mut top = self.newest;
        for runs in 1.. {
            let arrived = run_below(top, true);
            let missing = run_below(top - arrived, false);
            write_golomb(arrived - 1, 3, out);
            top -= arrived + missing;
            out.flag(top > floor && runs < MAX_RUNS);
            if top <= floor || runs == MAX_RUNS {
                break;
            }
            write_golomb(missing - 1, 0, out);
        }
    }
}

impl Report {
    pub fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        const IMPOSSIBLE: DecodeError = DecodeError::Invalid("an impossible acknowledgement");
        let mut report = Self { held: Duration::ZERO, runs: SmallVec::new() };
        let mut top = input.varint()?;
        if top == 0 {
            return Ok(report);
        }
        report.held = Duration::from_millis(read_golomb(4, input)?);
        while report.runs.len() < MAX_RUNS {
            let bottom = top.checked_sub(read_golomb(3, input)?).ok_or(IMPOSSIBLE)?;
            report.runs.push(bottom..=top);
            if !input.flag()? {
                return Ok(report);
            }
            top = bottom.checked_sub(read_golomb(0, input)?.saturating_add(2)).ok_or(IMPOSSIBLE)?;
        }
        Err(IMPOSSIBLE)
    }
}
