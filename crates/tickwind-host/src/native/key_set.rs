//! Keeping a login service's keys up to date, from a file or a URL.

use crate::Outcome;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};
use tickwind_net::KeySet;
use tracing::warn;

/// How often the keys are read again, so that one which is withdrawn stops working.
const REFRESH_EVERY: Duration = Duration::from_secs(300);
/// How soon they may be, when a token names a new one. Anyone can send such a token.
const MIN_GAP: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Reads the JWKS at `source`, and goes on doing so for as long as the set is in use.
pub(super) fn follow(source: &str) -> Outcome<Arc<KeySet>> {
    let (keys, source) = (Arc::new(KeySet::default()), source.to_owned());
    refresh(&keys, &source)?;
    let (weak, mut read_at) = (Arc::downgrade(&keys), Instant::now());
    let follow = move || {
        while let Some(keys) = weak.upgrade() {
            if read_at.elapsed() > MIN_GAP
                && (keys.take_miss() || read_at.elapsed() > REFRESH_EVERY)
            {
                _ = refresh(&keys, &source)
                    .inspect_err(|it| warn!(event = "stale_keys", "{it}; the old ones stay"));
                read_at = Instant::now();
            }
            drop(keys);
            thread::sleep(LOOK_EVERY);
        }
    };
    let thread = thread::Builder::new().name("keys".into()).spawn(follow);
    thread.map(|_| keys).map_err(|cause| format!("cannot start a thread: {cause}"))
}

fn refresh(keys: &KeySet, source: &str) -> Outcome {
    let text = match source.contains("://") {
        true => fetch(source),
        false => std::fs::read_to_string(source).map_err(|cause| cause.to_string()),
    };
    text.and_then(|it| keys.replace(&it))
        .map_err(|cause| format!("cannot read the keys at {source}: {cause}"))
}

#[cfg(feature = "fleet")]
fn fetch(url: &str) -> Outcome<String> {
    use ureq::tls::{Certificate, TlsConfig};
    const TIMEOUT: Duration = Duration::from_secs(10);

    let uri: ureq::http::Uri = url.parse().map_err(|_| "that is not a URL")?;
    let is_here = matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
    if uri.scheme_str() != Some("https") && !is_here {
        return Err("anyone on the way could replace them; use https://".into());
    }
    let system = rustls_native_certs::load_native_certs().certs;
    let roots = system.iter().map(|it| Certificate::from_der(it).to_owned());
    let provider = tickwind_transport::client_tls().crypto_provider().clone();
    let tls =
        TlsConfig::builder().root_certs(roots.into()).unversioned_rustls_crypto_provider(provider);
    let config = ureq::Agent::config_builder().tls_config(tls.build()).https_only(!is_here);
    let agent = config.timeout_global(Some(TIMEOUT)).build().new_agent();
    agent
        .get(uri)
        .call()
        .and_then(|mut it| it.body_mut().read_to_string())
        .map_err(|it| it.to_string())
}

#[cfg(not(feature = "fleet"))]
fn fetch(_: &str) -> Outcome<String> {
    Err("this build reads only files; use the server from `tickwind build`, or add `--features tickwind/fleet`".into())
}
