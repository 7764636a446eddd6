//! A load test: whole clients with no window, each steered by the game's bot function.

use super::arguments::Bots;
use super::joining::{self, Breaker};
use super::{Outcome, say};
use crate::Game;
use crate::game::Definition;
use crate::uplink::Uplink;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use tickwind_host::{Histogram, Signals, raise_descriptor_limit, read_token_key, since_1970};
use tickwind_math::Rng;
use tickwind_net::{ClientEvent, Status, sign_token};
use tickwind_sim::Assets;

/// With `--churn`, how long a bot that was turned away waits before it tries again.
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// A bot uses its token again if it has to rejoin.
const TOKEN_LIFE: Duration = Duration::from_secs(24 * 3600);

/// What the threads share.
struct Test<'a> {
    game: Definition,
    flags: &'a Bots,
    began: Instant,
    token_key: Option<Vec<u8>>,
    /// The match's files, once one bot has loaded them for all.
    assets: OnceLock<Assets>,
    /// Each in microseconds.
    join_time: Histogram,
    round_trip: Histogram,
    /// Each bot's count for each second.
    bytes_in: Histogram,
    bytes_out: Histogram,
    corrections: Histogram,
    resumes: AtomicU64,
    failures: AtomicU64,
    last_failure: Mutex<String>,
}

/// A place in the crowd, which one bot after another fills if they come and go.
struct Place {
    number: u16,
    rng: Rng,
    bot: Option<Bot>,
    /// When it is next filled, if ever.
    fill_at: Option<Duration>,
}

struct Bot {
    uplink: Uplink,
    breaker: Breaker,
    dialled_at: Duration,
    /// With `--churn`, when it next leaves or loses its link.
    until: Option<Duration>,
    /// The time, and its bytes in, bytes out and corrections, when they were last counted.
    counted: Option<(Duration, [u64; 3])>,
}

pub(super) fn run(game: Game, flags: &Bots) -> Outcome {
    if flags.remote.token.is_some() && flags.n > 1 {
        return Err("one token seats one bot; give --token-key to sign one for each".into());
    }
    let (join_time, round_trip, bytes_in, bytes_out, corrections) = Default::default();
    let (assets, resumes, failures, last_failure) = Default::default();
    let (game, began, signals) = (game.define(), Instant::now(), Signals::catch_stops()?);
    // A bot has a TCP and a UDP socket, and as many again while an old link closes.
    raise_descriptor_limit(1024 + 4 * u64::from(flags.n));
    let test = &Test {
        game,
        flags,
        began,
        token_key: flags.token_key.as_deref().map(read_token_key).transpose()?,
        assets,
        join_time,
        round_trip,
        bytes_in,
        bytes_out,
        corrections,
        resumes,
        failures,
        last_failure,
    };
    let end = flags.seconds.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds.into()));
    let going = &|| signals.stop_requests() == 0 && began.elapsed() < end;

    // The first goes alone, so that a server that takes nobody gives one error and not hundreds.
    let mut first = vec![Place::new(1)];
    test.drive(&mut first, &|| {
        going() && test.join_time.count() + test.failures.load(Relaxed) == 0
    });
    if test.join_time.count() == 0 {
        return Err(test.why_none_joined());
    }
    let share =
        |thread: u16| (2..=flags.n).filter(move |n| n % flags.threads == thread).map(Place::new);
    let remaining = std::thread::scope(|scope| {
        let others = (1..flags.threads).map(|thread| {
            let drive = move || test.drive(&mut share(thread).collect::<Vec<_>>(), going);
            scope.spawn(move || test.game.shell.runner.run(drive))
        });
        let others: Vec<_> = others.collect();
        first.extend(share(0));
        let here = test.drive(&mut first, going);
        here + others.into_iter().map(|thread| thread.join().unwrap_or(0)).sum::<usize>()
    });
    say(&test.summary(remaining));
    match test.failures.load(Relaxed) {
        0 => Ok(()),
        count => Err(format!(
            "{count} bots were turned away or cut off, the last because {}",
            test.last_failure()
        )),
    }
}

impl Place {
    fn new(number: u16) -> Self {
        Self { number, rng: Rng::new(number.into()), bot: None, fill_at: Some(Duration::ZERO) }
    }
}

