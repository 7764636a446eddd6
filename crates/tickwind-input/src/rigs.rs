//! Cameras that a player steers.

use crate::{Devices, Key};
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::time::Duration;
use tickwind_math::{DVec3, Pose, Vec2, Vec3, vec2, vec3};
use tickwind_view::Camera;

/// A full turn takes about 1,600 pixels of mouse motion.
const RADIANS_PER_PIXEL: f32 = 0.004;
/// One notch of the wheel changes a distance or a speed by this factor.
const WHEEL_FACTOR: f32 = 1.15;
/// An orbit stays within these many metres, so that it can always be zoomed back.
const ORBIT_RANGE: [f32; 2] = [1e-3, 1e6];

/// A camera that circles a point. Move the point each frame, and it follows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orbit {
    /// What is in the middle of the picture.
    pub target: DVec3,
    /// Metres from the target.
    pub distance: f32,
    /// Radians to the left of looking along −Z.
    pub yaw: f32,
    /// Radians above looking level.
    pub pitch: f32,
}

impl Orbit {
    /// Starts at `eye`.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        let [yaw, pitch] = Camera::angles_towards(eye, target).into();
        Self { target, distance: eye.distance(target) as f32, yaw, pitch }
    }

    /// One frame of steering: the mouse, a finger or the right stick turns, and the wheel zooms.
    pub fn steer(&mut self, devices: &Devices, seconds: f32) {
        self.turn(devices.look(seconds));
        self.zoom(devices.wheel());
    }

    /// Turns by some [mouse motion](Devices::mouse_motion).
    pub fn turn(&mut self, motion: Vec2) {
        [self.yaw, self.pitch] = turned(vec2(self.yaw, self.pitch), motion).into();
    }

    /// Moves closer by some notches of [the wheel](Devices::wheel).
    pub fn zoom(&mut self, notches: f32) {
        let [nearest, farthest] = ORBIT_RANGE;
        self.distance = (self.distance * WHEEL_FACTOR.powf(-notches)).clamp(nearest, farthest);
    }

    /// Slides sideways, so that the target stays under a cursor that moved by `motion`.
    pub fn pan(&mut self, motion: Vec2, viewport: Vec2) {
        let camera = self.camera();
        let metres = motion * 2.0 * camera.half_height_at(self.distance) / viewport.y.max(1.0);
        self.target += (camera.pose.rotation * vec3(-metres.x, metres.y, 0.0)).as_dvec3();
    }

    /// The camera as it stands.
    pub fn camera(&self) -> Camera {
        let pivot = Pose::new(self.target, Camera::rotation_of(self.yaw, self.pitch));
        Camera::new(Pose::new(pivot.to_world(Vec3::Z * self.distance), pivot.rotation))
    }
}

/// Where a player looks, from the eyes or over the shoulder.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gaze {
    /// Radians to the left of looking along −Z, from −π to π.
    pub yaw: f32,
    /// Radians above looking level, within 1.4 either way.
    pub pitch: f32,
}

impl Gaze {
    /// Turns by some [pixels](Devices::look). It is finer than an orbit, since it is for aiming.
    pub fn turn(&mut self, pixels: Vec2) {
        const RADIANS_PER_PIXEL: f32 = 0.0025;
        const MAX_PITCH: f32 = 1.4;
        self.yaw = (self.yaw - pixels.x * RADIANS_PER_PIXEL + PI).rem_euclid(TAU) - PI;
        self.pitch = (self.pitch - pixels.y * RADIANS_PER_PIXEL).clamp(-MAX_PITCH, MAX_PITCH);
    }

    /// The rotation of a camera that looks this way.
    pub fn rotation(self) -> tickwind_math::Quat {
        Camera::rotation_of(self.yaw, self.pitch)
    }
}

/// A camera that flies freely.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fly {
    /// Where it is.
    pub position: DVec3,
    /// Radians to the left of looking along −Z.
    pub yaw: f32,
    /// Radians above looking level.
    pub pitch: f32,
    /// Metres a second, 8 unless set.
    pub speed: f32,
}

