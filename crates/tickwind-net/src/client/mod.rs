//! One player's end of a session.

mod clocks;
mod downloads;
mod events;
mod playing;
mod recovery;

pub use downloads::{Download, Fetch};
pub use events::{ClientEvent, ClientStats, Status};
pub use recovery::Recovery;

use crate::identity::from_hex;
use crate::protocol::{
    Build, Credentials, Datagram, Hello, Onward, Secret, ToClient, ToServer, lag_between,
};
use crate::{Connection, ConnectionLimits, GuestKey, Violation, hello_parts};
use downloads::Downloads;
use playing::Playing;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::{Entity, World};
use tickwind_sim::blend::Blender;
use tickwind_sim::{Assets, Message, Packed, PlayerId, Rules, Simulation};
use tickwind_wire::{Bytes, decode};

/// How often an unanswered hello is repeated.
const HELLO_EVERY: Duration = Duration::from_millis(100);
/// The server sends something at least twice a second, so this much silence means a lost link.
const SILENCE: Duration = Duration::from_secs(3);
/// The most bytes of one sync, or of one entity's record.
const MAX_PAYLOAD: usize = 4 << 20;
const PING_EVERY: Duration = Duration::from_secs(1);

/// How a [`Client`] introduces itself and hides its mistakes.
#[derive(Clone)]
#[non_exhaustive]
pub struct ClientSettings {
    /// What the player asks to be called. A token's name takes its place.
    pub name: String,
    /// A JWT, as from [`sign_token`](crate::sign_token), for a server that needs one.
    pub token: Option<String>,
    /// What makes a player with no token the same as last time. With `None` they are new at each join.
    pub guest_key: Option<GuestKey>,
    /// Whether the player has left their last match on purpose. If the server has not heard of that, it then
    /// ends that stay, and does not put them back in it.
    pub has_left: bool,
    /// The room to [ask for](crate::ServerSettings::room_for). With `None` the host finds a free seat.
    pub room: Option<String>,
    /// What [`Client::journey`] gave before the program was restarted. It takes the place of `room`.
    pub journey: Option<String>,
    /// How long a silent server is waited for before the client closes. 20 s unless set.
    pub timeout: Duration,
    /// The least time over which a correction fades from the picture. 150 ms unless set.
    pub fade: Duration,
    /// A correction of more than this many metres is shown at once. 5 unless set.
    pub snap_distance: f32,
    /// How far behind the remote clock a game's own clocks may run. Zero unless set.
    pub clock_reach: Duration,
    /// The most bytes of any one pack or message to take from a server. 256 MiB unless set.
    pub max_download: usize,
    /// Models that are already loaded, to be used if the server's files are the same.
    pub assets: Assets,
    /// Fetches a pack of models, as each is first needed. Without one, the server sends them all before play.
    pub fetch: Option<Fetch>,
    /// True unless set. Without it, a client acknowledges all that it is sent and sends inputs, but
    /// its simulation stays empty and it reads no further than its own entity, so that a load test
    /// can afford hundreds. To the server it always predicts wrongly, which is the costliest kind.
    pub simulates: bool,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            token: None,
            guest_key: None,
            has_left: false,
            room: None,
            journey: None,
            timeout: Duration::from_secs(20),
            fade: Duration::from_millis(150),
            snap_distance: 5.0,
            clock_reach: Duration::ZERO,
            max_download: 256 << 20,
            assets: Assets::default(),
            fetch: None,
            simulates: true,
        }
    }
}

impl ClientSettings {
    fn connection(&self) -> Connection {
        Connection::new(ConnectionLimits {
            max_message: self.max_download,
            max_payload: MAX_PAYLOAD,
        })
    }
}

#[derive(Clone, Copy)]
struct Seat {
    player: PlayerId,
    seed: u64,
    secret: Secret,
    snapshot_interval: u16,
}

