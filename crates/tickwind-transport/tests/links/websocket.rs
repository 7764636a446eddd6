use crate::site::{ANY_PORT, request};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{thread, time::Duration};
use tickwind_transport::{Closed, Error, Host, HostOptions, Link, NetworkLink, Transport};
use tickwind_transport::{connect, connect_with};

pub const NOW: Duration = Duration::ZERO;
pub const HANDSHAKE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";

pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let found = (0..60_000).find_map(|_| {
        attempt().or_else(|| {
            thread::sleep(Duration::from_millis(1));
            None
        })
    });
    found.expect("it never happened")
}

pub fn next(link: &mut impl Link) -> Result<Vec<u8>, Closed> {
    let mut packet = Vec::new();
    eventually(|| link.receive(NOW, &mut packet).transpose()).map(|_| packet)
}

fn join(host: &Host) -> (NetworkLink, NetworkLink) {
    let client = connect_with(&host.url(), &Transport::WebSocket.into()).unwrap();
    (client, eventually(|| host.accept()))
}

/// A client that the test drives byte by byte, and the host's link to it.
fn join_raw(host: &Host) -> (TcpStream, NetworkLink) {
    let mut stream = TcpStream::connect(host.local_addr()).unwrap();
    write!(stream, "GET /play HTTP/1.1\r\nHost: game\r\n{HANDSHAKE}\r\n").unwrap();
    (stream, eventually(|| host.accept()))
}

#[test]
fn a_burst_sent_just_before_a_drop_arrives_whole_and_then_the_close() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let (a, b) = (join(&host), join(&host));
    for (mut from, mut to) in [(a.0, a.1), (b.1, b.0)] {
        let packets: Vec<_> = (0..1000u32).map(|n| n.to_le_bytes().repeat(300)).collect();
        packets.iter().for_each(|packet| from.send(NOW, packet));
        drop(from);
        assert!(packets.iter().all(|packet| next(&mut to).as_ref() == Ok(packet)));
        assert_eq!(next(&mut to), Err(Closed::new("the other end closed the connection")));
    }
}

#[test]
fn dropping_the_host_delivers_closes_and_frees_the_port() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let (address, (mut client, mut served)) = (host.local_addr(), join(&host));
    assert!(served.peer().ip().is_loopback());
    assert!(matches!(Host::bind(address, None), Err(Error::PortTaken { .. })));
    served.send(NOW, b"last");
    drop(host);
    assert_eq!(next(&mut client).unwrap(), b"last");
    assert!(next(&mut client).is_err() && next(&mut served).is_err());
    assert!(matches!(connect(&address.to_string()), Err(Error::Unreachable { .. })));
}

#[test]
fn a_packet_reports_the_time_for_which_it_lay_unread() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let (mut client, mut served) = join(&host);
    let pause = Duration::from_millis(30);
    eventually(|| {
        served.send(NOW, b"tick");
        thread::sleep(2 * pause);
        client.receive(NOW, &mut Vec::new()).unwrap().filter(|waited| *waited >= pause)
    });
}

#[test]
fn two_hundred_clients_each_hear_their_own_echo() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let mut pairs: Vec<_> = (0..200).map(|_| join(&host)).collect();
    for (number, (client, served)) in (0u8..).zip(&mut pairs) {
        client.send(NOW, &[number]);
        let heard = next(served).unwrap();
        served.send(NOW, &heard);
        assert_eq!(next(client).unwrap(), [number]);
    }
}

#[test]
fn a_reader_that_stops_loses_packets_and_holds_up_nobody() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let ((mut stalled, mut to_stalled), (mut client, mut served)) = (join_raw(&host), join(&host));
    let (rounds, burst) = (100, 1000);
    for round in 0..rounds {
        (0..burst).for_each(|_| to_stalled.send(NOW, &[0; 1200]));
        served.send(NOW, &[round]);
        assert_eq!(next(&mut client).unwrap(), [round]);
    }
    drop(to_stalled);
    let kept = std::io::copy(&mut stalled, &mut std::io::sink()).unwrap();
    assert!(kept < u64::from(rounds) * burst * 1200 / 2, "{kept} bytes were queued");
}

