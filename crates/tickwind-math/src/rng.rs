use crate::digest::{GOLDEN, mix};
use siphasher::sip128::{Hasher128, SipHasher24};
use std::hash::Hasher;
use std::ops::Range;

/// A stream of random numbers, equal on every platform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rng {
    counter: u64,
    /// `None` for a stream that need not be secret.
    key: Option<[u64; 2]>,
}

impl Rng {
    /// The stream for `seed`: SplitMix64, which is fast and not cryptographic.
    pub const fn new(seed: u64) -> Self {
        Self { counter: seed, key: None }
    }

    /// The stream that the `secret` gives for what the `parts` spell. Without the secret, no number
    /// of it tells anything of another: each is SipHash-2-4 of a counter, under the stream's own key.
    pub fn keyed(secret: [u64; 2], parts: &[&[u8]]) -> Self {
        let mut hasher = SipHasher24::new_with_keys(secret[0], secret[1]);
        parts.iter().for_each(|part| hasher.write(part));
        let key = hasher.finish128();
        Self { counter: 0, key: Some([key.h1, key.h2]) }
    }

    /// The next 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.counter = self.counter.wrapping_add(GOLDEN);
        match self.key {
            None => mix(self.counter),
            Some([low, high]) => siphasher::sip::SipHasher24::new_with_keys(low, high)
                .hash(&self.counter.to_le_bytes()),
        }
    }

    /// A number in `0.0..1.0`.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// A number between the ends of `range`.
    pub fn range(&mut self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.unit()
    }

    /// A whole number in `0..count`, or 0 when `count` is 0.
    pub fn below(&mut self, count: u32) -> u32 {
        ((u128::from(self.bits()) * u128::from(count)) >> 64) as u32
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stream_is_splitmix64() {
        let mut rng = Rng::new(0);
        assert_eq!([rng.bits(), rng.bits()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn whole_numbers_are_uniform() {
        for mut rng in [Rng::new(1), Rng::keyed([1, 2], &[b"dice"])] {
            let mut counts = [0; 6];
            for _ in 0..60_000 {
                counts[rng.below(6) as usize] += 1;
            }
            assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
        }
    }
}
