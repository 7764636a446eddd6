//! A player and a server of the player's own, over a link in memory.

use super::folder;
use super::link_conditions::LinkConditions;
use crate::game::Definition;
use crate::screen::preferences::Memory;
use crate::screen::{Launcher, Match, Sink, Solo, Starting, at_once};
use crate::uplink::Uplink;
use crate::{Destination, Game, Screen};
use std::time::Duration;
use tickwind_host::{Hub, Opener};
use tickwind_net::{Client, ClientSettings, MAIN_ROOM, check_room_name};
use tickwind_sim::{Assets, Simulation};
use tickwind_transport::Link;

impl Screen {
    /// A screen on which the game is played alone, with its bots, for another renderer or a test
    /// to drive. It keeps no preferences.
    ///
    /// # Errors
    /// If its client's settings name something that cannot be a room.
    pub fn solo(game: Game, seed: u64) -> Result<Self, String> {
        let room = game.shell.client.room.clone();
        room.as_deref().map(check_room_name).transpose()?;
        let mut screen =
            Self::new(game.define(), Box::new(SoloOnly(seed)), Box::new(Memory::default()));
        screen.set_off(Destination { room, ..Destination::solo() }, None);
        screen.finish_starting(Duration::ZERO);
        Ok(screen)
    }
}

/// Starts matches from this seed, and knows no server.
pub(crate) struct SoloOnly(pub u64);

impl Launcher for SoloOnly {
    fn start(&mut self, game: &Definition, to: &Destination, settings: ClientSettings) -> Starting {
        let (game, seed, is_solo) = (game.clone(), self.0, to.is_solo);
        at_once(move |_| match is_solo {
            true => {
                alone(&game, folder::assets(&game.rules), seed, settings, LinkConditions::default())
            }
            false => Err("this screen can reach no server".into()),
        })
    }

    fn has_server(&self) -> bool {
        false
    }
}

/// Solo play with no log and no recording.
pub(super) fn alone(
    game: &Definition,
    assets: Assets,
    seed: u64,
    settings: ClientSettings,
    conditions: LinkConditions,
) -> Result<Match, String> {
    let own = game.clone();
    let open = move |room: &str| {
        check_room_name(room)?;
        let simulation = Simulation::start(own.rules.clone(), assets.clone().in_room(room), seed);
        let mut hub = Hub::new(own.hosted_alone(), room, simulation, [0; 32], Duration::ZERO);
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
    let uplink = Uplink::new(client, dial(), Box::new(move || Some(dial())));
    Match { uplink, solo: Some(Solo::new(hub, sink)) }
}
