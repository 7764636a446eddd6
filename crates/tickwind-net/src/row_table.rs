/// A value for each entity index or slot, in pages that exist only where one has been asked for.
#[derive(Debug, Default)]
pub(crate) struct RowTable<T, const PAGE: usize = 256>(Vec<Option<Box<[T; PAGE]>>>);

impl<T: Default, const PAGE: usize> RowTable<T, PAGE> {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        Some(&self.0.get(index as usize / PAGE)?.as_ref()?[index as usize % PAGE])
    }

    #[inline]
    pub fn slot(&mut self, index: u32) -> &mut T {
        let page = index as usize / PAGE;
        if page >= self.0.len() {
            self.0.resize_with(page + 1, || None);
        }
        &mut self.0[page].get_or_insert_with(Self::new_page)[index as usize % PAGE]
    }

    #[cold]
    #[inline(never)]
    fn new_page() -> Box<[T; PAGE]> {
        Box::new(std::array::from_fn(|_| T::default()))
    }

    /// The value at `index`, unless that would take a new page.
    #[inline]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        Some(&mut self.0.get_mut(index as usize / PAGE)?.as_mut()?[index as usize % PAGE])
    }
}
