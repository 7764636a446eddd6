//! Turns cues into particles and sounds.

use super::Presets;
use crate::{Cue, Frame};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_math::Digest;
use tickwind_net::{ClientEvent, Zone};
use tickwind_sim::Simulation;
use tickwind_sim::blend::Blender;
use tickwind_view::{Particles, PopulationId, View};

/// A cue that is later than this many seconds is dropped.
const STALE: f64 = 0.5;
/// After a frame that is this many seconds late, as for a hidden tab, all that has piled up is stale.
const LONG_FRAME: f32 = 1.0;
/// Marks the keys of entities' loops, apart from those that a game chooses.
const ENTITY_KEYS: u64 = 1 << 62;
/// Only this many unknown names are remembered, since a server can make them up.
const MAX_MISSING: usize = 64;

/// A cue that is a component.
struct Attached {
    entity: Entity,
    cue: Cue,
    populations: Vec<PopulationId>,
}

#[derive(Default)]
pub(super) struct Cues {
    pub particles: Particles,
    /// This frame's own.
    pub raised: Vec<Cue>,
    /// The cues that were named and that the game does not have.
    pub missing: BTreeSet<String>,
    attached: BTreeMap<u32, Attached>,
    /// The particles of predicted effects, which may yet be cancelled.
    predicted: Vec<(Entity, Cue, PopulationId)>,
    /// The player's zone and the time, in the last frame.
    whereabouts: Option<(Option<Zone>, f64)>,
    clips_sent: bool,
    hush: bool,
    count: u64,
}

impl Frame<'_> {
    /// Sets off particles and a sound on this screen alone.
    pub fn cue(&mut self, cue: Cue) {
        self.data.cues.raised.push(cue);
    }

    /// This screen's particles: to let the wind blow on them, to ask about a population, to take a
    /// census, or to start one with a seed of the game's own.
    pub fn particles(&mut self) -> &mut Particles {
        &mut self.data.cues.particles
    }
}

impl Cues {
    /// Ends every sound and particle.
    pub fn clear(&mut self) {
        self.attached.clear();
        self.raised.clear();
        self.whereabouts = None;
        self.interrupt();
    }

    /// Ends what has been set off. What is attached starts afresh.
    fn interrupt(&mut self) {
        self.particles.clear();
        self.attached.values_mut().for_each(|attached| attached.populations.clear());
        self.hush = true;
    }

    /// Takes in one frame's events, and `changed` as [`Sprites`](super::Sprites) does.
    pub fn update(
        &mut self,
        presets: &Presets,
        (simulation, blender, me): (&Simulation, &Blender, Option<Entity>),
        (events, changed, seconds): (&[ClientEvent], &[(u32, bool)], f32),
        view: &mut View,
    ) {
        let (world, tick_seconds) = (simulation.world(), f64::from(simulation.rules().dt()));
        let now = blender.clocks()[1] * tick_seconds;
        let zone = me.and_then(|me| world.get::<Zone>(me).map(|zone| *zone));
        let earlier = self.whereabouts.replace((zone, now));
        if earlier.is_some_and(|(was_in, then)| {
            was_in != zone || (now - then).abs() > f64::from(2.0 * LONG_FRAME)
        }) {
            self.interrupt();
        }
        if seconds > LONG_FRAME {
            self.raised.clear();
        }
        for cue in std::mem::take(&mut self.raised) {
            self.set_off(presets, &cue, view);
        }
        for event in events.iter().filter(|_| seconds <= LONG_FRAME) {
            let fresh =
                |cue: &Cue| cue.sent.is_none_or(|sent| now - sent.0 as f64 * tick_seconds < STALE);
            match event {
                ClientEvent::Message(message) => {
                    message.open().filter(fresh).map(|cue| self.set_off(presets, &cue, view));
                }
                ClientEvent::Effect(source, effect) => {
                    let Some(cue) = effect.open::<Cue>() else { continue };
                    let pose = blender.pose(world, *source).filter(|_| cue.position.is_none());
                    let started = self.set_off(
                        presets,
                        &pose.map_or(cue.clone(), |it| cue.carried_by(it)),
                        view,
                    );
                    self.predicted.extend(started.into_iter().map(|id| (*source, cue.clone(), id)));
                }
                ClientEvent::EffectCancelled(source, effect) => {
                    let cue = effect.open::<Cue>();
                    let undone = self
                        .predicted
                        .iter()
                        .filter(|it| it.0 == *source && Some(&it.1) == cue.as_ref());
                    undone.for_each(|&(.., id)| self.particles.remove(id));
                }
                _ => {}
            }
        }
        self.predicted.retain(|&(.., id)| self.particles.get(id).is_some());
        self.follow(presets, (simulation, blender), changed, view);
    }

