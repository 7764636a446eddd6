//! A recorded match: its layout, and running it again.
//!
//! It holds two streams. Orders and hashes let the build that recorded it run it again and check
//! every tick. Replicated components, with their schemas, let any later build show it.

use super::chunks::Format;
use super::{FileError, Playback, check_game, version_1};
use crate::{Assets, Desync, Order, Packed, Rules, Seed, SharedType, Simulation};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_wire::{BitReader, Bytes, Data, DecodeError, Schema, Source, decode};

pub(super) const FORMAT: Format = Format { name: "replay", signature: b"TWPLAY\r\n", version: 2 };

/// In version 1 this is the whole first chunk. Since then it follows the secret [`Seed`].
#[derive(Data, Clone)]
pub(super) struct Header {
    pub game: String,
    pub tick_rate: u32,
    pub public_seed: u64,
    pub files: Vec<(String, Bytes)>,
    /// The replicated components. A value names its type by its place here.
    pub types: Vec<(String, Schema)>,
    pub first_tick: Tick,
    pub first_hash: u64,
    pub save: Option<Bytes>,
}

#[derive(Data, Clone)]
pub(super) enum Entry {
    /// The next tick. Its orders are opaque, since only the build that wrote them reads them.
    Tick { orders: Bytes, hash: u64, changes: Vec<Change> },
    /// A slice of a keyframe: some entities in full, as of the last tick. An empty one ends the
    /// keyframe. In version 1, each is a whole keyframe.
    Keyframe(Vec<Change>),
}

#[derive(Data, Clone)]
pub(super) struct Change {
    pub index: u32,
    /// `None` if the entity has gone.
    pub generation: Option<u32>,
    pub values: Vec<(u16, Packed)>,
}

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

/// A replay file, checked and indexed. Cheap to clone.
#[derive(Clone)]
pub struct Replay(Arc<Index>);

struct Index {
    file: Vec<u8>,
    version: u32,
    seed: Seed,
    header: Header,
    /// The chunk of each tick after the first.
    ticks: Vec<Range<usize>>,
    /// Never empty, and the first is whole at the first tick.
    keyframes: Vec<Keyframe>,
}

/// Starting from an empty world, these slices and the ticks between them give the whole world.
pub(super) struct Keyframe {
    /// Each with the tick that it follows.
    pub slices: Vec<(Tick, Range<usize>)>,
    /// The tick of the last slice.
    pub end: Tick,
}

impl Replay {
    /// Checks a file. One that was cut off is whole up to its last complete tick.
    pub fn open(file: Vec<u8>) -> Result<Self, FileError> {
        let (version, chunks) = FORMAT.chunks(&file)?;
        let mut chunks = chunks.into_iter();
        let (seed, header): (Seed, Header) = match &file[chunks.next().ok_or(FileError::Cut)?] {
            first if version == 1 => decode(first).map(|it: Header| (it.public_seed.into(), it))?,
            first => decode(first)?,
        };
        if header.tick_rate == 0 || header.first_tick == Tick(0) || header.first_tick.0 > 1 << 52 {
            return Err(DecodeError::Invalid("an impossible tick").into());
        }
        let (mut ticks, mut keyframes, mut slices) = (Vec::new(), Vec::new(), Vec::new());
        for chunk in chunks {
            let (mut entry, tick) =
                (BitReader::new(&file[chunk.clone()]), header.first_tick + ticks.len() as u64);
            if entry.choice(2)? == 0 {
                ticks.push(chunk);
                continue;
            }
            slices.push((tick, chunk));
            if version == 1 || !entry.flag()? {
                keyframes.push(Keyframe { slices: std::mem::take(&mut slices), end: tick });
            }
        }
        if keyframes.first().is_none_or(|first| first.end != header.first_tick) {
            return Err(FileError::Cut);
        }
        Ok(Self(Arc::new(Index { file, version, seed, header, ticks, keyframes })))
    }

    /// Whether `file` begins as a replay of any version does.
    pub fn begins(file: &[u8]) -> bool {
        file.starts_with(FORMAT.signature)
    }

    /// The ticks that it holds.
    pub fn ticks(&self) -> RangeInclusive<Tick> {
        self.header().first_tick..=self.header().first_tick + self.0.ticks.len() as u64
    }

    /// The ticks a second at which it was recorded.
    pub fn tick_rate(&self) -> u32 {
        self.header().tick_rate
    }

    pub(super) fn header(&self) -> &Header {
        &self.0.header
    }

    /// The entry of a tick after the first.
    pub(super) fn entry(&self, tick: Tick) -> Result<Entry, FileError> {
        self.entry_at(&self.0.ticks[tick.since(self.header().first_tick + 1) as usize])
    }

    pub(super) fn entry_at(&self, chunk: &Range<usize>) -> Result<Entry, FileError> {
        Ok(decode(&self.0.file[chunk.clone()])?)
    }

    /// The replicated component of `rules` that was recorded under `id`.
    pub(super) fn heir_of<'a>(&self, id: &str, rules: &'a Rules) -> Option<&'a dyn SharedType> {
        let shared = || rules.shared().iter().map(|shared| &**shared);
        let with_id = |id: &str| shared().find(|shared| shared.id() == id);
        let engines = version_1::engine_id(id).filter(|_| self.0.version == 1);
        let same = engines.and_then(|id| with_id(&id)).or_else(|| with_id(id));
        same.or_else(|| shared().find(|shared| shared.former_ids().contains(&id)))
    }

    /// The last keyframe that is whole at or before `tick`.
    pub(super) fn keyframe_before(&self, tick: Tick) -> &Keyframe {
        let keyframes = &self.0.keyframes;
        &keyframes[keyframes.partition_point(|keyframe| keyframe.end <= tick).saturating_sub(1)]
    }

    /// Runs the match again from its orders, checks each tick's hash, and returns the last.
    pub fn verify(&self, rules: &Arc<Rules>) -> Result<u64, VerifyError> {
        let header = self.header();
        check_game(&header.game, rules)?;
        let assets = Assets::from_files(&header.files).map_err(FileError::from)?;
        let mut simulation = match &header.save {
            Some(save) => Simulation::load_with(rules.clone(), save, assets)?,
            None => {
                Simulation::start_after(header.first_tick - 1, rules.clone(), assets, self.0.seed)
            }
        };
        let mut expected = header.first_hash;
        for tick in (self.ticks().start().0..).map(Tick) {
            if simulation.hash() != expected {
                return Err(self.explain(&simulation, tick)?.into());
            } else if tick == *self.ticks().end() {
                break;
            } else if let Entry::Tick { orders, hash, .. } = self.entry(tick + 1)? {
                simulation.step(&decode::<Vec<Order>>(&orders).map_err(FileError::from)?)?;
                simulation.drain_outgoing().for_each(drop);
                expected = hash;
            }
        }
        Ok(expected)
    }

    /// Compares what was recorded at `tick` with what `simulation` now has.
    fn explain(&self, simulation: &Simulation, tick: Tick) -> Result<Desync, FileError> {
        let rules = simulation.rules();
        let mut playback = Playback::new(self.clone(), rules.clone())?;
        playback.seek(tick.0 as f64)?;
        let [recorded, rerun] = [playback.simulation(), simulation].map(|side| {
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
            shared_part.image()
        });
        Ok(Desync { tick, difference: recorded.difference(&rerun).map(Box::new), system: None })
    }
}
