//! Components: naming them by number, and reading and writing them in batches.

use crate::Outcome;
use crate::cells::{Cells, Encoding, cell_of};
use crate::context::Context;
use crate::kind::Kind;
use crate::table::{Function, functions};
use std::cell::RefCell;
use std::sync::{Arc, LazyLock};
use tickwind::prelude::*;
use tickwind_ecs::wire::Bytes;
use tickwind_ecs::{Descriptor, Selected, Term};
use tickwind_sim::{Rules, intern};

/// A component that a script has declared or asked for. It knows it by its place among this thread's.
pub(super) struct Slot {
    pub descriptor: Descriptor,
    pub kind: Kind,
}

thread_local!(static SLOTS: RefCell<Vec<Arc<Slot>>> = const { RefCell::new(Vec::new()) });

/// Its registry has the engine's components.
static BUILT_IN: LazyLock<Arc<Rules>> = LazyLock::new(|| Game::new("").into_rules());

static REMOTE: LazyLock<&Descriptor> =
    LazyLock::new(|| &BUILT_IN.registry().find("Remote").expect("every game has it").descriptor);

impl Slot {
    fn add(self) -> u32 {
        SLOTS.with_borrow_mut(|slots| {
            slots.push(Arc::new(self));
            slots.len() as u32 - 1
        })
    }

    pub fn numbered(number: u32) -> Outcome<Arc<Self>> {
        SLOTS
            .with_borrow(|slots| slots.get(number as usize).cloned())
            .ok_or_else(|| "expected a component".into())
    }

    pub fn next(cells: &mut Cells<'_>) -> Outcome<Arc<Self>> {
        Self::numbered(cells.next() as u32)
    }

    pub fn is_engines(&self) -> bool {
        self.descriptor.id().starts_with("tickwind::")
    }

    /// Refuses one of the engine's, which has its own ways to be sent and kept.
    pub fn own(self: Arc<Self>) -> Outcome<Arc<Self>> {
        match self.is_engines() {
            true => Err(format!(
                "this takes a component of the game's own, and `{}` is the engine's",
                self.descriptor.name()
            )),
            false => Ok(self),
        }
    }

    pub fn encode(&self, cells: &mut Cells<'_>, encoding: Encoding) -> Outcome<Bytes> {
        self.kind.encode(cells, encoding, self.descriptor.name())
    }

    pub fn decode(&self, bytes: &[u8], out: &mut Vec<f64>) -> Outcome {
        let decoded = self.kind.decode(bytes, Encoding::Exact, out);
        decoded.map_err(|cause| format!("cannot read a `{}`: {cause}", self.descriptor.name()))
    }

    fn set(&self, game: &mut Predicted, entity: Entity, bytes: Option<&[u8]>) -> Outcome {
        game.set_encoded(entity, &self.descriptor, bytes).map_err(|cause| cause.to_string())
    }
}

functions! {
    REGISTRY: "registry", _ = anything;

    /// The names of the engine's components.
    fn names() -> Vec<String> { BUILT_IN.registry().iter().map(|it| it.descriptor.name().into()).collect() }
    /// The number of one of those, and its kind as JSON.
    fn find(name: String) -> (u32, String) {
        let descriptor = BUILT_IN.registry().find(&name).map_err(|cause| cause.to_string())?.descriptor.clone();
        let kind = Kind::of(descriptor.layout());
        let json = serde_json::to_string(&kind).map_err(|cause| cause.to_string())?;
        (Slot { descriptor, kind }.add(), json)
    }
    /// Gives a number to a component of the game's own, and says how many floats it is kept as, if it is.
    fn declare(name: String, was: Vec<String>, json: String) -> (u32, Option<u8>) {
        let kind: Kind = serde_json::from_str(&json).map_err(|cause| format!("`{name}` is malformed: {cause}"))?;
        let name = intern(&[name])[0];
        let descriptor = Descriptor::new(name, name, intern(&was), kind.layout()?).in_floats();
        let floats = descriptor.float_count().map(|count| count as u8);
        (Slot { descriptor, kind }.add(), floats)
    }
}

pub(super) const RAW: &[Function] = &[
    Function::raw("get", get),
    Function::raw("has", has),
    Function::raw("query", query),
    Function::raw("select", select),
    Function::raw("selected", selected),
    Function::raw("spawn", spawn),
    Function::raw("insert", insert),
    Function::raw("update", update),
    Function::raw("remove", remove),
];

/// Takes a component and an entity. Gives whether the entity has it, and then its value.
fn get(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let slot = Slot::next(cells)?;
    let bytes = context.observer()?.encoded(cells.entity()?, &slot.descriptor);
    out.push(u8::from(bytes.is_some()).into());
    bytes.map_or(Ok(()), |bytes| slot.decode(&bytes, out))
}

fn has(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let slot = Slot::next(cells)?;
    out.push(u8::from(context.observer()?.holds(cells.entity()?, &slot.descriptor)).into());
    Ok(())
}

/// What a query asks of one component. `world/query.ts` has the same numbers.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Write,
    With,
    Without,
    Changed,
}

type Terms = Vec<(Use, Arc<Slot>)>;