#[test]
fn an_oversized_message_ends_its_link() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let (mut raw, mut served) = join_raw(&host);
    // A masked binary frame that announces 4 GiB.
    raw.write_all(&[0x82, 0xff, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2, 3, 4]).unwrap();
    assert!(next(&mut served).unwrap_err().to_string().contains("not a packet"));
}

#[test]
fn a_full_host_says_so_until_someone_leaves() {
    let mut options = HostOptions::default();
    options.limits.sockets = 1;
    let host = Host::bind_with(ANY_PORT, options).unwrap();
    let (url, first) = (host.local_addr().to_string(), join(&host));
    assert!(matches!(connect(&url), Err(Error::Full { .. })));
    drop(first);
    eventually(|| connect(&url).ok());
}

#[test]
fn an_unfinished_handshake_is_cut_off_and_gives_up_its_turn() {
    let mut options = HostOptions::default();
    (options.limits.requests, options.limits.request_time) = (1, Duration::from_millis(500));
    let host = Host::bind_with(ANY_PORT, options).unwrap();
    let mut silent = TcpStream::connect(host.local_addr()).unwrap();
    silent.write_all(b"GET /play HTT").unwrap();
    join(&host);
    silent.set_nonblocking(true).unwrap();
    assert!(silent.read_to_end(&mut Vec::new()).is_ok(), "it is still open");
}

#[test]
fn only_the_hosts_own_page_and_those_listed_may_open_the_socket() {
    let mut options = HostOptions::default();
    options.origins = vec!["other.test".into()];
    assert!(matches!(Host::bind_with(ANY_PORT, options.clone()), Err(Error::BadOrigin { .. })));
    options.origins = vec!["https://Other.test:443/".into()];
    let host = Host::bind_with(ANY_PORT, options).unwrap();
    for (origin, status) in [
        ("http://game:1", 101),
        ("https://GAME:1", 101),
        ("http://game:2", 403),
        ("http://other.test", 403),
        ("https://other.test", 101),
        ("https://other.test.more.test", 403),
        ("null", 403),
    ] {
        let answer = request(&host, "/play", &format!("{HANDSHAKE}Origin: {origin}\r\n"));
        assert_eq!(answer.status, status, "{origin}");
    }
}

#[test]
fn a_wrong_server_is_one_clear_line() {
    for (answer, cause) in [
        ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "it answered 404 Not Found"),
        ("SSH-2.0-something\r\n", "it gave no Tickwind greeting; one with TLS needs https://"),
    ] {
        let other = TcpListener::bind(ANY_PORT).unwrap();
        let url = other.local_addr().unwrap().to_string();
        thread::spawn(move || {
            let (mut stream, _) = other.accept().unwrap();
            assert!(stream.read(&mut [0; 1024]).unwrap() > 0);
            stream.write_all(answer.as_bytes()).unwrap();
        });
        let line = connect(&url).unwrap_err().to_string();
        assert_eq!(line, format!("{url} is not a Tickwind server: {cause}"));
    }
}

#[test]
fn a_silent_server_is_given_up_on() {
    let silent = TcpListener::bind(ANY_PORT).unwrap();
    let error = connect(&silent.local_addr().unwrap().to_string()).unwrap_err();
    assert!(error.to_string().contains("no answer in 5 s"), "{error}");
}

#[test]
fn a_peer_that_vanishes_or_falls_silent_is_lost_and_an_idle_one_is_not() {
    let host = Host::bind(ANY_PORT, None).unwrap();
    let (mut client, mut served) = join(&host);
    let ((_silent, mut to_silent), (vanished, mut to_vanished)) =
        (join_raw(&host), join_raw(&host));
    drop(vanished);
    assert_eq!(next(&mut to_vanished), Err(Closed::lost("the connection was lost")));
    let silence = next(&mut to_silent).unwrap_err();
    assert!(!silence.is_deliberate() && silence.to_string().contains("for 10 s"), "{silence}");
    client.send(NOW, b"still here");
    assert_eq!(next(&mut served).unwrap(), b"still here");
}
