//! Widgets under an overlay, worked by the events that a window would send.

#![allow(clippy::disallowed_methods, reason = "nothing here feeds a simulation")]

mod bench;
mod devices;
mod layout;
mod typing;
