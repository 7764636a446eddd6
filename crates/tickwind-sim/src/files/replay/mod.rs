//! A recorded match: opening it, and running it again.
//!
//! It holds two streams. Orders and hashes let the build that recorded it run it again and check
//! every tick. Replicated components, with their schemas, let any later build show it.

mod layout;
mod playback;
mod recorder;
mod rounded;
mod segments;
mod state;
mod upgrade;

pub use playback::Playback;
pub use recorder::Recorder;

use super::chunks::{self, CHUNK_HEADER, FILE_HEADER};
use super::{FileError, check_game, version_1};
use crate::{Assets, Desync, Order, Rules, Seed, SharedType, Simulation};
use layout::{FORMAT, Header, open_tick};
use segments::{Segments, Storage};
use std::io::{Cursor, Read, Seek};
use std::ops::RangeInclusive;
use std::sync::Arc;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_wire::{BitReader, Data, DecodeError, decode};

/// Why [`Replay::verify`] failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// The file is at fault.
    #[error(transparent)]
    File(#[from] FileError),
    /// This build does not do what the recording one did.
    #[error("{0}; either the game is not deterministic or another build recorded this")]
    Desync(#[from] Desync),
}

/// An open replay file. Cheap to clone.
#[derive(Clone)]
pub struct Replay(Arc<Opened>);

struct Opened {
    /// That of the file as it was given.
    version: u32,
    seed: Seed,
    header: Header,
    segments: Segments,
}

/// A place among a replay's orders. Each tick's are written as changes to the last's, so it only goes forwards.
#[derive(Clone)]
pub struct RecordedOrders {
    replay: Replay,
    tick: Tick,
    encoded: Vec<u8>,
}

impl RecordedOrders {
    /// The last tick that has been read.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The orders of the tick after that, and the hash that they led to.
    pub fn read_next(&mut self) -> Result<(Vec<Order>, u64), FileError> {
        if self.tick == *self.replay.ticks().end() {
            return Err(FileError::Cut);
        }
        let (tick, segment) = (self.tick + 1, self.replay.segments().holding(self.tick + 1)?);
        let (hash, _) = open_tick(segment.tick(tick), &mut self.encoded)?;
        self.tick = tick;
        Ok((Vec::read(&mut BitReader::new(&self.encoded))?, hash))
    }
}

impl Replay {
    /// Checks a file that is in memory. One that was cut off is whole up to its last complete tick.
    pub fn open(file: Vec<u8>) -> Result<Self, FileError> {
        chunks::all(FORMAT.open(&file)?.1, FILE_HEADER as u64)?;
        Self::read_from(Cursor::new(file))
    }

    /// Opens a file of any size at once, and reads and checks each part of it when that is needed.
    pub fn read_from(file: impl Read + Seek + Send + 'static) -> Result<Self, FileError> {
        Self::read_boxed(Box::new(file))
    }

    fn read_boxed(mut file: Box<dyn Storage>) -> Result<Self, FileError> {
        let start = FILE_HEADER as u64;
        let beginning = file.read_range(0..start + CHUNK_HEADER as u64)?;
        let (version, rest) = FORMAT.open(&beginning)?;
        let end = start + CHUNK_HEADER as u64 + chunks::length(rest, start)? as u64;
        let (seed, header): (Seed, Header) =
            match chunks::first(&file.read_range(start..end)?, start)? {
                first if version == 1 => {
                    decode(first).map(|it: Header| (it.public_seed.into(), it))?
                }
                first => decode(first)?,
            };
        if header.tick_rate == 0 || header.first_tick == Tick(0) || header.first_tick.0 > 1 << 52 {
            return Err(DecodeError::Invalid("an impossible tick").into());
        } else if header.types.len() > Rules::MAX_SHARED {
            return Err(DecodeError::Invalid("too many components").into());
        }
        let mut first_mark = end;
        if version < FORMAT.version {
            let old = file.read_range(end..u64::MAX)?;
            let chunks = chunks::all(&old, end)?.into_iter().map(|chunk| &old[chunk]);
            let new = upgrade::rewrite((version, seed, &header), chunks)?;
            first_mark =
                start + (CHUNK_HEADER + chunks::length(&new[FILE_HEADER..], start)?) as u64;
            file = Box::new(Cursor::new(new));
        }
        let segments = Segments::open(file, &seed, (first_mark, header.first_tick))?;
        Ok(Self(Arc::new(Opened { version, seed, header, segments })))
    }

    /// Whether `file` begins as a replay of any version does.
    pub fn begins(file: &[u8]) -> bool {
        file.starts_with(FORMAT.signature)
    }

    /// The ticks that it holds.
    pub fn ticks(&self) -> RangeInclusive<Tick> {
        self.header().first_tick..=self.0.segments.last_tick
    }

    /// The ticks a second at which it was recorded.
    pub fn tick_rate(&self) -> u32 {
        self.header().tick_rate
    }

    fn header(&self) -> &Header {
        &self.0.header
    }

    fn segments(&self) -> &Segments {
        &self.0.segments
    }

    /// The replicated component of `rules` that was recorded under `id`.
    fn heir_of<'a>(&self, id: &str, rules: &'a Rules) -> Option<&'a dyn SharedType> {
        let shared = || rules.shared().iter().map(|shared| &**shared);
        let with_id = |id: &str| shared().find(|shared| shared.id() == id);
        let engines = version_1::engine_id(id).filter(|_| self.0.version == 1);
        let same = engines.and_then(|id| with_id(&id)).or_else(|| with_id(id));
        same.or_else(|| shared().find(|shared| shared.former_ids().contains(&id)))
    }

    /// Runs the match again from its orders, checks each tick's hash, and returns the last.
    pub fn verify(&self, rules: &Arc<Rules>) -> Result<u64, VerifyError> {
        let (mut simulation, mut expected) = (self.begin(rules)?, self.header().first_hash);
        let mut recorded = self.orders();
        for tick in (self.ticks().start().0..).map(Tick) {
            if simulation.hash() != expected {
                return Err(self.explain(&simulation, tick)?.into());
            } else if tick == *self.ticks().end() {
                break;
            }
            let orders;
            (orders, expected) = recorded.read_next()?;
            simulation.step(&orders)?;
            simulation.drain_outgoing().for_each(drop);
        }
        Ok(expected)
    }

    /// The server's world at the first tick, to be run again.
    pub fn begin(&self, rules: &Arc<Rules>) -> Result<Simulation, FileError> {
        let (header, rules) = (self.header(), rules.clone());
        check_game(&header.game, &rules)?;
        let assets = Assets::from_files(&header.files)?;
        match &header.save {
            Some(save) => Simulation::load_with(rules, save, assets),
            None => Ok(Simulation::start_after(header.first_tick - 1, rules, assets, self.0.seed)),
        }
    }

    /// The orders of its ticks after the first.
    pub fn orders(&self) -> RecordedOrders {
        RecordedOrders { replay: self.clone(), tick: *self.ticks().start(), encoded: Vec::new() }
    }

    /// Compares what was recorded at `tick` with what `simulation` now has.
    fn explain(&self, simulation: &Simulation, tick: Tick) -> Result<Desync, FileError> {
        let rules = simulation.rules();
        let mut playback = Playback::new(self.clone(), rules.clone())?;
        playback.seek(tick.0 as f64)?;
        let [recorded, mut rerun] = [playback.simulation(), simulation].map(|side| {
            let (from, mut shared_part) = (side.world(), World::new());
            for entity in from.query::<Entity>().entities() {
                if rules.shared().iter().any(|shared| shared.is_on(from, entity)) {
                    shared_part.spawn_as(entity, ());
                    rules
                        .shared()
                        .iter()
                        .for_each(|shared| shared.copy(from, &mut shared_part, entity));
                }
            }
            shared_part
        });
        playback.round_alike(&mut rerun);
        let difference = recorded.image().difference(&rerun.image()).map(Box::new);
        Ok(Desync { tick, difference, system: None })
    }
}
