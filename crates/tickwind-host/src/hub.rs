//! A server joined to its links.

use crate::{HostedGame, Travel};
use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;
use std::time::Duration;
use tickwind_net::{PeerId, Server, ServerEvent, Transmit, check_room_name};
use tickwind_sim::files::Recorder;
use tickwind_sim::{Desync, Player, PlayerId, Simulation};
use tickwind_transport::Link;

/// The most datagrams taken from one link in one poll, so that a flood cannot hold up the tick.
const MAX_PER_POLL: usize = 256;

/// How often a last datagram is sent, in case the link is one that loses some on purpose.
const FAREWELLS: usize = 3;

/// Makes the server of the room with this name.
pub type Opener = Box<dyn Fn(&str) -> Result<Hub, String> + Send>;

/// The server of one room, and its links. The owner keeps the clock, and calls [`tick`](Self::tick).
pub struct Hub {
    /// The sessions and the world.
    pub server: Server,
    /// If set, it is given every tick.
    pub recorder: Option<Recorder>,
    /// What has happened, until the owner takes it.
    pub events: Vec<ServerEvent>,
    /// Bytes of datagrams, until the owner takes them.
    pub bytes_sent: u64,
    /// The same, from the clients.
    pub bytes_received: u64,
    /// In solo play: the player's new links, and how to open the room that each is for.
    pub journeys: Option<(Receiver<Box<dyn Link + Send>>, Opener)>,
    /// Whether travellers stay, since no other room would admit them.
    pub holds_travellers: bool,
    /// Where a player was last sent.
    destination: Option<String>,
    /// The end of the recording of a room that the only player has left.
    recorded: Vec<u8>,
    game: HostedGame,
    links: BTreeMap<PeerId, Box<dyn Link + Send>>,
    datagram: Vec<u8>,
}

impl Hub {
    /// The server of `room`. The last two are as for [`Server::new`]. Rooms that share no
    /// travel key admit each other's travellers only if they have the same `entropy`.
    pub fn new(
        game: HostedGame,
        room: &str,
        simulation: Simulation,
        entropy: [u8; 32],
        started_at: Duration,
    ) -> Self {
        let mut settings = game.settings.clone();
        settings.room = room.into();
        settings.travel_key.get_or_insert(entropy);
        Self {
            server: Server::new(simulation, settings, entropy, started_at),
            bytes_sent: 0,
            bytes_received: 0,
            journeys: None,
            holds_travellers: false,
            destination: None,
            recorder: None,
            recorded: Vec::new(),
            events: Vec::new(),
            game,
            links: BTreeMap::new(),
            datagram: Vec::new(),
        }
    }

    /// Seats up to `count` bots, and says how many there was room for.
    pub fn add_bots(&mut self, count: usize) -> usize {
        let Some(think) = &self.game.bot_input else { return 0 };
        let seats = (1..=count).map_while(|number| {
            let think = think.clone();
            self.server.add_bot(&format!("Bot {number}"), move |world, bot| think(world, bot))
        });
        seats.count()
    }

    /// Takes on a client's link.
    pub fn add_link(&mut self, now: Duration, link: Box<dyn Link + Send>) -> PeerId {
        let peer = self.server.connect(now);
        self.links.insert(peer, link);
        peer
    }

    /// Whether it has no link, no bot, and no player who may yet come back.
    pub fn is_empty(&self) -> bool {
        self.links.is_empty() && self.server.players() == 0
    }

    /// Gives up a link as lost.
    pub fn lose_link(&mut self, now: Duration, peer: PeerId) {
        self.links.remove(&peer);
        self.server.disconnect(peer, now, true);
    }

    /// Passes on what has arrived on one link, or on all.
    pub fn poll(&mut self, now: Duration, only: Option<PeerId>) {
        let mut closed = Vec::new();
        let links = match only {
            Some(peer) => self.links.range_mut(peer..=peer),
            None => self.links.range_mut(..),
        };
        for (&peer, link) in links {
            for _ in 0..MAX_PER_POLL {
                match link.receive(now, &mut self.datagram) {
                    Ok(Some(waited)) => {
                        self.bytes_received += self.datagram.len() as u64;
                        self.server.receive(peer, now.saturating_sub(waited), &self.datagram)
                    }
                    Ok(None) => break,
                    Err(end) => {
                        closed.push((peer, !end.is_deliberate()));
                        break;
                    }
                }
            }
        }
        for (peer, lost) in closed {
            self.links.remove(&peer);
            self.server.disconnect(peer, now, lost);
        }
    }

