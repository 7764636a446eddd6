//! The handle that a host's rooms share.

use crate::queue::{Job, Queue, attempt, purge_if_due};
use crate::{Database, Error, Exchange, Plan, Reply, Result, Transaction};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

/// How often a transaction that is run directly is tried while others get in its way.
const MAX_CONFLICTS: usize = 20;

/// How a store treats its leases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// How long a room may be silent before what it holds can be taken from it. 10 s unless set.
    pub lease: Duration,
    /// How long such a room has to answer, once another asks. 1 s unless set.
    pub grace: Duration,
    /// How often a room writes what has changed, and so renews its lease. 2 s unless set.
    pub write_every: Duration,
    server: OnceLock<String>,
}

impl Default for Settings {
    fn default() -> Self {
        let [lease, grace, write_every] = [10, 1, 2].map(Duration::from_secs);
        Self { lease, grace, write_every, server: OnceLock::new() }
    }
}

impl Settings {
    /// The address at which players reach this server. Empty until it is [known](Self::set_server).
    pub fn server(&self) -> String {
        self.server.get().cloned().unwrap_or_default()
    }

    /// Only the first call counts.
    pub fn set_server(&self, address: &str) {
        _ = self.server.set(address.into());
    }
}

/// Where an exchange's reply will be.
#[derive(Clone, Default)]
pub struct Pending(Arc<OnceLock<std::result::Result<Reply, String>>>);

impl Pending {
    /// The reply, once it has come. An error says why the exchange was not written. Nor will any later
    /// one of that lease be.
    pub fn reply(&self) -> Option<&std::result::Result<Reply, String>> {
        self.0.get()
    }

    pub(crate) fn finish(&self, reply: std::result::Result<Reply, String>) {
        _ = self.0.set(reply);
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.reply(), Some(Err(_)))
    }
}

pub(crate) type Connect = Box<dyn Fn() -> Result<Box<dyn Database>> + Send + Sync>;

/// A queue of exchanges for one database. Cheap to clone.
#[derive(Clone)]
pub struct Store(pub(crate) Arc<Shared>);

/// The database of a store that has no threads, and when it last purged.
type Inline = (Option<Box<dyn Database>>, Option<Duration>);

pub(crate) struct Shared {
    pub settings: Settings,
    pub name: String,
    pub connect: Connect,
    /// How many threads work through the queue. With none, [`Store::poll`] does.
    pub threads: usize,
    pub queue: Mutex<Queue>,
    pub has_work: Condvar,
    inline: Mutex<Inline>,
    is_in_use: AtomicBool,
    next_number: AtomicU64,
    #[cfg(not(target_arch = "wasm32"))]
    pub threads_started: std::sync::Once,
}

impl Store {
    /// One that does its work in [`send`](Self::send) and [`poll`](Self::poll), with no thread. Programs
    /// that share the database need each their own random `seed`.
    pub fn inline(database: impl Database + 'static, settings: Settings, seed: u64) -> Self {
        let gone = || Err(Error::Unavailable("the store is gone".into()));
        let store = Self::new("memory".into(), Box::new(gone), 0, settings, seed);
        lock(&store.0.inline).0 = Some(Box::new(database));
        store
    }

    pub(crate) fn new(
        name: String,
        connect: Connect,
        threads: usize,
        settings: Settings,
        seed: u64,
    ) -> Self {
        let (queue, has_work, inline, is_in_use) = Default::default();
        Self(Arc::new(Shared {
            settings,
            name,
            connect,
            threads,
            queue,
            has_work,
            inline,
            is_in_use,
            next_number: seed.into(),
            #[cfg(not(target_arch = "wasm32"))]
            threads_started: std::sync::Once::new(),
        }))
    }

    /// What messages call it. It holds no password.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Whether anything has been asked of it. Until then a game that keeps nothing need not look for bans.
    pub fn is_in_use(&self) -> bool {
        self.0.is_in_use.load(Relaxed)
    }

    /// Makes that true.
    pub fn put_in_use(&self) {
        self.0.is_in_use.store(true, Relaxed);
    }

    /// Whether a reply can come while the caller only waits.
    pub fn has_threads(&self) -> bool {
        self.0.threads > 0
    }

    /// A number that no other call gives, on any server.
    pub fn fresh_number(&self) -> i64 {
        self.0.next_number.fetch_add(1, Relaxed) as i64
    }

    /// Queues the exchange that `draft` gives, behind the earlier ones of its lease, and never waits. It is
    /// tried until it is answered. One that is not `is_urgent` waits up to a quarter of a second for others, to share their transaction.
    pub fn send(
        &self,
        lease: i64,
        is_urgent: bool,
        draft: impl FnOnce() -> std::result::Result<Exchange, String> + Send + 'static,
    ) -> Pending {
        let pending = Pending::default();
        self.put_in_use();
        let needs_thread = {
            let queue = &mut *lock(&self.0.queue);
            let needs_thread = is_urgent && !queue.is_attended(lease);
            queue.hurry(|it| is_urgent && it == lease);
            queue.push(Job::new(lease, is_urgent, Box::new(draft), pending.clone()));
            needs_thread
        };
        #[cfg(not(target_arch = "wasm32"))]
        self.start_threads();
        if needs_thread {
            self.0.has_work.notify_one();
        }
        self.poll();
        pending
    }

    /// Makes what a lease has queued urgent.
    pub fn hurry(&self, lease: i64) {
        if lock(&self.0.queue).hurry(|it| it == lease) {
            self.0.has_work.notify_one();
        }
    }

    /// The same for every lease.
    pub fn hurry_all(&self) {
        if lock(&self.0.queue).hurry(|_| true) {
            self.0.has_work.notify_all();
        }
    }

    /// If it has no threads, tries once what is queued.
    pub fn poll(&self) {
        if self.has_threads() {
            return;
        }
        let (Some(database), purged_at) = &mut *lock(&self.0.inline) else { return };
        let queue = &mut *lock(&self.0.queue);
        for _ in 0..queue.len() {
            let Some(mut job) = queue.next() else { break };
            let outcome = attempt(std::slice::from_mut(&mut job), &mut **database, self.settings());
            queue.settle(job, outcome.is_ok());
            queue.failure =
                outcome.err().filter(|it| *it != Error::Conflict).map(|it| it.to_string());
            if let Ok(now) = database.begin(&Plan::default()) {
                database.roll_back();
                purge_if_due(&mut **database, now, purged_at);
            }
        }
    }

    /// Does `work` in one transaction, and waits for it. It is for starting up and for commands.
    pub fn run<T>(&self, work: impl Fn(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        self.put_in_use();
        let (connection, _) = &mut *lock(&self.0.inline);
        let mut attempt = || match connection {
            Some(database) => Transaction::run(&mut **database, &work),
            None => Transaction::run(&mut **connection.insert((self.0.connect)()?), &work),
        };
        let mut attempts = std::iter::repeat_with(&mut attempt).take(MAX_CONFLICTS);
        let outcome = attempts.find(|it| !matches!(it, Err(Error::Conflict)));
        if self.has_threads() {
            *connection = None;
        }
        outcome.unwrap_or(Err(Error::Conflict))
    }

    /// Why it is failing, if it is.
    pub fn failure(&self) -> Option<String> {
        lock(&self.0.queue).failure.clone()
    }

    /// How many exchanges wait, how many attempts have failed, and how many exchanges were turned down.
    pub fn counts(&self) -> (usize, u64, u64) {
        let queue = lock(&self.0.queue);
        (queue.len(), queue.failures, queue.losses)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
