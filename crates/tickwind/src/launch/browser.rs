//! In a page: joins the server that the page came from, as its address says.

use super::link_conditions::{self, LinkConditions};
use crate::uplink::Uplink;
use crate::{Game, Screen};
use std::process::ExitCode;
use std::time::Duration;
use tickwind_net::Client;
use tickwind_transport::{ConnectOptions, Transport, connect_with, page_url};
use web_sys::{Element, UrlSearchParams};

/// How long a page that plays alone waits for a file before it does without.
const DOWNLOAD_TIME: Duration = Duration::from_secs(60);

/// Where a tab keeps its ticket through a reload.
const JOURNEY_KEY: &str = "tickwind-journey";

pub(crate) fn run(game: Game) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| show_failure(&format!("The game has crashed: {panic}"))));
    wasm_bindgen_futures::spawn_local(async {
        _ = screen(game).await.and_then(show).inspect_err(|error| show_failure(error));
    });
    ExitCode::SUCCESS
}

/// The value of `?key=` in the page's address.
fn option<T>(key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    let query = web_sys::window()
        .and_then(|window| UrlSearchParams::new_with_str(&window.location().search().ok()?).ok());
    let text = query.and_then(|query| query.get(key));
    text.map(|text| parse(&text).map_err(|cause| format!("Bad {key} {text:?}: {cause}")))
        .transpose()
}

async fn screen(mut game: Game) -> Result<Screen, String> {
    let text = |text: &str| Ok(text.to_owned());
    let conditions = LinkConditions {
        lag: option("lag", link_conditions::delay)?,
        jitter: option("jitter", link_conditions::delay)?,
        loss: option("loss", link_conditions::share)?,
    };
    let settings = &mut game.shell.client;
    settings.name = option("name", text)?.unwrap_or(settings.name.clone());
    settings.token = option("token", text)?.or(settings.token.take());
    settings.room = option("room", text)?.or(settings.room.take());
    if option("solo", text)?.is_some() {
        let paths: Vec<_> = game.rules.asset_paths().collect();
        let files = tickwind_assets::download("assets", &paths, DOWNLOAD_TIME).await;
        let assets = tickwind_sim::Assets::gather(&game.rules, &files);
        assets.faults().for_each(|fault| web_sys::console::warn_1(&fault.into()));
        return super::alone(game, assets, js_sys::Math::random().to_bits(), conditions);
    }
    let (mut settings, game) = (game.shell.client.clone(), game.define());
    settings.journey = tab_storage().and_then(|storage| storage.get_item(JOURNEY_KEY).ok()?);
    let transport =
        option("transport", |text| text.parse::<Transport>().map_err(|error| error.to_string()))?;
    let options = transport.map(ConnectOptions::from).unwrap_or_default();
    let dial = move || connect_with(&page_url(), &options).map(|link| conditions.wrap(link, 0));
    let link = dial().map_err(|error| error.to_string())?;
    let uplink = Uplink::new(
        Client::new(game.rules.clone(), settings, Duration::ZERO),
        link,
        Box::new(move || dial().ok()),
    );
    Ok(Screen::live(game, uplink, None))
}

fn tab_storage() -> Option<web_sys::Storage> {
    web_sys::window()?.session_storage().ok()?
}

fn element(id: &str) -> Option<Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}

fn show_failure(text: &str) {
    web_sys::console::error_1(&text.into());
    #[cfg(feature = "window")]
    tickwind_window::page::show_failure(text);
    #[cfg(not(feature = "window"))]
    element("status").inspect(|status| status.set_text_content(Some(text)));
}

#[cfg(not(feature = "window"))]
fn show(_: Screen) -> Result<(), String> {
    Err("This build cannot draw: it lacks the `window` feature.".into())
}

#[cfg(feature = "window")]
fn show(mut screen: Screen) -> Result<(), String> {
    use tickwind_window::page;

    #[derive(Default)]
    struct Page {
        notice: Option<String>,
    }

    impl super::window::Outlet for Page {
        fn fact(&mut self, key: &str, value: &str) {
            element("tickwind").map(|canvas| canvas.set_attribute(&format!("data-{key}"), value));
        }

        fn warn(&mut self, text: &str) {
            web_sys::console::warn_1(&text.into());
        }

        fn notice(&mut self, text: Option<&str>) {
            page::show_status(text);
            self.notice = text.map(Into::into);
        }

        fn journey(&mut self, ticket: Option<&str>) {
            _ = tab_storage().map(|storage| match ticket {
                Some(ticket) => storage.set_item(JOURNEY_KEY, ticket),
                None => storage.remove_item(JOURNEY_KEY),
            });
        }

        fn upgrade(&mut self) -> bool {
            web_sys::window().is_some_and(|window| window.location().reload().is_ok())
        }

        fn end(&mut self, result: Result<(), String>) {
            let why = match result {
                Ok(()) => "You have left.".into(),
                Err(reason) => {
                    self.notice.take().unwrap_or(format!("The game has stopped: {reason}."))
                }
            };
            show_failure(&format!("{why}\nReload the page to try again."));
        }
    }

    screen.draws_notice = element("status").is_none();
    super::window::show(screen, Page::default())
}
