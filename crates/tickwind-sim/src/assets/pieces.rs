//! Dividing one model into many prefabs, which clients fetch one by one.

use super::ModelId;
use super::entry::{Entry, Look};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_assets::{Model, Prefab};
use tickwind_math::Vec3;
use tickwind_physics::Shape;

/// Pieces in one cube of this many metres are fetched together.
const REGION: f32 = 48.0;

/// Makes pieces of a model, and gives the [plan](super::Assets::plan) by which they go together.
pub type Divide = fn(&Model, &mut Pieces<'_>) -> Arc<dyn Any + Send + Sync>;

/// What a [`Divide`] can make.
#[non_exhaustive]
pub enum Piece {
    /// Something to draw.
    Model(Box<Model>),
    /// Something to collide with.
    Hitbox(Shape),
}

/// Takes what a [`Divide`] makes.
pub struct Pieces<'a> {
    entries: &'a mut BTreeMap<ModelId, Entry>,
    whole: &'a str,
    edits: Option<&'a (String, Vec<u8>)>,
    warnings: Vec<String>,
}

impl<'a> Pieces<'a> {
    /// The path and the bytes of the model's edits, if it has any: `NAME.edits.json`, beside `NAME.glb`.
    pub fn edits(&self) -> Option<(&'a str, &'a [u8])> {
        self.edits.map(|(path, bytes)| (&**path, &**bytes))
    }

    /// Makes `piece` a prefab. Its id follows from `key`, and so lasts from one export to the next. It
    /// lies about `place` in the whole.
    pub fn add(&mut self, key: &str, piece: Piece, place: Vec3) -> ModelId {
        let mut ids = (0..).map(|attempt| ModelId::of(&format!("{}/{key}/{attempt}", self.whole)));
        let id = ids.find(|id| !self.entries.contains_key(id)).expect("not every id is taken");
        let (look, hitbox) = match piece {
            Piece::Model(model) => (Look::Model(Arc::from(model)), None),
            Piece::Hitbox(shape) => (Look::Nothing, Some(shape)),
        };
        let mut entry = Entry::new(String::new(), Prefab::empty());
        let cell = (place / REGION).round().as_ivec3().to_array();
        entry.region = Some(tickwind_wire::digest(&(ModelId::of(self.whole), cell)));
        (entry.look, entry.hitbox, entry.parts) = (look.into(), hitbox.into(), Vec::new().into());
        self.entries.insert(id, entry);
        id
    }

    /// Adds to the [warnings](super::Assets::warnings) of the whole, unless they have the same.
    pub fn warn(&mut self, text: String) {
        if !self.warnings.contains(&text) {
            self.warnings.push(text);
        }
    }

    pub(super) fn divide(
        entries: &mut BTreeMap<ModelId, Entry>,
        whole: &str,
        divide: Divide,
        edits: Option<&(String, Vec<u8>)>,
    ) {
        let id = ModelId::of(whole);
        let Some(model) = entries[&id].model().filter(|_| entries[&id].error.is_none()).cloned()
        else {
            return;
        };
        let mut pieces = Pieces { entries, whole, edits, warnings: Vec::new() };
        let (plan, warnings) = (divide(&model, &mut pieces), pieces.warnings);
        let entry = entries.get_mut(&id).expect("it has just been read");
        (entry.look, entry.plan) = (Look::Nothing.into(), Some(plan));
        entry.warnings.extend(warnings);
    }
}
