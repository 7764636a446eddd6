//! Streams of bits, least significant first.

use crate::stream::OUT_OF_RANGE;
use crate::{DecodeError, Sink, Source};
use std::fmt;
use std::ops::Range;

/// A growing run of bits. Clear it to reuse its memory.
#[derive(Clone, Default)]
pub struct BitWriter {
    /// Little-endian. The word that the next bit goes into is zero from that bit on, and the words
    /// after it are spare.
    words: Vec<[u8; 8]>,
    len: usize,
}

impl BitWriter {
    /// An empty run.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many bits have been written.
    #[inline]
    pub fn bit_len(&self) -> usize {
        self.len
    }

    /// The bits so far, padded with zeros to a whole byte.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.words.as_flattened()[..self.len.div_ceil(8)]
    }

    /// The bits, padded with zeros to a whole byte.
    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = self.words.into_flattened();
        bytes.truncate(self.len.div_ceil(8));
        bytes
    }

    /// Forgets all bits.
    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Forgets all but the first `bits` bits.
    #[inline]
    pub fn truncate(&mut self, bits: usize) {
        self.len = self.len.min(bits);
        if let Some(word) = self.words.get_mut(self.len / 64) {
            *word = (u64::from_le_bytes(*word) & !(u64::MAX << (self.len % 64))).to_le_bytes();
        }
    }

    /// Pads to a whole byte, then appends bytes with no count.
    pub fn extend_aligned(&mut self, bytes: &[u8]) {
        let start = self.len.div_ceil(8);
        self.len = (start + bytes.len()) * 8;
        if self.len / 64 >= self.words.len() {
            self.grow();
        }
        self.words.as_flattened_mut()[start..][..bytes.len()].copy_from_slice(bytes);
        self.truncate(self.len);
    }

    /// Appends the bits of another run, with no count and no padding.
    pub fn append(&mut self, other: &Self) {
        for (word, done) in other.words.iter().zip((0..other.len).step_by(64)) {
            self.bits(u64::from_le_bytes(*word), (other.len - done).min(64) as u32);
        }
    }

    /// As [`append`](Self::append), for some of the other's `bits`.
    ///
    /// # Panics
    /// If it has too few.
    #[inline]
    pub fn append_part(&mut self, other: &Self, bits: Range<usize>) {
        assert!(bits.end <= other.len, "bits {bits:?} of {} were asked for", other.len);
        let word = |at: usize| other.words.get(at).map_or(0, |&word| u64::from_le_bytes(word));
        let (mut at, skipped, mut left) = (bits.start / 64, bits.start % 64, bits.len());
        while left > 0 {
            let (value, count) =
                (word(at) >> skipped | word(at + 1) << 1 << (63 - skipped), left.min(64));
            self.bits(value & u64::MAX >> (64 - count), count as u32);
            (at, left) = (at + 1, left - count);
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.words.resize((self.len / 64 + 2).next_power_of_two(), [0; 8]);
    }
}

impl Sink for BitWriter {
    #[inline]
    fn bits(&mut self, value: u64, count: u32) {
        debug_assert!(count == 64 || value >> count == 0, "{value} needs over {count} bits");
        let (at, used) = (self.len / 64, self.len % 64);
        if at + 1 >= self.words.len() {
            self.grow();
        }
        // The next word is written whether or not the value reaches it, which no branch could foresee.
        let pair = &mut self.words[at..at + 2];
        pair[0] = (u64::from_le_bytes(pair[0]) | value << used).to_le_bytes();
        pair[1] = (value >> 1 >> (63 - used)).to_le_bytes();
        self.len += count as usize;
    }
}

impl PartialEq for BitWriter {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.as_bytes() == other.as_bytes()
    }
}

impl Eq for BitWriter {}

impl fmt::Debug for BitWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bits of {:?}", self.len, self.as_bytes())
    }
}

/// Reads what a [`BitWriter`] wrote.
#[derive(Clone, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    at: u64,
    finite_only: bool,
    allows_nan: bool,
}

impl<'a> BitReader<'a> {
    /// Starts at the first bit of `bytes`. NaN is refused.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, finite_only: false, allows_nan: false }
    }

    /// Refuses infinite numbers too, as suits what a player sends.
    #[must_use]
    pub fn finite_only(self) -> Self {
        Self { finite_only: true, ..self }
    }

    /// Accepts NaN, as suits a save, which holds whatever the world did.
    #[must_use]
    pub fn allowing_nan(self) -> Self {
        Self { allows_nan: true, ..self }
    }

    /// The whole bytes that are left.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at.div_ceil(8) as usize..]
    }

    /// How many bits are left, padding included.
    #[inline]
    pub fn bits_left(&self) -> u64 {
        self.bytes.len() as u64 * 8 - self.at
    }

    /// At least the next 120 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u128 {
        let rest = &self.bytes[(self.at / 8) as usize..];
        let window = rest.first_chunk().map_or_else(|| short(rest), |&it| u128::from_le_bytes(it));
        window >> (self.at % 8)
    }
}

/// Under 16 bytes as a number, by two reads that overlap. Most of a small packet is read this way.
fn short(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let Some((&low, &high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        let [low, high] = [low, high].map(|half| u128::from(u64::from_le_bytes(half)));
        low | high << (8 * (len - 8))
    } else if let Some((&low, &high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        let [low, high] = [low, high].map(|half| u64::from(u32::from_le_bytes(half)));
        (low | high << (8 * (len - 4))).into()
    } else {
        bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)).into()
    }
}

impl Source for BitReader<'_> {
    #[inline]
    fn bits(&mut self, count: u32) -> Result<u64, DecodeError> {
        if u64::from(count) > self.bits_left() {
            return Err(DecodeError::Truncated);
        }
        let value = self.peek() & ((1 << count) - 1);
        self.at += u64::from(count);
        Ok(value as u64)
    }

    #[inline]
    fn unary(&mut self) -> Result<u32, DecodeError> {
        match self.peek().trailing_zeros() {
            zeros @ ..=64 => {
                self.at += u64::from(zeros) + 1;
                Ok(zeros)
            }
            _ if self.bits_left() <= 64 => Err(DecodeError::Truncated),
            _ => Err(OUT_OF_RANGE),
        }
    }

    fn refuses_nan(&self) -> bool {
        !self.allows_nan
    }

    fn refuses_infinity(&self) -> bool {
        self.finite_only
    }
}
