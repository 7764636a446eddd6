//! The undo journal of one column.
//!
//! A write only sets a bit. The old value is found at the end of the tick, in a copy of the column
//! as it was last committed, which exists only while history is on.

use super::Pages;
use crate::Tick;
use std::collections::VecDeque;

/// Enough for a value of each player.
const MAX_SPARE: usize = 512;

#[derive(Debug)]
pub(crate) struct Journal<T> {
    committed: Pages<Option<T>>,
    /// What a row held before a tick, oldest first.
    undo: VecDeque<(Tick, u32, Option<T>)>,
    /// Lately forgotten values that own memory, which the next copies can reuse.
    spare: Vec<T>,
}

impl<T: Clone> Journal<T> {
    pub fn new(rows: impl Iterator<Item = (u32, T)>) -> Self {
        let mut committed = Pages::default();
        for (row, value) in rows {
            *committed.slot(row, || None) = Some(value);
        }
        Self { committed, undo: VecDeque::new(), spare: Vec::new() }
    }

    /// The same history, with each value converted.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Journal<U> {
        let convert = |value: &Option<T>| value.as_ref().map(&convert);
        let undo = self.undo.iter().map(|(tick, row, old)| (*tick, *row, convert(old))).collect();
        Journal { committed: self.committed.map(convert), undo, spare: Vec::new() }
    }

    pub fn record(&mut self, tick: Tick, row: u32, value: Option<&T>) {
        let value = value.map(|value| match self.spare.pop() {
            Some(mut spare) => {
                spare.clone_from(value);
                spare
            }
            None => value.clone(),
        });
        let old = std::mem::replace(self.committed.slot(row, || None), value);
        self.undo.push_back((tick, row, old));
    }

    /// Gives up the means to rewind to before `tick`.
    pub fn forget_through(&mut self, tick: Tick) {
        if self.undo.front().is_some_and(|oldest| oldest.0 <= tick) {
            let forgotten = self.undo.drain(..self.undo.partition_point(|entry| entry.0 <= tick));
            let room = if std::mem::needs_drop::<T>() { MAX_SPARE - self.spare.len() } else { 0 };
            self.spare.extend(forgotten.filter_map(|entry| entry.2).take(room));
        }
    }

    /// Takes the committed copy back to the end of `tick`.
    pub fn undo_after(&mut self, tick: Tick) {
        while let Some((_, row, old)) = self.undo.pop_back_if(|entry| entry.0 > tick) {
            *self.committed.slot(row, || None) = old;
        }
    }

    pub fn committed(&self, row: u32) -> Option<T> {
        self.committed.get(row)?.clone()
    }

    pub fn bytes_held(&self) -> usize {
        self.undo.len() * size_of::<(Tick, u32, Option<T>)>()
    }
}
