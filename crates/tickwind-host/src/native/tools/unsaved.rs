//! What has been edited and not yet saved. It goes with its room's world through a restore or a new build.

use super::lock;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use tickwind_ecs::Entity;

/// One thing that an edit has done, for a [`Face`](super::Face) to save.
#[derive(Serialize, Deserialize, Clone)]
pub struct Change {
    pub(super) tick: u64,
    pub(super) entity: (u32, u32),
    /// The component and the field. It is empty if the entity was despawned. A pose is always given as
    /// `Pose.position` or `Pose.rotation`.
    pub path: String,
    /// What is there afterwards, with each entity as `{"index", "generation"}`. It is `null` if that has gone.
    pub value: Json,
}

impl Change {
    /// What it was done to.
    pub fn entity(&self) -> Entity {
        Entity::from_parts(self.entity.0, self.entity.1)
    }
}

#[derive(Default)]
pub(super) struct Unsaved {
    by_room: Mutex<BTreeMap<String, Vec<Change>>>,
    /// By which they are passed to the next server, if there will be one.
    file: Option<PathBuf>,
}

impl Unsaved {
    pub fn open(file: Option<PathBuf>) -> Self {
        let left =
            file.as_ref().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        Self { by_room: Mutex::new(left.unwrap_or_default()), file }
    }

    /// Oldest first.
    pub fn with<T>(&self, room: &str, work: impl FnOnce(&mut Vec<Change>) -> T) -> T {
        let mut by_room = lock(&self.by_room);
        let done = work(by_room.entry(room.into()).or_default());
        by_room.retain(|_, changes| !changes.is_empty());
        done
    }

    pub fn pass_on(&self) {
        let Some(file) = &self.file else { return };
        let by_room = lock(&self.by_room);
        if let Err(cause) = fs::write(file, serde_json::json!(*by_room).to_string()) {
            tracing::warn!(
                event = "unsaved",
                "edits that are not saved will be forgotten: {cause}"
            );
        }
    }
}
