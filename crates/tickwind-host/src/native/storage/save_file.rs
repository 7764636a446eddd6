//! The file of `--save`, which one process at a time may use.

use super::disk::{self, DiskReserve};
use crate::{Outcome, since_1970};
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_sim::files::saved_by;
use tracing::{error, info};

pub(crate) struct SaveFile {
    path: PathBuf,
    /// `FILE.lock`, since the save itself is replaced by each write. The system unlocks it when the
    /// process ends, however that happens.
    _lock: File,
    reserve: DiskReserve,
    status: Mutex<SaveStatus>,
}

#[derive(Clone, Default)]
pub(crate) struct SaveStatus {
    /// Why the latest save failed, if it did.
    pub failure: Option<String>,
    pub failures: u64,
    /// When one last succeeded, since 1970.
    pub saved_at: Duration,
    /// Whether another build wrote what the file holds.
    is_of_another_build: bool,
}

impl SaveFile {
    pub fn lock(path: &Path, reserve: DiskReserve) -> Outcome<Self> {
        let (shown, path) = (path.display(), disk::resolve(path));
        let lock_path = path.with_added_extension("lock");
        let fail = |error| format!("cannot save to {shown}: {}: {error}", lock_path.display());
        let lock = File::options().append(true).create(true).open(&lock_path).map_err(fail)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                format!("another server is using the save {shown}; stop it, or choose another file")
            }
            TryLockError::Error(error) => fail(error),
        })?;
        Ok(Self { path, _lock: lock, reserve, status: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn status(&self) -> SaveStatus {
        self.lock_status().clone()
    }

    fn lock_status(&self) -> MutexGuard<'_, SaveStatus> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` only if there is no such file. `build` is the [one](tickwind_sim::Rules::build) that runs.
    pub fn read(&self, build: u64) -> Outcome<Option<Bytes>> {
        let bytes = match fs::read(&self.path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => {
                return Err(format!("cannot read the save {}: {error}", self.path.display()));
            }
        };
        self.reserve.set_save_size(bytes.len());
        self.lock_status().is_of_another_build = saved_by(&bytes).ok().flatten() != Some(build);
        Ok(Some(bytes.into()))
    }

    /// A failure is logged, and stays in the status until a save succeeds.
    pub fn write(&self, bytes: &[u8]) {
        self.reserve.set_save_size(bytes.len());
        let keep_old = self.lock_status().is_of_another_build;
        let kept = match disk::write_atomically(&self.path, bytes, keep_old) {
            Ok(kept) => kept,
            Err(cause) => return self.report_failure(cause),
        };
        if let Some(path) = kept.as_deref().map(Path::display) {
            info!(event = "kept", %path, "another build wrote the last save; it is kept as {path}");
        }
        let mut status = self.lock_status();
        (status.saved_at, status.is_of_another_build) = (since_1970(), false);
        if status.failure.take().is_some() {
            info!(event = "saved", "the world has been saved again");
        }
    }

    pub fn report_failure(&self, reason: String) {
        error!(event = "unsaved", reason, "the world was not saved: {reason}");
        let mut status = self.lock_status();
        (status.failure, status.failures) = (Some(reason), status.failures + 1);
    }
}
