//! A bit codec whose types describe themselves.
//!
//! One derive, [`Data`], gives a type an exact encoding, a hash of that encoding and a
//! [`Schema`] that names its fields. Decoding never panics, and allocates only in proportion to
//! the bytes that it was given.
//!
//! ```
//! use tickwind_wire::{Data, decode, encode};
//!
//! #[derive(Data, Clone, Debug, PartialEq)]
//! struct Shot { power: u8, charged: bool }
//!
//! let bytes = encode(&Shot { power: 9, charged: true });
//! assert_eq!(bytes.len(), 2);
//! assert_eq!(decode(&bytes), Ok(Shot { power: 9, charged: true }));
//! ```

extern crate self as tickwind_wire;

mod assign;
mod bits;
mod bytes;
mod collections;
mod data;
mod decoded;
pub mod delta;
mod geometry;
mod interpret;
mod layout;
mod migration;
pub mod patch;
mod rounding;
mod scalars;
mod schema;
mod spelling;
mod stream;
mod value;

pub use assign::ValueError;
pub use bits::{BitReader, BitWriter};
pub use bytes::Bytes;
pub use data::{Data, decode, digest, encode, holds_nan, pack, unpack};
pub use layout::{DefaultOf, Form, Layout, Member, NoDefault};
pub use migration::{LostFields, Migration, MigrationError, Reader};
pub use rounding::{Rounded, Rounding};
pub use schema::{Field, Schema};
pub use spelling::nearest_name;
pub use stream::{DecodeError, Sink, Source};
pub use tickwind_macros::Data;
pub use value::Value;
