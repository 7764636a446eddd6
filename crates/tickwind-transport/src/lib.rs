//! Ways to carry packets between two ends, behind one trait: [`Link`].
//!
//! | link | use |
//! | --- | --- |
//! | [`memory_pair`] | solo play and tests |
//! | [`Simulated`] | any other link, made late and lossy from a seed |
//! | [`connect`] | a client, native or in a browser: WebTransport where it works, else WebSocket |
//! | `Host` (feature `server`) | the server, which also serves the web client |
//!
//! ```
//! use std::time::Duration;
//! use tickwind_transport::{Conditions, Link, Simulated, memory_pair};
//!
//! let (client, mut server) = memory_pair();
//! let mut client = Simulated::new(client, Conditions::new(Duration::from_millis(100), 0.0), 7);
//! server.send(Duration::ZERO, b"hello");
//!
//! let mut packet = Vec::new();
//! assert_eq!(client.receive(Duration::from_millis(49), &mut packet), Ok(None));
//! assert!(client.receive(Duration::from_millis(50), &mut packet)?.is_some());
//! assert_eq!(packet, b"hello");
//! # Ok::<(), tickwind_transport::Closed>(())
//! ```

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "sockets are a shell around the simulation, and read the clock"
)]

mod address;
#[cfg(target_arch = "wasm32")]
mod browser;
mod error;
#[cfg(all(feature = "server", not(target_arch = "wasm32")))]
mod host;
mod link;
mod memory;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod options;
mod protocol;
mod queue;
mod simulated;

pub use address::{host_of, url_beside};
#[cfg(target_arch = "wasm32")]
pub use browser::{NetworkLink, connect_with, page_url};
pub use error::{Closed, Error};
#[cfg(all(feature = "server", not(target_arch = "wasm32")))]
pub use host::{Host, HostLimits, HostOptions, LocalRoute, PackRoute, Route, Tls, address_group};
pub use link::{Link, MAX_PACKET_BYTES, QUEUE_PACKETS};
pub use memory::{MemoryLink, memory_pair};
#[cfg(not(target_arch = "wasm32"))]
pub use native::{NetworkLink, client_tls, connect_with, download};
pub use options::{ConnectOptions, Transport, connect};
pub use simulated::{Conditions, Simulated};
