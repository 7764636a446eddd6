//! The hall's side: listing the match rooms, and sending each player to one.

use super::Lobbies;
use super::code::Code;
use crate::prelude::*;
use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;
use tickwind_net::is_entrance;
use tickwind_store::{Listing, Result, Transaction};

/// How often the list is read while anyone is in the hall.
const REFRESH_EVERY: Duration = Duration::from_secs(2);
/// How long the store's answer is waited for. None comes to a hall that has been saved and loaded meanwhile.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// The most rooms that it shows.
const MAX_LISTED: usize = 50;
/// How long a room is listed before it has opened and listed itself.
const OPENING_TIME: Duration = Duration::from_secs(15);
/// The wait after a wrong code, which makes guessing one slow.
const WRONG_CODE_PAUSE: Duration = Duration::from_secs(1);

/// Sent by a player in a hall. They then travel, or are sent a [`NoRoom`].
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FindRoom {
    /// The fullest public room of this mode that is about to play and has a seat, or else a new one.
    QuickPlay(String),
    /// A new room of this mode, which is listed.
    Public(String),
    /// A new room of this mode, which is found only by its code.
    Private(String),
    /// The room that has this code, or invitation link.
    Code(String),
}

/// Why a [`FindRoom`] has led nowhere, to show the player.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct NoRoom(pub String);

/// On one entity of a hall: the public rooms that have players, those about to play first.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct OpenRooms(pub Vec<OpenRoom>);

/// One of the [`OpenRooms`].
#[derive(Data, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpenRoom {
    /// To join it by.
    pub code: String,
    /// What is played there.
    pub mode: String,
    /// How many are there.
    pub players: u16,
    /// How many can play.
    pub seats: u16,
    /// Whether a newcomer would soon play, and not only watch.
    pub is_gathering: bool,
    /// The game's [own](Lobbies::details).
    pub details: Vec<(String, String)>,
}

/// Beside the [`OpenRooms`]: when to read them next.
#[derive(Component, Clone)]
struct NextRefresh(Tick);

/// On a player: what they have asked for that has yet to be looked up, and from when it may be.
#[derive(Component, Clone)]
struct Search {
    wish: Option<FindRoom>,
    free_at: Tick,
}

/// The store's answer: a room's name and its server's address.
#[derive(Component, Clone)]
struct Found(Entity, Option<(String, String)>);

pub(super) fn plugin(game: Game, lobbies: &Arc<Lobbies>) -> Game {
    let lobbies = lobbies.clone();
    game.replicate_as::<OpenRooms>(Share::to(Audience::Everyone))
        .message::<NoRoom>()
        .on_message(note_wish)
        .on_server(refresh)
        .on_server(move |game| search(game, &lobbies))
        .on_order(show_rooms)
        .on_order(send_on)
}

fn refresh(game: &mut Authority) {
    if !is_entrance(game.room()) || game.query::<&Account>().iter().next().is_none() {
        return;
    }
    let board =
        game.query::<(Entity, &NextRefresh)>().iter().next().map(|(entity, it)| (entity, it.0));
    let (board, due) = board.unwrap_or_else(|| (game.spawn(OpenRooms::default()), game.tick()));
    if game.tick() >= due {
        let retry = NextRefresh(after(game, ANSWER_TIMEOUT));
        game.insert(board, retry);
        game.with_store(|store| store.listings().map(open_rooms));
    }
}

fn open_rooms(mut listings: Vec<Listing>) -> OpenRooms {
    listings.sort_by_key(|it| (!it.is_gathering, it.players >= it.seats, Reverse(it.players)));
    let open =
        listings.into_iter().filter(|it| !it.is_private && it.players > 0).filter_map(|it| {
            let Listing { room, mode, players, seats, is_gathering, details, .. } = it;
            Some(OpenRoom {
                code: Code::of_room(&room)?.text(),
                mode,
                players,
                seats,
                is_gathering,
                details,
            })
        });
    OpenRooms(open.take(MAX_LISTED).collect())
}

fn show_rooms(game: &mut Authority, rooms: OpenRooms) {
    let next = after(game, REFRESH_EVERY);
    for board in game.query::<&OpenRooms>().entities() {
        game.set(board, rooms.clone());
        game.insert(board, NextRefresh(next));
    }
}

