//! A whole match in one process, on a made-up clock.

mod seat;
pub(crate) mod stage;
mod store;
mod widgets;
mod wire;

pub use seat::Seat;

use crate::game::Definition;
use crate::screen::preferences::Memory;
use crate::{ConnectionState, Destination, Game, Screen};
use std::rc::Rc;
use std::time::Duration;
use tickwind_ecs::World;
use tickwind_host::{Hub, Keeper};
use tickwind_math::{Rng, vec2};
use tickwind_net::{JoinRequest, Server, ServerEvent};
use tickwind_sim::files::Recorder;
use tickwind_sim::{Assets, Rules, Simulation};
use tickwind_store::Store;
use tickwind_transport::{Conditions, Simulated};
use wire::WireLauncher;

/// A lab has no secrets to keep, and must repeat itself.
const ENTROPY: [u8; 32] = [0; 32];

/// A server and any number of clients, joined by simulated links. Time passes only in
/// [`run`](Self::run), and the same seed always gives the same match.
///
/// ```
/// # use tickwind::prelude::*;
/// # use std::time::Duration;
/// let mut lab = Lab::new(Game::new("empty"), 1);
/// let player = lab.join(Conditions::new(Duration::from_millis(150), 0.05));
/// lab.run(5.0);
/// assert_eq!(lab.server().players(), 1);
/// assert_eq!(lab.seat(player).client().stats().corrections, 0);
/// ```
pub struct Lab {
    game: Definition,
    /// One for each room, `main` first.
    hubs: Vec<Hub>,
    assets: Assets,
    store: Store,
    clock: store::Clock,
    seats: Vec<Seat>,
    rng: Rng,
    now: Duration,
    ticks: u64,
}

impl Lab {
    /// A server with no players and no bots.
    pub fn new(game: Game, seed: u64) -> Self {
        let assets = crate::launch::folder::assets(&game.rules);
        Self::with(game, |rules| Simulation::start(rules, assets, seed))
    }

    /// As [`new`](Self::new), with a private room of this mode of the game's [lobbies](Game::lobbies) in place of
    /// `main`. Players and bots go straight there.
    ///
    /// # Panics
    /// If the game has no such mode.
    pub fn in_match(game: Game, mode: &str, seed: u64) -> Self {
        let Some((_, room)) =
            game.shell.presets.match_rooms.iter().find(|it| it.0 == mode).cloned()
        else {
            panic!("the game's lobbies have no mode {mode:?}")
        };
        let assets = crate::launch::folder::assets(&game.rules).in_room(&room);
        let game = game.client(|client| client.room = Some(room.clone()));
        let game = game.open_rooms(move |asked| asked == room);
        Self::with(game, |rules| Simulation::start(rules, assets, seed))
    }

    /// A server whose world is made by `start`, which may load a save or add models.
    pub fn with(game: Game, start: impl FnOnce(std::sync::Arc<Rules>) -> Simulation) -> Self {
        let game = game.define();
        let simulation = start(game.rules.clone());
        Self::around(game, simulation)
    }

    pub(crate) fn around(game: Definition, simulation: Simulation) -> Self {
        tickwind_plugins::bake_between_ticks(simulation.observer());
        let rng = Rng::new(simulation.seed());
        let (clock, store) = store::Clock::with_store();
        let keeper = Keeper::open(&game.hosted(), simulation.observer().room(), &store)
            .expect("a new store holds nothing");
        Self {
            assets: simulation.observer().assets().clone(),
            hubs: vec![Hub::new(game.hosted(), keeper, simulation, ENTROPY, Duration::ZERO)],
            store,
            clock,
            game,
            seats: Vec::new(),
            rng,
            now: Duration::ZERO,
            ticks: 0,
        }
    }

    /// Adds a player over a link with these conditions, and gives its number for [`seat`](Self::seat).
    pub fn join(&mut self, conditions: Conditions) -> usize {
        self.add_player(self.game.clone(), None, conditions)
    }

    /// As [`join`](Self::join), for a player who starts at the game's [title screen](Game::on_title).
    pub fn visit(&mut self, conditions: Conditions) -> usize {
        self.add_seat(self.game.clone(), conditions)
    }

    /// Closes a seat's program and starts it again at the title screen, with the preferences that it has kept.
    pub fn revisit(&mut self, seat: usize) {
        let seat = &mut self.seats[seat];
        let launcher = WireLauncher {
            line: seat.line.clone(),
            seed: self.rng.bits(),
            own_store: seat.own_store.clone(),
        };
        let store = Box::new(seat.preferences.clone());
        (seat.screen, seat.stage) =
            (Screen::new(seat.screen.game.clone(), Box::new(launcher), store), Default::default());
    }

    /// Ends a seat's program with no goodbye and starts it again, as reloading a page does.
    pub fn reload(&mut self, seat: usize) {
        let destination = self.seats[seat].screen.data.itinerary.destination.clone();
        self.seats[seat].cut();
        self.revisit(seat);
        self.seats[seat].mend();
        self.set_off(seat, destination);
    }

