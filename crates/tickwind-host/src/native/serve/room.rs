//! One room: its world, its ticks and its files.

use super::Shared;
use super::pool::Next;
use super::status::RoomId;
use crate::native::storage::{Checkpoints, SaveFile, write_atomically};
use crate::tools::{Opening, Pace, Watch};
use crate::{Hub, Keeper, KeptRooms, Outcome, Recording, log, since_1970};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_net::reason::{ROOM_FAILED, STOPPED};
use tickwind_net::{Handover, MAIN_ROOM, PlayerStats, ServerEvent};
use tickwind_sim::{Account, Pacer, PlayerId};
use tickwind_transport::{Link, Simulated};
use tracing::{error, info, warn};

/// How often a room with no save file takes a snapshot, for the replay of a panic.
const SNAPSHOT_EVERY: Duration = Duration::from_secs(60);
const REPORT_EVERY: Duration = Duration::from_millis(100);
/// A room that runs no tick for this long has stalled. The slowest games tick once a second.
const TICK_TIMEOUT: Duration = Duration::from_secs(5);
/// `main` has recovered from its faults once it has run this long with players, or without, since
/// some faults need a player.
const STABLE_WITH_PLAYERS: Duration = Duration::from_secs(10);
const STABLE_WHEN_EMPTY: Duration = Duration::from_secs(60);
/// How often simulated links are polled between ticks, since only polling moves their packets.
const SIMULATED_POLL: Duration = Duration::from_millis(2);
/// An empty room in which nothing has changed for this long stops ticking, until someone comes.
const PAUSE_AFTER: Duration = Duration::from_secs(2);
/// How often a room that runs no ticks sees to its tools.
const TOOLS_POLL: Duration = Duration::from_millis(15);
/// A paused room runs no more steps than this before it sees to its links again.
const STEPS_AT_ONCE: u64 = 30;
/// Rooms tick in this many groups, so that a thread that is woken finds several to run.
const GROUPS: u32 = 4;

/// From the lobby to a room.
pub(super) enum Command {
    /// Admits the links in the room's queue up to this turn. One that came later must not be let in ahead of
    /// an `Evict` that was meant for an earlier visit.
    Admit(u64),
    Announce(String),
    /// This player is joining another room.
    Evict(Account),
    /// Asks for a sign that it runs.
    Ping(Sender<()>),
}

pub(super) fn seats_for_guests(shared: &Shared) -> usize {
    let game = &shared.worlds.game;
    game.settings.max_players.min(PlayerId::LIMIT).saturating_sub(game.bots)
}

pub(super) struct Room {
    shared: Arc<Shared>,
    id: RoomId,
    name: String,
    hub: Hub,
    recording: Option<Recording>,
    checkpoints: Checkpoints,
    save: Option<Arc<SaveFile>>,
    /// The world as the room closed, until it is written.
    last_save: Option<Vec<u8>>,
    links_so_far: u64,
    opened_at: Duration,
    pacer: Pacer,
    /// When the pacer was last advanced; `None` before its first tick, and while the room is paused.
    paced_at: Option<Duration>,
    reported_at: Duration,
    /// That of the roster which it last reported.
    roster_version: u64,
    /// When it was last seen with no player.
    empty_at: Duration,
    /// While nobody is there: the world's hash, and when it became so.
    still: Option<(u64, Duration)>,
    /// Each player's counts as they were last added to the server's.
    counted: BTreeMap<PlayerId, PlayerStats>,
    /// Only if the server has tools.
    watch: Option<Watch>,
    /// Its seats and an earlier world of its own, once it has closed so as to open again with those.
    pub restored: Option<(Handover, Bytes)>,
}

