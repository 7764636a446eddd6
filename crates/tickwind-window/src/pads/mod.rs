//! Gamepads. All that are plugged in act as one.
//!
//! Each source has a `Pads` whose `poll` reports what has happened since the last call.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(target_os = "linux", path = "joydev.rs")]
#[cfg_attr(not(any(target_family = "wasm", target_os = "linux")), path = "desktop.rs")]
mod source;

pub(crate) use source::Pads;
use tickwind_input::{InputEvent, PadButton, PadStick};
use tickwind_math::Vec2;

/// How one gamepad stands. It reports only what changes, so an idle pad leaves another alone.
#[derive(Default)]
struct Pad {
    pressures: [f32; PadButton::ALL.len()],
    sticks: [Vec2; 2],
}

impl Pad {
    fn squeeze(&mut self, button: PadButton, pressure: f32, events: &mut Vec<InputEvent>) {
        if std::mem::replace(&mut self.pressures[button as usize], pressure) != pressure {
            events.push(InputEvent::Squeezed(button, pressure));
        }
    }

    /// `axis` is 0 for right, and 1 for up.
    fn tilt(&mut self, stick: PadStick, axis: usize, value: f32, events: &mut Vec<InputEvent>) {
        let tilt = &mut self.sticks[stick as usize];
        if std::mem::replace(&mut tilt[axis], value) != value {
            events.push(InputEvent::Tilted(stick, *tilt));
        }
    }

    fn unplug(&mut self, events: &mut Vec<InputEvent>) {
        PadButton::ALL.iter().for_each(|&button| self.squeeze(button, 0.0, events));
        for &stick in PadStick::ALL {
            (0..2).for_each(|axis| self.tilt(stick, axis, 0.0, events));
        }
    }
}
