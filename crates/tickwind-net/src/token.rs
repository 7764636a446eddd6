//! Signed proof that a client may join: a *token* from the game's own service, or a *ticket* from
//! the room that the player has just left.

use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use std::time::Duration;
use tickwind_wire::{Data, decode, encode};

const SIGNATURE_BYTES: usize = 32;

/// Who holds a token or a ticket. One identity has at most one seat.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity([u64; 2]);

impl Identity {
    pub(crate) fn of(value: &impl Data) -> Self {
        let hash = Sha256::digest(encode(value));
        let (words, _) = hash.as_chunks();
        Self([words[0], words[1]].map(u64::from_le_bytes))
    }
}

#[derive(Data, Clone)]
pub(crate) struct Claims {
    game: String,
    pub name: String,
    /// The only room that it opens, if it names one.
    pub room: Option<String>,
    /// Seconds since 1970.
    expires: u64,
}

impl Claims {
    /// Tokens with the same name are one player's. One with no name stands alone.
    pub fn identity(&self) -> Identity {
        if self.name.is_empty() { Identity::of(self) } else { Identity::of(&self.name) }
    }
}

/// Admits a traveller to the next room.
#[derive(Data, Clone)]
pub(crate) struct Ticket {
    pub name: String,
    pub identity: Identity,
    pub room: String,
    /// Seconds since 1970.
    pub expires: u64,
}

impl Ticket {
    pub fn sign(&self, key: &[u8]) -> Vec<u8> {
        sign(key, encode(self))
    }

    pub fn check(key: &[u8], signed: &[u8], now: Duration) -> Option<Self> {
        decode::<Self>(verify(key, signed)?).ok().filter(|ticket| now.as_secs() < ticket.expires)
    }
}

pub(crate) fn mac(key: &[u8], message: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(key)
        .map(|mac: Hmac<Sha256>| mac.chain_update(message))
        .expect("HMAC takes any key")
}

fn sign(key: &[u8], mut message: Vec<u8>) -> Vec<u8> {
    message.extend(mac(key, &message).finalize().into_bytes());
    message
}

fn verify<'a>(key: &[u8], signed: &'a [u8]) -> Option<&'a [u8]> {
    let (message, signature) = signed.split_last_chunk::<SIGNATURE_BYTES>()?;
    mac(key, message).verify_slice(signature).ok().map(|()| message)
}

/// A token that admits a player called `name` to any server of `game` that has `key`, until
/// `expires`, counted from 1970. With a `room` it leads there, and nowhere else. It is hexadecimal
/// text, signed with HMAC-SHA-256.
///
/// White space around `key` is no part of it, so the bytes of a key file can be given as they are.
pub fn sign_token(
    key: &[u8],
    game: &str,
    name: &str,
    room: Option<&str>,
    expires: Duration,
) -> String {
    let (game, name, room) = (game.into(), name.into(), room.map(Into::into));
    let claims = Claims { game, name, room, expires: expires.as_secs() };
    to_hex(&sign(key.trim_ascii(), encode(&claims)))
}

pub(crate) fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |digit: u8| char::from(digit).to_digit(16);
    let pairs = text.as_bytes().chunks(2);
    pairs.map(|pair| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8)).collect()
}

/// What a good token says, or why it is bad.
pub(crate) fn check(
    key: &[u8],
    game: &str,
    token: &str,
    now: Duration,
) -> Result<Claims, &'static str> {
    const FORGED: &str = "the connect token is not valid for this server";
    let bytes = from_hex(token).ok_or(FORGED)?;
    match decode::<Claims>(verify(key.trim_ascii(), &bytes).ok_or(FORGED)?) {
        Ok(claims) if claims.game != game => Err("the connect token is for another game"),
        Ok(claims) if claims.expires <= now.as_secs() => Err("the connect token has expired"),
        Ok(claims) => Ok(claims),
        Err(_) => Err(FORGED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_file_signs_the_same_with_or_without_its_line_ending() {
        let keys: [&[u8]; 3] = [b"key", b"key\n", b" key\r\n"];
        for (signer, checker) in keys.iter().flat_map(|a| keys.map(|b| (a, b))) {
            let token = sign_token(signer, "chess", "Blue", None, Duration::MAX);
            assert!(check(checker, "chess", &token, Duration::ZERO).is_ok());
        }
    }

    #[test]
    fn only_an_unaltered_unexpired_token_for_this_game_and_key_is_good() {
        let at = Duration::from_secs;
        let token = sign_token(b"key", "chess", "Blue", None, at(100));
        let check = |key: &[u8], game: &str, token: &str, now| {
            check(key, game, token, now).map(|claims| claims.name)
        };
        assert_eq!(check(b"key", "chess", &token, at(99)), Ok("Blue".into()));
        assert_eq!(check(b"key", "chess", &token, at(100)), Err("the connect token has expired"));
        assert!(
            check(b"key", "go", &token, at(0)).is_err()
                && check(b"other", "chess", &token, at(0)).is_err()
        );
        for place in 0..token.len() {
            let mut altered = token.clone();
            altered
                .replace_range(place..=place, if &token[place..=place] == "0" { "1" } else { "0" });
            assert!(check(b"key", "chess", &altered, at(0)).is_err());
            assert!(check(b"key", "chess", &token[..place], at(0)).is_err());
        }
    }
}