/// Follows a server and predicts ahead of it. The caller owns the link and the clock: in each frame
/// it passes in what has arrived, then calls [`update`](Self::update).
pub struct Client {
    rules: Arc<Rules>,
    settings: ClientSettings,
    connection: Connection,
    seat: Option<Seat>,
    downloads: Downloads,
    playing: Option<Playing>,
    /// When the present link was last greeted, until it answers.
    greeting: Option<Option<Duration>>,
    heard_at: Duration,
    updated_at: Duration,
    pinged_at: Duration,
    ready: bool,
    assigned: bool,
    interrupted: bool,
    is_paused: bool,
    closed: Option<String>,
    recovery: Option<Recovery>,
    /// The room that it is in, or else the one that it asks for.
    room: Option<String>,
    /// The ticket that it joins with, from the room that the player has just left.
    ticket: Option<Onward>,
    onward: Option<Onward>,
    stats: ClientStats,
    events: Vec<ClientEvent>,
}

impl Client {
    /// A client that starts to greet its server at `now`.
    pub fn new(rules: Arc<Rules>, mut settings: ClientSettings, now: Duration) -> Self {
        let ticket =
            settings.journey.take().and_then(|text| decode::<Onward>(&from_hex(&text)?).ok());
        Self {
            rules,
            connection: settings.connection(),
            room: ticket.as_ref().map(|it| it.room.clone()).or(settings.room.clone()),
            ticket,
            settings,
            seat: None,
            downloads: Downloads::default(),
            playing: None,
            greeting: Some(None),
            heard_at: now,
            updated_at: now,
            pinged_at: now,
            ready: false,
            assigned: false,
            interrupted: false,
            is_paused: false,
            closed: None,
            recovery: None,
            onward: None,
            stats: ClientStats::default(),
            events: Vec::new(),
        }
    }

    /// Takes in a datagram that arrived at `arrived`. A bad one is counted and passed over.
    pub fn receive(&mut self, arrived: Duration, datagram: &[u8]) {
        match Datagram::read(datagram) {
            _ if !self.is_listening() => {}
            Ok(Datagram::Close(reason)) => self.close(reason),
            Ok(Datagram::Travel(onward)) if crate::check_room_name(&onward.room).is_ok() => {
                self.close(format!("sent to room {}", onward.room));
                let server = onward.server.clone().or_else(|| self.server().map(String::from));
                self.onward = Some(Onward { server, ..onward });
            }
            Ok(Datagram::Session(datagram)) => match self.receive_in_session(arrived, datagram) {
                Ok(()) => {
                    (self.heard_at, self.greeting) = (self.heard_at.max(arrived), None);
                    if self.recovery.take_if(|it| *it == Recovery::Resume).is_some() {
                        self.closed = None;
                    }
                }
                Err(Violation::TooLarge(limit)) => {
                    self.close(format!("the server sent more than the limit of {limit} bytes"))
                }
                Err(_) => self.stats.refused_packets += 1,
            },
            _ => self.stats.refused_packets += 1,
        }
    }

    fn receive_in_session(&mut self, arrived: Duration, datagram: &[u8]) -> Result<(), Violation> {
        let mut taken = Ok(());
        self.connection.receive(arrived, datagram, |payload| {
            self.playing.as_mut().is_some_and(|playing| {
                taken = playing.take_payload(arrived, payload, &mut self.events);
                taken.is_ok()
            })
        })?;
        while let Some(message) = self.connection.poll_message()? {
            match self.downloads.expects_bundle() {
                true => self.begin(arrived, Assets::from_bundle(&self.rules, &message)),
                false => self.take_message(arrived, decode(&message)?),
            }
        }
        Ok(taken?)
    }

    fn take_message(&mut self, now: Duration, message: ToClient) {
        match message {
            ToClient::Welcome { player, seed, secret, snapshot_interval, room, files, catalog } => {
                self.room = Some(crate::plain_text(&room, 40));
                self.seat = Some(Seat { player, seed, secret, snapshot_interval });
                self.events.push(ClientEvent::Connected(player));
                self.find_assets(now, files, catalog);
            }
            ToClient::BundleFollows(bytes) => self.downloads.expect_bundle(bytes),
            ToClient::Notice(text) => {
                self.events.push(ClientEvent::Notice(crate::plain_text(&text, 200)))
            }
            ToClient::Effect(source, effect) => {
                self.events.push(ClientEvent::Effect(source, effect))
            }
            ToClient::Paused(is_paused) => {
                self.stand_still_if_paused(now);
                self.is_paused = is_paused;
            }
            ToClient::Ready => self.ready = true,
            ToClient::Players(players) => self.stats.players = players.into(),
            ToClient::Message(message) => self.events.push(ClientEvent::Message(message)),
        }
    }

