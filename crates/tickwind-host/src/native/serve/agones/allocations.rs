//! The matches that Agones has sent to this server, and whose players have yet to come.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

/// How long an allocation waits for its first player, who has a page to download.
const FIRST_PLAYER_TIME: Duration = Duration::from_secs(180);

#[derive(Default)]
pub(super) struct Allocations {
    /// The annotation `agones.dev/last-allocated`, which each allocation changes, even of a server
    /// that is already allocated. `None` until the first.
    stamp: Option<String>,
    /// Whether this server has allocated itself, and has yet to see the stamp of that.
    pub awaits_own: bool,
    /// When each allocation that has no player yet runs out, soonest first.
    pending: VecDeque<Duration>,
    /// The rooms that had players when last looked at.
    occupied: BTreeSet<String>,
}

impl Allocations {
    /// `counted` is how far others have raised the counter `rooms` since the last call. It tells of
    /// several allocations between two calls, which show as one change of `stamp`.
    pub fn observe(&mut self, stamp: Option<&str>, counted: usize, now: Duration) {
        if stamp.is_some() && stamp != self.stamp.as_deref() {
            self.stamp = stamp.map(Into::into);
            let at_least = usize::from(!std::mem::take(&mut self.awaits_own));
            self.pending
                .extend(std::iter::repeat_n(now + FIRST_PLAYER_TIME, counted.max(at_least)));
        }
        self.pending.retain(|&deadline| now < deadline);
    }

    /// Each room that has gained its first player fulfils the oldest pending allocation.
    pub fn fulfil(&mut self, occupied: BTreeSet<String>) {
        let fulfilled = occupied.difference(&self.occupied).count();
        self.pending.drain(..fulfilled.min(self.pending.len()));
        self.occupied = occupied;
    }

    pub fn is_allocated(&self) -> bool {
        self.stamp.is_some() || self.awaits_own
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allocation_is_pending_until_a_room_fills_or_three_minutes_pass() {
        let (mut allocations, at) = (Allocations::default(), Duration::from_secs);
        allocations.observe(Some("first"), 2, at(0));
        allocations.observe(Some("second"), 0, at(100));
        assert_eq!(allocations.pending(), 3);
        (0..2).for_each(|_| allocations.fulfil(["duel".into()].into()));
        assert_eq!(allocations.pending(), 2);
        for (seconds, pending) in [(179, 2), (180, 1), (280, 0)] {
            allocations.observe(Some("second"), 0, at(seconds));
            assert_eq!(allocations.pending(), pending);
        }
    }
}
