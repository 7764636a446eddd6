//! A screen in a window or a canvas.

use super::player::{Outlet, Player};
use crate::Screen;
use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_input::InputEvent;
use tickwind_ui::Interface;
use tickwind_view::{Stage, View};
use tickwind_window::{App, WindowSettings};

#[cfg(target_arch = "wasm32")]
use super::browser::background::DECODER;

#[cfg(not(target_arch = "wasm32"))]
const DECODER: crate::screen::looks::Decoder =
    |file, done| _ = std::thread::spawn(move || done(crate::screen::looks::decode(&file)));

impl<O: Outlet> App for Player<O> {
    fn interface(&mut self) -> Option<&mut Interface> {
        Some(self.screen.interface())
    }

    fn input(&mut self, event: &InputEvent) {
        self.screen.input(event);
    }

    fn background(&mut self, now: Duration) {
        self.keep_alive(now);
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        self.draw(now, stage, view)
    }
}

/// Natively this returns when the window closes; in a browser, at once.
pub(super) fn show(mut screen: Screen, outlet: impl Outlet + 'static) -> Result<(), String> {
    screen.looks.decoder = Some(DECODER);
    let mut settings = WindowSettings::new(&screen.game.rules.name);
    settings.capture_mouse = screen.game.shell.capture_mouse;
    tickwind_window::run(settings, Player::new(screen, outlet)).map_err(|error| error.to_string())
}
