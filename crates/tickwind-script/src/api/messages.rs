//! Values that travel: inputs, messages, effects and events, and what a script is called with and answers.

use super::components::Slot;
use crate::Outcome;
use crate::cells::{Cells, Encoding, cell_of};
use crate::context::Context;
use crate::table::Function;
use tickwind::mechanics::Shattered;
use tickwind::prelude::*;
use tickwind_ecs::wire::{Bytes, digest};
use tickwind_sim::Packed;

/// A message or an effect of a script's.
#[derive(Data, Clone)]
pub(super) struct ScriptMessage {
    kind: u32,
    packed: Bytes,
}

/// An event of a script's, which may be meant for one entity.
#[derive(Data, Clone)]
struct ScriptEvent {
    kind: u32,
    to: Option<Entity>,
    exact: Bytes,
}

internal_components!(ScriptMessage, ScriptEvent);

impl Slot {
    /// What tells its messages from others.
    fn message_kind(&self) -> u32 {
        (digest(&self.descriptor.id().to_owned()) >> 36) as u32
    }

    /// The cells of what a player may have sent, if it is such a value.
    fn unpacked(&self, packed: &[u8]) -> Option<Vec<f64>> {
        let mut cells = Vec::with_capacity(8);
        self.kind.decode(packed, Encoding::Packed, &mut cells).ok().map(|()| cells)
    }

    /// The same as an exact encoding.
    pub fn unpack(&self, packed: &[u8]) -> Option<Bytes> {
        self.encode(&mut Cells(&self.unpacked(packed)?), Encoding::Exact).ok()
    }

    /// What a script has answered, as an input, or the default if it has thrown.
    pub fn pack(&self, answer: Option<Vec<f64>>) -> Packed {
        let packed = |cells: Vec<f64>| self.encode(&mut Cells(&cells), Encoding::Packed).ok();
        let initial = || {
            let mut cells = Vec::new();
            self.decode(&self.descriptor.layout().default_bytes(), &mut cells)
                .ok()
                .and_then(|()| packed(cells))
        };
        Packed::from(&*answer.and_then(packed).or_else(initial).unwrap_or_default())
    }
}

impl ScriptMessage {
    fn next(cells: &mut Cells<'_>) -> Outcome<Self> {
        let slot = Slot::next(cells)?.own()?;
        Ok(Self { kind: slot.message_kind(), packed: slot.encode(cells, Encoding::Packed)? })
    }

    pub fn open(&self, slot: &Slot) -> Option<Vec<f64>> {
        (self.kind == slot.message_kind()).then(|| slot.unpacked(&self.packed))?
    }
}

pub(super) const RAW: &[Function] = &[
    Function::raw("arguments", |context, _, out| {
        out.append(&mut context.cells);
        Ok(())
    }),
    Function::raw("answer", |context, cells, _| {
        context.cells = cells.0.into();
        Ok(())
    }),
    Function::raw("answerInput", answer_input),
    Function::raw("sendToServer", |context, cells, _| {
        context.frame()?.send(ScriptMessage::next(cells)?);
        Ok(())
    }),
    Function::raw("sendToPlayers", send_to_players),
    Function::raw("messages", messages),
    Function::raw("effect", |context, cells, _| {
        context.predicted()?.effect(cells.entity()?, ScriptMessage::next(cells)?);
        Ok(())
    }),
    Function::raw("effects", effects),
    Function::raw("sendEvent", send_event),
    Function::raw("events", events),
];

/// It is tried here, so that a bad one is thrown at the script.
fn answer_input(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, _: &mut Vec<f64>) -> Outcome {
    let slot = Slot::next(cells)?;
    context.cells = cells.0.into();
    slot.encode(cells, Encoding::Packed).map(drop)
}

/// Takes whether it is fleeting, whether it is for all, a list of seats to which it is or is not to go, and the message.
fn send_to_players(
    context: &mut Context<'_, '_>,
    cells: &mut Cells<'_>,
    _: &mut Vec<f64>,
) -> Outcome {
    let (game, is_fleeting, is_for_all) =
        (context.authority()?, cells.next() != 0.0, cells.next() != 0.0);
    let seat = |&cell: &f64| {
        (cell as u16 as f64 == cell)
            .then_some(PlayerId(cell as u16))
            .ok_or("expected a player's id")
    };
    let seats = cells.counted().iter().map(seat).collect::<Result<Vec<_>, _>>()?;
    let to = if is_for_all {
        seats.first().copied().map_or(To::All, To::AllBut)
    } else {
        To::Some(seats)
    };
    let message = ScriptMessage::next(cells)?;
    if is_fleeting {
        game.send_fleeting(to, message)
    } else {
        game.send(to, message)
    }
    Ok(())
}

/// Gives a 1 before each value, where the next two give an entity.
fn messages(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let slot = Slot::next(cells)?.own()?;
    for value in context.frame()?.messages::<ScriptMessage>().iter().filter_map(|it| it.open(&slot))
    {
        out.push(1.0);
        out.extend(value);
    }
    Ok(())
}

/// Takes a component, and whether the cancelled are wanted. Gives each one's source and value.
fn effects(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    let (slot, frame) = (Slot::next(cells)?.own()?, context.frame()?);
    let raised = if cells.next() != 0.0 {
        frame.cancelled_effects()
    } else {
        frame.effects::<ScriptMessage>()
    };
    for (source, value) in raised.iter().filter_map(|(source, it)| Some((*source, it.open(&slot)?)))
    {
        out.push(cell_of(source));
        out.extend(value);
    }
    Ok(())
}

/// Takes the entity that it is for or 0, and the event.
fn send_event(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, _: &mut Vec<f64>) -> Outcome {
    let (to, slot) =
        (Some(cells.entity()?).filter(|it| cell_of(*it) != 0.0), Slot::next(cells)?.own()?);
    let exact = slot.encode(cells, Encoding::Exact)?;
    context.predicted()?.send_event(ScriptEvent { kind: slot.message_kind(), to, exact });
    Ok(())
}

/// Gives the entity that each is for or 0, and its value.
fn events(context: &mut Context<'_, '_>, cells: &mut Cells<'_>, out: &mut Vec<f64>) -> Outcome {
    fn of_engine<T: Component>(game: &Predicted) -> Vec<(Option<Entity>, Bytes)> {
        game.events::<T>().map(|event| (None, Bytes::encoded(&event))).collect()
    }

    let (slot, game) = (Slot::next(cells)?, context.predicted()?);
    let sent = match slot.descriptor.id() {
        Touch::ID => of_engine::<Touch>(game),
        Impact::ID => of_engine::<Impact>(game),
        Broke::ID => of_engine::<Broke>(game),
        Shattered::ID => of_engine::<Shattered>(game),
        Animated::ID => of_engine::<Animated>(game),
        _ if slot.is_engines() => {
            return Err(format!("`{}` is no event", slot.descriptor.name()));
        }
        _ => game
            .events::<ScriptEvent>()
            .filter(|it| it.kind == slot.message_kind())
            .map(|it| (it.to, it.exact))
            .collect(),
    };
    sent.iter().try_for_each(|(to, exact)| {
        out.push(to.map_or(0.0, cell_of));
        slot.decode(exact, out)
    })
}
