//! Getting the match's models: the catalog on joining, and then each pack as it is needed, nearest first.

use super::playing::Playing;
use super::{Client, ClientEvent};
use crate::protocol::ToServer;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tickwind_math::{DVec3, Pose};
use tickwind_sim::{AssetError, Assets, Observer, Owner, PackId, Role, Simulation};
use tickwind_wire::Bytes;

/// As many as a browser has connections to one server.
const AT_ONCE: usize = 6;
/// The player waits for a shape that is within this many metres of them.
const GROUND: f32 = 20.0;
/// A shape is fetched once it is within this many metres of the player, or of a thing of theirs.
const RANGE: f32 = 200.0;
/// How many of the player's things count for that.
const MOST_PLACES: usize = 16;
const SURVEY_EVERY: Duration = Duration::from_millis(100);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Starts a [`Download`], and returns at once.
pub type Fetch = Arc<dyn Fn(Download) + Send + Sync>;

type Delivery = Box<dyn FnOnce(Result<Vec<u8>, String>) + Send>;

/// A pack that a client needs. A server has it at `packs/ID`, beside its page.
#[non_exhaustive]
pub struct Download {
    /// Its name.
    pub id: PackId,
    /// Its length.
    pub bytes: u64,
    /// As [`Client::server`].
    pub server: Option<String>,
    deliver: Delivery,
}

impl Download {
    /// Hands over what [`PackId::open`] gave, or why the pack cannot be had. It can be called on any thread.
    pub fn deliver(self, contents: Result<Vec<u8>, String>) {
        (self.deliver)(contents);
    }
}

type Contents = Result<Vec<u8>, String>;

#[derive(Default)]
pub(super) struct Downloads {
    /// Where the catalog will be put, while it is on its way.
    catalog: Option<Arc<OnceLock<Contents>>>,
    /// The length of the bundle, while that is on its way instead.
    bundle: Option<u64>,
    next_survey: Duration,
    next_fetch: Duration,
    /// Whether a shape beside the player is missing, so that predicting would be guessing.
    pub lacks_ground: bool,
    has_failed: bool,
}

impl Downloads {
    pub fn expect_bundle(&mut self, bytes: u64) {
        self.bundle = Some(bytes);
    }

    pub fn expects_bundle(&self) -> bool {
        self.bundle.is_some()
    }
}

impl Client {
    /// `files` is the digest of the server's.
    pub(super) fn find_assets(
        &mut self,
        now: Duration,
        files: u64,
        catalog: Option<(PackId, u64)>,
    ) {
        if self.settings.assets.digest() == files {
            self.begin(now, Ok(self.settings.assets.clone()));
        } else if let Some((id, bytes)) = catalog.filter(|_| self.settings.fetch.is_some()) {
            let slot = self.downloads.catalog.insert(Arc::default()).clone();
            self.fetch(id, bytes, Box::new(move |contents| _ = slot.set(contents)));
        } else {
            self.connection.send_message(Bytes::encoded(&ToServer::NeedsBundle));
        }
    }

    /// Makes the world, and lets the server seat the player.
    pub(super) fn begin(&mut self, now: Duration, assets: Result<Assets, AssetError>) {
        self.downloads.bundle = None;
        let (seat, assets) = match (self.seat, assets) {
            (Some(seat), Ok(assets)) => (seat, assets),
            (_, Err(error)) => {
                return self.close(format!("the server's models cannot be loaded: {error}"));
            }
            (None, _) => return,
        };
        // The next room is likely to have the same.
        self.settings.assets = assets.clone();
        let assets = assets.in_room(self.room.as_deref().unwrap_or_default());
        let world =
            Simulation::empty(self.rules.clone(), assets, seat.seed, Role::Client(seat.player));
        let simulates = self.settings.simulates;
        self.playing =
            Some(Playing::new(world, seat.player, seat.snapshot_interval, simulates, now));
        self.connection.send_message(Bytes::encoded(&ToServer::Loaded));
    }

