//! Looking over the player's shoulder.

use tickwind::prelude::*;

/// An arrow key turns as a mouse that moves this many pixels a second.
const KEY_TURN: f32 = 1000.0;
/// Where the line of sight passes the player, from the feet.
const SHOULDER: Vec3 = vec3(0.0, 2.25, 0.0);
/// How far behind that the camera is, in metres, and how far it starts by looking down, in radians.
const DISTANCE: f32 = 4.75;
const FIRST_PITCH: f32 = -0.18;

/// The line through the crosshair, which the camera sits on and the zapper fires along.
pub fn line_of_sight(feet: DVec3, yaw: f32, pitch: f32) -> (DVec3, Vec3) {
    (
        feet + SHOULDER.as_dvec3(),
        Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch) * Vec3::NEG_Z,
    )
}

/// The yaw that looks along `direction`.
pub fn yaw_of(direction: Vec3) -> f32 {
    portable::atan2(-direction.x, -direction.z)
}

pub fn plugin(game: Game) -> Game {
    game.shoulder_camera(SHOULDER, DISTANCE).on_frame(turn)
}

fn turn(frame: &mut Frame) {
    let arrows = frame.action("look").direction * vec2(1.0, -1.0) * KEY_TURN * frame.seconds();
    frame.gaze().turn(arrows);
    // By now the first inputs may have turned the player's body, so its pose does not say.
    let has_arrived = frame.events().contains(&ClientEvent::Ready) || frame.is_replay();
    let spawned =
        frame.me().and_then(|me| frame.get::<crate::players::Spawned>(me).map(|it| it.yaw));
    if has_arrived {
        frame.gaze().pitch = FIRST_PITCH;
        frame.gaze().yaw = spawned.filter(|_| !frame.is_replay()).unwrap_or(frame.gaze().yaw);
    }
}
