//! The Gamepad API, read as the standard layout.

use super::Pad;
use tickwind_input::{InputEvent, PadButton, PadStick};
use wasm_bindgen::JsCast;
use web_sys::{Gamepad, GamepadButton};

#[derive(Default)]
pub(crate) struct Pads(Vec<Pad>);

impl Pads {
    pub fn poll(&mut self, events: &mut Vec<InputEvent>) {
        // A page that is not allowed gamepads is refused the list.
        let Some(Ok(list)) = web_sys::window().map(|it| it.navigator().get_gamepads()) else {
            return;
        };
        self.0.resize_with(self.0.len().max(list.length() as usize), Pad::default);
        for (index, pad) in (0..).zip(&mut self.0) {
            let gamepad: Gamepad = list.get(index).unchecked_into();
            if !gamepad.is_object() {
                pad.unplug(events);
                continue;
            }
            for (&button, state) in PadButton::ALL.iter().zip(gamepad.buttons()) {
                pad.squeeze(button, state.unchecked_into::<GamepadButton>().value() as f32, events);
            }
            for (index, value) in gamepad.axes().iter().take(4).enumerate() {
                let value = value.as_f64().unwrap_or(0.0) as f32 * [1.0, -1.0][index % 2];
                pad.tilt(PadStick::ALL[index / 2], index % 2, value, events);
            }
        }
    }
}
