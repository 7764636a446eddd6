//! Loading every prefab from its files.

use super::entry::{Entry, Look, Parts};
use super::streaming::Stream;
use super::{Divide, ModelId, Pieces, SUBSTITUTE};
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use tickwind_assets::{Asset, Files, Limits, Loaded, Model, Prefab, PrefabId, Prefabs, Transform};
use tickwind_math::{Digest, Pose};
use tickwind_wire::Bytes;

/// A prefab as the rules have it.
#[derive(Clone)]
pub(crate) struct Declared {
    pub name: String,
    pub prefab: Prefab,
    pub divide: Option<Divide>,
    /// The path of the [edits](Pieces::edits) of one that is divided.
    pub edits: Option<String>,
}

pub(super) struct Library {
    pub entries: BTreeMap<ModelId, Entry>,
    /// Stands in for a name that nothing has.
    pub unknown: Entry,
    /// Of the files.
    pub digest: u64,
    /// Only a client has one.
    pub stream: Option<Stream>,
    #[cfg(not(target_arch = "wasm32"))]
    pub packs: std::sync::OnceLock<super::Packs>,
}

pub(super) struct Held(pub Arc<BTreeMap<String, Bytes>>);

impl Held {
    /// Its key and its bytes.
    pub fn file(&self, path: &str) -> Option<(String, Vec<u8>)> {
        Asset::bundle(self, path).ok()?.into_iter().next()
    }
}

impl Files for Held {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let file = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        let fits = file.len() as u64 <= max_bytes;
        fits.then(|| file.to_vec()).ok_or_else(|| io::ErrorKind::FileTooLarge.into())
    }
}

impl Library {
    pub fn load(declared: &[Declared], files: &Arc<BTreeMap<String, Bytes>>) -> Self {
        let recipes = with_substitutes(declared, files);
        let (mut prefabs, mut limits) = (Prefabs::new(Held(files.clone())), Limits::default());
        limits.decodes_pictures = false;
        prefabs.set_limits(limits);
        let ids: Vec<_> =
            recipes.iter().map(|it| prefabs.add(&it.name, it.prefab.clone())).collect();
        #[cfg(not(target_arch = "wasm32"))]
        prefabs.wait();
        prefabs.poll();

        let mut digest = Digest::new(0);
        files.iter().for_each(|(path, file)| _ = digest.bytes(path.as_bytes()).bytes(file));
        let mut library = Self {
            entries: BTreeMap::new(),
            unknown: Entry::placeholder(String::new(), Prefab::empty()),
            digest: digest.finish(),
            stream: None,
            #[cfg(not(target_arch = "wasm32"))]
            packs: Default::default(),
        };
        let names: BTreeMap<_, _> = prefabs.iter().collect();
        for (Declared { name, prefab, .. }, id) in recipes.iter().zip(ids) {
            let mut entry = Entry::placeholder(name.clone(), prefab.clone());
            let mut parts =
                match id.map(|id| prefabs.get(id).expect("files in memory load at once")) {
                    Ok(loaded) => library.fill(&mut entry, loaded, &names),
                    Err(error) => {
                        entry.error = Some(error.to_string());
                        Parts::new()
                    }
                };
            parts.extend(prefab.parts(entry.model().map_or(&Model::default(), |it| it)));
            entry.parts = parts.into();
            let derived = prefab.derivation().and_then(|it| Some(it(&entry.collider().ok()?)));
            entry.derived = derived.map_or_else(Default::default, Into::into);
            library.entries.insert(ModelId::of(name), entry);
        }
        // Last, so that no piece takes a prefab's id.
        for Declared { name, divide, edits, .. } in &recipes {
            let edits = edits.as_ref().and_then(|path| Held(files.clone()).file(path));
            let entries = &mut library.entries;
            divide.inspect(|&divide| Pieces::divide(entries, name, divide, edits.as_ref()));
        }
        library
    }

    /// Gives the named parts that a composite takes on.
    fn fill(&self, entry: &mut Entry, loaded: &Loaded, names: &BTreeMap<PrefabId, &str>) -> Parts {
        entry.error = loaded.error.as_ref().map(ToString::to_string);
        if loaded.hitbox.is_some() || entry.error.is_none() {
            entry.hitbox = loaded.hitbox.clone().into();
        }
        let (look, warnings, parts) = match &loaded.look {
            tickwind_assets::Look::Model(it) => {
                (Look::Model(it.clone()), it.warnings.clone(), Parts::new())
            }
            tickwind_assets::Look::Sheet(it) => {
                (Look::Sheet(it.clone()), it.warnings.clone(), Parts::new())
            }
            tickwind_assets::Look::Parts(pieces) => {
                let pieces =
                    pieces.iter().map(|(id, pose)| (&self.entries[&ModelId::of(names[id])], *pose));
                let (look, parts) = assemble(pieces);
                (look, Vec::new(), parts)
            }
        };
        (entry.look, entry.warnings) = (look.into(), warnings);
        parts
    }
}

fn with_substitutes(declared: &[Declared], files: &BTreeMap<String, Bytes>) -> Vec<Declared> {
    let mut recipes = declared.to_vec();
    for (key, path) in files {
        let Some(name) = key.strip_prefix(SUBSTITUTE) else { continue };
        let path = String::from_utf8_lossy(path);
        match recipes.iter_mut().find(|recipe| recipe.name == name) {
            Some(Declared { prefab, edits, .. }) => {
                (*prefab, *edits) = (prefab.clone().read_from(&path), None)
            }
            None => recipes.push(Declared {
                name: name.into(),
                prefab: Prefab::model(&path),
                divide: None,
                edits: None,
            }),
        }
    }
    recipes
}

/// Joins a composite's members into one model, with their named parts.
fn assemble<'a>(members: impl Iterator<Item = (&'a Entry, Pose)>) -> (Look, Parts) {
    let (mut whole, nothing, mut parts) = (Model::default(), Model::default(), Parts::new());
    for (member, pose) in members {
        let transform =
            Transform { rotation: pose.rotation, ..Transform::at(pose.position.as_vec3()) };
        let top = whole.graft(&member.name, member.model().map_or(&nothing, |it| it), transform);
        let moved = |node: Option<usize>| Some(node.map_or(top, |node| top + 1 + node));
        parts
            .extend(member.parts.get().into_iter().flatten().map(|it| (it.0.clone(), moved(it.1))));
    }
    (if whole.nodes.is_empty() { Look::Nothing } else { Look::Model(Arc::new(whole)) }, parts)
}
