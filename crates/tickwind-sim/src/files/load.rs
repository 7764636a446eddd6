//! Carrying on from a save, which an earlier build may have written.

use super::chunks::{self, FILE_HEADER};
use super::save::{FORMAT, Save};
use super::{FileError, check_game, version_1};
use crate::blend::Log;
use crate::simulation::physics_settings;
use crate::{Assets, Role, Rules, Simulation, body};
use std::sync::Arc;
use tickwind_ecs::{Image, LoadError, World};
use tickwind_wire::{BitReader, Bytes, Data, LostFields, decode};

/// The [build](Rules::build) that wrote a save. Version 1 does not say.
pub fn saved_by(file: &[u8]) -> Result<Option<u64>, FileError> {
    let (version, chunk) = only_chunk(file)?;
    Ok((version > 1).then(|| u64::read(&mut BitReader::new(chunk))).transpose()?)
}

fn only_chunk(file: &[u8]) -> Result<(u32, &[u8]), FileError> {
    let (version, rest) = FORMAT.open(file)?;
    Ok((version, chunks::first(rest, FILE_HEADER as u64)?))
}

impl Simulation {
    /// The server's simulation that gave this [`save`](Self::save), with the files that it had.
    ///
    /// # Errors
    /// If the file is bad, or these rules would lose any of it without having said so.
    pub fn load(rules: Arc<Rules>, file: &[u8]) -> Result<Self, FileError> {
        Self::load_with(rules, file, Assets::default())
    }

    /// As [`load`](Self::load), with the game's present `assets` in place of the saved ones. A saved
    /// file is still used where `assets` lacks it. Bodies take on their models' new shapes.
    pub fn load_with(rules: Arc<Rules>, file: &[u8], assets: Assets) -> Result<Self, FileError> {
        Self::open(rules, file, assets, LostFields::Refuse)
    }

    /// As [`load_with`](Self::load_with), leaving out any field or type that the rules have lost. It is
    /// for a world that is being worked on, and not for one whose data must be kept.
    pub fn reload(rules: Arc<Rules>, file: &[u8], assets: Assets) -> Result<Self, FileError> {
        Self::open(rules, file, assets, LostFields::Skip)
    }

    fn open(
        rules: Arc<Rules>,
        file: &[u8],
        assets: Assets,
        lost: LostFields,
    ) -> Result<Self, FileError> {
        let (build, mut save, states): (_, Save, Vec<(String, Bytes)>) = match only_chunk(file)? {
            (1, chunk) => (None, decode(chunk)?, Vec::new()),
            (_, chunk) => decode(chunk)
                .map(|(build, save, states): (u64, _, _)| (Some(build), save, states))?,
        };
        check_game(&save.game, &rules)?;
        let assets = Assets::from_files(&save.files)?.updated(&assets, &rules);
        let mut simulation = Self::empty(rules.clone(), assets, save.public_seed, Role::Server);
        simulation.is_loaded = true;

        let game = &mut simulation.game.predicted.0;
        if build.is_none() {
            game.world.rename_stored_types(&mut save.world, version_1::engine_id);
        }
        let may_drop = |id: &String| lost == LostFields::Skip || rules.drops(id);
        drop_lost_types(&mut save.world, &game.world, may_drop, build == Some(rules.build()))?;
        game.world.load_with(&save.world, lost)?;
        for (id, bytes) in states {
            match game.states.with_id(&id) {
                Some(state) => {
                    state.load(&bytes).map_err(|cause| LoadError::Unreadable(id, cause))?
                }
                None if may_drop(&id) => {}
                None => return Err(FileError::LostType(id)),
            }
        }
        game.states.commit(&game.world);

        // The components say all that a body is. The physics world's own state adds only contacts
        // and sleep, so a later solver that cannot use it still opens the save.
        match tickwind_physics::World::load(&save.physics, physics_settings(&rules)) {
            Ok(physics) => game.physics = physics,
            Err(_) => body::rebuild(game),
        }
        body::refit_models(game);

        let mut poses = Log::from_bytes(rules.pose_blend, &save.past)?;
        match rules.ticks_in(rules.max_lag_compensation) {
            0 => poses = Log::new(rules.pose_blend),
            _ => poses.fill_in_resting(&game.world),
        }
        simulation.game.past.poses = poses;
        Ok(simulation)
    }
}

/// Takes out of `image` the types that the program has lost, if they are meant to go.
fn drop_lost_types(
    image: &mut Image,
    world: &World,
    may_drop: impl Fn(&String) -> bool,
    is_same_build: bool,
) -> Result<(), FileError> {
    let unknown: Vec<String> = world.unknown_types(image).into_iter().map(Into::into).collect();
    for id in unknown {
        if may_drop(&id) {
            image.remove_type(&id);
        } else if !is_same_build {
            // Otherwise the type may be there, and is only not listed. Its values are kept for it.
            return Err(FileError::LostType(id));
        }
    }
    Ok(())
}
