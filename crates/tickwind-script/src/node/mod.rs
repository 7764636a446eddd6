//! The addon: what Node calls, and calling back into it.

#![allow(
    unsafe_code,
    reason = "Node-API's handles are raw, and its derive makes `extern` functions"
)]

mod process;
mod workers;

use crate::table::Exchange;
use crate::{api, context};
use napi::bindgen_prelude::{Float32ArraySlice, Float64ArraySlice, Function};
use napi::{Env, JsValue, sys};
use napi_derive::napi;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::ptr::null_mut;
use std::sync::Once;

pub(crate) use process::FUNCTIONS;

thread_local! {
    /// This thread's JavaScript, and its function that runs a script by number. Both last as long as the thread runs any.
    static RUNTIME: Cell<Option<(sys::napi_env, sys::napi_ref)>> = const { Cell::new(None) };
}

/// Makes `run` the function by which this thread's scripts are run.
#[napi]
pub fn attach(env: Env, run: Function<'_>) {
    let mut kept = null_mut();
    // SAFETY: both handles are those of the call that is under way.
    unsafe { sys::napi_create_reference(env.raw(), run.raw(), 1, &mut kept) };
    RUNTIME.set(Some((env.raw(), kept)));
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        // On such a thread a panic is thrown at the script that led to it, or logged by its room.
        let usual = take_hook();
        set_hook(Box::new(move |panic| _ = RUNTIME.get().is_none().then(|| usual(panic))));
    });
}

/// Is given its number, its entity and the tick. Gives whether it answered, or `None` if it did not return.
pub(crate) fn run_script(given: [f64; 3]) -> Option<bool> {
    let (env, run) = RUNTIME.get().expect("scripts are run only on Node's threads");
    let (mut scope, [mut function, mut this, mut result]) = (null_mut(), [null_mut(); 3]);
    let (mut arguments, mut has_answered) = ([null_mut(); 3], false);
    // SAFETY: Rust runs on this thread only inside a call from `env`. Each handle is made and used within
    // the scope, and Node-API refuses a null one, as is left by a call that has failed.
    let status = unsafe {
        sys::napi_open_handle_scope(env, &mut scope);
        sys::napi_get_reference_value(env, run, &mut function);
        sys::napi_get_undefined(env, &mut this);
        for (argument, number) in arguments.iter_mut().zip(given) {
            sys::napi_create_double(env, number, argument);
        }
        let status =
            sys::napi_call_function(env, this, function, 3, arguments.as_ptr(), &mut result);
        sys::napi_get_value_bool(env, result, &mut has_answered);
        sys::napi_close_handle_scope(env, scope);
        status
    };
    (status == sys::Status::napi_ok).then_some(has_answered)
}

/// Calls a function of the table with the first `count` cells. Its answer replaces them, if it fits.
#[napi]
pub fn call(number: u32, mut cells: Float64ArraySlice<'_>, count: u32) -> i32 {
    let mut exchange = Exchange::take();
    exchange.given.clear();
    exchange.given.extend_from_slice(cells.get(..count as usize).unwrap_or_default());
    let length = catch_unwind(AssertUnwindSafe(|| exchange.call(number))).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        exchange.fail(text.unwrap_or("the engine has panicked"))
    });
    hand_over(exchange, &mut cells);
    length
}

/// Gives the last answer again, for cells that were too few.
#[napi]
pub fn collect(mut cells: Float64ArraySlice<'_>) {
    hand_over(Exchange::take(), &mut cells);
}

fn hand_over(exchange: Exchange, cells: &mut Float64ArraySlice<'_>) {
    // SAFETY: the package shares this array with no other thread, and no script runs meanwhile.
    if let Some(room) = unsafe { cells.as_mut() }.get_mut(..exchange.answer.len()) {
        room.copy_from_slice(&exchange.answer);
    }
    exchange.keep();
}

/// Copies a column of a selection into `floats`, or back. Gives the cause if that fails.
#[napi]
pub fn column(
    selection: u32,
    slot: u32,
    mut floats: Float32ArraySlice<'_>,
    is_back: bool,
) -> Option<String> {
    // SAFETY: as in `hand_over`.
    let floats = unsafe { floats.as_mut() };
    context::borrow(|context| api::copy_column(context, selection, slot, floats, is_back)).err()
}
