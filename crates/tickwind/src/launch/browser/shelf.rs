//! The store of a page that plays alone, in the site's `localStorage`.

use super::storage::Local;
use crate::screen::preferences::Store as _;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::time::Duration;
use tickwind_store::{Error, Memory, Result, Settings, Shelf, Store};

/// A page is closed with no warning, so it writes often.
const WRITE_EVERY: Duration = Duration::from_millis(500);

pub(super) fn store(game: &str) -> Store {
    let mut settings = Settings::default();
    // A page that has been reloaded cannot let go, so the newest takes over at once.
    (settings.lease, settings.grace, settings.write_every) =
        (Duration::ZERO, Duration::ZERO, WRITE_EVERY);
    let seed = u128::from_le_bytes(super::random_bytes()) as u64;
    Store::inline(Memory::new(Local::at(format!("tickwind-store:{game}"))), settings, seed)
}

impl Local {
    fn failure(&self, cause: impl ToString) -> Error {
        Error::Unavailable(format!("{}: {}", self.name(), cause.to_string()))
    }
}

impl Shelf for Local {
    fn now(&self) -> Result<Duration> {
        Ok(Duration::from_millis(js_sys::Date::now() as u64))
    }

    fn load(&mut self) -> Result<Option<Vec<u8>>> {
        let text = self.read().map_err(|cause| self.failure(cause))?;
        text.map(|text| STANDARD.decode(text)).transpose().map_err(|cause| self.failure(cause))
    }

    fn save(&mut self, bytes: &dyn Fn() -> Vec<u8>) -> Result {
        self.write(&STANDARD.encode(bytes())).map_err(|cause| self.failure(cause))
    }
}
