//! Connect tokens, which are JSON Web Tokens (RFC 7519).

use super::mac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::Mac;
use serde_json::json;
use std::time::Duration;
use tickwind_sim::Account;

/// What a good token says.
#[derive(Debug, PartialEq)]
pub(crate) struct Claims {
    pub account: Account,
    pub name: Option<String>,
    /// The only room that it opens, if it names one.
    pub room: Option<String>,
}

/// A token that admits the player whose id and name are `name` to any server of `game` that has `key`,
/// until `expires`, counted from 1970. With a `room` it leads there, and nowhere else. It is a JWT, signed
/// by HS256; for an id apart from the name, sign `sub` and `name` with any JWT library.
///
/// White space around `key` is no part of it, so the bytes of a key file can be given as they are.
pub fn sign_token(
    key: &[u8],
    game: &str,
    name: &str,
    room: Option<&str>,
    expires: Duration,
) -> String {
    let expires = expires.as_secs();
    // One with no name stands alone.
    let id = if name.is_empty() {
        format!("{} {expires}", room.unwrap_or_default())
    } else {
        name.into()
    };
    let claims = json!({ "sub": id, "name": name, "aud": game, "exp": expires, "room": room });
    let parts = [json!({ "alg": "HS256", "typ": "JWT" }), claims];
    let message = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let signature = mac(key.trim_ascii(), message.as_bytes()).finalize().into_bytes();
    format!("{message}.{}", URL_SAFE_NO_PAD.encode(signature))
}

