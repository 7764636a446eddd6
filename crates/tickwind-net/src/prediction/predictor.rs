//! A client's simulation: running ahead, taking in syncs, and replaying.

use super::checker::EFFECT_MEMORY;
use super::correction::{Audit, Correction};
use super::effects::Effects;
use super::hasher::SetHasher;
use super::passing;
use super::sync::{Place, State, Sync, is_owned};
use super::sync_reader::{Opened, SyncReader};
use super::writes::WriteLog;
use crate::ClientEvent;
use crate::protocol::Claim;
use crate::replication::{Kinds, Mirror};
use crate::tick_map::TickMap;
use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::blend::{Blender, Timeline};
use tickwind_sim::{Order, Outgoing, Owner, Packed, Passable, PlayerId, Remote, Simulation};
use tickwind_wire::{DecodeError, decode};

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

    /// Decodes a sync. `None` if a later one has already come.
    pub fn open(&mut self, payload: &[u8]) -> Result<Option<Opened>, DecodeError> {
        let rules = self.simulation.rules();
        let Some(opened) = self.syncs.open(rules, payload)? else { return Ok(None) };
        opened.sync.relay.clone().map_or(Ok(()), |writes| self.writes.take(writes, rules))?;
        Ok(Some(opened))
    }

    pub fn take_relay(&mut self, payload: &[u8]) -> Result<(), DecodeError> {
        self.writes.take(decode(payload)?, self.simulation.rules())
    }

    /// Replays from the first write that has not been used, and compares the outcome with the server's.
    pub fn replay_writes(
        &mut self,
        mirror: &mut Mirror,
        fade: (f32, f32),
        events: &mut Vec<ClientEvent>,
    ) -> Option<Correction> {
        let (first, opened) = (self.writes.take_unused(), self.kept_sync.take()?);
        let from = first.map(|first| (first - 1).max(opened.tick()));
        let correction = from.filter(|&from| from < self.simulation.tick()).and_then(|from| {
            let is_in_reach = from >= self.simulation.world().oldest_tick();
            self.is_astray |= !is_in_reach;
            is_in_reach.then(|| self.replay(from, &opened, mirror, fade, events))?
        });
        if let Some((based_on, tick, hash)) = self.writes.take_check() {
            let differs = self.ticks.get(tick).is_some_and(|recorded| recorded.1 != hash);
            self.is_astray |= based_on == opened.tick() && differs;
        }
        self.kept_sync = Some(opened);
        correction
    }

    /// Makes the server's state of an earlier tick the client's, and replays up to the present.
    pub fn reconcile(
        &mut self,
        opened: Opened,
        mirror: &mut Mirror,
        fade: (f32, f32),
        events: &mut Vec<ClientEvent>,
    ) -> Option<Correction> {
        let tick = opened.sync.tick;
        let foreseen = self.ticks.get(tick).is_some_and(|recorded| recorded.1 == opened.sync.hash);
        let correction = match self.basis.as_mut().filter(|it| foreseen && it.1 == opened.set) {
            Some(basis) => {
                basis.0 = tick;
                None
            }
            None => {
                let correction = self.replay(tick, &opened, mirror, fade, events);
                self.ticks.retain(|kept| kept > tick);
                correction
            }
        };
        (self.kept_sync, self.is_astray) = (opened.sync.relay.is_some().then_some(opened), false);
        correction
    }

    /// Runs the ticks after `tick` again, which is that of the sync or later. What is drawn stays where it is,
    /// and `fade` eases it to where it now belongs.
    fn replay(
        &mut self,
        tick: Tick,
        opened: &Opened,
        mirror: &mut Mirror,
        fade: (f32, f32),
        events: &mut Vec<ClientEvent>,
    ) -> Option<Correction> {
        let (world, present) = (self.simulation.world(), self.simulation.tick());
        let simulated = world.query::<Entity>().without::<Remote>().entities();
        let involved: BTreeSet<_> = simulated.iter().chain(&opened.set).copied().collect();
        let drawn: Vec<_> =
            involved.iter().filter_map(|&entity| self.blender.drawn(world, entity)).collect();
        self.blender.touch_changes(world, tick);

        let (was_running, mut audit) = (self.is_running(), Audit::new(world, self.player, tick));
        let is_new = self.basis.as_ref().is_none_or(|basis| basis.0 != opened.tick());
        let rewound = was_running && self.simulation.rewind_to(tick).is_ok();
        if !rewound {
            self.simulation.jump_to(tick);
        } else if is_new {
            audit.compare(&self.simulation, opened);
        }
        while let Some((_, index)) = self.copied.pop_back_if(|copied| copied.0 > tick || !rewound) {
            self.stale.push((index, Kinds::ALL));
        }
        self.blender.rewind_to(Timeline::Local, if rewound { tick } else { Tick(0) });
        if is_new {
            self.review_effects(&opened.sync, rewound, events);
        } else {
            self.effects.doubt(|raised, _| raised > tick);
        }
        if tick == opened.tick() {
            self.adopt(opened, mirror, events);
        } else {
            let world = self.simulation.world();
            simulated.iter().for_each(|&it| self.blender.adopt(Timeline::Local, world, it, tick));
        }

        for replayed in (tick.0 + 1..=present.0.min(tick.0 + self.history())).map(Tick) {
            let Some((input, _)) = self.ticks.get(replayed) else { break };
            self.advance(input.clone(), mirror, events);
            self.replayed_ticks += 1;
        }
        self.ticks.retain(|kept| kept <= self.simulation.tick());
        self.effects.cancel_doubted(events);
        if rewound {
            drawn.iter().for_each(|drawn| {
                self.blender.fade_from(self.simulation.world(), drawn, fade.0, fade.1)
            });
        }
        audit.conclude(self.simulation.world(), opened, rewound).filter(|_| was_running)
    }

    /// Doubts what the rewind has undone. Up to the sync's tick, the server's list of the player's
    /// own effects stands in for the client's.
    fn review_effects(&mut self, sync: &Sync, rewound: bool, events: &mut Vec<ClientEvent>) {
        let (world, player) = (self.simulation.world(), self.player);
        let listed_after = sync.tick - self.simulation.rules().ticks_in(EFFECT_MEMORY);
        let listed = |source| {
            is_owned(world, source, player) || sync.effects.iter().any(|effect| effect.1 == source)
        };
        self.effects.doubt(|tick, source| {
            tick > sync.tick || (rewound && tick > listed_after && listed(source))
        });
        if rewound {
            sync.effects.iter().for_each(|effect| self.effects.raise(effect.clone(), events));
        }
    }

    /// Lays a sync over the world, which is at the sync's tick.
    fn adopt(&mut self, opened: &Opened, mirror: &mut Mirror, events: &mut Vec<ClientEvent>) {
        let Opened { sync, set, .. } = opened;
        let (rules, world) = (self.simulation.rules().clone(), self.simulation.world_mut());
        let former = self.basis.take().map(|basis| basis.1).unwrap_or_default();
        self.stale.extend(former.iter().map(|entity| (entity.index(), Kinds::ALL)));
        for entity in world.query::<Entity>().without::<Remote>().entities() {
            if set.binary_search(&entity).is_err() {
                world.insert(entity, Remote);
                self.stale.push((entity.index(), Kinds::ALL));
                if is_owned(world, entity, self.player) {
                    world.despawn_alone(entity);
                }
            }
        }
        for member in sync.members.iter().filter(|member| !matches!(member.state, State::Agreed)) {
            let entity = member.entity;
            if !world.contains(entity) {
                world.spawn_as(entity, ());
                // If it was despawned here by mistake, its descendants went with it.
                let (mut line, mut seen) = (mirror.world.children(entity), BTreeSet::new());
                while let Some(child) = line.pop() {
                    if seen.insert(child) {
                        self.stale.push((child.index(), Kinds::ALL));
                        line.append(&mut mirror.world.children(child));
                    }
                }
            }
            world.remove::<Remote>(entity);
            world.remove::<Passable>(entity);
            let read = opened.read(&rules, member, world);
            events.extend(read.err().map(|cause| {
                ClientEvent::Error(format!("the server's state of entity {entity} is bad: {cause}"))
            }));
        }
        set.iter()
            .for_each(|&entity| self.blender.adopt(Timeline::Local, world, entity, sync.tick));
        let read = self.simulation.read_state_syncs(set, &sync.states);
        events.extend(read.err().map(|cause| {
            ClientEvent::Error(format!("the server's state of a plugin is bad: {cause}"))
        }));
        self.basis = Some((sync.tick, set.clone()));
        self.is_rough = !sync.is_exact;
        self.solidify_the_stopped();

        // An island may rest on something remote, so that has to be in place first.
        self.copy_remote(mirror);
        opened.restore_islands(&mut self.simulation);
    }
}
