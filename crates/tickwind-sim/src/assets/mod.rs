//! The files that a match is played with, and the prefabs that are made of them.
//!
//! A game's code declares its prefabs. A server, a save and a recording hold their files, and so have
//! them *whole*. A client has a catalog of what the server has cooked from those files, and fetches each
//! *pack* when it first needs it.

mod awaited;
mod catalog;
#[cfg(not(target_arch = "wasm32"))]
mod cooking;
mod entry;
mod extents;
mod library;
mod pieces;
mod streaming;

pub(crate) use awaited::Awaited;
pub use catalog::PackId;
#[cfg(not(target_arch = "wasm32"))]
pub use cooking::Packs;
pub(crate) use library::Declared;
pub use pieces::{Divide, Piece, Pieces};
pub use streaming::{Fetched, WantedPack};

use crate::Rules;
use entry::{Entry, Look};
use library::{Held, Library};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use tickwind_assets::{Asset, Files, Model, SpriteSheet};
use tickwind_math::Digest;
use tickwind_physics::Shape;
use tickwind_wire::{Bytes, Data};

/// No path has a colon in it, so these keys of the files are free. Under the first, after a
/// prefab's name, is the path of a model that takes the place of the prefab's own.
const SUBSTITUTE: &str = "model:";
const ROOM: &str = "room:";
/// The room of a server that has only one.
const MAIN_ROOM: &str = "main";

/// One of a game's prefabs or models. It follows from the name alone, so it is equal on every
/// machine and in every build.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModelId(u32);

impl ModelId {
    pub(crate) fn of(name: &str) -> Self {
        Self(Digest::new(0).bytes(name.as_bytes()).finish() as u32)
    }
}

/// Why a file cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct AssetError(String);

impl From<tickwind_assets::Error> for AssetError {
    fn from(error: tickwind_assets::Error) -> Self {
        Self(error.to_string())
    }
}

/// The files and prefabs of a match. They load in parallel when first used. Cheap to clone.
///
/// On a client, a model or a shape is missing until it has arrived, and asking for it has it fetched.
#[derive(Clone, Default)]
pub struct Assets {
    files: Arc<BTreeMap<String, Bytes>>,
    room: Option<Arc<str>>,
    declared: Arc<Vec<Declared>>,
    library: Arc<OnceLock<Library>>,
}

impl Assets {
    /// Takes from `files` what the prefabs of `rules` need. One whose file is missing is a
    /// placeholder on every machine, and is among the [`faults`](Self::faults).
    pub fn gather(rules: &Rules, files: &dyn Files) -> Self {
        let found = rules.asset_paths().flat_map(|path| Asset::bundle(files, path)).flatten();
        let files = Arc::new(found.map(|(path, bytes)| (path, bytes.into())).collect());
        Self { files, ..Self::default() }.of(rules)
    }

    /// These stored assets, with each file that `present` has in place of their own.
    pub(crate) fn updated(self, present: &Self, rules: &Rules) -> Self {
        // Edits go with their model, so that deleting them takes them back.
        let is_replaced = |it: &&Declared| {
            it.prefab
                .path()
                .is_some_and(|path| present.files.contains_key(path.trim_start_matches("./")))
        };
        let edits = rules.prefabs.iter().filter(is_replaced).filter_map(|it| it.edits.as_ref());
        let mut all = BTreeMap::clone(&self.files);
        for (path, _) in edits.filter_map(|path| Held(self.files.clone()).file(path)) {
            all.remove(&path);
        }
        all.extend(present.files.iter().map(|(path, file)| (path.clone(), file.clone())));
        if all == *self.files {
            return self;
        }
        // Only what is still used is kept: the prefabs' files, and the substitutes with theirs.
        let all = Held(Arc::new(all));
        let substitutes = all.0.iter().filter(|file| file.0.starts_with(SUBSTITUTE));
        let mut files: BTreeMap<_, _> =
            substitutes.map(|(key, it)| (key.clone(), it.clone())).collect();
        let paths: Vec<String> =
            files.values().map(|path| String::from_utf8_lossy(path).into()).collect();
        for path in rules.asset_paths().chain(paths.iter().map(String::as_str)) {
            let bundle = Asset::bundle(&all, path).into_iter().flatten();
            files.extend(bundle.map(|(path, bytes)| (path, bytes.into())));
        }
        // Where nothing stored is needed, the prefabs that `present` has loaded are shared.
        let base = if files == *present.files {
            present.clone()
        } else {
            Self { files: Arc::new(files), ..Self::default() }
        };
        Self { room: self.room, ..base }
    }

