//! The state of a predicted set, as a client reads it. The server's
//! [`SyncWriter`](super::sync_writer::SyncWriter) writes the same without building it.

use super::writes::Relay;
use crate::replication::Kinds;
use tickwind_ecs::{Component, Entity, Tick, World};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_sim::{Message, Owner, PlayerId, Rules, Simulation, Velocity};
use tickwind_wire::{Bytes, Data, DecodeError, Rounded, Rounding, Schema, Sink, Source};

/// How many steps to the metre a [`Place`] has.
const PLACE_STEPS: f64 = 512.0;
/// How many generations of parents are followed. It also ends a cycle.
const MAX_ANCESTORS: usize = 32;

/// The state of one client's predicted set at the end of one tick.
#[derive(Data, Clone, Debug)]
pub(crate) struct Sync {
    pub tick: Tick,
    /// The sync whose blobs [`Blob::Held`] refers to. The client may forget those before it.
    pub base: Tick,
    pub hash: u32,
    /// Whether the client will have every bit that it needs to predict the set.
    pub is_exact: bool,
    /// Whether another player steers any member.
    pub has_company: bool,
    /// What members and islands are made of, each distinct one once.
    pub blobs: Vec<Blob>,
    /// In order.
    pub members: Vec<Member>,
    /// The blobs that hold islands' contacts, impulses and sleep.
    pub islands: Vec<u32>,
    /// The effects that the player's own entities have lately raised.
    pub effects: Vec<(Tick, Entity, Message)>,
    /// From [`state_syncs`].
    pub states: Vec<Bytes>,
    /// If writes are to be relayed after this, all so far that the client may lack.
    pub relay: Option<Relay>,
}

#[derive(Data, Clone, Debug)]
pub(crate) enum Blob {
    Sent(Bytes),
    /// The one at this place in the base.
    Held(u32),
}

#[derive(Data, Clone, Copy, Debug)]
pub(crate) struct Member {
    pub entity: Entity,
    pub is_owned: bool,
    pub state: State,
}

/// Each number is the place of a blob, with the components that [`Halves`] lists.
#[derive(Data, Clone, Copy, Debug)]
pub(crate) enum State {
    /// The client has predicted it rightly, and keeps what it has.
    Agreed,
    Exact {
        rest: u32,
        motion: u32,
    },
    Rough {
        rest: u32,
        motion: RoughMotion,
    },
}

/// A dynamic body's pose as a snapshot has it, and its rounded velocity unless it sleeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoughMotion {
    pub pose: Pose,
    pub velocity: Option<Velocity>,
}

impl RoughMotion {
    /// In m/s and in rad/s.
    const STEPS: [f32; 2] = [1.0 / 64.0, 1.0 / 32.0];
    const ROUNDINGS: [Rounding; 2] =
        [Rounding::new(Self::STEPS[0] as f64, None), Rounding::new(Self::STEPS[1] as f64, None)];

    /// Whether a body in this state might have been rounded to it.
    pub fn is_like(&self, pose: &Pose, velocity: &Velocity) -> bool {
        let own = self.velocity.unwrap_or_default();
        let turn = self.pose.rotation * pose.rotation.conjugate();
        self.pose.position.abs_diff_eq(pose.position, 0.002)
            && turn.xyz().length() < 0.003
            && own.linear.abs_diff_eq(velocity.linear, Self::STEPS[0])
            && own.angular.abs_diff_eq(velocity.angular, Self::STEPS[1])
    }
}

impl Data for RoughMotion {
    fn blank() -> Self {
        Self { pose: Pose::IDENTITY, velocity: None }
    }

    fn write(&self, out: &mut impl Sink) {
        self.pose.write_packed(out);
        out.flag(self.velocity.is_some());
        if let Some(Velocity { linear, angular }) = self.velocity {
            linear.write_rounded(Self::ROUNDINGS[0], out);
            angular.write_rounded(Self::ROUNDINGS[1], out);
        }
    }

    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        let pose = Pose::read_packed(input)?;
        if !input.flag()? {
            return Ok(Self { pose, velocity: None });
        }
        let [linear, angular] = Self::ROUNDINGS.map(|steps| Vec3::read_rounded(steps, input));
        Ok(Self { pose, velocity: Some(Velocity { linear: linear?, angular: angular? }) })
    }

    fn schema() -> Schema {
        <(Pose, Option<Velocity>)>::schema()
    }
}

/// The components that a predicting client holds of an entity, in two parts. The `rest` seldom changes,
/// and is often the same for many.
#[derive(Clone, Copy, Default)]
pub(super) struct Halves {
    pub rest: Kinds,
    pub motion: Kinds,
}

impl Halves {
    /// For what the client does not own, and for what it does.
    pub fn both(rules: &Rules) -> [Self; 2] {
        let motion = Kinds::matching(rules, |it| [Pose::ID, Velocity::ID].contains(&it.id()));
        [false, true].map(|owned| {
            let visible = Kinds::matching(rules, |it| owned || !it.share().audience.is_private());
            Self { rest: visible & !motion, motion: visible & motion }
        })
    }
}

/// What each plugin's state says for a set: the player's `owned` entities that are alive, and the
/// other `members`.
pub(super) fn state_syncs(
    simulation: &Simulation,
    owned: &[Entity],
    members: &[Entity],
) -> Vec<Bytes> {
    if !simulation.has_plugin_state() {
        return Vec::new();
    }
    let mut set = [owned, members].concat();
    set.retain(|&entity| simulation.world().contains(entity));
    set.sort_unstable();
    set.dedup();
    simulation.write_state_syncs(&set)
}

pub(super) fn is_owned(world: &World, entity: Entity, player: PlayerId) -> bool {
    world.get::<Owner>(entity).is_some_and(|owner| owner.0 == player)
}

/// `entity`, and then what it rides in, as a seated player does in a vehicle.
pub(super) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&child| world.parent(child)).take(MAX_ANCESTORS)
}

/// The sum of the positions of all that a player owns or rides in, wrapping every 128 m. Two ends whose
/// hashes cannot be expected to match compare these.
#[derive(Data, Clone, Copy, Debug)]
pub(crate) struct Place([i16; 3]);

impl Place {
    pub fn of(world: &World, player: PlayerId) -> Self {
        let all = world.each_with(Owner(player)).flat_map(|owned| lineage(world, owned));
        let sum: DVec3 = all.filter_map(|it| Some(world.get::<Pose>(it)?.position)).sum();
        Self((sum * PLACE_STEPS).round().to_array().map(|steps| steps as i64 as i16))
    }

    /// In metres, along the axis on which they differ most.
    pub fn distance(self, other: Self) -> f32 {
        let steps = (0..3).map(|axis| self.0[axis].wrapping_sub(other.0[axis]).unsigned_abs());
        f32::from(steps.max().unwrap_or(0)) / PLACE_STEPS as f32
    }
}
