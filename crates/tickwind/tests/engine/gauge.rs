//! Measures prediction from poses alone, and not from what the engine counts.

use std::cell::RefCell;
use std::collections::BTreeMap;
use tickwind::prelude::*;
use tickwind::sim::Remote;

type Velocities = BTreeMap<Entity, DVec3>;

thread_local! {
    /// Of each tick that any world has run or replayed since they were last taken.
    static VELOCITIES: RefCell<Vec<(Tick, Velocities)>> = const { RefCell::new(Vec::new()) };
}

/// Has a game tell [`Jumps`] of its velocities.
pub fn gauged(game: Game) -> Game {
    game.predict_in(Phase::Late, |game| {
        let mut all = Velocities::new();
        for (entity, velocity) in game.query::<(Entity, &Velocity)>().without::<Remote>().iter() {
            all.insert(entity, velocity.linear.as_dvec3());
        }
        for (entity, walker) in game.query::<(Entity, &Walker)>().without::<Remote>().iter() {
            all.insert(entity, walker.actual_velocity().as_dvec3());
        }
        VELOCITIES.with_borrow_mut(|ticks| ticks.push((game.tick(), all)));
    })
}

pub fn percentile(values: &[f64], share: f64) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}

/// How far things were from where they were first predicted to be.
#[derive(Default)]
pub struct Errors {
    guesses: BTreeMap<Tick, BTreeMap<usize, (Entity, DVec3)>>,
    pub metres: Vec<f64>,
}

impl Errors {
    /// To be called from `run_watching`. `subject` names what is measured for each seat. Where that is
    /// not predicted, the pose that the client has for it counts.
    pub fn watch(
        &mut self,
        lab: &mut Lab,
        who: Option<usize>,
        subject: impl Fn(&mut Lab, usize) -> Entity,
    ) {
        let Some(seat) = who else {
            let world = lab.world();
            for (entity, guess) in
                self.guesses.remove(&world.tick()).unwrap_or_default().into_values()
            {
                self.metres.push(guess.distance(world.get::<Pose>(entity).unwrap().position));
            }
            return;
        };
        let entity = subject(lab, seat);
        let world = lab.seat(seat).client().simulation().unwrap().world();
        let guess = (entity, world.get::<Pose>(entity).unwrap().position);
        self.guesses.entry(world.tick()).or_default().entry(seat).or_insert(guess);
    }
}

/// The largest move of any drawn thing in a frame, beyond what its velocity explains.
pub struct Jumps {
    things: Vec<Entity>,
    frame_rate: f64,
    /// What the server, and each seat, has lately had.
    velocities: BTreeMap<Option<usize>, BTreeMap<Tick, Velocities>>,
    drawn: BTreeMap<(usize, Entity), DVec3>,
    pub metres: f64,
}

impl Jumps {
    /// The game must be [`gauged`].
    pub fn new(things: Vec<Entity>, frame_rate: u32) -> Self {
        VELOCITIES.take();
        let (velocities, drawn, metres) = Default::default();
        Self { things, frame_rate: frame_rate.into(), velocities, drawn, metres }
    }

    /// To be called from `run_watching`.
    pub fn watch(&mut self, lab: &mut Lab, who: Option<usize>) {
        let ticks = self.velocities.entry(who).or_default();
        ticks.extend(VELOCITIES.take());
        while ticks.len() > 40 && ticks.pop_first().is_some() {}
        let Some(seat) = who else { return };
        let poses: Vec<_> =
            lab.seat(seat).frame(|frame| self.things.iter().map(|&it| frame.pose(it)).collect());
        let client = lab.seat(seat).client();
        let world = client.simulation().unwrap().world();
        let (present, past) = (world.tick(), world.tick() - client.stats().lag as u64);
        for (&thing, pose) in self.things.iter().zip(poses) {
            // A frame spans parts of two ticks, and any velocity between those at their ends explains its move.
            let (source, newest) =
                if world.has::<Remote>(thing) { (None, past) } else { (who, present) };
            let ticks = self
                .velocities
                .get(&source)
                .into_iter()
                .flat_map(|it| it.range(newest - 2..=newest));
            let velocities: Vec<DVec3> =
                ticks.filter_map(|tick| tick.1.get(&thing).copied()).collect();
            let position = pose.unwrap().position;
            let before =
                self.drawn.insert((seat, thing), position).filter(|_| !velocities.is_empty());
            let Some(moved) = before.map(|before| (position - before) * self.frame_rate) else {
                continue;
            };
            let misses = velocities
                .iter()
                .flat_map(|from| velocities.iter().map(|to| miss(moved, *from, *to)));
            self.metres =
                portable::max(self.metres, misses.fold(f64::MAX, portable::min) / self.frame_rate);
        }
    }
}

fn miss(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = ((point - from).dot(to - from) / (to - from).length_squared()).clamp(0.0, 1.0);
    point.distance(from.lerp(to, if along.is_nan() { 0.0 } else { along }))
}
