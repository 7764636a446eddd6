//! The last minutes of a room that is not being recorded, from which a replay can still be made.
//!
//! Recording costs every change in every tick. A simulation is exact, so this keeps only a starting
//! point and the orders since, and runs them again for a recorder if a replay is ever wanted.

use crate::launch::native::hosting::Origin;
use crate::launch::native::{Outcome, log};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tickwind_ecs::wire::{BitReader, BitWriter, Data};
use tickwind_sim::files::Recorder;
use tickwind_sim::{Order, Rules, Simulation};

/// The least time between two starting points, and so the least that a replay shows.
const MIN_STRETCH: Duration = Duration::from_secs(60);
/// A stretch also lasts this many times as long as its save took, to keep a large world's cheap.
const STRETCH_PER_SAVE_TIME: u32 = 1000;
/// A game that cannot be saved has only its first starting point. Past this, it is given up.
const MAX_ORDER_BYTES: usize = 16 << 20;

struct Stretch {
    origin: Origin,
    orders: BitWriter,
    ticks: u64,
}

pub(super) struct BlackBox {
    /// The present stretch is last. There are at most two.
    stretches: Vec<Stretch>,
    next_save: Instant,
    /// Why the last save failed.
    unsaved: String,
}

impl BlackBox {
    pub fn new(origin: Origin) -> Self {
        let stretches = vec![Stretch { origin, orders: BitWriter::new(), ticks: 0 }];
        Self { stretches, next_save: Instant::now() + MIN_STRETCH, unsaved: String::new() }
    }

    /// Takes in the tick that has just run.
    pub fn note(&mut self, (simulation, orders): (&mut Simulation, &[Order]), room: &str) {
        if let Some(stretch) = self.stretches.last_mut() {
            orders.len().write(&mut stretch.orders);
            orders.iter().for_each(|order| order.write(&mut stretch.orders));
            stretch.ticks += 1;
            if !self.unsaved.is_empty() && stretch.orders.as_bytes().len() > MAX_ORDER_BYTES {
                self.stretches.clear();
                let text = format!("a panic would no longer leave a replay: {}", self.unsaved);
                log::warning("unsaved").room(room).write(text);
            }
        }
        if Instant::now() >= self.next_save {
            self.begin_stretch(simulation);
        }
    }

    fn begin_stretch(&mut self, simulation: &Simulation) {
        let began = Instant::now();
        match simulation.save() {
            Ok(save) => {
                self.stretches.drain(..self.stretches.len().saturating_sub(1));
                let origin = Origin::Save(save.into());
                self.stretches.push(Stretch { origin, orders: BitWriter::new(), ticks: 0 });
                self.unsaved.clear();
            }
            Err(error) => self.unsaved = error.to_string(),
        }
        self.next_save = Instant::now() + MIN_STRETCH.max(began.elapsed() * STRETCH_PER_SAVE_TIME);
    }

    /// A replay that ends with the last whole tick.
    pub fn replay(self, rules: &Arc<Rules>) -> Outcome<Vec<u8>> {
        let origin = &self.stretches.first().ok_or(self.unsaved)?.origin;
        let mut simulation = origin.simulation(rules).map_err(|error| error.to_string())?;
        let mut recorder = Recorder::new(&mut simulation, origin.save());
        for stretch in &self.stretches {
            let mut input = BitReader::new(stretch.orders.as_bytes());
            for _ in 0..stretch.ticks {
                let orders = usize::read(&mut input).and_then(|count| {
                    (0..count).map(|_| Order::read(&mut input)).collect::<Result<Vec<_>, _>>()
                });
                let orders = orders.map_err(|error| error.to_string())?;
                simulation.step(&orders).map_err(|desync| desync.to_string())?;
                simulation.drain_outgoing().for_each(drop);
                recorder.record(&mut simulation, &orders);
            }
        }
        Ok(recorder.take())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;
    use tickwind_sim::{Assets, files::Replay};

    #[test]
    fn a_replay_from_a_later_starting_point_ends_in_the_state_that_the_room_had() {
        let ball = || (Body::dynamic(Collider::Sphere(1.0)), Pose::IDENTITY);
        let rules =
            Game::new("box").on_join(move |game, player| game.insert(player, ball())).into_rules();
        let origin = Origin::Start(Assets::default(), 7.into());
        let mut simulation = origin.simulation(&rules).unwrap();
        let mut black_box = BlackBox::new(origin);
        for tick in 0..100 {
            let orders = [Order::Join(PlayerId(tick / 9), "A".into())];
            simulation.step(&orders).unwrap();
            if tick % 30 == 29 {
                black_box.next_save = Instant::now();
            }
            black_box.note((&mut simulation, &orders), "main");
        }
        let replay = Replay::open(black_box.replay(&rules).unwrap()).unwrap();
        assert_eq!(replay.ticks(), Tick(61)..=Tick(101));
        assert_eq!(replay.verify(&rules).unwrap(), simulation.hash());
    }
}
