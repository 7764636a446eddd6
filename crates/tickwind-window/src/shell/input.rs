//! From winit's events to the app's, less those that its widgets take.

use super::Shell;
use crate::{keys, mouse, platform};
use std::time::Duration;
use tickwind_input::{InputEvent, Key};
use tickwind_math::vec2;
use tickwind_ui::KeyPress;
use winit::event::{KeyEvent, TouchPhase, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

impl Shell {
    pub(super) fn input(&mut self, window: &Window, event: WindowEvent) {
        use WindowEvent::{KeyboardInput, MouseInput, Touch};
        self.was_touched |= matches!(event, KeyboardInput { .. } | MouseInput { .. } | Touch(_));
        if let Some(interface) = self.app.interface() {
            self.widgets.edit(interface, &event, self.modifiers);
        }
        match event {
            // A synthetic press stands for a key that went down in another window.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.key(window, &event);
                self.text(&event);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::MouseInput { state, button, .. } => {
                let event = self.mouse.button(button, state.is_pressed());
                let is_games = event.is_some_and(|event| self.send_one(event));
                let is_menu = self.app.interface().is_some_and(|interface| interface.is_menu);
                if is_games && state.is_pressed() && self.settings.capture_mouse && !is_menu {
                    self.mouse.capture(window);
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = position.to_logical(window.scale_factor());
                let cursor = Some(vec2(position.x, position.y));
                let drag = self.mouse.cursor_moved(cursor);
                self.send(drag);
                if !self.send_one(InputEvent::Cursor(cursor)) {
                    self.app.input(&InputEvent::Cursor(None));
                }
            }
            WindowEvent::CursorLeft { .. } => {
                self.mouse.cursor_moved(None);
                self.send([InputEvent::Cursor(None)]);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                self.send([mouse::wheel(delta, window.scale_factor())]);
            }
            WindowEvent::Touch(touch) => {
                let at = touch.location.to_logical(window.scale_factor());
                self.send([match touch.phase {
                    TouchPhase::Ended | TouchPhase::Cancelled => InputEvent::Lifted(touch.id),
                    _ => InputEvent::Touched(touch.id, vec2(at.x, at.y)),
                }]);
            }
            WindowEvent::Focused(true) => self.focused = true,
            WindowEvent::Focused(false) => {
                self.focused = false;
                self.mouse.forget_buttons();
                // The mouse stays captured while a widget has the keys, as for a line of chat.
                if !platform::page_has_focus() {
                    self.mouse.release(window);
                }
                self.send([InputEvent::FocusLost]);
            }
            // A hidden tab may keep its focus for a while, and Firefox gives it a stray frame now and then.
            WindowEvent::Occluded(true) => self.send([InputEvent::FocusLost]),
            _ => {}
        }
    }

    pub(super) fn read_pads(&mut self) {
        let mut events = Vec::new();
        self.pads.poll(&mut events);
        if !events.is_empty() && (self.focused || platform::page_has_focus()) {
            self.send(events);
        }
    }

    pub(super) fn read_widgets(&mut self, gap: Duration) {
        let Some(interface) = self.app.interface() else { return };
        for event in self.widgets.poll(interface, gap.as_secs_f32()) {
            self.app.input(&event);
        }
    }

    fn key(&mut self, window: &Window, event: &KeyEvent) {
        let key = match event.physical_key {
            PhysicalKey::Code(KeyCode::NumpadEnter) => Some(Key::Enter),
            PhysicalKey::Code(code) => keys::key_at(code),
            PhysicalKey::Unidentified(_) => None,
        };
        let Some(key) = key else { return };
        if !event.state.is_pressed() {
            return self.send([InputEvent::Released(key.into())]);
        }
        let press = KeyPress { key, shift: self.modifiers.shift_key(), is_repeat: event.repeat };
        let is_taken = self.app.interface().is_some_and(|it| self.widgets.key(it, press));
        if !is_taken && !event.repeat {
            if key == Key::Escape {
                self.mouse.release(window);
            }
            self.app.input(&InputEvent::Pressed(key.into()));
        }
    }

    fn text(&mut self, event: &KeyEvent) {
        // Control with Alt is how Windows reports AltGr, which types.
        let held = self.modifiers;
        let is_shortcut = held.super_key() || (held.control_key() && !held.alt_key());
        if let Some(text) = event.text.as_ref().filter(|_| event.state.is_pressed() && !is_shortcut)
        {
            self.send(text.chars().filter(|letter| !letter.is_control()).map(InputEvent::Text));
        }
    }

    pub(super) fn send(&mut self, events: impl IntoIterator<Item = InputEvent>) {
        events.into_iter().for_each(|event| _ = self.send_one(event));
    }

    /// False if a widget took it.
    fn send_one(&mut self, event: InputEvent) -> bool {
        let shown = self.app.interface().zip(self.renderer.as_mut());
        let is_taken = shown.is_some_and(|(it, renderer)| self.widgets.input(it, renderer, &event));
        if !is_taken {
            self.app.input(&event);
        }
        !is_taken
    }
}
