use std::any::Any;
use std::collections::BTreeSet;
use std::ops::Deref;
use tickwind_ecs::{Component, Entity};
use tickwind_input::{Bindings, Devices, TouchControls};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_net::{ClientEvent, ClientStats};
use tickwind_plugins::{Scene, Weather};
use tickwind_sim::blend::Blender;
use tickwind_sim::{Hit, Message, Observer};
use tickwind_view::View;

/// What frames keep and ask for, apart from the picture.
#[derive(Default)]
pub(crate) struct FrameData {
    states: Vec<Box<dyn Any>>,
    pub outgoing: Vec<Message>,
    pub facts: Vec<(&'static str, String)>,
    pub events: Vec<ClientEvent>,
    pub stats: ClientStats,
    pub dt: f32,
    pub is_replay: bool,
    pub typing: bool,
    /// Whether this is the screen that a page shows, and not one of a lab there.
    #[cfg(all(feature = "inspector", target_arch = "wasm32"))]
    pub is_pages_own: bool,
    pub quit: bool,
    pub weather: Option<Box<Weather>>,
    pub bindings: Bindings,
    /// The tick of each action's recent press.
    pub(super) presses: std::collections::BTreeMap<String, tickwind_ecs::Tick>,
    pub touch: TouchControls,
    /// For this frame.
    pub hides_touch: bool,
    /// Whether a frame has asked what is under the cursor, and the last answer.
    pub pointing: bool,
    pub pointed: Option<Entity>,
    pub(super) cues: super::cues::Cues,
    pub(super) captures: super::capture::Captures,
    /// What this frame does not draw.
    pub hidden: BTreeSet<Entity>,
    pub highlighted: Vec<(Entity, tickwind_view::Color)>,
    pub(super) props: super::props::Props,
    pub interface: tickwind_ui::Interface,
    pub itinerary: super::connection::Itinerary,
    pub preferences: super::preferences::Preferences,
    pub mail: super::page::PageMail,
    /// Those that are yet to be taken, and all that have been given.
    pub warnings: (Vec<String>, BTreeSet<String>),
}

impl FrameData {
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        let states = &mut self.states;
        let at = states.iter().position(|state| state.is::<T>()).unwrap_or_else(|| {
            states.push(Box::new(T::default()));
            states.len() - 1
        });
        states[at].downcast_mut().expect("it was found by its type")
    }

    /// Says something to the game's author, once.
    pub fn warn(&mut self, text: String) {
        if self.warnings.1.insert(text.clone()) {
            self.warnings.0.push(text);
        }
    }
}

/// One player's picture of the world. It reads the simulation, as an [`Observer`], and cannot
/// write it: what a player does goes through the input and through messages.
///
/// ```compile_fail
/// # use tickwind::prelude::*;
/// fn cheat(frame: &mut Frame) {
///     frame.query::<&mut Pose>();
/// }
/// ```
pub struct Frame<'a> {
    /// The camera, the light, the HUD, lines, drawings and sounds. The camera and the light last between frames.
    pub view: &'a mut View,
    pub(super) world: &'a Observer,
    pub(super) entities: &'a tickwind_ecs::World,
    pub(super) blender: &'a Blender,
    pub(super) me: Option<Entity>,
    pub(super) devices: &'a Devices,
    pub(super) is_for_input: bool,
    pub(super) presets: &'a super::Presets,
    pub(crate) data: &'a mut FrameData,
}

impl Deref for Frame<'_> {
    type Target = Observer;

    fn deref(&self) -> &Observer {
        self.world
    }
}