impl Test<'_> {
    /// Runs frames while there is a bot to run, and says how many there are at the end.
    fn drive(&self, places: &mut [Place], going: &(impl Fn() -> bool + ?Sized)) -> usize {
        let frame = Duration::from_secs(1)
            / self.flags.frame_rate.map_or(self.game.rules.tick_rate, u32::from);
        while going() && places.iter().any(|place| place.bot.is_some() || place.fill_at.is_some()) {
            let now = self.began.elapsed();
            // One a frame, since connecting holds up the others.
            if let Some(place) =
                places.iter_mut().find(|place| place.fill_at.is_some_and(|at| at <= now))
            {
                place.fill_at = None;
                self.fill(place).unwrap_or_else(|reason| self.fail(place, reason));
            }
            for place in places.iter_mut() {
                self.update(place).unwrap_or_else(|reason| self.fail(place, reason));
            }
            std::thread::sleep((now + frame).saturating_sub(self.began.elapsed()));
        }
        places.iter().filter(|place| place.bot.is_some()).count()
    }

    fn fill(&self, place: &mut Place) -> Outcome {
        let (mut settings, now) = (self.game.shell.client.clone(), self.began.elapsed());
        settings.name = format!("Guest bot {}", place.number);
        settings.assets = self.assets.get().cloned().unwrap_or_default();
        if let Some(rooms) = self.flags.rooms {
            let turn = u32::from((place.number - 1) % rooms);
            let room = self.flags.churn.map_or(turn, |_| place.rng.below(rooms.into()));
            settings.room = Some(format!("room-{}", room + 1));
        }
        if let Some(key) = &self.token_key {
            let (game, expires) = (&self.game.rules.name, since_1970() + TOKEN_LIFE);
            settings.token = Some(sign_token(key, game, &settings.name, None, expires));
        }
        settings.guest_key = None;
        let (uplink, breaker) =
            joining::uplink(&self.game, &self.flags.remote, settings, place.rng.bits(), now)?;
        let until = self.stay(&mut place.rng);
        place.bot = Some(Bot { uplink, breaker, dialled_at: now, until, counted: None });
        Ok(())
    }

    fn stay(&self, rng: &mut Rng) -> Option<Duration> {
        let mean = Duration::from_secs(self.flags.churn?.into());
        Some(self.began.elapsed() + mean.mul_f32(rng.range(0.5..1.5)))
    }

    fn update(&self, place: &mut Place) -> Outcome {
        let (Some(bot), now) = (&mut place.bot, self.began.elapsed()) else { return Ok(()) };
        let bot_input = self.game.shell.bot_input.as_ref();
        bot.uplink.update(now, |simulation, _, me| Some(bot_input?(simulation.observer(), me)));
        for event in bot.uplink.client.drain_events().collect::<Vec<_>>() {
            match event {
                ClientEvent::Ready => {
                    self.join_time.add_time(now - bot.dialled_at);
                    let simulation = bot.uplink.client.simulation();
                    simulation
                        .map(|world| self.assets.get_or_init(|| world.observer().assets().clone()));
                    self.count(bot, now);
                }
                ClientEvent::Ping(_) if bot.counted.is_some() => self.count(bot, now),
                ClientEvent::Travelled(_) => (bot.dialled_at, bot.counted) = (now, None),
                ClientEvent::Resumed => _ = self.resumes.fetch_add(1, Relaxed),
                ClientEvent::Closed(reason) => return Err(reason),
                _ => {}
            }
        }
        if bot.until.is_some_and(|until| now >= until)
            && bot.uplink.client.status() == Status::Playing
        {
            // Half leave. The rest lose their link, and half of those come back on another.
            let (drops, returns) = (place.rng.chance(0.5), place.rng.chance(0.5));
            if drops {
                bot.breaker.break_link();
            }
            if drops && returns {
                bot.until = self.stay(&mut place.rng);
            } else {
                (place.bot, place.fill_at) = (None, Some(now));
            }
        }
        Ok(())
    }

    fn count(&self, bot: &mut Bot, now: Duration) {
        let stats = bot.uplink.client.stats();
        let counts = [stats.bytes_received, stats.bytes_sent, stats.corrections];
        let earlier = bot.counted.replace((now, counts));
        let Some((then, before)) = earlier.filter(|earlier| earlier.0 < now) else { return };
        let rate =
            |at: usize| ((counts[at] - before[at]) as f64 / (now - then).as_secs_f64()).round();
        self.round_trip.add_time(stats.round_trip);
        self.bytes_in.add(rate(0) as u64);
        self.bytes_out.add(rate(1) as u64);
        self.corrections.add(rate(2) as u64);
    }

    fn fail(&self, place: &mut Place, reason: String) {
        if self.join_time.count() > 0 {
            tracing::warn!(event = "out", "bot {} is out: {reason}", place.number);
        }
        self.failures.fetch_add(1, Relaxed);
        *self.last_failure.lock().unwrap_or_else(PoisonError::into_inner) = reason;
        place.bot = None;
        place.fill_at = self.flags.churn.map(|_| self.began.elapsed() + RETRY_AFTER);
    }

    fn last_failure(&self) -> String {
        self.last_failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn why_none_joined(&self) -> String {
        Some(self.last_failure())
            .filter(|reason| !reason.is_empty())
            .unwrap_or("no bot joined in time".into())
    }

    fn summary(&self, remaining: usize) -> String {
        let (joins, resumes) = (self.join_time.count(), self.resumes.load(Relaxed));
        let (failures, seconds) = (self.failures.load(Relaxed), self.began.elapsed().as_secs());
        let mut text = format!(
            "{remaining} bots after {seconds} s: {joins} joins, {resumes} resumes, {failures} failures\n\
             {:<16}{:>9}{:>9}{:>9}{:>9}",
            "", "p50", "p90", "p99", "max"
        );
        for (name, values, unit) in [
            ("join, ms", &self.join_time, 1000.0),
            ("round trip, ms", &self.round_trip, 1000.0),
            ("in, kB/s", &self.bytes_in, 1000.0),
            ("out, kB/s", &self.bytes_out, 1000.0),
            ("corrections/s", &self.corrections, 1.0),
        ] {
            let cell = |share| match values.count() {
                0 => format!("{:>9}", "-"),
                _ => format!("{:>9.1}", values.percentile(share) as f64 / unit),
            };
            text += &format!("\n{name:<16}{}", [0.5, 0.9, 0.99, 1.0].map(cell).concat());
        }
        text
    }
}
