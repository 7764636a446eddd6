//! Tickwind's server and whole clients, with 2% loss each way, no byte budget, and headers counted.

use crate::crowd::{Crowd, Moment};
use crate::delay::Delay;
use crate::{CLIENTS, Engine, RATE};
use anyhow::{Context, Result, ensure};
use harness::clock;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tickwind_ecs::Component;
use tickwind_math::{Pose, Rng};
use tickwind_net::{Client, ClientSettings, Interest, PeerId, Server, ServerSettings, Transmit};
use tickwind_sim::{Assets, Phase, Player, Rules, Simulation};

const LOSS: f32 = 0.02;

/// An entity's place in the crowd.
#[derive(Component, Clone)]
struct Member(u32);

#[derive(Component, Clone, PartialEq)]
struct Health(u8);

#[derive(Component, Clone)]
struct Bystander;

pub struct Tickwind {
    server: Server,
    clients: Vec<(PeerId, Client)>,
    radius: Option<f64>,
    /// What the server's one system copies into the world in its next tick.
    next: Arc<Mutex<Option<Moment>>>,
    downward: Delay<(PeerId, Vec<u8>)>,
    upward: Vec<(PeerId, Vec<u8>)>,
    ticks: u32,
    rng: Rng,
}

impl Tickwind {
    pub fn new(crowd: &Moment, radius: Option<f64>) -> Self {
        let (mut rules, next) = (Rules::new("bench"), Arc::new(Mutex::new(None::<Moment>)));
        let (players, others, moves) = (crowd.clone(), crowd.clone(), next.clone());
        let member = |crowd: &Moment, at: usize| {
            (Member(at as u32), crowd.poses[at], Health(crowd.health[at]))
        };
        rules.tick_rate = RATE;
        rules.share::<Health>(Default::default());
        rules.on_start(move |game| {
            for place in Crowd::spawning_order(others.poses.len()) {
                match place.filter(|&at| at >= CLIENTS) {
                    Some(at) => game.spawn(member(&others, at)),
                    None => game.spawn(Bystander),
                };
            }
        });
        rules.on_join(move |game, player| {
            let seat = game.get::<Player>(player).expect("it is a player").id.0;
            game.insert(player, member(&players, seat.into()));
        });
        rules.on_server(Phase::Update, move |game| {
            if let Some(crowd) = moves.lock().expect("nothing panicked").take() {
                let mut all = game.query::<(&Member, &mut Pose, &mut Health)>();
                for (member, mut pose, mut health) in all.iter() {
                    *pose = crowd.poses[member.0 as usize];
                    health.set(Health(crowd.health[member.0 as usize]));
                }
            }
        });

        let (rules, mut settings) = (Arc::new(rules), ServerSettings::default());
        settings.interest = radius.map_or_else(Interest::default, Interest::within);
        // Only this thread's CPU time is measured, as it is for the peer.
        settings.threads = 1;
        settings.bytes_per_second = u32::MAX.into();
        let simulation = Simulation::start(rules.clone(), Assets::default(), 1);
        let mut server = Server::new(simulation, settings, [0; 32], Duration::ZERO);
        let clients = (0..CLIENTS).map(|_| {
            let client = Client::new(rules.clone(), ClientSettings::default(), Duration::ZERO);
            (server.connect(Duration::ZERO), client)
        });
        let (clients, downward, rng) = (clients.collect(), Delay::to_clients(), Rng::new(1));
        Self { server, clients, radius, next, downward, upward: Vec::new(), ticks: 0, rng }
    }
}

impl Engine for Tickwind {
    fn tick(&mut self, next: Option<&Moment>) -> (f64, usize) {
        self.ticks += 1;
        let (now, server) = (Duration::from_secs(self.ticks.into()) / RATE, &mut self.server);
        *self.next.lock().expect("nothing panicked") = next.cloned();
        let mut ms = clock::time(1, || {
            self.upward.iter().for_each(|(peer, datagram)| server.receive(*peer, now, datagram));
        });
        server.simulate(now).expect("the sync test is off");
        ms += clock::time(1, || server.replicate(now));

        let mut sent = Vec::new();
        server.transmit(|peer, transmit| {
            if let Transmit::Datagram(datagram) = transmit {
                sent.push((peer, datagram.to_vec()));
            }
        });
        let bytes = sent.iter().map(|packet| packet.1.len()).sum();
        sent.retain(|_| !self.rng.chance(LOSS));
        let arrived = self.downward.pass(sent);
        self.upward.clear();
        for (peer, client) in &mut self.clients {
            let own = arrived.iter().filter(|packet| packet.0 == *peer);
            own.for_each(|packet| client.receive(now, &packet.1));
            client.update(now, |_, _, _| None, |bytes| self.upward.push((*peer, bytes.to_vec())));
            client.drain_events().for_each(drop);
        }
        self.upward.retain(|_| !self.rng.chance(LOSS));
        (ms, bytes)
    }

    fn check(&mut self, Moment { poses, health }: &Moment) -> Result<f64> {
        let (truth, mut seen) = (self.server.simulation().world(), 0);
        for (_, client) in &self.clients {
            let (held, seat) = client.received().zip(client.player()).context("it never joined")?;
            let eye = poses[usize::from(seat.0)].position;
            let mut members = truth.query::<(tickwind_ecs::Entity, &Member)>();
            ensure!(members.count() == poses.len(), "an entity is missing on the server");
            for (entity, member) in members.iter() {
                let told = held.get::<Health>(entity).map(|it| it.0);
                ensure!(told.is_none_or(|it| it == health[member.0 as usize]), "a health is wrong");
                let (pose, held) = (poses[member.0 as usize], held.get::<Pose>(entity));
                let radii = self.radius.map_or(0.0, |radius| eye.distance(pose.position) / radius);
                seen += usize::from(held.is_some());
                ensure!(
                    held.map_or(radii > 1.0, |held| *held == pose && radii < Interest::OUTER),
                    "a Tickwind client is wrong about entity {entity}"
                );
            }
        }
        Ok(seen as f64 / CLIENTS as f64)
    }
}
