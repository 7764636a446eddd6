//! Opening a server's store, and what it shares with the rest of its fleet.

use crate::native::worlds::random;
use crate::{HostedGame, Outcome, ServeOptions};
use std::time::Duration;
use tickwind_net::MAIN_ROOM;
use tickwind_store::{Location, Settings, Store};

/// A room writes at least this many times within its lease.
const WRITES_PER_LEASE: u32 = 4;
/// How long a server that is stopping waits for a store that does not answer.
pub(super) const LAST_WRITE_TIMEOUT: Duration = Duration::from_secs(20);

/// A game that may keep nothing makes no file until it does. For any other the store is opened now, so
/// that a bad one stops the server, and gives the key with which all its servers sign tickets.
pub(super) fn open(
    game: &HostedGame,
    options: &ServeOptions,
) -> Outcome<(Store, Option<[u8; 32]>)> {
    let has_profile = !game.rules.profile_parts().is_empty();
    let keeps_main = game.kept_rooms.as_ref().is_some_and(|it| it.includes(MAIN_ROOM));
    if let Some(save) = options.save.as_ref().filter(|_| has_profile || keeps_main) {
        return Err(format!(
            "--save would disagree with the store after a crash; keep the room with `Game::keep_rooms`, and \
             move the save there with `store import {}`",
            save.display()
        ));
    }
    let location = options.world.store.location(&game.rules.name)?;
    if matches!(location, Location::Postgres(_))
        && options.host.is_unspecified()
        && options.public_url.is_none()
        && !options.agones
    {
        return Err(
            "other servers will send players here; give this one's address with --public-url"
                .into(),
        );
    }
    let mut settings = Settings::default();
    settings.lease = Duration::from_secs(options.lease.into());
    settings.write_every = settings.write_every.min(settings.lease / WRITES_PER_LEASE);
    let store = Store::at(&location, &game.rules.name, settings, u64::from_le_bytes(random()?));
    let store = store.map_err(|cause| cause.to_string())?;
    if !(has_profile
        || game.needs_store
        || game.kept_rooms.is_some()
        || options.world.store.is_given()
        || location.exists())
    {
        return Ok((store, None));
    }
    let fresh: [u8; 32] = random()?;
    let key = store.run(|it| it.setting("travel key", &fresh));
    let key = key.map_err(|cause| format!("cannot open the store {}: {cause}", store.name()))?;
    Ok((store, Some((*key).try_into().or(Err("the store's travel key is damaged"))?)))
}

/// Has the server begin to look for bans if a command has made its file since it started.
pub(super) fn notice_file(store: &Store, options: &ServeOptions, game: &str) {
    if !store.is_in_use() && options.world.store.location(game).is_ok_and(|it| it.exists()) {
        store.put_in_use();
    }
}
