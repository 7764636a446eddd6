//! One room's thread: its world, its loop and its end.

use super::status::{RoomId, RoomStatus};
use super::{Shared, lobby};
use crate::native::storage::{Checkpoints, SaveFile, write_atomically};
use crate::{Hub, Outcome, Recording, log, since_1970};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tickwind_net::reason::{ROOM_FAILED, STOPPED};
use tickwind_net::{Identity, MAIN_ROOM, PlayerStats, ServerEvent};
use tickwind_sim::{Pacer, PlayerId};
use tickwind_transport::{Link, Simulated};
use tracing::{error, info, info_span, warn};

/// How often a room with no save file takes a snapshot, for the replay of a panic.
const SNAPSHOT_EVERY: Duration = Duration::from_secs(60);
const REPORT_EVERY: Duration = Duration::from_millis(100);
/// A room that runs no tick for this long has stalled. The slowest games tick once a second.
const TICK_TIMEOUT: Duration = Duration::from_secs(5);
/// The same while it builds its world, or writes its files.
const WORK_TIMEOUT: Duration = Duration::from_secs(120);
/// `main` has recovered from its faults once it has run this long with players, or without, since
/// some faults need a player.
const STABLE_WITH_PLAYERS: Duration = Duration::from_secs(10);
const STABLE_WHEN_EMPTY: Duration = Duration::from_secs(60);
/// How often simulated links are polled between ticks, since only polling moves their packets.
const SIMULATED_POLL: Duration = Duration::from_millis(2);
/// An empty room in which nothing has changed for this long stops ticking, until someone comes.
const PAUSE_AFTER: Duration = Duration::from_secs(2);
/// As much as a first thread has, on which the game ran when it was tried alone.
const STACK_BYTES: usize = 8 << 20;
/// Later panics leave no replay, so that a fault that anyone can set off cannot fill the disk.
const MAX_REPLAYS_OF_PANICS: u64 = 100;
const THREAD_PREFIX: &str = "room ";

/// From the lobby to a room.
pub(super) enum Command {
    /// There are links in the room's queue.
    Admit,
    Announce(String),
    /// This player is joining another room.
    Evict(Identity),
    /// Asks for a sign that it runs.
    Ping(Sender<()>),
}

pub(super) fn seats_for_guests(shared: &Shared) -> usize {
    let game = &shared.worlds.game;
    game.settings.max_players.min(PlayerId::LIMIT).saturating_sub(game.bots)
}

/// Starts a room, which runs until the sender is dropped.
pub(super) fn spawn(
    shared: &Arc<Shared>,
    name: &str,
) -> Outcome<(RoomId, Sender<Command>, JoinHandle<Outcome>)> {
    let (id, (sender, commands)) = (shared.status.counters.rooms_opened.add(1), mpsc::channel());
    let (due, free_seats) = (shared.status.now() + WORK_TIMEOUT, seats_for_guests(shared));
    let status = RoomStatus { name: name.into(), due, free_seats, ..RoomStatus::default() };
    shared.status.rooms().insert(id, status);
    let thread = thread::Builder::new().name(format!("{THREAD_PREFIX}{name}"));
    let (own_shared, name) = (shared.clone(), name.to_owned());
    match thread.stack_size(STACK_BYTES).spawn(move || supervise(&own_shared, id, &name, commands))
    {
        Ok(thread) => Ok((id, sender, thread)),
        Err(error) => {
            shared.status.rooms().remove(&id);
            Err(format!("the server cannot open a room: {error}"))
        }
    }
}

/// Puts a room's panic in the log, and not just on standard error.
pub(super) fn log_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !thread::current().name().is_some_and(|name| name.starts_with(THREAD_PREFIX)) {
            return usual(panic);
        }
        let trace = Backtrace::capture();
        let backtrace = (trace.status() == BacktraceStatus::Captured).then(|| trace.to_string());
        error!(event = "panic", backtrace, "the game {panic}");
    }));
}

