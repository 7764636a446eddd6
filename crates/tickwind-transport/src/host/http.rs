//! Accepting TCP connections, and serving HTTP on each.

use super::HostLimits;
use super::connections::{self, Connection, Overflow, WatchedStream};
use super::peers::TrustedProxies;
use super::refusals::Refusals;
use axum::{Extension, Router};
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

/// How long one HTTP connection may last: a few megabytes on the slowest usable line.
const DOWNLOAD_TIME: Duration = Duration::from_secs(300);

/// The most that a request's line and headers may hold. Cookies of other local servers count.
const REQUEST_BYTES: usize = 64 * 1024;

/// The wait before trying again, when there is no descriptor or no room for a connection.
const RETRY_AFTER: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub(super) struct HttpServer {
    pub routes: Router,
    pub tls: Option<TlsAcceptor>,
    pub limits: HostLimits,
    pub proxies: TrustedProxies,
    pub refusals: Refusals,
}

/// Each connection and the task that serves it, oldest first.
type OpenConnections = Vec<(Arc<Mutex<Connection>>, JoinHandle<()>)>;

impl HttpServer {
    pub async fn listen(self, listener: TcpListener) {
        let mut open = OpenConnections::new();
        loop {
            let (stream, peer) = match listener.accept().await {
                Ok(accepted) => accepted,
                Err(error) => {
                    tracing::warn!(event = "overloaded", "cannot accept a connection: {error}");
                    sleep(RETRY_AFTER).await;
                    continue;
                }
            };
            if !self.make_room(&mut open, peer.ip()).await {
                continue;
            }
            let _ = stream.set_nodelay(true);
            let connection = Arc::new(Mutex::new(Connection {
                address: peer.ip(),
                is_proxy: self.proxies.contains(peer.ip()),
                idle_since: Some(Instant::now()),
            }));
            let stream = WatchedStream { stream, connection: Arc::downgrade(&connection) };
            let serve = timeout(DOWNLOAD_TIME, self.clone().serve(stream, peer));
            let refusals = self.refusals.clone();
            let task = tokio::spawn(async move {
                if serve.await.is_err() {
                    refusals.report(peer.ip(), "its connection was open for too long");
                }
            });
            open.push((connection, task));
            // A request that has already arrived is answered before its connection can seem idle.
            tokio::task::yield_now().await;
        }
    }

    /// Returns once there is room for a connection from `newcomer`, or false to refuse it.
    async fn make_room(&self, open: &mut OpenConnections, newcomer: IpAddr) -> bool {
        loop {
            open.retain(|(_, task)| !task.is_finished());
            if open.len() < self.limits.requests.into() {
                return true;
            }
            let states: Vec<_> = open.iter().map(|(state, _)| connections::read(state)).collect();
            let share = self.limits.requests_per_address.into();
            match connections::on_overflow(&states, newcomer, share, Instant::now()) {
                Overflow::Evict(index) => {
                    let (_, task) = open.remove(index);
                    task.abort();
                    let _ = task.await;
                    let reason = "one of its HTTP connections was closed to make room for another";
                    self.refusals.report(states[index].address, reason);
                }
                Overflow::Refuse => {
                    self.refusals.report(newcomer, "it has too many downloads under way");
                    return false;
                }
                Overflow::Wait => sleep(RETRY_AFTER).await,
            }
        }
    }

    async fn serve(self, stream: WatchedStream, peer: SocketAddr) {
        let Some(tls) = &self.tls else { return self.answer_requests(stream, peer).await };
        match timeout(self.limits.request_time, tls.accept(stream)).await {
            Ok(Ok(stream)) => self.answer_requests(stream, peer).await,
            // A load balancer's check that the port is open.
            Ok(Err(error)) if error.kind() == std::io::ErrorKind::UnexpectedEof => {}
            Ok(Err(error)) => self.refusals.report(peer.ip(), format!("TLS failed: {error}")),
            Err(_) => self.refusals.report(peer.ip(), "its TLS handshake took too long"),
        }
    }

    /// Answers one connection's requests until it closes or becomes a WebSocket.
    async fn answer_requests(
        self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        peer: SocketAddr,
    ) {
        let routes = TowerToHyperService::new(self.routes.layer(Extension(peer)));
        let has_asked = AtomicBool::new(false);
        let service = service_fn(|request| {
            has_asked.store(true, Relaxed);
            routes.call(request)
        });
        let served = hyper::server::conn::http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.limits.request_time)
            .max_buf_size(REQUEST_BYTES)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades()
            .await;
        match served {
            Err(error) if error.is_parse() => {
                self.refusals.report(peer.ip(), format!("its request cannot be read: {error}"));
            }
            Err(error) if error.is_timeout() && !has_asked.load(Relaxed) => {
                self.refusals.report(peer.ip(), "it sent no request in time");
            }
            // The peer has gone, or a connection that was kept alive has not been used again.
            _ => {}
        }
    }
}
