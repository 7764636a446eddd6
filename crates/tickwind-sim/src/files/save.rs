//! A whole simulation in one chunk.

use super::chunks::{self, Format};
use super::{FileError, check_game};
use crate::blend::Log;
use crate::simulation::physics_settings;
use crate::{Assets, Role, Rules, Simulation, body};
use std::sync::Arc;
use tickwind_ecs::Image;
use tickwind_wire::{Bytes, Data, decode};

const FORMAT: Format = Format { name: "save", signature: b"TWSAVE\r\n", version: 1 };

#[derive(Data, Clone)]
struct Save {
    game: String,
    seed: u64,
    files: Vec<(String, Bytes)>,
    world: Image,
    physics: Bytes,
    /// The poses that lag compensation looks back through.
    past: Bytes,
}

impl Simulation {
    /// The whole state and the match's files, from which [`load`](Self::load) continues bit for
    /// bit. It fails rather than write what could not be loaded.
    pub fn save(&self) -> Result<Vec<u8>, FileError> {
        let (rules, world) = (self.rules(), self.world().image());
        if let Some(name) =
            world.type_names().find(|name| rules.registered.iter().all(|known| known.0 != *name))
        {
            return Err(FileError::Unregistered(name.into()));
        }
        let mut trial = Self::empty(rules.clone(), Assets::default(), 0, Role::Server);
        trial.world_mut().load(&world).map_err(FileError::Unloadable)?;

        let save = Save {
            game: rules.name.clone(),
            seed: self.seed(),
            files: self.game.assets.files(),
            world,
            physics: self.physics().save().into(),
            past: self.game.past.poses.to_bytes().into(),
        };
        let mut file = FORMAT.begin();
        chunks::append(&mut file, &save);
        Ok(file)
    }

    /// The server's simulation that gave this [`save`](Self::save).
    pub fn load(rules: Arc<Rules>, file: &[u8]) -> Result<Self, FileError> {
        let chunk = FORMAT.chunks(file)?.into_iter().next().ok_or(FileError::Cut)?;
        let save: Save = decode(&file[chunk])?;
        check_game(&save.game, &rules)?;
        let mut simulation =
            Self::empty(rules.clone(), Assets::from_files(&save.files)?, save.seed, Role::Server);
        simulation.world_mut().load(&save.world)?;
        simulation.game.past.poses = Log::from_bytes(rules.pose_blend, &save.past)?;

        // The components say all that a body is. The physics world's own state adds only contacts
        // and sleep, so a later solver that cannot use it still opens the save.
        let game = &mut simulation.game.predicted.0;
        match tickwind_physics::World::load(&save.physics, physics_settings(&rules)) {
            Ok(physics) => game.physics = physics,
            Err(_) => body::rebuild(game),
        }
        Ok(simulation)
    }
}
