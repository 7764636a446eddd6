//! How the player stands with a match: joining it, staying in it, and leaving.

use super::{Frame, Screen, Solo, Source};
use crate::game::Definition;
use crate::uplink::Uplink;
use std::fmt;
use std::time::Duration;
use tickwind_net::{ClientSettings, Status};
use tickwind_view::Stage;

/// A message is given this many round trips and this much more to be handled, which allows for
/// sending it twice.
const DELIVERY: (u32, Duration) = (2, Duration::from_millis(200));

/// Where to play.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Destination {
    /// Whether the server is the player's own.
    pub is_solo: bool,
    /// The room to ask for, as `?room=` does. With `None` the host finds a free seat.
    pub room: Option<String>,
    /// The server's address. With `None` it is the one that the page came from, or that `connect` was given.
    /// Only that one is shown the player's token.
    pub server: Option<String>,
    /// In a game with [lobbies](crate::Game::lobbies), the code of the room to go on to, as `?code=` gives it.
    pub code: Option<String>,
}

impl Destination {
    /// Any free seat on the game's server.
    pub fn online() -> Self {
        Self::default()
    }

    /// A match of the player's own, with the game's bots.
    pub fn solo() -> Self {
        Self { is_solo: true, ..Self::default() }
    }

    /// The same, in the room with this name. An empty one is any room.
    #[must_use]
    pub fn room(self, name: &str) -> Self {
        Self { room: trimmed(name), ..self }
    }

    /// The same, on the server at this address. An empty one is the game's own server.
    #[must_use]
    pub fn server(self, url: &str) -> Self {
        Self { server: trimmed(url), ..self }
    }

    /// The same, and then on to the room with this code. An empty one stays in the hall.
    #[must_use]
    pub fn code(self, code: &str) -> Self {
        Self { code: trimmed(code), ..self }
    }
}

pub(crate) fn without_query(url: &str) -> &str {
    url.trim().split(['?', '#']).next().unwrap_or_default()
}

fn trimmed(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// How the player stands. Printed, it is what they are told of that.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ConnectionState {
    /// In no match: yet to join one, or after leaving.
    #[default]
    Title,
    /// Waiting for a server to answer.
    Connecting,
    /// Receiving the match's files, and then what is nearest in it.
    Loading {
        /// Bytes so far.
        received: u64,
        /// Bytes of the files.
        total: u64,
    },
    /// In a match, or watching a replay.
    Playing,
    /// The link has failed, and the seat is being taken up again.
    Interrupted,
    /// Not let in.
    Refused {
        /// Why.
        reason: String,
        /// Whether it tries again by itself.
        is_retrying: bool,
    },
    /// Was in, and is no longer.
    Dropped {
        /// Why.
        reason: String,
        /// Whether it tries again by itself.
        is_retrying: bool,
    },
}

impl ConnectionState {
    /// Why the player is out, if nothing more will be tried unless they ask.
    pub fn final_reason(&self) -> Option<&str> {
        match self {
            Self::Refused { reason, is_retrying } | Self::Dropped { reason, is_retrying } => {
                (!is_retrying).then_some(reason)
            }
            _ => None,
        }
    }
}

impl fmt::Display for ConnectionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, reason, is_retrying) = match self {
            Self::Title | Self::Playing => return Ok(()),
            Self::Connecting => return f.write_str("Connecting..."),
            Self::Loading { received, .. } => {
                return write!(f, "Loading... {} kB", received / 1000);
            }
            Self::Interrupted => return f.write_str("Connection lost. Trying again..."),
            Self::Refused { reason, is_retrying } => ("Cannot join", reason, is_retrying),
            Self::Dropped { reason, is_retrying } => ("Disconnected", reason, is_retrying),
        };
        let stop = if reason.ends_with(['.', '?', '!']) { "" } else { "." };
        write!(f, "{what}: {reason}{stop}{}", if *is_retrying { " Trying again..." } else { "" })
    }
}

