//! The `net` suite: 100 clients watch 1,000 entities at 30 Hz, over a round trip of 100 ms.
//! Only the server's replication is timed, acknowledgements and interest included.

mod crowd;
mod delay;
mod on_replicon;
mod on_tickwind;

use anyhow::Result;
use crowd::{Crowd, Moment};
use harness::Figures;

const RATE: u32 = 30;
const CLIENTS: usize = 100;
const TICKS_PER_TURN: usize = 10;
const WARMING_TURNS: usize = 9;
const MEASURED_TURNS: usize = 15;
const SETTLING_TURNS: usize = 4;

trait Engine {
    /// Moves the entities, if there is a `next` moment, and runs a tick on the server and each client.
    /// Returns the server's milliseconds of replication, and the bytes that it sent.
    fn tick(&mut self, next: Option<&Moment>) -> (f64, usize);
    /// Fails unless each client holds `crowd` as far as it should see them. The first members are
    /// where the clients look from. Returns how many each holds, on average.
    fn check(&mut self, crowd: &Moment) -> Result<f64>;
}

fn main() -> Result<()> {
    let (mut figures, only) = (Figures::new(), std::env::args().nth(2));
    for (name, radius, moving) in
        [("all", None, true), ("near", Some(23.0), true), ("idle", None, false)]
    {
        if only.as_ref().is_none_or(|only| only == name) {
            run_case(name, radius, moving, &mut figures)?;
        }
    }
    harness::hand_in(&figures)
}

fn run_case(name: &str, radius: Option<f64>, moving: bool, figures: &mut Figures) -> Result<()> {
    let mut crowd = Crowd::new(1000);
    let mut engines: [Box<dyn Engine>; 2] = [
        Box::new(on_tickwind::Tickwind::new(&crowd.now, radius)),
        Box::new(on_replicon::Replicon::new(&crowd.now, radius)),
    ];
    let mut play = |turns: usize, moving: bool| {
        let mut totals = [(0.0, 0.0); 2];
        for _ in 0..turns {
            let ticks: Vec<_> = (0..TICKS_PER_TURN).map(|_| moving.then(|| crowd.step())).collect();
            for (engine, total) in engines.iter_mut().zip(&mut totals) {
                for (ms, bytes) in ticks.iter().map(|next| engine.tick(next.as_ref())) {
                    *total = (total.0 + ms, total.1 + bytes as f64);
                }
            }
        }
        let ticks = (turns * TICKS_PER_TURN) as f64;
        totals
            .map(|(ms, bytes)| (ms / ticks, bytes / ticks * f64::from(RATE) / CLIENTS as f64 / 1e3))
    };
    play(WARMING_TURNS, moving);
    let costs = play(MEASURED_TURNS, moving);
    play(SETTLING_TURNS, false);

    for ((engine, label), (ms, kb)) in engines.iter_mut().zip(["tickwind", "replicon"]).zip(costs) {
        let seen = engine.check(&crowd.now)?;
        println!(
            "{name:<5}{label:<9}{ms:>8.3} ms a tick{kb:>8.1} kB/s a client{seen:>7.0} in view"
        );
        figures.insert(format!("net.{name}.{label}_ms"), ms);
        figures.insert(format!("net.{name}.{label}_kb_per_s"), kb);
    }
    figures.insert(format!("net.{name}_time_ratio"), costs[0].0 / costs[1].0);
    figures.insert(format!("net.{name}_kb_per_s"), costs[0].1);
    Ok(())
}
