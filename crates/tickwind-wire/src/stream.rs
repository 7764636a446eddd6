//! The two ends of an encoding.

use tickwind_math::Digest;

/// Why some bits are not the value that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bits ran out.
    #[error("the data ends too soon")]
    Truncated,
    /// The bits spell something that is not allowed.
    #[error("the data holds {0}")]
    Invalid(&'static str),
}

/// Where an encoding goes: into bytes ([`BitWriter`](crate::BitWriter)) or a [`Digest`].
pub trait Sink {
    /// Appends the low `count` bits of `value`, at most 64. The higher bits must be zero.
    fn bits(&mut self, value: u64, count: u32);

    /// Appends a number in as many groups of seven bits as it needs.
    fn varint(&mut self, mut value: u64) {
        let (mut groups, mut count) = (0, 0);
        while value >= 0x80 {
            (groups, count) = (groups | (value & 0x7f | 0x80) << count, count + 8);
            value >>= 7;
            if count == 64 {
                self.bits(std::mem::take(&mut groups), std::mem::take(&mut count));
            }
        }
        self.bits(groups | value << count, count + 8);
    }

    /// Appends a number that is small in magnitude, of either sign.
    fn signed(&mut self, value: i64) {
        self.varint(zigzag(value));
    }

    /// Appends one bit.
    #[inline]
    fn flag(&mut self, value: bool) {
        self.bits(value.into(), 1);
    }

    /// Appends which of `count` alternatives follows.
    #[inline]
    fn choice(&mut self, index: usize, count: usize) {
        if count > 1 {
            self.bits(index as u64, width_of(count as u64 - 1));
        }
    }

    /// Appends which of a rotation's four parts is left out. The other three follow, as quantities.
    #[inline]
    fn omitted_part(&mut self, part: usize) {
        self.choice(part, 4);
    }

    /// Appends a rounded quantity, which must lie within `bounds` if there are any.
    fn quantity(&mut self, value: i64, bounds: Option<(i64, i64)>) {
        match bounds {
            Some((low, high)) => self.bits(value.abs_diff(low), width_of(high.abs_diff(low))),
            None => self.signed(value),
        }
    }

    /// Says that the next bits are a NaN, which a [`Source`] accepts only from a file.
    fn note_nan(&mut self) {}

    /// Appends bytes, after their count.
    fn blob(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.bits(u64::from_le_bytes(word), 64));
        if !rest.is_empty() {
            let word = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            self.bits(word, rest.len() as u32 * 8);
        }
    }
}

/// Where an encoding comes from. Each method reads what its namesake in [`Sink`] wrote.
pub trait Source {
    /// Reads `count` bits, at most 64.
    fn bits(&mut self, count: u32) -> Result<u64, DecodeError>;

    /// Whether NaN is an error.
    fn refuses_nan(&self) -> bool {
        true
    }

    /// Whether an infinite number is an error.
    fn refuses_infinity(&self) -> bool {
        false
    }

    /// Reads a number.
    fn varint(&mut self) -> Result<u64, DecodeError> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let group = self.bits(8)?;
            if shift == 63 && group > 1 {
                break;
            }
            value |= (group & 0x7f) << shift;
            if group < 0x80 {
                return Ok(value);
            }
        }
        Err(OUT_OF_RANGE)
    }

    /// Reads a number of either sign.
    fn signed(&mut self) -> Result<i64, DecodeError> {
        self.varint().map(unzigzag)
    }

    /// Reads one bit.
    #[inline]
    fn flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.bits(1)? == 1)
    }

    /// Reads up to a set bit, and returns how many clear ones came first. That may be at most 64.
    #[inline]
    fn unary(&mut self) -> Result<u32, DecodeError> {
        for zeros in 0..=64 {
            if self.flag()? {
                return Ok(zeros);
            }
        }
        Err(OUT_OF_RANGE)
    }

    /// Reads a number below `count`.
    #[inline]
    fn choice(&mut self, count: usize) -> Result<usize, DecodeError> {
        let index = if count > 1 { self.bits(width_of(count as u64 - 1))? as usize } else { 0 };
        if index < count { Ok(index) } else { Err(DecodeError::Invalid("an unknown variant")) }
    }

    /// Reads which of a rotation's four parts is left out.
    #[inline]
    fn omitted_part(&mut self) -> Result<usize, DecodeError> {
        self.choice(4)
    }

    /// Reads a quantity, and checks its bounds.
    fn quantity(&mut self, bounds: Option<(i64, i64)>) -> Result<i64, DecodeError> {
        let Some((low, high)) = bounds else { return self.signed() };
        let above = self.bits(width_of(high.abs_diff(low)))?;
        low.checked_add_unsigned(above).filter(|&value| value <= high).ok_or(OUT_OF_RANGE)
    }

    /// Reads bytes. Memory is taken as they are read, never on the word of their count.
    fn blob(&mut self) -> Result<Vec<u8>, DecodeError> {
        let mut bytes = Vec::new();
        self.blob_in_pieces(|piece| bytes.extend_from_slice(piece)).map(|()| bytes)
    }

    /// Reads the same, and hands over a few bytes at a time.
    fn blob_in_pieces(&mut self, mut take: impl FnMut(&[u8])) -> Result<(), DecodeError> {
        let mut left = self.varint()?;
        while left > 0 {
            let count = left.min(8);
            take(&self.bits(count as u32 * 8)?.to_le_bytes()[..count as usize]);
            left -= count;
        }
        Ok(())
    }
}

pub(crate) const OUT_OF_RANGE: DecodeError = DecodeError::Invalid("a number out of range");

/// How many bits it takes to write `value`.
#[inline]
pub(crate) fn width_of(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// Orders numbers by magnitude: 0, -1, 1, -2.
#[inline]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub(crate) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

impl Sink for Digest {
    #[inline]
    fn bits(&mut self, value: u64, _: u32) {
        self.word(value);
    }

    #[inline]
    fn varint(&mut self, value: u64) {
        self.word(value);
    }
}
