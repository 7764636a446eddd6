//! A screen, and what its platform is told of it.

use crate::{Capture, ConnectionState, Destination, Screen};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_net::{ClientEvent, reason};
use tickwind_view::{Stage, View};

/// What a platform does with what a screen has to say.
pub(super) trait Outlet {
    /// A published fact has a new value.
    fn fact(&mut self, key: &str, value: &str);
    fn warn(&mut self, text: &str);
    /// Gives the page a message: the name of its type, and its JSON.
    fn tell_page(&mut self, name: &str, json: &str);
    /// Takes the same of those that the page has sent.
    fn hear_page(&mut self) -> Vec<[String; 2]> {
        Vec::new()
    }
    /// Says where the player is, and any [ticket](tickwind_net::Client::journey) that the client
    /// holds, for when the program is started again.
    fn resume_at(&mut self, _destination: Option<&Destination>, _ticket: Option<&str>) {}
    /// The server runs another build. True if that build's client is being started, in which case
    /// [`end`](Self::end) is not called.
    fn upgrade(&mut self) -> bool {
        false
    }
    /// The game is over: with the reason, unless the player has quit.
    fn end(&mut self, result: Result<(), String>);
}

pub(super) struct Player<O> {
    pub screen: Screen,
    outlet: O,
    facts: BTreeMap<&'static str, String>,
    state: ConnectionState,
    /// What the outlet was last told to resume at.
    place: Option<(Option<Destination>, Option<String>)>,
    has_played: bool,
    /// The window's clock when it first called, which is zero on the screen's.
    began: Option<Duration>,
}

impl<O: Outlet> Player<O> {
    pub fn new(screen: Screen, outlet: O) -> Self {
        let (facts, state, place, has_played, began) = Default::default();
        Self { screen, outlet, facts, state, place, has_played, began }
    }

    pub fn keep_alive(&mut self, now: Duration) {
        self.screen.keep_alive(now - *self.began.get_or_insert(now));
        self.note_place();
    }

    pub fn draw(
        &mut self,
        now: Duration,
        stage: &mut dyn Stage,
        view: &mut View,
    ) -> ControlFlow<()> {
        self.outlet.hear_page().iter().for_each(|[name, json]| self.screen.hear_page(name, json));
        let flow = self.screen.frame(now - *self.began.get_or_insert(now), stage, view);
        self.note_place();
        self.pass_on_facts();
        self.pass_on_warnings();
        if self.needs_upgrade() && self.outlet.upgrade() {
            return ControlFlow::Break(());
        }
        flow.map_break(|result| self.outlet.end(result))
    }

    fn note_place(&mut self) {
        let journey = self.screen.client().and_then(tickwind_net::Client::journey);
        let is_in = self.screen.connection() != ConnectionState::Title;
        let place = (is_in.then(|| self.screen.data.itinerary.destination.clone()), journey);
        if self.place.as_ref() != Some(&place) {
            self.outlet.resume_at(place.0.as_ref(), place.1.as_deref());
            self.place = Some(place);
        }
    }

    fn pass_on_facts(&mut self) {
        let connection = match self.screen.connection() {
            ConnectionState::Title => "title".into(),
            ConnectionState::Playing => "playing".into(),
            state => state.to_string(),
        };
        for (key, value) in self.screen.facts().iter().chain([&("connection", connection)]) {
            if self.facts.get(key) != Some(value) {
                self.outlet.fact(key, value);
                self.facts.insert(key, value.clone());
            }
        }
        self.screen.told_page().iter().for_each(|(name, json)| self.outlet.tell_page(name, json));
    }

    fn pass_on_warnings(&mut self) {
        let missing = self.screen.missing().map(|asset| format!("the game has no {asset}"));
        missing.collect::<Vec<_>>().into_iter().for_each(|text| self.screen.data.warn(text));
        self.screen.take_warnings().iter().for_each(|text| self.outlet.warn(text));
        for event in self.screen.events() {
            if let ClientEvent::Error(error) = event {
                self.outlet.warn(error);
            }
        }
        for capture in self.screen.captures().iter().filter(|capture| capture.by_key) {
            self.outlet.warn(
                &save(capture).unwrap_or_else(|cause| format!("cannot save the capture: {cause}")),
            );
        }
    }

    /// Whether to fetch the server's build: at once for one who was playing, or else when they try again.
    fn needs_upgrade(&mut self) -> bool {
        let is_outdated =
            |state: &ConnectionState| state.final_reason().is_some_and(reason::is_other_build);
        let before = std::mem::replace(&mut self.state, self.screen.connection());
        self.has_played |= self.state == ConnectionState::Playing;
        if self.state != before {
            self.state.final_reason().inspect(|reason| self.outlet.warn(reason));
        }
        (is_outdated(&self.state) && self.has_played)
            || (is_outdated(&before) && self.state == ConnectionState::Connecting)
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
    let file = picture.to_png().ok_or("the picture is not whole")?;
    std::io::Write::write_all(&mut std::fs::File::create_new(format!("{name}.png"))?, &file)?;
    std::fs::write(format!("{name}.txt"), capture.to_string())?;
    Ok(format!("the frame is in {name}.png and {name}.txt"))
}

/// A page has no folder, so its console gets the facts.
#[cfg(target_arch = "wasm32")]
fn save(capture: &Capture) -> Result<String, Box<dyn std::error::Error>> {
    Ok(capture.to_string())
}
