//! What a page keeps: preferences for good, and for its tab the way back into a match after a reload.

use crate::Destination;
use crate::screen::preferences::Store;
use serde_json::{Value, json};
use web_sys::Storage;

/// The page's `loader.js` reads these too.
const JOURNEY_KEY: &str = "tickwind-journey";
const DESTINATION_KEY: &str = "tickwind-destination";

/// One key in the site's `localStorage`.
pub(super) struct Local(String);

impl Local {
    /// That of a game's preferences.
    pub fn of(game: &str) -> Self {
        Self::at(format!("tickwind-preferences:{game}"))
    }

    pub fn at(key: String) -> Self {
        Self(key)
    }

    fn storage() -> Result<Storage, String> {
        let storage = web_sys::window().and_then(|window| window.local_storage().ok()?);
        storage.ok_or_else(|| "the browser does not allow it".into())
    }
}

impl Store for Local {
    fn name(&self) -> String {
        format!("localStorage[{:?}]", self.0)
    }

    fn read(&self) -> Result<Option<String>, String> {
        Self::storage()?.get_item(&self.0).map_err(|cause| format!("{cause:?}"))
    }

    fn write(&self, text: &str) -> Result<(), String> {
        Self::storage()?.set_item(&self.0, text).map_err(|cause| format!("{cause:?}"))
    }
}

fn in_tab(key: &str) -> Option<String> {
    web_sys::window()?.session_storage().ok()??.get_item(key).ok()?
}

/// Without it a reload only starts afresh, so a browser's refusal is passed over.
fn keep_in_tab(key: &str, value: Option<&str>) {
    let storage = web_sys::window().and_then(|window| window.session_storage().ok()?);
    _ = storage
        .map(|it| value.map_or_else(|| it.remove_item(key), |value| it.set_item(key, value)));
}

pub(super) fn journey() -> Option<String> {
    in_tab(JOURNEY_KEY)
}

pub(super) fn keep_journey(ticket: Option<&str>) {
    keep_in_tab(JOURNEY_KEY, ticket);
}

/// Where this tab was playing, unless its address has changed since.
pub(super) fn destination() -> Option<Destination> {
    let kept: Value = serde_json::from_str(&in_tab(DESTINATION_KEY)?).ok()?;
    let [room, server, code] =
        ["room", "server", "code"].map(|key| kept[key].as_str().map(String::from));
    (kept["query"] == super::query()).then(|| Destination {
        is_solo: kept["solo"] == true,
        room,
        server,
        code,
    })
}

pub(super) fn keep_destination(destination: Option<&Destination>) {
    let text = destination.map(|Destination { is_solo, room, server, code }| {
        json!({ "query": super::query(), "solo": is_solo, "room": room, "server": server, "code": code })
            .to_string()
    });
    keep_in_tab(DESTINATION_KEY, text.as_deref());
}
