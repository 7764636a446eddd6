//! What a host of many servers needs of each: who is there, and sending a player on to another.

use super::{JoinRequest, Server};
use crate::identity::{Party, Ticket};
use crate::names;
use crate::protocol::{Datagram, Onward, ToClient};
use std::collections::BTreeMap;
use std::time::Duration;
use tickwind_sim::{Account, Player, PlayerId};

/// Where a player is sent, and with what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Journey {
    /// The room's name.
    pub room: String,
    /// The address of the server that has it, if that is another with the same travel key.
    pub server: Option<String>,
    /// A number that the next room finds in its [`Applicant`](super::Applicant).
    pub luggage: Option<u64>,
    /// A number that a group shares, and its size. The first of them to arrive is seated only if all can
    /// be, and claims the others' seats.
    pub party: Option<(u64, u16)>,
}

impl Journey {
    /// Alone and with nothing, to a room of this host.
    pub fn to(room: &str) -> Self {
        Self { room: room.into(), ..Self::default() }
    }
}

/// The accounts that have a seat in one room, each with the room that its player first asked for.
#[derive(Clone, Debug, Default)]
pub struct Roster(BTreeMap<Account, Option<String>>);

impl Roster {
    /// Whether this account has a seat.
    pub fn contains(&self, account: &Account) -> bool {
        self.0.contains_key(account)
    }

    /// Whether this is a seated player who comes again as they first did, as after a reload. They belong
    /// in this room, wherever that request would lead a newcomer.
    pub fn has(&self, request: &JoinRequest) -> bool {
        let origin = request.account.as_ref().and_then(|account| self.0.get(account));
        !request.is_traveller && !request.has_left && origin == Some(&request.origin)
    }
}

impl Server {
    /// The name of its room.
    pub fn room(&self) -> &str {
        &self.settings.room
    }

    /// The players who are not bots, with those who are loading or whose link is lost.
    pub fn guests(&self) -> impl ExactSizeIterator<Item = PlayerId> + '_ {
        self.sessions.keys().copied()
    }

    /// Who one of those is.
    pub fn account(&self, player: PlayerId) -> Option<&Account> {
        self.sessions.get(&player).map(|session| &session.account)
    }

    /// Who has a seat.
    pub fn roster(&self) -> Roster {
        let kept = self.reservations.iter().filter_map(|it| Some((it.account.clone()?, None)));
        let seated = self.sessions.values().map(|it| (it.account.clone(), it.origin.clone()));
        Roster(kept.chain(seated).collect())
    }

    /// A number that changes whenever the [`roster`](Self::roster) does.
    pub fn roster_version(&self) -> u64 {
        self.roster_version
    }

    /// Ends a player's session, and has the client join another room, under the name that its [`Player`]
    /// now has. False, and nothing is done, for a bot or a player who has no link just now.
    ///
    /// # Panics
    /// If the settings have no [`travel_key`](super::ServerSettings::travel_key).
    pub fn send_on(&mut self, player: PlayerId, now: Duration, journey: &Journey) -> bool {
        let key = self.settings.travel_key.expect("a host of many rooms sets a travel key");
        let Some(session) =
            self.sessions.get(&player).filter(|it| it.peer.is_ok() && it.is_playing())
        else {
            return false;
        };
        let seat = session.entity.and_then(|it| self.simulation.world().get::<Player>(it));
        let (room, server) = (journey.room.clone(), journey.server.clone());
        let ticket = Ticket {
            name: seat.map_or_else(|| session.name.clone(), |seat| names::given_name(&seat.name)),
            account: session.account.clone(),
            room: room.clone(),
            origin: session.origin.clone(),
            luggage: journey.luggage,
            party: journey.party.map(|(id, size)| Party { id, size }),
            expires: (self.started_at + now + Ticket::LIFE).as_secs(),
        };
        let onward = Onward { room, server, ticket: ticket.sign(&key).into() };
        let reason = format!("went to room {}", journey.room);
        self.remember_farewell(player, now, Datagram::travel(&onward));
        self.dismiss(player, now, &reason, Datagram::travel(&onward));
        true
    }

    /// Ends the stay of the player with this account, if they are here, and tells them why.
    pub fn evict(&mut self, account: &Account, now: Duration, reason: &str) {
        let seated = self.sessions.values().find(|it| it.account == *account).map(|it| it.player);
        let kept = self.reservations.iter().find(|it| it.account.as_ref() == Some(account));
        if let Some(player) = seated.or(kept.map(|it| it.player)) {
            self.kick(player, now, reason);
        }
    }

    /// Gives every client a [`Notice`](crate::ClientEvent::Notice).
    pub fn announce(&mut self, text: &str) {
        self.sessions.values_mut().for_each(|session| session.tell(&ToClient::Notice(text.into())));
    }
}
