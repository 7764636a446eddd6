//! Turns the mouse into motion for looking around: raw motion while it is captured, and otherwise
//! the cursor's while a button is held.

use crate::platform;
use tickwind_input::{InputEvent, MouseButton};
use tickwind_math::{Vec2, vec2};
use winit::event::MouseScrollDelta;
use winit::window::{CursorGrabMode, Window};

/// Touchpads and browsers scroll in pixels. This many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 100.0;

#[derive(Default)]
pub(crate) struct Mouse {
    cursor: Option<Vec2>,
    held: Vec<MouseButton>,
    /// Whether the system took the last request to capture. A browser may yet refuse or end it.
    grabbed: bool,
    captured: bool,
}

impl Mouse {
    pub fn capture(&mut self, window: &Window) {
        if !self.captured {
            self.grabbed = platform::grab(window);
        }
    }

    pub fn release(&mut self, window: &Window) {
        if std::mem::take(&mut self.grabbed) {
            // It fails only where the grab has already ended.
            let _ = window.set_cursor_grab(CursorGrabMode::None);
        }
    }

    pub fn forget_buttons(&mut self) {
        self.held.clear();
    }

    /// The event to send if capture has begun or ended since the last call.
    pub fn poll_capture(&mut self, window: &Window) -> Option<InputEvent> {
        let captured = self.grabbed && platform::grab_holds();
        (std::mem::replace(&mut self.captured, captured) != captured).then(|| {
            window.set_cursor_visible(!captured);
            InputEvent::MouseCaptured(captured)
        })
    }

    pub fn button(&mut self, button: winit::event::MouseButton, down: bool) -> Option<InputEvent> {
        let button = match button {
            winit::event::MouseButton::Left => MouseButton::Left,
            winit::event::MouseButton::Right => MouseButton::Right,
            winit::event::MouseButton::Middle => MouseButton::Middle,
            _ => return None,
        };
        self.held.retain(|&held| held != button);
        self.held.extend(down.then_some(button));
        Some(if down {
            InputEvent::Pressed(button.into())
        } else {
            InputEvent::Released(button.into())
        })
    }

    /// The motion to send, if the cursor's move to `to` is a drag.
    pub fn cursor_moved(&mut self, to: Option<Vec2>) -> Option<InputEvent> {
        let from = std::mem::replace(&mut self.cursor, to);
        let motion = InputEvent::MouseMotion(to? - from?);
        (!self.captured && !self.held.is_empty()).then_some(motion)
    }

    pub fn raw_motion(&self, (x, y): (f64, f64)) -> Option<InputEvent> {
        self.captured.then_some(InputEvent::MouseMotion(vec2(x as f32, y as f32)))
    }
}

pub(crate) fn wheel(delta: MouseScrollDelta, pixel_ratio: f64) -> InputEvent {
    InputEvent::Wheel(match delta {
        MouseScrollDelta::LineDelta(_, notches) => notches,
        MouseScrollDelta::PixelDelta(pixels) => (pixels.y / pixel_ratio / PIXELS_PER_NOTCH) as f32,
    })
}
