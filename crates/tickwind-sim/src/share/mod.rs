//! Which components go to clients, and how.

mod declared;
mod typed;

pub(crate) use declared::SharedDeclared;
pub(crate) use typed::Shared;

use tickwind_ecs::{Entity, Tick, World};
use tickwind_wire::delta::RowReader;
use tickwind_wire::{BitReader, BitWriter, DecodeError, MigrationError, Schema};

/// Which clients are told of a component.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// Those for whom the entity is of interest.
    #[default]
    Interested,
    /// All, wherever the entity is. They learn that it exists, and nothing else about it.
    Everyone,
    /// Only the entity's [`Owner`](crate::Owner).
    Owner,
    /// Only those who predict the entity: for what is needed to simulate it but not to draw it.
    Predictors,
    /// Only the owner, and only to predict with, as an input is by default.
    PredictingOwner,
}

impl Audience {
    /// Whether nobody but the entity's owner is told.
    pub fn is_private(self) -> bool {
        matches!(self, Self::Owner | Self::PredictingOwner)
    }

    /// Whether it goes only with the exact state of a predicted set, and in no snapshot.
    pub fn is_for_prediction(self) -> bool {
        matches!(self, Self::Predictors | Self::PredictingOwner)
    }
}

/// When a component is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rate {
    /// When it changes, and again if that is lost.
    #[default]
    OnChange,
    /// In every snapshot, changed or not, so that a loss is mended without a round trip.
    EveryTick,
    /// When it changes, but no more often than once in this many ticks.
    EveryNth(u16),
}

/// How a component is replicated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// Who is told.
    pub audience: Audience,
    /// How often.
    pub rate: Rate,
}

impl Share {
    /// To `audience`, on change.
    pub const fn to(audience: Audience) -> Self {
        Self { audience, rate: Rate::OnChange }
    }

    /// The same audience at another rate.
    #[must_use]
    pub const fn at(self, rate: Rate) -> Self {
        Self { rate, ..self }
    }
}

/// What a [`SharedType`] found to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Written {
    /// The entity's value.
    Value,
    /// That it has none.
    Absence,
    /// The same, since its value holds a NaN and could not be read back.
    NotANumber,
}

/// A replicated component, for code that does not know its type. An entity that lacks it is
/// written as absent, and reading that removes it.
pub trait SharedType: Send + Sync {
    /// The component's name.
    fn name(&self) -> &'static str;
    /// Its [id](tickwind_ecs::Component::ID), which tells it from every other.
    fn id(&self) -> &'static str;
    /// The ids under which earlier builds recorded it.
    fn former_ids(&self) -> &'static [&'static str];
    /// How it is replicated.
    fn share(&self) -> Share;
    /// The layout of what [`write`](Self::write) writes.
    fn schema(&self) -> Schema;
    /// Whether it has a packed form that is shorter and less exact.
    fn rounds(&self) -> bool;
    /// Adds the indices at which it changed after `tick`, in order.
    fn changes_since(&self, world: &World, tick: Tick, indices: &mut Vec<u32>);
    /// Whether `entity` has it.
    fn is_on(&self, world: &World, entity: Entity) -> bool;
    /// A hash of that of `entity`.
    fn digest(&self, world: &World, entity: Entity) -> Option<u64>;
    /// Writes its exact form.
    fn write(&self, world: &World, entity: Entity, out: &mut BitWriter) -> Written;
    /// Reads its exact form onto `entity`.
    fn read(
        &self,
        world: &mut World,
        entity: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;
    /// Writes its packed form.
    fn write_packed(&self, world: &World, entity: Entity, out: &mut BitWriter) -> Written;
    /// Reads that onto `entity`.
    fn read_packed(
        &self,
        world: &mut World,
        entity: Entity,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;
    /// Appends its packed form, as quantised values.
    fn write_quantised(&self, world: &World, entity: Entity, quantised: &mut Vec<i64>) -> Written;
    /// Reads those onto `entity`.
    fn read_quantised(
        &self,
        world: &mut World,
        entity: Entity,
        quantised: &mut RowReader<'_>,
    ) -> Result<(), DecodeError>;
    /// Makes that of `entity` in `to` what it is in `from`.
    fn copy(&self, from: &World, to: &mut World, entity: Entity);
    /// A way to read exact forms that were written under an earlier `schema`.
    fn stored_reader(&self, schema: &Schema) -> StoredReader;
}

/// Reads one stored value onto an entity.
pub type StoredReader = Box<dyn Fn(&mut World, Entity, &[u8]) -> Result<(), MigrationError>>;
