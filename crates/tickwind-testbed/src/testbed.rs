//! The testbed's frame: take the controls, move through time, and draw.

use crate::figures::Figures;
use crate::grab::Grab;
use crate::overlays;
use crate::readout::{self, Row};
use crate::subject::{Scene, Subject};
use crate::timeline::Timeline;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use tickwind_input::{Devices, InputEvent, Key, Menu, MouseButton, Orbit, Scrubber};
use tickwind_math::DVec3;
use tickwind_physics::catalogue::DT;
use tickwind_physics::{BodyKind, Filter, Result, Settings, World};
use tickwind_view::{Anchor, Color, Hud, Stage, Text, View};
use tickwind_window::App;

/// A frame stops stepping after this long, so that a heavy scene slows down and still answers.
const STEP_BUDGET: Duration = Duration::from_millis(25);
/// The most ticks that one slow frame may make up for.
const MAX_OWED_TICKS: f32 = 15.0;
const SLOW_MOTION: f32 = 0.1;
/// How far the mouse reaches, in metres.
const REACH: f32 = 10_000.0;
const HELP: &str = "space: pause    left, right: step    R: restart    F: frame    \
                    drag: pull a body, or orbit    right drag: pan    wheel: zoom";

#[derive(Clone, Copy)]
enum Switch {
    Contacts,
    Joints,
    Bounds,
    Islands,
    Slow,
    Twice,
}

/// In the order of [`Switch`].
const SWITCHES: [(Key, &str); 6] = [
    (Key::C, "C  contacts"),
    (Key::J, "J  joints"),
    (Key::B, "B  bounds"),
    (Key::I, "I  islands"),
    (Key::S, "S  slow motion"),
    (Key::T, "T  every step twice"),
];

pub struct Testbed {
    settings: Settings,
    timeline: Timeline,
    figures: Figures,
    /// Whether the figures must all be placed afresh.
    jumped: bool,
    playing: bool,
    /// Ticks that the clock has run and the world has not.
    owed: f32,
    /// A tick ahead to replay to, which may take several frames.
    seeking: Option<u32>,
    /// What the mouse holds, and how far from the camera.
    held: Option<(Grab, f32)>,
    switches: [bool; SWITCHES.len()],
    /// Why it paused by itself.
    trouble: Option<String>,
    orbit: Orbit,
    menu: Menu,
    scrubber: Scrubber,
    devices: Devices,
    last_frame: Duration,
}

impl App for Testbed {
    fn input(&mut self, event: &InputEvent) {
        self.devices.apply(event);
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        if self.devices.pressed(Key::Escape) {
            return ControlFlow::Break(());
        }
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        if let Err(error) = self.update(elapsed, stage, view) {
            self.stop(error.to_string());
        }
        self.show_world(view);
        self.show_hud(view);
        self.devices.clear_changes();
        ControlFlow::Continue(())
    }
}

impl Testbed {
    pub fn new(scene: Scene, settings: Settings, playing: bool) -> Result<Self> {
        let timeline = Timeline::new(scene, settings.clone())?;
        let row = Scene::all().take_while(|it| it.name() != scene.name()).count();
        Ok(Self {
            orbit: framing(timeline.world()),
            settings,
            timeline,
            figures: Figures::default(),
            jumped: true,
            playing,
            owed: 0.0,
            seeking: None,
            held: None,
            switches: Default::default(),
            trouble: None,
            menu: Menu::new(Scene::all().map(Scene::name), row),
            scrubber: Scrubber::default(),
            devices: Devices::default(),
            last_frame: Duration::ZERO,
        })
    }

    fn update(&mut self, elapsed: Duration, stage: &mut dyn Stage, view: &View) -> Result {
        self.choose_scene(stage)?;
        self.flip_switches();
        self.scrub()?;
        self.use_mouse(view);
        if std::mem::take(&mut self.jumped) {
            self.figures.place_all(stage, self.timeline.world());
        }
        self.advance(elapsed, stage)?;
        if self.is_on(Switch::Islands) {
            self.figures.color_islands(stage, self.timeline.world());
        }
        Ok(())
    }