/// Runs a room from its opening to its end, and contains its panics. An error is returned, and so
/// fails the server, only for the first room and for the last tick of `main`. Others are logged.
fn supervise(shared: &Shared, id: RoomId, name: &str, commands: Receiver<Command>) -> Outcome {
    let (_span, status) = (info_span!("room", room = name).entered(), &shared.status);
    let allow_work =
        || _ = status.rooms().entry(id).and_modify(|room| room.due = status.now() + WORK_TIMEOUT);
    let (mut room, mut is_closing) = (None, false);
    let ran = panic::catch_unwind(AssertUnwindSafe(|| {
        let room = room.insert(Room::open(shared, id, name)?);
        let ran = room.run(&commands);
        allow_work();
        is_closing = true;
        ran.and(room.close())
    }));
    allow_work();
    // The name can be opened again once this room has ended, so its save must be on disk first.
    room.iter_mut().for_each(Room::finish_saving);
    if name == MAIN_ROOM && !matches!(ran, Ok(Ok(()))) {
        status.main_failures.add(1);
    }
    let queue = status.rooms().get_mut(&id).map(|room| {
        (room.ended, room.guests) = (true, Vec::new());
        std::mem::take(&mut room.queue)
    });
    queue
        .into_iter()
        .flatten()
        .for_each(|arrival| lobby::refuse(shared, arrival.link, ROOM_FAILED));
    drop(commands);
    match ran {
        Err(_) => {
            let earlier = status.counters.panics.add(1);
            room.into_iter().for_each(|room| room.abandon(earlier < MAX_REPLAYS_OF_PANICS));
            if is_closing && name == MAIN_ROOM {
                return Err("the game panicked as it closed, before its players had left".into());
            }
        }
        Ok(Err(error)) if id > 0 => error!(event = "failed", "{error}"),
        Ok(outcome) => return outcome,
    }
    Ok(())
}

struct Room<'a> {
    shared: &'a Shared,
    id: RoomId,
    name: &'a str,
    hub: Hub,
    recording: Option<Recording>,
    checkpoints: Checkpoints,
    save: Option<&'a SaveFile>,
    /// The world as the room closed, until it is written.
    last_save: Option<Vec<u8>>,
    links_so_far: u64,
    opened_at: Duration,
    /// When it was last seen with no player.
    empty_at: Duration,
    /// While nobody is there: the world's hash, and when it became so.
    still: Option<(u64, Duration)>,
    /// Each player's counts as they were last added to the server's.
    counted: BTreeMap<PlayerId, PlayerStats>,
}

impl<'a> Room<'a> {
    fn open(shared: &'a Shared, id: RoomId, name: &'a str) -> Outcome<Self> {
        let (options, status) = (&shared.options, &shared.status);
        let save = shared.save.as_ref().filter(|_| name == MAIN_ROOM);
        let mut stored = match save {
            Some(file) => {
                file.read(shared.worlds.game.rules.build())?.map(|bytes| (file.path(), bytes))
            }
            None => None,
        };
        let mut seats = None;
        if let Some((handed, world)) = shared.handover.as_ref().and_then(|folder| folder.take(name))
        {
            // A room that is saved must lose nothing, so it is loaded as strictly as ever.
            match if save.is_some() { Ok(world) } else { shared.worlds.migrate(name, &world) } {
                Ok(world) => {
                    stored = Some((save.map_or(Path::new(name), |file| file.path()), world));
                    seats = Some((handed, status.now()));
                }
                Err(cause) => warn!(event = "restarted", "the match starts afresh: {cause}"),
            }
        }
        // A main room that opens again after a panic leaves the evidence where the log said it is.
        let given = options.world.record.clone().filter(|_| id == 0);
        let record = given.is_some() || options.record_all;
        let (hub, origin) =
            shared.worlds.open_from(name, stored, seats, record, status.started_at)?;

        let start = |path: PathBuf| {
            let limit = u64::from(options.world.record_limit) * 1_000_000;
            Recording::start_with(&path, limit, shared.reserve.clone())
        };
        let recording = match given {
            Some(path) => Some(start(path)?),
            None if record => (replay_path(shared, name, id).and_then(start))
                .inspect_err(|reason| error!(event = "unrecorded", reason, "{reason}"))
                .ok(),
            None => None,
        };
        let interval =
            save.map_or(SNAPSHOT_EVERY, |_| Duration::from_secs(options.save_every.into()));
        let now = status.now();
        info!(event = "opened", "opened");
        Ok(Self {
            shared,
            id,
            name,
            hub,
            recording,
            checkpoints: Checkpoints::new(origin, save.cloned(), interval, now),
            save: save.map(Arc::as_ref),
            last_save: None,
            links_so_far: 0,
            opened_at: now,
            empty_at: now,
            still: None,
            counted: BTreeMap::new(),
        })
    }

