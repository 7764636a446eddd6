//! The solver's passes, compiled once for each instruction set, of which one is picked at run time.
//!
//! **Invariant:** tasks run together only within one stage of the [`Schedule`], and no two tasks of a
//! stage write the same thing, or read what another writes. Each has its own bundles or its own block
//! of bodies. A constraint is in one bundle, and those of one colour share no body that moves.
//! Nor do two trees, which share no joint either.
#![allow(unsafe_code, reason = "this is where tasks are given their parts of the solver's data")]

use super::balls::{Ball, BallBundle};
use super::batch::{Colours, ContactRef};
use super::bodies::{self, Tables};
use super::contacts::{Lent, Shelves};
use super::disjoint::{AssertSync, Disjoint};
use super::joint_lanes::{JointBundle, LaneJoint};
use super::joints::JointWork;
use super::lanes::Float;
use super::legs::Legs;
use super::schedule::{Op, Pass, Schedule, Task};
use super::trees::Tree;
use super::{Softness, Timing};
use crate::Lanes;
use fearless_simd::Level;
use fearless_simd::prelude::*;
use std::cell::Cell;
use std::sync::{Mutex, PoisonError};
use tickwind_workers::Workers;

/// Everything that one step's passes work on.
pub(super) struct Job<'a, 'c> {
    pub tables: Tables<'a>,
    pub contacts: Disjoint<'a, ContactRef<'c>>,
    pub balls: &'a [Cell<Ball>],
    pub lane_joints: Disjoint<'a, LaneJoint>,
    pub joints: Disjoint<'a, JointWork>,
    pub trees: Disjoint<'a, Tree>,
    pub legs: Mutex<&'a mut [Legs]>,
    pub colours: &'a Colours,
    pub timing: Timing,
}

pub(super) trait Kernel: Send + Sync {
    fn lanes(&self) -> usize;
    fn run(&mut self, job: &Job, schedule: &Schedule, workers: &Workers, threads: usize);
}

/// The widest kernel that the processor has and `most` allows.
pub(super) fn select(most: Lanes) -> Box<dyn Kernel> {
    let level = Level::new();
    debug_assert!(most >= Lanes::Four, "every setting allows the narrowest");
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        #[cfg(not(quick_build))]
        if let Some(simd) = level.as_avx512().filter(|_| most >= Lanes::Sixteen) {
            return boxed(simd);
        }
        #[cfg(not(quick_build))]
        if let Some(simd) = level.as_avx2().filter(|_| most >= Lanes::Eight) {
            return boxed(simd);
        }
        if let Some(simd) = level.as_sse2() {
            return boxed(simd);
        }
    }
    #[cfg(target_arch = "x86_64")]
    unreachable!("every x86-64 processor has SSE2");
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, simd => boxed(simd))
}

fn boxed<S: Simd>(simd: S) -> Box<dyn Kernel> {
    Box::new(Bundles { simd, contacts: Shelves::new(), balls: Vec::new(), joints: Vec::new() })
}

struct Bundles<S: Simd> {
    simd: S,
    contacts: Shelves<S>,
    balls: Vec<BallBundle<S>>,
    joints: Vec<JointBundle<S>>,
}

/// Runs `$body` for each item of a task, in a function of its own that is built for `$simd`.
macro_rules! each {
    ($simd:ident, $task:ident, |$index:ident| $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || {
                for $index in $task.items.clone() {
                    $body;
                }
            },
        )
    };
}

impl<S: Simd> Kernel for Bundles<S> {
    fn lanes(&self) -> usize {
        Float::<S>::LEN
    }

    fn run(&mut self, job: &Job, schedule: &Schedule, workers: &Workers, threads: usize) {
        let (simd, colours) = (self.simd, job.colours);
        if self.balls.len() < colours.balls.bundle_count() {
            self.balls.resize(colours.balls.bundle_count(), BallBundle::empty(simd));
        }
        if self.joints.len() < colours.lane_joints.bundle_count() {
            self.joints.resize(colours.lane_joints.bundle_count(), JointBundle::empty(simd));
        }
        let parts = (
            job,
            self.contacts.lend(simd, &colours.contacts),
            Disjoint::new(&mut self.balls),
            Disjoint::new(&mut self.joints),
        );
        // SAFETY: by the module's invariant, no cell is written while another task uses it.
        let parts = unsafe { AssertSync::new(parts) };
        schedule.run(workers, threads, &|task: &Task| {
            let (job, contacts, balls, joints) = parts.get();
            let (tables, h) = (job.tables, job.timing.h);
            match task.pass {
                Pass::Accelerate => each!(simd, task, |i| bodies::accelerate(simd, tables, i, h)),
                Pass::Integrate => each!(simd, task, |i| bodies::integrate(simd, tables, i, h)),
                Pass::TurnInertia => each!(simd, task, |i| bodies::turn_inertia(simd, tables, i)),
                Pass::Add(which, sign) => simd.vectorize(
                    #[inline(always)]
                    || bodies::add(simd, tables, &task.items, which, sign),
                ),
                // SAFETY: the task is one of the running stage, as it is in the other arms.
                Pass::Contacts(op) => unsafe { on_contacts(simd, job, task, op, contacts) },
                // SAFETY: as above.
                Pass::Balls(op) => unsafe { on_balls(simd, job, task, op, balls) },
                // SAFETY: as above.
                Pass::JointLanes(op) => unsafe { on_joint_lanes(simd, job, task, op, joints) },
                // SAFETY: as above.
                Pass::Joints(op) => unsafe { on_joints(job, task, op) },
                // SAFETY: as above.
                Pass::Stiffen | Pass::Trees(_) => unsafe { on_trees(job, task) },
                Pass::Legs(op) => on_legs(job, op),
            }
        });
    }
}

