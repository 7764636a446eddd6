//! Tells, without looking at them, whether the static bodies may have changed.

use crate::Observer;
use tickwind_ecs::Tick;

#[derive(Default)]
pub(crate) struct SceneryChanges {
    count: u64,
    /// No change was in a later tick.
    latest: Tick,
}

impl SceneryChanges {
    pub fn change(&mut self, tick: Tick) {
        (self.count, self.latest) = (self.count + 1, self.latest.max(tick));
    }

    pub fn rewind_to(&mut self, tick: Tick) {
        if self.latest > tick {
            (self.count, self.latest) = (self.count + 1, tick);
        }
    }
}

impl Observer {
    /// A number that is different after any static body is made, moved, changed or removed, by a
    /// rewind too. It is no part of the state, so use it only to keep a [`cache`](Self::cache) fresh.
    pub fn scenery_version(&self) -> u64 {
        self.scenery.count
    }
}
