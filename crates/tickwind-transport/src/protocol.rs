//! What a host and its clients agree on.
//!
//! Every link is a WebSocket, whose binary messages are packets. The host's first message is a text
//! that may hold an [`Offer`]. A client that takes it up opens a WebTransport session, and from then
//! on both ends send their packets as datagrams, for as long as that session lasts. The WebSocket
//! stays open: it is the way back when UDP fails, and it tells how the link ended.

use std::{collections::VecDeque, fmt, time::Duration};

/// Where on its port a host keeps the socket.
pub(crate) const SOCKET_PATH: &str = "/play";

/// The WebSocket subprotocol by which a client knows a Tickwind server from any other. A client
/// that does not ask for it is sent no text.
pub(crate) const SUBPROTOCOL: &str = "tickwind";

/// A peer that has not been heard for this long is gone.
pub(crate) const SILENCE: Duration = Duration::from_secs(10);

/// The close code of an end that has given up on the link, and has not chosen to leave.
pub(crate) const CODE_LOST: u16 = 4000;

/// An invitation to WebTransport, on the UDP port of the same number.
#[derive(Debug, PartialEq)]
pub(crate) struct Offer {
    /// The session's path, good once. It ties the session to the WebSocket that was offered it.
    pub(crate) ticket: [u8; 16],
    /// The SHA-256 of a self-signed certificate; `None` if the usual authorities vouch for it.
    pub(crate) certificate: Option<[u8; 32]>,
    /// Whether the WebSocket came over IPv6. It tells a browser which `localhost` is meant.
    pub(crate) ipv6: bool,
}

impl Offer {
    /// Later words are left for later versions.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix("webtransport ")?.split(' ');
        let (ticket, ipv6) = (from_hex(words.next()?)?, words.next()? == "ipv6");
        Some(Self { ticket, ipv6, certificate: words.next().and_then(from_hex) })
    }

    pub(crate) fn url(&self, host: &str, port: u16) -> String {
        format!("https://{host}:{port}/{}", to_hex(&self.ticket))
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = if self.ipv6 { "ipv6" } else { "ipv4" };
        let certificate = self.certificate.map_or("public".to_owned(), |hash| to_hex(&hash));
        write!(f, "webtransport {} {family} {certificate}", to_hex(&self.ticket))
    }
}

pub(crate) fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn from_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    text.as_bytes().chunks(2).map(byte).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The last packets that left as datagrams. They are sent again over the WebSocket before it
/// closes, so that neither loss nor the close itself can keep a goodbye from arriving.
#[derive(Debug, Default)]
pub(crate) struct LastWords(VecDeque<Vec<u8>>);

impl LastWords {
    const PACKETS: usize = 16;

    pub(crate) fn note(&mut self, packet: &[u8]) {
        let oldest = (self.0.len() == Self::PACKETS).then(|| self.0.pop_front());
        let mut copy = oldest.flatten().unwrap_or_default();
        packet.clone_into(&mut copy);
        self.0.push_back(copy);
    }

    pub(crate) fn take(&mut self) -> VecDeque<Vec<u8>> {
        std::mem::take(&mut self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_reads_back_and_one_cut_in_its_ticket_does_not() {
        for certificate in [None, Some([0x0a; 32])] {
            let offer = Offer { ticket: [0xf0; 16], certificate, ipv6: certificate.is_some() };
            let text = offer.to_string();
            assert_eq!(Offer::parse(&text), Some(offer));
            assert!((0..=45).all(|end| Offer::parse(&text[..end]).is_none()));
        }
    }
}
