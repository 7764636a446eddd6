//! The task that runs a link's WebSocket: reading, writing, heartbeats and the goodbye.

use super::link::{Line, NetworkLink};
use crate::protocol::{CODE_LOST, SILENCE};
use crate::{Closed, MAX_PACKET_BYTES};
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use std::sync::{Arc, Mutex, atomic::Ordering};
use std::{net::SocketAddr, time::Duration};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{
    CloseFrame, WebSocketConfig, frame::coding::CloseCode,
};
use tokio_tungstenite::tungstenite::{self, Message};

/// How long a closing socket may take to deliver what was sent.
pub(crate) const LINGER: Duration = Duration::from_secs(1);

const HEARTBEAT: Duration = Duration::from_secs(1);

/// The library's buffers are 128 kB each, which is too much for hundreds of small streams.
const BUFFER_BYTES: usize = 8 * MAX_PACKET_BYTES;

pub(crate) fn socket_config() -> WebSocketConfig {
    WebSocketConfig::default()
        // The library zeroes this much for every read, and a server's packets to read are small.
        .read_buffer_size(MAX_PACKET_BYTES)
        .write_buffer_size(BUFFER_BYTES)
        .max_write_buffer_size(4 * BUFFER_BYTES)
        .max_frame_size(Some(MAX_PACKET_BYTES))
        .max_message_size(Some(MAX_PACKET_BYTES))
}

pub(crate) struct Pump {
    pub line: Arc<Line>,
    /// Dropped once the goodbye is written.
    writing: std::sync::mpsc::Sender<()>,
    /// Whether each ping goes with an empty text, since a page cannot see pings.
    pub beats_in_text: bool,
}

impl Pump {
    pub fn new(peer: SocketAddr, link_waits_when_dropped: bool) -> (NetworkLink, Self) {
        let (writing, written) = std::sync::mpsc::channel();
        let line = Arc::new(Line::new());
        let written = link_waits_when_dropped.then(|| Mutex::new(written));
        let link = NetworkLink { peer, line: line.clone(), written };
        (link, Self { line, writing, beats_in_text: false })
    }

    /// Runs until the line ends, from either side.
    pub async fn run(self, socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin>) {
        let Self { line, writing, beats_in_text } = self;
        let (mut sink, mut stream) = socket.split();
        let sending = async {
            // If writing fails, reading soon does too, but it may have packets to give first.
            while write(&mut sink, &line, beats_in_text).await.is_ok() {
                line.to_write.notified().await;
            }
            std::future::pending().await
        };
        tokio::select! {
            reason = read(&mut stream, &line) => line.end(reason),
            () = beat(&line) => line.end(Closed::silent()),
            () = line.ended() => {}
            () = sending => {}
        }

        line.repeat_last_words();
        line.outbox.close(Closed::broken());
        let deliberate = line.inbox.closed().is_some_and(|closed| closed.is_deliberate());
        let code = if deliberate { CloseCode::Normal } else { CODE_LOST.into() };
        let goodbye = async {
            let _ = write(&mut sink, &line, beats_in_text).await;
            let _ = sink.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await;
            let _ = sink.flush().await;
            drop(writing);
            // Closing with bytes unread resets the connection, and the peer may lose ours.
            read(&mut stream, &line).await;
        };
        let _ = tokio::time::timeout(LINGER, goodbye).await;
    }
}

/// Pings until the peer has been silent for too long. A browser answers even for a hidden tab.
/// Beats are counted and not timed, so that a pause of this process is not blamed on the peer.
async fn beat(line: &Line) {
    while HEARTBEAT * line.silent_beats.fetch_add(1, Ordering::Relaxed) < SILENCE {
        tokio::time::sleep(HEARTBEAT).await;
        line.owes_beat.store(true, Ordering::Relaxed);
        line.to_write.notify_one();
    }
}

async fn read(
    stream: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
    line: &Line,
) -> Closed {
    loop {
        match stream.next().await {
            Some(Ok(Message::Binary(bytes))) => line.arrive(&bytes),
            Some(Ok(Message::Text(text))) if text.is_empty() => {}
            Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_))) => {}
            Some(Ok(Message::Close(Some(frame)))) if frame.code == CODE_LOST.into() => {
                return Closed::broken();
            }
            Some(Ok(Message::Close(_))) => return Closed::by_peer(),
            Some(Ok(Message::Text(_)) | Err(tungstenite::Error::Capacity(_))) => {
                return Closed::not_a_packet();
            }
            Some(Err(_)) | None => return Closed::broken(),
        }
        line.hear();
        // A peer that floods must not starve the others on this thread.
        tokio::task::coop::consume_budget().await;
    }
}

/// Writes all that is waiting. A packet leaves the outbox only when the socket can take it, so
/// cancelling this loses none.
async fn write(
    sink: &mut (impl Sink<Message, Error = tungstenite::Error> + Unpin),
    line: &Line,
    beats_in_text: bool,
) -> tungstenite::Result<()> {
    loop {
        if line.owes_beat.swap(false, Ordering::Relaxed) {
            sink.feed(Message::Ping(Default::default())).await?;
            if beats_in_text {
                sink.feed(Message::text("")).await?;
            }
        }
        std::future::poll_fn(|context| sink.poll_ready_unpin(context)).await?;
        let mut packet = Vec::new();
        let Ok(Some(_)) = line.outbox.pop(Duration::ZERO, &mut packet) else {
            return sink.flush().await;
        };
        sink.start_send_unpin(Message::binary(packet))?;
        tokio::task::coop::consume_budget().await;
    }
}
