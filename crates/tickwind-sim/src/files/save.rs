//! Writing a whole simulation as one chunk, at once or without holding up its ticks.

use super::FileError;
use super::chunks::{self, Format};
use crate::blend::Log;
use crate::{Assets, Encoder, Simulation};
use tickwind_ecs::{Image, WorldCopy, WorldSnapshot};
use tickwind_math::Pose;
use tickwind_physics as physics;
use tickwind_wire::{Bytes, Data};

pub(super) const FORMAT: Format = Format { name: "save", signature: b"TWSAVE\r\n", version: 2 };

/// In version 1 this is the whole chunk. Since then it comes between the
/// [build](crate::Rules::build) and the plugins' states.
#[derive(Data, Clone)]
pub(super) struct Save {
    pub game: String,
    /// The secret one is a resource of the world.
    pub public_seed: u64,
    pub files: Vec<(String, Bytes)>,
    pub world: Image,
    pub physics: Bytes,
    /// The poses that lag compensation looks back through. Those at rest may be left out.
    pub past: Bytes,
}

/// A save that is being copied out of a running simulation.
pub(crate) struct SaveInProgress {
    world: WorldCopy,
    physics: physics::WorldCopy,
}

/// A simulation as of one tick, not yet encoded. From [`Simulation::poll_save`].
pub struct Snapshot {
    world: WorldSnapshot,
    physics: physics::WorldSnapshot,
    rest: Rest,
}

/// All of a save but the entities and the bodies.
struct Rest {
    build: u64,
    game: String,
    public_seed: u64,
    assets: Assets,
    past: Log<Pose>,
    states: Vec<(String, Encoder)>,
}

impl Simulation {
    /// The whole state and the match's files, from which [`load`](Self::load) continues bit for
    /// bit. It takes as long as the world is large; a server uses [`begin_save`](Self::begin_save).
    ///
    /// # Errors
    /// Only if it would come to 4 GiB.
    pub fn save(&self) -> Result<Vec<u8>, FileError> {
        Rest::of(self).encode(self.world().image(), self.physics().save())
    }

    /// Starts a save that is copied a slice at a time by [`poll_save`](Self::poll_save), in place of
    /// any that is under way.
    pub fn begin_save(&mut self) {
        let game = &mut self.game.predicted.0;
        self.saving = Some(SaveInProgress {
            world: game.world.begin_copy(),
            physics: game.physics.begin_copy(),
        });
    }

    /// Whether one is under way.
    pub fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    /// Copies the next slice of the save that is under way, if one is. Call it after each tick.
    ///
    /// Within about 256 calls it gives the simulation as it then is. That call costs what has moved
    /// since the save began, and no call costs the whole world.
    pub fn poll_save(&mut self) -> Option<Snapshot> {
        let (game, saving) = (&mut self.game.predicted.0, self.saving.as_mut()?);
        let done = [saving.world.advance(&game.world), saving.physics.advance(&game.physics)];
        let saving = self.saving.take_if(|_| done == [true; 2])?;
        let (world, physics) =
            (saving.world.finish(&game.world), saving.physics.finish(&mut game.physics));
        Some(Snapshot { world, physics, rest: Rest::of(self) })
    }
}

impl Snapshot {
    /// Leaves out the match's models, for a save that is written often. It then needs
    /// [`load_with`](Simulation::load_with).
    #[must_use]
    pub fn without_files(mut self) -> Self {
        self.rest.assets = Assets::default().in_room(self.rest.assets.room());
        self
    }

    /// What [`Simulation::save`] would have given. Call it on a thread that has time to spare.
    pub fn into_bytes(self) -> Result<Vec<u8>, FileError> {
        self.rest.encode(self.world.into_image(), self.physics.into_bytes())
    }
}

impl Rest {
    fn of(simulation: &Simulation) -> Self {
        let (rules, past) = (simulation.rules(), simulation.game.past.poses.copy_of_moving());
        Self {
            build: rules.build(),
            game: rules.name.clone(),
            public_seed: simulation.seed(),
            assets: simulation.game.assets.clone(),
            past,
            states: simulation.game.states.save(),
        }
    }

    fn encode(self, world: Image, physics: Vec<u8>) -> Result<Vec<u8>, FileError> {
        let Self { build, game, public_seed, assets, past, states } = self;
        let states: Vec<_> = states.into_iter().map(|(id, encode)| (id, encode())).collect();
        let (files, physics, past) = (assets.files(), physics.into(), past.to_bytes().into());
        let mut file = FORMAT.begin();
        let save = Save { game, public_seed, files, world, physics, past };
        chunks::append(&mut file, &tickwind_wire::encode(&(build, save, states)))?;
        Ok(file)
    }
}
