//! A client's copy of what the server has told it.

use super::record::{Ages, Cursor, Kind};
use super::track::{KEPT, Track};
use super::{Kinds, listed_rounded_kinds, moving_kinds};
use crate::ClientEvent;
use crate::protocol::{Echo, read_tick};
use crate::row_table::RowTable;
use std::sync::Arc;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_sim::Rules;
use tickwind_wire::delta::{Baseline, RowReader, read_alone};
use tickwind_wire::{BitReader, Data, DecodeError, Source};

/// One payload of a snapshot, with its header read.
pub(crate) struct Snapshot<'a> {
    pub tick: Tick,
    pub echo: Option<Echo>,
    count: usize,
    records: BitReader<'a>,
}

impl<'a> Snapshot<'a> {
    pub fn open(payload: &'a [u8]) -> Result<Self, DecodeError> {
        let mut input = BitReader::new(payload);
        let (tick, (echo, count)) = (read_tick(&mut input)?, Data::read(&mut input)?);
        Ok(Self { tick, echo, count, records: BitReader::new(input.rest()) })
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
    /// The indices that have a track.
    tracked: Vec<u32>,
    #[allow(clippy::vec_box, reason = "the boxes move to and from `tracks`")]
    spare_tracks: Vec<Box<Track>>,
    row: Vec<i64>,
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
            swept: 0,
        }
    }

    /// Applies a payload, as one commit of the world. After an error the records before it stand,
    /// which is as if the payload had arrived and its acknowledgement had not.
    pub fn apply(
        &mut self,
        mut snapshot: Snapshot<'_>,
        events: &mut Vec<ClientEvent>,
    ) -> Result<(), DecodeError> {
        let (number, mut cursor) = (snapshot.tick.0 / self.interval, Cursor::default());
        let result = (0..snapshot.count)
            .try_for_each(|_| self.read_record(snapshot.tick, &mut cursor, &mut snapshot.records));
        events.extend(self.world.despawned().map(ClientEvent::Despawned));
        let spawned = self
            .world
            .spawns_and_despawns_since(self.world.tick())
            .filter_map(|index| self.world.entity_at(index));
        events.extend(spawned.map(ClientEvent::Spawned));
        self.world.commit();
        if number.abs_diff(self.swept) > KEPT {
            self.tracked.retain(|&index| {
                let slot = self.tracks.slot(index);
                self.spare_tracks.extend(slot.take_if(|track| track.newest + KEPT <= number));
                slot.is_some()
            });
            self.swept = number;
        }
        result
    }

    fn read_record(
        &mut self,
        tick: Tick,
        cursor: &mut Cursor,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let ((index, kind), number) = (cursor.read_head(input)?, tick.0 / self.interval);
        let (held, fresh) = (self.world.entity_at(index), number > *self.latest.slot(index));
        let entity = match kind {
            Kind::Full => {
                Some(Entity::from_parts(index, (tick.0 as u32).wrapping_sub(u32::read(input)?)))
            }
            Kind::Gone => None,
            _ if fresh => Some(held.ok_or(DecodeError::Invalid("an update of an unknown entity"))?),
            _ => None,
        };
        if fresh {
            *self.latest.slot(index) = number;
            self.changed.push((index, if kind == Kind::Motion { self.moving } else { Kinds::ALL }));
            match (entity, held) {
                (Some(entity), _) if held != Some(entity) => self.world.spawn_as(entity, ()),
                (None, Some(held)) => _ = self.world.despawn_alone(held),
                _ => {}
            }
        }
        // A stale record is still read, onto an entity that does not exist, to get past it.
        let target = entity.filter(|_| fresh).unwrap_or(Entity::from_parts(Entity::INDEX_LIMIT, 0));
        match kind {
            Kind::Gone => Ok(()),
            Kind::Motion => self.read_quantised(index, number, target, cursor, input),
            Kind::Update | Kind::Full => {
                let (listed, has_quantised) = (self.read_parts(target, input)?, input.flag()?);
                if kind == Kind::Full && held == Some(target) {
                    let unlisted =
                        (!listed & !if has_quantised { self.moving } else { Kinds::NONE }).iter();
                    for shared in unlisted.map_while(|kind| self.rules.shared().get(kind)) {
                        shared.read(&mut self.world, target, &mut BitReader::new(&[0]))?;
                    }
                }
                if has_quantised {
                    self.read_quantised(index, number, target, cursor, input)
                } else {
                    Ok(())
                }
            }
        }
    }

    fn read_parts(
        &mut self,
        target: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<Kinds, DecodeError> {
        let mut listed = Kinds::NONE;
        while input.flag()? {
            let before = input.bits_left();
            let kind = input.choice(self.rules.shared().len())?;
            let shared = &self.rules.shared()[kind];
            if self.listed_rounded.has(kind) && input.flag()? {
                shared.read_packed(&mut self.world, target, input)?;
            } else {
                shared.read(&mut self.world, target, input)?;
            }
            self.bits[kind] += before - input.bits_left();
            listed |= Kinds::one(kind);
        }
        Ok(listed)
    }

    fn read_quantised(
        &mut self,
        index: u32,
        number: u64,
        target: Entity,
        cursor: &mut Cursor,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let (before, row) = (input.bits_left(), &mut self.row);
        let track = self.tracks.slot(index).get_or_insert_with(|| {
            self.tracked.push(index);
            self.spare_tracks.pop().unwrap_or_default().cleared()
        });
        let row_at = |ago: u8| {
            let found = number.checked_sub(ago.into()).and_then(|then| track.row(then));
            found.ok_or(DecodeError::Invalid("a baseline that is not held"))
        };
        row.clear();
        match cursor.read_ages(input)? {
            Ages { age: 0, .. } => read_alone(input, row)?,
            Ages { age, apart } => {
                Baseline { older: row_at(age + apart)?, newer: row_at(age)?, apart, age }
                    .read(input, row)?
            }
        }
        self.bits[self.rules.shared().len()] += before - input.bits_left();

        let mut quantised = RowReader(row);
        self.moving.iter().try_for_each(|kind| {
            self.rules.shared()[kind].read_quantised(&mut self.world, target, &mut quantised)
        })?;
        if !quantised.0.is_empty() {
            return Err(DecodeError::Invalid("values past the end of a row"));
        }
        track.keep(number, row);
        Ok(())
    }
}
