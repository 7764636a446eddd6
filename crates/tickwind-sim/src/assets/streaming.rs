//! A client's prefabs: which packs it wants, and taking in those that come. Fetching is left to the caller.

use super::catalog::{Catalog, Kind, Listing, take_sized, take_word};
use super::entry::{Entry, Look, Parts};
use super::library::Library;
use super::{AssetError, Assets, ModelId, PackId};
use crate::Rules;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use tickwind_assets::{Model, Prefab, SpriteSheet};
use tickwind_math::portable;
use tickwind_physics::Shape;
use tickwind_wire::decode;

pub(super) struct Stream {
    packs: Vec<(PackId, u64)>,
    /// By pack, for those that are pictures.
    pictures: BTreeMap<u32, OnceLock<Vec<u8>>>,
    queue: Mutex<Queue>,
    /// How many packs have come.
    arrivals: AtomicU64,
}

#[derive(Default)]
struct Queue {
    /// Those that have yet to come, each with the least distance at which it has been wanted.
    wanted: BTreeMap<u32, f32>,
    under_way: BTreeSet<u32>,
    arrived: BTreeSet<u32>,
    bytes_arrived: u64,
    failure: Option<String>,
}

/// How a client's fetching stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fetched {
    /// The bytes of the packs that have come.
    pub bytes: u64,
    /// Those of the packs that something cannot do without, and that have yet to.
    pub needed_bytes: u64,
    /// How many packs are being fetched.
    pub under_way: usize,
}

/// A pack that the caller is to fetch. If this is dropped instead, the pack is wanted again.
pub struct WantedPack {
    /// Its name.
    pub id: PackId,
    /// Its length.
    pub bytes: u64,
    assets: Assets,
    index: u32,
}

impl WantedPack {
    /// Hands over what [`PackId::open`] gave, or why the pack cannot be had. It can be called on any thread.
    pub fn deliver(self, contents: Result<Vec<u8>, String>) {
        let taken =
            contents.and_then(|it| self.assets.take_in(self.index, it).map_err(|cause| cause.0));
        if let Some((mut queue, cause)) = self.assets.queue().zip(taken.err()) {
            queue.failure = Some(cause);
        }
    }
}

impl Drop for WantedPack {
    fn drop(&mut self) {
        self.assets.queue().map(|mut queue| queue.under_way.remove(&self.index));
    }
}

fn malformed() -> AssetError {
    AssetError("a pack is malformed".into())
}

impl Assets {
    /// A client's, from the contents of a server's [catalog](super::Packs::catalog).
    pub fn from_catalog(rules: &Rules, contents: &[u8]) -> Result<Self, AssetError> {
        let Catalog { digest, packs, first, listings } =
            decode(contents).map_err(|_| malformed())?;
        let built: Vec<_> =
            rules.prefabs.iter().filter(|it| it.prefab.is_built()).cloned().collect();
        let mut library = Library { digest, ..Library::load(&built, &Arc::default()) };
        let pictures = listings.iter().flat_map(|(_, listing)| &listing.pictures);
        let pictures = pictures.map(|&pack| (pack, OnceLock::new())).collect();
        let (queue, arrivals) = Default::default();
        library.stream = Some(Stream { packs, pictures, queue, arrivals });
        for (id, listing) in listings {
            let declared = rules.prefabs.iter().find(|it| it.name == listing.name);
            let prefab = declared.map_or_else(Prefab::empty, |it| it.prefab.clone());
            let mut entry = Entry::new(listing.name.clone(), prefab);
            listing.look.is_none().then(|| entry.look.set(Look::Nothing));
            listing.hitbox.is_none().then(|| entry.hitbox.set(None));
            (entry.error, entry.listing) = (listing.error.clone(), Some(listing));
            library.entries.insert(id, entry);
        }
        let assets = Self {
            declared: rules.prefabs.clone(),
            library: Arc::new(library.into()),
            ..Self::default()
        };
        assets.want(first, 0.0);
        Ok(assets)
    }

    /// A client's with every pack already there, from a server's [bundle](super::Packs::bundle).
    pub fn from_bundle(rules: &Rules, mut bundle: &[u8]) -> Result<Self, AssetError> {
        let mut packs: Vec<_> = std::iter::from_fn(|| take_sized(&mut bundle)).collect();
        let catalog = packs.pop().ok_or_else(malformed)?;
        let assets = Self::from_catalog(rules, &PackId::of(catalog).open(catalog)?)?;
        let listed = assets.library().stream.iter().flat_map(|stream| &stream.packs);
        for (index, (id, _)) in (0..).zip(listed) {
            assets.take_in(index, id.open(packs.get(index as usize).ok_or_else(malformed)?)?)?;
        }
        Ok(assets)
    }

    /// Whether a prefab's [`collider`](Self::collider) is here. If not it is fetched, before what is further than
    /// `distance`. At 0 a client waits for it before it plays, and at infinity it is only asked about.
    pub fn want_collider(&self, id: ModelId, distance: f32) -> bool {
        let entry = self.entry(id);
        let (is_here, pack) = match &entry.listing {
            None => return true,
            Some(Listing { hitbox: Some((pack, _)), .. }) => {
                (entry.hitbox.get().is_some(), Some(*pack))
            }
            Some(Listing { look, .. }) => (entry.look.get().is_some(), *look),
        };
        is_here || self.want(pack, distance)
    }

