//! The event loop: winit's events in, the app's frames out.

mod input;

use crate::governor::{Governor, LADDER, MODEST};
use crate::mouse::Mouse;
use crate::pads::Pads;
use crate::widgets::Widgets;
use crate::{App, Error, Quality, WindowSettings, platform};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use tickwind_audio::Mixer;
use tickwind_input::InputEvent;
use tickwind_render::{Renderer, Scene};
use tickwind_view::{Detail, View};
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;
use winit::window::{Window, WindowId};

/// A device that is lost again within this time of being replaced is given up on.
const DEVICE_PROBATION: Duration = Duration::from_secs(5);
/// Frames this far apart can each have a repeat of a held key before them.
const SLOW_FRAME: Duration = Duration::from_millis(25);
/// How much putting a frame off may add to that, by missing a refresh of the screen.
const MISSED_REFRESH: Duration = Duration::from_millis(17);
/// An app that has had no frame for this long is in the background.
const NO_FRAMES: Duration = Duration::from_millis(500);

pub(crate) struct Shell {
    settings: WindowSettings,
    /// What the player has asked for from outside the game.
    forced_quality: Option<Quality>,
    governor: Governor,
    app: Box<dyn App>,
    widgets: Widgets,
    window: Option<Arc<Window>>,
    renderer: Option<Renderer>,
    /// Where a new renderer arrives. A browser hands out devices only asynchronously.
    arriving: Rc<RefCell<Option<Result<Renderer, tickwind_render::Error>>>>,
    /// What is on the stage while there is no renderer, nor one on its way.
    homeless: Option<Scene>,
    /// Set while no device can be had.
    withdrawn: Rc<Cell<bool>>,
    view: View,
    mixer: Rc<RefCell<Mixer>>,
    mouse: Mouse,
    pads: Pads,
    /// A gamepad speaks to every window, and only the one with the keyboard should listen.
    focused: bool,
    modifiers: ModifiersState,
    /// When the app was first called with a time.
    epoch: Option<Instant>,
    /// When the app's last frame ended, or else when the shell was made.
    app_frame_ended: Instant,
    is_ready: bool,
    last_frame: Instant,
    /// Whether a key, a button or a finger has spoken since then.
    was_touched: bool,
    was_put_off: bool,
    last_device_loss: Option<Instant>,
    /// Why the loop ended, if it was not asked to.
    pub failure: Option<Error>,
}

