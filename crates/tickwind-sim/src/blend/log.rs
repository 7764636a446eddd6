//! One component's recent values, by entity and tick.

use super::BlendRule;
use crate::Teleports;
use std::collections::{BTreeMap, VecDeque};
use tickwind_ecs::{Component, Entity, Tick, World};
use tickwind_wire::{BitReader, Data, encode};

/// What one index held at one tick.
#[derive(Data, Clone)]
struct Sample<T> {
    tick: Tick,
    /// The earliest that the move to this value can have begun.
    start: Tick,
    generation: u32,
    teleports: u8,
    /// `None` once the component or its entity has gone.
    value: Option<T>,
}

/// An index and its samples, oldest first. There is always one.
type Track<T> = (u32, VecDeque<Sample<T>>);

/// The most emptied tracks that are kept.
const MAX_SPARE: usize = 1024;

/// A move between two values: `from` until `start`, and `to` from `end` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<T> {
    /// The earlier value.
    pub from: T,
    /// The later value.
    pub to: T,
    /// When the move begins.
    pub start: Tick,
    /// When it ends. If that is when it begins, it is a jump.
    pub end: Tick,
}

/// Full-precision values by tick. Only what changes is recorded, and an entity that has come to
/// rest costs one value and no time.
pub struct Log<T> {
    rule: BlendRule<T>,
    /// In order of index. An index is here or in `resting`, not in both.
    moving: Vec<Track<T>>,
    resting: BTreeMap<u32, Sample<T>>,
    /// Tracks that have just begun, until they are merged into `moving`.
    begun: Vec<Track<T>>,
    /// Samples that have been read and not yet filed.
    fresh: Vec<(u32, Sample<T>)>,
    /// Emptied tracks, kept for their memory.
    spare: Vec<VecDeque<Sample<T>>>,
    /// No resting sample is later than this.
    horizon: Tick,
}

impl<T: Component> Log<T> {
    /// An empty log.
    pub fn new(rule: BlendRule<T>) -> Self {
        let (moving, resting, begun, fresh, spare) = Default::default();
        Self { rule, moving, resting, begun, fresh, spare, horizon: Tick(0) }
    }

    /// Records, as the values at `tick`, what changed in the last commit of `world`, for entities
    /// that are `wanted`. None of them began to change before `start`.
    pub fn record_changes(
        &mut self,
        world: &World,
        tick: Tick,
        start: Tick,
        wanted: impl Fn(Entity) -> bool,
    ) {
        let (values, teleports) = (world.view::<T>(), world.view::<Teleports>());
        // What moves lies scattered among what rests. A loop that only reads waits for many of them at once.
        let mut fresh = std::mem::take(&mut self.fresh);
        for index in world.changes_since::<T>(world.tick() - 1) {
            let entity = world.entity_at(index);
            if entity.is_none_or(&wanted) {
                let value = entity.and_then(|entity| values.get(entity)).cloned();
                let teleports =
                    entity.and_then(|entity| teleports.get(entity)).map_or(0, |count| count.0);
                let generation = entity.map_or(0, Entity::generation);
                fresh.push((index, Sample { tick, start, generation, teleports, value }));
            }
        }
        let mut place = 0;
        fresh.drain(..).for_each(|(index, sample)| self.record(index, &mut place, sample));
        fresh.shrink_to(2 * self.moving.len() + MAX_SPARE);
        self.fresh = fresh;
        self.merge_begun();
    }

    /// Records the value that `entity` has in `world`, changed or not, as having held since `tick`.
    pub fn record_still(&mut self, world: &World, entity: Entity, tick: Tick) {
        let teleports = world.get::<Teleports>(entity).map_or(0, |count| count.0);
        let value = world.get::<T>(entity).as_deref().cloned();
        let generation = entity.generation();
        self.record(
            entity.index(),
            &mut 0,
            Sample { tick, start: tick, generation, teleports, value },
        );
        self.merge_begun();
    }

