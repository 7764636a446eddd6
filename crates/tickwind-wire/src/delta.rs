//! A value as a row of integers, so that a moving one can be coded against a prediction.
//!
//! Every part of a packed form becomes one *integer*. Given two earlier rows that the receiver is
//! known to hold, each integer is extrapolated in a straight line and only the miss is written.

use crate::geometry::ROTATION_STEPS;
use crate::stream::{OUT_OF_RANGE, unzigzag, width_of, zigzag};
use crate::{DecodeError, Sink, Source};

/// In a row, this plus a rotation's omitted part marks the three integers that follow as its others.
/// An ordinary integer of such a value spoils only a prediction.
const ROTATION_MARK: i64 = -0x5_5554;
/// A row with no baseline differs from its neighbour's by about this many bits in each integer.
const ALONE_ORDER: u32 = 9;

/// The omitted part, if `element` marks a rotation.
#[inline(always)]
fn rotation_mark(element: i64) -> Option<usize> {
    (element & !3 == ROTATION_MARK).then_some(element as usize & 3)
}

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

    #[inline]
    fn omitted_part(&mut self, part: usize) {
        self.0.push(ROTATION_MARK + part as i64);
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

    #[inline]
    fn omitted_part(&mut self) -> Result<usize, DecodeError> {
        rotation_mark(self.varint()? as i64).ok_or(OUT_OF_RANGE)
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
    /// An integer's predicted value, and how many bits its miss is expected to need.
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
        (newer.wrapping_add(onward), width_of(miss / 2).min(32))
    }

    /// Goes through a row. `code` is given each integer's place, predicted value and order, and answers
    /// with the integer. If `still_stay`, it is not asked for those that are equal in both earlier rows.
    #[inline(always)]
    fn walk<E>(
        &self,
        still_stay: bool,
        mut code: impl FnMut(usize, Option<(i64, u32)>) -> Result<i64, E>,
    ) -> Result<(), E> {
        // The place of the last rotation, and its two earlier values if they had to be turned.
        let mut turned: Option<(usize, [[i64; 3]; 2])> = None;
        for (at, (&older, &newer)) in self.older.iter().zip(self.newer).enumerate() {
            let [from, to] = match turned {
                Some((first, both)) if at < first + 3 => both.map(|parts| parts[at - first]),
                _ => [older, newer],
            };
            let mark = rotation_mark(newer);
            let guess = || if mark.is_some() { (newer, 0) } else { self.predict(from, to) };
            let element = code(at, (older != newer || !still_stay).then(guess))?;
            if mark.is_some() && (element != newer || older != newer) {
                let omitting = |row: &[i64]| with_omitted(&row[at..], rotation_mark(element)?);
                turned =
                    omitting(self.older).zip(omitting(self.newer)).map(|it| (at + 1, it.into()));
            }
        }
        Ok(())
    }

    /// Writes `row`, which must be as long as the baseline's rows.
    #[inline]
    pub fn write(&self, row: &[i64], out: &mut impl Sink) {
        debug_assert!(row.len() == self.newer.len() && row.len() == self.older.len());
        let all = row.iter().zip(self.older.iter().zip(self.newer));
        let still_stay = all.fold(true, |stay, (it, (old, new))| stay & (old != new || it == new));
        out.flag(still_stay);
        let Ok(()) = self.walk::<std::convert::Infallible>(still_stay, |at, guess| {
            if let Some((predicted, order)) = guess {
                write_signed(row[at].wrapping_sub(predicted), order, out);
            }
            Ok(row[at])
        });
    }

    /// Reads what [`write`](Self::write) wrote, onto the end of `row`.
    pub fn read(&self, input: &mut impl Source, row: &mut Vec<i64>) -> Result<(), DecodeError> {
        self.walk(input.flag()?, |at, guess| {
            Ok(*row.push_mut(match guess {
                Some((predicted, order)) => predicted.wrapping_add(read_signed(order, input)?),
                None => self.newer[at],
            }))
        })
    }
}

/// The three parts that the rotation at the start of `row` would have if it left out `omitted`. A
/// turning thing changes its largest part about once a second, and would be missed by far each time.
#[cold]
fn with_omitted(row: &[i64], omitted: usize) -> Option<[i64; 3]> {
    let &[mark, a, b, c] = row.first_chunk()?;
    let (before, given) = (rotation_mark(mark)?, [a, b, c].map(|it| i64::from(it as i16)));
    let rest = 2 * ROTATION_STEPS * ROTATION_STEPS - given.iter().map(|it| it * it).sum::<i64>();
    let part = |at: usize| match at.cmp(&before) {
        std::cmp::Ordering::Equal => rest.max(0).isqrt(),
        side => given[at - usize::from(side.is_gt())],
    };
    let sign = if part(omitted) < 0 { -1 } else { 1 };
    Some(std::array::from_fn(|at| sign * part(at + usize::from(at >= omitted))))
}

/// Writes a row that has no baseline, against some `other` that the reader has just had.
pub fn write_alone(row: &[i64], other: &[i64], out: &mut impl Sink) {
    out.flag(row.len() == other.len());
    if row.len() != other.len() {
        write_golomb(row.len() as u64, 3, out);
    }
    for (&element, &other) in row.iter().zip(other.iter().chain(std::iter::repeat(&0))) {
        out.flag(element == other);
        if element != other {
            write_signed(element.wrapping_sub(other), ALONE_ORDER, out);
        }
    }
}

/// Reads what [`write_alone`] wrote, and leaves it in place of the `other` row.
pub fn read_alone(input: &mut impl Source, other: &mut Vec<i64>) -> Result<(), DecodeError> {
    let len = if input.flag()? { other.len() as u64 } else { read_golomb(3, input)? };
    other.truncate(len.try_into().unwrap_or(usize::MAX));
    for at in (0..len).map(|at| at as usize) {
        let change = if input.flag()? { 0 } else { read_signed(ALONE_ORDER, input)? };
        other.resize(other.len().max(at + 1), 0);
        other[at] = other[at].wrapping_add(change);
    }
    Ok(())
}

/// As [`write_golomb`], for a number of either sign.
#[inline]
pub fn write_signed(value: i64, order: u32, out: &mut impl Sink) {
    write_golomb(zigzag(value), order, out);
}

/// Reads what [`write_signed`] wrote.
#[inline]
pub fn read_signed(order: u32, input: &mut impl Source) -> Result<i64, DecodeError> {
    read_golomb(order, input).map(unzigzag)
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
