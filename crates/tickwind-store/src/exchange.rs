//! Leases, and the one kind of transaction that a room makes.

use crate::{Ban, Error, Key, Kind, Record, Result, Settings, Transaction};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use tickwind_wire::{Bytes, Data};

/// How long a lease that has run out is remembered. While it is, and nobody has revoked it, its room can
/// carry on, as after an outage of the database.
const LEASE_MEMORY: Duration = Duration::from_secs(24 * 3600);
/// How long one that has ended is remembered, in case its last answer was lost.
const ENDED_MEMORY: Duration = Duration::from_secs(600);

/// Work that is done within an exchange, and what it answers. It may be run several times, and takes
/// effect once. If it is [refused](Error::Refused), nothing of it is written, and the rest of the
/// exchange still is.
pub type Errand = Arc<dyn Fn(&mut Transaction<'_>) -> Result<Option<Bytes>> + Send + Sync>;

/// Is called on the store's thread, so that a room need not decode what it is sent.
pub type Reader = Box<dyn Fn(&Reply) + Send + Sync>;

/// Why each of an exchange's errands has been refused, by its place among them.
pub(crate) type Refusals = BTreeMap<usize, String>;

/// All that one room has to say to the store at one time. It also renews the lease.
#[derive(Default)]
pub struct Exchange {
    /// The lease's number, which is never used for another.
    pub lease: i64,
    /// Counts this lease's exchanges, from 1, so that one which is sent again is known.
    pub sequence: u64,
    /// Whether the lease holds nothing, so that it can begin if the store does not know it.
    pub may_begin: bool,
    /// Whether the lease ends with this, and lets go of everything.
    pub is_last: bool,
    /// To records that the lease holds.
    pub writes: Vec<Write>,
    /// Done after those.
    pub errands: Vec<Errand>,
    /// Profiles or rooms that it asks to hold.
    pub takes: Vec<Key>,
    /// Records that it only reads.
    pub reads: Vec<Key>,
    /// Sees the reply before the room can.
    pub reader: Option<Reader>,
}

impl Exchange {
    /// Whether it does no more than take, renew and let go.
    pub(crate) fn is_only_leases(&self) -> bool {
        self.errands.is_empty() && self.writes.iter().all(|it| it.data.is_none())
    }

    /// What it reads, apart from its errands, unless another lease is in its way.
    pub(crate) fn likely_reads(&self) -> Vec<Key> {
        let kept = self.writes.iter().filter(|it| it.data.is_none()).map(|it| &it.key);
        let players = self.takes.iter().filter(|key| key.kind == Kind::Profile);
        let named = kept.chain(&self.takes).chain(&self.reads).cloned();
        named
            .chain(players.map(|key| Kind::Ban.key(&key.name)))
            .chain([Kind::Lease.key(self.lease)])
            .collect()
    }
}

/// A change to a record that is held.
pub struct Write {
    /// Which.
    pub key: Key,
    /// With `None` it stays as it is.
    pub data: Option<Bytes>,
    /// Whether the lease then lets it go.
    pub releases: bool,
}

/// What became of an exchange that was not turned down.
#[derive(Debug, Default)]
pub struct Reply {
    /// For each errand, its answer or why it was refused.
    pub answers: Vec<std::result::Result<Option<Bytes>, String>>,
    /// For each take.
    pub taken: Vec<Taken>,
    /// For each read.
    pub read: Vec<Option<Bytes>>,
    /// The players whom the room should let go: each with their ban, or else because another room asks.
    pub wanted: Vec<(String, Option<Ban>)>,
}

/// What became of a take.
#[derive(Clone, Debug, PartialEq)]
pub enum Taken {
    /// The lease holds it. A new record is empty.
    Held(Bytes),
    /// Another does, and has been asked to let go.
    Busy {
        /// The address of its server, unless it has run out and will soon be revoked.
        server: Option<String>,
    },
    /// The player is kept out.
    Banned(Ban),
}

#[derive(Data, Clone, Default)]
pub(crate) struct Lease {
    server: String,
    /// In milliseconds since 1970.
    runs_out: i64,
    is_over: bool,
    /// Of its last exchange, with that one's answers and refusals.
    sequence: u64,
    answers: Vec<(Option<Bytes>, Option<String>)>,
    /// When another lease first found that it had run out.
    challenged_at: Option<i64>,
    wanted: Vec<(String, Option<Ban>)>,
}

impl Transaction<'_> {
    /// `None` if the lease has been revoked, in which case nothing is done.
    pub(crate) fn exchange(
        &mut self,
        asked: &Exchange,
        refused: &mut Refusals,
        settings: &Settings,
    ) -> Result<Option<Reply>> {
        let fresh = || Lease { sequence: asked.sequence - 1, ..Lease::default() };
        let known = self.get_decoded(&Kind::Lease.key(asked.lease))?;
        let Some(mut lease) = known.or(asked.may_begin.then(fresh)) else { return Ok(None) };
        let is_repeat = lease.sequence == asked.sequence;
        // A gap means that the database has gone back to a backup or a replica, and forgotten a promise.
        let is_in_order = is_repeat || lease.sequence + 1 == asked.sequence;
        if !is_in_order || (lease.is_over && !(is_repeat && asked.is_last)) {
            return Ok(None);
        }
        if !is_repeat {
            self.server = settings.server();
            asked.writes.iter().try_for_each(|write| self.write(asked.lease, write))?;
            let errands = asked.errands.iter().enumerate();
            lease.answers =
                errands.map(|it| self.run_errand(it, refused)).collect::<Result<_>>()?;
        }
        let taken = asked.takes.iter().map(|key| self.take(asked.lease, key, settings));
        let taken = taken.collect::<Result<_>>()?;
        let read = asked.reads.iter().map(|key| Ok(self.get(key)?.map(|record| record.data)));
        let read = read.collect::<Result<_>>()?;
        let answers =
            lease.answers.iter().cloned().map(|(answer, refusal)| refusal.map_or(Ok(answer), Err));
        let mut wanted = std::mem::take(&mut lease.wanted);
        // Such a request was for an earlier stay.
        wanted.retain(|(account, _)| !asked.takes.contains(&Kind::Profile.key(account)));
        let reply = Reply { answers: answers.collect(), taken, read, wanted };

        (lease.server, lease.runs_out) = (settings.server(), self.after(settings.lease));
        (lease.sequence, lease.is_over, lease.challenged_at) =
            (asked.sequence, asked.is_last, None);
        self.put_lease(asked.lease, &lease)?;
        Ok(Some(reply))
    }

    /// The record need not be read first: nobody can have taken it without revoking the lease.
    fn write(&mut self, lease: i64, write: &Write) -> Result {
        let data = match &write.data {
            Some(data) => data.clone(),
            None => self.get(&write.key)?.unwrap_or_default().data,
        };
        self.hold(write.key.clone(), data, Some(lease).filter(|_| !write.releases))
    }

    fn hold(&mut self, key: Key, data: Bytes, lease: Option<i64>) -> Result {
        let until = data.is_empty().then(|| self.after(LEASE_MEMORY));
        let is_needed = !data.is_empty() || lease.is_some();
        self.set(key, is_needed.then_some(Record { data, lease, until }))
    }

    /// One that is refused after it has written something fails the transaction, which is then tried without it.
    fn run_errand(
        &mut self,
        (number, errand): (usize, &Errand),
        refused: &mut Refusals,
    ) -> Result<(Option<Bytes>, Option<String>)> {
        if let Some(cause) = refused.get(&number) {
            return Ok((None, Some(cause.clone())));
        }
        self.has_written = false;
        let cause = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| errand(self))) {
            Ok(Ok(answer)) => return Ok((answer, None)),
            Ok(Err(Error::Refused(cause))) => cause,
            Ok(Err(passing)) => return Err(passing),
            Err(_) => "a function that the game gave the store has panicked".into(),
        };
        refused.insert(number, cause.clone());
        if self.has_written { Err(Error::Conflict) } else { Ok((None, Some(cause))) }
    }

    fn take(&mut self, lease: i64, key: &Key, settings: &Settings) -> Result<Taken> {
        if key.kind == Kind::Profile
            && let Some(ban) = self.ban_of(&key.name)?
        {
            return Ok(Taken::Banned(ban));
        }
        let record = self.get(key)?.unwrap_or_default();
        if record.lease != Some(lease)
            && let Some(busy) = self.challenge(key, &record, None, settings.grace)?
        {
            return Ok(busy);
        }
        self.hold(key.clone(), record.data.clone(), Some(lease))?;
        Ok(Taken::Held(record.data))
    }

    /// Asks whichever lease holds `record` to let it go. `None` if none does any longer.
    ///
    /// One that has run out is revoked, but only `grace` after it was first found so. When the database
    /// comes back from an outage all have run out, and those that live renew within that time.
    pub(crate) fn challenge(
        &mut self,
        key: &Key,
        record: &Record,
        ban: Option<&Ban>,
        grace: Duration,
    ) -> Result<Option<Taken>> {
        let Some(number) = record.lease else { return Ok(None) };
        let lease: Option<Lease> = self.get_decoded(&Kind::Lease.key(number))?;
        let Some(mut lease) = lease.filter(|lease| !lease.is_over) else { return Ok(None) };
        let now = self.after(Duration::ZERO);
        let (has_run_out, was_challenged) = (now >= lease.runs_out, lease.challenged_at.is_some());
        lease.challenged_at = lease.challenged_at.or(has_run_out.then_some(now));
        lease.is_over =
            lease.challenged_at.is_some_and(|since| now - since >= grace.as_millis() as i64);
        let is_news = key.kind == Kind::Profile
            && (ban.is_some() || lease.wanted.iter().all(|wanted| wanted.0 != key.name));
        lease.wanted.extend(is_news.then(|| (key.name.clone(), ban.cloned())));
        // A write would conflict with the holder's own, so asking again writes nothing.
        if has_run_out != was_challenged || is_news || lease.is_over {
            self.put_lease(number, &lease)?;
        }
        Ok((!lease.is_over).then(|| Taken::Busy { server: (!has_run_out).then_some(lease.server) }))
    }

    fn put_lease(&mut self, number: i64, lease: &Lease) -> Result {
        let life = if lease.is_over { ENDED_MEMORY } else { LEASE_MEMORY };
        self.put(Kind::Lease.key(number), Bytes::encoded(lease), Some(life))
    }
}
