//! A client joined to its link. It replaces the link when that fails, and the client when its
//! session ends for a temporary reason.

use std::collections::VecDeque;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_net::{Client, Recovery, Status, reason};
use tickwind_sim::blend::Blender;
use tickwind_sim::{Packed, Simulation};
use tickwind_transport::Link;

/// How long a new link is given to reach the server before another is tried, at the least.
const REDIAL_EVERY: Duration = Duration::from_secs(2);
/// The same in round trips: TCP, TLS, the upgrade and the hello, with two to spare.
const REDIAL_ROUND_TRIPS: u32 = 6;
/// By the time that this many links have been replaced, the server has given the oldest up as lost.
const MAX_REPLACED: usize = 16;
/// The wait before joining again doubles from the first of these up to the second.
const BACKOFF: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(8));
/// A session that lasts this long resets that wait.
const STABLE: Duration = Duration::from_secs(30);
/// How long another server that has turned the player away is tried for.
const STRANDED: Duration = Duration::from_secs(15);

/// Gives a new link when it has one, and never blocks: to the server at this address, or else to the first.
pub(crate) type Dialer = Box<dyn FnMut(Option<&str>) -> Option<Box<dyn Link>>>;

pub(crate) struct Uplink {
    pub client: Client,
    link: Box<dyn Link>,
    broken: bool,
    /// Replaced links. Closing one would tell the server that the player has left on purpose, so
    /// they are kept until the session is on the new one.
    replaced: VecDeque<Box<dyn Link>>,
    dial: Dialer,
    next_dial: Duration,
    rejoining: Rejoining,
    stranded_at: Option<Duration>,
    now: Duration,
    datagram: Vec<u8>,
}

/// The attempts to start a new session. The closed client stays meanwhile, so its world is still drawn.
#[derive(Default)]
struct Rejoining {
    /// The client that has the link, until the server seats it or refuses it.
    attempt: Option<Client>,
    attempted_at: Duration,
    /// The last wait between two attempts.
    pause: Duration,
    /// Why the last attempt failed.
    failure: Option<String>,
}

impl Uplink {
    pub fn new(client: Client, link: Box<dyn Link>, dial: Dialer) -> Self {
        let (replaced, rejoining, stranded_at, now, datagram) = Default::default();
        // A ticket from before a reload may lead to another server.
        let broken = client.server().is_some();
        let next_dial = if broken { Duration::ZERO } else { REDIAL_EVERY };
        Self {
            client,
            link,
            broken,
            replaced,
            dial,
            next_dial,
            rejoining,
            stranded_at,
            now,
            datagram,
        }
    }

