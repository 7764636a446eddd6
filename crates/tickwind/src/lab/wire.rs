//! A link that a test can cut and tamper with.

use crate::Destination;
use crate::game::Definition;
use crate::launch::SoloOnly;
use crate::screen::{Launcher, Match, Starting};
use crate::uplink::Uplink;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use tickwind_net::{Client, ClientSettings};
use tickwind_store::Store;
use tickwind_transport::{Closed, Link, MemoryLink};

type Tamper = Box<dyn FnMut(&mut Vec<u8>)>;

/// What has been done to all of one client's links.
#[derive(Default)]
pub(super) struct Line {
    /// Whether new links can be made.
    pub down: bool,
    /// How many times it has been cut. A link made before the last cut is dead for good.
    pub cuts: u32,
    pub tamper: Option<Tamper>,
    /// The server's ends of links that the client has made.
    pub dialled: Vec<MemoryLink>,
}

/// Joins the lab's server over a line, or plays alone from a seed.
pub(super) struct WireLauncher {
    pub line: Rc<RefCell<Line>>,
    pub seed: u64,
    /// For playing alone. It outlasts the seat's program.
    pub own_store: Store,
}

impl Launcher for WireLauncher {
    fn start(&mut self, game: &Definition, to: &Destination, settings: ClientSettings) -> Starting {
        if to.is_solo {
            return SoloOnly { seed: self.seed, store: self.own_store.clone() }
                .start(game, to, settings);
        }
        let (rules, line) = (game.rules.clone(), self.line.clone());
        Box::new(move |now| {
            let (link, line) = (Wire::dial(&line)?, line.clone());
            let client = Client::new(rules.clone(), settings.clone(), now);
            Some(Ok(Match {
                uplink: Uplink::new(client, link, Box::new(move |_| Wire::dial(&line))),
                solo: None,
            }))
        })
    }

    fn address(&self) -> Option<String> {
        Some("http://lab.test/".into())
    }

    fn random_bytes(&mut self) -> [u8; 16] {
        u128::from(self.seed).to_le_bytes()
    }
}

/// The client's end of one link.
pub(super) struct Wire {
    inner: MemoryLink,
    line: Rc<RefCell<Line>>,
    cuts: u32,
}

impl Wire {
    pub fn dial(line: &Rc<RefCell<Line>>) -> Option<Box<dyn Link>> {
        let mut state = line.borrow_mut();
        if state.down {
            return None;
        }
        let (inner, far_end) = tickwind_transport::memory_pair();
        state.dialled.push(far_end);
        Some(Box::new(Self { inner, line: line.clone(), cuts: state.cuts }))
    }
}

impl Link for Wire {
    fn send(&mut self, now: Duration, packet: &[u8]) {
        let line = &mut *self.line.borrow_mut();
        match &mut line.tamper {
            _ if line.cuts != self.cuts => {}
            None => self.inner.send(now, packet),
            Some(tamper) => {
                let mut packet = packet.to_vec();
                tamper(&mut packet);
                self.inner.send(now, &packet);
            }
        }
    }

    fn receive(&mut self, now: Duration, packet: &mut Vec<u8>) -> Result<Option<Duration>, Closed> {
        let line = &mut *self.line.borrow_mut();
        if line.cuts != self.cuts {
            return Ok(None);
        }
        let waited = self.inner.receive(now, packet)?;
        if let Some(tamper) = line.tamper.as_mut().filter(|_| waited.is_some()) {
            tamper(packet);
        }
        Ok(waited)
    }

    fn name(&self) -> &'static str {
        "simulated"
    }
}
