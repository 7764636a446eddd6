//! A game for trying to break the store. There is one gem, which passes between players ten times a second.
//! One called `Hopper` takes it back and forth between the kept rooms `market` and `depot`.
//!
//! | to | |
//! | --- | --- |
//! | have it also lie on the floor | set `MARKET_FLOOR` |
//! | have each move counted in a shared value, and promised | set `MARKET_PROMISES` |
//! | see who has it, by the store alone | run `market census STORE ID...` |

use tickwind::prelude::*;
use tickwind::sim::Simulation;
use tickwind::store::{Kind, Location, Settings, Store, Transaction};

const ROOMS: [&str; 2] = ["market", "depot"];
const HOP_AFTER_TICKS: u64 = 20;

#[derive(Component, Clone, Copy, Default)]
struct Gem {
    moves: u64,
    /// How many of those were also counted in the store.
    counted: u64,
}

#[derive(Component, Clone, Default)]
struct Bag(Option<Gem>);

#[derive(Component, Clone)]
struct Arrived(Tick);

#[derive(Component, Clone, Default)]
struct Count(u64);

#[derive(Component, Clone)]
struct Promised(u64);

fn main() -> ExitCode {
    match &std::env::args().collect::<Vec<_>>()[..] {
        [_, command, store, players @ ..] if command == "census" => census(store, players),
        _ => game().run(),
    }
}

fn game() -> Game {
    let [has_floor, promises] =
        ["MARKET_FLOOR", "MARKET_PROMISES"].map(|it| std::env::var_os(it).is_some());
    Game::new("market")
        .tick_rate(20)
        .open_rooms(|name| ROOMS.contains(&name))
        .keep_rooms(|name| ROOMS.contains(&name))
        .profile::<Bag>()
        .on_start(|game| _ = (game.room() == "market").then(|| game.spawn(Gem::default())))
        .on_join(|game, player| {
            let arrived = Arrived(game.tick());
            game.insert(player, arrived);
        })
        .on_server(move |game| trade(game, has_floor, promises))
        .on_server(hop)
        .on_order(|_, Promised(moves)| println!("kept {moves}"))
}

fn trade(game: &mut Authority, has_floor: bool, promises: bool) {
    let players = game.query::<&Bag>().entities();
    let holder =
        players.iter().copied().find(|&it| game.get::<Bag>(it).is_some_and(|bag| bag.0.is_some()));
    let others: Vec<_> = players.into_iter().filter(|&it| Some(it) != holder).collect();
    if others.is_empty() || !game.tick().0.is_multiple_of(2) {
        return;
    }
    let taken = match holder {
        Some(holder) => game.get_mut::<Bag>(holder).and_then(|mut bag| bag.0.take()),
        None => game
            .query::<(Entity, &Gem)>()
            .iter()
            .next()
            .inspect(|it| game.despawn(it.0))
            .map(|it| *it.1),
    };
    let Some(gem) = taken else { return };
    let gem = Gem { moves: gem.moves + 1, counted: gem.counted + u64::from(promises) };
    let mut rng = game.world_rng("taker");
    let taker = others[rng.below(others.len() as u32) as usize];
    match has_floor && holder.is_some() && rng.chance(0.3) {
        true => _ = game.spawn(gem),
        false => game.insert(taker, Bag(Some(gem))),
    }
    println!("moved {}", gem.moves);
    if promises {
        game.submit_score("moves", taker, Scoring::Total, 1);
        game.update_value("moves", move |count: &mut Count| {
            count.0 += 1;
            Promised(gem.moves)
        });
    }
}

fn hop(game: &mut Authority) {
    let next = ROOMS[usize::from(game.room() == ROOMS[0])];
    for (entity, player, arrived) in game.query::<(Entity, &Player, &Arrived)>().iter() {
        if player.name == "Hopper" && game.tick().since(arrived.0) == HOP_AFTER_TICKS {
            game.insert_later(entity, Travel::to(next));
        }
    }
}

/// Prints each gem that the store has, as of one moment, and the two counts of promised moves.
fn census(store: &str, players: &[String]) -> ExitCode {
    let (location, rules): (Location, _) =
        (store.parse().expect("a file or a URL"), game().into_rules());
    let count = |store: &mut Transaction<'_>| {
        let mut gems = Vec::new();
        for player in players {
            let bag: Option<Bag> = tickwind::store::read_profile(store, player)?;
            gems.extend(bag.and_then(|bag| bag.0).map(|gem| (player.as_str(), gem)));
        }
        for room in ROOMS {
            let Some(save) = store.get(&Kind::Room.key(room))?.filter(|it| !it.data.is_empty())
            else {
                continue;
            };
            let saved = Simulation::load(rules.clone(), &save.data).expect("a save that opens");
            gems.extend(saved.world().query::<&Gem>().iter().map(|gem| (room, *gem)));
        }
        let value = tickwind::store::read_value::<Count>(store, "moves")?.unwrap_or_default().0;
        let scored: i64 = store.leaders("moves", 100)?.iter().map(|it| it.points).sum();
        let gems = gems.iter().map(
            |(at, it)| serde_json::json!({ "at": at, "moves": it.moves, "counted": it.counted }),
        );
        Ok(
            serde_json::json!({ "gems": gems.collect::<Vec<_>>(), "value": value, "scored": scored }),
        )
    };
    match Store::at(&location, "market", Settings::default(), 0).and_then(|store| store.run(count))
    {
        Ok(census) => println!("{census}"),
        Err(cause) => println!("{}", serde_json::json!({ "error": cause.to_string() })),
    }
    ExitCode::SUCCESS
}
