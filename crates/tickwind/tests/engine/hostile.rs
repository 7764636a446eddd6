use crate::allocation::bytes_held;
use crate::yard::*;
use std::time::Duration;
use tickwind::ecs::wire::{BitWriter, Data};
use tickwind::net::{
    Client, ClientSettings, Connection, ConnectionLimits, PeerId, ServerEvent, Status, Transmit,
};
use tickwind::prelude::*;
use tickwind::sim::{Assets, Packed, Simulation};
use tickwind::transport::{Link, MemoryLink, Simulated, memory_pair};

/// Ticks that cover the link's delay.
const LEAD: u64 = 6;

/// A client that says hello as an honest one would, and then whatever it likes.
struct Cheat {
    server: tickwind::net::Server,
    peer: PeerId,
    link: Simulated<MemoryLink>,
    far_end: MemoryLink,
    connection: Connection,
    now: Duration,
    /// How far back it claims to see, in 1/32 of a tick.
    lag: u16,
}

impl Cheat {
    fn new() -> Self {
        Self::playing(yard().on_message(|_, _, Note(_)| {}))
    }

    fn playing(game: Game) -> Self {
        let rules = game.into_rules();
        let mut server = tickwind::net::Server::new(
            Simulation::start(rules.clone(), Assets::default(), 0),
            Default::default(),
            [0; 32],
            Duration::ZERO,
        );
        let (peer, now) = (server.connect(Duration::ZERO), Duration::ZERO);
        Client::new(rules, ClientSettings::default(), now).update(
            now,
            |_, _, _| None,
            |hello| server.receive(peer, now, hello),
        );
        server.add_bot("bystander", |_, _| Packed::of(&Stick::default()));
        let (near_end, far_end) = memory_pair();
        let link = Simulated::new(near_end, link(100, 0.0), 1);
        let connection = Connection::new(ConnectionLimits::default());
        let mut cheat = Self { server, peer, link, far_end, connection, now, lag: 0 };
        let loaded = vec![0];
        cheat.connection.send_message(loaded.into());
        (0..30).for_each(|_| cheat.tick());
        cheat
    }

    fn tick(&mut self) {
        let Self { server, peer, link, far_end, connection, now, .. } = self;
        *now += Duration::from_secs(1) / 60;
        let mut datagram = Vec::new();
        while let Ok(Some(_)) = link.receive(*now, &mut datagram) {
            _ = connection.receive(*now, &datagram, |_| true);
        }
        while connection.poll_fate().is_some() {}
        connection.flush(*now, &mut |datagram| link.send(*now, datagram));
        while let Ok(Some(_)) = far_end.receive(*now, &mut datagram) {
            server.receive(*peer, *now, &datagram);
        }
        server.tick(*now).unwrap();
        server.transmit(|_, transmit| {
            if let Transmit::Datagram(datagram) = transmit {
                far_end.send(*now, datagram);
            }
        });
    }

    /// Sends the same input for `count` ticks, the last of them `ahead` of the first that is in time.
    fn send(&mut self, stick: Stick, ahead: u64, count: usize) {
        let (mut payload, newest) =
            (BitWriter::new(), self.server.simulation().tick() + LEAD + ahead);
        (0u64, None::<bool>, newest, count).write(&mut payload);
        for _ in 0..count {
            (true, Some(Packed::of(&stick)), true, self.lag).write(&mut payload);
        }
        let Self { connection, link, now, .. } = self;
        connection
            .send_payload(*now, payload.as_bytes(), &mut |datagram| link.send(*now, datagram));
    }

    /// How far the cheat and the bystander get in a second of `trick`.
    fn try_for_a_second(&mut self, mut trick: impl FnMut(&mut Self)) -> [f64; 2] {
        let places = |cheat: &Self| {
            [0, 1].map(|id| {
                position(
                    cheat.server.simulation().world(),
                    cheat.server.simulation().observer().player(PlayerId(id)).unwrap(),
                )
            })
        };
        let before = places(self);
        for _ in 0..60 {
            trick(self);
            self.tick();
        }
        [0, 1].map(|who| places(self)[who].distance(before[who]))
    }

    fn stats(&self) -> tickwind::net::PlayerStats {
        self.server.stats(PlayerId(0)).unwrap()
    }
}

#[test]
fn inputs_from_the_future_with_nan_or_in_a_flood_gain_nothing_and_are_counted() {
    let (mut cheat, run) = (Cheat::new(), walking(0.0, 5.0));
    assert_eq!(cheat.try_for_a_second(|cheat| cheat.send(run, 1_000_000, 100)), [0.0; 2]);
    assert_eq!(cheat.try_for_a_second(|cheat| cheat.send(walking(f32::NAN, 5.0), 0, 1)), [0.0; 2]);
    assert_eq!(
        cheat.try_for_a_second(|cheat| cheat.send(walking(f32::INFINITY, 5.0), 0, 1)),
        [0.0; 2]
    );
    // An input names no entity, so there is no way to aim one at another player's.
    let [_, [honest, bystander]] =
        [(); 2].map(|()| cheat.try_for_a_second(|cheat| cheat.send(run, 0, 1)));
    assert!((honest - 5.0).abs() < 0.01 && bystander == 0.0);
    assert_eq!(cheat.stats().refused_inputs, 180);

    let mut assert_futile = |trick: &mut dyn FnMut(&mut Cheat), counted: u64| {
        let [.., (first, held), _, _, (last, held_later)] = [(); 6].map(|()| {
            let [gone, _] = cheat.try_for_a_second(&mut *trick);
            assert!(gone < honest + 0.01, "{gone} m");
            (cheat.stats().refused_inputs + cheat.stats().refused_packets, bytes_held())
        });
        assert!(last - first >= 3 * counted, "{} counted", last - first);
        assert!(held_later - held < 2000, "{} bytes more", held_later - held);
    };
    // Each input ten and twenty times over, and then a clock that runs ten times too fast.
    assert_futile(&mut |cheat| (0..10).for_each(|_| cheat.send(run, 0, 10)), 5 * 59);
    assert_futile(&mut |cheat| (0..20).for_each(|_| cheat.send(run, 0, 10)), 15 * 59);
    let mut gained = (0..).step_by(9);
    assert_futile(&mut |cheat| cheat.send(run, gained.next().unwrap(), 10), 60);
}