impl Fly {
    /// Starts at `eye`.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        let [yaw, pitch] = Camera::angles_towards(eye, target).into();
        Self { position: eye, yaw, pitch, speed: 8.0 }
    }

    /// One frame of flight: the mouse turns, WASD moves, Space rises, left Shift sinks, and the
    /// wheel changes the speed.
    pub fn steer(&mut self, devices: &Devices, elapsed: Duration) {
        let motion = devices.look(elapsed.as_secs_f32());
        [self.yaw, self.pitch] = turned(vec2(self.yaw, self.pitch), motion).into();
        self.speed *= WHEEL_FACTOR.powf(devices.wheel());
        let ahead = vec3(devices.axis(Key::A, Key::D), 0.0, devices.axis(Key::W, Key::S));
        let up = Vec3::Y * devices.axis(Key::ShiftLeft, Key::Space);
        let way = (Camera::rotation_of(self.yaw, self.pitch) * ahead + up).clamp_length_max(1.0);
        self.position += (way * self.speed * elapsed.as_secs_f32()).as_dvec3();
    }

    /// The camera as it stands.
    pub fn camera(&self) -> Camera {
        Camera::new(Pose::new(self.position, Camera::rotation_of(self.yaw, self.pitch)))
    }
}

/// A camera that trails a moving thing, as behind a car.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Follow {
    /// Where it wants to be: to the right of the thing, above it and behind it, in metres. This
    /// turns with the thing's heading, and not with its pitch or roll.
    pub offset: Vec3,
    /// The seconds in which it closes half of the way there, 0.12 unless set.
    pub half_life: f32,
    eye: Option<DVec3>,
}

impl Follow {
    /// Starts at its [`offset`](Self::offset) from the first thing that it is shown.
    pub fn new(offset: Vec3) -> Self {
        Self { offset, half_life: 0.12, eye: None }
    }

    /// The camera after a frame of this many seconds. It lags alike at any frame rate.
    pub fn chase(&mut self, target: Pose, seconds: f32) -> Camera {
        let yaw = Camera::angles_towards(DVec3::ZERO, (target.rotation * Vec3::NEG_Z).as_dvec3()).x;
        let wanted =
            Pose::new(target.position, Camera::rotation_of(yaw, 0.0)).to_world(self.offset);
        let left = (-seconds / self.half_life.max(f32::EPSILON)).exp2();
        let lagging = self.eye.map(|eye| wanted.lerp(eye, left.into()));
        let eye = lagging.filter(|eye| eye.is_finite()).unwrap_or(wanted);
        Camera::looking_at(*self.eye.insert(eye), target.position)
    }
}

impl Default for Follow {
    /// Three metres up and eight behind.
    fn default() -> Self {
        Self::new(vec3(0.0, 3.0, 8.0))
    }
}

fn turned(heading: Vec2, motion: Vec2) -> Vec2 {
    let [yaw, pitch] = (heading - motion * RADIANS_PER_PIXEL).into();
    vec2(yaw % TAU, pitch.clamp(-FRAC_PI_2, FRAC_PI_2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InputEvent;
    use tickwind_math::dvec3;

    #[test]
    fn an_orbit_keeps_its_target_in_the_middle_and_pans_with_the_cursor() {
        let (viewport, target) = (vec2(800.0, 600.0), dvec3(1.0, 2.0, 3.0));
        let mut orbit = Orbit::looking_at(dvec3(5.0, 6.0, 7.0), target);
        assert!(orbit.camera().pose.position.distance(dvec3(5.0, 6.0, 7.0)) < 1e-5);
        orbit.turn(vec2(300.0, -40.0));
        orbit.zoom(3.0);
        orbit.pan(vec2(50.0, 20.0), viewport);
        let seen = orbit.camera().world_to_screen(target, viewport).unwrap();
        assert!(seen.distance(vec2(450.0, 320.0)) < 0.01, "{seen}");
    }

    #[test]
    fn a_follower_closes_half_the_gap_in_its_half_life_at_any_frame_rate() {
        for frames in [1, 30] {
            let mut follow = Follow::default();
            let mut camera = follow.chase(Pose::IDENTITY, 0.0);
            for _ in 0..frames {
                camera = follow.chase(Pose::at(2.0, 0.0, 0.0), follow.half_life / frames as f32);
            }
            assert!(camera.pose.position.distance(dvec3(1.0, 3.0, 8.0)) < 1e-4);
        }
    }

    #[test]
    fn w_flies_towards_what_is_looked_at() {
        let mut fly = Fly::looking_at(DVec3::ZERO, dvec3(3.0, 4.0, 0.0));
        let mut devices = Devices::default();
        devices.apply(&InputEvent::Pressed(Key::W.into()));
        fly.steer(&devices, Duration::from_millis(625));
        assert!(fly.position.distance(dvec3(3.0, 4.0, 0.0)) < 1e-4, "{}", fly.position);
    }
}
