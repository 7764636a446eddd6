//! What a host of many servers needs of each: its seats, and sending a player on to another.

use super::Server;
use super::admission::same_secret;
use crate::names;
use crate::protocol::{Datagram, Onward, Secret, ToClient};
use crate::token::{Identity, Ticket};
use std::time::Duration;
use tickwind_sim::{Player, PlayerId};

/// How long a traveller's ticket is good for: ample to make a new link.
const JOURNEY: Duration = Duration::from_secs(60);

/// A player who was sent on. The link may have been lost before it said so.
pub(super) struct Departure {
    secret: Secret,
    /// Until when the player could have resumed.
    until: Duration,
    directions: Vec<u8>,
}

impl Server {
    /// The name of its room.
    pub fn room(&self) -> &str {
        &self.settings.room
    }

    /// How many more players it can take.
    pub fn free_seats(&self) -> usize {
        self.vacancies().count()
    }

    /// The players who are not bots, with those who are loading or whose seat is being kept.
    pub fn guests(&self) -> impl ExactSizeIterator<Item = PlayerId> + '_ {
        self.sessions.keys().copied()
    }

    /// Ends a player's session, and has the client join `room` of the same host, under the name
    /// that its [`Player`] now has. False, and nothing is done, for a bot or a player who has no
    /// link just now.
    ///
    /// # Panics
    /// If the settings have no [`travel_key`](super::ServerSettings::travel_key).
    pub fn send_on(&mut self, player: PlayerId, now: Duration, room: &str) -> bool {
        let key = self.settings.travel_key.expect("a host of many rooms sets a travel key");
        let Some(session) = self.sessions.get(&player).filter(|session| session.peer.is_ok())
        else {
            return false;
        };
        let seat = session.entity.and_then(|it| self.simulation.world().get::<Player>(it));
        let ticket = Ticket {
            name: seat.map_or_else(|| session.name.clone(), |seat| names::given_name(&seat.name)),
            // A guest gets an identity here, so that one ticket cannot seat several.
            identity: session.identity(),
            room: room.into(),
            expires: (self.started_at + now + JOURNEY).as_secs(),
        };
        let onward = Onward { room: room.into(), ticket: ticket.sign(&key).into() };
        let (secret, directions) = (session.secret, Datagram::travel(&onward));
        self.dismiss(player, now, &format!("went to room {room}"), directions.clone());
        self.departures.retain(|departure| now <= departure.until);
        let until = now.saturating_add(self.settings.resume_timeout);
        self.departures.push(Departure { secret, until, directions });
        true
    }

    /// Ends the session of the player with this identity, who is joining afresh, here or elsewhere.
    pub fn evict(&mut self, identity: Identity, now: Duration) {
        let mut sessions = self.sessions.values();
        if let Some(player) = sessions.find(|it| it.identity == Some(identity)).map(|it| it.player)
        {
            self.end_session(player, now, "this player has joined again from somewhere else");
        }
    }

    /// The datagram for one who comes back to a session that has ended in a journey.
    pub(super) fn directions_for(&self, secret: Secret, now: Duration) -> Option<Vec<u8>> {
        let mut recent = self.departures.iter().filter(|departure| now <= departure.until);
        Some(recent.find(|it| same_secret(it.secret, secret))?.directions.clone())
    }

    /// Gives every client a [`Notice`](crate::ClientEvent::Notice).
    pub fn announce(&mut self, text: &str) {
        self.sessions.values_mut().for_each(|session| session.tell(&ToClient::Notice(text.into())));
    }
}
