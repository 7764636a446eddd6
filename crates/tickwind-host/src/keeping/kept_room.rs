//! Rooms whose worlds are in the store, and are open on one server at a time.

use super::Keeper;
use crate::HostedGame;
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::wire::Bytes;
use tickwind_net::RoomRule;
use tickwind_sim::files::{FileError, Snapshot};
use tickwind_sim::{Assets, Rules, Simulation};
use tickwind_store::{Exchange, Kind, Store, Taken};

/// The most slices that a simulation cuts a save into.
const MAX_SLICES: u32 = 256;
/// How often a room that is opening looks for the store's answer, and how often it asks again.
const LOOK_EVERY: Duration = Duration::from_millis(2);
const ASK_EVERY: Duration = Duration::from_millis(50);
/// How long it waits, beyond the time in which a dead room's lease runs out.
const PATIENCE: Duration = Duration::from_secs(5);

type Load = fn(Arc<Rules>, &[u8], Assets) -> Result<Simulation, FileError>;
pub(super) type SaveEncoder = Box<dyn FnOnce() -> Result<Vec<u8>, String> + Send>;

/// Which of a game's rooms are kept. Saving and loading are reached only through this, so that they are
/// not in the page of a game that keeps none.
#[derive(Clone)]
pub struct KeptRooms {
    rule: RoomRule,
    load: Load,
    begin: fn(&mut Simulation),
    poll: fn(&mut Simulation) -> Option<SaveEncoder>,
}

impl KeptRooms {
    /// Those for whose name `rule` is true.
    pub fn new(rule: RoomRule) -> Self {
        let poll = |simulation: &mut Simulation| simulation.poll_save().map(encoder);
        Self { rule, load: Simulation::load_with, begin: Simulation::begin_save, poll }
    }

    /// Whether this one is.
    pub fn includes(&self, room: &str) -> bool {
        (self.rule)(room)
    }

    /// How many slices of a save such a room copies in each tick, so that it takes a second at most.
    pub(crate) fn slices_per_tick(rules: &Rules) -> u32 {
        MAX_SLICES.div_ceil(rules.tick_rate)
    }
}

fn encoder(snapshot: Snapshot) -> SaveEncoder {
    Box::new(|| snapshot.without_files().into_bytes().map_err(|cause| cause.to_string()))
}

pub(super) struct KeptRoom {
    saves: KeptRooms,
    /// What the store had, until the room has loaded it.
    stored: Option<Bytes>,
    is_copying: bool,
    /// The world's hash when it was last written.
    hash: Option<u64>,
}

impl KeptRoom {
    /// `Some` in the tick in which a write that `is_due` can be made, with the save unless the store has
    /// the same already.
    pub fn save_if_due(
        &mut self,
        simulation: &mut Simulation,
        is_due: bool,
    ) -> Option<Option<SaveEncoder>> {
        if !self.is_copying {
            if is_due && self.hash == Some(simulation.hash()) {
                return Some(None);
            } else if !is_due || simulation.is_saving() {
                return None;
            }
            (self.saves.begin)(simulation);
        }
        let slices = KeptRooms::slices_per_tick(simulation.rules());
        let save = (0..slices).find_map(|_| (self.saves.poll)(simulation));
        (self.is_copying, self.hash) = (save.is_none(), save.is_some().then(|| simulation.hash()));
        save.map(Some)
    }

    pub fn save_at_once(&self, simulation: &mut Simulation) -> SaveEncoder {
        (self.saves.begin)(simulation);
        let mut slices = std::iter::repeat_with(|| (self.saves.poll)(simulation)).flatten();
        slices.next().expect("a copy comes to an end")
    }
}

/// Why a room has not opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unopened {
    /// It is open on the server with this address.
    Elsewhere(String),
    /// For this cause.
    Failed(String),
}

impl std::fmt::Display for Unopened {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Elsewhere(server) => write!(f, "the room is open on {server}"),
            Self::Failed(cause) => f.write_str(cause),
        }
    }
}

impl Keeper {
    /// The keeper of a room that is opening. If the game keeps that room, this waits until it holds it.
    pub fn open(game: &HostedGame, room: &str, store: &Store) -> Result<Self, Unopened> {
        let mut keeper = Self::new(store, &game.rules, room);
        if let Some(saves) = game.kept_rooms.clone().filter(|it| it.includes(room)) {
            let stored = Some(keeper.claim_room()?).filter(|save| !save.is_empty());
            keeper.kept = Some(KeptRoom { saves, stored, is_copying: false, hash: None });
        }
        Ok(keeper)
    }

    /// Whether its room's world is written to the store.
    pub fn keeps_room(&self) -> bool {
        self.kept.is_some()
    }

    /// The save that the store had of the room, if any. It can be taken once.
    pub fn take_save(&mut self) -> Option<Bytes> {
        self.kept.as_mut()?.stored.take()
    }

    /// The world that the room carries on from, if there is one.
    pub fn load(&mut self, assets: Assets) -> Result<Option<Simulation>, String> {
        let Some((save, kept)) = self.take_save().zip(self.kept.as_ref()) else { return Ok(None) };
        let loaded = (kept.saves.load)(self.rules.clone(), &save, assets).map(Some);
        loaded.map_err(|cause| format!("cannot load the room {}: {cause}", self.room))
    }

    fn claim_room(&mut self) -> Result<Bytes, Unopened> {
        let (settings, mut waited) = (self.store.settings().clone(), Duration::ZERO);
        let mut wait = |time: Duration, store: &Store| {
            waited += time;
            if store.has_threads() && waited < settings.lease + settings.grace + PATIENCE {
                std::thread::sleep(time);
                return Ok(());
            }
            let cause = store.failure().unwrap_or("another room holds it".into());
            Err(Unopened::Failed(format!(
                "cannot take the room from the store {}: {cause}",
                store.name()
            )))
        };
        loop {
            let exchange =
                Exchange { takes: vec![Kind::Room.key(&self.room)], ..self.next_exchange() };
            let pending = self.store.send(self.lease, true, move || Ok(exchange));
            while pending.reply().is_none() {
                wait(LOOK_EVERY, &self.store)?;
            }
            match pending.reply().map(|it| it.as_ref().map(|reply| reply.taken.first())) {
                Some(Ok(Some(Taken::Held(save)))) => return Ok(save.clone()),
                Some(Ok(Some(Taken::Busy { server: Some(server) })))
                    if *server != settings.server() && !server.is_empty() =>
                {
                    return Err(Unopened::Elsewhere(server.clone()));
                }
                Some(Err(cause)) => return Err(Unopened::Failed(cause.clone())),
                _ => wait(ASK_EVERY, &self.store)?,
            }
        }
    }
}
