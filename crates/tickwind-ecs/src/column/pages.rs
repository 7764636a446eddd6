//! Values by row, in pages that reach only as far as rows have been used.

use crate::ids::{FIRST_SHARED, ID_RANGE_SIZE, ID_RANGES};

/// Rows in a page past the id ranges: enough for the processor to see a stream and fetch ahead. Each
/// id range is a page of its own, since few of its rows are ever used.
const PAGE: u32 = 8192;

/// The page of a row, and its place there.
#[inline]
fn locate(row: u32) -> (usize, usize) {
    let (page, place) = match row.checked_sub(FIRST_SHARED) {
        Some(shared) => (ID_RANGES + shared / PAGE, shared % PAGE),
        None => (row / ID_RANGE_SIZE, row % ID_RANGE_SIZE),
    };
    (page as usize, place as usize)
}

/// Each page is a whole number of words long.
#[derive(Debug)]
pub struct Pages<T>(Vec<Box<[T]>>);

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pages<T> {
    #[inline]
    pub(crate) fn get(&self, row: u32) -> Option<&T> {
        let (page, place) = locate(row);
        self.0.get(page)?.get(place)
    }

    /// The slot of `row`. New slots are filled from `blank`.
    #[inline]
    pub(crate) fn slot(&mut self, row: u32, blank: impl Fn() -> T) -> &mut T {
        let (page, place) = locate(row);
        if self.get(row).is_none() {
            self.grow(page, place, blank);
        }
        &mut self.0[page][place]
    }

    #[cold]
    fn grow(&mut self, page: usize, place: usize, blank: impl Fn() -> T) {
        self.0.resize_with(self.0.len().max(page + 1), Box::default);
        let mut values = std::mem::take(&mut self.0[page]).into_vec();
        let len = (place + 1).next_power_of_two().max(64);
        values.reserve_exact(len - values.len());
        values.resize_with(len, blank);
        self.0[page] = values.into();
    }

    /// `len` rows from `first`, which must have slots in one page.
    #[inline]
    pub(crate) fn run(&self, first: u32, len: usize) -> &[T] {
        let (page, place) = locate(first);
        &self.0[page][place..][..len]
    }

    /// The 64 rows of `word`, one of which must have been used.
    #[inline]
    pub(crate) fn word(&self, word: u32) -> &[T; 64] {
        self.run(word * 64, 64).first_chunk().expect("the run is that long")
    }

    /// The same slots, each made from this one's.
    pub(crate) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Pages<U> {
        Pages(self.0.iter().map(|page| page.iter().map(&convert).collect()).collect())
    }

    pub(crate) fn walk_mut(&mut self) -> Walk<'_, T> {
        Walk { pages: self.0.iter_mut(), next_page: 0, rest: &mut [], rest_start: 0 }
    }
}

/// Lends out runs of rows in rising order, each split off from what is left, so all can be held
/// at once.
pub struct Walk<'a, T> {
    pages: std::slice::IterMut<'a, Box<[T]>>,
    next_page: usize,
    rest: &'a mut [T],
    rest_start: usize,
}

impl<'a, T> Walk<'a, T> {
    /// `len` rows from `first`, which must have slots in one page and come after all earlier runs.
    #[inline]
    pub(crate) fn run(&mut self, first: u32, len: usize) -> &'a mut [T] {
        if first as usize - self.rest_start >= self.rest.len() {
            let (page, place) = locate(first);
            self.rest = self.pages.nth(page - self.next_page).expect("present rows have a page");
            (self.rest_start, self.next_page) = (first as usize - place, page + 1);
        }
        let (run, rest) =
            std::mem::take(&mut self.rest)[first as usize - self.rest_start..].split_at_mut(len);
        (self.rest, self.rest_start) = (rest, first as usize + len);
        run
    }
}
