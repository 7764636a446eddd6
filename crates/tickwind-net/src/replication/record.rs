//! The parts of a record that its writer and its reader must agree on.
//!
//! A payload holds two lists. In the first are movers of which the client holds a baseline: each record
//! is a track, perhaps a list of exact components, and a row of quantised values. In the second, each
//! is an entity's index and a [`Kind`]. Every record is coded against the one before it in its list.

use tickwind_ecs::Entity;
use tickwind_wire::delta::{
    read_alone, read_golomb, read_signed, write_alone, write_golomb, write_signed,
};
use tickwind_wire::{BitWriter, DecodeError, Sink, Source, patch};

/// How many snapshots back a baseline may be.
pub(super) const MAX_AGE: u64 = 31;
const AGE_BITS: u32 = 5;

/// What a record by index is. All but the last may end in a track and a row with no baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// What has changed since the last acknowledged record.
    Update,
    /// The entity's age, and all that the client may know of it.
    Full,
    /// Its age and its row alone, while full records are still on their way.
    Glimpse,
    /// The entity is dead or out of sight.
    Gone,
}

/// Which two earlier snapshots a row of quantised values is coded against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ages {
    /// How many snapshots ago the newer is.
    pub age: u8,
    /// How many before that the older is, or 0 if there is only one.
    pub apart: u8,
}

/// The place reached in a list of records by track, which rise.
#[derive(Clone, Copy, Default)]
pub(super) struct TrackCursor {
    pub next: usize,
    /// Eight times the recent gaps' mean, by which the next is coded.
    gaps: usize,
    ages: Ages,
}

impl TrackCursor {
    #[inline]
    fn order(&self) -> u32 {
        usize::BITS - (self.gaps / 8).leading_zeros()
    }

    #[inline]
    fn pass(&mut self, gap: usize) {
        self.next += gap + 1;
        // One long gap, such as a packet's first, says little of the next.
        self.gaps = self.gaps - self.gaps / 8 + gap.min(self.gaps / 2 + 4);
    }

    /// The usual head is one bit: the next track, the same ages, and nothing but a row.
    #[inline(always)]
    pub fn write(&mut self, track: usize, ages: Ages, has_parts: bool, out: &mut impl Sink) {
        let (gap, is_older) = (track - self.next, ages != self.ages);
        write_golomb(gap as u64 * 2 + u64::from(has_parts | is_older), self.order(), out);
        self.pass(gap);
        if has_parts {
            out.bits(1 | u64::from(is_older) << 1, 2);
        } else if is_older {
            out.flag(false);
        }
        if is_older {
            out.bits(u64::from(ages.age) | u64::from(ages.apart) << AGE_BITS, 2 * AGE_BITS);
            self.ages = ages;
        }
    }

    pub fn read(&mut self, input: &mut impl Source) -> Result<(u32, Ages, bool), DecodeError> {
        let code = read_golomb(self.order(), input)?;
        let track = in_range(self.next as i128 + i128::from(code / 2))?;
        self.pass((code / 2) as usize);
        let has_parts = code % 2 == 1 && input.flag()?;
        if if has_parts { input.flag()? } else { code % 2 == 1 } {
            self.ages =
                Ages { age: input.bits(AGE_BITS)? as u8, apart: input.bits(AGE_BITS)? as u8 };
        }
        Ok((track, self.ages, has_parts))
    }
}

/// The place reached in a list of records by index, and the last of each thing that they have held.
#[derive(Default)]
pub(super) struct IndexCursor {
    next_index: u32,
    next_track: u32,
    age: u32,
    row: Vec<i64>,
    list: Vec<u8>,
}

impl IndexCursor {
    pub fn clear(&mut self) {
        (self.next_index, self.next_track, self.age) = (0, 0, 0);
        self.row.clear();
        self.list.clear();
    }

    pub fn write_head(&mut self, index: u32, kind: Kind, out: &mut BitWriter) {
        write_step(&mut self.next_index, index, out);
        out.choice(kind as usize, 4);
    }

    pub fn read_head(&mut self, input: &mut impl Source) -> Result<(u32, Kind), DecodeError> {
        let index = read_step(&mut self.next_index, input)?;
        Ok((index, [Kind::Update, Kind::Full, Kind::Glimpse, Kind::Gone][input.choice(4)?]))
    }

    /// An entity's age in ticks, which gives its generation.
    pub fn write_age(&mut self, age: u32, out: &mut BitWriter) {
        write_signed(i64::from(age) - i64::from(std::mem::replace(&mut self.age, age)), 0, out);
    }

    pub fn read_age(&mut self, input: &mut impl Source) -> Result<u32, DecodeError> {
        self.age = self.age.wrapping_add(read_signed(0, input)? as u32);
        Ok(self.age)
    }

    /// A full record's components. What is spawned or comes into view together is mostly alike.
    pub fn write_list(&mut self, list: &[u8], out: &mut BitWriter) {
        patch::write(&self.list, list, out);
        list.clone_into(&mut self.list);
    }

    pub fn read_list(&mut self, input: &mut impl Source) -> Result<&[u8], DecodeError> {
        patch::apply(input, &mut self.list).map(|()| &self.list[..])
    }

    pub fn write_row(&mut self, track: usize, row: &[i64], out: &mut BitWriter) {
        write_step(&mut self.next_track, track as u32, out);
        write_alone(row, &self.row, out);
        row.clone_into(&mut self.row);
    }

    pub fn read_row(&mut self, input: &mut impl Source) -> Result<(u32, &[i64]), DecodeError> {
        let track = read_step(&mut self.next_track, input)?;
        read_alone(input, &mut self.row).map(|()| (track, &self.row[..]))
    }
}

/// Writes a number that is as a rule the `next`, or somewhat higher.
fn write_step(next: &mut u32, number: u32, out: &mut BitWriter) {
    let back = i64::from(std::mem::replace(next, number + 1)) - i64::from(number);
    out.flag(back == 0);
    if back != 0 {
        write_signed(back, 4, out);
    }
}

fn read_step(next: &mut u32, input: &mut impl Source) -> Result<u32, DecodeError> {
    let back = if input.flag()? { 0 } else { read_signed(4, input)? };
    let number = in_range(i128::from(*next) - i128::from(back))?;
    *next = number + 1;
    Ok(number)
}

/// There are no more tracks than entities.
fn in_range(number: i128) -> Result<u32, DecodeError> {
    let number = u32::try_from(number).ok().filter(|&number| number < Entity::INDEX_LIMIT);
    number.ok_or(DecodeError::Invalid("an entity index out of range"))
}