    pub(super) fn download(&mut self, now: Duration) {
        if let Some(slot) = self.downloads.catalog.take_if(|slot| slot.get().is_some()) {
            match slot.get() {
                Some(Ok(contents)) => self.begin(now, Assets::from_catalog(&self.rules, contents)),
                // As behind a proxy that passes only the socket.
                _ => self.connection.send_message(Bytes::encoded(&ToServer::NeedsBundle)),
            }
        }
        let Some(playing) = &self.playing else { return };
        let world = playing.predictor.simulation.observer();
        let assets = world.assets().clone();
        if now >= self.downloads.next_survey || !self.assigned {
            self.downloads.next_survey = now + SURVEY_EVERY;
            self.downloads.lacks_ground = self.lacks_ground(world);
        }
        if let Some(cause) = assets.take_fetch_failure() {
            self.downloads.next_fetch = now + RETRY_AFTER;
            if !std::mem::replace(&mut self.downloads.has_failed, true) {
                self.events.push(ClientEvent::Error(format!(
                    "a model has not come, and will be asked for again: {cause}"
                )));
            }
        }
        let has_room = self.settings.fetch.is_some() && now >= self.downloads.next_fetch;
        let room = if has_room { AT_ONCE.saturating_sub(assets.fetched().under_way) } else { 0 };
        for pack in std::iter::from_fn(|| assets.next_wanted()).take(room) {
            self.fetch(pack.id, pack.bytes, Box::new(move |contents| pack.deliver(contents)));
        }
    }

    /// Whether all that the first ticks have asked for has arrived.
    pub(super) fn has_what_it_needs(&self) -> bool {
        self.simulation().map(Simulation::observer).is_some_and(|world| {
            !self.lacks_ground(world) && world.assets().fetched().needed_bytes == 0
        })
    }

    /// The bytes that have come, and those with the ones that are still needed.
    pub(super) fn download_progress(&self) -> (u64, u64) {
        match self.simulation().map(|world| world.observer().assets().fetched()) {
            Some(fetched) => (fetched.bytes, fetched.bytes.saturating_add(fetched.needed_bytes)),
            None => self
                .downloads
                .bundle
                .map_or((0, 0), |all| (self.connection.bytes_received().min(all), all)),
        }
    }

    fn lacks_ground(&self, world: &Observer) -> bool {
        world.awaited_bodies().next().is_some() && want_shapes(world, &self.places())
    }

    /// Where the player is, as the server last said, and then where some of their things are.
    fn places(&self) -> Vec<DVec3> {
        let Some((world, player)) = self.received().zip(self.player()) else { return Vec::new() };
        let theirs = self.me().into_iter().chain(world.each_with(Owner(player))).take(MOST_PLACES);
        // A seated player's pose is in the frame of what they sit in.
        let outermost =
            |it| std::iter::successors(Some(it), |&it| world.parent(it)).take(MOST_PLACES).last();
        theirs.filter_map(|it| Some(world.get::<Pose>(outermost(it)?)?.position)).collect()
    }

    fn fetch(&self, id: PackId, bytes: u64, deliver: Delivery) {
        let (limit, server) = (self.settings.max_download, self.server().map(String::from));
        match self.settings.fetch.as_ref().filter(|_| bytes <= limit as u64) {
            Some(fetch) => fetch(Download { id, bytes, server, deliver }),
            None => deliver(Err(format!("it is over the limit of {limit} bytes"))),
        }
    }
}

/// Asks for the missing shapes that are in range of `places`, and says whether one is beside the first of those. A
/// player who is nowhere may be looking anywhere, and is in range of everything.
fn want_shapes(world: &Observer, places: &[DVec3]) -> bool {
    let (assets, mut lacks_ground) = (world.assets(), false);
    for (entity, prefab) in world.awaited_bodies() {
        let pose = world.get::<Pose>(entity).map(|pose| *pose).unwrap_or_default();
        let (low, high) = assets.collider_bounds(prefab).unwrap_or_default();
        let mut gaps = places
            .iter()
            .map(|&place| pose.to_local(place))
            .map(|at| at.distance(at.max(low).min(high)));
        let own = gaps.next().unwrap_or(RANGE);
        let nearest = gaps.fold(own, tickwind_math::portable::min);
        if nearest <= RANGE {
            assets.want_collider(prefab, if own <= GROUND { 0.0 } else { nearest + GROUND });
        }
        lacks_ground |= own <= GROUND;
    }
    lacks_ground
}
