//! Limits by address. Every socket is on loopback; other addresses are only named in headers.

use crate::site::{ANY_PORT, request};
use crate::websocket::{HANDSHAKE, eventually};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;
use tickwind_transport::{Error, Host, HostOptions, Route, connect};

/// Asks for a WebSocket as a proxy would, and gives the status and the open connection.
fn forward(host: &Host, clients: &str) -> (u16, TcpStream) {
    let mut stream = TcpStream::connect(host.local_addr()).unwrap();
    let headers = format!("Host: game\r\n{HANDSHAKE}X-Forwarded-For: {clients}\r\n");
    write!(stream, "GET /play HTTP/1.1\r\n{headers}\r\n").unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    (str::from_utf8(&start[9..]).unwrap().parse().unwrap(), stream)
}

fn host_behind(proxies: &[&str]) -> Result<Host, Error> {
    let mut options = HostOptions::default();
    options.trusted_proxies = proxies.iter().map(|&proxy| proxy.into()).collect();
    options.limits.sockets_per_address = 2;
    Host::bind_with(ANY_PORT, options)
}

#[test]
fn idle_connections_block_neither_a_player_nor_a_health_check() {
    let mut options = HostOptions::default();
    options.routes = vec![Route::new("/healthz", || Ok("ok".into()))];
    // No idle connection times out while the test runs.
    options.limits.request_time = Duration::from_secs(3600);
    (options.limits.requests, options.limits.requests_per_address) = (32, 8);
    let host = Host::bind_with(ANY_PORT, options).unwrap();
    let _idle: Vec<_> = (0..50).map(|_| TcpStream::connect(host.local_addr()).unwrap()).collect();
    connect(&host.url()).unwrap();
    assert_eq!(request(&host, "/healthz", "").status, 200);
    assert!(host.refusals() >= 50 - 32);
}

#[test]
fn links_are_limited_by_the_address_that_a_trusted_proxy_names() {
    let host = host_behind(&["127.0.0.1", "10.0.0.0/8"]).unwrap();
    let mut open = Vec::new();
    for (clients, status) in [
        ("192.0.2.1", 101),
        ("192.0.2.1:5000, 10.1.2.3", 101),
        ("192.0.2.1", 429),
        ("::ffff:192.0.2.1", 429),
        // The client wrote the first itself.
        ("192.0.2.99, 192.0.2.1", 429),
        ("192.0.2.2", 101),
        ("2001:db8:0:100::1", 101),
        ("2001:db8:0:1ff::2", 101),
        ("2001:db8:0:100::3", 429),
        ("2001:db8:0:200::1", 101),
    ] {
        let (answered, stream) = forward(&host, clients);
        assert_eq!(answered, status, "{clients}");
        open.push(stream);
    }
    assert_eq!(host.refusals(), 4);
    assert_eq!(eventually(|| host.accept()).peer().ip().to_string(), "192.0.2.1");
    open.clear();
    eventually(|| (forward(&host, "192.0.2.1").0 == 101).then_some(()));
}

#[test]
fn loopback_has_no_limit_and_a_strangers_header_is_not_believed() {
    assert!(matches!(host_behind(&["proxy.test"]), Err(Error::BadProxy { .. })));
    let host = host_behind(&[]).unwrap();
    let links = [(); 5].map(|()| forward(&host, "192.0.2.1"));
    assert_eq!(links.each_ref().map(|link| link.0), [101; 5]);
    assert!(eventually(|| host.accept()).peer().ip().is_loopback());
}
