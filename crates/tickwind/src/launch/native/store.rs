//! The `store` command: one player's data, bans and backups.

use super::arguments::StoreCommand;
use super::{Outcome, say};
use serde_json::{Map, Value, json};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tickwind_host::to_json;
use tickwind_host::{StoreOptions, describe_profile, random};
use tickwind_sim::{Rules, Simulation};
use tickwind_store::{Error, Kind, Location, PlayerData, Settings, Store};

/// How long a server may take to let a player go. It is above the longest lease.
const ERASE_TIMEOUT: Duration = Duration::from_secs(660);
const ASK_EVERY: Duration = Duration::from_millis(200);

pub(super) fn run(rules: Arc<Rules>, options: &StoreOptions, command: StoreCommand) -> Outcome {
    let location = options.location(&rules.name)?;
    let store =
        Store::at(&location, &rules.name, Settings::default(), u64::from_le_bytes(random()?));
    let store = store.map_err(|cause| cause.to_string())?;
    if !location.exists()
        && !matches!(command, StoreCommand::Import { .. } | StoreCommand::Ban { .. })
    {
        return Err(format!(
            "there is no store at {}; give the server's with --store",
            store.name()
        ));
    }
    let done = match command {
        StoreCommand::Export { id } => export(&store, &id),
        StoreCommand::Erase { id } => erase(&store, &location, &id),
        StoreCommand::Ban { id, reason, hours } => {
            let length = hours.map(|hours| Duration::from_secs(3600 * u64::from(hours)));
            store
                .run(|it| it.ban(&id, &reason, length))
                .map(|()| format!("{id:?} is banned in {}", store.name()))
        }
        StoreCommand::Unban { id } => store.run(|it| match it.unban(&id)? {
            true => Ok(format!("{id:?} may play again")),
            false => Err(Error::Refused(format!("{id:?} is not banned"))),
        }),
        StoreCommand::Backup { file } if file.exists() => {
            Err(Error::Refused(format!("{} exists; choose another name", file.display())))
        }
        StoreCommand::Backup { file } => {
            location.back_up(&file).map(|()| format!("copied to {}", file.display()))
        }
        StoreCommand::Import { save } => import(&store, rules, &save),
    };
    done.map(|text| say(&text)).map_err(|cause| format!("the store {}: {cause}", store.name()))
}

fn data_of(store: &Store, id: &str) -> Result<PlayerData, Error> {
    let data = store.run(|it| it.player_data(id))?;
    if data == PlayerData::default() {
        Err(Error::Refused(format!("it has nothing of {id:?}")))
    } else {
        Ok(data)
    }
}

fn export(store: &Store, id: &str) -> Result<String, Error> {
    let PlayerData { profile, scores, ban } = data_of(store, id)?;
    let profile = describe_profile(&profile)
        .map_err(|cause| Error::Refused(format!("cannot read the profile: {cause}")))?;
    let profile: Map<_, _> =
        profile.into_iter().map(|(name, value)| (name, to_json(&value))).collect();
    let scores = scores.into_iter().map(|(board, it)| {
        (board, json!({ "name": it.name, "points": it.points, "place": it.place }))
    });
    let ban = ban.map(|ban| json!({ "reason": ban.reason, "until": ban.until }));
    Ok(format!(
        "{:#}",
        json!({ "id": id, "profile": profile, "scores": scores.collect::<Value>(), "ban": ban })
    ))
}

fn erase(store: &Store, location: &Location, id: &str) -> Result<String, Error> {
    data_of(store, id)?;
    let began = Instant::now();
    while !store.run(|it| it.erase_player(id, store.settings().grace))? {
        if began.elapsed() > ERASE_TIMEOUT {
            return Err(Error::Refused(format!("a server does not let {id:?} go")));
        }
        std::thread::sleep(ASK_EVERY);
    }
    let done = format!("the profile and scores of {id:?} are erased");
    match location.scrub() {
        Ok(()) => Ok(done),
        Err(cause) => Err(Error::Unavailable(format!(
            "{done}, but copies stay in its files until all programs have closed it: {cause}"
        ))),
    }
}

fn import(store: &Store, rules: Arc<Rules>, path: &Path) -> Result<String, Error> {
    let bad = |cause: &dyn std::fmt::Display| {
        Error::Refused(format!("cannot import {}: {cause}", path.display()))
    };
    let save = std::fs::read(path).map_err(|cause| bad(&cause))?;
    let room =
        Simulation::load(rules, &save).map_err(|cause| bad(&cause))?.observer().room().to_owned();
    store.run(|it| match it.get(&Kind::Room.key(&room))? {
        Some(_) => Err(bad(&format!("it has the room {room} already"))),
        None => it.put(Kind::Room.key(&room), save.clone().into(), None),
    })?;
    Ok(format!("the room {room} will carry on from that save, if `Game::keep_rooms` includes it"))
}
