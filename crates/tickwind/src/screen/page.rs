//! Typed messages between frames and the scripts of a game's own page, as JSON.

use super::{Frame, Screen};
use serde_json::Value as Json;
use tickwind_ecs::Component;
use tickwind_ecs::wire::Value;

#[derive(Default)]
pub(crate) struct PageMail {
    /// Each with the name of its type, and whether a frame has asked for that.
    inbox: Vec<(String, Json, bool)>,
    pub outbox: Vec<(&'static str, String)>,
}

impl Frame<'_> {
    /// Gives `message` to the page's scripts that listen for the name of its type.
    pub fn tell_page<T: Component>(&mut self, message: &T) {
        self.data.mail.outbox.push((T::NAME, to_json(&Value::of(message)).to_string()));
    }

    /// What the page's scripts have sent under the name of this type since the last frame. One that
    /// does not fit the type is left out, and the console says which field and why.
    pub fn page_messages<T: Component>(&mut self) -> Vec<T> {
        let own = self.data.mail.inbox.iter_mut().filter(|letter| letter.0 == T::NAME);
        let read = own.map(|(_, json, was_asked_for)| {
            *was_asked_for = true;
            from_json(json).to::<T>()
        });
        let read: Vec<_> = read.collect();
        let fault = |cause| format!("the page sent a bad {}: {cause}", T::NAME);
        read.into_iter()
            .filter_map(|it| it.map_err(|cause| self.data.warn(fault(cause))).ok())
            .collect()
    }
}

impl Screen {
    /// Takes in a message from the page, for the next frame: the name of its type, and its JSON.
    pub fn hear_page(&mut self, name: &str, json: &str) {
        match serde_json::from_str(json) {
            Ok(json) => self.data.mail.inbox.push((name.into(), json, false)),
            Err(cause) => self.data.warn(format!("the page sent a bad {name}: {cause}")),
        }
    }

    /// What the last frame [told the page](Frame::tell_page): the name of each type, and its JSON.
    pub fn told_page(&self) -> &[(&'static str, String)] {
        &self.data.mail.outbox
    }

    pub(super) fn empty_inbox(&mut self) {
        for (name, ..) in std::mem::take(&mut self.data.mail.inbox).into_iter().filter(|it| !it.2) {
            let mend = "ask `page_messages` for that type in every frame, from `on_screen`";
            self.data.warn(format!("no frame took the page's {name:?}; {mend}"));
        }
    }
}

/// As serde would write it, and as [`Value::to`] reads it back.
pub(crate) fn to_json(value: &Value) -> Json {
    let is_tuple = |fields: &[(String, Value)]| fields.first().is_some_and(|it| it.0 == "0");
    match value {
        Value::Bool(it) => (*it).into(),
        Value::Integer(it) => serde_json::Number::from_i128(*it).into(),
        Value::Float(it) => (*it).into(),
        Value::Text(it) => it.as_str().into(),
        Value::Bytes(bytes) => bytes.as_slice().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Record(fields) if is_tuple(fields) && fields.len() == 1 => to_json(&fields[0].1),
        Value::Record(fields) if is_tuple(fields) => {
            fields.iter().map(|it| to_json(&it.1)).collect()
        }
        Value::Record(fields) => {
            fields.iter().map(|(name, it)| (name.clone(), to_json(it))).collect()
        }
        Value::Variant(name, fields) => match (name.as_str(), &**fields) {
            ("None", _) => Json::Null,
            ("Some", inside) => to_json(inside),
            (_, Value::Record(none)) if none.is_empty() => name.as_str().into(),
            _ => [(name.clone(), to_json(fields))].into_iter().collect(),
        },
        _ => Json::Null,
    }
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => "None".into(),
        Json::Bool(it) => (*it).into(),
        Json::Number(it) => {
            it.as_i128().map_or(Value::Float(it.as_f64().unwrap_or(f64::NAN)), Value::Integer)
        }
        Json::String(it) => it.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        // A variant's name is capitalised, and a field's is not.
        Json::Object(fields) => match fields.iter().next() {
            Some((name, inside)) if fields.len() == 1 && name.starts_with(char::is_uppercase) => {
                Value::Variant(name.clone(), Box::new(from_json(inside)))
            }
            _ => Value::record(fields.iter().map(|(name, it)| (name.as_str(), from_json(it)))),
        },
    }
}
