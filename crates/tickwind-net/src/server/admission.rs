//! Links coming and going: handshakes, resuming, refusals and time-outs.

use super::rate_limit::RateLimit;
use super::session::{Entry, Session, Stage};
use super::{JoinRequest, PeerId, Server, ServerEvent};
use crate::protocol::{Credentials, Datagram, Hello, Secret, ToClient};
use crate::{GuestKey, HelloParts, Violation, identity, reason};
use hmac::Mac;
use std::time::Duration;
use tickwind_sim::{Order, PlayerId};

/// How long a refusal or a kick is repeated, in case it is lost, before the link is closed.
const FAREWELL: Duration = Duration::from_millis(400);

/// The reasons for an end that the client brought about, and need not be told.
const LEFT: &str = "left";
const LOST: &str = "the connection was lost";

/// The datagram that ended a session, kept in case the link was lost before it arrived.
pub(super) struct Farewell {
    secret: Secret,
    /// Until when the player could have resumed.
    until: Duration,
    datagram: Vec<u8>,
}

pub(super) struct Peer {
    state: State,
    since: Duration,
    packets: RateLimit,
}

enum State {
    Handshaking(HelloParts),
    Seated(PlayerId),
    /// With the datagram that says why.
    Closing(Vec<u8>),
}

/// Without a branch on each half, so that the time taken tells nothing of either.
fn same_secret(a: Secret, b: Secret) -> bool {
    (a[0] ^ b[0]) | (a[1] ^ b[1]) == 0
}

impl Server {
    /// Takes on a new link.
    pub fn connect(&mut self, now: Duration) -> PeerId {
        let peer = PeerId(self.peers_so_far);
        self.peers_so_far += 1;
        if self.peers.len() >= self.sessions.len() + self.settings.max_handshakes {
            self.outbox.send(peer, &Datagram::close(reason::BUSY));
            self.outbox.close(peer);
            return peer;
        }
        let rate = f64::from(self.settings.max_packet_rate);
        self.peers.insert(
            peer,
            Peer {
                state: State::Handshaking(HelloParts::default()),
                since: now,
                packets: RateLimit::new(rate, rate, now),
            },
        );
        peer
    }

    /// Says that a link has ended, and whether it was `lost` or closed on purpose. Its player's seat is
    /// kept for a while if they may come back: on another link, or in a page that is being reloaded.
    pub fn disconnect(&mut self, peer: PeerId, now: Duration, lost: bool) {
        let Some(Peer { state: State::Seated(player), .. }) = self.peers.remove(&peer) else {
            return;
        };
        let may_return = |session: &&mut Session| lost || session.can_be_taken_up;
        let session = self.sessions.get_mut(&player).filter(may_return);
        match session.filter(|session| session.stage != Stage::Loading) {
            Some(session) => {
                let wait =
                    if lost { self.settings.resume_timeout } else { self.settings.reload_timeout };
                session.peer = Err(now.saturating_add(wait));
                self.events.push(ServerEvent::Interrupted(player));
            }
            None => self.end_session(player, now, LEFT),
        }
    }

    /// Takes in a datagram that arrived at `now`. A bad one costs at most its own session.
    pub fn receive(&mut self, peer: PeerId, now: Duration, bytes: &[u8]) {
        let Some(link) = self.peers.get_mut(&peer) else { return };
        let datagram = link.packets.take_one(now).then(|| Datagram::read(bytes).ok()).flatten();
        let (player, datagram) = match (&mut link.state, datagram) {
            (State::Handshaking(parts), Some(Datagram::Hello(_) | Datagram::HelloPart)) => {
                if let Some(Ok(Datagram::Hello(hello))) =
                    parts.add(bytes).as_deref().map(Datagram::read)
                {
                    self.greet(peer, now, hello);
                }
                return;
            }
            (State::Handshaking(_) | State::Closing(_), _) => return,
            (_, Some(Datagram::Hello(_) | Datagram::HelloPart)) => return,
            (&mut State::Seated(player), Some(Datagram::Close(_))) => {
                self.outbox.close(peer);
                self.peers.remove(&peer);
                return self.end_session(player, now, LEFT);
            }
            (&mut State::Seated(player), datagram) => (player, datagram),
        };
        let Some(session) = self.sessions.get_mut(&player) else { return };
        let result = match datagram {
            Some(Datagram::Session(datagram)) => Some(session.receive(
                now,
                datagram,
                self.simulation.tick() + 1,
                self.simulation.rules(),
                &mut self.inputs,
            )),
            _ => None,
        };
        session.stats.refused_packets += u64::from(result != Some(Ok(())));
        if let Some(Err(violation @ Violation::TooLarge(_))) = result {
            self.end_session(player, now, &violation.to_string());
        }
    }

