//! A match room's side: gathering, the countdown, play, results, and again.

use super::code::Code;
use super::{Lobbies, Mode};
use crate::prelude::*;
use std::cell::Ref;
use std::sync::Arc;
use std::time::Duration;
use tickwind_store::Listing;

/// How often a room tells its host how it is to be listed.
const LIST_EVERY: Duration = Duration::from_millis(250);

/// On one entity of a match room, and sent to all who are there.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Round {
    /// What others join the room by.
    pub code: String,
    /// What is played here.
    pub mode: String,
    /// Whether the room is left out of the list.
    pub is_private: bool,
    /// How many it takes to play.
    pub fewest: u16,
    /// How many can.
    pub seats: u16,
    /// How many rounds have started.
    pub number: u32,
    /// Where it stands.
    pub stage: Stage,
    /// The tick at which it came to that stage.
    pub since: Tick,
    /// The tick at which it will go on to the next, if that is known.
    pub until: Option<Tick>,
    /// The last round's names and points, as they were given to [`end_round`](EndRound::end_round).
    pub results: Vec<(String, i64)>,
}

/// Where a [`Round`] stands.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Waiting for enough players, and for them to be ready.
    Gathering,
    /// About to start.
    Countdown,
    /// Until the game ends it.
    Playing,
    /// Over.
    Results,
}

/// On each player of a match room, and sent to all who are there.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Participation {
    /// Has a seat, and has yet to say that they are ready.
    Waiting,
    /// Has said so. A bot always has.
    Ready,
    /// Is in the round that is being played.
    Playing,
    /// Came late, or found no seat.
    Watching,
}

/// Sent by a player who has a seat, between rounds.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetReady(pub bool);

/// Beside the [`Round`]: the results that the game has ended it with.
#[derive(Component, Clone)]
struct Ending(Vec<(String, i64)>);

/// Beside the [`Round`], once a player has come.
#[derive(Component, Clone)]
struct Visited;

/// Reading the round, from any system or frame.
pub trait Rounds {
    /// `None` unless this is a match room.
    fn round(&self) -> Option<Ref<'_, Round>>;

    /// Whether a round is being played.
    fn is_in_round(&self) -> bool {
        self.round().is_some_and(|round| round.stage == Stage::Playing)
    }
}

impl Rounds for Observer {
    fn round(&self) -> Option<Ref<'_, Round>> {
        self.get(entity_of_round(self)?)
    }
}

/// Ending the round, from a server system.
pub trait EndRound {
    /// Ends it with this tick, and shows these players and their points, in this order.
    fn end_round(&mut self, results: impl IntoIterator<Item = (Entity, i64)>);
}

impl EndRound for Authority {
    fn end_round(&mut self, results: impl IntoIterator<Item = (Entity, i64)>) {
        let Some(entity) = entity_of_round(self).filter(|_| self.is_in_round()) else {
            return self.fault_once(
                "`end_round` was called while no round was being played; check `is_in_round` first"
                    .into(),
            );
        };
        let named = |(player, points)| Some((self.get::<Player>(player)?.name.clone(), points));
        let ending = Ending(results.into_iter().filter_map(named).collect());
        self.insert(entity, ending);
    }
}

fn entity_of_round(world: &Observer) -> Option<Entity> {
    world.query::<Entity>().with::<Round>().iter().next()
}

pub(super) fn plugin(game: Game, lobbies: &Arc<Lobbies>) -> Game {
    let (everyone, for_opening, lobbies) =
        (Share::to(Audience::Everyone), lobbies.clone(), lobbies.clone());
    game.replicate_as::<Round>(everyone)
        .replicate_as::<Participation>(everyone)
        .replicate_as::<Player>(everyone)
        .on_start(move |game| open(game, &for_opening))
        .on_message(set_ready)
        .on_server_in(Phase::Late, move |game| advance(game, &lobbies))
}

fn open(game: &mut Authority, lobbies: &Lobbies) {
    let Some(code) = Code::of_room(game.room()) else { return };
    let (number, is_private) = code.kind();
    let Some(Mode { name, players }) = lobbies.modes.get(number) else { return };
    let round = Round {
        code: code.text(),
        mode: name.clone(),
        is_private,
        fewest: *players.start(),
        seats: *players.end(),
        number: 0,
        stage: Stage::Gathering,
        since: game.tick(),
        until: None,
        results: Vec::new(),
    };
    game.spawn(round.clone());
    lobbies.on_open.iter().for_each(|build| build(game, &round));
}