impl Room {
    pub fn open(
        shared: Arc<Shared>,
        id: RoomId,
        keeper: Keeper,
        restored: Option<(Handover, Bytes)>,
    ) -> Outcome<Self> {
        let (options, status, name) = (&shared.options, &shared.status, &*keeper.room().to_owned());
        let save = shared.save.as_ref().filter(|_| name == MAIN_ROOM);
        let mut stored = match save {
            Some(file) => {
                file.read(shared.worlds.game.rules.build())?.map(|bytes| (file.path(), bytes))
            }
            None => None,
        };
        let (mut seats, is_restored) = (None, restored.is_some());
        if let Some((handed, world)) = restored.or_else(|| shared.handover.as_ref()?.take(name)) {
            // A room that is saved must lose nothing, so it is loaded as strictly as ever.
            match if save.is_some() || keeper.keeps_room() {
                Ok(world)
            } else {
                shared.worlds.migrate(name, &world)
            } {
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
        let opening = match seats {
            None => Opening::Afresh,
            Some(_) if is_restored => Opening::Restored,
            Some(_) => Opening::HandedOver,
        };
        let (mut hub, origin) =
            shared.worlds.open_from(keeper, stored, seats, record, status.started_at)?;

        let start = |path: PathBuf| {
            let limit = u64::from(options.world.record_limit) * 1_000_000;
            Recording::start_with(&path, limit, shared.reserve.clone())
        };
        let recording = match given {
            Some(path) => Some(start(path)?),
            None if record => (replay_path(&shared, name, id).and_then(start))
                .inspect_err(|reason| error!(event = "unrecorded", reason, "{reason}"))
                .ok(),
            None => None,
        };
        let interval =
            save.map_or(SNAPSHOT_EVERY, |_| Duration::from_secs(options.save_every.into()));
        let now = status.now();
        let slices =
            if hub.is_kept() { KeptRooms::slices_per_tick(&shared.worlds.game.rules) } else { 1 };
        let is_stored = save.is_some() || hub.is_kept();
        let watch = (shared.tools.as_ref())
            .map(|tools| tools.watch(hub.server.last_tick().0, is_stored, opening));
        info!(event = "opened", "opened");
        Ok(Self {
            id,
            name: name.into(),
            hub,
            recording,
            checkpoints: Checkpoints::new(origin, save.cloned(), (interval, slices), now),
            save: save.cloned(),
            last_save: None,
            links_so_far: 0,
            opened_at: now,
            empty_at: now,
            still: None,
            counted: BTreeMap::new(),
            pacer: Pacer::new(shared.worlds.game.rules.tick_rate),
            paced_at: None,
            reported_at: now,
            roster_version: u64::MAX,
            watch,
            restored: None,
            shared,
        })
    }

    /// Runs the ticks that are due, and says when the next is.
    pub fn run_due_ticks(&mut self) -> Outcome<Next> {
        if self.obey_tools()? {
            return Ok(Next::At(self.shared.status.instant(self.shared.status.now() + TOOLS_POLL)));
        }
        let now = self.shared.status.now();
        let before = self.paced_at.replace(now).unwrap_or_else(|| self.resume(now));
        let due = self.pacer.advance(now - before);
        if let ticks @ 1.. = due.skipped {
            self.shared.status.counters.skipped_ticks.add(ticks);
            warn!(event = "skipped", ticks, "the server fell behind, and skipped {ticks} ticks");
        }
        for _ in 0..due.ticks {
            self.tick()?;
            if self.shared.status.now() >= self.reported_at + REPORT_EVERY {
                self.report();
            }
        }
        if self.is_idle(now) {
            self.report();
            self.shared.status.rooms().entry(self.id).and_modify(|room| room.due = Duration::MAX);
            self.paced_at = None;
            return Ok(Next::WhenWoken);
        }
        let mut wait = self.pacer.until_next_tick();
        if self.shared.conditions.is_some() {
            self.hub.poll(self.shared.status.now(), None);
            wait = wait.min(SIMULATED_POLL);
        }
        Ok(Next::At(self.shared.status.instant(now + wait)))
    }

    /// Does what its tools have asked, and says whether they hold it still.
    fn obey_tools(&mut self) -> Outcome<bool> {
        match self.watch.as_mut().map(|watch| watch.attend(&mut self.hub.server)) {
            None => return Ok(false),
            Some(Pace::Running) => {
                self.hub.server.release();
                return Ok(false);
            }
            Some(Pace::Paused { until }) => {
                let steps = until.since(self.hub.server.simulation().tick()).min(STEPS_AT_ONCE);
                (0..steps).try_for_each(|_| self.tick())?;
                // A copy that was under way goes on, since the store's must wait for it.
                let (simulation, now) = (self.hub.server.last_tick().0, self.shared.status.now());
                self.checkpoints.advance(simulation, now);
                self.watch.iter_mut().for_each(|watch| watch.advance(simulation));
                self.hub.hold(now);
                self.pass_on_output();
            }
            Some(Pace::Restoring(world)) => {
                let now = self.shared.status.now();
                self.restored = Some((self.hub.server.hand_over(now), world));
                self.hub.finish_keeping(now);
            }
        }
        self.paced_at = None;
        self.report();
        Ok(true)
    }

    /// Starts to tick, in step with its group. Gives the time of the group's last tick.
    fn resume(&mut self, now: Duration) -> Duration {
        self.report();
        let rate = self.shared.worlds.game.rules.tick_rate;
        self.pacer = Pacer::new(rate);
        let phase = f64::from(self.id as u32 % GROUPS) / f64::from(GROUPS);
        let since = (now.as_secs_f64() * f64::from(rate) + phase).fract() / f64::from(rate);
        now.saturating_sub(Duration::from_secs_f64(since))
    }

    /// Whether it has been empty and still for long enough to pause. `main` never is, since its
    /// saves and the server's health rest on its ticks, and nor is a room that tools may ask of.
    fn is_idle(&mut self, now: Duration) -> bool {
        let is_empty = self.name != MAIN_ROOM && self.watch.is_none() && self.hub.is_empty();
        let hash = is_empty.then(|| self.hub.server.simulation().world().hash());
        if self.still.map(|(before, _)| before) != hash {
            self.still = hash.map(|hash| (hash, now));
        }
        self.still.is_some_and(|(_, since)| now >= since + PAUSE_AFTER)
    }

    fn tick(&mut self) -> Outcome {
        let began = self.shared.status.now();
        self.hub.is_draining = self.shared.status.is_draining();
        self.hub.tick(began)?;
        if self.has_lost_lease() {
            return Ok(());
        }
        let (simulation, orders) = self.hub.server.last_tick();
        let took = self.shared.status.now() - began;
        self.checkpoints.after_tick(simulation, orders, began);
        self.watch.iter_mut().for_each(|watch| watch.after_tick(simulation, orders, took));
        self.pass_on_output();
        let status = &self.shared.status;
        self.hub
            .profile_waits()
            .iter()
            .for_each(|&wait| status.counters.profile_wait.add_time(wait));
        status.counters.tick_time.add_time(status.now() - began);
        Ok(())
    }

    /// Whether it must end at once, with nothing more written.
    pub fn has_lost_lease(&self) -> bool {
        self.hub.lease_loss().is_some()
    }

    /// Hands the hub's events to the log and the counters, and its recorded bytes to their file.
    fn pass_on_output(&mut self) {
        let counters = &self.shared.status.counters;
        for event in self.hub.events.drain(..) {
            log::server_event(&event, &self.hub.server);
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

    pub fn handle(&mut self, command: Command) {
        match command {
            Command::Admit(turn) => self.admit_queue(turn),
            Command::Announce(text) => self.hub.server.announce(&text),
            Command::Evict(player) => self.hub.hand_on(self.shared.status.now(), &player),
            Command::Ping(answer) => _ = answer.send(()),
        }
    }

    fn admit_queue(&mut self, turn: u64) {
        let status = &self.shared.status;
        let queue = status.rooms().get_mut(&self.id).map(|room| {
            let due: Vec<_> = room.queue.extract_if(.., |it| it.turn <= turn).collect();
            room.unreported += due.len();
            due
        });
        for arrival in queue.into_iter().flatten() {
            // Its seat has gone meanwhile, and that was its only right to this room.
            if arrival.is_returning && !self.hub.server.roster().has(&arrival.request) {
                status.strays().push(arrival);
                continue;
            }
            self.links_so_far += 1;
            let link: Box<dyn Link + Send> = match self.shared.conditions {
                Some(bad) => Box::new(Simulated::new(arrival.link, bad, self.links_so_far)),
                None => Box::new(arrival.link),
            };
            self.hub.greet(status.now(), link, &arrival.hello);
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
        self.reported_at = now;
        if guests.is_empty() {
            self.empty_at = now;
        }
        if self.name == MAIN_ROOM
            && (now >= self.empty_at + STABLE_WITH_PLAYERS
                || now >= self.opened_at + STABLE_WHEN_EMPTY)
        {
            status.main_failures.set(0);
        }
        let (free_seats, version) = (server.free_seats(), server.roster_version());
        let roster = (std::mem::replace(&mut self.roster_version, version) != version)
            .then(|| server.roster());
        status.rooms().entry(self.id).and_modify(|room| {
            room.roster = roster.unwrap_or_else(|| std::mem::take(&mut room.roster));
            (room.guests, room.free_seats, room.unreported) = (guests, free_seats, 0);
            room.due = now + TICK_TIMEOUT;
        });
    }

    /// Has every player leave, in one last tick, and takes the save that follows it.
    pub fn close(&mut self) -> Outcome {
        if let Some(cause) = self.hub.lease_loss() {
            error!(event = "fenced", "ended with its last changes unwritten: {cause}");
            return Ok(());
        }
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
        let (shared, server) = (&self.shared, &mut self.hub.server);
        let Some(folder) = shared.handover.as_ref().filter(|_| shared.status.is_draining()) else {
            return;
        };
        let save = server.simulation().save().map_err(|error| error.to_string());
        let handed = save
            .and_then(|save| folder.put(&self.name, server.hand_over(shared.status.now()), save));
        handed.unwrap_or_else(|cause| warn!(event = "restarted", "the match is not kept: {cause}"));
        // The players have not left the world that was handed over, so their profiles must not either.
        self.hub.finish_keeping(shared.status.now());
    }

    fn take_last_save(&mut self) {
        let Some(file) = &self.save else { return };
        match self.hub.server.simulation().save() {
            Ok(bytes) => self.last_save = Some(bytes),
            Err(error) => file.report_failure(error.to_string()),
        }
    }

    pub fn finish_saving(&mut self) {
        self.checkpoints.stop();
        if let Some((file, bytes)) = self.save.as_ref().zip(self.last_save.take()) {
            file.write(&bytes);
        }
    }

    /// After a panic, when the world may be half-changed: it is neither saved nor run again.
    pub fn abandon(mut self, keep_replay: bool) {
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
        let (shared, worlds) = (&self.shared, &self.shared.worlds);
        let bytes = self.checkpoints.replay(&worlds.game.rules, worlds.assets_of(&self.name))?;
        let path = replay_path(shared, &self.name, self.id)?;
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
