//! What both kinds of file are made of: a signature, a version, and checksummed chunks.

use super::FileError;
use std::ops::Range;
use tickwind_math::Digest;

/// A chunk's length, a check of that length, and a check of its contents.
pub(super) const CHUNK_HEADER: usize = 12;
/// The signature and the version.
pub(super) const FILE_HEADER: usize = 12;

pub(super) struct Format {
    pub name: &'static str,
    /// Ends in CR LF, so that a transfer as text is noticed.
    pub signature: &'static [u8; 8],
    pub version: u32,
}

fn check(bytes: &[u8]) -> [u8; 4] {
    (Digest::default().bytes(bytes).finish() as u32).to_le_bytes()
}

/// Appends `contents` as one chunk.
pub(super) fn append(file: &mut Vec<u8>, contents: &[u8]) -> Result<(), FileError> {
    let length = u32::try_from(contents.len()).or(Err(FileError::TooLarge))?.to_le_bytes();
    file.extend([length, check(&length), check(contents)].as_flattened());
    file.extend(contents);
    Ok(())
}

/// The length of the contents of the chunk that `bytes` begin with. They lie at `offset` in their file.
pub(super) fn length(bytes: &[u8], offset: u64) -> Result<usize, FileError> {
    let (words, _) = bytes.first_chunk::<CHUNK_HEADER>().ok_or(FileError::Cut)?.as_chunks::<4>();
    if check(&words[0]) != words[1] {
        return Err(FileError::Damaged(offset as usize));
    }
    Ok(u32::from_le_bytes(words[0]) as usize)
}

/// The contents of that chunk.
pub(super) fn first(bytes: &[u8], offset: u64) -> Result<&[u8], FileError> {
    let length = length(bytes, offset)?;
    let contents = bytes[CHUNK_HEADER..].get(..length).ok_or(FileError::Cut)?;
    if check(contents) == bytes[8..CHUNK_HEADER] {
        Ok(contents)
    } else {
        Err(FileError::Damaged(offset as usize))
    }
}

/// Where in `bytes` each whole chunk's contents are. A last chunk that is cut off is left out.
pub(super) fn all(bytes: &[u8], offset: u64) -> Result<Vec<Range<usize>>, FileError> {
    let (mut chunks, mut at) = (Vec::new(), 0);
    loop {
        match first(&bytes[at..], offset + at as u64) {
            Ok(contents) => {
                at += CHUNK_HEADER + contents.len();
                chunks.push(at - contents.len()..at);
            }
            Err(FileError::Cut) => return Ok(chunks),
            Err(damage) => return Err(damage),
        }
    }
}

impl Format {
    pub fn begin(&self) -> Vec<u8> {
        [&self.signature[..], &self.version.to_le_bytes()].concat()
    }

    /// The version of a file that begins with these bytes, and those of them that follow it.
    pub fn open<'a>(&self, file: &'a [u8]) -> Result<(u32, &'a [u8]), FileError> {
        let rest = file.strip_prefix(self.signature).ok_or(FileError::WrongKind(self.name))?;
        let (version, rest) = rest.split_first_chunk().ok_or(FileError::Cut)?;
        match u32::from_le_bytes(*version) {
            0 => Err(FileError::WrongKind(self.name)),
            found if found > self.version => Err(FileError::Newer { found, known: self.version }),
            found => Ok((found, rest)),
        }
    }
}
