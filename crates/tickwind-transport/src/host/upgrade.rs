//! From an HTTP request to a player's link.

use super::asked::is_page_of;
use super::peers::{AddressCounts, TrustedProxies};
use super::refusals::Refusals;
use super::sessions::Sessions;
use crate::native::{Pump, socket_config};
use crate::{Closed, Error, NetworkLink, protocol::SUBPROTOCOL};
use axum::extract::{Extension, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::{body::Body, response::Response};
use futures_util::SinkExt;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;
use tokio::sync::{Semaphore, watch};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{Message, handshake::server, protocol::Role};

#[derive(Clone)]
pub(super) struct Admission {
    pub arrive: mpsc::SyncSender<NetworkLink>,
    pub origins: Origins,
    pub sessions: Option<Arc<Sessions>>,
    /// One permit for each link that may still open.
    pub seats: Arc<Semaphore>,
    pub by_address: AddressCounts,
    pub sockets_per_address: u16,
    pub proxies: TrustedProxies,
    pub refusals: Refusals,
    pub stopping: watch::Receiver<bool>,
}

pub(super) async fn admit(
    State(admission): State<Admission>,
    Extension(peer): Extension<SocketAddr>,
    request: Request,
) -> Result<Response, (StatusCode, &'static str)> {
    let client = admission.proxies.client(peer.ip(), request.headers());
    let refuse = |status, answer, reason: &str| {
        admission.refusals.report(client, reason);
        (status, answer)
    };
    let mut response = server::create_response_with_body(&request, Body::empty).map_err(|_| {
        let reason = "its request for /play is not a WebSocket's; a proxy must pass on the \
                      Upgrade and Connection headers";
        let answer = "This is the game's WebSocket; the page is at /.\n";
        refuse(StatusCode::BAD_REQUEST, answer, reason)
    })?;
    admission.origins.check(request.headers()).map_err(|reason| {
        refuse(StatusCode::FORBIDDEN, "Pages of that origin may not connect.\n", &reason)
    })?;
    let is_exempt = client.is_loopback() || admission.proxies.contains(client);
    let limit = if is_exempt { u16::MAX } else { admission.sockets_per_address };
    let address_permit = admission.by_address.acquire(client, limit).ok_or_else(|| {
        let reason = format!(
            "its address already has {limit} links; raise the sockets per address, or if it is a \
             proxy's, list it as trusted"
        );
        let answer = "The server takes no more players from this address.\n";
        refuse(StatusCode::TOO_MANY_REQUESTS, answer, &reason)
    })?;
    let seat = admission.seats.clone().try_acquire_owned().map_err(|_| {
        let reason = "every socket is in use";
        refuse(StatusCode::SERVICE_UNAVAILABLE, "The server is full.\n", reason)
    })?;
    let asked = request.headers().get(header::SEC_WEBSOCKET_PROTOCOL);
    let asked = asked.and_then(|names| names.to_str().ok()).unwrap_or_default();
    let speaks_tickwind = asked.split(',').any(|name| name.trim() == SUBPROTOCOL);
    if speaks_tickwind {
        let chosen = HeaderValue::from_static(SUBPROTOCOL);
        response.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, chosen);
    }
    tokio::spawn(async move {
        if let Ok(stream) = hyper::upgrade::on(request).await {
            admission.run(stream, peer, client, speaks_tickwind).await;
        }
        drop((seat, address_permit));
    });
    Ok(response)
}

impl Admission {
    async fn run(
        mut self,
        stream: Upgraded,
        peer: SocketAddr,
        client: IpAddr,
        speaks_tickwind: bool,
    ) {
        let (stream, config) = (TokioIo::new(stream), Some(socket_config()));
        let mut socket = WebSocketStream::from_raw_socket(stream, Role::Server, config).await;
        let (link, mut pump) = Pump::new(SocketAddr::new(client, peer.port()), false);
        let (line, sessions) = (pump.line.clone(), self.sessions.filter(|_| speaks_tickwind));
        let offer =
            sessions.as_ref().and_then(|all| all.offer(line.clone(), peer, SystemTime::now()).ok());
        if speaks_tickwind {
            pump.beats_in_text = true;
            let greeting = offer.as_ref().map(ToString::to_string).unwrap_or_default();
            // If this fails, so will the pump.
            let _ = socket.send(Message::text(greeting)).await;
        }
        // If the game has left too many waiting, the link is dropped here and the pump closes it.
        let _ = self.arrive.try_send(link);
        let stopping = async {
            let _ = self.stopping.changed().await;
            line.end(Closed::new("the server has stopped"));
            std::future::pending().await
        };
        tokio::select! {
            () = pump.run(socket) => {}
            () = stopping => {}
        }
        if let Some((sessions, offer)) = sessions.zip(offer) {
            sessions.withdraw(&offer);
        }
    }
}

/// The pages that may connect. A browser lets any page open a WebSocket to anywhere, but names
/// that page's origin. Other clients name none.
#[derive(Clone)]
pub(super) struct Origins(Arc<[String]>);

impl Origins {
    pub fn new(listed: &[String]) -> Result<Self, Error> {
        let origins = listed.iter().map(|origin| {
            let text = origin.trim().trim_end_matches('/').to_ascii_lowercase();
            let is_host = |host: &str| {
                !host.is_empty() && !host.trim_end_matches(":*").contains(['/', '*', ' ', ','])
            };
            // A browser leaves out its scheme's usual port.
            match text.split_once("://").filter(|(_, host)| is_host(host)) {
                Some(("http", _)) => Ok(text.trim_end_matches(":80").to_owned()),
                Some(("https", _)) => Ok(text.trim_end_matches(":443").to_owned()),
                _ if text == "*" => Ok(text),
                _ => Err(Error::BadOrigin { origin: origin.clone() }),
            }
        });
        origins.collect::<Result<_, _>>().map(Self)
    }

    /// The error is the reason, for the log.
    fn check(&self, headers: &HeaderMap) -> Result<(), String> {
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let origin = origin.to_str().unwrap_or_default();
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
        let any_port = format!(
            "{}:*",
            origin
                .rsplit_once(':')
                .filter(|it| it.1.parse::<u16>().is_ok())
                .map_or(origin, |it| it.0)
        );
        let allows = |listed: &String| {
            ["*", origin, &any_port].iter().any(|it| listed.eq_ignore_ascii_case(it))
        };
        if host.is_some_and(|host| is_page_of(origin, host)) || self.0.iter().any(allows) {
            return Ok(());
        }
        let [origin, host] = [origin, host.unwrap_or_default()].map(|text| format!("{text:.200}"));
        Err(format!(
            "its page's origin {origin:?} does not match the Host header {host:?}; have a proxy \
             pass on Host with its port, or allow that origin"
        ))
    }
}
