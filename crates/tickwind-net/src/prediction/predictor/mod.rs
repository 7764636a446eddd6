//! A client's simulation: running ahead of the server.

mod replaying;

use super::checker::EFFECT_MEMORY;
use super::effects::Effects;
use super::hasher::SetHasher;
use super::passing;
use super::sync::{Place, is_owned};
use super::sync_reader::{Opened, SyncReader};
use super::writes::WriteLog;
use crate::ClientEvent;
use crate::protocol::Claim;
use crate::replication::{Kinds, Mirror};
use crate::tick_map::TickMap;
use std::collections::VecDeque;
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::blend::{Blender, Timeline};
use tickwind_sim::{Order, Outgoing, Owner, Packed, Passable, PlayerId, Remote, Simulation};

/// How far back a client can rewind, which bounds both its round trip and any one replay.
const HISTORY: Duration = Duration::from_millis(1500);

pub(crate) struct Predictor {
    pub simulation: Simulation,
    pub blender: Blender,
    pub replayed_ticks: u64,
    player: PlayerId,
    /// The last sync taken in and its set, unless the clock has since gone far back.
    basis: Option<(Tick, Vec<Entity>)>,
    /// Whether that sync was rough.
    is_rough: bool,
    /// That sync, if writes follow it. A rewind to its tick undoes it, so it may be needed again.
    kept_sync: Option<Opened>,
    writes: WriteLog,
    /// Whether the set has parted from the server's since that sync, though it had every write.
    is_astray: bool,
    syncs: SyncReader,
    /// The input and the resulting hash of each tick in the history.
    ticks: TickMap<(Option<Packed>, u32)>,
    hasher: SetHasher,
    owned: Vec<Entity>,
    /// Indices, and which of their components, to copy from the mirror before the next tick.
    stale: Vec<(u32, Kinds)>,
    /// Which were copied in which tick, since a rewind undoes that too.
    copied: VecDeque<(Tick, u32)>,
    effects: Effects,
}

impl Predictor {
    pub fn new(mut simulation: Simulation, player: PlayerId) -> Self {
        simulation.set_history(simulation.rules().ticks_in(HISTORY) as usize);
        let blender = Blender::new(simulation.rules().clone());
        let (syncs, ticks, hasher, owned, stale, copied, effects) = Default::default();
        Self {
            simulation,
            blender,
            replayed_ticks: 0,
            player,
            basis: None,
            is_rough: false,
            kept_sync: None,
            writes: WriteLog::default(),
            is_astray: false,
            syncs,
            ticks,
            hasher,
            owned,
            stale,
            copied,
            effects,
        }
    }

    pub fn history(&self) -> u64 {
        self.simulation.rules().ticks_in(HISTORY)
    }

    /// What the server is told of the last tick, unless there is no state to predict from.
    pub fn claim(&mut self, is_slow: bool) -> Option<Claim> {
        let based_on = self.basis.as_ref()?.0;
        let recorded = self.ticks.get(self.simulation.tick()).map(|tick| tick.1);
        Some(Claim {
            based_on,
            place: Place::of(self.simulation.world(), self.player),
            hash: recorded.unwrap_or_else(|| self.hash()),
            is_astray: self.is_astray,
            is_slow,
        })
    }

    /// Of the predicted set, as it is now.
    fn hash(&mut self) -> u32 {
        self.owned.clear();
        self.owned.extend(self.simulation.world().each_with(Owner(self.player)));
        let set = self.basis.as_ref().map_or(&[][..], |basis| &basis.1);
        self.hasher.forget(self.owned.iter().chain(set));
        self.hasher.hash(&self.simulation, &self.owned, set)
    }

    pub fn is_running(&self) -> bool {
        self.basis.is_some()
    }

    pub fn is_relayed_to(&self) -> bool {
        self.kept_sync.is_some()
    }

    /// Carries on as if nothing had happened until `tick`. The server will put that right, and
    /// meanwhile the player's keys still reach it.
    pub fn skip_to(&mut self, tick: Tick) {
        self.blender.touch_changes(self.simulation.world(), self.simulation.tick());
        self.simulation.jump_to(tick);
        self.ticks.retain(|_| false);
        self.is_astray = true;
    }

    /// Stops until the next sync, for when the clock has gone far back.
    pub fn lose_track(&mut self) {
        (self.basis, self.kept_sync) = (None, None);
        self.ticks.retain(|_| false);
    }

