//! A server of the player's own, on a clock that can be stopped.

use std::time::Duration;
use tickwind_host::Hub;
use tickwind_input::{Devices, Key};
use tickwind_net::ServerEvent;
use tickwind_sim::Pacer;
use tickwind_store::Store;

/// How long a window that is closing waits for its store.
#[cfg(not(target_arch = "wasm32"))]
const LAST_WRITE_TIMEOUT: Duration = Duration::from_secs(10);

/// Is given each event of the server, and each piece of the recording. It answers whether it
/// wants more of the recording.
pub(crate) type Sink = Box<dyn FnMut(&[ServerEvent], Vec<u8>) -> bool>;

pub(crate) struct Solo {
    hub: Hub,
    pacer: Pacer,
    ticks: u64,
    sink: Sink,
    store: Store,
}

impl Solo {
    pub fn new(hub: Hub, sink: Sink) -> Self {
        let pacer = Pacer::new(hub.server.simulation().rules().tick_rate);
        Self { pacer, store: hub.store().clone(), hub, ticks: 0, sink }
    }

    /// Why its store is failing, if it is.
    pub(super) fn store_failure(&self) -> Option<String> {
        self.store.failure()
    }

    pub(super) fn steer(&mut self, devices: &Devices) {
        if devices.pressed(Key::P) {
            self.pacer.set_paused(!self.pacer.is_paused());
        }
        if devices.pressed(Key::Period) && self.pacer.is_paused() {
            self.pacer.step();
        }
    }

    pub(super) fn banner(&self) -> Option<String> {
        let tick = self.hub.server.simulation().tick();
        self.pacer.is_paused().then(|| format!("Paused at tick {tick}    P resumes    . steps"))
    }

    /// Runs the ticks that are due, and returns the time on the game's clock.
    pub(super) fn advance(&mut self, elapsed: Duration) -> Result<Duration, String> {
        for _ in 0..self.pacer.advance(elapsed).ticks {
            self.ticks += 1;
            self.hub.tick(self.time(0.0))?;
            self.pass_on_output();
            if self.hub.lease_loss().is_some() {
                return Err("the game has been opened somewhere else, and goes on there".into());
            }
        }
        Ok(self.time(self.pacer.alpha()))
    }

    /// The time on the game's clock, this part of a tick after the last.
    fn time(&self, part: f64) -> Duration {
        let rate = f64::from(self.hub.server.simulation().rules().tick_rate);
        Duration::from_secs_f64((self.ticks as f64 + part) / rate)
    }

    fn pass_on_output(&mut self) {
        if !(self.sink)(&std::mem::take(&mut self.hub.events), self.hub.take_recorded()) {
            self.hub.recorder = None;
        }
    }
}

impl Drop for Solo {
    /// The player leaves as on a server, unless a panic has left the world half-changed.
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        if let Err(desync) = self.hub.close(self.time(1.0), "left") {
            self.hub.events.push(ServerEvent::Error(desync.to_string()));
        }
        #[cfg(not(target_arch = "wasm32"))]
        if self.store.has_threads() {
            self.hub
                .events
                .extend(self.store.flush(LAST_WRITE_TIMEOUT).err().map(ServerEvent::Error));
        }
        self.pass_on_output();
    }
}
