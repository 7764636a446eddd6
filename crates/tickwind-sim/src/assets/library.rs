//! Prefabs as they have been loaded.

use super::{ModelId, SUBSTITUTE};
use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, OnceLock};
use tickwind_assets::{Files, Hitbox, Look, Model, Part, Prefab, Prefabs, Property};
use tickwind_assets::{SpriteSheet, Transform};
use tickwind_math::portable::max;
use tickwind_math::{Vec3, vec3};
use tickwind_physics::Shape;
use tickwind_wire::Bytes;

/// A cubic channel may swing past its keys by about this factor.
const OVERSHOOT: f32 = 1.25;

pub(super) struct Library {
    pub entries: BTreeMap<ModelId, Entry>,
    /// Stands in for a name that nothing has.
    pub unknown: Entry,
}

pub(super) struct Entry {
    pub name: String,
    pub prefab: Prefab,
    pub model: Option<Arc<Model>>,
    pub sheet: Option<Arc<SpriteSheet>>,
    pub hitbox: Option<Shape>,
    /// Each with the node that it follows.
    pub parts: Vec<(Part, Option<usize>)>,
    pub error: Option<String>,
    mesh: OnceLock<Result<Shape, String>>,
    bounds: OnceLock<(Vec3, Vec3)>,
    reach: OnceLock<f32>,
}

pub(super) struct Held(pub Arc<BTreeMap<String, Bytes>>);

impl Files for Held {
    fn read(&self, path: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        let file = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        let fits = file.len() as u64 <= max_bytes;
        fits.then(|| file.to_vec()).ok_or_else(|| io::ErrorKind::FileTooLarge.into())
    }
}

impl Library {
    pub fn load(declared: &[(String, Prefab)], files: &Arc<BTreeMap<String, Bytes>>) -> Self {
        let mut recipes = declared.to_vec();
        for (key, path) in files.iter() {
            let Some(name) = key.strip_prefix(SUBSTITUTE) else { continue };
            let path = String::from_utf8_lossy(path);
            match recipes.iter_mut().find(|recipe| recipe.0 == name) {
                Some((_, prefab)) => *prefab = prefab.clone().read_from(&path),
                None => recipes.push((name.into(), Prefab::model(&path))),
            }
        }
        let mut prefabs = Prefabs::new(Held(files.clone()));
        let ids: Vec<_> = recipes.iter().map(|(name, it)| prefabs.add(name, it.clone())).collect();
        #[cfg(not(target_arch = "wasm32"))]
        prefabs.wait();
        prefabs.poll();

        let names: BTreeMap<_, _> = prefabs.iter().collect();
        let mut entries = BTreeMap::new();
        for ((name, prefab), id) in recipes.into_iter().zip(ids) {
            let mut entry = Entry::placeholder(name, prefab);
            match id.map(|id| prefabs.get(id).expect("files in memory load at once")) {
                Err(error) => entry.error = Some(error.to_string()),
                Ok(loaded) => {
                    entry.error = loaded.error.as_ref().map(ToString::to_string);
                    entry.hitbox =
                        loaded.hitbox.clone().or(entry.hitbox.filter(|_| entry.error.is_some()));
                    match &loaded.look {
                        Look::Model(model) => entry.model = Some(model.clone()),
                        Look::Sheet(sheet) => {
                            (entry.model, entry.sheet) = (None, Some(sheet.clone()))
                        }
                        Look::Parts(parts) => entry.assemble(parts.iter().map(|(id, pose)| {
                            let at = Transform::at(pose.position.as_vec3());
                            (
                                &entries[&ModelId::of(names[id])],
                                Transform { rotation: pose.rotation, ..at },
                            )
                        })),
                    }
                }
            }
            entry
                .parts
                .extend(entry.prefab.parts(entry.model.as_deref().unwrap_or(&Model::default())));
            entries.insert(ModelId::of(&entry.name), entry);
        }
        Self { entries, unknown: Entry::placeholder(String::new(), Prefab::empty()) }
    }
}

impl Entry {
    fn placeholder(name: String, prefab: Prefab) -> Self {
        let model = Model::placeholder();
        let (hitbox, model) = (Hitbox::Bounds.cook(&model).ok().flatten(), Some(Arc::new(model)));
        let (sheet, parts, error, mesh, bounds, reach) = Default::default();
        Self { name, prefab, model, sheet, hitbox, parts, error, mesh, bounds, reach }
    }

    /// Joins a composite's pieces into one model, and takes on their named parts.
    fn assemble<'a>(&mut self, pieces: impl Iterator<Item = (&'a Self, Transform)>) {
        let (mut whole, nothing) = (Model::default(), Model::default());
        for (piece, transform) in pieces {
            let top =
                whole.graft(&piece.name, piece.model.as_deref().unwrap_or(&nothing), transform);
            let moved = |node: Option<usize>| Some(node.map_or(top, |node| top + 1 + node));
            self.parts.extend(piece.parts.iter().map(|(part, node)| (part.clone(), moved(*node))));
        }
        self.model = (!whole.nodes.is_empty()).then(|| Arc::new(whole));
    }

    pub fn collider(&self) -> Result<Shape, String> {
        let cook = || {
            let model = self.model.as_ref().ok_or("it has no hitbox and no triangles")?;
            let (vertices, triangles) = model.collision_mesh();
            Shape::mesh(&vertices, &triangles).map_err(|e| format!("it cannot be made solid: {e}"))
        };
        self.hitbox.clone().map_or_else(|| self.mesh.get_or_init(cook).clone(), Ok)
    }

    /// The corners of the box around the model at rest.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        self.model.as_ref().map(|model| *self.bounds.get_or_init(|| model.bounds()))
    }

    /// How far from the origin any clip can take any named part.
    pub fn reach(&self) -> f32 {
        *self.reach.get_or_init(|| {
            let nodes = self.model.as_deref().map(node_limits).unwrap_or_default();
            let reaches = self.parts.iter().map(|(part, node)| {
                let (distance, scale) = node.map_or((0.0, 1.0), |node| nodes[node]);
                distance + scale * (part.offset.position.length() as f32 + part.volume.radius())
            });
            reaches.fold(0.0, max) * OVERSHOOT
        })
    }
}

/// For each node, the furthest that it can be from the model's origin, and its greatest scale.
fn node_limits(model: &Model) -> Vec<(f32, f32)> {
    let own = |at: &Transform| (at.translation.length(), at.scale.abs().max_element());
    let mut limits: Vec<_> = model.nodes.iter().map(|node| own(&node.transform)).collect();
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        let keys = channel.values.as_chunks().0.iter().map(|&[x, y, z]| vec3(x, y, z));
        let (distance, scale) = &mut limits[channel.node];
        match channel.property {
            Property::Translation => *distance = keys.map(Vec3::length).fold(*distance, max),
            Property::Scale => *scale = keys.map(|key| key.abs().max_element()).fold(*scale, max),
            _ => {}
        }
    }
    for (index, node) in model.nodes.iter().enumerate() {
        let (above, own) = (node.parent.map_or((0.0, 1.0), |parent| limits[parent]), limits[index]);
        limits[index] = (above.0 + above.1 * own.0, above.1 * own.1);
    }
    limits
}
