//! What a player sees and touches: the frame, from devices to stage.

mod capture;
mod connection;
mod controls;
mod cues;
mod figures;
mod frame;
mod instances;
mod outlines;
mod overlay;
mod presets;
mod solo;
mod sprites;
mod viewer;

pub use capture::Capture;
pub use frame::Frame;
pub(crate) use presets::Presets;
pub(crate) use solo::{Sink, Solo};

use crate::game::Definition;
use crate::uplink::Uplink;
use frame::FrameData;
use instances::Instances;
use overlay::Overlay;
use sprites::Sprites;
use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_input::{Devices, InputEvent, Key};
use tickwind_net::{Client, ClientEvent};
use tickwind_sim::Packed;
use tickwind_sim::files::Playback;
use tickwind_view::{Stage, View};
use viewer::Viewer;

/// Stands in for a player's hands, given the frame that an input function would be.
pub(crate) type Script = Box<dyn FnMut(&mut Frame<'_>) -> Packed>;

/// Where the world on screen comes from.
enum Source {
    /// A server, which may be the player's own.
    Live(Box<Uplink>, Option<Box<Solo>>),
    Replay(Box<Viewer>),
}

/// One player's side of a game, ready to be driven by a window, by another renderer or by a test.
pub struct Screen {
    pub(crate) game: Definition,
    source: Source,
    /// Cleared after each tick's input is read, and after each frame.
    tick_devices: Devices,
    frame_devices: Devices,
    pub(crate) script: Option<Script>,
    data: FrameData,
    instances: Instances,
    sprites: Sprites,
    overlay: Overlay,
    shows_outlines: bool,
    /// Cleared where a page shows the [notice](Self::notice) as text of its own.
    pub(crate) draws_notice: bool,
    drawn_at: Option<Duration>,
}

impl Screen {
    fn new(game: Definition, source: Source) -> Self {
        let (tick_devices, frame_devices, instances, overlay) = Default::default();
        let mut data = FrameData::default();
        data.bindings = game.shell.presets.bindings.clone();
        data.touch = game.shell.presets.touch.clone();
        Self {
            game,
            source,
            tick_devices,
            frame_devices,
            script: None,
            data,
            instances,
            sprites: Sprites::default(),
            overlay,
            shows_outlines: false,
            draws_notice: true,
            drawn_at: None,
        }
    }

    pub(crate) fn live(game: Definition, uplink: Uplink, solo: Option<Solo>) -> Self {
        Self::new(game, Source::Live(Box::new(uplink), solo.map(Box::new)))
    }

    /// A screen that shows a recorded match.
    ///
    /// # Errors
    /// If the recording is of another game, or its components cannot be read as this build's.
    pub fn replay(
        game: crate::Game,
        replay: tickwind_sim::files::Replay,
    ) -> Result<Self, tickwind_sim::files::FileError> {
        let game = game.define();
        let viewer = Viewer::new(Playback::new(replay, game.rules.clone())?);
        Ok(Self::new(game, Source::Replay(Box::new(viewer))))
    }

    /// Takes in something that the player did.
    pub fn input(&mut self, event: &InputEvent) {
        self.data.touch.translate(event, |event| {
            self.tick_devices.apply(&event);
            self.frame_devices.apply(&event);
        });
    }

    /// Runs one frame at `now`, and leaves it on `stage` and in `view`. It breaks when the game is
    /// over: with the reason, unless the player has quit. After a disconnection that may pass, it
    /// goes on, and joins again by itself.
    pub fn frame(
        &mut self,
        now: Duration,
        stage: &mut dyn Stage,
        view: &mut View,
    ) -> ControlFlow<Result<(), String>> {
        let elapsed = now.saturating_sub(self.drawn_at.replace(now).unwrap_or(now));
        self.data.captures.collect();
        self.take_engine_keys();
        let advanced = self.advance(now, elapsed, view);
        let is_new_world = |it: &_| matches!(it, ClientEvent::Travelled(_) | ClientEvent::Rejoined);
        if self.data.events.iter().any(is_new_world) {
            self.forget_world(stage);
        }
        self.run_frame_systems(view);
        self.update_stage(stage, view);
        self.play_cues(view);
        self.find_pointed(stage, view);
        self.draw_overlays(now, view);
        self.expose(view);
        self.frame_devices.clear_changes();
        match (advanced, self.final_reason()) {
            (Err(reason), _) | (_, Some(reason)) => ControlFlow::Break(Err(reason)),
            _ if self.data.quit => ControlFlow::Break(Ok(())),
            _ => ControlFlow::Continue(()),
        }
    }

    fn take_engine_keys(&mut self) {
        self.shows_outlines ^= self.frame_devices.pressed(Key::F2);
        self.overlay.shown ^= self.frame_devices.pressed(Key::F3);
        self.data.captures.shows_census ^= self.frame_devices.pressed(Key::F4);
        self.data.captures.key_pressed = self.frame_devices.pressed(Key::F9);
        match &mut self.source {
            _ if std::mem::take(&mut self.data.typing) => {}
            Source::Live(_, Some(solo)) => solo.steer(&self.frame_devices),
            Source::Live(_, None) => {}
            Source::Replay(viewer) => viewer.steer(&self.frame_devices),
        }
    }

    /// Brings the world up to the present.
    fn advance(&mut self, now: Duration, elapsed: Duration, view: &mut View) -> Result<(), String> {
        let Self { game, data, script, tick_devices, .. } = self;
        data.dt = elapsed.as_secs_f32();
        data.events.clear();
        data.facts.clear();
        match &mut self.source {
            Source::Live(uplink, solo) => {
                let now = solo.as_mut().map_or(Ok(now), |solo| solo.advance(elapsed))?;
                data.outgoing.retain(|message| !uplink.client.send(message.clone()));
                uplink.update(now, |simulation, blender, me| {
                    let (world, entities) = (simulation.observer(), simulation.world());
                    let frame = &mut Frame {
                        view,
                        world,
                        entities,
                        blender,
                        me: Some(me),
                        devices: tick_devices,
                        is_for_input: true,
                        data,
                    };
                    let input = script
                        .as_mut()
                        .map(|script| script(frame))
                        .or_else(|| Some(game.shell.input.as_ref()?(frame)));
                    tick_devices.clear_changes();
                    input
                });
                data.outgoing.retain(|message| !uplink.client.send(message.clone()));
                data.events.extend(uplink.client.drain_events());
                data.stats = uplink.client.stats();
            }
            Source::Replay(viewer) => {
                viewer
                    .advance(elapsed.as_secs_f64())
                    .map_err(|error| format!("the replay cannot go on: {error}"))?;
                data.stats.players = viewer.players().len();
                data.is_replay = true;
                data.outgoing.clear();
            }
        }
        Ok(())
    }

    fn run_frame_systems(&mut self, view: &mut View) {
        let game = self.game.clone();
        if let Some((_, blender)) = self.source.scene() {
            let remote = blender.clocks()[1];
            (2..)
                .zip(&game.shell.clocks)
                .for_each(|(clock, time)| blender.set_clock(clock, time(remote)));
        }
        let shows_outlines = self.shows_outlines;
        self.with_frame(view, |frame| {
            game.shell.frame_systems.iter().for_each(|system| system(frame));
            if shows_outlines {
                let placed = frame.query::<Entity>().with::<tickwind_math::Pose>().entities();
                placed.into_iter().for_each(|entity| frame.outline(entity));
            }
        });
    }

    /// Calls `look` with the frame as it stands, if there is a world yet.
    pub fn with_frame<R>(
        &mut self,
        view: &mut View,
        look: impl FnOnce(&mut Frame<'_>) -> R,
    ) -> Option<R> {
        let me = self.source.me();
        let (simulation, blender) = self.source.scene()?;
        let (world, entities) = (simulation.observer(), simulation.world());
        Some(look(&mut Frame {
            view,
            world,
            entities,
            blender,
            me,
            devices: &self.frame_devices,
            is_for_input: false,
            data: &mut self.data,
        }))
    }

    fn update_stage(&mut self, stage: &mut dyn Stage, view: &mut View) {
        if let Some((simulation, blender)) = self.source.scene() {
            self.instances.update(simulation, blender, &view.camera, stage);
            self.instances
                .gather_sheets(&self.game.shell.presets.sheets, simulation.observer().assets());
            let sheets = self.instances.sheets.get_or_insert_default();
            self.sprites.update(sheets, (simulation, blender), &self.instances.changed, stage);
            // A stage counts ticks in 32 bits.
            view.clocks = blender.clocks().map(|time| time.rem_euclid(f64::from(u32::MAX) + 1.0));
        }
    }

    fn play_cues(&mut self, view: &mut View) {
        let (me, presets, data) = (self.source.me(), &self.game.shell.presets, &mut self.data);
        if let Some((simulation, blender)) = self.source.scene() {
            let changes = (&data.events[..], &self.instances.changed[..], data.dt);
            data.cues.update(presets, (simulation, blender, me), changes, view);
        }
        if let Some(weather) = &data.weather {
            data.cues.particles.blow(|point| weather.wind().sample(point));
        }
        data.cues.show(presets, data.dt, view);
    }

    fn find_pointed(&mut self, stage: &dyn Stage, view: &View) {
        let asked = std::mem::take(&mut self.data.pointing);
        self.data.pointed = self.frame_devices.cursor().filter(|_| asked).and_then(|cursor| {
            let (origin, direction) = view.camera.screen_to_ray(cursor, view.viewport);
            let instance = stage.pick(origin, direction, &view.clocks)?.instance;
            self.sprites.entity_of(instance).or_else(|| self.instances.entity_of(instance))
        });
    }

    /// Takes all that belongs to the present world off the stage, ahead of another. What frames keep
    /// in [`Frame::state`] stays.
    pub fn forget_world(&mut self, stage: &mut dyn Stage) {
        self.instances.clear(stage);
        self.sprites.clear(stage);
        self.data.cues.clear();
        self.data.outgoing.clear();
        self.data.pointed = None;
    }

    fn draw_overlays(&mut self, now: Duration, view: &mut View) {
        self.data.touch.show(&mut view.hud);
        if let Some(text) = self.notice().filter(|_| self.draws_notice) {
            overlay::notice(view, &text);
        }
        let banner = match &self.source {
            Source::Replay(viewer) => Some(viewer.banner()),
            Source::Live(uplink, solo) => {
                self.overlay.draw(now, &uplink.client, uplink.link_name(), &self.data.stats, view);
                self.data.facts.push(("link", uplink.link_name().into()));
                solo.as_ref().and_then(|solo| solo.banner())
            }
        };
        banner.inspect(|text| overlay::banner(view, text));
    }

    /// The client, unless this is a replay.
    pub fn client(&self) -> Option<&Client> {
        if let Source::Live(uplink, _) = &self.source { Some(&uplink.client) } else { None }
    }

    /// What happened to the client in the last frame.
    pub fn events(&self) -> &[ClientEvent] {
        &self.data.events
    }

    /// What the last frame [published](Frame::publish).
    pub fn facts(&self) -> &[(&'static str, String)] {
        &self.data.facts
    }
}

impl Source {
    fn me(&self) -> Option<Entity> {
        match self {
            Self::Live(uplink, _) => uplink.client.me(),
            Self::Replay(viewer) => viewer.followed(),
        }
    }

    fn scene(&mut self) -> Option<(&tickwind_sim::Simulation, &mut tickwind_sim::blend::Blender)> {
        match self {
            Self::Live(uplink, _) => uplink.client.scene(),
            Self::Replay(viewer) => Some(viewer.playback.scene()),
        }
    }
}
