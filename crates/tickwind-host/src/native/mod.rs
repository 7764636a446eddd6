//! The parts that need threads, files, sockets or signals.

#![allow(clippy::disallowed_types, reason = "a host reads the clock so that the game need not")]

mod histogram;
mod key_set;
pub mod log;
mod options;
mod process;
mod serve;
mod storage;
pub mod tools;
mod worlds;

pub use histogram::Histogram;
pub use options::{ServeOptions, StoreOptions, WorldOptions};
pub use process::{Signals, raise_descriptor_limit, since_1970};
pub use serve::serve;
pub use storage::{Recording, read_token_key, write_atomically};
pub use worlds::{WorldFactory, random};

/// A result whose error is one line for whoever runs the program.
pub type Outcome<T = ()> = Result<T, String>;
