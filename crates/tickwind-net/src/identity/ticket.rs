//! What admits a traveller to the next room.

use super::mac;
use hmac::Mac;
use std::time::Duration;
use tickwind_sim::Account;
use tickwind_wire::{Data, decode, encode};

const SIGNATURE_BYTES: usize = 32;

/// Signed with the host's travel key. Its bearer can read it, so it holds no secret.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    pub name: String,
    pub account: Account,
    pub room: String,
    /// The room that the player asked for, before any journey.
    pub origin: Option<String>,
    /// The number under which the host has stored what the player carries.
    pub luggage: Option<u64>,
    pub party: Option<Party>,
    /// Seconds since 1970.
    pub expires: u64,
}

/// Travellers who are to be seated all or none.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Party {
    pub id: u64,
    pub size: u16,
}

impl Ticket {
    /// How long one is good for: ample to make a new link.
    pub const LIFE: Duration = Duration::from_secs(60);

    pub fn sign(&self, key: &[u8]) -> Vec<u8> {
        let mut message = encode(self);
        message.extend(mac(key, &message).finalize().into_bytes());
        message
    }

    pub fn check(key: &[u8], signed: &[u8], now: Duration) -> Option<Self> {
        let (message, signature) = signed.split_last_chunk::<SIGNATURE_BYTES>()?;
        mac(key, message).verify_slice(signature).ok()?;
        decode::<Self>(message).ok().filter(|ticket| now.as_secs() < ticket.expires)
    }
}
