//! A store that a fleet shares.

use super::sql::{Cell, Connection, Sql};
use crate::store::Connect;
use crate::{Error, Result, Settings};
use postgres::config::{Host, SslMode};
use postgres::error::SqlState;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, Row, SimpleQueryMessage, Statement};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;
use tokio_postgres_rustls::MakeRustlsConnect;

/// How long a silent database is waited for, before connecting again.
const NETWORK_TIMEOUT: Duration = Duration::from_secs(5);
/// Any number, which all servers lock while they look at the schema.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"tickwind");

struct Postgres {
    client: Client,
    prepared: BTreeMap<String, Statement>,
    /// Has the database end a transaction whose server is frozen, so that its locks go.
    limits: String,
}

/// Gives the store's name too, which leaves out the password.
pub(super) fn connector(url: &str, settings: &Settings) -> Result<(String, Connect)> {
    // Certificates are always checked, which libpq calls `verify-full` and the driver `require`.
    let url = url
        .replace("sslmode=verify-full", "sslmode=require")
        .replace("sslmode=verify-ca", "sslmode=require");
    let mut config: Config = url
        .parse()
        .map_err(|it| Error::Refused(format!("the store's URL is bad: {}", describe(&it))))?;
    if config.get_ssl_mode() == SslMode::Prefer {
        let is_here = config.get_hosts().iter().all(is_this_machine);
        config.ssl_mode(if is_here { SslMode::Disable } else { SslMode::Require });
    }
    config.connect_timeout(NETWORK_TIMEOUT).tcp_user_timeout(NETWORK_TIMEOUT);
    config
        .keepalives_idle(NETWORK_TIMEOUT)
        .keepalives_interval(NETWORK_TIMEOUT)
        .keepalives_retries(2);
    config.notice_callback(drop);
    let host = config.get_hosts().first().map_or("".into(), host_name);
    let name = format!("postgres://{host}/{}", config.get_dbname().unwrap_or_default());
    let limits = format!(
        "SET LOCAL idle_in_transaction_session_timeout = {}",
        (settings.lease / 2).as_millis()
    );
    let connect = move || -> Result<Box<dyn crate::Database>> {
        let tls = MakeRustlsConnect::new(tickwind_transport::client_tls());
        let client = config.connect(tls).map_err(error_from)?;
        Ok(Box::new(Sql::open(Postgres {
            client,
            prepared: BTreeMap::new(),
            limits: limits.clone(),
        })?))
    };
    Ok((name, Box::new(connect)))
}

fn host_name(host: &Host) -> String {
    if let Host::Tcp(name) = host { name.clone() } else { "localhost".into() }
}

fn is_this_machine(host: &Host) -> bool {
    let name = host_name(host);
    name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Connection for Postgres {
    fn begin(&mut self) -> Result<Duration> {
        let clock = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        let sql = format!("BEGIN ISOLATION LEVEL SERIALIZABLE; {}; {clock}", self.limits);
        let answers = self.client.simple_query(&sql).map_err(error_from)?;
        let millis = answers.iter().find_map(|answer| match answer {
            SimpleQueryMessage::Row(row) => row.get(0)?.parse().ok(),
            _ => None,
        });
        millis
            .map(Duration::from_millis)
            .ok_or_else(|| Error::Unavailable("it does not tell the time".into()))
    }

    fn begin_migration(&mut self) -> Result {
        let lock = format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})");
        self.script(&format!("BEGIN ISOLATION LEVEL READ COMMITTED; {}; {lock}", self.limits))
    }

    fn script(&mut self, sql: &str) -> Result {
        self.client.batch_execute(sql).map_err(error_from)
    }

    fn query(&mut self, sql: &str, parameters: &[Cell]) -> Result<Vec<Vec<Cell>>> {
        if !self.prepared.contains_key(sql) {
            self.prepared.insert(sql.into(), self.client.prepare(sql).map_err(error_from)?);
        }
        let parameters = parameters.iter().map(|cell| match cell {
            Cell::Integer(number) => number as &(dyn ToSql + Sync),
            Cell::Text(text) => text,
            Cell::Bytes(bytes) => bytes,
        });
        let rows = self.client.query(&self.prepared[sql], &parameters.collect::<Vec<_>>());
        rows.and_then(|rows| rows.iter().map(cells_from).collect()).map_err(error_from)
    }
}

fn cells_from(row: &Row) -> std::result::Result<Vec<Cell>, postgres::Error> {
    let cell = |(at, column): (usize, &postgres::Column)| match *column.type_() {
        Type::TEXT => row.try_get(at).map(Cell::Text),
        Type::BYTEA => row.try_get(at).map(Cell::Bytes),
        _ => row.try_get(at).map(Cell::Integer),
    };
    row.columns().iter().enumerate().map(cell).collect()
}

fn error_from(error: postgres::Error) -> Error {
    match error.code() {
        Some(&SqlState::T_R_SERIALIZATION_FAILURE | &SqlState::T_R_DEADLOCK_DETECTED) => {
            Error::Conflict
        }
        _ => Error::Unavailable(describe(&error)),
    }
}

/// The driver's own message is only a heading, such as "db error".
fn describe(error: &postgres::Error) -> String {
    std::error::Error::source(error)
        .map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
