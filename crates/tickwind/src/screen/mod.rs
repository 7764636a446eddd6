//! What a player sees and touches: the frame, from devices to stage.

mod appearance;
mod cameras;
mod capture;
mod connection;
mod controls;
mod cues;
mod edits;
mod figures;
mod frame;
mod identity;
#[cfg(any(feature = "inspector", not(target_arch = "wasm32")))]
mod inspected;
#[cfg(all(feature = "inspector", target_arch = "wasm32"))]
mod inspector;
mod instances;
mod lamps;
pub(crate) mod looks;
mod meshes;
mod outlines;
mod overlay;
pub(crate) mod page;
pub(crate) mod preferences;
mod presets;
mod presses;
mod props;
mod solo;
mod sprites;
mod viewer;
mod widgets;

pub use capture::Capture;
pub use connection::{ConnectionState, Destination};
pub(crate) use connection::{Launcher, Match, Starting, at_once, without_query};
pub use frame::Frame;
pub(crate) use presets::Presets;
pub use presses::Press;
pub(crate) use solo::{Sink, Solo};

use crate::game::Definition;
use crate::launch::SoloOnly;
use crate::menus;
use frame::FrameData;
use instances::Instances;
use overlay::Overlay;
use preferences::{Memory, Store};
use sprites::Sprites;
use std::ops::ControlFlow;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_input::{Devices, InputEvent, Key};
use tickwind_math::{DVec3, Vec2};
use tickwind_net::{Client, ClientEvent};
use tickwind_sim::blend::Blender;
use tickwind_sim::files::{FileError, Playback, Replay};
use tickwind_sim::{Assets, Packed, PlayerId, Role, Simulation};
use tickwind_view::{Stage, View};
use viewer::Viewer;

