//! Reading a hello: whether the client may join, who it is and which room it gets. A host of many
//! rooms does this before it has chosen a server.

use super::ServerSettings;
use crate::names::{self, MAX_NAME_BYTES, check_room_name, plain_text};
use crate::protocol::{self, Build, Credentials, Datagram, Hello, Secret};
use crate::reason::{SESSION_ENDED, UPDATE_THE_OLDER, USE_SAME_BUILD};
use crate::token::{self, Identity, Ticket};
use std::time::Duration;
use tickwind_sim::Rules;

/// A hello of the right build, with a good token if one is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinRequest {
    /// The room that it may enter. `None` asks for any free seat.
    pub room: Option<String>,
    /// Who its token or ticket says it is. The host should [evict](super::Server::evict) that
    /// player from every other room.
    pub identity: Option<Identity>,
    pub(super) name: String,
    pub(super) resume: Option<Secret>,
}

/// Why a client is turned away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl Refusal {
    /// The datagram that tells the client.
    pub fn datagram(&self) -> Vec<u8> {
        Datagram::close(&self.0)
    }
}

impl JoinRequest {
    /// Reads a new link's datagram at `now`, counted from 1970. `None` if it is not a hello. The
    /// chosen [`Server`](super::Server) should then [`receive`](super::Server::receive) the same datagram.
    pub fn read(
        datagram: &[u8],
        rules: &Rules,
        settings: &ServerSettings,
        now: Duration,
    ) -> Option<Result<Self, Refusal>> {
        let Ok(Datagram::Hello(hello)) = Datagram::read(datagram) else { return None };
        Some(Self::check(hello, rules, settings, now).map_err(Refusal))
    }

    /// Whether it claims a seat that it already had, which only that room can check.
    pub fn is_resuming(&self) -> bool {
        self.resume.is_some()
    }

    pub(super) fn check(
        hello: Result<Hello, u32>,
        rules: &Rules,
        settings: &ServerSettings,
        now: Duration,
    ) -> Result<Self, String> {
        let hello = hello.map_err(|theirs| {
            let ours = protocol::VERSION;
            format!(
                "the server speaks protocol {ours} and this client {theirs}; {UPDATE_THE_OLDER}"
            )
        })?;
        check_build(&hello, rules)?;
        hello.room.as_deref().map_or(Ok(()), check_room_name)?;
        let room = hello.room.as_deref().map(|asked| settings.room_for(asked));
        let mut request = Self { room, identity: None, name: String::new(), resume: None };
        match (hello.credentials, &settings.token_key) {
            (Credentials::Resuming(secret), _) => {
                (request.room, request.resume) = (hello.room, Some(secret));
            }
            (Credentials::Traveller(signed), _) => {
                let key = settings.travel_key.ok_or(SESSION_ENDED)?;
                let ticket = Ticket::check(&key, &signed, now).ok_or(SESSION_ENDED)?;
                (request.room, request.name) = (Some(ticket.room), ticket.name);
                request.identity = Some(ticket.identity);
            }
            (Credentials::Guest(name) | Credentials::Token(_, name), None) => {
                request.name = names::guest_name(&name);
            }
            (Credentials::Guest(_), Some(_)) => Err("this server needs a connect token")?,
            (Credentials::Token(text, _), Some(key)) => {
                let claims = token::check(key, &rules.name, &text, now)?;
                if claims.name.len() > MAX_NAME_BYTES {
                    Err(format!("the connect token's name is over {MAX_NAME_BYTES} bytes"))?;
                }
                (request.name, request.identity) =
                    (names::given_name(&claims.name), Some(claims.identity()));
                if let Some(own) = claims.room {
                    check_room_name(&own)?;
                    if hello.room.is_some_and(|asked| asked != own) {
                        Err("the connect token is for another room")?;
                    }
                    request.room = Some(own);
                }
            }
        }
        Ok(request)
    }
}

fn check_build(hello: &Hello, rules: &Rules) -> Result<(), String> {
    if hello.game != rules.name {
        let theirs = plain_text(&hello.game, 40);
        return Err(format!("the server runs {:?}, not {theirs:?}", rules.name));
    }
    let (ours, theirs) = (Build::of(rules), &hello.build);
    if ours.hash == theirs.hash {
        return Ok(());
    }
    let mut parts = rules.fingerprints().into_iter().zip(&ours.parts);
    let difference = match parts.find(|(_, part)| !theirs.parts.contains(part)) {
        Some(((name, _), _)) => format!("this client and the server disagree on {name}"),
        None if theirs.parts.len() > ours.parts.len() => {
            "this client replicates components that the server does not".into()
        }
        None => "this client and the server are different builds".into(),
    };
    Err(format!("{difference}; {USE_SAME_BUILD}"))
}
