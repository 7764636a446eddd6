//! Turns fingers into what a gamepad and a mouse would have sent, so a game reads them all alike.

use super::{InputEvent, MouseButton, PadButton, PadStick};
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Anchor, Color, Hud, Panel, Text};

/// These are in logical pixels. A button is as wide as a thumb.
const STICK_RADIUS: f32 = 56.0;
const BUTTON_RADIUS: f32 = 36.0;
const MARGIN: f32 = 28.0;
/// A finger that strays less than this before it lifts has tapped.
const TAP_SLOP: f32 = 12.0;
/// A control takes a finger that lands within this many of its radii.
const STICK_REACH: f32 = 2.2;
const BUTTON_REACH: f32 = 1.15;
/// Spreading two fingers by this factor counts as one notch of a wheel.
const PINCH_PER_NOTCH: f32 = 1.15;
/// More fingers than this are ignored, as are those of a source that never lifts them.
const MAX_FINGERS: usize = 16;

#[derive(Clone, Debug)]
enum Control {
    Stick(PadStick),
    Button(PadButton, String),
}

#[derive(Clone, Copy, Debug)]
struct Finger {
    id: u64,
    landed: Vec2,
    at: Vec2,
    /// The index of the control that it holds.
    control: Option<usize>,
    may_be_tap: bool,
}

/// Sticks and buttons drawn on a touch screen, which act as a gamepad's. They appear on a phone, or
/// with the first touch, and go when a key is pressed.
///
/// Anywhere else, a finger drags as a mouse does, a tap is a left click, and a pinch is the wheel.
#[derive(Clone, Debug, Default)]
pub struct TouchControls {
    controls: Vec<Control>,
    fingers: Vec<Finger>,
    viewport: Vec2,
    shown: bool,
}

impl TouchControls {
    /// Adds a stick, in the bottom corner on its side.
    pub fn add_stick(&mut self, stick: PadStick) {
        self.controls.push(Control::Stick(stick));
    }

    /// Adds a button. They fill two columns at the bottom right, above a stick if one is there.
    pub fn add_button(&mut self, button: PadButton, label: &str) {
        self.controls.push(Control::Button(button, label.into()));
    }

    /// Has the button with this label send another, as after its action has been rebound.
    pub fn set_button(&mut self, label: &str, button: PadButton) {
        for control in &mut self.controls {
            match control {
                Control::Button(sent, own) if own == label => *sent = button,
                _ => {}
            }
        }
    }

    /// Gives `send` the event, and then all that it stands for.
    pub fn translate(&mut self, event: &InputEvent, mut send: impl FnMut(InputEvent)) {
        send(*event);
        match *event {
            InputEvent::Touched(id, at) if at.is_finite() => {
                self.shown = true;
                match self.fingers.iter().position(|finger| finger.id == id) {
                    Some(index) => self.slide(index, at, &mut send),
                    None if self.fingers.len() < MAX_FINGERS => self.land(id, at, &mut send),
                    None => {}
                }
            }
            InputEvent::TouchScreen => self.shown = true,
            InputEvent::Lifted(id) => self.lift(id, &mut send),
            InputEvent::Resized(size) if size.is_finite() => self.viewport = size,
            InputEvent::Pressed(crate::Button::Key(_)) => self.shown = !self.fingers.is_empty(),
            InputEvent::FocusLost => self.fingers.clear(),
            _ => {}
        }
    }

    /// Whether the player is playing by touch.
    pub fn is_shown(&self) -> bool {
        self.shown
    }

    /// How much of the bottom left and the bottom right corner the controls take, if they are shown.
    pub fn footprints(&self) -> [Vec2; 2] {
        let mut corners = [Vec2::ZERO; 2];
        for (index, control) in self.controls.iter().enumerate().filter(|_| self.shown) {
            let inwards = self.viewport - self.centre(index);
            let (corner, reach) = match control {
                Control::Stick(PadStick::Left) => (0, Vec2::splat(MARGIN + 2.0 * STICK_RADIUS)),
                Control::Stick(_) => (1, inwards + STICK_RADIUS),
                Control::Button(..) => (1, inwards + BUTTON_RADIUS),
            };
            corners[corner] = corners[corner].max(reach);
        }
        corners
    }

