//! Reading and writing records, all or nothing.

use crate::{Database, Error, Key, Kind, Plan, Record, Result};
use std::collections::BTreeMap;
use std::time::Duration;
use tickwind_wire::{Bytes, Data, decode};

/// Well under what PostgreSQL can index.
const MAX_NAME_BYTES: usize = 256;

/// Runs as if no other did. Writes wait until its end, and then go together and in order of key, so
/// that a large one takes few round trips and two never deadlock.
pub struct Transaction<'a> {
    pub(crate) database: &'a mut dyn Database,
    now: Duration,
    /// The address of the server that makes it.
    pub(crate) server: String,
    changes: BTreeMap<Key, Option<Record>>,
    /// Whether anything has been written since this was last cleared.
    pub(crate) has_written: bool,
}

impl Transaction<'_> {
    /// Does `work` once. If that fails, nothing is written.
    pub(crate) fn run<T>(
        database: &mut dyn Database,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        Self::run_planned(database, Plan::default(), work)
    }

    /// The same for work of which something is known.
    pub(crate) fn run_planned<T>(
        database: &mut dyn Database,
        mut plan: Plan,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        plan.likely.retain(|key| check_name(&key.name).is_ok());
        let outcome = database.begin(&plan).and_then(|now| {
            let mut transaction = Transaction {
                database,
                now,
                server: String::new(),
                changes: BTreeMap::new(),
                has_written: false,
            };
            let result = work(&mut transaction)?;
            transaction.database.commit(transaction.changes).map(|()| result)
        });
        outcome.inspect_err(|_| database.roll_back())
    }

    /// The time since 1970 at which it began.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// That time and `wait`, in the milliseconds that records hold.
    pub(crate) fn after(&self, wait: Duration) -> i64 {
        self.now.saturating_add(wait).as_millis().try_into().unwrap_or(i64::MAX)
    }

    /// A record, unless it has expired.
    pub fn get(&mut self, key: &Key) -> Result<Option<Record>> {
        check_name(&key.name)?;
        let record = match self.changes.get(key) {
            Some(changed) => changed.clone(),
            None => self.database.read(key)?,
        };
        Ok(record.filter(|record| self.is_current(record)))
    }

    /// Writes a record that no lease holds, for good or for a while.
    pub fn put(&mut self, key: Key, data: Bytes, life: Option<Duration>) -> Result {
        self.set(key, Some(Record { data, lease: None, until: life.map(|life| self.after(life)) }))
    }

    /// Deletes a record.
    pub fn delete(&mut self, key: Key) -> Result {
        self.set(key, None)
    }

    /// The setting with this name, which is made `fresh` if there is none.
    pub fn setting(&mut self, name: &str, fresh: &[u8]) -> Result<Bytes> {
        let key = Kind::Setting.key(name);
        match self.get(&key)? {
            Some(record) => Ok(record.data),
            None => self.put(key, fresh.into(), None).map(|()| fresh.into()),
        }
    }

    pub(crate) fn set(&mut self, key: Key, record: Option<Record>) -> Result {
        check_name(&key.name)?;
        self.changes.insert(key, record);
        self.has_written = true;
        Ok(())
    }

    /// A record that this crate has encoded.
    pub(crate) fn get_decoded<T: Data>(&mut self, key: &Key) -> Result<Option<T>> {
        let damaged = |cause| format!("the {} {:?} is damaged: {cause}", key.kind.name(), key.name);
        let decoded = self.get(key)?.map(|record| decode(&record.data));
        decoded.transpose().map_err(|cause| Error::Refused(damaged(cause)))
    }

    pub(crate) fn scan(&mut self, kind: Kind) -> Result<Vec<Record>> {
        let mut all: BTreeMap<_, _> = self.database.scan(kind)?;
        for (key, change) in self.changes.iter().filter(|change| change.0.kind == kind) {
            match change {
                Some(record) => all.insert(key.name.clone(), record.clone()),
                None => all.remove(&key.name),
            };
        }
        Ok(all.into_values().filter(|record| self.is_current(record)).collect())
    }

    fn is_current(&self, record: &Record) -> bool {
        record.until.is_none_or(|until| until > self.after(Duration::ZERO))
    }
}

/// The same names are refused by every back end, so that a game does not first fail on PostgreSQL.
pub(crate) fn check_name(name: &str) -> Result {
    if name.len() > MAX_NAME_BYTES || name.contains('\0') {
        let start: String = name.chars().take(40).collect();
        let rule = format!("a name in the store has at most {MAX_NAME_BYTES} bytes, and no NUL");
        return Err(Error::Refused(format!("{start:?} cannot be stored: {rule}")));
    }
    Ok(())
}
