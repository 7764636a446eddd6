use crate::{Closed, Link, MAX_PACKET_BYTES, queue::Queue};
use std::time::Duration;

/// One end of a perfect link within a process.
#[derive(Debug)]
pub struct MemoryLink {
    ours: Queue,
    theirs: Queue,
}

/// Two joined ends. A packet arrives at the `now` at which it is sent, so the time that it has
/// waited is right only if both ends are given the same clock.
pub fn memory_pair() -> (MemoryLink, MemoryLink) {
    let (a, b) = (Queue::default(), Queue::default());
    (MemoryLink { ours: a.clone(), theirs: b.clone() }, MemoryLink { ours: b, theirs: a })
}

impl Link for MemoryLink {
    fn send(&mut self, now: Duration, packet: &[u8]) {
        if packet.len() <= MAX_PACKET_BYTES {
            self.theirs.push(now, packet);
        }
    }

    fn receive(&mut self, now: Duration, packet: &mut Vec<u8>) -> Result<Option<Duration>, Closed> {
        self.ours.pop(now, packet)
    }

    fn name(&self) -> &'static str {
        "memory"
    }
}

impl Drop for MemoryLink {
    fn drop(&mut self) {
        self.ours.close(Closed::by_peer());
        self.theirs.close(Closed::by_peer());
    }
}
