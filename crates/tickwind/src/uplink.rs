//! A client joined to its link, which it replaces when that fails.

use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_net::{Client, Status};
use tickwind_sim::blend::Blender;
use tickwind_sim::{Packed, Simulation};
use tickwind_transport::Link;

/// How long a new link is given to reach the server before another is tried, at the least.
const REDIAL_EVERY: Duration = Duration::from_secs(2);
/// The same in round trips: TCP, TLS, the upgrade and the hello, with two to spare.
const REDIAL_ROUND_TRIPS: u32 = 6;

/// Gives a new link to the same server when it has one, and never blocks.
pub(crate) type Dialer = Box<dyn FnMut() -> Option<Box<dyn Link>>>;

pub(crate) struct Uplink {
    pub client: Client,
    link: Box<dyn Link>,
    broken: bool,
    /// Replaced links. Closing one would tell the server that the player has left on purpose, so
    /// they are kept until the session is on the new one.
    replaced: Vec<Box<dyn Link>>,
    dial: Dialer,
    next_dial: Duration,
    now: Duration,
    datagram: Vec<u8>,
}

impl Uplink {
    pub fn new(client: Client, link: Box<dyn Link>, dial: Dialer) -> Self {
        let ((replaced, now, datagram), next_dial) = (Default::default(), REDIAL_EVERY);
        Self { client, link, broken: false, replaced, dial, next_dial, now, datagram }
    }

    /// The kind of link in use.
    pub fn link_name(&self) -> &'static str {
        self.link.name()
    }

    pub fn update(
        &mut self,
        now: Duration,
        sample: impl FnMut(&Simulation, &Blender, Entity) -> Option<Packed>,
    ) {
        self.now = now;
        self.receive(now);
        if let Some(traveller) = self.client.onward(now) {
            // The old link is heard no more, since all that is on it belongs to the old room.
            (self.client, self.broken, self.next_dial) = (traveller, true, now);
        }
        self.client.update(now, sample, |datagram| self.link.send(now, datagram));
        match self.client.status() {
            Status::Closed(_) => {}
            status if self.broken || status == Status::Interrupted => self.redial(now),
            _ => self.replaced.clear(),
        }
    }

    fn receive(&mut self, now: Duration) {
        while !self.broken {
            match self.link.receive(now, &mut self.datagram) {
                Ok(Some(waited)) => self.client.receive(now.saturating_sub(waited), &self.datagram),
                Ok(None) => return,
                Err(end) => {
                    self.broken = true;
                    if self.client.player().is_none()
                        || (end.is_deliberate() && self.replaced.is_empty())
                    {
                        self.client.leave(&end.to_string(), |_| {});
                    }
                }
            }
        }
    }

    fn redial(&mut self, now: Duration) {
        if now >= self.next_dial
            && let Some(link) = (self.dial)()
        {
            self.replaced.push(std::mem::replace(&mut self.link, link));
            let patience = REDIAL_EVERY.max(self.client.stats().round_trip * REDIAL_ROUND_TRIPS);
            (self.broken, self.next_dial) = (false, now + patience);
            self.client.relink();
        }
    }
}

impl Drop for Uplink {
    fn drop(&mut self) {
        self.client.leave("left", |datagram| self.link.send(self.now, datagram));
    }
}
