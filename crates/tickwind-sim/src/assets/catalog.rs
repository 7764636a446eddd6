//! What a server tells its clients of its prefabs, and the form of the packs that those are in.
//!
//! A pack is one byte that says whether the rest is deflated, and then the catalog, one picture's file, or
//! a run of items. An item is three little-endian words, and that many bytes: a prefab's id, a [`Kind`] and a length.

use super::{AssetError, ModelId};
use sha2::{Digest, Sha256};
use std::fmt;
use tickwind_math::Vec3;
use tickwind_wire::Data;

pub(super) const STORED: u8 = 0;
pub(super) const DEFLATED: u8 = 1;
/// The most that one pack may come to, as for any asset.
const MOST_INFLATED: usize = 1 << 30;

/// The name of a pack: the first half of the SHA-256 of its bytes. It is shown in hexadecimal.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackId(pub [u8; 16]);

impl PackId {
    /// That of these bytes.
    pub fn of(pack: &[u8]) -> Self {
        let hash = Sha256::digest(pack);
        Self(std::array::from_fn(|at| hash[at]))
    }

    /// What is in `pack`. It is slow enough to keep off a frame's thread.
    ///
    /// # Errors
    /// If those bytes are not this pack.
    pub fn open(self, pack: &[u8]) -> Result<Vec<u8>, AssetError> {
        let contents = match pack.split_first().filter(|_| Self::of(pack) == self) {
            Some((&STORED, rest)) => Some(rest.to_vec()),
            Some((&DEFLATED, rest)) => {
                miniz_oxide::inflate::decompress_to_vec_with_limit(rest, MOST_INFLATED).ok()
            }
            _ => None,
        };
        contents.ok_or_else(|| AssetError(format!("what was fetched is not the pack {self}")))
    }
}

impl fmt::Display for PackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

#[derive(Data, Clone, Default)]
pub(super) struct Catalog {
    /// Of the server's files.
    pub digest: u64,
    /// Each with its length. Listings know them by their places here.
    pub packs: Vec<(PackId, u64)>,
    /// Those that every client fetches before it plays.
    pub first: Vec<u32>,
    pub listings: Vec<(ModelId, Listing)>,
}

#[derive(Data, Clone, Default)]
pub(super) struct Listing {
    pub name: String,
    pub error: Option<String>,
    /// Holds its model or its sheet, and its named parts.
    pub look: Option<u32>,
    /// One for each of that one's images.
    pub pictures: Vec<u32>,
    /// Around its model, if it has one.
    pub bounds: Option<(Vec3, Vec3)>,
    /// With the box around it.
    pub hitbox: Option<(u32, (Vec3, Vec3))>,
}

/// What an item is.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Hitbox,
    Parts,
    Model,
    Sheet,
    /// Follows the parts of a prefab that has nothing to see.
    Nothing,
    /// Comes before the hitbox, or else the model, that it is derived from.
    Derived,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Hitbox, Self::Parts, Self::Model, Self::Sheet, Self::Nothing, Self::Derived];
}

/// Takes a little-endian word from the front of `bytes`.
pub(super) fn take_word(bytes: &mut &[u8]) -> Option<u32> {
    bytes.split_off(..4)?.try_into().ok().map(u32::from_le_bytes)
}

/// Takes a length and that many bytes from the front of `bytes`.
pub(super) fn take_sized<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_word(bytes)?;
    bytes.split_off(..length as usize)
}
