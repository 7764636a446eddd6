//! Where players' profiles, rooms that last, shared values and leaderboards are kept.
//!
//! It knows bytes and names, and nothing of games. Each room has a *lease*, and one lease at a time
//! holds a profile or a room's save. A room reads and writes only by an [`Exchange`], which is one
//! transaction. The lease's number is its fence: once another room has revoked it, nothing more that is
//! sent under it is written.
//!
//! | part | is |
//! | --- | --- |
//! | [`Store`] | a handle that queues exchanges, and tries each until it is answered |
//! | [`Transaction`] | all that can be read and written, written once for every back end |
//! | [`Database`] | a back end: [`Memory`], and natively SQLite and PostgreSQL |
//!
//! Games use this crate through `tickwind`. `docs/players.md` describes what is kept when.

mod database;
mod exchange;
mod listings;
mod memory;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod players;
mod queue;
mod scores;
mod store;
mod transaction;

pub use database::{Database, Error, Key, Kind, Plan, Record, Result};
pub use exchange::{Errand, Exchange, Reader, Reply, Taken, Write};
pub use listings::Listing;
pub use memory::{Memory, Shelf};
#[cfg(not(target_arch = "wasm32"))]
pub use native::Location;
pub use players::{Ban, PlayerData};
pub use scores::{Rank, Score, ScoreQuery, Scoring};
pub use store::{Pending, Settings, Store};
pub use transaction::Transaction;
