//! The last minutes of a room, from which a replay can be made although nothing was recorded.
//!
//! Recording costs every change in every tick. A simulation is exact, so this keeps only a starting
//! point and the orders since, and runs them again for a recorder if a replay is ever wanted.

use crate::Outcome;
use crate::native::worlds::Origin;
use std::sync::Arc;
use tickwind_ecs::wire::{BitReader, BitWriter, Data};
use tickwind_sim::{Assets, Order, Rules};

/// The orders of a run of ticks.
#[derive(Default)]
pub(super) struct OrderLog {
    bits: BitWriter,
    ticks: u64,
}

impl OrderLog {
    pub fn push_tick(&mut self, orders: &[Order]) {
        orders.len().write(&mut self.bits);
        orders.iter().for_each(|order| order.write(&mut self.bits));
        self.ticks += 1;
    }
}

/// The last two starting points, so that a replay is never only a moment long.
pub(super) struct BlackBox {
    /// With the orders that lead from it to `latest`.
    previous: Option<(Origin, OrderLog)>,
    /// `None` if the orders since it are not all known.
    latest: Option<Origin>,
}

impl BlackBox {
    pub fn new(origin: Origin) -> Self {
        Self { previous: None, latest: Some(origin) }
    }

    /// Adds a starting point, which `orders` led to from the last.
    pub fn advance(&mut self, orders: OrderLog, origin: Origin) {
        self.previous = self.latest.replace(origin).map(|previous| (previous, orders));
    }

    pub fn clear(&mut self) {
        (self.previous, self.latest) = (None, None);
    }

    /// A replay that ends with the last tick of `recent`, the orders since the latest starting point.
    pub fn replay(
        &self,
        recent: &OrderLog,
        rules: &Arc<Rules>,
        assets: Assets,
    ) -> Outcome<Vec<u8>> {
        let origin = self.previous.as_ref().map(|previous| &previous.0).or(self.latest.as_ref());
        let origin = origin.ok_or("its last snapshot failed")?;
        let mut simulation = origin.simulation(rules, assets).map_err(|error| error.to_string())?;
        let mut recorder = origin.recorder(&mut simulation);
        for log in self.previous.iter().map(|previous| &previous.1).chain([recent]) {
            let mut input = BitReader::new(log.bits.as_bytes());
            for _ in 0..log.ticks {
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
