//! Reading a replay's segments as they are needed.

use super::layout::{Mark, SLICE, TICK, open_slice};
use crate::Seed;
use crate::files::FileError;
use crate::files::chunks::{self, CHUNK_HEADER};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use tickwind_ecs::{Entity, Tick};
use tickwind_wire::DecodeError;

/// How much is searched for the last mark at a time, in bytes.
const SEARCH_WINDOW: u64 = 1 << 18;
const MARK_CHUNK: u64 = (CHUNK_HEADER + Mark::LEN) as u64;
const DISORDER: FileError = FileError::Malformed(DecodeError::Invalid("segments out of order"));

pub(super) trait Storage: Read + Seek + Send {
    /// The bytes in `range`, or as many of them as there are.
    fn read_range(&mut self, range: Range<u64>) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
        self.seek(SeekFrom::Start(range.start))?;
        self.take(range.end.saturating_sub(range.start)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl<T: Read + Seek + Send> Storage for T {}

/// The chunks from one mark to the next.
pub(super) struct Segment {
    number: usize,
    bytes: Vec<u8>,
    /// The tick that its mark follows.
    pub start: Tick,
    ticks: Vec<Range<usize>>,
    /// Each with the tick that it follows. There are none if the keyframe was cut off.
    slices: Vec<(Tick, Range<usize>)>,
}

impl Segment {
    /// The chunk of a tick after its start.
    pub fn tick(&self, tick: Tick) -> &[u8] {
        &self.bytes[self.ticks[tick.since(self.start + 1) as usize].clone()]
    }

    pub fn slices(&self) -> impl Iterator<Item = (Tick, &[u8])> {
        self.slices.iter().map(|(tick, chunk)| (*tick, &self.bytes[chunk.clone()]))
    }
}

type Recent = [Option<Arc<Segment>>; 2];

pub(super) struct Segments {
    /// Never empty, and in order of tick.
    marks: Vec<Mark>,
    len: u64,
    pub last_tick: Tick,
    /// The file, and the segments that were last read from it.
    file: Mutex<(Box<dyn Storage>, Recent)>,
}

impl Segments {
    /// Reads the marks and the last segment. The first mark is at `offset`, and follows `first_tick`.
    pub fn open(
        mut file: Box<dyn Storage>,
        seed: &Seed,
        (offset, first_tick): (u64, Tick),
    ) -> Result<Self, FileError> {
        let (len, opening) = (file.seek(SeekFrom::End(0))?, Mark::opening(seed));
        let mut marks = vec![last_mark(&mut *file, &opening, offset..len)?];
        while let Some(&later) = marks.last().filter(|mark| mark.offset > offset) {
            let bytes =
                file.read_range(later.previous..later.previous.saturating_add(MARK_CHUNK))?;
            let mark = Mark::read(chunks::first(&bytes, later.previous)?, &opening).filter(|it| {
                it.offset == later.previous && it.offset < later.offset && it.tick < later.tick
            });
            marks.push(mark.ok_or(DISORDER)?);
        }
        marks.reverse();
        let last = marks[marks.len() - 1];
        if (marks[0].offset, marks[0].tick) != (offset, first_tick)
            || last.tick.since(first_tick) > len
        {
            return Err(DISORDER);
        }
        let file = Mutex::new((file, Default::default()));
        let mut segments = Self { marks, len, last_tick: first_tick, file };
        let last = segments.get(segments.marks.len() - 1)?;
        segments.last_tick = last.start + last.ticks.len() as u64;
        if last.number == 0 && last.slices.is_empty() { Err(FileError::Cut) } else { Ok(segments) }
    }

    /// The one with the chunk of `tick`, which is after the first.
    pub fn holding(&self, tick: Tick) -> Result<Arc<Segment>, FileError> {
        self.get(self.number_at(tick - 1))
    }

    /// The tick at which the last keyframe by `tick` begins.
    pub fn keyframe_start(&self, tick: Tick) -> Tick {
        self.marks[self.number_at(tick)].tick
    }

    /// The segment of that keyframe, or the one before if it was cut off.
    pub fn keyframe(&self, tick: Tick) -> Result<Arc<Segment>, FileError> {
        match self.get(self.number_at(tick))? {
            cut if cut.slices.is_empty() => self.get(cut.number.saturating_sub(1)),
            whole => Ok(whole),
        }
    }

    fn number_at(&self, tick: Tick) -> usize {
        self.marks.partition_point(|mark| mark.tick <= tick).saturating_sub(1)
    }

    fn get(&self, number: usize) -> Result<Arc<Segment>, FileError> {
        let (file, recent) = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(held) = recent.iter().flatten().find(|held| held.number == number) {
            return Ok(held.clone());
        }
        let (mark, next) = (self.marks[number], self.marks.get(number + 1));
        let bytes = file.read_range(mark.offset..next.map_or(self.len, |next| next.offset))?;
        let (mut ticks, mut slices, mut reach) = (Vec::new(), Vec::new(), 0);
        for chunk in chunks::all(&bytes, mark.offset)? {
            match bytes[chunk.clone()].first() {
                Some(&TICK) => ticks.push(chunk),
                Some(&SLICE) => {
                    reach = open_slice(&bytes[chunk.clone()])?.0;
                    slices.push((mark.tick + ticks.len() as u64, chunk));
                }
                _ => {}
            }
        }
        let is_whole = reach == Entity::INDEX_LIMIT;
        if next.is_some_and(|next| !is_whole || next.tick != mark.tick + ticks.len() as u64) {
            return Err(DISORDER);
        }
        slices.retain(|_| is_whole);
        recent.swap(0, 1);
        Ok(recent[0]
            .insert(Arc::new(Segment { number, bytes, start: mark.tick, ticks, slices }))
            .clone())
    }
}

fn last_mark(
    file: &mut dyn Storage,
    opening: &[u8],
    within: Range<u64>,
) -> Result<Mark, FileError> {
    let mut end = within.end;
    while end > within.start {
        let start = end.saturating_sub(SEARCH_WINDOW).max(within.start);
        let window = file.read_range(start..end + MARK_CHUNK)?;
        let mark_at = |at: usize| {
            window[at..].get(CHUNK_HEADER..)?.strip_prefix(opening)?;
            let mark = Mark::read(chunks::first(&window[at..], 0).ok()?, opening)?;
            (mark.offset == start + at as u64).then_some(mark)
        };
        if let Some(mark) = (0..window.len()).rev().find_map(mark_at) {
            return Ok(mark);
        }
        end = start;
    }
    // The first mark is either cut off or damaged.
    chunks::first(&file.read_range(within.start..within.start + MARK_CHUNK)?, within.start)?;
    Err(DISORDER)
}
