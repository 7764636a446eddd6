//! One snapshot's news, and a quick way for each viewer to pass over what is far away.

use super::ledger::Key;
use super::span::Span;
use super::spots::{Ball, Spots};
use super::{Kinds, each_bit};
use tickwind_math::DVec3;
use tickwind_sim::PlayerId;

/// What happened to one index in one snapshot.
#[derive(Clone, Copy)]
pub(super) struct News {
    pub key: Key,
    pub kinds: Kinds,
    pub position: DVec3,
    /// Whether the index changed hands.
    pub reborn: bool,
    /// Whether anything but its position changed that bears on who sees it.
    pub relabelled: bool,
}

#[derive(Default)]
pub(super) struct Bulletin {
    /// The kinds that have changed, of entities whose change can bring them into no view and take them
    /// out of none. In order of index, as is the other news.
    spans: Vec<(Span, Kinds)>,
    news: Vec<News>,
    /// Where each piece of local news is.
    spots: Spots,
    /// A bit for each of the rest.
    general: Vec<u64>,
    /// The owner and the place of each piece of local news that has one, in order once closed.
    owned: Vec<(PlayerId, usize)>,
}

impl Bulletin {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.news.clear();
        self.spots.clear();
        self.general.clear();
        self.owned.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.news.is_empty()
    }

    /// Adds news that has no bearing on who sees the entity in `slot`.
    pub fn push_plain(&mut self, slot: u32, kinds: Kinds) {
        if !self.spans.last_mut().is_some_and(|last| last.1 == kinds && last.0.grow_to(slot)) {
            self.spans.push((Span::new(slot, 1), kinds));
        }
    }

    /// All the [plain](Self::push_plain) news.
    pub fn spans(&self) -> &[(Span, Kinds)] {
        &self.spans
    }

    /// Adds any other news. If it `is_local`, it matters only to those nearby and to its `owner`.
    pub fn push(&mut self, news: News, is_local: bool, owner: Option<PlayerId>) {
        let place = self.news.len();
        self.general.resize(place / 64 + 1, 0);
        if is_local {
            self.spots.set(place, news.position);
            self.owned.extend(owner.map(|owner| (owner, place)));
        } else {
            self.general[place / 64] |= 1 << (place % 64);
        }
        self.news.push(news);
    }

    /// To be called after the last [`push`](Self::push).
    pub fn close(&mut self) {
        self.owned.sort_unstable();
    }

    /// The other news that may matter to `player`, for whom `nearby` is that, in order.
    #[inline]
    pub fn select<'a>(
        &'a self,
        player: PlayerId,
        nearby: Option<Ball>,
        places: &'a mut Vec<u32>,
    ) -> impl Iterator<Item = &'a News> + Clone {
        places.clear();
        let (sieve, first) =
            (nearby.map(Ball::at_least), self.owned.partition_point(|it| it.0 < player));
        let mut owned = self.owned[first..].iter().peekable();
        for (word, &general) in self.general.iter().enumerate() {
            let mut wanted = general | sieve.map_or(0, |sieve| self.spots.sift(word, sieve));
            while let Some((_, place)) = owned.next_if(|it| it.0 == player && it.1 / 64 == word) {
                wanted |= 1 << (place % 64);
            }
            places.extend(each_bit(wanted).map(|at| (word * 64 + at) as u32));
        }
        places.iter().map(|&place| &self.news[place as usize])
    }
}
