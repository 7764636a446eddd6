use super::{Key, PadButton, PadStick, pad};
use std::fmt;
use tickwind_math::Vec2;

/// Typed text beyond this many bytes is dropped, so a reader that never clears cannot grow for ever.
const MAX_TYPED: usize = 1024;

/// A stick at full tilt turns a camera as a mouse that moves this many pixels a second.
const STICK_PIXELS_PER_SECOND: f32 = 700.0;

/// A trigger goes down at the first pressure and comes up at the second, so that it cannot chatter.
const TRIGGER_POINTS: [f32; 2] = [0.5, 0.4];

super::listed! {
    /// A button of the mouse.
    MouseButton { Left, Right, Middle }
}

/// Anything that is either down or up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Button {
    /// On the keyboard.
    Key(Key),
    /// On the mouse.
    Mouse(MouseButton),
    /// On a gamepad, or drawn on a touch screen.
    Pad(PadButton),
}

impl Button {
    /// Every key and button.
    pub fn all() -> impl Iterator<Item = Self> {
        let keys = Key::ALL.iter().map(|&key| Self::Key(key));
        let mouse = MouseButton::ALL.iter().map(|&button| Self::Mouse(button));
        keys.chain(mouse).chain(PadButton::ALL.iter().map(|&button| Self::Pad(button)))
    }
}

impl fmt::Display for Button {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => write!(f, "{key:?}"),
            Self::Mouse(button) => write!(f, "Mouse{button:?}"),
            Self::Pad(button) => write!(f, "Pad{button:?}"),
        }
    }
}

impl From<PadButton> for Button {
    fn from(button: PadButton) -> Self {
        Self::Pad(button)
    }
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

/// Something that the player did. A window sends these, and so can a test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum InputEvent {
    /// A button went down.
    Pressed(Button),
    /// A button came up.
    Released(Button),
    /// A letter was typed, in the player's own layout. It repeats while its key is held, and comes
    /// after that key's `Pressed`.
    Text(char),
    /// The mouse moved by about this many pixels, +Y down, while captured or while dragging.
    MouseMotion(Vec2),
    /// The cursor is here, in logical pixels from the top left, or has left the window.
    Cursor(Option<Vec2>),
    /// The wheel turned by this many notches, positive away from the player.
    Wheel(f32),
    /// A gamepad's button is pressed this far, from 0 to 1. Half-way it counts as down.
    Squeezed(PadButton, f32),
    /// A stick points this way, from −1 to 1 on each axis, with +Y up.
    Tilted(PadStick, Vec2),
    /// The finger with this number has landed or moved here, in logical pixels from the top left.
    /// [`TouchControls`](crate::TouchControls) gives it a meaning.
    Touched(u64, Vec2),
    /// That finger has left the screen.
    Lifted(u64),
    /// The device is worked by touch, though it has yet to be touched.
    TouchScreen,
    /// The window took the mouse for looking around, or gave it back.
    MouseCaptured(bool),
    /// The window has this size, in logical pixels.
    Resized(Vec2),
    /// Another window has the keyboard now.
    FocusLost,
}

/// The keyboard, mouse and gamepad, summed up from [`InputEvent`]s.
///
/// Presses, releases, text, motion and the wheel add up until [`Devices::clear_changes`]. Keep one
/// `Devices` for each reader, such as one for ticks and one for frames, and clear it after each
/// read. Then each reader sees every tap exactly once, however short it was.
#[derive(Clone, Debug, Default)]
pub struct Devices {
    down: Vec<Button>,
    pressed: Vec<Button>,
    released: Vec<Button>,
    typed: String,
    mouse_motion: Vec2,
    wheel: f32,
    sticks: [Vec2; 2],
    pressures: [f32; PadButton::ALL.len()],
    cursor: Option<Vec2>,
    mouse_captured: bool,
    window_size: Vec2,
    sensitivity: Option<Vec2>,
}

