//! The entities that wait to be sent to one client, and the order in which they go.

use super::known::{Flag, Known};
use crate::replication::replicated_world::{Key, ReplicatedWorld};
use tickwind_math::{DVec3, portable};

/// An entity this many metres away is updated half as often as one at hand, when bytes are short.
const HALF_PRIORITY_DISTANCE: f64 = 15.0;
/// A snapshot of waiting makes an entity that is new to the client as urgent as one this many metres nearer.
const METRES_A_SNAPSHOT: f64 = 0.25;
/// Arrivals are put in order again once the player has gone this many metres.
const STRAYING: f64 = 5.0;

/// A queued entity, after its rank. It has a number of snapshots with it.
pub(super) type Ranked = (u64, (Key, u32));

/// All that is [`Flag::Queued`], each in one list.
#[derive(Default)]
pub(super) struct Queues {
    /// Those that have changed, of which the client already holds something.
    pub updates: Vec<Key>,
    /// Updates that there were no bytes for, each with how many snapshots it has waited.
    pub overdue: Vec<(Key, u32)>,
    /// Those that the client has yet to hear of.
    pub arrivals: Arrivals,
    /// The same, for what was in view on joining but too far off to wait for.
    pub distant: Arrivals,
}

#[derive(Default)]
pub(super) struct Arrivals {
    /// Most urgent last once sorted. Each has the `backlog` at which it came.
    pub list: Vec<(Key, u32)>,
    /// Where the player was when it was sorted, unless it has grown since.
    sorted_from: Option<DVec3>,
    /// How many snapshots in a row have left some waiting.
    backlog: u32,
}

/// How far an entity's nearest side may be from `eye`.
pub(super) fn distance(replicated: &ReplicatedWorld, eye: DVec3, key: Key) -> f64 {
    let entry = replicated.entry(key);
    let to_middle = entry.place.position.map_or(0.0, |at| at.distance(eye));
    portable::max(to_middle - f64::from(entry.extent), 0.0)
}

impl Queues {
    #[inline]
    pub fn add(&mut self, key: Key, known: &mut Known) {
        if !known.set(Flag::Queued, true) {
            return;
        }
        if known.is(Flag::Told) {
            self.updates.push(key);
        } else {
            self.arrivals.list.push((key, self.arrivals.backlog));
            self.arrivals.sorted_from = None;
        }
    }

    /// Leaves in `ranked` the `count` updates whose turn it is, and the rest overdue. An entity's turn
    /// comes sooner the nearer it is and the longer it has waited.
    pub fn take_most_urgent(
        &mut self,
        count: usize,
        distance: impl Fn(Key) -> f64,
        ranked: &mut Vec<Ranked>,
    ) {
        let fresh = self.updates.drain(..).map(|key| (key, 0));
        ranked.extend(self.overdue.drain(..).chain(fresh).map(|(key, waited)| {
            let patience = 1.0 + distance(key) / HALF_PRIORITY_DISTANCE;
            ((patience / (f64::from(waited) + 1.0)).to_bits(), (key, waited))
        }));
        if count < ranked.len() {
            ranked.select_nth_unstable(count);
            let left =
                ranked.drain(count..).map(|(_, (key, waited))| (key, waited.saturating_add(1)));
            self.overdue.extend(left);
        }
    }
}

impl Arrivals {
    /// What `is_awaited` goes before all else, which could otherwise starve it.
    pub fn sort(
        &mut self,
        (replicated, eye): (&ReplicatedWorld, DVec3),
        is_awaited: impl Fn(Key) -> bool,
        ranked: &mut Vec<Ranked>,
    ) {
        if self.sorted_from.is_some_and(|from| from.distance(eye) < STRAYING) {
            return;
        }
        ranked.extend(self.list.drain(..).map(|(key, since)| {
            // Whole metres leave neighbours in order of index, which codes best.
            let metres = distance(replicated, eye, key) + f64::from(since) * METRES_A_SNAPSHOT;
            (u64::from(!is_awaited(key)) << 32 | u64::from(metres as u32), (key, since))
        }));
        ranked.sort_unstable();
        self.list.extend(ranked.drain(..).rev().map(|(_, arrival)| arrival));
        self.sorted_from = Some(eye);
    }

    /// To be called at the end of each snapshot.
    pub fn wait(&mut self) {
        self.backlog = if self.list.is_empty() { 0 } else { self.backlog.saturating_add(1) };
    }
}

/// Sorts a list that is a long rising run with a few strays, in one pass and a merge.
pub(super) fn sort_nearly_sorted<T: Copy + Ord>(list: &mut [T], strays: &mut Vec<T>) {
    if list.is_sorted() {
        return;
    }
    let mut kept = 0;
    for at in 0..list.len() {
        if kept > 0 && list[at] < list[kept - 1] {
            // Either of the two may be the stray, so both go.
            strays.extend([list[kept - 1], list[at]]);
            kept -= 1;
        } else {
            list[kept] = list[at];
            kept += 1;
        }
    }
    strays.sort_unstable();
    while let Some(&stray) = strays.last() {
        let end = kept + strays.len() - 1;
        if kept > 0 && list[kept - 1] > stray {
            kept -= 1;
            list[end] = list[kept];
        } else {
            list[end] = stray;
            strays.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_list_ends_sorted() {
        let mut rng = tickwind_math::Rng::new(1);
        for len in 0..60 {
            let mut list: Vec<u32> =
                (0..len).map(|at| if rng.chance(0.3) { rng.below(60) } else { at }).collect();
            let (mut expected, mut strays) = (list.clone(), Vec::new());
            expected.sort_unstable();
            super::sort_nearly_sorted(&mut list, &mut strays);
            assert_eq!((list, strays), (expected, vec![]));
        }
    }
}