    /// Makes the model at `path` the prefab `name`. A prefab that the game has declared under that
    /// name keeps all but its own model.
    pub fn set_model(
        &mut self,
        name: &str,
        files: &dyn Files,
        path: &str,
    ) -> Result<ModelId, AssetError> {
        let bundle = Asset::bundle(files, path)?;
        let (held, folder) =
            (Arc::make_mut(&mut self.files), format!("{:08x}", ModelId::of(name).0));
        held.retain(|path, _| !path.starts_with(&folder));
        let main = format!("{folder}/{}", bundle[0].0);
        held.extend(
            bundle.into_iter().map(|(path, bytes)| (format!("{folder}/{path}"), bytes.into())),
        );
        held.insert(format!("{SUBSTITUTE}{name}"), main.into_bytes().into());
        self.library = Arc::default();
        match &self.entry(ModelId::of(name)).error {
            Some(error) => Err(AssetError(error.replacen(&format!("{folder}/"), "", 1))),
            None => Ok(ModelId::of(name)),
        }
    }

    /// As [`set_model`](Self::set_model), for a self-contained file that is in memory. Errors call
    /// it `origin`.
    pub fn add_model(
        &mut self,
        name: &str,
        origin: &str,
        file: Bytes,
    ) -> Result<ModelId, AssetError> {
        let path = origin.rsplit(['/', '\\', ':']).next().unwrap_or(origin);
        self.set_model(name, &BTreeMap::from([(path.to_owned(), file.to_vec())]), path)
    }

    /// The same assets, for a match in the room called `name`.
    #[must_use]
    pub fn in_room(self, name: &str) -> Self {
        Self { room: (name != MAIN_ROOM).then(|| name.into()), ..self }
    }

    pub(crate) fn room(&self) -> &str {
        self.room.as_deref().unwrap_or(MAIN_ROOM)
    }

    /// The same files, with the prefabs that `rules` declare.
    pub(crate) fn of(self, rules: &Rules) -> Self {
        let none = self.declared.is_empty() && rules.prefabs.is_empty();
        if none || Arc::ptr_eq(&self.declared, &rules.prefabs) {
            return self;
        }
        Self { declared: rules.prefabs.clone(), library: Arc::default(), ..self }
    }

    /// The assets that gave these [`files`](Self::files).
    pub fn from_files(files: &[(String, Bytes)]) -> Result<Self, AssetError> {
        let mut files: BTreeMap<_, _> = files.iter().cloned().collect();
        let room = files.remove(ROOM).map(|name| str::from_utf8(&name).map(Arc::from)).transpose();
        let room = room.map_err(|_| AssetError("the room's name is not text".into()))?;
        Ok(Self { files: Arc::new(files), room, ..Self::default() })
    }

    /// All that a save or a recording needs, by name. A client has none.
    pub fn files(&self) -> Vec<(String, Bytes)> {
        let room = self.room.iter().map(|name| (ROOM.into(), name.as_bytes().to_vec().into()));
        self.files.iter().map(|(name, file)| (name.clone(), file.clone())).chain(room).collect()
    }

