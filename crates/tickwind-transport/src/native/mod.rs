//! Sockets outside the browser. A background thread moves the bytes, so that a packet's arrival is
//! timed when it happens and the game's thread never waits for a socket.

mod client;
mod datagrams;
mod download;
mod link;
mod pump;
mod trust;

pub use client::connect_with;
#[cfg(all(test, feature = "server"))]
pub(crate) use datagrams::open as open_session;
pub use download::download;
pub use link::NetworkLink;
pub use trust::client_tls;
#[cfg(feature = "server")]
pub(crate) use {
    datagrams::quic_config,
    link::Line,
    pump::{LINGER, Pump, socket_config},
    trust::{provider, read_certificates},
};