    /// The same for all that it takes to draw and pick it.
    pub fn want_look(&self, id: ModelId, distance: f32) -> bool {
        self.entry(id).listing.as_ref().is_none_or(|Listing { look, pictures, hitbox, .. }| {
            self.want(look.iter().chain(pictures).copied().chain(hitbox.map(|it| it.0)), distance)
        })
    }

    /// Takes the nearest pack that is wanted and is not yet being fetched.
    pub fn next_wanted(&self) -> Option<WantedPack> {
        let (stream, mut queue) = self.library().stream.as_ref().zip(self.queue())?;
        let waiting = queue.wanted.iter().filter(|(pack, _)| !queue.under_way.contains(pack));
        let index = *waiting.min_by(|a, b| a.1.total_cmp(b.1))?.0;
        queue.under_way.insert(index);
        let (id, bytes) = stream.packs[index as usize];
        Some(WantedPack { id, bytes, assets: self.clone(), index })
    }

    /// How fetching stands.
    pub fn fetched(&self) -> Fetched {
        let Some((stream, queue)) = self.library().stream.as_ref().zip(self.queue()) else {
            return Fetched::default();
        };
        let needed = queue.wanted.iter().filter(|(_, distance)| **distance <= 0.0);
        let needed_bytes =
            needed.map(|(&pack, _)| stream.packs[pack as usize].1).fold(0, u64::saturating_add);
        Fetched { bytes: queue.bytes_arrived, needed_bytes, under_way: queue.under_way.len() }
    }

    /// Why a pack could not be had, if one could not since the last call. It is still wanted.
    pub fn take_fetch_failure(&self) -> Option<String> {
        self.queue()?.failure.take()
    }

    /// A number that changes whenever a pack arrives.
    pub fn arrivals(&self) -> u64 {
        self.library().stream.as_ref().map_or(0, |stream| stream.arrivals.load(Ordering::Acquire))
    }

    /// Says whether they have all arrived.
    pub(super) fn want(&self, packs: impl IntoIterator<Item = u32>, distance: f32) -> bool {
        let Some((stream, mut queue)) = self.library().stream.as_ref().zip(self.queue()) else {
            return true;
        };
        let mut are_here = true;
        for pack in packs.into_iter().filter(|&pack| (pack as usize) < stream.packs.len()) {
            let is_here = queue.arrived.contains(&pack);
            if !is_here && distance.is_finite() {
                let least = queue.wanted.entry(pack).or_insert(distance);
                *least = portable::min(*least, distance);
            }
            are_here &= is_here;
        }
        are_here
    }

    pub(super) fn picture_in(&self, pack: u32) -> Option<&[u8]> {
        Some(self.library().stream.as_ref()?.pictures.get(&pack)?.get()?)
    }

    fn queue(&self) -> Option<MutexGuard<'_, Queue>> {
        Some(self.library().stream.as_ref()?.queue.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn take_in(&self, pack: u32, contents: Vec<u8>) -> Result<(), AssetError> {
        let Some(stream) = &self.library().stream else { return Ok(()) };
        match stream.pictures.get(&pack) {
            Some(file) => _ = file.set(contents),
            None => self.take_in_items(&contents)?,
        }
        if let Some(mut queue) = self.queue() {
            queue.wanted.remove(&pack);
            queue.arrived.insert(pack);
            queue.bytes_arrived = queue.bytes_arrived.saturating_add(stream.packs[pack as usize].1);
        }
        stream.arrivals.fetch_add(1, Ordering::Release);
        Ok(())
    }

    fn take_in_items(&self, mut rest: &[u8]) -> Result<(), AssetError> {
        // A prefab's named parts come just before its model, and are checked against that.
        let mut parts = Parts::new();
        while let Some(id) = take_word(&mut rest) {
            let entry = self.library().entries.get(&ModelId(id)).ok_or_else(malformed)?;
            let kind = take_word(&mut rest).and_then(|kind| Kind::ALL.get(kind as usize));
            let (look, nodes) = match kind.zip(take_sized(&mut rest)).ok_or_else(malformed)? {
                (Kind::Hitbox, bytes) => {
                    _ = entry.hitbox.set(Some(Shape::from_bytes(bytes).map_err(|_| malformed())?));
                    continue;
                }
                (Kind::Derived, bytes) => {
                    _ = entry.derived.set(bytes.to_vec());
                    continue;
                }
                (Kind::Parts, bytes) => {
                    parts = decode(bytes).map_err(|_| malformed())?;
                    continue;
                }
                (Kind::Nothing, _) => (Look::Nothing, 0),
                (Kind::Sheet, bytes) => (Look::Sheet(Arc::new(SpriteSheet::unpack(bytes)?)), 0),
                (Kind::Model, bytes) => {
                    let model = Model::unpack(bytes)?;
                    let nodes = model.nodes.len();
                    (Look::Model(Arc::new(model)), nodes)
                }
            };
            parts.retain(|(_, node)| node.is_none_or(|node| node < nodes));
            _ = (entry.look.set(look), entry.parts.set(std::mem::take(&mut parts)));
        }
        Ok(())
    }
}
