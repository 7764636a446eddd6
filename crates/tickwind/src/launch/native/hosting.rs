//! Making the server of a room, whether others can join it or not.

use super::arguments::{Solo, World};
use super::disk::{self, Tape};
use super::log::{self, Entry};
use super::{Outcome, since_1970};
use crate::game::Definition;
use crate::hub::Hub;
use crate::{Game, Screen};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tickwind_assets::Folder;
use tickwind_ecs::wire::Bytes;
use tickwind_net::{MAIN_ROOM, ServerEvent};
use tickwind_sim::files::{FileError, Recorder};
use tickwind_sim::{Assets, PlayerId, Rules, Seed, Simulation};

/// The most different faults of a game that are logged, since one may recur in every tick.
const MAX_WARNINGS: usize = 100;

pub(super) fn define(mut game: Game, world: &World) -> Definition {
    game.rules.physics_threads = world.threads.map_or(game.rules.physics_threads, usize::from);
    game.define()
}

/// What a world is made from.
pub(super) enum Origin {
    /// The game's start-up functions, with these models and this seed.
    Start(Assets, Seed),
    Save(Bytes),
}

impl Origin {
    pub fn simulation(&self, rules: &Arc<Rules>) -> Result<Simulation, FileError> {
        match self {
            Self::Start(assets, seed) => {
                Ok(Simulation::start(rules.clone(), assets.clone(), *seed))
            }
            Self::Save(bytes) => Simulation::load(rules.clone(), bytes),
        }
    }

    pub fn save(&self) -> Option<Bytes> {
        if let Self::Save(bytes) = self { Some(bytes.clone()) } else { None }
    }
}

/// How one room is to open.
pub(super) struct Opening<'a> {
    room: &'a str,
    assets: &'a Assets,
    /// The time since 1970 at which the server's clock read zero.
    started_at: Duration,
    /// The file to carry on from.
    pub save: Option<&'a Path>,
    pub record: bool,
}

impl<'a> Opening<'a> {
    pub fn new(room: &'a str, assets: &'a Assets, started_at: Duration) -> Self {
        Self { room, assets, started_at, save: None, record: false }
    }
}

pub(super) fn check_nothing_overrides(save: &Path, world: &World) -> Outcome {
    let given = world.models.first().map(|model| model.0).or(world.seed.map(|_| "seed"));
    given.map_or(Ok(()), |flag| {
        Err(format!("the save {} has its own {flag}; leave out --{flag}", save.display()))
    })
}

/// The server of a room, and what its world was made from.
pub(super) fn hub(
    game: &Definition,
    world: &World,
    opening: &Opening<'_>,
) -> Outcome<(Hub, Origin)> {
    let (mut entropy, no_luck) = ([0; 32], |error| format!("cannot get random numbers: {error}"));
    getrandom::fill(&mut entropy).map_err(no_luck)?;
    let origin = match opening.save {
        Some(path) => Origin::Save(disk::read("save", path)?.into()),
        None => {
            let mut secret = [0; 16];
            getrandom::fill(&mut secret).map_err(no_luck)?;
            let seed = world.seed.map_or(Seed::from_bytes(secret), Seed::from);
            Origin::Start(opening.assets.clone().in_room(opening.room), seed)
        }
    };
    let mut simulation = origin.simulation(&game.rules).map_err(|error| {
        format!("cannot load the save {}: {error}", opening.save.unwrap_or(Path::new("")).display())
    })?;
    let recorder = opening.record.then(|| Recorder::new(&mut simulation, origin.save()));
    simulation.set_sync_test(world.sync_test);

    let mut hub = Hub::new(game.clone(), opening.room, simulation, entropy, opening.started_at);
    hub.recorder = recorder;
    let bots = world.bots.unwrap_or(game.shell.bots);
    match hub.add_bots(bots) {
        seated if seated == bots => Ok((hub, origin)),
        _ if game.shell.brain.is_none() => Err("this game has no bots".into()),
        seated => Err(format!("there are seats for {seated} bots, not {bots}")),
    }
}

pub(super) fn assets(game: &Definition, world: &World) -> Outcome<Assets> {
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

pub(super) fn log_refusal(entry: Entry, reason: &str) {
    entry.with("reason", reason).write(format!("refused a client: {reason}"));
}

/// Where a server's events and recording go.
pub(super) struct Clerk {
    tape: Option<Tape>,
    /// In solo play there is none, and only faults are logged.
    room: Option<String>,
    warned: BTreeSet<String>,
}

impl Clerk {
    pub fn new(tape: Option<&Path>, room: Option<&str>) -> Outcome<Self> {
        let tape = tape.map(Tape::create).transpose()?;
        Ok(Self { tape, room: room.map(Into::into), warned: BTreeSet::new() })
    }

    pub fn take(&mut self, events: &[ServerEvent], recorded: &[u8]) -> Outcome {
        for event in events {
            match (event, &self.room) {
                (ServerEvent::Error(fault), room) => {
                    if self.warned.len() < MAX_WARNINGS && self.warned.insert(fault.clone()) {
                        log::warning("fault").with("room", room.clone()).write(fault);
                    }
                }
                (event, Some(room)) => log_session(event, room),
                (_, None) => {}
            }
        }
        self.tape.as_mut().map_or(Ok(()), |tape| tape.append(recorded))
    }

    pub fn finish(self) -> Outcome {
        self.tape.map_or(Ok(()), Tape::finish)
    }
}

fn log_session(event: &ServerEvent, room: &str) {
    let about = |event, player: &PlayerId| log::info(event).room(room).with("player", player.0);
    match event {
        ServerEvent::Joined(player, name) => about("joined", player)
            .with("name", &**name)
            .write(format!("player {player} joined as {name:?}")),
        ServerEvent::Interrupted(player) => {
            about("interrupted", player).write(format!("player {player} lost the connection"))
        }
        ServerEvent::Resumed(player) => {
            about("resumed", player).write(format!("player {player} is back"))
        }
        ServerEvent::Left(player, reason) => about("left", player)
            .with("reason", &**reason)
            .write(format!("player {player} is gone: {reason}")),
        ServerEvent::Refused(_, reason) => log_refusal(log::info("refused").room(room), reason),
        _ => {}
    }
}

pub(super) fn solo(game: Game, solo: &Solo) -> Outcome<Screen> {
    let game = define(game.server(|server| server.token_key = None), &solo.world);
    let (own, world, assets) = (game.clone(), solo.world.clone(), assets(&game, &solo.world)?);
    let open = move |room: &str, record| {
        let opening = Opening { record, ..Opening::new(room, &assets, since_1970()) };
        hub(&own, &world, &opening).map(|(hub, _)| hub)
    };
    let tape = solo.world.record.as_deref();
    let (hub, mut clerk) = (open(MAIN_ROOM, tape.is_some())?, Clerk::new(tape, None)?);
    let mut settings = game.shell.client.clone();
    settings.name = solo.player.name.clone().unwrap_or(settings.name);
    Ok(crate::launch::solo_screen(
        game,
        hub,
        Box::new(move |room| open(room, false)),
        settings,
        solo.spoil,
        Box::new(move |events, bytes| clerk.take(events, bytes)),
    ))
}