    fn choose_scene(&mut self, stage: &mut dyn Stage) -> Result {
        let chosen = self.menu.update(&self.devices).and_then(|row| Scene::all().nth(row));
        let again = self.devices.pressed(Key::R).then_some(self.timeline.scene);
        let Some(scene) = chosen.or(again) else { return Ok(()) };
        self.timeline = Timeline::new(scene, self.settings.clone())?;
        self.figures.clear(stage);
        (self.jumped, self.seeking, self.held, self.trouble) = (true, None, None, None);
        if chosen.is_some() {
            self.orbit = framing(self.timeline.world());
        }
        Ok(())
    }

    fn flip_switches(&mut self) {
        for ((key, _), on) in SWITCHES.iter().zip(&mut self.switches) {
            *on ^= self.devices.pressed(*key);
        }
        self.jumped |= self.devices.pressed(SWITCHES[Switch::Islands as usize].0);
        if self.devices.pressed(Key::Space) {
            (self.playing, self.seeking) = (!self.playing, None);
        }
    }

    /// The scrubber and the arrow keys pause, and name a tick to go to.
    fn scrub(&mut self) -> Result {
        let (now, (first, last)) = (self.timeline.now(), self.timeline.span().into_inner());
        let dragged = self.scrubber.update(&self.devices);
        let dragged =
            dragged.map(|fraction| first + (fraction * (last - first) as f32).round() as u32);
        let back = self.devices.pressed(Key::ArrowLeft).then(|| now.saturating_sub(1));
        let on = self.devices.pressed(Key::ArrowRight).then_some(now + 1);
        let Some(tick) = dragged.or(back).or(on) else { return Ok(()) };
        (self.playing, self.seeking) = (false, Some(tick));
        self.jumped |= tick < now;
        self.timeline.rewind_to(tick)
    }

    fn use_mouse(&mut self, view: &View) {
        let (devices, world) = (&self.devices, self.timeline.world());
        let ray = devices.cursor().map(|at| self.orbit.camera().screen_to_ray(at, view.viewport));
        if devices.pressed(MouseButton::Left) && !self.scrubber.is_held() {
            // Walls are reached through, so that what lies in a bin can be taken.
            let movable = Filter::default().without(BodyKind::Static).without(BodyKind::Kinematic);
            let hit =
                ray.and_then(|(from, way)| world.ray(from, way, REACH).filter(&movable).nearest());
            self.held = hit
                .and_then(|hit| Some((Grab::new(world.body(hit.body)?, hit.point), hit.distance)));
        }
        self.held.take_if(|_| !devices.down(MouseButton::Left));

        if devices.pressed(Key::F) {
            self.orbit = framing(world);
        }
        self.orbit.zoom(devices.wheel());
        match (&mut self.held, ray) {
            (Some((grab, distance)), Some((from, way))) => {
                grab.target = from + DVec3::from(way * *distance)
            }
            (Some(_), None) => {}
            _ if self.scrubber.is_held() => {}
            _ if devices.down(MouseButton::Left) => self.orbit.turn(devices.mouse_motion()),
            _ => self.orbit.pan(devices.mouse_motion(), view.viewport),
        }
    }

    fn advance(&mut self, elapsed: Duration, stage: &mut dyn Stage) -> Result {
        let speed = if self.is_on(Switch::Slow) { SLOW_MOTION } else { 1.0 };
        let due = if self.playing {
            let owed = (self.owed + elapsed.as_secs_f32() * speed / DT).min(MAX_OWED_TICKS);
            self.owed = owed.fract();
            owed as u32
        } else {
            self.seeking.map_or(0, |tick| tick.saturating_sub(self.timeline.now()))
        };
        let started = Instant::now();
        for _ in (0..due).take_while(|&done| done == 0 || started.elapsed() < STEP_BUDGET) {
            self.timeline.step(self.held.map(|(grab, _)| grab))?;
            if self.is_on(Switch::Twice) {
                self.timeline.rewind_to(self.timeline.now() - 1)?;
                self.timeline.step(None)?;
            }
            if matches!(self.timeline.scene, Scene::Mechanics(_)) {
                self.figures.refit(stage, self.timeline.world());
            }
            self.figures.follow(stage, self.timeline.world(), self.timeline.now());
            if let Some(tick) = self.timeline.divergence.take() {
                self.stop(format!("tick {tick} came out differently when it was replayed"));
                break;
            }
        }
        Ok(())
    }