impl Shell {
    pub fn new(
        settings: WindowSettings,
        forced_quality: Option<Quality>,
        mut app: Box<dyn App>,
    ) -> Self {
        let mixer = Rc::new(RefCell::new(Mixer::new(settings.voices)));
        let sleeper = mixer.clone();
        platform::on_gesture(move || _ = sleeper.try_borrow_mut().map(|mut mixer| mixer.wake()));
        if platform::is_touch_device() {
            app.input(&InputEvent::TouchScreen);
        }
        Self {
            mixer,
            settings,
            forced_quality,
            governor: Governor::new(platform::is_touch_device()),
            app,
            widgets: Widgets::default(),
            window: None,
            renderer: None,
            arriving: Rc::default(),
            homeless: Some(Scene::default()),
            withdrawn: Rc::default(),
            view: View::default(),
            mouse: Mouse::default(),
            pads: Pads::default(),
            focused: true,
            modifiers: ModifiersState::empty(),
            epoch: None,
            app_frame_ended: Instant::now(),
            is_ready: false,
            last_frame: Instant::now(),
            was_touched: false,
            was_put_off: false,
            last_device_loss: None,
            failure: None,
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Result<(), Error> {
        let gap = self.request_next_frame(window);
        self.find_renderer(window)?;
        self.read_widgets(gap);
        self.read_pads();
        self.fit_picture(window, gap);
        let Some(renderer) = &mut self.renderer else { return Ok(()) };

        self.view.clear();
        let now = self.epoch.get_or_insert_with(Instant::now).elapsed();
        self.view.seconds = now.as_secs_f64();
        self.view.compute.is_supported = renderer.has_compute();
        if self.app.frame(now, renderer, &mut self.view).is_break() {
            event_loop.exit();
            return Ok(());
        }
        if let Some(interface) = self.app.interface() {
            self.widgets.show(interface, (window, renderer, &mut self.view), gap.as_secs_f32());
            if interface.is_menu || interface.is_modal() {
                self.mouse.release(window);
            }
        }
        self.mixer.borrow_mut().update(&self.view, now);
        let warnings = [renderer.take_warnings(), self.mixer.borrow_mut().take_warnings()].concat();
        warnings.iter().for_each(|warning| platform::warn(warning));
        window.pre_present_notify();
        let drawn = renderer.draw(&self.view);
        self.app_frame_ended = Instant::now();
        match drawn {
            Ok(stats) if stats.draw_calls == 0 => platform::idle(),
            Ok(_) => {}
            Err(tickwind_render::Error::DeviceLost) => return self.lose_device(),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Sets the renderer's quality and size, and tells the app if the viewport has changed.
    fn fit_picture(&mut self, window: &Window, gap: Duration) {
        // A menu's frames say nothing of what the game's will cost.
        if !self.app.interface().is_some_and(|interface| interface.is_menu) {
            self.governor.observe(gap);
        }
        let Some(renderer) = &mut self.renderer else { return };
        let (quality, most) = match (self.forced_quality, self.view.detail, self.settings.quality) {
            (Some(quality), ..) | (_, Detail::Automatic, Some(quality)) => (quality, f32::INFINITY),
            (_, Detail::High, _) => (Quality::HIGH, f32::INFINITY),
            (_, Detail::Low, _) => (Quality::LOW, LADDER[MODEST].pixel_ratio),
            _ => {
                let rung = self.governor.rung();
                (
                    if rung.is_high { renderer.default_quality() } else { Quality::LOW },
                    rung.pixel_ratio,
                )
            }
        };
        renderer.set_quality(quality);
        let ratio = window.scale_factor() as f32;
        let scale = if platform::CAN_STRETCH { (most / ratio).min(1.0) } else { 1.0 };
        let [width, height] =
            platform::physical_size(window).map(|side| (side as f32 * scale).round() as u32);
        renderer.resize(width, height, ratio * scale);
        if std::mem::replace(&mut self.view.viewport, renderer.viewport()) != renderer.viewport() {
            self.app.input(&InputEvent::Resized(renderer.viewport()));
        }
    }

    /// Gives the time since the last frame.
    fn request_next_frame(&mut self, window: &Arc<Window>) -> Duration {
        let gap = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let slow = SLOW_FRAME + MISSED_REFRESH * u32::from(self.was_put_off);
        self.was_put_off = std::mem::take(&mut self.was_touched) && gap > slow;
        if self.was_put_off {
            platform::request_frame_later(window);
        } else {
            window.request_redraw();
        }
        gap
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Error> {
        let window = event_loop.create_window(platform::attributes(&self.settings)?);
        let window = Arc::new(window.map_err(|cause| Error::Window(cause.to_string()))?);
        platform::watch_graphics(&window, &self.withdrawn);
        window.request_redraw();
        self.window = Some(window);
        Ok(())
    }

    /// Takes the next step towards having a renderer, at the start or after a device was lost.
    fn find_renderer(&mut self, window: &Arc<Window>) -> Result<(), Error> {
        if self.withdrawn.get() {
            return self.lose_device();
        }
        if let Some(scene) = self.homeless.take() {
            let modest = Some(Quality::LOW).filter(|_| !self.governor.rung().is_high);
            let quality = self.forced_quality.or(self.settings.quality).or(modest);
            let renderer = Renderer::for_window(window.clone(), quality);
            let arriving = self.arriving.clone();
            platform::spawn(async move {
                arriving.replace(Some(renderer.await.map(|renderer| renderer.with_scene(scene))));
            });
        }
        if let Some(renderer) = self.arriving.take().transpose()? {
            if !std::mem::replace(&mut self.is_ready, true) {
                platform::show_ready(window, renderer.backend());
                self.app.ready(renderer.backend());
            }
            self.renderer = Some(renderer);
        }
        Ok(())
    }

    fn lose_device(&mut self) -> Result<(), Error> {
        let Some(renderer) = self.renderer.take() else { return Ok(()) };
        self.homeless = Some(renderer.into_scene());
        match self.last_device_loss.replace(Instant::now()) {
            Some(earlier) if earlier.elapsed() < DEVICE_PROBATION => {
                Err(tickwind_render::Error::DeviceLost.into())
            }
            _ => Ok(()),
        }
    }

    fn stop_on(&mut self, outcome: Result<(), Error>, event_loop: &ActiveEventLoop) {
        if let Err(error) = outcome {
            platform::show_error(&error);
            self.failure = Some(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = self.open(event_loop);
            self.stop_on(opened, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone().filter(|_| !event_loop.exiting()) else { return };
        let capture = self.mouse.poll_capture(&window);
        self.send(capture);
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = self.frame(event_loop, &window);
                self.stop_on(drawn, event_loop);
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            other => self.input(&window, other),
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        if !event_loop.exiting() && self.app_frame_ended.elapsed() > NO_FRAMES {
            self.app.background(self.epoch.get_or_insert_with(Instant::now).elapsed());
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event {
            self.send(self.mouse.raw_motion(delta));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the connection to the display is still open.
        self.renderer = None;
        if let Some(window) = self.window.take() {
            self.mouse.release(&window);
        }
    }
}