    /// `place` is where in `moving` to try first, and is left just after the index.
    #[inline]
    fn record(&mut self, index: u32, place: &mut usize, mut sample: Sample<T>) {
        let guessed = self.moving.get(*place).is_some_and(|track| track.0 == index);
        let track = if let Some(at) = guessed.then_some(*place).or_else(|| self.place_of(index)) {
            *place = at + 1;
            &mut self.moving[at].1
        } else {
            let mut samples = self.spare.pop().unwrap_or_default();
            samples.extend(self.resting.remove(&index));
            &mut self.begun.push_mut((index, samples)).1
        };
        while track.pop_back_if(|last| last.tick >= sample.tick).is_some() {}
        sample.start = sample.start.max(track.back().map_or(Tick(0), |last| last.tick));
        track.push_back(sample);
    }

    #[inline]
    fn place_of(&self, index: u32) -> Option<usize> {
        self.moving.binary_search_by_key(&index, |track| track.0).ok()
    }

    /// Both lists are in order, so they are merged from the back.
    fn merge_begun(&mut self) {
        let mut kept = self.moving.len();
        self.moving.resize_with(kept + self.begun.len(), Default::default);
        while let Some(track) = self.begun.pop() {
            while kept > 0 && self.moving[kept - 1].0 > track.0 {
                self.moving.swap(kept - 1, kept + self.begun.len());
                kept -= 1;
            }
            self.moving[kept + self.begun.len()] = track;
        }
    }

    /// Forgets all that was recorded of one index.
    pub(crate) fn forget_index(&mut self, index: u32) {
        self.resting.remove(&index);
        self.place_of(index).into_iter().for_each(|at| drop(self.moving.remove(at)));
    }

    /// Forgets what was recorded after `tick`.
    pub fn rewind_to(&mut self, tick: Tick) {
        self.moving.retain_mut(|(_, track)| {
            while track.pop_back_if(|last| last.tick > tick).is_some() {}
            !track.is_empty()
        });
        if tick < self.horizon {
            self.resting.retain(|_, last| last.tick <= tick);
            self.horizon = tick;
        }
    }

    /// Forgets what no clock at or after `tick` can see, and names each index that has come to rest.
    pub fn forget_before(&mut self, tick: Tick, mut rested: impl FnMut(u32)) {
        self.horizon = self.horizon.max(tick);
        self.moving.retain_mut(|&mut (index, ref mut track)| {
            while track.get(1).is_some_and(|next| next.tick <= tick) {
                track.pop_front();
            }
            if track.len() > 1 || track[0].tick > tick {
                return true;
            }
            self.resting.extend(
                track.pop_front().filter(|last| last.value.is_some()).map(|last| (index, last)),
            );
            self.spare.extend((self.spare.len() < MAX_SPARE).then(|| std::mem::take(track)));
            rested(index);
            false
        });
    }

