//! What the running script has been given, kept where its calls can find it.
//!
//! The invariant: `LENT` points only at a `Context` on the stack of a [`lend`] that has yet to return, and
//! is empty while a reference made from it is in use.

#![allow(unsafe_code, reason = "a borrow cannot pass through JavaScript")]

use crate::Outcome;
use std::cell::Cell;
use std::ptr::NonNull;
use tickwind::prelude::*;
use tickwind_ecs::Selected;

pub(crate) enum Access<'a, 'f> {
    Nothing,
    Observer(&'a Observer),
    Predicted(&'a mut Predicted),
    Authority(&'a mut Authority),
    Frame(&'a mut Frame<'f>),
    /// The frame of an input function, which has no widgets.
    Input(&'a mut Frame<'f>),
}

pub(crate) struct Context<'a, 'f> {
    pub access: Access<'a, 'f>,
    /// What the script is called with, and then what it answers.
    pub cells: Vec<f64>,
    pub streams: Handles<Rng>,
    /// Each with whether it can hold others.
    pub widgets: Handles<(Widget<'f>, bool)>,
    pub selections: Handles<Selected>,
}

/// Things that a script knows by number, until it returns. No number is soon given again, so one that it has kept finds nothing.
pub(crate) struct Handles<T>(Vec<(u32, T)>);

thread_local! {
    static LENT: Cell<Option<NonNull<()>>> = const { Cell::new(None) };
    static LAST_HANDLE: Cell<u32> = const { Cell::new(0) };
}

impl<T> Handles<T> {
    pub fn add(&mut self, thing: T) -> u32 {
        LAST_HANDLE.set(LAST_HANDLE.get().wrapping_add(1));
        self.0.push((LAST_HANDLE.get(), thing));
        LAST_HANDLE.get()
    }

    pub fn get(&mut self, handle: u32) -> Outcome<&mut T> {
        let first = self.0.first().map_or(0, |it| it.0);
        let found =
            self.0.binary_search_by_key(&handle.wrapping_sub(first), |it| it.0.wrapping_sub(first));
        Ok(&mut self.0
            [found.map_err(|_| "this was made in an earlier call, and lasted only for that")?]
        .1)
    }
}

/// Puts back what `LENT` held, also after a panic.
struct Restore(Option<NonNull<()>>);

impl Drop for Restore {
    fn drop(&mut self) {
        LENT.set(self.0);
    }
}

/// Lets the calls that `run` leads to find `context`.
pub(crate) fn lend<R>(context: &mut Context<'_, '_>, run: impl FnOnce() -> R) -> R {
    let _restore = Restore(LENT.replace(Some(NonNull::from(context).cast())));
    run()
}

/// Gives `work` what is lent, or else a context with no access.
pub(crate) fn borrow<R>(work: impl FnOnce(&mut Context<'_, '_>) -> R) -> R {
    let taken = Restore(LENT.take());
    match taken.0 {
        // SAFETY: by the invariant it is alive and not otherwise in use. `work` must accept any
        // lifetimes, so it can neither keep a part of it nor put a shorter borrow into it.
        Some(context) => work(unsafe { context.cast().as_mut() }),
        None => work(&mut Context::new(Access::Nothing)),
    }
}

impl<'a, 'f> Context<'a, 'f> {
    pub fn new(access: Access<'a, 'f>) -> Self {
        let (streams, widgets, selections) =
            (Handles(Vec::new()), Handles(Vec::new()), Handles(Vec::new()));
        Self { access, cells: Vec::new(), streams, widgets, selections }
    }

    pub fn anything(&mut self) -> Outcome<&mut Self> {
        Ok(self)
    }

    pub fn observer(&self) -> Outcome<&Observer> {
        match &self.access {
            Access::Nothing => Err(refusal("while a system or a frame is running")),
            Access::Observer(game) => Ok(game),
            Access::Predicted(game) => Ok(game),
            Access::Authority(game) => Ok(game),
            Access::Frame(frame) | Access::Input(frame) => Ok(frame.world()),
        }
    }

    pub fn predicted(&mut self) -> Outcome<&mut Predicted> {
        match &mut self.access {
            Access::Predicted(game) => Ok(game),
            Access::Authority(game) => Ok(game),
            _ => Err(refusal("while a system is running; frames and bots only read")),
        }
    }

    pub fn authority(&mut self) -> Outcome<&mut Authority> {
        match &mut self.access {
            Access::Authority(game) => Ok(game),
            _ => Err(refusal("while a function that only the server runs is running")),
        }
    }

    pub fn frame(&mut self) -> Outcome<&mut Frame<'f>> {
        match &mut self.access {
            Access::Frame(frame) | Access::Input(frame) => Ok(frame),
            _ => Err(refusal("while a frame is running")),
        }
    }
}

#[cold]
fn refusal(when: &str) -> String {
    format!("this can be done only {when}")
}
