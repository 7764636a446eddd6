//! A store in one file.

use super::sql::{Cell, Connection, Rows, Sql, Statement};
use crate::store::{Connect, lock};
use crate::{Error, Plan, Result};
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
/// How many pages of 4 kB the write-ahead log gathers before they are copied into the file. Rooms write the same
/// records again and again, and each is copied once for all those times.
const LOG_PAGES: u32 = 8000;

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
    // What is deleted is overwritten.
    sqlite.script(&format!(
        "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = {LOG_PAGES}; PRAGMA secure_delete = ON"
    ))?;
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

fn open_existing(path: &Path) -> Result<rusqlite::Connection> {
    let connection = rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
    let connection = connection.map_err(unavailable)?;
    connection.busy_timeout(BUSY_TIMEOUT).map(|()| connection).map_err(unavailable)
}

pub(super) fn scrub(path: &Path) -> Result {
    let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
    match open_existing(path)?.query_row(checkpoint, [], |row| row.get(0)).map_err(unavailable)? {
        true => Err(unavailable("another program is still reading it")),
        false => Ok(()),
    }
}

pub(super) fn back_up(path: &Path, to: &Path) -> Result {
    let connection = open_existing(path)?;
    create_private(to)?;
    connection.execute("VACUUM INTO $1", [to.to_string_lossy()]).map(drop).map_err(unavailable)
}

impl Connection for Sqlite {
    /// All who use the file are on one machine. With `NORMAL` a commit does not wait for the disk, and a power cut
    /// can undo it, but never a part of it, nor once a `FULL` one has followed.
    fn begin(&mut self, plan: &Plan, first: &[Statement<'_>]) -> Result<(Duration, Vec<Rows>)> {
        let safety = if plan.is_only_leases { "NORMAL" } else { "FULL" };
        self.script(&format!("PRAGMA synchronous = {safety}; BEGIN IMMEDIATE"))?;
        Ok((SystemTime::UNIX_EPOCH.elapsed().map_err(unavailable)?, self.run(first)?))
    }

    fn begin_migration(&mut self) -> Result {
        self.begin(&Plan::default(), &[]).map(drop)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::{Job, attempt};
    use crate::{Exchange, Kind, Pending, Settings, Write};
    use std::sync::Arc;

    /// Notes for each transaction whether its commit waits for the disk.
    struct Spy(Sqlite, Arc<Mutex<Vec<bool>>>);

    impl Connection for Spy {
        fn begin(&mut self, plan: &Plan, first: &[Statement<'_>]) -> Result<(Duration, Vec<Rows>)> {
            let begun = self.0.begin(plan, first);
            let safety = self.0.0.query_row("PRAGMA synchronous", [], |row| row.get(0));
            lock(&self.1).push(safety == Ok(2));
            begun
        }

        fn begin_migration(&mut self) -> Result {
            self.0.begin_migration()
        }

        fn script(&mut self, sql: &str) -> Result {
            self.0.script(sql)
        }

        fn run(&mut self, statements: &[Statement<'_>]) -> Result<Vec<Rows>> {
            self.0.run(statements)
        }
    }

    #[test]
    fn a_commit_waits_for_the_disk_unless_all_of_it_is_about_leases() {
        let waits = Arc::default();
        let spy = Spy(open(Path::new(":memory:")).unwrap(), Arc::clone(&waits));
        let (mut database, key) = (Sql::open(spy).unwrap(), || Kind::Profile.key("ada"));
        let take = || Exchange { takes: vec![key()], ..Exchange::default() };
        let write = |data| Exchange {
            writes: vec![Write { key: key(), data, releases: true }],
            ..Exchange::default()
        };
        let errand = Exchange { errands: vec![Arc::new(|_| Ok(None))], ..Exchange::default() };
        let batches = [
            vec![take()],
            vec![take(), write(Some(vec![1].into()))],
            vec![write(None), Exchange::default()],
            vec![errand],
        ];
        for batch in batches {
            let job = |it| {
                let exchange = Exchange { sequence: 1, may_begin: true, ..it };
                Job::new(0, true, Box::new(|| Ok(exchange)), Pending::default())
            };
            let mut jobs: Vec<_> = batch.into_iter().map(job).collect();
            attempt(&mut jobs, &mut database, &Settings::default()).unwrap();
        }
        assert_eq!(*lock(&waits), [false, true, false, true]);
    }
}
