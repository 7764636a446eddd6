//! Byte strings that cost no allocation while they are short.

use crate::{BitWriter, Data, DecodeError, Schema, Sink, Source};
use std::{cell::Cell, fmt, ops::Deref, sync::Arc};

/// With its length and the enum's tag, this many make 48 bytes.
const INLINE: usize = 46;
/// A scratch buffer that has grown past this many bytes is not kept.
const SCRATCH_KEPT: usize = 1 << 16;

/// Bytes that are cheap to clone and are encoded in bulk. Up to 46 take nothing from the heap.
#[derive(Clone)]
pub struct Bytes(Held);

#[derive(Clone)]
enum Held {
    Inline(u8, [u8; INLINE]),
    Shared(Arc<[u8]>),
}

impl Bytes {
    /// The exact encoding of `value`.
    pub fn encoded(value: &impl Data) -> Self {
        Self::written(|out| value.write(out))
    }

    /// The packed encoding of `value`.
    pub fn packed(value: &impl Data) -> Self {
        Self::written(|out| value.write_packed(out))
    }

    /// The bits that `write` gives, padded to a whole byte.
    pub fn written(write: impl FnOnce(&mut BitWriter)) -> Self {
        thread_local!(static SCRATCH: Cell<BitWriter> = Cell::default());
        let mut out = SCRATCH.take();
        out.clear();
        write(&mut out);
        let bytes = Self::from(out.as_bytes());
        if bytes.len() <= SCRATCH_KEPT {
            SCRATCH.set(out);
        }
        bytes
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        let mut inline = [0; INLINE];
        let Some(used) = inline.get_mut(..bytes.len()) else {
            return Self(Held::Shared(bytes.into()));
        };
        used.copy_from_slice(bytes);
        Self(Held::Inline(bytes.len() as u8, inline))
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::from(&bytes[..])
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Held::Inline(len, bytes) => &bytes[..usize::from(*len)],
            Held::Shared(bytes) => bytes,
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self(Held::Inline(0, [0; INLINE]))
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Bytes {}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Data for Bytes {
    fn blank() -> Self {
        Self::default()
    }
    fn write(&self, out: &mut impl Sink) {
        out.blob(self);
    }
    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        let (mut inline, mut len, mut long) = ([0; INLINE], 0, Vec::new());
        input.blob_in_pieces(|piece| match inline.get_mut(len..len + piece.len()) {
            Some(room) if long.is_empty() => {
                room.copy_from_slice(piece);
                len += piece.len();
            }
            _ => {
                long.extend_from_slice(&inline[..std::mem::take(&mut len)]);
                long.extend_from_slice(piece);
            }
        })?;
        Ok(if long.is_empty() { Self(Held::Inline(len as u8, inline)) } else { long.into() })
    }
    fn schema() -> Schema {
        Schema::Bytes
    }
}
