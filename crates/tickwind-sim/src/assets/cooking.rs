//! A server's packs. The same files give the same packs, and a changed file leaves most as they were.

use super::catalog::{Catalog, DEFLATED, Kind, Listing, STORED};
use super::entry::{Entry, Look};
use super::library::Library;
use super::{Assets, ModelId, PackId};
use std::collections::BTreeMap;
use std::ops::Range;
use tickwind_assets::Image;
use tickwind_physics::Shape;
use tickwind_wire::{Bytes, encode};

/// Small items share a pack until it has this many bytes, so that a level is not thousands of requests.
const PACK_BYTES: usize = 256 << 10;
/// A declared prefab's hitbox of no more than this many bytes is fetched before play, so that a shot or a
/// throw is predicted the first time too.
const SMALL_HITBOX: usize = 4 << 10;
/// Higher levels take several times as long, and gain under 3% on meshes.
const DEFLATE_LEVEL: u8 = 4;

/// All that clients fetch of a match's prefabs.
pub struct Packs {
    bundle: Bytes,
    places: BTreeMap<PackId, Range<usize>>,
    catalog: PackId,
}

impl Packs {
    /// The one that lists the others, and its length.
    pub fn catalog(&self) -> (PackId, u64) {
        (self.catalog, self.places[&self.catalog].len() as u64)
    }

    /// One pack's bytes.
    pub fn get(&self, id: PackId) -> Option<&[u8]> {
        Some(&self.bundle[self.places.get(&id)?.clone()])
    }

    /// Them all, for [`Assets::from_bundle`].
    pub fn bundle(&self) -> Bytes {
        self.bundle.clone()
    }
}

impl Assets {
    /// What clients fetch. The first call cooks it, which takes about as long as loading did.
    pub fn packs(&self) -> &Packs {
        self.library().packs.get_or_init(|| cook(self.library()))
    }

    /// The same, if it has been cooked.
    pub fn cooked_packs(&self) -> Option<&Packs> {
        self.library().packs.get()
    }
}

/// Items of one group may share a pack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    First,
    Hitboxes(u64),
    Looks(u64),
}

#[derive(Default)]
struct Cook {
    /// Each pack's contents, and whether those are worth deflating.
    contents: Vec<(Vec<u8>, bool)>,
    /// The pack that each group is filling.
    open: BTreeMap<Group, u32>,
    first: Vec<u32>,
    /// The pack of each picture's file, by its address, since pieces share theirs.
    pictures: BTreeMap<usize, u32>,
}

fn cook(library: &Library) -> Packs {
    let mut cook = Cook::default();
    // Clients make these themselves.
    let sent = library.entries.iter().filter(|(_, entry)| !entry.prefab.is_built());
    let listings = sent.map(|(&id, entry)| (id, cook.list(id, entry))).collect();

    let (mut bundle, mut places) = (Vec::new(), BTreeMap::new());
    let mut append = |(contents, deflates): (Vec<u8>, bool)| {
        let pack = match deflates {
            true => {
                [vec![DEFLATED], miniz_oxide::deflate::compress_to_vec(&contents, DEFLATE_LEVEL)]
                    .concat()
            }
            false => [vec![STORED], contents].concat(),
        };
        let id = PackId::of(&pack);
        bundle.extend((pack.len() as u32).to_le_bytes());
        places.insert(id, bundle.len()..bundle.len() + pack.len());
        bundle.extend(&pack);
        (id, pack.len() as u64)
    };
    let packs = cook.contents.into_iter().map(&mut append).collect();
    let catalog = Catalog { digest: library.digest, packs, first: cook.first, listings };
    let (catalog, _) = append((encode(&catalog), true));
    Packs { bundle: bundle.into(), places, catalog }
}

impl Cook {
    fn list(&mut self, id: ModelId, entry: &Entry) -> Listing {
        let region = entry.region.unwrap_or(id.0.into());
        let mut items = Vec::from_iter(entry.derived.get().map(|it| (Kind::Derived, it.clone())));
        let hitbox = entry.hitbox.get().into_iter().flatten().next().map(|shape: &Shape| {
            let bytes = shape.to_bytes();
            let is_first = entry.region.is_none() && bytes.len() <= SMALL_HITBOX;
            let group = if is_first { Group::First } else { Group::Hitboxes(region) };
            items.push((Kind::Hitbox, bytes));
            (self.add(group, id, &std::mem::take(&mut items)), shape.extent())
        });
        let parts = entry.parts.get().filter(|parts| !parts.is_empty());
        items.extend(parts.map(|parts| (Kind::Parts, encode(parts))));
        let mut pictures = Vec::new();
        match entry.look.get() {
            Some(Look::Model(model)) => {
                items.push((Kind::Model, model.pack()));
                let images = model.images.iter().enumerate();
                pictures.extend(
                    images.map(|(at, image)| self.picture(image, model.picture_files.get(&at))),
                );
            }
            Some(Look::Sheet(sheet)) => {
                items.push((Kind::Sheet, sheet.pack()));
                pictures.push(self.picture(&sheet.image, None));
            }
            _ => items.extend(parts.map(|_| (Kind::Nothing, Vec::new()))),
        }
        let look = (!items.is_empty()).then(|| self.add(Group::Looks(region), id, &items));
        Listing {
            name: entry.name.clone(),
            error: entry.error.clone(),
            look,
            pictures,
            bounds: entry.bounds(),
            hitbox,
        }
    }

    fn add(&mut self, group: Group, id: ModelId, items: &[(Kind, Vec<u8>)]) -> u32 {
        let size: usize = items.iter().map(|item| item.1.len()).sum();
        let has_room = |&pack: &u32| self.contents[pack as usize].0.len() + size <= PACK_BYTES;
        let pack = self.open.get(&group).copied().filter(has_room).unwrap_or_else(|| {
            let pack = self.contents.len() as u32;
            self.contents.push((Vec::new(), true));
            self.open.insert(group, pack);
            self.first.extend((group == Group::First).then_some(pack));
            pack
        });
        for (kind, bytes) in items {
            let out = &mut self.contents[pack as usize].0;
            out.extend(
                [id.0, *kind as u32, bytes.len() as u32].map(u32::to_le_bytes).as_flattened(),
            );
            out.extend(bytes);
        }
        pack
    }

    /// A file in a format that a page may not read is sent as a PNG.
    fn picture(&mut self, image: &Image, file: Option<&Bytes>) -> u32 {
        let address = file.map_or(std::ptr::from_ref(image).addr(), |file| file.as_ptr().addr());
        *self.pictures.entry(address).or_insert_with(|| {
            let bytes = match file.map(|file| &**file) {
                Some(file @ ([0x89, b'P', ..] | [0xff, 0xd8, ..] | [b'R', b'I', ..])) => {
                    Some(file.to_vec())
                }
                Some(file) => Image::from_bytes("", file).ok().and_then(|image| image.to_png()),
                None => image.to_png(),
            };
            self.contents.push((bytes.unwrap_or_default(), false));
            self.contents.len() as u32 - 1
        })
    }
}
