//! A few threads that run many tasks, each when it is due.
//!
//! One idle thread, the *timekeeper*, sleeps until the next task is due, and then runs all that are due in turn,
//! since quick tasks that share a core only interrupt each other. A second, the *deputy*, has its own alarm for a
//! moment later and helps if some still wait, so nobody need be woken in the middle of a task. The others sleep
//! until they are called. A thread that stays in one task for long no longer counts, and another takes its place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use tickwind_workers::Duty;

/// How late a task may be before another thread takes it: while a core is free, and while none is.
const PATIENCE: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(4)];
/// A thread that has been in one task for this long is held up.
const HELD_UP: Duration = Duration::from_millis(50);
/// As much as a first thread has, on which the game ran when it was tried alone.
const STACK_BYTES: usize = 8 << 20;

pub(super) type TaskId = u64;

pub(super) trait Task: Send {
    /// Does what is due. It must not panic.
    fn run(&mut self) -> Next;
}

/// When a task is to run again, unless it is [woken](Pool::wake) sooner.
pub(super) enum Next {
    At(Instant),
    WhenWoken,
    Never,
}

/// Its threads end once it is dropped and they have finished what they are running.
pub(super) struct Pool(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    for_timekeeper: Condvar,
    for_others: Condvar,
    cores: usize,
}

#[derive(Default)]
struct State {
    waiting: BTreeMap<TaskId, (Box<dyn Task>, Option<Instant>)>,
    agenda: BTreeSet<(Instant, TaskId)>,
    running: BTreeMap<TaskId, Running>,
    threads: usize,
    has_timekeeper: bool,
    /// When the deputy wakes, if there is one.
    deputy: Option<Instant>,
    is_closed: bool,
}

struct Running {
    began: Instant,
    /// On which it began.
    core: Option<usize>,
    /// Whether it has been woken since.
    is_woken: bool,
}

impl Pool {
    /// Threads start as they are needed.
    pub fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let (state, for_timekeeper, for_others) = Default::default();
        Self(Arc::new(Shared { state, for_timekeeper, for_others, cores }))
    }

    /// Runs `task` as soon as a thread is free.
    pub fn add(&self, id: TaskId, task: Box<dyn Task>) {
        let mut state = self.0.lock();
        self.0.schedule(&mut state, id, task, Some(Instant::now()));
        self.0.find_timekeeper(&mut state);
    }

    /// Has a task run at once, or again at once if it is running.
    pub fn wake(&self, id: TaskId) {
        let mut state = self.0.lock();
        if let Some((task, due)) = state.waiting.remove(&id) {
            due.inspect(|&due| _ = state.agenda.remove(&(due, id)));
            let now = Instant::now();
            self.0.schedule(&mut state, id, task, Some(due.map_or(now, |due| due.min(now))));
            self.0.find_timekeeper(&mut state);
        } else if let Some(running) = state.running.get_mut(&id) {
            running.is_woken = true;
        }
    }

    /// Replaces the threads that are held up, if tasks wait for them. Call it many times a second.
    pub fn watch(&self) {
        self.0.find_timekeeper(&mut self.0.lock());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.for_timekeeper.notify_all();
        self.0.for_others.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn schedule(&self, state: &mut State, id: TaskId, task: Box<dyn Task>, due: Option<Instant>) {
        state.waiting.insert(id, (task, due));
        state.agenda.extend(due.map(|due| (due, id)));
        if state.has_timekeeper && state.agenda.first().is_some_and(|first| first.1 == id) {
            self.for_timekeeper.notify_one();
        }
    }

    /// How many threads there may be just now, which is two a core and those that are held up. So a slow task
    /// shares its core with quick ones, and does not keep them waiting.
    fn allowance(&self, state: &State) -> usize {
        let now = Instant::now();
        2 * self.cores + state.running.values().filter(|it| now > it.began + HELD_UP).count()
    }

    /// Sees that some thread will take the next task, if one can.
    fn find_timekeeper(self: &Arc<Self>, state: &mut State) {
        let Some(&(due, _)) = state.agenda.first() else { return };
        if state.has_timekeeper || state.deputy.is_some_and(|alarm| alarm <= due + PATIENCE[1]) {
            return;
        }
        if state.threads > state.running.len() {
            self.for_others.notify_one();
        } else if state.threads < self.allowance(state) {
            let (shared, thread) = (self.clone(), thread::Builder::new().name("rooms".into()));
            // If the system refuses, the next look tries again.
            state.threads +=
                usize::from(thread.stack_size(STACK_BYTES).spawn(move || shared.work()).is_ok());
        }
    }

    /// When this thread, which has been idle, is to take a task that is `due`. The system wakes a thread on a
    /// free core if it has one, so one that finds itself on a task's core is only interrupting that.
    fn time_to_help(&self, state: &State, due: Instant) -> Instant {
        let core = this_core();
        let interrupts = core.is_some() && state.running.values().any(|it| it.core == core);
        match state.running.len() {
            0 => due,
            busy => due + PATIENCE[usize::from(interrupts || busy >= self.cores)],
        }
    }

    fn work(self: Arc<Self>) {
        Duty::Ticks.take_up();
        let (mut state, mut has_slept) = (self.lock(), true);
        while !state.is_closed {
            let now = Instant::now();
            let start =
                |due| if has_slept && due <= now { self.time_to_help(&state, due) } else { due };
            let first = state.agenda.first().map(|&(due, id)| (start(due), id));
            has_slept = first.is_none_or(|(start, _)| start > now);
            match first {
                Some((_, id)) if !has_slept => state = self.run(state, id, now),
                _ if state.has_timekeeper && state.threads > self.allowance(&state) => break,
                Some((start, _)) if !state.has_timekeeper => {
                    state.has_timekeeper = true;
                    let woken = self.for_timekeeper.wait_timeout(state, start - now);
                    state = woken.unwrap_or_else(PoisonError::into_inner).0;
                    state.has_timekeeper = false;
                }
                _ => state = self.stand_by(state, now),
            }
        }
        state.threads -= 1;
    }

    /// Sleeps until it is called, or as the deputy, who looks after the task that is second on the agenda.
    fn stand_by<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        now: Instant,
    ) -> MutexGuard<'a, State> {
        let (None, Some(&(due, _))) = (state.deputy, state.agenda.iter().nth(1)) else {
            return self.for_others.wait(state).unwrap_or_else(PoisonError::into_inner);
        };
        let alarm = due.max(now) + PATIENCE[0];
        state.deputy = Some(alarm);
        let woken = self.for_others.wait_timeout(state, alarm - now);
        state = woken.unwrap_or_else(PoisonError::into_inner).0;
        state.deputy = None;
        state
    }

    /// Runs the task that is first on the agenda.
    fn run<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
        id: TaskId,
        now: Instant,
    ) -> MutexGuard<'a, State> {
        state.agenda.pop_first();
        let (mut task, _) = state.waiting.remove(&id).expect("what is on the agenda is waiting");
        state.running.insert(id, Running { began: now, core: this_core(), is_woken: false });
        self.find_timekeeper(&mut state);
        drop(state);
        let (task, due) = match task.run() {
            Next::At(time) => (Some(task), Some(time)),
            Next::WhenWoken => (Some(task), None),
            Next::Never => {
                drop(task);
                (None, None)
            }
        };
        let mut state = self.lock();
        let is_woken = state.running.remove(&id).is_some_and(|it| it.is_woken);
        if let Some(task) = task {
            self.schedule(&mut state, id, task, is_woken.then(Instant::now).or(due));
        }
        state
    }
}

