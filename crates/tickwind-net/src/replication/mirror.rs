//! A client's copy of what the server has told it.

use super::record::{Ages, IndexCursor, Kind, TrackCursor};
use super::track::{KEPT, Track};
use super::{Kinds, listed_rounded_kinds, moving_kinds};
use crate::ClientEvent;
use crate::protocol::{Echo, read_tick};
use crate::row_table::RowTable;
use std::sync::Arc;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_sim::Rules;
use tickwind_wire::delta::{Baseline, RowReader};
use tickwind_wire::{BitReader, Data, DecodeError, Source};

/// A stale record is still read, onto this entity that does not exist, to get past it.
const NOBODY: Entity = Entity::from_parts(Entity::INDEX_LIMIT, 0);

/// One payload of a snapshot, with its header read.
pub(crate) struct Snapshot<'a> {
    pub tick: Tick,
    pub echo: Option<Echo>,
    /// How many records there are by track, and then by index.
    counts: [usize; 2],
    records: BitReader<'a>,
}

impl<'a> Snapshot<'a> {
    pub fn open(payload: &'a [u8]) -> Result<Self, DecodeError> {
        let mut input = BitReader::new(payload);
        let (tick, (echo, counts)) = (read_tick(&mut input)?, Data::read(&mut input)?);
        Ok(Self { tick, echo, counts, records: BitReader::new(input.rest()) })
    }
}

/// The latest state of every entity in view. It is never rewound and never simulated.
pub(crate) struct Mirror {
    pub world: World,
    /// The indices that records have changed, and in which components, until the client has passed
    /// them on.
    pub changed: Vec<(u32, Kinds)>,
    /// The bits received for each replicated component's exact form, then for all quantised values.
    pub bits: Vec<u64>,
    rules: Arc<Rules>,
    moving: Kinds,
    listed_rounded: Kinds,
    interval: u64,
    /// The snapshot of each index's latest record. Older ones that arrive later are passed over.
    latest: RowTable<u64>,
    tracks: RowTable<Option<Box<Track>>>,
    /// The numbers of the tracks that are held.
    tracked: Vec<u32>,
    #[allow(clippy::vec_box, reason = "the boxes move to and from `tracks`")]
    spare_tracks: Vec<Box<Track>>,
    row: Vec<i64>,
    cursor: IndexCursor,
    swept: u64,
}

impl Mirror {
    pub fn new(rules: Arc<Rules>, interval: u64) -> Self {
        Self {
            world: World::new(),
            changed: Vec::new(),
            bits: vec![0; rules.shared().len() + 1],
            moving: moving_kinds(&rules),
            listed_rounded: listed_rounded_kinds(&rules),
            rules,
            interval,
            latest: RowTable::default(),
            tracks: RowTable::default(),
            tracked: Vec::new(),
            spare_tracks: Vec::new(),
            row: Vec::new(),
            cursor: IndexCursor::default(),
            swept: 0,
        }
    }

    /// Applies a payload, as one commit of the world. After an error the records before it stand,
    /// which is as if the payload had arrived and its acknowledgement had not.
    pub fn apply(
        &mut self,
        snapshot: Snapshot<'_>,
        events: &mut Vec<ClientEvent>,
    ) -> Result<(), DecodeError> {
        let (number, result) = (snapshot.tick.0 / self.interval, self.read_records(snapshot));
        events.extend(self.world.despawned().map(ClientEvent::Despawned));
        let spawned = self
            .world
            .spawns_and_despawns_since(self.world.tick())
            .filter_map(|index| self.world.entity_at(index));
        events.extend(spawned.map(ClientEvent::Spawned));
        self.world.commit();
        if number.abs_diff(self.swept) > KEPT {
            self.tracked.retain(|&track| {
                let slot = self.tracks.slot(track);
                self.spare_tracks.extend(slot.take_if(|track| track.newest + KEPT <= number));
                slot.is_some()
            });
            self.swept = number;
        }
        result
    }

    fn read_records(&mut self, snapshot: Snapshot<'_>) -> Result<(), DecodeError> {
        let Snapshot { tick, counts: [by_track, by_index], mut records, .. } = snapshot;
        let (number, mut cursor) = (tick.0 / self.interval, TrackCursor::default());
        (0..by_track).try_for_each(|_| self.read_by_track(number, &mut cursor, &mut records))?;
        let (mut cursor, mut input) =
            (std::mem::take(&mut self.cursor), BitReader::new(records.rest()));
        cursor.clear();
        let result =
            (0..by_index).try_for_each(|_| self.read_by_index(tick, &mut cursor, &mut input));
        self.cursor = cursor;
        result
    }

    /// The entity that an update from snapshot `number` is to be read onto.
    fn updated(&mut self, index: u32, number: u64, kinds: Kinds) -> Result<Entity, DecodeError> {
        if !self.take_if_fresh(index, number, kinds) {
            return Ok(NOBODY);
        }
        self.world.entity_at(index).ok_or(DecodeError::Invalid("an update of an unknown entity"))
    }

    /// Notes a record that changes `kinds`, unless a later one has come. Says whether it did.
    fn take_if_fresh(&mut self, index: u32, number: u64, kinds: Kinds) -> bool {
        let latest = self.latest.slot(index);
        let is_fresh = number > *latest;
        if is_fresh {
            *latest = number;
            self.changed.push((index, kinds));
        }
        is_fresh
    }

