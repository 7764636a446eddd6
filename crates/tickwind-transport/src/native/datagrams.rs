//! A link's WebTransport session.

use super::{link::Line, trust};
use crate::protocol::{LastWords, Offer};
use crate::{MAX_PACKET_BYTES, QUEUE_PACKETS, address::Address, queue::Queue};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{pin::Pin, time::Duration};
use tokio::{sync::Notify, task::JoinHandle};
use tokio_rustls::rustls::RootCertStore;
use wtransport::config::{DnsLookupFuture, DnsResolver, QuicTransportConfig};
use wtransport::tls::client::{ServerHashVerification, build_default_tls_config};
use wtransport::{ClientConfig, Connection, Endpoint};

/// When UDP stops getting through, packets are lost for this long before the WebSocket takes over.
const IDLE_MILLISECONDS: u32 = 3000;
const KEEP_ALIVE: Duration = Duration::from_millis(500);

/// HTTP/3 needs a few streams of its own. The game uses none.
const STREAMS: u32 = 8;
const STREAM_BYTES: u32 = 64 * 1024;

pub(crate) fn quic_config() -> QuicTransportConfig {
    let mut config = QuicTransportConfig::default();
    config
        .max_idle_timeout(Some(wtransport::quinn::VarInt::from_u32(IDLE_MILLISECONDS).into()))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_concurrent_bidi_streams(STREAMS.into())
        .max_concurrent_uni_streams(STREAMS.into())
        .receive_window(STREAM_BYTES.into())
        .datagram_send_buffer_size(QUEUE_PACKETS * MAX_PACKET_BYTES)
        .datagram_receive_buffer_size(Some(QUEUE_PACKETS * MAX_PACKET_BYTES));
    config
}

/// What a line sends by its session. Only the sockets' thread touches that, since QUIC holds a lock on it
/// for as long as the system takes to send.
#[derive(Debug, Default)]
pub(super) struct Datagrams {
    is_in_use: AtomicBool,
    unsent: Queue,
    to_send: Notify,
    last_words: Mutex<LastWords>,
}

impl Datagrams {
    pub fn is_in_use(&self) -> bool {
        self.is_in_use.load(Relaxed)
    }

    /// False if there is no session.
    pub fn take_on(&self, packet: &[u8]) -> bool {
        let is_in_use = self.is_in_use();
        if is_in_use {
            self.unsent.push(Duration::ZERO, packet);
            self.to_send.notify_one();
        }
        is_in_use
    }

    fn drain(&self, packet: &mut Vec<u8>, mut each: impl FnMut(&[u8])) {
        while let Ok(Some(_)) = self.unsent.pop(Duration::ZERO, packet) {
            each(packet);
        }
    }

    fn last_words(&self) -> MutexGuard<'_, LastWords> {
        self.last_words.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A session in use. However it ends, the line goes back to its WebSocket.
struct Attached {
    line: Arc<Line>,
    session: Connection,
    sending: JoinHandle<()>,
}

impl Drop for Attached {
    fn drop(&mut self) {
        self.line.datagrams.is_in_use.store(false, Relaxed);
        self.sending.abort();
        self.session.close(0u32.into(), b"");
        // If the line has ended, these follow its last words.
        if self.line.inbox.closed().is_none() {
            self.line.divert_unsent();
        }
    }
}

impl Line {
    /// Has the WebSocket carry the last datagrams, in order, whether or not they have left.
    pub(super) fn repeat_last_words(&self) {
        self.datagrams.last_words().take().iter().for_each(|it| self.send_by_socket(it));
        self.divert_unsent();
    }

    fn divert_unsent(&self) {
        self.datagrams.drain(&mut Vec::new(), |packet| self.send_by_socket(packet));
    }

    /// A task of its own, so that waking it polls nothing else.
    async fn keep_sending(self: Arc<Self>, session: Connection) {
        let mut buffer = Vec::new();
        loop {
            self.datagrams.to_send.notified().await;
            // One that is too large for the path takes the WebSocket.
            self.datagrams.drain(&mut buffer, |packet| match session.send_datagram(packet) {
                Ok(()) => self.datagrams.last_words().note(packet),
                Err(_) => self.send_by_socket(packet),
            });
        }
    }

    /// Sends by `session` from now on. The task receives from it until it or the line ends.
    pub(crate) fn attach(
        self: &Arc<Self>,
        session: Connection,
    ) -> impl Future<Output = ()> + use<> {
        self.datagrams.is_in_use.store(true, Relaxed);
        let sending = tokio::spawn(self.clone().keep_sending(session.clone()));
        let attached = Attached { line: self.clone(), session, sending };
        async move {
            let Attached { line, session, .. } = &attached;
            let receiving = async {
                while let Ok(datagram) = session.receive_datagram().await {
                    line.hear();
                    if datagram.len() <= MAX_PACKET_BYTES {
                        line.arrive(&datagram);
                    }
                }
            };
            tokio::select! {
                () = receiving => {}
                () = line.ended() => {}
            }
        }
    }
}

/// The session goes to the very address that the WebSocket reached.
#[derive(Debug)]
struct Reached(SocketAddr);

impl DnsResolver for Reached {
    fn resolve(&self, _host: &str) -> Pin<Box<dyn DnsLookupFuture>> {
        Box::pin(std::future::ready(Ok(Some(self.0))))
    }
}

/// Takes up an offer. `roots` are those that the WebSocket was checked against, if it had TLS.
pub(crate) async fn open(
    offer: &Offer,
    address: &Address,
    peer: SocketAddr,
    roots: Option<Arc<RootCertStore>>,
) -> Result<Connection, String> {
    let tls = match offer.certificate {
        Some(hash) => {
            let pinned = Arc::new(ServerHashVerification::new([hash.into()]));
            build_default_tls_config(Arc::new(RootCertStore::empty()), Some(pinned))
        }
        None => build_default_tls_config(roots.unwrap_or_else(trust::system_roots), None),
    };
    let local: IpAddr = match peer.ip() {
        own if own.is_loopback() => own,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((local, 0)).map_err(|cause| cause.to_string())?;
    let config = ClientConfig::builder()
        .with_bind_socket(socket)
        .with_custom_tls_and_transport(tls, quic_config())
        .dns_resolver(Reached(peer))
        .build();
    let endpoint = Endpoint::client(config).map_err(|cause| cause.to_string())?;
    let session = endpoint.connect(offer.url(&address.host, address.port)).await;
    session.map_err(|cause| format!("{}; is its UDP port open?", cause.to_string().escape_debug()))
}
