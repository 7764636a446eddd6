//! Bytes as their difference from others, which is short where the two are alike.
//!
//! The difference is an exclusive or, with the shorter side padded with zeros. So it turns either
//! side into the other, and can be read past with neither at hand.

use crate::delta::{read_golomb, write_golomb};
use crate::{DecodeError, Sink, Source};

/// Writes the difference of `a` and `b`. Eight bytes that agree take one bit.
pub fn write(a: &[u8], b: &[u8], out: &mut impl Sink) {
    let words = a.len().max(b.len()).div_ceil(8);
    write_golomb(words as u64, 2, out);
    for at in (0..words).map(|word| word * 8) {
        let difference = word_at(a, at) ^ word_at(b, at);
        out.flag(difference != 0);
        if difference == 0 {
            continue;
        }
        let (mut mask, mut packed, mut count) = (0, 0, 0);
        for (place, byte) in difference.to_le_bytes().into_iter().enumerate() {
            mask |= u64::from(byte != 0) << place;
            packed |= u64::from(byte) << count;
            count += 8 * u32::from(byte != 0);
        }
        if mask == 0xff {
            out.flag(false)
        } else {
            out.bits(mask << 1 | 1, 9)
        }
        out.bits(packed, count);
    }
}

#[inline]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    let short = || rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    rest.first_chunk().map_or_else(short, |&word| u64::from_le_bytes(word))
}

/// Reads a difference and applies it to `bytes`, which may be left with zeros at their end.
pub fn apply(input: &mut impl Source, bytes: &mut Vec<u8>) -> Result<(), DecodeError> {
    for at in (0..read_golomb(2, input)?).map(|word| word as usize * 8) {
        let differs = input.flag()?;
        bytes.resize(bytes.len().max(at + 8), 0);
        if differs {
            let mask = if input.flag()? { input.bits(8)? } else { 0xff };
            for place in (0..8).filter(|place| mask >> place & 1 == 1) {
                bytes[at + place] ^= input.bits(8)? as u8;
            }
        }
    }
    Ok(())
}
