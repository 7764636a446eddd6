use super::PeerId;
use std::ops::Range;

/// What a [`Server`](crate::Server) wants done with a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transmit<'a> {
    /// Send this on it.
    Datagram(&'a [u8]),
    /// Close it. The server has already forgotten it.
    Close,
}

/// Datagrams end to end in one buffer, so that a steady tick allocates nothing for them.
#[derive(Default)]
pub(super) struct Outbox {
    bytes: Vec<u8>,
    /// `None` closes the link.
    items: Vec<(PeerId, Option<Range<usize>>)>,
}

impl Outbox {
    pub fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        self.items.push((peer, Some(self.bytes.len()..self.bytes.len() + datagram.len())));
        self.bytes.extend_from_slice(datagram);
    }

    pub fn close(&mut self, peer: PeerId) {
        self.items.push((peer, None));
    }

    /// Takes all that `other` holds.
    pub fn append(&mut self, other: &mut Self) {
        other.drain(|peer, transmit| match transmit {
            Transmit::Datagram(datagram) => self.send(peer, datagram),
            Transmit::Close => self.close(peer),
        });
    }

    pub fn drain(&mut self, mut each: impl FnMut(PeerId, Transmit<'_>)) {
        for (peer, range) in self.items.drain(..) {
            each(
                peer,
                range.map_or(Transmit::Close, |range| Transmit::Datagram(&self.bytes[range])),
            );
        }
        self.bytes.clear();
    }
}
