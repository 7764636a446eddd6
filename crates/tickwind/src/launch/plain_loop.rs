//! A window and a fixed-rate loop, with no world and no network.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;
use tickwind_input::{Devices, InputEvent};
use tickwind_math::Pose;
use tickwind_sim::Pacer;
use tickwind_view::{InstanceId, Motion, Stage, View};
use tickwind_window::{App, WindowSettings};

/// One tick of a [`run_loop`].
#[non_exhaustive]
pub struct Step<'a> {
    /// The meshes and their instances.
    pub stage: &'a mut dyn Stage,
    /// The camera and the light, which last, and the HUD, which is shown until the next tick.
    pub view: &'a mut View,
    /// The keyboard and the mouse. Presses are those since the last tick.
    pub devices: &'a Devices,
    /// The length of a tick, in seconds.
    pub dt: f32,
    /// Set it to close the window.
    pub quit: bool,
    tick: u32,
    poses: &'a mut BTreeMap<InstanceId, Pose>,
}

impl Step<'_> {
    /// Says where an instance is at the end of this tick. Frames glide there from where it was.
    pub fn place(&mut self, instance: InstanceId, to: Pose) {
        let from = self.poses.insert(instance, to).unwrap_or(to);
        let (from_tick, to_tick) = (self.tick, self.tick.wrapping_add(1));
        self.stage.set_motion(instance, Motion { from, to, from_tick, to_tick, clock: 0 });
    }

    /// Takes an instance that has been [placed](Self::place) off the stage.
    pub fn remove(&mut self, instance: InstanceId) {
        self.poses.remove(&instance);
        self.stage.remove_instance(instance);
    }
}

/// Opens a window or fills a page, for a program that needs only a loop and the renderer. `start`
/// is called once, and the function that it returns `tick_rate` times a second.
///
/// ```no_run
#[doc = include_str!("../../examples/spinner.rs")]
/// ```
pub fn run_loop<T: FnMut(&mut Step<'_>) + 'static>(
    title: &str,
    tick_rate: u32,
    start: impl FnOnce(&mut dyn Stage) -> T + 'static,
) -> ExitCode {
    let (devices, view, poses, ticks, drawn_at) = Default::default();
    let (pacer, dt) = (Pacer::new(tick_rate), 1.0 / tick_rate.max(1) as f32);
    let app =
        Looper { start: Some(start), tick: None, pacer, dt, devices, view, poses, ticks, drawn_at };
    tickwind_window::run(WindowSettings::new(title), app).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

struct Looper<S, T> {
    start: Option<S>,
    tick: Option<T>,
    pacer: Pacer,
    dt: f32,
    devices: Devices,
    /// As the last tick left it.
    view: View,
    poses: BTreeMap<InstanceId, Pose>,
    ticks: u32,
    drawn_at: Duration,
}

impl<S: FnOnce(&mut dyn Stage) -> T, T: FnMut(&mut Step<'_>)> App for Looper<S, T> {
    fn input(&mut self, event: &InputEvent) {
        self.devices.apply(event);
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        if let Some(start) = self.start.take() {
            self.tick = Some(start(stage));
            self.pacer.step();
        }
        self.view.viewport = view.viewport;
        for _ in 0..self.pacer.advance(now - std::mem::replace(&mut self.drawn_at, now)).ticks {
            self.view.clear();
            self.ticks = self.ticks.wrapping_add(1);
            let Self { view, devices, poses, dt, ticks, .. } = self;
            let mut step = Step { stage, view, devices, dt: *dt, quit: false, tick: *ticks, poses };
            self.tick.iter_mut().for_each(|tick| tick(&mut step));
            if step.quit {
                return ControlFlow::Break(());
            }
            self.devices.clear_changes();
        }
        view.clone_from(&self.view);
        view.clocks[0] = f64::from(self.ticks) + self.pacer.alpha();
        ControlFlow::Continue(())
    }
}
