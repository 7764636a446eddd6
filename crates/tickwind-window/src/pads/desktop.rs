//! Windows and macOS, through gilrs.

use super::Pad;
use gilrs::{Axis, Button, EventType, Gilrs};
use std::collections::BTreeMap;
use tickwind_input::{InputEvent, PadButton, PadStick};

/// In the order of [`PadButton::ALL`].
#[rustfmt::skip]
const BUTTONS: [Button; 16] = [
    Button::South, Button::East, Button::West, Button::North,
    Button::LeftTrigger, Button::RightTrigger, Button::LeftTrigger2, Button::RightTrigger2,
    Button::Select, Button::Start, Button::LeftThumb, Button::RightThumb,
    Button::DPadUp, Button::DPadDown, Button::DPadLeft, Button::DPadRight,
];
const AXES: [Axis; 4] = [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY];

pub(crate) struct Pads {
    gilrs: Option<Gilrs>,
    pads: BTreeMap<usize, Pad>,
}

impl Default for Pads {
    fn default() -> Self {
        Self { gilrs: Gilrs::new().ok(), pads: BTreeMap::new() }
    }
}

impl Pads {
    pub fn poll(&mut self, events: &mut Vec<InputEvent>) {
        while let Some(event) = self.gilrs.as_mut().and_then(Gilrs::next_event) {
            let pad = self.pads.entry(event.id.into()).or_default();
            match event.event {
                EventType::ButtonChanged(button, pressure, _) => {
                    if let Some(index) = BUTTONS.iter().position(|&known| known == button) {
                        pad.squeeze(PadButton::ALL[index], pressure, events);
                    }
                }
                EventType::AxisChanged(axis, value, _) => {
                    if let Some(index) = AXES.iter().position(|&known| known == axis) {
                        pad.tilt(PadStick::ALL[index / 2], index % 2, value, events);
                    }
                }
                EventType::Disconnected => pad.unplug(events),
                _ => {}
            }
        }
    }
}
