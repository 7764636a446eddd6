//! Bans, and all that is kept of one player.

use crate::{Kind, Rank, Result, ScoreQuery, Transaction};
use std::time::Duration;
use tickwind_wire::{Bytes, Data};

/// Why a player is kept out, and for how long.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
pub struct Ban {
    /// What the player is told.
    pub reason: String,
    /// In seconds since 1970. With `None` it is for good.
    pub until: Option<u64>,
}

/// All that the store has under one player's id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerData {
    /// Empty if there is none.
    pub profile: Bytes,
    /// Each board that they are on, and where.
    pub scores: Vec<(String, Rank)>,
    /// Any that is in force.
    pub ban: Option<Ban>,
}

impl Transaction<'_> {
    /// Keeps a player out, for good or for a while. Any room that has them is told.
    pub fn ban(&mut self, account: &str, reason: &str, length: Option<Duration>) -> Result {
        let until = length.map(|length| self.now().saturating_add(length).as_secs());
        let (ban, key) = (Ban { reason: reason.into(), until }, Kind::Profile.key(account));
        self.put(Kind::Ban.key(account), Bytes::encoded(&ban), length)?;
        let record = self.get(&key)?.unwrap_or_default();
        self.challenge(&key, &record, Some(&ban), NEVER).map(drop)
    }

    /// Lets them in again. False if they were not banned.
    pub fn unban(&mut self, account: &str) -> Result<bool> {
        let was_banned = self.ban_of(account)?.is_some();
        self.delete(Kind::Ban.key(account)).map(|()| was_banned)
    }

    pub(crate) fn ban_of(&mut self, account: &str) -> Result<Option<Ban>> {
        self.get_decoded(&Kind::Ban.key(account))
    }

    /// As it was last written, even if they are playing.
    pub fn player_data(&mut self, account: &str) -> Result<PlayerData> {
        let profile = self.get(&Kind::Profile.key(account))?.unwrap_or_default().data;
        let scores = self.database.scores(ScoreQuery::Of { account, board: None })?;
        let scores = scores.into_iter().map(|it| Ok((it.board.clone(), self.rank(it)?)));
        Ok(PlayerData {
            profile,
            scores: scores.collect::<Result<_>>()?,
            ban: self.ban_of(account)?,
        })
    }

    /// Deletes a player's profile and scores; a ban stays. False if a room has them. That is asked to let
    /// go, so try again.
    pub fn erase_player(&mut self, account: &str, grace: Duration) -> Result<bool> {
        let key = Kind::Profile.key(account);
        let record = self.get(&key)?.unwrap_or_default();
        let notice = Ban { reason: "this player's data is being erased".into(), until: Some(0) };
        if self.challenge(&key, &record, Some(&notice), grace)?.is_some() {
            return Ok(false);
        }
        self.delete(key)?;
        self.database.delete_scores(account).map(|()| true)
    }
}

/// A grace after which no lease is revoked.
const NEVER: Duration = Duration::from_secs(u32::MAX as u64);
