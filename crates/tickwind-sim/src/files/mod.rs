//! Saves and replays, as bytes. Reading and writing the files is left to the caller.
//!
//! `docs/files.md` gives both formats.

mod chunks;
mod load;
mod replay;
mod save;
mod version_1;

pub use load::saved_by;
pub use replay::{Playback, RecordedOrders, Recorder, Replay, VerifyError};
pub(crate) use save::SaveInProgress;
pub use save::Snapshot;

use tickwind_ecs::LoadError;
use tickwind_wire::DecodeError;

/// Why a save or a replay cannot be read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It does not begin as this kind of file does.
    #[error("it is not a Tickwind {0}")]
    WrongKind(&'static str),
    /// A later release wrote it.
    #[error("it has format version {found}, and this build reads up to {known}; update the game")]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest that this build reads.
        known: u32,
    },
    /// The system failed to read it.
    #[error("{0}")]
    Unreadable(String),
    /// A checksum does not match.
    #[error("it is damaged at byte {0}: the checksum does not match")]
    Damaged(usize),
    /// It ends before it holds anything whole.
    #[error("it is cut short")]
    Cut,
    /// Its checksums match, but its contents make no sense.
    #[error("it cannot be read: {0}")]
    Malformed(#[from] DecodeError),
    /// It is of another game.
    #[error("it is of the game {found:?}, not {wanted:?}")]
    OtherGame {
        /// The file's game.
        found: String,
        /// This one.
        wanted: String,
    },
    /// It holds values of a type that this build does not have.
    #[error(
        "it holds {0:?}, which this build does not have, and whose stored values would be lost. If \
         it was renamed, put `#[data(was = {0:?})]` on the new type; if it is meant to go, call \
         `Game::drop_saved({0:?})`"
    )]
    LostType(String),
    /// It would not fit the format.
    #[error("it would take 4 GiB or more")]
    TooLarge,
    /// Its components do not fit this build's.
    #[error(transparent)]
    Components(#[from] LoadError),
    /// One of its models is bad.
    #[error(transparent)]
    Asset(#[from] crate::AssetError),
}

impl From<std::io::Error> for FileError {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

fn check_game(found: &str, rules: &crate::Rules) -> Result<(), FileError> {
    let other = || FileError::OtherGame { found: found.into(), wanted: rules.name.clone() };
    if found == rules.name { Ok(()) } else { Err(other()) }
}