    /// The indices that have changed since the tick last given to
    /// [`forget_before`](Self::forget_before), in order.
    pub fn moving(&self) -> impl Iterator<Item = u32> + '_ {
        self.moving.iter().map(|track| track.0)
    }

    /// Whether `index` is among those.
    pub(crate) fn is_moving(&self, index: u32) -> bool {
        self.place_of(index).is_some()
    }

    /// Each of those, with its values from the newest back.
    pub(crate) fn tracks(&self) -> impl Iterator<Item = (u32, impl Iterator<Item = &T>)> {
        self.moving.iter().map(|(index, samples)| {
            (*index, samples.iter().rev().filter_map(|sample| sample.value.as_ref()))
        })
    }

    /// Whether values blend by their type's own rule.
    pub(crate) fn blends_straight(&self) -> bool {
        self.rule.is_smooth
    }

    /// The move that `entity` is making at `time`, in ticks. Before its first value, it holds that.
    pub fn span(&self, entity: Entity, time: f64) -> Option<Span<&T>> {
        let (from, to) = self.neighbours(entity, time)?;
        let before = from.value.as_ref()?;
        let Some((to, after)) = to.and_then(|to| Some((to, to.value.as_ref()?))) else {
            return Some(Span { from: before, to: before, start: Tick(0), end: Tick(0) });
        };
        let jumps = from.teleports != to.teleports || self.rule.snaps(before, after);
        Some(Span {
            from: before,
            to: after,
            start: if jumps { to.tick } else { to.start },
            end: to.tick,
        })
    }

    /// The latest move of `entity`, unless it has come to rest.
    pub fn last_move(&self, entity: Entity) -> Option<Span<&T>> {
        let newest = self.moving[self.place_of(entity.index())?].1.back()?.tick;
        self.span(entity, newest.0 as f64 - 0.5).filter(|span| span.start < span.end)
    }

    /// The value of `entity` at `time`, in ticks.
    pub fn sample(&self, entity: Entity, time: f64) -> Option<T> {
        let Span { from, to, start, end } = self.span(entity, time)?;
        let (start, end) = (start.0 as f64, end.0 as f64);
        Some(match time {
            _ if time >= end => to.clone(),
            _ if time <= start => from.clone(),
            _ => (self.rule.blend)(from, to, ((time - start) / (end - start)) as f32),
        })
    }

    /// How often `entity` had been teleported by `time`.
    pub(super) fn teleports(&self, entity: Entity, time: f64) -> Option<u8> {
        Some(self.neighbours(entity, time)?.0.teleports)
    }

    /// The samples of `entity` on each side of `time`. Those of others that had its index are never
    /// among them.
    fn neighbours(&self, entity: Entity, time: f64) -> Option<(&Sample<T>, Option<&Sample<T>>)> {
        let is_ours = |sample: &&Sample<T>| {
            sample.generation == entity.generation() && sample.value.is_some()
        };
        let Some(track) = self.place_of(entity.index()).map(|at| &self.moving[at].1) else {
            return Some((self.resting.get(&entity.index()).filter(is_ours)?, None));
        };
        let is_past = |sample: &Sample<T>| sample.tick.0 as f64 <= time;
        // Most tracks have a sample for every tick, so the place can be counted from the end.
        let later = track.back()?.tick.since(Tick(time as u64)) as usize;
        let guess = track.len().checked_sub(later).filter(|&next| {
            next > 0 && is_past(&track[next - 1]) && !track.get(next).is_some_and(is_past)
        });
        let next = guess.unwrap_or_else(|| track.partition_point(is_past));
        match next.checked_sub(1).and_then(|last| track.get(last)).filter(is_ours) {
            Some(last) => Some((last, track.get(next).filter(is_ours))),
            None => Some((track.range(next..).find(is_ours)?, None)),
        }
    }

    /// Every value held, encoded: equal for two logs that would blend alike.
    pub fn to_bytes(&self) -> Vec<u8> {
        let moving =
            self.moving.iter().flat_map(|(index, track)| track.iter().map(|s| (*index, s.clone())));
        let mut samples: Vec<_> =
            self.resting.iter().map(|(&index, s)| (index, s.clone())).chain(moving).collect();
        samples.sort_by_key(|(index, sample)| (*index, sample.tick));
        encode(&samples)
    }

    /// A log of only what is moving. [`fill_in_resting`](Self::fill_in_resting) gives back the rest.
    pub(crate) fn copy_of_moving(&self) -> Self {
        Self { moving: self.moving.clone(), ..Self::new(self.rule) }
    }

    /// Gives each entity of `world` that has no track the value that it has there, as at rest.
    pub(crate) fn fill_in_resting(&mut self, world: &World) {
        for (entity, value) in world.query::<(Entity, &T)>().iter() {
            if !self.is_moving(entity.index()) {
                let teleports = world.get::<Teleports>(entity).map_or(0, |count| count.0);
                let (tick, generation, value) = (Tick(0), entity.generation(), Some(value.clone()));
                let sample = Sample { tick, start: tick, generation, teleports, value };
                self.resting.insert(entity.index(), sample);
            }
        }
    }

    /// The log that gave these [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(
        rule: BlendRule<T>,
        bytes: &[u8],
    ) -> Result<Self, tickwind_wire::DecodeError> {
        let mut log = Self::new(rule);
        let samples = Vec::<(u32, Sample<T>)>::read(&mut BitReader::new(bytes).allowing_nan())?;
        for (index, sample) in samples {
            log.record(index, &mut 0, sample);
            log.merge_begun();
        }
        Ok(log)
    }
}
