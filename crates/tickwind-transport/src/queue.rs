use crate::{Closed, QUEUE_PACKETS};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// An empty queue keeps room for no more bytes than this.
const KEPT_BYTES: usize = 32 << 10;

/// Packets that wait to be received or sent. Clones share one queue.
#[derive(Clone, Debug, Default)]
pub(crate) struct Queue(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// The packets end to end, so that none is allocated on one thread and freed on another.
    bytes: VecDeque<u8>,
    /// When each was pushed, and its length.
    packets: VecDeque<(Duration, usize)>,
    closed: Option<Closed>,
}

impl Queue {
    /// A full queue loses its oldest packet, since a game has more use for the newest.
    pub(crate) fn push(&self, now: Duration, packet: &[u8]) {
        let State { bytes, packets, closed: None } = &mut *self.lock() else { return };
        if packets.len() == QUEUE_PACKETS
            && let Some((_, len)) = packets.pop_front()
        {
            bytes.drain(..len);
        }
        packets.push_back((now, packet.len()));
        bytes.extend(packet);
    }

    /// Refuses any more packets. The first reason given is kept.
    pub(crate) fn close(&self, reason: Closed) {
        self.lock().closed.get_or_insert(reason);
    }

    /// Why it was closed, if it has been.
    pub(crate) fn closed(&self) -> Option<Closed> {
        self.lock().closed.clone()
    }

    /// As [`Link::receive`](crate::Link::receive), with `now` on the clock that `push` was given.
    pub(crate) fn pop(
        &self,
        now: Duration,
        packet: &mut Vec<u8>,
    ) -> Result<Option<Duration>, Closed> {
        let State { bytes, packets, closed } = &mut *self.lock();
        let Some((pushed_at, len)) = packets.pop_front() else {
            return closed.clone().map_or(Ok(None), Err);
        };
        let (front, back) = bytes.as_slices();
        packet.clear();
        packet.extend_from_slice(&front[..len.min(front.len())]);
        packet.extend_from_slice(&back[..len - packet.len()]);
        bytes.drain(..len);
        if packets.is_empty() {
            bytes.shrink_to(KEPT_BYTES);
        }
        Ok(Some(now.saturating_sub(pushed_at)))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packets_come_out_whole_as_the_ring_turns_and_a_full_queue_loses_the_oldest() {
        let (queue, mut expected, mut packet) = (Queue::default(), VecDeque::new(), Vec::new());
        for number in 0..4 * QUEUE_PACKETS {
            let sent: Vec<_> = (number..number + number % 37).map(|byte| byte as u8).collect();
            queue.push(Duration::ZERO, &sent);
            expected.push_back(sent);
            expected.drain(..expected.len().saturating_sub(QUEUE_PACKETS));
            if number % 3 == 0 {
                assert!(matches!(queue.pop(Duration::ZERO, &mut packet), Ok(Some(_))));
                assert_eq!(Some(&packet), expected.pop_front().as_ref());
            }
        }
    }
}
