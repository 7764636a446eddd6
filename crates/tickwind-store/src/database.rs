//! The little that a back end has to do.

use crate::{Score, ScoreQuery};
use std::collections::BTreeMap;
use std::time::Duration;
use tickwind_wire::{Bytes, Data};

/// Why the store has not done something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be reached, opened or written. That may pass.
    #[error("{0}")]
    Unavailable(String),
    /// Another transaction was in the way, so this one can be tried again at once.
    #[error("another transaction was in the way")]
    Conflict,
    /// What was asked makes no sense, and never will.
    #[error("{0}")]
    Refused(String),
}

/// A result with this crate's [`Error`].
pub type Result<T = ()> = std::result::Result<T, Error>;

/// What a record is of.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A player, by id.
    Profile,
    /// The save of a room, by its name.
    Room,
    /// A value that all rooms share.
    Value,
    /// A player who is kept out, by id.
    Ban,
    /// What a traveller carries, by the number in their ticket.
    Luggage,
    /// A room that can be found, by its name.
    Listing,
    /// A lease, by its number.
    Lease,
    /// Something of the store's own.
    Setting,
}

impl Kind {
    /// What SQL calls it.
    pub fn name(self) -> &'static str {
        ["profile", "room", "value", "ban", "luggage", "listing", "lease", "setting"][self as usize]
    }

    /// The key of the record of this kind that has this name.
    pub fn key(self, name: impl ToString) -> Key {
        Key { kind: self, name: name.to_string() }
    }
}

/// Names a record.
#[derive(Data, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// What it is of.
    pub kind: Kind,
    /// Which of those.
    pub name: String,
}

/// What is kept under a key.
#[derive(Data, Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// The contents.
    pub data: Bytes,
    /// The lease that last took it, unless that has let it go.
    pub lease: Option<i64>,
    /// When it may be deleted, in milliseconds since 1970.
    pub until: Option<i64>,
}

/// What is known of a transaction before it begins.
#[derive(Default)]
pub struct Plan {
    /// Records that it is likely to read, which a back end that is far away fetches in the same round trip.
    pub likely: Vec<Key>,
    /// Whether it changes only who holds what. That need not outlast a power cut which ends every holder too.
    pub is_only_leases: bool,
}

/// A connection to a back end. All calls but [`begin`](Self::begin) are made inside a transaction, which
/// must run as if no other did.
pub trait Database: Send {
    /// Starts a transaction, and gives the time since 1970 by a clock that all servers share.
    fn begin(&mut self, plan: &Plan) -> Result<Duration>;
    /// One record.
    fn read(&mut self, key: &Key) -> Result<Option<Record>>;
    /// All of one kind, by name.
    fn scan(&mut self, kind: Kind) -> Result<BTreeMap<String, Record>>;
    /// Deletes the records whose [`until`](Record::until) has passed.
    fn purge(&mut self, now: i64) -> Result;
    /// Some scores.
    fn scores(&mut self, query: ScoreQuery<'_>) -> Result<Vec<Score>>;
    /// How many scores on a board have more [merit](Score::merit) than this.
    fn count_better(&mut self, board: &str, merit: i64) -> Result<u64>;
    /// Adds a score, or replaces that of the same board and player.
    fn put_score(&mut self, score: &Score) -> Result;
    /// Deletes all of one player's.
    fn delete_scores(&mut self, account: &str) -> Result;
    /// Writes these records, or with `None` deletes them, and makes the transaction last.
    fn commit(&mut self, changes: BTreeMap<Key, Option<Record>>) -> Result;
    /// Ends a transaction that has failed.
    fn roll_back(&mut self);
}
