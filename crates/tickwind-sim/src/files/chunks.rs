//! What both kinds of file are made of: a signature, a version, and checksummed chunks.

use super::FileError;
use std::ops::Range;
use tickwind_math::Digest;
use tickwind_wire::{Data, encode};

/// A chunk's length, a check of that length, and a check of its contents.
const CHUNK_HEADER: usize = 12;

pub(super) struct Format {
    pub name: &'static str,
    /// Ends in CR LF, so that a transfer as text is noticed.
    pub signature: &'static [u8; 8],
    pub version: u32,
}

fn check(bytes: &[u8]) -> [u8; 4] {
    (Digest::default().bytes(bytes).finish() as u32).to_le_bytes()
}

/// As [`try_append`], for what is far smaller than a save.
pub(super) fn append(file: &mut Vec<u8>, contents: &impl Data) -> usize {
    try_append(file, contents).expect("a chunk is under 4 GiB")
}

/// Appends `contents` as one chunk, and returns the size of it.
pub(super) fn try_append(file: &mut Vec<u8>, contents: &impl Data) -> Result<usize, FileError> {
    let contents = encode(contents);
    let length = u32::try_from(contents.len()).or(Err(FileError::TooLarge))?.to_le_bytes();
    file.extend([length, check(&length), check(&contents)].as_flattened());
    file.extend(&contents);
    Ok(contents.len())
}

impl Format {
    pub fn begin(&self) -> Vec<u8> {
        [&self.signature[..], &self.version.to_le_bytes()].concat()
    }

    /// The file's version, and where each whole chunk's contents are. A last chunk that is cut off is left out.
    pub fn chunks(&self, file: &[u8]) -> Result<(u32, Vec<Range<usize>>), FileError> {
        let rest = file.strip_prefix(self.signature).ok_or(FileError::WrongKind(self.name))?;
        let found = u32::from_le_bytes(*rest.first_chunk().ok_or(FileError::Cut)?);
        if found > self.version {
            return Err(FileError::Newer { found, known: self.version });
        } else if found == 0 {
            return Err(FileError::WrongKind(self.name));
        }
        let (mut chunks, mut at) = (Vec::new(), self.begin().len());
        while let Some((header, rest)) = file[at..].split_first_chunk::<CHUNK_HEADER>() {
            let (words, _) = header.as_chunks::<4>();
            if check(&words[0]) != words[1] {
                return Err(FileError::Damaged(at));
            }
            let Some(contents) = rest.get(..u32::from_le_bytes(words[0]) as usize) else { break };
            if check(contents) != words[2] {
                return Err(FileError::Damaged(at));
            }
            at += CHUNK_HEADER + contents.len();
            chunks.push(at - contents.len()..at);
        }
        Ok((found, chunks))
    }
}
