//! From `main` to a running game: the only part of this crate that touches the outside world.

#![allow(clippy::disallowed_types, reason = "this shell reads the clock so that the game need not")]

pub(crate) mod folder;
mod link_conditions;
#[cfg(feature = "window")]
pub(crate) mod plain_loop;
#[cfg(feature = "window")]
mod window;

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::run;

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
pub(crate) use browser::run;

use crate::game::Definition;
use crate::screen::Solo;
use crate::uplink::Uplink;
use crate::{Game, Screen};
use link_conditions::LinkConditions;
use std::time::Duration;
use tickwind_host::{Hub, Opener};
use tickwind_net::{Client, ClientSettings, MAIN_ROOM, check_room_name};
use tickwind_sim::{Assets, Simulation};
use tickwind_transport::Link;

impl Screen {
    /// A screen on which the game is played alone, with its bots, for another renderer or a test
    /// to drive.
    ///
    /// # Errors
    /// If its client's settings name something that cannot be a room.
    pub fn solo(game: Game, seed: u64) -> Result<Self, String> {
        let assets = folder::assets(&game.rules);
        alone(game, assets, seed, LinkConditions::default())
    }
}

/// Solo play with no log and no recording.
fn alone(
    game: Game,
    assets: Assets,
    seed: u64,
    conditions: LinkConditions,
) -> Result<Screen, String> {
    let game = game.for_solo_play().define();
    let (own, settings) = (game.clone(), game.shell.client.clone());
    let open = move |room: &str| {
        check_room_name(room)?;
        let simulation = Simulation::start(own.rules.clone(), assets.clone().in_room(room), seed);
        let mut hub = Hub::new(own.hosted(), room, simulation, [0; 32], Duration::ZERO);
        hub.add_bots(own.shell.bots);
        Ok::<_, String>(hub)
    };
    let hub = open(settings.room.as_deref().unwrap_or(MAIN_ROOM))?;
    Ok(solo_screen(game, hub, Box::new(open), settings, conditions, Box::new(|_, _| false)))
}

/// A player and a server of the player's own, over a link in memory.
fn solo_screen(
    game: Definition,
    mut hub: Hub,
    open: Opener,
    mut settings: ClientSettings,
    conditions: LinkConditions,
    sink: crate::screen::Sink,
) -> Screen {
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
    Screen::live(
        game,
        Uplink::new(client, dial(), Box::new(move || Some(dial()))),
        Some(Solo::new(hub, sink)),
    )
}