    fn run(&mut self, commands: &Receiver<Command>) -> Outcome {
        let status = &self.shared.status;
        let mut pacer = Pacer::new(self.shared.worlds.game.rules.tick_rate);
        let (mut before, mut reported_at) = (status.now(), status.now());
        self.report();
        loop {
            let now = status.now();
            let due = pacer.advance(now - std::mem::replace(&mut before, now));
            if let ticks @ 1.. = due.skipped {
                status.counters.skipped_ticks.add(ticks);
                warn!(
                    event = "skipped",
                    ticks, "the server fell behind, and skipped {ticks} ticks"
                );
            }
            for _ in 0..due.ticks {
                self.tick()?;
                if status.now() >= reported_at + REPORT_EVERY {
                    reported_at = status.now();
                    self.report();
                }
            }
            if self.is_idle(now) {
                self.report();
                status.rooms().entry(self.id).and_modify(|room| room.due = Duration::MAX);
                let Ok(command) = commands.recv() else { return Ok(()) };
                self.report();
                self.handle(command);
                before = status.now();
                continue;
            }
            let mut wait = pacer.until_next_tick().saturating_sub(status.now() - now);
            if self.shared.conditions.is_some() {
                self.hub.poll(status.now(), None);
                wait = wait.min(SIMULATED_POLL);
            }
            match commands.recv_timeout(wait) {
                Ok(command) => self.handle(command),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            commands.try_iter().for_each(|command| self.handle(command));
        }
    }

    /// Whether it has been empty and still for long enough to pause. `main` never is, since its
    /// saves and the server's health rest on its ticks.
    fn is_idle(&mut self, now: Duration) -> bool {
        let is_empty = self.name != MAIN_ROOM && self.hub.is_empty();
        let hash = is_empty.then(|| self.hub.server.simulation().world().hash());
        if self.still.map(|(before, _)| before) != hash {
            self.still = hash.map(|hash| (hash, now));
        }
        self.still.is_some_and(|(_, since)| now >= since + PAUSE_AFTER)
    }

    fn tick(&mut self) -> Outcome {
        let status = &self.shared.status;
        let began = status.now();
        self.hub.holds_travellers = status.is_draining();
        self.hub.tick(began).map_err(|desync| desync.to_string())?;
        let (simulation, orders) = self.hub.server.last_tick();
        self.checkpoints.after_tick(simulation, orders, began);
        self.pass_on_output();
        status.counters.tick_time.add_time(status.now() - began);
        Ok(())
    }

    /// Hands the hub's events to the log and the counters, and its recorded bytes to their file.
    fn pass_on_output(&mut self) {
        let counters = &self.shared.status.counters;
        for event in self.hub.events.drain(..) {
            log::server_event(&event);
            match event {
                ServerEvent::Joined(..) => _ = counters.joins.add(1),
                ServerEvent::Resumed(_) => _ = counters.resumes.add(1),
                ServerEvent::Refused(..) => _ = counters.refused_clients.add(1),
                ServerEvent::Error(_) => _ = counters.faults.add(1),
                ServerEvent::Left(player, _) => _ = self.counted.remove(&player),
                _ => {}
            }
        }
        if self.hub.recorder.is_some()
            && !self.recording.as_mut().is_some_and(|file| file.append(self.hub.take_recorded()))
        {
            self.hub.recorder = None;
            counters.stopped_recordings.add(1);
        }
    }

    fn handle(&mut self, command: Command) {
        match command {
            Command::Admit => self.admit_queue(),
            Command::Announce(text) => self.hub.server.announce(&text),
            Command::Evict(player) => self.hub.server.evict(player, self.shared.status.now()),
            Command::Ping(answer) => _ = answer.send(()),
        }
    }

    fn admit_queue(&mut self) {
        let status = &self.shared.status;
        let queue = status.rooms().get_mut(&self.id).map(|room| {
            room.unreported += room.queue.len();
            std::mem::take(&mut room.queue)
        });
        for arrival in queue.into_iter().flatten() {
            self.links_so_far += 1;
            let link: Box<dyn Link> = match self.shared.conditions {
                Some(bad) => Box::new(Simulated::new(arrival.link, bad, self.links_so_far)),
                None => Box::new(arrival.link),
            };
            let peer = self.hub.add_link(status.now(), link);
            self.hub.server.receive(peer, status.now(), &arrival.hello);
        }
    }

    fn report(&mut self) {
        let (status, server) = (&self.shared.status, &self.hub.server);
        let counters = &status.counters;
        counters.bytes_sent.add(std::mem::take(&mut self.hub.bytes_sent));
        counters.bytes_received.add(std::mem::take(&mut self.hub.bytes_received));
        for (player, now) in
            server.guests().filter_map(|player| Some((player, server.stats(player)?)))
        {
            let then = self.counted.insert(player, now).unwrap_or_default();
            counters.late_inputs.add(now.late_inputs.saturating_sub(then.late_inputs));
            counters.refused_inputs.add(now.refused_inputs.saturating_sub(then.refused_inputs));
            counters
                .refused_messages
                .add(now.refused_messages.saturating_sub(then.refused_messages));
            counters.refused_packets.add(now.refused_packets.saturating_sub(then.refused_packets));
        }
        let (guests, now): (Vec<_>, _) = (server.guests().collect(), status.now());
        if guests.is_empty() {
            self.empty_at = now;
        }
        if self.name == MAIN_ROOM
            && (now >= self.empty_at + STABLE_WITH_PLAYERS
                || now >= self.opened_at + STABLE_WHEN_EMPTY)
        {
            status.main_failures.set(0);
        }
        let free_seats = server.free_seats();
        status.rooms().entry(self.id).and_modify(|room| {
            (room.guests, room.free_seats, room.unreported) = (guests, free_seats, 0);
            room.due = now + TICK_TIMEOUT;
        });
    }

    /// Has every player leave, in one last tick, and takes the save that follows it.
    fn close(&mut self) -> Outcome {
        self.hand_over();
        // This one is written only if that tick panics.
        self.take_last_save();
        let tick = self.hub.server.simulation().tick();
        let closed = self.hub.close(self.shared.status.now(), STOPPED);
        self.pass_on_output();
        if self.hub.server.simulation().tick() != tick {
            self.take_last_save();
        }
        info!(event = "closed", "closed");
        closed.map_err(|desync| desync.to_string())
    }

    /// When the whole server stops, leaves the world and its players for the next one.
    fn hand_over(&mut self) {
        let (shared, server) = (self.shared, &mut self.hub.server);
        let Some(folder) = shared.handover.as_ref().filter(|_| shared.status.is_draining()) else {
            return;
        };
        let save = server.simulation().save().map_err(|error| error.to_string());
        let handed = save
            .and_then(|save| folder.put(self.name, server.hand_over(shared.status.now()), save));
        handed.unwrap_or_else(|cause| warn!(event = "restarted", "the match is not kept: {cause}"));
    }

    fn take_last_save(&mut self) {
        let Some(file) = self.save else { return };
        match self.hub.server.simulation().save() {
            Ok(bytes) => self.last_save = Some(bytes),
            Err(error) => file.report_failure(error.to_string()),
        }
    }

    fn finish_saving(&mut self) {
        self.checkpoints.stop();
        if let Some((file, bytes)) = self.save.zip(self.last_save.take()) {
            file.write(&bytes);
        }
    }

    /// After a panic, when the world may be half-changed: it is neither saved nor run again.
    fn abandon(mut self, keep_replay: bool) {
        self.hub.disconnect_all(self.shared.status.now(), ROOM_FAILED);
        let kept = match self.recording.as_mut().and_then(Recording::finish) {
            Some(path) => Ok(path),
            None if keep_replay => self.write_black_box(),
            None => Err("too many rooms have panicked".into()),
        };
        match kept.map(|path| path.display().to_string()) {
            Ok(replay) => error!(event = "ended", replay, "ended; its replay is {replay}"),
            Err(error) => error!(event = "ended", "ended with no replay: {error}"),
        }
    }

    fn write_black_box(&self) -> Outcome<PathBuf> {
        let (shared, worlds) = (self.shared, &self.shared.worlds);
        let bytes = self.checkpoints.replay(&worlds.game.rules, worlds.assets_of(self.name))?;
        let path = replay_path(shared, self.name, self.id)?;
        shared.reserve.check(&shared.options.replays, bytes.len())?;
        write_atomically(&path, &bytes, true).map(|_| path)
    }
}

fn replay_path(shared: &Shared, name: &str, id: RoomId) -> Outcome<PathBuf> {
    let folder = &shared.options.replays;
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
    Ok(folder.join(format!("{name}-{}-{id}.replay", since_1970().as_secs())))
}
