//! In a page: joins the server that the page came from, as its address says.

pub(super) mod background;
mod embedded;
mod page;
mod shelf;
mod storage;

pub use embedded::EmbeddedScreen;

use super::link_conditions::{self, LinkConditions};
use crate::game::Definition;
use crate::screen::{Launcher, Match, Starting, at_once, without_query};
use crate::uplink::Uplink;
use crate::{Destination, Game, Screen};
use std::cell::Cell;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;
use tickwind_net::{Client, ClientSettings};
use tickwind_transport::{ConnectOptions, Transport, connect_with, page_url};
use web_sys::{Element, UrlSearchParams};

/// How long a page that plays alone waits for a file before it does without.
const DOWNLOAD_TIME: Duration = Duration::from_secs(60);

pub(crate) fn run(game: Game) -> ExitCode {
    if web_sys::window().is_none() {
        background::become_worker();
        return ExitCode::SUCCESS;
    }
    show_panics();
    _ = screen(game).and_then(show).inspect_err(|error| show_failure(error));
    ExitCode::SUCCESS
}

fn show_panics() {
    std::panic::set_hook(Box::new(|panic| show_failure(&format!("The game has crashed: {panic}"))));
}

/// The page's address from its `?` on.
fn query() -> String {
    web_sys::window().and_then(|window| window.location().search().ok()).unwrap_or_default()
}

/// The value of `?key=` in the page's address.
fn option<T>(key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    let text = UrlSearchParams::new_with_str(&query()).ok().and_then(|query| query.get(key));
    text.map(|text| parse(&text).map_err(|cause| format!("Bad {key} {text:?}: {cause}")))
        .transpose()
}

fn screen(mut game: Game) -> Result<Screen, String> {
    let text = |text: &str| Ok(text.to_owned());
    let conditions = LinkConditions {
        lag: option("lag", link_conditions::delay)?,
        jitter: option("jitter", link_conditions::delay)?,
        loss: option("loss", link_conditions::share)?,
    };
    let transport =
        option("transport", |text| text.parse::<Transport>().map_err(|error| error.to_string()))?;
    let launcher =
        PageLauncher { conditions, options: transport.map(Into::into).unwrap_or_default() };
    let (name, token) = (option("name", text)?, option("token", text)?);
    let room = option("room", text)?.or(game.shell.client.room.clone());
    let linked = Destination {
        is_solo: option("solo", text)?.is_some(),
        room,
        server: None,
        code: option("code", text)?,
    };
    let (journey, resumed) = (storage::journey(), storage::destination());
    // An address that says who plays, or that it is alone, has answered what a title screen asks.
    let skips_title = game.shell.title_systems.is_empty()
        || linked.is_solo
        || [&name, &token, &journey].iter().any(|it| it.is_some())
        || resumed.is_some();

    game.shell.client.token = token.or(game.shell.client.token.take());
    let store = storage::Local::of(&game.rules.name);
    let mut screen = Screen::new(game.define(), Box::new(launcher), Box::new(store));
    #[cfg(feature = "inspector")]
    {
        screen.data.is_pages_own = true;
    }
    let itinerary = &mut screen.data.itinerary;
    itinerary.name = name.unwrap_or(itinerary.name.clone());
    (itinerary.destination, itinerary.guest) = (linked.clone(), option("guest", text)?);
    if skips_title {
        screen.set_off(resumed.unwrap_or(linked), journey);
    }
    Ok(screen)
}

struct PageLauncher {
    conditions: LinkConditions,
    options: ConnectOptions,
}

impl Launcher for PageLauncher {
    fn start(
        &mut self,
        game: &Definition,
        to: &Destination,
        mut settings: ClientSettings,
    ) -> Starting {
        let (game, conditions) = (game.clone(), self.conditions);
        if to.is_solo {
            return start_alone(game, settings, conditions);
        }
        let (url, options) = (to.server.clone().unwrap_or_else(page_url), self.options.clone());
        settings.fetch.get_or_insert_with(|| background::fetcher(url.clone()));
        let dial = move |server: Option<&str>| {
            connect_with(server.unwrap_or(&url), &options).map(|link| conditions.wrap(link, 0))
        };
        at_once(move |now| {
            let link = dial(None).map_err(|error| error.to_string())?;
            let client = Client::new(game.rules.clone(), settings, now);
            Ok(Match {
                uplink: Uplink::new(client, link, Box::new(move |server| dial(server).ok())),
                solo: None,
            })
        })
    }

    fn address(&self) -> Option<String> {
        Some(without_query(&page_url()).into())
    }

    fn random_bytes(&mut self) -> [u8; 16] {
        random_bytes()
    }
}

fn random_bytes() -> [u8; 16] {
    let (mut bytes, crypto) = ([0; 16], web_sys::window().and_then(|window| window.crypto().ok()));
    let filled = crypto.and_then(|it| it.get_random_values_with_u8_array(&mut bytes).ok());
    filled.map(|_| bytes).expect("every page has `crypto.getRandomValues`")
}

/// With no server to send the game's files, the page fetches them itself.
fn start_alone(game: Definition, settings: ClientSettings, conditions: LinkConditions) -> Starting {
    let (fetched, rules) = (Rc::new(Cell::new(None)), game.rules.clone());
    let delivery = fetched.clone();
    wasm_bindgen_futures::spawn_local(async move {
        let paths: Vec<_> = rules.asset_paths().collect();
        let files = tickwind_assets::download("assets", &paths, DOWNLOAD_TIME).await;
        let assets = tickwind_sim::Assets::gather(&rules, &files);
        let faults = assets.faults().map(String::from).chain(assets.warnings());
        faults.for_each(|fault| web_sys::console::warn_1(&fault.into()));
        delivery.set(Some(assets));
    });
    Box::new(move |_| {
        let (assets, seed) = (fetched.take()?, js_sys::Math::random().to_bits());
        Some(super::solo::alone(
            &game,
            assets,
            (seed, shelf::store(&game.rules.name)),
            settings.clone(),
            conditions,
        ))
    })
}

fn element(id: &str) -> Option<Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}

fn show_failure(text: &str) {
    web_sys::console::error_1(&text.into());
    #[cfg(feature = "window")]
    tickwind_window::page::show_failure(text);
    #[cfg(not(feature = "window"))]
    element("status").inspect(|status| {
        status.set_text_content(Some(text));
        _ = status.set_attribute("role", "alert").and(status.remove_attribute("hidden"));
    });
}

#[cfg(not(feature = "window"))]
fn show(_: Screen) -> Result<(), String> {
    Err("This build cannot draw: it lacks the `window` feature.".into())
}

#[cfg(feature = "window")]
fn show(screen: Screen) -> Result<(), String> {
    super::window::show(screen, page::Page)
}
