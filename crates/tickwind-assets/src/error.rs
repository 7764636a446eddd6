use std::fmt::{self, Display, Write};

/// A refusal, shown as one line: the file, the place in it, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an [`Error`] with a formatted cause unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new(format_args!($($cause)+)));
        }
    };
}
pub(crate) use ensure;

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    /// Puts a wider place in front.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    /// For a name that is not among `known`; it offers the nearest one.
    pub fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        match tickwind_wire::nearest_name(name, known) {
            Some((near, _)) => Self(format!("no {kind} is named {name:?}; did you mean {near:?}?")),
            None => Self(format!("no {kind} is named {name:?}, or anything else")),
        }
    }
}

/// Control characters are escaped: text from a file must not break the line or drive a terminal.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter.is_control() {
            true => write!(f, "{}", letter.escape_default()),
            false => f.write_char(letter),
        })
    }
}

impl std::error::Error for Error {}

/// Naming the place at which a result went wrong.
pub(crate) trait Place<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T> Place<T> for Result<T> {
    fn at(self, place: impl Display) -> Self {
        self.map_err(|error| error.at(place))
    }
}

/// The entry of a list that a file refers to by number.
pub(crate) fn entry<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let count = list.len();
    list.get(index)
        .ok_or_else(|| Error(format!("there is no {kind} {index}; the count is {count}")))
}