/// # Safety
/// Nothing else may be using the task's bundles, or writing their contacts. To finish, nothing may
/// be reading those either. Except to finish, the stage must be of one colour.
unsafe fn on_contacts<S: Simd>(simd: S, job: &Job, task: &Task, op: Op, all: &Lent<S>) {
    let (tables, timing) = (job.tables, &job.timing);
    // SAFETY: each of the task's bundles is asked for once, and the caller says that it is free.
    let bundle = |index| unsafe { all.get_mut(index) };
    // SAFETY: the caller says that nothing writes the contacts of the task's bundles.
    let contact = |index| unsafe { &**job.contacts.get(index) };
    match op {
        Op::WarmStart => unreachable!("preparing contacts is their warm start"),
        Op::Prepare => each!(simd, task, |i| {
            job.colours.contacts.fill(&mut bundle(i).members, i);
            bundle(i).prepare(simd, tables, contact, timing.h);
        }),
        Op::Push => each!(simd, task, |i| bundle(i).push(simd, tables, timing)),
        Op::Relax { is_last } => {
            each!(simd, task, |i| bundle(i).relax(simd, tables, timing, is_last))
        }
        Op::Finish => each!(simd, task, |i| {
            // SAFETY: the caller says that nothing else uses this bundle's contacts.
            unsafe { bundle(i).finish(simd, tables, &job.contacts, timing) }
        }),
    }
}

/// # Safety
/// Nothing else may be using the task's bundles.
unsafe fn on_balls<S: Simd>(
    simd: S,
    job: &Job,
    task: &Task,
    op: Op,
    all: &Disjoint<BallBundle<S>>,
) {
    let (tables, timing) = (job.tables, &job.timing);
    // SAFETY: each of the task's bundles is asked for once, and the caller says that it is free.
    let bundle = |index| unsafe { all.get_mut(index) };
    match op {
        Op::Prepare => each!(simd, task, |i| {
            job.colours.balls.fill(&mut bundle(i).members, i);
            bundle(i).prepare(simd, tables, job.balls, timing.h);
        }),
        Op::WarmStart => each!(simd, task, |i| bundle(i).warm_start(simd, tables)),
        Op::Push => each!(simd, task, |i| bundle(i).push(simd, tables, timing)),
        Op::Relax { .. } => each!(simd, task, |i| bundle(i).relax(simd, tables)),
        Op::Finish => each!(simd, task, |i| bundle(i).finish(simd, job.balls, timing)),
    }
}

/// # Safety
/// Nothing else may be using the task's bundles, or their joints.
unsafe fn on_joint_lanes<S: Simd>(
    simd: S,
    job: &Job,
    task: &Task,
    op: Op,
    all: &Disjoint<JointBundle<S>>,
) {
    let (tables, timing) = (job.tables, &job.timing);
    // SAFETY: each of the task's bundles is asked for once, and the caller says that it is free.
    let bundle = |index| unsafe { all.get_mut(index) };
    // SAFETY: the caller says that nothing writes the joints of the task's bundles.
    let joint = |index| unsafe { job.lane_joints.get(index) };
    match op {
        Op::Prepare => each!(simd, task, |i| {
            job.colours.lane_joints.fill(&mut bundle(i).members, i);
            bundle(i).prepare(simd, tables, joint, timing);
        }),
        Op::WarmStart => each!(simd, task, |i| bundle(i).warm_start(simd, tables)),
        Op::Push | Op::Relax { .. } => {
            each!(simd, task, |i| bundle(i).solve(simd, tables, timing, matches!(op, Op::Push)))
        }
        Op::Finish => each!(simd, task, |i| {
            // SAFETY: the caller says that nothing else uses this bundle's joints.
            unsafe { bundle(i).finish(simd, &job.lane_joints, timing) }
        }),
    }
}

/// # Safety
/// Nothing else may be using the task's joints.
unsafe fn on_joints(job: &Job, task: &Task, op: Op) {
    for index in task.items.clone() {
        let index = job.colours.joints.first_of(index);
        // SAFETY: the caller says that it is free, and the last joint's borrow has ended.
        let joint = unsafe { job.joints.get_mut(index) };
        match op {
            Op::Prepare => joint.prepare(job.tables, job.timing.h),
            Op::WarmStart => joint.warm_start(job.tables),
            Op::Push => joint.solve(job.tables, &job.timing, true),
            Op::Relax { .. } => joint.solve(job.tables, &job.timing, false),
            Op::Finish => joint.finish(&job.timing),
        }
    }
}

/// # Safety
/// Nothing else may be using the task's trees, or their joints.
unsafe fn on_trees(job: &Job, task: &Task) {
    // SAFETY: the caller says that it is free, and a tree borrows one joint at a time.
    let joints =
        &|index, work: &mut dyn FnMut(&mut JointWork)| work(unsafe { job.joints.get_mut(index) });
    for index in task.items.clone() {
        // SAFETY: the caller says that it is free, and the last tree's borrow has ended.
        let tree = unsafe { job.trees.get_mut(index) };
        match task.pass {
            Pass::Trees(Op::Prepare) => tree.factor(job.tables, joints),
            Pass::Trees(Op::Push) => tree.solve(job.tables, joints, job.timing.joint),
            Pass::Trees(_) => {
                tree.factor(job.tables, joints);
                tree.solve(job.tables, joints, Softness::RIGID);
            }
            _ => tree.stiffen(job.tables, joints, job.timing.h),
        }
    }
}

fn on_legs(job: &Job, op: Op) {
    for legs in job.legs.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
        match op {
            Op::WarmStart => legs.warm_start(job.tables),
            _ => legs.solve(job.tables),
        }
    }
}
