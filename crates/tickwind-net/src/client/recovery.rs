//! Getting back into the game after a session has closed.

use super::{Client, ClientEvent};
use std::time::Duration;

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

    /// A client that joins as this one first did, even if this one has travelled since. It needs a
    /// new link.
    pub fn rejoin(&self, now: Duration) -> Self {
        let mut next = Self::new(self.rules.clone(), self.settings.clone(), now);
        next.events.push(ClientEvent::Rejoined);
        next
    }

    pub(super) fn close(&mut self, reason: String) {
        let recovery = crate::reason::is_temporary(&reason).then_some(Recovery::Rejoin);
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
