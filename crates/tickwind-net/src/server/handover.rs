//! Passing a room's players from one server to the next, which has loaded the same world.

use super::reservations::Reservation;
use super::{Journey, Server};
use std::time::Duration;
use tickwind_sim::{Account, Order, PlayerId, Simulation};
use tickwind_wire::Data;

/// How often the tickets are sent, since the server will not stay to repeat them.
const REPEATS: usize = 3;

/// Who had which seat. A bot has no account.
#[derive(Data, Clone, Debug)]
pub struct Handover(Vec<(PlayerId, Option<Account>)>);

impl Server {
    /// Gives each player a ticket back to this room, for a server that has the same
    /// [`travel_key`](super::ServerSettings::travel_key). Save the world before the next tick, in
    /// which they leave it.
    pub fn hand_over(&mut self, now: Duration) -> Handover {
        let playing = self.sessions.values().filter(|session| session.is_playing());
        let mut seats: Vec<_> = playing.map(|it| (it.player, Some(it.account.clone()))).collect();
        let journey = Journey::to(&self.settings.room);
        seats.retain(|&(player, _)| self.send_on(player, now, &journey));
        (0..REPEATS).for_each(|_| self.expire_sessions(now));
        seats.extend(self.reservations.iter().map(|it| (it.player, it.account.clone())));
        seats.extend(self.bots.keys().map(|&bot| (bot, None)));
        Handover(seats)
    }

    /// Keeps those players in a world that has just been loaded, for as long as a client may take to
    /// load. Call it before adding bots, which take up the old ones' seats, and before the first tick.
    pub fn take_over(&mut self, Handover(seats): Handover, now: Duration) {
        for (player, account) in seats {
            let Some(leave) = self.pending.iter_mut().find(|it| **it == Order::Leave(player))
            else {
                continue;
            };
            *leave = Order::Input(player, None);
            let forget = forget_profile(&self.simulation, player);
            self.pending.retain(|order| Some(order) != forget.as_ref());
            let until =
                account.as_ref().map_or(Duration::ZERO, |_| now + self.settings.loading_timeout);
            self.reservations.push(Reservation { player, account, admitted_as: None, until });
        }
    }
}

/// Comes before the leaving of a player who was loaded with the world. The store has their profile, so
/// whatever `on_leave` took from this copy would be doubled.
pub(super) fn forget_profile(simulation: &Simulation, player: PlayerId) -> Option<Order> {
    let has_profile = !simulation.rules().profile_parts().is_empty();
    simulation
        .observer()
        .player(player)
        .filter(|_| has_profile)
        .map(|_| Order::arrival(player, "", Vec::new()))
}