/// A client with its link, and its server if that is the player's own.
pub(crate) struct Match {
    pub uplink: Uplink,
    pub solo: Option<Solo>,
}

/// A match that is being set up. It is asked in each frame, with the time, and never blocks.
pub(crate) type Starting = Box<dyn FnMut(Duration) -> Option<Result<Match, String>>>;

/// How a platform starts matches.
pub(crate) trait Launcher {
    /// `settings` have the player's name, and the destination's room.
    fn start(&mut self, game: &Definition, to: &Destination, settings: ClientSettings) -> Starting;

    /// That of the server which a destination leads to if it names none, with no query.
    fn address(&self) -> Option<String>;

    /// For a guest's key.
    fn random_bytes(&mut self) -> [u8; 16];
}

/// A [`Starting`] that needs only the time.
pub(crate) fn at_once(start: impl FnOnce(Duration) -> Result<Match, String> + 'static) -> Starting {
    let mut start = Some(start);
    Box::new(move |now| Some(start.take()?(now)))
}

/// What frames know of the connection, and have asked of it.
#[derive(Default)]
pub(crate) struct Itinerary {
    pub state: ConnectionState,
    pub name: String,
    pub destination: Destination,
    pub address: Option<String>,
    pub token: Option<String>,
    /// Whether the last match was left on purpose.
    pub has_left: bool,
    /// Which of this machine's guests plays, if not the usual one.
    pub guest: Option<String>,
    /// Where to go next, or `Some(None)` to leave.
    pub wish: Option<Option<Destination>>,
    /// Seconds for which a wish waits, so that the messages which were sent before it arrive.
    delivering: f32,
    has_waited: bool,
}

impl Itinerary {
    /// Call it in each frame, with whether that sent a message.
    pub fn note_sending(&mut self, has_sent: bool, round_trip: Duration, seconds: f32) {
        // Messages that follow the wish do not put it off for ever.
        let is_waited_for = has_sent && (self.wish.is_none() || !self.has_waited);
        self.has_waited = self.wish.is_some();
        self.delivering = match is_waited_for {
            true => (round_trip * DELIVERY.0 + DELIVERY.1).as_secs_f32(),
            false => self.delivering - seconds,
        };
    }
}

impl Frame<'_> {
    /// How the player stands with a match.
    pub fn connection(&self) -> &ConnectionState {
        &self.data.itinerary.state
    }

    /// [Leaves](Self::leave) any match, and joins another.
    pub fn join(&mut self, destination: Destination) {
        self.data.itinerary.wish = Some(Some(destination));
    }

    /// Leaves the match after this frame, for the [title screen](crate::Game::on_title). If a message
    /// has just been [sent](Self::send), it first gives that a moment to arrive.
    pub fn leave(&mut self) {
        self.data.itinerary.wish = Some(None);
    }

    /// Where the player last went or, before that, where their link leads.
    pub fn destination(&self) -> &Destination {
        &self.data.itinerary.destination
    }

    /// Whether the game knows a server. A window that was started with no address does not.
    pub fn has_server(&self) -> bool {
        self.data.itinerary.address.is_some()
    }

    /// The link that brings a friend to the match room that the player is in, if it is one of the game's
    /// [lobbies](crate::Game::lobbies).
    pub fn invitation(&self) -> Option<String> {
        let Itinerary { destination, address, .. } = &self.data.itinerary;
        let address = destination.server.as_ref().or(address.as_ref())?;
        Some(format!("{}?code={}", without_query(address), destination.code.as_ref()?))
    }

    /// What the player asks to be called.
    pub fn name(&self) -> &str {
        &self.data.itinerary.name
    }

    /// Sets that for the next match, and keeps it for the next visit.
    pub fn set_name(&mut self, name: &str) {
        self.data.itinerary.name = name.into();
        self.set_preference(super::preferences::NAME, name);
    }
}