/// A page's server is the player's own, and has no keys.
#[cfg(target_arch = "wasm32")]
pub(crate) fn check(
    _: &crate::ServerSettings,
    _: &str,
    _: &str,
    _: Duration,
) -> Result<Claims, String> {
    Err("a server in a browser checks no tokens".into())
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use checking::check;

#[cfg(not(target_arch = "wasm32"))]
mod checking {
    use super::*;
    use crate::names::MAX_NAME_BYTES;
    use crate::{ServerSettings, reason};
    use jsonwebtoken::{Algorithm, DecodingKey, Validation};
    use serde_json::Value;

    const FORGED: &str = "the connect token is not valid for this server";
    /// How many seconds the signer's clock may be ahead.
    const CLOCK_SKEW: f64 = 60.0;

    /// What a good token says, or why it is bad.
    pub(crate) fn check(
        settings: &ServerSettings,
        game: &str,
        token: &str,
        now: Duration,
    ) -> Result<Claims, String> {
        let (claims, has_shared_key) = verify(settings, token.trim())?;
        let (audience, now) =
            (settings.token_audience.as_deref().unwrap_or(game), now.as_secs_f64());
        // A login service signs for all its customers with one key, so its tokens must say whose they are.
        let is_ours = match &claims["aud"] {
            Value::Null => has_shared_key && settings.token_audience.is_none(),
            Value::Array(all) => all.iter().any(|it| it == audience),
            one => one == audience,
        };
        let is_early = |time: &Value| time.as_f64().is_none_or(|it| it > now + CLOCK_SKEW);
        let fault = match claims["exp"].as_f64() {
            _ if !is_ours => "is for another game",
            _ if settings.token_issuer.as_deref().is_some_and(|it| claims["iss"] != it) => {
                "is from another issuer"
            }
            None => r#"has no "exp", in seconds since 1970"#,
            Some(expires) if expires <= now => "has expired",
            _ if claims.get("nbf").is_some_and(is_early) => "is not valid yet",
            _ => return read(&claims),
        };
        Err(format!("the connect token {fault}"))
    }

    /// Its claims, and whether it was signed with the server's own key.
    fn verify(settings: &ServerSettings, token: &str) -> Result<(Value, bool), String> {
        let header = jsonwebtoken::decode_header(token).or(Err(FORGED))?;
        let public = |algorithm| {
            let set = settings.token_keys.as_ref().ok_or(FORGED)?;
            let keys = set.matching(algorithm, header.kid.as_deref());
            if keys.is_empty() {
                Err(reason::UNKNOWN_KEY)
            } else {
                Ok(keys.iter().filter_map(public_key).collect())
            }
        };
        let keys: Vec<DecodingKey> = match header.alg {
            Algorithm::HS256 => settings
                .token_key
                .iter()
                .map(|key| DecodingKey::from_secret(key.trim_ascii()))
                .collect(),
            Algorithm::RS256 => public("RS256")?,
            Algorithm::ES256 => public("ES256")?,
            other => {
                return Err(format!(
                    "the connect token is signed by {other:?}; use HS256, RS256 or ES256"
                ));
            }
        };
        // The library would read the system's clock, so it checks only the signature.
        let mut validation = Validation::new(header.alg);
        (validation.validate_exp, validation.validate_aud) = (false, false);
        validation.required_spec_claims.clear();
        let read = keys.iter().find_map(|key| jsonwebtoken::decode(token, key, &validation).ok());
        Ok((read.ok_or(FORGED)?.claims, header.alg == Algorithm::HS256))
    }

    fn public_key(key: &Value) -> Option<DecodingKey> {
        let part = |name: &str| key[name].as_str();
        match part("kty")? {
            "RSA" => DecodingKey::from_rsa_components(part("n")?, part("e")?).ok(),
            _ => DecodingKey::from_ec_components(part("x")?, part("y")?).ok(),
        }
    }

    fn read(claims: &Value) -> Result<Claims, String> {
        let text = |name: &str| match &claims[name] {
            Value::Null => Ok(None),
            Value::String(text) if text.len() > MAX_NAME_BYTES => {
                Err(format!("the connect token's {name} is over {MAX_NAME_BYTES} bytes"))
            }
            Value::String(text) => Ok(Some(text.clone())),
            Value::Number(number) if !number.is_f64() => Ok(Some(number.to_string())),
            _ => Err(format!("the connect token's {name} is not text")),
        };
        let (name, room, id) = (text("name")?, text("room")?, text("sub")?);
        let id = id.filter(|id| !id.is_empty() && !id.contains('\0'));
        let account = Account(id.ok_or(r#"the connect token has no "sub" to say who it is for"#)?);
        if account.is_guest() {
            return Err(format!("the connect token's sub begins with {:?}", Account::GUEST_PREFIX));
        }
        Ok(Claims { account, name, room })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ServerSettings;
    use jsonwebtoken::{EncodingKey, Header};

    fn check_with(key: &[u8], game: &str, token: &str, now: u64) -> Result<String, String> {
        let settings = ServerSettings { token_key: Some(key.into()), ..Default::default() };
        check(&settings, game, token, Duration::from_secs(now)).map(|claims| claims.account.0)
    }

    #[test]
    fn a_key_file_signs_the_same_with_or_without_its_line_ending() {
        let keys: [&[u8]; 3] = [b"key", b"key\n", b" key\r\n"];
        for (signer, checker) in keys.iter().flat_map(|a| keys.map(|b| (a, b))) {
            let token = sign_token(signer, "chess", "Blue", None, Duration::MAX);
            assert!(check_with(checker, "chess", &token, 0).is_ok());
        }
    }

    #[test]
    fn only_an_unaltered_unexpired_token_for_this_game_and_key_is_good() {
        let token = sign_token(b"key", "chess", "Blue", None, Duration::from_secs(100));
        assert_eq!(check_with(b"key", "chess", &token, 99), Ok("Blue".into()));
        assert_eq!(
            check_with(b"key", "chess", &token, 100),
            Err("the connect token has expired".into())
        );
        assert!(check_with(b"key", "go", &token, 0).is_err());
        assert!(check_with(b"other", "chess", &token, 0).is_err());
        for place in 0..token.len() {
            let mut altered = token.clone();
            altered
                .replace_range(place..=place, if &token[place..=place] == "0" { "1" } else { "0" });
            assert!(check_with(b"key", "chess", &altered, 0).is_err());
            assert!(check_with(b"key", "chess", &token[..place], 0).is_err());
        }
    }

    #[test]
    fn a_token_from_another_library_is_read_or_its_fault_is_named() {
        let outcome = |claims: serde_json::Value| {
            let token = jsonwebtoken::encode(
                &Header::default(),
                &claims,
                &EncodingKey::from_secret(b"key"),
            );
            check_with(b"key", "chess", &token.unwrap(), 1000).unwrap_or_else(|fault| fault)
        };
        assert_eq!(outcome(json!({ "sub": "u7", "exp": 1000.5, "nbf": 1030 })), "u7");
        assert_eq!(outcome(json!({ "sub": 7, "exp": 2000, "aud": ["web", "chess"] })), "7");
        for (claims, fault) in [
            (json!({ "sub": "u7" }), "no \"exp\""),
            (json!({ "sub": "u7", "exp": "2000" }), "no \"exp\""),
            (json!({ "exp": 2000 }), "no \"sub\""),
            (json!({ "sub": "guest:1", "exp": 2000 }), "begins with"),
            (json!({ "sub": "u7", "exp": 2000, "nbf": 1500 }), "not valid yet"),
            (json!({ "sub": "u7", "exp": 2000, "nbf": "1500" }), "not valid yet"),
        ] {
            assert!(
                outcome(claims.clone()).contains(fault),
                "{claims}: {}",
                outcome(claims.clone())
            );
        }
        let unsigned = [r#"{"alg":"none"}"#, r#"{"sub":"u7","exp":2000}"#, ""];
        let unsigned = unsigned.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
        assert!(check_with(b"key", "chess", &unsigned, 0).is_err());
    }
}
