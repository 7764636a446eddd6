//! Where random numbers come from.
//!
//! A predicted system must draw the same numbers on a client, so those follow from a public seed.
//! What only the server runs draws from a secret, through a keyed hash that cannot be run backwards.

use crate::{Authority, Observer};
use std::fmt;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Digest, Rng};

/// The secret that a match's random numbers follow from. Saves and replays hold it; no client does.
///
/// Make it from 16 bytes of the system's randomness. One made from a number is for matches that
/// must repeat, such as tests, and is as easy to guess as that number.
#[derive(Component, Clone, Copy, PartialEq, Eq)]
pub struct Seed([u64; 2]);

impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        Self([number, 0])
    }
}

impl Seed {
    /// The seed with these bits.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let whole = u128::from_le_bytes(bytes);
        Self([whole as u64, (whole >> 64) as u64])
    }

    /// What clients are told.
    pub(crate) fn public(self) -> u64 {
        Rng::keyed(self.0, &[b"public"]).bits()
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

impl Observer {
    /// Random numbers for this tick, `entity` and `purpose`.
    ///
    /// In what only the server runs, they follow from its secret [`Seed`]: no player can work them
    /// out, even from having seen others. Elsewhere they are those of [`public_rng`](Self::public_rng).
    pub fn rng(&self, entity: Entity, purpose: &str) -> Rng {
        if self.in_server_code {
            self.secret_rng(entity, purpose)
        } else {
            self.public_rng(entity, purpose)
        }
    }

    /// Random numbers for this tick, `entity` and `purpose` that are equal on every machine, and so
    /// are no secret.
    pub fn public_rng(&self, entity: Entity, purpose: &str) -> Rng {
        let mut key = Digest::new(self.public_seed);
        key.word(self.tick().0).word(tickwind_wire::digest(&entity));
        Rng::new(key.bytes(purpose.as_bytes()).finish())
    }

    fn secret_rng(&self, entity: Entity, purpose: &str) -> Rng {
        let (tick, index, generation) = (self.tick().0, entity.index(), entity.generation());
        let parts: [&[u8]; 4] = [
            &tick.to_le_bytes(),
            &index.to_le_bytes(),
            &generation.to_le_bytes(),
            purpose.as_bytes(),
        ];
        Rng::keyed(self.secret_seed().0, &parts)
    }

    /// A save of version 1 has none until it is given one, which a server does before anything else.
    pub(crate) fn secret_seed(&self) -> Seed {
        self.world.resource::<Seed>().map_or(self.public_seed.into(), |seed| *seed)
    }
}

impl Authority {
    /// Random numbers for this tick and `purpose` that belong to no entity. No player can work them
    /// out.
    pub fn world_rng(&self, purpose: &str) -> Rng {
        self.secret_rng(Entity::from_parts(Entity::INDEX_LIMIT, 0), purpose)
    }

    /// Runs `code`, which no client runs, with secret random numbers.
    pub(crate) fn run_server_code(&mut self, code: impl FnOnce(&mut Self)) {
        self.predicted.0.in_server_code = true;
        code(self);
        self.predicted.0.in_server_code = false;
    }
}
