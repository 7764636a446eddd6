//! The threads that take exchanges to the database, each over its own connection.

use crate::queue::{self, Job, purge_if_due};
use crate::store::{Shared, lock};
use crate::{Database, Error, Store};
use std::sync::{Arc, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};
use tickwind_workers::Duty;
use tracing::{error, info};

/// What is not urgent is taken up this many times between two writes of a room.
const GATHERINGS: u32 = 8;
/// The wait after a failure. It is well under a lease's grace.
const RETRY_AFTER: Duration = Duration::from_millis(200);
/// A job that has failed this often is worth reporting. Fewer may be conflicts, or a stale connection.
const QUIET_FAILURES: u32 = 2;

impl Store {
    pub(crate) fn start_threads(&self) {
        self.0.threads_started.call_once(|| {
            let began = Instant::now();
            for _ in 0..self.0.threads {
                let shared = Arc::downgrade(&self.0);
                let started =
                    thread::Builder::new().name("store".into()).spawn(move || work(&shared, began));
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
            self.hurry_all();
            self.poll();
            thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
}

/// It ends when the last handle is dropped. All count time from when they `began`, and so gather together.
fn work(store: &Weak<Shared>, began: Instant) {
    let (mut purged_at, mut gather_at) = (Some(Duration::ZERO), Duration::ZERO);
    Duty::Background.take_up();
    // So that no player waits for that. A failure is met again, and reported, by the first job.
    let mut connection = store.upgrade().and_then(|shared| (shared.connect)().ok());
    while let Some(shared) = store.upgrade() {
        let (mut queue, now) = (lock(&shared.queue), began.elapsed());
        let batch = queue.next_batch(now >= gather_at);
        if batch.is_empty() {
            let every = (shared.settings.write_every / GATHERINGS).max(Duration::from_millis(1));
            let wait = every - Duration::from_nanos_u128(now.as_nanos() % every.as_nanos());
            gather_at = now + wait;
            drop(shared.has_work.wait_timeout(queue, wait).unwrap_or_else(PoisonError::into_inner));
            continue;
        }
        drop(queue);
        attempt(&shared, batch, &mut connection);
        if let Some(database) = &mut connection {
            purge_if_due(&mut **database, began.elapsed(), &mut purged_at);
        }
    }
}

fn attempt(shared: &Shared, mut jobs: Vec<Job>, connection: &mut Option<Box<dyn Database>>) {
    let outcome = connection.take().map_or_else(&shared.connect, Ok).and_then(|database| {
        queue::attempt(&mut jobs, &mut **connection.insert(database), &shared.settings)
    });
    let is_conflict = outcome == Err(Error::Conflict);
    if outcome.is_err() && !is_conflict {
        *connection = None;
    }
    let failures = jobs[0].failures;
    let (store, is_persistent) = (&shared.name, failures >= QUIET_FAILURES);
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
    let pause = if is_conflict { Duration::from_millis(failures.into()) } else { RETRY_AFTER };
    let is_split = outcome.is_err() && jobs.len() > 1;
    jobs.into_iter().for_each(|job| queue.settle(job, outcome.is_ok()));
    drop(queue);
    if is_split {
        shared.has_work.notify_all();
    }
    if outcome.is_err() && is_persistent {
        thread::sleep(pause.min(RETRY_AFTER));
    }
}
