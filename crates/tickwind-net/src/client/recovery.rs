//! Getting back into the game after a session has closed, in the same room or in the next.

use super::{Client, ClientEvent, ClientSettings};
use crate::identity::to_hex;
use crate::reason;
use std::time::Duration;
use tickwind_wire::encode;

/// What can bring a closed client's player back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recovery {
    /// The client timed out, and the server may still keep its seat. After [`Client::relink`] it
    /// either resumes, or learns that the session has ended.
    Resume,
    /// The session is over for a [temporary reason](crate::reason). [`Client::rejoin`] starts another.
    Rejoin,
}

impl Client {
    /// `None` unless it has closed and a new link can mend that.
    pub fn recovery(&self) -> Option<Recovery> {
        self.recovery
    }

    /// Closes because the link has ended, in a way that leaves no seat to resume.
    pub fn lose_link(&mut self, reason: &str) {
        self.close_with(reason.into(), Some(Recovery::Rejoin));
    }

    /// Gives up on the [server](Self::server) that a journey has led to, so that it joins the first again.
    pub fn turn_back(&mut self) {
        if self.recovery.is_some() {
            (self.ticket, self.recovery, self.greeting) = (None, Some(Recovery::Rejoin), None);
        }
    }

    /// A client that joins as this one first did, even if this one has travelled since. One that has
    /// yet to arrive tries its ticket again, until that is refused or another server that it leads to does
    /// not answer. It needs a new link.
    pub fn rejoin(&self, now: Duration) -> Self {
        let cause = self.closed.as_deref().unwrap_or_default();
        let is_unanswered = self.server().is_some() && !reason::is_temporary(cause);
        let is_refused = cause == reason::SESSION_ENDED || is_unanswered;
        let mut next = self.successor(self.journey().filter(|_| !is_refused), now);
        next.events.push(ClientEvent::Rejoined);
        next
    }

    /// If the server has sent the player to another room, the client that goes there. It needs a
    /// new link.
    pub fn onward(&self, now: Duration) -> Option<Self> {
        let onward = self.onward.as_ref()?;
        let mut next = self.successor(Some(to_hex(&encode(onward))), now);
        next.events.push(ClientEvent::Travelled(onward.room.clone()));
        Some(next)
    }

    /// The ticket that it holds and has yet to use, as text. A page keeps that through a reload, and
    /// gives it as [`ClientSettings::journey`].
    pub fn journey(&self) -> Option<String> {
        self.ticket.as_ref().filter(|_| self.seat.is_none()).map(|ticket| to_hex(&encode(ticket)))
    }

    fn successor(&self, journey: Option<String>, now: Duration) -> Self {
        Self::new(self.rules.clone(), ClientSettings { journey, ..self.settings.clone() }, now)
    }

    pub(super) fn close(&mut self, reason: String) {
        let recovery = reason::is_temporary(&reason).then_some(Recovery::Rejoin);
        self.close_with(reason, recovery);
    }

    /// The first reason is kept, except that a time-out gives way to what is learnt later.
    pub(super) fn close_with(&mut self, reason: String, recovery: Option<Recovery>) {
        if self.closed.is_none() || self.recovery == Some(Recovery::Resume) {
            self.events.push(ClientEvent::Closed(reason.clone()));
            (self.closed, self.recovery, self.greeting) = (Some(reason), recovery, None);
        }
    }

    /// Whether it is open, or has timed out and is greeting the server on a new link.
    pub(super) fn is_listening(&self) -> bool {
        self.closed.is_none()
            || (self.recovery == Some(Recovery::Resume) && self.greeting.is_some())
    }
}
