//! The solver's work as a list of tasks in stages, and how threads get through it.

use super::bodies::Table;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use tickwind_workers::{Workers, wait_until};

/// What is done to each item in a stage.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pass {
    Accelerate,
    Integrate,
    TurnInertia,
    Stiffen,
    /// Adds the second table to the first, times a sign.
    Add([Table; 2], f32),
    Contacts(Op),
    Balls(Op),
    JointLanes(Op),
    Joints(Op),
    Trees(Op),
    /// All of them as one item, since several may stand on one body.
    Legs(Op),
}

/// What every kind of constraint does.
#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Prepare,
    WarmStart,
    Push,
    Relax { is_last: bool },
    Finish,
}

pub(super) struct Task {
    pub pass: Pass,
    pub items: Range<usize>,
    /// The number of tasks in earlier stages, all of which must be done before this starts.
    after: usize,
}

#[derive(Default)]
pub(super) struct Schedule {
    tasks: Vec<Task>,
    items_per_task: usize,
}

impl Schedule {
    pub fn reset(&mut self, items_per_task: usize) {
        self.tasks.clear();
        self.items_per_task = items_per_task;
    }

    /// Adds a stage. Its items must be independent of each other.
    pub fn stage(&mut self, pass: Pass, items: Range<usize>) {
        let (after, size) = (self.tasks.len(), self.items_per_task);
        let runs = items.clone().step_by(size).map(|at| at..items.end.min(at.saturating_add(size)));
        self.tasks.extend(runs.map(|items| Task { pass, items, after }));
    }

    /// Threads take tasks in order. None waits for another to arrive, only for work that has been
    /// taken, so a thread that is slow to wake holds nothing up.
    pub fn run(&self, workers: &Workers, threads: usize, work: &(dyn Fn(&Task) + Sync)) {
        if threads == 1 {
            return self.tasks.iter().for_each(work);
        }
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        workers.run(threads, &|| {
            while let Some(task) = self.tasks.get(next.fetch_add(1, Ordering::Relaxed)) {
                wait_until(|| done.load(Ordering::Acquire) >= task.after);
                let _counted = CountOnDrop(&done);
                work(task);
            }
        });
    }
}

/// Counts a task as done even if it panics, so that the panic surfaces instead of a hang.
struct CountOnDrop<'a>(&'a AtomicUsize);

impl Drop for CountOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::AcqRel);
    }
}
