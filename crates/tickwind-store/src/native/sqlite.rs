//! A store in one file.

use super::sql::{Cell, Connection, Rows, Sql, Statement};
use crate::store::{Connect, lock};
use crate::{Error, Result};
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{OpenFlags, ToSql, params_from_iter};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

/// How long to wait for another program's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// Enough for each statement at each of its lengths.
const PREPARED_STATEMENTS: usize = 64;

struct Sqlite(rusqlite::Connection);

pub(super) fn connector(path: &Path) -> Connect {
    let (path, presence) = (path.to_owned(), Mutex::new(None));
    Box::new(move || {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unavailable)?;
        create_private(&path)?;
        let database = Sql::open(open(&path)?)?;
        let presence = &mut *lock(&presence);
        if presence.is_none() {
            *presence = Some(announce(&path)?);
        }
        Ok(Box::new(database))
    })
}

/// Whoever reads it can sign tickets as any player. SQLite gives its other files the same permissions.
fn create_private(path: &Path) -> Result {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // One that exists is not opened, since closing it would drop SQLite's own locks on it.
    match options.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(unavailable(cause)),
        _ => Ok(()),
    }
}

fn open(path: &Path) -> Result<Sqlite> {
    let connection = rusqlite::Connection::open(path).map_err(unavailable)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(unavailable)?;
    connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
    let mut sqlite = Sqlite(connection);
    // With FULL, what is committed outlasts a power cut too. What is deleted is overwritten.
    sqlite.script(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
    )?;
    Ok(sqlite)
}

/// Each program that uses the file shares a lock on `FILE.lock`, which the system drops however it ends.
/// So one that finds itself alone knows that all leases are dead, and need not wait for them to run out.
fn announce(path: &Path) -> Result<File> {
    let beside = path.canonicalize().map_err(unavailable)?.with_added_extension("lock");
    let file =
        File::options().read(true).append(true).create(true).open(beside).map_err(unavailable)?;
    if file.try_lock().is_ok() {
        open(path)?.script("DELETE FROM tickwind_records WHERE kind IN ('lease', 'listing')")?;
        file.unlock().map_err(unavailable)?;
    }
    file.lock_shared().map(|()| file).map_err(unavailable)
}

pub(super) fn back_up(path: &Path, to: &Path) -> Result {
    let connection = rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
    let connection = connection.map_err(unavailable)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(unavailable)?;
    create_private(to)?;
    connection.execute("VACUUM INTO $1", [to.to_string_lossy()]).map(drop).map_err(unavailable)
}

impl Connection for Sqlite {
    fn begin(&mut self, first: &[Statement<'_>]) -> Result<(Duration, Vec<Rows>)> {
        self.begin_migration()?;
        Ok((SystemTime::UNIX_EPOCH.elapsed().map_err(unavailable)?, self.run(first)?))
    }

    fn begin_migration(&mut self) -> Result {
        self.script("BEGIN IMMEDIATE")
    }

    fn script(&mut self, sql: &str) -> Result {
        self.0.execute_batch(sql).map_err(unavailable)
    }

    fn run(&mut self, statements: &[Statement<'_>]) -> Result<Vec<Rows>> {
        let run = |&(sql, parameters): &Statement<'_>| {
            let mut statement = self.0.prepare_cached(sql)?;
            let columns = statement.column_count();
            let rows = statement.query_map(params_from_iter(parameters), |row| {
                (0..columns).map(|column| row.get_ref(column).map(cell_from)).collect()
            });
            rows.and_then(Iterator::collect)
        };
        statements.iter().map(run).collect::<rusqlite::Result<_>>().map_err(unavailable)
    }
}

impl ToSql for Cell {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Integer(number) => number.to_sql(place),
            Self::Text(text) => text.to_sql(place),
            Self::Bytes(bytes) => bytes.to_sql(place),
        }
    }
}

fn cell_from(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into()),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.into()),
        other => Cell::Integer(other.as_i64().ok()),
    }
}

fn unavailable(cause: impl ToString) -> Error {
    Error::Unavailable(cause.to_string())
}
