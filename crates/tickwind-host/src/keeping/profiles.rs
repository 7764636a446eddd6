//! Following each profile that a room holds, from its admission to its last write.

use super::{Keeper, stored};
use std::collections::BTreeSet;
use tickwind_ecs::wire::decode;
use tickwind_ecs::{Component, Descriptor, Entity, EntityCopy, World};
use tickwind_net::{Applicant, Server};
use tickwind_store::{Kind, Write};

/// Marks the entity that was given a stored profile. Its number tells that from a copy in a saved world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay(pub(super) i64);

pub(super) struct Held {
    stay: Stay,
    stage: Stage,
}

enum Stage {
    Admitted(Applicant),
    Playing(Entity),
    /// With the profile as the entity went, unless the player never joined.
    Gone(Option<EntityCopy>),
}

impl Held {
    pub fn new(stay: Stay, applicant: Applicant) -> Self {
        Self { stay, stage: Stage::Admitted(applicant) }
    }
}

impl Keeper {
    pub(super) fn components(&self) -> Vec<Descriptor> {
        self.rules.profile_parts().iter().map(|part| part.component.clone()).collect()
    }

    /// A profile is let go as soon as its player is, since another room may be waiting for it.
    pub(super) fn note_departures(&mut self, server: &mut Server) {
        let mut arrived = Vec::new();
        for (stay, copy) in server.last_tick().0.world_mut().take_remains() {
            if let Some(held) = self.held.values_mut().find(|it| decode(&stay) == Ok(it.stay)) {
                if let Stage::Admitted(applicant) =
                    std::mem::replace(&mut held.stage, Stage::Gone(Some(copy)))
                {
                    arrived.push(applicant);
                }
                self.is_urgent = true;
            }
        }
        for held in self.held.values_mut() {
            let Stage::Admitted(applicant) = &held.stage else { continue };
            if !server.is_applying(applicant) {
                let entity = server.simulation().world().each_with(held.stay).next();
                arrived.extend(entity.map(|_| applicant.clone()));
                held.stage = entity.map_or(Stage::Gone(None), Stage::Playing);
                self.is_urgent |= entity.is_none();
            }
        }
        arrived.iter().for_each(|applicant| self.discard_luggage(applicant));
        if !self.unleased.is_empty() && self.roster_version != server.roster_version() {
            let roster = server.roster();
            self.unleased.retain(|account| roster.contains(account));
            self.roster_version = server.roster_version();
        }
    }

    /// Clones each profile that has changed since the last write, and forgets those who have gone. What it
    /// gives encodes them, on any thread.
    pub(super) fn copy_profiles(
        &mut self,
        world: &World,
    ) -> impl FnOnce() -> Vec<Write> + Send + use<> {
        let components = self.components();
        let changed: BTreeSet<u32> =
            components.iter().flat_map(|it| world.changes_of(it, self.written.0)).collect();
        let mut copies = Vec::new();
        self.held.retain(|account, held| {
            let (copy, releases) = match &mut held.stage {
                Stage::Playing(entity) if changed.contains(&entity.index()) => {
                    (Some(world.copy_of(*entity, &components)), false)
                }
                Stage::Gone(copy) => (copy.take(), true),
                _ => return true,
            };
            copies.push((Kind::Profile.key(account), copy, releases));
            !releases
        });
        move || {
            let write = |(key, copy, releases): (_, Option<EntityCopy>, _)| {
                let data = copy.map(|copy| stored::write_profile(&components, copy.encode()));
                Write { key, data, releases }
            };
            copies.into_iter().map(write).collect()
        }
    }
}