    fn stop(&mut self, trouble: String) {
        (self.trouble, self.playing, self.seeking) = (Some(trouble), false, None);
    }

    fn is_on(&self, switch: Switch) -> bool {
        self.switches[switch as usize]
    }

    fn show_world(&self, view: &mut View) {
        let behind = if self.playing { 1.0 - self.owed } else { 0.0 };
        view.clocks[0] = f64::from(self.timeline.now()) - f64::from(behind);
        view.camera = self.orbit.camera();
        view.camera.near = self.orbit.distance / 200.0;
        view.lighting.shadow_distance = 4.0 * self.orbit.distance;
        view.lighting.fog_distance = 12.0 * self.orbit.distance;
        view.lighting.occlusion_radius = 0.6;

        let world = self.timeline.world();
        if let Subject::Mechanics(simulation) = &self.timeline.subject {
            overlays::mechanics(simulation.observer(), view);
        }
        if self.is_on(Switch::Contacts) {
            overlays::contacts(world, &mut view.lines);
        }
        if self.is_on(Switch::Joints) {
            overlays::joints(world, &mut view.lines);
        }
        if self.is_on(Switch::Bounds) {
            overlays::bounds(world, &mut view.lines);
        }
        if let Some((grab, _)) = &self.held {
            overlays::grab(world, grab, &mut view.lines);
        }
    }

    fn show_hud(&self, view: &mut View) {
        let (hud, timeline) = (&mut view.hud, &self.timeline);
        self.menu.show(hud, view.viewport);
        let switches =
            SWITCHES.iter().zip(self.switches).map(|((_, label), on)| Row::switch(label, on));
        readout::show(timeline, switches, hud);

        let (now, (first, last)) = (timeline.now(), timeline.span().into_inner());
        self.scrubber.show((now - first) as f32 / (last - first).max(1) as f32, hud, view.viewport);
        let state = if self.playing { "" } else { ", paused" };
        let status = Text::new(format!("tick {now} of {last}{state}\n{HELP}")).size(13.0);
        hud.add(status.at(Anchor::Bottom, 0.0, Scrubber::HEIGHT).backdrop(Hud::SHADE));
        let title = match &self.trouble {
            Some(trouble) => Text::new(trouble).backdrop(Color::hex(0xc01818)),
            None => Text::new(timeline.scene.about()).backdrop(Hud::SHADE),
        };
        hud.add(title.at(Anchor::Top, 0.0, 12.0));
    }
}

