//! Visiting the entities that have some components.

mod fetch;
mod selection;

pub use fetch::{Fetch, Mut, ReadOnly, Slices};

use crate::column::Pages;
use crate::row_set::{Block, RowSet, Rows};
use crate::world::Generation;
use crate::{Component, Entity, World};
pub(crate) use selection::Selection;
use selection::Words;
use std::cell::Ref;

/// The entities that have what `Q` asks for, in order of index. Made by [`World::query`].
///
/// Columns are borrowed from the first walk until the query is dropped. Walking panics if another
/// open query writes one of them, or reads one that this writes.
#[must_use = "a query does nothing until it is walked"]
pub struct Query<'w, Q: Fetch> {
    world: &'w World,
    selection: Selection<'w>,
    guard: Option<Q::Guard<'w>>,
}

impl<'w, Q: Fetch> Query<'w, Q> {
    pub(crate) fn new(world: &'w World) -> Self {
        let mut selection = Selection::default();
        Q::require(world, &mut selection);
        if selection.with.is_empty() {
            selection.with.push(&world.generations.present);
        }
        Self { world, selection, guard: None }
    }

    /// Keeps the entities that have a `T`.
    pub fn with<T: Component>(mut self) -> Self {
        self.selection.with.push(self.world.rows_of::<T>());
        self
    }

    /// Keeps the entities that have no `T`.
    pub fn without<T: Component>(mut self) -> Self {
        self.selection.without.push(self.world.rows_of::<T>());
        self
    }

    /// Keeps the entities whose `T` was inserted or written since the running system last ended.
    pub fn changed<T: Component>(mut self) -> Self {
        self.selection.keep_only(self.world.changed_after::<T>(self.world.now.a_tick_ago()));
        self.with::<T>()
    }

    /// Walks the entities one at a time.
    #[track_caller]
    pub fn iter(&mut self) -> Iter<'_, Q> {
        self.guard = None;
        let cursor = Q::cursor(self.guard.insert(Q::borrow(self.world)));
        Iter { cursor, word: None, left: Rows::default(), words: self.selection.words() }
    }

    /// Calls `each` for every entity, which is faster than a loop over [`iter`](Self::iter).
    #[inline]
    #[track_caller]
    pub fn for_each(self, mut each: impl FnMut(Q::Item<'_>)) {
        self.in_blocks(|cursor, block| {
            for word in block.words {
                let rows = Rows { word: 0, bits: block.rows[word as usize % 64] };
                if rows.bits != 0 {
                    let mut word = Q::word(cursor, word);
                    for bit in rows {
                        each(Q::lend(&mut word, bit));
                    }
                    Q::finish(word);
                }
            }
        });
    }

    /// Walks the entities as slices of equal length, for loops that should vectorise. Every
    /// entity of a mutable slice counts as changed.
    #[inline]
    #[track_caller]
    pub fn for_each_slice(self, mut each: impl FnMut(Q::Run<'_>))
    where
        Q: Slices,
    {
        self.in_blocks(|cursor, block| {
            Q::mark(cursor, block);
            for (first, len) in block.runs() {
                each(Q::run(cursor, first, len));
            }
        });
    }

    #[inline]
    #[track_caller]
    fn in_blocks(self, mut each: impl FnMut(&mut Q::Cursor<'_>, &Block)) {
        drop(self.guard);
        let mut guard = Q::borrow(self.world);
        let mut cursor = Q::cursor(&mut guard);
        self.selection.for_each_block(|block| each(&mut cursor, block));
    }

    /// How many entities there are, without touching them.
    pub fn count(&self) -> usize {
        self.selection.words().map(|rows| rows.bits.count_ones() as usize).sum()
    }

    /// The handles of the entities, which leave the world free to be changed.
    pub fn entities(self) -> Vec<Entity> {
        self.selection.words().flatten().filter_map(|row| self.world.entity_at(row)).collect()
    }
}

/// The walk of a [`Query`].
pub struct Iter<'q, Q: Fetch> {
    cursor: Q::Cursor<'q>,
    word: Option<Q::Word<'q>>,
    /// The bits of that word that are yet to be visited.
    left: Rows,
    words: Words<'q>,
}

impl<'q, Q: Fetch> Iterator for Iter<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.left.bits == 0 {
            let Rows { word, bits } = self.words.next()?;
            (self.word, self.left.bits) = (Some(Q::word(&mut self.cursor, word)), bits);
        }
        Some(Q::item(self.word.as_mut()?, self.left.next()?))
    }
}

/// One component, borrowed once for many lookups by handle. Made by [`World::view`].
pub struct View<'w, T> {
    generations: Ref<'w, Pages<Generation>>,
    present: &'w RowSet,
    values: Option<Ref<'w, Pages<T>>>,
}

impl<'w, T: Component> View<'w, T> {
    #[track_caller]
    pub(crate) fn new(world: &'w World) -> Self {
        Self {
            generations: Entity::borrow(world),
            present: world.rows_of::<T>(),
            values: <&T>::borrow(world),
        }
    }

    /// The component of `entity`, if it is alive and has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let row = entity.index();
        let found =
            self.present.contains(row) && self.generations.get(row)?.0 == entity.generation();
        self.values.as_ref().filter(|_| found)?.get(row)
    }
}
