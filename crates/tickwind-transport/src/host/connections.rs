//! The HTTP connections that are open, and which to close when there is no room for another.

use super::peers::address_group;
use std::collections::BTreeMap;
use std::io;
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// How long any connection may be idle before it can be closed for a newcomer: a handshake's round
/// trip on a bad line.
const IDLE_GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) struct Connection {
    pub address: IpAddr,
    /// Whether it is from a trusted proxy, and so may stand for any client.
    pub is_proxy: bool,
    /// When it opened or was last written to. `None` while the peer is slow to take a response.
    pub idle_since: Option<Instant>,
}

/// What to do with a new connection when the limit has been reached.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Overflow {
    /// Close the connection at this index to make room.
    Evict(usize),
    Refuse,
    Wait,
}

/// The address with the most connections pays first, if it has more than `share`. Otherwise only
/// a connection that has long been idle is closed, and downloads are waited for.
pub(super) fn on_overflow(
    open: &[Connection],
    newcomer: IpAddr,
    share: usize,
    now: Instant,
) -> Overflow {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, connection) in open.iter().enumerate().filter(|(_, it)| !it.is_proxy) {
        groups.entry(address_group(connection.address)).or_default().push(index);
    }
    let idle = |index: usize| Some((open[index].idle_since?, index));
    let largest = groups.into_iter().max_by_key(|(_, indices)| indices.len());
    match largest.filter(|(_, indices)| indices.len() > share) {
        Some((group, indices)) => match indices.iter().copied().filter_map(idle).min() {
            Some((_, index)) => Overflow::Evict(index),
            None if group == address_group(newcomer) => Overflow::Refuse,
            // The newest download has the least to lose.
            None => Overflow::Evict(indices[indices.len() - 1]),
        },
        None => match (0..open.len()).filter_map(idle).min() {
            Some((since, index)) if now >= since + IDLE_GRACE => Overflow::Evict(index),
            _ => Overflow::Wait,
        },
    }
}

/// A socket that keeps [`Connection::idle_since`] up to date, while anyone holds the connection.
pub(super) struct WatchedStream {
    pub stream: TcpStream,
    pub connection: Weak<Mutex<Connection>>,
}

impl WatchedStream {
    fn note_write<T>(&self, written: Poll<T>) -> Poll<T> {
        if let Some(connection) = self.connection.upgrade() {
            let mut connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
            connection.idle_since = written.is_ready().then(Instant::now);
        }
        written
    }
}

pub(super) fn read(connection: &Arc<Mutex<Connection>>) -> Connection {
    *connection.lock().unwrap_or_else(PoisonError::into_inner)
}

impl AsyncRead for WatchedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for WatchedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.note_write(written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.note_write(written)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_over_its_share_makes_room_and_others_only_when_long_idle() {
        let (start, address) = (Instant::now(), |last| IpAddr::from([192, 0, 2, last]));
        let at = |millis| start + Duration::from_millis(millis);
        // Each connection is an address, and since when it has been idle. Address 9 is a proxy.
        let decide = |open: &[(u8, Option<u64>)], newcomer, now| {
            let open = open.iter().map(|&(from, idle)| Connection {
                address: address(from),
                is_proxy: from == 9,
                idle_since: idle.map(at),
            });
            on_overflow(&open.collect::<Vec<_>>(), address(newcomer), 2, at(now))
        };
        let idlers = [(2, Some(0)), (1, None), (1, Some(20)), (1, Some(10))];
        assert_eq!([1, 3].map(|from| decide(&idlers, from, 30)), [3, 3].map(Overflow::Evict));

        let slow_readers = [(1, None), (1, None), (1, None), (2, Some(0))];
        assert_eq!(decide(&slow_readers, 1, 30), Overflow::Refuse);
        assert_eq!(decide(&slow_readers, 3, 30), Overflow::Evict(2));

        let crowd = [(9, None), (9, None), (9, Some(5)), (1, None), (2, Some(10))];
        assert_eq!(decide(&crowd, 3, 900), Overflow::Wait);
        assert_eq!(decide(&crowd, 3, 1100), Overflow::Evict(2));
    }
}
