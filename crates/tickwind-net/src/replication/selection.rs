//! Which of some numbered things may matter to a player, so that each client can skip distant ones.

use super::points::{Ball, Points};
use tickwind_math::DVec3;
use tickwind_sim::PlayerId;

#[derive(Default)]
pub(super) struct Selection {
    /// Where each local thing is.
    points: Points,
    /// A bit for each of the rest.
    general: Vec<u64>,
    /// The owner and the number of each local thing that has one, in order once closed.
    owned: Vec<(PlayerId, usize)>,
}

/// Whom something matters to.
#[derive(Clone, Copy)]
pub(super) enum Concern {
    Anyone,
    /// Only those near this place, and the owner.
    Local(DVec3, Option<PlayerId>),
}

impl Selection {
    pub fn clear(&mut self) {
        self.points.clear();
        self.general.clear();
        self.owned.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.general.is_empty()
    }

    pub fn add(&mut self, number: usize, concern: Concern) {
        self.general.resize(self.general.len().max(number / 64 + 1), 0);
        match concern {
            Concern::Anyone => self.general[number / 64] |= 1 << (number % 64),
            Concern::Local(position, owner) => {
                self.points.set(number, position);
                self.owned.extend(owner.map(|owner| (owner, number)));
            }
        }
    }

    /// To be called after the last [`add`](Self::add).
    pub fn close(&mut self) {
        self.owned.sort_unstable();
    }

    /// Makes `bits` the set of all that may matter to `player`, for whom `nearby` is that.
    #[inline]
    pub fn select(&self, player: PlayerId, nearby: Option<Ball>, bits: &mut Vec<u64>) {
        bits.clone_from(&self.general);
        if let Some(test) = nearby.map(Ball::at_least) {
            (0..).zip(&mut *bits).for_each(|(word, bits)| *bits |= self.points.passing(word, test));
        }
        let first = self.owned.partition_point(|it| it.0 < player);
        for (_, number) in self.owned[first..].iter().take_while(|it| it.0 == player) {
            bits[number / 64] |= 1 << (number % 64);
        }
    }
}

/// The numbers in a set of bits, lowest first.
#[inline]
pub(super) fn members(bits: &[u64]) -> impl Iterator<Item = usize> + Clone {
    let (mut words, mut first, mut left) = (bits.iter(), 0, 0_u64);
    std::iter::from_fn(move || {
        while left == 0 {
            (left, first) = (*words.next()?, first + 64);
        }
        let number = first - 64 + left.trailing_zeros() as usize;
        left &= left - 1;
        Some(number)
    })
}
