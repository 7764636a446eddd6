//! Lobbies and matchmaking: a list of rooms, private rooms with a code, quick play, and rounds.
//!
//! Players come in at a *hall*, which is `main` or a copy of it. From there they travel to a *match room*,
//! which plays one [`Round`] after another. It is all ordinary game code, on [`Keep`] and
//! [`Travel`], and `docs/lobbies.md` describes it.

mod code;
mod hall;
mod round;
mod screens;

pub use hall::{FindRoom, NoRoom, OpenRoom, OpenRooms};
pub use round::{EndRound, Participation, Round, Rounds, SetReady, Stage};

use crate::prelude::*;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

type RoomHook = Box<dyn Fn(&mut Authority, &Round) + Send + Sync>;
type RoundHook = Box<dyn Fn(&mut Authority, &[Entity]) + Send + Sync>;
type Addition = Box<dyn Fn(&mut Frame, &Widget) + Send + Sync>;
type Details = Box<dyn Fn(&Observer) -> Vec<(String, String)> + Send + Sync>;

/// What a game's lobbies are like. Give it to [`Game::lobbies`].
#[must_use]
pub struct Lobbies {
    modes: Vec<Mode>,
    countdown: Duration,
    results: Duration,
    patience: Duration,
    has_screens: bool,
    details: Details,
    on_open: Vec<RoomHook>,
    on_round_start: Vec<RoundHook>,
    on_round_end: Vec<RoundHook>,
    in_screens: Vec<Addition>,
}

struct Mode {
    name: String,
    players: RangeInclusive<u16>,
}

impl Lobbies {
    /// With one mode, for so many players. Any more who come watch.
    pub fn new(mode: &str, players: RangeInclusive<u16>) -> Self {
        let [countdown, results, patience] = [3, 10, 30].map(Duration::from_secs);
        let (modes, on_open, on_round_start, on_round_end, in_screens) = Default::default();
        let details = Box::new(|_: &Observer| Vec::new());
        let has_screens = true;
        Self {
            modes,
            countdown,
            results,
            patience,
            has_screens,
            details,
            on_open,
            on_round_start,
            on_round_end,
            in_screens,
        }
        .mode(mode, players)
    }

    /// Adds another mode.
    ///
    /// # Panics
    /// If its name is taken, it is for no number of players from 1 up, or there are already 14.
    pub fn mode(mut self, name: &str, players: RangeInclusive<u16>) -> Self {
        assert!(self.modes.iter().all(|it| it.name != name), "two modes are named {name:?}");
        assert!(
            *players.start() > 0 && !players.is_empty(),
            "the mode {name:?} needs a range of players such as 2..=4"
        );
        assert!(
            self.modes.len() < code::MAX_MODES,
            "a game can have at most {} modes",
            code::MAX_MODES
        );
        self.modes.push(Mode { name: name.into(), players });
        self
    }

    /// Sets the wait between everyone being ready and the round. 3 s unless set.
    pub fn countdown(self, countdown: Duration) -> Self {
        Self { countdown, ..self }
    }

    /// Sets how long results are shown, unless everyone is ready sooner. 10 s unless set.
    pub fn results(self, results: Duration) -> Self {
        Self { results, ..self }
    }

    /// Sets how long a public room that has enough who are ready waits for the rest. 30 s unless set.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Sets what the list shows of a room besides its mode and players: captions, each with a text.
    pub fn details(
        self,
        describe: impl Fn(&Observer) -> Vec<(String, String)> + Send + Sync + 'static,
    ) -> Self {
        Self { details: Box::new(describe), ..self }
    }

    /// Adds a function that runs as a match room opens, to build the level of its mode.
    pub fn on_open(
        mut self,
        build: impl Fn(&mut Authority, &Round) + Send + Sync + 'static,
    ) -> Self {
        self.on_open.push(Box::new(build));
        self
    }

    /// Adds a function that is given those who play, as each round starts. Give them bodies here.
    pub fn on_round_start(
        mut self,
        start: impl Fn(&mut Authority, &[Entity]) + Send + Sync + 'static,
    ) -> Self {
        self.on_round_start.push(Box::new(start));
        self
    }

    /// Adds a function that is given those of them who are still there, after [`end_round`](EndRound::end_round)
    /// or when the last has left.
    pub fn on_round_end(
        mut self,
        end: impl Fn(&mut Authority, &[Entity]) + Send + Sync + 'static,
    ) -> Self {
        self.on_round_end.push(Box::new(end));
        self
    }

    /// Adds a function that puts widgets of the game's own, such as a shop's button, in the ready-made screens of
    /// the hall, of gathering and of results. [`round`](Rounds::round) tells which it is.
    pub fn in_screens(mut self, add: impl Fn(&mut Frame, &Widget) + Send + Sync + 'static) -> Self {
        self.in_screens.push(Box::new(add));
        self
    }

    /// Leaves out the ready-made screens, for a game that has its own.
    pub fn without_screens(self) -> Self {
        Self { has_screens: false, ..self }
    }
}

impl Game {
    /// Has players find each other from a hall, and play rounds in rooms of their own.
    pub fn lobbies(mut self, lobbies: Lobbies) -> Self {
        self.shell.needs_store = true;
        let rooms = lobbies.modes.iter().enumerate().map(|(number, mode)| {
            (mode.name.clone(), code::Code::draw(number, true, &mut Rng::new(0)).room())
        });
        self.shell.presets.match_rooms = rooms.collect();
        let lobbies = Arc::new(lobbies);
        let game = round::plugin(hall::plugin(self, &lobbies), &lobbies)
            .on_screen(screens::forget_invitation)
            .on_frame(screens::remember_room);
        match lobbies.has_screens {
            true => screens::plugin(game, lobbies),
            false => game,
        }
    }
}
