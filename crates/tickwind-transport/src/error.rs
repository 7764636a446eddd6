use crate::protocol::SILENCE;
use std::{io, net::SocketAddr, path::PathBuf};

/// Why a link has ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Closed {
    reason: String,
    deliberate: bool,
}

impl Closed {
    /// An end that one side chose, with a reason that a player can read.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), deliberate: true }
    }

    /// An end that nobody chose.
    pub fn lost(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), deliberate: false }
    }

    /// Whether a link was dropped, a tab closed or a peer cut off for misbehaving. If not, the
    /// connection was lost, and the peer may well come back.
    pub fn is_deliberate(&self) -> bool {
        self.deliberate
    }

    pub(crate) fn by_peer() -> Self {
        Self::new("the other end closed the connection")
    }

    pub(crate) fn not_a_packet() -> Self {
        Self::new("the other end sent something that is not a packet")
    }

    pub(crate) fn broken() -> Self {
        Self::lost("the connection was lost")
    }

    pub(crate) fn silent() -> Self {
        Self::lost(format!("nothing was heard from the other end for {} s", SILENCE.as_secs()))
    }
}

/// Why a link or a host could not be started. Each is shown as one line, its cause included.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// The address makes no sense.
    #[error("{url:?} is not a server address: {cause}; write it like http://127.0.0.1:8080")]
    BadUrl { url: String, cause: &'static str },
    /// The server's certificate is not trusted, or the server has no TLS.
    #[error("cannot connect securely to {url}: {cause}")]
    Tls { url: String, cause: String },
    /// WebTransport was demanded and cannot be had.
    #[error("cannot use WebTransport with {url}: {cause}")]
    NoWebTransport { url: String, cause: String },
    /// A certificate or a key is unusable.
    #[error("cannot use {} for TLS: {cause}", file.display())]
    Certificate { file: PathBuf, cause: String },
    /// An entry of an allow-list is not an origin.
    #[error("{origin:?} is not an origin; write it like https://example.com, or * for any")]
    BadOrigin { origin: String },
    /// An entry of the trusted proxies is not an address.
    #[error(
        "{proxy:?} is not a proxy's address; write it like 10.0.0.7, or 10.0.0.0/8 for a range"
    )]
    BadProxy { proxy: String },
    /// A word names no transport.
    #[error("{word:?} is not a transport; choose auto, websocket or webtransport")]
    BadTransport { word: String },
    /// Nothing answered.
    #[error("cannot reach {url}: {cause}; is the server running?")]
    Unreachable { url: String, cause: String },
    /// The server has no room.
    #[error("{url} is full; try again later")]
    Full { url: String },
    /// The server has as many links from this address as it allows.
    #[error("{url} takes no more players from this address; try again later")]
    TooManyFromAddress { url: String },
    /// Something else answered.
    #[error("{url} is not a Tickwind server: {cause}")]
    NotTickwind { url: String, cause: String },
    /// Another program listens there.
    #[error("cannot listen on {address}: the port is taken; stop what uses it, or choose another")]
    PortTaken { address: SocketAddr },
    /// The system refused to listen there.
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    /// The web client's folder is not there.
    #[error("cannot serve {}: {cause}; `tickwind build` builds the web client", folder.display())]
    Site { folder: PathBuf, cause: io::Error },
}
