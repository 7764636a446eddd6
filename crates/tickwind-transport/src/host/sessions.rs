//! The WebTransport side of a host. It admits only those who hold a ticket from a WebSocket, so
//! origins and seats are checked in one place.

use super::HostLimits;
use super::certificate::{Certificate, DAY};
use super::peers::AddressCounts;
use super::refusals::Refusals;
use crate::native::{Line, provider, quic_config};
use crate::protocol::{Offer, from_hex};
use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, time::SystemTime};
use tokio::sync::Semaphore;
use wtransport::endpoint::{IncomingSession, endpoint_side::Server};
use wtransport::{Connection, Endpoint, ServerConfig, tls::WEBTRANSPORT_ALPN};

/// Browsers take a certificate by its hash only if it lasts two weeks at most.
const VALID_DAYS: u32 = 13;
const RENEW_AFTER_DAYS: u32 = 7;

pub(super) struct Sessions {
    endpoint: Endpoint<Server>,
    state: Mutex<State>,
}

struct State {
    tickets: HashMap<[u8; 16], Arc<Line>>,
    hash: Option<[u8; 32]>,
    made: SystemTime,
}

impl Sessions {
    /// With no certificate it makes its own.
    pub fn new(socket: UdpSocket, certificate: Option<Certificate>) -> io::Result<Self> {
        let certificate = certificate.map_or_else(|| Certificate::self_signed(VALID_DAYS), Ok)?;
        let config = ServerConfig::builder()
            .with_bind_socket(socket)
            .with_custom_tls_and_transport(certificate.config(WEBTRANSPORT_ALPN)?, quic_config());
        let state =
            State { tickets: HashMap::new(), hash: certificate.hash, made: SystemTime::now() };
        Ok(Self { endpoint: Endpoint::server(config.build())?, state: Mutex::new(state) })
    }

    /// Invites a line. [`withdraw`](Self::withdraw) the offer when the line ends.
    pub fn offer(&self, line: Arc<Line>, peer: SocketAddr, now: SystemTime) -> io::Result<Offer> {
        let mut state = self.state();
        let is_fresh = now.duration_since(state.made).is_ok_and(|age| age < DAY * RENEW_AFTER_DAYS);
        if state.hash.is_some() && !is_fresh {
            let certificate = Certificate::self_signed(VALID_DAYS)?;
            let config = ServerConfig::builder()
                .with_bind_address(self.endpoint.local_addr()?)
                .with_custom_tls_and_transport(
                    certificate.config(WEBTRANSPORT_ALPN)?,
                    quic_config(),
                );
            self.endpoint.reload_config(config.build(), false)?;
            (state.hash, state.made) = (certificate.hash, now);
        }
        let mut ticket = [0; 16];
        provider()
            .secure_random
            .fill(&mut ticket)
            .map_err(|_| io::Error::other("no randomness"))?;
        state.tickets.insert(ticket, line);
        Ok(Offer { ticket, certificate: state.hash, ipv6: peer.ip().to_canonical().is_ipv6() })
    }

    pub fn withdraw(&self, offer: &Offer) {
        self.state().tickets.remove(&offer.ticket);
    }

    pub async fn listen(self: Arc<Self>, limits: HostLimits, refusals: Refusals) {
        let handshakes = Arc::new(Semaphore::new(limits.requests.into()));
        let by_address = AddressCounts::default();
        loop {
            let incoming = self.endpoint.accept().await;
            // A sender has to show that its address is its own before it is given any memory.
            if !incoming.remote_address_validated() {
                incoming.retry();
                continue;
            }
            // One that is ignored sends its first packet again.
            let address = incoming.remote_address().ip();
            let own_permit = by_address.acquire(address, limits.requests_per_address);
            let Some(permits) = own_permit.zip(handshakes.clone().try_acquire_owned().ok()) else {
                incoming.ignore();
                refusals.report(address, "too many WebTransport handshakes are under way");
                continue;
            };
            let (sessions, refusals) = (self.clone(), refusals.clone());
            tokio::spawn(async move {
                let admitted =
                    tokio::time::timeout(limits.request_time, sessions.admit(incoming)).await;
                drop(permits);
                match admitted.unwrap_or(Err("its WebTransport handshake took too long")) {
                    Ok(Some((line, session))) => line.attach(session).await,
                    Ok(None) => {}
                    Err(reason) => refusals.report(address, reason),
                }
            });
        }
    }

    /// `None` if the client gave up.
    async fn admit(
        &self,
        incoming: IncomingSession,
    ) -> Result<Option<(Arc<Line>, Connection)>, &'static str> {
        let Ok(request) = incoming.await else { return Ok(None) };
        let ticket = from_hex(request.path().trim_start_matches('/'));
        let Some(line) = ticket.and_then(|ticket| self.state().tickets.remove(&ticket)) else {
            request.forbidden().await;
            return Err("its WebTransport ticket is unknown or used");
        };
        Ok(request.accept().await.ok().map(|session| (line, session)))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::address::Address;
    use crate::native::{Pump, open_session};

    #[tokio::test]
    async fn a_ticket_is_good_once_and_the_certificate_is_renewed_before_it_expires() {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let peer = socket.local_addr().unwrap();
        let (sessions, (_link, pump)) =
            (Arc::new(Sessions::new(socket, None).unwrap()), Pump::new(peer, false));
        tokio::spawn(sessions.clone().listen(HostLimits::default(), Refusals::default()));
        let address = Address::parse(&peer.to_string()).unwrap();
        let opens = async |offer| open_session(offer, &address, peer, None).await.is_ok();

        let [today, soon, later] = [0, 6, 8].map(|days| {
            sessions.offer(pump.line.clone(), peer, SystemTime::now() + DAY * days).unwrap()
        });
        assert_eq!(today.certificate, soon.certificate);
        assert!(!opens(&today).await, "the old certificate is still served");
        let forged = Offer { ticket: [0; 16], ..later };
        assert_eq!(
            [opens(&forged).await, opens(&later).await, opens(&later).await],
            [false, true, false]
        );
    }
}