    /// Adds a seat that joins from the same browser as this one, as a second tab does.
    pub fn open_tab(&mut self, seat: usize, destination: Destination) -> usize {
        let Seat { screen, conditions, preferences, .. } = &self.seats[seat];
        let (game, preferences) = (screen.game.clone(), preferences.clone());
        let tab = self.add_seat(game, *conditions);
        self.seats[tab].preferences = preferences;
        self.revisit(tab);
        self.set_off(tab, destination);
        tab
    }

    /// As [`join`](Self::join), for a player who asks for a room as `?room=` does. Rooms open when
    /// someone comes, with no bots, and stay open.
    pub fn join_room(&mut self, room: &str, conditions: Conditions) -> usize {
        self.add_player(self.game.clone(), Some(room), conditions)
    }

    /// As [`join`](Self::join), with a client built from another game, or from the same one with a
    /// name or a token.
    pub fn join_with(&mut self, game: Game, conditions: Conditions) -> usize {
        self.add_player(game.define(), None, conditions)
    }

    fn add_player(
        &mut self,
        game: Definition,
        room: Option<&str>,
        conditions: Conditions,
    ) -> usize {
        let room = room.map(String::from).or(game.shell.client.room.clone());
        let number = self.add_seat(game, conditions);
        self.set_off(number, Destination { room, ..Destination::online() });
        number
    }

    pub(crate) fn set_off(&mut self, seat: usize, destination: Destination) {
        let screen = &mut self.seats[seat].screen;
        screen.set_off(destination, screen.game.shell.client.journey.clone());
        screen.finish_starting(self.now);
    }

    fn add_seat(&mut self, game: Definition, conditions: Conditions) -> usize {
        let (line, preferences) = (Rc::default(), Memory::default());
        let own_store = crate::launch::forgetful_store();
        let launcher = WireLauncher {
            line: Rc::clone(&line),
            seed: self.seats.len() as u64,
            own_store: own_store.clone(),
        };
        let mut view = tickwind_view::View::default();
        view.viewport = vec2(1280.0, 720.0);
        self.seats.push(Seat {
            screen: Screen::new(game, Box::new(launcher), Box::new(preferences.clone())),
            preferences,
            own_store,
            stage: Default::default(),
            view,
            line,
            conditions,
            peer: None,
            room: 0,
            frame_gap: Some(Duration::from_secs(1) / 60),
            next_frame: self.now + Duration::from_secs_f32(self.rng.unit() / 60.0),
            events: Vec::new(),
            told_page: Vec::new(),
        });
        self.seats.len() - 1
    }

    /// Seats bots that think with the game's [`bots`](Game::bots) function.
    pub fn add_bots(&mut self, count: usize) {
        self.hubs[0].add_bots(count);
    }

    /// Starts to record the match. Call it before the first [`run`](Self::run).
    pub fn record(&mut self) {
        self.record_from(None);
    }

    /// The same for a world that was loaded from `save`.
    pub(crate) fn record_from(&mut self, save: Option<tickwind_ecs::wire::Bytes>) {
        self.hubs[0].recorder = Some(Recorder::new(self.hubs[0].server.last_tick().0, save));
    }

    /// Takes the bytes of the recording since the last call.
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.hubs[0].recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    /// Lets this many seconds pass.
    pub fn run(&mut self, seconds: f64) {
        self.run_watching(seconds, |_, _| {});
    }

