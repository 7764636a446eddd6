//! A screen's widgets: describing them, and keeping what they take from the game.

use super::{Frame, Screen};
use tickwind_input::{Button, InputEvent, Key, PadButton};
use tickwind_ui::{Interface, Theme, Ui};
use tickwind_view::View;

/// Each takes the focus from the game to the widgets, unless the game has bound it.
const ENTRY_BUTTONS: [Button; 2] = [Button::Key(Key::Tab), Button::Pad(PadButton::Select)];

impl<'a> Frame<'a> {
    /// Where this frame's widgets go. It leaves the frame free to be used meanwhile.
    ///
    /// ```
    /// # use tickwind::prelude::*;
    /// # #[derive(Component, Clone)] struct Ready;
    /// fn lobby(frame: &mut Frame) {
    ///     let panel = frame.ui().panel(Anchor::Bottom);
    ///     panel.text(format!("{} players", frame.stats().players));
    ///     if panel.button("Ready").pressed() {
    ///         frame.send(Ready);
    ///     }
    /// }
    /// ```
    ///
    /// # Panics
    /// In an [`input`](crate::Game::input) function, which runs for ticks and not for frames.
    #[track_caller]
    pub fn ui(&self) -> Ui<'a> {
        assert!(!self.is_for_input, "an input function cannot show widgets; use `on_frame`");
        self.data.interface.ui()
    }

    /// How widgets look.
    pub fn theme(&self) -> Theme {
        self.data.interface.theme()
    }

    /// Sets that, for the widgets that are described from now on.
    pub fn set_theme(&mut self, theme: Theme) {
        self.data.interface.set_theme(theme);
    }
}

impl Screen {
    /// Its widgets, for a window to show and to offer each event to before [`input`](Self::input).
    pub fn interface(&mut self) -> &mut Interface {
        &mut self.data.interface
    }

    pub(super) fn finish_widgets(&mut self, view: &View) {
        let (is_menu, data) = (!self.source.is_in_match(), &mut self.data);
        let is_bound = |button: &Button| {
            data.bindings.iter().flat_map(|it| it.1).any(|it| it.buttons().contains(button))
        };
        let interface = &mut data.interface;
        interface.entry_buttons =
            ENTRY_BUTTONS.into_iter().filter(|it| is_menu || !is_bound(it)).collect();
        interface.reserved =
            if is_menu || data.hides_touch { Default::default() } else { data.touch.footprints() };
        (interface.is_menu, interface.viewport) = (is_menu, view.viewport);
        interface.finish(|point| view.camera.world_to_screen(point, view.viewport));

        let takes_keys = interface.takes_keys();
        if takes_keys && !std::mem::replace(&mut self.widgets_had_keys, takes_keys) {
            // What was held is let go, and what opened the widgets does not reach a tick as well.
            self.input(&InputEvent::FocusLost);
            self.tick_devices.forget_presses();
        }
        self.widgets_had_keys = takes_keys;
    }
}
