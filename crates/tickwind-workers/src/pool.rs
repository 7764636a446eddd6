//! Threads that join in a borrowed job, with no allocation for each.
//!
//! **Invariant:** a thread takes the job from the slot and counts itself as `working` under one
//! lock, and [`Pool::share`] does not return or unwind until the job is out of the slot and nobody is
//! working. So no thread uses the job after its borrow has ended.
#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// How often an idle thread looks for work before it sleeps: long enough to bridge the serial
/// stretches of a step, since waking takes tens of microseconds.
const SPINS_BEFORE_SLEEP: u32 = 10_000;

type Job<'a> = &'a (dyn Fn() + Sync);

pub(super) struct Pool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    slot: Mutex<Slot>,
    posted: Condvar,
    /// How many more threads may join in. It changes only under the lock.
    vacancies: AtomicUsize,
    working: AtomicUsize,
}

#[derive(Default)]
struct Slot {
    job: Option<Job<'static>>,
    panic: Option<Box<dyn Any + Send>>,
    is_stopping: bool,
}

impl Pool {
    /// Up to `count` threads. Those that cannot be started are done without.
    pub fn start(count: usize) -> Self {
        let shared = Arc::new(Shared::default());
        let threads = (0..count).filter_map(|_| {
            let shared = shared.clone();
            thread::Builder::new().name("tickwind-worker".into()).spawn(move || shared.serve()).ok()
        });
        Self { threads: threads.collect(), shared }
    }

    /// Calls `own`, and lets up to `helpers` threads call `job` if they come before that returns.
    pub fn share(&self, helpers: usize, job: Job<'_>, own: impl FnOnce()) {
        let shared = &*self.shared;
        let mut slot = shared.lock();
        // SAFETY: only the lifetime changes, and the module's invariant keeps uses within the true one.
        slot.job = Some(unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) });
        shared.vacancies.store(helpers, Ordering::Relaxed);
        drop(slot);
        shared.posted.notify_all();

        let own = catch_unwind(AssertUnwindSafe(own));
        let mut slot = shared.lock();
        slot.job = None;
        shared.vacancies.store(0, Ordering::Relaxed);
        drop(slot);
        super::wait_until(|| shared.working.load(Ordering::Acquire) == 0);
        let others = shared.lock().panic.take();
        if let Some(panic) = own.err().or(others) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.lock().is_stopping = true;
        self.shared.posted.notify_all();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Slot> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self) {
        while let Some(job) = self.next_job() {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(job)) {
                self.lock().panic = Some(panic);
            }
            self.working.fetch_sub(1, Ordering::Release);
        }
    }

    fn next_job(&self) -> Option<Job<'static>> {
        let is_idle = || self.vacancies.load(Ordering::Relaxed) == 0;
        (0..SPINS_BEFORE_SLEEP).take_while(|_| is_idle()).for_each(|_| std::hint::spin_loop());
        let slot = self.posted.wait_while(self.lock(), |slot| is_idle() && !slot.is_stopping);
        let slot = slot.unwrap_or_else(PoisonError::into_inner);
        let job = slot.job?;
        self.vacancies.fetch_sub(1, Ordering::Relaxed);
        self.working.fetch_add(1, Ordering::Relaxed);
        Some(job)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helpers_panic_reaches_the_caller_and_the_pool_works_on() {
        let (pool, caller, arrived) = (Pool::start(1), thread::current().id(), AtomicUsize::new(0));
        let meet = |count| {
            arrived.fetch_add(1, Ordering::SeqCst);
            crate::wait_until(|| arrived.load(Ordering::SeqCst) == count);
        };
        let job = || {
            meet(2);
            assert_eq!(thread::current().id(), caller);
        };
        assert!(catch_unwind(AssertUnwindSafe(|| pool.share(1, &job, job))).is_err());
        pool.share(1, &|| meet(4), || meet(4));
    }
}
