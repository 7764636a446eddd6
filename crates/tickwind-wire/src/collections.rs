//! [`Data`] for text, lists, options, arrays and tuples.

use crate::{Data, DecodeError, Layout, Member, Schema, Sink, Source};

impl Data for String {
    fn blank() -> Self {
        Self::new()
    }
    fn write(&self, out: &mut impl Sink) {
        out.blob(self.as_bytes());
    }
    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Self::from_utf8(input.blob()?).map_err(|_| DecodeError::Invalid("text that is not UTF-8"))
    }
    fn schema() -> Schema {
        Schema::Text
    }
}

/// Writes a container's exact and packed codecs from one pair of bodies, in which `$write` and
/// `$read` stand for the matching methods of its items.
macro_rules! both_forms {
    ($body:ident) => {
        $body!(write, read);
        $body!(write_packed, read_packed);
    };
}

/// Each item follows a set bit and a clear bit ends the list, so there is no count to lie about.
macro_rules! list {
    ($write:ident, $read:ident) => {
        fn $write(&self, out: &mut impl Sink) {
            for item in self {
                out.flag(true);
                item.$write(out);
            }
            out.flag(false);
        }
        fn $read(input: &mut impl Source) -> Result<Self, DecodeError> {
            let mut items = Self::new();
            while input.flag()? {
                items.push(T::$read(input)?);
            }
            Ok(items)
        }
    };
}

impl<T: Data> Data for Vec<T> {
    const ROUNDS: bool = T::ROUNDS;
    both_forms!(list);

    fn blank() -> Self {
        Self::new()
    }
    fn schema() -> Schema {
        Schema::List(Box::new(T::schema()))
    }
    fn layout() -> Layout {
        T::layout().list()
    }
}

macro_rules! option {
    ($write:ident, $read:ident) => {
        fn $write(&self, out: &mut impl Sink) {
            out.flag(self.is_some());
            if let Some(value) = self {
                value.$write(out);
            }
        }
        fn $read(input: &mut impl Source) -> Result<Self, DecodeError> {
            input.flag()?.then(|| T::$read(input)).transpose()
        }
    };
}

impl<T: Data> Data for Option<T> {
    const ROUNDS: bool = T::ROUNDS;
    both_forms!(option);

    fn blank() -> Self {
        None
    }
    fn schema() -> Schema {
        Schema::Choice(vec![("None".into(), <()>::schema()), ("Some".into(), T::schema())])
    }
    fn layout() -> Layout {
        T::layout().optional()
    }
}

macro_rules! boxed {
    ($write:ident, $read:ident) => {
        fn $write(&self, out: &mut impl Sink) {
            T::$write(self, out);
        }
        fn $read(input: &mut impl Source) -> Result<Self, DecodeError> {
            T::$read(input).map(Self::new)
        }
    };
}

impl<T: Data> Data for Box<T> {
    const ROUNDS: bool = T::ROUNDS;
    both_forms!(boxed);

    fn blank() -> Self {
        Self::new(T::blank())
    }
    fn schema() -> Schema {
        T::schema()
    }
    fn layout() -> Layout {
        T::layout()
    }
}

macro_rules! array {
    ($write:ident, $read:ident) => {
        fn $write(&self, out: &mut impl Sink) {
            self.iter().for_each(|item| item.$write(out));
        }
        fn $read(input: &mut impl Source) -> Result<Self, DecodeError> {
            let mut items = Self::blank();
            for item in &mut items {
                *item = T::$read(input)?;
            }
            Ok(items)
        }
    };
}

impl<T: Data, const N: usize> Data for [T; N] {
    const ROUNDS: bool = T::ROUNDS;
    both_forms!(array);

    fn blank() -> Self {
        std::array::from_fn(|_| T::blank())
    }
    fn schema() -> Schema {
        Schema::Record((0..N).map(|index| (index.to_string(), T::schema())).collect())
    }
    fn layout() -> Layout {
        Layout::record((0..N).map(Member::numbered::<T>).collect())
    }
}

macro_rules! tuple {
    ($($kind:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no fields")]
        impl<$($kind: Data),*> Data for ($($kind,)*) {
            const ROUNDS: bool = false $(|| $kind::ROUNDS)*;

            fn blank() -> Self {
                ($($kind::blank(),)*)
            }
            fn write(&self, out: &mut impl Sink) {
                $(self.$index.write(out);)*
            }
            fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
                Ok(($($kind::read(input)?,)*))
            }
            fn write_packed(&self, out: &mut impl Sink) {
                $(self.$index.write_packed(out);)*
            }
            fn read_packed(input: &mut impl Source) -> Result<Self, DecodeError> {
                Ok(($($kind::read_packed(input)?,)*))
            }
            fn schema() -> Schema {
                Schema::Record(vec![$((stringify!($index).into(), $kind::schema())),*])
            }
            fn layout() -> Layout {
                Layout::record(vec![$(Member::numbered::<$kind>($index)),*])
            }
        }
    };
}

tuple!();
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
