//! The threads that take exchanges to the database, each over its own connection.

use crate::queue::{Job, purge_if_due};
use crate::store::{Shared, lock};
use crate::{Database, Error, Store};
use std::sync::{Arc, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};
use tracing::{error, info};

/// How often a thread looks for work that has not woken it.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// The wait after a failure. It is well under a lease's grace.
const RETRY_AFTER: Duration = Duration::from_millis(200);
/// A job that has failed this often is worth reporting. Fewer may be conflicts, or a stale connection.
const QUIET_FAILURES: u32 = 2;

impl Store {
    pub(crate) fn start_threads(&self) {
        self.0.threads_started.call_once(|| {
            for _ in 0..self.0.threads {
                let shared = Arc::downgrade(&self.0);
                let started =
                    thread::Builder::new().name("store".into()).spawn(move || work(&shared));
                _ = started.inspect_err(|cause| {
                    error!(event = "unsaved", "the store has no thread: {cause}")
                });
            }
        });
    }

    /// Waits until all that is queued has been answered.
    ///
    /// # Errors
    /// If that takes longer than `patience`.
    pub fn flush(&self, patience: Duration) -> Result<(), String> {
        let began = Instant::now();
        while self.counts().0 > 0 {
            if began.elapsed() > patience {
                let cause = self.failure().unwrap_or("it does not answer".into());
                return Err(format!(
                    "the last changes did not reach the store {}: {cause}",
                    self.name()
                ));
            }
            self.0.has_work.notify_all();
            self.poll();
            thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
}

/// It ends when the last handle is dropped.
fn work(store: &Weak<Shared>) {
    let (mut purged_at, began) = (Some(Duration::ZERO), Instant::now());
    wait_for_turns();
    // So that no player waits for that. A failure is met again, and reported, by the first job.
    let mut connection = store.upgrade().and_then(|shared| (shared.connect)().ok());
    while let Some(shared) = store.upgrade() {
        let mut queue = lock(&shared.queue);
        let Some(job) = queue.next() else {
            drop(
                shared
                    .has_work
                    .wait_timeout(queue, LOOK_EVERY)
                    .unwrap_or_else(PoisonError::into_inner),
            );
            continue;
        };
        drop(queue);
        attempt(&shared, job, &mut connection);
        if let Some(database) = &mut connection {
            purge_if_due(&mut **database, began.elapsed(), &mut purged_at);
        }
    }
}

/// Keeps this thread from interrupting a tick when it wakes. Its share of the processor stays the same.
#[allow(unsafe_code, reason = "the standard library has no call for it")]
fn wait_for_turns() {
    #[cfg(target_os = "linux")]
    // SAFETY: all zeros is a valid `sched_param`, which the call only reads. If it fails, nothing changes.
    unsafe {
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_BATCH, &std::mem::zeroed());
    }
}

fn attempt(shared: &Shared, mut job: Job, connection: &mut Option<Box<dyn Database>>) {
    let outcome = connection
        .take()
        .map_or_else(&shared.connect, Ok)
        .and_then(|database| job.attempt(&mut **connection.insert(database), &shared.settings));
    let is_conflict = outcome == Err(Error::Conflict);
    if outcome.is_err() && !is_conflict {
        *connection = None;
    }
    let (store, is_persistent) = (&shared.name, job.failures >= QUIET_FAILURES);
    let mut queue = lock(&shared.queue);
    match &outcome {
        Ok(()) if queue.failure.take().is_some() => {
            info!(event = "saved", "the store {store} answers again")
        }
        Err(cause) if is_persistent && !is_conflict => {
            queue.failures += 1;
            if queue.failure.replace(cause.to_string()).is_none() {
                error!(event = "unsaved", reason = %cause, "the store {store} is failing: {cause}");
            }
        }
        _ => {}
    }
    let pause = if is_conflict { Duration::from_millis(job.failures.into()) } else { RETRY_AFTER };
    queue.settle(job, outcome.is_ok());
    drop(queue);
    if outcome.is_err() && is_persistent {
        thread::sleep(pause.min(RETRY_AFTER));
    }
}
