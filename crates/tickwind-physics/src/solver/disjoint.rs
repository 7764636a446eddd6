//! Letting several threads write different parts of one slice.
//!
//! Rows and other plain values are `Cell`s, which any code can read and write. That is sound on one
//! thread, and a `Cell` cannot reach another without [`AssertSync`]. Values that are too large to
//! copy in and out are in a [`Disjoint`], whose every access is `unsafe`. So the argument that no two
//! threads touch one element is made only where `kernel.rs` and `batch.rs` hand out tasks.
#![allow(unsafe_code, reason = "the borrow checker cannot see that a colour's bodies are disjoint")]

use std::cell::Cell;

pub(super) fn cells<T>(slice: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(slice).as_slice_of_cells()
}

/// A value with `Cell`s in it that several threads use at once.
pub(super) struct AssertSync<T>(T);

// SAFETY: whoever called `new` has promised that there is no data race.
unsafe impl<T> Sync for AssertSync<T> {}

impl<T> AssertSync<T> {
    /// # Safety
    /// While one thread writes a cell that `value` leads to, no other may read or write that cell, and
    /// all else that it leads to must be `Sync`.
    pub unsafe fn new(value: T) -> Self {
        Self(value)
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        &self.0
    }
}

/// A slice whose elements are borrowed one at a time, with no check.
pub(super) struct Disjoint<'a, T>(&'a [Cell<T>]);

impl<'a, T: Send + Sync> Disjoint<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self(cells(slice))
    }

    /// # Safety
    /// Nothing may write that element while the reference lives.
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> &T {
        // SAFETY: the pointer is to a live `T`, which the caller says is not written meanwhile.
        unsafe { &*self.0[index].as_ptr() }
    }

    /// # Safety
    /// Nothing else may use that element while the reference lives.
    #[inline(always)]
    #[allow(clippy::mut_from_ref, reason = "the caller vouches that the borrow is unique")]
    pub unsafe fn get_mut(&self, index: usize) -> &mut T {
        // SAFETY: the pointer is to a live `T`, which the caller says is not otherwise used meanwhile.
        unsafe { &mut *self.0[index].as_ptr() }
    }
}