    fn greet(&mut self, peer: PeerId, now: Duration, hello: Result<Hello, u32>) {
        if let Ok(Hello { credentials: Credentials::Resuming(secret), .. }) = hello
            && let Some(farewell) =
                self.farewells.iter().find(|it| now <= it.until && same_secret(it.secret, secret))
        {
            return self.set_state(peer, now, State::Closing(farewell.datagram.clone()));
        }
        let date = self.started_at + now;
        let request = JoinRequest::check(hello, self.simulation.rules(), &self.settings, date);
        match request.and_then(|request| self.seat(peer, now, request)) {
            Ok(player) => self.set_state(peer, now, State::Seated(player)),
            Err(reason) => {
                self.set_state(peer, now, State::Closing(Datagram::close(&reason)));
                self.events.push(ServerEvent::Refused(peer, reason));
            }
        }
    }

    fn set_state(&mut self, peer: PeerId, now: Duration, state: State) {
        if let Some(link) = self.peers.get_mut(&peer) {
            (link.state, link.since) = (state, now);
        }
    }

    fn seat(
        &mut self,
        peer: PeerId,
        now: Duration,
        request: JoinRequest,
    ) -> Result<PlayerId, String> {
        if let Some(secret) = request.resume {
            return self.resume(peer, now, secret);
        }
        let is_elsewhere = |room: &&String| **room != self.settings.room;
        if let Some(room) =
            request.room.as_ref().filter(is_elsewhere).filter(|_| !self.roster().has(&request))
        {
            return Err(format!("this server has no room {room:?}"));
        }
        let signature = identity::mac(&self.entropy, &peer.0.to_le_bytes()).finalize().into_bytes();
        let (words, _) = signature.as_chunks();
        let [secret, key] = [0, 2].map(|at| [words[at], words[at + 1]].map(u64::from_le_bytes));
        let account = request.account.clone().unwrap_or_else(|| GuestKey(key).account());

        let kept = self.seat_to_take_up(&account, &request, now);
        let player = match kept {
            Some((player, _)) => player,
            None => self.seat_for_newcomer(request.party, now).ok_or(reason::FULL)?,
        };
        let name = match request.name.is_empty() {
            true => format!("Player {}", player.0 + 1),
            false => request.name.clone(),
        };
        let pace = (self.simulation.rules().tick_rate, self.interval);
        let mut session =
            Session::new(player, (name, account), secret, peer, now, &self.settings, pace);
        (session.origin, session.can_be_taken_up) =
            (request.origin.clone(), request.account.is_some());
        session.entry = match kept {
            Some((_, true)) => Entry::TakingUp,
            _ => self.apply(peer, &session, &request),
        };
        self.roster_version += 1;
        let assets = self.simulation.observer().assets();
        session.tell(&ToClient::Welcome {
            player,
            seed: self.simulation.seed(),
            secret,
            snapshot_interval: self.interval as u16,
            room: self.settings.room.clone(),
            files: assets.digest(),
            #[cfg(not(target_arch = "wasm32"))]
            catalog: assets.cooked_packs().map(|packs| packs.catalog()),
            #[cfg(target_arch = "wasm32")]
            catalog: None,
        });
        self.sessions.insert(player, session);
        Ok(player)
    }

    /// Moves a session to a new link. Both ends keep their connection, to which the gap is only
    /// a run of lost packets.
    fn resume(&mut self, peer: PeerId, now: Duration, secret: Secret) -> Result<PlayerId, String> {
        let matches = |session: &&mut Session| same_secret(session.secret, secret);
        let session = self.sessions.values_mut().find(matches).ok_or(reason::SESSION_ENDED)?;
        if let Ok(old) = std::mem::replace(&mut session.peer, Ok(peer)) {
            self.peers.remove(&old);
            self.outbox.close(old);
        }
        session.heard_at = now;
        self.events.push(ServerEvent::Resumed(session.player));
        Ok(session.player)
    }

