//! Values as runs of `f64`s, which is how they pass to and from a script.
//!
//! | kind | cells |
//! | --- | --- |
//! | a bool, a number, an entity | one |
//! | an integer of 64 bits | its high half, then its low |
//! | text, bytes, a list | the count, then each UTF-16 unit, byte or item |
//! | a record | each field |
//! | a choice | the variant's number, then its fields |

use crate::Outcome;
use crate::kind::{Kind, Range};
use tickwind_ecs::Entity;
use tickwind_ecs::wire::{
    BitReader, BitWriter, Bytes, Data, DecodeError, Rounded, Rounding, Sink, Source,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Exact,
    /// As an input or a message travels: clamped, rounded and finite.
    Packed,
}

/// The cells that have yet to be read.
pub(crate) struct Cells<'a>(pub &'a [f64]);

impl Cells<'_> {
    /// NaN, which no kind accepts, once there are no more.
    #[inline]
    pub fn next(&mut self) -> f64 {
        self.0.split_off_first().copied().unwrap_or(f64::NAN)
    }

    pub fn entity(&mut self) -> Outcome<Entity> {
        let cell = self.next();
        entity_of(cell).ok_or_else(|| format!("expected an entity, and not {}", shown(cell)))
    }

    pub fn counted(&mut self) -> &[f64] {
        let count = (self.next() as usize).min(self.0.len());
        self.0.split_off(..count).unwrap_or_default()
    }

    pub fn text(&mut self) -> String {
        let units = self.counted().iter().map(|&unit| unit as u16);
        char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }
}

/// Its generation is signed, so that every handle fits the 53 bits of a number.
#[inline]
pub(crate) fn cell_of(entity: Entity) -> f64 {
    (i64::from(entity.generation() as i32) * i64::from(Entity::INDEX_LIMIT)
        + i64::from(entity.index())) as f64
}

#[inline]
fn entity_of(cell: f64) -> Option<Entity> {
    let (whole, limit) = (cell as i64, i64::from(Entity::INDEX_LIMIT));
    (whole as f64 == cell)
        .then(|| Entity::from_parts(whole.rem_euclid(limit) as u32, whole.div_euclid(limit) as u32))
}

pub(crate) fn push_text(text: &str, out: &mut Vec<f64>) {
    out.push(text.encode_utf16().count() as f64);
    out.extend(text.encode_utf16().map(f64::from));
}

fn shown(cell: f64) -> String {
    if cell.is_nan() { "NaN or undefined".into() } else { cell.to_string() }
}

/// A cell that does not fit: what was wanted, and the way to it, innermost first.
struct Misfit<'a> {
    wanted: String,
    cell: f64,
    path: Vec<&'a str>,
}

#[cold]
fn misfit<'a>(wanted: impl Into<String>, cell: f64) -> Box<Misfit<'a>> {
    Box::new(Misfit { wanted: wanted.into(), cell, path: Vec::new() })
}

impl Range {
    fn rounding(self) -> Rounding {
        Rounding::new(self.precision, Some((self.min, self.max)))
    }
}

impl Kind {
    /// Takes one value from `cells`. An error begins with `name`.
    pub fn encode(&self, cells: &mut Cells<'_>, encoding: Encoding, name: &str) -> Outcome<Bytes> {
        let mut written = Ok(());
        let bytes = Bytes::written(|out| written = self.write(cells, encoding, out));
        written.map(|()| bytes).map_err(|misfit| {
            let path: Vec<_> = [name].into_iter().chain(misfit.path.into_iter().rev()).collect();
            format!(
                "`{}` must be {}, and not {}",
                path.join("."),
                misfit.wanted,
                shown(misfit.cell)
            )
        })
    }

    /// Appends the value that `bytes` hold.
    #[inline]
    pub fn decode(
        &self,
        bytes: &[u8],
        encoding: Encoding,
        out: &mut Vec<f64>,
    ) -> Result<(), DecodeError> {
        let mut input = match encoding {
            Encoding::Exact => BitReader::new(bytes).allowing_nan(),
            Encoding::Packed => BitReader::new(bytes).finite_only(),
        };
        self.read(&mut input, encoding, out)?;
        if input.bits_left() < 8 { Ok(()) } else { Err(DecodeError::Invalid("bytes past its end")) }
    }

