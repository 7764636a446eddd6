//! [`Data`] for numbers and `bool`.

use crate::stream::OUT_OF_RANGE;
use crate::{Data, DecodeError, Layout, Schema, Sink, Source};

impl Data for bool {
    fn blank() -> Self {
        false
    }
    #[inline]
    fn write(&self, out: &mut impl Sink) {
        out.flag(*self);
    }
    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        input.flag()
    }
    fn schema() -> Schema {
        Schema::Bool
    }
}

macro_rules! integers {
    ($schema:ident by $method:ident as $wide:ty: $($kind:ty),*) => {$(
        impl Data for $kind {
            fn blank() -> Self {
                0
            }
            #[inline]
            fn write(&self, out: &mut impl Sink) {
                out.$method(*self as $wide);
            }
            fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
                input.$method()?.try_into().map_err(|_| OUT_OF_RANGE)
            }
            fn schema() -> Schema {
                Schema::$schema
            }
            fn layout() -> Layout {
                Layout::integer(Self::MIN as i128..=Self::MAX as i128)
            }
        }
    )*};
}

integers!(Unsigned by varint as u64: u8, u16, u32, u64, usize);
integers!(Signed by signed as i64: i8, i16, i32, i64, isize);

macro_rules! float {
    ($kind:ident as $raw:ident: $schema:ident) => {
        impl Data for $kind {
            fn blank() -> Self {
                0.0
            }
            #[inline]
            fn write(&self, out: &mut impl Sink) {
                // Platforms disagree on the bits of a NaN, so all NaNs are written alike.
                let mut bits = self.to_bits();
                if self.is_nan() {
                    out.note_nan();
                    bits = $raw::MAX;
                }
                out.bits(bits.into(), $raw::BITS);
            }
            fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
                let value = Self::from_bits(input.bits($raw::BITS)? as $raw);
                if value.is_nan() && input.refuses_nan() {
                    Err(DecodeError::Invalid("NaN"))
                } else if value.is_infinite() && input.refuses_infinity() {
                    Err(DecodeError::Invalid("an infinite number"))
                } else {
                    Ok(value)
                }
            }
            fn schema() -> Schema {
                Schema::$schema
            }
        }
    };
}

float!(f32 as u32: F32);
float!(f64 as u64: F64);
