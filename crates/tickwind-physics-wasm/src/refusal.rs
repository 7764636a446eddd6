//! Why a call was refused, in the names that the package uses.

use tickwind_physics::Error;

pub struct Refusal(pub String);

pub type Result<T = ()> = std::result::Result<T, Refusal>;

impl From<&str> for Refusal {
    fn from(reason: &str) -> Self {
        Self(reason.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::Invalid { what, value, need } => {
                let need = need.replace("Shape::", "shape.");
                format!("{} is {value}, but must be {need}", in_javascript(what))
            }
            Error::UnknownBody(id) => format!("body {id} has been removed"),
            Error::UnknownJoint(id) => format!("joint {id} has broken or been removed"),
            Error::BeyondHistory { asked, held } => {
                format!("cannot rewind {asked} steps: the history holds {held}")
            }
            other => other.to_string(),
        })
    }
}

/// The package takes whole sizes where the library takes halves, and spells names in camel case.
fn in_javascript(name: &str) -> String {
    match name {
        "half_height" => "half the height".into(),
        "a half extent" => "half a side".into(),
        _ => {
            let mut words = name.split('_');
            let first = words.next().unwrap_or_default().to_owned();
            words.fold(first, |name, word| name + &word[..1].to_ascii_uppercase() + &word[1..])
        }
    }
}
