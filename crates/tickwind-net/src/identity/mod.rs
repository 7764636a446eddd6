//! Proof of who a client is: a guest's key, a *token* from the game's own login, or a *ticket* from the
//! room that the player has just left.

mod guest;
mod key_set;
mod ticket;
pub(crate) mod token;

pub use guest::GuestKey;
pub use key_set::KeySet;
pub(crate) use ticket::{Party, Ticket};
pub use token::sign_token;

use hmac::{Hmac, Mac};
use sha2::Sha256;

pub(crate) fn mac(key: &[u8], message: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(key)
        .map(|mac: Hmac<Sha256>| mac.chain_update(message))
        .expect("HMAC takes any key")
}

pub(crate) fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |digit: u8| char::from(digit).to_digit(16);
    let pairs = text.as_bytes().chunks(2);
    pairs.map(|pair| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8)).collect()
}