fn set_ready(game: &mut Authority, player: Entity, SetReady(is_ready): SetReady) {
    let has_seat = game
        .get(player)
        .is_some_and(|it| matches!(*it, Participation::Waiting | Participation::Ready));
    if has_seat {
        game.set(player, if is_ready { Participation::Ready } else { Participation::Waiting });
    }
}

fn advance(game: &mut Authority, lobbies: &Lobbies) {
    let Some((entity, mut round)) = entity_of_round(game).zip(game.round().map(|it| it.clone()))
    else {
        return;
    };
    assign_seats(game, &round);
    let (now, stage) = (game.tick(), round.stage);
    let after = |wait| Some(now + game.rules().ticks_in(wait));
    let [waiting, ready, playing] =
        [Participation::Waiting, Participation::Ready, Participation::Playing]
            .map(|it| game.find(&it));
    // Bots do not start without the people whom they are there for.
    let is_wanted = waiting.is_empty() || ready.iter().any(|&it| game.has::<Account>(it));
    let (is_enough, is_over) = (
        is_wanted && ready.len() >= round.fewest.into(),
        round.until.is_some_and(|until| now >= until),
    );
    (round.stage, round.until) = match stage {
        Stage::Gathering | Stage::Countdown if !is_enough => (Stage::Gathering, None),
        Stage::Gathering if waiting.is_empty() || is_over => {
            (Stage::Countdown, after(lobbies.countdown))
        }
        Stage::Gathering => {
            (stage, round.until.or(after(lobbies.patience)).filter(|_| !round.is_private))
        }
        Stage::Countdown if round.is_private && !waiting.is_empty() => (Stage::Gathering, None),
        Stage::Countdown if is_over => (Stage::Playing, None),
        Stage::Playing if playing.is_empty() || game.has::<Ending>(entity) => {
            (Stage::Results, after(lobbies.results))
        }
        Stage::Results if waiting.is_empty() || is_over => (Stage::Gathering, None),
        _ => (stage, round.until),
    };
    let entered = Some(round.stage).filter(|new| *new != stage);
    round.since = entered.map_or(round.since, |_| now);
    match entered {
        Some(Stage::Playing) => {
            round.number += 1;
            game.set(entity, round.clone());
            ready.iter().for_each(|&player| game.set(player, Participation::Playing));
            waiting.iter().for_each(|&player| game.set(player, Participation::Watching));
            lobbies.on_round_start.iter().for_each(|start| start(game, &ready));
        }
        Some(Stage::Results) => {
            round.results = game.remove::<Ending>(entity).map(|it| it.0).unwrap_or_default();
            game.set(entity, round.clone());
            playing.iter().for_each(|&player| game.set(player, Participation::Waiting));
            lobbies.on_round_end.iter().for_each(|end| end(game, &playing));
        }
        _ => game.set(entity, round.clone()),
    }
    if now.0.is_multiple_of(game.rules().ticks_in(LIST_EVERY)) {
        list(game, entity, round, lobbies);
    }
}

/// Between rounds, gives each free seat to one who watches, people before bots.
fn assign_seats(game: &mut Authority, round: &Round) {
    let mut players = game.query::<&Player>().entities();
    players.sort_by_key(|&player| {
        (
            !game.has::<Account>(player),
            game.get::<Participation>(player).is_none_or(|it| *it == Participation::Watching),
        )
    });
    for (place, player) in players.into_iter().enumerate() {
        let before = game.get::<Participation>(player).map(|it| *it);
        let now = match before {
            _ if round.stage == Stage::Playing => before.unwrap_or(Participation::Watching),
            _ if place >= round.seats.into() => Participation::Watching,
            _ if !game.has::<Account>(player) => Participation::Ready,
            Some(Participation::Ready) => Participation::Ready,
            _ => Participation::Waiting,
        };
        if before != Some(now) {
            game.insert(player, now);
        }
    }
}

fn list(
    game: &mut Authority,
    entity: Entity,
    Round { mode, is_private, seats, stage, .. }: Round,
    lobbies: &Lobbies,
) {
    let (players, details) = (game.query::<&Account>().count() as u16, (lobbies.details)(game));
    // Until its first player is in, the listing that the hall made stands, which counts those on the way.
    if players > 0 && !game.has::<Visited>(entity) {
        game.insert(entity, Visited);
    }
    if game.has::<Visited>(entity) {
        let is_gathering = matches!(stage, Stage::Gathering | Stage::Results);
        game.list_room(Listing {
            mode,
            is_private,
            is_gathering,
            players,
            seats,
            details,
            ..Listing::default()
        });
    }
}
