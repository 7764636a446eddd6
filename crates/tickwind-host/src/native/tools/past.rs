//! Running ticks again.

use super::desk::{Desk, PATIENCE};
use super::timeline::Keyframe;
use crate::Outcome;
use std::collections::BTreeSet;
use std::time::Instant;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::{Observer, Order, Simulation};

/// The ticks that can be undone, times the entities, is at most this. Going back further starts from a keyframe.
const UNDONE: usize = 2_000_000;

/// A world of its own that follows a desk's timeline.
pub(super) struct Rerun {
    pub simulation: Simulation,
}

impl Rerun {
    /// At the latest keyframe that is not after `tick`.
    pub fn before(desk: &Desk, tick: Tick) -> Outcome<Self> {
        let state = desk.state();
        let timeline = &state.timeline;
        let (keyframe, rules, assets) =
            (timeline.keyframe_for(tick)?.1, timeline.rules.clone(), timeline.assets.clone());
        drop(state);
        let simulation = Simulation::load_with(rules, &keyframe.bytes()?, assets);
        Ok(Self { simulation: simulation.map_err(|cause| cause.to_string())? })
    }

    /// Runs the next tick, and gives its orders. It fails if that does not end as it first did.
    pub fn step(
        &mut self,
        desk: &Desk,
        watch: &mut dyn FnMut(usize, &Observer),
    ) -> Outcome<Vec<Order>> {
        let (tick, simulation) = (self.simulation.tick() + 1, &mut self.simulation);
        let (orders, hash) = desk.state().timeline.orders_of(tick)?;
        simulation.step_watching(&orders, watch);
        simulation.drain_outgoing().for_each(drop);
        if simulation.hash() != hash {
            let other = if desk.is_live() { "" } else { "another build recorded it, or " };
            return Err(format!(
                "tick {tick} does not run again as it first did, so {other}a system reads something that is not in the world, such \
                 as a clock, a static or a random number of its own; `serve --sync-test` names that system"
            ));
        }
        if desk.state().timeline.wants_keyframe(tick) {
            let keyframe = Keyframe::of(simulation);
            keyframe.bytes()?;
            desk.state().timeline.add_keyframe(simulation, keyframe);
        }
        Ok(orders)
    }
}

/// A rerun that is kept between calls, so that a short move costs what changed.
#[derive(Default)]
pub(super) struct Past {
    rerun: Option<Rerun>,
    /// The indices whose replicated components have changed since these were last taken. `None` if any may have.
    pub touched: Option<BTreeSet<u32>>,
    /// What the still that they were last taken for is known by.
    pub number: u64,
}

impl Past {
    pub fn seek(&mut self, desk: &Desk, tick: Tick) -> Outcome<&mut Simulation> {
        let (began, (keyframe, _)) = (Instant::now(), desk.state().timeline.keyframe_for(tick)?);
        // It is taken out, so that one which fails or panics is not used again.
        let is_near = |it: &Rerun| {
            it.simulation.world().oldest_tick() <= tick && it.simulation.tick() >= keyframe
        };
        let mut rerun = match self.rerun.take().filter(is_near) {
            Some(rerun) => rerun,
            None => {
                let mut rerun = Rerun::before(desk, tick)?;
                let entities = rerun.simulation.world().query::<Entity>().count();
                rerun.simulation.set_history((UNDONE / entities.max(1)).clamp(1, 600));
                self.touched = None;
                rerun
            }
        };
        if tick < rerun.simulation.tick() {
            self.note_changes(&rerun.simulation, tick);
            rerun.simulation.rewind_to(tick).map_err(|cause| cause.to_string())?;
        }
        while rerun.simulation.tick() < tick && began.elapsed() < PATIENCE {
            rerun.step(desk, &mut |_, _| {})?;
            self.note_changes(&rerun.simulation, rerun.simulation.tick() - 1);
        }
        let simulation = &mut self.rerun.insert(rerun).simulation;
        match simulation.tick() {
            reached if reached == tick => Ok(simulation),
            reached => Err(format!(
                "the match has been run again as far as tick {reached}; ask again to go on"
            )),
        }
    }

    fn note_changes(&mut self, simulation: &Simulation, since: Tick) {
        let Some(touched) = &mut self.touched else { return };
        let (world, mut changed) = (simulation.world(), Vec::new());
        simulation
            .rules()
            .shared()
            .iter()
            .for_each(|it| it.changes_since(world, since, &mut changed));
        touched.extend(changed.into_iter().chain(world.spawns_and_despawns_since(since)));
    }
}
