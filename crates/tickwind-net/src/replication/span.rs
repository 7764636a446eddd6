//! Slots in a row.
//!
//! What was spawned together tends to move together, travel in one packet and be acknowledged with
//! it. So the server often knows the same of many slots in a row, and does its work once for all of them.

use std::ops::Range;
use tickwind_ecs::Entity;

/// No span crosses a multiple of this, so each lies in one page of a table.
pub(super) const PAGE: usize = 1024;

/// One or more slots in a row: the first, and in the low bits how many follow it.
#[derive(Clone, Copy)]
pub(super) struct Span(u32);

const _: () = assert!(Entity::INDEX_LIMIT as u64 * PAGE as u64 <= 1 << u32::BITS);

impl Span {
    #[inline]
    pub fn new(first: u32, len: usize) -> Self {
        debug_assert!(len > 0 && first as usize % PAGE + len <= PAGE);
        Self(first * PAGE as u32 + (len as u32 - 1))
    }

    #[inline]
    pub fn slots(self) -> Range<usize> {
        let first = self.0 as usize / PAGE;
        first..first + self.0 as usize % PAGE + 1
    }

    /// Takes in `slot` if that comes next, and says whether it did.
    pub fn grow_to(&mut self, slot: u32) -> bool {
        let is_next = slot as usize == self.slots().end && !(slot as usize).is_multiple_of(PAGE);
        self.0 += u32::from(is_next);
        is_next
    }
}