    /// Runs the ticks that are due by `now`, and hands `transmit` what is to be sent.
    ///
    /// `sample` gives the input of each new tick, from the world, what is drawn of it and the
    /// player's entity; `None` is the default input.
    pub fn update(
        &mut self,
        now: Duration,
        mut sample: impl FnMut(&Simulation, &Blender, Entity) -> Option<Packed>,
        mut transmit: impl FnMut(&[u8]),
    ) {
        let frame = now.saturating_sub(std::mem::replace(&mut self.updated_at, now));
        self.watch_the_server(now, frame);
        if !self.is_listening() {
            return;
        }
        if self.greeting.is_some_and(|at| at.is_none_or(|at| now.saturating_sub(at) >= HELLO_EVERY))
        {
            self.greeting = Some(Some(now));
            match hello_parts::split(self.hello()) {
                Some(parts) => parts.iter().for_each(|part| transmit(part)),
                None => self.close("the connect token is too long to send".into()),
            }
        }
        if self.closed.is_some() {
            return;
        }
        self.download(now);
        self.stand_still_if_paused(now);
        if let Some(playing) = self.playing.as_mut().filter(|_| !self.is_paused) {
            if self.downloads.lacks_ground {
                playing.hold();
            }
            playing.predictor.blender.advance_fades(frame.as_secs_f32());
            playing.clocks.advance(now, self.connection.loss_out(), self.connection.loss_in());
            let corrections = playing.advance(&self.settings, &mut sample, &mut self.events);
            playing.send_inputs(now, &mut self.connection, &mut transmit);
            self.report(now, corrections);
        }
        if self.greeting.is_none() || self.seat.is_some() {
            self.connection.flush(now, &mut transmit);
        }
    }

    fn stand_still_if_paused(&mut self, now: Duration) {
        if let Some(playing) = self.playing.as_mut().filter(|_| self.is_paused) {
            playing.clocks.stand_still(now);
        }
    }

    /// Whether the server is [paused](crate::Server::hold), and so this is too.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// The datagram with which it greets a server, from which a host learns where to send it.
    pub fn hello(&self) -> Vec<u8> {
        let name = crate::names::guest_name(&self.settings.name);
        let (token, guest_key) = (self.settings.token.clone(), self.settings.guest_key);
        let credentials = match (self.seat, &self.ticket) {
            (Some(seat), _) => Credentials::Resuming(seat.secret),
            (_, Some(onward)) => Credentials::Traveller(onward.ticket.clone()),
            _ => Credentials::Newcomer { name, token, guest_key, has_left: self.settings.has_left },
        };
        let (game, build) = (self.rules.name.clone(), Build::of(&self.rules));
        Datagram::hello(&Hello { game, build, credentials, room: self.room.clone() })
    }

    fn watch_the_server(&mut self, now: Duration, frame: Duration) {
        // Time for which this end was not listening says nothing about the other.
        self.heard_at = (self.heard_at + frame.saturating_sub(HELLO_EVERY * 5)).min(now);
        let silence = now - self.heard_at;
        if silence > self.settings.timeout && self.closed.is_none() {
            let (reason, recovery) = match self.seat {
                Some(_) => ("the connection to the server was lost", Recovery::Resume),
                None => ("the server did not answer", Recovery::Rejoin),
            };
            self.close_with(reason.into(), Some(recovery));
        }
        let interrupted = self.seat.is_some() && (silence > SILENCE || self.greeting.is_some());
        if std::mem::replace(&mut self.interrupted, interrupted) != interrupted
            && self.closed.is_none()
        {
            self.events.push(if interrupted {
                ClientEvent::Interrupted
            } else {
                ClientEvent::Resumed
            });
        }
    }

    fn report(&mut self, now: Duration, corrections: [Option<crate::Correction>; 2]) {
        for correction in corrections.into_iter().flatten().filter(|_| self.assigned) {
            self.stats.count(&correction);
            self.events.push(ClientEvent::Reconciled(correction));
        }
        if let Some(me) =
            self.me().filter(|_| self.ready && !self.assigned && self.has_what_it_needs())
        {
            self.assigned = true;
            self.events.extend([ClientEvent::Assigned(me), ClientEvent::Ready]);
        }
        if now.saturating_sub(self.pinged_at) >= PING_EVERY {
            self.pinged_at = now;
            self.events.push(ClientEvent::Ping(self.connection.round_trip()));
        }
    }

