//! Having the host decide on each player, and supply what they bring, before they join.

use super::session::{Entry, Session};
use super::{JoinRequest, PeerId, Server, ServerEvent};
use std::time::Duration;
use tickwind_sim::{Account, PlayerId};
use tickwind_wire::Bytes;

/// A client that has a seat, and waits to be let into the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applicant {
    /// Tells it from every other of this server.
    pub number: u64,
    /// Its seat.
    pub player: PlayerId,
    /// Who it is.
    pub account: Account,
    /// That of its [journey](super::Journey::luggage).
    pub luggage: Option<u64>,
}

impl Server {
    /// Takes those who have come since the last call. From the first call on, nobody joins who has not
    /// been [admitted](Self::admit).
    pub fn take_applicants(&mut self) -> Vec<Applicant> {
        std::mem::take(self.applicants.get_or_insert_default())
    }

    /// Whether it still has its seat, and has yet to join.
    pub fn is_applying(&self, applicant: &Applicant) -> bool {
        let entry = self.sessions.get(&applicant.player).map(|session| &session.entry);
        matches!(entry, Some(Entry::Waiting(it) | Entry::Admitted(it, _)) if *it == applicant.number)
    }

    /// Lets it join once it has loaded, with these [components](tickwind_sim::Order::arrival).
    pub fn admit(&mut self, applicant: &Applicant, components: Vec<(String, Bytes)>) {
        if self.is_applying(applicant) {
            let entry = Entry::Admitted(applicant.number, components);
            self.sessions.entry(applicant.player).and_modify(|session| session.entry = entry);
        }
    }

    /// Ends its session, and tells it why.
    pub fn refuse(&mut self, applicant: &Applicant, now: Duration, reason: &str) {
        if self.is_applying(applicant) {
            self.end_session(applicant.player, now, reason);
            self.events.push(ServerEvent::Refused(PeerId(applicant.number), reason.into()));
        }
    }

    pub(super) fn apply(
        &mut self,
        peer: PeerId,
        session: &Session,
        request: &JoinRequest,
    ) -> Entry {
        let Some(applicants) = &mut self.applicants else {
            return Entry::Admitted(peer.0, Vec::new());
        };
        let (player, account) = (session.player, session.account.clone());
        applicants.push(Applicant { number: peer.0, player, account, luggage: request.luggage });
        Entry::Waiting(peer.0)
    }
}
