//! The clients. Only the first simulates, and checks its view, since one core could not predict for
//! hundreds. The server sees the rest mispredict in every tick.

use crate::Outcome;
use crate::cases::Case;
use std::time::{Duration, Instant};
use tickwind::net::{Client, ClientSettings, Status};
use tickwind::prelude::*;
use tickwind::transport::{ConnectOptions, Link, Transport, connect_with};

/// They have all joined after this many frames.
const JOINING: usize = 200;

/// Prints a line once all are playing. They go on until standard input closes, or in empty rooms leave at once.
pub fn run(case: Case, url: &str) -> Outcome {
    let (rules, mut settings) = (case.game().into_rules(), ClientSettings::default());
    let mut options = ConnectOptions::default();
    options.transport = Transport::WebSocket;
    let input = std::thread::spawn(|| std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
    let (mut bots, mut datagram, mut rng) = (Vec::new(), Vec::new(), Rng::new(1));
    let (began, frame, mut are_playing) =
        (Instant::now(), Duration::from_secs(1) / rules.tick_rate, false);
    while !input.is_finished() {
        let now = began.elapsed();
        for number in (bots.len()..case.bots()).take(case.bots() / JOINING) {
            settings.simulates = number == 0;
            settings.room = number.checked_rem(case.rooms()).map(|room| format!("room-{room}"));
            let client = Client::new(rules.clone(), settings.clone(), now);
            bots.push((client, connect_with(url, &options)?, rng.range(-3.0..3.0)));
        }
        for (client, link, yaw) in &mut bots {
            while let Some(waited) = link.receive(now, &mut datagram)? {
                client.receive(now.saturating_sub(waited), &datagram);
            }
            *yaw = (*yaw + rng.range(-0.2..0.2) + 3.1_f32).rem_euclid(6.2) - 3.1;
            let input = case.input(*yaw, &mut rng);
            client.update(now, |_, _, _| Some(input.clone()), |bytes| link.send(now, bytes));
            client.drain_events().for_each(drop);
        }
        let stray = bots.iter().map(|bot| bot.0.status()).find(|status| *status != Status::Playing);
        match stray {
            Some(status) if are_playing || matches!(status, Status::Closed(_)) => {
                return Err(format!("a bot is {status:?}").into());
            }
            None if bots.len() == case.bots() && !std::mem::replace(&mut are_playing, true) => {
                println!("playing");
            }
            _ => {}
        }
        if are_playing && case == Case::EmptyRooms {
            break;
        }
        std::thread::sleep(
            frame - Duration::from_nanos((began.elapsed().as_nanos() % frame.as_nanos()) as u64),
        );
    }
    let in_view = bots[0].0.received().map_or(0, |world| world.query::<&Body>().count());
    for (client, link, _) in &mut bots {
        client.leave("done", |bytes| link.send(began.elapsed(), bytes));
    }
    let least = if case.rooms() == 0 { 200 } else { 2 };
    if in_view < least {
        Err(format!("the first bot sees only {in_view} bodies").into())
    } else {
        Ok(())
    }
}
