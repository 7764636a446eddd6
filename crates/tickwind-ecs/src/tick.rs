use std::fmt;
use std::ops::{Add, Sub};
use tickwind_wire::Data;

/// The number of a tick. The first to run is 1. It is too wide ever to wrap.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tick(pub u64);

impl Tick {
    /// How many ticks this is after `earlier`, or 0 if it is not.
    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<u64> for Tick {
    type Output = Self;

    fn add(self, ticks: u64) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

/// Stops at tick 0.
impl Sub<u64> for Tick {
    type Output = Self;

    fn sub(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A moment within a tick. Step 0 is before the first system, and each system has the next.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp {
    pub tick: Tick,
    pub step: u32,
}

impl Stamp {
    pub fn start_of(tick: Tick) -> Self {
        Self { tick, step: 0 }
    }

    pub fn end_of(tick: Tick) -> Self {
        Self { tick, step: u32::MAX }
    }

    /// When the same system last ran.
    pub fn a_tick_ago(self) -> Self {
        Self { tick: self.tick - 1, ..self }
    }
}
