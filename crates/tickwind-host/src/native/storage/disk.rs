//! Reading and replacing files, with errors that name them.

use crate::Outcome;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A shorter key than this many bytes could be guessed from a token.
const MIN_KEY: usize = 16;
/// Replays leave this much of a disk free, or a twentieth of a small one, besides room for saves.
const FREE_BYTES: u64 = 256 << 20;
/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// A key is a file's bytes, without the white space that an editor or `echo` leaves around them.
pub fn read_token_key(path: &Path) -> Outcome<Vec<u8>> {
    let unread = |error| format!("cannot read the token key {}: {error}", path.display());
    let key = fs::read(path).map_err(unread)?.trim_ascii().to_vec();
    if key.len() < MIN_KEY {
        return Err(format!(
            "the token key {} is too short; it needs {MIN_KEY} random bytes or more",
            path.display()
        ));
    }
    Ok(key)
}

/// Where `path` leads, if it is a symbolic link, even to a file that does not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

/// Replaces a file so that, whenever the program is killed or the power fails, it holds either the
/// old or the new. With `keep_old`, a file that was there stays under a numbered name, which is
/// returned.
pub fn write_atomically(path: &Path, bytes: &[u8], keep_old: bool) -> Outcome<Option<PathBuf>> {
    let draft = path.with_added_extension("part");
    let write = || {
        let (mut file, old) = (File::create(&draft)?, fs::metadata(path).ok());
        // Some file systems have no permissions to set.
        old.as_ref().inspect(|old| _ = file.set_permissions(old.permissions()));
        file.write_all(bytes)?;
        file.sync_all()?;
        let kept = (keep_old && old.is_some()).then(|| keep_copy(path)).transpose()?;
        fs::rename(&draft, path)?;
        // This makes the rename durable, on the systems that can sync a folder.
        _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
        Ok(kept)
    };
    write().map_err(|error: io::Error| {
        _ = fs::remove_file(&draft);
        format!("cannot write {}: {error}", path.display())
    })
}

/// A hard link needs no space, but not every file system has them.
fn keep_copy(path: &Path) -> io::Result<PathBuf> {
    let kept = numbered(path);
    fs::hard_link(path, &kept).or_else(|_| {
        let copied = fs::copy(path, &kept);
        let synced = copied.and_then(|_| File::options().write(true).open(&kept)?.sync_all());
        synced.inspect_err(|_| _ = fs::remove_file(&kept))
    })?;
    Ok(kept)
}

/// For `match.replay`, the first of `match.1.replay`, `match.2.replay` and so on that is free.
pub(super) fn numbered(path: &Path) -> PathBuf {
    let extension = path.extension().unwrap_or_default();
    let name =
        |number: u64| path.with_extension(number.to_string()).with_added_extension(extension);
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// The disk space that replays leave free, so that saves can still be written. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct DiskReserve {
    save_bytes: Arc<AtomicU64>,
}

impl DiskReserve {
    pub fn set_save_size(&self, bytes: usize) {
        self.save_bytes.store(bytes as u64, Relaxed);
    }

    /// Fails if `bytes` more would eat into it, on the disk that holds `path`. A save is written
    /// beside the last, and may have grown, so twice its size is kept.
    pub fn check(&self, path: &Path, bytes: usize) -> Outcome {
        let Ok(disk) = fs4::statvfs(path) else { return Ok(()) };
        let for_saves = self.save_bytes.load(Relaxed).saturating_mul(2);
        let reserve = FREE_BYTES.min(disk.total_space() / 20).saturating_add(for_saves);
        let free = disk.available_space();
        if disk.total_space() > 0 && free.saturating_sub(bytes as u64) < reserve {
            return Err(format!("the disk is nearly full, with {} MB free", free / 1_000_000));
        }
        Ok(())
    }
}
