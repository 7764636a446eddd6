//! The server's side: one port number for the game's links and the files of its web client.

mod asked;
mod certificate;
mod connections;
mod digests;
mod http;
mod local;
mod options;
mod packs;
mod peers;
mod refusals;
mod sessions;
mod site;
mod upgrade;

pub use local::LocalRoute;
pub use options::{HostLimits, HostOptions, Route, Tls};
pub use packs::PackRoute;
pub use peers::address_group;

use crate::{Error, NetworkLink, native::LINGER, protocol::SOCKET_PATH};
use axum::http::{StatusCode, header};
use axum::{Router, routing::any, routing::get};
use certificate::Certificate;
use http::HttpServer;
use peers::{AddressCounts, TrustedProxies};
use refusals::Refusals;
use sessions::Sessions;
use site::Site;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, mpsc};
use std::{io, path::PathBuf, thread::JoinHandle, time::Duration};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use upgrade::{Admission, Origins};

/// How many free TCP ports are tried in search of one whose UDP twin is free too.
const PORT_ATTEMPTS: usize = 20;

/// The life of the certificate of [`Tls::SelfSigned`].
const PAGE_CERTIFICATE_DAYS: u32 = 365;

/// Listens for players at `/play` and serves the web client on the same port, from a thread of
/// its own. Dropping it sends on what its links hold, for a second at most, and closes them.
#[derive(Debug)]
pub struct Host {
    address: SocketAddr,
    tls: Tls,
    /// What the page and the WebSocket are served with.
    certificate: Option<Certificate>,
    refusals: Refusals,
    arrivals: mpsc::Receiver<NetworkLink>,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl Host {
    /// Starts to listen. Port 0 picks a free one. `site` is the folder of the web client.
    ///
    /// # Errors
    /// The port is taken or forbidden, or `site` is not a folder.
    pub fn bind(address: SocketAddr, site: Option<PathBuf>) -> Result<Self, Error> {
        Self::bind_with(address, HostOptions { site, ..HostOptions::default() })
    }

    /// [`bind`](Self::bind) with other options.
    ///
    /// # Errors
    /// As for `bind`; or a certificate, a key, an origin or a proxy is unusable.
    pub fn bind_with(address: SocketAddr, options: HostOptions) -> Result<Self, Error> {
        let site = options.site.clone().map(Site::open).transpose()?;
        let origins = Origins::new(&options.origins)?;
        let proxies = TrustedProxies::new(&options.trusted_proxies)?;
        let files = match &options.tls {
            Tls::Files { certificate, key } => Some(Certificate::from_files(certificate, key)?),
            Tls::Off | Tls::SelfSigned => None,
        };
        Self::start(address, &options, site, origins, proxies, files).map_err(|cause| {
            match cause.kind() {
                io::ErrorKind::AddrInUse => Error::PortTaken { address },
                _ => Error::Listen { address, cause },
            }
        })
    }

    fn start(
        address: SocketAddr,
        options: &HostOptions,
        site: Option<Site>,
        origins: Origins,
        proxies: TrustedProxies,
        files: Option<Certificate>,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let inside = runtime.enter();
        let (listener, udp) = bind_both(address, options.webtransport)?;
        let address = listener.local_addr()?;
        let sessions =
            udp.map(|udp| Sessions::new(udp, files.clone()).map(Arc::new)).transpose()?;
        let certificate = match options.tls {
            Tls::SelfSigned => Some(Certificate::self_signed(PAGE_CERTIFICATE_DAYS)?),
            _ => files,
        };
        let tls = certificate.as_ref().map(|it| it.config(b"http/1.1")).transpose()?;
        let (limits, refusals) = (options.limits, Refusals::default());
        if let Some(sessions) = &sessions {
            tokio::spawn(sessions.clone().listen(limits, refusals.clone()));
        }
        drop(inside);

        let (arrive, arrivals) = mpsc::sync_channel(limits.sockets.into());
        let (stop, mut stopping) = watch::channel(false);
        let seats = Arc::new(Semaphore::new(limits.sockets.into()));
        let admission = Admission {
            arrive,
            origins,
            sessions,
            seats: seats.clone(),
            by_address: AddressCounts::default(),
            sockets_per_address: limits.sockets_per_address,
            proxies: proxies.clone(),
            refusals: refusals.clone(),
            stopping: stopping.clone(),
        };
        let packs = options.packs.clone().map(|route| get(packs::serve).with_state(route));
        let routes =
            packs.into_iter().fold(Router::new(), |all, it| all.route("/packs/{name}", it));
        let routes = options.routes.iter().cloned().fold(routes, add_route);
        let routes = match options.local.clone() {
            Some(route) => routes.fallback_service(any(local::serve).with_state(route)),
            None => (routes.route(SOCKET_PATH, get(upgrade::admit).with_state(admission)))
                .fallback_service(get(site::serve).with_state(site)),
        };
        let tls = tls.map(|config| Arc::new(config).into());
        let http = HttpServer { routes, tls, limits, proxies, refusals: refusals.clone() };

        let run = async move {
            tokio::select! {
                () = http.listen(listener) => {}
                _ = stopping.changed() => {}
            }
            // Every seat is free again once every socket has said goodbye.
            let _ = tokio::time::timeout(LINGER, seats.acquire_many(limits.sockets.into())).await;
        };
        let thread = std::thread::Builder::new().name("tickwind-host".into());
        let thread = Some(thread.spawn(move || runtime.block_on(run))?);
        Ok(Self {
            address,
            tls: options.tls.clone(),
            certificate,
            refusals,
            arrivals,
            stop,
            thread,
        })
    }

    /// Where it listens, with the port that was picked.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// The URL of its page on this machine, which [`connect`](crate::connect) takes too.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        format!("{}://{address}", if self.certificate.is_some() { "https" } else { "http" })
    }

