//! The tables and statements that SQLite and PostgreSQL share.

use crate::{Database, Error, Key, Kind, Plan, Record, Result, Score, ScoreQuery};
use std::collections::BTreeMap;
use std::time::Duration;

/// Each makes the next version of the schema, and is never changed once it is released.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE tickwind_records (
        kind TEXT NOT NULL, name TEXT NOT NULL, data BYTEA NOT NULL, lease BIGINT, until BIGINT,
        PRIMARY KEY (kind, name)
    );
    CREATE INDEX tickwind_records_until ON tickwind_records (until) WHERE until IS NOT NULL;
    CREATE TABLE tickwind_scores (
        board TEXT NOT NULL, account TEXT NOT NULL, name TEXT NOT NULL,
        points BIGINT NOT NULL, merit BIGINT NOT NULL, reached_at BIGINT NOT NULL,
        PRIMARY KEY (account, board)
    );
    CREATE INDEX tickwind_scores_order ON tickwind_scores (board, merit DESC, reached_at);
"];
/// The most records in one statement. Each length is prepared once.
const BATCH: usize = 32;
const READ: &str =
    "SELECT name, data, lease, until FROM tickwind_records WHERE kind = $1 AND name = $2";
const DELETE: &str = "DELETE FROM tickwind_records WHERE kind = $1 AND name = $2";
const SCORE: &str = "board, account, name, points, merit, reached_at";

/// A parameter, or a column of a result.
#[derive(Debug)]
pub(super) enum Cell {
    Integer(Option<i64>),
    Text(String),
    Bytes(Vec<u8>),
}

/// Its parameters are `$1`, `$2` and so on, in order.
pub(super) type Statement<'a> = (&'a str, &'a [Cell]);
pub(super) type Rows = Vec<Vec<Cell>>;

