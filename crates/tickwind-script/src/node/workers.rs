//! Lending work to Node's worker threads, since only they can run scripts.
//!
//! A script keeps no state, so any worker can run any room. The invariant: the thread that lends a closure
//! waits until the worker has finished with it.

use super::RUNTIME;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Job {
    work: &'static mut (dyn FnMut() + Send),
    done: SyncSender<std::thread::Result<()>>,
}

struct Workers {
    /// The one that worked last is last, and is taken first, since its code is compiled and in the cache.
    idle: Vec<SyncSender<Job>>,
    waiting: VecDeque<Job>,
    is_closed: bool,
}

fn workers() -> MutexGuard<'static, Workers> {
    static WORKERS: Mutex<Workers> =
        Mutex::new(Workers { idle: Vec::new(), waiting: VecDeque::new(), is_closed: false });
    WORKERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does `work` here if this thread can run scripts, and otherwise on a worker. A panic there goes on here.
pub(super) fn lend(work: &mut (dyn FnMut() + Send)) {
    if RUNTIME.get().is_some() {
        return work();
    }
    // SAFETY: by the invariant, since `finished` yields nothing until the job has been done or dropped.
    let work = unsafe {
        std::mem::transmute::<&mut (dyn FnMut() + Send), &'static mut (dyn FnMut() + Send)>(work)
    };
    let ((done, finished), mut workers) = (sync_channel(1), workers());
    match workers.idle.pop() {
        Some(worker) => _ = worker.send(Job { work, done }),
        None => workers.waiting.push_back(Job { work, done }),
    }
    drop(workers);
    finished
        .recv()
        .expect("a worker finishes what it takes")
        .unwrap_or_else(|panic| resume_unwind(panic));
}

/// Waits for one job, and does it. False once there will be no more.
pub(super) fn work() -> bool {
    let ((offer, offered), mut workers) = (sync_channel(1), workers());
    match workers.waiting.pop_front() {
        Some(job) => _ = offer.send(job),
        None if workers.is_closed => return false,
        None => workers.idle.push(offer),
    }
    drop(workers);
    let Ok(Job { work, done }) = offered.recv() else { return false };
    _ = done.send(catch_unwind(AssertUnwindSafe(work)));
    true
}

/// How many jobs have no worker.
pub(super) fn wanted() -> usize {
    workers().waiting.len()
}

pub(super) fn close() {
    let mut workers = workers();
    (workers.is_closed, workers.idle) = (true, Vec::new());
}
