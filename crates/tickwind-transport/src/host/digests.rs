//! The SHA-256 of what each served file holds, worked out once for each version of the file.
//!
//! Modification times say nothing reliable of a folder that has been copied, so it is by these that
//! a compressed file is matched with its original, and that a browser's copy is told to be current.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

const BUFFER_BYTES: usize = 64 * 1024;

/// How a file's contents are stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Encoding {
    Identity,
    Gzip,
    Brotli,
}

pub(super) type Digest = [u8; 32];

/// Changes whenever the file is written.
type Version = (u64, [Option<i128>; 2]);

/// Holds `None` for a file that cannot be read or decoded.
type Entry = (Version, Arc<OnceLock<Option<Digest>>>);

/// One entry for each file that has been asked for. Clones share them.
#[derive(Clone, Default)]
pub(super) struct Digests(Arc<Mutex<BTreeMap<(PathBuf, Encoding), Entry>>>);

/// A file that is open, with its canonical path.
pub(super) struct Opened {
    pub path: PathBuf,
    pub file: File,
    pub facts: Metadata,
}

impl Opened {
    pub fn at(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { path: path.into(), facts: file.metadata()?, file })
    }
}

impl Digests {
    /// The digest of the decoded contents. The file is left at its start.
    pub fn of(&self, opened: &Opened, encoding: Encoding) -> Option<Digest> {
        let version = version(&opened.facts);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = known.entry((opened.path.clone(), encoding)).or_default();
        if entry.0 != version {
            *entry = (version, Arc::default());
        }
        let digest = entry.1.clone();
        // Only requests for this same file wait while it is read.
        drop(known);
        *digest.get_or_init(|| digest_of(&opened.file, encoding).ok())
    }
}

/// The length and the time of modification, which a copy can preserve, and a time that it cannot.
fn version(facts: &Metadata) -> Version {
    let nanoseconds = |time: io::Result<std::time::SystemTime>| {
        Some(time.ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos() as i128)
    };
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        Some(i128::from(facts.ctime()) * 1_000_000_000 + i128::from(facts.ctime_nsec()))
    };
    #[cfg(not(unix))]
    let changed = nanoseconds(facts.created());
    (facts.len(), [nanoseconds(facts.modified()), changed])
}

fn digest_of(mut file: &File, encoding: Encoding) -> io::Result<Digest> {
    let mut contents: Box<dyn Read> = match encoding {
        Encoding::Identity => Box::new(file),
        Encoding::Gzip => Box::new(flate2::read::MultiGzDecoder::new(file)),
        Encoding::Brotli => Box::new(brotli_decompressor::Decompressor::new(file, BUFFER_BYTES)),
    };
    let (mut hash, mut buffer) =
        (ring::digest::Context::new(&ring::digest::SHA256), vec![0; BUFFER_BYTES]);
    while let length @ 1.. = contents.read(&mut buffer)? {
        hash.update(&buffer[..length]);
    }
    drop(contents);
    file.rewind()?;
    hash.finish().as_ref().try_into().map_err(io::Error::other)
}
