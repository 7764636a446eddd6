//! Values as JSON, for pages, exports and tools.

use serde_json::Value as Json;
use tickwind_ecs::wire::Value;

/// As serde would write it, and as [`Value::to`] reads it back.
pub fn to_json(value: &Value) -> Json {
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

/// Undoes [`to_json`].
pub fn from_json(json: &Json) -> Value {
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
