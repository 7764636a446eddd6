//! Taking in what the server says of an earlier tick, and running the later ones again.

use super::Predictor;
use crate::ClientEvent;
use crate::prediction::checker::EFFECT_MEMORY;
use crate::prediction::correction::{Audit, Correction};
use crate::prediction::sync::{State, Sync, is_owned};
use crate::prediction::sync_reader::Opened;
use crate::replication::{Kinds, Mirror};
use std::collections::BTreeSet;
use tickwind_ecs::{Entity, Tick};
use tickwind_sim::blend::Timeline;
use tickwind_sim::{Passable, Remote};
use tickwind_wire::{DecodeError, decode};

impl Predictor {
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
