//! Reaching a server.

use super::Outcome;
use super::arguments::Remote;
use crate::game::Definition;
use crate::screen::{Match, Starting};
use crate::uplink::{Dialer, Uplink};
use std::cell::Cell;
use std::rc::Rc;
use std::thread::JoinHandle;
use std::time::Duration;
use tickwind_net::{Client, ClientSettings};
use tickwind_transport::{ConnectOptions, NetworkLink, connect_with};

/// How long to wait after a failed attempt to reach the server again.
const RETRY_AFTER: Duration = Duration::from_secs(1);

type Break = Box<dyn Fn()>;

/// Breaks an uplink's latest link, as a failing network would.
#[derive(Clone, Default)]
pub(super) struct Breaker(Rc<Cell<Option<Break>>>);

impl Breaker {
    fn watch(&self, link: NetworkLink) -> NetworkLink {
        self.0.set(Some(Box::new(link.breaker())));
        link
    }

    pub fn break_link(&self) {
        self.0.take().inspect(|break_it| break_it());
    }
}

/// Connects on a thread of its own, so that frames go on meanwhile.
pub(super) fn start(game: Definition, remote: Remote, settings: ClientSettings) -> Starting {
    let dialled = remote.clone();
    let mut attempt = Some(std::thread::spawn(move || connect(&dialled)));
    Box::new(move |now| {
        let link = attempt.take_if(|attempt| attempt.is_finished())?.join();
        let link = link.unwrap_or_else(|_| Err("connecting has failed".into()));
        let over = |link| uplink_over(link, &game, &remote, settings.clone(), (0, now)).0;
        Some(link.map(|link| Match { uplink: over(link), solo: None }))
    })
}

/// `seed` chooses which packets a simulated link loses.
pub(super) fn uplink(
    game: &Definition,
    remote: &Remote,
    settings: ClientSettings,
    seed: u64,
    now: Duration,
) -> Outcome<(Uplink, Breaker)> {
    let mut remote = remote.clone();
    remote.room = remote.room.or_else(|| option(&remote.url, "room"));
    Ok(uplink_over(connect(&remote)?, game, &remote, settings, (seed, now)))
}

fn uplink_over(
    link: NetworkLink,
    game: &Definition,
    remote: &Remote,
    mut settings: ClientSettings,
    (seed, now): (u64, Duration),
) -> (Uplink, Breaker) {
    settings.token =
        remote.token.clone().or_else(|| option(&remote.url, "token")).or(settings.token);
    settings.room = remote.room.clone().or(settings.room);
    settings
        .fetch
        .get_or_insert_with(|| super::packs::fetcher(remote.url.clone(), options(remote)));
    let breaker = Breaker::default();
    let link = remote.conditions.wrap(breaker.watch(link), seed);
    let dial = dialer(remote.clone(), seed, breaker.clone());
    (Uplink::new(Client::new(game.rules.clone(), settings, now), link, dial), breaker)
}

/// The value of `?key=` in a page's address, so that a link that was shared works here too.
pub(super) fn option(url: &str, key: &str) -> Option<String> {
    let mut pairs = url.trim().split('#').next()?.split_once('?')?.1.split('&');
    pairs.find_map(|pair| Some(pair.strip_prefix(key)?.strip_prefix('=')?.into()))
}

fn options(remote: &Remote) -> ConnectOptions {
    let mut options = ConnectOptions::from(remote.transport);
    options.trust.clone_from(&remote.trust);
    options
}

fn connect(remote: &Remote) -> Outcome<NetworkLink> {
    connect_with(&remote.url, &options(remote)).map_err(|error| error.to_string())
}

/// Connects on a thread of its own, so that frames go on meanwhile.
fn dialer(remote: Remote, seed: u64, breaker: Breaker) -> Dialer {
    let mut attempt: Option<(String, JoinHandle<Option<NetworkLink>>)> = None;
    Box::new(move |server| {
        let url = server.unwrap_or(&remote.url);
        attempt.take_if(|(dialled, _)| dialled != url);
        attempt.get_or_insert_with(|| {
            let remote = Remote { url: url.into(), ..remote.clone() };
            let dial =
                move || connect(&remote).inspect_err(|_| std::thread::sleep(RETRY_AFTER)).ok();
            (url.into(), std::thread::spawn(dial))
        });
        let link = attempt.take_if(|attempt| attempt.1.is_finished())?.1.join().ok()??;
        Some(remote.conditions.wrap(breaker.watch(link), seed))
    })
}