fn note_wish(game: &mut Authority, player: Entity, wish: FindRoom) {
    if !is_entrance(game.room()) {
        return refuse(game, player, "Rooms are found from the hall.");
    }
    let free_at = game.get::<Search>(player).map_or(game.tick(), |it| it.free_at);
    game.insert(player, Search { wish: Some(wish), free_at });
}

fn search(game: &mut Authority, lobbies: &Lobbies) {
    let is_due = |it: &Search| it.wish.is_some() && game.tick() >= it.free_at;
    let mut searches = game.query::<(Entity, &Search)>();
    let due: Vec<_> = searches
        .iter()
        .filter(|it| is_due(it.1))
        .map(|(player, it)| (player, it.wish.clone()))
        .collect();
    drop(searches);
    for (player, wish) in due {
        let free_at = after(game, ANSWER_TIMEOUT);
        game.insert(player, Search { wish: None, free_at });
        match wish.and_then(|wish| lookup(game, player, wish, lobbies)) {
            Some(find) => game.with_store(move |store| {
                Ok(Found(player, find(store)?.map(|it| (it.room, it.server))))
            }),
            None => send_on(game, Found(player, None)),
        }
    }
}

type Lookup = Box<dyn Fn(&mut Transaction<'_>) -> Result<Option<Listing>> + Send + Sync>;

/// `None` if it names no mode, or cannot be a code.
fn lookup(game: &Authority, player: Entity, wish: FindRoom, lobbies: &Lobbies) -> Option<Lookup> {
    let (mode, is_private, takes_any) = match wish {
        FindRoom::Code(text) => {
            let room = Code::read(&text)?.room();
            return Some(Box::new(move |store| store.listing(&room)));
        }
        FindRoom::QuickPlay(mode) => (mode, false, true),
        FindRoom::Public(mode) => (mode, false, false),
        FindRoom::Private(mode) => (mode, true, false),
    };
    let number = lobbies.modes.iter().position(|it| it.name == mode)?;
    let (seats, rng) = (*lobbies.modes[number].players.end(), game.rng(player, "room code"));
    Some(Box::new(move |store| {
        let mut listing = match if takes_any { fullest(store, &mode)? } else { None } {
            Some(listing) => listing,
            None => {
                let room = unused_room(store, number, is_private, rng.clone())?;
                Listing {
                    room,
                    mode: mode.clone(),
                    is_private,
                    is_gathering: true,
                    seats,
                    ..Listing::default()
                }
            }
        };
        // The seat is counted now, so that those who ask at the same moment neither miss nor crowd each other.
        listing.players += 1;
        store.list(&listing, OPENING_TIME)?;
        store.listing(&listing.room)
    }))
}

fn fullest(store: &mut Transaction<'_>, mode: &str) -> Result<Option<Listing>> {
    let has_seat = |it: &Listing| {
        it.mode == mode && !it.is_private && it.is_gathering && it.players < it.seats
    };
    Ok(store.listings()?.into_iter().filter(has_seat).max_by_key(|it| it.players))
}

fn unused_room(
    store: &mut Transaction<'_>,
    mode: usize,
    is_private: bool,
    mut rng: Rng,
) -> Result<String> {
    loop {
        let room = Code::draw(mode, is_private, &mut rng).room();
        if store.listing(&room)?.is_none() {
            return Ok(room);
        }
    }
}

fn send_on(game: &mut Authority, Found(player, found): Found) {
    match found {
        Some((room, server)) => game.insert(player, Travel::to(&room).on_server(&server)),
        None => {
            let free_at = after(game, WRONG_CODE_PAUSE);
            game.edit_later(player, move |search: &mut Search| search.free_at = free_at);
            refuse(game, player, "There is no such room. It may have closed.");
        }
    }
}

fn after(game: &Authority, wait: Duration) -> Tick {
    game.tick() + game.rules().ticks_in(wait)
}

fn refuse(game: &Authority, player: Entity, why: &str) {
    game.get::<Player>(player).inspect(|it| game.send(To::One(it.id), NoRoom(why.into())));
}
