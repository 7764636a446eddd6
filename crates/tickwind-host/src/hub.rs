//! A server joined to its links.

use crate::travel::Travellers;
use crate::{HostedGame, Keeper};
use std::collections::BTreeMap;
use std::sync::mpsc::Receiver;
use std::time::Duration;
use tickwind_net::{PeerId, Server, ServerEvent, Transmit, reason};
use tickwind_sim::files::Recorder;
use tickwind_sim::{Account, Desync, PlayerId, Simulation};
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
    /// Whether the host is about to stop, so that travellers stay and the room is not listed.
    pub is_draining: bool,
    keeper: Keeper,
    travellers: Travellers,
    /// Where a player was last sent.
    destination: Option<String>,
    /// The end of the recording of a room that the only player has left.
    recorded: Vec<u8>,
    game: HostedGame,
    links: BTreeMap<PeerId, Box<dyn Link + Send>>,
    datagram: Vec<u8>,
}

impl Hub {
    /// The server of the keeper's room. The last two are as for [`Server::new`]. Rooms that share no
    /// travel key admit each other's travellers only if they have the same `entropy`.
    pub fn new(
        game: HostedGame,
        mut keeper: Keeper,
        simulation: Simulation,
        entropy: [u8; 32],
        started_at: Duration,
    ) -> Self {
        let mut settings = game.settings.clone();
        settings.room = keeper.room().into();
        settings.travel_key.get_or_insert(entropy);
        let mut server = Server::new(simulation, settings, entropy, started_at);
        keeper.attach(&mut server);
        Self {
            server,
            keeper,
            travellers: Travellers::default(),
            bytes_sent: 0,
            bytes_received: 0,
            journeys: None,
            is_draining: false,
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

    /// Takes on a link whose `hello` has been read, and asks for its player's profile without waiting for a tick.
    pub fn greet(&mut self, now: Duration, link: Box<dyn Link + Send>, hello: &[u8]) {
        let peer = self.add_link(now, link);
        self.server.receive(peer, now, hello);
        self.keeper.ask_for_applicants(&mut self.server, now);
    }

    /// Sends out a player who is joining another room, if they are here.
    pub fn hand_on(&mut self, now: Duration, account: &Account) {
        self.server.evict(account, now, reason::TAKEN_OVER);
        self.keeper.hand_on(account);
    }

    /// Whether it has no link, no bot, no player who may yet come back, and no business with the store.
    pub fn is_empty(&self) -> bool {
        self.links.is_empty() && self.server.players() == 0 && self.keeper.is_idle()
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

    /// The server's whole tick. It runs none once it has [lost its lease](Self::lease_loss).
    ///
    /// # Errors
    /// If the sync test finds a desync, or in solo play if the next room cannot be opened.
    pub fn tick(&mut self, now: Duration) -> Result<(), String> {
        self.follow_the_only_player(now)?;
        self.poll(now, None);
        self.keeper.before_tick(&mut self.server, now, &mut self.events);
        if self.lease_loss().is_some() {
            self.disconnect_all(now, reason::LEASE_LOST);
            return Ok(());
        }
        self.server.tick(now).map_err(|desync| desync.to_string())?;
        self.keeper.after_tick(&mut self.server, now, self.is_draining);
        if !self.is_draining {
            let sent =
                self.travellers.send_on(&mut self.server, &mut self.keeper, now, &mut self.events);
            self.destination = sent.or(self.destination.take());
        }
        self.transmit(now);
        // Only now, so that waking the store's thread holds up no snapshot.
        self.keeper.write_if_due(&mut self.server, now);
        self.record();
        self.run_hooks();
        Ok(())
    }

    /// Call it often in place of [`tick`](Self::tick), to [pause](Server::hold) with its links and its lease kept.
    pub fn hold(&mut self, now: Duration) {
        self.poll(now, None);
        self.keeper.before_tick(&mut self.server, now, &mut self.events);
        self.keeper.write_if_due(&mut self.server, now);
        self.server.hold(now);
        self.transmit(now);
    }

    /// Why the room can write nothing more to the store, if so. Its players have been sent away, and it
    /// must be dropped, since its world disagrees with what is stored.
    pub fn lease_loss(&self) -> Option<&str> {
        self.keeper.loss()
    }

    /// How long each who was admitted in the last tick had waited for their profile.
    pub fn profile_waits(&self) -> &[Duration] {
        &self.keeper.waits
    }

    /// The store that it uses.
    pub fn store(&self) -> &tickwind_store::Store {
        self.keeper.store()
    }

    /// Whether its world is written to the store.
    pub fn is_kept(&self) -> bool {
        self.keeper.keeps_room()
    }

    /// Sends the store all as it now is, for the last time. [`close`](Self::close) does so after its tick.
    pub fn finish_keeping(&mut self, now: Duration) {
        self.keeper.finish(&mut self.server, now);
    }

    /// Ends every player's stay, and every bot's, in one last tick, so that the game's `on_leave`
    /// runs. Then closes every link. Both are told `reason`.
    pub fn close(&mut self, now: Duration, reason: &str) -> Result<(), Desync> {
        (0..PlayerId::LIMIT as u16).for_each(|seat| self.server.kick(PlayerId(seat), now, reason));
        let mut ticked = Ok(());
        if self.server.players() > 0 && self.lease_loss().is_none() {
            ticked = self.server.tick(now).map(|()| self.record());
        }
        if ticked.is_ok() {
            self.finish_keeping(now);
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
    pub fn disconnect_all(&mut self, now: Duration, reason: &str) {
        let farewell = tickwind_net::Refusal(reason.into()).datagram();
        for mut link in std::mem::take(&mut self.links).into_values() {
            (0..FAREWELLS).for_each(|_| link.send(now, &farewell));
        }
    }

    /// In solo play the room that is left is empty, so the next takes its place.
    fn follow_the_only_player(&mut self, now: Duration) -> Result<(), String> {
        let Some(link) = self.journeys.as_ref().and_then(|it| it.0.try_recv().ok()) else {
            return Ok(());
        };
        if let Some(room) = self.destination.take()
            && let Some((links, open)) = self.journeys.take()
        {
            self.close(now, "the room has closed").map_err(|desync| desync.to_string())?;
            let (next, events) = (open(&room)?, std::mem::take(&mut self.events));
            let recorded = self.take_recorded();
            *self = Self { journeys: Some((links, open)), events, recorded, ..next };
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