    /// Says that the link has been replaced. The session is taken up again on the new one, if the
    /// server still keeps it.
    pub fn relink(&mut self) {
        self.greeting = Some(None);
        if self.seat.is_none() {
            self.connection = self.settings.connection();
        }
    }

    /// Ends the session, and hands `transmit` the datagram that frees the seat at once.
    pub fn leave(&mut self, reason: &str, transmit: impl FnOnce(&[u8])) {
        transmit(&Datagram::close(reason));
        self.close_with(reason.into(), None);
        self.recovery = None;
    }

    /// Sends a message, which the server handles once, in order, in the tick that the player is
    /// now in or as soon after it as can be. False, and nothing is sent, unless it is playing.
    pub fn send(&mut self, message: Message) -> bool {
        let Some(playing) = self.playing.as_ref().filter(|_| self.closed.is_none()) else {
            return false;
        };
        let tick = playing.predictor.simulation.tick();
        let lag = lag_between(tick, playing.predictor.blender.clocks()[1]);
        self.connection.send_message(Bytes::encoded(&ToServer::Message(tick, lag, message)));
        true
    }

    /// Where it stands with its server.
    pub fn status(&self) -> Status {
        match &self.closed {
            Some(reason) => Status::Closed(reason.clone()),
            None if self.seat.is_none() => Status::Connecting,
            None if self.interrupted => Status::Interrupted,
            None if self.assigned && !self.downloads.lacks_ground => Status::Playing,
            None => Status::Loading,
        }
    }

    /// The room that it is in, or else the one that it asks for.
    pub fn room(&self) -> Option<&str> {
        self.room.as_deref()
    }

    /// The address of the server that a journey has led to, if that is not the one first joined. Its
    /// links must go there.
    pub fn server(&self) -> Option<&str> {
        self.ticket.as_ref()?.server.as_deref()
    }

    /// Its seat, once it has one.
    pub fn player(&self) -> Option<PlayerId> {
        self.seat.map(|seat| seat.player)
    }

    /// The player's own entity, once it has arrived.
    pub fn me(&self) -> Option<Entity> {
        self.playing.as_ref()?.me()
    }

    /// The world at the predicted present, with remote things as last heard of.
    pub fn simulation(&self) -> Option<&Simulation> {
        Some(&self.playing.as_ref()?.predictor.simulation)
    }

    /// That world, and its values as they are drawn.
    pub fn scene(&mut self) -> Option<(&Simulation, &mut Blender)> {
        let predictor = &mut self.playing.as_mut()?.predictor;
        Some((&predictor.simulation, &mut predictor.blender))
    }

    /// The server's latest word on all that is in view, predicted or not.
    pub fn received(&self) -> Option<&World> {
        Some(&self.playing.as_ref()?.mirror.world)
    }

    /// Takes what has happened since the last call.
    pub fn drain_events(&mut self) -> impl Iterator<Item = ClientEvent> + '_ {
        self.events.drain(..)
    }

    /// What it has counted.
    pub fn stats(&self) -> ClientStats {
        let mut stats = self.stats.clone();
        (stats.round_trip, stats.loss) = (self.connection.round_trip(), self.connection.loss_in());
        (stats.bytes_sent, stats.bytes_received) =
            (self.connection.bytes_sent(), self.connection.bytes_received());
        (stats.file_bytes_received, stats.file_bytes) = self.download_progress();
        if let Some(playing) = &self.playing {
            let names = self.rules.shared().iter().map(|shared| shared.name()).chain(["motion"]);
            let bytes = names.zip(&playing.mirror.bits).map(|(name, bits)| (name, bits / 8));
            stats.bytes_by_part = bytes
                .chain([("prediction", playing.sync_bytes)])
                .filter(|part| part.1 > 0)
                .collect();
            stats.replayed_ticks = playing.predictor.replayed_ticks;
            stats.lag = playing
                .clocks
                .predicted()
                .zip(playing.clocks.playout())
                .map_or(0.0, |clocks| clocks.0 - clocks.1);
        }
        stats
    }
}
