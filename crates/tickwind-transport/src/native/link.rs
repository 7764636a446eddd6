use super::datagrams::Datagrams;
use crate::{Closed, Link, MAX_PACKET_BYTES, queue::Queue};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::{Notify, watch};

/// A [`Link`] over the network, from [`connect`](crate::connect) or from a host.
#[derive(Debug)]
pub struct NetworkLink {
    pub(super) peer: SocketAddr,
    pub(super) line: Arc<Line>,
    /// Hangs up once all that was sent is with the system. A client waits for that when dropped,
    /// since its process may be about to exit; a host's link never holds up the tick.
    pub(super) written: Option<Mutex<std::sync::mpsc::Receiver<()>>>,
}

/// What a link shares with the tasks that move its packets.
#[derive(Debug)]
pub(crate) struct Line {
    pub(super) inbox: Queue,
    /// What is to go over the WebSocket.
    pub(super) outbox: Queue,
    /// Whether a ping is to go too.
    pub(super) owes_beat: AtomicBool,
    /// Wakes the task that writes those.
    pub(super) to_write: Notify,
    /// Heartbeats since the peer was last heard.
    pub(super) silent_beats: AtomicU32,
    pub(super) datagrams: Datagrams,
    ended: watch::Sender<bool>,
    /// The start of the inbox's clock.
    epoch: Instant,
}

impl Line {
    pub(super) fn new() -> Self {
        Self {
            inbox: Queue::default(),
            outbox: Queue::default(),
            owes_beat: AtomicBool::new(false),
            to_write: Notify::new(),
            silent_beats: AtomicU32::new(0),
            datagrams: Datagrams::default(),
            ended: watch::Sender::new(false),
            epoch: Instant::now(),
        }
    }

    pub(super) fn send_by_socket(&self, packet: &[u8]) {
        self.outbox.push(Duration::ZERO, packet);
        self.to_write.notify_one();
    }

    pub(super) fn hear(&self) {
        self.silent_beats.store(0, Ordering::Relaxed);
    }

    pub(super) fn arrive(&self, packet: &[u8]) {
        self.inbox.push(self.epoch.elapsed(), packet);
    }

    /// The first reason given is kept.
    pub(crate) fn end(&self, reason: Closed) {
        self.inbox.close(reason);
        self.ended.send_replace(true);
    }

    pub(super) async fn ended(&self) {
        let _ = self.ended.subscribe().wait_for(|ended| *ended).await;
    }
}

impl NetworkLink {
    /// The address of the other end.
    pub fn peer(&self) -> SocketAddr {
        self.peer
    }

    /// A function that breaks this link as a failing network would, for tests: both ends find it
    /// lost, and not closed.
    pub fn breaker(&self) -> impl Fn() + Send + use<> {
        let line = self.line.clone();
        move || line.end(Closed::broken())
    }
}

impl Link for NetworkLink {
    fn send(&mut self, _now: Duration, packet: &[u8]) {
        if packet.len() <= MAX_PACKET_BYTES && !self.line.datagrams.take_on(packet) {
            self.line.send_by_socket(packet);
        }
    }

    fn receive(&mut self, _: Duration, packet: &mut Vec<u8>) -> Result<Option<Duration>, Closed> {
        self.line.inbox.pop(self.line.epoch.elapsed(), packet)
    }

    fn name(&self) -> &'static str {
        if self.line.datagrams.is_in_use() { "webtransport" } else { "websocket" }
    }
}

impl Drop for NetworkLink {
    fn drop(&mut self) {
        self.line.end(Closed::new("the link was dropped"));
        if let Some(Ok(written)) = self.written.as_mut().map(Mutex::get_mut) {
            let _ = written.recv_timeout(super::pump::LINGER);
        }
    }
}
