//! A player and a server of the player's own, over a link in memory.

use super::folder;
use super::link_conditions::LinkConditions;
use crate::game::Definition;
use crate::screen::preferences::Memory;
use crate::screen::{Launcher, Match, Sink, Solo, Starting, at_once};
use crate::uplink::Uplink;
use crate::{Destination, Game, Screen};
use std::time::Duration;
use tickwind_host::{HostedGame, Hub, Keeper, Opener};
use tickwind_net::{Client, ClientSettings, MAIN_ROOM, check_room_name};
use tickwind_sim::{Assets, Simulation};
use tickwind_store::{Settings, Shelf, Store};
use tickwind_transport::Link;

impl Screen {
    /// A screen on which the game is played alone, with its bots, for another renderer or a test
    /// to drive. It keeps no preferences, and profiles only while it lasts.
    ///
    /// # Errors
    /// If its client's settings name something that cannot be a room.
    pub fn solo(game: Game, seed: u64) -> Result<Self, String> {
        let room = game.shell.client.room.clone();
        room.as_deref().map(check_room_name).transpose()?;
        let mut screen =
            Self::new(game.define(), Box::new(SoloOnly::new(seed)), Box::new(Memory::default()));
        screen.set_off(Destination { room, ..Destination::solo() }, None);
        screen.finish_starting(Duration::ZERO);
        Ok(screen)
    }
}

/// Starts matches from this seed, and knows no server.
pub(crate) struct SoloOnly {
    pub seed: u64,
    pub store: Store,
}

impl SoloOnly {
    pub fn new(seed: u64) -> Self {
        Self { seed, store: forgetful_store() }
    }
}

/// One in memory, in which no time passes.
pub(crate) fn forgetful_store() -> Store {
    struct Timeless;

    impl Shelf for Timeless {
        fn now(&self) -> tickwind_store::Result<Duration> {
            Ok(Duration::ZERO)
        }
    }

    Store::inline(tickwind_store::Memory::new(Timeless), Settings::default(), 1)
}

/// The server of a room that has no secrets: as the store has it, or else from `seed`.
pub(crate) fn open_room(
    mut game: HostedGame,
    room: &str,
    store: &Store,
    assets: Assets,
    seed: u64,
) -> Result<Hub, String> {
    let mut keeper = Keeper::open(&game, room, store).map_err(|cause| cause.to_string())?;
    let assets = assets.in_room(room);
    let kept = keeper.load(assets.clone())?;
    let simulation = kept.unwrap_or_else(|| Simulation::start(game.rules.clone(), assets, seed));
    game.settings.travel_key.get_or_insert([0; 32]);
    // A loaded world's random numbers follow from this.
    let entropy = std::array::from_fn(|at| seed.to_le_bytes()[at % 8]);
    Ok(Hub::new(game, keeper, simulation, entropy, Duration::ZERO))
}

impl Launcher for SoloOnly {
    fn start(&mut self, game: &Definition, to: &Destination, settings: ClientSettings) -> Starting {
        let (game, seed, store, is_solo) =
            (game.clone(), self.seed, self.store.clone(), to.is_solo);
        at_once(move |_| match is_solo {
            true => alone(
                &game,
                folder::assets(&game.rules),
                (seed, store),
                settings,
                LinkConditions::default(),
            ),
            false => Err("this screen can reach no server".into()),
        })
    }

    fn address(&self) -> Option<String> {
        None
    }

    fn random_bytes(&mut self) -> [u8; 16] {
        u128::from(self.seed).to_le_bytes()
    }
}

/// Solo play with no log and no recording.
pub(super) fn alone(
    game: &Definition,
    assets: Assets,
    (seed, store): (u64, Store),
    settings: ClientSettings,
    conditions: LinkConditions,
) -> Result<Match, String> {
    let own = game.clone();
    let open = move |room: &str| {
        check_room_name(room)?;
        let mut hub = open_room(own.hosted_alone(), room, &store, assets.clone(), seed)?;
        hub.add_bots(own.shell.bots);
        Ok::<_, String>(hub)
    };
    let hub = open(settings.room.as_deref().unwrap_or(MAIN_ROOM))?;
    Ok(solo_match(game, hub, Box::new(open), settings, conditions, Box::new(|_, _| false)))
}

pub(super) fn solo_match(
    game: &Definition,
    mut hub: Hub,
    open: Opener,
    mut settings: ClientSettings,
    conditions: LinkConditions,
    sink: Sink,
) -> Match {
    let (arrive, arrivals) = std::sync::mpsc::channel::<Box<dyn Link + Send>>();
    let dial = move || {
        let (near, far) = tickwind_transport::memory_pair();
        _ = arrive.send(Box::new(far));
        conditions.wrap(near, 0)
    };
    hub.journeys = Some((arrivals, open));
    settings.room = Some(hub.server.room().into());
    settings.assets = hub.server.simulation().observer().assets().clone();
    let client = Client::new(game.rules.clone(), settings, Duration::ZERO);
    let uplink = Uplink::new(client, dial(), Box::new(move |_| Some(dial())));
    Match { uplink, solo: Some(Solo::new(hub, sink)) }
}