    /// The server's whole tick.
    pub fn tick(&mut self, now: Duration) -> Result<(), Desync> {
        self.follow_the_only_player(now)?;
        self.poll(now, None);
        self.server.tick(now)?;
        if !self.holds_travellers {
            self.send_travellers_on(now);
        }
        self.transmit(now);
        self.record();
        self.run_hooks();
        Ok(())
    }

    /// Ends every player's stay, and every bot's, in one last tick, so that the game's `on_leave`
    /// runs. Then closes every link. Both are told `reason`.
    pub fn close(&mut self, now: Duration, reason: &str) -> Result<(), Desync> {
        (0..PlayerId::LIMIT as u16).for_each(|seat| self.server.kick(PlayerId(seat), now, reason));
        let mut ticked = Ok(());
        if self.server.players() > 0 {
            ticked = self.server.tick(now).map(|()| self.record());
        }
        self.transmit(now);
        self.run_hooks();
        self.disconnect_all(now, reason);
        ticked
    }

    /// Takes what has been recorded since the last call.
    pub fn take_recorded(&mut self) -> Vec<u8> {
        let earlier = std::mem::take(&mut self.recorded);
        self.recorder.as_mut().map_or(earlier, Recorder::take)
    }

    fn transmit(&mut self, now: Duration) {
        self.server.transmit(|peer, transmit| match transmit {
            Transmit::Datagram(datagram) => {
                self.bytes_sent += datagram.len() as u64;
                self.links.get_mut(&peer).into_iter().for_each(|link| link.send(now, datagram))
            }
            Transmit::Close => drop(self.links.remove(&peer)),
        });
    }

    /// Closes every link, with a reason. It leaves the server alone, which may have panicked.
    pub(crate) fn disconnect_all(&mut self, now: Duration, reason: &str) {
        let farewell = tickwind_net::Refusal(reason.into()).datagram();
        for mut link in std::mem::take(&mut self.links).into_values() {
            (0..FAREWELLS).for_each(|_| link.send(now, &farewell));
        }
    }

    /// The component stays, so one who has no link just now goes on coming back.
    fn send_travellers_on(&mut self, now: Duration) {
        let mut travellers = self.server.simulation().world().query::<(&Player, &Travel)>();
        let journeys = travellers.iter().map(|(player, travel)| (player.id, travel.room.clone()));
        let journeys: Vec<_> = journeys.collect();
        drop(travellers);
        for (player, room) in journeys {
            match check_room_name(&room) {
                Ok(()) if self.server.send_on(player, now, &room) => self.destination = Some(room),
                Ok(()) => {}
                Err(cause) => {
                    self.events.push(ServerEvent::Error(format!("cannot travel: {cause}")))
                }
            }
        }
    }

    /// In solo play the room that is left is empty, so the next takes its place.
    fn follow_the_only_player(&mut self, now: Duration) -> Result<(), Desync> {
        let Some((links, open)) = &self.journeys else { return Ok(()) };
        let Ok(link) = links.try_recv() else { return Ok(()) };
        match self.destination.take().map(|room| open(&room)) {
            Some(Ok(next)) => {
                self.close(now, "the room has closed")?;
                let (events, recorded) = (std::mem::take(&mut self.events), self.take_recorded());
                *self = Self { journeys: self.journeys.take(), events, recorded, ..next };
            }
            Some(Err(error)) => self.events.push(ServerEvent::Error(error)),
            None => {}
        }
        self.add_link(now, link);
        Ok(())
    }

    fn record(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            let (simulation, orders) = self.server.last_tick();
            recorder.record(simulation, orders);
        }
    }

    fn run_hooks(&mut self) {
        let first_new = self.events.len();
        self.events.extend(self.server.drain_events());
        for event in &self.events[first_new..] {
            self.game.hooks.iter().for_each(|hook| hook(&mut self.server, event));
        }
    }
}
