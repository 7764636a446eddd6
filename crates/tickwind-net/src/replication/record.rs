//! The parts of a record that its writer and its reader must agree on.
//!
//! A record is its entity's index, then a [`Kind`]. A full record goes on with the generation. Both
//! it and an update list exact components, then say whether quantised values follow. Quantised values begin with their
//! [`Ages`].

use super::word::Words;
use tickwind_ecs::Entity;
use tickwind_wire::delta::{read_golomb, write_golomb};
use tickwind_wire::{BitWriter, DecodeError, Sink, Source};

/// How many snapshots back a baseline may be.
pub(super) const MAX_AGE: u64 = 31;
const AGE_BITS: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing but quantised values: by far the commonest, so it takes one bit.
    Motion,
    /// What has changed since the last acknowledged record.
    Update,
    /// All that the client may know of the entity.
    Full,
    /// The entity is dead or out of sight.
    Gone,
}

/// Which two earlier snapshots a row of quantised values is coded against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ages {
    /// How many snapshots ago the newer is, or 0 if there is no baseline.
    pub age: u8,
    /// How many before that the older is, or 0 if there is only one.
    pub apart: u8,
}

/// What each record in a packet is coded against: the one before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    next_index: u32,
    ages: Ages,
}

impl Cursor {
    #[inline]
    pub fn write_head(&mut self, index: u32, kind: Kind, out: &mut BitWriter) {
        let gap = index.wrapping_sub(std::mem::replace(&mut self.next_index, index + 1));
        // Rising order is the rule, so a step back costs one more bit than a step forward.
        let step = gap as i32;
        write_golomb(u64::from(step.unsigned_abs()) * 2 - u64::from(step > 0), 0, out);
        out.flag(kind == Kind::Motion);
        if kind != Kind::Motion {
            out.choice(kind as usize - 1, 3);
        }
    }

    /// As it is after a record of `index` with quantised values of these `ages`.
    #[inline]
    pub fn after(index: u32, ages: Ages) -> Self {
        Self { next_index: index + 1, ages }
    }

    /// The bits of the head and ages of a [`Kind::Motion`] record, and their count, unless it goes
    /// back.
    #[inline]
    pub fn motion_head(&self, index: u32, ages: Ages) -> Option<(u64, u32)> {
        let gap = index.checked_sub(self.next_index)?;
        if gap == 0 && ages == self.ages {
            return Some((0b011, 3));
        }
        let mut head = Words::new(|_| unreachable!("an index has 22 bits, so this takes under 60"));
        write_golomb((u64::from(gap) * 2).saturating_sub(1), 0, &mut head);
        head.flag(true);
        { *self }.write_ages(ages, &mut head);
        Some(head.finish())
    }

    pub fn read_head(&mut self, input: &mut impl Source) -> Result<(u32, Kind), DecodeError> {
        let code = read_golomb(0, input)?;
        let step = i128::from(code.div_ceil(2)) * if code % 2 == 1 { 1 } else { -1 };
        let index = u32::try_from(i128::from(self.next_index) + step)
            .ok()
            .filter(|&index| index < Entity::INDEX_LIMIT);
        let index = index.ok_or(DecodeError::Invalid("an entity index out of range"))?;
        self.next_index = index + 1;
        let kind = if input.flag()? {
            Kind::Motion
        } else {
            [Kind::Update, Kind::Full, Kind::Gone][input.choice(3)?]
        };
        Ok((index, kind))
    }

    #[inline]
    pub fn write_ages(&mut self, ages: Ages, out: &mut impl Sink) {
        if std::mem::replace(&mut self.ages, ages) == ages {
            out.flag(false);
        } else {
            out.bits(
                1 | u64::from(ages.age) << 1 | u64::from(ages.apart) << (1 + AGE_BITS),
                1 + 2 * AGE_BITS,
            );
        }
    }

    pub fn read_ages(&mut self, input: &mut impl Source) -> Result<Ages, DecodeError> {
        if input.flag()? {
            self.ages =
                Ages { age: input.bits(AGE_BITS)? as u8, apart: input.bits(AGE_BITS)? as u8 };
        }
        Ok(self.ages)
    }
}
