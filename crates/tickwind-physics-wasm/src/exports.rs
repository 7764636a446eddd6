//! The module's C interface.
//!
//! The caller writes its numbers at `tickwind_input(count)` and makes a call, which returns how many
//! numbers are at `tickwind_output()`. If it returns [`REFUSED`], the reason is in the byte buffer
//! as UTF-8. Saved worlds travel in that buffer too. An address holds until the next call.
//!
//! **Invariant:** the only unsafe things here are the exported names. Each starts with `tickwind_`,
//! so none can clash with a symbol of the standard library. No pointer is read or written here,
//! and the caller touches the buffers only between calls, when nothing borrows them.

#![allow(unsafe_code)]

use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::Result;
use crate::{bodies, characters, joints, queries, saves, shapes, worlds};
use std::cell::RefCell;

const REFUSED: isize = -1;
/// The numbers that a buffer keeps room for after a large mesh has passed through it.
const KEPT_NUMBERS: usize = 1 << 17;

#[derive(Default)]
struct State {
    module: Module,
    input: Vec<f64>,
    output: Output,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn tickwind_input(count: usize) -> *mut f64 {
    STATE.with_borrow_mut(|state| {
        state.input.resize(count, 0.0);
        state.input.shrink_to(KEPT_NUMBERS);
        state.input.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn tickwind_output() -> *const f64 {
    STATE.with_borrow(|state| state.output.0.as_ptr())
}

/// Makes the byte buffer this long, and keeps what fits of its contents.
#[unsafe(no_mangle)]
extern "C" fn tickwind_bytes(count: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.module.bytes.resize(count, 0);
        state.module.bytes.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn tickwind_byte_count() -> usize {
    STATE.with_borrow(|state| state.module.bytes.len())
}

fn serve(call: fn(&mut Module, &mut Input, &mut Output) -> Result) -> isize {
    STATE.with_borrow_mut(|State { module, input, output }| {
        output.0.clear();
        match call(module, &mut Input::new(input), output) {
            Ok(()) => output.0.len().cast_signed(),
            Err(refusal) => {
                module.bytes = refusal.0.into_bytes();
                REFUSED
            }
        }
    })
}

/// Exports `file::call` as `tickwind_file_call`.
macro_rules! export {
    ($($file:ident: $($call:ident),+;)+) => {$($(
        const _: () = {
            #[unsafe(export_name = concat!("tickwind_", stringify!($file), "_", stringify!($call)))]
            extern "C" fn exported() -> isize {
                serve($file::$call)
            }
        };
    )+)+};
}

export! {
    shapes: sphere, cuboid, capsule, cylinder, cone, hull, mesh, heightfield, compound, scaled,
        decompose, with_materials, triangles, free;
    worlds: create, free, step, moved, events, impacts, keep_history, rewind, hash, ids, has;
    saves: save, load;
    bodies: add, edit, remove, options, motion, status, set_pose, set_velocity, move_to, push, drag,
        wake, velocity_at, inside;
    joints: add, edit, remove, options, reaction;
    characters: add, edit, walk, status;
    queries: find;
}
