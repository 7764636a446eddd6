//! Watching a replay, with no system run.

use super::Replay;
use super::layout::{open_slice, open_tick};
use super::rounded::Rounded;
use super::state::{Column, GENERATIONS, State, Way};
use crate::blend::{Blender, CLOCKS, Timeline};
use crate::files::{FileError, check_game};
use crate::share::StoredReader;
use crate::{Assets, PlayerId, Remote, Role, Rules, Simulation};
use std::sync::Arc;
use tickwind_ecs::{Entity, LoadError, Tick};

/// A tick that is no further off than this is walked to, whatever keyframe lies nearer.
const NEARBY: u64 = 120;

/// A place in a [`Replay`], with the world as it was there. Poses and velocities are rounded while they
/// keep changing, to 2 mm and 2 cm/s, and are exact at rest.
pub struct Playback {
    replay: Replay,
    /// For each recorded type, how to read it; `None` if this build no longer has it.
    readers: Vec<Option<StoredReader>>,
    /// The exact column of each rounded component.
    rounded: [Option<usize>; Rounded::ALL.len()],
    /// Holds the recorded entities, all remote, so that frames can read it as a client's.
    simulation: Simulation,
    blender: Blender,
    state: State,
    /// The values of `state` that `simulation` has yet to be given.
    touched: Vec<(u32, Column)>,
    /// The ticks on each side of `time`, of which both hold the later. `None` after an error.
    between: Option<(Tick, Tick)>,
    time: f64,
}

impl Playback {
    /// The start of `replay`, in the types of `rules`. Components are matched by name and their
    /// fields likewise, so the rules may be of a later build.
    pub fn new(replay: Replay, rules: Arc<Rules>) -> Result<Self, FileError> {
        let header = replay.header();
        check_game(&header.game, &rules)?;
        let readers = header.types.iter().map(|(id, schema)| {
            replay.heir_of(id, &rules).map(|shared| shared.stored_reader(schema))
        });
        let column = |of: Rounded| Some(1 + header.types.iter().position(|it| it.0 == of.id())?);
        let (assets, nobody) =
            (Assets::from_files(&header.files)?, Role::Client(PlayerId(u16::MAX)));
        let mut playback = Self {
            readers: readers.collect(),
            rounded: Rounded::ALL.map(column),
            simulation: Simulation::empty(rules.clone(), assets, header.public_seed, nobody),
            blender: Blender::new(rules),
            state: State::new(header.types.len()),
            replay,
            touched: Vec::new(),
            between: None,
            time: 0.0,
        };
        playback.seek(0.0)?;
        Ok(playback)
    }

    /// Goes to `time`, in ticks, or to the nearer end. A short move in either direction costs what changed,
    /// and a long one starts from a keyframe.
    pub fn seek(&mut self, time: f64) -> Result<(), FileError> {
        let (first, last) = self.replay.ticks().into_inner();
        let time =
            if time.is_nan() { self.time } else { time }.clamp(first.0 as f64, last.0 as f64);
        let (before, after) = (Tick(time as u64), Tick(time.ceil() as u64));
        let between = self.between.take();
        if between != Some((before, after)) {
            let now = between.map(|it| it.1);
            if now.is_none_or(|now| before < now) {
                self.blender.rewind_to(Timeline::Remote, before);
            }
            if now != Some(before) {
                self.go(now, before)?;
                self.show(before, before)?;
            }
            if after != before {
                self.walk(before, after)?;
                self.show(after, before)?;
            }
            self.blender.forget_before(Timeline::Remote, before);
        }
        (self.between, self.time) = (Some((before, after)), time);
        (0..CLOCKS).for_each(|clock| self.blender.set_clock(clock, time));
        Ok(())
    }

    fn go(&mut self, from: Option<Tick>, to: Tick) -> Result<(), FileError> {
        let by_keyframe = to.since(self.replay.segments().keyframe_start(to));
        match from.filter(|from| from.0.abs_diff(to.0) <= by_keyframe.max(NEARBY)) {
            Some(from) => self.walk(from, to),
            None => self.load_keyframe(to).and_then(|from| self.walk(from, to)),
        }
    }

