//! Keeping the player connected, and telling them when they are not.

use super::{Screen, Source};
use std::time::Duration;
use tickwind_net::Status;

impl Screen {
    /// Call this a few times a second while no frames are drawn, as in a hidden tab, with `now` on
    /// the frames' clock. The player then joins, and keeps the seat if the link breaks.
    pub fn keep_alive(&mut self, now: Duration) {
        if let Source::Live(uplink, None) = &mut self.source {
            uplink.keep_alive(now);
        }
    }

    /// What the player is told in place of a game that is not running: that it is connecting or
    /// loading, or why it is disconnected. A frame puts it in the HUD.
    pub fn notice(&self) -> Option<String> {
        let Source::Live(uplink, _) = &self.source else { return None };
        match uplink.status() {
            Status::Connecting => Some("Connecting...".into()),
            Status::Loading => {
                Some(format!("Loading... {} kB", self.data.stats.bytes_received / 1000))
            }
            Status::Interrupted => Some("Connection lost. Trying again...".into()),
            Status::Closed(reason) => {
                let is_seated = uplink.client.player().is_some();
                let what = if is_seated { "Disconnected" } else { "Cannot join" };
                let stop = if reason.ends_with(['.', '?', '!']) { "" } else { "." };
                let next = uplink.client.recovery().map_or("", |_| " Trying again...");
                Some(format!("{what}: {reason}{stop}{next}"))
            }
            _ => None,
        }
    }

    /// Why the client has closed, if it will not try again.
    pub(super) fn final_reason(&self) -> Option<String> {
        match self.client().filter(|client| client.recovery().is_none())?.status() {
            Status::Closed(reason) => Some(reason),
            _ => None,
        }
    }

    /// The hello that the newest link carries.
    pub(crate) fn hello(&self) -> Option<Vec<u8>> {
        if let Source::Live(uplink, _) = &self.source {
            Some(uplink.linked_client().hello())
        } else {
            None
        }
    }
}
