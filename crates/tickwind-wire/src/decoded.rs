//! A decoded value that has no Rust type.

use crate::{BitReader, BitWriter, Bytes, Data, DecodeError, Schema, Sink, Source, encode};

/// The memory that decoding may take for each byte of input. A stored schema could otherwise make
/// a single bit stand for any number of empty fields.
const MEMORY_PER_BYTE: usize = 4096;

fn memory_for(bytes: usize) -> usize {
    bytes.saturating_add(16).saturating_mul(MEMORY_PER_BYTE)
}

/// Takes enough for one value.
fn take_memory(memory: &mut usize) -> Result<(), DecodeError> {
    let left = memory.checked_sub(size_of::<Decoded>());
    left.map(|left| *memory = left).ok_or(DecodeError::Invalid("far more fields than bits"))
}

/// A value of any [`Schema`]. Fields and variants are known by their place in it.
#[derive(Clone, Debug)]
pub(crate) enum Decoded {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
    Blob(Vec<u8>),
    List(Vec<Decoded>),
    Record(Vec<Decoded>),
    Choice { index: usize, count: usize, value: Box<Decoded> },
}

impl Decoded {
    pub fn of<T: Data>(value: &T) -> Self {
        let (bytes, mut unlimited) = (encode(value), usize::MAX);
        Self::read(&T::schema(), &mut BitReader::new(&bytes).allowing_nan(), &mut unlimited)
            .expect("a type writes what its schema says")
    }

    /// The value that `bytes` encode. Neither they nor `schema` need be trusted.
    pub fn decode(schema: &Schema, bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::read(schema, &mut BitReader::new(bytes).allowing_nan(), &mut memory_for(bytes.len()))
    }

    /// `memory` is how many more bytes may be taken.
    fn read(
        schema: &Schema,
        input: &mut BitReader<'_>,
        memory: &mut usize,
    ) -> Result<Self, DecodeError> {
        take_memory(memory)?;
        Ok(match schema {
            Schema::Rounded(_, exact) => Self::read(exact, input, memory)?,
            Schema::Bool => Self::Bool(input.flag()?),
            Schema::Unsigned => Self::Unsigned(input.varint()?),
            Schema::Signed => Self::Signed(input.signed()?),
            Schema::F32 => Self::F32(f32::read(input)?),
            Schema::F64 => Self::F64(f64::read(input)?),
            Schema::Text | Schema::Bytes => Self::Blob(input.blob()?),
            Schema::List(item) => {
                let mut items = Vec::new();
                while input.flag()? {
                    items.push(Self::read(item, input, memory)?);
                }
                Self::List(items)
            }
            Schema::Record(fields) => {
                let fields = fields.iter().map(|(_, field)| Self::read(field, input, memory));
                Self::Record(fields.collect::<Result<_, _>>()?)
            }
            Schema::Choice(variants) => {
                let (index, count) = (input.choice(variants.len())?, variants.len());
                let value = Box::new(Self::read(&variants[index].1, input, memory)?);
                Self::Choice { index, count, value }
            }
        })
    }

    pub fn encode(&self) -> Bytes {
        let mut out = BitWriter::new();
        self.write(&mut out);
        out.as_bytes().into()
    }

    /// Makes the same calls on `out` as a typed value would, and so has the same digest.
    pub fn write(&self, out: &mut impl Sink) {
        match self {
            Self::Bool(value) => value.write(out),
            Self::Unsigned(value) => value.write(out),
            Self::Signed(value) => value.write(out),
            Self::F32(value) => value.write(out),
            Self::F64(value) => value.write(out),
            Self::Blob(bytes) => out.blob(bytes),
            Self::List(items) => {
                for item in items {
                    out.flag(true);
                    item.write(out);
                }
                out.flag(false);
            }
            Self::Record(fields) => fields.iter().for_each(|field| field.write(out)),
            Self::Choice { index, count, value } => {
                out.choice(*index, *count);
                value.write(out);
            }
        }
    }
}

impl Schema {
    /// Takes one value of this schema from `input`, and gives its encoding.
    pub fn read_one(&self, input: &mut BitReader<'_>) -> Result<Bytes, DecodeError> {
        let (mut copied, mut memory) = (Ok(()), memory_for((input.bits_left() / 8) as usize));
        let bytes = Bytes::written(|out| copied = self.copy(input, out, &mut memory));
        copied.map(|()| bytes)
    }

    /// Writes the value that `bytes` encode to `out`, as a type with this schema would write it.
    /// On an error a part of it has been written.
    pub fn rewrite(&self, bytes: &[u8], out: &mut impl Sink) -> Result<(), DecodeError> {
        self.copy(&mut BitReader::new(bytes).allowing_nan(), out, &mut memory_for(bytes.len()))
    }

    /// It refuses what [`Decoded::read`] does, and builds nothing.
    fn copy(
        &self,
        input: &mut BitReader<'_>,
        out: &mut impl Sink,
        memory: &mut usize,
    ) -> Result<(), DecodeError> {
        take_memory(memory)?;
        match self {
            Self::Rounded(_, exact) => exact.copy(input, out, memory)?,
            Self::Bool => out.flag(input.flag()?),
            Self::Unsigned => out.varint(input.varint()?),
            Self::Signed => out.signed(input.signed()?),
            Self::F32 => f32::read(input)?.write(out),
            Self::F64 => f64::read(input)?.write(out),
            Self::Text | Self::Bytes => Bytes::read(input)?.write(out),
            Self::List(item) => {
                while input.flag().inspect(|&has_more| out.flag(has_more))? {
                    item.copy(input, out, memory)?;
                }
            }
            Self::Record(fields) => {
                fields.iter().try_for_each(|(_, field)| field.copy(input, out, memory))?
            }
            Self::Choice(variants) => {
                let index = input.choice(variants.len())?;
                out.choice(index, variants.len());
                variants[index].1.copy(input, out, memory)?;
            }
        }
        Ok(())
    }
}