    /// The kind of link in use.
    pub fn link_name(&self) -> &'static str {
        self.link.name()
    }

    /// The client whose datagrams the link carries.
    pub fn linked_client(&self) -> &Client {
        self.rejoining.attempt.as_ref().unwrap_or(&self.client)
    }

    /// The client's status, with the latest reason if it is trying to join again.
    pub fn status(&self) -> Status {
        self.rejoining.failure.clone().map_or_else(|| self.client.status(), Status::Closed)
    }

    pub fn update(
        &mut self,
        now: Duration,
        sample: impl FnMut(&Simulation, &Blender, Entity) -> Option<Packed>,
    ) {
        self.now = now;
        self.turn_back_if_stranded(now);
        if self.client.recovery() == Some(Recovery::Rejoin) {
            return self.rejoin(now);
        }
        self.receive(now);
        if let Some(traveller) = self.client.onward(now) {
            // The old link is heard no more, since all that is on it belongs to the old room.
            (self.client, self.broken, self.next_dial) = (traveller, true, now);
        }
        let is_misled = self.broken && self.client.player().is_none();
        self.client.update(now, sample, |datagram| {
            if !is_misled {
                self.link.send(now, datagram)
            }
        });
        match (self.client.status(), self.client.recovery()) {
            (_, Some(Recovery::Resume)) => self.redial(now),
            (_, Some(_)) => self.back_off(now),
            (Status::Closed(_), _) => {}
            (status, _) if self.broken || status == Status::Interrupted => self.redial(now),
            _ => self.replaced.clear(),
        }
    }

    /// Stands in for [`update`](Self::update) while no frames are drawn. It joins, redials and joins
    /// again. Once it is playing it sends nothing, so that the server sees that the player is away.
    pub fn keep_alive(&mut self, now: Duration) {
        if self.client.status() == Status::Playing {
            self.receive(now);
        }
        match self.client.status() {
            Status::Playing if !self.broken && self.replaced.is_empty() => {}
            Status::Closed(cause) if reason::is_inactivity(&cause) => {}
            _ => self.update(now, |_, _, _| None),
        }
    }

    /// A server that the player was sent to may be gone for good, as the one that they chose is not.
    fn turn_back_if_stranded(&mut self, now: Duration) {
        let recovery = self.client.recovery().filter(|_| self.client.server().is_some());
        self.stranded_at = recovery.map(|_| self.stranded_at.unwrap_or(now));
        if recovery == Some(Recovery::Resume)
            || self.stranded_at.is_some_and(|at| now > at + STRANDED)
        {
            self.client.turn_back();
            (self.rejoining.attempt, self.next_dial) = (None, now);
        }
    }

    fn receive(&mut self, now: Duration) {
        let client = self.rejoining.attempt.as_mut().unwrap_or(&mut self.client);
        while !self.broken {
            match self.link.receive(now, &mut self.datagram) {
                Ok(Some(waited)) => client.receive(now.saturating_sub(waited), &self.datagram),
                Ok(None) => return,
                Err(end) => {
                    self.broken = true;
                    if client.player().is_none()
                        || (end.is_deliberate() && self.replaced.is_empty())
                    {
                        client.lose_link(&end.to_string());
                    }
                }
            }
        }
    }

    fn redial(&mut self, now: Duration) {
        if now >= self.next_dial
            && let Some(link) = (self.dial)(self.client.server())
        {
            if self.replaced.len() == MAX_REPLACED {
                self.replaced.pop_front();
            }
            self.replaced.push_back(std::mem::replace(&mut self.link, link));
            let patience = REDIAL_EVERY.max(self.client.stats().round_trip * REDIAL_ROUND_TRIPS);
            (self.broken, self.next_dial) = (false, now + patience);
            self.client.relink();
        }
    }

    fn back_off(&mut self, now: Duration) {
        let Rejoining { attempted_at, pause, .. } = &mut self.rejoining;
        let was_stable = now.saturating_sub(*attempted_at) > STABLE;
        *pause = if was_stable { BACKOFF.0 } else { (*pause * 2).clamp(BACKOFF.0, BACKOFF.1) };
        self.next_dial = now + *pause;
    }

    fn rejoin(&mut self, now: Duration) {
        if self.rejoining.attempt.is_none() {
            let Some(attempt) = (now >= self.next_dial).then(|| self.client.rejoin(now)) else {
                return;
            };
            let Some(link) = (self.dial)(attempt.server()) else { return };
            (self.link, self.broken) = (link, false);
            self.replaced.clear();
            self.rejoining.attempt = Some(attempt);
            self.rejoining.attempted_at = now;
        }
        self.receive(now);
        let Some(mut attempt) = self.rejoining.attempt.take() else { return };
        attempt.update(now, |_, _, _| None, |datagram| self.link.send(now, datagram));
        match attempt.status() {
            Status::Connecting => self.rejoining.attempt = Some(attempt),
            Status::Closed(cause) if attempt.recovery() == Some(Recovery::Rejoin) => {
                // To one who was playing, why the session ended says more than a link that fails.
                if reason::is_temporary(&cause) || self.client.player().is_none() {
                    self.rejoining.failure = Some(cause);
                }
                // It knows whether its ticket is still worth trying.
                if attempt.journey().is_some() {
                    self.client = attempt;
                }
                self.back_off(now);
            }
            _ => (self.client, self.rejoining.failure) = (attempt, None),
        }
    }
}

impl Drop for Uplink {
    fn drop(&mut self) {
        let client = self.rejoining.attempt.as_mut().unwrap_or(&mut self.client);
        client.leave("left", |datagram| self.link.send(self.now, datagram));
    }
}
