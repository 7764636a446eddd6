//! A screen in a page whose own script has the canvas, the clock and the devices.

use super::page::Page;
use crate::launch::player::Player;
use crate::{Game, Screen};
use std::time::Duration;
use tickwind_view::{Stage, View};

/// It joins as the page's address says, and keeps its seat through a reload, as one in the engine's canvas does.
pub struct EmbeddedScreen(Player<Page>);

impl EmbeddedScreen {
    /// # Errors
    /// If the page's address makes no sense.
    pub fn new(game: Game) -> Result<Self, String> {
        super::show_panics();
        super::screen(game).map(|screen| Self(Player::new(screen, Page)))
    }

    /// For input, and to look at a frame.
    pub fn screen(&mut self) -> &mut Screen {
        &mut self.0.screen
    }

    /// Runs a frame. False once the game is over.
    pub fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> bool {
        self.0.draw(now, stage, view).is_continue()
    }

    /// As [`Screen::keep_alive`].
    pub fn keep_alive(&mut self, now: Duration) {
        self.0.keep_alive(now);
    }
}
