//! A small pool of threads that join in borrowed work. They start on first use, and small jobs never
//! reach them. A physics world has one pool, and a server has another for its snapshots.

mod duty;
mod pool;

pub use duty::Duty;

use pool::Pool;
use std::sync::{Mutex, OnceLock};

/// How often a waiting thread looks before it offers its core to others.
const SPINS_BEFORE_YIELD: u32 = 2000;

/// Threads to share borrowed work with.
pub struct Workers {
    threads: usize,
    pool: OnceLock<Pool>,
}

impl Workers {
    /// `threads` counts the caller's.
    pub fn new(threads: usize) -> Self {
        Self {
            threads: if cfg!(target_family = "wasm") { 1 } else { threads },
            pool: OnceLock::new(),
        }
    }

    /// How many items go in a batch, given the least that repays waking a thread. Many batches
    /// for each thread even out their loads.
    pub fn batch_size(&self, items: usize, least: usize) -> usize {
        if self.threads <= 1 || items < 2 * least {
            return items.max(1);
        }
        items.div_ceil(16 * self.threads).max(least)
    }

    /// Calls `job` on each batch, on any thread.
    pub fn for_each<I>(&self, batches: I, job: impl Fn(I::Item) + Sync)
    where
        I: ExactSizeIterator + Send,
    {
        let threads = batches.len();
        let batches = Mutex::new(batches);
        let next = || batches.lock().ok()?.next();
        self.run(threads, &|| std::iter::from_fn(next).for_each(&job));
    }

    /// Calls `job` on the caller's thread, and on up to `threads` in all. It must find its own work,
    /// since any number of the others may come too late.
    pub fn run(&self, threads: usize, job: &(dyn Fn() + Sync)) {
        self.run_beside(threads, job, job);
    }

    /// As `run`, but the caller's thread calls `own` in place of `job`.
    pub fn run_beside(&self, threads: usize, job: &(dyn Fn() + Sync), own: impl FnOnce()) {
        match threads.min(self.threads) {
            threads @ 2.. => {
                let pool = self.pool.get_or_init(|| Pool::start(self.threads - 1));
                pool.share(threads - 1, job, own);
            }
            _ => own(),
        }
    }
}

/// Waits for another thread to finish something short.
pub fn wait_until(done: impl Fn() -> bool) {
    let mut spins = 0_u32;
    while !done() {
        spins = spins.saturating_add(1);
        if spins < SPINS_BEFORE_YIELD { std::hint::spin_loop() } else { std::thread::yield_now() }
    }
}

/// One output list for each batch, reusing the lists' memory from step to step.
pub fn outputs<T: Default>(lists: &mut Vec<T>, batches: usize) -> &mut [T] {
    if lists.len() < batches {
        lists.resize_with(batches, T::default);
    }
    &mut lists[..batches]
}
