//! Showing each client the part of the world that is of interest to it.
//!
//! The server's [`Ledger`] encodes each change once. Each client's [`Feed`] knows the last record
//! of each entity that the client has acknowledged, and sends whatever has changed since. So any
//! one record brings its entity wholly up to date, and records may be lost or reordered freely.
//! The client's [`Mirror`] puts them into a world of its own.
//!
//! Components that round, such as poses, travel as *lanes* coded against a prediction while they
//! keep changing, and once more exactly when they stop.

mod bulletin;
mod codebook;
mod entry;
mod feed;
mod grid;
mod interest;
mod ledger;
mod mirror;
mod motion;
mod record;
mod span;
mod spots;
mod track;
mod word;

pub(crate) use feed::{Feed, Scratch};
pub use interest::{AlwaysVisible, Interest, Team, TeamOnly, Zone};
pub(crate) use ledger::Ledger;
pub(crate) use mirror::{Mirror, Snapshot};

use tickwind_sim::{Audience, Rules};

/// A set of replicated components, one bit for each place in [`Rules::shared`].
pub(crate) type Kinds = u64;

pub(crate) fn kinds_where(
    rules: &Rules,
    wanted: impl Fn(&dyn tickwind_sim::SharedType) -> bool,
) -> Kinds {
    rules
        .shared()
        .iter()
        .enumerate()
        .fold(0, |kinds, (kind, shared)| kinds | Kinds::from(wanted(&**shared)) << kind)
}

pub(crate) fn kinds_for(rules: &Rules, audience: Audience) -> Kinds {
    kinds_where(rules, |shared| shared.share().audience == audience)
}

/// The components that travel as lanes while they change.
fn moving_kinds(rules: &Rules) -> Kinds {
    kinds_for(rules, Audience::Interested) & kinds_where(rules, |shared| shared.rounds())
}

/// The other components that round. Their audiences differ from that of a row of lanes, so while
/// they change each is listed by itself, rounded but with no prediction.
fn listed_rounded_kinds(rules: &Rules) -> Kinds {
    let audiences = kinds_for(rules, Audience::Everyone) | kinds_for(rules, Audience::Owner);
    audiences & kinds_where(rules, |shared| shared.rounds())
}

/// The places of the bits that are set, lowest first.
#[inline]
pub(crate) fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}