impl Screen {
    /// Call this a few times a second while no frames are drawn, as in a hidden tab, with `now` on
    /// the frames' clock. The player then joins, and keeps the seat if the link breaks.
    pub fn keep_alive(&mut self, now: Duration) {
        self.finish_starting(now);
        if let Source::Live(live) = &mut self.source
            && live.solo.is_none()
        {
            live.uplink.keep_alive(now);
        }
    }

    /// How the player stands with a match.
    pub fn connection(&self) -> ConnectionState {
        let uplink = match &self.source {
            Source::Title => return ConnectionState::Title,
            Source::Starting(_) => return ConnectionState::Connecting,
            Source::Failed(reason) => {
                return ConnectionState::Refused { reason: reason.clone(), is_retrying: false };
            }
            Source::Replay(_) | Source::Exhibit(_) => return ConnectionState::Playing,
            Source::Live(live) => &live.uplink,
        };
        let (stats, is_retrying) = (&self.data.stats, uplink.client.recovery().is_some());
        match uplink.status() {
            Status::Connecting => ConnectionState::Connecting,
            Status::Loading => ConnectionState::Loading {
                received: stats.file_bytes_received,
                total: stats.file_bytes,
            },
            Status::Interrupted => ConnectionState::Interrupted,
            Status::Closed(reason) if uplink.client.player().is_some() => {
                ConnectionState::Dropped { reason, is_retrying }
            }
            Status::Closed(reason) => ConnectionState::Refused { reason, is_retrying },
            _ => ConnectionState::Playing,
        }
    }

    /// What the player is told in place of a game that is not running: that it is connecting or
    /// loading, or why it is disconnected.
    pub fn notice(&self) -> Option<String> {
        Some(self.connection().to_string()).filter(|text| !text.is_empty())
    }

    /// Does what the last frame asked: leaves, and perhaps sets off for another match.
    pub(super) fn follow_wish(&mut self, stage: &mut dyn Stage) {
        let data = &mut self.data;
        let Itinerary { delivering, has_waited, .. } = data.itinerary;
        let is_sending = delivering > 0.0 || (!has_waited && !data.outgoing.is_empty());
        if is_sending && data.itinerary.state == ConnectionState::Playing {
            return;
        }
        let Some(wish) = data.itinerary.wish.take() else { return };
        if matches!(self.source, Source::Replay(_)) && wish.is_none() {
            self.data.quit = true;
            return;
        }
        self.data.itinerary.has_left |= self.data.itinerary.state == ConnectionState::Playing;
        // The old match ends first, since the new one may need its save or its recording.
        (self.source, self.data.itinerary.destination.code) = (Source::Title, None);
        self.forget_world(stage);
        (self.data.stats, self.data.is_replay, self.data.itinerary.delivering) = Default::default();
        wish.into_iter().for_each(|destination| self.set_off(destination, None));
    }

    /// Starts to join a match. `journey` is a [ticket](tickwind_net::Client::journey) from before a reload.
    pub(crate) fn set_off(&mut self, destination: Destination, journey: Option<String>) {
        let mut settings = self.settings_for(&destination);
        settings.journey = journey;
        self.source = match destination.is_solo && self.game.shell.presets.lacks_solo {
            true => Source::Failed("this game was built to be played only on a server".into()),
            false => Source::Starting(self.launcher.start(&self.game, &destination, settings)),
        };
        self.data.itinerary.destination = destination;
    }

    pub(crate) fn finish_starting(&mut self, now: Duration) {
        if let Source::Starting(starting) = &mut self.source
            && let Some(outcome) = starting(now)
        {
            self.source = outcome.map_or_else(Source::Failed, |live| Source::Live(Box::new(live)));
        }
    }

    /// The hello that the newest link carries.
    pub(crate) fn hello(&self) -> Option<Vec<u8>> {
        let Source::Live(live) = &self.source else { return None };
        Some(live.uplink.linked_client().hello())
    }
}
