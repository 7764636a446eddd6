//! Following each profile that a room holds, from its admission to its last write.

use super::{Keeper, stored};
use std::time::Duration;
use tickwind_ecs::wire::decode;
use tickwind_ecs::{Component, Descriptor, Entity, EntityCopy, World};
use tickwind_net::{Applicant, Server};
use tickwind_sim::{Account, Authority, Message, Observer, Owner, Player, Rules};
use tickwind_store::{Kind, Write};

/// How long after a player has left their profile is written, unless another room waits for it. Those who
/// leave together so share one write.
const LINGER: Duration = Duration::from_millis(50);

/// Marks the entity that was given a stored profile. Its number tells that from a copy in a saved world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay(pub(super) i64);

/// Takes the profile from each entity that is no longer a player's, such as a body that the game has
/// left behind. The store has that, so it would be a second one.
#[derive(Component, Clone)]
pub(super) struct StripStrays;

pub(crate) fn register(rules: &mut Rules) {
    rules.register_component::<Stay>();
    rules.on_order(|game: &mut Authority, StripStrays| {
        let parts: Vec<_> =
            game.rules().profile_parts().iter().map(|it| it.component.id()).collect();
        for entity in game.query::<&Stay>().entities() {
            if !is_a_players(game, entity) {
                game.remove::<Stay>(entity);
                parts.iter().for_each(|id| game.remove_named(entity, id));
            }
        }
    });
}

fn is_a_players(world: &Observer, entity: Entity) -> bool {
    world
        .get::<Player>(entity)
        .is_some_and(|it| world.get(entity).as_deref() == Some(&Owner(it.id)))
}

pub(super) struct Held {
    stay: Stay,
    stage: Stage,
    /// Whether its player is on the way to another stay, which needs it.
    is_awaited: bool,
}

enum Stage {
    Admitted(Applicant),
    Playing(Entity),
    /// With the profile as the entity went, unless the player never joined.
    Gone(Option<EntityCopy>),
}

impl Held {
    pub fn new(stay: Stay, applicant: Applicant) -> Self {
        Self { stay, stage: Stage::Admitted(applicant), is_awaited: false }
    }
}

impl Keeper {
    pub(super) fn components(&self) -> Vec<Descriptor> {
        self.rules.profile_parts().iter().map(|part| part.component.clone()).collect()
    }

    /// Call it after every tick, since a server's world remembers only the last one's changes.
    pub(super) fn follow_profiles(&mut self, server: &mut Server, now: Duration) {
        self.note_arrivals(server);
        self.note_departures(server);
        for held in self.held.values().filter(|it| matches!(it.stage, Stage::Gone(_))) {
            self.is_urgent |= held.is_awaited;
            self.write_at = self.write_at.min(now + LINGER);
        }
        let world = server.simulation().world();
        for part in self.rules.profile_parts() {
            self.changed.extend(world.changes_of(&part.component, world.tick() - 1));
        }
        if !self.unleased.is_empty() && self.roster_version != server.roster_version() {
            let roster = server.roster();
            self.unleased.retain(|account| roster.contains(account));
            self.roster_version = server.roster_version();
        }
    }

    /// Has this player's profile let go as soon as they have gone.
    pub(crate) fn hand_on(&mut self, account: &Account) {
        if let Some(held) = self.held.get_mut(account) {
            held.is_awaited = true;
        }
    }

    /// One who is not in the world by then never came, or has gone again within the tick.
    fn note_arrivals(&mut self, server: &Server) {
        let mut luggage = Vec::new();
        for held in self.held.values_mut() {
            let Stage::Admitted(applicant) = &held.stage else { continue };
            if !server.is_applying(applicant) {
                let entity = server.simulation().world().each_with(held.stay).next();
                luggage.extend(entity.and(applicant.luggage));
                self.changed.extend(entity.map(Entity::index));
                held.stage = entity.map_or(Stage::Gone(None), Stage::Playing);
            }
        }
        luggage.into_iter().for_each(|number| self.discard_luggage(number));
    }

    fn note_departures(&mut self, server: &mut Server) {
        for (stay, copy) in server.last_tick().0.world_mut().take_remains() {
            if let Some(held) = self.held.values_mut().find(|it| decode(&stay) == Ok(it.stay)) {
                held.stage = Stage::Gone(Some(copy));
            }
        }
        let (world, entities) = (server.simulation().observer(), server.simulation().world());
        let before = entities.tick() - 1;
        if entities
            .changes_since::<Owner>(before)
            .chain(entities.changes_since::<Player>(before))
            .next()
            .is_none()
        {
            return;
        }
        let (components, mut has_strays) = (self.components(), false);
        for held in self.held.values_mut() {
            if let Stage::Playing(entity) = held.stage
                && !is_a_players(world, entity)
            {
                (held.stage, has_strays) =
                    (Stage::Gone(Some(entities.copy_of(entity, &components))), true);
            }
        }
        if has_strays {
            server.order(Message::new(&StripStrays));
        }
    }

    /// Clones each profile that has changed since the last write, and forgets those who have gone. What it
    /// gives encodes them, on any thread.
    pub(super) fn copy_profiles(
        &mut self,
        world: &World,
    ) -> impl FnOnce() -> Vec<Write> + Send + use<> {
        let components = self.components();
        let changed = std::mem::take(&mut self.changed);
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
