//! A screen for a window: at its title, alone, on a server or on a replay.

use super::arguments::{Remote, Solo};
use super::{Outcome, hosting, joining, preferences};
use crate::game::Definition;
use crate::screen::{Launcher, Match, Starting, at_once};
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

    fn has_server(&self) -> bool {
        !self.remote.url.is_empty()
    }
}

fn at_title(game: Game, solo: Rc<Solo>, remote: Remote) -> Screen {
    let (store, name) = (preferences::File::of(&game.rules.name), solo.player.name.clone());
    let game = hosting::define(game, &solo.world);
    let mut screen = Screen::new(game, Box::new(WindowLauncher { solo, remote }), Box::new(store));
    screen.data.itinerary.name = name.unwrap_or(screen.data.itinerary.name.clone());
    screen
}

fn settings_of(screen: &Screen) -> ClientSettings {
    let mut settings = screen.game.shell.client.clone();
    settings.name.clone_from(&screen.data.itinerary.name);
    settings
}

/// What goes wrong at the start is an error of the command, and not a dialog in a window.
pub(super) fn solo(game: Game, solo: Solo, shows_title: bool) -> Outcome<Screen> {
    let shows_title = shows_title && !game.shell.title_systems.is_empty();
    let (remote, solo) = (Remote::with(solo.conditions), Rc::new(solo));
    let mut screen = at_title(game, solo.clone(), remote);
    if !shows_title {
        let mut settings = settings_of(&screen);
        settings.room = None;
        let live = hosting::solo(&screen.game, &solo, settings)?;
        screen.enter(Destination::solo(), live);
    }
    Ok(screen)
}

pub(super) fn connect(game: Game, remote: &Remote, solo: Solo) -> Outcome<Screen> {
    let mut screen = at_title(game, Rc::new(solo), remote.clone());
    let (uplink, _) =
        joining::uplink(&screen.game, remote, settings_of(&screen), 0, Duration::ZERO)?;
    let room = uplink.client.room().map(String::from);
    screen.enter(Destination { room, ..Destination::online() }, Match { uplink, solo: None });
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
