//! The viewer's window: an orbit camera, a list of clips and a scrubber.

use super::studio::{Shot, Studio, Subject};
use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_input::{Devices, InputEvent, Key, Menu, MouseButton, Scrubber};
use tickwind_view::{Anchor, Hud, Stage, Text, View};
use tickwind_window::App;

const HELP: &str = "drag: orbit    right drag: pan    wheel: zoom\n\
                    up, down: clip    space: play    left, right: frame";

pub struct Viewer {
    subject: Subject,
    shot: Shot,
    playing: bool,
    studio: Option<Studio>,
    /// The rest pose, and then the clips.
    menu: Menu,
    scrubber: Scrubber,
    devices: Devices,
    last_frame: Duration,
}

impl App for Viewer {
    fn input(&mut self, event: &InputEvent) {
        self.devices.apply(event);
    }

    fn frame(&mut self, now: Duration, stage: &mut dyn Stage, view: &mut View) -> ControlFlow<()> {
        if self.devices.pressed(Key::Escape) {
            return ControlFlow::Break(());
        }
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        if let Some(row) = self.menu.update(&self.devices) {
            (self.shot.clip, self.shot.seconds) = (row.checked_sub(1), 0.0);
        }
        self.menu.show(&mut view.hud, view.viewport);
        self.play(elapsed, view);

        let studio =
            self.studio.get_or_insert_with(|| self.subject.set_up(&self.shot, stage, view));
        studio.orbit.zoom(self.devices.wheel());
        if !self.devices.down(MouseButton::Left) {
            studio.orbit.pan(self.devices.mouse_motion(), view.viewport);
        } else if !self.scrubber.is_held() {
            studio.orbit.turn(self.devices.mouse_motion());
        }
        studio.show(&self.subject, &self.shot, stage, view);
        view.hud
            .add(Text::new(HELP).at(Anchor::TopRight, 12.0, 12.0).size(13.0).backdrop(Hud::SHADE));
        self.devices.clear_changes();
        ControlFlow::Continue(())
    }
}

impl Viewer {
    pub fn new(subject: Subject, shot: Shot, playing: bool) -> Self {
        let clips = subject.model.clips.iter().enumerate();
        let labels = clips.map(|(number, clip)| format!("{number}  {}", clip.name));
        let row = shot.clip.map_or(0, |clip| clip + 1);
        let menu = Menu::new(["at rest".into()].into_iter().chain(labels), row);
        let (scrubber, devices, last_frame) = Default::default();
        Self { subject, shot, playing, studio: None, menu, scrubber, devices, last_frame }
    }

    fn play(&mut self, elapsed: Duration, view: &mut View) {
        let dragged = self.scrubber.update(&self.devices);
        let Some(clip) = self.shot.clip.map(|clip| &self.subject.model.clips[clip]) else { return };
        let (fps, seconds) = (self.subject.model.fps(), &mut self.shot.seconds);
        let [back, on] =
            [Key::ArrowLeft, Key::ArrowRight].map(|key| f32::from(self.devices.pressed(key)));
        self.playing ^= self.devices.pressed(Key::Space);
        if let Some(fraction) = dragged {
            (*seconds, self.playing) = (fraction * clip.duration, false);
        } else if back != on {
            let frame = (*seconds * fps).round() + on - back;
            (*seconds, self.playing) = ((frame / fps).min(clip.duration).max(0.0), false);
        } else if self.playing && clip.duration > 0.0 {
            *seconds = (*seconds + elapsed.as_secs_f32()) % clip.duration;
        }

        let (frame, frames) = (*seconds * fps, clip.duration * fps);
        let place = Text::new(format!("frame {frame:.0} of {frames:.0}    {seconds:.2} s"));
        view.hud
            .add(place.at(Anchor::Bottom, 0.0, Scrubber::HEIGHT).size(14.0).backdrop(Hud::SHADE));
        self.scrubber.show(
            *seconds / clip.duration.max(f32::EPSILON),
            &mut view.hud,
            view.viewport,
        );
    }
}