    /// Lets this many seconds pass, and calls `watch` after each frame with that seat's number,
    /// and after each tick of the server with `None`.
    ///
    /// # Panics
    /// If the server's sync test is on and finds a desync.
    pub fn run_watching(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self, Option<usize>)) {
        let end = self.now + Duration::from_secs_f64(seconds);
        loop {
            let next_tick = Duration::from_secs_f64(
                (self.ticks + 1) as f64 / f64::from(self.game.rules.tick_rate),
            );
            let drawing =
                self.seats.iter().enumerate().filter(|(_, seat)| seat.frame_gap.is_some());
            let frames =
                drawing.map(|(number, seat)| (seat.next_frame.max(self.now), Some(number)));
            let (time, who) = frames.fold((next_tick, None), Ord::min);
            self.now = time.min(end);
            if time > end {
                return;
            }
            match who {
                Some(number) => self.draw(number),
                None => {
                    self.ticks += 1;
                    self.tick(time);
                }
            }
            watch(self, who);
        }
    }

    /// Runs until every seat is playing, but for those that stay at the title screen.
    ///
    /// # Panics
    /// If one is turned away, or that takes over a minute.
    pub fn run_until_playing(&mut self) {
        let deadline = self.now + Duration::from_secs(60);
        let is_settled =
            |state: &_| matches!(state, ConnectionState::Playing | ConnectionState::Title);
        // A press that is yet to be read, or a join that is yet to be made, takes a frame or two.
        if self.seats.iter().any(|seat| seat.connection() == ConnectionState::Title) {
            self.run(0.05);
        }
        while let Some(state) = self.seats.iter().map(Seat::connection).find(|it| !is_settled(it)) {
            let is_out =
                matches!(state, ConnectionState::Refused { .. } | ConnectionState::Dropped { .. });
            assert!(self.now < deadline && !is_out, "a seat is stuck at {state:?}");
            self.run(0.05);
        }
    }

    fn tick(&mut self, now: Duration) {
        self.clock.advance(now);
        self.store.poll();
        for number in 0..self.hubs.len() {
            self.hubs[number].tick(now).unwrap_or_else(|desync| panic!("{desync}"));
            if self.hubs[number].lease_loss().is_some() {
                self.hubs[number] = self.start(self.hubs[number].server.room().to_owned());
                self.seats
                    .iter_mut()
                    .filter(|seat| seat.room == number)
                    .for_each(|seat| seat.peer = None);
            }
        }
    }

    fn draw(&mut self, number: usize) {
        if !self.seats[number].line.borrow().dialled.is_empty() {
            let room = self.seats[number].screen.hello().and_then(|hello| self.room_of(&hello));
            self.seats[number].room = room.map_or(0, |room| self.open(&room));
        }
        let (seat, now) = (&mut self.seats[number], self.now);
        let hub = &mut self.hubs[seat.room];
        // The server's end simulates the link, so that packets travel on while the client draws nothing.
        for link in seat.line.borrow_mut().dialled.drain(..) {
            seat.peer = Some(
                hub.add_link(now, Box::new(Simulated::new(link, seat.conditions, self.rng.bits()))),
            );
        }
        hub.poll(now, seat.peer);
        seat.draw(now);
        hub.poll(now, seat.peer);
        seat.next_frame = now + seat.frame_gap.unwrap_or_default();
    }

    /// Where a hello leads. One that is to be refused leads to no room, and the first refuses it. Its player
    /// leaves any other.
    fn room_of(&mut self, hello: &[u8]) -> Option<String> {
        let mut settings = self.game.shell.server.clone();
        settings.travel_key.get_or_insert(ENTROPY);
        let request = JoinRequest::read(hello, &self.game.rules, &settings, self.now)?.ok()?;
        let seated = self.hubs.iter().find(|hub| hub.server.roster().has(&request));
        let room = seated.map(|hub| hub.server.room().to_owned()).or(request.room);
        let bound_for = room.clone().unwrap_or_else(|| self.hubs[0].server.room().into());
        let others = self.hubs.iter_mut().filter(|hub| hub.server.room() != bound_for);
        for (hub, account) in others.zip(request.account.iter().cycle()) {
            hub.hand_on(self.now, account);
        }
        room
    }

    /// The number of a room, which is opened if need be.
    fn open(&mut self, room: &str) -> usize {
        self.hubs.iter().position(|hub| hub.server.room() == room).unwrap_or_else(|| {
            let hub = self.start(room.into());
            self.hubs.push(hub);
            self.hubs.len() - 1
        })
    }

    fn start(&mut self, room: String) -> Hub {
        let (assets, seed) = (self.assets.clone(), self.rng.bits());
        let hub = crate::launch::open_room(self.game.hosted(), &room, &self.store, assets, seed);
        let hub = hub.unwrap_or_else(|cause| panic!("{cause}"));
        tickwind_plugins::bake_between_ticks(hub.server.simulation().observer());
        hub
    }

    /// The time since the lab was made.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The player with this number.
    pub fn seat(&mut self, number: usize) -> &mut Seat {
        &mut self.seats[number]
    }

    /// As [`Seat::cut`], but the server learns of it at once, as when a socket is reset.
    pub fn break_link(&mut self, seat: usize) {
        let seat = &mut self.seats[seat];
        seat.cut();
        seat.peer
            .take()
            .into_iter()
            .for_each(|peer| self.hubs[seat.room].lose_link(self.now, peer));
    }

    /// The server of the room with this name, or else of the one that asking for it leads to, if
    /// that has been opened.
    pub fn room(&mut self, name: &str) -> Option<&mut Server> {
        let find = |name: &str| self.hubs.iter().position(|hub| hub.server.room() == name);
        let number = find(name).or_else(|| find(&self.game.shell.server.room_for(name)))?;
        Some(&mut self.hubs[number].server)
    }

    /// The server of `main`, which is the room that all other calls mean.
    pub fn server(&mut self) -> &mut Server {
        &mut self.hubs[0].server
    }

    /// The server's entities, to read or to edit between ticks.
    pub fn world(&mut self) -> &mut World {
        self.hubs[0].server.last_tick().0.world_mut()
    }

    /// Takes all that has happened on the server since the last call.
    pub fn take_events(&mut self) -> Vec<ServerEvent> {
        std::mem::take(&mut self.hubs[0].events)
    }
}
