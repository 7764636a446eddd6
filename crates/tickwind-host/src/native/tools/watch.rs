//! A room's own side of its desk.

use super::desk::{Desk, Errand};
use super::timeline::{KEYFRAME_EVERY, Keyframe};
use crate::KeptRooms;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_ecs::wire::Bytes;
use tickwind_net::Server;
use tickwind_sim::{Order, Player, Simulation};

/// What the tools want of a room's time.
#[derive(Clone, Default)]
pub(crate) enum Pace {
    #[default]
    Running,
    /// Still, once it has run this tick.
    Paused { until: Tick },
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
    pub(super) fn new(simulation: &Simulation, desk: Arc<Desk>, errands: Receiver<Errand>) -> Self {
        desk.state().players = simulation.world().query::<&Player>().count();
        let due = Some(simulation.tick() + simulation.rules().ticks_in(KEYFRAME_EVERY));
        Self { desk, errands, due }
    }

    /// Runs the errands that are waiting, and says what to do next.
    pub fn attend(&mut self, server: &mut Server) -> Pace {
        self.errands.try_iter().for_each(|errand| errand(server));
        self.desk.state().pace.clone()
    }

    pub fn after_tick(&mut self, simulation: &mut Simulation, orders: &[Order], took: Duration) {
        let mut state = self.desk.state();
        state.players = simulation.world().query::<&Player>().count();
        state.timeline.push(simulation, orders, took);
        drop(state);
        if self.due.take_if(|due| simulation.tick() >= *due && !simulation.is_saving()).is_some() {
            simulation.begin_save();
        }
        self.advance(simulation);
    }

    /// Copies more of any keyframe, as fast as a kept room does, since that cannot be written meanwhile.
    pub fn advance(&mut self, simulation: &mut Simulation) {
        let slices =
            if self.due.is_none() { KeptRooms::slices_per_tick(simulation.rules()) } else { 0 };
        if let Some(snapshot) = (0..slices).find_map(|_| simulation.poll_save()) {
            self.desk.state().timeline.add_keyframe(simulation, Keyframe::new(snapshot));
            self.due = Some(simulation.tick() + simulation.rules().ticks_in(KEYFRAME_EVERY));
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.desk.state().has_closed = true;
        self.desk.unsaved.pass_on();
    }
}
