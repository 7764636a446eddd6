//! Calls to the HTTP API of the Agones sidecar.

use crate::Outcome;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::Duration;
use tracing::warn;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// How long one call may take. The sidecar is on the same machine.
const CALL_TIME: Duration = Duration::from_secs(2);
/// How many seconds a server waits to be told its address.
const ADDRESS_TRIES: u32 = 60;
/// Kubernetes keeps no object much larger than this.
const MAX_ANSWER_BYTES: u64 = 2 << 20;

pub(crate) struct Sidecar {
    address: SocketAddr,
    /// The calls that failed when last made, so that a run of failures is logged once.
    failing: BTreeSet<(&'static str, &'static str)>,
}

#[derive(PartialEq)]
pub(super) enum Failure {
    Unreachable,
    Refused,
}

impl Sidecar {
    /// Agones sets the sidecar's port in each game server's environment.
    pub fn from_environment() -> Outcome<Self> {
        let port = std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse::<u16>().ok());
        let port = port.ok_or(format!("--agones needs the sidecar's port in {PORT_VARIABLE}"))?;
        Ok(Self { address: (Ipv4Addr::LOCALHOST, port).into(), failing: BTreeSet::new() })
    }

    /// The node's address and port at which players reach the server that listens at `own_url`. It waits
    /// for a sidecar that is still starting.
    pub fn public_url(&mut self, own_url: &str) -> Outcome<String> {
        let scheme = own_url.split("://").next().unwrap_or("http");
        for _ in 0..ADDRESS_TRIES {
            let status = self.call("GET", "/gameserver", None).unwrap_or_default()["status"].take();
            let address = status["address"].as_str().filter(|it| !it.is_empty());
            if let Some((address, port)) = address.zip(status["ports"][0]["port"].as_u64()) {
                return Ok(format!("{scheme}://{address}:{port}"));
            }
            std::thread::sleep(Duration::from_secs(1));
        }
        Err("the Agones sidecar has not told this server's address; give it with --public-url"
            .into())
    }

    /// The sidecar refuses a call with no body.
    pub(super) fn post(&mut self, path: &'static str) -> bool {
        self.call("POST", path, Some(json!({}))).is_ok()
    }

    pub(super) fn call(
        &mut self,
        method: &'static str,
        path: &'static str,
        body: Option<Value>,
    ) -> Result<Value, Failure> {
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let (failure, cause) = match exchange(self.address, method, path, &body) {
            Ok((200, answer)) => {
                self.failing.remove(&(method, path));
                return Ok(serde_json::from_str(&answer).unwrap_or_default());
            }
            Ok((status, answer)) => (Failure::Refused, format!("it answered {status} {answer}")),
            Err(error) => (Failure::Unreachable, format!("{error}; trying again")),
        };
        if self.failing.insert((method, path)) {
            warn!(
                event = "agones",
                path, "the Agones sidecar did not take {method} {path}: {cause}"
            );
        }
        Err(failure)
    }
}

/// One request, and its answer's status and body. In HTTP/1.0 a body is never in chunks.
fn exchange(to: SocketAddr, method: &str, path: &str, body: &str) -> io::Result<(u16, String)> {
    let mut stream = TcpStream::connect_timeout(&to, CALL_TIME)?;
    stream.set_read_timeout(Some(CALL_TIME))?;
    stream.set_write_timeout(Some(CALL_TIME))?;
    let headers =
        format!("Host: {to}\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes())?;
    let mut answer = String::new();
    stream.take(MAX_ANSWER_BYTES).read_to_string(&mut answer)?;
    let parts = answer.split_once("\r\n\r\n");
    let parsed =
        parts.and_then(|(head, body)| Some((head.split(' ').nth(1)?.parse().ok()?, body.into())));
    parsed.ok_or_else(|| io::Error::other("its answer is not HTTP"))
}
