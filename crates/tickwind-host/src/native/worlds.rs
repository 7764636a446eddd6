//! Making a room's world and its server, for `serve` and for solo play.

use super::{Outcome, WorldOptions};
use crate::{HostedGame, Hub};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_sim::files::{FileError, Recorder};
use tickwind_sim::{Assets, Rules, Simulation};

/// What a world is made from.
pub(super) enum Origin {
    /// The game's start-up functions, with this seed.
    Start(u64),
    Save(Bytes),
}

impl Origin {
    pub fn simulation(&self, rules: &Arc<Rules>, assets: Assets) -> Result<Simulation, FileError> {
        match self {
            Self::Start(seed) => Ok(Simulation::start(rules.clone(), assets, *seed)),
            Self::Save(bytes) => Simulation::load(rules.clone(), bytes),
        }
    }

    pub fn recorder(&self, simulation: &mut Simulation) -> Recorder {
        let save = if let Self::Save(bytes) = self { Some(bytes.clone()) } else { None };
        Recorder::new(simulation, save)
    }
}

/// Opens the rooms of one game.
pub struct WorldFactory {
    pub(super) game: HostedGame,
    assets: Assets,
    options: WorldOptions,
}

impl WorldFactory {
    /// Each room gets `assets`, and the bots, seed and sync test of `options`.
    pub fn new(mut game: HostedGame, assets: Assets, options: &WorldOptions) -> Self {
        game.bots = options.bots.unwrap_or(game.bots);
        Self { game, assets, options: options.clone() }
    }

    /// The server of a new world. `started_at` is the time since 1970 at which its clock read zero.
    pub fn open(&self, room: &str, record: bool, started_at: Duration) -> Outcome<Hub> {
        self.open_from(room, None, record, started_at).map(|(hub, _)| hub)
    }

    /// As [`open`](Self::open), carrying on from `save` if there is one.
    pub(super) fn open_from(
        &self,
        room: &str,
        save: Option<(&Path, Bytes)>,
        record: bool,
        started_at: Duration,
    ) -> Outcome<(Hub, Origin)> {
        let (game, world) = (&self.game, &self.options);
        let no_luck = |error| format!("cannot get random numbers: {error}");
        let mut entropy = [0; 32];
        getrandom::fill(&mut entropy).map_err(no_luck)?;
        let (path, origin) = match save {
            Some((path, bytes)) => (path, Origin::Save(bytes)),
            None => {
                let seed = world.seed.map_or_else(getrandom::u64, Ok).map_err(no_luck)?;
                (Path::new(""), Origin::Start(seed))
            }
        };
        let mut simulation = (origin.simulation(&game.rules, self.assets_of(room)))
            .map_err(|error| format!("cannot load the save {}: {error}", path.display()))?;
        let recorder = record.then(|| origin.recorder(&mut simulation));
        simulation.set_sync_test(world.sync_test);

        let mut hub = Hub::new(game.clone(), room, simulation, entropy, started_at);
        hub.recorder = recorder;
        match hub.add_bots(game.bots) {
            seated if seated == game.bots => Ok((hub, origin)),
            _ if game.bot_input.is_none() => Err("this game has no bots".into()),
            seated => Err(format!("there are seats for {seated} bots, not {}", game.bots)),
        }
    }

    pub(super) fn assets_of(&self, room: &str) -> Assets {
        self.assets.clone().in_room(room)
    }
}
