//! Leaderboards.

use crate::transaction::check_name;
use crate::{Result, Transaction};
use std::time::Duration;
use tickwind_wire::Data;

/// What a board makes of a player's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scoring {
    /// Keeps the highest, and puts the highest first.
    Highest,
    /// Keeps the lowest, and puts the lowest first, as for lap times.
    Lowest,
    /// Adds them up, and puts the highest first.
    Total,
}

/// One player's row on one board, as a back end keeps it.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
pub struct Score {
    /// The board's name.
    pub board: String,
    /// The player's id.
    pub account: String,
    /// What they were last called.
    pub name: String,
    /// What is shown.
    pub points: i64,
    /// What is sorted by, highest first.
    pub merit: i64,
    /// When it was reached, in milliseconds since 1970. Of two that are equal, the earlier is first.
    pub reached_at: i64,
}

/// Which scores a back end is asked for.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields say what they are")]
pub enum ScoreQuery<'a> {
    /// The first of a board, in order.
    Top { board: &'a str, count: usize },
    /// A player's, on one board or on all, by board.
    Of { account: &'a str, board: Option<&'a str> },
}

/// A place on a leaderboard.
#[derive(Data, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rank {
    /// From 1. Equal scores share one.
    pub place: u64,
    /// The player's id. Leave it out of what clients are sent if it is a login's.
    pub account: String,
    /// What they were called when they last scored.
    pub name: String,
    /// Their score.
    pub points: i64,
}

impl Transaction<'_> {
    /// Counts a result towards a player's score on a board.
    pub fn submit_score(
        &mut self,
        board: &str,
        (account, name): (&str, &str),
        scoring: Scoring,
        points: i64,
    ) -> Result {
        [board, account, name].into_iter().try_for_each(check_name)?;
        let old = self.database.scores(ScoreQuery::Of { account, board: Some(board) })?.pop();
        let points = old.as_ref().map_or(points, |old| match scoring {
            Scoring::Highest => old.points.max(points),
            Scoring::Lowest => old.points.min(points),
            Scoring::Total => old.points.saturating_add(points),
        });
        let merit = if scoring == Scoring::Lowest { !points } else { points };
        let same = old.filter(|old| old.points == points);
        let reached_at = same.map_or(self.after(Duration::ZERO), |old| old.reached_at);
        let (board, account, name) = (board.into(), account.into(), name.into());
        self.has_written = true;
        self.database.put_score(&Score { board, account, name, points, merit, reached_at })
    }

    /// The first `count` of a board.
    pub fn leaders(&mut self, board: &str, count: usize) -> Result<Vec<Rank>> {
        check_name(board)?;
        let top = self.database.scores(ScoreQuery::Top { board, count })?;
        let better = |score: &Score| top.partition_point(|other| other.merit > score.merit) as u64;
        Ok(top.iter().map(|score| ranked(score.clone(), better(score))).collect())
    }

    /// A player's place on a board, if they are on it.
    pub fn rank_of(&mut self, board: &str, account: &str) -> Result<Option<Rank>> {
        [board, account].into_iter().try_for_each(check_name)?;
        let score = self.database.scores(ScoreQuery::Of { account, board: Some(board) })?.pop();
        score.map(|score| self.rank(score)).transpose()
    }

    pub(crate) fn rank(&mut self, score: Score) -> Result<Rank> {
        let better = self.database.count_better(&score.board, score.merit)?;
        Ok(ranked(score, better))
    }
}

fn ranked(Score { account, name, points, .. }: Score, better: u64) -> Rank {
    Rank { place: better + 1, account, name, points }
}
