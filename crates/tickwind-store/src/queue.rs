//! The exchanges that wait, and the order in which they may be tried.

use crate::exchange::Refusals;
use crate::{Database, Exchange, Pending, Plan, Result, Settings, Transaction};
use std::collections::{BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// How often expired records are deleted.
const PURGE_EVERY: Duration = Duration::from_secs(60);

/// How many urgent jobs may go ahead of another, so that none starves.
const MAX_OVERTAKEN: u32 = 8;

/// The most jobs in one transaction.
#[cfg(not(target_arch = "wasm32"))]
const MAX_BATCH: usize = 32;

/// Gives an exchange, on the thread that sends it, so that a room need not encode what it writes.
pub(crate) type Draft = Box<dyn FnOnce() -> std::result::Result<Exchange, String> + Send>;

pub(crate) struct Job {
    lease: i64,
    is_urgent: bool,
    overtaken: u32,
    draft: Option<Draft>,
    exchange: Option<Exchange>,
    refused: Refusals,
    pending: Pending,
    /// How often it has been tried.
    pub failures: u32,
}

impl Job {
    pub fn new(lease: i64, is_urgent: bool, draft: Draft, pending: Pending) -> Self {
        Self {
            lease,
            is_urgent,
            overtaken: 0,
            draft: Some(draft),
            exchange: None,
            refused: Refusals::new(),
            pending,
            failures: 0,
        }
    }

    fn make_exchange(&mut self) {
        let Some(draft) = self.draft.take() else { return };
        let made = catch_unwind(AssertUnwindSafe(draft));
        match made.unwrap_or_else(|_| Err("encoding it panicked".into())) {
            Ok(exchange) => self.exchange = Some(exchange),
            Err(cause) => {
                self.pending.finish(Err(format!("what it holds cannot be stored: {cause}")))
            }
        }
    }
}

/// Does jobs in one transaction, most of whose cost is the same however little it writes. On an error they
/// must be tried again, since it is not known whether they took effect.
pub(crate) fn attempt(
    jobs: &mut [Job],
    database: &mut dyn Database,
    settings: &Settings,
) -> Result {
    jobs.iter_mut().for_each(Job::make_exchange);
    let made = jobs
        .iter_mut()
        .filter_map(|it| Some((it.exchange.as_ref()?, &mut it.refused, &it.pending)));
    let mut made: Vec<_> = made.collect();
    if made.is_empty() {
        return Ok(());
    }
    let plan = Plan {
        likely: made.iter().flat_map(|(exchange, ..)| exchange.likely_reads()).collect(),
        is_only_leases: made.iter().all(|(exchange, ..)| exchange.is_only_leases()),
    };
    let replies: Vec<_> = Transaction::run_planned(database, plan, |it| {
        made.iter_mut()
            .map(|(exchange, refused, _)| it.exchange(exchange, refused, settings))
            .collect()
    })?;
    for ((exchange, _, pending), reply) in made.into_iter().zip(replies) {
        if let Some((reader, reply)) = exchange.reader.as_ref().zip(reply.as_ref()) {
            _ = catch_unwind(AssertUnwindSafe(|| reader(reply)));
        }
        pending.finish(
            reply.ok_or_else(|| "its lease has run out, and another has taken over".into()),
        );
    }
    Ok(())
}

/// Each lease's jobs are done one at a time, in order.
#[derive(Default)]
pub(crate) struct Queue {
    waiting: VecDeque<Job>,
    running: BTreeSet<i64>,
    /// Why the last attempt failed, unless one has succeeded since.
    pub failure: Option<String>,
    pub failures: u64,
    /// How many jobs have ended without being written, for good.
    pub losses: u64,
}

impl Queue {
    pub fn push(&mut self, job: Job) {
        self.waiting.push_back(job);
    }

    /// A lease that somebody waits for goes first.
    pub fn next(&mut self) -> Option<Job> {
        let mut free = self.waiting.iter().filter(|job| self.is_free(job));
        let first = free.clone().next().filter(|job| job.overtaken >= MAX_OVERTAKEN);
        let urgent = first.or_else(|| free.clone().find(|job| job.is_urgent && job.failures == 0));
        let lease = urgent.or_else(|| free.next())?.lease;
        let at = self.waiting.iter().position(|job| job.lease == lease)?;
        self.waiting.range_mut(..at).for_each(|job| job.overtaken += 1);
        self.waiting.remove(at).inspect(|job| _ = self.running.insert(job.lease))
    }

    /// The [`next`](Self::next) job, and those that may share its transaction: as urgent as it is, so that nobody
    /// waits for what can wait, and never one that has failed, which may be the cause. Jobs that are not urgent
    /// are left to gather, unless it `is_time` for them.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn next_batch(&mut self, is_time: bool) -> Vec<Job> {
        let is_pressing = |job: &Job| (job.is_urgent || job.failures > 0) && self.is_free(job);
        let first = (is_time || self.waiting.iter().any(is_pressing)).then(|| self.next());
        let mut batch = Vec::from_iter(first.flatten());
        let Some(&Job { failures: 0, is_urgent, .. }) = batch.first() else { return batch };
        let (mut passed, mut at) = (BTreeSet::new(), 0);
        while let Some(job) = self.waiting.get(at).filter(|_| batch.len() < MAX_BATCH) {
            let is_next_of_lease = passed.insert(job.lease) && self.is_free(job);
            if is_next_of_lease && job.failures == 0 && job.is_urgent == is_urgent {
                self.running.insert(job.lease);
                batch.extend(self.waiting.remove(at));
            } else {
                at += 1;
            }
        }
        batch
    }

    fn is_free(&self, job: &Job) -> bool {
        !self.running.contains(&job.lease)
    }

    /// Whether a thread has one of this lease's jobs or has been woken for one, and so will see to the rest.
    pub fn is_attended(&self, lease: i64) -> bool {
        self.running.contains(&lease)
            || self.waiting.iter().any(|job| job.lease == lease && job.is_urgent)
    }

    /// Makes the waiting jobs of these leases urgent. Says whether there were any that were not.
    pub fn hurry(&mut self, is_wanted: impl Fn(i64) -> bool) -> bool {
        let slow = self.waiting.iter_mut().filter(|job| !job.is_urgent && is_wanted(job.lease));
        slow.map(|job| job.is_urgent = true).count() > 0
    }

    /// Takes back a job from [`next`](Self::next). One that has failed goes behind other leases', so
    /// that it cannot hold them up.
    pub fn settle(&mut self, mut job: Job, is_done: bool) {
        self.running.remove(&job.lease);
        if is_done {
            self.losses += u64::from(job.pending.has_failed());
            return;
        }
        job.failures += 1;
        let (own, others) = self.waiting.drain(..).partition(|it| it.lease == job.lease);
        self.waiting = others;
        self.waiting.push_back(job);
        self.waiting.extend::<VecDeque<Job>>(own);
    }

    pub fn len(&self) -> usize {
        self.waiting.len() + self.running.len()
    }
}