/// Looks at everything that can move, from the front and above.
fn framing(world: &World) -> Orbit {
    let movers = world.bodies().filter(|body| body.kind() != BodyKind::Static);
    let boxes = movers.map(|body| body.bounds());
    let (min, max) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let (middle, size) = ((min + max) / 2.0, min.distance(max).max(8.0));
    // Things fall, so it aims below their middle.
    let target = middle.with_y((middle.y - size / 5.0).max(min.y - 1.0));
    Orbit::looking_at(target + DVec3::new(0.3, 0.55, 1.0) * size, target)
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::{Vec2, Vec3, vec2};
    use tickwind_physics::catalogue::SCENES;

    const VIEWPORT: Vec2 = vec2(1280.0, 720.0);

    /// A testbed with a stage that has no GPU.
    struct Driver(Testbed, tickwind_render::Scene, View);

    impl Driver {
        fn paused_on(name: &str) -> Self {
            let scene = Scene::named(name).unwrap();
            let testbed = Testbed::new(scene, Settings::default(), false).unwrap();
            let mut driver = Self(testbed, Default::default(), View::default());
            driver.2.viewport = VIEWPORT;
            driver.frame(&[InputEvent::Resized(VIEWPORT)]);
            driver
        }

        fn frame(&mut self, events: &[InputEvent]) {
            let Self(testbed, stage, view) = self;
            events.iter().for_each(|event| testbed.input(event));
            view.clear();
            assert!(testbed.frame(testbed.last_frame, stage, view).is_continue());
            assert_eq!(testbed.trouble, None);
        }

        fn tap(&mut self, key: Key, times: u32) {
            let tap = [InputEvent::Pressed(key.into()), InputEvent::Released(key.into())];
            (0..times).for_each(|_| self.frame(&tap));
        }

        /// Checks that, seen from above, each body is drawn where the world has it.
        fn assert_drawn_as_it_is(&self) {
            let Self(testbed, stage, view) = self;
            let world = testbed.timeline.world();
            for body in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
                let above = body.centre_of_mass() + DVec3::new(0.01, 50.0, 0.02);
                let solid = world.ray(above, Vec3::NEG_Y, 99.0).nearest().unwrap();
                let drawn = stage.pick(above, Vec3::NEG_Y, &view.clocks).unwrap();
                assert!((solid.distance - drawn.distance).abs() < 0.03, "{solid:?}, {drawn:?}");
            }
        }
    }

    #[test]
    fn the_picture_follows_the_world_forwards_backwards_and_to_another_scene() {
        let mut driver = Driver::paused_on("tower");
        driver.tap(Key::T, 1);
        driver.tap(Key::ArrowRight, 100);
        driver.assert_drawn_as_it_is();

        let left = MouseButton::Left.into();
        let middle = InputEvent::Cursor(Some(vec2(VIEWPORT.x / 2.0, VIEWPORT.y - 20.0)));
        driver.frame(&[middle, InputEvent::Pressed(left), InputEvent::Released(left)]);
        driver.tap(Key::ArrowLeft, 1);
        assert_eq!((driver.0.timeline.now(), driver.0.timeline.span()), (49, 0..=100));
        driver.assert_drawn_as_it_is();

        driver.tap(Key::ArrowDown, 1);
        assert_eq!((driver.0.timeline.scene.name(), driver.0.timeline.now()), (SCENES[1].name, 0));
        driver.assert_drawn_as_it_is();
    }

    #[test]
    fn the_picture_follows_bodies_that_come_apart() {
        let mut driver = Driver::paused_on("breaking");
        driver.tap(Key::ArrowRight, 100);
        assert!(driver.0.timeline.world().bodies().len() > 12);
        driver.assert_drawn_as_it_is();
    }

    #[test]
    fn a_held_body_follows_the_cursor() {
        let mut driver = Driver::paused_on("tower");
        let highest =
            driver.0.timeline.world().bodies().map(|body| (body.pose().position, body.id()));
        let (start, id) = highest.max_by(|a, b| a.0.y.total_cmp(&b.0.y)).unwrap();
        let camera = driver.2.camera;
        let cursor = camera.world_to_screen(start, VIEWPORT).unwrap();
        driver.frame(&[
            InputEvent::Cursor(Some(cursor)),
            InputEvent::Pressed(MouseButton::Left.into()),
        ]);
        let lifted = cursor + vec2(150.0, -80.0);
        driver.frame(&[InputEvent::Cursor(Some(lifted))]);
        driver.tap(Key::ArrowRight, 120);

        let (grab, _) = driver.0.held.unwrap();
        let held = driver.0.timeline.world().body(id).unwrap().pose().to_world(grab.point);
        assert!(camera.world_to_screen(held, VIEWPORT).unwrap().distance(lifted) < 3.0);
    }

    #[test]
    fn each_overlay_draws_lines_only_while_it_is_on() {
        let mut driver = Driver::paused_on("ragdolls");
        driver.tap(Key::ArrowRight, 90);
        for key in [Key::C, Key::J, Key::B] {
            assert_eq!(driver.2.lines.as_slice(), []);
            driver.tap(key, 1);
            assert!(driver.2.lines.as_slice().len() > 12, "{key:?}");
            driver.tap(key, 1);
        }
    }
}
