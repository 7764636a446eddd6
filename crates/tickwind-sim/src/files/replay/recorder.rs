//! Writing a replay as the match runs.

use super::layout::{Header, Writer};
use super::rounded::{Course, Rounded, Row};
use super::state::{ChangeWriter, GENERATIONS, State};
use crate::{Order, Simulation, Written};
use std::collections::BTreeMap;
use tickwind_ecs::{Entity, World};
use tickwind_wire::{BitWriter, Bytes, encode};

/// Turns ticks into the bytes of a replay. A file that is cut off plays up to its last whole tick.
pub struct Recorder {
    writer: Writer,
    /// For each rounded component, the indices at which it changed in the last tick.
    stirred: [Vec<u32>; Rounded::ALL.len()],
}

/// What becomes of one rounded component's courses in a tick.
#[derive(Default)]
struct Steering {
    toggled: Vec<(u32, Course)>,
    turns: Vec<Row>,
}

impl Recorder {
    /// Begins with `simulation` as it stands. If that is not as [`Simulation::start`] left it, give
    /// the `save` that it was loaded from.
    pub fn new(simulation: &mut Simulation, save: Option<Bytes>) -> Self {
        let rules = simulation.rules().clone();
        let header = Header {
            game: rules.name.clone(),
            tick_rate: rules.tick_rate,
            public_seed: simulation.seed(),
            files: simulation.observer().assets().files(),
            types: rules.shared().iter().map(|it| (it.id().into(), it.schema())).collect(),
            first_tick: simulation.tick(),
            first_hash: simulation.hash(),
            save,
        };
        let world = simulation.world();
        let entities = world.query::<Entity>().entities();
        let held = rules.shared().iter().map(|shared| {
            entities.iter().filter(|&&it| shared.is_on(world, it)).map(|it| it.index()).collect()
        });
        let mut state = State::new(header.types.len());
        let unused = &mut ChangeWriter::after(BitWriter::new());
        copy_exact(simulation, &held.collect::<Vec<_>>(), &mut state, unused);
        let writer = Writer::new(simulation.observer().secret_seed(), &header, state);
        Self { writer, stirred: Default::default() }
    }

    /// Records the tick that `simulation` has just run with `orders`. Call it for every tick.
    pub fn record(&mut self, simulation: &mut Simulation, orders: &[Order]) {
        let hash = simulation.hash();
        let (world, shared) = (simulation.world(), simulation.rules().shared());
        let mut changed = vec![Vec::new(); shared.len()];
        for (shared, indices) in shared.iter().zip(&mut changed) {
            shared.changes_since(world, world.tick() - 1, indices);
        }
        self.writer.add_tick(encode(&orders.to_vec()), hash, |state, out| {
            let steerings = std::array::from_fn::<_, { Rounded::ALL.len() }, _>(|at| {
                let (rounded, courses) = (Rounded::ALL[at], &mut state.courses[at]);
                let kind = shared.iter().position(|shared| shared.id() == rounded.id())?;
                Some(steer((world, rounded), courses, &mut changed[kind], &mut self.stirred[at]))
            });
            copy_exact(simulation, &changed, state, out);
            for Steering { toggled, turns } in steerings.map(Option::unwrap_or_default) {
                out.courses(toggled.into_iter(), &turns);
            }
        });
    }

    /// Takes the bytes so far, to be appended to the file.
    pub fn take(&mut self) -> Vec<u8> {
        self.writer.take()
    }
}

/// A value takes a course when it changes in two ticks running, and leaves it in the first tick that it
/// does not. `changed` is left with the indices whose values are to be copied exactly.
fn steer(
    (world, rounded): (&World, Rounded),
    courses: &mut BTreeMap<u32, Course>,
    changed: &mut Vec<u32>,
    stirred: &mut Vec<u32>,
) -> Steering {
    let (mut steering, mut exact) = (Steering::default(), Vec::new());
    // A newcomer at an index is copied exactly, with its generation.
    let new: Vec<u32> = world.spawns_and_despawns_since(world.tick() - 1).collect();
    let row_at = |index: u32| {
        rounded.row(world, world.entity_at(index).filter(|_| new.binary_search(&index).is_err())?)
    };
    let mut left = changed.iter().copied().peekable();
    let mut others = Vec::new();
    courses.retain(|&index, course| {
        others.extend(std::iter::from_fn(|| left.next_if(|&it| it < index)));
        let row = left.next_if_eq(&index).and_then(row_at);
        match row {
            Some(row) => course.advance(*steering.turns.push_mut(course.turn_towards(row))),
            None => {
                steering.toggled.push((index, *course));
                exact.push(index);
            }
        }
        row.is_some()
    });
    for index in others.into_iter().chain(left) {
        match stirred.binary_search(&index).ok().and_then(|_| row_at(index)).map(Course::from) {
            Some(course) => {
                steering.toggled.push((index, course));
                courses.insert(index, course);
            }
            None => exact.push(index),
        }
    }
    steering.toggled.sort_unstable_by_key(|it| it.0);
    exact.sort_unstable();
    *stirred = std::mem::replace(changed, exact);
    steering
}

/// Copies into `state` each replicated component at its list of `indices`, and those entities' generations.
fn copy_exact(
    simulation: &Simulation,
    indices: &[Vec<u32>],
    state: &mut State,
    out: &mut ChangeWriter,
) {
    let (world, mut all, mut value) = (simulation.world(), indices.concat(), BitWriter::new());
    all.sort_unstable();
    all.dedup();
    for index in all {
        let generation = world.entity_at(index).map(|entity| entity.generation().to_le_bytes());
        state.set(GENERATIONS, index, generation.as_ref().map(|it| &it[..]), out);
    }
    for ((column, shared), indices) in (1..).zip(simulation.rules().shared()).zip(indices) {
        for &index in indices {
            value.clear();
            let written = world.entity_at(index).map(|it| shared.write(world, it, &mut value));
            state.set(
                column,
                index,
                (written == Some(Written::Value)).then(|| value.as_bytes()),
                out,
            );
        }
    }
}