    /// Takes note of a sync as a client that simulates would, and does nothing with it.
    pub fn pretend(&mut self, sync: Tick) {
        self.syncs.newest = self.syncs.newest.max(sync);
        self.basis = Some((self.syncs.newest, Vec::new()));
    }

    /// Runs the next tick with `input`.
    pub fn advance(
        &mut self,
        input: Option<Packed>,
        mirror: &mut Mirror,
        events: &mut Vec<ClientEvent>,
    ) {
        self.copy_remote(mirror);
        let order = Order::Input(self.player, input.clone());
        let follow =
            &mut |moment, world: &mut _, rules: &_| self.writes.apply(moment, world, rules);
        self.simulation.step_visiting(&[order], follow).expect("a client runs no sync test");
        let tick = self.simulation.tick();
        for outgoing in self.simulation.drain_outgoing() {
            match outgoing {
                Outgoing::Effect(source, effect) => {
                    self.effects.raise((tick, source, effect), events)
                }
                Outgoing::Fault(fault) => events.push(ClientEvent::Error(fault)),
                Outgoing::ServerEffect(..)
                | Outgoing::Send(..)
                | Outgoing::Fleeting(..)
                | Outgoing::Host(_)
                | Outgoing::Kick(..) => {}
            }
        }
        let hash = self.hash();
        self.ticks.insert(tick, (input, hash));
        self.blender.record(Timeline::Local, self.simulation.world(), tick, tick - 1);
        self.blender.touch_changes(self.simulation.world(), tick - 1);
    }

    /// Drops what no rewind can reach any more. Call it once a frame.
    pub fn tidy(&mut self, mirror: &mut Mirror) {
        if !self.is_running() {
            self.gather_stale(mirror);
        }
        // Beside a rough set, one may have stopped inside a member. That waits for the next sync.
        if !self.is_rough {
            self.solidify_the_stopped();
        }
        let oldest = self.simulation.world().oldest_tick();
        self.ticks.retain(|tick| tick >= oldest);
        self.writes.forget_through(oldest);
        while self.copied.pop_front_if(|copied| copied.0 <= oldest).is_some() {}
        self.effects.forget_before(oldest - self.simulation.rules().ticks_in(EFFECT_MEMORY));
        // A rewind starts every member's blending afresh, so the log needs only what is drawn.
        self.blender.forget_before(Timeline::Local, self.simulation.tick() - 2);
    }

    fn solidify_the_stopped(&mut self) {
        let (world, dt) = (self.simulation.world(), self.simulation.rules().dt());
        for entity in passing::stopped(world, &self.blender, self.is_rough, dt) {
            self.simulation.world_mut().remove::<Passable>(entity);
        }
    }

    /// Adds the mirror's changes to `stale`, and leaves that in order, with each index once.
    fn gather_stale(&mut self, mirror: &mut Mirror) {
        self.stale.append(&mut mirror.changed);
        self.stale.sort_unstable_by_key(|stale| stale.0);
        self.stale.dedup_by(|later, kept| {
            kept.1 |= if later.0 == kept.0 { later.1 } else { Kinds::NONE };
            later.0 == kept.0
        });
    }

    /// Brings what is only watched up to the server's latest word on it.
    fn copy_remote(&mut self, mirror: &mut Mirror) {
        self.gather_stale(mirror);
        let (rules, open) = (self.simulation.rules().clone(), self.simulation.tick() + 1);
        let (world, from) = (self.simulation.world_mut(), &mirror.world);
        let set = self.basis.as_ref().map_or(&[][..], |basis| &basis.1);
        for (index, mut kinds) in self.stale.drain(..) {
            let (held, told) = (world.entity_at(index), from.entity_at(index));
            let ours = |entity: Entity| {
                set.binary_search(&entity).is_ok() || is_owned(from, entity, self.player)
            };
            if held.is_some_and(|held| !world.has::<Remote>(held))
                || (held != told && told.is_some_and(ours))
            {
                continue;
            }
            self.copied.push_back((open, index));
            match (held, told) {
                (_, Some(told)) => {
                    if held != Some(told) {
                        world.spawn_as(told, Remote);
                        kinds = Kinds::ALL;
                    }
                    let changed = kinds.iter().map_while(|kind| rules.shared().get(kind));
                    changed.for_each(|shared| shared.copy(from, world, told));
                    if !world.has::<Passable>(told)
                        && passing::is_moving(world, &self.blender, told, self.is_rough, rules.dt())
                    {
                        world.insert(told, Passable);
                    }
                }
                (held, None) => _ = held.map(|held| world.despawn_alone(held)),
            }
        }
    }
}
