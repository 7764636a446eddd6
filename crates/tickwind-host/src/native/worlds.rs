//! Making a room's world and its server, for `serve` and for solo play.

use super::{Outcome, WorldOptions};
use crate::{HostedGame, Hub, Keeper, Unopened};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_net::Handover;
use tickwind_sim::files::{FileError, Recorder};
use tickwind_sim::{Assets, Rules, Seed, Simulation};
use tickwind_store::Store;

/// What a world is made from.
pub(super) enum Origin {
    /// The game's start-up functions, with this seed.
    Start(Seed),
    Save(Bytes),
}

impl Origin {
    pub fn simulation(&self, rules: &Arc<Rules>, assets: Assets) -> Result<Simulation, FileError> {
        match self {
            Self::Start(seed) => Ok(Simulation::start(rules.clone(), assets, *seed)),
            Self::Save(bytes) => Simulation::load_with(rules.clone(), bytes, assets),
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
    pub(super) store: Store,
    assets: Assets,
    options: WorldOptions,
}

impl WorldFactory {
    /// Logs what is wrong with `assets`. Each room gets those, and the bots, seed and sync test of `options`.
    pub fn new(
        mut game: HostedGame,
        store: Store,
        assets: Assets,
        options: &WorldOptions,
    ) -> Outcome<Self> {
        assets.warnings().for_each(|text| tracing::warn!(event = "asset", "{text}"));
        game.bots = options.bots.unwrap_or(game.bots);
        game.settings.travel_key = Some(random()?);
        Ok(Self { game, store, assets, options: options.clone() })
    }

    /// The server of a room. `started_at` is the time since 1970 at which its clock read zero.
    pub fn open(&self, room: &str, record: bool, started_at: Duration) -> Outcome<Hub> {
        let keeper = self.keeper_of(room).map_err(|cause| cause.to_string())?;
        self.open_from(keeper, None, None, record, started_at).map(|(hub, _)| hub)
    }

    pub(super) fn keeper_of(&self, room: &str) -> Result<Keeper, Unopened> {
        Keeper::open(&self.game, room, &self.store)
    }

    /// As [`open`](Self::open), carrying on from `save` if there is one and else from what the store
    /// has, with the players of `seats`.
    pub(super) fn open_from(
        &self,
        mut keeper: Keeper,
        save: Option<(&Path, Bytes)>,
        seats: Option<(Handover, Duration)>,
        record: bool,
        started_at: Duration,
    ) -> Outcome<(Hub, Origin)> {
        let (game, world) = (&self.game, &self.options);
        let room = &keeper.room().to_owned();
        let (path, origin) = match save.or(keeper.take_save().map(|it| (Path::new(room), it))) {
            Some((path, bytes)) => (path, Origin::Save(bytes)),
            None => {
                let seed = world.seed.map_or(Seed::from_bytes(random()?), Seed::from);
                (Path::new(""), Origin::Start(seed))
            }
        };
        let mut simulation = (origin.simulation(&game.rules, self.assets_of(room)))
            .map_err(|error| format!("cannot load the save {}: {error}", path.display()))?;
        let recorder = record.then(|| origin.recorder(&mut simulation));
        simulation.set_sync_test(world.sync_test);

        let mut hub = Hub::new(game.clone(), keeper, simulation, random()?, started_at);
        hub.recorder = recorder;
        seats.into_iter().for_each(|(seats, now)| hub.server.take_over(seats, now));
        match hub.add_bots(game.bots) {
            seated if seated == game.bots => Ok((hub, origin)),
            _ if game.bot_input.is_none() => Err("this game has no bots".into()),
            seated => Err(format!("there are seats for {seated} bots, not {}", game.bots)),
        }
    }

    /// An earlier build's save as this build would write it, without what the game has since lost.
    pub(super) fn migrate(&self, room: &str, save: &[u8]) -> Result<Bytes, FileError> {
        Ok(Simulation::reload(self.game.rules.clone(), save, self.assets_of(room))?.save()?.into())
    }

    pub(super) fn assets_of(&self, room: &str) -> Assets {
        self.assets.clone().in_room(room)
    }
}

/// Bytes from the system's randomness.
pub fn random<const N: usize>() -> Outcome<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| format!("cannot get random numbers: {error}"))?;
    Ok(bytes)
}
