//! The entities that changed in one snapshot, with their positions, so that each client can skip
//! distant ones.

use super::points::{Ball, Points};
use super::replicated_world::Key;
use super::span::Span;
use super::{Kinds, each_bit};
use tickwind_math::DVec3;
use tickwind_sim::PlayerId;

/// What happened to one index in one snapshot.
#[derive(Clone, Copy)]
pub(super) struct EntityChange {
    pub key: Key,
    pub kinds: Kinds,
    pub position: DVec3,
    /// Whether this index now belongs to another entity.
    pub reborn: bool,
    /// Whether anything but its position changed that bears on who sees it.
    pub relabelled: bool,
}

#[derive(Default)]
pub(super) struct SnapshotChanges {
    /// The kinds that have changed, of entities whose change can bring them into no view and take them
    /// out of none. In order of index, as are the other changes.
    spans: Vec<(Span, Kinds)>,
    changes: Vec<EntityChange>,
    /// Where each local change is.
    points: Points,
    /// A bit for each of the rest.
    general: Vec<u64>,
    /// The owner and the place of each local change that has one, in order once closed.
    owned: Vec<(PlayerId, usize)>,
}

impl SnapshotChanges {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.changes.clear();
        self.points.clear();
        self.general.clear();
        self.owned.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.changes.is_empty()
    }

    /// Adds a change that has no bearing on who sees the entity in `slot`.
    pub fn push_plain(&mut self, slot: u32, kinds: Kinds) {
        if !self.spans.last_mut().is_some_and(|last| last.1 == kinds && last.0.grow_to(slot)) {
            self.spans.push((Span::new(slot, 1), kinds));
        }
    }

    /// All the [plain](Self::push_plain) changes.
    pub fn spans(&self) -> &[(Span, Kinds)] {
        &self.spans
    }

    /// Adds any other change. If it `is_local`, it matters only to those nearby and to its `owner`.
    pub fn push(&mut self, change: EntityChange, is_local: bool, owner: Option<PlayerId>) {
        let place = self.changes.len();
        self.general.resize(place / 64 + 1, 0);
        if is_local {
            self.points.set(place, change.position);
            self.owned.extend(owner.map(|owner| (owner, place)));
        } else {
            self.general[place / 64] |= 1 << (place % 64);
        }
        self.changes.push(change);
    }

    /// To be called after the last [`push`](Self::push).
    pub fn close(&mut self) {
        self.owned.sort_unstable();
    }

    /// The other changes that may matter to `player`, for whom `nearby` is that, in order.
    #[inline]
    pub fn select<'a>(
        &'a self,
        player: PlayerId,
        nearby: Option<Ball>,
        places: &'a mut Vec<u32>,
    ) -> impl Iterator<Item = &'a EntityChange> + Clone {
        places.clear();
        let (test, first) =
            (nearby.map(Ball::at_least), self.owned.partition_point(|it| it.0 < player));
        let mut owned = self.owned[first..].iter().peekable();
        for (word, &general) in self.general.iter().enumerate() {
            let mut wanted = general | test.map_or(0, |test| self.points.passing(word, test));
            while let Some((_, place)) = owned.next_if(|it| it.0 == player && it.1 / 64 == word) {
                wanted |= 1 << (place % 64);
            }
            places.extend(each_bit(wanted).map(|at| (word * 64 + at) as u32));
        }
        places.iter().map(|&place| &self.changes[place as usize])
    }
}
