//! Telling every client of a tick, on several threads when there are many.
//!
//! Each session is *prepared*, then *informed* of the snapshot, and then *corrected*. The first two
//! read only the replicated world, so any thread can do them. Correcting reads the world, which only the
//! server's own can. So the others prepare while it simulates. Then they go ahead along the line,
//! informing, and it follows, correcting and doing whatever they have not. No byte that a client is
//! sent depends on which thread made it.

use super::ServerSettings;
use super::outbox::Outbox;
use super::session::Session;
use crate::prediction::SharedChecking;
use crate::replication::{ReplicatedWorld, Scratch};
use smallvec::SmallVec;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tickwind_sim::{PlayerId, Simulation};
use tickwind_workers::Workers;

/// It takes about this many sessions to repay the waking of a thread.
const SESSIONS_A_THREAD: usize = 16;

/// One tick, as all threads may see it.
#[derive(Clone, Copy)]
pub(super) struct TickContext<'a> {
    pub now: Duration,
    pub replicated: &'a ReplicatedWorld,
    pub is_snapshot: bool,
}

pub(super) struct Broadcaster {
    workers: Workers,
    scratch: Scratch,
    /// What each of the other threads informs with.
    per_thread: Vec<(Scratch, Outbox)>,
    /// They go after the snapshots, since what they rest on may be in those.
    syncs: Outbox,
    pub checking: SharedChecking,
}

struct Queued<'a> {
    session: &'a mut Session,
    is_informed: bool,
}

impl Broadcaster {
    pub fn new(threads: usize) -> Self {
        let threads = threads.clamp(1, PlayerId::LIMIT / SESSIONS_A_THREAD);
        let per_thread = (1..threads).map(|_| Default::default()).collect();
        let (scratch, syncs, checking) = Default::default();
        Self { workers: Workers::new(threads), scratch, per_thread, syncs, checking }
    }

    /// Calls `simulate`, and meanwhile has other threads prepare as many `sessions` as they can.
    pub fn prepare_beside<'a, T>(
        &mut self,
        sessions: impl ExactSizeIterator<Item = &'a mut Session> + Send,
        replicated: &ReplicatedWorld,
        simulate: impl FnOnce() -> T,
    ) -> T {
        let threads = if replicated.can_inform_without_world() { sessions.len() } else { 0 };
        let (left, unclaimed) =
            (Mutex::new(Some(sessions)), Mutex::new(self.per_thread.iter_mut()));
        let prepare = || {
            let Some((scratch, _)) = lock(&unclaimed).next() else { return };
            let next = || lock(&left).as_mut()?.next();
            std::iter::from_fn(next).for_each(|session| session.prepare(replicated, scratch));
        };
        let mut outcome = None;
        self.workers.run_beside(threads / SESSIONS_A_THREAD, &prepare, || {
            outcome = Some(simulate());
            *lock(&left) = None;
        });
        outcome.expect("the caller's own work is always done")
    }

    /// Prepares those that no other thread has.
    pub fn prepare<'a>(
        &mut self,
        all: impl Iterator<Item = &'a mut Session>,
        replicated: &ReplicatedWorld,
    ) {
        all.for_each(|session| session.prepare(replicated, &mut self.scratch));
    }

    /// `sessions` are in order of seat.
    pub fn run<'a>(
        &mut self,
        sessions: impl Iterator<Item = &'a mut Session>,
        context: TickContext<'_>,
        simulation: &Simulation,
        settings: &ServerSettings,
        outbox: &mut Outbox,
    ) {
        let Self { workers, scratch, per_thread, syncs, checking } = self;
        let mut line = SmallVec::<[_; PlayerId::LIMIT]>::new();
        line.extend(sessions.map(|session| Mutex::new(Queued { session, is_informed: false })));
        let first = line.partition_point(|it| lock(it).session.player < checking.first_in_line());
        line.rotate_left(first);

        let is_shareable = context.is_snapshot && context.replicated.can_inform_without_world();
        let threads = if is_shareable { line.len() / SESSIONS_A_THREAD } else { 1 };
        let unclaimed = Mutex::new(per_thread.iter_mut());
        let go_ahead = || {
            let Some((scratch, outbox)) = lock(&unclaimed).next() else { return };
            for mut next in line.iter().filter_map(|next| next.try_lock().ok()) {
                next.inform(context, None, scratch, outbox);
            }
        };
        workers.run_beside(threads, &go_ahead, || {
            for (at, next) in line.iter().enumerate() {
                let mut later = line[at + 1..].iter().filter_map(|later| later.try_lock().ok());
                // While another thread has the next one, this thread goes ahead too.
                let mut next = loop {
                    if let Ok(next) = next.try_lock() {
                        break next;
                    }
                    let Some(mut later) = later.next() else { break lock(next) };
                    later.inform(context, Some(simulation), scratch, outbox);
                };
                next.inform(context, Some(simulation), scratch, outbox);
                next.session.correct(context, simulation, settings, checking, syncs);
            }
        });
        per_thread.iter_mut().for_each(|(_, theirs)| outbox.append(theirs));
        outbox.append(syncs);
    }
}

impl Queued<'_> {
    fn inform(
        &mut self,
        context: TickContext<'_>,
        world: Option<&Simulation>,
        scratch: &mut Scratch,
        outbox: &mut Outbox,
    ) {
        if !std::mem::replace(&mut self.is_informed, true) {
            self.session.inform(context, world, scratch, outbox);
        }
    }
}

/// A panic reaches the server's thread in any case.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
