//! Connections, servers and clients.

use crate::damage::damage;
use crate::game::{Note, RULES, RUNNING, Stick};
use std::time::Duration;
use tickwind_net::{
    Client, ClientSettings, Connection, ConnectionLimits, JoinRequest, Server, ServerSettings,
    Status, Transmit, sign_token,
};
use tickwind_sim::{Assets, Message, Packed, PlayerId, Simulation};

const TICK: Duration = Duration::from_nanos(16_666_667);

/// Long enough to join, be sent the world and push a crate.
const TICKS: u32 = 24;

/// `data` is datagrams, each after a byte that gives its length.
pub fn connection(mut data: &[u8]) {
    let (mut connection, mut now) = (Connection::new(ConnectionLimits::default()), Duration::ZERO);
    connection.send_message(vec![7; 3000].into());
    while let [length, rest @ ..] = data {
        let datagram;
        (datagram, data) = rest.split_at(rest.len().min(usize::from(*length)));
        now += TICK;
        connection.send_payload(now, b"payload", &mut |_| {});
        connection.flush(now, &mut |sent| assert!(sent.len() <= tickwind_net::MAX_DATAGRAM));
        let _ = connection.receive(now, datagram, |payload| payload.len() % 2 == 0);
        while let Ok(Some(_)) = connection.poll_message() {}
        while connection.poll_fate().is_some() {}
        assert!(
            (0.0..=1.0).contains(&connection.loss_in())
                && (0.0..=1.0).contains(&connection.loss_out())
        );
    }
}

/// `data` is tried as a hello, as the token in an honest one, and as edits to one with a good token.
pub fn hello(data: &[u8]) {
    let (mut settings, now) = (ServerSettings::default(), Duration::ZERO);
    settings.token_key = Some(b"key".into());
    let hello_with = |token: String| {
        let (mut settings, mut hello) = (ClientSettings::default(), Vec::new());
        settings.token = Some(token);
        let mut client = Client::new(RULES.clone(), settings, now);
        client.update(now, |_, _, _| None, |datagram| hello = datagram.to_vec());
        hello
    };
    // One who resumes needs no token, and is checked by its room.
    let admitted_to = |datagram: &[u8]| {
        let request = JoinRequest::read(datagram, &RULES, &settings, now)?.ok()?;
        (!request.is_resuming()).then_some(request.room)
    };
    assert_eq!(admitted_to(data), None);
    assert_eq!(admitted_to(&hello_with(String::from_utf8_lossy(data).into())), None);

    let mut good = hello_with(sign_token(b"key", &RULES.name, "Blue", Some("den"), TICK * 600));
    assert_eq!(admitted_to(&good), Some(Some("den".into())));
    damage(data, 0, 1, &mut good);
    assert!(admitted_to(&good).is_none_or(|room| room.as_deref() == Some("den")));
}

/// A client plays beside a bot, with the datagrams of each direction damaged by a script.
pub fn session(upward: &[u8], downward: &[u8]) {
    let simulation = Simulation::start(RULES.clone(), Assets::default(), 0);
    let mut server = Server::new(simulation, Default::default(), [0; 32], Duration::ZERO);
    server.add_bot("bystander", |_, _| Packed::of(&Stick::default()));
    let peer = server.connect(Duration::ZERO);
    let mut client = Client::new(RULES.clone(), ClientSettings::default(), Duration::ZERO);
    let (mut sent, mut heard) = (0.., 0..);

    for tick in 1..=TICKS {
        let now = TICK * tick;
        if tick % 8 == 0 {
            client.send(Message::new(&Note("hello".into())));
        }
        let send = |datagram: &[u8]| {
            let mut datagram = datagram.to_vec();
            damage(upward, sent.next().unwrap(), TICKS as usize, &mut datagram);
            server.receive(peer, now, &datagram);
        };
        client.update(now, |_, _, _| Some(Packed::of(&RUNNING)), send);
        server.tick(now).unwrap();
        server.transmit(|_, transmit| {
            if let Transmit::Datagram(datagram) = transmit {
                let mut datagram = datagram.to_vec();
                damage(downward, heard.next().unwrap(), TICKS as usize, &mut datagram);
                client.receive(now, &datagram);
            }
        });
        server.drain_events().for_each(drop);
        client.drain_events().for_each(drop);
    }
    assert!(
        server.simulation().observer().player(PlayerId(0)).is_some(),
        "the bot has lost its seat"
    );
    if upward.is_empty() && downward.is_empty() {
        assert!(
            matches!(client.status(), Status::Playing),
            "the honest session does not get going"
        );
    }
}
