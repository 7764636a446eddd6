//! The wasm module: what a page calls, and calling back into it.

mod own_renderer;
mod stage;

use crate::api::{self, take_game};
use crate::context;
use crate::table::{Exchange, functions};
use js_sys::{Float64Array, Function};
use std::cell::{OnceCell, RefCell};
use tickwind::prelude::*;
use wasm_bindgen::prelude::*;

/// A module that has the engine's renderer has no use for these.
pub(crate) const OWN_RENDERER: &[crate::table::Function] =
    if cfg!(feature = "window") { &[] } else { own_renderer::FUNCTIONS };

thread_local! {
    static RUNTIME: OnceCell<Function> = const { OnceCell::new() };
    static NEXT_BUILD: RefCell<Option<Game>> = const { RefCell::new(None) };
}

/// A page's worker loads this module too, to open packs, and any game that is run there does that.
#[wasm_bindgen(start)]
fn start() {
    if !js_sys::Reflect::has(&js_sys::global(), &"document".into()).unwrap_or(true) {
        Game::new("worker").run();
    }
}

/// Makes `run` the function by which scripts are run.
#[wasm_bindgen]
pub fn attach(run: Function) {
    RUNTIME.with(|runtime| _ = runtime.set(run));
}

/// Is given its number, its entity and the tick. Gives whether it answered, or `None` if it did not return.
pub(crate) fn run_script(given: [f64; 3]) -> Option<bool> {
    let [number, subject, tick] = given.map(JsValue::from);
    RUNTIME
        .with(|run| run.get()?.call3(&JsValue::UNDEFINED, &number, &subject, &tick).ok()?.as_bool())
}

/// Calls a function of the table with the first `count` cells. Its answer replaces them, if it fits.
#[wasm_bindgen]
pub fn call(number: u32, cells: &Float64Array, count: u32) -> i32 {
    let mut exchange = Exchange::take();
    exchange.given.resize(count as usize, 0.0);
    cells.subarray(0, count).copy_to(&mut exchange.given);
    let length = exchange.call(number);
    hand_over(exchange, cells);
    length
}

/// Gives the last answer again, for cells that were too few.
#[wasm_bindgen]
pub fn collect(cells: &Float64Array) {
    hand_over(Exchange::take(), cells);
}

fn hand_over(exchange: Exchange, cells: &Float64Array) {
    let length = exchange.answer.len() as u32;
    if (1..=cells.length()).contains(&length) {
        cells.subarray(0, length).copy_from(&exchange.answer);
    }
    exchange.keep();
}

/// Copies a column of a selection into `floats`, or back. Gives the cause if that fails.
#[wasm_bindgen]
pub fn column(selection: u32, slot: u32, floats: &mut [f32], is_back: bool) -> Option<String> {
    context::borrow(|context| api::copy_column(context, selection, slot, floats, is_back)).err()
}

functions! {
    FUNCTIONS: "page", _ = anything;

    /// Plays the game that has been described, in the page's canvas.
    fn run() { _ = take_game()?.run() }
    /// Has the game that is being described make way for later builds.
    fn follow_edits() { api::change_game(|game| game.following_edits(|| NEXT_BUILD.take()))? }
    /// Has the game that has been described take over, when its server does.
    fn offer() { NEXT_BUILD.set(Some(take_game()?)) }
    /// Says that the game which is being described has none of its server's functions.
    fn leave_out_server() { api::change_game(Game::without_server_code)? }
}
