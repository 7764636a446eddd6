//! The rooms that can be found, on every server that shares the store.

use crate::{Kind, Result, Transaction};
use std::time::Duration;
use tickwind_wire::{Bytes, Data, decode};

/// What a room says of itself. It goes unless the room says it again in time.
#[derive(Data, Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The room's name.
    pub room: String,
    /// The address of its server. If it is empty, that of the one which lists it.
    pub server: String,
    /// What is played there.
    pub mode: String,
    /// Whether it is found only by its name.
    pub is_private: bool,
    /// Whether a newcomer would soon play, and not only watch.
    pub is_gathering: bool,
    /// How many are there, or on the way.
    pub players: u16,
    /// How many can play.
    pub seats: u16,
    /// The game's own, each a caption and a text.
    pub details: Vec<(String, String)>,
}

impl Transaction<'_> {
    /// Lists a room for a while, in place of what it last said.
    pub fn list(&mut self, listing: &Listing, life: Duration) -> Result {
        let server = if listing.server.is_empty() { &self.server } else { &listing.server };
        let listing = Listing { server: server.clone(), ..listing.clone() };
        self.put(Kind::Listing.key(&listing.room), Bytes::encoded(&listing), Some(life))
    }

    /// That of the room with this name.
    pub fn listing(&mut self, room: &str) -> Result<Option<Listing>> {
        self.get_decoded(&Kind::Listing.key(room))
    }

    /// All, in order of name.
    pub fn listings(&mut self) -> Result<Vec<Listing>> {
        Ok(self.scan(Kind::Listing)?.iter().filter_map(|it| decode(&it.data).ok()).collect())
    }
}
