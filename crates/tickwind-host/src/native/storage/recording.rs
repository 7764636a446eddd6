//! A replay that is written to a file as the match runs.

use super::disk::{self, DiskReserve};
use crate::Outcome;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use tickwind_sim::files::Replay;
use tickwind_workers::Duty;
use tracing::{Span, error, info};

/// The most that may wait for a slow disk. Beyond it the recording stops.
const MAX_QUEUED_BYTES: usize = 256 << 20;

/// A file that a thread of its own writes, tick by tick with no buffer. If it reaches its limit or
/// the disk fails, that is logged and it stops, and what it holds still plays. Dropping it waits
/// until all is on the disk.
pub struct Recording {
    path: PathBuf,
    /// `None` once it has stopped.
    queue: Option<Sender<Vec<u8>>>,
    queued_bytes: Arc<AtomicUsize>,
    /// Gives whether it wrote all that it was sent.
    writer: Option<JoinHandle<bool>>,
}

impl Recording {
    /// Starts a file of at most `limit_mb` megabytes. An earlier recording at `path` is kept under
    /// a numbered name.
    ///
    /// # Errors
    /// If another kind of file is there, or none can be made for any cause but a full disk.
    pub fn start(path: &Path, limit_mb: u32) -> Outcome<Self> {
        Self::start_with(path, u64::from(limit_mb) * 1_000_000, DiskReserve::default())
    }

    pub(crate) fn start_with(path: &Path, limit: u64, reserve: DiskReserve) -> Outcome<Self> {
        let fail = |error| format!("cannot record to {}: {error}", path.display());
        let queued_bytes = Arc::<AtomicUsize>::default();
        let mut recording = Self { path: path.into(), queue: None, queued_bytes, writer: None };
        let file = match create(path) {
            Ok(file) => file,
            Err(full)
                if matches!(full.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) =>
            {
                report_stop(path, &full.to_string());
                return Ok(recording);
            }
            Err(error) => return Err(fail(error)),
        };
        let queued_bytes = recording.queued_bytes.clone();
        let writer = Writer { file, path: path.into(), limit, reserve, queued_bytes };
        let ((queue, ticks), span) = (mpsc::channel(), Span::current());
        let thread = thread::Builder::new().name("recording".into());
        let thread = thread.spawn(move || {
            Duty::Background.take_up();
            span.in_scope(|| writer.run(ticks))
        });
        let thread = thread.map_err(fail)?;
        (recording.queue, recording.writer) = (Some(queue), Some(thread));
        Ok(recording)
    }

    /// Hands over whole ticks, without waiting. False once the recording has stopped.
    pub fn append(&mut self, bytes: Vec<u8>) -> bool {
        let Some(queue) = &self.queue else { return false };
        if self.queued_bytes.fetch_add(bytes.len(), Relaxed) > MAX_QUEUED_BYTES {
            report_stop(&self.path, "the disk cannot keep up");
        } else if bytes.is_empty() || queue.send(bytes).is_ok() {
            return true;
        }
        self.queue = None;
        false
    }

    /// Waits until all is on the disk. Gives the file's path if it holds every tick.
    pub(crate) fn finish(&mut self) -> Option<PathBuf> {
        let was_running = self.queue.take().is_some();
        let wrote_all = self.writer.take()?.join().unwrap_or(false);
        (was_running && wrote_all).then(|| self.path.clone())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.finish();
    }
}

fn create(path: &Path) -> io::Result<File> {
    if path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
        let mut beginning = Vec::new();
        File::open(path)?.take(64).read_to_end(&mut beginning)?;
        if !Replay::begins(&beginning) {
            return Err(io::Error::other("it exists and is not a replay; choose another name"));
        }
        let old = disk::resolve(path);
        let kept = disk::numbered(&old);
        fs::rename(old, &kept)?;
        let path = kept.display();
        info!(event = "kept", %path, "the last recording is kept as {path}");
    }
    File::create(path)
}

fn report_stop(path: &Path, reason: &str) {
    let path = path.display();
    error!(event = "unrecorded", %path, reason, "the recording {path} has stopped: {reason}");
}

struct Writer {
    file: File,
    path: PathBuf,
    limit: u64,
    reserve: DiskReserve,
    queued_bytes: Arc<AtomicUsize>,
}

impl Writer {
    fn run(mut self, ticks: Receiver<Vec<u8>>) -> bool {
        // It may be a pipe, which fills no disk and cannot be synced.
        let is_on_disk = self.path.is_file();
        let mut size = 0;
        let written = ticks.into_iter().try_for_each(|bytes| {
            self.queued_bytes.fetch_sub(bytes.len(), Relaxed);
            size += bytes.len() as u64;
            if is_on_disk && size > self.limit {
                let limit = self.limit / 1_000_000;
                return Err(format!("it has reached {limit} MB; raise --record-limit for more"));
            } else if is_on_disk {
                self.reserve.check(&self.path, bytes.len())?;
            }
            self.file.write_all(&bytes).map_err(|error| error.to_string())
        });
        let synced = if is_on_disk { self.file.sync_all() } else { Ok(()) };
        let outcome = written.and(synced.map_err(|error| error.to_string()));
        outcome.inspect_err(|reason| report_stop(&self.path, reason)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size of the file after 100 ticks of 10 bytes, and whether it holds them all.
    fn record(name: &str, limit: u64, save_size: usize) -> (u64, bool) {
        let path = std::env::temp_dir().join(format!("tickwind-{}-{name}", std::process::id()));
        let reserve = DiskReserve::default();
        reserve.set_save_size(save_size);
        let mut recording = Recording::start_with(&path, limit, reserve).unwrap();
        (0..100).for_each(|_| _ = recording.append(vec![0; 10]));
        let is_whole = recording.finish().is_some();
        let size = path.metadata().unwrap().len();
        fs::remove_file(path).unwrap();
        (size, is_whole)
    }

    #[test]
    fn a_recording_stops_at_a_whole_tick_before_its_limit_or_the_space_for_a_save() {
        assert_eq!(record("whole", 1000, 0), (1000, true));
        assert_eq!(record("capped", 555, 0), (550, false));
        assert_eq!(record("crowded", 1000, usize::MAX), (0, false));
    }
}