/// The one that this thread is on, where the system says.
fn this_core() -> Option<usize> {
    #[cfg(target_os = "linux")]
    return nix::sched::sched_getcpu().ok();
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc::{Receiver, Sender, channel};

    /// Waits for a word if it has a `gate`, and then says that it has run.
    struct Probe {
        gate: Option<Receiver<()>>,
        ran: Sender<thread::ThreadId>,
    }

    impl Task for Probe {
        fn run(&mut self) -> Next {
            self.gate.iter().for_each(|gate| _ = gate.recv());
            _ = self.ran.send(thread::current().id());
            Next::WhenWoken
        }
    }

    /// Does nothing the first time, and is due again then.
    struct Later(Option<Instant>, Probe);

    impl Task for Later {
        fn run(&mut self) -> Next {
            self.0.take().map_or_else(|| self.1.run(), Next::At)
        }
    }

    #[test]
    fn a_task_that_is_due_with_one_that_sticks_runs_with_nobody_called() {
        let (pool, (ran, runs), (_open, gate)) = (Pool::new(), channel(), channel());
        let due = Some(Instant::now() + Duration::from_millis(100));
        for (id, gate) in [(0, Some(gate)), (1, None)] {
            pool.add(id, Box::new(Later(due, Probe { gate, ran: ran.clone() })));
        }
        assert!(runs.recv_timeout(Duration::from_secs(20)).is_ok());
    }

    #[test]
    fn tasks_run_when_woken_though_more_are_stuck_than_there_are_threads() {
        let (pool, (ran, runs)) = (Pool::new(), channel());
        let stuck = 2 * pool.0.cores as u64 + 1;
        let gates = (0..stuck).map(|id| {
            let (open, gate) = channel();
            pool.add(id, Box::new(Probe { gate: Some(gate), ran: channel().0 }));
            open
        });
        let _gates: Vec<Sender<()>> = gates.collect();
        (stuck..stuck + 500)
            .for_each(|id| pool.add(id, Box::new(Probe { gate: None, ran: ran.clone() })));
        let next = || {
            let mut tries = (0..2000).map(|_| {
                pool.watch();
                runs.recv_timeout(Duration::from_millis(10))
            });
            tries.find_map(Result::ok).expect("a task runs")
        };
        let mut threads: Vec<_> = (0..500).map(|_| format!("{:?}", next())).collect();
        threads.sort();
        threads.dedup();
        assert!(threads.len() < 100 + 2 * pool.0.cores, "{} threads", threads.len());
        assert!(runs.try_recv().is_err());
        pool.wake(stuck + 7);
        next();
    }
}
