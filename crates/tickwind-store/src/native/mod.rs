//! The back ends that need files or sockets, and the threads that serve them.

#![allow(clippy::disallowed_types, reason = "a store reads the clock so that the game need not")]

#[cfg(feature = "postgres")]
mod postgres;
mod sql;
mod sqlite;
mod threads;

use crate::{Error, Kind, Result, Settings, Store, Transaction};
use std::path::{Path, PathBuf};

/// PostgreSQL runs transactions side by side, and SQLite one at a time.
const POSTGRES_CONNECTIONS: usize = 4;

/// Where a store is.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    /// An SQLite file, which is made when it is first needed.
    Sqlite(PathBuf),
    /// A PostgreSQL URL.
    Postgres(String),
}

impl std::str::FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        match text.trim().split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(text.trim().into())),
            Some(("sqlite", path)) => Ok(Self::Sqlite(path.into())),
            Some((other, _)) => {
                Err(format!("a store is a file or a postgres:// URL, and not {other}://"))
            }
            // That is libpq's other form, which may hold a password.
            None if text.is_empty()
                || ["host=", "dbname=", "password="].iter().any(|it| text.contains(it)) =>
            {
                Err("a store is a file or a postgres:// URL".into())
            }
            None => Ok(Self::Sqlite(text.into())),
        }
    }
}

impl Location {
    /// The file of `game` in a folder.
    pub fn in_folder(folder: &Path, game: &str) -> Self {
        let name = game.replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        Self::Sqlite(folder.join(format!("{name}.sqlite")))
    }

    /// False only for a file that is yet to be made.
    pub fn exists(&self) -> bool {
        !matches!(self, Self::Sqlite(path) if !path.exists())
    }

    /// Leaves nothing that has been deleted in an SQLite store's files, while servers use it. PostgreSQL keeps
    /// that until its own vacuum.
    pub fn scrub(&self) -> Result {
        match self {
            Self::Sqlite(path) => sqlite::scrub(path),
            Self::Postgres(_) => Ok(()),
        }
    }

    /// Copies an SQLite store as of one moment to a new file, while servers use it.
    pub fn back_up(&self, to: &Path) -> Result {
        match self {
            Self::Sqlite(path) => sqlite::back_up(path, to),
            Self::Postgres(_) => Err(Error::Refused("back PostgreSQL up with `pg_dump`".into())),
        }
    }
}

impl Store {
    /// The store of `game`. Nothing is opened until it is used. Each program needs its own random `seed`.
    ///
    /// # Errors
    /// If the URL is bad, or this build lacks PostgreSQL.
    pub fn at(location: &Location, game: &str, settings: Settings, seed: u64) -> Result<Self> {
        let (name, connect, threads) = match location {
            Location::Sqlite(path) => (path.display().to_string(), sqlite::connector(path), 1),
            Location::Postgres(url) => {
                let (name, connect) = connector_for_postgres(url, &settings)?;
                (name, connect, POSTGRES_CONNECTIONS)
            }
        };
        let game = game.to_owned();
        let connect = move || {
            let mut database = connect()?;
            Transaction::run(&mut *database, |it| check_game(it, &game)).map(|()| database)
        };
        Ok(Self::new(name, Box::new(connect), threads, settings, seed))
    }
}

fn check_game(transaction: &mut Transaction<'_>, game: &str) -> Result {
    let found = transaction.setting("game", game.as_bytes())?;
    if *found == *game.as_bytes() {
        return Ok(());
    }
    let (found, table) = (String::from_utf8_lossy(&found), Kind::Setting.name());
    Err(Error::Unavailable(format!(
        "it is of the game {found:?}, not {game:?}; give each its own, or if the game was renamed, \
         delete the {table} \"game\" from the table tickwind_records"
    )))
}

#[cfg(feature = "postgres")]
use postgres::connector as connector_for_postgres;

#[cfg(not(feature = "postgres"))]
fn connector_for_postgres(_: &str, _: &Settings) -> Result<(String, crate::store::Connect)> {
    let mend = "use the server from `tickwind build`, or add `--features tickwind/fleet`";
    Err(Error::Refused(format!("this build has no PostgreSQL; {mend}")))
}