/// Deletes expired records, if that was last done at `purged_at` or long before `now`.
pub(crate) fn purge_if_due(
    database: &mut dyn Database,
    now: Duration,
    purged_at: &mut Option<Duration>,
) {
    if purged_at.is_none_or(|at| now >= at + PURGE_EVERY) {
        *purged_at = Some(now);
        // What has expired is already unseen, so a failure costs only space.
        _ = Transaction::run(database, |it| it.database.purge(it.after(Duration::ZERO)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_that_can_wait_go_together_when_it_is_time_and_after_a_failure_each_goes_alone() {
        let mut queue = Queue::default();
        for (lease, is_urgent) in
            [(1, false), (2, true), (1, false), (3, false), (4, true), (5, false)]
        {
            let draft = Box::new(|| Ok(Exchange::default()));
            queue.push(Job::new(lease, is_urgent, draft, Pending::default()));
        }
        assert!(queue.hurry(|lease| lease == 5));
        let mut leases = |is_time, is_done| {
            let batch = queue.next_batch(is_time);
            let leases: Vec<_> = batch.iter().map(|job| job.lease).collect();
            batch.into_iter().for_each(|job| queue.settle(job, is_done));
            leases
        };
        assert_eq!(leases(false, true), [2, 4, 5]);
        assert!(leases(false, true).is_empty());
        assert_eq!(leases(true, false), [1, 3]);
        assert_eq!([(); 3].map(|()| leases(true, true)), [[1], [1], [3]].map(Vec::from));
    }

    #[test]
    fn an_urgent_lease_goes_first_in_its_own_order_and_starves_no_other() {
        let mut queue = Queue::default();
        let jobs = [(1, false), (2, false)].into_iter().chain((2..12).map(|lease| (lease, true)));
        for (lease, is_urgent) in jobs {
            queue.push(Job::new(
                lease,
                is_urgent,
                Box::new(|| Ok(Exchange::default())),
                Pending::default(),
            ));
        }
        let order = std::iter::from_fn(|| {
            let job = queue.next()?;
            let seen = (job.lease, job.is_urgent);
            queue.settle(job, true);
            Some(seen)
        });
        let order: Vec<_> = order.collect();
        assert_eq!(order[..3], [(2, false), (2, true), (3, true)]);
        assert_eq!(order[MAX_OVERTAKEN as usize], (1, false));
    }
}
