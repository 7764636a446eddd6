//! Watching a replay, with no system run.

use super::replay::{Change, Entry, Keyframe};
use super::{FileError, Replay, check_game};
use crate::blend::{Blender, CLOCKS, Timeline};
use crate::share::StoredReader;
use crate::{Assets, PlayerId, Remote, Role, Rules, Simulation};
use std::sync::Arc;
use tickwind_ecs::{Entity, LoadError, Tick};
use tickwind_wire::DecodeError;

/// A place in a [`Replay`], with the world as it was there.
pub struct Playback {
    replay: Replay,
    /// For each recorded type, how to read it; `None` if this build no longer has it.
    readers: Vec<Option<StoredReader>>,
    /// Holds the recorded entities, all remote, so that frames can read it as a client's.
    simulation: Simulation,
    blender: Blender,
    /// The tick that `simulation` shows: the first at or after `time`.
    tick: Option<Tick>,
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
        let readers = readers.collect();
        let (assets, nobody) =
            (Assets::from_files(&header.files)?, Role::Client(PlayerId(u16::MAX)));
        let simulation = Simulation::empty(rules.clone(), assets, header.public_seed, nobody);
        let mut playback = Self {
            replay,
            readers,
            simulation,
            blender: Blender::new(rules),
            tick: None,
            time: 0.0,
        };
        playback.seek(0.0)?;
        Ok(playback)
    }

    /// Goes to `time`, in ticks, or to the nearer end. Going a little forwards costs what changed;
    /// any other move starts from a keyframe.
    pub fn seek(&mut self, time: f64) -> Result<(), FileError> {
        let (first, last) = self.replay.ticks().into_inner();
        let time =
            if time.is_nan() { self.time } else { time }.clamp(first.0 as f64, last.0 as f64);
        let (wanted, before) = (Tick(time.ceil() as u64), Tick(time as u64));
        let replay = self.replay.clone();
        let keyframe = replay.keyframe_before(before);
        let mut tick = match self.tick {
            Some(tick) if time >= self.time && tick >= keyframe.end => tick,
            _ => self.restart(keyframe)?,
        };
        while tick < wanted {
            tick = tick + 1;
            self.apply_changes(replay.entry(tick)?)?;
            self.commit();
            self.blender.record(Timeline::Remote, self.simulation.world(), tick, tick - 1);
            self.blender.forget_before(Timeline::Remote, before.min(tick));
        }
        (self.tick, self.time) = (Some(tick), time);
        (0..CLOCKS).for_each(|clock| self.blender.set_clock(clock, time));
        Ok(())
    }

    fn restart(&mut self, keyframe: &Keyframe) -> Result<Tick, FileError> {
        self.tick = None;
        let world = self.simulation.world_mut();
        world
            .query::<Entity>()
            .entities()
            .into_iter()
            .for_each(|entity| _ = world.despawn_alone(entity));
        let mut tick = keyframe.slices[0].0;
        for (after, slice) in &keyframe.slices {
            while tick < *after {
                tick = tick + 1;
                self.apply_changes(self.replay.entry(tick)?)?;
            }
            self.apply_changes(self.replay.entry_at(slice)?)?;
        }
        self.commit();
        self.blender.rewind_to(Timeline::Remote, Tick(0));
        self.blender.record(Timeline::Remote, self.simulation.world(), tick, tick);
        Ok(tick)
    }

    fn apply_changes(&mut self, entry: Entry) -> Result<(), FileError> {
        let (Entry::Tick { changes, .. } | Entry::Keyframe(changes)) = entry;
        changes.iter().try_for_each(|change| self.apply_change(change))
    }

    fn commit(&mut self) {
        self.simulation.commit_edits();
        self.simulation.drain_outgoing().for_each(drop);
        self.blender.touch_changes(self.simulation.world(), self.simulation.tick() - 1);
    }

    fn apply_change(&mut self, change: &Change) -> Result<(), FileError> {
        if change.index >= Entity::INDEX_LIMIT {
            return Err(DecodeError::Invalid("an entity index out of range").into());
        }
        let world = self.simulation.world_mut();
        let Some(entity) =
            change.generation.map(|generation| Entity::from_parts(change.index, generation))
        else {
            world.entity_at(change.index).map(|gone| world.despawn_alone(gone));
            return Ok(());
        };
        if !world.contains(entity) {
            world.spawn_as(entity, Remote);
        }
        for (kind, value) in &change.values {
            let kind = usize::from(*kind);
            if let Some(read) =
                self.readers.get(kind).ok_or(DecodeError::Invalid("an unknown component"))?
            {
                let name = || self.replay.header().types[kind].0.clone();
                read(world, entity, value).map_err(|cause| LoadError::Unreadable(name(), cause))?;
            }
        }
        Ok(())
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
