//! Who plays, and who owns what.

use crate::blend::{MAX_DEPTH, carrier};
use std::fmt;
use tickwind_ecs::{Component, Entity, Parent, World};
use tickwind_math::Pose;
use tickwind_wire::Data;

/// A seat in a game. It is reused after its player has left.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub u16);

impl PlayerId {
    /// How many seats there can be.
    pub const LIMIT: usize = 2 * World::ID_RANGES as usize;

    /// Where the entities that are spawned for it get their ids. Seats 512 apart share a range, since
    /// saves fix how many there are. If two then want one id, the loser's client is corrected.
    pub(crate) fn id_range(self) -> u32 {
        u32::from(self.0) % World::ID_RANGES
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Marks the entity that is made for a player on joining. It also holds the player's input.
/// Despawning it ends the player's session.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// The player's seat.
    pub id: PlayerId,
    /// What the player asked to be called: short, and free of control characters.
    pub name: String,
}

/// Gives an entity to a player, whose client then predicts it. It goes when the player leaves.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(pub PlayerId);

/// On a client, marks an entity that is only watched. Predicted systems cannot write it, and its
/// body stands wherever the server last put it.
#[derive(Component, Clone, Copy, Debug)]
pub struct Remote;

/// On a client, marks a [`Remote`] body that nothing collides with, since it has surely left the place
/// where it was last seen.
#[derive(Component, Clone, Copy, Debug)]
pub struct Passable;

/// What a player's screen showed when this tick's input was made.
#[derive(Component, Debug, Default)]
pub(crate) struct Sight {
    /// How many ticks in the past remote things were drawn.
    pub lag: f32,
    /// What was drawn in the present, being predicted. In order.
    pub predicted: Vec<Entity>,
}

/// The lag changes all the time, and the history copies it without allocating.
impl Clone for Sight {
    fn clone(&self) -> Self {
        Self { lag: self.lag, predicted: self.predicted.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.lag = source.lag;
        self.predicted.clone_from(&source.predicted);
    }
}

pub(crate) fn entity_of(world: &World, player: PlayerId) -> Option<Entity> {
    let is_seat = |entity: &Entity| world.get::<Player>(*entity).is_some_and(|p| p.id == player);
    world.each_with(Owner(player)).find(is_seat)
}

/// Despawns `entity` and its descendants, except the players who ride on it. They keep their place in the world.
pub(crate) fn despawn_sparing_riders(world: &mut World, entity: Entity) {
    for rider in world.query::<(&Player, &Parent)>().entities() {
        let above = |it: &Entity| world.get::<Parent>(*it).map(|parent| parent.0);
        if std::iter::successors(above(&rider), above).take(MAX_DEPTH).any(|it| it == entity) {
            let pose = |it| world.get::<Pose>(it).map(|pose| *pose).unwrap_or_default();
            let next = |&it: &Entity| carrier(world, it);
            let carriers = std::iter::successors(next(&rider), next).take(MAX_DEPTH);
            let place = carriers.fold(pose(rider), |place, it| pose(it) * place);
            world.remove::<Parent>(rider);
            world.get_mut::<Pose>(rider).into_iter().for_each(|mut it| it.set(place));
        }
    }
    world.despawn(entity);
}
