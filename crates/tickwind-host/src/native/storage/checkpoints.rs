//! A room's periodic snapshots. Each is copied a slice per tick, and then encoded on another
//! thread, once, for both the black box and the save file.

use super::SaveFile;
use super::black_box::{BlackBox, OrderLog};
use crate::Outcome;
use crate::native::worlds::Origin;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_sim::files::{FileError, Snapshot};
use tickwind_sim::{Assets, Order, Rules, Simulation};
use tickwind_workers::Duty;
use tracing::{Span, error};

/// A save that has not been written after this long counts as failed.
const WRITE_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Checkpoints {
    black_box: Arc<Mutex<BlackBox>>,
    /// The orders since the last snapshot.
    orders: OrderLog,
    file: Option<Arc<SaveFile>>,
    interval: Duration,
    slices_per_tick: u32,
    stage: Stage,
}

enum Stage {
    /// Until this time.
    Waiting(Duration),
    Copying,
    /// The thread that encodes and writes, and when it began or was last reported late.
    Writing(JoinHandle<Result<(), FileError>>, Duration),
}

impl Checkpoints {
    /// With a `file`, the first snapshot is taken at once, so that one that cannot be written is
    /// known of from the start.
    pub fn new(
        origin: Origin,
        file: Option<Arc<SaveFile>>,
        (interval, slices_per_tick): (Duration, u32),
        now: Duration,
    ) -> Self {
        let stage = Stage::Waiting(if file.is_some() { now } else { now + interval });
        let black_box = Arc::new(Mutex::new(BlackBox::new(origin)));
        Self { black_box, orders: OrderLog::default(), file, interval, slices_per_tick, stage }
    }

    /// Call it after every tick, with that tick's orders.
    pub fn after_tick(&mut self, simulation: &mut Simulation, orders: &[Order], now: Duration) {
        self.orders.push_tick(orders);
        self.advance(simulation, now);
    }

    /// The same while no tick runs.
    pub fn advance(&mut self, simulation: &mut Simulation, now: Duration) {
        match &mut self.stage {
            Stage::Waiting(until) if now >= *until && !simulation.is_saving() => {
                simulation.begin_save();
                self.stage = Stage::Copying;
            }
            Stage::Waiting(_) => {}
            Stage::Copying => {
                if let Some(snapshot) =
                    (0..self.slices_per_tick).find_map(|_| simulation.poll_save())
                {
                    self.write_in_background(snapshot, now);
                }
            }
            Stage::Writing(thread, began) if thread.is_finished() => {
                let next = *began + self.interval;
                self.wait_for_writer(next);
            }
            Stage::Writing(_, began) if now >= *began + WRITE_TIMEOUT => {
                *began = now;
                self.report_failure("the disk has not answered for two minutes".into());
            }
            Stage::Writing(..) => {}
        }
    }

    fn write_in_background(&mut self, snapshot: Snapshot, now: Duration) {
        let (black_box, file, span) = (self.black_box.clone(), self.file.clone(), Span::current());
        let orders = std::mem::take(&mut self.orders);
        let write = move || {
            Duty::Background.take_up();
            let bytes = Bytes::from(snapshot.into_bytes()?);
            let mut black_box = black_box.lock().unwrap_or_else(PoisonError::into_inner);
            black_box.advance(orders, Origin::Save(bytes.clone()));
            file.inspect(|file| span.in_scope(|| file.write(&bytes)));
            Ok(())
        };
        match thread::Builder::new().name("checkpoint".into()).spawn(write) {
            Ok(thread) => self.stage = Stage::Writing(thread, now),
            Err(error) => {
                self.stage = Stage::Waiting(now + self.interval);
                self.lose_snapshot(format!("cannot start a thread: {error}"));
            }
        }
    }

    fn wait_for_writer(&mut self, next: Duration) {
        if let Stage::Writing(thread, _) = std::mem::replace(&mut self.stage, Stage::Waiting(next))
        {
            match thread.join() {
                Ok(Ok(())) => {}
                Ok(Err(error)) => self.lose_snapshot(error.to_string()),
                Err(_) => self.lose_snapshot("encoding it panicked".into()),
            }
        }
    }

    /// The orders that went with the snapshot are gone too, so the black box has a gap.
    fn lose_snapshot(&mut self, reason: String) {
        self.black_box.lock().unwrap_or_else(PoisonError::into_inner).clear();
        self.report_failure(reason);
    }

    fn report_failure(&self, reason: String) {
        match &self.file {
            Some(file) => file.report_failure(reason),
            None => error!(event = "unsaved", reason, "a panic would leave no replay: {reason}"),
        }
    }

    /// Waits for the snapshot that is being written, if any, and takes no more.
    pub fn stop(&mut self) {
        self.wait_for_writer(Duration::MAX);
    }

    /// A replay of the last minutes, up to the last whole tick. Call [`stop`](Self::stop) first.
    pub fn replay(&self, rules: &Arc<Rules>, assets: Assets) -> Outcome<Vec<u8>> {
        let black_box = self.black_box.lock().unwrap_or_else(PoisonError::into_inner);
        black_box.replay(&self.orders, rules, assets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_ecs::Tick;
    use tickwind_math::Pose;
    use tickwind_sim::{Body, Collider, PlayerId, files::Replay};

    #[test]
    fn a_replay_from_a_later_snapshot_ends_in_the_state_that_the_room_had() {
        let mut rules = Rules::new("box");
        let ball = || (Body::dynamic(Collider::Sphere(1.0)), Pose::IDENTITY);
        rules.on_join(move |game, player| game.insert(player, ball()));
        let (rules, origin) = (Arc::new(rules), Origin::Start(7.into()));
        let mut simulation = origin.simulation(&rules, Assets::default()).unwrap();
        let mut checkpoints =
            Checkpoints::new(origin, None, (Duration::from_secs(30), 1), Duration::ZERO);
        let mut snapshots: Vec<Tick> = Vec::new();
        for tick in 0..200 {
            let orders = [Order::Join(PlayerId(tick / 19), "A".into())];
            simulation.step(&orders).unwrap();
            checkpoints.after_tick(&mut simulation, &orders, Duration::from_secs(tick.into()));
            if let Stage::Writing(thread, _) = &checkpoints.stage {
                snapshots.push(simulation.tick());
                while !thread.is_finished() {
                    thread::yield_now();
                }
            }
        }
        checkpoints.stop();
        assert!(snapshots.len() > 2);
        let replay = Replay::open(checkpoints.replay(&rules, Assets::default()).unwrap()).unwrap();
        assert_eq!(replay.ticks(), snapshots[snapshots.len() - 2]..=simulation.tick());
        assert_eq!(replay.verify(&rules).unwrap(), simulation.hash());
    }
}
