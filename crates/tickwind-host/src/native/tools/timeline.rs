//! What it takes to run any recent tick again: keyframes, and the orders between them.

use super::lock;
use crate::Outcome;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tickwind_ecs::Tick;
use tickwind_ecs::wire::{Bytes, decode};
use tickwind_sim::files::{RecordedOrders, Replay, Snapshot};
use tickwind_sim::{Assets, Order, Rules, Simulation};

/// The time between keyframes, and how far back a room's timeline reaches at least.
pub(super) const KEYFRAME_EVERY: Duration = Duration::from_secs(5);
const REACH: Duration = Duration::from_secs(120);
/// A large world's timeline is shorter, so that its keyframes hold no more entities than this.
const MOST_ENTITIES: usize = 400_000;

/// A whole world. It is encoded when it is first loaded, so a room that nobody looks into does not pay for that.
pub(super) struct Keyframe(Mutex<(Option<Snapshot>, Outcome<Bytes>)>);

impl Keyframe {
    pub fn new(snapshot: Snapshot) -> Self {
        Self(Mutex::new((Some(snapshot.without_files()), Ok(Bytes::default()))))
    }

    /// Copies it all at once.
    pub fn of(simulation: &mut Simulation) -> Self {
        simulation.begin_save();
        let mut slices = std::iter::repeat_with(|| simulation.poll_save()).flatten();
        Self::new(slices.next().expect("a copy comes to an end"))
    }

    /// A save, with no files.
    pub fn bytes(&self) -> Outcome<Bytes> {
        let mut held = lock(&self.0);
        if let Some(snapshot) = held.0.take() {
            held.1 = snapshot.into_bytes().map(Bytes::from).map_err(|cause| cause.to_string());
        }
        held.1.clone()
    }
}

/// One tick of a room.
struct Moment {
    orders: Bytes,
    hash: u64,
    took: Duration,
}

pub(super) struct Timeline {
    pub rules: Arc<Rules>,
    pub assets: Assets,
    keyframes: BTreeMap<Tick, Arc<Keyframe>>,
    /// Of each tick after the first keyframe's, unless they are in a replay.
    moments: VecDeque<Moment>,
    replay: Option<Replay>,
    /// Places among the replay's orders: one at each keyframe, and the latest.
    readers: BTreeMap<Tick, RecordedOrders>,
}

impl Timeline {
    pub fn begin(simulation: &mut Simulation, replay: Option<Replay>) -> Self {
        Self {
            rules: simulation.rules().clone(),
            assets: simulation.observer().assets().clone(),
            keyframes: [(simulation.tick(), Arc::new(Keyframe::of(simulation)))].into(),
            moments: VecDeque::new(),
            readers: replay.iter().map(|it| (simulation.tick(), it.orders())).collect(),
            replay,
        }
    }

    pub fn ticks(&self) -> RangeInclusive<Tick> {
        let first = *self.keyframes.keys().next().expect("one is always kept");
        self.replay.as_ref().map_or(first..=first + self.moments.len() as u64, Replay::ticks)
    }

    pub fn check(&self, tick: Tick) -> Outcome<Tick> {
        let (first, last) = self.ticks().into_inner();
        let is_held = self.ticks().contains(&tick);
        is_held
            .then_some(tick)
            .ok_or_else(|| format!("the timeline holds ticks {first} to {last}, and not {tick}"))
    }

    /// Adds the tick that has just been run.
    pub fn push(&mut self, simulation: &mut Simulation, orders: &[Order], took: Duration) {
        let orders = Bytes::encoded(&orders.to_vec());
        self.moments.push_back(Moment { orders, hash: simulation.hash(), took });
    }

    /// Adds a keyframe of `simulation` as it is. A room's timeline then forgets what is old.
    pub fn add_keyframe(&mut self, simulation: &Simulation, keyframe: Keyframe) {
        self.keyframes.insert(simulation.tick(), Arc::new(keyframe));
        let entities = simulation.world().query::<tickwind_ecs::Entity>().count();
        let oldest = simulation.tick() - self.rules.ticks_in(REACH);
        while let Some(&second) = self.keyframes.keys().nth(1)
            && self.replay.is_none()
            && self.keyframes.len() > 2
            && (second <= oldest || self.keyframes.len() * entities > MOST_ENTITIES)
        {
            self.moments.drain(..second.since(*self.ticks().start()) as usize);
            self.keyframes.pop_first();
        }
    }

    /// Whether it is a replay's, and lacks a keyframe that would be due at `tick`.
    pub fn wants_keyframe(&self, tick: Tick) -> bool {
        let spacing = 4 * self.rules.ticks_in(KEYFRAME_EVERY);
        self.replay.is_some() && self.keyframe_for(tick).is_ok_and(|it| tick.since(it.0) >= spacing)
    }

    /// The latest that is at or before `tick`.
    pub fn keyframe_for(&self, tick: Tick) -> Outcome<(Tick, Arc<Keyframe>)> {
        let found = self.keyframes.range(..=self.check(tick)?).next_back();
        Ok(found.map(|(&tick, keyframe)| (tick, keyframe.clone())).expect("the first tick has one"))
    }

    fn moment(&self, tick: Tick) -> Option<&Moment> {
        self.moments.get((tick.since(*self.ticks().start()) as usize).checked_sub(1)?)
    }

    /// The orders of a tick after the first, and the hash that they led to.
    pub fn orders_of(&mut self, tick: Tick) -> Outcome<(Vec<Order>, u64)> {
        if let Some(it) = self.moment(self.check(tick)?) {
            return Ok((decode(&it.orders).map_err(|cause| cause.to_string())?, it.hash));
        }
        let before = self.readers.range(..tick).next_back().map(|it| it.1.clone());
        let mut reader = before.ok_or_else(|| format!("tick {tick} has just left the timeline"))?;
        loop {
            let read = reader.read_next().map_err(|cause| cause.to_string())?;
            if reader.tick() == tick {
                self.readers.retain(|at, _| self.keyframes.contains_key(at));
                self.readers.insert(tick, reader);
                return Ok(read);
            }
        }
    }

    /// How long a room took over a tick, with its replication. A replay does not say.
    pub fn took(&self, tick: Tick) -> Option<Duration> {
        Some(self.moment(tick)?.took)
    }
}
