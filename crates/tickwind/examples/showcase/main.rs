//! A short game for each part of the picture, the sound, the controls and the mechanics.
//!
//! ```sh
//! SHOW=sprites cargo run --example showcase
//! ```
//!
//! In a browser the name goes in the address, as `?solo&show=sprites`.

#![allow(clippy::disallowed_methods, reason = "only frames and sounds use these")]

mod bend;
mod carry;
mod controls;
mod crowd;
mod drive;
mod fireworks;
mod flock;
mod playground;
mod pond;
mod sail;
mod smash;
mod sprites;
mod tumble;
mod widgets;

use tickwind::prelude::*;

type Show = fn() -> Game;

const SHOWS: [(&str, Show); 13] = [
    ("bend", bend::game),
    ("carry", carry::game),
    ("controls", controls::game),
    ("crowd", crowd::game),
    ("drive", drive::game),
    ("fireworks", fireworks::game),
    ("flock", flock::game),
    ("pond", pond::game),
    ("sail", sail::game),
    ("smash", smash::game),
    ("sprites", sprites::game),
    ("tumble", tumble::game),
    ("widgets", widgets::game),
];

fn main() -> ExitCode {
    let Some((_, game)) = SHOWS.iter().find(|show| Some(show.0) == chosen().as_deref()) else {
        eprintln!("Set SHOW to one of: {}", SHOWS.map(|show| show.0).join(", "));
        return ExitCode::FAILURE;
    };
    game().run()
}

#[cfg(not(target_arch = "wasm32"))]
fn chosen() -> Option<String> {
    std::env::var("SHOW").ok()
}

#[cfg(target_arch = "wasm32")]
fn chosen() -> Option<String> {
    let query = web_sys::window()?.location().search().ok()?;
    web_sys::UrlSearchParams::new_with_str(&query).ok()?.get("show")
}
