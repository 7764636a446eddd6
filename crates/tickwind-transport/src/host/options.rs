use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use super::{LocalRoute, PackRoute};

/// How a [`Host`](crate::Host) serves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostOptions {
    /// The folder of the web client. None by default.
    pub site: Option<PathBuf>,
    /// Paths that are answered by functions. None by default.
    pub routes: Vec<Route>,
    /// What is served under `/packs/`. Nothing by default.
    pub packs: Option<PackRoute>,
    /// Takes the place of `site` and of links. None by default.
    pub local: Option<LocalRoute>,
    /// Off by default.
    pub tls: Tls,
    /// Whether to offer WebTransport, on the UDP port of the same number. On by default.
    pub webtransport: bool,
    /// Pages that may connect besides the host's own, each like `https://example.com`, `http://localhost:*` or `*`.
    pub origins: Vec<String>,
    /// Reverse proxies, each like `10.0.0.7` or `10.0.0.0/8`, whose `X-Forwarded-For` header says
    /// which address a client counts under. None by default.
    pub trusted_proxies: Vec<String>,
    /// How much it takes on.
    pub limits: HostLimits,
}

impl Default for HostOptions {
    fn default() -> Self {
        Self {
            site: None,
            routes: Vec::new(),
            packs: None,
            local: None,
            tls: Tls::Off,
            webtransport: true,
            origins: Vec::new(),
            trusted_proxies: Vec::new(),
            limits: HostLimits::default(),
        }
    }
}

/// A path whose plain text is made anew for each request, such as a health check.
#[derive(Clone)]
pub struct Route {
    pub(super) path: &'static str,
    pub(super) answer: Arc<dyn Fn() -> Result<String, String> + Send + Sync>,
}

impl Route {
    /// Answers `path`, such as `/healthz`, with status 200 for `Ok` and 503 for `Err`. `answer`
    /// runs on the thread that moves every packet, so it must be quick.
    pub fn new(
        path: &'static str,
        answer: impl Fn() -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        Self { path, answer: Arc::new(answer) }
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path)
    }
}

/// Whether the page and the WebSocket are encrypted. WebTransport always is: without files it uses
/// a self-signed certificate, whose hash each client is told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Tls {
    /// `http` and `ws`: for loopback, or behind a proxy that does TLS.
    #[default]
    Off,
    /// `https` with a certificate made at the start, about which a browser warns. It gives pages
    /// on a LAN the secure context that WebGPU and WebTransport need.
    SelfSigned,
    /// `https`, `wss` and WebTransport with PEM files, read at the start and by
    /// [`Host::reload_certificate`](crate::Host::reload_certificate).
    Files {
        /// The server's certificate, and then the rest of its chain.
        certificate: PathBuf,
        /// Its private key.
        key: PathBuf,
    },
}

/// How much a [`Host`](crate::Host) takes on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HostLimits {
    /// Open links. One more is told that the server is full. 1,024 by default.
    pub sockets: u16,
    /// Open links from one [address](crate::address_group), other than loopback or a trusted proxy.
    /// 128 by default, for a school behind one address.
    pub sockets_per_address: u16,
    /// Other connections: unfinished handshakes and downloads. An idle one is closed to make room
    /// for one more, which otherwise waits. 256 by default, and as many again for WebTransport.
    pub requests: u16,
    /// How many of those one address may keep once they have run out. 64 by default.
    pub requests_per_address: u16,
    /// How long a connection may take over a handshake, or to state a request. 5 s by default.
    pub request_time: Duration,
}

impl Default for HostLimits {
    fn default() -> Self {
        Self {
            sockets: 1024,
            sockets_per_address: 128,
            requests: 256,
            requests_per_address: 64,
            request_time: Duration::from_secs(5),
        }
    }
}
