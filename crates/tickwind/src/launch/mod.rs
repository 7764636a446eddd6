//! From `main` to a running game: the only part of this crate that touches the outside world.

#![allow(clippy::disallowed_types, reason = "this shell reads the clock so that the game need not")]

pub(crate) mod folder;
mod link_conditions;
#[cfg(feature = "window")]
pub(crate) mod plain_loop;
#[cfg(any(feature = "window", target_arch = "wasm32"))]
mod player;
mod solo;
#[cfg(feature = "window")]
mod window;

pub(crate) use solo::{SoloOnly, forgetful_store, open_room};

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::run;

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
pub use browser::EmbeddedScreen;
#[cfg(target_arch = "wasm32")]
pub(crate) use browser::run;