impl Devices {
    /// Takes in one event. One with a number that is not finite is ignored.
    pub fn apply(&mut self, event: &InputEvent) {
        match *event {
            InputEvent::Pressed(button) => self.press(button),
            InputEvent::Released(button) => self.release(button),
            InputEvent::Text(letter) if !letter.is_control() && self.typed.len() < MAX_TYPED => {
                self.typed.push(letter)
            }
            InputEvent::MouseMotion(by) if by.is_finite() => self.mouse_motion += by,
            InputEvent::Wheel(notches) if notches.is_finite() => self.wheel += notches,
            InputEvent::Cursor(at) if at.is_none_or(Vec2::is_finite) => self.cursor = at,
            InputEvent::Resized(size) if size.is_finite() => self.window_size = size,
            InputEvent::MouseCaptured(captured) => self.mouse_captured = captured,
            InputEvent::Tilted(stick, tilt) if tilt.is_finite() => {
                self.sticks[stick as usize] = tilt
            }
            InputEvent::Squeezed(button, pressure) if pressure.is_finite() => {
                self.pressures[button as usize] = pressure.clamp(0.0, 1.0);
                if pressure >= TRIGGER_POINTS[0] {
                    self.press(button.into());
                } else if pressure <= TRIGGER_POINTS[1] {
                    self.release(button.into());
                }
            }
            InputEvent::FocusLost => {
                (self.sticks, self.pressures) = Default::default();
                while let Some(&button) = self.down.last() {
                    self.release(button);
                }
            }
            _ => {}
        }
    }

    /// Forgets presses, releases, text, motion and the wheel. What is held down stays down.
    pub fn clear_changes(&mut self) {
        self.pressed.clear();
        self.released.clear();
        self.typed.clear();
        self.mouse_motion = Vec2::ZERO;
        self.wheel = 0.0;
    }

    /// Forgets presses and text, as if they had never come. Releases stay.
    pub fn forget_presses(&mut self) {
        self.pressed.clear();
        self.typed.clear();
    }

    /// Whether a button is held, or was tapped since the last clear.
    pub fn down(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.is_held(button) || self.pressed(button)
    }

    /// Whether a button went down since the last clear.
    pub fn pressed(&self, button: impl Into<Button>) -> bool {
        self.pressed.contains(&button.into())
    }

    /// Whether a button came up since the last clear.
    pub fn released(&self, button: impl Into<Button>) -> bool {
        self.released.contains(&button.into())
    }

    /// The first button that went down since the last clear, as for rebinding an action.
    pub fn first_pressed(&self) -> Option<Button> {
        self.pressed.first().copied()
    }

    /// From 0 to 1: how far a trigger is squeezed, or 1 for any other button that is down.
    pub fn pressure(&self, button: impl Into<Button>) -> f32 {
        match button.into() {
            Button::Pad(button) if self.pressures[button as usize] > 0.0 => {
                self.pressures[button as usize]
            }
            button => f32::from(self.down(button)),
        }
    }

    /// Where a stick points, with +Y up. It is zero near the centre, and never longer than 1.
    pub fn stick(&self, stick: PadStick) -> Vec2 {
        pad::without_dead_zone(self.sticks[stick as usize])
    }

    /// −1, 0 or 1, as two opposed buttons are down.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        f32::from(i8::from(self.down(positive)) - i8::from(self.down(negative)))
    }

    /// What was typed since the last clear: about 1 kB at most, with no control characters.
    pub fn typed(&self) -> &str {
        &self.typed
    }

    /// How far the mouse moved since the last clear, while captured or dragging. +Y is down.
    pub fn mouse_motion(&self) -> Vec2 {
        self.mouse_motion
    }

    /// How far the player has asked to turn in a frame of this many seconds, in pixels of the mouse,
    /// with +Y down. It is the mouse, a finger and the right stick, times the sensitivity.
    pub fn look(&self, seconds: f32) -> Vec2 {
        let stick = self.stick(PadStick::Right) * Vec2::new(1.0, -1.0);
        (self.mouse_motion + stick * STICK_PIXELS_PER_SECOND * seconds) * self.sensitivity()
    }

    /// What [`look`](Self::look) is multiplied by, 1 on each axis unless set.
    pub fn sensitivity(&self) -> Vec2 {
        self.sensitivity.unwrap_or(Vec2::ONE)
    }

    /// Sets that. A negative Y inverts up and down.
    pub fn set_sensitivity(&mut self, sensitivity: Vec2) {
        self.sensitivity = Some(sensitivity).filter(|it| it.is_finite());
    }

    /// Notches of the wheel since the last clear, positive away from the player.
    pub fn wheel(&self) -> f32 {
        self.wheel
    }

    /// Where the cursor is, in logical pixels from the top left, if it is over the window.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// Whether the window holds the mouse for looking around.
    pub fn mouse_captured(&self) -> bool {
        self.mouse_captured
    }

    /// The size of the window, in logical pixels.
    pub fn window_size(&self) -> Vec2 {
        self.window_size
    }

    pub(super) fn is_held(&self, button: Button) -> bool {
        self.down.contains(&button)
    }

    fn press(&mut self, button: Button) {
        if insert(&mut self.down, button) {
            insert(&mut self.pressed, button);
        }
    }

    fn release(&mut self, button: Button) {
        if let Some(index) = self.down.iter().position(|&held| held == button) {
            self.down.swap_remove(index);
            insert(&mut self.released, button);
        }
    }
}

