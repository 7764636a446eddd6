//! What a player does.

use crate::named::Named;
use crate::table::functions;
use tickwind::prelude::*;
use tickwind::view::{Button, InputEvent};

#[derive(Data, Clone)]
struct Action {
    down: bool,
    pressed: bool,
    released: bool,
    pressure: f32,
    direction: Vec2,
}

/// An event of a device, from a test or from a page that has its own renderer.
#[derive(Data, Clone)]
pub(crate) enum Input {
    Pressed(Named<Button>),
    Released(Named<Button>),
    MouseMotion(Vec2),
    Cursor(Option<Vec2>),
    Wheel(f32),
    Squeezed(Named<PadButton>, f32),
    Tilted(Named<PadStick>, Vec2),
    Touched(u32, Vec2),
    Lifted(u32),
    MouseCaptured(bool),
    Resized(Vec2),
    FocusLost,
}

impl From<Input> for InputEvent {
    fn from(input: Input) -> Self {
        match input {
            Input::Pressed(button) => Self::Pressed(button.0),
            Input::Released(button) => Self::Released(button.0),
            Input::MouseMotion(by) => Self::MouseMotion(by),
            Input::Cursor(at) => Self::Cursor(at),
            Input::Wheel(notches) => Self::Wheel(notches),
            Input::Squeezed(button, pressure) => Self::Squeezed(button.0, pressure),
            Input::Tilted(stick, tilt) => Self::Tilted(stick.0, tilt),
            Input::Touched(finger, at) => Self::Touched(finger.into(), at),
            Input::Lifted(finger) => Self::Lifted(finger.into()),
            Input::MouseCaptured(is_captured) => Self::MouseCaptured(is_captured),
            Input::Resized(size) => Self::Resized(size),
            Input::FocusLost => Self::FocusLost,
        }
    }
}

functions! {
    FRAME: "Frame", frame = frame;

    /// How an action stands: since the last frame, or in an input function since the last tick.
    fn action(name: String) -> Action {
        let devices = frame.devices();
        let unknown = || format!("there is no action {name:?}; add it with `bind`");
        let it = frame.bindings().read(&name, devices).ok_or_else(unknown)?;
        Action { down: it.down, pressed: it.pressed, released: it.released, pressure: it.pressure, direction: it.direction }
    }
    /// Whether a key or a button is held.
    fn down(button: Named<Button>) -> bool { frame.devices().down(button.0) }
    /// Whether it has gone down.
    fn pressed(button: Named<Button>) -> bool { frame.devices().pressed(button.0) }
    /// -1 or 1 while one of the two is held, and otherwise 0.
    fn axis(negative: Named<Button>, positive: Named<Button>) -> f32 { frame.devices().axis(negative.0, positive.0) }
    /// Where the cursor is, in logical pixels.
    fn cursor() -> Option<Vec2> { frame.devices().cursor() }
    /// How far the wheel has turned, in notches.
    fn wheel() -> f32 { frame.devices().wheel() }
    /// How far the mouse, a finger or the right stick asks the view to turn, in radians.
    fn look() -> Vec2 { frame.devices().look(frame.dt()) }
    /// The yaw and the pitch at which the player looks, under a first-person or a shoulder camera.
    fn gaze() -> Vec2 { vec2(frame.gaze().yaw, frame.gaze().pitch) }
    /// Turns an action's direction into the world's X and Z, so that up is away from the camera.
    fn on_ground(direction: Vec2) -> Vec2 { frame.on_ground(direction) }
    /// What to call the first key that does an action.
    fn key_name(action: String) -> String { frame.key_name(&action) }
    /// Whether the player is playing by touch.
    fn is_touch() -> bool { frame.is_touch() }
    /// Leaves the on-screen controls out of this frame.
    fn hide_touch_controls() { frame.hide_touch_controls() }
}
