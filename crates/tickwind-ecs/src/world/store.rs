//! Columns by type.

use crate::Component;
use crate::column::{AnyColumn, Column, Untyped};
use std::any::Any;
use std::cell::{Cell, OnceCell};

/// The columns are in the order of their first use, which no result may show.
#[derive(Default)]
pub(crate) struct Store {
    /// An open hash table from each column's [`key_of`] to its place. Its length is a power of two,
    /// and over half of it is [`VACANT`].
    places: Vec<(u64, usize)>,
    entries: Vec<Entry>,
}

struct Entry {
    column: Box<dyn AnyColumn>,
    /// The typed successor of an untyped `column`. A read has only `&self`, so it is made here, and
    /// moves into place with the next write.
    adopted: OnceCell<Box<dyn AnyColumn>>,
    /// Whether it has been looked up since [`Store::take_accessed`].
    accessed: Cell<bool>,
}

impl Entry {
    #[inline]
    fn current(&self) -> &dyn AnyColumn {
        &**self.adopted.get().unwrap_or(&self.column)
    }

    #[inline]
    fn current_mut(&mut self) -> &mut dyn AnyColumn {
        if let Some(adopted) = self.adopted.take() {
            self.column = adopted;
        }
        &mut *self.column
    }

    /// `None` if the column is of another type with the same id.
    #[inline]
    fn typed<T: Component>(&self) -> Option<&Column<T>> {
        (&*self.column as &dyn Any).downcast_ref().or_else(|| self.adopt())
    }

    #[inline]
    fn typed_mut<T: Component>(&mut self) -> Option<&mut Column<T>> {
        if (&*self.column as &dyn Any).is::<Column<T>>() {
            return (&mut *self.column as &mut dyn Any).downcast_mut();
        }
        self.adopt::<T>()?;
        (self.current_mut() as &mut dyn Any).downcast_mut()
    }

    #[cold]
    #[inline(never)]
    fn adopt<T: Component>(&self) -> Option<&Column<T>> {
        let untyped: &Column<Untyped> = (&*self.column as &dyn Any).downcast_ref()?;
        (&**self.adopted.get_or_init(|| Box::new(untyped.adopt::<T>())) as &dyn Any).downcast_ref()
    }
}

const VACANT: (u64, usize) = (0, usize::MAX);

/// A hash of an id that is never 0, and that the compiler works out.
pub(crate) const fn key_of(id: &str) -> u64 {
    let (mut digest, mut rest) = (tickwind_math::Digest::new(0), id.as_bytes());
    while let [byte, later @ ..] = rest {
        digest.word(*byte as u64);
        rest = later;
    }
    digest.finish() | 1 << 63
}

impl Store {
    #[inline]
    pub fn get<T: Component>(&self) -> Option<&Column<T>> {
        let entry = self.entries.get(self.place_of::<T>())?;
        entry.accessed.set(true);
        entry.typed()
    }

    #[inline]
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut Column<T>> {
        let place = self.place_of::<T>();
        let entry = self.entries.get_mut(place)?;
        entry.accessed.set(true);
        entry.typed_mut()
    }

    #[inline]
    pub fn get_or_add<T: Component>(&mut self, keep_history: bool) -> &mut Column<T> {
        let mut place = self.place_of::<T>();
        if place >= self.entries.len() {
            place = self.add(Box::new(Column::<T>::new(keep_history)));
        }
        let column = self.entries[place].typed_mut();
        column.unwrap_or_else(|| panic!("two types are named `{}`; rename one", T::NAME))
    }

    pub fn with_id(&self, id: &str) -> Option<&dyn AnyColumn> {
        self.with_key(key_of(id))
    }

    pub fn with_key(&self, key: u64) -> Option<&dyn AnyColumn> {
        let entry = self.entries.get(self.places.get(self.probe(key))?.1)?;
        entry.accessed.set(true);
        Some(entry.current())
    }

    pub fn with_key_mut(&mut self, key: u64) -> Option<&mut dyn AnyColumn> {
        let place = self.places.get(self.probe(key))?.1;
        self.entries.get_mut(place).map(Entry::current_mut)
    }

    pub fn take_accessed(&self, mut each: impl FnMut(&str)) {
        self.entries
            .iter()
            .filter(|entry| entry.accessed.take())
            .for_each(|it| each(it.column.id()));
    }

    #[inline]
    pub fn columns(&self) -> impl Iterator<Item = &dyn AnyColumn> {
        self.entries.iter().map(Entry::current)
    }

    #[inline]
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut dyn AnyColumn> {
        self.entries.iter_mut().map(Entry::current_mut)
    }

    /// Past the end if there is no column of that id.
    #[inline]
    fn place_of<T: Component>(&self) -> usize {
        self.places.get(self.probe(const { key_of(T::ID) })).unwrap_or(&VACANT).1
    }

    /// Where `key` is in the table, or would go.
    #[inline]
    fn probe(&self, key: u64) -> usize {
        let mask = self.places.len().wrapping_sub(1);
        let mut at = key as usize & mask;
        while self.places.get(at).is_some_and(|held| held.0 != key && *held != VACANT) {
            at = (at + 1) & mask;
        }
        at
    }

    #[cold]
    pub fn add(&mut self, column: Box<dyn AnyColumn>) -> usize {
        self.entries.push(Entry { column, adopted: OnceCell::new(), accessed: Cell::new(false) });
        let size = (4 * self.entries.len()).next_power_of_two();
        let mut unplaced = self.entries.len() - 1..self.entries.len();
        if size > self.places.len() {
            (self.places, unplaced.start) = (vec![VACANT; size], 0);
        }
        for place in unplaced {
            let key = key_of(self.entries[place].column.id());
            let at = self.probe(key);
            self.places[at] = (key, place);
        }
        self.entries.len() - 1
    }
}
