//! How a player with no login is known again.

use super::{from_hex, mac, to_hex};
use hmac::Mac;
use std::fmt;
use std::str::FromStr;
use tickwind_sim::Account;
use tickwind_wire::Data;

/// The secret that a guest's browser or machine keeps. Whoever has it is that guest. As text it is 32
/// hexadecimal digits.
#[derive(Data, Clone, Copy, PartialEq, Eq)]
pub struct GuestKey(pub(crate) [u64; 2]);

impl GuestKey {
    /// The key with these bits, which should come from the system's randomness.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let whole = u128::from_le_bytes(bytes);
        Self([whole as u64, (whole >> 64) as u64])
    }

    /// The key to show the server on this host, which can then pose as the guest on no other.
    #[must_use]
    pub fn for_host(self, host: &str) -> Self {
        Self::from_bytes(self.derive(&format!("host {host}")))
    }

    /// The guest's id, from which the key cannot be worked out.
    pub fn account(self) -> Account {
        Account(format!("{}{}", Account::GUEST_PREFIX, to_hex(&self.derive("account"))))
    }

    fn bytes(self) -> [u8; 16] {
        (u128::from(self.0[1]) << 64 | u128::from(self.0[0])).to_le_bytes()
    }

    fn derive(self, purpose: &str) -> [u8; 16] {
        let hash = mac(&self.bytes(), purpose.as_bytes()).finalize().into_bytes();
        std::array::from_fn(|at| hash[at])
    }
}

impl fmt::Display for GuestKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&to_hex(&self.bytes()))
    }
}

impl fmt::Debug for GuestKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GuestKey(..)")
    }
}

impl FromStr for GuestKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = from_hex(text.trim()).and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self::from_bytes).ok_or("a guest's key is 32 hexadecimal digits")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Profiles are stored under these ids, so they can never change. The values are Python's `hmac`.
    #[test]
    fn a_key_gives_the_same_ids_in_every_release() {
        let key: GuestKey = "000102030405060708090a0b0c0d0e0f".parse().unwrap();
        assert_eq!(key.to_string(), "000102030405060708090a0b0c0d0e0f");
        assert_eq!(key.account().0, "guest:a4bd5214c05b0908f0582f8ef43e472a");
        assert_eq!(key.for_host("example.com").to_string(), "9277571a0abd5dacd5ac74d66695582c");
    }
}
