//! What a world does to all its columns, whatever their type.

use super::{Column, Journal, Piece, RowList};
use crate::row_set::{RowSet, Rows};
use crate::tick::Stamp;
use crate::{Component, Descriptor, Entity, Tick};
use std::any::Any;
use tickwind_math::Digest;
use tickwind_wire::{
    BitReader, Bytes, Data, DecodeError, LostFields, MigrationError, Reader, Schema,
};

/// A column's contents, readable without its type.
#[derive(Data, Clone, Debug)]
pub(crate) struct ColumnImage {
    pub name: String,
    pub schema: Schema,
    /// In rising order of row.
    pub rows: Vec<(u32, Bytes)>,
    /// The step, word and bits of each write in the last tick, which `changed` filters still see.
    pub written: Vec<(u32, u32, u64)>,
}

pub(crate) trait AnyColumn: Any + Send {
    fn id(&self) -> &str;
    fn former_ids(&self) -> &'static [&'static str];
    fn schema(&self) -> Schema;
    /// Whether its type is known, as a Rust type or by a declaration, and not only from a save.
    fn is_known(&self) -> bool;
    fn present(&self) -> &RowSet;
    fn clear_row(&mut self, row: u32);
    fn encoded(&self, row: u32) -> Option<Bytes>;
    fn insert_encoded(&mut self, row: u32, input: BitReader<'_>) -> Result<(), DecodeError>;
    fn rows_after(&self, stamp: Stamp, now: Stamp) -> RowList;
    /// Files the running system's writes under `now`.
    fn settle(&self, now: Stamp);
    /// Whether anything has been written in the tick of `now`.
    fn written_in(&self, now: Stamp) -> bool;
    /// Closes the tick of `now`, keeping the means to rewind to `oldest`.
    fn commit(&mut self, now: Stamp, oldest: Tick);
    fn rewind_to(&mut self, tick: Tick, now: Stamp);
    fn keep_history(&mut self, keep: bool);
    fn forget_past(&mut self);
    fn history_bytes(&self) -> usize;
    /// Zero for an empty column, so that it does not matter which columns have been made.
    fn hash(&self, now: Stamp) -> u64;
    /// What [`ColumnImage::written`] holds, if the last commit was at `tick`.
    fn written(&self, tick: Tick) -> Vec<(u32, u32, u64)>;
    fn copy_rows(&self, rows: &[Rows]) -> Piece;
    /// The same of one row, whose value is removed and so need not be cloned.
    fn take_row(&mut self, row: u32) -> Piece;
    /// Begins to note which rows are written or rewound.
    fn note_writes(&self);
    /// Stops that, and gives them. `None` if it was not noting.
    fn take_noted_writes(&self, now: Stamp) -> Option<RowSet>;
    /// A column of the same type, with no rows.
    fn empty(&self) -> Box<dyn AnyColumn>;
    /// A column of the same type, holding `image` as committed at `tick`.
    fn load(
        &self,
        image: &ColumnImage,
        tick: Tick,
        lost: LostFields,
    ) -> Result<Box<dyn AnyColumn>, MigrationError>;
}

impl<T: Component> AnyColumn for Column<T> {
    fn id(&self) -> &str {
        self.label.as_ref().map_or(T::ID, |label| &label.id)
    }

