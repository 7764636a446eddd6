//! The values of one component, by entity index, with what has been done to them.

mod changes;
mod copy;
mod digests;
mod erased;
mod floats;
mod journal;
mod pages;
mod row_list;
mod untyped;

pub(crate) use changes::Fresh;
pub(crate) use copy::{ColumnCopy, Piece};
pub(crate) use erased::{AnyColumn, ColumnImage};
pub(crate) use floats::FloatStorage;
pub(crate) use pages::{Pages, Walk};
pub(crate) use row_list::RowList;
pub(crate) use untyped::Untyped;

use crate::row_set::{RowSet, Rows};
use crate::tick::Stamp;
use crate::{Component, Descriptor, Mut};
use changes::ChangeLog;
use digests::Digests;
use journal::Journal;
use std::cell::{Ref, RefCell, RefMut};
use std::sync::Arc;
use tickwind_wire::{Schema, digest};

/// Rows come and go only through `&mut self`, so a query can walk `present` with no guard, while
/// `values` is lent out by a run-time check.
#[derive(Debug)]
pub struct Column<T> {
    pub(crate) present: RowSet,
    pub(crate) fresh: Fresh,
    values: RefCell<Pages<T>>,
    log: RefCell<ChangeLog>,
    digests: RefCell<Option<Digests>>,
    journal: Option<Journal<T>>,
    /// While a copy of the world is under way, the rows written since it began.
    noted: RefCell<Option<RowSet>>,
    /// Takes the place of `T`'s id and schema, if `T` only stores a component that has no Rust type.
    label: Option<Label>,
}

#[derive(Clone, Debug)]
struct Label {
    id: String,
    schema: Arc<Schema>,
    /// `None` while its rows are only kept for a type that has yet to be met.
    declared: Option<Descriptor>,
}

impl<T: Component> Column<T> {
    pub(crate) fn new(keep_history: bool) -> Self {
        Self {
            present: RowSet::default(),
            fresh: Fresh::default(),
            values: RefCell::default(),
            log: RefCell::default(),
            digests: RefCell::default(),
            journal: keep_history.then(|| Journal::new(std::iter::empty())),
            noted: RefCell::default(),
            label: None,
        }
    }

    pub(crate) fn declared(component: &Descriptor, keep_history: bool) -> Self {
        let (id, schema) = (component.id().into(), component.schema.clone());
        let label = Some(Label { id, schema, declared: Some(component.clone()) });
        Self { label, ..Self::new(keep_history) }
    }

    #[track_caller]
    pub(crate) fn values(&self) -> Ref<'_, Pages<T>> {
        let Ok(values) = self.values.try_borrow() else {
            panic!("`{}` cannot be read while a query that writes it is open", T::NAME)
        };
        values
    }

    #[track_caller]
    pub(crate) fn values_mut(&self) -> RefMut<'_, Pages<T>> {
        let Ok(values) = self.values.try_borrow_mut() else {
            panic!("`{}` cannot be written while another query or reference holds it", T::NAME)
        };
        values
    }

    #[inline]
    #[track_caller]
    pub(crate) fn get(&self, row: u32) -> Option<Ref<'_, T>> {
        if !self.present.contains(row) {
            return None;
        }
        Ref::filter_map(self.values(), |values| values.get(row)).ok()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: u32) -> Option<Mut<'_, T>> {
        if !self.present.contains(row) {
            return None;
        }
        Some(Mut::new(self.values.get_mut().slot(row, T::blank), self.fresh.marks(row / 64), row))
    }

    #[inline]
    pub(crate) fn insert(&mut self, row: u32, value: T) {
        self.fresh.reach(row);
        self.fresh.mark(Rows::one(row));
        self.put(row, Some(value));
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: u32) -> Option<T> {
        self.present.contains(row).then(|| {
            self.fresh.mark(Rows::one(row));
            self.put(row, None)
        })
    }

    /// As [`remove`](Self::remove), without touching a value that needs no dropping.
    #[inline]
    fn clear(&mut self, row: u32) {
        if std::mem::needs_drop::<T>() {
            self.remove(row);
        } else if self.present.contains(row) {
            self.fresh.mark(Rows::one(row));
            self.present.set(row, false);
        }
    }

    /// Sets or clears a row without marking it, and returns what its slot held.
    #[inline]
    fn put(&mut self, row: u32, value: Option<T>) -> T {
        self.present.set(row, value.is_some());
        std::mem::replace(self.values.get_mut().slot(row, T::blank), value.unwrap_or_else(T::blank))
    }

    /// The rows inserted, written or removed after `stamp`.
    pub(crate) fn changed_after(&self, stamp: Stamp, now: Stamp) -> RowList {
        self.settle(now);
        self.log.borrow().rows_after(stamp)
    }

    /// The rows changed at `now` that no earlier call has given.
    pub(crate) fn take_changes(&self, now: Stamp) -> RowList {
        self.settle(now);
        self.log.borrow_mut().take_rows_at(now)
    }

    /// The first row from `start` on that holds `value`.
    pub(crate) fn find(&self, value: &T, start: u32, now: Stamp) -> Option<u32>
    where
        T: PartialEq,
    {
        let (mut digests, values) = (self.digests(now), self.values());
        let mut candidates = digests.rows_with(digest(value), start, &self.present);
        candidates.find(|&row| values.get(row) == Some(value))
    }

    fn digests(&self, now: Stamp) -> RefMut<'_, Digests> {
        self.settle(now);
        let mut digests = RefMut::map(self.digests.borrow_mut(), |digests| {
            digests.get_or_insert_with(|| {
                let mut digests = Digests::default();
                self.present.iter().for_each(|row| digests.invalidate(Rows::one(row)));
                digests
            })
        });
        let values = self.values();
        digests.refresh(|row| values.get(row).filter(|_| self.present.contains(row)).map(digest));
        digests
    }
}