/// Adds `button` to a small set, and says whether it was new.
fn insert(set: &mut Vec<Button>, button: Button) -> bool {
    let new = !set.contains(&button);
    set.extend(new.then_some(button));
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRESS: InputEvent = InputEvent::Pressed(Button::Key(Key::W));
    const RELEASE: InputEvent = InputEvent::Released(Button::Key(Key::W));

    /// Down, pressed and released, as a tick that follows `events` sees them.
    fn tick(devices: &mut Devices, events: &[InputEvent]) -> [bool; 3] {
        events.iter().for_each(|event| devices.apply(event));
        let seen = [devices.down(Key::W), devices.pressed(Key::W), devices.released(Key::W)];
        devices.clear_changes();
        seen
    }

    #[test]
    fn a_tap_between_two_ticks_is_seen_once() {
        let devices = &mut Devices::default();
        assert_eq!(tick(devices, &[PRESS, RELEASE]), [true, true, true]);
        assert_eq!(tick(devices, &[]), [false, false, false]);
    }

    #[test]
    fn a_repeating_key_is_pressed_once() {
        let devices = &mut Devices::default();
        assert_eq!(tick(devices, &[PRESS]), [true, true, false]);
        assert_eq!(tick(devices, &[PRESS]), [true, false, false]);
    }

    #[test]
    fn losing_focus_releases_everything() {
        let devices = &mut Devices::default();
        tick(devices, &[PRESS, InputEvent::Pressed(MouseButton::Left.into())]);
        assert_eq!(tick(devices, &[InputEvent::FocusLost]), [false, false, true]);
        assert!(!devices.down(MouseButton::Left));
        assert_eq!(tick(devices, &[RELEASE]), [false, false, false]);
    }

    #[test]
    fn a_trembling_trigger_is_pressed_once_and_a_resting_stick_is_still() {
        let (mut devices, trigger) = (Devices::default(), PadButton::RightTrigger);
        for pressure in [0.3, 0.52, 0.48, 0.52, 0.45] {
            devices.apply(&InputEvent::Squeezed(trigger, pressure));
        }
        assert!(devices.pressed(trigger) && !devices.released(trigger));
        assert_eq!(devices.pressure(trigger), 0.45);
        devices.apply(&InputEvent::Tilted(PadStick::Left, Vec2::splat(0.1)));
        assert_eq!(devices.stick(PadStick::Left), Vec2::ZERO);
    }

    #[test]
    fn typed_text_is_printable_and_bounded() {
        let mut devices = Devices::default();
        "hé\r\u{8} y".chars().for_each(|letter| devices.apply(&InputEvent::Text(letter)));
        assert_eq!(devices.typed(), "hé y");
        devices.clear_changes();
        (0..5000).for_each(|_| devices.apply(&InputEvent::Text('x')));
        assert_eq!(devices.typed(), "x".repeat(MAX_TYPED));
    }

    #[test]
    fn motion_adds_up_and_nan_stays_out() {
        let mut devices = Devices::default();
        for by in [Vec2::X, Vec2::NAN, Vec2::ONE] {
            devices.apply(&InputEvent::MouseMotion(by));
        }
        assert_eq!(devices.mouse_motion(), Vec2::new(2.0, 1.0));
    }
}