    fn former_ids(&self) -> &'static [&'static str] {
        self.descriptor().map_or(T::FORMER_IDS, Descriptor::former_ids)
    }

    fn schema(&self) -> Schema {
        self.label.as_ref().map_or_else(T::schema, |label| Schema::clone(&label.schema))
    }

    fn is_known(&self) -> bool {
        self.label.is_none() || self.descriptor().is_some()
    }

    fn present(&self) -> &RowSet {
        &self.present
    }

    fn clear_row(&mut self, row: u32) {
        self.clear(row);
    }

    fn encoded(&self, row: u32) -> Option<Bytes> {
        self.get(row).map(|value| Bytes::encoded(&*value))
    }

    fn insert_encoded(&mut self, row: u32, input: BitReader<'_>) -> Result<(), DecodeError> {
        input.read_whole().map(|value| self.insert(row, value))
    }

    fn rows_after(&self, stamp: Stamp, now: Stamp) -> RowList {
        self.changed_after(stamp, now)
    }

    fn settle(&self, now: Stamp) {
        if self.fresh.is_empty() {
            return;
        }
        let (on_loan, mut digests) = (self.values.try_borrow().is_err(), self.digests.borrow_mut());
        self.log.borrow_mut().add(now, |log| {
            let first = log.len();
            self.fresh.drain(on_loan, log);
            if let Some(digests) = &mut *digests {
                log.range(first..).for_each(|&rows| digests.invalidate(rows));
            }
            if let Some(noted) = &mut *self.noted.borrow_mut() {
                log.range(first..).for_each(|&rows| noted.add(rows));
            }
        });
    }

    fn written_in(&self, now: Stamp) -> bool {
        !self.changed_after(Stamp::end_of(now.tick - 1), now).is_empty()
    }

    fn commit(&mut self, now: Stamp, oldest: Tick) {
        self.settle(now);
        let (log, values) = (self.log.get_mut(), self.values.get_mut());
        if let Some(journal) = &mut self.journal {
            for row in log.rows_after(Stamp::end_of(now.tick - 1)).into_rows() {
                let value = values.get(row).filter(|_| self.present.contains(row));
                journal.record(now.tick, row, value);
            }
            journal.forget_through(oldest);
        }
        log.forget_before(oldest);
    }

    fn rewind_to(&mut self, tick: Tick, now: Stamp) {
        let changed = self.changed_after(Stamp::end_of(tick), now);
        let mut journal = self.journal.take().expect("the world checked that history is on");
        journal.undo_after(tick);
        for &rows in changed.iter() {
            for row in rows {
                self.put(row, journal.committed(row));
            }
            if let Some(digests) = self.digests.get_mut() {
                digests.invalidate(rows);
            }
            if let Some(noted) = self.noted.get_mut() {
                noted.add(rows);
            }
        }
        self.journal = Some(journal);
        self.log.get_mut().forget_after(tick);
    }

    fn keep_history(&mut self, keep: bool) {
        let values = self.values.get_mut();
        let rows = self.present.iter().filter_map(|row| Some((row, values.get(row)?.clone())));
        self.journal = keep.then(|| Journal::new(rows));
    }

    fn forget_past(&mut self) {
        self.log.take();
        if let Some(journal) = &mut self.journal {
            journal.forget_through(Tick(u64::MAX));
        }
    }

    fn history_bytes(&self) -> usize {
        self.journal.as_ref().map_or(0, Journal::bytes_held)
    }

    fn hash(&self, now: Stamp) -> u64 {
        match self.digests(now).sum() {
            0 => 0,
            sum => Digest::new(sum).bytes(self.id().as_bytes()).finish(),
        }
    }

    fn written(&self, tick: Tick) -> Vec<(u32, u32, u64)> {
        let log = self.log.borrow();
        let written = log.entries_after(Stamp::start_of(tick)).filter(|entry| entry.0.tick == tick);
        written.map(|(stamp, rows)| (stamp.step, rows.word, rows.bits)).collect()
    }

    fn copy_rows(&self, rows: &[Rows]) -> Piece {
        let count = rows.iter().map(|rows| rows.bits.count_ones() as usize).sum();
        let (values, mut copies) = (self.values(), Vec::with_capacity(count));
        for row in rows.iter().copied().flatten() {
            copies.push((row, values.get(row).filter(|_| self.present.contains(row)).cloned()));
        }
        Box::new(move || {
            copies.iter().map(|(row, value)| (*row, value.as_ref().map(Bytes::encoded))).collect()
        })
    }

    fn take_row(&mut self, row: u32) -> Piece {
        let value = self.remove(row);
        Box::new(move || vec![(row, value.as_ref().map(Bytes::encoded))])
    }

    fn note_writes(&self) {
        self.noted.replace(Some(RowSet::default()));
    }

    fn take_noted_writes(&self, now: Stamp) -> Option<RowSet> {
        self.settle(now);
        self.noted.take()
    }

    fn empty(&self) -> Box<dyn AnyColumn> {
        Box::new(Self { label: self.label.clone(), ..Self::new(false) })
    }

    fn load(
        &self,
        image: &ColumnImage,
        tick: Tick,
        lost: LostFields,
    ) -> Result<Box<dyn AnyColumn>, MigrationError> {
        Ok(match self.descriptor() {
            Some(declared) if let Some(floats) = declared.floats => {
                (floats.load)(image, tick, declared, lost)?
            }
            Some(declared) => Box::new(Column::migrated(image, tick, declared, lost)?),
            None => Box::new(Self::typed(image, tick, lost)?),
        })
    }
}

impl<T: Component> Column<T> {
    fn descriptor(&self) -> Option<&Descriptor> {
        self.label.as_ref()?.declared.as_ref()
    }

    /// Holds `image` as committed at `tick`.
    pub(crate) fn typed(
        image: &ColumnImage,
        tick: Tick,
        lost: LostFields,
    ) -> Result<Self, MigrationError> {
        let reader = Reader::<T>::new(&image.schema, lost);
        Self::from_image(image, tick, &mut |bytes| reader.decode(bytes))
    }

    pub(super) fn from_image(
        image: &ColumnImage,
        tick: Tick,
        decode: &mut dyn FnMut(&Bytes) -> Result<T, MigrationError>,
    ) -> Result<Self, MigrationError> {
        const BAD_ROW: DecodeError = DecodeError::Invalid("an entity index out of range");
        let mut column = Self::new(false);
        for (row, bytes) in &image.rows {
            if *row >= Entity::INDEX_LIMIT {
                return Err(BAD_ROW.into());
            }
            column.fresh.reach(*row);
            column.put(*row, Some(decode(bytes)?));
        }
        let mut written = image.written.clone();
        written.sort_unstable();
        for (step, word, bits) in written {
            if word >= Entity::INDEX_LIMIT / 64 {
                return Err(BAD_ROW.into());
            }
            let log = column.log.get_mut();
            log.add(Stamp { tick, step }, |log| log.push_back(Rows { word, bits }));
        }
        Ok(column)
    }
}
