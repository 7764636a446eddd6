//! Passing a room's players from one server to the next, which has loaded the same world.

use super::Server;
use crate::Identity;
use std::time::Duration;
use tickwind_sim::{Order, PlayerId};
use tickwind_wire::Data;

/// How often the tickets are sent, since the server will not stay to repeat them.
const REPEATS: usize = 3;

/// Who had which seat. A bot has no identity.
#[derive(Data, Clone, Debug)]
pub struct Handover(Vec<(PlayerId, Option<Identity>)>);

/// A seat whose player is in the world, and has yet to come back.
pub(super) struct Reservation {
    player: PlayerId,
    identity: Option<Identity>,
    until: Duration,
}

impl Server {
    /// Gives each player a ticket back to this room, for a server that has the same
    /// [`travel_key`](super::ServerSettings::travel_key). Save the world before the next tick, in
    /// which they leave it.
    pub fn hand_over(&mut self, now: Duration) -> Handover {
        let playing = self.sessions.values().filter(|session| session.is_playing());
        let mut seats: Vec<_> = playing.map(|it| (it.player, Some(it.identity()))).collect();
        let room = self.settings.room.clone();
        seats.retain(|&(player, _)| self.send_on(player, now, &room));
        (0..REPEATS).for_each(|_| self.expire_sessions(now));
        seats.extend(self.reservations.iter().map(|it| (it.player, it.identity)));
        seats.extend(self.bots.keys().map(|&bot| (bot, None)));
        Handover(seats)
    }

    /// Keeps those players in a world that has just been loaded, for as long as a client may take to
    /// load. Call it before adding bots, which take up the old ones' seats, and before the first tick.
    pub fn take_over(&mut self, Handover(seats): Handover, now: Duration) {
        for (player, identity) in seats {
            let Some(leave) = self.pending.iter_mut().find(|it| **it == Order::Leave(player))
            else {
                continue;
            };
            *leave = Order::Input(player, None);
            let until = identity.map_or(Duration::ZERO, |_| now + self.settings.loading_timeout);
            self.reservations.push(Reservation { player, identity, until });
        }
    }

    /// The seat that is kept for this identity, or with `None` for any bot.
    pub(super) fn reserved_seat(&self, identity: Option<Identity>) -> Option<PlayerId> {
        let mut free = self.reservations.iter().filter(|it| !self.bots.contains_key(&it.player));
        free.find(|it| it.identity == identity).map(|it| it.player)
    }

    /// Forgets the reservations that have been taken up, and ends the stay of those who are too late.
    pub(super) fn expire_reservations(&mut self, now: Duration) {
        self.reservations.retain(|&Reservation { player, until, .. }| {
            match self.sessions.get(&player) {
                Some(session) => !session.is_playing(),
                None if self.bots.contains_key(&player) => false,
                None => {
                    self.pending.extend((now >= until).then_some(Order::Leave(player)));
                    now < until
                }
            }
        });
    }
}
