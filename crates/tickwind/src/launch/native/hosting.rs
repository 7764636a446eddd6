//! Handing a game to `tickwind-host`, to be served or played alone.

use super::Outcome;
use super::arguments::{Serve, Solo};
use crate::Game;
use crate::game::Definition;
use crate::launch::solo::solo_match;
use crate::screen::Match;
use tickwind_assets::Folder;
use tickwind_host::{Recording, WorldFactory, WorldOptions, log, random, since_1970};
use tickwind_net::{ClientSettings, MAIN_ROOM, ServerEvent, check_room_name};
use tickwind_sim::Assets;
use tickwind_store::{Location, Settings, Store};

pub(super) fn serve(game: Game, serve: Serve) -> Outcome {
    let game = define(game, &serve.options.world);
    let assets = assets(&game, &serve.options.world)?;
    let (hosted, conditions) = (game.hosted(), serve.conditions.simulated());
    tickwind_host::serve(
        hosted,
        assets,
        serve.options,
        conditions,
        super::tools::GameFace::new(game),
    )
}

pub(super) fn solo(game: &Definition, solo: &Solo, settings: ClientSettings) -> Outcome<Match> {
    let (world, room) = (&solo.world, settings.room.as_deref().unwrap_or(MAIN_ROOM));
    check_room_name(room)?;
    let worlds = WorldFactory::new(
        game.hosted_alone(),
        own_store(game, world)?,
        assets(game, world)?,
        world,
    )?;
    let hub = worlds.open(room, world.record.is_some(), since_1970())?;
    let recording = world.record.as_ref().map(|path| Recording::start(path, world.record_limit));
    let mut recording = recording.transpose()?;
    let sink = move |events: &[ServerEvent], recorded| {
        for event in events {
            if let ServerEvent::Error(fault) = event {
                log::fault(fault);
            }
        }
        recording.as_mut().is_some_and(|recording| recording.append(recorded))
    };
    let open = Box::new(move |room: &str| worlds.open(room, false, since_1970()));
    Ok(solo_match(game, hub, open, settings, solo.conditions, Box::new(sink)))
}

/// Unless another is given, a file among the user's own. It is made when something is first kept.
fn own_store(game: &Definition, world: &WorldOptions) -> Outcome<Store> {
    let name = &game.rules.name;
    let location = match dirs::data_dir().filter(|_| !world.store.is_given()) {
        Some(folder) => Location::in_folder(&folder.join("tickwind"), name),
        None => world.store.location(name)?,
    };
    let store = Store::at(&location, name, Settings::default(), u64::from_le_bytes(random()?));
    store.map_err(|cause| cause.to_string())
}

pub(super) fn define(mut game: Game, world: &WorldOptions) -> Definition {
    game.rules.physics_threads = world.threads.map_or(game.rules.physics_threads, usize::from);
    game.define()
}

fn assets(game: &Definition, world: &WorldOptions) -> Outcome<Assets> {
    let mut assets = crate::launch::folder::assets(&game.rules);
    for (name, path) in &world.models {
        // The user chose this file, so it may be a link to anywhere.
        let shown = path.display();
        let real = path
            .canonicalize()
            .map_err(|error| format!("cannot read the {name} {shown}: {error}"))?;
        let folder = Folder::new(real.parent().unwrap_or(&real));
        let id = assets.set_model(
            name,
            &folder,
            &real.file_name().unwrap_or_default().to_string_lossy(),
        );
        let id = id.map_err(|error| format!("cannot load the {name} {error}"))?;
        assets.collider(id).map_err(|error| format!("cannot load the {name} {shown}: {error}"))?;
    }
    Ok(assets)
}
