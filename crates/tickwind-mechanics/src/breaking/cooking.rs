//! Cutting a prefab when it is cooked, so that no tick has to.

use super::pattern::{MAX_PIECES, Pattern};
use tickwind_assets::Prefab;
use tickwind_wire::{decode, encode};

/// Cutting a [`Prefab`] into pieces.
pub trait Cut {
    /// Has what it collides as cut into so many convex pieces when it is cooked, which a
    /// [`Breakable`](super::Breakable) body of it then comes apart in. Clients fetch them with its hitbox.
    ///
    /// # Panics
    /// Unless there are from 1 to 64.
    #[must_use]
    fn cut(self, pieces: u8) -> Self;
}

impl Cut for Prefab {
    fn cut(self, pieces: u8) -> Self {
        assert!(
            (1..=MAX_PIECES).contains(&pieces.into()),
            "a prefab is cut into from 1 to {MAX_PIECES} pieces, and not {pieces}"
        );
        self.deriving(move |shape| {
            [vec![pieces], encode(&Pattern::cut(shape, pieces.into()))].concat()
        })
    }
}

/// How many pieces were asked for when these bytes were derived.
pub(super) fn count_in(derived: &[u8]) -> Option<u8> {
    derived.first().copied()
}

/// The pattern in them, if it is that of `count` pieces.
pub(super) fn pattern_in(derived: &[u8], count: u8) -> Option<Pattern> {
    decode(derived.strip_prefix(&[count])?).ok().filter(Pattern::is_sound)
}
