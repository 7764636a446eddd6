//! What can be tuned for a whole world.

use crate::error::{Result, check_range, check_within, invalid};
use tickwind_math::Vec3;

/// How a [`World`](crate::World) simulates.
///
/// `threads` and `lanes` change speed only. Worlds that must agree need equal values for the rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// In m/s². The default is 9.81 towards −Y.
    pub gravity: Vec3,
    /// Threads that a step may use, the caller's included. The default is 1. The others start when
    /// a step first has enough work for them, and never in wasm.
    pub threads: usize,
    /// The most SIMD lanes to use. The default is all that the processor has. A build at
    /// `opt-level` 0 or 1 has only four.
    pub lanes: Lanes,
    /// The least solver substeps in a step, from 1 to 64. The default is 4. A step longer than
    /// 1/60 s takes more in proportion, so that stiffness does not depend on the tick rate.
    pub substeps: u32,
    /// Whether islands that have come to rest stop being simulated. The default is true.
    pub sleep: bool,
    /// Impacts slower than this do not bounce, in m/s. The default is 0.5. Where gravity does not
    /// draw the two bodies together, as between billiard balls, a tenth of it applies.
    pub bounce_threshold: f32,
}

/// A SIMD width, in `f32` lanes. Every width gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lanes {
    /// SSE2, NEON or wasm's simd128.
    Four,
    /// AVX2.
    Eight,
    /// AVX-512.
    Sixteen,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            threads: 1,
            lanes: Lanes::Sixteen,
            substeps: 4,
            sleep: true,
            bounce_threshold: 0.5,
        }
    }
}

impl Settings {
    /// Checks every field, as [`World::step`](crate::World::step) does.
    pub fn validate(&self) -> Result {
        check_within("gravity", self.gravity, 1e6)?;
        check_range("bounce_threshold", self.bounce_threshold, 0.0..=1e6)?;
        if !(1..=64).contains(&self.substeps) {
            return Err(invalid("substeps", self.substeps, "from 1 to 64"));
        }
        if !(1..=256).contains(&self.threads) {
            return Err(invalid("threads", self.threads, "from 1 to 256"));
        }
        Ok(())
    }
}
