//! One snapshot's news, and a quick way for each viewer to pass over what is far away.

use super::ledger::Key;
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
    /// In order of index.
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
        self.news.clear();
        self.spots.clear();
        self.general.clear();
        self.owned.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.news.is_empty()
    }

    /// Adds news. If it `is_local`, it matters only to those nearby and to its `owner`.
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

    /// Calls `each`, in order, with all the news that may matter to `player`, for whom `nearby` is that.
    #[inline]
    pub fn for_each(&self, player: PlayerId, nearby: Option<Ball>, mut each: impl FnMut(&News)) {
        let (sieve, first) =
            (nearby.map(Ball::at_least), self.owned.partition_point(|it| it.0 < player));
        let mut owned = self.owned[first..].iter().peekable();
        for (word, (news, &general)) in self.news.chunks(64).zip(&self.general).enumerate() {
            let mut wanted = general | sieve.map_or(0, |sieve| self.spots.sift(word, sieve));
            while let Some((_, place)) = owned.next_if(|it| it.0 == player && it.1 / 64 == word) {
                wanted |= 1 << (place % 64);
            }
            for at in each_bit(wanted) {
                each(&news[at]);
            }
        }
    }
}
