//! Shows an app's widgets, and takes the input that is meant for them.

#[cfg(target_family = "wasm")]
mod css;
#[cfg_attr(target_family = "wasm", path = "dom.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod presenter;

pub(crate) use presenter::Widgets;
