//! Leaderboards, bans and shared values. The store works on a thread that can run no script, so a
//! change is one of a few that it knows, and an answer names the handler that is to get it.

use crate::named::Named;
use crate::table::functions;
use std::time::Duration;
use tickwind::prelude::*;

/// Which `onAnswer` function is to be told, and of whom.
#[derive(Data, Clone)]
pub(super) struct Reply {
    pub topic: String,
    entity: Option<Entity>,
}

#[derive(Data, Clone)]
struct Leader {
    place: u32,
    name: String,
    points: i64,
}

#[derive(Data, Clone)]
pub(super) struct StoreAnswer {
    pub reply: Reply,
    /// What the key now holds.
    value: Option<String>,
    /// Whether this request changed it.
    is_changed: bool,
    leaders: Vec<Leader>,
}

#[derive(Data, Clone, Default)]
struct ScriptValue(Option<String>);

internal_components!(StoreAnswer, ScriptValue);

impl Reply {
    fn with_value(&self, value: Option<String>, is_changed: bool) -> StoreAnswer {
        StoreAnswer { reply: self.clone(), value, is_changed, leaders: Vec::new() }
    }

    fn with_ranks(&self, ranks: impl IntoIterator<Item = Rank>) -> StoreAnswer {
        let leader = |it: Rank| Leader { place: it.place as u32, name: it.name, points: it.points };
        StoreAnswer {
            leaders: ranks.into_iter().map(leader).collect(),
            ..self.with_value(None, false)
        }
    }
}

/// `change` gives the new value, or `None` to leave the old.
fn update(
    game: &Authority,
    key: &str,
    reply: Option<Reply>,
    change: impl Fn(Option<&str>) -> Option<String> + Send + Sync + 'static,
) {
    let apply = move |held: &mut ScriptValue| {
        change(held.0.as_deref()).map(|new| held.0 = Some(new)).is_some()
    };
    match reply {
        None => game.update_value(key, move |held: &mut ScriptValue| _ = apply(held)),
        Some(reply) => game.update_value(key, move |held: &mut ScriptValue| {
            let is_changed = apply(held);
            reply.with_value(held.0.clone(), is_changed)
        }),
    }
}

fn account_of(game: &Authority, player: Entity) -> crate::Outcome<Account> {
    game.get::<Account>(player)
        .map(|it| it.clone())
        .ok_or_else(|| "only a person's entity has an account".into())
}

functions! {
    AUTHORITY: "Authority", game = authority;

    /// Counts a result towards a player's score on a leaderboard. A bot's is left out.
    fn submit_score(board: String, player: Entity, scoring: Named<Scoring>, points: i64) {
        game.submit_score(&board, player, scoring.0, points)
    }
    /// Answers with the first `count` of a leaderboard.
    fn read_leaders(board: String, count: u16, reply: Reply) {
        game.read_leaders(&board, count.into(), move |ranks| reply.with_ranks(ranks))
    }
    /// Answers with a player's own place, as the only leader, if they have one.
    fn read_rank(board: String, player: Entity, reply: Reply) {
        game.read_rank(&board, &account_of(game, player)?, move |rank| reply.with_ranks(rank))
    }
    /// Answers with the text that all rooms share under a key.
    fn read_value(key: String, reply: Reply) {
        game.read_value(&key, move |held: Option<ScriptValue>| reply.with_value(held.and_then(|it| it.0), false))
    }
    /// Sets that text.
    fn set_value(key: String, value: String, reply: Option<Reply>) { update(game, &key, reply, move |_| Some(value.clone())) }
    /// Sets it only if it is still `expected`, with no other change in between on any server.
    fn swap_value(key: String, expected: Option<String>, value: String, reply: Option<Reply>) {
        update(game, &key, reply, move |held| (held == expected.as_deref()).then(|| value.clone()))
    }
    /// Adds to it in the same way, as a number that starts at 0. Text that is no number is left as it is.
    fn add_to_value(key: String, amount: f64, reply: Option<Reply>) {
        update(game, &key, reply, move |held| {
            let sum = held.map_or(Some(0.0), |it| it.parse::<f64>().ok())? + amount;
            sum.is_finite().then(|| sum.to_string())
        })
    }
    /// Deletes it.
    fn delete_value(key: String) { game.delete_value(&key) }
    /// Writes the room's profiles and its save at once, and answers when they are safe.
    fn keep_now(reply: Reply) { game.keep_now(reply.with_value(None, false)) }
    /// Keeps a player out of every room, for good or for some seconds, and tells them why.
    fn ban(player: Entity, reason: String, seconds: Option<u32>) {
        game.ban(&account_of(game, player)?, &reason, seconds.map(|it| Duration::from_secs(it.into())))
    }
}
