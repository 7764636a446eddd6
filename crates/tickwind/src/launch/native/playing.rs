//! A screen for a window: at its title, alone, on a server or on a replay.

use super::arguments::{Remote, Solo};
use super::{Outcome, hosting, joining, preferences};
use crate::game::Definition;
use crate::screen::{Launcher, Match, Starting, at_once, without_query};
use crate::{Destination, Game, Screen};
use std::rc::Rc;
use std::time::Duration;
use tickwind_net::ClientSettings;

/// Starts matches with the flags that the program was given.
struct WindowLauncher {
    solo: Rc<Solo>,
    /// Its `url` is empty if the program was given none.
    remote: Remote,
}

impl Launcher for WindowLauncher {
    fn start(&mut self, game: &Definition, to: &Destination, settings: ClientSettings) -> Starting {
        let (game, solo) = (game.clone(), self.solo.clone());
        if to.is_solo {
            return at_once(move |_| hosting::solo(&game, &solo, settings));
        }
        let mut remote = Remote { room: to.room.clone(), ..self.remote.clone() };
        if let Some(url) = to.server.clone().filter(|url| *url != remote.url) {
            // A token is for the server that it was given with.
            remote.room = remote.room.or_else(|| joining::option(&url, "room"));
            (remote.url, remote.token) = (url, None);
        }
        joining::start(game, remote, settings)
    }

    fn address(&self) -> Option<String> {
        Some(without_query(&self.remote.url).to_owned()).filter(|url| !url.is_empty())
    }

    fn random_bytes(&mut self) -> [u8; 16] {
        tickwind_host::random().unwrap_or_else(|cause| panic!("{cause}"))
    }
}

fn at_title(game: Game, solo: Rc<Solo>, remote: Remote) -> Screen {
    let (store, name) = (preferences::File::of(&game.rules.name), solo.player.name.clone());
    let guest = solo.player.guest.clone();
    let game = hosting::define(game, &solo.world);
    let mut screen = Screen::new(game, Box::new(WindowLauncher { solo, remote }), Box::new(store));
    screen.data.itinerary.name = name.unwrap_or(screen.data.itinerary.name.clone());
    screen.data.itinerary.guest = guest;
    screen
}

/// What goes wrong at the start is an error of the command, and not a dialog in a window.
pub(super) fn solo(game: Game, solo: Solo, shows_title: bool) -> Outcome<Screen> {
    let shows_title = shows_title && !game.shell.title_systems.is_empty();
    let (remote, solo) = (Remote::with(solo.conditions), Rc::new(solo));
    let mut screen = at_title(game, solo.clone(), remote);
    if !shows_title {
        let settings = screen.settings_for(&Destination::solo());
        let live = hosting::solo(&screen.game, &solo, settings)?;
        screen.enter(Destination::solo(), live);
    }
    Ok(screen)
}

pub(super) fn connect(game: Game, remote: &Remote, solo: Solo) -> Outcome<Screen> {
    let mut screen = at_title(game, Rc::new(solo), remote.clone());
    let room = screen.game.shell.client.room.clone();
    let settings = screen.settings_for(&Destination { room, ..Destination::online() });
    let (uplink, _) = joining::uplink(&screen.game, remote, settings, 0, Duration::ZERO)?;
    let (room, code) =
        (uplink.client.room().map(String::from), joining::option(&remote.url, "code"));
    screen.enter(Destination { room, code, ..Destination::online() }, Match { uplink, solo: None });
    Ok(screen)
}

pub(super) fn replay(
    game: Game,
    solo: Solo,
    replay: tickwind_sim::files::Replay,
) -> Result<Screen, tickwind_sim::files::FileError> {
    let remote = Remote::with(solo.conditions);
    at_title(game, Rc::new(solo), remote).watching(replay)
}
