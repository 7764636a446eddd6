//! Actions, on-screen controls and a ready-made camera, for a game.

use crate::{Frame, Game};
use tickwind_input::{Action, Binding, Bindings, Orbit, PadButton, PadStick};
use tickwind_math::{DVec3, Quat, Vec2, Vec3, vec2, vec3};
use tickwind_sim::Character;

/// How far above a player's origin an orbiting camera looks, in metres: about the chest.
const ORBIT_HEIGHT: f64 = 1.2;
/// How far it starts by looking down, in radians.
const ORBIT_PITCH: f32 = -0.45;
/// The wheel takes it from this share of its first distance to this many times that.
const ORBIT_ZOOM: [f32; 2] = [0.25, 4.0];
/// How far it keeps from a wall, in metres.
const CLEARANCE: f32 = 0.25;

#[derive(Default)]
struct OwnOrbit(Option<Orbit>);

impl Game {
    /// Adds a way to do an action: a key, a button, a [`PadStick`] or a cross such as
    /// [`Binding::WASD`]. Frames read it with [`Frame::action`].
    pub fn bind(mut self, action: &str, binding: impl Into<Binding>) -> Self {
        self.shell.presets.bindings.bind(action, binding);
        self
    }

    /// Binds a gamepad's stick to an action, and draws that stick on a touch screen.
    pub fn touch_stick(mut self, action: &str, stick: PadStick) -> Self {
        self.shell.presets.touch.add_stick(stick);
        self.bind(action, stick)
    }

    /// Binds a gamepad's button to an action, and draws that button on a touch screen.
    pub fn touch_button(mut self, action: &str, button: PadButton, label: &str) -> Self {
        self.shell.presets.touch.add_button(button, label);
        self.bind(action, button)
    }

    /// Has the camera circle the player at `distance` metres, and keep out of walls. The mouse, a
    /// finger or the right stick turns it in every frame, and the wheel or a pinch zooms.
    pub fn orbit_camera(self, distance: f32) -> Self {
        self.on_frame(move |frame| orbit(frame, distance))
    }
}

impl Frame<'_> {
    /// How an action stands: since the last frame, or in an [`input`](Game::input) function since
    /// the last tick.
    ///
    /// # Panics
    /// If nothing was ever [bound](Game::bind) to that name.
    #[track_caller]
    pub fn action(&self, name: &str) -> Action {
        let Some(action) = self.data.bindings.read(name, self.devices) else {
            panic!("there is no action {name:?}; add it with Game::bind");
        };
        action
    }

    /// This player's bindings, to show, change, save or load.
    pub fn bindings(&mut self) -> &mut Bindings {
        &mut self.data.bindings
    }

    /// Whether the player is playing by touch, with the on-screen controls shown.
    pub fn is_touch(&self) -> bool {
        self.data.touch.is_shown()
    }

    /// Turns an [action's](Self::action) direction into the world's X and Z, so that up is away from
    /// the camera. That is what [`Walker::walk`](tickwind_sim::Walker::walk) takes.
    pub fn on_ground(&self, direction: Vec2) -> Vec2 {
        let right = (self.view.camera.pose.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
        let way = right * direction.x + Vec3::Y.cross(right) * direction.y;
        vec2(way.x, way.z)
    }
}

fn orbit(frame: &mut Frame, distance: f32) {
    let (devices, seconds, me) = (frame.devices(), frame.seconds(), frame.me());
    let player = me.and_then(|me| frame.pose(me)).map(|pose| pose.position);
    let orbit = frame.state::<OwnOrbit>().0.get_or_insert_with(|| {
        let eye = Quat::from_rotation_x(ORBIT_PITCH) * vec3(0.0, 0.0, distance);
        Orbit::looking_at(eye.as_dvec3(), DVec3::ZERO)
    });
    orbit.target = player.map_or(orbit.target, |feet| feet + DVec3::Y * ORBIT_HEIGHT);
    orbit.steer(devices, seconds);
    let [nearest, farthest] = ORBIT_ZOOM.map(|share| share * distance.abs());
    orbit.distance = orbit.distance.clamp(nearest, farthest);

    let mut shown = *orbit;
    let wall = frame.pick(shown.target, -shown.camera().forward(), shown.distance, me);
    if let Some(wall) = wall.filter(|hit| !frame.has::<Character>(hit.entity)) {
        shown.distance = (wall.distance - CLEARANCE).clamp(0.0, shown.distance);
    }
    frame.view.camera.pose = shown.camera().pose;
}
