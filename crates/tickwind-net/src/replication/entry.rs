//! One entity as the server has encoded it.

use super::Kinds;
use super::grid::Filed;
use super::interest::Place;
use tickwind_ecs::Entity;
use tickwind_wire::{BitWriter, Sink};

/// One component of one entity, present or lately removed.
#[derive(Default)]
pub(super) struct Part {
    /// The snapshot in which `exact` last changed.
    pub changed: u64,
    /// As a record lists it. Only while its kind is among the entry's `rounded` is it not exact.
    pub exact: BitWriter,
    /// The snapshot in which it was last read from the world, for [`Rate::EveryNth`](tickwind_sim::Rate).
    pub sampled: u64,
    pub quantised: Vec<i64>,
}

#[derive(Default)]
pub(super) struct Entry {
    /// `None` unless something with a component that is sent has this index.
    pub entity: Option<Entity>,
    /// One for each kind that it has `had`, in order.
    parts: Vec<Part>,
    had: Kinds,
    pub present: Kinds,
    /// The latest of the parts' `changed`.
    pub changed: u64,
    /// Whether it travels as quantised values in the latest snapshot.
    pub moves: bool,
    /// The other kinds whose parts are rounded, and are to be made exact when they stop changing.
    pub rounded: Kinds,
    pub place: Place,
    /// How far its body reaches from its place, in metres.
    pub extent: f32,
    pub filed: Option<Filed>,
    /// What the world has written since it was last read.
    pub dirty: Kinds,
    pub relabelled: bool,
    /// Whether it is to be read for the next snapshot.
    pub listed: bool,
    /// What [`list_all`](Self::list_all) gives, and the kinds and the `changed` that is for.
    prepared: BitWriter,
    prepared_for: Option<(Kinds, u64)>,
}

impl Entry {
    /// Empties it for another entity, of which `dirty` is to be read.
    pub fn reset(&mut self, dirty: Kinds) {
        *self = Self { filed: self.filed, dirty, ..Self::default() };
    }

    /// Notes whether `kind` is `present`, and gives its part unless it has never been.
    pub fn part(&mut self, kind: usize, present: bool) -> Option<&mut Part> {
        self.present.set(kind, present);
        let at = self.had.rank(kind);
        if present && self.held(kind).is_none() {
            self.had |= Kinds::one(kind);
            self.parts.insert(at, Part::default());
        }
        self.parts.get_mut(at).filter(|_| self.had.has(kind))
    }

    /// The part of `kind`, unless it has never been present.
    pub fn held(&self, kind: usize) -> Option<&Part> {
        self.parts.get(self.had.rank(kind)).filter(|_| self.had.has(kind))
    }

    /// Lists those of `kinds` that have changed `after` a snapshot. The game has `count` kinds.
    pub fn write_changes(&self, kinds: Kinds, after: u64, count: usize, out: &mut BitWriter) {
        for (kind, part) in self.had.iter().zip(&self.parts) {
            if kinds.has(kind) && part.changed > after {
                out.flag(true);
                out.choice(kind, count);
                out.append(&part.exact);
            }
        }
        out.flag(false);
    }

    /// A list of all of `kinds` that it has, which may be made in `spare`.
    pub fn list_all<'a>(
        &'a self,
        kinds: Kinds,
        count: usize,
        spare: &'a mut BitWriter,
    ) -> &'a BitWriter {
        if self.prepared_for == Some((kinds & self.present, self.changed)) {
            return &self.prepared;
        }
        spare.clear();
        self.write_changes(kinds & self.present, 0, count, spare);
        spare
    }

    /// A word that takes the same reads from memory as judging who sees it does.
    #[inline]
    pub fn sample_of_place(&self) -> u64 {
        let Place { position, owner, .. } = self.place;
        u64::from(
            self.present.is_empty() ^ position.is_some() ^ owner.is_some() ^ self.entity.is_some(),
        )
    }

    /// The same, for capturing it.
    #[inline]
    pub fn sample_of_parts(&self) -> u64 {
        let rows = self.parts.iter().filter_map(|part| part.quantised.last());
        let marks = self.dirty.is_empty() ^ self.filed.is_some() ^ self.moves;
        rows.fold(self.sample_of_place() ^ u64::from(marks), |all, &end| all ^ end as u64)
    }

    /// The same, for its full record.
    #[inline]
    pub fn sample_of_record(&self) -> u64 {
        let ends = [self.prepared.as_bytes().first(), self.prepared.as_bytes().last()];
        let ends = ends.into_iter().flatten().fold(self.moves.into(), |all: u8, end| all ^ end);
        self.sample_of_place() ^ self.changed ^ u64::from(ends)
    }

    /// Makes [`list_all`](Self::list_all) quick for these `kinds`, until the next change. Scenery
    /// comes into one view after another, and its parts lie all over the heap.
    pub fn prepare(&mut self, kinds: Kinds, count: usize) {
        let wanted = (kinds & self.present, self.changed);
        if self.prepared_for.replace(wanted) != Some(wanted) {
            let mut prepared = std::mem::take(&mut self.prepared);
            prepared.clear();
            self.write_changes(wanted.0, 0, count, &mut prepared);
            self.prepared = prepared;
        }
    }
}