    /// Draws the controls, if they are shown.
    pub fn show(&self, hud: &mut Hud) {
        let disc = |at, radius: f32, color| {
            let panel = Panel::new(2.0 * radius, 2.0 * radius).radius(radius);
            panel.pinned(Anchor::Center, at).color(color)
        };
        for (index, control) in self.controls.iter().enumerate().filter(|_| self.shown) {
            let finger = self.fingers.iter().find(|finger| finger.control == Some(index));
            let color = if finger.is_some() { Hud::ACCENT } else { Color::WHITE }.with_alpha(0.6);
            match control {
                Control::Stick(_) => {
                    let centre = finger.map_or(self.centre(index), |finger| finger.landed);
                    let pull = finger.map_or(Vec2::ZERO, |finger| finger.at - centre);
                    hud.add(disc(centre, STICK_RADIUS, Hud::SHADE.with_alpha(0.4)));
                    let knob = centre + pull.clamp_length_max(STICK_RADIUS);
                    hud.add(disc(knob, STICK_RADIUS / 2.2, color));
                }
                Control::Button(_, label) => {
                    let centre = self.centre(index);
                    hud.add(disc(centre, BUTTON_RADIUS, finger.map_or(Hud::SHADE, |_| color)));
                    hud.add(Text::new(label).pinned(Anchor::Center, centre));
                }
            }
        }
    }

    fn centre(&self, index: usize) -> Vec2 {
        let inset = MARGIN + STICK_RADIUS;
        match self.controls[index] {
            Control::Stick(PadStick::Left) => vec2(inset, self.viewport.y - inset),
            Control::Stick(_) => self.viewport - inset,
            Control::Button(..) => {
                let earlier = &self.controls[..index];
                let rank = earlier.iter().filter(|it| matches!(it, Control::Button(..))).count();
                let taken =
                    self.controls.iter().any(|it| matches!(it, Control::Stick(PadStick::Right)));
                let floor = if taken { inset + STICK_RADIUS } else { 0.0 };
                // Each is half a step higher than the last, in the other column.
                let steps = vec2((1 - rank % 2) as f32, rank as f32 / 2.0);
                self.viewport
                    - MARGIN
                    - BUTTON_RADIUS
                    - steps * 2.4 * BUTTON_RADIUS
                    - Vec2::Y * floor
            }
        }
    }

    fn land(&mut self, id: u64, at: Vec2, send: &mut impl FnMut(InputEvent)) {
        let is_free = |index| self.fingers.iter().all(|finger| finger.control != Some(index));
        let reaches = self.controls.iter().enumerate().filter_map(|(index, control)| {
            let reach = match control {
                Control::Stick(_) => STICK_RADIUS * STICK_REACH,
                Control::Button(..) => BUTTON_RADIUS * BUTTON_REACH,
            };
            (is_free(index) && self.centre(index).distance(at) < reach).then_some((index, reach))
        });
        // A button within a stick's reach wins.
        let control = reaches.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
        let alone = self.fingers.iter().all(|finger| finger.control.is_some());
        match control.map(|index| &self.controls[index]) {
            Some(&Control::Button(button, _)) => send(InputEvent::Pressed(button.into())),
            Some(Control::Stick(_)) => {}
            None => {
                self.fingers.iter_mut().for_each(|finger| finger.may_be_tap = false);
                send(InputEvent::Cursor(Some(at)));
            }
        }
        self.fingers.push(Finger { id, landed: at, at, control, may_be_tap: alone });
    }