    fn write(
        &self,
        cells: &mut Cells<'_>,
        encoding: Encoding,
        out: &mut BitWriter,
    ) -> Result<(), Box<Misfit<'_>>> {
        let is_packed = encoding == Encoding::Packed;
        match self {
            Self::Record(fields) => {
                for field in &fields.parts {
                    field.kind.write(cells, encoding, out).map_err(|mut misfit| {
                        misfit.path.push(&field.name);
                        misfit
                    })?;
                }
            }
            Self::Bool => out.flag(cells.next() != 0.0),
            Self::F32(range) | Self::F64(range) => {
                let (cell, is_wide) = (cells.next(), matches!(self, Self::F64(_)));
                let is_finite = if is_wide { cell.is_finite() } else { (cell as f32).is_finite() };
                match range.filter(|_| is_packed) {
                    _ if cell.is_nan() => return Err(misfit("a number", cell)),
                    Some(range) => cell.write_rounded(range.rounding(), out),
                    None if is_packed && !is_finite => return Err(misfit("finite", cell)),
                    None if is_wide => cell.write(out),
                    None => (cell as f32).write(out),
                }
            }
            &Self::Integer([low, high]) => {
                let cell = cells.next();
                match cell as i64 {
                    whole if whole as f64 != cell || !(low..=high).contains(&whole) => {
                        return Err(misfit(format!("a whole number from {low} to {high}"), cell));
                    }
                    whole if low < 0 => out.signed(whole),
                    whole => out.varint(whole as u64),
                }
            }
            &Self::Wide(is_signed) => {
                let (high, low) = (cells.next(), cells.next());
                let whole = i128::from(high as i64) << 32 | i128::from(low as u32);
                match (i64::try_from(whole), u64::try_from(whole)) {
                    _ if low as u32 as f64 != low => return Err(misfit("a whole number", low)),
                    (Ok(whole), _) if is_signed => out.signed(whole),
                    (_, Ok(whole)) if !is_signed => out.varint(whole),
                    _ => return Err(misfit("a whole number that fits 64 bits", whole as f64)),
                }
            }
            Self::Text => cells.text().write(out),
            Self::Bytes => {
                out.blob(&cells.counted().iter().map(|&it| it as u8).collect::<Vec<_>>())
            }
            Self::Entity => {
                let cell = cells.next();
                entity_of(cell).ok_or_else(|| misfit("an entity", cell))?.write(out);
            }
            Self::List(item) => {
                for _ in 0..cells.next() as u32 {
                    out.flag(true);
                    item.write(cells, encoding, out)?;
                }
                out.flag(false);
            }
            Self::Choice(variants) => {
                let cell = cells.next();
                let variant =
                    variants.parts.get(cell as usize).ok_or_else(|| misfit("a variant", cell))?;
                out.choice(cell as usize, variants.parts.len());
                variant.kind.write(cells, encoding, out)?;
            }
        }
        Ok(())
    }

    fn read(
        &self,
        input: &mut BitReader<'_>,
        encoding: Encoding,
        out: &mut Vec<f64>,
    ) -> Result<(), DecodeError> {
        match self {
            Self::Record(fields) => {
                for field in &fields.parts {
                    field.kind.read(input, encoding, out)?;
                }
            }
            Self::F32(Some(range)) | Self::F64(Some(range)) if encoding == Encoding::Packed => {
                out.push(f64::read_rounded(range.rounding(), input)?)
            }
            Self::F32(_) => out.push(f32::read(input)?.into()),
            Self::F64(_) => out.push(f64::read(input)?),
            Self::Bool => out.push(u8::from(input.flag()?).into()),
            &Self::Integer([low, high]) => {
                let whole = if low < 0 { input.signed()? } else { input.varint()? as i64 };
                let fitting = Some(whole).filter(|it| (low..=high).contains(it));
                out.push(fitting.ok_or(DecodeError::Invalid("a number out of range"))? as f64);
            }
            &Self::Wide(is_signed) => {
                let whole: i128 =
                    if is_signed { input.signed()?.into() } else { input.varint()?.into() };
                out.extend([(whole >> 32) as i64 as f64, f64::from(whole as u32)]);
            }
            Self::Text => push_text(&String::read(input)?, out),
            Self::Bytes => {
                let bytes = Bytes::read(input)?;
                out.push(bytes.len() as f64);
                out.extend(bytes.iter().map(|&byte| f64::from(byte)));
            }
            Self::Entity => out.push(cell_of(Entity::read(input)?)),
            Self::List(item) => {
                let count = out.len();
                out.push(0.0);
                while input.flag()? {
                    out[count] += 1.0;
                    item.read(input, encoding, out)?;
                }
            }
            Self::Choice(variants) => {
                let index = input.choice(variants.parts.len())?;
                out.push(index as f64);
                variants.parts[index].kind.read(input, encoding, out)?;
            }
        }
        Ok(())
    }
}
