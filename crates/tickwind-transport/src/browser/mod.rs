//! The client of a page or a worker.

mod datagrams;

use crate::protocol::{CODE_LOST, LastWords, Offer, SILENCE, SUBPROTOCOL};
use crate::{Closed, ConnectOptions, Error, Link, MAX_PACKET_BYTES, QUEUE_PACKETS, Transport};
use crate::{address::Address, queue::Queue};
use datagrams::Session;
use js_sys::{ArrayBuffer, Reflect, Uint8Array};
use std::cell::{Cell, RefCell};
use std::{rc::Rc, time::Duration};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, CloseEvent, MessageEvent, WebSocket};

/// The most silence that one `receive` counts. While the page is busy or hidden it cannot listen,
/// and that is not the server's fault.
const SILENCE_STEP: Duration = Duration::from_millis(250);

const CODE_NORMAL: u16 = 1000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

fn clock() -> Duration {
    Duration::try_from_secs_f64(milliseconds() / 1000.0).unwrap_or_default()
}

/// A [`Link`] over the network, from [`connect`](crate::connect).
pub struct NetworkLink {
    line: Rc<Line>,
    last_words: LastWords,
    last_receive: Duration,
    _handlers: [Closure<dyn FnMut(JsValue)>; 2],
}

/// What a link shares with its event handlers.
struct Line {
    address: Address,
    transport: Transport,
    socket: WebSocket,
    session: RefCell<Option<Session>>,
    inbox: Queue,
    /// What was sent before there was a way to send it; `None` once there is.
    early: RefCell<Option<Vec<Vec<u8>>>>,
    greeted: Cell<bool>,
    silence: Cell<Duration>,
}

/// The URL of the page that runs this code. [`connect`](crate::connect) turns it into the socket
/// of the server that the page came from, `wss` if the page is `https`.
pub fn page_url() -> String {
    let location = Reflect::get(&js_sys::global(), &"location".into());
    let href = location.and_then(|location| Reflect::get(&location, &"href".into()));
    href.ok().and_then(|href| href.as_string()).unwrap_or_default()
}

/// [`connect`](crate::connect) with other options.
///
/// # Errors
/// The URL makes no sense, or the browser forbids it.
pub fn connect_with(url: &str, options: &ConnectOptions) -> Result<NetworkLink, Error> {
    let address = Address::parse(url)?;
    let socket = WebSocket::new_with_str(&address.to_string(), SUBPROTOCOL).map_err(|_| {
        let cause = "the browser forbids it (an https page needs an https server)";
        Error::BadUrl { url: url.to_owned(), cause }
    })?;
    socket.set_binary_type(BinaryType::Arraybuffer);
    let line = Rc::new(Line {
        address,
        transport: options.transport,
        socket,
        session: RefCell::default(),
        inbox: Queue::default(),
        early: RefCell::new(Some(Vec::new())),
        greeted: Cell::default(),
        silence: Cell::default(),
    });
    let handlers = [Line::on_message, Line::on_close].map(|handle| {
        let line = line.clone();
        Closure::new(move |event| handle(&line, event))
    });
    line.socket.set_onmessage(Some(handlers[0].as_ref().unchecked_ref()));
    line.socket.set_onclose(Some(handlers[1].as_ref().unchecked_ref()));
    Ok(NetworkLink {
        line,
        last_words: LastWords::default(),
        last_receive: clock(),
        _handlers: handlers,
    })
}

impl Line {
    fn on_message(self: &Rc<Self>, event: JsValue) {
        let data = event.unchecked_into::<MessageEvent>().data();
        self.silence.take();
        if let Some(bytes) = data.dyn_ref::<ArrayBuffer>() {
            self.arrive(&Uint8Array::new(bytes));
        } else if !self.greeted.replace(true) {
            let offer = Offer::parse(&data.as_string().unwrap_or_default());
            if self.transport != Transport::WebTransport {
                self.send_early();
            }
            if self.transport != Transport::WebSocket {
                wasm_bindgen_futures::spawn_local(self.clone().upgrade(offer));
            }
        }
    }

