//! One payload of a snapshot, as it is filled with records.

use super::known::{Known, Level};
use super::{GLIMPSE, Receipt};
use crate::MAX_DATAGRAM;
use crate::protocol::{Echo, SNAPSHOT};
use crate::replication::codebook::{Code, Codebook};
use crate::replication::record::{Ages, IndexCursor, Kind, TrackCursor};
use crate::replication::replicated_world::{Key, ReplicatedWorld};
use crate::replication::word::Words;
use tickwind_ecs::Tick;
use tickwind_wire::{BitWriter, Data, Sink};

/// The bits of records that fit in a datagram beside the longest headers.
pub(super) const MAX_BITS: usize = (MAX_DATAGRAM - 90) * 8;

#[derive(Default)]
pub(super) struct Packet {
    by_track: BitWriter,
    by_index: BitWriter,
    pub tracks: TrackCursor,
    indices: IndexCursor,
    /// How many of the records are by index.
    indexed: usize,
    pub receipt: Receipt,
    spare: BitWriter,
}

impl Packet {
    #[inline]
    pub fn bit_len(&self) -> usize {
        self.by_track.bit_len() + self.by_index.bit_len()
    }

    #[inline(always)]
    pub fn add_by_track(
        &mut self,
        (track, slot): (usize, u32),
        ages: Ages,
        code: Code,
        book: &Codebook,
    ) {
        let mut head = Words::new(|word| self.by_track.bits(word, 64));
        self.tracks.write(track, ages, code.has_parts, &mut head);
        book.write(head.finish(), code, &mut self.by_track);
        self.receipt.push(slot);
    }

    /// Adds a record for a client of which that is `known`, and gives its kind. If there is no room beside
    /// the others it adds none, and the packet must be [finished](Self::finish) next.
    pub fn add_by_index(
        &mut self,
        replicated: &ReplicatedWorld,
        key: Key,
        known: Known,
    ) -> Option<Kind> {
        let start = self.by_index.bit_len();
        let kind = self.write_by_index(replicated, key, known);
        if self.bit_len() > MAX_BITS && !self.receipt.is_empty() {
            self.by_index.truncate(start);
            return None;
        }
        self.receipt.push(key.slot | if kind == Kind::Glimpse { GLIMPSE } else { 0 });
        self.indexed += 1;
        Some(kind)
    }

    fn write_by_index(&mut self, replicated: &ReplicatedWorld, key: Key, known: Known) -> Kind {
        let Self { by_index: out, indices: cursor, spare, .. } = self;
        if known.level() == Level::Hidden {
            cursor.write_head(key.index, Kind::Gone, out);
            return Kind::Gone;
        }
        let (entry, count) = (replicated.entry(key), replicated.rules.shared().len());
        let may_move = entry.moves && known.level() >= Level::Near;
        let track = may_move.then(|| replicated.motions.track_of(key.slot)).flatten();
        let visible = known.level().kinds(replicated);
        let exact = if track.is_some() { visible & !replicated.moving } else { visible };
        let kind = match known.acked() {
            Some(_) => Kind::Update,
            None if track.is_some() && known.is_introduced(entry.changed) => Kind::Glimpse,
            None => Kind::Full,
        };
        cursor.write_head(key.index, kind, out);
        if let Some(acked) = known.acked() {
            entry.write_changes(exact, acked, count, out);
        } else {
            let born = entry.entity.map_or(0, |entity| entity.generation());
            cursor.write_age((replicated.tick.0 as u32).wrapping_sub(born), out);
        }
        if kind == Kind::Full {
            cursor.write_list(entry.list_all(exact, count, spare).as_bytes(), out);
        }
        if kind != Kind::Glimpse {
            out.flag(track.is_some());
        }
        if let Some(track) = track {
            cursor.write_row(track, replicated.motions.row(track, 0), out);
        }
        kind
    }

    /// Gives the payload, and is then empty but for its receipt.
    pub fn finish(&mut self, tick: Tick, echo: Option<Echo>) -> &[u8] {
        let payload = &mut self.spare;
        payload.clear();
        payload.bits(SNAPSHOT.into(), 8);
        (tick, echo, [self.receipt.len() - self.indexed, self.indexed]).write(payload);
        for list in [&mut self.by_track, &mut self.by_index] {
            payload.extend_aligned(list.as_bytes());
            list.clear();
        }
        (self.tracks, self.indexed) = Default::default();
        self.indices.clear();
        payload.as_bytes()
    }
}
