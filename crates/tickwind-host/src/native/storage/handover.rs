//! The folder through which a server passes its rooms and players to the next build of the game.

use super::disk::write_atomically;
use crate::Outcome;
use std::fs;
use std::path::{Path, PathBuf};
use tickwind_ecs::wire::{Bytes, decode, encode};
use tickwind_net::Handover;

pub(crate) struct HandoverFolder(PathBuf);

impl HandoverFolder {
    pub fn open(path: &Path) -> Outcome<Self> {
        let made = fs::create_dir_all(path);
        made.map_err(|error| format!("cannot make the folder {}: {error}", path.display()))?;
        Ok(Self(path.into()))
    }

    /// The key that the last server signed its tickets with, or else `fresh`, which is kept for the next.
    pub fn travel_key(&self, fresh: [u8; 32]) -> Outcome<[u8; 32]> {
        let path = self.0.join("key");
        match fs::read(&path).ok().and_then(|bytes| bytes.try_into().ok()) {
            Some(key) => Ok(key),
            None => write_atomically(&path, &fresh, false).map(|_| fresh),
        }
    }

    /// Leaves an empty file for whoever started the server.
    pub fn signal(&self, name: &str) -> Outcome {
        fs::write(self.0.join(name), []).map_err(|error| error.to_string())
    }

    pub fn put(&self, room: &str, seats: Handover, save: Vec<u8>) -> Outcome {
        write_atomically(&self.path_of(room), &encode(&(seats, Bytes::from(save))), false).map(drop)
    }

    /// A room's seats and its save. The file is removed, so that a world that panics is tried only once.
    pub fn take(&self, room: &str) -> Option<(Handover, Bytes)> {
        let bytes = fs::read(self.path_of(room)).ok()?;
        _ = fs::remove_file(self.path_of(room));
        decode(&bytes).ok()
    }

    fn path_of(&self, room: &str) -> PathBuf {
        self.0.join(format!("{room}.room"))
    }
}
