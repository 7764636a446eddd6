//! What a type says about reading its earlier versions.

use crate::decoded::Decoded;
use crate::{Bytes, Data, DecodeError, Schema};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

/// A type's [`Schema`], with its fields' defaults, their former names and the fields that it has
/// dropped. A schema is stored beside the data; a layout only ever comes from the running program.
#[derive(Clone, Debug)]
pub struct Layout(pub(crate) Shape);

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// A bool, a float, text or bytes.
    Leaf(Schema),
    Integer(RangeInclusive<i128>),
    List(Box<Shape>),
    Record(Vec<Member>),
    Choice(Vec<Member>),
    /// A struct, an enum or a variant, which is where its author can put attributes.
    Declared {
        name: &'static str,
        dropped: &'static [&'static str],
        shape: Box<Shape>,
    },
}

/// A field or a variant in a [`Layout`].
#[derive(Clone, Debug)]
pub struct Member {
    pub(crate) name: String,
    pub(crate) former_names: &'static [&'static str],
    pub(crate) shape: Shape,
    pub(crate) default: Option<Decoded>,
}

/// The outermost level of a [`Layout`], for code that binds types to another language.
#[derive(Clone, Debug)]
pub enum Form {
    /// A bool, a float, text or bytes.
    Leaf(Schema),
    /// A whole number in this range.
    Integer(RangeInclusive<i128>),
    /// Any number of these.
    List(Layout),
    /// Each field's name, layout and encoded default.
    Record(Vec<(String, Layout, Bytes)>),
    /// The same of each variant.
    Choice(Vec<(String, Layout, Bytes)>),
}

impl Member {
    /// The same, with the default that `bytes` encode.
    pub fn with_default(self, bytes: &[u8]) -> Result<Self, DecodeError> {
        Ok(Self { default: Some(Decoded::decode(&self.shape.schema(), bytes)?), ..self })
    }

    /// One with no default of its own.
    pub fn new(name: &str, former_names: &'static [&'static str], layout: Layout) -> Self {
        Self { name: name.into(), former_names, shape: layout.0, default: None }
    }

    /// A field of type `T`. Its default is the first that exists of `given`, `of_type` and the
    /// type's [blank](Data::blank) value.
    pub fn field<T: Data>(
        name: &str,
        former_names: &'static [&'static str],
        given: Option<&T>,
        of_type: Option<T>,
    ) -> Self {
        let default = Decoded::of(given.unwrap_or(&of_type.unwrap_or_else(T::blank)));
        Self { default: Some(default), ..Self::new(name, former_names, T::layout()) }
    }

    pub(crate) fn initial(&self) -> Decoded {
        self.default.clone().unwrap_or_else(|| self.shape.initial())
    }

    /// A part of a tuple or an array.
    pub(crate) fn numbered<T: Data>(index: usize) -> Self {
        Self::field::<T>(&index.to_string(), &[], None, None)
    }
}

impl Layout {
    /// Fields, one after the other.
    pub fn record(fields: Vec<Member>) -> Self {
        Self(Shape::Record(fields))
    }

    /// One of several variants.
    pub fn choice(variants: Vec<Member>) -> Self {
        Self(Shape::Choice(variants))
    }

    /// A `Vec` of this.
    #[must_use]
    pub fn list(self) -> Self {
        Self(Shape::List(Box::new(self.0)))
    }

    /// An `Option` of this.
    #[must_use]
    pub fn optional(self) -> Self {
        Self::choice(vec![Member::new("None", &[], <()>::layout()), Member::new("Some", &[], self)])
    }

    /// This, as the type called `name`, whose `dropped` fields are meant to go.
    #[must_use]
    pub fn declared(self, name: &'static str, dropped: &'static [&'static str]) -> Self {
        Self(Shape::Declared { name, dropped, shape: Box::new(self.0) })
    }

    /// The name of the struct or the enum, if it is one.
    pub fn name(&self) -> Option<&'static str> {
        if let Shape::Declared { name, .. } = self.0 { Some(name) } else { None }
    }