    /// Reads the files of [`Tls::Files`] again, for later handshakes on both transports. Open links
    /// are not disturbed. False if it was given no files.
    ///
    /// # Errors
    /// A file is unusable. The certificate that it had stays in use.
    pub fn reload_certificate(&self) -> Result<bool, Error> {
        let (Tls::Files { certificate, key }, Some(current)) = (&self.tls, &self.certificate)
        else {
            return Ok(false);
        };
        current.reload(certificate, key).map(|()| true)
    }

    /// How many connections it has turned away or cut off. Each is also a `tracing` event, with
    /// the fields `event = "refused"`, `address` and `reason`.
    pub fn refusals(&self) -> u64 {
        self.refusals.count()
    }

    /// The next player who has connected, if any. Never blocks.
    pub fn accept(&self) -> Option<NetworkLink> {
        self.arrivals.try_recv().ok()
    }

    /// As [`accept`](Self::accept), but waits up to `patience` for one.
    pub fn accept_within(&self, patience: Duration) -> Option<NetworkLink> {
        self.arrivals.recv_timeout(patience).ok()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn add_route(routes: Router, route: Route) -> Router {
    let path = route.path;
    let answer = async move || {
        let (status, text) = match (route.answer)() {
            Ok(text) => (StatusCode::OK, text),
            Err(text) => (StatusCode::SERVICE_UNAVAILABLE, text),
        };
        (status, [(header::CACHE_CONTROL, "no-store")], text)
    };
    routes.route(path, get(answer))
}

fn bind_both(address: SocketAddr, udp: bool) -> io::Result<(TcpListener, Option<UdpSocket>)> {
    let attempt = || {
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let picked = listener.local_addr()?;
        Ok((TcpListener::from_std(listener)?, udp.then(|| UdpSocket::bind(picked)).transpose()?))
    };
    let spare_attempts = if address.port() == 0 { PORT_ATTEMPTS } else { 0 };
    (0..spare_attempts).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
}
