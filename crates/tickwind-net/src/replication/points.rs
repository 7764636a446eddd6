//! Many points, and which of them lie in a ball.
//!
//! Every viewer tests the same thousands of points, so they are rounded to `f32` and laid out for
//! vectors. The answers err to one side, and whoever gets them makes the exact test.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use tickwind_math::{DVec3, Vec3};

/// Points are tested this many at a time.
const BATCH: usize = 16;
/// The vectors that every processor of the target has, which need no check at run time.
const BASELINE: Level = Level::baseline();
/// More than a distance can be out by in `f32`, as a share of the coordinates.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
}

/// A [`Ball`], ready to test points with.
#[derive(Clone, Copy)]
pub(super) struct BallTest {
    centre: Vec3,
    radius_squared: f32,
}

impl Ball {
    /// Passes all that is inside, and perhaps some that is just outside.
    pub fn at_least(self) -> BallTest {
        self.test(ROUNDING)
    }

    /// Passes nothing that is outside.
    pub fn at_most(self) -> BallTest {
        self.test(-ROUNDING)
    }

    fn test(self, margin: f64) -> BallTest {
        let radius = (self.radius + (self.radius + self.centre.length()) * margin) as f32;
        BallTest { centre: self.centre.as_vec3(), radius_squared: radius * radius.abs() }
    }
}

#[derive(Default)]
pub(super) struct Points {
    /// The x, y and z of each batch. Unused places hold NaN, which is in no ball.
    batches: Vec<[[f32; BATCH]; 3]>,
}

impl Points {
    pub fn clear(&mut self) {
        self.batches.clear();
    }

    pub fn set(&mut self, place: usize, point: DVec3) {
        if place / BATCH >= self.batches.len() {
            self.batches.resize(place / BATCH + 1, [[f32::NAN; BATCH]; 3]);
        }
        let axes = self.batches[place / BATCH].iter_mut().zip(point.as_vec3().to_array());
        axes.for_each(|(axis, value)| axis[place % BATCH] = value);
    }

    /// Moves the point at `from` to `to`, and leaves none at `from`.
    pub fn shift(&mut self, from: usize, to: usize) {
        let point = self.batches[from / BATCH].each_ref().map(|axis| axis[from % BATCH].into());
        self.set(to, DVec3::from_array(point));
        self.set(from, DVec3::NAN);
    }

    /// A bit for each of the 64 points from `64 * word` on, set if it passes.
    #[inline]
    pub fn passing(&self, word: usize, test: BallTest) -> u64 {
        let batches = self.batches.get(word * (64 / BATCH)..).unwrap_or_default();
        let shifts = (0..64).step_by(BATCH);
        shifts.zip(batches).fold(0, |bits, (shift, batch)| {
            bits | dispatch!(BASELINE, simd => test.passing(simd, batch)) << shift
        })
    }
}

impl BallTest {
    #[inline(always)]
    fn passing<S: Simd>(self, simd: S, batch: &[[f32; BATCH]; 3]) -> u64 {
        let along = |axis: usize| f32x16::simd_from(simd, batch[axis]) - self.centre[axis];
        let (x, y, z) = (along(0), along(1), along(2));
        (x * x + y * y + z * z).simd_le(self.radius_squared).to_bitmask()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::{Rng, vec3};

    #[test]
    fn a_ball_test_errs_only_to_its_own_side_however_far_from_the_origin() {
        let mut rng = Rng::new(1);
        for distance in [0.0, 1e3, 1e6, 1e9] {
            let (ball, mut packed) =
                (Ball { centre: DVec3::splat(distance), radius: 40.0 }, Points::default());
            let points = [(); 1000].map(|()| {
                let way = vec3(rng.range(-1.0..1.0), rng.range(-1.0..1.0), 0.5).normalize();
                let off = rng.range(-1.0..1.0) * [1e-6, 1e-3, 10.0][rng.below(3) as usize];
                ball.centre + way.as_dvec3() * (ball.radius + f64::from(off))
            });
            points.iter().enumerate().for_each(|(place, &point)| packed.set(place, point));
            for (place, point) in points.iter().enumerate() {
                let passes = |test| packed.passing(place / 64, test) >> (place % 64) & 1 == 1;
                let off = point.distance(ball.centre) - ball.radius;
                let (few, many) = (passes(ball.at_most()), passes(ball.at_least()));
                assert!(if off <= 0.0 { many } else { !few }, "{off} m out, at {distance} m");
                assert!(few == many || off.abs() < 1e-4 + distance * 3e-6);
            }
        }
    }
}
