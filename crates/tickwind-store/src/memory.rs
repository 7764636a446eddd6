//! A back end for tests, and for a page that plays alone.

use crate::{Database, Error, Key, Kind, Plan, Record, Result, Score, ScoreQuery};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;
use tickwind_wire::{decode, encode};

/// Begins what a [`Shelf`] holds. The last byte is the version.
const HEADER: &[u8; 8] = b"TWSTORE\x01";

/// What a [`Memory`] needs from outside: the time, and perhaps somewhere to outlast the program.
pub trait Shelf: Send {
    /// The time since 1970. An error stands for an outage.
    fn now(&self) -> Result<Duration>;

    /// All that was last written, by this program or another. With `None`, memory is as it was.
    fn load(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Replaces that with what `bytes` gives, or leaves it whole.
    fn save(&mut self, _bytes: &dyn Fn() -> Vec<u8>) -> Result {
        Ok(())
    }
}

/// A database that is read from its shelf as each transaction begins, and written back as it ends.
pub struct Memory {
    shelf: Box<dyn Shelf>,
    records: BTreeMap<Key, Record>,
    scores: Vec<Score>,
    /// The scores as the transaction found them, once it has changed any.
    scores_before: Option<Vec<Score>>,
}

impl Memory {
    /// It is empty until its shelf says otherwise.
    pub fn new(shelf: impl Shelf + 'static) -> Self {
        Self {
            shelf: Box::new(shelf),
            records: BTreeMap::new(),
            scores: Vec::new(),
            scores_before: None,
        }
    }

    fn load(&mut self, bytes: &[u8]) -> Result {
        let unreadable = |cause: &str| {
            Error::Unavailable(format!("what is stored {cause}; it is left as it is"))
        };
        let (records, scores): (Vec<(Key, Record)>, _) = match bytes.split_first_chunk::<8>() {
            Some((HEADER, rest)) => decode(rest).map_err(|_| unreadable("is damaged"))?,
            Some((header, _)) if header[..7] == HEADER[..7] => {
                return Err(unreadable("is from a later version"));
            }
            _ => return Err(unreadable("is not a Tickwind store")),
        };
        (self.records, self.scores) = (records.into_iter().collect(), scores);
        Ok(())
    }

    fn scores_to_change(&mut self) -> &mut Vec<Score> {
        self.scores_before.get_or_insert_with(|| self.scores.clone());
        &mut self.scores
    }

    fn apply(&mut self, changes: BTreeMap<Key, Option<Record>>) -> BTreeMap<Key, Option<Record>> {
        let undo = changes.into_iter().map(|(key, change)| match change {
            Some(record) => (key.clone(), self.records.insert(key, record)),
            None => (key.clone(), self.records.remove(&key)),
        });
        undo.collect()
    }
}

impl Database for Memory {
    fn begin(&mut self, _: &Plan) -> Result<Duration> {
        self.shelf.load()?.map_or(Ok(()), |bytes| self.load(&bytes))?;
        self.shelf.now()
    }

    fn read(&mut self, key: &Key) -> Result<Option<Record>> {
        Ok(self.records.get(key).cloned())
    }

    fn scan(&mut self, kind: Kind) -> Result<BTreeMap<String, Record>> {
        let all = self.records.range(kind.key("")..).take_while(|(key, _)| key.kind == kind);
        Ok(all.map(|(key, record)| (key.name.clone(), record.clone())).collect())
    }

    fn purge(&mut self, now: i64) -> Result {
        self.records.retain(|_, record| record.until.is_none_or(|until| until > now));
        Ok(())
    }

    fn scores(&mut self, query: ScoreQuery<'_>) -> Result<Vec<Score>> {
        let is_asked = |it: &&Score| match query {
            ScoreQuery::Top { board, .. } => it.board == board,
            ScoreQuery::Of { account, board } => {
                it.account == account && board.is_none_or(|own| it.board == own)
            }
        };
        let mut found: Vec<Score> = self.scores.iter().filter(is_asked).cloned().collect();
        found.sort_by_key(|it| {
            (it.board.clone(), Reverse(it.merit), it.reached_at, it.account.clone())
        });
        if let ScoreQuery::Top { count, .. } = query {
            found.truncate(count);
        }
        Ok(found)
    }

    fn count_better(&mut self, board: &str, merit: i64) -> Result<u64> {
        Ok(self.scores.iter().filter(|it| it.board == board && it.merit > merit).count() as u64)
    }

    fn put_score(&mut self, score: &Score) -> Result {
        let scores = self.scores_to_change();
        scores.retain(|it| it.board != score.board || it.account != score.account);
        scores.push(score.clone());
        Ok(())
    }

    fn delete_scores(&mut self, account: &str) -> Result {
        self.scores_to_change().retain(|it| it.account != account);
        Ok(())
    }

    fn commit(&mut self, changes: BTreeMap<Key, Option<Record>>) -> Result {
        let undo = self.apply(changes);
        let written = self.shelf.save(&|| {
            let records: Vec<(Key, Record)> = self.records.clone().into_iter().collect();
            [&HEADER[..], &encode(&(records, self.scores.clone()))].concat()
        });
        match written {
            Ok(()) => self.scores_before = None,
            Err(_) => _ = self.apply(undo),
        }
        written
    }

    fn roll_back(&mut self) {
        if let Some(scores) = self.scores_before.take() {
            self.scores = scores;
        }
    }
}