/// Takes pairs of a use and a component. One that writes leaves out what is not simulated here.
fn terms_of(context: &mut Context<'_, '_>, cells: &mut Cells<'_>) -> Outcome<(Terms, Selected)> {
    let mut terms = Vec::new();
    while !cells.0.is_empty() {
        let uses = [Use::Read, Use::Write, Use::With, Use::Without, Use::Changed];
        terms
            .push((*uses.get(cells.next() as usize).ok_or("expected a term")?, Slot::next(cells)?));
    }
    let writes = terms.iter().any(|term| term.0 == Use::Write);
    if writes {
        context.predicted()?;
    }
    let asked = terms.iter().map(|(how, slot)| match how {
        Use::Without => (Term::Without, &slot.descriptor),
        Use::Changed => (Term::Changed, &slot.descriptor),
        _ => (Term::With, &slot.descriptor),
    });
    let rows = context.observer()?.select(asked.chain(writes.then(|| (Term::Without, *REMOTE))));
    Ok((terms, rows))
}

/// Gives the count, the entities, and then all the values of each component that is read or written.
fn query(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let (terms, rows) = terms_of(context, cells)?;
    let game = context.observer()?;
    out.push(rows.count() as f64);
    out.extend(rows.iter().filter_map(|index| game.entity_at(index)).map(cell_of));
    for (_, slot) in terms.iter().filter(|term| matches!(term.0, Use::Read | Use::Write)) {
        let encoding_at = game.encodings_of(&slot.descriptor);
        rows.iter().filter_map(encoding_at).try_for_each(|bytes| slot.decode(&bytes, out))?;
    }
    Ok(())
}

/// Gives the count, and a handle for [`copy_column`] and [`selected`].
fn select(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let (_, rows) = terms_of(context, cells)?;
    out.push(rows.count() as f64);
    out.push(context.selections.add(rows).into());
    Ok(())
}

/// Takes a selection and a place in it. Gives the entity there.
fn selected(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let index = context.selections.get(cells.next() as u32)?.get(cells.next() as usize);
    let game = context.observer()?;
    let entity = index.and_then(|index| game.entity_at(index)).ok_or("expected a selected row")?;
    out.push(cell_of(entity));
    Ok(())
}

/// Copies the numbers of a selection to `floats`, or back.
pub(crate) fn copy_column(
    context: &mut Context<'_, '_>,
    selection: u32,
    slot: u32,
    floats: &mut [f32],
    is_back: bool,
) -> Outcome {
    let (slot, rows) = (Slot::numbered(slot)?, std::mem::take(context.selections.get(selection)?));
    let component = &slot.descriptor;
    let copied = match component.float_count().map(|count| count * rows.count()) {
        length if length != Some(floats.len()) => {
            Err("the array does not fit the selection".into())
        }
        _ if !is_back => context.observer().map(|game| game.read_floats(component, &rows, floats)),
        _ if context.predicted()?.write_floats(component, &rows, floats) => Ok(()),
        _ => Err(format!("a `{}` must hold numbers, and not NaN", component.name())),
    };
    *context.selections.get(selection)? = rows;
    copied
}

/// Takes pairs of a component and its value. All are checked before any is used.
fn values_of(cells: &mut Cells<'_>) -> Outcome<Vec<(Arc<Slot>, Bytes)>> {
    let mut values = Vec::new();
    while !cells.0.is_empty() {
        let slot = Slot::next(cells)?;
        values.push((slot.clone(), slot.encode(cells, Encoding::Exact)?));
    }
    Ok(values)
}

/// Takes the seat that is to own it or -1, and values. Gives the entity, if one was made.
fn spawn(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let (seat, values) = (cells.next(), values_of(cells)?);
    let entity = match seat {
        -1.0 => Some(context.authority()?.spawn(())),
        _ if seat as u16 as f64 == seat => {
            context.predicted()?.spawn_for(PlayerId(seat as u16), ())
        }
        _ => return Err("expected a player's id".into()),
    };
    let (Some(entity), game) = (entity, context.predicted()?) else { return Ok(()) };
    out.push(cell_of(entity));
    values.iter().try_for_each(|(slot, bytes)| slot.set(game, entity, Some(bytes)))
}

fn insert(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, _: &mut Vec<f64>) -> Outcome {
    let (game, entity) = (context.predicted()?, cells.entity()?);
    values_of(cells)?.iter().try_for_each(|(slot, bytes)| slot.set(game, entity, Some(bytes)))
}

/// Takes a component, an entity, a count of cells and a value, any number of times. Each replaces what the entity still has.
/// A bad one is left out, and does not keep the others from being written.
fn update(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, _: &mut Vec<f64>) -> Outcome {
    let (game, mut outcome) = (context.predicted()?, Ok(()));
    while !cells.0.is_empty() {
        let (slot, entity) = (Slot::next(cells)?, cells.entity()?);
        let value = slot.encode(&mut Cells(cells.counted()), Encoding::Exact);
        let written = value.and_then(|it| {
            game.update_encoded(entity, &slot.descriptor, &it).map_err(|cause| cause.to_string())
        });
        outcome = outcome.and(written.map_err(|cause| format!("of entity {entity}, {cause}")));
    }
    outcome
}

fn remove(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, _: &mut Vec<f64>) -> Outcome {
    let slot = Slot::next(cells)?;
    slot.set(context.predicted()?, cells.entity()?, None)
}