    /// What it is made of.
    pub fn form(&self) -> Form {
        let part = |it: &Member| (it.name.clone(), Self(it.shape.clone()), it.initial().encode());
        match &self.0 {
            Shape::Leaf(schema) => Form::Leaf(schema.clone()),
            Shape::Integer(range) => Form::Integer(range.clone()),
            Shape::List(item) => Form::List(Self((**item).clone())),
            Shape::Record(fields) => Form::Record(fields.iter().map(part).collect()),
            Shape::Choice(variants) => Form::Choice(variants.iter().map(part).collect()),
            Shape::Declared { shape, .. } => Self((**shape).clone()).form(),
        }
    }

    /// A whole number in `range`.
    pub fn integer(range: RangeInclusive<i128>) -> Self {
        Self(Shape::Integer(range))
    }

    /// The schema of the exact form. It leaves out how fields are rounded in the packed one.
    pub fn schema(&self) -> Schema {
        self.0.schema()
    }
}

impl From<Schema> for Layout {
    fn from(schema: Schema) -> Self {
        let members = |members: Vec<(String, Schema)>| {
            members.into_iter().map(|(name, it)| Member::new(&name, &[], it.into())).collect()
        };
        match schema {
            Schema::Rounded(_, exact) => Self::from(*exact),
            Schema::Unsigned => u64::layout(),
            Schema::Signed => i64::layout(),
            Schema::List(item) => Self::from(*item).list(),
            Schema::Record(fields) => Self::record(members(fields)),
            Schema::Choice(variants) => Self::choice(members(variants)),
            leaf => Self(Shape::Leaf(leaf)),
        }
    }
}

impl Shape {
    fn schema(&self) -> Schema {
        let named = |members: &[Member]| {
            members.iter().map(|member| (member.name.clone(), member.shape.schema())).collect()
        };
        match self {
            Self::Leaf(schema) => schema.clone(),
            Self::Integer(range) if *range.start() < 0 => Schema::Signed,
            Self::Integer(_) => Schema::Unsigned,
            Self::List(item) => Schema::List(Box::new(item.schema())),
            Self::Record(fields) => Schema::Record(named(fields)),
            Self::Choice(variants) => Schema::Choice(named(variants)),
            Self::Declared { shape, .. } => shape.schema(),
        }
    }

    /// Each field's default, or else zero; of an enum, the first variant.
    pub fn initial(&self) -> Decoded {
        match self {
            Self::Leaf(Schema::Bool) => Decoded::Bool(false),
            Self::Leaf(Schema::F32) => Decoded::F32(0.0),
            Self::Leaf(Schema::F64) => Decoded::F64(0.0),
            Self::Leaf(_) => Decoded::Blob(Vec::new()),
            Self::Integer(_) => Decoded::Unsigned(0),
            Self::List(_) => Decoded::List(Vec::new()),
            Self::Record(fields) => Decoded::Record(fields.iter().map(Member::initial).collect()),
            Self::Choice(variants) => {
                let first =
                    variants.first().map_or(Decoded::Record(Vec::new()), |it| it.shape.initial());
                Decoded::Choice { index: 0, count: variants.len(), value: Box::new(first) }
            }
            Self::Declared { shape, .. } => shape.initial(),
        }
    }
}

/// Lets the derive ask for the default of a type that may have none: `DefaultOf::<T>::get()` finds
/// the inherent function if `T: Default`, and that of [`NoDefault`] otherwise.
#[doc(hidden)]
pub struct DefaultOf<T>(PhantomData<T>);

impl<T: Default> DefaultOf<T> {
    pub fn get() -> Option<T> {
        Some(T::default())
    }
}

#[doc(hidden)]
pub trait NoDefault<T> {
    fn get() -> Option<T> {
        None
    }
}

impl<T> NoDefault<T> for DefaultOf<T> {}