    fn slide(&mut self, index: usize, to: Vec2, send: &mut impl FnMut(InputEvent)) {
        let Finger { id, landed, at: from, control, .. } = self.fingers[index];
        self.fingers[index].at = to;
        self.fingers[index].may_be_tap &= to.distance(landed) < TAP_SLOP;
        let other = self.fingers.iter().find(|it| it.id != id && it.control.is_none());
        match (control.map(|index| &self.controls[index]), other) {
            (Some(&Control::Stick(stick)), _) => {
                send(InputEvent::Tilted(stick, (to - landed) * vec2(1.0, -1.0) / STICK_RADIUS));
            }
            (Some(Control::Button(..)), _) => {}
            (None, Some(other)) => {
                let [before, after] = [from, to].map(|at| at.distance(other.at).max(TAP_SLOP));
                send(InputEvent::Wheel((after / before).ln() / PINCH_PER_NOTCH.ln()));
            }
            (None, None) => {
                send(InputEvent::MouseMotion(to - from));
                send(InputEvent::Cursor(Some(to)));
            }
        }
    }

    fn lift(&mut self, id: u64, send: &mut impl FnMut(InputEvent)) {
        let Some(finger) = self.fingers.extract_if(.., |it| it.id == id).next() else { return };
        match finger.control.map(|index| &self.controls[index]) {
            Some(&Control::Stick(stick)) => send(InputEvent::Tilted(stick, Vec2::ZERO)),
            Some(&Control::Button(button, _)) => send(InputEvent::Released(button.into())),
            None if finger.may_be_tap => {
                send(InputEvent::Pressed(MouseButton::Left.into()));
                send(InputEvent::Released(MouseButton::Left.into()));
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Devices;
    use InputEvent::{FocusLost, Lifted, Resized, Touched};

    const ON_STICK: Vec2 = vec2(90.0, 310.0);
    const ON_BUTTON: Vec2 = vec2(650.0, 336.0);
    const ELSEWHERE: Vec2 = vec2(400.0, 100.0);

    fn after(events: &[InputEvent]) -> Devices {
        let (mut controls, mut devices) = (TouchControls::default(), Devices::default());
        controls.add_stick(PadStick::Left);
        controls.add_button(PadButton::South, "Jump");
        for event in [Resized(vec2(800.0, 400.0))].iter().chain(events) {
            controls.translate(event, |event| devices.apply(&event));
        }
        devices
    }

    #[test]
    fn three_fingers_walk_jump_and_look_at_once() {
        let held = [
            Touched(1, ON_STICK),
            Touched(2, ON_BUTTON),
            Touched(3, ELSEWHERE),
            Touched(1, ON_STICK - Vec2::Y * 200.0),
            Touched(3, ELSEWHERE + Vec2::X * 30.0),
        ];
        let devices = after(&held);
        assert_eq!(devices.stick(PadStick::Left), Vec2::Y);
        assert_eq!(devices.mouse_motion(), Vec2::X * 30.0);
        assert!(devices.down(PadButton::South));
        for ending in [&[Lifted(1), Lifted(2), Lifted(3)][..], &[FocusLost]] {
            let devices = after(&[&held, ending].concat());
            assert_eq!(devices.stick(PadStick::Left), Vec2::ZERO);
            assert!(devices.released(PadButton::South) && !devices.pressed(MouseButton::Left));
        }
    }

    #[test]
    fn a_tap_is_a_click_and_a_pinch_is_the_wheel() {
        let tapped = after(&[Touched(1, ELSEWHERE), Touched(1, ELSEWHERE + 2.0), Lifted(1)]);
        assert!(tapped.pressed(MouseButton::Left) && tapped.cursor() == Some(ELSEWHERE + 2.0));
        let apart = |pixels: f32| Touched(2, ELSEWHERE + Vec2::X * pixels);
        let pinched = after(&[Touched(1, ELSEWHERE), apart(100.0), apart(115.0), Lifted(1)]);
        assert!((pinched.wheel() - 1.0).abs() < 1e-4);
        assert!(pinched.mouse_motion() == Vec2::ZERO && !pinched.pressed(MouseButton::Left));
    }
}
