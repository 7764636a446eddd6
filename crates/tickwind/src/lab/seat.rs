use super::stage::PaperStage;
use super::wire::Line;
use crate::screen::preferences::Memory;
use crate::{ConnectionState, Frame, Screen};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use tickwind_ecs::{Component, Entity};
use tickwind_input::InputEvent;
use tickwind_math::Pose;
use tickwind_net::{Client, ClientEvent, PeerId};
use tickwind_sim::Packed;
use tickwind_transport::Conditions;
use tickwind_view::{Style, View};

/// One player in a [`Lab`](super::Lab): a whole client, with a screen that draws on paper.
pub struct Seat {
    pub(crate) screen: Screen,
    pub(super) preferences: Memory,
    pub(super) own_store: tickwind_store::Store,
    pub(super) stage: PaperStage,
    pub(crate) view: View,
    pub(super) line: Rc<RefCell<Line>>,
    pub(super) conditions: Conditions,
    pub(super) peer: Option<PeerId>,
    /// Its place among the lab's rooms.
    pub(super) room: usize,
    /// `None` while it draws no frames.
    pub(super) frame_gap: Option<Duration>,
    pub(super) next_frame: Duration,
    pub(super) events: Vec<ClientEvent>,
    pub(super) told_page: Vec<(&'static str, String)>,
}

impl Seat {
    /// Has `script` make each tick's input, in place of the game's input function.
    pub fn script<T: Component>(&mut self, mut script: impl FnMut(&mut Frame<'_>) -> T + 'static) {
        self.screen.script = Some(Box::new(move |frame| Packed::of(&script(frame))));
    }

    /// Presses a key, moves the mouse or the like. Widgets take what they would in a window.
    pub fn input(&mut self, event: InputEvent) {
        self.screen.offer(&event);
    }

    /// Sends it a message as its page's script would: the name of a type, and JSON.
    pub fn hear_page(&mut self, name: &str, json: &str) {
        self.screen.hear_page(name, json);
    }

    /// Takes the same of all that it has told its page since the last call.
    pub fn take_told_page(&mut self) -> Vec<(&'static str, String)> {
        std::mem::take(&mut self.told_page)
    }

    /// Takes what it would have written to a console or a terminal since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.screen.take_warnings()
    }

    /// How it stands with the server.
    pub fn connection(&self) -> ConnectionState {
        self.screen.connection()
    }

    /// Sets the frames a second, 60 at first. With 0 it draws none, as a hidden tab does.
    pub fn set_frame_rate(&mut self, rate: u32) {
        self.frame_gap = Duration::from_secs(1).checked_div(rate);
    }

    /// Kills its link without a word to either end. No new one can be made until [`mend`](Self::mend).
    pub fn cut(&mut self) {
        let mut line = self.line.borrow_mut();
        (line.down, line.cuts) = (true, line.cuts + 1);
    }

    /// Lets it make a new link, as from another address.
    pub fn mend(&mut self) {
        self.line.borrow_mut().down = false;
    }

    /// Shows `tamper` every datagram that it sends or receives, to read or to change.
    pub fn tamper(&mut self, tamper: impl FnMut(&mut Vec<u8>) + 'static) {
        self.line.borrow_mut().tamper = Some(Box::new(tamper));
    }

    /// Its client.
    ///
    /// # Panics
    /// If it is at the title screen.
    pub fn client(&self) -> &Client {
        self.screen.client().expect("the seat is in no match")
    }

    /// Its player's entity.
    ///
    /// # Panics
    /// If that has yet to arrive.
    pub fn me(&self) -> Entity {
        self.client().me().expect("the player has not arrived yet; run the lab first")
    }

    /// Calls `look` with its last frame.
    ///
    /// # Panics
    /// If it has no world yet.
    pub fn frame<R>(&mut self, look: impl FnOnce(&mut Frame<'_>) -> R) -> R {
        self.screen
            .with_frame(&mut self.view, look)
            .expect("there is no world yet; run the lab first")
    }

    /// What a renderer would have drawn in its last frame, and where.
    pub fn picture(&self) -> impl Iterator<Item = (Style, Pose)> + '_ {
        self.stage
            .instances
            .values()
            .map(|(_, style, motion)| (*style, motion.pose_at(&self.view.clocks)))
    }

    /// What it tells its player while it is connecting, loading or disconnected.
    pub fn notice(&self) -> Option<String> {
        self.screen.notice()
    }

    /// How many changes of instances a renderer would have been sent so far.
    pub fn uploads(&self) -> u64 {
        self.stage.updates
    }

    /// Takes all that has happened to it since the last call.
    pub fn take_events(&mut self) -> Vec<ClientEvent> {
        std::mem::take(&mut self.events)
    }

    pub(super) fn draw(&mut self, now: Duration) {
        self.view.clear();
        self.screen.steer_widgets(self.frame_gap.unwrap_or_default().as_secs_f32());
        _ = self.screen.frame(now, &mut self.stage, &mut self.view);
        self.told_page.extend_from_slice(self.screen.told_page());
        self.events.extend_from_slice(self.screen.events());
    }
}
