//! Sorting, for code that is not run for every body in every step.
//!
//! Each use of the standard library's sort is compiled anew, to about 10 kB. These share one copy.

use std::cell::Cell;
use std::cmp::Ordering;

thread_local! {
    /// A list that is kept for its memory.
    static SPARE: Cell<Vec<usize>> = Cell::default();
}

/// Each is stable.
pub(crate) trait CompactSort<T> {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn compact_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.compact_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    fn compact_sort(&mut self)
    where
        T: Ord,
    {
        self.compact_sort_by(T::cmp);
    }
}

impl<T> CompactSort<T> for [T] {
    fn compact_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if !self.is_sorted_by(|a, b| compare(a, b).is_le()) {
            let order = order_of(self.len(), &|i, j| compare(&self[i], &self[j]));
            rearrange(order, &mut |i, j| self.swap(i, j));
        }
    }
}

/// For each place, that of the item which belongs there.
fn order_of(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = SPARE.take();
    order.clear();
    order.extend(0..length);
    order.sort_unstable_by(|&i, &j| compare(i, j).then(i.cmp(&j)));
    order
}

/// Goes round each cycle of the permutation.
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut at = start;
        loop {
            let from = std::mem::replace(&mut order[at], at);
            if from == start {
                break;
            }
            swap(at, from);
            at = from;
        }
    }
    SPARE.set(order);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_order_of_the_standard_stable_sort() {
        let mut rng = tickwind_math::Rng::new(1);
        for length in 0..60 {
            let mut ours: Vec<_> = (0..length).map(|place| (rng.below(8), place)).collect();
            let mut standard = ours.clone();
            standard.sort_by_key(|item| item.0);
            ours.compact_sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
