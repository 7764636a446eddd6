//! Reading a hello: whether the client may join, who it is and which room it gets. A host of many
//! rooms does this before it has chosen a server.

use super::ServerSettings;
use crate::identity::{GuestKey, Party, Ticket, token};
use crate::names::{self, MAIN_ROOM, check_room_name, plain_text};
use crate::protocol::{self, Build, Credentials, Datagram, Hello, Onward, Secret};
use crate::reason::{SESSION_ENDED, UPDATE_THE_OLDER, USE_SAME_BUILD};
use std::time::Duration;
use tickwind_sim::{Account, Rules};

/// A hello of the right build, with a good token if one is needed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JoinRequest {
    /// The room that it may enter. `None` asks for any free seat.
    pub room: Option<String>,
    /// Who its key, token or ticket says it is. The host should [evict](super::Server::evict) that
    /// player from every other room.
    pub account: Option<Account>,
    pub(super) name: String,
    /// The room that the player asked for, before any journey.
    pub(super) origin: Option<String>,
    pub(super) luggage: Option<u64>,
    pub(super) party: Option<Party>,
    pub(super) is_traveller: bool,
    pub(super) has_left: bool,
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
    /// Reads a new link's [whole](crate::HelloParts) datagram at `now`, counted from 1970. `None` if it is not a hello. The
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
        let mut request = Self { origin: room.clone(), room, ..Self::default() };
        let has_keys = settings.token_key.is_some() || settings.token_keys.is_some();
        request.has_left =
            matches!(hello.credentials, Credentials::Newcomer { has_left: true, .. });
        match hello.credentials {
            Credentials::Resuming(secret) => {
                (request.room, request.resume) = (hello.room, Some(secret));
            }
            Credentials::Traveller(signed) => {
                let key = settings.travel_key.ok_or(SESSION_ENDED)?;
                let Ticket { name, account, room, origin, luggage, party, .. } =
                    Ticket::check(&key, &signed, now).ok_or(SESSION_ENDED)?;
                let (room, account) = (Some(room), Some(account));
                return Ok(Self {
                    room,
                    account,
                    name,
                    origin,
                    luggage,
                    party,
                    is_traveller: true,
                    ..Self::default()
                });
            }
            Credentials::Newcomer { name, token: Some(text), .. } if has_keys => {
                let claims = token::check(settings, &rules.name, &text, now)?;
                request.name = claims
                    .name
                    .map_or_else(|| names::guest_name(&name), |it| names::given_name(&it));
                request.account = Some(claims.account);
                if let Some(own) = claims.room {
                    check_room_name(&own)?;
                    if hello.room.is_some_and(|asked| asked != own) {
                        Err("the connect token is for another room")?;
                    }
                    (request.room, request.origin) = (Some(own.clone()), Some(own));
                }
            }
            _ if has_keys && !settings.admits_guests => Err("this server needs a connect token")?,
            Credentials::Newcomer { name, guest_key, .. } => {
                (request.name, request.account) =
                    (names::guest_name(&name), guest_key.map(GuestKey::account));
            }
        }
        Ok(request)
    }

    /// The datagram that sends the client to the server which has its room, with a ticket that is signed
    /// with `travel_key`. `stranger` should be random, and names a guest who has no key.
    pub fn redirect(
        self,
        server: &str,
        travel_key: &[u8],
        stranger: GuestKey,
        now: Duration,
    ) -> Vec<u8> {
        // Only a room can check the claim of one who resumes, so that earns no ticket.
        let Self { room, account, name, origin, luggage, party, resume: None, .. } = self else {
            return Datagram::close(SESSION_ENDED);
        };
        let (room, account) =
            (room.unwrap_or(MAIN_ROOM.into()), account.unwrap_or(stranger.account()));
        let expires = (now + Ticket::LIFE).as_secs();
        let ticket = Ticket { name, account, room: room.clone(), origin, luggage, party, expires };
        let (server, ticket) = (Some(server.into()), ticket.sign(travel_key).into());
        Datagram::travel(&Onward { room, server, ticket })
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
