//! The server's side: one port number for the game's links and the files of its web client.

mod asked;
mod certificate;
mod options;
mod sessions;
mod site;
mod upgrade;

pub use options::{HostLimits, HostOptions, Route, Tls};

use crate::{Error, NetworkLink, native::LINGER, protocol::SOCKET_PATH};
use axum::http::{StatusCode, header};
use axum::{Extension, Router, routing::get};
use certificate::Certificate;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use sessions::Sessions;
use site::Site;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, mpsc};
use std::{io, path::PathBuf, thread::JoinHandle, time::Duration};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio_rustls::TlsAcceptor;
use upgrade::{Door, Origins};

/// How long one HTTP connection may last: a few megabytes on the slowest usable line.
const DOWNLOAD_TIME: Duration = Duration::from_secs(300);

/// The most that a request's line and headers may hold. Cookies of other local servers count.
const REQUEST_BYTES: usize = 64 * 1024;

/// The rest after a failed `accept`, which means that the process has run out of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// How many free TCP ports are tried in search of one whose UDP twin is free too.
const PORT_ATTEMPTS: usize = 20;

/// The life of the certificate of [`Tls::SelfSigned`].
const PAGE_CERTIFICATE_DAYS: u32 = 365;

/// Listens for players at `/play` and serves the web client on the same port, from a thread of
/// its own. Dropping it sends on what its links hold, for a second at most, and closes them.
#[derive(Debug)]
pub struct Host {
    address: SocketAddr,
    secure: bool,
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
    /// As for `bind`; or a certificate, a key or an origin is unusable.
    pub fn bind_with(address: SocketAddr, options: HostOptions) -> Result<Self, Error> {
        let site = options.site.clone().map(Site::open).transpose()?;
        let origins = Origins::new(&options.origins)?;
        let files = match &options.tls {
            Tls::Files { certificate, key } => Some(Certificate::from_files(certificate, key)?),
            Tls::Off | Tls::SelfSigned => None,
        };
        Self::start(address, &options, site, origins, files).map_err(|cause| match cause.kind() {
            io::ErrorKind::AddrInUse => Error::PortTaken { address },
            _ => Error::Listen { address, cause },
        })
    }

    fn start(
        address: SocketAddr,
        options: &HostOptions,
        site: Option<Site>,
        origins: Origins,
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
        let tls = certificate.map(|certificate| certificate.config(b"http/1.1")).transpose()?;
        let (secure, limits) = (tls.is_some(), options.limits);
        if let Some(sessions) = &sessions {
            tokio::spawn(sessions.clone().listen(limits));
        }
        drop(inside);

        let (arrive, arrivals) = mpsc::sync_channel(limits.sockets.into());
        let (stop, mut stopping) = watch::channel(false);
        let seats = Arc::new(Semaphore::new(limits.sockets.into()));
        let door =
            Door { arrive, origins, sessions, seats: seats.clone(), stopping: stopping.clone() };
        let routes = (options.routes.iter().cloned().fold(Router::new(), add_route))
            .route(SOCKET_PATH, get(upgrade::admit).with_state(door))
            .fallback_service(get(site::serve).with_state(site));
        let web = Web { routes, tls: tls.map(|config| Arc::new(config).into()), limits };

        let run = async move {
            tokio::select! {
                () = web.listen(listener) => {}
                _ = stopping.changed() => {}
            }
            // Every seat is free again once every socket has said goodbye.
            let _ = tokio::time::timeout(LINGER, seats.acquire_many(limits.sockets.into())).await;
        };
        let thread = std::thread::Builder::new().name("tickwind-host".into());
        let thread = Some(thread.spawn(move || runtime.block_on(run))?);
        Ok(Self { address, secure, arrivals, stop, thread })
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
        format!("{}://{address}", if self.secure { "https" } else { "http" })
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

/// The HTTP side.
#[derive(Clone)]
struct Web {
    routes: Router,
    tls: Option<TlsAcceptor>,
    limits: HostLimits,
}

impl Web {
    async fn listen(self, listener: TcpListener) {
        let turns = Arc::new(Semaphore::new(self.limits.requests.into()));
        while let Ok(turn) = turns.clone().acquire_owned().await {
            let Ok((stream, peer)) = listener.accept().await else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            let web = Self { routes: self.routes.clone().layer(Extension(peer)), ..self.clone() };
            tokio::spawn(async move {
                let _ = tokio::time::timeout(DOWNLOAD_TIME, web.greet(stream)).await;
                drop(turn);
            });
        }
    }

    async fn greet(self, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else { return self.converse(stream).await };
        if let Ok(Ok(stream)) =
            tokio::time::timeout(self.limits.request_time, tls.accept(stream)).await
        {
            self.converse(stream).await;
        }
    }

    /// Answers one connection's requests until it closes or becomes a WebSocket. Its errors are
    /// the peer's own affair.
    async fn converse(self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let _ = hyper::server::conn::http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.limits.request_time)
            .max_buf_size(REQUEST_BYTES)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(self.routes))
            .with_upgrades()
            .await;
    }
}