    /// Finishes a frame, whether or not it had a world.
    pub fn show(&mut self, presets: &Presets, seconds: f32, view: &mut View) {
        if !std::mem::replace(&mut self.clips_sent, true) {
            // First, so that any which a frame has added take their place.
            let clips = presets.sounds.iter().map(|(name, (_, clip))| (name.clone(), clip.clone()));
            view.sounds.clips.splice(..0, clips);
        }
        view.sounds.hush |= std::mem::take(&mut self.hush);
        self.particles.advance(seconds, view);
    }

    fn set_off(&mut self, presets: &Presets, cue: &Cue, view: &mut View) -> Vec<PopulationId> {
        view.sounds.shots.extend(presets.sounds.get(&cue.name).map(|(sound, _)| cue.voice(sound)));
        self.start(presets, cue)
    }

    /// What the server sends is seeded alike on every screen.
    fn start(&mut self, presets: &Presets, cue: &Cue) -> Vec<PopulationId> {
        self.count += 1;
        let mut seed = Digest::new(cue.sent.map_or(self.count, |tick| tick.0));
        cue.position.iter().for_each(|at| _ = seed.word(at.element_sum().to_bits()));
        let emitters = presets.emitters.iter().filter(|emitter| emitter.name == cue.name);
        let start =
            |it: &Arc<_>| self.particles.start(it, cue.spout(), seed.word(1).finish() as u32);
        let started: Vec<_> = emitters.map(start).collect();
        if started.is_empty()
            && !presets.sounds.contains_key(&cue.name)
            && self.missing.len() < MAX_MISSING
        {
            self.missing.insert(format!("emitter or sound {:?}", cue.name));
        }
        started
    }

    fn follow(
        &mut self,
        presets: &Presets,
        (simulation, blender): (&Simulation, &Blender),
        changed: &[(u32, bool)],
        view: &mut View,
    ) {
        let world = simulation.world();
        let has_cues = !(presets.emitters.is_empty() && presets.sounds.is_empty());
        for &(index, _) in changed.iter().filter(|(_, restyled)| *restyled && has_cues) {
            let old = self.attached.remove(&index);
            let Some(entity) = world.entity_at(index) else { continue };
            let Some(cue) = world.get::<Cue>(entity).map(|cue| cue.clone()) else { continue };
            let kept = old.filter(|old| old.entity == entity && old.cue.name == cue.name);
            let populations = kept.map(|old| old.populations).unwrap_or_default();
            self.attached.insert(index, Attached { entity, cue, populations });
        }
        let mut all = std::mem::take(&mut self.attached);
        all.retain(|_, attached| world.contains(attached.entity));
        for (&index, attached) in &mut all {
            let pose = blender.pose(world, attached.entity);
            let cue = pose.map_or(attached.cue.clone(), |pose| attached.cue.carried_by(pose));
            if attached.populations.iter().all(|&id| self.particles.get(id).is_none()) {
                attached.populations = self.start(presets, &cue);
            }
            attached.populations.iter().for_each(|&id| self.particles.steer(id, cue.spout()));
            if let Some((sound, _)) = presets.sounds.get(&cue.name) {
                view.sounds.keep(ENTITY_KEYS | u64::from(index), cue.voice(sound));
            }
        }
        self.attached = all;
    }
}
