//! Which seats are free, and those that are kept: for a player whose entity waits in the world for a new
//! client, and for the rest of a party.

use super::session::Stage;
use super::{JoinRequest, Server, ServerEvent};
use crate::identity::Party;
use crate::protocol::Datagram;
use crate::reason::TAKEN_OVER;
use std::time::Duration;
use tickwind_sim::{Account, Order, PlayerId};

/// A seat whose player is in the world, and has no client that plays.
pub(super) struct Reservation {
    pub player: PlayerId,
    /// `None` for a bot.
    pub account: Option<Account>,
    /// The player's name, if this server has admitted them. One who was handed over has yet to be.
    pub admitted_as: Option<String>,
    pub until: Duration,
}

/// The seats that a party's first member has claimed for the others.
pub(super) struct PartySeats {
    id: u64,
    left: usize,
    until: Duration,
}

impl Server {
    /// How many more players it can take.
    pub fn free_seats(&self) -> usize {
        self.vacancies().count().saturating_sub(self.parties.iter().map(|party| party.left).sum())
    }

    /// A seat, if there are `more` besides.
    pub(super) fn free_seat(&self, more: usize) -> Option<PlayerId> {
        let claimed: usize = self.parties.iter().map(|party| party.left).sum();
        self.vacancies().nth(claimed + more)?;
        self.vacancies().next()
    }

    fn vacancies(&self) -> impl Iterator<Item = PlayerId> {
        let seats = (0..self.settings.max_players.min(PlayerId::LIMIT) as u16).map(PlayerId);
        let taken = |seat: &PlayerId| {
            self.sessions.contains_key(seat)
                || self.bots.contains_key(seat)
                || self.reservations.iter().any(|it| it.player == *seat)
        };
        // A seat whose player leaves in the next tick is free, since any join comes after that.
        let is_empty = |seat: PlayerId| {
            self.simulation.observer().player(seat).is_none()
                || self.pending.contains(&Order::Leave(seat))
        };
        seats.filter(move |seat| !taken(seat) && is_empty(*seat))
    }

    pub(super) fn seat_for_newcomer(
        &mut self,
        party: Option<Party>,
        now: Duration,
    ) -> Option<PlayerId> {
        let Some(Party { id, size }) = party else { return self.free_seat(0) };
        if let Some(claimed) = self.parties.iter_mut().find(|it| it.id == id) {
            claimed.left = claimed.left.saturating_sub(1);
            return self.free_seat(0);
        }
        let left = usize::from(size).saturating_sub(1);
        let seat = self.free_seat(left)?;
        let until = now.saturating_add(self.settings.resume_timeout);
        self.parties.push(PartySeats { id, left, until });
        Some(seat)
    }

    /// Ends any session that `account` has here. Gives its seat if its entity is to be taken up, and
    /// whether that has been admitted already.
    pub(super) fn seat_to_take_up(
        &mut self,
        account: &Account,
        request: &JoinRequest,
        now: Duration,
    ) -> Option<(PlayerId, bool)> {
        // One who has left, has changed their name or brings something means to join afresh.
        let is_same = |name: &str| {
            !request.has_left
                && request.luggage.is_none()
                && (request.name.is_empty() || request.name == name)
        };
        if let Some(session) = self.sessions.values().find(|it| it.account == *account) {
            let (player, name) = (session.player, session.name.clone());
            if session.is_playing() && session.can_be_taken_up && session.entity.is_some() {
                self.remember_farewell(player, now, Datagram::close(TAKEN_OVER));
                self.detach(player, now, Datagram::close(TAKEN_OVER));
                self.pending.push(Order::Input(player, None));
                let until = now.saturating_add(self.settings.reload_timeout);
                let account = Some(account.clone());
                self.reservations.push(Reservation {
                    player,
                    account,
                    admitted_as: Some(name),
                    until,
                });
            } else {
                self.end_session(player, now, TAKEN_OVER);
            }
        }
        let kept = self.reservations.iter().find(|it| it.account.as_ref() == Some(account))?;
        let player = kept.player;
        if kept.admitted_as.as_deref().is_none_or(is_same)
            && self.simulation.observer().player(player).is_some()
        {
            return Some((player, kept.admitted_as.is_some()));
        }
        self.end_reservation(player, TAKEN_OVER);
        None
    }

    pub(super) fn seat_kept_for_a_bot(&mut self) -> Option<PlayerId> {
        Some(self.reservations.extract_if(.., |it| it.account.is_none()).next()?.player)
    }

    /// Has the entity that waits in this seat leave, if one does.
    pub(super) fn end_reservation(&mut self, player: PlayerId, reason: &str) {
        let Some(ended) = self.reservations.extract_if(.., |it| it.player == player).next() else {
            return;
        };
        if ended.admitted_as.is_none() {
            self.pending.extend(super::handover::forget_profile(&self.simulation, player));
        }
        self.pending.push(Order::Leave(player));
        self.events.extend(ended.admitted_as.map(|_| ServerEvent::Left(player, reason.into())));
        self.roster_version += 1;
    }

    /// Ends the stay of those who are too late.
    pub(super) fn expire_reservations(&mut self, now: Duration) {
        self.parties.retain(|party| now < party.until);
        let is_loading =
            |player| self.sessions.get(player).is_some_and(|it| it.stage == Stage::Loading);
        let late = self.reservations.iter().filter(|it| now >= it.until && !is_loading(&it.player));
        for player in late.map(|it| it.player).collect::<Vec<_>>() {
            self.end_reservation(player, "left");
        }
    }
}
