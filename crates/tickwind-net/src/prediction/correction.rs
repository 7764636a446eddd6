//! Saying what was wrong with a prediction, why, and by how much.

use super::sync::{Halves, State};
use super::sync_reader::{Opened, is_like};
use std::fmt;
use tickwind_ecs::{Entity, Tick, World};
use tickwind_math::{Pose, portable};
use tickwind_sim::{Owner, PlayerId, Remote, SharedType, Simulation};
use tickwind_wire::BitWriter;

/// Why a prediction was wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The server did what the client could not foresee: it ran a system of its own, read something
    /// that is not replicated, lacked an input, or had something strike from outside the set.
    Server,
    /// Another player was in the predicted set, and did not go on as before.
    OtherPlayer,
    /// The set was too large or partly hidden, so it was predicted only approximately.
    Approximation,
    /// Something joined the set too late, after the client had run past their meeting.
    Newcomer,
    /// The client had skipped ticks, as after a very long frame.
    Skip,
}

impl Cause {
    /// All of them, in order.
    pub const ALL: &[Self] =
        &[Self::Server, Self::OtherPlayer, Self::Approximation, Self::Newcomer, Self::Skip];
}

/// A prediction that turned out to be wrong, in any bit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correction {
    /// The tick at which it was found.
    pub tick: Tick,
    /// The entity that differed; the player's own, if one of those did.
    pub entity: Entity,
    /// Whether the player owns that entity.
    pub owned: bool,
    /// The component and field, such as `Pose.position.x`, or `existence`.
    pub field: String,
    /// What the client had.
    pub predicted: String,
    /// What the server had.
    pub actual: String,
    /// Why.
    pub cause: Cause,
    /// The farthest that it moved any predicted entity, in metres.
    pub distance: f32,
    /// The same among the player's own.
    pub own_distance: f32,
}

impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, entity, field, predicted, actual, cause, distance, .. } = self;
        write!(f, "tick {tick}, entity {entity}, {field}: {predicted} for {actual}")?;
        write!(f, " ({cause:?}, {:.1} cm)", distance * 100.0)
    }
}

/// An entity, whether it is the player's, a field, and what the client and the server had there.
type Difference = (Entity, bool, [String; 3]);

/// Watches one rewind and replay.
pub(super) struct Audit {
    player: PlayerId,
    /// To which it rewinds.
    tick: Tick,
    /// Of each predicted entity, in the present before the rewind.
    poses: Vec<(Entity, Pose)>,
    difference: Option<Difference>,
}

impl Audit {
    /// To be made before the rewind.
    pub fn new(world: &World, player: PlayerId, tick: Tick) -> Self {
        let mut simulated = world.query::<(Entity, &Pose)>().without::<Remote>();
        let poses = simulated.iter().map(|(entity, pose)| (entity, *pose)).collect();
        Self { player, tick, poses, difference: None }
    }

    /// Looks for the first difference between a sync and the world, which is at the sync's tick.
    pub fn compare(&mut self, simulation: &Simulation, opened: &Opened) {
        let (world, rules) = (simulation.world(), simulation.rules());
        let refused =
            world.each_with(Owner(self.player)).find(|it| opened.set.binary_search(it).is_err());
        if let Some(entity) = refused {
            self.difference = Some((entity, true, ["existence", "alive", "gone"].map(Into::into)));
            return;
        }
        let (mut actual, motion_kinds) = (World::new(), Halves::both(rules)[1].motion);
        let mut members: Vec<_> = opened.sync.members.iter().collect();
        members.retain(|it| world.contains(it.entity) && !world.has::<Remote>(it.entity));
        members.sort_by_key(|member| !member.is_owned);
        self.difference = members.into_iter().find_map(|member| {
            let entity = member.entity;
            actual.spawn_as(entity, ());
            let mut kinds = opened.read(rules, member, &mut actual).ok()?;
            if matches!(&member.state, State::Rough { motion, .. } if is_like(motion, world, entity)) {
                kinds &= !motion_kinds;
            }
            let mut shared = kinds.iter().map(|kind| &*rules.shared()[kind]);
            let differing = shared.find(|it| it.digest(world, entity) != it.digest(&actual, entity))?;
            Some((entity, member.is_owned, describe(differing, entity, [world, &actual])))
        });
    }

    /// The correction, if the sync or the replay has changed anything that was predicted.
    pub fn conclude(self, world: &World, opened: &Opened, has_rewound: bool) -> Option<Correction> {
        let (mut distances, mut moved) = ([0.0; 2], None::<(Entity, bool, _)>);
        for (entity, before) in self.poses.into_iter().filter(|it| !world.has::<Remote>(it.0)) {
            let Some(after) = world.get::<Pose>(entity).filter(|it| **it != before) else {
                continue;
            };
            let is_owned = super::sync::is_owned(world, entity, self.player);
            let distance = before.position.distance(after.position) as f32;
            let farthest = &mut distances[usize::from(is_owned)];
            *farthest = portable::max(*farthest, distance);
            if moved.is_none_or(|(_, was_owned, _)| is_owned && !was_owned) {
                moved = Some((entity, is_owned, [before.position, after.position]));
            }
        }
        let cause = match &opened.sync {
            _ if !has_rewound => Cause::Skip,
            sync if sync.has_company => Cause::OtherPlayer,
            sync if !sync.is_exact => Cause::Approximation,
            _ if self.difference.is_some() => Cause::Server,
            _ => Cause::Newcomer,
        };
        let moved = moved.map(|(entity, is_owned, [before, after])| {
            (entity, is_owned, ["Pose.position".into(), before.to_string(), after.to_string()])
        });
        let found = [self.difference, moved].into_iter().flatten().min_by_key(|it| !it.1);
        let (entity, owned, [field, predicted, actual]) = found?;
        let (distance, own_distance) = (portable::max(distances[0], distances[1]), distances[1]);
        Some(Correction {
            tick: self.tick,
            entity,
            owned,
            field,
            predicted,
            actual,
            cause,
            distance,
            own_distance,
        })
    }
}

/// The first field in which a component differs between two worlds, and its two values.
fn describe(shared: &dyn SharedType, entity: Entity, worlds: [&World; 2]) -> [String; 3] {
    let [predicted, actual] = worlds.map(|world| {
        let mut out = BitWriter::new();
        _ = shared.write(world, entity, &mut out);
        shared.schema().fields(out.as_bytes()).unwrap_or_default()
    });
    let differing =
        predicted.into_iter().zip(actual).find(|(predicted, actual)| predicted != actual);
    differing.map_or_else(Default::default, |(predicted, actual)| {
        let field = shared.name().to_owned() + predicted.path.trim_start_matches("Some");
        [field, predicted.value, actual.value]
    })
}