#[test]
fn an_input_that_claims_to_see_five_seconds_back_is_clamped() {
    let shoot = |game: &mut Authority| {
        let Some(me) = game.player(PlayerId(0)) else { return };
        let target = game.tagged("target")[0];
        let now = game.get::<Pose>(target).unwrap().position + DVec3::Y * 5.0;
        let hits = |ago: &u32| {
            let then = now - DVec3::X * f64::from(*ago) / 10.0;
            game.raycast_as_seen_by(me, then, Vec3::NEG_Y, 10.0).is_some()
        };
        let tenths = (0..60).find(hits).unwrap_or(99);
        game.insert(target, Number(tenths.into()));
    };
    let mut cheat = Cheat::playing(void().on_server(shoot).on_start(|game| {
        let body = (Body::kinematic(Collider::Sphere(0.04)), Velocity::linear(Vec3::X));
        game.spawn((Tag::new("target"), Pose::IDENTITY, body));
    }));
    for (claimed, granted) in [(50, 5), (2, 2)] {
        cheat.lag = claimed * 6 * 32;
        (0..6).for_each(|_| _ = cheat.try_for_a_second(|cheat| cheat.send(Stick::default(), 0, 1)));
        let world = cheat.server.simulation().world();
        assert_eq!(*world.get::<Number>(world.tagged("target")[0]).unwrap(), Number(granted));
    }
}

#[test]
fn junk_messages_are_counted_and_an_oversized_one_ends_only_that_session() {
    let mut cheat = Cheat::new();
    (0..500).for_each(|_| cheat.connection.send_message(vec![0xff; 9].into()));
    (0..60).for_each(|_| cheat.tick());
    assert!(
        (100..=121).contains(&cheat.stats().refused_messages),
        "the rest wait: {:?}",
        cheat.stats()
    );

    let mut cheat = Cheat::new();
    cheat.connection.send_message(vec![1; 100_000].into());
    (0..10).for_each(|_| cheat.tick());
    let left = ServerEvent::Left(PlayerId(0), "a message is over the limit of 4096 bytes".into());
    assert!(cheat.server.drain_events().any(|event| event == left));
    assert_eq!(cheat.server.players(), 1);
}

#[test]
fn links_that_never_say_hello_are_limited_and_timed_out() {
    let mut lab = Lab::new(void().server(|server| server.max_handshakes = 4), 1);
    let (server, mut closed) = (lab.server(), Vec::new());
    let peers: Vec<_> = (0..6).map(|_| server.connect(Duration::ZERO)).collect();
    for seconds in [1, 11] {
        server.tick(Duration::from_secs(seconds)).unwrap();
        server.transmit(|peer, transmit| {
            closed.extend((transmit == Transmit::Close).then_some((seconds, peer)))
        });
    }
    assert_eq!(
        closed,
        [(1, 4), (1, 5), (11, 0), (11, 1), (11, 2), (11, 3)].map(|(at, peer)| (at, peers[peer]))
    );
}

#[test]
fn empty_cut_and_flipped_packets_panic_nothing_and_disturb_no_other_client() {
    for seed in 0..12 {
        let game = yard()
            .on_start(|game| spawn_stack(game, SPACING, 1.5, 4))
            .on_message(|game, _, note: Note| game.send(To::All, note));
        let mut lab = Lab::new(game, seed);
        let sound = lab.join(link(100, 0.0));
        lab.run(1.0);
        let victims = [(); 3].map(|()| lab.join(link(100, 0.0)));
        lab.run(if seed % 3 == 0 { 0.0 } else { 1.0 });
        for seat in victims {
            let mut rng = Rng::new(seed * 10 + seat as u64);
            lab.seat(seat).tamper(move |datagram| {
                match (rng.below(30), rng.below(datagram.len() as u32) as usize) {
                    (0, _) => datagram.clear(),
                    (1, at) => datagram.truncate(at),
                    // Mostly past the header, where a flip does not end the session at once.
                    (2..8, at) if at > 5 || rng.chance(0.02) => datagram[at] ^= 1 << rng.below(8),
                    _ => {}
                }
            });
        }
        [sound].iter().chain(&victims).for_each(|&seat| lab.seat(seat).script(restless));
        lab.run_watching(8.0, |lab, who| {
            if let Some(seat) = who.filter(|&seat| {
                lab.now().subsec_millis() < 50 && lab.seat(seat).client().me().is_some()
            }) {
                lab.seat(seat).frame(|frame| frame.send(Note(1)));
            }
        });
        let client = lab.seat(sound).client();
        assert_eq!((client.status(), client.stats().corrections), (Status::Playing, 0));
        assert!(victims.iter().any(|&seat| lab.seat(seat).client().stats().refused_packets > 0));
    }
}
