//! The clients. Only the first simulates, and checks its view, since one core could not predict for
//! hundreds. The server sees the rest mispredict in every tick.

use crate::Outcome;
use crate::cases::Case;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tickwind::net::{Client, ClientSettings, Status};
use tickwind::prelude::*;
use tickwind::sim::Rules;
use tickwind::transport::{ConnectOptions, Link, Transport, connect_with};

/// They have all joined after this many frames.
const JOINING: usize = 200;

struct Bot {
    client: Client,
    link: Box<dyn Link>,
    yaw: f32,
}

/// What all the bots of a case share.
struct Crowd<'a> {
    case: Case,
    url: &'a str,
    rules: Arc<Rules>,
    began: Instant,
    datagram: Vec<u8>,
    rng: Rng,
}

/// Prints a line once all are playing, and goes on until standard input closes. In empty rooms they
/// come one at a time, and each leaves as soon as it plays.
pub fn run(case: Case, url: &str) -> Outcome {
    let (rules, began) = (case.game().into_rules(), Instant::now());
    let mut crowd = Crowd { case, url, rules, began, datagram: Vec::new(), rng: Rng::new(1) };
    if case == Case::EmptyRooms {
        for number in 0..case.bots() {
            let mut bot = [crowd.join(number)?];
            while crowd.play_a_frame(&mut bot)?.is_some() {}
            crowd.leave(&mut bot)?;
        }
        println!("playing");
        return Ok(());
    }
    let input = std::thread::spawn(|| std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
    let (mut bots, mut are_playing) = (Vec::new(), false);
    while !input.is_finished() {
        for number in (bots.len()..case.bots()).take(case.bots() / JOINING) {
            bots.push(crowd.join(number)?);
        }
        match crowd.play_a_frame(&mut bots)? {
            Some(status) if are_playing => return Err(format!("a bot is {status:?}").into()),
            None if bots.len() == case.bots() && !std::mem::replace(&mut are_playing, true) => {
                println!("playing");
            }
            _ => {}
        }
    }
    crowd.leave(&mut bots)
}

impl Crowd<'_> {
    fn join(&mut self, number: usize) -> Outcome<Bot> {
        let (mut settings, mut options) = (ClientSettings::default(), ConnectOptions::default());
        options.transport = Transport::WebSocket;
        settings.simulates = number == 0;
        settings.room = number.checked_rem(self.case.rooms()).map(|room| format!("room-{room}"));
        Ok(Bot {
            client: Client::new(self.rules.clone(), settings, self.began.elapsed()),
            link: Box::new(connect_with(self.url, &options)?),
            yaw: self.rng.range(-3.0..3.0),
        })
    }

    /// Gives the status of one that is not playing, if there is any.
    fn play_a_frame(&mut self, bots: &mut [Bot]) -> Outcome<Option<Status>> {
        let (now, frame) = (self.began.elapsed(), Duration::from_secs(1) / self.rules.tick_rate);
        for Bot { client, link, yaw } in &mut *bots {
            while let Some(waited) = link.receive(now, &mut self.datagram)? {
                client.receive(now.saturating_sub(waited), &self.datagram);
            }
            *yaw = (*yaw + self.rng.range(-0.2..0.2) + 3.1_f32).rem_euclid(6.2) - 3.1;
            let input = self.case.input(*yaw, &mut self.rng);
            client.update(now, |_, _, _| Some(input.clone()), |bytes| link.send(now, bytes));
            client.drain_events().for_each(drop);
        }
        let gone = self.began.elapsed().as_nanos() % frame.as_nanos();
        std::thread::sleep(frame - Duration::from_nanos(gone as u64));
        match bots.iter().map(|bot| bot.client.status()).find(|status| *status != Status::Playing) {
            Some(Status::Closed(reason)) => Err(format!("a bot was sent away: {reason}").into()),
            stray => Ok(stray),
        }
    }

    /// Fails if the first sees too little.
    fn leave(&self, bots: &mut [Bot]) -> Outcome {
        let in_view = bots[0].client.received().map_or(0, |world| world.query::<&Body>().count());
        for Bot { client, link, .. } in bots {
            client.leave("done", |bytes| link.send(self.began.elapsed(), bytes));
        }
        let least = if self.case.rooms() == 0 { 200 } else { 2 };
        if in_view < least {
            return Err(format!("the first bot sees only {in_view} bodies").into());
        }
        Ok(())
    }
}
