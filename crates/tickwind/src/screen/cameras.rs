//! Ready-made cameras that follow the player.

use crate::{Frame, Game};
use tickwind_ecs::{Entity, Parent};
use tickwind_input::{Gaze, Orbit};
use tickwind_math::{DVec3, Pose, Quat, Ray, Vec3, vec3};
use tickwind_net::ClientEvent;
use tickwind_sim::{Character, Filter};
use tickwind_view::Camera;

/// How far above a player's origin an orbiting camera looks, in metres: about the chest.
const ORBIT_HEIGHT: f64 = 1.2;
/// How far it starts by looking down, in radians.
const ORBIT_PITCH: f32 = -0.45;
/// The wheel takes a camera from this share of its first distance to this many times that.
const ZOOM: [f32; 2] = [0.25, 4.0];
/// How far one keeps from a wall, in metres.
const CLEARANCE: f32 = 0.25;
/// Where a character's eyes are, as a share of its height.
const EYE_LEVEL: f32 = 0.92;
/// A thumb has less room than a mouse, so it turns a gaze this many times as far.
const TOUCH_GAIN: f32 = 2.5;

#[derive(Default)]
struct OwnOrbit(Option<Orbit>);

impl Game {
    /// Has the camera circle the player at `distance` metres, and keep out of walls. The mouse, a
    /// finger or the right stick turns it in every frame, and the wheel or a pinch zooms.
    pub fn orbit_camera(self, distance: f32) -> Self {
        self.on_frame(move |frame| orbit(frame, distance))
    }

    /// Has the camera look from the player's eyes, along the [gaze](Frame::gaze). It captures the
    /// mouse, and hides the player's own figure.
    pub fn first_person_camera(self) -> Self {
        self.capture_mouse().on_frame(|frame| {
            let Some((me, (feet, rotation))) = frame.me().zip(steer_gaze(frame)) else { return };
            let height = frame.get::<Character>(me).map_or(0.0, |body| body.height * EYE_LEVEL);
            frame.view.camera.pose = Pose::new(feet + DVec3::Y * f64::from(height), rotation);
            frame.hide(me);
        })
    }

    /// Has the camera look along the [gaze](Frame::gaze) from `distance` metres behind `shoulder`,
    /// which is to the right of the player's feet, above and behind them. It captures the mouse and
    /// keeps out of walls, and the wheel or a pinch zooms.
    pub fn shoulder_camera(self, shoulder: Vec3, distance: f32) -> Self {
        self.capture_mouse().on_frame(move |frame| {
            let Some((feet, rotation)) = steer_gaze(frame) else { return };
            let neck = feet + DVec3::Y * f64::from(shoulder.y);
            let aside = Quat::from_rotation_y(frame.gaze().yaw) * shoulder.with_y(0.0);
            let pivot = clear_of_walls(frame, neck, aside);
            let wheel = frame.devices().wheel();
            let orbit = own_orbit(frame, distance);
            orbit.zoom(wheel);
            let back = rotation * Vec3::Z * zoom_within_reach(orbit, distance);
            frame.view.camera.pose = Pose::new(clear_of_walls(frame, pivot, back), rotation);
        })
    }
}

impl Frame<'_> {
    /// Where the player looks, under a [first-person](Game::first_person_camera) or a
    /// [shoulder](Game::shoulder_camera) camera. It starts as their entity faces. Copy its angles into
    /// each tick's input.
    pub fn gaze(&mut self) -> &mut Gaze {
        self.state()
    }
}

/// Turns the gaze, and gives where the player's feet are and the rotation that looks along it.
fn steer_gaze(frame: &mut Frame) -> Option<(DVec3, Quat)> {
    let pose = frame.pose(frame.me()?)?;
    let gain = if frame.is_touch() { TOUCH_GAIN } else { 1.0 };
    let mut turn = frame.devices().look(0.0) * (gain - 1.0) + frame.devices().look(frame.seconds());
    if frame.is_replay() || frame.events().iter().any(|it| matches!(it, ClientEvent::Assigned(_))) {
        let ahead = (pose.rotation * Vec3::NEG_Z).as_dvec3();
        (frame.gaze().yaw, turn.x) = (Camera::angles_towards(DVec3::ZERO, ahead).x, 0.0);
    }
    frame.gaze().turn(turn);
    Some((pose.position, frame.gaze().rotation()))
}

fn orbit(frame: &mut Frame, distance: f32) {
    let (devices, seconds) = (frame.devices(), frame.seconds());
    let player = frame.me().and_then(|me| frame.pose(me)).map(|pose| pose.position);
    let orbit = own_orbit(frame, distance);
    orbit.target = player.map_or(orbit.target, |feet| feet + DVec3::Y * ORBIT_HEIGHT);
    orbit.steer(devices, seconds);
    let (reach, target) = (zoom_within_reach(orbit, distance), orbit.target);
    let rotation = orbit.camera().pose.rotation;
    frame.view.camera.pose =
        Pose::new(clear_of_walls(frame, target, rotation * Vec3::Z * reach), rotation);
}

fn own_orbit<'a>(frame: &'a mut Frame, distance: f32) -> &'a mut Orbit {
    frame.state::<OwnOrbit>().0.get_or_insert_with(|| {
        let eye = Quat::from_rotation_x(ORBIT_PITCH) * vec3(0.0, 0.0, distance);
        Orbit::looking_at(eye.as_dvec3(), DVec3::ZERO)
    })
}

fn zoom_within_reach(orbit: &mut Orbit, first_distance: f32) -> f32 {
    let [nearest, farthest] = ZOOM.map(|share| share * first_distance.abs());
    orbit.distance = orbit.distance.clamp(nearest, farthest);
    orbit.distance
}

/// As far along `way` as a camera can go from a point before it comes too near a wall.
fn clear_of_walls(frame: &Frame, from: DVec3, way: Vec3) -> DVec3 {
    let Some(direction) = way.try_normalize() else { return from };
    let parent = |entity| frame.get::<Parent>(entity).map(|it| it.0);
    let is_players = |it: Option<Entity>| it.is_some() && it == frame.me();
    // Characters are no walls, nor are the player's own limbs, or what they ride in.
    let is_wall = |it| {
        !frame.has::<Character>(it)
            && !is_players(Some(it))
            && !is_players(parent(it))
            && frame.me().and_then(parent) != Some(it)
    };
    let (ray, walls) = (Ray { origin: from, direction }, Filter::default().such_that(&is_wall));
    let wall =
        frame.blender.viewpoint(frame.world()).raycast(ray, way.length() + CLEARANCE, &walls);
    let reach =
        wall.map_or(way.length(), |wall| (wall.distance - CLEARANCE).clamp(0.0, way.length()));
    from + (direction * reach).as_dvec3()
}
