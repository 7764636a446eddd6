//! What a game's server systems can ask of the store.

use super::stored;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_ecs::{Component, Entity};
use tickwind_sim::{Account, Authority, Message, Player};
use tickwind_store::{Errand, Error, Kind, Listing, Rank, Result, Scoring, Transaction};

/// A larger shared value would hold up every room that writes while it does.
const MAX_VALUE_BYTES: usize = 1 << 20;
/// The most rows of a leaderboard in one answer, which is recorded.
const MAX_LEADERS: usize = 1000;

pub(super) enum Request {
    Errand(Errand),
    Evict(Account, String),
    List(Listing),
}

/// What the store can answer with: a component, which goes to the game's `on_order` function for its type
/// in a later tick, or `()` for no answer. `Kind` only keeps those two apart.
pub trait Answer<Kind> {
    /// The order, if there is one.
    fn order(&self) -> Option<Message>;
}

impl Answer<()> for () {
    fn order(&self) -> Option<Message> {
        None
    }
}

impl<T: Component> Answer<Message> for T {
    fn order(&self) -> Option<Message> {
        Some(Message::new(self))
    }
}

/// The store, from a server system. No call waits. Each is done once, in order, in the same transaction as
/// the room's profiles as of this tick or a later one. The functions that it is given run off the tick, and
/// perhaps several times, so they should only compute.
///
/// ```
/// # use {tickwind_ecs::{Component, Entity}, tickwind_host::Keep, tickwind_sim::Authority};
/// #[derive(Component, Clone, Default)]
/// struct Climbers(u64);
///
/// #[derive(Component, Clone)]
/// struct Place(Entity, u64);
///
/// fn reach_the_summit(game: &mut Authority, player: Entity) {
///     game.update_value("summit", move |climbers: &mut Climbers| {
///         climbers.0 += 1;
///         Place(player, climbers.0)
///     });
/// }
/// ```
pub trait Keep {
    /// Does anything that a [`Transaction`] can. If it is [refused](Error::Refused), that is logged and there
    /// is no answer.
    fn with_store<K, A: Answer<K>>(
        &self,
        work: impl Fn(&mut Transaction<'_>) -> Result<A> + Send + Sync + 'static,
    );

    /// Counts a result towards a player's score on a leaderboard. A bot's is left out.
    fn submit_score(&self, board: &str, player: Entity, scoring: Scoring, points: i64);

    /// Keeps a player out of every room, for good or for a while, and tells them why.
    fn ban(&self, account: &Account, reason: &str, length: Option<Duration>);

    /// Has this room be found, with these facts, until it closes. Its name and server are filled in.
    fn list_room(&self, listing: Listing);

    /// Writes the room's profiles and its save at once. `answer` arrives when they are safe, as of this
    /// tick or a later one.
    fn keep_now<K, A: Answer<K> + Clone + Send + Sync + 'static>(&self, answer: A) {
        self.with_store(move |_| Ok(answer.clone()));
    }

    /// Answers with what is made of the value that all rooms share under `key`.
    fn read_value<T: Component, K, A: Answer<K>>(
        &self,
        key: &str,
        answer: impl Fn(Option<T>) -> A + Send + Sync + 'static,
    ) {
        let key = key.to_owned();
        self.with_store(move |store| read_value(store, &key).map(&answer));
    }

    /// Changes that value, or its default, with no other change in between on any server.
    fn update_value<T: Component + Default, K, A: Answer<K>>(
        &self,
        key: &str,
        change: impl Fn(&mut T) -> A + Send + Sync + 'static,
    ) {
        let key = key.to_owned();
        self.with_store(move |store| {
            let mut value = read_value(store, &key)?.unwrap_or_default();
            let (answer, bytes) = (change(&mut value), stored::write_value(&value));
            if bytes.len() > MAX_VALUE_BYTES {
                return Err(Error::Refused(format!(
                    "the value {key:?} would be over {MAX_VALUE_BYTES} bytes"
                )));
            }
            store.put(Kind::Value.key(&key), bytes, None).map(|()| answer)
        });
    }

    /// Deletes that value.
    fn delete_value(&self, key: &str) {
        let key = Kind::Value.key(key);
        self.with_store(move |store| store.delete(key.clone()));
    }

    /// Answers with what is made of the first `count` of a leaderboard, at most 1,000.
    fn read_leaders<K, A: Answer<K>>(
        &self,
        board: &str,
        count: usize,
        answer: impl Fn(Vec<Rank>) -> A + Send + Sync + 'static,
    ) {
        let board = board.to_owned();
        self.with_store(move |store| match count {
            ..=MAX_LEADERS => store.leaders(&board, count).map(&answer),
            _ => Err(Error::Refused(format!(
                "at most {MAX_LEADERS} leaders can be read, not {count}"
            ))),
        });
    }

    /// Answers with what is made of one player's place on it.
    fn read_rank<K, A: Answer<K>>(
        &self,
        board: &str,
        account: &Account,
        answer: impl Fn(Option<Rank>) -> A + Send + Sync + 'static,
    ) {
        let (board, account) = (board.to_owned(), account.clone());
        self.with_store(move |store| store.rank_of(&board, &account.0).map(&answer));
    }

    /// Ends a ban.
    fn unban(&self, account: &Account) {
        let account = account.clone();
        self.with_store(move |store| store.unban(&account.0).map(drop));
    }
}

impl Keep for Authority {
    fn with_store<K, A: Answer<K>>(
        &self,
        work: impl Fn(&mut Transaction<'_>) -> Result<A> + Send + Sync + 'static,
    ) {
        let errand = move |store: &mut Transaction<'_>| {
            Ok(work(store)?.order().as_ref().map(Bytes::encoded))
        };
        self.ask_host(Request::Errand(Arc::new(errand)));
    }

    fn submit_score(&self, board: &str, player: Entity, scoring: Scoring, points: i64) {
        let Some(name) = self.get::<Player>(player).map(|it| it.name.clone()) else {
            return self.fault_once(format!(
                "a score for {board:?} was given to an entity that is not a player's"
            ));
        };
        if let Some(account) = self.get::<Account>(player).map(|it| it.0.clone()) {
            let board = board.to_owned();
            self.with_store(move |store| {
                store.submit_score(&board, (&account, &name), scoring, points)
            });
        }
    }

    fn ban(&self, account: &Account, reason: &str, length: Option<Duration>) {
        self.ask_host(Request::Evict(account.clone(), reason.into()));
        let (account, reason) = (account.clone(), reason.to_owned());
        self.with_store(move |store| store.ban(&account.0, &reason, length));
    }

    fn list_room(&self, listing: Listing) {
        self.ask_host(Request::List(listing));
    }
}

/// The `T` of a player's profile as it was last written, which while they play is a little behind.
pub fn read_profile<T: Component>(store: &mut Transaction<'_>, account: &str) -> Result<Option<T>> {
    let part = stored::read_part(&store.get(&Kind::Profile.key(account))?.unwrap_or_default().data);
    part.map_err(|cause| Error::Refused(format!("cannot read the profile of {account:?}: {cause}")))
}

/// The value that all rooms share under `key`.
pub fn read_value<T: Component>(store: &mut Transaction<'_>, key: &str) -> Result<Option<T>> {
    let value = store.get(&Kind::Value.key(key))?.map(|record| stored::read_value(&record.data));
    value
        .transpose()
        .map_err(|cause| Error::Refused(format!("cannot read the value {key:?}: {cause}")))
}
