//! A screen in a window or a canvas.

use crate::{Capture, Screen};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_input::InputEvent;
use tickwind_net::{ClientEvent, reason};
use tickwind_view::{Stage, View};
use tickwind_window::{App, WindowSettings};

/// What a platform does with what a screen has to say.
pub(super) trait Outlet {
    /// A published fact has a new value.
    fn fact(&mut self, key: &str, value: &str);
    fn warn(&mut self, text: &str);
    /// The [notice](Screen::notice) has changed.
    fn notice(&mut self, text: Option<&str>);
    /// The client has gained or used its [ticket](tickwind_net::Client::journey).
    fn journey(&mut self, _ticket: Option<&str>) {}
    /// The server that the player was playing on has come back as another build. True if that
    /// build's client is being started, in which case [`end`](Self::end) is not called.
    fn upgrade(&mut self) -> bool {
        false
    }
    /// The game is over: with the reason, unless the player has quit.
    fn end(&mut self, result: Result<(), String>);
}

struct Player<O> {
    screen: Screen,
    outlet: O,
    facts: BTreeMap<&'static str, String>,
    /// The missing assets that have been warned of.
    missing: BTreeSet<String>,
    notice: Option<String>,
    journey: Option<Option<String>>,
    has_played: bool,
    /// The window's clock when it first called, which is zero on the screen's.
    began: Option<Duration>,
}

impl<O: Outlet> Player<O> {
    fn note_journey(&mut self) {
        let journey = self.screen.client().and_then(tickwind_net::Client::journey);
        if self.journey.as_ref() != Some(&journey) {
            self.outlet.journey(journey.as_deref());
            self.journey = Some(journey);
        }
    }
}

impl<O: Outlet> App for Player<O> {
    fn input(&mut self, event: &InputEvent) {
        self.screen.input(event);
    }

    fn background(&mut self, now: Duration) {
        self.screen.keep_alive(now - *self.began.get_or_insert(now));
        self.note_journey();
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        let flow = self.screen.frame(now - *self.began.get_or_insert(now), stage, view);
        self.note_journey();
        for (key, value) in self.screen.facts() {
            if self.facts.get(key) != Some(value) {
                self.outlet.fact(key, value);
                self.facts.insert(key, value.clone());
            }
        }
        let notice = self.screen.notice();
        if notice != self.notice {
            self.outlet.notice(notice.as_deref());
            self.notice = notice;
        }
        for event in self.screen.events() {
            self.has_played |= *event == ClientEvent::Ready;
            if let ClientEvent::Error(error) = event {
                self.outlet.warn(error);
            }
        }
        for asset in self.screen.missing().filter(|&asset| self.missing.insert(asset.into())) {
            self.outlet.warn(&format!("the game has no {asset}"));
        }
        for capture in self.screen.captures().iter().filter(|capture| capture.by_key) {
            self.outlet.warn(
                &save(capture).unwrap_or_else(|cause| format!("cannot save the capture: {cause}")),
            );
        }
        flow.map_break(|result| {
            let is_outdated = result.as_ref().is_err_and(|cause| reason::is_other_build(cause));
            if !(is_outdated && self.has_played && self.outlet.upgrade()) {
                self.outlet.end(result);
            }
        })
    }
}

/// Writes a capture into the working folder, under the first free number, and says where.
#[cfg(not(target_arch = "wasm32"))]
fn save(capture: &Capture) -> Result<String, Box<dyn std::error::Error>> {
    let picture = capture.picture.as_ref().map_err(String::as_str)?;
    let is_free = |name: &String| {
        ["png", "txt"].iter().all(|it| !std::path::Path::new(&format!("{name}.{it}")).exists())
    };
    let name =
        (1_u64..).map(|number| format!("capture-{number}")).find(is_free).unwrap_or_default();
    let file = std::io::BufWriter::new(std::fs::File::create_new(format!("{name}.png"))?);
    let mut encoder = png::Encoder::new(file, picture.width, picture.height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.rgba)?;
    writer.finish()?;
    std::fs::write(format!("{name}.txt"), capture.to_string())?;
    Ok(format!("the frame is in {name}.png and {name}.txt"))
}

/// A page has no folder, so its console gets the facts.
#[cfg(target_arch = "wasm32")]
fn save(capture: &Capture) -> Result<String, Box<dyn std::error::Error>> {
    Ok(capture.to_string())
}

/// Natively this returns when the window closes; in a browser, at once.
pub(super) fn show(screen: Screen, outlet: impl Outlet + 'static) -> Result<(), String> {
    let mut settings = WindowSettings::new(&screen.game.rules.name);
    settings.capture_mouse = screen.game.shell.capture_mouse;
    let (facts, missing, notice, began) = Default::default();
    let player =
        Player { screen, outlet, facts, missing, notice, journey: None, has_played: false, began };
    tickwind_window::run(settings, player).map_err(|error| error.to_string())
}
