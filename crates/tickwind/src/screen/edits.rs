//! Carrying on in a match by a new build's rules, with no reload.
//!
//! The old server gives each player a ticket and stops, and the new one starts from its last tick. A screen
//! changes its rules between the two, so it never runs a tick by other rules than the server's.

use super::{ConnectionState, Screen, Source};
use std::time::Duration;
use tickwind_net::{Client, reason};
use tickwind_view::Stage;

/// How long a screen that has lost its server waits for a new build, before it tries again as it is.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Edits {
    /// The last that the player was given, until they are in again.
    ticket: Option<String>,
    waits_until: Option<Duration>,
}

impl Screen {
    pub(super) fn follow_edits(&mut self, now: Duration, stage: &mut dyn Stage) {
        let Some(next_build) = self.game.shell.next_build else { return };
        let (state, destination) = (self.connection(), self.data.itinerary.destination.clone());
        let ticket = self.client().and_then(Client::journey);
        if state == ConnectionState::Playing && ticket.is_none() && !destination.is_solo {
            self.edits = Edits::default();
            return;
        }
        self.edits.ticket = ticket.or(self.edits.ticket.take());
        if let Some(game) = next_build() {
            self.game = game.define();
            self.apply_presets();
        } else if self.edits.waits_until.is_none_or(|end| now < end) {
            // A browser delays each attempt to connect that follows a failed one, so none is made meanwhile.
            if let ConnectionState::Refused { reason, is_retrying } = state
                && (reason::is_other_build(&reason) || is_retrying && self.edits.ticket.is_some())
            {
                self.source = Source::Starting(Box::new(|_| None));
                self.edits.waits_until = Some(now + PATIENCE);
            }
            return;
        }
        self.edits.waits_until = None;
        if !matches!(self.source, Source::Title) {
            self.forget_world(stage);
            self.source = Source::Title;
            self.set_off(destination, self.edits.ticket.clone());
            self.finish_starting(now);
        }
    }
}
