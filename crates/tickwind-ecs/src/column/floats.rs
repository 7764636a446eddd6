//! Columns of declared components that hold only `f32`s. Their rows are bare numbers, so a script
//! can be handed many of them as one array.

use super::{AnyColumn, Column, ColumnImage};
use crate::row_set::Rows;
use crate::{Component, Descriptor, Selected, Tick};
use std::any::Any;
use std::hint::select_unpredictable;
use tickwind_wire::{
    BitReader, Data, DecodeError, LostFields, Migration, MigrationError, Schema, Sink, Source,
};

type Loaded = Result<Box<dyn AnyColumn>, MigrationError>;

#[derive(Clone)]
struct Floats<const N: usize>([f32; N]);

impl<const N: usize> Component for Floats<N> {
    const NAME: &'static str = "Floats";
}

impl<const N: usize> Data for Floats<N> {
    fn blank() -> Self {
        Self([0.0; N])
    }

    fn write(&self, out: &mut impl Sink) {
        self.0.write(out);
    }

    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Data::read(input).map(Self)
    }

    fn schema() -> Schema {
        <[f32; N]>::schema()
    }
}

/// What is done to a column of one width. A program that declares no such component links none of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatStorage {
    pub width: usize,
    pub new: fn(&Descriptor, bool) -> Box<dyn AnyColumn>,
    pub load: fn(&ColumnImage, Tick, &Descriptor, LostFields) -> Loaded,
    pub read: fn(&dyn AnyColumn, &Selected, &mut [f32]),
    pub write: fn(&mut dyn AnyColumn, &Selected, &[f32]) -> bool,
}

impl FloatStorage {
    /// `None` unless `schema` is of one to eight `f32`s and nothing else.
    // Inline, so that only a program which calls it compiles all these columns.
    #[inline]
    pub fn of(schema: &Schema) -> Option<Self> {
        let all = [
            Self::of_width::<1>(),
            Self::of_width::<2>(),
            Self::of_width::<3>(),
            Self::of_width::<4>(),
            Self::of_width::<5>(),
            Self::of_width::<6>(),
            Self::of_width::<7>(),
            Self::of_width::<8>(),
        ];
        all.get(count_floats(schema)?.checked_sub(1)?).copied()
    }

    fn of_width<const N: usize>() -> Self {
        Self {
            width: N,
            new: |component, keep_history| {
                Box::new(Column::<Floats<N>>::declared(component, keep_history))
            },
            load: load::<N>,
            read: read::<N>,
            write: write::<N>,
        }
    }
}

fn count_floats(schema: &Schema) -> Option<usize> {
    match schema {
        Schema::F32 => Some(1),
        Schema::Record(fields) => fields.iter().map(|field| count_floats(&field.1)).sum(),
        _ => None,
    }
}

fn load<const N: usize>(
    image: &ColumnImage,
    tick: Tick,
    of: &Descriptor,
    lost: LostFields,
) -> Loaded {
    let migration = Migration::new(&image.schema, of.layout(), lost);
    let column = Column::<Floats<N>>::from_image(image, tick, &mut |bytes| {
        Ok(BitReader::new(&migration.apply(bytes)?).allowing_nan().read_whole()?)
    })?;
    Ok(Box::new(Column { label: Column::<Floats<N>>::declared(of, false).label, ..column }))
}

const OTHER_TYPE: &str = "the world declared this component with another descriptor";

fn read<const N: usize>(column: &dyn AnyColumn, selected: &Selected, out: &mut [f32]) {
    let column: &Column<Floats<N>> = (column as &dyn Any).downcast_ref().expect(OTHER_TYPE);
    let (values, out) = (column.values(), out.as_chunks_mut::<N>().0);
    for (Rows { word, mut bits }, places) in selected.words() {
        let (held, out) = (values.word(word), &mut out[places]);
        if bits == u64::MAX {
            out.iter_mut().zip(held).for_each(|(to, row)| *to = row.0);
        } else {
            // Row by row, since the lengths of runs cannot be guessed, and most are short.
            out.iter_mut().for_each(|to| *to = held[take_lowest(&mut bits)].0);
        }
    }
}

/// Marks only the rows that differ. It passes over those that hold a NaN, and is false if any did.
fn write<const N: usize>(column: &mut dyn AnyColumn, selected: &Selected, new: &[f32]) -> bool {
    let column: &mut Column<Floats<N>> = (column as &mut dyn Any).downcast_mut().expect(OTHER_TYPE);
    let (mut walk, new, mut is_sound) =
        (column.values.get_mut().walk_mut(), new.as_chunks::<N>().0, true);
    for (Rows { word, mut bits }, places) in selected.words() {
        let (held, new, mut changed) = (&mut walk.run(word * 64, 64)[..64], &new[places], 0);
        // Asked of all at once, which is much the quicker.
        let all_are_numbers = are_numbers(new.as_flattened());
        for new in new {
            let before = bits;
            let held = &mut held[take_lowest(&mut bits)].0;
            if all_are_numbers || are_numbers(new) {
                let differs = held.map(f32::to_bits) != new.map(f32::to_bits);
                changed |= select_unpredictable(differs, before ^ bits, 0);
                *held = *new;
            }
        }
        is_sound &= all_are_numbers;
        changed &= column.present.word(word);
        if changed != 0 {
            column.fresh.mark(Rows { word, bits: changed });
        }
    }
    is_sound
}

/// Clears the lowest set bit, which there must be, and gives its place.
#[inline]
fn take_lowest(bits: &mut u64) -> usize {
    let place = bits.trailing_zeros() as usize % 64;
    *bits &= bits.wrapping_sub(1);
    place
}

#[inline]
fn are_numbers(floats: &[f32]) -> bool {
    floats.iter().fold(true, |all, it| all & !it.is_nan())
}
