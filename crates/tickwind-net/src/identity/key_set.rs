//! A login service's public keys.

use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

/// The keys of a JSON Web Key Set (RFC 7517) that sign by RS256 or ES256. They can be replaced while
/// servers use them.
#[derive(Default)]
pub struct KeySet {
    keys: RwLock<Vec<Value>>,
    was_missed: AtomicBool,
}

impl KeySet {
    /// Replaces the keys with those of this JWKS. On an error the old ones stay.
    pub fn replace(&self, json: &str) -> Result<(), String> {
        let set: Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|cause| format!("it is not JSON: {cause}"))?;
        let all = set["keys"].as_array().ok_or(r#"it has no list of "keys""#)?;
        let usable: Vec<Value> =
            all.iter().filter(|key| algorithm_of(key).is_some()).cloned().collect();
        if usable.is_empty() {
            return Err("none of its keys signs by RS256 or ES256".into());
        }
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = usable;
        Ok(())
    }

    /// Whether a token has named a key that it lacks, since the last call.
    pub fn take_miss(&self) -> bool {
        self.was_missed.swap(false, Relaxed)
    }

    /// The keys that could have signed a token with this `alg` and `kid`.
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn matching(&self, algorithm: &str, id: Option<&str>) -> Vec<Value> {
        let keys = self.keys.read().unwrap_or_else(PoisonError::into_inner);
        let is_named = |key: &Value| id.zip(key["kid"].as_str()).is_none_or(|(a, b)| a == b);
        let fit = keys.iter().filter(|key| algorithm_of(key) == Some(algorithm) && is_named(key));
        let fit: Vec<_> = fit.cloned().collect();
        self.was_missed.fetch_or(fit.is_empty(), Relaxed);
        fit
    }
}

/// It follows from the kind of key, and never from a token, which could then choose a weaker one.
fn algorithm_of(key: &Value) -> Option<&'static str> {
    let algorithm = match (key["kty"].as_str()?, key["crv"].as_str()) {
        ("RSA", _) => "RS256",
        ("EC", Some("P-256")) => "ES256",
        _ => return None,
    };
    let allows = |member: &str, value: &str| key[member].as_str().is_none_or(|it| it == value);
    (allows("alg", algorithm) && allows("use", "sig")).then_some(algorithm)
}
