//! A frame's picture, with what explains it.

use super::{Frame, Screen};
use std::fmt;
use tickwind_assets::Image;
use tickwind_net::Status;
use tickwind_view::{Anchor, Census, Hud, Promise, Text, View};

/// One frame as the player saw it, with the facts that a picture cannot show. Printed, it is those.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The picture with its HUD, in sRGB, or why there is none.
    pub picture: Result<Image, String>,
    /// The particles of the three seconds up to it.
    pub census: Census,
    /// What the frame wanted and did not have, a line each.
    pub pending: Vec<String>,
    /// Whether the player asked for it, with F9. A window saves those.
    pub by_key: bool,
}

impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Particles, by their peak share of the screen:\n{}", self.census)?;
        writeln!(f, "Assets pending: {}", self.pending.len())?;
        self.pending.iter().try_for_each(|asset| writeln!(f, "  {asset}"))
    }
}

#[derive(Default)]
pub(super) struct Captures {
    wanted: bool,
    pub key_pressed: bool,
    pub shows_census: bool,
    /// What the game has said that this frame waits for.
    awaited: Vec<String>,
    developing: Vec<(Promise<Image>, Capture)>,
    /// Those that were finished just before this frame.
    pub done: Vec<Capture>,
}

impl Frame<'_> {
    /// Captures this frame. It is among the [`captures`](Self::captures) of a later one.
    pub fn capture(&mut self) {
        self.data.captures.wanted = true;
    }

    /// The captures that have been finished since the last frame.
    pub fn captures(&self) -> &[Capture] {
        &self.data.captures.done
    }

    /// Says that this frame is still waiting for an asset which the game loads by itself, so that a
    /// capture of it lists that too.
    pub fn awaits(&mut self, asset: &str) {
        self.data.captures.awaited.push(asset.into());
    }
}

impl Captures {
    pub fn collect(&mut self) {
        self.done.clear();
        self.developing.retain(|(promise, capture)| {
            let Some(picture) = promise.take() else { return true };
            self.done.push(Capture { picture, ..capture.clone() });
            false
        });
    }
}

impl Screen {
    /// The captures that were finished in the last frame.
    pub fn captures(&self) -> &[Capture] {
        &self.data.captures.done
    }

    /// What the game has named and does not have: sheets, their clips, emitters and sounds.
    pub fn missing(&self) -> impl Iterator<Item = &str> {
        self.sprites.missing.iter().chain(&self.data.cues.missing).map(String::as_str)
    }

    pub(super) fn expose(&mut self, view: &mut View) {
        let mut pending = std::mem::take(&mut self.data.captures.awaited);
        if self.data.captures.shows_census {
            let census = Text::new(self.data.cues.particles.census().to_string()).size(13.0);
            view.hud.add(census.at(Anchor::Left, 16.0, 0.0).backdrop(Hud::SHADE));
        }
        let by_key = std::mem::take(&mut self.data.captures.key_pressed);
        if std::mem::take(&mut self.data.captures.wanted) || by_key {
            let loading = self
                .client()
                .is_some_and(|it| matches!(it.status(), Status::Connecting | Status::Loading));
            pending.extend(loading.then(|| "the world and its files, from the server".into()));
            let coming = self.instances.meshes.coming + self.sprites.waiting.len();
            pending
                .extend((coming > 0).then(|| format!("the models or sheets of {coming} entities")));
            pending.extend(self.missing().map(String::from));
            if let Some((simulation, _)) = self.source.scene() {
                pending.extend(simulation.observer().assets().faults().map(String::from));
            }
            let promise = view.capture.get_or_insert_default().clone();
            let (picture, census) = (Err(String::new()), self.data.cues.particles.census());
            self.data
                .captures
                .developing
                .push((promise, Capture { picture, census, pending, by_key }));
        }
    }
}