    fn read_by_track(
        &mut self,
        number: u64,
        cursor: &mut TrackCursor,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        const NOT_HELD: DecodeError = DecodeError::Invalid("a baseline that is not held");
        let (track, Ages { age, apart }, has_parts) = cursor.read(input)?;
        let held = self.tracks.get_mut(track).and_then(Option::take).ok_or(NOT_HELD)?;
        let read = (|| {
            let row_at = |ago: u8| held.row(number.checked_sub(ago.into())?);
            let ((index, newer), (_, older)) =
                row_at(age).zip(row_at(age + apart)).ok_or(NOT_HELD)?;
            let target =
                self.updated(index, number, if has_parts { Kinds::ALL } else { self.moving })?;
            if has_parts {
                self.read_parts(target, input, None)?;
            }
            let before = input.bits_left();
            self.row.clear();
            Baseline { older, newer, apart, age }.read(input, &mut self.row)?;
            self.bits[self.rules.shared().len()] += before - input.bits_left();
            Ok((index, target))
        })();
        *self.tracks.slot(track) = Some(held);
        let (index, target) = read?;
        self.take_row(track, number, index, target)
    }

    fn read_by_index(
        &mut self,
        tick: Tick,
        cursor: &mut IndexCursor,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let ((index, kind), number) = (cursor.read_head(input)?, tick.0 / self.interval);
        let held = self.world.entity_at(index);
        let mut named = || {
            let age = cursor.read_age(input)?;
            Ok(Entity::from_parts(index, (tick.0 as u32).wrapping_sub(age)))
        };
        let mut target = match kind {
            Kind::Update => self.updated(index, number, Kinds::ALL)?,
            Kind::Full | Kind::Glimpse => named()?,
            Kind::Gone => {
                let gone = self.take_if_fresh(index, number, Kinds::ALL).then_some(held).flatten();
                gone.map(|gone| self.world.despawn_alone(gone));
                return Ok(());
            }
        };
        let has_row = match kind {
            Kind::Full => {
                if !self.take_if_fresh(index, number, Kinds::ALL) {
                    target = NOBODY;
                } else if held != Some(target) {
                    self.world.spawn_as(target, ());
                }
                self.read_full(target, held == Some(target), cursor, input)?
            }
            Kind::Update => self.read_parts(target, input, None).and_then(|_| input.flag())?,
            _ => true,
        };
        if !has_row {
            return Ok(());
        }
        let before = input.bits_left();
        let (track, row) = cursor.read_row(input)?;
        self.bits[self.rules.shared().len()] += before - input.bits_left();
        row.clone_into(&mut self.row);
        // A glimpse brings no entity wholly up to date, so it makes no other record stale.
        if kind == Kind::Glimpse {
            let newest = self.tracks.slot(track).as_ref().map_or(0, |track| track.newest);
            if held == Some(target) && number > newest.max(*self.latest.slot(index)) {
                self.changed.push((index, self.moving));
            } else {
                target = NOBODY;
            }
        }
        self.take_row(track, number, index, target)
    }

    /// Reads a full record's components, and removes any others that it `was_held` with. Says whether a row follows.
    fn read_full(
        &mut self,
        target: Entity,
        was_held: bool,
        cursor: &mut IndexCursor,
        input: &mut BitReader<'_>,
    ) -> Result<bool, DecodeError> {
        let before = input.bits_left();
        let mut list = BitReader::new(cursor.read_list(input)?);
        let listed = self.read_parts(target, &mut list, Some(before - input.bits_left()))?;
        let has_row = input.flag()?;
        let unlisted = !listed & !if has_row { self.moving } else { Kinds::NONE };
        let unlisted = if was_held { unlisted } else { Kinds::NONE }.iter();
        for shared in unlisted.map_while(|kind| self.rules.shared().get(kind)) {
            shared.read(&mut self.world, target, &mut BitReader::new(&[0]))?;
        }
        Ok(has_row)
    }

    /// If `input` was made from a `patch` of that many bits, each part is counted at its share of them.
    fn read_parts(
        &mut self,
        target: Entity,
        input: &mut BitReader<'_>,
        patch: Option<u64>,
    ) -> Result<Kinds, DecodeError> {
        let (mut listed, whole) = (Kinds::NONE, input.bits_left());
        while input.flag()? {
            let before = input.bits_left();
            let kind = input.choice(self.rules.shared().len())?;
            let shared = &self.rules.shared()[kind];
            if self.listed_rounded.has(kind) && input.flag()? {
                shared.read_packed(&mut self.world, target, input)?;
            } else {
                shared.read(&mut self.world, target, input)?;
            }
            let bits = before - input.bits_left();
            self.bits[kind] += patch.map_or(bits, |patch| (bits * patch).div_ceil(whole));
            listed |= Kinds::one(kind);
        }
        Ok(listed)
    }

    /// Gives `target` the row that has just been read, and keeps it as a baseline.
    fn take_row(
        &mut self,
        track: u32,
        number: u64,
        index: u32,
        target: Entity,
    ) -> Result<(), DecodeError> {
        let mut quantised = RowReader(&self.row);
        self.moving.iter().try_for_each(|kind| {
            self.rules.shared()[kind].read_quantised(&mut self.world, target, &mut quantised)
        })?;
        if !quantised.0.is_empty() {
            return Err(DecodeError::Invalid("values past the end of a row"));
        }
        let held = self.tracks.slot(track).get_or_insert_with(|| {
            self.tracked.push(track);
            self.spare_tracks.pop().unwrap_or_default().cleared()
        });
        held.keep(number, index, &self.row);
        Ok(())
    }
}
