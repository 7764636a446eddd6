//! The thread on which the tools' screens run. It starts when one is first needed.

use super::player::Player;
use crate::lab::stage::PaperStage;
use crate::launch::native::Outcome;
use crate::{Screen, view::Stage};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use tickwind_assets::Image;
use tickwind_host::tools::catching;
use tickwind_math::vec2;
use tickwind_view::View;

/// The time between two of the player's frames.
pub(super) const FRAME: Duration = Duration::from_millis(16);

type Job = Box<dyn FnOnce(&mut Option<Player>) + Send>;

#[derive(Default)]
pub(super) struct Booth {
    pub runner: tickwind_host::Runner,
    jobs: OnceLock<Sender<Job>>,
    room: Arc<Mutex<Option<String>>>,
}

impl Booth {
    /// Does `work` there, between two frames of the tools' player, if one has joined.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Option<Player>) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let jobs = self.jobs.get_or_init(|| {
            let ((jobs, taken), room) = (mpsc::channel(), self.room.clone());
            let runner = self.runner.clone();
            std::thread::spawn(move || runner.run(move || attend(&taken, &room)));
            jobs
        });
        let (answer, answered) = mpsc::channel();
        let room = self.room.clone();
        _ = jobs.send(Box::new(move |player| {
            let outcome = catching(|| work(player));
            note_room(player, &room);
            _ = answer.send(outcome);
        }));
        answered.recv().map_err(|_| "the tools' screens have stopped")?
    }

    /// The room that the player is in.
    pub fn room(&self) -> Option<String> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn attend(jobs: &Receiver<Job>, room: &Mutex<Option<String>>) {
    let mut player = None::<Player>;
    loop {
        match jobs.recv_timeout(if player.is_some() { FRAME } else { Duration::MAX }) {
            Ok(job) => job(&mut player),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if let Some(Err(cause)) = player.as_mut().map(|player| catching(|| player.frame())) {
            tickwind_host::log::fault(&format!("the tools' player has stopped: {cause}"));
            player = None;
        }
        note_room(&player, room);
    }
}

fn note_room(player: &Option<Player>, room: &Mutex<Option<String>>) {
    let name = player.as_ref().and_then(|it| it.monitor.screen.client()?.room());
    *room.lock().unwrap_or_else(PoisonError::into_inner) = name.map(String::from);
}

/// A screen with no window.
pub(super) struct Monitor {
    pub screen: Screen,
    pub view: View,
    pub canvas: Canvas,
}

pub(super) enum Canvas {
    /// With why nothing can be drawn.
    Paper(PaperStage, String),
    #[cfg(feature = "window")]
    Drawn(Box<tickwind_window::Offscreen>),
}

impl Canvas {
    #[cfg(feature = "window")]
    fn new() -> Self {
        let paper =
            |cause: tickwind_window::Error| Self::Paper(PaperStage::default(), cause.to_string());
        tickwind_window::Offscreen::new().map_or_else(paper, |it| Self::Drawn(Box::new(it)))
    }

    #[cfg(not(feature = "window"))]
    fn new() -> Self {
        Self::Paper(
            PaperStage::default(),
            "this server was built without the `window` feature".into(),
        )
    }

    pub fn stage(&mut self) -> &mut dyn Stage {
        match self {
            Self::Paper(stage, _) => stage,
            #[cfg(feature = "window")]
            Self::Drawn(offscreen) => offscreen.stage(),
        }
    }
}

impl Monitor {
    pub fn new(screen: Screen) -> Self {
        let mut view = View::default();
        view.viewport = vec2(800.0, 450.0);
        Self { screen, view, canvas: Canvas::new() }
    }

    /// Runs a frame, which is not drawn.
    pub fn frame(&mut self, now: Duration) -> Outcome {
        self.view.clear();
        self.view.seconds = now.as_secs_f64();
        self.screen.steer_widgets(FRAME.as_secs_f32());
        let flow = self.screen.frame(now, self.canvas.stage(), &mut self.view);
        flow.break_value().map_or(Ok(()), |ended| ended.and(Err("it has quit".into())))
    }

    /// Draws the last frame.
    pub fn draw(&mut self) -> Outcome<Image> {
        match &mut self.canvas {
            Canvas::Paper(_, cause) => Err(format!("there is no picture: {cause}")),
            #[cfg(feature = "window")]
            Canvas::Drawn(it) => {
                it.picture(self.screen.interface(), &mut self.view).map_err(|it| it.to_string())
            }
        }
    }
}