    fn on_close(self: &Rc<Self>, event: JsValue) {
        let event: CloseEvent = event.unchecked_into();
        self.end(if event.was_clean() && event.code() != CODE_LOST {
            Closed::by_peer()
        } else {
            self.failure(Closed::broken())
        });
    }

    /// Browsers hide from a page why it could not connect.
    fn failure(&self, once_greeted: Closed) -> Closed {
        if self.greeted.get() {
            return once_greeted;
        }
        Closed::lost(format!(
            "cannot reach {}; is the server running, and has it room?",
            self.address
        ))
    }

    async fn upgrade(self: Rc<Self>, offer: Option<Offer>) {
        let cause = match Session::open(offer, &self.address).await {
            Ok(session) if self.inbox.closed().is_some() => return session.close(),
            Ok(session) => {
                self.session.replace(Some(session.clone()));
                self.send_early();
                session.receive(|datagram| self.arrive(datagram)).await;
                self.session.take();
                // If the server has chosen to close, the WebSocket is about to say so.
                datagrams::pause(Duration::from_secs(1)).await;
                "it has stopped working"
            }
            Err(cause) => cause,
        };
        if self.transport == Transport::WebTransport {
            self.end(Closed::lost(format!("cannot use WebTransport: {cause}")));
        }
    }

    fn arrive(&self, packet: &Uint8Array) {
        self.silence.take();
        match packet.length() as usize {
            0..=MAX_PACKET_BYTES => self.inbox.push(clock(), &packet.to_vec()),
            _ => self.end(Closed::not_a_packet()),
        }
    }

    fn send_early(&self) {
        for packet in self.early.take().unwrap_or_default() {
            if !self.send_datagram(&packet) {
                self.send_reliably(&packet);
            }
        }
    }

    fn send_datagram(&self, packet: &[u8]) -> bool {
        self.session.borrow().as_ref().is_some_and(|session| session.send(packet))
    }

    fn send_reliably(&self, packet: &[u8]) {
        let has_room = (self.socket.buffered_amount() as usize) < QUEUE_PACKETS * MAX_PACKET_BYTES;
        if self.socket.ready_state() == WebSocket::OPEN && has_room {
            // A failure closes the socket, which `receive` reports.
            let _ = self.socket.send_with_u8_array(packet);
        }
    }

    /// The browser sends what it has buffered first. The first reason given is kept.
    fn end(&self, reason: Closed) {
        let code = if reason.is_deliberate() { CODE_NORMAL } else { CODE_LOST };
        self.inbox.close(reason);
        let _ = self.socket.close_with_code(code);
        if let Some(session) = self.session.take() {
            session.close();
        }
    }
}

impl Link for NetworkLink {
    fn send(&mut self, _now: Duration, packet: &[u8]) {
        if packet.len() > MAX_PACKET_BYTES {
            return;
        }
        match &mut *self.line.early.borrow_mut() {
            Some(early) if early.len() < QUEUE_PACKETS => early.push(packet.to_vec()),
            Some(_) => {}
            None if self.line.send_datagram(packet) => self.last_words.note(packet),
            None => self.line.send_reliably(packet),
        }
    }

    fn receive(&mut self, _: Duration, packet: &mut Vec<u8>) -> Result<Option<Duration>, Closed> {
        let (line, now) = (&self.line, clock());
        let step = now.saturating_sub(std::mem::replace(&mut self.last_receive, now));
        line.silence.update(|silence| silence + step.min(SILENCE_STEP));
        if line.silence.get() > SILENCE {
            line.end(line.failure(Closed::silent()));
        }
        line.inbox.pop(now, packet)
    }

    fn name(&self) -> &'static str {
        if self.line.session.borrow().is_some() { "webtransport" } else { "websocket" }
    }
}

impl Drop for NetworkLink {
    fn drop(&mut self) {
        self.line.socket.set_onmessage(None);
        self.line.socket.set_onclose(None);
        self.last_words.take().iter().for_each(|packet| self.line.send_reliably(packet));
        self.line.end(Closed::new("the link was dropped"));
    }
}

impl std::fmt::Debug for NetworkLink {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "NetworkLink({}, {})", self.line.address, self.name())
    }
}
