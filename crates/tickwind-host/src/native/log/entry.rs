//! One entry of the log, and its two forms.

use super::Format;
use crate::since_1970;
use serde_json::{Map, Value};
use std::fmt::Debug;
use tracing::Level;
use tracing::field::{Field, Visit};

/// A message is cut at this many characters, since some hold what a client sent.
const MAX_CHARS: usize = 2000;

/// The fields of an event or a span.
#[derive(Clone, Default)]
pub(super) struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field.name(), value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field.name(), value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.set(field.name(), format!("{value:?}"));
    }
}

/// Its message says everything; its other fields say it again for programs.
pub(super) struct Entry {
    pub level: Level,
    pub fields: Fields,
}

impl Entry {
    pub fn new(level: Level, mut fields: Fields) -> Self {
        fields.set("time", since_1970().as_millis() as f64 / 1000.0);
        Self { level, fields }
    }

    pub fn about_dropped(count: u64) -> Self {
        let mut fields = Fields::default();
        fields.set("event", "overloaded");
        fields.set("message", "standard error is read too slowly");
        fields.set("suppressed", count);
        Self::new(Level::WARN, fields)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.0.get(key)?.as_str()
    }

    /// It holds nothing that a terminal would act on.
    pub fn message(&self) -> String {
        let message = self.text("message").unwrap_or_default().replace('\n', " ");
        let mut message = tickwind_net::plain_text(&message, MAX_CHARS);
        if let Some(count) = self.fields.0.get("suppressed") {
            message += &format!(" ({count} more entries were left out)");
        }
        message
    }

    pub fn level_name(&self) -> &'static str {
        match self.level {
            Level::ERROR => "error",
            Level::WARN => "warning",
            _ => "info",
        }
    }

    pub fn line(mut self, format: Format) -> String {
        let (level, message) = (self.level_name(), self.message());
        match format {
            Format::Json => {
                self.fields.set("level", level);
                self.fields.set("message", message);
                format!("{}\n", Value::Object(self.fields.0))
            }
            Format::Text => {
                let level = if level == "info" { String::new() } else { format!("{level}: ") };
                let room = self.text("room").map(|name| format!("[{name}] ")).unwrap_or_default();
                format!("{level}{room}{message}\n{}", self.text("backtrace").unwrap_or_default())
            }
        }
    }
}
