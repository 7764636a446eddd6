//! A type as both sides describe it, in JSON: the engine's to a script, and a script's to the engine.

use crate::Outcome;
use crate::cells::{Cells, Encoding};
use serde::{Deserialize, Serialize};
use tickwind_ecs::Entity;
use tickwind_ecs::wire::{Bytes, Data, Form, Layout, Member, Schema};
use tickwind_sim::intern;

/// Whole numbers up to this fit one cell.
const SAFE_INTEGER: i128 = 1 << 53;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Bool,
    /// Its least and its greatest value.
    Integer([i64; 2]),
    /// One of 64 bits, and whether it is signed.
    Wide(bool),
    /// With the range that it is rounded to when packed, if it has one.
    F32(Option<Range>),
    F64(Option<Range>),
    Text,
    Bytes,
    Entity,
    List(Box<Kind>),
    Record(Parts),
    Choice(Parts),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Range {
    pub min: f64,
    pub max: f64,
    pub precision: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parts {
    pub name: Option<String>,
    pub parts: Vec<Part>,
    /// The fields that earlier builds saved, and that are meant to go.
    pub dropped: Vec<String>,
}

/// A field or a variant.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    pub name: String,
    pub kind: Kind,
    /// The cells of its default. They are text, since JSON has no infinity.
    pub initial: Vec<String>,
    /// What earlier builds called it.
    #[serde(default)]
    pub was: Vec<String>,
}

impl Kind {
    pub fn of(layout: &Layout) -> Self {
        let parts = |members: Vec<(String, Layout, Bytes)>| Parts {
            name: layout.name().map(String::from),
            parts: members.into_iter().map(Part::of).collect(),
            dropped: Vec::new(),
        };
        match layout.form() {
            _ if layout.name() == Some("Entity") => Self::Entity,
            Form::Leaf(Schema::Bool) => Self::Bool,
            Form::Leaf(Schema::F32) => Self::F32(None),
            Form::Leaf(Schema::F64) => Self::F64(None),
            Form::Leaf(Schema::Text) => Self::Text,
            Form::Leaf(_) => Self::Bytes,
            Form::Integer(range) if *range.end() > SAFE_INTEGER => Self::Wide(*range.start() < 0),
            Form::Integer(range) => Self::Integer([*range.start() as i64, *range.end() as i64]),
            Form::List(item) => Self::List(Box::new(Self::of(&item))),
            Form::Record(fields) => Self::Record(parts(fields)),
            Form::Choice(variants) => Self::Choice(parts(variants)),
        }
    }

    pub fn layout(&self) -> Outcome<Layout> {
        let whole = |of: &Parts, join: fn(Vec<Member>) -> Layout| -> Outcome<Layout> {
            let joined = join(of.parts.iter().map(Part::member).collect::<Outcome<_>>()?);
            Ok(match &of.name {
                Some(name) => joined.declared(intern(&[name])[0], intern(&of.dropped)),
                None => joined,
            })
        };
        Ok(match self {
            Self::Bool => bool::layout(),
            &Self::Integer([low, high]) => Layout::integer(low.into()..=high.into()),
            Self::Wide(true) => i64::layout(),
            Self::Wide(false) => u64::layout(),
            Self::F32(_) => f32::layout(),
            Self::F64(_) => f64::layout(),
            Self::Text => String::layout(),
            Self::Bytes => Bytes::layout(),
            Self::Entity => Entity::layout(),
            Self::List(item) => item.layout()?.list(),
            Self::Record(fields) => whole(fields, Layout::record)?,
            Self::Choice(variants) => whole(variants, Layout::choice)?,
        })
    }
}

impl Part {
    pub fn of((name, layout, initial): (String, Layout, Bytes)) -> Self {
        let (kind, mut cells) = (Kind::of(&layout), Vec::new());
        kind.decode(&initial, Encoding::Exact, &mut cells).expect("a default follows its layout");
        let initial =
            cells.iter().map(|cell| cell.to_string().replace("inf", "Infinity")).collect();
        Self { name, kind, initial, was: Vec::new() }
    }

    fn member(&self) -> Outcome<Member> {
        let cells: Vec<f64> =
            self.initial.iter().map(|it| it.parse().unwrap_or(f64::NAN)).collect();
        let initial = self.kind.encode(&mut Cells(&cells), Encoding::Exact, &self.name)?;
        let member = Member::new(&self.name, intern(&self.was), self.kind.layout()?);
        member.with_default(&initial).map_err(|cause| cause.to_string())
    }
}
