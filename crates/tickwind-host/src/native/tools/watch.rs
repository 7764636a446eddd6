//! A room's own side of its desk.

use super::Face;
use super::desk::{Desk, Errand};
use super::timeline::{KEYFRAME_EVERY, Keyframe, Timeline};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_ecs::wire::Bytes;
use tickwind_net::Server;
use tickwind_sim::{Order, Player, Simulation};

/// A paused room runs no more steps than this before it sees to its links again.
const STEPS_AT_ONCE: u64 = 30;

/// What the tools want of a room's time.
#[derive(Clone, Default)]
pub(crate) enum Pace {
    #[default]
    Running,
    /// Still, once it has run this many more ticks.
    Paused { steps: u64 },
    /// It is to open again, paused, from this save.
    Restoring(Bytes),
}

pub(crate) struct Watch {
    desk: Arc<Desk>,
    errands: Receiver<Errand>,
    /// When the next keyframe is due. `None` while it is being copied.
    due: Option<Tick>,
}

impl Watch {
    pub(super) fn begin(
        simulation: &mut Simulation,
        face: Arc<dyn Face>,
        is_stored: bool,
        is_paused: bool,
    ) -> (Self, Arc<Desk>) {
        let ((sender, errands), name) = (mpsc::channel(), simulation.observer().room().to_owned());
        let desk = Arc::new(Desk::new(
            name,
            Timeline::begin(simulation, None),
            face,
            Some(sender),
            is_stored,
        ));
        if is_paused {
            desk.state().pace = Pace::Paused { steps: 0 };
        }
        let due = Some(simulation.tick() + simulation.rules().ticks_in(KEYFRAME_EVERY));
        (Self { desk: desk.clone(), errands, due }, desk)
    }

    /// Runs the errands that are waiting, and says what to do next.
    pub fn attend(&mut self, server: &mut Server) -> Pace {
        self.errands.try_iter().for_each(|errand| errand(server));
        match &mut self.desk.state().pace {
            Pace::Paused { steps: left } => {
                let steps = STEPS_AT_ONCE.min(*left);
                *left -= steps;
                Pace::Paused { steps }
            }
            other => other.clone(),
        }
    }

    pub fn after_tick(&mut self, simulation: &mut Simulation, orders: &[Order], took: Duration) {
        if self.due.take_if(|due| simulation.tick() >= *due && !simulation.is_saving()).is_some() {
            simulation.begin_save();
        }
        let copied = self.due.is_none().then(|| simulation.poll_save()).flatten();
        let mut state = self.desk.state();
        state.players = simulation.world().query::<&Player>().count();
        state.timeline.push(simulation, orders, took);
        if let Some(snapshot) = copied {
            state.timeline.add_keyframe(simulation, Keyframe::new(snapshot));
            self.due = Some(simulation.tick() + simulation.rules().ticks_in(KEYFRAME_EVERY));
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.desk.state().has_closed = true;
    }
}
