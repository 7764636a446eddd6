//! A value that names its own parts, for code that has no Rust type for it.

use crate::decoded::Decoded;
use crate::{Data, DecodeError, Schema, ValueError, decode, encode};

/// Any [`Data`], as a level file, a script or a tool sees it.
///
/// ```
/// # use tickwind_wire::{Data, Value};
/// #[derive(Data, Clone, Debug, PartialEq)]
/// struct Door { open: bool, hinges: Vec<u8> }
///
/// let door = Value::of(&Door { open: true, hinges: vec![4, 9] });
/// assert_eq!(door.get("hinges.1"), Some(&Value::Integer(9)));
/// assert_eq!(Value::record([("open", true.into())]).to(), Ok(Door { open: true, hinges: vec![] }));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number of any width.
    Integer(i128),
    /// An `f32` or an `f64`.
    Float(f64),
    /// A string.
    Text(String),
    /// Raw bytes.
    Bytes(Vec<u8>),
    /// The items of a `Vec`.
    List(Vec<Value>),
    /// The fields of a struct. Those of a tuple or an array are called `0`, `1` and so on.
    Record(Vec<(String, Value)>),
    /// A variant of an enum, and a record of its fields.
    Variant(String, Box<Value>),
}

impl Value {
    /// The parts of `value`.
    pub fn of<T: Data>(value: &T) -> Self {
        T::schema().describe(&encode(value)).expect("a type writes what its schema says")
    }

    /// A record of these fields.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// The `T` that has these parts, and the defaults for any that are left out.
    pub fn to<T: Data>(&self) -> Result<T, ValueError> {
        Ok(decode(&T::layout().assign(None, "", self)?)?)
    }

    /// The part at a path of names and indices, such as `wheels.0.radius`. An empty path is the whole.
    pub fn get(&self, path: &str) -> Option<&Self> {
        path.split_terminator('.').try_fold(self, |value, step| match value {
            Self::Record(fields) => Some(&fields.iter().find(|field| field.0 == step)?.1),
            Self::List(items) => items.get(step.parse::<usize>().ok()?),
            Self::Variant(name, fields) => (name == step).then_some(&**fields),
            _ => None,
        })
    }

    /// The number, if it is one of either kind.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    fn named(schema: &Schema, value: Decoded) -> Self {
        match (schema, value) {
            (Schema::Rounded(_, exact), value) => Self::named(exact, value),
            (_, Decoded::Bool(value)) => Self::Bool(value),
            (_, Decoded::Unsigned(value)) => Self::Integer(value.into()),
            (_, Decoded::Signed(value)) => Self::Integer(value.into()),
            (_, Decoded::F32(value)) => Self::Float(value.into()),
            (_, Decoded::F64(value)) => Self::Float(value),
            (Schema::Text, Decoded::Blob(text)) => {
                Self::Text(String::from_utf8_lossy(&text).into())
            }
            (_, Decoded::Blob(bytes)) => Self::Bytes(bytes),
            (Schema::List(item), Decoded::List(items)) => {
                Self::List(items.into_iter().map(|value| Self::named(item, value)).collect())
            }
            (Schema::Record(fields), Decoded::Record(values)) => {
                let pairs = fields.iter().zip(values);
                Self::record(pairs.map(|((name, schema), it)| (&**name, Self::named(schema, it))))
            }
            (Schema::Choice(variants), Decoded::Choice { index, value, .. }) => {
                let (name, schema) = &variants[index];
                Self::Variant(name.clone(), Box::new(Self::named(schema, *value)))
            }
            _ => unreachable!("it was decoded by this schema"),
        }
    }
}

impl Schema {
    /// The value that `bytes` encode.
    pub fn describe(&self, bytes: &[u8]) -> Result<Value, DecodeError> {
        Decoded::decode(self, bytes).map(|value| Value::named(self, value))
    }
}

macro_rules! conversions {
    ($($variant:ident: $($kind:ty),*;)*) => {$($(
        impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Integer: i32, i64, u8, u16, u32, u64;
    Float: f32, f64;
    Text: &str, String;
    List: Vec<Value>;
}
