//! Saves and recordings on disk. A room's thread hands the work over, and never waits for it while
//! it ticks.

mod black_box;
mod checkpoints;
mod disk;
mod handover;
mod recording;
mod save_file;

pub(super) use checkpoints::Checkpoints;
pub(super) use disk::{DiskReserve, resolve};
pub use disk::{read_token_key, write_atomically};
pub(super) use handover::HandoverFolder;
pub use recording::Recording;
pub(super) use save_file::SaveFile;
