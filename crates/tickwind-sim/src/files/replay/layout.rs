//! The chunks of a replay, and the writing of them.
//!
//! After the header come *segments*. Each begins with a [`Mark`] and a keyframe, and so can be read
//! alone. A keyframe is spread over ticks, a slice after each, so that none of them costs the whole
//! world. Whatever changes meanwhile is in those ticks' own chunks.

use super::state::{ChangeWriter, State};
use crate::Seed;
use crate::files::chunks::{self, Format};
use tickwind_ecs::{Entity, Tick};
use tickwind_wire::{
    BitReader, BitWriter, Bytes, Data, DecodeError, Schema, Sink, Source, digest, encode, patch,
};

pub(super) const FORMAT: Format = Format { name: "replay", signature: b"TWPLAY\r\n", version: 3 };

/// The least that is recorded between two keyframes, in bytes.
const MIN_KEYFRAME_SPACING: usize = 1 << 19;
/// How many entities of a keyframe are written in one tick.
const KEYFRAME_SLICE: usize = 256;

/// The first chunk holds this, after the secret [`Seed`]. In version 1 there is no seed.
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

/// The first byte of every later chunk.
pub(super) const MARK: u8 = 0;
pub(super) const SLICE: u8 = 1;
pub(super) const TICK: u8 = 2;

/// Where a segment begins. A reader finds the last by searching from the file's end, and the rest from that.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// Of its chunk, in the file.
    pub offset: u64,
    /// That of the mark before it, or 0.
    pub previous: u64,
    /// The tick that it follows.
    pub tick: Tick,
}

impl Mark {
    /// The bytes of its contents.
    pub const LEN: usize = 33;

    /// What every mark of a file begins with. Players do not know it, so no text of theirs can pass for one.
    pub fn opening(seed: &Seed) -> Vec<u8> {
        [&[MARK][..], &digest(seed).to_le_bytes()].concat()
    }

    fn to_bytes(self, opening: &[u8]) -> Vec<u8> {
        [opening, [self.offset, self.previous, self.tick.0].map(u64::to_le_bytes).as_flattened()]
            .concat()
    }

    pub fn read(contents: &[u8], opening: &[u8]) -> Option<Self> {
        let words: [[u8; 8]; 3] = *contents.strip_prefix(opening)?.as_chunks().0.first_chunk()?;
        let [offset, previous, tick] = words.map(u64::from_le_bytes);
        Some(Self { offset, previous, tick: Tick(tick) })
    }
}

/// A tick's hash and its changes. It turns `orders`, those of the tick before, into its own.
pub(super) fn open_tick<'a>(
    contents: &'a [u8],
    orders: &mut Vec<u8>,
) -> Result<(u64, BitReader<'a>), DecodeError> {
    let mut input = BitReader::new(&contents[1..]);
    let hash = input.bits(64)?;
    patch::apply(&mut input, orders).map(|()| (hash, input))
}

/// The index that a slice's entities are below, and its changes. The last slice reaches the limit.
pub(super) fn open_slice(contents: &[u8]) -> Result<(u32, BitReader<'_>), DecodeError> {
    let mut input = BitReader::new(&contents[1..]);
    Ok((u32::read(&mut input)?, input))
}

/// Each tick's bytes are whole chunks, so a file that is cut off plays up to its last whole tick.
pub(super) struct Writer {
    pub state: State,
    bytes: Vec<u8>,
    /// How many bytes have been taken.
    taken: u64,
    opening: Vec<u8>,
    /// The latest.
    mark: Mark,
    tick: Tick,
    orders: Vec<u8>,
    /// Keyframes are spaced by size and not by time, so that they cost a fixed share of what moves,
    /// however much sleeps.
    until_keyframe: usize,
    /// While one is under way: the next index to write, and its size so far.
    keyframe: Option<(u32, usize)>,
}

impl Writer {
    /// Begins a file with the world as `state` has it.
    pub fn new(seed: Seed, header: &Header, state: State) -> Self {
        let tick = header.first_tick;
        let mut writer = Self {
            state,
            bytes: FORMAT.begin(),
            taken: 0,
            opening: Mark::opening(&seed),
            mark: Mark { offset: 0, previous: 0, tick },
            tick,
            orders: Vec::new(),
            until_keyframe: 0,
            keyframe: None,
        };
        writer.append(&encode(&(seed, header.clone())));
        writer.advance_keyframe(usize::MAX);
        writer
    }

    /// Adds a tick, in which `change` brings the state up to date.
    pub fn add_tick(
        &mut self,
        orders: Vec<u8>,
        hash: u64,
        change: impl FnOnce(&mut State, &mut ChangeWriter),
    ) {
        let mut out = BitWriter::new();
        out.bits(TICK.into(), 8);
        out.bits(hash, 64);
        patch::write(&self.orders, &orders, &mut out);
        let mut changes = ChangeWriter::after(out);
        change(&mut self.state, &mut changes);
        (self.tick, self.orders) = (self.tick + 1, orders);
        let size = self.append(&changes.finish());
        self.until_keyframe = self.until_keyframe.saturating_sub(size);
        if self.until_keyframe == 0 {
            self.advance_keyframe(KEYFRAME_SLICE);
        }
    }

    /// Writes `count` more entities of a keyframe, and begins one if none is under way.
    fn advance_keyframe(&mut self, count: usize) {
        let (start, size) = self.keyframe.unwrap_or_default();
        if self.keyframe.is_none() {
            let offset = self.taken + self.bytes.len() as u64;
            self.mark = Mark { offset, previous: self.mark.offset, tick: self.tick };
            self.append(&self.mark.to_bytes(&self.opening));
        }
        let (end, mut out) = (self.state.index_after(start, count), BitWriter::new());
        (SLICE, end.unwrap_or(Entity::INDEX_LIMIT)).write(&mut out);
        let mut slice = ChangeWriter::after(out);
        self.state.write_slice(start..end.unwrap_or(Entity::INDEX_LIMIT), &mut slice);
        let size = size + self.append(&slice.finish());
        self.keyframe = end.map(|next| (next, size));
        if end.is_none() {
            self.until_keyframe = MIN_KEYFRAME_SPACING.max(4 * size);
        }
    }

    fn append(&mut self, contents: &[u8]) -> usize {
        chunks::append(&mut self.bytes, contents).expect("a chunk is under 4 GiB");
        contents.len()
    }

    pub fn take(&mut self) -> Vec<u8> {
        self.taken += self.bytes.len() as u64;
        std::mem::take(&mut self.bytes)
    }
}