/// Stands in for a player's hands, given the frame that an input function would be.
pub(crate) type Script = Box<dyn FnMut(&mut Frame<'_>) -> Packed>;

/// Where the world on screen comes from.
enum Source {
    Title,
    Starting(Starting),
    /// A match could not be started, for this reason.
    Failed(String),
    /// A server, which may be the player's own.
    Live(Box<Match>),
    Replay(Box<Viewer>),
    /// What a tool shows in place of another source.
    #[cfg_attr(all(target_arch = "wasm32", not(feature = "inspector")), expect(dead_code))]
    Exhibit(Box<dyn Exhibit>),
}

/// It is a trait so that a page with no inspector has none of its code.
trait Exhibit: std::any::Any {
    fn advance(&mut self, now: Duration);
    fn me(&self) -> Option<Entity>;
    fn scene(&mut self) -> (&Simulation, &mut Blender);
}

/// One player's side of a game, ready to be driven by a window, by another renderer or by a test.
pub struct Screen {
    pub(crate) game: Definition,
    source: Source,
    launcher: Box<dyn Launcher>,
    store: Box<dyn Store>,
    /// What frames are given while the source has no world.
    empty_world: Option<Box<(Simulation, Blender)>>,
    /// Cleared after each tick's input is read, and after each frame.
    tick_devices: Devices,
    frame_devices: Devices,
    widgets_had_keys: bool,
    pub(crate) script: Option<Script>,
    pub(crate) data: FrameData,
    pub(crate) looks: looks::Looks,
    instances: Instances,
    sprites: Sprites,
    overlay: Overlay,
    shows_outlines: bool,
    drawn_at: Option<Duration>,
    edits: edits::Edits,
}

impl Screen {
    /// At the title screen.
    pub(crate) fn new(
        game: Definition,
        launcher: Box<dyn Launcher>,
        store: Box<dyn Store>,
    ) -> Self {
        let (tick_devices, frame_devices, looks, instances, overlay) = Default::default();
        let mut data = FrameData::default();
        data.itinerary.address = launcher.address();
        data.itinerary.destination.room.clone_from(&game.shell.client.room);
        let mut screen = Self {
            game,
            source: Source::Title,
            launcher,
            store,
            empty_world: None,
            tick_devices,
            frame_devices,
            widgets_had_keys: false,
            script: None,
            data,
            looks,
            instances,
            sprites: Sprites::default(),
            overlay,
            shows_outlines: false,
            drawn_at: None,
            edits: edits::Edits::default(),
        };
        screen.apply_presets();
        let kept = screen.data.preferences.get(preferences::NAME);
        screen.data.itinerary.name = kept.unwrap_or(screen.game.shell.client.name.clone());
        screen
    }

    /// Starts from what the game has set, and then from what the player has changed.
    fn apply_presets(&mut self) {
        let (data, presets) = (&mut self.data, &self.game.shell.presets);
        (data.bindings, data.touch) = (presets.bindings.clone(), presets.touch.clone());
        data.interface.set_theme(presets.theme);
        self.empty_world = None;
        self.load_preferences();
    }

    /// Goes into a match that has already been set up.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn enter(&mut self, destination: Destination, live: Match) {
        (self.data.itinerary.destination, self.source) =
            (destination, Source::Live(Box::new(live)));
    }

    /// A screen that shows a recorded match. It keeps no preferences.
    ///
    /// # Errors
    /// If the recording is of another game, or its components cannot be read as this build's.
    pub fn replay(game: crate::Game, replay: Replay) -> Result<Self, FileError> {
        Self::new(game.define(), Box::new(SoloOnly::new(0)), Box::new(Memory::default()))
            .watching(replay)
    }

    pub(crate) fn watching(self, replay: Replay) -> Result<Self, FileError> {
        let viewer = Viewer::new(Playback::new(replay, self.game.rules.clone())?);
        Ok(Self { source: Source::Replay(Box::new(viewer)), ..self })
    }

    /// Takes in something that the player did, and that no [widget](Self::interface) has taken.
    pub fn input(&mut self, event: &InputEvent) {
        self.data.touch.translate(event, |event| {
            self.tick_devices.apply(&event);
            self.frame_devices.apply(&event);
        });
    }

    /// Runs one frame at `now`, and leaves it on `stage` and in `view`. It breaks when the player
    /// has quit, or with the reason when a replay or a match of their own cannot go on.
    pub fn frame(
        &mut self,
        now: Duration,
        stage: &mut dyn Stage,
        view: &mut View,
    ) -> ControlFlow<Result<(), String>> {
        let elapsed = now.saturating_sub(self.drawn_at.replace(now).unwrap_or(now));
        self.data.captures.collect();
        self.take_engine_keys();
        self.follow_wish(stage);
        self.finish_starting(now);
        let advanced = self.advance(now, elapsed, view);
        let is_new_world = |it: &_| matches!(it, ClientEvent::Travelled(_) | ClientEvent::Rejoined);
        if self.data.events.iter().any(is_new_world) {
            self.forget_world(stage);
        }
        self.follow_edits(now, stage);
        self.run_frame_systems(view);
        #[cfg(all(feature = "inspector", target_arch = "wasm32"))]
        if self.data.is_pages_own {
            self.heed_inspector(stage, view);
        }
        #[cfg(any(feature = "inspector", not(target_arch = "wasm32")))]
        self.apply_inspection(view);
        self.finish_widgets(view);
        self.apply_preferences(view);
        self.rebind_touch_buttons();
        self.update_stage(stage, view);
        self.play_cues(view);
        self.find_pointed(stage, view);
        self.draw_overlays(now, view);
        self.expose(view);
        self.frame_devices.clear_changes();
        if advanced.is_err() || self.data.quit {
            return ControlFlow::Break(advanced);
        }
        ControlFlow::Continue(())
    }

    fn take_engine_keys(&mut self) {
        self.shows_outlines ^= self.frame_devices.pressed(Key::F2);
        self.overlay.shown ^= self.frame_devices.pressed(Key::F3);
        self.data.captures.shows_census ^= self.frame_devices.pressed(Key::F4);
        self.data.captures.key_pressed = self.frame_devices.pressed(Key::F9);
        match &mut self.source {
            _ if std::mem::take(&mut self.data.typing) => {}
            Source::Live(live) => live.solo.iter_mut().for_each(|it| it.steer(&self.frame_devices)),
            Source::Replay(viewer) => viewer.steer(&self.frame_devices),
            _ => {}
        }
    }

    /// Brings the world up to the present.
    fn advance(&mut self, now: Duration, elapsed: Duration, view: &mut View) -> Result<(), String> {
        let Self { game, data, script, tick_devices, .. } = self;
        data.dt = elapsed.as_secs_f32();
        data.events.clear();
        data.facts.clear();
        data.mail.outbox.clear();
        match &mut self.source {
            Source::Title | Source::Starting(_) | Source::Failed(_) => tick_devices.clear_changes(),
            Source::Live(live) => {
                let Match { uplink, solo } = &mut **live;
                let now = solo.as_mut().map_or(Ok(now), |solo| solo.advance(elapsed))?;
                let failure = solo.as_ref().and_then(Solo::store_failure);
                failure
                    .into_iter()
                    .for_each(|cause| data.warn(format!("progress cannot be kept: {cause}")));
                let has_sent = !data.outgoing.is_empty();
                data.itinerary.note_sending(has_sent, data.stats.round_trip, data.dt);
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
                        presets: &game.shell.presets,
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
            Source::Exhibit(exhibit) => {
                exhibit.advance(now);
                tick_devices.clear_changes();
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
        let (state, has_world) = (self.connection(), self.source.scene().is_some());
        self.data.itinerary.state = state.clone();
        let (shell, shows_outlines) = (&game.shell, self.shows_outlines);
        self.with_any_frame(view, |frame| {
            shell.screen_systems.iter().for_each(|system| system(frame));
            if has_world {
                shell.frame_systems.iter().for_each(|system| system(frame));
            }
            match (state, &shell.connection_screen) {
                (ConnectionState::Playing, _) => {}
                (ConnectionState::Title, _) if shell.title_systems.is_empty() => {
                    menus::connection::show_left(frame)
                }
                (ConnectionState::Title, _) => {
                    shell.title_systems.iter().for_each(|system| system(frame))
                }
                (_, Some(show)) => show(frame),
                (_, None) => menus::connection::show(frame),
            }
            if shows_outlines {
                let placed = frame.query::<Entity>().with::<tickwind_math::Pose>().entities();
                placed.into_iter().for_each(|entity| frame.outline(entity));
            }
        });
        self.empty_inbox();
    }

    /// Calls `look` with the frame as it stands, if there is a world yet.
    pub fn with_frame<R>(
        &mut self,
        view: &mut View,
        look: impl FnOnce(&mut Frame<'_>) -> R,
    ) -> Option<R> {
        self.source.scene()?;
        Some(self.with_any_frame(view, look))
    }

    /// The same, with an empty world if there is no other.
    pub fn with_any_frame<R>(
        &mut self,
        view: &mut View,
        look: impl FnOnce(&mut Frame<'_>) -> R,
    ) -> R {
        let (me, rules) = (self.source.me(), &self.game.rules);
        let (simulation, blender) = match self.source.scene() {
            Some((simulation, blender)) => {
                self.empty_world = None;
                (simulation, &*blender)
            }
            None => {
                let empty = self.empty_world.get_or_insert_with(|| {
                    let role = Role::Client(PlayerId(0));
                    let simulation = Simulation::empty(rules.clone(), Assets::default(), 0, role);
                    Box::new((simulation, Blender::new(rules.clone())))
                });
                (&empty.0, &empty.1)
            }
        };
        look(&mut Frame {
            view,
            world: simulation.observer(),
            entities: simulation.world(),
            blender,
            me,
            devices: &self.frame_devices,
            is_for_input: false,
            presets: &self.game.shell.presets,
            data: &mut self.data,
        })
    }

    fn update_stage(&mut self, stage: &mut dyn Stage, view: &mut View) {
        let hidden = std::mem::take(&mut self.data.hidden);
        let highlighted = std::mem::take(&mut self.data.highlighted);
        self.data.props.update(&mut self.looks, stage);
        if let Some((simulation, blender)) = self.source.scene() {
            let (looks, sheets) = (&mut self.looks, &self.game.shell.presets.sheets);
            looks.begin_frame(simulation.observer().assets());
            self.instances.update(simulation, blender, (looks, view), stage);
            self.instances.hide(hidden, stage);
            let instance = |(entity, color)| Some((self.instances.instance_of(entity)?, color));
            view.highlights.extend(highlighted.into_iter().filter_map(instance));
            self.sprites.update(
                (sheets, looks),
                (simulation, blender),
                &self.instances.changed,
                stage,
            );
            looks.warnings.drain(..).for_each(|text| self.data.warn(text));
            lamps::light(blender.viewpoint(simulation.observer()), view);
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
        let cursor = self.frame_devices.cursor().filter(|_| asked);
        self.data.pointed = cursor.and_then(|at| Some(self.drawn_at(at, stage, view)?.0));
    }

    /// The entity that is drawn at a point of the screen, and where.
    pub(crate) fn drawn_at(
        &self,
        point: Vec2,
        stage: &dyn Stage,
        view: &View,
    ) -> Option<(Entity, DVec3)> {
        let (origin, direction) = view.camera.screen_to_ray(point, view.viewport);
        let pick = stage.pick(origin, direction, &view.clocks)?;
        let sprite = self.sprites.entity_of(pick.instance);
        Some((sprite.or_else(|| self.instances.entity_of(pick.instance))?, pick.point))
    }

    /// The instances on the stage that the last frame made or may have changed, each with its entity.
    pub fn changed_instances(&self) -> impl Iterator<Item = (tickwind_view::InstanceId, Entity)> {
        self.instances.changed.iter().filter_map(|&(index, _)| self.instances.at(index))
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
        let is_hidden = std::mem::take(&mut self.data.hides_touch);
        if !is_hidden && !self.data.interface.is_menu && !self.data.interface.is_modal() {
            self.data.touch.show(&mut view.hud);
        }
        let banner = match &self.source {
            Source::Replay(viewer) => Some(viewer.banner()),
            Source::Title | Source::Starting(_) | Source::Failed(_) | Source::Exhibit(_) => None,
            Source::Live(live) => {
                let Match { uplink, solo } = &**live;
                self.overlay.draw(now, &uplink.client, uplink.link_name(), &self.data.stats, view);
                self.data.facts.push(("link", uplink.link_name().into()));
                let paused = || uplink.client.is_paused().then(|| "Paused".into());
                solo.as_ref().and_then(|solo| solo.banner()).or_else(paused)
            }
        };
        banner.inspect(|text| overlay::banner(view, text));
    }

    /// Takes what it has to say to the game's author, a line each. Nothing is said twice.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.data.warnings.0)
    }

    /// The client, unless this is a replay or the player is in no match.
    pub fn client(&self) -> Option<&Client> {
        if let Source::Live(live) = &self.source { Some(&live.uplink.client) } else { None }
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
            Self::Live(live) => live.uplink.client.me(),
            Self::Replay(viewer) => viewer.followed(),
            Self::Exhibit(exhibit) => exhibit.me(),
            _ => None,
        }
    }

    fn scene(&mut self) -> Option<(&Simulation, &mut Blender)> {
        match self {
            Self::Live(live) => live.uplink.client.scene(),
            Self::Replay(viewer) => Some(viewer.playback.scene()),
            Self::Exhibit(exhibit) => Some(exhibit.scene()),
            _ => None,
        }
    }

    /// Whether there is a game for the player's input to go to, or soon will be.
    fn is_in_match(&self) -> bool {
        !matches!(self, Self::Title | Self::Failed(_))
    }
}
