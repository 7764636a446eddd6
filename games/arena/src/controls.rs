//! From keys, a gamepad or fingers to a tick's controls.

use crate::Controls;
use tickwind::prelude::*;
use tickwind::view::Gaze;

/// A thumb that is pushed this far forwards on a touch screen sprints.
const SPRINT_TILT: f32 = 0.95;

pub fn plugin(game: Game) -> Game {
    game.bind("walk", Binding::WASD)
        .bind("look", Binding::ARROWS)
        .bind("jump", Key::Space)
        .bind("sprint", Key::ShiftLeft)
        .bind("sprint", PadButton::LeftTrigger)
        .bind("crouch", Key::C)
        .bind("zap", Key::F)
        .bind("music", Key::M)
        .touch_stick("walk", PadStick::Left)
        .touch_button("jump", PadButton::South, "Jump")
        .touch_button("zap", PadButton::RightTrigger, "Zap")
        .touch_button("crouch", PadButton::East, "Duck")
        .input(read)
}

fn read(frame: &mut Frame) -> Controls {
    let Gaze { yaw, pitch, .. } = *frame.gaze();
    // The click that takes the mouse is not a shot.
    let clicked = frame.devices().mouse_captured() && frame.devices().down(MouseButton::Left);
    let walk = frame.action("walk").direction;
    Controls {
        walk,
        yaw,
        pitch,
        jump: frame.action("jump").down,
        sprint: frame.action("sprint").down || (frame.is_touch() && walk.y > SPRINT_TILT),
        crouch: frame.action("crouch").down,
        fire: frame.action("zap").down || clicked,
    }
}
