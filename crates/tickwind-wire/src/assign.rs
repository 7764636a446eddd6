//! Writing a [`Value`] into an encoding, with every name and number checked against its layout.

use crate::decoded::Decoded;
use crate::layout::{Member, Shape};
use crate::{Bytes, DecodeError, Layout, Schema, Value};

/// Why a [`Value`] does not fit a type. It names the field, and what that takes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", if path.is_empty() { String::new() } else { format!("in `{path}`, ") })]
pub struct ValueError {
    path: String,
    problem: String,
}

impl ValueError {
    fn new(problem: String) -> Self {
        Self { path: String::new(), problem }
    }

    fn within(self, name: &str) -> Self {
        let path = if self.path.is_empty() { name.into() } else { format!("{name}.{}", self.path) };
        Self { path, ..self }
    }
}

impl From<DecodeError> for ValueError {
    fn from(error: DecodeError) -> Self {
        Self::new(error.to_string())
    }
}

type Outcome<T = ()> = Result<T, ValueError>;

impl Layout {
    /// The encoding of the value whose every field has its default.
    pub fn default_bytes(&self) -> Bytes {
        self.0.initial().encode()
    }

    /// The encoding `held`, or else the default, with `value` written at a [path](Value::get).
    ///
    /// A record changes only the fields that it names, and a list can give all of them in order. A
    /// variant with no fields can be given as its name. A type with one unnamed field, and an
    /// `Option`, also take the value inside.
    pub fn assign(&self, held: Option<&[u8]>, path: &str, value: &Value) -> Outcome<Bytes> {
        let mut whole = match held {
            Some(bytes) => Decoded::decode(&self.schema(), bytes)?,
            None => self.0.initial(),
        };
        assign(&self.0, &mut whole, path, value)?;
        Ok(whole.encode())
    }
}

fn assign(shape: &Shape, held: &mut Decoded, path: &str, value: &Value) -> Outcome {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    let assigned = match (shape, held) {
        (Shape::Declared { shape, .. }, held) => return assign(shape, held, path, value),
        (shape, held) if path.is_empty() => return assign_whole(shape, held, value),
        (Shape::Record(members), Decoded::Record(fields)) => {
            let at = find(members, "field", step)?;
            assign(&members[at].shape, &mut fields[at], rest, value)
        }
        (Shape::Choice(members), Decoded::Choice { index, value: fields, .. }) => {
            let at = find(members, "variant", step)?;
            if std::mem::replace(index, at) != at {
                **fields = members[at].initial();
            }
            assign(&members[at].shape, fields, rest, value)
        }
        (Shape::List(item), Decoded::List(items)) => {
            let count = items.len();
            let held = step.parse().ok().and_then(|at: usize| items.get_mut(at));
            let missing = || ValueError::new(format!("there is no item {step:?} among {count}"));
            assign(item, held.ok_or_else(missing)?, rest, value)
        }
        _ => return Err(ValueError::new(format!("there is no {step:?}, since it has no parts"))),
    };
    assigned.map_err(|error| error.within(step))
}

fn assign_whole(shape: &Shape, held: &mut Decoded, value: &Value) -> Outcome {
    let has = |members: &[Member], name: &str| members.iter().any(|member| member.name == name);
    let is_wrapper = |members: &[Member]| matches!(members, [only] if only.name == "0");
    match (shape, value) {
        (Shape::Record(members), Value::Record(fields))
            if !is_wrapper(members) || fields.iter().all(|field| field.0 == "0") =>
        {
            fields.iter().try_for_each(|(name, value)| assign(shape, held, name, value))
        }
        (Shape::Record(members), _) if is_wrapper(members) => assign(shape, held, "0", value),
        (Shape::Record(members), Value::List(items)) if items.len() == members.len() => members
            .iter()
            .zip(items)
            .try_for_each(|(it, value)| assign(shape, held, &it.name, value)),
        (Shape::Choice(members), Value::Variant(name, fields))
            if has(members, name) || !has(members, "Some") =>
        {
            assign(shape, held, name, fields)
        }
        (Shape::Choice(members), _) if has(members, "Some") && *value != "None".into() => {
            assign(shape, held, "Some", value)
        }
        (Shape::Choice(members), Value::Text(name)) => {
            let index = find(members, "variant", name)?;
            let value = Box::new(members[index].initial());
            *held = Decoded::Choice { index, count: members.len(), value };
            Ok(())
        }
        (Shape::List(item), Value::List(items)) => {
            *held = Decoded::List(vec![item.initial(); items.len()]);
            let mut numbered = items.iter().enumerate();
            numbered.try_for_each(|(at, value)| assign(shape, held, &at.to_string(), value))
        }
        _ => leaf(shape, value).map(|leaf| *held = leaf).ok_or_else(|| mismatch(shape, value)),
    }
}

fn leaf(shape: &Shape, value: &Value) -> Option<Decoded> {
    let finite = value.number().filter(|number| number.is_finite());
    Some(match (shape, value) {
        (Shape::Leaf(Schema::Bool), &Value::Bool(value)) => Decoded::Bool(value),
        (Shape::Leaf(Schema::F32), _) => {
            Decoded::F32(Some(finite? as f32).filter(|it| it.is_finite())?)
        }
        (Shape::Leaf(Schema::F64), _) => Decoded::F64(finite?),
        (Shape::Leaf(Schema::Text), Value::Text(text)) => Decoded::Blob(text.as_bytes().into()),
        (Shape::Leaf(Schema::Bytes), Value::Bytes(bytes)) => Decoded::Blob(bytes.clone()),
        (Shape::Integer(range), _) => {
            let whole = match *value {
                Value::Integer(whole) => whole,
                _ => finite.filter(|number| number.fract() == 0.0)? as i128,
            };
            let whole = Some(whole).filter(|whole| range.contains(whole))?;
            if *range.start() < 0 {
                Decoded::Signed(whole as i64)
            } else {
                Decoded::Unsigned(whole as u64)
            }
        }
        _ => return None,
    })
}

fn mismatch(shape: &Shape, value: &Value) -> ValueError {
    let wanted = match shape {
        Shape::Leaf(Schema::Bool) => "true or false".into(),
        Shape::Leaf(Schema::F32 | Schema::F64) => "a finite number".into(),
        Shape::Leaf(Schema::Text) => "text".into(),
        Shape::Leaf(_) => "bytes".into(),
        Shape::Integer(range) => {
            format!("a whole number from {} to {}", range.start(), range.end())
        }
        Shape::List(_) => "a list".into(),
        Shape::Record(members) => format!("the fields {}", names(members)),
        Shape::Choice(members) => format!("one of {}", names(members)),
        Shape::Declared { shape, .. } => return mismatch(shape, value),
    };
    ValueError::new(format!("expected {wanted}, and not {value:?}"))
}

fn find(members: &[Member], kind: &str, name: &str) -> Outcome<usize> {
    let missing = || {
        let nearest = crate::nearest_name(name, members.iter().map(|member| &*member.name));
        let offer =
            nearest.map(|(near, _)| format!("; did you mean {near:?}?")).unwrap_or_default();
        format!("there is no {kind} {name:?} among {}{offer}", names(members))
    };
    members.iter().position(|member| member.name == name).ok_or_else(|| ValueError::new(missing()))
}

fn names(members: &[Member]) -> String {
    members.iter().map(|member| &*member.name).collect::<Vec<_>>().join(", ")
}