    /// What went wrong in loading, each with its path.
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.library().entries.values().filter_map(|entry| entry.error.as_deref())
    }

    /// What was wrong with each prefab's file but did not stop it loading.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let entries = self.library().entries.values();
        entries.flat_map(|entry| {
            entry.warnings.iter().map(|text| format!("{}: {text}", entry.origin()))
        })
    }

    /// Whether the two share what has been loaded, as clones do.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.library, &other.library)
    }

    /// A hash of the files that they are made from.
    pub fn digest(&self) -> u64 {
        self.library().digest
    }

    /// The prefab or model with this name.
    pub fn find(&self, name: &str) -> Option<ModelId> {
        Some(ModelId::of(name)).filter(|id| self.library().entries.contains_key(id))
    }

    /// Every prefab's name and id.
    pub fn ids(&self) -> impl Iterator<Item = (&str, ModelId)> {
        let all = self.library().entries.iter().map(|(&id, entry)| (entry.name.as_str(), id));
        all.filter(|(name, _)| !name.is_empty())
    }

    /// As [`find`](Self::find), with an error that offers the nearest name.
    pub fn id(&self, name: &str) -> Result<ModelId, AssetError> {
        let known = self.ids().map(|known| known.0);
        self.find(name).ok_or_else(|| tickwind_assets::Error::unknown("prefab", name, known).into())
    }

    /// A prefab's model, with a composite's parts joined into one; a chequered cube if it is
    /// unknown or failed to load. `None` for sprites, and for a prefab with nothing to see.
    ///
    /// Its pictures are not decoded; see [`picture_file`](Self::picture_file).
    pub fn model(&self, id: ModelId) -> Option<&Model> {
        self.shared_model(id).map(|model| &**model)
    }

    /// The same, to keep.
    pub fn shared_model(&self, id: ModelId) -> Option<&Arc<Model>> {
        if let Look::Model(model) = self.look(id)? { Some(model) } else { None }
    }

    /// Whether a prefab has a model, even if that has yet to arrive.
    pub fn has_model(&self, id: ModelId) -> bool {
        self.entry(id).bounds().is_some()
    }

    /// The file of one of a prefab's images, if that has no pixels.
    pub fn picture_file(&self, id: ModelId, image: usize) -> Option<&[u8]> {
        let entry = self.entry(id);
        match (&entry.listing, entry.look.get()?) {
            (Some(listing), _) => self.picture_in(*listing.pictures.get(image)?),
            (None, Look::Model(model)) => model.picture_files.get(&image).map(|file| &**file),
            (None, _) => None,
        }
    }

    /// What was made of a prefab that was [divided](Rules::divided_prefab). A client has none.
    pub fn plan<T: Any + Send + Sync>(&self, id: ModelId) -> Option<Arc<T>> {
        self.entry(id).plan.clone()?.downcast().ok()
    }

    /// Whether a prefab is among the [`faults`](Self::faults).
    pub fn has_failed(&self, id: ModelId) -> bool {
        self.entry(id).error.is_some()
    }

    /// A prefab's sprites.
    pub fn sheet(&self, id: ModelId) -> Option<&SpriteSheet> {
        if let Look::Sheet(sheet) = self.look(id)? { Some(sheet) } else { None }
    }

    /// What was noted with [`Prefab::with`](tickwind_assets::Prefab::with).
    pub fn metadata(&self, id: ModelId, key: &str) -> Option<&str> {
        self.entry(id).prefab.metadata(key)
    }

    /// A prefab's hitbox or, if it has none, its triangles.
    pub fn collider(&self, id: ModelId) -> Result<Shape, AssetError> {
        match self.want_collider(id, 0.0) {
            true => self.entry(id).collider().map_err(AssetError),
            false => Err(AssetError("it has yet to arrive from the server".into())),
        }
    }

    /// What a prefab [derives](tickwind_assets::Prefab::deriving) from its collider. It is here whenever that is.
    pub fn derived(&self, id: ModelId) -> Option<&[u8]> {
        self.entry(id).derived.get().map(Vec::as_slice)
    }

    fn look(&self, id: ModelId) -> Option<&Look> {
        let entry = self.entry(id);
        entry.look.get().or_else(|| {
            self.want(entry.listing.as_ref()?.look, 0.0);
            None
        })
    }

    fn entry(&self, id: ModelId) -> &Entry {
        self.library().entries.get(&id).unwrap_or(&self.library().unknown)
    }

    fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::load(&self.declared, &self.files))
    }
}