impl<'a> Frame<'a> {
    /// The world, on a borrow that leaves the frame free to be drawn on.
    pub fn world(&self) -> &'a Observer {
        self.world
    }

    /// The player's own entity. In a replay, that of the player being followed.
    pub fn me(&self) -> Option<Entity> {
        self.me
    }

    /// Whether this is a recording, in which the player only watches.
    pub fn is_replay(&self) -> bool {
        self.data.is_replay
    }

    /// The keyboard, mouse and gamepad. Presses are those since the last frame, or in an
    /// [`input`](crate::Game::input) function since the last tick.
    pub fn devices(&self) -> &'a Devices {
        self.devices
    }

    /// Whether the game has [lobbies](crate::Game::lobbies).
    pub fn has_lobbies(&self) -> bool {
        !self.presets.match_rooms.is_empty()
    }

    /// Whether this build can be played [alone](crate::Destination::solo). One in Rust always can.
    pub fn has_solo(&self) -> bool {
        !self.presets.lacks_solo
    }

    /// Seconds since the last frame.
    pub fn seconds(&self) -> f32 {
        self.data.dt
    }

    /// The seconds that this call stands for: those since the last frame, or in an
    /// [`input`](crate::Game::input) function the length of a tick.
    pub fn dt(&self) -> f32 {
        if self.is_for_input { self.world.dt() } else { self.seconds() }
    }

    /// How far the picture is from the tick before last to the last, from 0 up to 1.
    pub fn alpha(&self) -> f32 {
        self.blender.clocks()[0].fract() as f32
    }

    /// The time of the match, in seconds, at which what is predicted is drawn.
    pub fn match_seconds(&self) -> f64 {
        self.blender.clocks()[0] / f64::from(self.world.rules().tick_rate)
    }

    /// Where `entity` is drawn, in the world. Cameras, trails and labels belong here, and not at its
    /// [`Pose`] component, which moves in whole ticks.
    pub fn pose(&self, entity: Entity) -> Option<Pose> {
        self.scene().pose(entity)
    }

    /// The world as it is drawn, for bones, clips and picking by named parts.
    pub fn scene(&self) -> Scene<'a> {
        self.blender.viewpoint(self.world).into()
    }

    /// The `T` of `entity`, [blended](crate::Game::blend) to the moment at which it is drawn.
    pub fn blended<T: Component>(&self, entity: Entity) -> Option<T> {
        self.blender.get(self.entities, entity)
    }

    /// The nearest body along a ray, other than that of `ignore`, with each where it is drawn.
    pub fn pick(
        &self,
        origin: DVec3,
        direction: Vec3,
        reach: f32,
        ignore: Option<Entity>,
    ) -> Option<Hit> {
        self.blender.pick(self.world, origin, direction, reach, ignore)
    }

    /// The entity that the last frame drew under the cursor or a finger: a sprite by its pixels, and
    /// a mesh by its triangles. It is looked for only after a frame that has asked.
    pub fn under_cursor(&mut self) -> Option<Entity> {
        self.data.pointing = true;
        self.data.pointed.filter(|&entity| self.world.contains(entity))
    }

    /// Leaves an entity's mesh or model out of this frame's picture.
    pub fn hide(&mut self, entity: Entity) {
        self.data.hidden.insert(entity);
    }

    /// Draws a line round `entity` and its descendants in this frame, which shows through whatever hides them.
    pub fn highlight(&mut self, entity: Entity, color: tickwind_view::Color) {
        let (mut found, mut seen) = (vec![entity], BTreeSet::new());
        while let Some(next) = found.pop() {
            if seen.insert(next) {
                self.data.highlighted.push((next, color));
                found.extend(self.world.children(next));
            }
        }
    }

    /// This screen's one `T`, for what frames remember: where the player looks, a chat log.
    pub fn state<T: Default + 'static>(&mut self) -> &mut T {
        self.data.state()
    }

    /// Sends a message to the game's [`on_message`](crate::Game::on_message) function on the server.
    pub fn send<T: Component>(&mut self, message: T) {
        self.data.outgoing.push(Message::new(&message));
    }

    /// All that has happened to this client since the last frame.
    pub fn events(&self) -> &[ClientEvent] {
        &self.data.events
    }

    /// The messages of this type that the server has sent since the last frame.
    pub fn messages<T: Component>(&self) -> Vec<T> {
        self.gather(
            |event| if let ClientEvent::Message(message) = event { message.open() } else { None },
        )
    }

    /// The [effects](tickwind_sim::Predicted::effect) of this type raised since the last frame.
    pub fn effects<T: Component>(&self) -> Vec<(Entity, T)> {
        self.gather(|event| {
            if let ClientEvent::Effect(source, effect) = event {
                Some((*source, effect.open()?))
            } else {
                None
            }
        })
    }

    /// Earlier effects of this type that have since turned out never to have happened.
    pub fn cancelled_effects<T: Component>(&self) -> Vec<(Entity, T)> {
        self.gather(|event| {
            if let ClientEvent::EffectCancelled(source, effect) = event {
                Some((*source, effect.open()?))
            } else {
                None
            }
        })
    }

    fn gather<T>(&self, pick: impl FnMut(&ClientEvent) -> Option<T>) -> Vec<T> {
        self.data.events.iter().filter_map(pick).collect()
    }

    /// The number of players, the round trip, corrections and more.
    pub fn stats(&self) -> &ClientStats {
        &self.data.stats
    }

    /// Says that keys are being typed as text in this frame, so that the engine's own (pause, step,
    /// seek) are not acted on.
    pub fn take_keyboard(&mut self) {
        self.data.typing = true;
    }

    /// Tells the page, or a script, a fact: the canvas gets it as the attribute `data-KEY`, and a
    /// window run with `--publish` prints it whenever it changes.
    pub fn publish(&mut self, key: &'static str, value: impl ToString) {
        self.data.facts.push((key, value.to_string()));
    }

    /// Ends the program after this frame. To go back to the title screen, [`leave`](Self::leave).
    pub fn quit(&mut self) {
        self.data.quit = true;
    }
}
