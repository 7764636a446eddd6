//! A yard of every finish, with a ball that moves only ten times a second and still rolls smoothly.
//!
//! Click to look around and press Esc to let go. WASD flies, and Q quits.

use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_input::{Devices, Fly, InputEvent, Key};
use tickwind_math::{Pose, Quat, Vec3, dvec3, vec3};
use tickwind_view::{
    Anchor, Color, Finish, Hud, InstanceId, Motion, PointLight, Stage, Style, Text, View,
    primitives,
};
use tickwind_window::{App, WindowSettings};

const TICKS_PER_SECOND: f64 = 10.0;
const BALL_RADIUS: f32 = 1.2;
const LAMP: Color = Color::hex(0x35e0ff);

fn main() -> std::process::ExitCode {
    let mut settings = WindowSettings::new("Finishes");
    settings.capture_mouse = true;
    let fly = Fly::looking_at(dvec3(-3.0, 4.0, 11.0), dvec3(0.0, 1.5, 0.0));
    let yard = Yard { fly, devices: Devices::default(), ball: None, last_frame: Duration::ZERO };
    match tickwind_window::run(settings, yard) {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        }
    }
}

struct Yard {
    fly: Fly,
    devices: Devices,
    ball: Option<InstanceId>,
    last_frame: Duration,
}

impl App for Yard {
    fn input(&mut self, event: &InputEvent) {
        self.devices.apply(event);
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        if self.devices.pressed(Key::Q) {
            return ControlFlow::Break(());
        }
        let ball = *self.ball.get_or_insert_with(|| build(stage));
        view.clocks[0] = now.as_secs_f64() * TICKS_PER_SECOND;
        let tick = view.clocks[0] as u32;
        let (from, to) = (ball_at(tick), ball_at(tick + 1));
        stage.set_motion(ball, Motion { from, to, from_tick: tick, to_tick: tick + 1, clock: 0 });

        self.fly.steer(&self.devices, now - std::mem::replace(&mut self.last_frame, now));
        self.devices.clear_changes();
        view.camera = self.fly.camera();
        view.lights.push(PointLight::new(dvec3(-6.0, 0.8, 1.0), LAMP, 3.0, 6.0));
        let help = Text::new("Click to look, WASD to fly, Q to quit").at(Anchor::Bottom, 0.0, 16.0);
        view.hud.add(help.backdrop(Hud::SHADE));
        ControlFlow::Continue(())
    }
}

/// Where the ball is at a tick, as it rolls to and fro.
fn ball_at(tick: u32) -> Pose {
    let x = 3.0 * tickwind_math::portable::sin(tick as f32 / 12.0);
    let rolled = Quat::from_rotation_z(-x / BALL_RADIUS) * Quat::from_rotation_x(0.9);
    Pose::at(x.into(), BALL_RADIUS.into(), 2.5).turned(rolled)
}

/// Builds the yard, and returns the ball.
fn build(stage: &mut dyn Stage) -> InstanceId {
    let cube = stage.add_mesh(&primitives::cuboid(Vec3::splat(0.5)));
    let sphere = stage.add_mesh(&primitives::sphere(1.0));
    let capsule = stage.add_mesh(&primitives::capsule(0.4, 0.5));
    let cone = stage.add_mesh(&primitives::cone(0.6, 0.8));
    let mut put = |mesh, color, finish, scale, pose| {
        let style = Style::new(color).finish(finish).scale(scale);
        let instance = stage.add_instance(mesh, style);
        stage.set_motion(instance, Motion::still(pose));
        instance
    };

    let (floor, wall) = (Color::hex(0xa9b4bf), Color::hex(0x5f86b3));
    put(cube, floor, Finish::Tiles, vec3(40.0, 1.0, 40.0), Pose::at(0.0, -0.5, 0.0));
    put(cube, wall, Finish::Tiles, vec3(40.0, 4.0, 1.0), Pose::at(0.0, 1.0, -12.0));
    let ramp = Pose::at(8.0, 0.8, -3.0).turned(Quat::from_rotation_x(0.35));
    put(cube, Color::hex(0xf08a4b), Finish::Tiles, vec3(4.0, 0.6, 8.0), ramp);
    for (row, place) in (0..4).flat_map(|row| (row..4).map(move |place| (row, place))) {
        let x = f64::from(place) * 1.1 - f64::from(row) * 0.55 - 3.0;
        let pose = Pose::at(x, f64::from(row) + 0.5, -1.5);
        put(cube, Color::hex(0xdba463), Finish::Crate, Vec3::ONE, pose);
    }
    put(capsule, Color::hex(0x3fc26b), Finish::Glossy, Vec3::ONE, Pose::at(-4.0, 0.9, 4.5));
    put(cone, Color::hex(0xffd23f), Finish::Plain, Vec3::ONE, Pose::at(2.5, 0.8, -1.0));
    put(sphere, Color::hex(0xffd9a0), Finish::Metal, Vec3::ONE, Pose::at(4.0, 1.0, -4.0));
    put(sphere, LAMP, Finish::Glow, Vec3::splat(0.3), Pose::at(-6.0, 0.8, 1.0));
    let glass = Color::hex(0xb080ff).with_alpha(0.5);
    put(cube, glass, Finish::Glossy, Vec3::splat(1.5), Pose::at(5.5, 0.75, 4.0));
    put(sphere, Color::hex(0xf0403c), Finish::Ball, Vec3::splat(BALL_RADIUS), ball_at(0))
}
