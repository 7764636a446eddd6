//! Builds Tickwind games: for a browser, while they are being written, and to be deployed.
//!
//! This is the inside of `tickwind dev`, `tickwind build` and the engine's own `cargo xtask`. It
//! runs cargo, and links none of the engine.

#![allow(clippy::disallowed_types, reason = "a build tool is outside any simulation")]

mod binder;
pub mod command;
mod cross;
pub mod dev;
pub mod dist;
mod files;
mod page;
mod profile;
mod project;
pub mod roots;
pub mod target;
mod watch;
pub mod web;
pub mod workspace;

pub use profile::Profile;
pub use project::Project;
