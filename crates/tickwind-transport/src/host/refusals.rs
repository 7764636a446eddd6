//! Logging and counting the connections that a host turns away.

use std::fmt::Display;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Clone, Debug, Default)]
pub(super) struct Refusals(Arc<AtomicU64>);

impl Refusals {
    /// Text from the client must be quoted in `reason`, with `{:?}`.
    pub fn report(&self, address: IpAddr, reason: impl Display) {
        let address = address.to_canonical();
        self.0.fetch_add(1, Relaxed);
        tracing::info!(event = "refused", %address, %reason, "refused {address}: {reason}");
    }

    pub fn count(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
