//! A value as a row of integers, so that a moving one can be coded against a prediction.
//!
//! Every part of a packed form becomes one *integer*. Given two earlier rows that the receiver is
//! known to hold, each integer is extrapolated in a straight line and only the miss is written.

use crate::stream::{OUT_OF_RANGE, unzigzag, width_of, zigzag};
use crate::{DecodeError, Sink, Source};

/// Appends each part of an encoding to a row.
pub struct RowWriter<'a>(pub &'a mut Vec<i64>);

impl Sink for RowWriter<'_> {
    #[inline]
    fn bits(&mut self, value: u64, _: u32) {
        self.0.push(value as i64);
    }

    #[inline]
    fn varint(&mut self, value: u64) {
        self.0.push(value as i64);
    }

    #[inline]
    fn quantity(&mut self, value: i64, _: Option<(i64, i64)>) {
        self.0.push(value);
    }
}

/// Reads what a [`RowWriter`] wrote.
pub struct RowReader<'a>(pub &'a [i64]);

impl Source for RowReader<'_> {
    #[inline]
    fn bits(&mut self, count: u32) -> Result<u64, DecodeError> {
        Some(self.varint()?).filter(|&value| width_of(value) <= count).ok_or(OUT_OF_RANGE)
    }

    #[inline]
    fn varint(&mut self) -> Result<u64, DecodeError> {
        Ok(*self.0.split_off_first().ok_or(DecodeError::Truncated)? as u64)
    }

    #[inline]
    fn quantity(&mut self, bounds: Option<(i64, i64)>) -> Result<i64, DecodeError> {
        let (value, (low, high)) = (self.varint()? as i64, bounds.unwrap_or((i64::MIN, i64::MAX)));
        if (low..=high).contains(&value) { Ok(value) } else { Err(OUT_OF_RANGE) }
    }
}

/// Two earlier rows of equal length, from which the next is predicted.
#[derive(Clone, Copy, Debug)]
pub struct Baseline<'a> {
    /// The earlier row. With only one to go by, give it twice.
    pub older: &'a [i64],
    /// The later row.
    pub newer: &'a [i64],
    /// Steps from `older` to `newer`.
    pub apart: u8,
    /// Steps from `newer` to the row being coded.
    pub age: u8,
}

impl Baseline<'_> {
    /// A integer's predicted value, and how many bits its miss is expected to need.
    #[inline(always)]
    fn predict(&self, older: i64, newer: i64) -> (i64, u32) {
        let onward = newer.wrapping_sub(older).wrapping_mul(self.age.into());
        let onward = match self.apart {
            0 | 1 => onward,
            2 => onward / 2,
            apart => onward / i64::from(apart),
        };
        // What is still tends to stay so. What moves is missed by its rounding, which grows
        // with the age, and by its acceleration, which grows with the age and the distance.
        let miss =
            (onward.unsigned_abs() / 32 + u64::from(onward != 0)).saturating_mul(self.age.into());
        (newer.wrapping_add(onward), width_of(miss).min(32))
    }

    /// Writes `row`, which must be as long as the baseline's rows.
    #[inline]
    pub fn write(&self, row: &[i64], out: &mut impl Sink) {
        debug_assert!(row.len() == self.newer.len() && row.len() == self.older.len());
        for (&element, (&older, &newer)) in row.iter().zip(self.older.iter().zip(self.newer)) {
            // The same bit as below, sooner. Many quantised values never change.
            if (element ^ newer) | (newer ^ older) == 0 {
                out.flag(true);
                continue;
            }
            let (predicted, order) = self.predict(older, newer);
            write_golomb(zigzag(element.wrapping_sub(predicted)), order, out);
        }
    }

    /// Reads what [`write`](Self::write) wrote, onto the end of `row`.
    pub fn read(&self, input: &mut impl Source, row: &mut Vec<i64>) -> Result<(), DecodeError> {
        for (&older, &newer) in self.older.iter().zip(self.newer) {
            let (predicted, order) = self.predict(older, newer);
            row.push(predicted.wrapping_add(unzigzag(read_golomb(order, input)?)));
        }
        Ok(())
    }
}

/// Writes a row with no baseline.
pub fn write_alone(row: &[i64], out: &mut impl Sink) {
    write_golomb(row.len() as u64, 3, out);
    row.iter().for_each(|&element| out.signed(element));
}

/// Reads what [`write_alone`] wrote, onto the end of `row`.
pub fn read_alone(input: &mut impl Source, row: &mut Vec<i64>) -> Result<(), DecodeError> {
    for _ in 0..read_golomb(3, input)? {
        row.push(input.signed()?);
    }
    Ok(())
}

/// Writes a number in about `order + 1` bits if it is below `2^order`, and in two more for each
/// doubling: an exponential Golomb code. `order` is at most 32.
#[inline(always)]
pub fn write_golomb(value: u64, order: u32, out: &mut impl Sink) {
    let high = value >> order;
    let width = width_of(high);
    // The width in unary, then the bits of `high` below its leading one, then the low bits.
    let rest = width.saturating_sub(1) + order;
    let payload = value & !u64::MAX.unbounded_shl(rest);
    if width + 1 + rest <= 64 {
        out.bits(1 << width | payload << width << 1, width + 1 + rest);
    } else {
        out.bits(0, width);
        out.flag(true);
        out.bits(payload, rest);
    }
}

/// Reads what [`write_golomb`] wrote.
#[inline(always)]
pub fn read_golomb(order: u32, input: &mut impl Source) -> Result<u64, DecodeError> {
    let width = input.unary()?;
    if width + order > 64 {
        return Err(OUT_OF_RANGE);
    }
    let rest = width.saturating_sub(1) + order;
    Ok(u64::from(width > 0) << rest | input.bits(rest)?)
}
