//! Values as a person types them into a form that has only numbers and text.

use crate::layout::{Member, Shape};
use crate::{Layout, Schema, Value};

/// Given the name of a type and some text, says what value of that type the text names, if it is one that has names.
pub type Lookup<'a> = dyn FnMut(&str, &str) -> Option<Value> + 'a;

impl Layout {
    /// What `typed` means at a [path](Value::get) of this type, for [`assign`](Self::assign).
    ///
    /// Text can be a number, `true` or `false`, a variant in any letter case, or items with commas between
    /// them. 0 and 1 can be false and true. What makes no sense is left as it is, for `assign` to refuse.
    pub fn interpret(&self, path: &str, typed: &Value, lookup: &mut Lookup<'_>) -> Value {
        let shape = path.split_terminator('.').try_fold(&self.0, part);
        shape.map_or(typed.clone(), |shape| interpret(shape, typed, lookup))
    }

    /// Whether it is a struct that has no fields or has named ones, and so cannot be given as one number.
    pub fn is_plain_struct(&self) -> bool {
        matches!(undeclared(&self.0), Shape::Record(members) if members.iter().all(|it| it.name != "0"))
    }
}

fn undeclared(shape: &Shape) -> &Shape {
    if let Shape::Declared { shape, .. } = shape { shape } else { shape }
}

fn member<'a>(members: &'a [Member], name: &str) -> Option<&'a Shape> {
    members.iter().find(|member| member.name == name).map(|member| &member.shape)
}

fn part<'a>(shape: &'a Shape, step: &str) -> Option<&'a Shape> {
    match undeclared(shape) {
        Shape::Record(members) | Shape::Choice(members) => member(members, step),
        Shape::List(item) => Some(item),
        _ => None,
    }
}

fn interpret(shape: &Shape, typed: &Value, lookup: &mut Lookup<'_>) -> Value {
    let text = if let Value::Text(text) = typed { Some(text.trim()) } else { None };
    let meant = match (shape, typed) {
        (Shape::Declared { name, shape, .. }, _) => text
            .and_then(|text| lookup(name, text))
            .or_else(|| Some(interpret(shape, typed, lookup))),
        (Shape::Leaf(Schema::Bool), _) => {
            match (typed.number(), text.map(str::to_lowercase).as_deref()) {
                (Some(0.0), _) | (_, Some("0" | "false")) => Some(false.into()),
                (Some(1.0), _) | (_, Some("1" | "true")) => Some(true.into()),
                _ => None,
            }
        }
        (Shape::Leaf(Schema::Text), _) => typed.number().map(|number| number.to_string().into()),
        (Shape::Leaf(_) | Shape::Integer(_), _) => text.and_then(number),
        (Shape::Choice(members), _) if let Some(inner) = member(members, "Some") => Some(typed)
            .filter(|it| text != Some("None") && !matches!(it, Value::Variant(..)))
            .map(|it| interpret(inner, it, lookup)),
        (Shape::Choice(members), Value::Text(_)) => {
            let is_meant =
                |it: &&Member| text.is_some_and(|text| it.name.eq_ignore_ascii_case(text));
            members.iter().find(is_meant).map(|it| it.name.as_str().into())
        }
        (Shape::Choice(members), Value::Record(fields)) if let [(name, inside)] = &fields[..] => {
            let inside =
                member(members, name).map_or(inside.clone(), |it| interpret(it, inside, lookup));
            Some(Value::Variant(name.clone(), inside.into()))
        }
        (Shape::Record(members), _)
            if let [only] = &members[..]
                && only.name == "0"
                && typed.get("0").is_none() =>
        {
            Some(interpret(&only.shape, typed, lookup))
        }
        (Shape::Record(members), Value::Record(fields)) => {
            let mut field = |(name, it): &(String, Value)| {
                (
                    name.clone(),
                    member(members, name).map_or(it.clone(), |shape| interpret(shape, it, lookup)),
                )
            };
            Some(Value::Record(fields.iter().map(&mut field).collect()))
        }
        (Shape::Record(members), _)
            if let Some(bytes) = text.and_then(color)
                && (3..=4).contains(&members.len())
                && members.iter().all(|it| matches!(it.shape, Shape::Integer(_))) =>
        {
            Some(Value::List(bytes[..members.len()].iter().map(|&it| it.into()).collect()))
        }
        (Shape::Record(members), _) => {
            items(typed).filter(|it| it.len() == members.len()).map(|items| {
                Value::List(
                    members
                        .iter()
                        .zip(&items)
                        .map(|(member, it)| interpret(&member.shape, it, lookup))
                        .collect(),
                )
            })
        }
        (Shape::List(item), _) => items(typed)
            .map(|items| Value::List(items.iter().map(|it| interpret(item, it, lookup)).collect())),
        (Shape::Choice(_), _) => None,
    };
    meant.unwrap_or_else(|| typed.clone())
}

/// A colour can be written `0xff8800` or `#ff8800`.
fn number(text: &str) -> Option<Value> {
    match text.strip_prefix("0x").or(text.strip_prefix('#')) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(Value::from),
        None => {
            text.parse().map(Value::Integer).ok().or_else(|| text.parse().map(Value::Float).ok())
        }
    }
}

/// `#ff8800` as red, green, blue and alpha, which is full unless there are eight digits.
fn color(text: &str) -> Option<[u8; 4]> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix('#'))?;
    let number = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((number << 8 | 0xff).to_be_bytes()),
        8 => Some(number.to_be_bytes()),
        _ => None,
    }
}

fn items(typed: &Value) -> Option<Vec<Value>> {
    match typed {
        Value::List(items) => Some(items.clone()),
        Value::Text(text) => {
            let inside = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
            Some(inside.split_terminator(',').map(|item| item.trim().into()).collect())
        }
        _ => None,
    }
}
