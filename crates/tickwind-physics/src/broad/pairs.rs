//! The pairs of bodies whose padded boxes overlap, and which of them a step must look at.

use super::{Broad, Home, Proxy};
use crate::contact::Pair;
use crate::geometry::Aabb;
use crate::narrow::CONTACT_MARGIN;
use crate::store::Slot;
use tickwind_workers::{Workers, outputs};

/// The fewest tree queries that are worth a thread.
const QUERIES_PER_BATCH: usize = 128;
/// At a steady speed a clearance is rounded the same way in every step. This makes that way down.
const ROUNDED_DOWN: f32 = 1.0 - 4.0 * f32::EPSILON;

/// A pair with a dynamic and an active body, whose padded boxes overlap.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Neighbours {
    pub pair: Pair,
    /// Their surfaces are at least this many metres apart. It only spares tests that would find nothing.
    pub clearance: f32,
    pub has_sleeper: bool,
}

/// The bodies whose padded boxes have changed since pairs were last found.
#[derive(Default)]
pub(super) struct Changes {
    /// Each with the box for which its pairs are known. That is empty if none are to be trusted.
    boxes: Vec<(Slot, Aabb)>,
    /// For each slot, its place in that list plus one, or zero.
    places: Vec<u32>,
    found: Vec<Vec<Neighbours>>,
    merged: Vec<Neighbours>,
}

impl Changes {
    /// Notes that a body is about to leave the padded box `old`.
    #[inline]
    pub fn note(&mut self, slot: Slot, old: &Aabb) {
        if self.places.len() <= slot.index() {
            self.places.resize(slot.index() + 1, 0);
        }
        if self.places[slot.index()] == 0 {
            self.boxes.push((slot, *old));
            self.places[slot.index()] = self.boxes.len() as u32;
        }
    }

    #[inline]
    fn old_box(&self, slot: Slot) -> Option<&Aabb> {
        Some(&self.boxes[self.places[slot.index()].checked_sub(1)? as usize].1)
    }

    pub fn shrink(&mut self) {
        (self.found, self.merged) = Default::default();
        self.boxes.shrink_to_fit();
    }
}

impl Broad {
    /// Has the slot's pairs found afresh, as is needed when what it may collide with changes.
    pub fn forget_pairs(&mut self, slot: Slot) {
        let changes = &mut self.changes;
        changes.note(slot, &Aabb::EMPTY);
        changes.boxes[changes.places[slot.index()] as usize - 1].1 = Aabb::EMPTY;
    }

    /// Brings `pairs` up to date, at a cost set by the bodies that have left their padded boxes.
    #[inline(never)]
    pub fn find_pairs(&mut self, workers: &Workers, allowed: &(dyn Fn(&Pair) -> bool + Sync)) {
        if self.changes.boxes.is_empty() {
            return;
        }
        self.trees[Home::Moving as usize].tidy();
        let (mut found, mut merged) =
            (std::mem::take(&mut self.changes.found), std::mem::take(&mut self.changes.merged));
        let changed = &self.changes.boxes;
        let batches = changed.chunks(workers.batch_size(changed.len(), QUERIES_PER_BATCH));
        let lists = outputs(&mut found, batches.len());
        workers.for_each(batches.zip(lists.iter_mut()), |(changed, list)| {
            list.clear();
            changed.iter().for_each(|(slot, old)| self.new_pairs(*slot, old, allowed, list));
            list.sort_unstable_by_key(|it| it.pair.ids);
        });
        // Lists are merged two at a time, as in a merge sort.
        let mut width = 1;
        while width < lists.len() {
            for group in lists.chunks_mut(2 * width).filter(|group| group.len() > width) {
                merge(group[0].iter(), &group[width], &mut merged);
                std::mem::swap(&mut group[0], &mut merged);
            }
            width *= 2;
        }
        merge(self.pairs.iter().filter(|it| self.lasts(it.pair.slots)), &lists[0], &mut merged);
        let changes = &mut self.changes;
        (changes.found, changes.merged) = (found, std::mem::replace(&mut self.pairs, merged));
        changes.boxes.drain(..).for_each(|(slot, _)| changes.places[slot.index()] = 0);
    }

