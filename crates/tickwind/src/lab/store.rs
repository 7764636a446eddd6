//! A lab's store, and the server's comings and goings around it.

use super::Lab;
use crate::Game;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tickwind_net::reason;
use tickwind_store::{Error, Memory, Result, Settings, Shelf, Store};

/// The lab's time, or `None` while the store is down.
#[derive(Clone)]
pub(super) struct Clock(Arc<Mutex<Option<Duration>>>);

impl Clock {
    pub fn with_store() -> (Self, Store) {
        let clock = Self(Arc::new(Mutex::new(Some(Duration::ZERO))));
        (clock.clone(), Store::inline(Memory::new(clock), Settings::default(), 1))
    }

    pub fn advance(&self, now: Duration) {
        if let Some(time) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            *time = now;
        }
    }
}

impl Shelf for Clock {
    fn now(&self) -> Result<Duration> {
        let time = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        time.ok_or_else(|| Error::Unavailable("the lab has taken it down".into()))
    }
}

impl Lab {
    /// The store that all its rooms share, which is in memory.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Has the store stop answering, or answer again.
    pub fn set_store_down(&mut self, is_down: bool) {
        *self.clock.0.lock().unwrap_or_else(PoisonError::into_inner) =
            (!is_down).then_some(self.now);
    }

    /// Stops the server as SIGTERM does, and starts it again on the same store. Seats come back by themselves.
    pub fn restart(&mut self) {
        for hub in &mut self.hubs {
            hub.close(self.now, reason::STOPPED).unwrap_or_else(|desync| panic!("{desync}"));
        }
        self.crash();
    }

    /// The same with a later build of the game, which the seats start again with too, at its title screen.
    pub fn upgrade(&mut self, game: Game) {
        self.game = game.define();
        for seat in 0..self.seats.len() {
            self.seats[seat].screen.game = self.game.clone();
            self.revisit(seat);
        }
        self.restart();
    }

    /// The same as if it were killed: no `on_leave` runs, and nothing more is written.
    pub fn crash(&mut self) {
        let first = self.server().room().to_owned();
        self.hubs.clear();
        self.seats.iter_mut().for_each(|seat| (seat.room, seat.peer) = (0, None));
        self.open(&first);
    }
}
