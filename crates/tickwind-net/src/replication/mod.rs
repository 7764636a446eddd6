//! Showing each client the part of the world that is of interest to it.
//!
//! The server's [`ReplicatedWorld`] encodes each change once. Each client's [`ClientReplication`] knows the last record
//! of each entity that the client has acknowledged, and sends whatever has changed since. So any
//! one record brings its entity wholly up to date, and records may be lost or reordered freely.
//! The client's [`Mirror`] puts them into a world of its own.
//!
//! Components that round, such as poses, travel as *quantised values* coded against a prediction while they
//! keep changing, and once more exactly when they stop. Meanwhile the entity has a *track*: a small
//! number, by which its records name it and the server files it. So what moves lies side by side, in
//! packets and in memory, however its ids are scattered.

mod changes;
mod codebook;
mod entry;
mod grid;
mod interest;
mod kinds;
mod mirror;
mod motion;
mod per_client;
mod points;
mod record;
mod replicated_world;
mod selection;
mod track;
mod warm;
mod word;

pub use interest::{AlwaysVisible, Interest, Team, TeamOnly, Zone};
pub(crate) use kinds::Kinds;
pub(crate) use mirror::{Mirror, Snapshot};
pub(crate) use per_client::{ClientReplication, Scratch};
pub(crate) use replicated_world::ReplicatedWorld;

use tickwind_sim::{Audience, Rules};

/// The components that travel as quantised values while they change.
fn moving_kinds(rules: &Rules) -> Kinds {
    Kinds::for_audience(rules, Audience::Interested)
        & Kinds::matching(rules, |shared| shared.rounds())
}

/// The other components that round. Their audiences differ from that of a row of quantised values, so while
/// they change each is listed by itself, rounded but with no prediction.
fn listed_rounded_kinds(rules: &Rules) -> Kinds {
    let audiences = Kinds::for_audience(rules, Audience::Everyone)
        | Kinds::for_audience(rules, Audience::Owner);
    audiences & Kinds::matching(rules, |shared| shared.rounds())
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