    /// Whether a pair that was known is one still.
    #[inline]
    fn lasts(&self, [a, b]: [Slot; 2]) -> bool {
        let is_trusted =
            |slot: Slot| self.changes.old_box(slot).is_none_or(|old| old.min.x <= old.max.x);
        self.changes.places[a.index()] | self.changes.places[b.index()] == 0
            || (self[a].padded.overlaps(&self[b].padded) && is_trusted(a) && is_trusted(b))
    }

    /// Lists the pairs that a body has now, and did not have in its `old` box.
    fn new_pairs(
        &self,
        slot: Slot,
        old: &Aabb,
        allowed: &dyn Fn(&Pair) -> bool,
        list: &mut Vec<Neighbours>,
    ) {
        let this = &self[slot];
        if this.home.is_none() {
            return;
        }
        // Every active body is in the moving tree.
        for tree in &self.trees[usize::from(!this.active)..] {
            tree.overlapping(&this.padded, |item| {
                let (other, its_old) = (&self[Slot(item)], self.changes.old_box(Slot(item)));
                let finds_us = its_old.is_some() && item <= slot.0;
                let is_needed = (this.dynamic | other.dynamic) & (this.active | other.active);
                if finds_us | old.overlaps(its_old.unwrap_or(&other.padded)) | !is_needed {
                    return;
                }
                let pair = if this.dynamic && (!other.dynamic || this.id < other.id) {
                    Pair { ids: (this.id, other.id), slots: [slot, Slot(item)] }
                } else {
                    Pair { ids: (other.id, this.id), slots: [Slot(item), slot] }
                };
                let has_sleeper = [this, other].iter().any(|it| it.dynamic && !it.active);
                if allowed(&pair) {
                    list.push(Neighbours { pair, clearance: 0.0, has_sleeper });
                }
            });
        }
    }

    /// Lists the places in `pairs` of those that may touch in this step. Every pair must pass through
    /// here once in each step, and [`Self::end_sifting`] follows.
    ///
    /// Which ones do cannot be guessed, so no branch depends on it.
    #[inline(never)]
    pub fn sift(&self, pairs: &mut [Neighbours], close: &mut Vec<u32>) {
        close.resize(pairs.len(), 0);
        let mut count = 0;
        for (place, near) in (0..).zip(pairs) {
            let (a, b) = (&self[near.pair.slots[0]], &self[near.pair.slots[1]]);
            let is_edited = (a.edited_in == self.step) | (b.edited_in == self.step);
            let left = near.clearance * ROUNDED_DOWN
                - (a.shifted.distance(b.shifted) + a.turned + b.turned);
            near.clearance = f32::from_bits(left.to_bits() * u32::from(!is_edited));
            let is_clear = near.clearance > Proxy::reach(a, b);
            close[count] = place;
            count += usize::from(a.swept.overlaps(&b.swept) & !near.has_sleeper & !is_clear);
        }
        close.truncate(count);
    }

    pub fn end_sifting(&mut self) {
        self.step = self.step.wrapping_add(1);
    }
}

impl Proxy {
    /// Bodies that are farther apart than this have no contact.
    #[inline]
    fn reach(a: &Self, b: &Self) -> f32 {
        CONTACT_MARGIN + a.swing + b.swing + a.travel.distance(b.travel)
    }
}

fn merge<'a>(
    first: impl Iterator<Item = &'a Neighbours>,
    mut second: &[Neighbours],
    merged: &mut Vec<Neighbours>,
) {
    merged.clear();
    for near in first {
        while let Some((earlier, rest)) =
            second.split_first().filter(|(next, _)| next.pair.ids < near.pair.ids)
        {
            merged.push(*earlier);
            second = rest;
        }
        merged.push(*near);
    }
    merged.extend_from_slice(second);
}
