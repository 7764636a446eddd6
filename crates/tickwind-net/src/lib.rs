//! Tickwind's netcode. It does no I/O: packets and the time go in as arguments, and packets come
//! out, so an hour of bad network runs in seconds from a seed.
//!
//! It has two layers:
//!
//! - A [`Connection`] makes acknowledged payloads and reliable messages out of datagrams. It knows
//!   nothing of games, and can be used alone.
//! - A [`Server`] and its [`Client`]s run a [`Simulation`](tickwind_sim::Simulation) over
//!   connections. *Replication* shows each client what is of interest to it, a little in the past.
//!   *Prediction* lets it simulate what it can touch, a little in the future, with the server's bits.
//!
//! Games use this crate through `tickwind`. `docs/protocol.md` describes the packets.

mod client;
mod connection;
mod hello_parts;
mod identity;
mod names;
mod prediction;
mod protocol;
pub mod reason;
mod replication;
mod row_table;
mod server;
mod tick_map;

pub use client::{
    Client, ClientEvent, ClientSettings, ClientStats, Download, Fetch, Recovery, Status,
};
pub use connection::{Connection, ConnectionLimits, Fate, MAX_DATAGRAM, PayloadId, Violation};
pub use hello_parts::HelloParts;
pub use identity::{GuestKey, KeySet, sign_token};
pub use names::{MAIN_ROOM, check_room_name, is_entrance, plain_text};
pub use prediction::{AlwaysPredicted, Cause, Correction};
pub use replication::{AlwaysVisible, Interest, Team, TeamOnly, Zone};
pub use server::{
    Applicant, Handover, JoinRequest, Journey, PeerId, PlayerStats, Refusal, RoomRule, Roster,
    Server, ServerEvent, ServerSettings, Transmit,
};

/// Adds this crate's components to `rules`.
pub fn register(rules: &mut tickwind_sim::Rules) {
    rules.register_component::<AlwaysPredicted>();
    rules.register_component::<AlwaysVisible>();
    rules.register_component::<TeamOnly>();
    rules.share::<Zone>(tickwind_sim::Share::default());
    rules.share::<Team>(tickwind_sim::Share::default());
}