    /// Ends a player's session, and tells the player why.
    pub fn kick(&mut self, player: PlayerId, now: Duration, reason: &str) {
        if self.bots.remove(&player).is_some() {
            self.pending.push(Order::Leave(player));
            self.events.push(ServerEvent::Left(player, reason.into()));
        }
        self.end_session(player, now, reason);
        self.end_reservation(player, reason);
    }

    /// Ends every session, and tells each player why.
    pub fn kick_all(&mut self, now: Duration, reason: &str) {
        while let Some(&player) = self.sessions.keys().next() {
            self.end_session(player, now, reason);
        }
        self.expire_sessions(now);
    }

    pub(super) fn end_session(&mut self, player: PlayerId, now: Duration, reason: &str) {
        if !reason::is_temporary(reason) && ![LEFT, LOST].contains(&reason) {
            self.remember_farewell(player, now, Datagram::close(reason));
        }
        self.dismiss(player, now, reason, Datagram::close(reason));
    }

    /// Keeps the answer for a client that tries to resume a session that is about to end. Without one, it
    /// would join afresh.
    pub(super) fn remember_farewell(&mut self, player: PlayerId, now: Duration, datagram: Vec<u8>) {
        while self.farewells.pop_front_if(|it| now > it.until).is_some() {}
        if let Some(&Session { secret, .. }) = self.sessions.get(&player) {
            let until = now.saturating_add(self.settings.resume_timeout);
            self.farewells.push_back(Farewell { secret, until, datagram });
        }
    }

    /// Ends a session, and leaves its entity in the world.
    pub(super) fn detach(
        &mut self,
        player: PlayerId,
        now: Duration,
        farewell: Vec<u8>,
    ) -> Option<Session> {
        let session = self.sessions.remove(&player)?;
        if let Ok(peer) = session.peer {
            self.set_state(peer, now, State::Closing(farewell));
        }
        self.roster_version += 1;
        Some(session)
    }

    pub(super) fn dismiss(
        &mut self,
        player: PlayerId,
        now: Duration,
        reason: &str,
        farewell: Vec<u8>,
    ) {
        if self.detach(player, now, farewell).is_some_and(|it| it.stage != Stage::Loading) {
            self.pending.push(Order::Leave(player));
            self.events.push(ServerEvent::Left(player, reason.into()));
        }
    }

    /// Ends the sessions and links that have run out of time or room, and repeats farewells.
    pub(super) fn expire_sessions(&mut self, now: Duration) {
        let settings = &self.settings;
        let over = |since: Duration, limit: Duration| now.saturating_sub(since) > limit;
        let ended = self.sessions.values().filter_map(|session| {
            let reason = match session.peer {
                Err(until) if now > until => LOST,
                _ if matches!(session.entry, Entry::TakingUp)
                    && self.simulation.observer().player(session.player).is_none() =>
                {
                    reason::SESSION_ENDED
                }
                _ if session.stage == Stage::Loading => {
                    over(session.opened_at, settings.loading_timeout)
                        .then_some("loading took too long")?
                }
                _ if session.entity.is_none() => "the game has removed this player",
                _ if over(session.heard_at, settings.idle_timeout) => reason::IDLE,
                _ if session.connection.queued_bytes() > settings.max_queued_bytes => {
                    reason::BEHIND
                }
                _ => return None,
            };
            Some((session.player, reason))
        });
        for (player, reason) in ended.collect::<Vec<_>>() {
            self.end_session(player, now, reason);
        }
        self.peers.retain(|&peer, link| {
            let limit = match &link.state {
                State::Seated(_) => return true,
                State::Handshaking(_) => self.settings.handshake_timeout,
                State::Closing(farewell) => {
                    self.outbox.send(peer, farewell);
                    FAREWELL
                }
            };
            let expired = over(link.since, limit);
            if expired {
                self.outbox.close(peer);
            }
            !expired
        });
    }
}