/// What differs between the two.
pub(super) trait Connection: Send {
    /// Starts a transaction with these statements. Gives the time as [`Database::begin`] does, and their rows.
    fn begin(&mut self, plan: &Plan, first: &[Statement<'_>]) -> Result<(Duration, Vec<Rows>)>;
    /// Begins a transaction that waits for any other of its kind, and then sees what that did.
    fn begin_migration(&mut self) -> Result;
    /// Runs statements that have no parameters.
    fn script(&mut self, sql: &str) -> Result;
    /// Runs statements in order, in one round trip. Once one fails, the transaction can write nothing.
    fn run(&mut self, statements: &[Statement<'_>]) -> Result<Vec<Rows>>;

    fn query(&mut self, sql: &str, parameters: &[Cell]) -> Result<Rows> {
        Ok(self.run(&[(sql, parameters)])?.pop().unwrap_or_default())
    }
}

/// With the records that were read as the transaction began.
pub(super) struct Sql<C>(C, BTreeMap<Key, Option<Record>>);

impl<C: Connection> Sql<C> {
    /// Brings the schema up to date, in one transaction.
    pub fn open(mut connection: C) -> Result<Self> {
        connection.begin_migration()?;
        connection
            .script("CREATE TABLE IF NOT EXISTS tickwind_schema (version BIGINT NOT NULL)")?;
        let rows = connection.query("SELECT max(version) FROM tickwind_schema", &[])?;
        let (found, known) = (first_integer(&rows) as usize, MIGRATIONS.len());
        let due = MIGRATIONS.get(found..).ok_or_else(|| {
            let mend = "update the game";
            Error::Unavailable(format!(
                "its schema has version {found}, and this build knows up to {known}; {mend}"
            ))
        })?;
        for (version, migration) in (found + 1..).zip(due) {
            connection.script(migration)?;
            connection.script(&format!("INSERT INTO tickwind_schema VALUES ({version})"))?;
        }
        connection.script("COMMIT").map(|()| Self(connection, BTreeMap::new()))
    }
}

impl<C: Connection> Database for Sql<C> {
    fn begin(&mut self, plan: &Plan) -> Result<Duration> {
        self.1.clear();
        let keys: Vec<_> = plan.likely.iter().map(cells_of).collect();
        let (now, found) =
            self.0.begin(plan, &keys.iter().map(|key| (READ, &key[..])).collect::<Vec<_>>())?;
        for (key, rows) in plan.likely.iter().zip(found) {
            self.1.insert(key.clone(), record_in(rows)?);
        }
        Ok(now)
    }

    fn read(&mut self, key: &Key) -> Result<Option<Record>> {
        match self.1.remove(key) {
            Some(record) => Ok(record),
            None => record_in(self.0.query(READ, &cells_of(key))?),
        }
    }

    fn scan(&mut self, kind: Kind) -> Result<BTreeMap<String, Record>> {
        let sql = "SELECT name, data, lease, until FROM tickwind_records WHERE kind = $1";
        self.0.query(sql, &[text(kind.name())])?.into_iter().map(record_from).collect()
    }

    fn purge(&mut self, now: i64) -> Result {
        self.0.query("DELETE FROM tickwind_records WHERE until <= $1", &[integer(now)]).map(drop)
    }

    fn scores(&mut self, query: ScoreQuery<'_>) -> Result<Vec<Score>> {
        let (rest, parameters) = match query {
            ScoreQuery::Top { board, count } => (
                "board = $1 ORDER BY merit DESC, reached_at, account LIMIT $2",
                vec![text(board), integer(count.try_into().unwrap_or(i64::MAX))],
            ),
            ScoreQuery::Of { account, board: None } => {
                ("account = $1 ORDER BY board", vec![text(account)])
            }
            ScoreQuery::Of { account, board: Some(board) } => {
                ("account = $1 AND board = $2", vec![text(account), text(board)])
            }
        };
        let rows = self
            .0
            .query(&format!("SELECT {SCORE} FROM tickwind_scores WHERE {rest}"), &parameters)?;
        rows.into_iter().map(score_from).collect()
    }

    fn count_better(&mut self, board: &str, merit: i64) -> Result<u64> {
        let sql = "SELECT count(*) FROM tickwind_scores WHERE board = $1 AND merit > $2";
        Ok(first_integer(&self.0.query(sql, &[text(board), integer(merit)])?) as u64)
    }

    fn put_score(&mut self, score: &Score) -> Result {
        let sql = format!(
            "INSERT INTO tickwind_scores ({SCORE}) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (account, board) \
             DO UPDATE SET name = excluded.name, points = excluded.points, merit = excluded.merit, \
             reached_at = excluded.reached_at"
        );
        let texts = [&score.board, &score.account, &score.name].map(|it| text(it));
        let numbers = [score.points, score.merit, score.reached_at].map(integer);
        self.0.query(&sql, &texts.into_iter().chain(numbers).collect::<Vec<_>>()).map(drop)
    }

    fn delete_scores(&mut self, account: &str) -> Result {
        self.0.query("DELETE FROM tickwind_scores WHERE account = $1", &[text(account)]).map(drop)
    }

    fn commit(&mut self, changes: BTreeMap<Key, Option<Record>>) -> Result {
        let puts: Vec<_> =
            changes.iter().filter_map(|(key, it)| Some((key, it.as_ref()?))).collect();
        let upserts: Vec<_> = puts.chunks(BATCH).map(upsert).collect();
        let deleted: Vec<_> =
            changes.iter().filter(|it| it.1.is_none()).map(|it| cells_of(it.0)).collect();
        let statements = (upserts.iter().map(|(sql, cells)| (&**sql, &**cells)))
            .chain(deleted.iter().map(|key| (DELETE, &key[..])));
        self.0.run(&statements.chain([("COMMIT", &[][..])]).collect::<Vec<_>>()).map(drop)
    }

    fn roll_back(&mut self) {
        // It fails only where there is no longer a transaction.
        _ = self.0.script("ROLLBACK");
    }
}

fn upsert(records: &[(&Key, &Record)]) -> (String, Vec<Cell>) {
    let row =
        |at: usize| format!("(${}, ${}, ${}, ${}, ${})", at + 1, at + 2, at + 3, at + 4, at + 5);
    let rows: Vec<_> = (0..records.len()).map(|number| row(5 * number)).collect();
    let sql = format!(
        "INSERT INTO tickwind_records (kind, name, data, lease, until) VALUES {} ON CONFLICT (kind, name) \
             DO UPDATE SET data = excluded.data, lease = excluded.lease, until = excluded.until",
        rows.join(", ")
    );
    let cells = records.iter().flat_map(|(key, Record { data, lease, until })| {
        let [kind, name] = cells_of(key);
        [kind, name, Cell::Bytes(data.to_vec()), Cell::Integer(*lease), Cell::Integer(*until)]
    });
    (sql, cells.collect())
}

fn record_in(mut rows: Rows) -> Result<Option<Record>> {
    rows.pop().map(|row| Ok(record_from(row)?.1)).transpose()
}

fn text(text: &str) -> Cell {
    Cell::Text(text.into())
}

fn integer(number: i64) -> Cell {
    Cell::Integer(Some(number))
}

fn cells_of(key: &Key) -> [Cell; 2] {
    [text(key.kind.name()), text(&key.name)]
}

fn first_integer(rows: &[Vec<Cell>]) -> i64 {
    if let Some([Cell::Integer(Some(number)), ..]) = rows.first().map(Vec::as_slice) {
        *number
    } else {
        0
    }
}

fn record_from(row: Vec<Cell>) -> Result<(String, Record)> {
    use Cell::{Bytes, Integer, Text};
    let Ok([Text(name), Bytes(data), Integer(lease), Integer(until)]) = <[Cell; 4]>::try_from(row)
    else {
        return Err(strange_row("tickwind_records"));
    };
    Ok((name, Record { data: data.into(), lease, until }))
}

fn score_from(row: Vec<Cell>) -> Result<Score> {
    use Cell::{Integer, Text};
    let Ok(
        [
            Text(board),
            Text(account),
            Text(name),
            Integer(Some(points)),
            Integer(Some(merit)),
            Integer(Some(reached_at)),
        ],
    ) = <[Cell; 6]>::try_from(row)
    else {
        return Err(strange_row("tickwind_scores"));
    };
    Ok(Score { board, account, name, points, merit, reached_at })
}

fn strange_row(table: &str) -> Error {
    Error::Refused(format!("a row of {table} holds a value of the wrong type"))
}
