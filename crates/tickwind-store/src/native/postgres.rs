//! A store that a fleet shares.

use super::sql::{Cell, Connection, Rows, Sql, Statement};
use crate::store::Connect;
use crate::{Error, Plan, Result, Settings};
use futures_util::future::maybe_done;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::task::Poll;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

/// How long a silent database is waited for, before connecting again.
const NETWORK_TIMEOUT: Duration = Duration::from_secs(5);
/// Any number, which all servers lock while they look at the schema.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"tickwind");

struct Postgres {
    client: Client,
    /// Drives the connection, while a call waits for it.
    runtime: Runtime,
    prepared: BTreeMap<String, tokio_postgres::Statement>,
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
    let host = config.get_hosts().first().map_or("".into(), host_name);
    let name = format!("postgres://{host}/{}", config.get_dbname().unwrap_or_default());
    let limits = format!(
        "set_config('idle_in_transaction_session_timeout', '{}', true)",
        (settings.lease / 2).as_millis()
    );
    let connect = move || -> Result<Box<dyn crate::Database>> {
        let tls = MakeRustlsConnect::new(tickwind_transport::client_tls());
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::Unavailable(cause.to_string()))?;
        let (client, connection) = runtime.block_on(config.connect(tls)).map_err(error_from)?;
        runtime.spawn(connection);
        Ok(Box::new(Sql::open(Postgres {
            client,
            runtime,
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
    /// Its holders can outlive it, so every commit waits for the disk.
    fn begin(&mut self, _: &Plan, first: &[Statement<'_>]) -> Result<(Duration, Vec<Rows>)> {
        let clock = format!(
            "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint, {}",
            self.limits
        );
        let opening: [Statement<'_>; 2] =
            [("BEGIN ISOLATION LEVEL SERIALIZABLE", &[]), (&clock, &[])];
        let mut answers = self.run(&[&opening, first].concat())?;
        let rest = answers.split_off(opening.len());
        match answers[1].first().map(Vec::as_slice) {
            Some(&[Cell::Integer(Some(millis)), ..]) => {
                Ok((Duration::from_millis(millis as u64), rest))
            }
            _ => Err(Error::Unavailable("it does not tell the time".into())),
        }
    }

    fn begin_migration(&mut self) -> Result {
        let lock = format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})");
        self.script(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT {}; {lock}",
            self.limits
        ))
    }

    fn script(&mut self, sql: &str) -> Result {
        self.runtime.block_on(self.client.batch_execute(sql)).map_err(error_from)
    }

    fn run(&mut self, statements: &[Statement<'_>]) -> Result<Vec<Rows>> {
        let Self { client, runtime, prepared, .. } = self;
        for &(sql, _) in statements {
            if !prepared.contains_key(sql) {
                prepared
                    .insert(sql.into(), runtime.block_on(client.prepare(sql)).map_err(error_from)?);
            }
        }
        let query = async |&(sql, parameters): &Statement<'_>| {
            let parameters: Vec<_> = parameters.iter().map(parameter_from).collect();
            client.query(&prepared[sql], &parameters).await?.iter().map(cells_from).collect()
        };
        // The driver sends each when it is first polled, without waiting for the answers before it.
        let mut queries: Vec<_> =
            statements.iter().map(|it| Box::pin(maybe_done(query(it)))).collect();
        runtime.block_on(std::future::poll_fn(|context| {
            let mut progress = Poll::Ready(());
            for query in &mut queries {
                if query.as_mut().poll(context).is_pending() {
                    progress = Poll::Pending;
                } else if matches!(query.as_mut().output_mut(), Some(Err(_))) {
                    // If it failed before it was sent, a `COMMIT` behind it would still count.
                    return Poll::Ready(());
                }
            }
            progress
        }));
        let answers = queries.iter_mut().filter_map(|it| it.as_mut().take_output());
        answers.collect::<std::result::Result<_, _>>().map_err(error_from)
    }
}

fn parameter_from(cell: &Cell) -> &(dyn ToSql + Sync) {
    match cell {
        Cell::Integer(number) => number,
        Cell::Text(text) => text,
        Cell::Bytes(bytes) => bytes,
    }
}

fn cells_from(row: &Row) -> std::result::Result<Vec<Cell>, tokio_postgres::Error> {
    let cell = |(at, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::TEXT => row.try_get(at).map(Cell::Text),
        Type::BYTEA => row.try_get(at).map(Cell::Bytes),
        _ => row.try_get(at).map(Cell::Integer),
    };
    row.columns().iter().enumerate().map(cell).collect()
}

fn error_from(error: tokio_postgres::Error) -> Error {
    match error.code() {
        Some(&SqlState::T_R_SERIALIZATION_FAILURE | &SqlState::T_R_DEADLOCK_DETECTED) => {
            Error::Conflict
        }
        _ => Error::Unavailable(describe(&error)),
    }
}

/// The driver's own message is only a heading, such as "db error".
fn describe(error: &tokio_postgres::Error) -> String {
    std::error::Error::source(error)
        .map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
