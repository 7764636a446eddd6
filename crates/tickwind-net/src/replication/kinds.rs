//! Sets of replicated components.

use super::each_bit;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use tickwind_sim::{Audience, Rules, SharedType};

const WORDS: usize = Rules::MAX_SHARED.div_ceil(64);

/// A bit for each *kind*, which is a component's place in [`Rules::shared`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds([u64; WORDS]);

impl Kinds {
    pub const NONE: Self = Self([0; WORDS]);
    pub const ALL: Self = Self([u64::MAX; WORDS]);

    #[inline]
    pub fn one(kind: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == kind / 64) << (kind % 64)))
    }

    pub fn matching(rules: &Rules, wanted: impl Fn(&dyn SharedType) -> bool) -> Self {
        let all = rules.shared().iter().enumerate();
        all.filter(|(_, shared)| wanted(&***shared)).map(|(kind, _)| kind).collect()
    }

    pub fn for_audience(rules: &Rules, audience: Audience) -> Self {
        Self::matching(rules, |shared| shared.share().audience == audience)
    }

    #[inline]
    pub fn has(&self, kind: usize) -> bool {
        self.0[kind / 64] >> (kind % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, kind: usize, is_in: bool) {
        let word = &mut self.0[kind / 64];
        *word = *word & !(1 << (kind % 64)) | u64::from(is_in) << (kind % 64);
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, BitOr::bitor) == 0
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// How many of its kinds are lower than `kind`.
    #[inline]
    pub fn rank(&self, kind: usize) -> usize {
        let part = self.0[kind / 64] & !(u64::MAX << (kind % 64));
        self.0[..kind / 64].iter().fold(part.count_ones(), |sum, word| sum + word.count_ones())
            as usize
    }

    /// Lowest first.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let (mut word, mut left) = (0, each_bit(self.0[0]));
        std::iter::from_fn(move || {
            loop {
                if let Some(bit) = left.next() {
                    return Some(word * 64 + bit);
                }
                word += 1;
                left = each_bit(*self.0.get(word)?);
            }
        })
    }
}

impl FromIterator<usize> for Kinds {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(kinds: I) -> Self {
        kinds.into_iter().map(Self::one).fold(Self::NONE, BitOr::bitor)
    }
}

macro_rules! word_by_word {
    ($($operator:ident::$apply:ident, $assigning:ident::$assign:ident;)*) => {$(
        impl $operator for Kinds {
            type Output = Self;

            #[inline]
            fn $apply(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$apply(other.0[word])))
            }
        }

        impl $assigning for Kinds {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$apply(other);
            }
        }
    )*};
}

word_by_word! {
    BitAnd::bitand, BitAndAssign::bitand_assign;
    BitOr::bitor, BitOrAssign::bitor_assign;
}

impl Not for Kinds {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}
