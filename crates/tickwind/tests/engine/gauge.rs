//! Measures prediction from poses alone, and not from what the engine counts.

use std::collections::BTreeMap;
use tickwind::ecs::World;
use tickwind::prelude::*;
use tickwind::sim::Remote;

fn velocity_of(world: &World, entity: Entity) -> DVec3 {
    let walking = world.get::<Walker>(entity).map(|walker| walker.actual_velocity());
    walking.or(world.get::<Velocity>(entity).map(|it| it.linear)).unwrap_or_default().as_dvec3()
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
    pub fn watch(&mut self, lab: &mut Lab, who: Option<usize>, subject: impl Fn(&mut Lab, usize) -> Entity) {
        let Some(seat) = who else {
            let world = lab.world();
            for (entity, guess) in self.guesses.remove(&world.tick()).unwrap_or_default().into_values() {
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
    /// The server's velocity of each thing, by tick.
    actual: BTreeMap<Tick, Vec<DVec3>>,
    /// For each seat and thing: where it was last drawn, and its velocities in the last two frames.
    drawn: BTreeMap<(usize, usize), (DVec3, [Vec<DVec3>; 2])>,
    pub metres: f64,
}

impl Jumps {
    pub fn new(things: Vec<Entity>, frame_rate: u32) -> Self {
        let (actual, drawn, metres) = Default::default();
        Self { things, frame_rate: frame_rate.into(), actual, drawn, metres }
    }

    /// To be called from `run_watching`.
    pub fn watch(&mut self, lab: &mut Lab, who: Option<usize>) {
        let Some(seat) = who else {
            let world = lab.world();
            self.actual.insert(world.tick(), self.things.iter().map(|&it| velocity_of(world, it)).collect());
            self.actual.retain(|&tick, _| world.tick().since(tick) < 120);
            return;
        };
        let positions: Vec<_> = lab.seat(seat).frame(|frame| self.things.iter().map(|&it| frame.pose(it)).collect());
        let client = lab.seat(seat).client();
        let world = client.simulation().unwrap().world();
        let shown = world.tick() - client.stats().lag as u64;
        for (at, (&thing, pose)) in self.things.iter().zip(positions).enumerate() {
            let now: Vec<DVec3> = match world.has::<Remote>(thing) {
                true => self.actual.range(shown - 2..=shown).map(|tick| tick.1[at]).collect(),
                false => vec![velocity_of(world, thing)],
            };
            let Some(position) = pose.map(|pose| pose.position).filter(|_| !now.is_empty()) else { continue };
            let (before, [older, newer]) = self.drawn.entry((seat, at)).or_insert((position, Default::default()));
            let moved = (position - std::mem::replace(before, position)) * self.frame_rate;
            // The frame may span a change of velocity, so any between two of them explains its move.
            let all = || older.iter().chain(&*newer).chain(&now);
            if moved != DVec3::ZERO {
                let misses = all().flat_map(|from| all().map(move |to| miss(moved, *from, *to)));
                self.metres = portable::max(self.metres, misses.fold(f64::MAX, portable::min) / self.frame_rate);
            }
            *older = std::mem::replace(newer, now);
        }
    }
}

fn miss(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = ((point - from).dot(to - from) / (to - from).length_squared()).clamp(0.0, 1.0);
    point.distance(from.lerp(to, if along.is_nan() { 0.0 } else { along }))
}