    /// Makes the state that of the keyframe for `tick`, and gives the tick at which that is whole.
    fn load_keyframe(&mut self, tick: Tick) -> Result<Tick, FileError> {
        let segment = self.replay.segments().keyframe(tick)?;
        let (mut state, mut tick, mut loaded) = (State::new(self.readers.len()), segment.start, 0);
        for (after, slice) in segment.slices() {
            while tick < after {
                tick = tick + 1;
                let (_, mut changes) = open_tick(segment.tick(tick), &mut Vec::new())?;
                state.apply(&mut changes, (Way::Forwards, loaded), &mut |_, _| {})?;
            }
            let mut changes;
            (loaded, changes) = open_slice(slice)?;
            state.apply(&mut changes, (Way::Forwards, loaded), &mut |_, _| {})?;
        }
        self.state.compare(&state, &mut |index, column| self.touched.push((index, column)));
        self.state = state;
        Ok(tick)
    }

    fn walk(&mut self, mut tick: Tick, to: Tick) -> Result<(), FileError> {
        let mut orders = Vec::new();
        while tick != to {
            let (way, next) =
                if tick < to { (Way::Forwards, tick + 1) } else { (Way::Backwards, tick - 1) };
            let (segment, touched) =
                (self.replay.segments().holding(tick.max(next))?, &mut self.touched);
            let (_, mut changes) = open_tick(segment.tick(tick.max(next)), &mut orders)?;
            self.state.apply(&mut changes, (way, u32::MAX), &mut |at, column| {
                touched.push((at, column))
            })?;
            tick = next;
        }
        Ok(())
    }

    /// Gives the simulation all that has been touched, as changes that begin at `start` and end at `tick`.
    fn show(&mut self, tick: Tick, start: Tick) -> Result<(), FileError> {
        self.touched.sort_unstable();
        self.touched.dedup();
        for at in 0..self.touched.len() {
            match self.touched[at] {
                (index, Column::Exact(0)) => self.show_entity(index)?,
                (index, Column::Exact(column)) => self.show_value(index, column.into())?,
                (index, Column::Rounded(number)) => {
                    let column = self.rounded[usize::from(number)];
                    column.map_or(Ok(()), |column| self.show_value(index, column))?;
                }
            }
        }
        self.touched.clear();
        self.simulation.commit_edits();
        self.simulation.drain_outgoing().for_each(drop);
        let world = self.simulation.world();
        self.blender.touch_changes(world, world.tick() - 1);
        self.blender.record(Timeline::Remote, world, tick, start);
        Ok(())
    }

    fn show_entity(&mut self, index: u32) -> Result<(), FileError> {
        let generation = self.state.exact(GENERATIONS, index).and_then(|it| it.try_into().ok());
        let entity = generation.map(|it| Entity::from_parts(index, u32::from_le_bytes(it)));
        let world = self.simulation.world_mut();
        if world.entity_at(index) == entity {
            return Ok(());
        }
        world.entity_at(index).map(|gone| world.despawn_alone(gone));
        let Some(entity) = entity else { return Ok(()) };
        world.spawn_as(entity, Remote);
        // A value that is the same as the last entity's at this index has not been touched.
        let held =
            (1..self.state.columns()).filter(|&column| self.state.exact(column, index).is_some());
        held.collect::<Vec<_>>().into_iter().try_for_each(|column| self.show_value(index, column))
    }

    fn show_value(&mut self, index: u32, column: usize) -> Result<(), FileError> {
        let world = self.simulation.world_mut();
        let Some(entity) = world.entity_at(index) else { return Ok(()) };
        let number = self.rounded.iter().position(|&it| it == Some(column));
        if let Some((number, course)) =
            number.and_then(|at| Some((at, self.state.courses[at].get(&index)?)))
        {
            Rounded::ALL[number].insert(world, entity, course.row);
        } else if let Some(read) = &self.readers[column - 1] {
            let name = || self.replay.header().types[column - 1].0.clone();
            let value = self.state.exact(column, index).unwrap_or(&[0]);
            read(world, entity, value).map_err(|cause| LoadError::Unreadable(name(), cause))?;
        }
        Ok(())
    }

    /// Rounds those values of `world` that are rounded here.
    pub(super) fn round_alike(&self, world: &mut tickwind_ecs::World) {
        for (rounded, courses) in Rounded::ALL.iter().zip(&self.state.courses) {
            for &index in courses.keys() {
                if let Some((entity, row)) =
                    world.entity_at(index).and_then(|it| Some((it, rounded.row(world, it)?)))
                {
                    rounded.insert(world, entity, row);
                }
            }
        }
    }

    /// Where it is, in ticks.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// What is being played.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The world at the first tick at or after [`time`](Self::time).
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The world, and its values as they are drawn.
    pub fn scene(&mut self) -> (&Simulation, &mut Blender) {
        (&self.simulation, &mut self.blender)
    }
}
