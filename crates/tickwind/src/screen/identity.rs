//! What shows a server who the player is: a guest's key, or a token.

use super::{Destination, Frame, Screen};
use tickwind_net::{ClientSettings, GuestKey};

/// The preference that holds a guest's key. Another guest's has a dot and their label after it.
const GUEST: &str = "guest";

impl Frame<'_> {
    /// Sets the token for the next match, as when the page's own login has given one. It is not kept.
    pub fn set_token(&mut self, token: &str) {
        self.data.itinerary.token = Some(token.into());
    }
}

impl Screen {
    /// The game's settings, with who the player is. Nothing that shows that can be used on another server.
    pub(crate) fn settings_for(&mut self, destination: &Destination) -> ClientSettings {
        let mut settings = self.game.shell.client.clone();
        settings.name.clone_from(&self.data.itinerary.name);
        settings.has_left = std::mem::take(&mut self.data.itinerary.has_left);
        settings.room.clone_from(&destination.room);
        settings.token = self
            .data
            .itinerary
            .token
            .clone()
            .or(settings.token)
            .filter(|_| destination.server.is_none());
        if settings.guest_key.is_none() {
            let address = destination.server.clone().or_else(|| self.launcher.address());
            settings.guest_key = Some(match destination.is_solo {
                // That store is the player's own, so their progress need not hang on a secret.
                true => GuestKey::from_bytes([0; 16]),
                false => self.guest_key().for_host(&host_of(&address.unwrap_or_default())),
            });
        }
        settings
    }

    /// It is made when it is first needed, and kept at once.
    fn guest_key(&mut self) -> GuestKey {
        let label = self.data.itinerary.guest.as_ref();
        let name = label.map_or(GUEST.into(), |label| format!("{GUEST}.{label}"));
        let fresh = GuestKey::from_bytes(self.launcher.random_bytes());
        let (text, kept) =
            self.data.preferences.get_or_keep(&name, fresh.to_string(), &*self.store);
        let key = text.parse().map_err(|cause| format!("the preference {name:?} is bad: {cause}"));
        if let Err(cause) = kept.and(key.clone()) {
            self.data.warn(format!("this guest will not be known next time; {cause}"));
        }
        key.unwrap_or(fresh)
    }
}

/// An address that is bad leads to no server, so it may stand for itself.
fn host_of(address: &str) -> String {
    tickwind_transport::host_of(address).unwrap_or_else(|_| address.into())
}
